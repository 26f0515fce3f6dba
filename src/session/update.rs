//! The changes that a session's memory is made of. They are stored as JSON, so their names must not change.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Authoring, Note, SessionKey, Shifts, Stored};
use crate::limits::Charge;
use crate::model::approval::ApprovalRecord;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Update {
    /// A call, by its id, has been let through or put to someone.
    Opened(String, Box<OpenCall>),
    Closed(String),
    Learnt(Note),
    /// When its calls have run so far.
    Worked(Shifts),
    /// A question need not be put again.
    Approved(String, Approval),
    ApprovalUsed(String),
    /// A tool has failed, and may run again at that time.
    Failed(String, SystemTime),
    Recovered(String),
    /// A stop gate has sent an agent back to work.
    SentBack(String),
    LetGo(String),
    /// The model has been given the opening context with this digest.
    Greeted(String),
    /// What is known of a file whose changes the harness would send to the model. `None` once it no longer would.
    Followed(String, Option<FollowedFile>),
    /// Whether the transcript holds a secret.
    Tainted(bool),
    /// It has been given what the session with this id remembered.
    Forked(String),
    /// What the harness has agreed with its plugin, in its own terms.
    Handshake(serde_json::Value),
}

/// A call that has not ended yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub notes: BTreeSet<Note>,
    /// What someone approved, if the call runs.
    pub asked: Vec<String>,
    pub approval: Option<ApprovalRecord>,
    /// What it has paid, and when.
    pub paid: Option<(Vec<Charge>, SystemTime)>,
    /// The files whose content it shows.
    pub shown: Vec<String>,
    pub authoring: Authoring,
    /// The id of the copies that are kept for it.
    pub kept: Option<String>,
    pub started: Option<SystemTime>,
}

impl OpenCall {
    /// Whether there is anything to learn from its end.
    pub fn is_notable(&self) -> bool {
        let is_blank = self.notes.is_empty() && self.asked.is_empty() && self.shown.is_empty();
        !is_blank || !self.authoring.is_empty() || self.kept.is_some()
    }
}

/// How long an approval holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Approval {
    Once,
    ForSession,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FollowedFile {
    /// It holds a secret, and must be read again before anything changes it.
    HoldsSecret,
    /// It held none when it had this time of change.
    CleanAt(Option<SystemTime>),
}

impl Update {
    /// Updates with the same slot replace one another, so that a store keeps only the last. Those that count have none.
    pub fn slot(&self) -> Option<String> {
        Some(match self {
            Self::Opened(id, _) | Self::Closed(id) => format!("call {id}"),
            Self::Learnt(Note::Built(name, _)) => format!("image {name}"),
            Self::Learnt(note) => serde_json::to_string(note).ok()?,
            Self::Approved(question, _) | Self::ApprovalUsed(question) => format!("approval {question}"),
            Self::Recovered(tool) => format!("recovered {tool}"),
            Self::LetGo(gate) => format!("let go {gate}"),
            Self::Worked(_) => "worked".into(),
            Self::Greeted(_) => "greeted".into(),
            Self::Followed(path, _) => format!("followed {path}"),
            Self::Tainted(_) => "tainted".into(),
            Self::Forked(_) => "forked".into(),
            Self::Handshake(_) => "handshake".into(),
            Self::Failed(..) | Self::SentBack(_) => return None,
        })
    }

    /// What takes a freedom away lasts at least as long as what gave it.
    pub fn lifetime(&self) -> Duration {
        match self {
            Self::Opened(..) | Self::Closed(_) | Self::Failed(..) | Self::Recovered(_) => DAY,
            // Forgetting this would send the secret, so it outlasts any usual transcript.
            Self::Tainted(_) => 400 * DAY,
            _ => 30 * DAY,
        }
    }

    /// What gives a session the memory of the one that it was forked from.
    pub fn for_fork(parent: &SessionKey, inherited: Vec<Stored>, own: Vec<Stored>) -> Vec<Self> {
        // What the fork has done meanwhile is committed again, so that it still has the last word.
        let own = own.into_iter().filter(|(_, update)| update.as_ref().is_none_or(|update| update.slot().is_some()));
        let readable: Option<Vec<_>> = inherited.into_iter().chain(own).map(|(_, update)| update).collect();
        let mut updates = readable.unwrap_or_default();
        updates.retain(|update| {
            !matches!(update, Self::Opened(..) | Self::Closed(_) | Self::Forked(_) | Self::Handshake(_))
        });
        updates.push(Self::Forked(parent.to_string()));
        updates
    }
}
