//! Going through objects one at a time, as `foreach`, `ForEach-Object`, `Where-Object` and their methods do.

use super::conditions::Condition;
use super::statements::Yield;
use super::{blocks, items, members};
use crate::analyse::state::{Exit, PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::text::{Deferred, Text};
use crate::shell::Span;
use crate::support::budget::Cost;

/// Walks `pass` for each item. One that stands for many, such as a file's lines, is walked once for them all.
pub fn for_each(walker: &mut Walker<'_>, items: Vec<PsValue>, mut pass: impl FnMut(&mut Walker<'_>, PsValue)) {
    if items.is_empty() {
        // What seems never to run is judged all the same.
        walker.branch(None, |walker| {
            pass(walker, PsValue::null());
            Exit::EITHER
        });
    }
    for item in items {
        if !walker.pay(Cost::Command, 1) {
            return;
        }
        match item {
            PsValue::Object(PsClass::Lines, _) => {
                let lines = item.line();
                for line in lines.lines().take_while(|_| !walker.is_spent()).collect::<Vec<_>>() {
                    pass(walker, lines.with(line).into());
                }
            }
            item => pass(walker, item),
        }
    }
}

/// What a block yields for each item; given a name instead, that member of each.
pub fn each(walker: &mut Walker<'_>, items: Vec<PsValue>, code: &PsValue, span: Span) -> PsValue {
    if !code.alternatives().iter().any(PsValue::is_code) {
        return members::member(walker, &PsValue::list(items), &code.string().to_lowercase());
    }
    let has_many = items.iter().any(|item| matches!(item, PsValue::Object(PsClass::Lines | PsClass::Match, _)));
    let mut out = Yield::default();
    for_each(walker, items, |walker, item| out.write(blocks::call_on(walker, code, item, span)));
    out.finish().map(&mut |output| match output {
        PsValue::Text(text) if has_many && !text.is_known() => PsValue::Object(PsClass::Lines, text.clone()),
        other => other.clone(),
    })
}

/// The items that may pass a block's condition.
pub fn filter(walker: &mut Walker<'_>, items: Vec<PsValue>, code: &PsValue, span: Span) -> PsValue {
    for_each(walker, items.clone(), |walker, item| _ = blocks::call_on(walker, code, item, span));
    let condition = Condition::of_block(walker, code);
    keep_passing(walker, items, &condition)
}

pub fn keep_passing(walker: &mut Walker<'_>, items: Vec<PsValue>, condition: &Condition) -> PsValue {
    let mut kept = Vec::new();
    for item in items {
        kept.extend(match item {
            PsValue::Object(class, paths)
                if class == PsClass::File || matches!(paths.stands_for(), Some(Deferred::Paths(_))) =>
            {
                items::narrow(walker, &paths, condition.test()).map(|left| PsValue::Object(class, left))
            }
            PsValue::Object(PsClass::Variables, all) if let Some(wanted) = condition.on(&["name", "key"]) => {
                Some(PsValue::Object(PsClass::Variables, wanted.passing_variables(walker, all)))
            }
            PsValue::Object(PsClass::Lines, lines) => Some(condition.passing_lines(walker, lines)),
            PsValue::Object(PsClass::Process, all) => Some(processes_passing(all, condition)),
            other => Some(other),
        });
    }
    PsValue::list(kept)
}

/// A condition on anything but the name picks a few processes, which are then as good as named by their ids.
fn processes_passing(all: Text, condition: &Condition) -> PsValue {
    let named = |name: &Text| PsValue::Object(PsClass::Process, name.clone());
    match (condition, condition.on(&["name", "processname"])) {
        (_, Some(wanted)) => PsValue::list(wanted.values.iter().map(named).collect()),
        (Condition::Any(conditions), _) => {
            PsValue::list(conditions.iter().map(|condition| processes_passing(all.clone(), condition)).collect())
        }
        (Condition::Not(excluded), _) if excluded.on(&["name", "processname"]).is_some() => named(&all),
        _ => PsValue::unknown(),
    }
}
