//! What a line of the log holds.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::model::approval::ApprovalRecord;
use crate::model::rule::Decision;

/// The format that this release writes, and the newest that it reads.
pub(super) const FORMAT: u32 = 1;

/// How every line begins.
pub(super) const OPENING: &[u8] = br#"{"v":"#;

/// The event of a chain's last record.
pub(super) const CLOSE: &str = "close";

/// One line of an audit log: an entry and its place in a chain.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditRecord"))]
#[serde(rename_all = "camelCase")]
pub struct Record<E = Entry> {
    /// The version of the format.
    pub v: u32,
    /// When the record was made, in RFC 3339 and UTC.
    pub time: String,
    /// The version of hookwall that made it.
    pub hookwall: String,
    /// The hash of the policy in force.
    pub policy: String,
    /// The random id of the chain.
    pub writer: String,
    /// The position in the chain, from 1.
    pub seq: u64,
    /// The hash of the chain's previous record.
    pub prev: Option<String>,
    /// Whether `hash` is an HMAC.
    #[serde(default, skip_serializing_if = "is_false")]
    pub keyed: bool,
    /// Whether the chain's earlier records went to a file that has since been rotated or deleted.
    #[serde(default, skip_serializing_if = "is_false")]
    pub resumed: bool,
    /// Earlier records that could not be stored, as inclusive ranges of `seq`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<[u64; 2]>,
    /// What happened.
    #[serde(flatten)]
    pub entry: E,
    /// The SHA-256 or HMAC-SHA-256 of the line's bytes before this field.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub hash: String,
}

/// Something that happened in a session. It is stored as given, so it must already be free of secrets.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditEntry"))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The SDK's name for the event, or `close` at the end of a chain.
    pub event: String,
    /// The SDK's session id.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    /// The id that a call's records share.
    pub tool_use_id: Option<String>,
    /// Whom the agent was working for.
    pub user: Option<LoggedUser>,
    /// The subagent that made the call.
    pub subagent: Option<Subagent>,
    /// The name of the tool.
    pub tool: Option<String>,
    /// The folder that the call started in.
    pub cwd: Option<String>,
    /// The tool's input, masked.
    pub input: Option<Value>,
    /// What the call would do. An effect on a file has a `path`, and may have `resolved` and `recursive`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Value>,
    /// What the policy decided.
    pub verdict: Option<Decision>,
    /// The id of the rule that decided.
    pub rule: Option<String>,
    /// The reason given for the verdict.
    pub reason: Option<String>,
    /// False in observe mode, where a call goes ahead whatever its verdict.
    #[serde(default)]
    pub enforced: bool,
    /// The ids of the rules that an override, a role or an exemption switched off for this call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<String>,
    /// The ids of the rules in observe mode that would have stopped the call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub observed: Vec<String>,
    /// How `onAsk` answered.
    pub approval: Option<ApprovalRecord>,
    /// How the call ended, such as `success` or `failure`.
    pub outcome: Option<String>,
    /// How long the call took, in milliseconds.
    pub duration_ms: Option<u64>,
    /// How many values were redacted from the output.
    pub redactions: Option<u64>,
}

impl Entry {
    /// The session and tool-use id, if the entry is about a call.
    pub(super) fn call(&self) -> Option<(&str, &str)> {
        self.tool_use_id.as_deref().filter(|id| !id.is_empty()).map(|id| (self.session.as_str(), id))
    }
}

/// The person or account that an agent works for.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditUser"))]
pub struct LoggedUser {
    /// The host's id for the user.
    pub id: String,
    /// The role whose policy applied.
    pub role: Option<String>,
    /// The tenant that the user belongs to.
    pub tenant: Option<String>,
}

/// An agent that another one started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditSubagent"))]
pub struct Subagent {
    /// The SDK's id for the subagent.
    pub id: String,
    /// The name of its definition.
    #[serde(rename = "type")]
    pub kind: String,
}

fn is_false(flag: &bool) -> bool {
    !flag
}
