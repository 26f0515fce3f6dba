//! One session's memory, reached without holding up the event loop.

use std::sync::Arc;

use super::Failure;
use super::background::{attempt, on_pool};
use super::quotas::Redis;
use crate::session::{self, OpenCall, Recency, Session, SessionKey, Sessions, Stored, Summary, Update};
use crate::support::budget::{Overrun, Pace};

#[derive(Clone)]
pub struct Memory {
    sessions: Arc<Sessions>,
    key: SessionKey,
    /// If set, it takes the journal's place.
    redis: Option<Redis>,
}

impl Memory {
    pub fn new(sessions: &Arc<Sessions>, key: SessionKey, redis: Option<&Redis>) -> Self {
        let redis = redis.filter(|_| key.is_stored()).cloned();
        Self { sessions: Arc::clone(sessions), key: if redis.is_some() { key.unstored() } else { key }, redis }
    }

    pub async fn read<T: Send + 'static>(
        &self,
        recency: Recency,
        look: impl Fn(&Session) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        if self.redis.is_some() && (recency == Recency::Latest || self.sessions.position(&self.key).is_none()) {
            Box::pin(self.exchange(&[])).await;
        }
        // Not through `attempt`, which would copy the key for every call.
        if let Ok(found) = self.read_at(Pace::Quick, recency, &look) {
            return Ok(found);
        }
        let memory = self.clone();
        on_pool(move || memory.read_at(Pace::Patient, recency, look)).await?.map_err(|Overrun| Failure::TooMuchWork)
    }

    /// For work that has a pace already. It cannot wait for Redis, so that needs a [`Self::prefetch`] first.
    pub fn read_at<T>(&self, pace: Pace, recency: Recency, look: impl FnOnce(&Session) -> T) -> Result<T, Overrun> {
        self.sessions.read(&self.key, recency, pace, look)
    }

    pub async fn prefetch(&self) {
        if self.redis.is_some() {
            Box::pin(self.exchange(&[])).await;
        }
    }

    pub async fn commit(&self, updates: Vec<Update>) -> Result<(), Failure> {
        if updates.is_empty() || (self.redis.is_some() && Box::pin(self.exchange(&updates)).await) {
            return Ok(());
        }
        let memory = self.clone();
        attempt(move |pace| memory.sessions.commit(&memory.key, &updates, pace)).await
    }

    /// Takes on what `parent` remembers, unless that has been done. Says whether it did.
    pub async fn inherit(&self, parent: SessionKey) -> Result<bool, Failure> {
        if self.read(Recency::Latest, |session| session.is_fork).await? {
            return Ok(false);
        }
        let (inherited, own) = (self.history(parent.clone()).await?, self.history(self.key.clone()).await?);
        self.commit(Update::for_fork(&parent, inherited, own)).await.map(|()| true)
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

    async fn history(&self, key: SessionKey) -> Result<Vec<Stored>, Failure> {
        if self.redis.is_some() {
            return Ok(self.ask_redis(&key, 0, &[]).await.unwrap_or_default());
        }
        let sessions = Arc::clone(&self.sessions);
        attempt(move |pace| sessions.history(&key, pace)).await
    }

    /// Sends updates to Redis and catches up with it. Without it, a session goes on with what this process knows.
    async fn exchange(&self, updates: &[Update]) -> bool {
        let seen = self.sessions.position(&self.key).unwrap_or(0);
        let news = self.ask_redis(&self.key, seen, updates).await;
        let is_stored = news.is_some();
        self.sessions.absorb(&self.key, seen, news.unwrap_or_default());
        is_stored
    }

    async fn ask_redis(&self, key: &SessionKey, seen: i64, updates: &[Update]) -> Option<Vec<Stored>> {
        let reply = self.redis.as_ref()?.send(session::redis_exchange(key, seen, updates)).await;
        let reply = reply.inspect_err(|cause| self.sessions.complain(cause)).ok()?;
        session::redis_news(&reply, seen)
    }
}
