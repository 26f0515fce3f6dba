//! What became of a question.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// How an ask was answered by `onAsk`, or by an earlier answer.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Approval"))]
pub struct ApprovalRecord {
    /// What came of it.
    pub outcome: ApprovalOutcome,
    /// Who answered, as `onAsk` named them.
    pub by: Option<String>,
    /// What they told the model.
    pub message: Option<String>,
}

/// What came of an ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ApprovalOutcome {
    /// The approver said yes.
    Approved,
    /// The same thing was approved earlier in the session.
    Remembered,
    /// The approver said no.
    Refused,
    /// The approver failed, or did not answer in time.
    Unanswered,
    /// The query ends, and the question is put again when it is resumed.
    Deferred,
}

impl From<ApprovalOutcome> for ApprovalRecord {
    fn from(outcome: ApprovalOutcome) -> Self {
        Self { outcome, by: None, message: None }
    }
}
