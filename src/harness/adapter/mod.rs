//! What all harnesses but Claude's share. An [`Adapter`] describes one, and `flow` takes its events through the engine.

mod flow;
mod tools;

use serde_json::Value;

pub use flow::answer;
pub use tools::{HOST_SHELL, InputFields, ToolEntry, Understood, describe_search, text_in, tool};

use crate::engine::{Answer, Delivery, Ending, Failure};

/// One wire format.
pub struct Adapter {
    pub name: &'static str,
    /// Any other event is refused.
    pub events: &'static [(&'static str, Stage)],
    pub layout: EventLayout,
    pub tools: &'static [ToolEntry],
    pub asking: Asking,
    /// Takes what a call returned out of the event that ends it.
    pub outcome: fn(&mut Value) -> Option<CallResult>,
    pub write: fn(Remark) -> Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Start,
    Prompt,
    BeforeCall,
    AfterCall,
    Stop,
    /// The guard has nothing to decide.
    Aside,
}

/// Where an event has its parts, as JSON pointers.
pub struct EventLayout {
    pub session: &'static str,
    pub tool: &'static str,
    pub input: &'static str,
    pub call_id: Option<&'static str>,
    pub subagent_id: &'static str,
    pub subagent_type: &'static str,
    pub last_message: &'static str,
}

impl EventLayout {
    /// Most harnesses began with Claude's.
    pub const USUAL: Self = Self {
        session: "/session_id",
        tool: "/tool_name",
        input: "/tool_input",
        call_id: Some("/tool_use_id"),
        subagent_id: "/agent_id",
        subagent_type: "/agent_type",
        last_message: "/last_assistant_message",
    };
}

/// For which calls the harness can be relied on to put a question to someone, or else to refuse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asking {
    Never,
    ForListedTools,
    Always,
}

pub struct CallResult {
    pub output: Value,
    pub ending: Ending,
    pub delivery: Delivery,
}

impl CallResult {
    pub fn replaceable(output: Value, has_failed: bool) -> Self {
        Self { delivery: Delivery::Replaceable, ..Self::fixed(output, has_failed) }
    }

    /// One that reaches the model whatever the hook answers.
    pub fn fixed(output: Value, has_failed: bool) -> Self {
        Self { output, ending: if has_failed { Ending::Failed } else { Ending::Succeeded }, delivery: Delivery::AsItIs }
    }
}

/// What the guard has to say, for an adapter to write down.
pub enum Remark {
    Nothing,
    Call(Answer),
    /// What the model gets in place of a call's output.
    Output(Value),
    /// For the model, after the event of this name.
    Context(&'static str, String),
    RefusePrompt(String),
    SendBack(String),
    /// For the user.
    Notice(String),
}

impl Adapter {
    pub fn event(&self, name: &str) -> Result<(&'static str, Stage), Failure> {
        let known = self.events.iter().copied().find(|(known, _)| *known == name);
        known.ok_or_else(|| Failure::BadEvent(format!("{name:?} is not an event that is known of {}", self.name)))
    }
}

/// Takes a part out of an event.
pub fn take(event: &mut Value, pointer: &str) -> Option<Value> {
    event.pointer_mut(pointer).map(Value::take).filter(|part| !part.is_null())
}

/// An output for a harness that takes only text in its place.
pub fn as_text(output: Value) -> String {
    match output {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// An object without its null fields, which make some harnesses discard the whole answer.
pub fn compact(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
