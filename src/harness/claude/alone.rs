//! Claude Code's command hooks and the plugin's gate, where each event has a process of its own.

use std::sync::Arc;

use serde_json::Value;

use super::agent::Launched;
use super::output::{CallOutput, HookOutput};
use super::{Agent, events};
use crate::engine::{Answer, Failure, Guard, Occasion, Scene};

/// The name under which the gate's requests arrive.
const GATE: &str = "gate";

pub async fn answer_alone(guard: &Arc<Guard>, name: String, mut event: Value) -> Result<Value, Failure> {
    // Whether the plugin is there shows in its handshake.
    let agent = Arc::new(Agent::launched(Arc::clone(guard), Launched { has_gate: true, ..Launched::default() }));
    let session = event.get(if name == GATE { "session" } else { "session_id" }).and_then(Value::as_str);
    let scene =
        Scene::new(guard, Occasion { session_id: session.unwrap_or_default().to_owned(), ..Occasion::default() });
    let recalled = agent.handshakes.recall(&scene).await?;
    let answer = if name == GATE {
        serde_json::from_str(&Arc::clone(&agent).pass_gate(event.to_string()).await?)?
    } else {
        let fields = events::fields_of(&name).filter_map(|field| Some((field, event.get_mut(field)?.take()))).collect();
        agent.handle(&name, fields).await.into_json()
    };
    agent.handshakes.store(&scene, recalled).await?;
    Ok(answer)
}

/// For a harness that takes Claude's form of an answer before a call.
pub fn answer_call(answer: Answer) -> Value {
    HookOutput::before_call("PreToolUse", CallOutput::from(answer)).into_json()
}
