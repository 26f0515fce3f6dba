//! The condition of a `Where-Object`, applied to what stands for many objects: a listing, lines or the environment.

use super::{expressions, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::windows;
use crate::model::text::{Layout, Text};
use crate::paths::{Kind, Pattern, Search, Test};
use crate::shell::Span;
use crate::shell::powershell::{PsExpr, PsStatement, PsStep};
use crate::workspace::rehearsal;

/// A condition on one property of each object.
pub struct PsComparison {
    /// Empty for the object itself.
    pub property: String,
    /// Empty where the property is only tested.
    pub operator: String,
    pub values: Vec<Text>,
}

pub enum Condition {
    Compare(PsComparison),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Other,
}

impl Condition {
    pub fn of_block(walker: &mut Walker<'_>, code: &PsValue) -> Self {
        let PsValue::Block(closure) = code else { return Self::Other };
        Self::of_statements(walker, &closure.block.end)
    }

    pub fn of_statements(walker: &mut Walker<'_>, statements: &[PsStatement]) -> Self {
        match statements {
            [only] if let Some(expression) = only.expression() => Self::of(walker, expression),
            _ => Self::Other,
        }
    }

    fn of(walker: &mut Walker<'_>, expression: &PsExpr) -> Self {
        match expression {
            PsExpr::Group(statements) => Self::of_statements(walker, statements),
            PsExpr::Unary("not", operand) => Self::Not(Box::new(Self::of(walker, operand))),
            // `-and` and `-or` bind equally, so only a run of one of them is a plain list.
            PsExpr::Binary(first, rest)
                if let Some(joiner) =
                    ["and", "or"].into_iter().find(|joiner| rest.iter().all(|(operator, _)| operator == joiner)) =>
            {
                let operands = std::iter::once(&**first).chain(rest.iter().map(|(_, operand)| operand));
                let parts = operands.map(|operand| Self::of(walker, operand)).collect();
                if joiner == "and" { Self::All(parts) } else { Self::Any(parts) }
            }
            PsExpr::Binary(left, rest) if let [(operator, right)] = rest.as_slice() => {
                let (subject, values, operator) = match operator.strip_suffix("contains") {
                    Some(negation) => (right, &**left, format!("{negation}in")),
                    None => (&**left, right, (*operator).to_owned()),
                };
                match (property_of(subject), constants(walker, values)) {
                    (Some((property, None)), Some(values)) => Self::compare(property, &operator, values),
                    _ => Self::Other,
                }
            }
            _ => match property_of(expression) {
                Some((property, None)) => Self::compare(property, "", Vec::new()),
                Some((property, Some((method, argument)))) => {
                    let (before, after) = match method {
                        "contains" => ("*", "*"),
                        "startswith" => ("", "*"),
                        "endswith" => ("*", ""),
                        _ => return Self::Other,
                    };
                    let patterns = argument.constant().map(|text| format!("{before}{text}{after}").into());
                    patterns.map_or(Self::Other, |pattern| Self::compare(property, "like", vec![pattern]))
                }
                None => Self::Other,
            },
        }
    }

    pub fn compare(property: String, operator: &str, values: Vec<Text>) -> Self {
        let positive = if operator == "ne" { Some("eq") } else { operator.strip_prefix("not") };
        let comparison =
            Self::Compare(PsComparison { property, operator: positive.unwrap_or(operator).to_owned(), values });
        if positive.is_some() { Self::Not(Box::new(comparison)) } else { comparison }
    }

    /// The comparison that the condition consists of, if it is one of `properties`.
    pub fn on(&self, properties: &[&str]) -> Option<&PsComparison> {
        let Self::Compare(comparison) = self else { return None };
        properties.contains(&&*comparison.property).then_some(comparison)
    }

    /// What is left of lines after the condition. It matters only where they are secret.
    pub fn passing_lines(&self, walker: &mut Walker<'_>, lines: Text) -> PsValue {
        let is_sensitive = rehearsal::is_sensitive(&walker.trace, &lines);
        PsValue::Object(PsClass::Lines, if is_sensitive { self.search(walker, lines) } else { lines })
    }

    fn search(&self, walker: &mut Walker<'_>, lines: Text) -> Text {
        let (command, comparison) = match self {
            Self::All(conditions) => return conditions.iter().fold(lines, |lines, one| one.search(walker, lines)),
            Self::Not(condition) => ("grep -viE -e", condition.on(&[""])),
            _ => ("grep -iE -e", self.on(&[""])),
        };
        match comparison.and_then(PsComparison::regex) {
            Some(regex) => windows::act_as(walker, command, vec![regex.into()], Some(lines), Span::default()),
            None => lines.with_layout(Layout::Shuffled),
        }
    }

    pub fn test(&self) -> Test {
        match self {
            Self::Compare(comparison) => comparison.test().unwrap_or(Test::Maybe),
            Self::Not(condition) => Test::Not(Box::new(condition.test())),
            Self::All(conditions) => Test::All(conditions.iter().map(Self::test).collect()),
            Self::Any(conditions) => Test::Any(conditions.iter().map(Self::test).collect()),
            Self::Other => Test::Maybe,
        }
    }
}

impl PsComparison {
    /// A regex for the values that pass.
    pub fn regex(&self) -> Option<String> {
        let translate = |value: &Text| match &*self.operator {
            _ if !value.is_known() => None,
            // Lookarounds are not understood, and a pattern that is not would be taken to match everything.
            "match" if !value.replace("(?:", "").replace("(?i)", "").contains("(?") => Some(value.known.clone()),
            "eq" | "in" => Some(format!("^{}$", regex::escape(value))),
            "like" if !value.contains('[') => {
                let inner = regex::escape(value.trim_matches('*')).replace(r"\*", ".*").replace(r"\?", ".");
                let anchor = |is_open: bool, sign| if is_open { "" } else { sign };
                Some([anchor(value.starts_with('*'), "^"), &inner, anchor(value.ends_with('*'), "$")].concat())
            }
            _ => None,
        };
        let choices = self.values.iter().map(translate).collect::<Option<Vec<_>>>()?;
        (!choices.is_empty()).then(|| choices.join("|"))
    }

    /// What is left of `NAME=value` lines when only the names that pass are kept.
    pub fn passing_variables(&self, walker: &mut Walker<'_>, all: Text) -> Text {
        let Some(regex) = self.regex().filter(|regex| !regex.trim_matches(['^', '$']).is_empty()) else { return all };
        windows::act_as(walker, "grep -iE -e", vec![regex.replace('$', "=").into()], Some(all), Span::default())
    }

    fn test(&self) -> Option<Test> {
        let line =
            |pattern: String| Test::Line(Search { patterns: vec![pattern], ignores_case: true, ..Search::default() });
        let wildcards = |test: fn(Pattern) -> Test, before: &str, after: &str| {
            let one = |value: &Text| test(Pattern::ignoring_case(&[before, &value.replace('\\', "/"), after].concat()));
            self.values.iter().all(Text::is_known).then(|| Test::Any(self.values.iter().map(one).collect()))
        };
        match (&*self.property, &*self.operator) {
            ("psiscontainer", "") => Some(Test::Is(Kind::Folder)),
            ("name", "eq" | "in" | "like") => wildcards(Test::Name, "", ""),
            ("extension", "eq" | "in" | "like") => wildcards(Test::Name, "*", ""),
            ("basename", "eq" | "in" | "like") => wildcards(Test::Name, "", "?(.*)"),
            ("fullname" | "", "eq" | "in" | "like") => wildcards(Test::Path, "", ""),
            ("fullname" | "", "match") => Some(line(self.regex()?.replace(r"\\", "/"))),
            ("name" | "extension", "match") => {
                let start = if self.property == "name" { "/" } else { "" };
                let regex = self.regex()?.replace("[^", "[\0").replace('^', start).replace("[\0", "[^");
                Some(line(format!("(?:{regex})[^/]*$")))
            }
            _ => None,
        }
    }
}

/// The property of `$_` that an expression reads, and the method that it calls on that with one argument.
fn property_of(expression: &PsExpr) -> Option<(String, Option<(&str, &PsExpr)>)> {
    let (base, steps) = match expression {
        PsExpr::Path(base, steps) => (&**base, steps.as_slice()),
        base => (base, &[][..]),
    };
    if !matches!(base, PsExpr::Variable(name) if name == "_" || name == "psitem") {
        return None;
    }
    let (property, steps) = match steps {
        [PsStep::Member(name), rest @ ..] => (name.constant()?, rest),
        _ => ("", steps),
    };
    let call = match steps {
        [] => None,
        [PsStep::Call(name, arguments)] => Some((name.constant()?, arguments.first()?)),
        _ => return None,
    };
    Some((property.to_owned(), call))
}

/// The values of an expression that runs nothing and does not depend on the object.
fn constants(walker: &mut Walker<'_>, expression: &PsExpr) -> Option<Vec<Text>> {
    match expression {
        PsExpr::Literal(_) => Some(expressions::evaluate(walker, expression, Span::default()).texts()),
        PsExpr::Variable(name) if name != "_" => {
            variables::assigned(walker, name).filter(|value| value.alternatives().len() == 1).map(|value| value.texts())
        }
        PsExpr::List(items) => {
            items.iter().map(|item| constants(walker, item)).collect::<Option<Vec<_>>>().map(|all| all.concat())
        }
        PsExpr::Group(statements) if let [only] = statements.as_slice() => constants(walker, only.expression()?),
        _ => None,
    }
}
