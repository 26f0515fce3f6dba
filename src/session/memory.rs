//! What one session's updates add up to. It is bounded; what has been forgotten is asked about.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use super::update::{Approval, FollowedFile, OpenCall, Update};
use super::{FileMemory, Position};
use crate::support::recent::Recent;

pub const MAX_OPEN_CALLS: usize = 256;
const MAX_WATCHED_FILES: usize = 32;
const MAX_APPROVALS: usize = 256;

#[derive(Debug, Default)]
pub struct Session {
    /// Shared, so that a slow analysis holds no lock.
    pub files: Arc<FileMemory>,
    /// The calls that another process opened.
    pub open_calls: Recent<String, OpenCall, MAX_OPEN_CALLS>,
    pub approved: Recent<String, Approval, MAX_APPROVALS>,
    /// The followed files that hold a secret.
    pub to_reread: Vec<String>,
    /// The others, each with its time of change.
    pub watched: Recent<String, Option<SystemTime>, MAX_WATCHED_FILES>,
    /// For each tool that is backed off, its failures in a row and when it may run again.
    pub failures: BTreeMap<String, (u32, SystemTime)>,
    /// How often each gate has sent its agent back.
    pub stop_blocks: BTreeMap<String, u32>,
    pub greeting: Option<String>,
    pub is_tainted: bool,
    pub is_fork: bool,
    pub handshake: serde_json::Value,
    /// The last stored update that is in here.
    pub(super) seen: Position,
}

impl Session {
    pub(super) fn apply(&mut self, update: Update) {
        match update {
            Update::Opened(id, call) => self.open_calls.insert(id, *call),
            Update::Closed(id) => _ = self.open_calls.remove(&id),
            Update::Learnt(note) => Arc::make_mut(&mut self.files).learn(note),
            Update::Worked(shifts) => Arc::make_mut(&mut self.files).shifts.merge(&shifts),
            Update::Approved(question, approval) => self.approved.insert(question, approval),
            Update::ApprovalUsed(question) => _ = self.approved.remove(&question),
            Update::Failed(tool, due) => {
                let earlier = self.failures.get(&tool).map_or(0, |(count, _)| *count);
                self.failures.insert(tool, (earlier.saturating_add(1), due));
            }
            Update::Recovered(tool) => _ = self.failures.remove(&tool),
            Update::SentBack(gate) => *self.stop_blocks.entry(gate).or_default() += 1,
            Update::LetGo(gate) => _ = self.stop_blocks.remove(&gate),
            Update::Greeted(digest) => self.greeting = Some(digest),
            Update::Followed(path, state) => self.follow(path, state),
            Update::Tainted(is_tainted) => self.is_tainted = is_tainted,
            Update::Forked(_) => self.is_fork = true,
            Update::Handshake(handshake) => self.handshake = handshake,
        }
    }

    /// For an update that cannot be read, which may have taken a freedom away.
    pub(super) fn forget_freedoms(&mut self) {
        (self.files, self.approved) = Default::default();
    }

    fn follow(&mut self, path: String, state: Option<FollowedFile>) {
        self.watched.remove(&path);
        self.to_reread.retain(|other| *other != path);
        match state {
            Some(FollowedFile::HoldsSecret) => self.to_reread.push(path),
            Some(FollowedFile::CleanAt(time)) => self.watched.insert(path, time),
            None => {}
        }
    }
}
