//! The SDK's events, as far as hookwall reads them.

use serde::Deserialize;
use serde::de::DeserializeOwned;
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

/// Takes out what every event holds: where it happens, and the transcript's path.
pub fn take_base(event: &'static str, fields: &mut EventFields) -> Result<(Occasion, String), Failure> {
    let BaseHookInput { session_id, transcript_path, cwd, agent_id, agent_type, .. } = Event::read(fields)?;
    Ok((Occasion { event, session_id, cwd, subagent_id: agent_id, subagent_type: agent_type }, transcript_path))
}

pub trait Event: Sized {
    const FIELDS: &[&str];

    fn read(fields: &mut EventFields) -> Result<Self, Failure>;
}

trait EventField: DeserializeOwned {
    fn from_json(value: Value) -> serde_json::Result<Self> {
        serde_json::from_value(value)
    }

    /// `absent` stands in for a field that may be left out.
    fn take(fields: &mut EventFields, name: &str, absent: Option<Self>) -> Result<Self, Failure> {
        let Some(at) = fields.iter().position(|(field, _)| *field == name) else {
            return absent.ok_or_else(|| Failure::BadEvent(format!("missing field `{name}`")));
        };
        Self::from_json(fields.swap_remove(at).1).map_err(|error| Failure::BadEvent(format!("{name}: {error}")))
    }
}

impl EventField for String {}
impl EventField for Vec<BatchedCall> {}
impl<T: DeserializeOwned> EventField for Option<T> {}

impl EventField for Value {
    /// serde would build a tool's whole output anew.
    fn from_json(value: Value) -> serde_json::Result<Self> {
        Ok(value)
    }
}

/// Declares an event. A field with a value after it may be left out.
macro_rules! event {
    ($(#[$about:meta])* $event:ident { $($(#[$attribute:meta])* $field:ident: $type:ty $(= $absent:expr)?,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[allow(dead_code, reason = "some fields are declared only for their TypeScript type")]
        pub struct $event {
            $($(#[$attribute])* pub $field: $type,)*
        }

        impl Event for $event {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            fn read(_fields: &mut EventFields) -> Result<Self, Failure> {
                Ok(Self { $($field: EventField::take(_fields, stringify!($field), None$(.or(Some($absent)))?)?,)* })
            }
        }
    };
}

/// Declares the events, each under the names that it goes by.
macro_rules! events {
    ($($(#[$about:meta])* $($name:literal)|+ => $event:ident $fields:tt)*) => {
        $(event! { $(#[$about])* $event $fields })*

        /// The fields that the binding copies out of JavaScript.
        pub fn fields_of(event: &str) -> impl Iterator<Item = &'static str> {
            let own = match event {
                $($($name)|+ => $event::FIELDS,)*
                _ => &[],
            };
            let is_needed = move |field: &&str| match *field {
                "permission_mode" => false,
                // After a call its input may be a whole file.
                "tool_input" | "transcript_path" => event != "PostToolUse",
                _ => true,
            };
            BaseHookInput::FIELDS.iter().chain(own).copied().filter(is_needed)
        }

        #[cfg(test)]
        pub fn describe_events(generator: &mut schemars::SchemaGenerator) {
            generator.subschema_for::<BaseHookInput>();
            $(
                generator.subschema_for::<$event>();
                generator.definitions_mut()[stringify!($event)]["tsEvent"] = [$($name),+].join(" ").into();
            )*
        }
    };
}

event! {
    /// What every event holds.
    BaseHookInput {
        /// A subagent's events carry its parent's id.
        session_id: String = String::new(),
        /// Where the SDK keeps the conversation.
        transcript_path: String = String::new(),
        /// The folder that the agent is in. It follows `cd`, so it is not the project's root.
        cwd: String = String::new(),
        /// The SDK's permission mode.
        permission_mode: Option<String> = None,
        /// Set inside a subagent.
        agent_id: Option<String> = None,
        /// The name of that subagent's definition.
        agent_type: Option<String> = None,
    }
}

events! {
    /// A tool is about to run, or a shell command inside a skill or slash command.
    "PreToolUse" | "PreSkillShellCommand" => PreToolUseHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// Its arguments.
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>")))]
        tool_input: Value,
        /// The id that all events of this call share.
        tool_use_id: String = String::new(),
    }

    /// A tool has succeeded.
    "PostToolUse" => PostToolUseHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// The arguments that it ran with.
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>")))]
        tool_input: Value = Value::Null,
        /// What it returned, in a shape of its own.
        tool_response: Value,
        /// The id that all events of this call share.
        tool_use_id: String = String::new(),
        /// How long it ran.
        duration_ms: Option<f64> = None,
    }

    /// A tool has run and failed.
    "PostToolUseFailure" => PostToolUseFailureHookInput {
        /// The tool's name.
        #[cfg_attr(test, schemars(extend("tsType" = "Tool")))]
        tool_name: String,
        /// The arguments that it ran with.
        #[cfg_attr(test, schemars(extend("tsType" = "ToolInput<Tool>")))]
        tool_input: Value = Value::Null,
        /// The id that all events of this call share.
        tool_use_id: String = String::new(),
        /// What the model will be told, a failed command's output included.
        error: String,
        /// Whether the user stopped it.
        is_interrupt: Option<bool> = None,
        /// How long it ran.
        duration_ms: Option<f64> = None,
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
    "Stop" | "SubagentStop" => StopHookInput {
        /// Whether a hook has already sent it back.
        stop_hook_active: Option<bool> = None,
        /// What it said last.
        last_assistant_message: Option<String> = None,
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
        notification_type: Option<String> = None,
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
