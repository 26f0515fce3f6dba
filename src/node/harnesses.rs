//! Setting harnesses up, and telling them apart, for the command line.

use napi::Result;
use napi_derive::napi;
use serde_json::{Value, from_value};

use super::bridge::{thrown, to_json};
use crate::harness::senders::{self, PRODUCTS};
use crate::harness::setup;

/// Which harness an event comes from, and its project's folder.
#[napi(catch_unwind, ts_return_type = "{ format: string, root: string | null, isRepeat: boolean }")]
pub fn identify_sender(envelope: Value) -> Result<Value> {
    senders::identify(from_value(envelope).map_err(thrown)?).map(to_json).map_err(thrown)
}

/// How the harnesses of these names, or else all, are set up in a scope.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn survey_harnesses(names: Vec<String>, scope: Value) -> Result<Value> {
    let scope = from_value(scope).map_err(thrown)?;
    let named = names.iter().map(|name| senders::product(name).map_err(thrown)).collect::<Result<Vec<_>>>()?;
    let products = if named.is_empty() { PRODUCTS.to_vec() } else { named };
    Ok(products.into_iter().map(|product| to_json(setup::survey(product, &scope))).collect())
}

/// What is wrong with a registered harness, given what came of trying it.
#[napi(catch_unwind, ts_return_type = "{ faults: string[], notes: string[] }")]
pub fn diagnose_harness(name: String, scope: Value, trial: Value) -> Result<Value> {
    let product = senders::product(&name).map_err(thrown)?;
    let (scope, trial) = (from_value(scope).map_err(thrown)?, from_value(trial).map_err(thrown)?);
    Ok(to_json(setup::diagnose(product, &scope, &trial)))
}

/// The text of a harness's settings with hookwall's hooks, or without them. Null if nothing is left in it.
#[napi(catch_unwind)]
pub fn edit_settings(name: String, scope: Value, text: String, removes: bool) -> Result<Option<String>> {
    let product = senders::product(&name).map_err(thrown)?;
    setup::edit(product, &from_value(scope).map_err(thrown)?, &text, removes).map_err(thrown)
}
