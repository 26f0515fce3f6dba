//! Every session's updates, in the order in which they were committed, in a file that processes share.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use rusqlite::{Connection, TransactionBehavior};

use super::Update;
use crate::support::sqlite::{self, DatabaseError, Schema};
use crate::support::state::StateFolders;

const FILE: &str = "sessions.db";

// Nothing waits for the disk, since commits are made on the event loop. A killed process loses nothing that way, and
// the rare file that a power cut damages is set aside.
const SCHEMA: Schema = Schema {
    application_id: *b"hkws",
    version: 1,
    settings: "
        PRAGMA synchronous = OFF;
        PRAGMA cell_size_check = ON;
        PRAGMA page_size = 1024;
        PRAGMA journal_mode = WAL;
        PRAGMA journal_size_limit = 4194304;",
    tables: "
        CREATE TABLE IF NOT EXISTS updates (
            position INTEGER PRIMARY KEY, session TEXT NOT NULL, slot TEXT, expires INTEGER NOT NULL, json TEXT NOT NULL,
            UNIQUE (session, slot));
        CREATE INDEX IF NOT EXISTS updates_by_session ON updates (session);
        CREATE INDEX IF NOT EXISTS updates_by_expiry ON updates (expires);",
};

const SINCE: &str = "SELECT position, json FROM updates WHERE session = ? AND position > ? AND expires > ? ORDER BY 1";
// Positions follow the clock, so that they still rise in a file that has replaced a damaged one.
const APPEND: &str = "
    REPLACE INTO updates VALUES (max(?, (SELECT coalesce(max(position), 0) + 1 FROM updates)), ?, ?, ?, ?)";
// Each commit removes more than it usually adds, and never so many that it takes long.
const SWEEP: &str = "DELETE FROM updates WHERE position IN (SELECT position FROM updates WHERE expires <= ? LIMIT 64)";

/// No session can pass to another process and back in less time, so a missing file is not looked for more often.
const ABSENCE_HOLDS: Duration = Duration::from_millis(1);

/// Orders the updates of one session.
pub type Position = i64;

/// An update as it was stored; `None` if it cannot be read.
pub type Stored = (Position, Option<Update>);

pub struct Journal {
    folders: StateFolders,
    /// With the file's path, unless it is in memory.
    open: Option<(Connection, Option<PathBuf>)>,
    found_missing: Option<Instant>,
    /// What the host has yet to be told.
    pub complaint: Option<String>,
}

impl Journal {
    /// No file is made until there is something to keep.
    pub fn new(folders: StateFolders) -> Self {
        Self { folders, open: None, found_missing: None, complaint: None }
    }

    pub fn since(&mut self, session: &str, seen: Position) -> Result<Vec<Stored>, DatabaseError> {
        if self.open.is_none() && !self.exists() {
            return Ok(Vec::new());
        }
        self.using(|connection| {
            let mut query = connection.prepare_cached(SINCE)?;
            let rows = query.query_map((session, seen, micros(SystemTime::now())), |row| {
                Ok((row.get(0)?, row.get_ref(1)?.as_str().ok().and_then(|json| serde_json::from_str(json).ok())))
            })?;
            rows.collect()
        })
    }

    /// Stores all of `updates` or none.
    pub fn append(&mut self, session: &str, updates: &[Update]) -> Result<(), DatabaseError> {
        self.using(|connection| {
            let (transaction, now) =
                (connection.transaction_with_behavior(TransactionBehavior::Immediate)?, SystemTime::now());
            for update in updates {
                let (expires, json) = (micros(now + update.lifetime()), serde_json::json!(update).to_string());
                transaction.prepare_cached(APPEND)?.execute((micros(now), session, update.slot(), expires, json))?;
            }
            transaction.prepare_cached(SWEEP)?.execute([micros(now)])?;
            transaction.commit()
        })
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Lets go of the file. What is only in memory stays.
    pub fn close(&mut self) {
        self.open.take_if(|(_, path)| path.is_some());
    }

    fn exists(&mut self) -> bool {
        if self.found_missing.is_some_and(|then| then.elapsed() < ABSENCE_HOLDS) {
            return false;
        }
        let exists = self.folders.both().iter().any(|folder| folder.join(FILE).exists());
        self.found_missing = (!exists).then(Instant::now);
        exists
    }

    fn using<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T, DatabaseError> {
        let (mut connection, path) = match self.open.take() {
            Some(open) => open,
            None => self.connect()?,
        };
        match (work(&mut connection).map_err(DatabaseError::from), path) {
            (Err(DatabaseError::Damaged), Some(path)) => {
                drop(connection);
                self.set_aside(&path)?;
                let fresh = self.connect()?;
                Ok(work(&mut self.open.insert(fresh).0)?)
            }
            (result, path) => {
                self.open = Some((connection, path));
                result
            }
        }
    }

    /// The state folder's file, else the spare folder's, else memory.
    fn connect(&mut self) -> Result<(Connection, Option<PathBuf>), DatabaseError> {
        let folders = self.folders.clone();
        for folder in folders.both().into_iter().filter(|folder| folders.prepare(folder).is_ok()) {
            let path = folder.join(FILE);
            let opened = match SCHEMA.open(&path) {
                Err(DatabaseError::Damaged) if self.set_aside(&path).is_ok() => SCHEMA.open(&path),
                opened => opened,
            };
            match opened {
                Ok(connection) => return Ok((connection, Some(path))),
                Err(DatabaseError::Busy) => return Err(DatabaseError::Busy),
                // A read-only home is no fault.
                Err(DatabaseError::Io(_)) => {}
                Err(cause) => self.complaint = Some(format!("cannot keep sessions in {}: {cause}", path.display())),
            }
        }
        Ok((SCHEMA.open_in_memory()?, None))
    }

    fn set_aside(&mut self, file: &Path) -> io::Result<()> {
        let (from, to) = (file.display(), format!("{}.damaged-{}", file.display(), micros(SystemTime::now())));
        for suffix in sqlite::SUFFIXES.iter().rev() {
            match fs::rename(format!("{from}{suffix}"), format!("{to}{suffix}")) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        self.complaint = Some(format!("{from} was damaged and is now {to}; sessions start afresh"));
        Ok(())
    }
}

fn micros(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |age| age.as_micros().try_into().unwrap_or(i64::MAX))
}
