//! The SQLite file behind the counters. Nothing here waits for a lock: it reports that it is busy.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};

use super::Exceeded;
use super::bill::{Bill, RECEIPT_LIFETIME};
use super::error::busy;

/// The format that this release writes, and the newest that it reads.
const FORMAT: i32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"hkwl");

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, used INTEGER NOT NULL, expires INTEGER NOT NULL)
        WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS counters_by_expiry ON counters (expires);";

// A call rewrites a few whole pages, so small ones are quicker. Checkpoints sync the disk, so `tidy` makes them.
const SETTINGS: &str = "
    PRAGMA page_size = 1024;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 0;
    PRAGMA journal_size_limit = 4194304;";

const IDENTIFY: &str = "
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
    FROM pragma_application_id, pragma_user_version";

const HAS_PAID: &str = "SELECT 1 FROM counters WHERE name = ? AND expires > ?";
const MARK_PAID: &str = "REPLACE INTO counters VALUES (?, 1, ?)";
const USED: &str = "SELECT used FROM counters WHERE name = ?";
const ADD: &str = "INSERT INTO counters VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET used = used + ?2";

// Bounded, so that the end of a month does not hold the lock for long, yet far more than is added between sweeps.
const SWEEP: &str = "DELETE FROM counters WHERE name IN (SELECT name FROM counters WHERE expires <= ? LIMIT 4096)";

pub(super) struct Database(Connection);

impl Database {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SQLite gives relative names such as `:memory:` a meaning of their own.
        let path = std::path::absolute(path)?;
        inspect(&path)?;
        create(&path)?;
        let mut database = Self(Connection::open(path).map_err(explain)?);
        let is_new = database.check_format()?;
        database.set_up(is_new).map_err(explain)?;
        Ok(database)
    }

    pub fn pay(&mut self, bill: &Bill) -> io::Result<Option<Exceeded>> {
        self.transact(bill).map_err(explain)
    }

    /// Drops what has expired, and folds the write-ahead log into the file.
    pub fn tidy(&self, now: i64) -> io::Result<()> {
        self.0.execute(SWEEP, [now]).map_err(explain)?;
        self.0.execute_batch("PRAGMA wal_checkpoint(RESTART)").map_err(explain)
    }

    /// Whether the file is still empty. It only reads, so that a file which is not ours stays as it was.
    fn check_format(&self) -> io::Result<bool> {
        self.0.busy_timeout(Duration::ZERO).map_err(explain)?;
        match self.0.query_row(IDENTIFY, [], |row| row.try_into()).map_err(explain)? {
            (0, 0, 0) => Ok(true),
            (APPLICATION_ID, FORMAT, _) => Ok(false),
            (APPLICATION_ID, format, _) if format > FORMAT => {
                Err(io::Error::other(format!("it is in format {format}, newer than {FORMAT}: upgrade hookwall")))
            }
            _ => Err(io::Error::other("it is another program's database")),
        }
    }

    fn set_up(&mut self, is_new: bool) -> rusqlite::Result<()> {
        self.0.execute_batch(SETTINGS)?;
        if is_new {
            let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.commit()?;
        }
        Ok(())
    }

    /// Returning early drops the transaction, which undoes it.
    fn transact(&mut self, bill: &Bill) -> rusqlite::Result<Option<Exceeded>> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if let Some(receipt) = &bill.receipt {
            if transaction.prepare_cached(HAS_PAID)?.exists((receipt, bill.now))? {
                return Ok(None);
            }
            transaction.prepare_cached(MARK_PAID)?.execute((receipt, bill.now + RECEIPT_LIFETIME))?;
        }
        for (index, item) in bill.items.iter().enumerate() {
            let used = transaction.prepare_cached(USED)?.query_row([&item.counter], |row| row.get(0)).optional()?;
            let used: i64 = used.unwrap_or(0);
            if used > item.max - item.amount {
                return Ok(bill.exceeded(index, used.unsigned_abs()));
            }
            transaction.prepare_cached(ADD)?.execute((&item.counter, item.amount, item.expires()))?;
        }
        transaction.commit().map(|()| None)
    }
}

/// Refuses what SQLite would block on or overwrite.
fn inspect(path: &Path) -> io::Result<()> {
    for suffix in ["", "-journal", "-wal", "-shm"] {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        if fs::metadata(&name).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other(format!("{} is not a regular file", name.display())));
        }
    }
    // SQLite takes a file of one byte for an empty one.
    if fs::metadata(path).is_ok_and(|found| found.len() == 1) { Err(corrupt()) } else { Ok(()) }
}

/// Makes the file private if it is new. SQLite gives the files that it keeps beside it the same mode.
fn create(path: &Path) -> io::Result<()> {
    // Closing a file drops every POSIX lock that the process has on it, so no thread may get ahead of this close.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);

    let mut options = crate::support::private::options_in_folder(path)?;
    match options.write(true).create_new(true).open(path).map(drop) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created,
    }
}

fn explain(error: rusqlite::Error) -> io::Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed) => busy(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => corrupt(),
        _ => io::Error::other(error),
    }
}

fn corrupt() -> io::Error {
    io::Error::other("it is corrupt or not a database: restore it, or move it away to count from zero")
}
