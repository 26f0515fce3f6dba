//! The sessions that this process has met, kept up with the journal.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Duration;

use super::journal::{Journal, Position, Stored};
use super::memory::MAX_OPEN_CALLS;
use super::{OpenCall, Session, Summary, Update};
use crate::support::budget::{Overrun, Pace};
use crate::support::lock::held;
use crate::support::recent::Recent;
use crate::support::sqlite::{self, DatabaseError};
use crate::support::state::StateFolders;

const MAX_SESSIONS: usize = 2048;
/// After this, a session goes on with what this process knows.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// The id in the events that `hookwall/testing` makes. One test run must not remember the last.
const TEST_SESSION: &str = "test-session";

/// Names a session among those of all users.
#[derive(Clone, Debug)]
pub struct SessionKey {
    text: String,
    is_stored: bool,
}

impl SessionKey {
    /// An id is the harness's, so two users' could be the same.
    pub fn new(tenant: &str, user: &str, id: &str) -> Self {
        // The lengths keep one id from spelling another's key.
        let text = match (tenant, user) {
            ("", "") => [":", id].concat(),
            _ => format!("{}:{tenant}{}:{user}{id}", tenant.len(), user.len()),
        };
        Self { text, is_stored: !matches!(id, "" | TEST_SESSION) }
    }

    pub fn is_stored(&self) -> bool {
        self.is_stored
    }

    /// The same session, kept out of the journal.
    pub fn unstored(self) -> Self {
        Self { is_stored: false, ..self }
    }
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// How current a session's memory must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recency {
    /// With all that any process has committed.
    Latest,
    /// As this process last saw it, if it has. That costs no look at the journal, so it is what every call may ask for.
    Seen,
}

/// What only this process knows of a session.
#[derive(Default)]
struct Local {
    /// A call usually ends in the process that judged it, so these are stored only if that closes first.
    open_calls: Recent<String, OpenCall, MAX_OPEN_CALLS>,
    summary: Summary,
    is_stored: bool,
}

static UNKNOWN: LazyLock<Session> = LazyLock::new(Session::default);

type Seen = Recent<String, Box<Session>, MAX_SESSIONS>;

pub struct Sessions {
    journal: Mutex<Journal>,
    seen: Mutex<Seen>,
    local: Mutex<Recent<String, Box<Local>, MAX_SESSIONS>>,
}

impl Sessions {
    pub fn new(folders: StateFolders) -> Self {
        Self { journal: Mutex::new(Journal::new(folders)), seen: Mutex::default(), local: Mutex::default() }
    }

    pub fn read<T>(
        &self,
        key: &SessionKey,
        recency: Recency,
        pace: Pace,
        look: impl FnOnce(&Session) -> T,
    ) -> Result<T, Overrun> {
        Ok(match self.caught_up(key, recency, pace)? {
            Some(mut seen) => look(seen.entry(&key.text)),
            None => look(&UNKNOWN),
        })
    }

    /// The sessions with this one as current as is asked, unless nothing is known of it.
    fn caught_up(
        &self,
        key: &SessionKey,
        recency: Recency,
        pace: Pace,
    ) -> Result<Option<MutexGuard<'_, Seen>>, Overrun> {
        let position = self.position(key);
        let mut news = None;
        if position.is_none() || recency == Recency::Latest {
            news = self.with_journal(key, pace, |journal| {
                let stored = journal.since(&key.text, position.unwrap_or(0))?;
                Ok(journal.is_open().then_some(stored))
            })?;
        }
        let news = news.flatten();
        if position.is_none() && news.is_none() {
            return Ok(None);
        }
        let mut seen = held(&self.seen);
        let session = seen.entry(&key.text);
        // It was forgotten meanwhile, so the news is only a part of it.
        if session.seen < position.unwrap_or(0) {
            seen.remove(&key.text);
            drop(seen);
            return self.caught_up(key, recency, pace);
        }
        catch_up(session, news.unwrap_or_default());
        Ok(Some(seen))
    }

    pub fn commit(&self, key: &SessionKey, updates: &[Update], pace: Pace) -> Result<(), Overrun> {
        let is_stored = self.with_journal(key, pace, |journal| {
            journal.append(&key.text, updates)?;
            // The updates are stored, so nothing that fails now may have them tried again.
            match self.position(key).map(|position| (position, journal.since(&key.text, position))) {
                Some((position, Ok(news))) => self.absorb(key, position, news),
                _ => _ = held(&self.seen).remove(&key.text),
            }
            Ok(())
        })?;
        if is_stored.is_none() {
            let mut seen = held(&self.seen);
            let session = seen.entry(&key.text);
            updates.iter().for_each(|update| session.apply(update.clone()));
        }
        Ok(())
    }

    /// All of a session's stored updates.
    pub fn history(&self, key: &SessionKey, pace: Pace) -> Result<Vec<Stored>, Overrun> {
        self.with_journal(key, pace, |journal| journal.since(&key.text, 0)).map(Option::unwrap_or_default)
    }

    /// How far this process has read a session's updates, if it has met it.
    pub fn position(&self, key: &SessionKey) -> Option<Position> {
        held(&self.seen).get(&key.text).map(|session| session.seen)
    }

    /// Adds the updates that follow `position` in another store than the journal.
    pub fn absorb(&self, key: &SessionKey, position: Position, news: Vec<Stored>) {
        let mut seen = held(&self.seen);
        // If it was forgotten meanwhile, the news is only a part of it.
        if position == 0 || seen.get(&key.text).is_some() {
            catch_up(seen.entry(&key.text), news);
        }
    }

    pub fn complain(&self, cause: impl fmt::Display) {
        if let Ok(mut journal) = self.journal.try_lock() {
            journal.complaint = Some(format!("the session store failed: {cause}"));
        }
    }

    pub fn open_call(&self, key: &SessionKey, id: String, call: OpenCall) {
        let mut local = held(&self.local);
        let local = local.entry(&key.text);
        local.is_stored = key.is_stored;
        local.open_calls.insert(id, call);
    }

    /// A call that this process opened, which is then no longer open.
    pub fn take_call(&self, key: &SessionKey, id: &str) -> Option<OpenCall> {
        let mut local = held(&self.local);
        local.get(&key.text)?;
        local.entry(&key.text).open_calls.remove(id)
    }

    pub fn with_summary<T>(&self, key: &SessionKey, change: impl FnOnce(&mut Summary) -> T) -> T {
        change(&mut held(&self.local).entry(&key.text).summary)
    }

    /// What has gone wrong with the journal since this was last asked.
    pub fn take_complaint(&self) -> Option<String> {
        self.journal.try_lock().ok()?.complaint.take()
    }

    /// Leaves the calls that are still open for another process to end, and lets go of the file.
    pub fn close(&self, pace: Pace) -> Result<(), Overrun> {
        let keys: BTreeSet<_> =
            held(&self.local).iter().filter(|(_, local)| local.is_stored).map(|(key, _)| key.clone()).collect();
        for text in keys {
            let opened = |(id, call): (&String, &OpenCall)| Update::Opened(id.clone(), Box::new(call.clone()));
            let updates: Vec<_> = held(&self.local).entry(&text).open_calls.iter().map(opened).collect();
            if !updates.is_empty() {
                let key = SessionKey { text, is_stored: true };
                self.commit(&key, &updates, pace)?;
                held(&self.local).entry(&key.text).open_calls = Recent::default();
            }
        }
        sqlite::lock(&self.journal).into_iter().for_each(|mut journal| journal.close());
        Ok(())
    }

    /// `None` if the session is not one to store, or the journal has failed.
    fn with_journal<T>(
        &self,
        key: &SessionKey,
        pace: Pace,
        work: impl Fn(&mut Journal) -> Result<T, DatabaseError>,
    ) -> Result<Option<T>, Overrun> {
        if !key.is_stored {
            return Ok(None);
        }
        let attempt = || work(&mut *sqlite::lock(&self.journal)?);
        let result = if pace == Pace::Quick { attempt() } else { sqlite::retry_while_busy(LONGEST_WAIT, attempt) };
        match result {
            Ok(done) => Ok(Some(done)),
            Err(DatabaseError::Busy) if pace == Pace::Quick => Err(Overrun),
            Err(cause) => {
                self.complain(cause);
                Ok(None)
            }
        }
    }
}

fn catch_up(session: &mut Session, news: Vec<Stored>) {
    for (position, update) in news {
        // Another thread may have got here first.
        if position > session.seen {
            session.seen = position;
            match update {
                Some(update) => session.apply(update),
                None => session.forget_freedoms(),
            }
        }
    }
}
