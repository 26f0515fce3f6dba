//! The binary operators, as far as they build paths and commands or decide a branch.

use std::rc::Rc;

use super::conditions::Condition;
use super::{dotnet, items, strings, variables};
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::text::{Text, Wildcard};
use crate::support::budget::Cost;

/// A longer range of numbers is one unknown number.
const MAX_RANGE: i64 = 8;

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
        ("and", _) => PsValue::Truth(Rc::new(walker.both(left.outcome(), right.outcome()))),
        ("or", _) => PsValue::Truth(Rc::new(walker.any(left.outcome(), right.outcome()))),
        ("xor" | "is" | "isnot" | "contains" | "notcontains" | "in" | "notin", _) => PsValue::truth(None),
        ("eq" | "ne" | "gt" | "ge" | "lt" | "le" | "like" | "notlike" | "match" | "notmatch", _) => {
            compare(walker, operator, left, right)
        }
        ("??", _) => PsValue::either(vec![left.clone(), right.clone()]),
        ("as", _) => dotnet::cast(walker, &right.string(), left.clone()),
        ("join", _) => Text::join(&left.texts(), &right.string()).into(),
        ("split", _) => {
            strings::split(walker, left, right.texts().first().and_then(|pattern| strings::literal(pattern)).as_deref())
        }
        ("replace", _) => strings::replace(walker, left, &right.items()),
        ("f", _) => strings::format(&left.string(), &right.items()),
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
    let left = goes_deeper.then(|| items::spelled_out(walker, left)).flatten().unwrap_or_else(|| left.clone());
    left.combined(right, |one, other| {
        let wildcard = if other.wildcard == Wildcard::No { one.wildcard } else { other.wildcard };
        let mut joined = Text { wildcard, ..one.clone() };
        joined.append(other);
        joined
    })
}

fn compare(walker: &mut Walker<'_>, operator: &str, left: &PsValue, right: &PsValue) -> PsValue {
    if operator.ends_with("match") {
        let groups = strings::groups(walker, left, &right.string()).unwrap_or_else(|| left.scrambled());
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
