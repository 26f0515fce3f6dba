//! Running script blocks and functions.

use std::rc::Rc;

use super::binding::{self, Bound, Given};
use super::statements::{self, Yield};
use super::{expressions, sequences, variables};
use crate::analyse::state::{Changes, Exit, Jump, PsClass, PsClosure, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::{scripts, windows};
use crate::model::text::Text;
use crate::shell::Span;
use crate::shell::powershell::{PsBlock, PsBody};
use crate::support::budget::Cost;

/// A block may be followed into itself this often.
const MAX_RECURSION: usize = 2;
/// Binding looks at a parameter for its exact name, its start, its position and its value.
const COMPARISONS_PER_NAME: usize = 4;

pub fn close_over(walker: &Walker<'_>, block: &Rc<PsBlock>) -> PsValue {
    let trace = &walker.trace;
    PsValue::Block(PsClosure {
        block: Rc::clone(block),
        established: trace.setting.established,
        pinned_span: trace.pinned_span,
    })
}

/// Runs a block in the current scope, and returns what it yields.
pub fn run(
    walker: &mut Walker<'_>,
    block: &PsBlock,
    arguments: Vec<Given>,
    input: Option<Vec<PsValue>>,
    span: Span,
) -> PsValue {
    if !(block.parameters.is_empty() && arguments.is_empty()) {
        bind(walker, block, arguments, span);
    }
    if let Some(items) = &input {
        variables::store(walker, "input", PsValue::list(items.clone()));
    }
    let mut out = Yield::default();
    let mut part = |walker: &mut Walker<'_>, statements: &PsBody| {
        let exit = walker.landing(Jump::Return, |walker| statements::body(walker, statements, &mut out));
        walker.settle(exit);
    };
    part(walker, &block.begin);
    let piped_into = block.parameters.iter().find(|parameter| parameter.takes_pipeline);
    match input {
        Some(items) if piped_into.is_some() || !block.process.is_empty() => {
            sequences::for_each(walker, items, |walker, item| {
                piped_into.iter().for_each(|parameter| variables::store(walker, &parameter.name, item.clone()));
                variables::with(walker, "_", item, |walker| part(walker, &block.process));
            });
        }
        _ => part(walker, &block.process),
    }
    part(walker, &block.end);
    out.finish()
}

fn bind(walker: &mut Walker<'_>, block: &PsBlock, arguments: Vec<Given>, span: Span) {
    if !walker.pay(Cost::Comparison, COMPARISONS_PER_NAME * block.parameters.len() * (1 + arguments.len())) {
        return;
    }
    let declared: Vec<_> = block.parameters.iter().map(|parameter| (&*parameter.name, parameter.is_switch)).collect();
    let positions = declared.iter().filter(|(_, is_switch)| !is_switch).map(|(name, _)| *name);
    let Bound { named, rest, .. } = binding::bind(arguments, declared.iter().copied(), positions);
    for parameter in &block.parameters {
        let given = named.iter().find(|(name, _)| *name == parameter.name).map(|(_, value)| value.clone());
        let value = match (given, &parameter.default) {
            (Some(given), _) => given,
            (None, Some(default)) => expressions::evaluate(walker, default, span),
            (None, None) => PsValue::null(),
        };
        variables::store(walker, &parameter.name, value);
        for check in &parameter.checks {
            let check = expressions::evaluate(walker, check, span);
            run_any_in(walker, &check, span);
        }
    }
    let table = named.into_iter().map(|(name, value)| (name.into(), value));
    variables::store(walker, "psboundparameters", PsValue::Table(table.collect()));
    variables::store(walker, "args", PsValue::List(rest.into()));
}

/// Runs what `&` or `.` is given, in the current scope; `None` if that is no code.
pub fn call(
    walker: &mut Walker<'_>,
    code: &PsValue,
    arguments: Vec<Given>,
    input: Option<Vec<PsValue>>,
    span: Span,
) -> Option<PsValue> {
    let closure = match code {
        PsValue::Block(closure) => closure,
        PsValue::Object(PsClass::Code, text) => return Some(run_text(walker, Text { span, ..text.clone() })),
        _ => return None,
    };
    let running = format!("running:{:p}", Rc::as_ptr(&closure.block));
    let mut calls = variables::assigned(walker, &running).map(|calls| calls.items()).unwrap_or_default();
    // A call opens a scope and three landings, besides its statements.
    if calls.len() > MAX_RECURSION || !walker.pay(Cost::Command, 4) {
        return Some(PsValue::unknown());
    }
    calls.push(PsValue::unknown());
    let output = walker.in_definition(closure.established, closure.pinned_span.map(|_| span), |walker| {
        variables::with(walker, &running, PsValue::List(calls.into()), |walker| {
            run(walker, &closure.block, arguments, input, span)
        })
    });
    Some(output)
}

/// Runs text as a script in the current scope.
pub fn run_text(walker: &mut Walker<'_>, text: Text) -> PsValue {
    let span = text.span;
    PsValue::lines(windows::piped(walker, None, |walker| {
        _ = walker.deeper(span, |walker| scripts::evaluate(walker, text))
    }))
}

/// Runs a block with `item` as `$_`.
pub fn call_on(walker: &mut Walker<'_>, code: &PsValue, item: PsValue, span: Span) -> PsValue {
    variables::with(walker, "_", item, |walker| {
        let outputs = code.alternatives().iter().filter_map(|code| call(walker, code, Vec::new(), None, span));
        PsValue::either(outputs.collect())
    })
}

/// Runs the blocks that are given to something which is not followed, as it may at any time, and returns their output.
pub fn run_any_in(walker: &mut Walker<'_>, value: &PsValue, span: Span) -> PsValue {
    let mut outputs = Vec::new();
    match value {
        PsValue::List(items) | PsValue::Either(items) => {
            outputs.extend(items.iter().flat_map(|item| run_any_in(walker, item, span).items()));
        }
        PsValue::Table(entries) => {
            outputs.extend(entries.iter().flat_map(|(_, entry)| run_any_in(walker, entry, span).items()));
        }
        PsValue::Block(PsClosure { block, .. }) => {
            let unknown = block.parameters.iter().filter(|parameter| !parameter.is_switch).map(|_| PsValue::unknown());
            let arguments = unknown.map(Given::of).collect();
            walker.branch(Some(Changes::new()), |walker| {
                outputs.extend(call(walker, value, arguments, None, span));
                Exit::EITHER
            });
        }
        PsValue::Object(PsClass::Code, _) => outputs.extend(call(walker, value, Vec::new(), None, span)),
        _ => {}
    }
    PsValue::list(outputs)
}
