//! Operators, and whether a value counts as true.

use std::rc::Rc;

use super::branches::{assume, perhaps};
use super::{eval, loops};
use crate::code::Language::{JavaScript, Python};
use crate::code::program::builtins::texts::{self, Glue};
use crate::code::program::builtins::{comparisons, formats, records};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::heap::{ListItems, Nature};
use crate::code::program::tree::{Expr, Infix};
use crate::code::program::value::{Fact, Shape, Value};
use crate::paths::HOLE;

pub fn truth(run: &Evaluation<'_>, value: &Value) -> Option<bool> {
    if run.language.is_shallow() && !matches!(value.shape, Shape::Bool(_) | Shape::Number(_)) {
        return None;
    }
    match &value.shape {
        Shape::Bool(truth) => Some(*truth),
        Shape::Number(number) => Some(*number != 0),
        Shape::Nothing | Shape::Absent => Some(false),
        // A switch that nobody has set is off, as far as established code goes.
        Shape::Unset => run.is_established().then_some(false),
        Shape::Text(text) if text.chars().any(|c| c != HOLE) => Some(true),
        Shape::Text(text) => text.is_empty().then_some(false),
        Shape::List(_) | Shape::Object(_) if run.language == JavaScript => Some(true),
        Shape::List(id) => match run.heap.items(*id) {
            ListItems { values, .. } if values.is_empty() => Some(false),
            ListItems { values, is_exact } => (*is_exact && !values.iter().all(Value::may_be_absent)).then_some(true),
        },
        Shape::Object(id) if run.heap.fields(*id).nature == Nature::Record => None,
        Shape::Path(_) | Shape::Regex(_) | Shape::Object(_) | Shape::Function(_) | Shape::File { .. } => Some(true),
        Shape::Either(options) => agreed(options.iter().map(|one| truth(run, one))),
        _ => None,
    }
}

/// The one answer that all give, if there is one.
pub fn agreed(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    answers.into_iter().reduce(|first, second| first.filter(|_| first == second)).flatten()
}

/// What holds if a test has come out so.
pub fn facts(test: &Value, outcome: bool) -> &[Fact] {
    let Shape::Test(facts) = &test.shape else { return &[] };
    facts.get(usize::from(outcome)).map_or(&[], Vec::as_slice)
}

pub fn negate(run: &Evaluation<'_>, value: &Value) -> Value {
    match &value.shape {
        Shape::Test(_) => Shape::Test(Rc::new([facts(value, true).to_vec(), facts(value, false).to_vec()])).into(),
        // A check for a missing setting must not end the program: its user may have set it elsewhere.
        _ if value.alternatives().iter().any(|one| matches!(one.shape, Shape::Unset)) => Value::default(),
        _ => Value::from(truth(run, value).map(|truth| !truth)).tainted(&value.taint.influence()),
    }
}

pub fn evaluate(run: &mut Evaluation<'_>, operator: Infix, operands: &[Expr]) -> Value {
    let Some((first, rest)) = operands.split_first() else { return Value::default() };
    let mut left = eval(run, first);
    match operator {
        Infix::Quote => return texts::quote(run, &left),
        Infix::TypeOf => return left.map(type_of),
        Infix::Other if rest.is_empty() => return left.taint.influence().into(),
        _ => {}
    }
    for right in rest {
        left = match operator {
            Infix::And | Infix::Or => logical(run, left, operator == Infix::Or, right),
            Infix::OrIfMissing => or_if_missing(run, &left, right),
            _ => {
                let right = eval(run, right);
                apply(run, operator, &left, &right)
            }
        };
        if !run.pay_for(&left) {
            return Value::default();
        }
    }
    left
}

/// `left or right` if `decisive` is true, and `left and right` if it is false.
fn logical(run: &mut Evaluation<'_>, left: Value, decisive: bool, right: &Expr) -> Value {
    match truth(run, &left) {
        Some(truth) if truth == decisive => return left,
        // That a variable's value was passed over here does not say that the real one is.
        Some(_) if !left.taint.reveals() || !decisive => return eval(run, right),
        _ => {}
    }
    let right = perhaps(run, |run| {
        assume(run, facts(&left, !decisive));
        eval(run, right)
    });
    if matches!(right.shape, Shape::Bool(_)) && truth(run, &right) == Some(decisive) {
        return right;
    }
    let both = [facts(&left, !decisive), facts(&right, !decisive)].concat();
    let one = match (facts(&left, decisive), facts(&right, decisive)) {
        ([a], [b]) if a.source == b.source => {
            vec![Fact { patterns: [&*a.patterns, &*b.patterns].concat().into(), ..*a }]
        }
        _ => Vec::new(),
    };
    if !both.is_empty() || !one.is_empty() {
        return Shape::Test(Rc::new(if decisive { [both, one] } else { [one, both] })).into();
    }
    if !decisive {
        return Value::any_of([right, Shape::Nothing.into()]);
    }
    let may_be_kept = |one: &&Value| matches!(one.shape, Shape::Unset) || truth(run, one) != Some(false);
    Value::any_of(left.alternatives().iter().filter(may_be_kept).cloned().chain([right]).collect::<Vec<_>>())
}

fn or_if_missing(run: &mut Evaluation<'_>, left: &Value, right: &Expr) -> Value {
    let may_be_missing = |one: &Value| one.is_missing() || matches!(one.shape, Shape::Unknown | Shape::Foreign(_));
    if !left.alternatives().iter().any(may_be_missing) {
        return left.clone();
    }
    let kept = left.alternatives().iter().filter(|one| !matches!(one.shape, Shape::Nothing | Shape::Absent));
    Value::any_of(kept.cloned().chain([perhaps(run, |run| eval(run, right))]))
}

fn type_of(value: &Value) -> Value {
    Value::text(match value.shape {
        Shape::Text(_) => "string",
        Shape::Number(_) => "number",
        Shape::Bool(_) => "boolean",
        Shape::Function(_) => "function",
        Shape::List(_) => "object",
        _ => return Value::default(),
    })
}

fn apply(run: &mut Evaluation<'_>, operator: Infix, left: &Value, right: &Value) -> Value {
    let influence = || left.taint.with(&right.taint).influence();
    let has = |is_it: fn(&Shape) -> bool| left.usable().chain(right.usable()).any(|one| is_it(&one.shape));
    let number = |number: Option<i64>| Value::from(number.map_or(Shape::Unknown, Shape::Number)).tainted(&influence());
    let parts = [left.clone(), right.clone()];
    match (operator, left.as_number().zip(right.as_number())) {
        (Infix::Equal, _) => comparisons::equal(run, left, right),
        (Infix::In, _) => comparisons::contains(run, right, left),
        (Infix::Less, Some((a, b))) => Value::from(Some(a < b)).tainted(&influence()),
        (Infix::Add, Some((a, b))) => number(a.checked_add(b)),
        (Infix::Subtract, Some((a, b))) => number(a.checked_sub(b)),
        (Infix::Add | Infix::Union, _) if has(|shape| matches!(shape, Shape::List(_))) => left.map(|left| {
            right.map(|right| {
                let (mut items, more) = (loops::items(run, left), loops::items(run, right));
                items.values.extend(more.values);
                items.is_exact &= more.is_exact;
                Shape::List(run.heap.add_list(items)).into()
            })
        }),
        (Infix::Union, _) if has(|shape| matches!(shape, Shape::Object(_) | Shape::Settings)) => {
            records::merged(run, &parts)
        }
        (Infix::Add, _) if matches!(left.shape, Shape::Path(_)) && run.language.is_shallow() => {
            texts::concatenate(run, &parts, Glue::Resolve).to_path()
        }
        (Infix::Add, _) if has(|shape| matches!(shape, Shape::Text(_) | Shape::Path(_))) => {
            texts::concatenate(run, &parts, Glue::Nothing)
        }
        (Infix::Add, _) => left.taint.with(&right.taint).into(),
        (Infix::Divide, _)
            if run.language != JavaScript && has(|shape| matches!(shape, Shape::Text(_) | Shape::Path(_))) =>
        {
            texts::concatenate(run, &parts, Glue::Resolve).to_path()
        }
        (Infix::Remainder, _) if run.language != JavaScript && matches!(left.shape, Shape::Text(_)) => {
            formats::percent(run, left, right)
        }
        // What is left of a set is among what was in it.
        (Infix::Subtract, _) if run.language == Python && matches!(left.shape, Shape::List(_)) => {
            let kept = loops::items(run, left).values.into_iter().filter(|item| {
                let is_taken = comparisons::contains(run, right, item);
                truth(run, &is_taken) != Some(true)
            });
            let kept = kept.collect();
            run.heap.list_of_some(kept)
        }
        _ => influence().into(),
    }
}
