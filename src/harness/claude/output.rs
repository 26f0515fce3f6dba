//! What a hook answers. A `null` field makes the SDK ignore the whole answer, so an absent one is left out.

use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::engine::Answer;
use crate::model::rule::Decision;

/// A hook's answer. `{}` is no objection.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HookOutput {
    /// False ends the turn.
    #[serde(rename = "continue")]
    pub goes_on: Option<bool>,
    /// Why the turn was ended.
    pub stop_reason: Option<String>,
    /// Refuses a prompt, or sends a stopping agent back to work.
    #[cfg_attr(test, schemars(extend("tsType" = "'block'")))]
    pub decision: Option<&'static str>,
    /// Why.
    pub reason: Option<String>,
    /// A message for the host, which the model does not see.
    pub system_message: Option<String>,
    /// The part that depends on the event.
    pub hook_specific_output: Option<HookSpecificOutput>,
}

/// The part of an answer that depends on the event.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "hookEventName", rename_all_fields = "camelCase")]
pub enum HookSpecificOutput {
    PreToolUse(CallOutput),
    PreSkillShellCommand(CallOutput),
    PostToolUse { updated_tool_output: Option<Value>, additional_context: Option<String> },
    PostToolUseFailure { additional_context: String },
    UserPromptSubmit { additional_context: Option<String>, suppress_original_prompt: Option<bool> },
    SessionStart { additional_context: String },
    PermissionRequest { decision: PermissionAnswer },
}

/// The answer before a call.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CallOutput {
    /// Never `allow`, which would skip the host's own permission checks.
    #[cfg_attr(test, schemars(extend("tsType" = "'ask' | 'deny' | 'defer'")))]
    pub permission_decision: Option<&'static str>,
    /// What was refused, the rule's id, and what to do instead.
    pub permission_decision_reason: Option<String>,
    /// The input to run instead.
    #[cfg_attr(test, schemars(extend("tsType" = "Record<string, unknown>")))]
    pub updated_input: Option<Value>,
    /// Text for the model.
    pub additional_context: Option<String>,
}

/// The answer to a permission request.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "behavior", rename_all = "lowercase")]
pub enum PermissionAnswer {
    Allow,
    Deny { message: String },
}

impl From<Answer> for CallOutput {
    fn from(Answer { decision, is_deferred, reason, updated_input, context }: Answer) -> Self {
        Self {
            permission_decision: match decision {
                Decision::Pass => None,
                Decision::Ask if is_deferred => Some("defer"),
                Decision::Ask => Some("ask"),
                Decision::Deny => Some("deny"),
            },
            permission_decision_reason: reason,
            updated_input,
            additional_context: context,
        }
    }
}

impl From<HookSpecificOutput> for HookOutput {
    fn from(specific: HookSpecificOutput) -> Self {
        Self { hook_specific_output: Some(specific), ..Self::default() }
    }
}

impl HookOutput {
    pub fn is_empty(&self) -> bool {
        let Self { goes_on, stop_reason, decision, reason, system_message, hook_specific_output } = self;
        let has_text = stop_reason.is_some() || reason.is_some() || system_message.is_some();
        !has_text && goes_on.is_none() && decision.is_none() && hook_specific_output.is_none()
    }

    pub fn into_json(mut self) -> Value {
        // Serialising would copy a large output once more.
        let output =
            if let Some(HookSpecificOutput::PostToolUse { updated_tool_output, .. }) = &mut self.hook_specific_output {
                updated_tool_output.take()
            } else {
                None
            };
        let mut json = serde_json::to_value(self).unwrap_or_default();
        if let Some((output, specific)) = output.zip(json.get_mut("hookSpecificOutput").and_then(Value::as_object_mut))
        {
            specific.insert("updatedToolOutput".into(), output);
        }
        json
    }

    pub fn before_call(event: &str, output: CallOutput) -> Self {
        match output {
            CallOutput { permission_decision: None, updated_input: None, additional_context: None, .. } => {
                Self::default()
            }
            _ if event == "PreSkillShellCommand" => HookSpecificOutput::PreSkillShellCommand(output).into(),
            _ => HookSpecificOutput::PreToolUse(output).into(),
        }
    }

    pub fn block(reason: String) -> Self {
        Self { decision: Some("block"), reason: Some(reason), ..Self::default() }
    }

    /// Without `suppressOriginalPrompt`, the result would repeat the prompt.
    pub fn refuse_prompt(reason: String) -> Self {
        let specific =
            HookSpecificOutput::UserPromptSubmit { additional_context: None, suppress_original_prompt: Some(true) };
        Self { hook_specific_output: Some(specific), ..Self::block(reason) }
    }

    pub fn end_turn(reason: String) -> Self {
        Self { goes_on: Some(false), stop_reason: Some(reason.clone()), ..Self::notice(reason) }
    }

    pub fn notice(message: String) -> Self {
        Self { system_message: Some(message), ..Self::default() }
    }

    /// The answer when a guard has failed: if it `closes`, the call is denied or the output withheld.
    pub fn failure(event: &str, reason: String, closes: bool) -> Self {
        match event {
            _ if !closes => Self::notice(reason),
            "Stop" | "StopFailure" | "SubagentStop" | "SessionStart" | "PreCompact" | "Notification" => {
                Self::notice(reason)
            }
            "PostToolUse" | "PostToolUseFailure" | "PostToolBatch" => Self::end_turn(reason),
            "UserPromptSubmit" => Self::refuse_prompt(reason),
            "UserPromptExpansion" => Self::block(reason),
            "PermissionRequest" => {
                HookSpecificOutput::PermissionRequest { decision: PermissionAnswer::Deny { message: reason } }.into()
            }
            _ => Self::before_call(
                event,
                CallOutput {
                    permission_decision: Some("deny"),
                    permission_decision_reason: Some(reason),
                    ..CallOutput::default()
                },
            ),
        }
    }
}
