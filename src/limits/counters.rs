//! Counts in a file, and decides who waits for it and for how long.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::bill::Bill;
use super::database::Database;
use super::{Charge, CountError, Exceeded};
use crate::support::lock::held;
use crate::support::sqlite::{self, DatabaseError};

/// What a policy gives in place of a file.
pub const IN_MEMORY: &str = ":memory:";

const CALLS_BETWEEN_TIDYING: u32 = 256;

/// Counts that survive restarts, and are exact across the threads and processes that share the file.
pub struct Counters {
    path: PathBuf,
    /// Whether the counts last only as long as this does.
    is_in_memory: bool,
    /// Keeps these counts apart from those of others who use the file.
    owner: String,
    open: Mutex<Option<Open>>,
}

struct Open {
    database: Database,
    calls_until_tidying: u32,
}

impl Counters {
    /// The file is not touched until the first charge.
    pub fn new(path: PathBuf) -> Self {
        Self { path, is_in_memory: false, ..Self::in_memory() }
    }

    pub fn in_memory() -> Self {
        Self { path: IN_MEMORY.into(), is_in_memory: true, owner: String::new(), open: Mutex::new(None) }
    }

    pub fn owned_by(self, owner: &str) -> Self {
        Self { owner: format!("{owner}:"), ..self }
    }

    /// Adds all of `charges`, or adds none and returns the first that does not fit.
    ///
    /// With a `wait` of zero it neither waits for a lock nor syncs the disk, and [is busy](CountError::is_busy) instead.
    /// That includes the first call, which opens the file, and one in every few hundred, which tidies it.
    pub fn charge(
        &self,
        call_id: &str,
        charges: &[Charge],
        now: SystemTime,
        wait: Duration,
    ) -> Result<Option<Exceeded>, CountError> {
        if charges.is_empty() {
            return Ok(None);
        }
        let bill = Bill::new(call_id, charges, now);
        sqlite::retry_while_busy(wait, || self.attempt(&bill, !wait.is_zero()))
            .map_err(|cause| CountError::File { path: self.path.clone(), cause })
    }

    pub fn may_be_open(&self) -> bool {
        !sqlite::lock(&self.open).is_ok_and(|open| open.is_none())
    }

    /// Lets go of the file. A later charge opens it again.
    pub fn close(&self) {
        held(&self.open).take_if(|_| !self.is_in_memory);
    }

    fn attempt(&self, bill: &Bill, may_block: bool) -> Result<Option<Exceeded>, DatabaseError> {
        let mut slot = sqlite::lock(&self.open)?;
        if !may_block && slot.as_ref().is_none_or(|open| open.calls_until_tidying == 0) {
            return Err(DatabaseError::Busy);
        }
        let open = match &mut *slot {
            Some(open) => open,
            None => slot.insert(Open {
                database: Database::open((!self.is_in_memory).then_some(&self.path))?,
                calls_until_tidying: 0,
            }),
        };
        let paid = open.pay(bill, &self.owner);
        if paid.as_ref().is_err_and(|cause| !matches!(cause, DatabaseError::Busy)) {
            // The next call then finds the file as its owner has repaired or replaced it.
            *slot = None;
        }
        paid
    }
}

impl Open {
    fn pay(&mut self, bill: &Bill, owner: &str) -> Result<Option<Exceeded>, DatabaseError> {
        if self.calls_until_tidying == 0 {
            self.database.tidy(bill.now)?;
            self.calls_until_tidying = CALLS_BETWEEN_TIDYING;
        }
        self.database.pay(bill, owner).inspect(|_| self.calls_until_tidying -= 1)
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use rusqlite::Connection;
    use tempfile::TempDir;

    use super::*;
    use crate::limits::Period;

    const PATIENT: Duration = Duration::from_secs(60);

    fn counters() -> (TempDir, Counters) {
        let folder = TempDir::new().unwrap();
        let counters = Counters::new(folder.path().join("counters.db"));
        (folder, counters)
    }

    fn hourly(key: &str, max: u64) -> Charge {
        Charge { key: key.into(), max, per: Period::Hour, amount: 1 }
    }

    fn at(second: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(second)
    }

    /// The index and count of the charge that is refused.
    fn refusal(counters: &Counters, id: &str, charges: &[Charge]) -> Option<(usize, u64)> {
        counters.charge(id, charges, at(0), PATIENT).unwrap().map(|exceeded| (exceeded.index, exceeded.used))
    }

    fn failure(counters: &Counters, wait: Duration) -> CountError {
        counters.charge("", &[hourly("ann", 9)], at(0), wait).unwrap_err()
    }

    #[test]
    fn a_count_stops_at_its_limit_until_the_next_window() {
        let (_folder, counters) = counters();
        let charge = |id, second| counters.charge(id, &[hourly("ann", 2)], at(second), PATIENT).unwrap();
        assert_eq!([charge("a", 0), charge("b", 1)], [None, None]);
        assert_eq!(charge("c", 3599), Some(Exceeded { index: 0, used: 2, resets_at: "1970-01-01T01:00:00Z".into() }));
        assert_eq!(charge("c", 3600), None);
    }

    #[test]
    fn a_denied_call_costs_nothing_and_is_denied_again() {
        let (_folder, counters) = counters();
        for _ in 0..2 {
            assert_eq!(refusal(&counters, "a", &[hourly("ann", 1), hourly("acme", 0)]), Some((1, 0)));
        }
        assert_eq!(refusal(&counters, "b", &[hourly("ann", 1)]), None);
    }

    #[test]
    fn a_call_counts_once_for_each_guard_that_sees_it() {
        let (_folder, counters) = counters();
        for key in ["ann", "acme"] {
            let refusals = ["a", "a", "b"].map(|id| refusal(&counters, id, &[hourly(key, 1)]));
            assert_eq!(refusals, [None, None, Some((0, 1))]);
        }
    }

    #[test]
    fn a_call_without_an_id_counts_every_time() {
        let (_folder, counters) = counters();
        assert_eq!(["", ""].map(|id| refusal(&counters, id, &[hourly("ann", 1)])), [None, Some((0, 1))]);
    }

    #[test]
    fn amounts_add_up_and_do_not_overflow() {
        let (_folder, counters) = counters();
        let of = |amount, max| Charge { amount, ..hourly("ann", max) };
        assert_eq!(refusal(&counters, "a", &[of(3, 5), of(3, 5)]), Some((1, 3)));
        assert_eq!(refusal(&counters, "b", &[of(5, u64::MAX)]), None);
        assert_eq!(refusal(&counters, "c", &[of(i64::MAX, u64::MAX)]), Some((0, 5)));
    }

    #[test]
    fn counts_survive_closing() {
        let (_folder, counters) = counters();
        assert_eq!(refusal(&counters, "a", &[hourly("ann", 1)]), None);
        counters.close();
        assert_eq!(refusal(&counters, "b", &[hourly("ann", 1)]), Some((0, 1)));
    }

    #[test]
    fn writers_that_race_for_a_new_file_get_exactly_the_limit() {
        let (_folder, counters) = counters();
        let race = |writer| {
            let own = Counters::new(counters.path.clone());
            (0..100).filter(|call| refusal(&own, &format!("{writer}.{call}"), &[hourly("ann", 500)]).is_none()).count()
        };
        let granted = thread::scope(|scope| {
            let racers: Vec<_> = (0..8).map(|writer| scope.spawn(move || race(writer))).collect();
            racers.into_iter().map(|racer| racer.join().unwrap()).sum::<usize>()
        });
        assert_eq!(granted, 500);
    }

    #[test]
    fn expired_counters_and_receipts_are_swept() {
        let (_folder, counters) = counters();
        for hour in 0..=u64::from(CALLS_BETWEEN_TIDYING) {
            counters.charge(&hour.to_string(), &[hourly("ann", 1)], at(hour * 3600), PATIENT).unwrap();
        }
        let file = Connection::open(&counters.path).unwrap();
        // The last call's counter and receipt, and the counter whose window has only just ended.
        assert_eq!(file.query_row("SELECT count(*) FROM counters", [], |row| row.get(0)), Ok(3));
    }

    #[test]
    fn a_caller_that_cannot_wait_leaves_opening_and_tidying_to_one_that_can() {
        let (_folder, counters) = counters();
        assert!(failure(&counters, Duration::ZERO).is_busy());
        assert!(!counters.path.exists());
        let charge = |wait| counters.charge("", &[hourly("ann", 1000)], at(0), wait);
        for _ in 0..2 {
            assert!(charge(PATIENT).is_ok());
            assert!((1..CALLS_BETWEEN_TIDYING).all(|_| charge(Duration::ZERO).is_ok()));
            assert!(failure(&counters, Duration::ZERO).is_busy());
        }
    }

    #[test]
    fn a_lock_held_by_a_thread_or_a_connection_is_busy() {
        let (_folder, counters) = counters();
        assert_eq!(refusal(&counters, "a", &[hourly("ann", 1)]), None);
        let held = counters.open.lock();
        assert!(failure(&counters, Duration::ZERO).is_busy());
        drop(held);

        let other = Connection::open(&counters.path).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        assert!(failure(&counters, Duration::ZERO).is_busy());
        let expected =
            format!("cannot use the counter file {}: it is locked by another writer", counters.path.display());
        assert_eq!(failure(&counters, Duration::from_millis(1)).to_string(), expected);
    }

    #[test]
    fn a_file_that_is_not_ours_is_refused_and_left_as_it_was() {
        let database = |sql| {
            let (_folder, counters) = counters();
            Connection::open(&counters.path).unwrap().execute_batch(sql).unwrap();
            fs::read(&counters.path).unwrap()
        };
        for (bytes, cause) in [
            (b"x".to_vec(), "corrupt"),
            (b"not a database".to_vec(), "corrupt"),
            (VERSION_1[..1500].to_vec(), "corrupt"),
            (database("CREATE TABLE orders (id)"), "another program's"),
            (database("PRAGMA application_id = 0x686b776c; PRAGMA user_version = 2"), "format 2, newer than 1"),
        ] {
            let (_folder, counters) = counters();
            fs::write(&counters.path, &bytes).unwrap();
            let error = failure(&counters, PATIENT);
            assert!(!error.is_busy() && error.to_string().contains(cause), "{error}");
            assert_eq!(fs::read(&counters.path).unwrap(), bytes);
        }
    }

    /// Call `a` has paid one of `ann`'s hourly charges. Every release has to read it, so it is never regenerated.
    const VERSION_1: &[u8] = include_bytes!("version-1.db");

    #[test]
    fn a_file_from_version_1_keeps_its_counts_and_receipts() {
        let (_folder, counters) = counters();
        fs::write(&counters.path, VERSION_1).unwrap();
        assert_eq!(["b", "a"].map(|id| refusal(&counters, id, &[hourly("ann", 1)])), [Some((0, 1)), None]);
    }

    #[cfg(unix)]
    #[test]
    fn a_fifo_is_refused() {
        let (_folder, counters) = counters();
        assert!(std::process::Command::new("mkfifo").arg(&counters.path).status().unwrap().success());
        assert!(failure(&counters, PATIENT).to_string().ends_with("is not a regular file"));
    }

    #[cfg(unix)]
    #[test]
    fn the_files_and_their_new_folder_are_private() {
        use std::os::unix::fs::MetadataExt;
        let folder = TempDir::new().unwrap();
        let counters = Counters::new(folder.path().join("new/db"));
        assert_eq!(refusal(&counters, "a", &[hourly("ann", 1)]), None);
        let mode = |name| fs::metadata(folder.path().join(name)).unwrap().mode() & 0o777;
        assert_eq!(["new", "new/db", "new/db-wal", "new/db-shm"].map(mode), [0o700, 0o600, 0o600, 0o600]);
    }
}
