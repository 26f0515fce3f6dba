//! One session's memory, reached without holding up the event loop.

use std::sync::Arc;

use super::Failure;
use super::background::{attempt, on_pool};
use crate::session::{OpenCall, Recency, Session, SessionKey, Sessions, Summary, Update};
use crate::support::budget::{Overrun, Pace};

#[derive(Clone)]
pub struct Memory {
    sessions: Arc<Sessions>,
    key: SessionKey,
}

impl Memory {
    pub fn new(sessions: &Arc<Sessions>, key: SessionKey) -> Self {
        Self { sessions: Arc::clone(sessions), key }
    }

    pub async fn read<T: Send + 'static>(
        &self,
        recency: Recency,
        look: impl Fn(&Session) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        // Not through `attempt`, which would copy the key for every call.
        if let Ok(found) = self.read_at(Pace::Quick, recency, &look) {
            return Ok(found);
        }
        let memory = self.clone();
        on_pool(move || memory.read_at(Pace::Patient, recency, look)).await?.map_err(|Overrun| Failure::TooMuchWork)
    }

    /// For work that has a pace already.
    pub fn read_at<T>(&self, pace: Pace, recency: Recency, look: impl FnOnce(&Session) -> T) -> Result<T, Overrun> {
        self.sessions.read(&self.key, recency, pace, look)
    }

    pub async fn commit(&self, updates: Vec<Update>) -> Result<(), Failure> {
        if updates.is_empty() {
            return Ok(());
        }
        let memory = self.clone();
        attempt(move |pace| memory.commit_at(pace, &updates)).await
    }

    pub fn commit_at(&self, pace: Pace, updates: &[Update]) -> Result<(), Overrun> {
        self.sessions.commit(&self.key, updates, pace)
    }

    /// Takes on what `parent` remembers, unless that has been done. Says whether it did.
    pub async fn inherit(&self, parent: SessionKey) -> Result<bool, Failure> {
        if self.read(Recency::Latest, |session| session.is_fork).await? {
            return Ok(false);
        }
        let memory = self.clone();
        attempt(move |pace| memory.sessions.inherit(&memory.key, &parent, pace)).await.map(|()| true)
    }

    pub fn open_call(&self, id: String, call: OpenCall) {
        self.sessions.open_call(&self.key, id, call);
    }

    /// Ends a call, whichever process opened it.
    pub async fn close_call(&self, id: String) -> Result<Option<OpenCall>, Failure> {
        if let Some(call) = self.sessions.take_call(&self.key, &id) {
            return Ok(Some(call));
        }
        let wanted = id.clone();
        let stored = self.read(Recency::Seen, move |session| session.open_calls.get(&wanted).cloned()).await?;
        if stored.is_some() {
            self.commit(vec![Update::Closed(id)]).await?;
        }
        Ok(stored)
    }

    pub fn with_summary<T>(&self, change: impl FnOnce(&mut Summary) -> T) -> T {
        self.sessions.with_summary(&self.key, change)
    }
}
