//! The environment, and parsed dotenv files.

use super::records;
use crate::code::program::evaluation::Evaluation;
use crate::code::program::value::{Shape, Taint, Value};
use crate::code::{Portion, Step};
use crate::paths::{HOLE, UNKNOWN};

pub fn environment(run: &mut Evaluation<'_>) -> Value {
    Value { shape: Shape::Settings, taint: run.source(Step::Environment) }
}

fn is_environment(run: &Evaluation<'_>, settings: &Value) -> bool {
    run.comes_from(&settings.taint, |step| *step == Step::Environment)
}

fn only(taint: &Taint, name: &str) -> Taint {
    taint.at_most(&Portion::Settings([name.to_owned()].into()))
}

pub fn get(run: &mut Evaluation<'_>, settings: &Value, key: &Value) -> Value {
    key.map(|key| {
        let (name, is_environment) = (key.spelled(), is_environment(run, settings));
        let is_each_key =
            key.taint.strands().iter().any(|strand| matches!(strand.portion, Portion::Keys | Portion::Names));
        match &*name {
            UNKNOWN if is_each_key || !is_environment => settings.taint.at_most(&Portion::Value).into(),
            name if is_environment && !name.contains(HOLE) => variable(run, name),
            _ if is_environment && !is_each_key => run.source(Step::Variable(UNKNOWN.into())).into(),
            name => only(&settings.taint, name).into(),
        }
    })
}

pub fn variable(run: &mut Evaluation<'_>, name: &str) -> Value {
    if let Some(value) = run.heap.get(run.environment, name).filter(|value| !value.may_be_absent()) {
        return value.clone();
    }
    let own = run.heap.get(run.environment, name).map(Value::present).filter(|own| own.as_text().is_some());
    let taint = run.source(Step::Variable(name.to_owned()));
    let inherited = match run.outside.variable(name) {
        Some(value) => Value::text(&value),
        None if run.dotenv.strands().is_empty() => Shape::Unset.into(),
        None => only(&run.dotenv, name).into(),
    };
    Value::any_of(own.into_iter().chain([inherited.tainted(&taint)]))
}

pub fn put(run: &mut Evaluation<'_>, settings: &Value, key: &Value, value: Value) {
    match key.as_known() {
        _ if !is_environment(run, settings) => {}
        Some(_) => records::put(run, run.environment, key, value),
        // A program's own loader of a dotenv file.
        None => run.dotenv = run.dotenv.with(&value.taint),
    }
}
