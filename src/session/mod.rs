//! What is remembered between the calls of a session. It is bounded; what has been forgotten is asked about.

mod files;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Instant, SystemTime};

pub use files::{FileMemory, Note, package_scripts};
pub use summary::Summary;

use crate::limits::Charge;
use crate::support::recent::Recent;

const MAX_SESSIONS: usize = 2048;
const MAX_OPEN_CALLS: usize = 256;
const MAX_WATCHED_FILES: usize = 32;
const MAX_APPROVALS: usize = 256;

/// A call that has been let through, or put to someone, and has not ended yet.
#[derive(Debug, Default)]
pub struct OpenCall {
    pub notes: BTreeSet<Note>,
    /// What someone approved, if the call runs.
    pub asked: Vec<String>,
    /// What it has paid, and when.
    pub paid: Option<(Vec<Charge>, SystemTime)>,
    /// The files whose content it shows.
    pub shown: Vec<String>,
}

/// How long an approval holds.
#[derive(Clone, Copy, Debug)]
pub enum Approval {
    Once,
    ForSession,
}

#[derive(Debug, Default)]
pub struct Session {
    /// Shared, so that a slow analysis holds no lock.
    pub files: Arc<FileMemory>,
    pub open_calls: Recent<String, OpenCall, MAX_OPEN_CALLS>,
    /// The questions that need not be put again.
    pub approved: Recent<String, Approval, MAX_APPROVALS>,
    /// Files that hold a secret and must be read again before anything changes them.
    pub to_reread: BTreeSet<String>,
    /// Files that were edited or printed while they held no secret, each with its time of change then.
    pub watched: Recent<String, Option<SystemTime>, MAX_WATCHED_FILES>,
    /// For each tool that is backed off, its failures in a row and when it may run again.
    pub failures: BTreeMap<String, (u32, Instant)>,
    /// How often the stop gate has sent each agent back.
    pub stop_blocks: BTreeMap<String, u32>,
    pub has_context: bool,
    pub summary: Summary,
}

impl Session {
    pub fn approve(&mut self, questions: impl IntoIterator<Item = String>) {
        questions.into_iter().for_each(|question| self.approved.insert(question, Approval::ForSession));
    }
}

#[derive(Debug, Default)]
pub struct Sessions {
    sessions: Mutex<Recent<String, Box<Session>, MAX_SESSIONS>>,
    /// Those whose transcript holds a secret. They are kept apart, so that busy sessions do not push them out.
    tainted: Mutex<Recent<String, (), { 16 * MAX_SESSIONS }>>,
}

impl Sessions {
    /// Changes a session, which is made if it is new.
    pub fn update<T>(&self, key: &str, change: impl FnOnce(&mut Session) -> T) -> T {
        change(self.sessions.lock().unwrap_or_else(PoisonError::into_inner).entry(key))
    }

    /// Changes a session only if anything is remembered of it.
    pub fn visit<T>(&self, key: &str, change: impl FnOnce(&mut Session) -> T) -> Option<T> {
        let mut sessions = self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        sessions.get(key).is_some().then(|| change(sessions.entry(key)))
    }

    pub fn taint(&self, key: &str) {
        self.tainted.lock().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), ());
    }

    pub fn is_tainted(&self, key: &str) -> bool {
        self.tainted.lock().unwrap_or_else(PoisonError::into_inner).get(key).is_some()
    }
}
