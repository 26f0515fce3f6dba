//! What `${name#pattern}`, `${name/from/to}` and their kin make of known text.

use std::ops::Range;

use crate::paths::Pattern;
use crate::shell::{Occurrence, Operator};
use crate::support::budget::{Budget, Cost};

/// `operand` is the operator's pattern, or the bounds of a slice. `None` if the result cannot be worked out.
pub fn apply(operator: &Operator, value: &str, operand: &str, replacement: &str, budget: &Budget) -> Option<String> {
    let pattern = Pattern::new(operand);
    let starts = || (0..=value.len()).filter(|&at| value.is_char_boundary(at));
    let suffixes = || starts().filter(|&at| value.get(at..).is_some_and(|tail| pattern.matches_within(tail, budget)));
    let splice = |start: usize, end: usize| Some([value.get(..start)?, replacement, value.get(end..)?].concat());
    match *operator {
        Operator::Trim { from_end: false, longest, .. } => {
            let lengths = pattern.prefix_lengths(value, budget);
            let end = if longest { lengths.last() } else { lengths.first() };
            splice(0, end.copied().unwrap_or(0))
        }
        Operator::Trim { from_end: true, longest, .. } => {
            let start = if longest { suffixes().next() } else { suffixes().next_back() };
            splice(start.unwrap_or(value.len()), value.len())
        }
        Operator::Replace { which: Occurrence::Prefix, .. } => {
            pattern.prefix_lengths(value, budget).last().map_or(Some(value.into()), |&end| splice(0, end))
        }
        Operator::Replace { which: Occurrence::Suffix, .. } => {
            suffixes().next().map_or(Some(value.into()), |start| splice(start, value.len()))
        }
        Operator::Replace { which, .. } => replace(value, &pattern, replacement, which == Occurrence::All, budget),
        Operator::Case { upper, all, .. } => {
            let (head, tail) = value.split_at_checked(if all { value.len() } else { 1 })?;
            Some(if upper { head.to_uppercase() } else { head.to_lowercase() } + tail)
        }
        Operator::Slice(_) => slice(value, operand),
        Operator::Unset { .. } | Operator::Modifiers(_) | Operator::Transform => None,
    }
}

fn replace(value: &str, pattern: &Pattern, replacement: &str, all: bool, budget: &Budget) -> Option<String> {
    let (mut replaced, mut rest) = (String::new(), value);
    while let Some(next) = rest.chars().next() {
        let Some(length @ 1..) = pattern.prefix_lengths(rest, budget).pop() else {
            replaced.push(next);
            rest = rest.get(next.len_utf8()..)?;
            continue;
        };
        budget.pay(Cost::CopiedByte, replacement.len()).then(|| replaced.push_str(replacement))?;
        rest = rest.get(length..)?;
        if !all {
            break;
        }
    }
    Some(replaced + rest)
}

fn slice(value: &str, bounds: &str) -> Option<String> {
    let Range { start, end } = range(value.chars().count(), bounds)?;
    Some(value.chars().take(end).skip(start).collect())
}

/// Which of `count` items `offset` or `offset:length` takes. A negative number counts from the end.
pub fn range(count: usize, bounds: &str) -> Option<Range<usize>> {
    let position = |number: &str, from: usize| {
        let number: isize = number.trim_matches([' ', '(', ')']).parse().ok()?;
        Some(if number < 0 { count } else { from }.saturating_add_signed(number))
    };
    let (offset, length) = bounds.split_once(':').map_or((bounds, None), |(offset, length)| (offset, Some(length)));
    let start = if offset.is_empty() { 0 } else { position(offset, 0)? };
    Some(start..length.map_or(Some(count), |length| position(length, start))?)
}
