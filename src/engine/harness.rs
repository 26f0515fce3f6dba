//! What the engine needs to be told by a harness.

use serde_json::Value;

use crate::guards::{Case, Finding};
use crate::model::intent::ToolCall;
use crate::policy::options::ToolOptions;

/// A call that a harness is about to make.
pub struct ProposedCall {
    pub harness: Box<dyn Harness>,
    pub tool: String,
    pub input: Value,
    /// Empty if the harness gives none.
    pub id: String,
}

/// A harness, as it is for one call.
pub trait Harness: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// What a call means. It may be asked twice, since a rule can rewrite the input.
    fn decode<'a>(
        &'a self,
        name: &'a str,
        input: &'a Value,
        cwd: &'a str,
        declared: &'a ToolOptions,
    ) -> Result<ToolCall<'a>, BadInput>;

    /// Judges what only this harness would do besides.
    fn review(&self, _case: &Case<'_>) -> Review {
        Review::default()
    }

    /// The id of the session that this one was forked from. It is asked only if a call would be stopped.
    fn forked_from(&self) -> Option<String> {
        None
    }
}

/// Where one is lacking, the engine is stricter.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// Whether a question can be put to someone.
    pub ask: bool,
    pub rewrite_input: bool,
    /// Whether a call can be left waiting until the session is resumed.
    pub defer: bool,
}

#[derive(Debug, Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    /// Files that the harness wants to be reminded of once the call has succeeded.
    pub shown: Vec<String>,
}

/// An input that cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum BadInput {
    #[error("tool_input.{0} is missing")]
    Missing(&'static str),
    #[error("tool_input.{0} must be a string")]
    NotText(&'static str),
    #[error("tool_input.{0} names no file, so the tool would guess at one. Give the whole path")]
    Vague(&'static str),
}
