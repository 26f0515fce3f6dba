//! The SQLite file behind the counters. Nothing here waits for a lock: it reports that it is busy.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::Exceeded;
use super::bill::{Bill, RECEIPT_LIFETIME};
use crate::support::sqlite::{DatabaseError, Schema};

const SCHEMA: Schema = Schema {
    application_id: *b"hkwl",
    version: 1,
    // A call rewrites a few whole pages, so small ones are quicker. Checkpoints sync the disk, so `tidy` makes them.
    settings: "
        PRAGMA cell_size_check = ON;
        PRAGMA page_size = 1024;
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        PRAGMA wal_autocheckpoint = 0;
        PRAGMA journal_size_limit = 4194304;",
    tables: "
        CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, used INTEGER NOT NULL, expires INTEGER NOT NULL)
            WITHOUT ROWID;
        CREATE INDEX IF NOT EXISTS counters_by_expiry ON counters (expires);",
};

const HAS_PAID: &str = "SELECT 1 FROM counters WHERE name = ? AND expires > ?";
const MARK_PAID: &str = "REPLACE INTO counters VALUES (?, 1, ?)";
const USED: &str = "SELECT used FROM counters WHERE name = ?";
const SET: &str = "INSERT INTO counters VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET used = ?2";

// Bounded, so that the end of a month does not hold the lock for long, yet far more than is added between sweeps.
const SWEEP: &str = "DELETE FROM counters WHERE name IN (SELECT name FROM counters WHERE expires <= ? LIMIT 4096)";

pub(super) struct Database(Connection);

impl Database {
    pub fn open(path: Option<&Path>) -> Result<Self, DatabaseError> {
        path.map_or_else(|| SCHEMA.open_in_memory(), |path| SCHEMA.open(path)).map(Self)
    }

    /// Drops what has expired, and folds the write-ahead log into the file.
    pub fn tidy(&self, now: i64) -> Result<(), DatabaseError> {
        self.0.execute(SWEEP, [now])?;
        Ok(self.0.execute_batch("PRAGMA wal_checkpoint(RESTART)")?)
    }

    /// The names start with `owner`. A count without an owner was everyone's, so an owner's own starts from it.
    /// Returning early drops the transaction, which undoes it.
    pub fn pay(&mut self, bill: &Bill, owner: &str) -> Result<Option<Exceeded>, DatabaseError> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if let Some(receipt) = &bill.receipt.as_ref().map(|receipt| format!("{owner}{receipt}")) {
            if transaction.prepare_cached(HAS_PAID)?.exists((receipt, bill.now))? {
                return Ok(None);
            }
            transaction.prepare_cached(MARK_PAID)?.execute((receipt, bill.now + RECEIPT_LIFETIME))?;
        }
        for (index, item) in bill.items.iter().enumerate() {
            let used_by = |name: &str| transaction.prepare_cached(USED)?.query_row([name], |row| row.get(0)).optional();
            let counter = format!("{owner}{}", item.counter);
            let used: i64 = match used_by(&counter)? {
                Some(own) => own,
                None => used_by(&item.counter)?.unwrap_or(0),
            };
            if used < 0 {
                return Err(DatabaseError::Damaged);
            }
            if used > item.max - item.amount {
                return Ok(bill.exceeded(index, used.unsigned_abs()));
            }
            transaction.prepare_cached(SET)?.execute((&counter, used + item.amount, item.expires()))?;
            // In a damaged table a row can be stored where it is never found, and then nothing would be counted again.
            if used_by(&counter)? != Some(used + item.amount) {
                return Err(DatabaseError::Damaged);
            }
        }
        transaction.commit()?;
        Ok(None)
    }
}
