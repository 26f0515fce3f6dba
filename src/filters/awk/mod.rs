//! The awk of one-liners.

mod syntax;
mod value;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::matcher::LineRegex;
use super::{add, lines};
use crate::paths::Syntax;
use crate::support::budget::{Budget, Cost};
use syntax::{Sections, Statement, Term};
use value::AwkValue;

/// `$1000000 = 1` would make that many fields.
const MAX_FIELDS: usize = 1024;

#[derive(Debug)]
pub struct Awk {
    sections: Sections,
    settings: Vec<(String, String)>,
}

/// How a statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Continuation {
    GoesOn,
    NextLine,
    Exit,
}

impl Awk {
    /// `settings` are the variables that options give.
    pub fn new(program: &str, settings: Vec<(String, String)>, budget: &Budget) -> Option<Self> {
        settings.iter().all(|(name, _)| name != "RS").then_some(())?;
        Some(Self { sections: syntax::parse(program, budget)?, settings })
    }

    /// `files` are names and their content.
    pub fn run<'t>(&self, files: impl Iterator<Item = (&'t str, &'t str)>, budget: &Budget) -> Option<String> {
        let defaults = [("FS", " "), ("OFS", " "), ("ORS", "\n")].into_iter();
        let settings = defaults.chain(self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let mut state = AwkState {
            variables: settings.map(|(name, value)| (name.to_owned(), AwkValue::Input(value.to_owned()))).collect(),
            arrays: BTreeMap::new(),
            regexes: BTreeMap::new(),
            line: String::new(),
            fields: Vec::new(),
            output: String::new(),
            budget,
        };
        let mut ending = state.run_all(&self.sections.begin)?;
        let records =
            files.flat_map(|(name, text)| (1..).zip(lines(text)).map(move |(number, line)| (name, number, line)));
        for (total, (name, number, line)) in (1usize..).zip(records) {
            if ending == Continuation::Exit {
                break;
            }
            let place = [
                ("NR", total.into()),
                ("FNR", AwkValue::Number(number.into())),
                ("FILENAME", AwkValue::String(name.into())),
            ];
            state.variables.extend(place.map(|(name, value)| (name.to_owned(), value)));
            state.set_line(line.to_owned())?;
            ending = state.run_all(&self.sections.each_line)?;
        }
        state.run_all(&self.sections.end)?;
        Some(state.output)
    }
}

struct AwkState<'a> {
    variables: BTreeMap<String, AwkValue>,
    arrays: BTreeMap<String, BTreeMap<String, AwkValue>>,
    /// Those that were given as strings.
    regexes: BTreeMap<String, Rc<LineRegex>>,
    line: String,
    fields: Vec<String>,
    output: String,
    budget: &'a Budget,
}

impl AwkState<'_> {
    fn run_all(&mut self, statements: &[Statement]) -> Option<Continuation> {
        for statement in statements {
            match self.run(statement)? {
                Continuation::GoesOn => {}
                ending => return Some(ending),
            }
        }
        Some(Continuation::GoesOn)
    }

    fn run(&mut self, statement: &Statement) -> Option<Continuation> {
        self.budget.pay(Cost::Word, 1).then_some(())?;
        match statement {
            Statement::Block(statements) => return self.run_all(statements),
            Statement::If(condition, branches) => {
                let [then, otherwise] = &**branches;
                let holds = self.evaluate(condition)?.holds();
                return self.run(if holds { then } else { otherwise });
            }
            Statement::Next => return Some(Continuation::NextLine),
            Statement::Exit => return Some(Continuation::Exit),
            Statement::ForIn { key, array, body } => {
                let names = self.arrays.get(array).into_iter().flat_map(BTreeMap::keys).map(String::as_str);
                for name in copies(names, self.budget)? {
                    self.variables.insert(key.clone(), AwkValue::String(name));
                    self.run(body).filter(|ending| *ending == Continuation::GoesOn)?;
                }
            }
            Statement::For(terms, body) => {
                let [start, condition, step] = &**terms;
                self.evaluate(start)?;
                while self.evaluate(condition)?.holds() {
                    self.run(body).filter(|ending| *ending == Continuation::GoesOn)?;
                    self.evaluate(step)?;
                }
            }
            Statement::Print(terms) => {
                let mut texts: Vec<_> = self.evaluate_all(terms)?.iter().map(AwkValue::text).collect();
                texts.extend(terms.is_empty().then(|| self.line.clone()));
                let printed = self.joined(&texts)? + &self.setting("ORS")?;
                add(&mut self.output, &printed, self.budget)?;
            }
            Statement::Printf(terms) => {
                let printed = value::format(&self.evaluate_all(terms)?)?;
                add(&mut self.output, &printed, self.budget)?;
            }
            Statement::Evaluate(term) => _ = self.evaluate(term)?,
        }
        Some(Continuation::GoesOn)
    }

    fn variable(&self, name: &str) -> AwkValue {
        if name == "NF" { self.fields.len().into() } else { self.variables.get(name).cloned().unwrap_or_default() }
    }

    fn setting(&self, name: &str) -> Option<String> {
        Some(self.variable(name).text()).filter(|text| self.budget.pay(Cost::CopiedByte, text.len()))
    }

    fn joined(&self, texts: &[String]) -> Option<String> {
        let separator = self.setting("OFS")?;
        let bytes = texts.iter().map(|text| 1 + text.len() + separator.len()).sum();
        self.budget.pay(Cost::CopiedByte, bytes).then(|| texts.join(&separator))
    }

    fn evaluate_all(&mut self, terms: &[Term]) -> Option<Vec<AwkValue>> {
        terms.iter().map(|term| self.evaluate(term)).collect()
    }

    fn text(&mut self, term: &Term) -> Option<String> {
        self.evaluate(term).map(|value| value.text())
    }

    fn count(&mut self, term: &Term) -> Option<usize> {
        self.evaluate(term).map(|value| value.number() as usize)
    }

    fn evaluate(&mut self, term: &Term) -> Option<AwkValue> {
        let value = match term {
            Term::Number(number) => AwkValue::Number(*number),
            Term::String(text) => AwkValue::String(text.clone()),
            Term::Regex(matcher) => matcher.is_match(&self.line, self.budget).into(),
            Term::Variable(name) => self.variable(name),
            Term::Element(array, key) => {
                let key = self.text(key)?;
                self.arrays.entry(array.clone()).or_default().entry(key).or_default().clone()
            }
            Term::Field(index) => AwkValue::Input(match self.count(index)?.checked_sub(1) {
                Some(index) => self.fields.get(index).cloned().unwrap_or_default(),
                None => self.line.clone(),
            }),
            Term::Function(name, arguments) => self.call(name, arguments)?,
            Term::Not(term) => (!self.evaluate(term)?.holds()).into(),
            Term::In(key, array) => {
                let key = self.text(key)?;
                self.arrays.get(array).is_some_and(|array| array.contains_key(&key)).into()
            }
            Term::Choice(terms) => {
                let [condition, then, otherwise] = &**terms;
                let holds = self.evaluate(condition)?.holds();
                self.evaluate(if holds { then } else { otherwise })?
            }
            Term::Binary(operator, terms) => self.binary(operator, terms)?,
            Term::Assign(operator, terms) => {
                let [target, source] = &**terms;
                let value = match operator {
                    Some(operator) => self.binary(operator, terms)?,
                    None => self.evaluate(source)?,
                };
                self.assign(target, value.clone()).map(|()| value)?
            }
            Term::Increment(target) => {
                let old = AwkValue::Number(self.evaluate(target)?.number());
                self.assign(target, AwkValue::Number(old.number() + 1.0)).map(|()| old)?
            }
        };
        let size = if let AwkValue::String(text) | AwkValue::Input(text) = &value { text.len() } else { 0 };
        (self.budget.pay(Cost::Word, 1) && self.budget.pay(Cost::CopiedByte, size)).then_some(value)
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Term; 2]) -> Option<AwkValue> {
        let (left, budget) = (self.evaluate(left)?, self.budget);
        match operator {
            "&&" => Some((left.holds() && self.evaluate(right)?.holds()).into()),
            "||" => Some((left.holds() || self.evaluate(right)?.holds()).into()),
            "~" | "!~" => {
                self.with_regex(right, |regex| (regex.is_match(&left.text(), budget) == (operator == "~")).into())
            }
            _ => left.combine(operator, &self.evaluate(right)?),
        }
    }

    fn assign(&mut self, target: &Term, value: AwkValue) -> Option<()> {
        match target {
            Term::Variable(name) if name == "NF" => {
                self.fields.resize((value.number() as usize).min(MAX_FIELDS), String::new());
                self.line = self.joined(&self.fields)?;
            }
            Term::Variable(name) => _ = self.variables.insert(name.clone(), value),
            Term::Element(array, key) => {
                let key = self.text(key)?;
                self.arrays.entry(array.clone()).or_default().insert(key, value);
            }
            Term::Field(index) => {
                let Some(index) = self.count(index)?.checked_sub(1) else { return self.set_line(value.text()) };
                self.fields.resize(self.fields.len().max(index.min(MAX_FIELDS) + 1), String::new());
                *self.fields.get_mut(index)? = value.text();
                self.line = self.joined(&self.fields)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn set_line(&mut self, line: String) -> Option<()> {
        self.fields = self.split(&line, &self.setting("FS")?)?;
        self.line = line;
        Some(())
    }

    fn split(&mut self, text: &str, separator: &str) -> Option<Vec<String>> {
        match separator {
            "" => None,
            _ if text.is_empty() => Some(Vec::new()),
            " " => copies(text.split([' ', '\t']).filter(|field| !field.is_empty()), self.budget),
            _ if separator.len() == 1 => copies(text.split(separator), self.budget),
            _ => split_at_matches(text, &*self.regex(separator)?, self.budget),
        }
    }

    fn regex(&mut self, source: &str) -> Option<Rc<LineRegex>> {
        if !self.regexes.contains_key(source) {
            self.regexes.insert(source.to_owned(), LineRegex::of(source, Syntax::Extended, false, self.budget)?.into());
        }
        self.regexes.get(source).cloned()
    }

    fn with_regex<T>(&mut self, term: &Term, act: impl FnOnce(&LineRegex) -> T) -> Option<T> {
        if let Term::Regex(matcher) = term {
            return Some(act(matcher));
        }
        let source = self.text(term)?;
        Some(act(&*self.regex(&source)?))
    }

    fn call(&mut self, function: &str, arguments: &[Term]) -> Option<AwkValue> {
        Some(match (function, arguments) {
            ("length", []) => self.line.len().into(),
            ("length", [text]) => self.text(text)?.len().into(),
            ("tolower", [text]) => AwkValue::String(self.text(text)?.to_lowercase()),
            ("toupper", [text]) => AwkValue::String(self.text(text)?.to_uppercase()),
            ("sprintf", _) => AwkValue::String(value::format(&self.evaluate_all(arguments)?)?),
            ("index", [text, part]) => self.text(text)?.find(&self.text(part)?).map_or(0, |at| at + 1).into(),
            ("substr", [text, start, length @ ..]) => {
                let (text, start) = (self.text(text)?, self.count(start)?);
                let length = length.first().map_or(Some(usize::MAX), |length| self.count(length))?;
                AwkValue::String(text.chars().skip(start.saturating_sub(1)).take(length).collect())
            }
            ("match", [text, regex]) => {
                let (text, budget) = (self.text(text)?, self.budget);
                let found = self.with_regex(regex, |regex| regex.find_all(&text, budget).next())?;
                let (start, length) =
                    found.map_or((0, AwkValue::Number(-1.0)), |span| (span.start + 1, span.len().into()));
                self.variables.extend([("RSTART".to_owned(), start.into()), ("RLENGTH".to_owned(), length)]);
                start.into()
            }
            ("split", [text, Term::Variable(array), separator @ ..]) => {
                let text = self.text(text)?;
                let parts = match separator.first() {
                    Some(Term::Regex(matcher)) => split_at_matches(&text, matcher, self.budget)?,
                    Some(separator) => self.text(separator).and_then(|separator| self.split(&text, &separator))?,
                    None => self.split(&text, &self.setting("FS")?)?,
                };
                let count = parts.len();
                let numbered = (1usize..).zip(parts).map(|(number, part)| (number.to_string(), AwkValue::Input(part)));
                self.arrays.insert(array.clone(), numbered.collect());
                count.into()
            }
            ("sub" | "gsub", [regex, replacement, target @ ..]) => {
                let whole_line = Term::Field(Box::new(Term::Number(0.0)));
                let target = target.first().unwrap_or(&whole_line);
                let (text, replacement, budget) = (self.text(target)?, self.text(replacement)?, self.budget);
                let wanted = 1..if function == "sub" { 2 } else { usize::MAX };
                let (changed, count) =
                    self.with_regex(regex, |regex| regex.replace(&text, &replacement, wanted, budget))??;
                if count > 0 {
                    self.assign(target, AwkValue::String(changed))?;
                }
                count.into()
            }
            _ => return None,
        })
    }
}

fn copies<'t>(texts: impl Iterator<Item = &'t str>, budget: &Budget) -> Option<Vec<String>> {
    let pay = |text: &str| budget.pay(Cost::Word, 1) && budget.pay(Cost::CopiedByte, text.len());
    texts.map(|text| pay(text).then(|| text.to_owned())).collect()
}

fn split_at_matches(text: &str, separator: &LineRegex, budget: &Budget) -> Option<Vec<String>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for gap in separator.find_all(text, budget).filter(|gap| !gap.is_empty()) {
        parts.push(text.get(start..gap.start)?.to_owned());
        start = gap.end;
    }
    parts.extend((!text.is_empty()).then_some(text.get(start..)?.to_owned()));
    Some(parts)
}
