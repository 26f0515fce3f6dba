//! The binary operators, as far as they build paths and commands or decide a branch.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use super::conditions::Condition;
use super::value::{PsClass, PsValue};
use super::{blocks, dotnet, variables};
use crate::analyse::bash::conditions::both;
use crate::analyse::walker::Walker;
use crate::model::effect::Extent;
use crate::model::text::{Deferred, Text, Wildcard};
use crate::shell::Span;
use crate::support::budget::Cost;
use crate::workspace::rehearsal;

/// A longer range of numbers is one unknown number.
const MAX_RANGE: i64 = 8;
/// A longer listing stays one unknown path when something is added to it.
const MAX_SPELLED_OUT: usize = 24;
/// A regex is applied only to text as short as a path or a command.
const MAX_REPLACED_BYTES: usize = 512;
/// Each group of a match on a secret line takes a pass over the file.
const MAX_GROUPS: usize = 6;
/// Compiling a small regex takes as long as walking this many commands.
const REGEX_COST: usize = 200;

pub fn binary(walker: &mut Walker<'_>, operator: &str, left: &PsValue, right: &PsValue) -> PsValue {
    if !walker.pay(Cost::CopiedByte, left.weight() + right.weight()) {
        return PsValue::null();
    }
    let pair = || PsValue::List([left.clone(), right.clone()].into());
    match (operator, number(left).zip(number(right))) {
        ("+", Some((one, other))) => one.wrapping_add(other).to_string().into(),
        ("-", Some((one, other))) => one.wrapping_sub(other).to_string().into(),
        ("..", Some((from, to))) if (0..MAX_RANGE).contains(&to.saturating_sub(from)) => {
            PsValue::list((from..=to).map(|number| number.to_string().into()).collect())
        }
        ("+", _) => PsValue::either(left.alternatives().iter().map(|left| add(walker, left, right)).collect()),
        ("and", _) => PsValue::Truth(Rc::new(both(walker, left.outcome(), right.outcome()))),
        ("or", _) => {
            PsValue::Truth(Rc::new(both(walker, left.outcome().negated(), right.outcome().negated()).negated()))
        }
        ("xor" | "is" | "isnot" | "contains" | "notcontains" | "in" | "notin", _) => PsValue::truth(None),
        ("eq" | "ne" | "gt" | "ge" | "lt" | "le" | "like" | "notlike" | "match" | "notmatch", _) => {
            compare(walker, operator, left, right)
        }
        ("??", _) => PsValue::either(vec![left.clone(), right.clone()]),
        ("as", _) => dotnet::cast(walker, &right.string(), left.clone()),
        ("join", _) => Text::join(&left.texts(), &right.string()).into(),
        ("split", _) => split(walker, left, right.texts().first().and_then(|pattern| literal(pattern)).as_deref()),
        ("replace", _) => replace(walker, left, &right.items()),
        ("f", _) => format(&left.string(), &right.items()),
        _ => pair().scrambled(),
    }
}

pub fn number(value: &PsValue) -> Option<i64> {
    let PsValue::Text(text) = value else { return None };
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}

fn add(walker: &mut Walker<'_>, left: &PsValue, right: &PsValue) -> PsValue {
    match (left, right) {
        (PsValue::List(items), _) => {
            let longer = |more: &PsValue| PsValue::List(items.iter().cloned().chain(more.items()).collect());
            PsValue::either(right.alternatives().iter().map(longer).collect())
        }
        (PsValue::Table(one), PsValue::Table(other)) => PsValue::Table(one.iter().chain(&**other).cloned().collect()),
        (PsValue::Object(PsClass::File | PsClass::Lines, _), PsValue::Object(..) | PsValue::List(_)) => {
            PsValue::list(left.items().into_iter().chain(right.items()).collect())
        }
        _ => concatenate(walker, left, right),
    }
}

pub fn concatenate(walker: &mut Walker<'_>, left: &PsValue, right: &PsValue) -> PsValue {
    if !walker.pay(Cost::CopiedByte, left.weight() * right.alternatives().len() + right.weight()) {
        return PsValue::null();
    }
    let goes_deeper = right.strings().iter().any(|text| text.starts_with(['/', '\\']));
    let left = goes_deeper.then(|| spelled_out(walker, left)).flatten().unwrap_or_else(|| left.clone());
    left.combined(right, |one, other| {
        let wildcard = if other.wildcard == Wildcard::No { one.wildcard } else { other.wildcard };
        let mut joined = Text { wildcard, ..one.clone() };
        joined.append(other);
        joined
    })
}

/// The paths of a short listing, each by name, so that a path below each can be built.
pub fn spelled_out(walker: &Walker<'_>, value: &PsValue) -> Option<PsValue> {
    let text = value.string();
    let Deferred::Paths(listed) = text.stands_for()? else { return None };
    let (trace, mut paths) = (&walker.trace, Vec::new());
    for target in listed {
        let Extent::Selected { selection, .. } = &target.extent else { return None };
        let is_short = selection.max_depth == 1 && target.location.exists();
        let overflow = is_short.then(|| {
            selection.walk(&target.location, trace.workspace.ignores(&trace.disk), |found| {
                paths.push(PsValue::from(found.written.as_str()));
                if paths.len() > MAX_SPELLED_OUT { ControlFlow::Break(()) } else { ControlFlow::Continue(true) }
            })
        });
        if overflow?.is_some() {
            return None;
        }
    }
    (!paths.is_empty()).then(|| PsValue::either(paths))
}

fn compare(walker: &mut Walker<'_>, operator: &str, left: &PsValue, right: &PsValue) -> PsValue {
    if operator.ends_with("match") {
        let groups = groups(walker, left, &right.string()).unwrap_or_else(|| left.scrambled());
        variables::store(walker, "matches", groups);
    }
    match (left, right) {
        (PsValue::Text(one), PsValue::Text(other)) if one.is_known() && other.is_known() => {
            // Whether case counts is not kept, and a variable's value may be masked.
            let is_plain = one.flow.sources.is_empty() && other.flow.sources.is_empty();
            let same =
                (one.known == other.known).then_some(true).or((!one.eq_ignore_ascii_case(other)).then_some(false));
            PsValue::truth(match operator {
                "eq" | "ne" if is_plain => same.map(|same| same == (operator == "eq")),
                _ => None,
            })
        }
        // Given many, a comparison yields those that pass it.
        (PsValue::Object(PsClass::Lines, lines), _) => {
            Condition::compare(String::new(), operator, right.texts()).passing_lines(walker, lines.clone())
        }
        (PsValue::List(items), _) if !items.is_empty() => PsValue::either(vec![left.clone(), PsValue::null()]),
        (PsValue::Either(alternatives), _) => {
            PsValue::either(alternatives.iter().map(|one| compare(walker, operator, one, right)).collect())
        }
        _ => PsValue::truth(None),
    }
}

/// The only text that a regex matches, if it is that simple.
fn literal(pattern: &str) -> Option<String> {
    let (mut text, mut chars) = (String::new(), pattern.chars());
    while let Some(next) = chars.next() {
        text.push(match next {
            '\\' => chars.next().filter(|escaped| !escaped.is_alphanumeric())?,
            _ if "^$.|?*+()[]{}\0".contains(next) => return None,
            _ => next,
        });
    }
    (!text.is_empty()).then_some(text)
}

fn compile(walker: &Walker<'_>, pattern: &Text) -> Option<Regex> {
    let is_affordable =
        pattern.is_known() && pattern.len() <= MAX_REPLACED_BYTES && walker.pay(Cost::Command, REGEX_COST);
    is_affordable
        .then(|| RegexBuilder::new(&ascii_classes(pattern)).case_insensitive(true).size_limit(1 << 16).build().ok())?
}

/// With all of Unicode's letters and digits in them, these classes would compile to most of a megabyte.
fn ascii_classes(pattern: &str) -> String {
    let pieces = pattern.split(r"\\").map(|piece| piece.replace(r"\w", "[[:word:]]").replace(r"\d", "[0-9]"));
    pieces.collect::<Vec<_>>().join(r"\\")
}

/// `$Matches` for a line of a secret file, in which a group may hold only the name.
fn groups(walker: &Walker<'_>, subject: &PsValue, pattern: &Text) -> Option<PsValue> {
    let line = Some(subject.line()).filter(|line| rehearsal::is_sensitive(&walker.trace, line))?;
    let regex = compile(walker, pattern)?;
    let group = |(number, name): (usize, Option<&str>)| {
        let found = |line: &str| {
            Some(
                regex
                    .captures(line)
                    .and_then(|groups| groups.get(number))
                    .map_or("", |group| group.as_str())
                    .to_owned(),
            )
        };
        // A name that is known is still only one of many.
        let text = rehearsal::changed(&walker.trace, &line, found).scrambled();
        (name.map_or_else(|| number.to_string(), str::to_owned).into(), text.into())
    };
    Some(PsValue::Table(regex.capture_names().enumerate().take(MAX_GROUPS).map(group).collect()))
}

pub fn split(walker: &Walker<'_>, value: &PsValue, separator: Option<&str>) -> PsValue {
    let pieces = |item: &PsValue| match (item.line(), separator) {
        (text, Some(separator)) if text.is_known() && text.len() <= MAX_REPLACED_BYTES => {
            text.split(separator).map(|piece| text.with(piece).into()).collect()
        }
        // Of a line of settings, the first piece may be only the name.
        (text, Some(separator)) if rehearsal::is_sensitive(&walker.trace, &text) => {
            let first =
                rehearsal::changed(&walker.trace, &text, |line| line.split(separator).next().map(str::to_owned));
            vec![first.into(), PsValue::Object(PsClass::Lines, text.scrambled())]
        }
        (text, _) => vec![PsValue::Object(PsClass::Lines, text.scrambled())],
    };
    let alternatives = value.alternatives().iter();
    PsValue::either(alternatives.map(|one| PsValue::list(one.items().iter().flat_map(pieces).collect())).collect())
}

fn replace(walker: &mut Walker<'_>, value: &PsValue, operands: &[PsValue]) -> PsValue {
    let pattern = operands.first().map(PsValue::string).unwrap_or_default();
    let replacement = match operands.get(1) {
        Some(code) if code.is_code() => {
            blocks::call_on(walker, code, value.scrambled(), Span::default()).string().scrambled()
        }
        replacement => replacement.map(PsValue::string).unwrap_or_default(),
    };
    let (trace, regex) = (&walker.trace, OnceCell::new());
    let replaced = |text: &str| {
        let regex = regex.get_or_init(|| compile(walker, &pattern)).as_ref()?;
        // Each character may match, and `$0` may be most of the replacement.
        trace
            .disk
            .budget
            .spend_on_bytes(text.len() * (1 + replacement.len()))
            .then(|| regex.replace_all(text, &*replacement).into_owned())
    };
    value.map(&mut |one| {
        let (text, is_lines) = (one.string(), matches!(one, PsValue::Object(PsClass::Lines | PsClass::Match, _)));
        let change = |text: &str| match is_lines {
            true => text.lines().map(replaced).collect::<Option<Vec<_>>>().map(|lines| lines.join("\n")),
            false => replaced(text),
        };
        let mut text = match (text.is_known() && text.len() <= MAX_REPLACED_BYTES).then(|| change(&text)).flatten() {
            Some(known) => text.with(known),
            None => rehearsal::changed(trace, &text, |text| change(text).filter(|_| replacement.is_known())),
        };
        text.flow.absorb(&replacement.flow);
        if is_lines { PsValue::lines(text) } else { text.into() }
    })
}

/// `'{0}\{1}' -f $a, $b`
pub fn format(template: &Text, values: &[PsValue]) -> PsValue {
    let mut pieces = template.split('{');
    let mut formatted = template.with(pieces.next().unwrap_or_default());
    if !template.is_known() || template.len() > MAX_REPLACED_BYTES {
        return PsValue::list(values.iter().cloned().chain([template.clone().into()]).collect()).scrambled();
    }
    for piece in pieces {
        let (field, after) = piece.split_once('}').unwrap_or(("", piece));
        let index = field.split([':', ',']).next().and_then(|index| index.parse::<usize>().ok());
        match index.and_then(|index| values.get(index)).map(PsValue::string) {
            Some(value) if value.len() <= MAX_REPLACED_BYTES && !field.contains([':', ',']) => formatted.append(&value),
            // A list that is not known may fill any field.
            _ => formatted.append(&PsValue::List(index.map_or(&[][..], |_| values).into()).string().scrambled()),
        }
        formatted.known.push_str(after);
    }
    formatted.into()
}
