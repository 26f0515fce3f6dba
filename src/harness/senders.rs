//! Which harness an event comes from. Copilot and Cursor also run the hooks that were registered for Claude Code.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::adapter::{self, Adapter};
use super::claude::Agent;
use super::setup::{self, Product, SetupScope};
use super::{claude, codex, copilot, cursor, gemini, opencode};
use crate::engine::Failure;

pub static PRODUCTS: [&Product; 6] =
    [&claude::PRODUCT, &codex::PRODUCT, &gemini::PRODUCT, &copilot::PRODUCT, &opencode::PRODUCT, &cursor::PRODUCT];

static ADAPTERS: [(&Adapter, &Product); 7] = [
    (&codex::ADAPTER, &codex::PRODUCT),
    (&gemini::ADAPTER, &gemini::PRODUCT),
    (&copilot::ADAPTER, &copilot::PRODUCT),
    (&copilot::AS_CLAUDE, &copilot::PRODUCT),
    (&cursor::ADAPTER, &cursor::PRODUCT),
    (&opencode::FIRST, &opencode::PRODUCT),
    (&opencode::SECOND, &opencode::PRODUCT),
];

#[derive(Debug, thiserror::Error)]
#[error("unknown harness `{0}`; there are claude, codex, gemini, copilot, opencode and cursor")]
pub struct UnknownHarness(pub String);

/// What is known of an event before there is a guard for it.
#[derive(Deserialize)]
pub struct Envelope {
    /// The harness that the hook was registered for, if it says.
    harness: Option<String>,
    name: String,
    /// The names of the event's fields.
    fields: Vec<String>,
    /// Whether `hookwall init` made the hook.
    launched: bool,
    scope: SetupScope,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    format: &'static str,
    root: Option<String>,
    /// Whether the harness has a hook of its own that gets this event too. It would be counted and logged twice.
    is_repeat: bool,
}

pub fn product(name: &str) -> Result<&'static Product, UnknownHarness> {
    PRODUCTS.into_iter().find(|product| product.name == name).ok_or_else(|| UnknownHarness(name.to_owned()))
}

fn adapter_for(format: &str) -> Option<(&'static Adapter, &'static Product)> {
    ADAPTERS.into_iter().find(|(adapter, _)| adapter.name == format)
}

pub fn identify(Envelope { harness, name, fields, launched, scope }: Envelope) -> Result<Sender, UnknownHarness> {
    let has = |field: &str| fields.iter().any(|other| other == field);
    let is_for_claude = harness.as_deref() == Some("claude");
    let format = match harness.as_deref().filter(|_| !is_for_claude) {
        Some(named) => named,
        None if has("cursor_version") => "cursor",
        None if has("sessionId") => "copilot",
        // The variable alone could be left from a session that started this one.
        None if has("timestamp") && scope.env.contains_key("COPILOT_CLI") => "copilot-as-claude",
        None if is_for_claude => "claude",
        None if has("turn_id") => "codex",
        None if has("timestamp") && gemini::ADAPTER.event(&name).is_ok() => "gemini",
        None => "claude",
    };
    let (format, product) = match adapter_for(format) {
        Some((adapter, product)) => (adapter.name, product),
        None if format == "claude" => ("claude", &claude::PRODUCT),
        None => return Err(UnknownHarness(format.to_owned())),
    };
    let root = match product.root_variable {
        Some(variable) => scope.env.get(variable).filter(|root| !root.is_empty()).cloned(),
        None => Some(scope.root.clone()),
    };
    let is_repeat = launched && is_for_claude && format != "claude" && setup::is_registered(product, &scope);
    Ok(Sender { format, root, is_repeat })
}

/// Answers an event in a process that lives for that one alone.
pub async fn answer(agent: Arc<Agent>, format: String, name: String, event: Value) -> Result<Value, Failure> {
    match adapter_for(&format) {
        Some((adapter, _)) => adapter::answer(adapter, &agent.guard, &name, event).await,
        None => claude::answer_alone(&agent.guard, name, event).await,
    }
}
