//! A guard as Claude's hooks: each event to its output.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;

use serde_json::Value;

use super::events::{self, Event, EventFields, NotificationHookInput, StopHookInput};
use super::gate::{self, Handshakes};
use super::instructions::Instructions;
use super::output::{HookOutput, HookSpecificOutput};
use super::transcripts::{self, Resumption};
use super::{calls, prompts};
use crate::engine::reports::{News, Verdict};
use crate::engine::{self, Failure, Guard, Occasion, Scene, StopAttempt, Stopping, catching};

pub struct Agent {
    pub guard: Arc<Guard>,
    pub(super) launched: Launched,
    pub(super) handshakes: Handshakes,
}

/// What is known only of an agent that `protect()` has set up.
#[derive(Debug, Default)]
pub(super) struct Launched {
    /// Built-in tools, by the names that they arrive under.
    pub aliases: BTreeMap<String, String>,
    pub nobody_to_ask: bool,
    pub sends_no_file_notes: bool,
    /// Whether it was given the gate's plugin.
    pub has_gate: bool,
    pub instructions: Instructions,
    pub resumption: Resumption,
}

impl Agent {
    pub fn new(guard: Guard) -> Self {
        Self::launched(Arc::new(guard), Launched::default())
    }

    pub(super) fn launched(guard: Arc<Guard>, launched: Launched) -> Self {
        Self { guard, launched, handshakes: Handshakes::default() }
    }

    /// Answers an event. It cannot fail: whatever goes wrong closes the guard.
    pub async fn handle(self: &Arc<Self>, name: &str, event: EventFields) -> HookOutput {
        catching(pin!(self.dispatch(name, event))).await.unwrap_or_else(|cause| self.fail(name, cause))
    }

    /// The output for an event that could not be handled.
    pub fn fail(&self, event: &str, cause: impl std::fmt::Display) -> HookOutput {
        let is_decision = !matches!(event, "PostToolUse" | "PostToolUseFailure" | "PostToolBatch");
        let policy = &self.guard.current().policy;
        let closes = if is_decision { policy.enforces } else { policy.redacts };
        HookOutput::failure(event, Failure::reason(cause), closes)
    }

    /// The verdict on a call, with nothing counted, logged or asked.
    pub async fn check(self: Arc<Self>, tool: String, input: Value, cwd: String) -> Verdict {
        calls::check(&self, &Scene::new(&self.guard, Occasion { cwd, ..Occasion::default() }), tool, input).await
    }

    /// Answers a request of the gate's mod.
    pub async fn pass_gate(self: Arc<Self>, request: String) -> Result<String, Failure> {
        gate::answer(&self, request).await
    }

    /// The entries of a stored transcript, as JSON, without their secrets.
    pub async fn clean_stored(self: Arc<Self>, session_id: Option<String>, json: String) -> Result<String, Failure> {
        let cleaned = transcripts::clean_stored(&Scene::new(&self.guard, Occasion::default()), json).await?;
        session_id.into_iter().for_each(|id| self.launched.resumption.start(id, true));
        Ok(cleaned)
    }

    /// What the model is told when a session starts, and again after compaction.
    pub(super) fn opening_context(&self) -> Option<String> {
        let parts =
            self.guard.current().policy.context.clone().into_iter().chain(self.launched.instructions.for_the_model());
        parts.reduce(|all, more| format!("{all}\n\n{more}"))
    }

    async fn dispatch(self: &Arc<Self>, name: &str, mut fields: EventFields) -> Result<HookOutput, Failure> {
        let Some(name) = events::known(name).map_err(|cause| Failure::BadEvent(cause.to_string()))? else {
            return Ok(HookOutput::default());
        };
        let (occasion, transcript) = events::take_base(name, &mut fields)?;
        let scene = &Scene::new(&self.guard, occasion);
        match name {
            "PreToolUse" | "PreSkillShellCommand" => {
                calls::before(self, scene, Event::read(&mut fields)?, transcript).await
            }
            // Boxed, so that the future of a decision stays small.
            "PostToolUse" => Box::pin(calls::after_success(self, scene, Event::read(&mut fields)?)).await,
            _ => Box::pin(self.dispatch_rarer(scene, fields, transcript)).await,
        }
    }

    async fn dispatch_rarer(
        self: &Arc<Self>,
        scene: &Arc<Scene>,
        mut fields: EventFields,
        transcript: String,
    ) -> Result<HookOutput, Failure> {
        match scene.occasion.event {
            "PostToolUseFailure" => return calls::after_failure(self, scene, Event::read(&mut fields)?).await,
            "PostToolBatch" => return calls::after_batch(self, scene, Event::read(&mut fields)?).await,
            "PermissionRequest" => return calls::grant(scene, Event::read(&mut fields)?).await,
            "UserPromptSubmit" => return prompts::submit(self, scene, Event::read(&mut fields)?).await,
            "UserPromptExpansion" => return prompts::expand(self, scene, Event::read(&mut fields)?).await,
            "Stop" | "SubagentStop" => return stop(scene, Event::read(&mut fields)?).await,
            "SessionStart" => {
                if let Some(additional_context) = engine::greeting(scene, self.opening_context(), true).await? {
                    return Ok(HookSpecificOutput::SessionStart { additional_context }.into());
                }
            }
            "StopFailure" => engine::tell_of_stop(scene, None),
            "PreCompact" => transcripts::keep_copy(scene, transcript).await?,
            "Notification" => {
                let NotificationHookInput { message, notification_type: kind } = Event::read(&mut fields)?;
                scene.tell(|| News::Notification { message, kind });
            }
            _ => {}
        }
        Ok(HookOutput::default())
    }
}

async fn stop(scene: &Arc<Scene>, event: StopHookInput) -> Result<HookOutput, Failure> {
    let is_subagent = scene.occasion.event == "SubagentStop";
    // Compaction ends with the stop of a subagent that has no type.
    if is_subagent && scene.occasion.subagent_type.as_deref() == Some("") {
        return Ok(HookOutput::default());
    }
    let may_be_repeated = event.stop_hook_active != Some(false);
    let attempt = StopAttempt { is_subagent, may_be_repeated, message: event.last_assistant_message };
    Ok(match engine::may_stop(scene, attempt).await? {
        Stopping::Allowed => HookOutput::default(),
        Stopping::SentBack(reason) => HookOutput::block(reason),
        Stopping::GaveUp(notice) => HookOutput::notice(notice),
    })
}
