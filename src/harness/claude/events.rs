//! The SDK's events, as far as hookwall reads them.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value;

use crate::engine::{Failure, Occasion};
use crate::policy::{Invalid, suggestion};

const NAMES: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
                     UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart \
                     SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch PermissionRequest \
                     PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult \
                     ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged \
                     DirectoryAdded MessageDisplay PreSkillShellCommand";

/// The events to register for. A policy can be replaced under a running session, so they do not depend on it.
pub const HANDLED: &str = "PreToolUse PreSkillShellCommand PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit \
                           UserPromptExpansion PermissionRequest Stop StopFailure SubagentStop SessionStart PreCompact \
                           Notification";

const BASE_FIELDS: [&str; 5] = ["session_id", "cwd", "transcript_path", "agent_id", "agent_type"];

/// The values of those of [`fields_of`] that an event has, in that order.
pub type EventFields = Vec<(&'static str, Value)>;

/// Refuses what is nearly an event's name. One that is quite new may be a later SDK's, and gives `None`.
pub fn known(name: &str) -> Result<Option<&'static str>, Invalid> {
    let names = || NAMES.split_ascii_whitespace();
    if let Some(known) = names().find(|known| *known == name) {
        return Ok(Some(known));
    }
    match suggestion(name, names()) {
        hint if hint.is_empty() && name.starts_with(char::is_uppercase) => Ok(None),
        hint => Err(Invalid::new(format!("`{name}` is not the name of a hook event{hint}"))),
    }
}

/// Whether a field may hold a tool's whole output.
pub fn is_bulky(field: &str) -> bool {
    matches!(field, "tool_response" | "tool_calls" | "error")
}

/// Takes out what every event holds: where it happens, and the transcript's path.
pub fn take_base(event: &'static str, fields: &mut EventFields) -> Result<(Occasion, String), Failure> {
    let count = fields.iter().take_while(|(field, _)| BASE_FIELDS.contains(field)).count();
    let BaseHookInput { session_id, transcript_path, cwd, agent_id, agent_type, .. } = read(fields.drain(..count))?;
    Ok((Occasion { event, session_id, cwd, subagent_id: agent_id, subagent_type: agent_type }, transcript_path))
}

pub fn read<T: DeserializeOwned>(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Result<T, Failure> {
    serde_path_to_error::deserialize(MapDeserializer::new(fields.into_iter()))
        .map_err(|error| Failure::BadEvent(error.to_string()))
}

/// Declares the events, and with them the fields that the binding copies out of JavaScript for each.
macro_rules! events {
    ($($(#[$about:meta])* $names:literal => $event:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, Deserialize)]
            #[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("tsEvent" = $names)))]
            #[allow(dead_code, reason = "some events are declared only for their TypeScript type")]
            pub struct $event {
                $($(#[$attribute])* pub $field: $type,)*
            }
        )*

        pub fn fields_of(event: &str) -> impl Iterator<Item = &'static str> {
            let own: &[&str] = match event {
                $(_ if $names.split(' ').any(|name| name == event) => &[$(stringify!($field)),*],)*
                _ => &[],
            };
            // After a call its input is not needed, and may be a whole file.
            let is_needed = move |field: &&str| !(event == "PostToolUse" && matches!(*field, "tool_input" | "transcript_path"));
            BASE_FIELDS.iter().chain(own).copied().filter(is_needed)
        }

        #[cfg(test)]
        pub fn describe_events(generator: &mut schemars::SchemaGenerator) {
            generator.subschema_for::<BaseHookInput>();
            $(generator.subschema_for::<$event>();)*
        }
    };
}

/// What every event holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BaseHookInput {
    /// A subagent's events carry its parent's id.
    #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
    pub session_id: String,
    /// Where the SDK keeps the conversation.
    #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
    pub transcript_path: String,
    /// The folder that the agent is in. It follows `cd`, so it is not the project's root.
    #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
    pub cwd: String,
    /// The SDK's permission mode.
    pub permission_mode: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    /// The name of that subagent's definition.
    pub agent_type: Option<String>,
}

events! {
    /// A tool is about to run, or a shell command inside a skill or slash command.
    "PreToolUse PreSkillShellCommand" => PreToolUseHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// Its arguments.
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>")))]
        tool_input: Value,
        /// The id that all events of this call share.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
        tool_use_id: String,
    }

    /// A tool has succeeded.
    "PostToolUse" => PostToolUseHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// The arguments that it ran with.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>", "tsRequired" = true)))]
        tool_input: Value,
        /// What it returned, in a shape of its own.
        tool_response: Value,
        /// The id that all events of this call share.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
        tool_use_id: String,
        /// How long it ran.
        duration_ms: Option<f64>,
    }

    /// A tool has run and failed.
    "PostToolUseFailure" => PostToolUseFailureHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// The arguments that it ran with.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>", "tsRequired" = true)))]
        tool_input: Value,
        /// The id that all events of this call share.
        #[serde(default)]
        #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
        tool_use_id: String,
        /// What the model will be told, a failed command's output included.
        error: String,
        /// Whether the user stopped it.
        is_interrupt: Option<bool>,
        /// How long it ran.
        duration_ms: Option<f64>,
    }

    /// All calls of one turn have ended, and their results are about to be sent.
    "PostToolBatch" => PostToolBatchHookInput {
        /// The calls, the failed and the denied ones too.
        tool_calls: Vec<BatchedCall>,
    }

    /// A prompt is about to be sent. Monitor's output and notices of background tasks come this way too.
    "UserPromptSubmit" => UserPromptSubmitHookInput {
        /// Its text.
        prompt: String,
    }

    /// A slash command is about to be expanded.
    "UserPromptExpansion" => UserPromptExpansionHookInput {
        /// Its name, without the slash.
        command_name: String,
    }

    /// The SDK wants permission for a call.
    "PermissionRequest" => PermissionRequestHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// Its arguments.
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>")))]
        tool_input: Value,
    }

    /// The agent, or a subagent, wants to stop.
    "Stop SubagentStop" => StopHookInput {
        /// Whether a hook has already sent it back.
        stop_hook_active: Option<bool>,
        /// What it said last.
        last_assistant_message: Option<String>,
    }

    /// The turn has ended on an error of the API, so there will be no Stop.
    "StopFailure" => StopFailureHookInput {}

    /// A session starts again after compaction or `/clear`. Callbacks do not get this at startup.
    "SessionStart" => SessionStartHookInput {}

    /// The conversation is about to be compacted.
    "PreCompact" => PreCompactHookInput {}

    /// The SDK has a notice for the user.
    "Notification" => NotificationHookInput {
        /// Its text.
        message: String,
        /// Its kind.
        notification_type: Option<String>,
    }
}

/// One call of a batch.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BatchedCall {
    /// The tool's name.
    pub tool_name: String,
    /// The id that all events of this call share.
    pub tool_use_id: String,
    /// What the model is about to get.
    pub tool_response: Option<Value>,
}
