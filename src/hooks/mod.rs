//! Each SDK event to its output.

mod after;
mod approvals;
mod background;
mod backoff;
mod before;
mod engine;
mod events;
mod instructions;
mod judgement;
mod launch;
mod lifecycle;
mod os_sandbox;
mod output;
mod prompts;
mod quotas;
mod redaction;
mod reports;
#[cfg(test)]
mod schema;
mod shown_files;
mod stop;
mod tenants;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tool_inputs;
mod trail;

use std::pin::pin;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;

pub use background::{Host, Reply, catching, spawn};
pub use engine::Guard;
pub use events::fields_of;
pub use output::HookOutput;

/// The values of those of [`fields_of`] that an event has.
pub type Fields = Vec<(&'static str, Value)>;

impl Guard {
    /// The events that this guard's policy has a use for.
    pub fn events(&self) -> Vec<&'static str> {
        let (policy, engine) = (&self.policy, &self.engine);
        let (listens, gates) = (engine.listener.is_some(), policy.stop.as_ref());
        let screens = policy.redacts || policy.prompts.is_some() || self.guards_files();
        let wanted = [
            ("PreToolUse", true),
            ("PreSkillShellCommand", true),
            ("PostToolUse", true),
            ("PostToolUseFailure", true),
            ("PostToolBatch", policy.redacts || !policy.limits.is_empty() || engine.audit.is_some()),
            ("UserPromptSubmit", screens || policy.context.is_some()),
            ("UserPromptExpansion", screens),
            ("PermissionRequest", policy.approvals.permission_requests),
            ("Stop", listens || gates.is_some()),
            ("StopFailure", listens),
            ("SubagentStop", listens || gates.is_some_and(|gate| gate.subagents)),
            ("SessionStart", self.opening_context().is_some()),
            ("PreCompact", policy.transcripts.is_some()),
            ("Notification", listens),
        ];
        wanted.into_iter().filter_map(|(event, wanted)| wanted.then_some(event)).collect()
    }

    /// Answers an event. It cannot fail: whatever goes wrong closes the guard.
    pub async fn handle(self: Arc<Self>, name: String, event: Fields) -> HookOutput {
        match catching(pin!(self.dispatch(&name, event))).await {
            Ok(Ok(output)) => output,
            Ok(Err(cause)) | Err(cause) => self.fail(&name, &cause),
        }
    }

    /// The output for an event that could not be handled.
    pub fn fail(&self, event: &str, cause: &str) -> HookOutput {
        let is_decision = !matches!(event, "PostToolUse" | "PostToolUseFailure" | "PostToolBatch");
        let closes = if is_decision { self.policy.enforces } else { self.policy.redacts };
        HookOutput::failure(event, cause, closes)
    }

    async fn dispatch(self: &Arc<Self>, name: &str, event: Fields) -> Result<HookOutput, String> {
        fn read<T: DeserializeOwned>(event: Fields) -> Result<Arc<T>, String> {
            serde_path_to_error::deserialize(MapDeserializer::new(event.into_iter()))
                .map_err(|error| format!("the event cannot be read: {error}"))
        }
        match name {
            "PreToolUse" | "PreSkillShellCommand" => self.before_call(name, read(event)?).await,
            "PostToolUse" => self.after_success(read(event)?).await,
            "PostToolUseFailure" => self.after_failure(read(event)?).await,
            "PostToolBatch" => self.after_batch(read(event)?).await,
            "UserPromptSubmit" => self.screen_prompt(read(event)?).await,
            "UserPromptExpansion" => self.screen_command(read(event)?).await,
            "PermissionRequest" => self.answer_request(read(event)?).await,
            "Stop" | "SubagentStop" => self.gate_stop(name == "Stop", read(event)?).await,
            "StopFailure" => Ok(self.note_failed_turn(&*read(event)?)),
            "SessionStart" => Ok(self.start_session(&*read(event)?)),
            "PreCompact" => self.copy_transcript(read(event)?).await,
            "Notification" => Ok(self.pass_on_notification(&*read(event)?)),
            _ => events::check_name(name).map(|()| HookOutput::default()),
        }
    }
}
