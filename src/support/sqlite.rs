//! Private SQLite files that say whose they are and in which format. Nothing here waits for a lock unless asked to.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::private;

/// What SQLite adds to a database's name for the files that it keeps beside it.
pub const SUFFIXES: [&str; 4] = ["", "-journal", "-wal", "-shm"];

const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

const IDENTIFY: &str = "
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
    FROM pragma_application_id, pragma_user_version";

#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error("it is locked by another writer")]
    Busy,
    #[error("it is corrupt or not a database: restore it, or move it away to start afresh")]
    Damaged,
    #[error("it is in format {found}, newer than {known}: upgrade hookwall")]
    Newer { found: i32, known: i32 },
    #[error("it is another program's database")]
    Foreign,
    #[error("{} is not a regular file", .0.display())]
    NotAFile(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for DatabaseError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed) => Self::Busy,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            _ => Self::Sqlite(error),
        }
    }
}

/// One kind of database.
pub struct Schema {
    pub application_id: [u8; 4],
    /// The format that this release writes, and the newest that it reads.
    pub version: i32,
    /// Run on each connection.
    pub settings: &'static str,
    pub tables: &'static str,
}

impl Schema {
    /// Opens the file, and makes it if it is missing. One that is not ours stays as it was.
    pub fn open(&self, path: &Path) -> Result<Connection, DatabaseError> {
        // SQLite gives relative names such as `:memory:` a meaning of their own.
        let path = std::path::absolute(path)?;
        inspect(&path)?;
        create(&path)?;
        self.set_up(Connection::open(path)?)
    }

    pub fn open_in_memory(&self) -> Result<Connection, DatabaseError> {
        self.set_up(Connection::open_in_memory()?)
    }

    fn set_up(&self, mut connection: Connection) -> Result<Connection, DatabaseError> {
        let ours = i32::from_be_bytes(self.application_id);
        connection.busy_timeout(Duration::ZERO)?;
        let is_new = match connection.query_row(IDENTIFY, [], |row| <(i32, i32, i32)>::try_from(row))? {
            (0, 0, 0) => true,
            (id, found, _) if id == ours && found == self.version => false,
            (id, found, _) if id == ours && found > self.version => {
                return Err(DatabaseError::Newer { found, known: self.version });
            }
            _ => return Err(DatabaseError::Foreign),
        };
        connection.execute_batch(self.settings)?;
        if is_new {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute_batch(self.tables)?;
            transaction.pragma_update(None, "application_id", ours)?;
            transaction.pragma_update(None, "user_version", self.version)?;
            transaction.commit()?;
        }
        Ok(connection)
    }
}

/// Takes the lock around a connection, which is busy if another thread has it.
pub fn lock<T>(connection: &Mutex<T>) -> Result<MutexGuard<'_, T>, DatabaseError> {
    match connection.try_lock() {
        Ok(held) => Ok(held),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(DatabaseError::Busy),
    }
}

/// One deadline covers the mutex, opening and SQLite's locks. SQLite's own timeout does not apply to all of them.
pub fn retry_while_busy<T>(
    wait: Duration,
    mut attempt: impl FnMut() -> Result<T, DatabaseError>,
) -> Result<T, DatabaseError> {
    let start = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        match attempt() {
            Err(DatabaseError::Busy) if start.elapsed() < wait => thread::sleep(pause),
            result => return result,
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Refuses what SQLite would block on or overwrite.
fn inspect(path: &Path) -> Result<(), DatabaseError> {
    for suffix in SUFFIXES {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        if fs::metadata(&name).is_ok_and(|found| !found.is_file()) {
            return Err(DatabaseError::NotAFile(name.into()));
        }
    }
    // SQLite takes a file of one byte for an empty one.
    if fs::metadata(path).is_ok_and(|found| found.len() == 1) { Err(DatabaseError::Damaged) } else { Ok(()) }
}

/// Makes the file private if it is new. SQLite gives the files that it keeps beside it the same mode.
fn create(path: &Path) -> io::Result<()> {
    // Closing a file drops every POSIX lock that the process has on it, so no thread may get ahead of this close.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);

    let mut options = private::options_in_folder(path)?;
    match options.write(true).create_new(true).open(path).map(drop) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created,
    }
}
