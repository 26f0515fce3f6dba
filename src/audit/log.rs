//! A chain that is stored in a file.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::SystemTime;

use super::file::SharedFile;
use super::{Chain, Entry};
use crate::support::lock::held;

/// One writer of a log file, which other writers and processes may share.
pub struct Log {
    path: PathBuf,
    writer: Mutex<Writer>,
}

struct Writer {
    chain: Chain,
    file: Option<SharedFile>,
}

impl Log {
    /// The file is not touched until the first record.
    pub fn new(path: PathBuf, chain: Chain) -> Self {
        Self { path, writer: Mutex::new(Writer { chain, file: None }) }
    }

    /// Records `entry` unless it is a duplicate. On return the system has the record, so it outlives the process.
    pub fn append(&self, entry: &Entry, now: SystemTime) -> Result<(), LogError> {
        self.store(&mut self.lock(), |chain| chain.seal(entry, now))
    }

    /// Writes the closing record and lets go of the file. A later entry starts a new chain.
    pub fn close(&self) -> Result<(), LogError> {
        let mut writer = self.lock();
        let stored = self.store(&mut writer, |chain| chain.close(SystemTime::now()));
        writer.file = None;
        stored
    }

    fn store(&self, writer: &mut Writer, seal: impl FnOnce(&mut Chain) -> Option<String>) -> Result<(), LogError> {
        let Writer { chain, file } = writer;
        if let Some(open) = file.take() {
            *file = open.refresh(&self.path);
            if file.is_none() {
                chain.resume();
            }
        }
        let Some(line) = seal(chain) else { return Ok(()) };
        let open = file.take().map_or_else(|| SharedFile::open(&self.path), Ok);
        open.and_then(|open| file.insert(open).append(&line)).map_err(|cause| {
            chain.lose(&line);
            LogError { path: self.path.clone(), cause }
        })
    }

    fn lock(&self) -> MutexGuard<'_, Writer> {
        held(&self.writer)
    }
}

/// A record could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write the audit log {}: {cause}", path.display())]
pub struct LogError {
    path: PathBuf,
    cause: io::Error,
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::{fs, thread};

    use tempfile::TempDir;

    use super::*;
    use crate::audit::fixtures::{call, chain, now, parse, report};
    use crate::audit::{Problem, Report};

    fn log() -> (TempDir, Log) {
        let folder = TempDir::new().unwrap();
        let log = Log::new(folder.path().join("logs/audit.jsonl"), chain());
        (folder, log)
    }

    fn append(log: &Log, id: usize) {
        log.append(&call(id), now()).unwrap();
    }

    fn text(log: &Log) -> String {
        fs::read_to_string(&log.path).unwrap()
    }

    #[test]
    fn a_record_is_in_the_file_once_and_at_once() {
        let (_folder, log) = log();
        append(&log, 1);
        append(&log, 1);
        assert_eq!(report(text(&log)), Report { records: 1, writers: 1, unclosed: 1, ..Report::default() });
    }

    #[test]
    fn closing_ends_a_chain_and_appending_starts_another() {
        let (_folder, log) = log();
        log.close().unwrap();
        assert!(!log.path.exists());
        for id in 0..2 {
            append(&log, id);
            log.close().unwrap();
        }
        assert_eq!(report(text(&log)), Report { records: 4, writers: 2, ..Report::default() });
    }

    #[test]
    fn writers_share_a_file() {
        let (_folder, log) = log();
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let own = Log::new(log.path.clone(), chain());
                    (0..100).for_each(|id| append(&own, id));
                    own.close().unwrap();
                });
            }
        });
        assert_eq!(report(text(&log)), Report { records: 808, writers: 8, ..Report::default() });
    }

    #[test]
    fn a_torn_line_does_not_swallow_the_next_record_of_a_running_or_a_new_writer() {
        let (_folder, log) = log();
        append(&log, 1);
        for writer in [&log, &Log::new(log.path.clone(), chain())] {
            fs::File::options().append(true).open(&log.path).unwrap().write_all(br#"{"v":1,"ti"#).unwrap();
            append(writer, 2);
            assert_eq!(parse(text(&log).lines().last().unwrap()).entry, call(2));
        }
        assert_eq!(report(text(&log)), Report { records: 3, writers: 2, unclosed: 2, torn: 2, ..Report::default() });
    }

    #[test]
    fn rotated_files_verify_alone_and_joined_but_not_with_one_left_out() {
        let (folder, log) = log();
        let [first, second, third] = [1, 2, 3].map(|id| {
            append(&log, id);
            let text = text(&log);
            fs::rename(&log.path, folder.path().join(id.to_string())).unwrap();
            text
        });
        let one = Report { records: 1, writers: 1, unclosed: 1, ..Report::default() };
        assert_eq!(report(&second), Report { resumed: 1, ..one.clone() });
        assert_eq!(report(first.clone() + &second + &third), Report { records: 3, ..one });
        assert_eq!(report(first + &third).fault.unwrap().problem, Problem::Missing);
    }

    #[test]
    fn a_truncated_or_deleted_file_is_started_again() {
        let (_folder, log) = log();
        let resumed = Report { records: 1, writers: 1, unclosed: 1, resumed: 1, ..Report::default() };
        append(&log, 1);
        fs::write(&log.path, "").unwrap();
        append(&log, 2);
        assert_eq!(report(text(&log)), resumed);
        fs::remove_file(&log.path).unwrap();
        append(&log, 3);
        assert_eq!(report(text(&log)), resumed);
    }

    #[test]
    fn a_failed_entry_can_be_retried_and_the_log_owns_up_to_it() {
        let (_folder, log) = log();
        fs::create_dir_all(&log.path).unwrap();
        let error = log.append(&call(1), now()).unwrap_err().to_string();
        assert_eq!(error, format!("cannot write the audit log {}: it is not a regular file", log.path.display()));
        fs::remove_dir(&log.path).unwrap();
        append(&log, 1);
        assert_eq!(report(text(&log)), Report { records: 1, writers: 1, unclosed: 1, lost: 1, ..Report::default() });
    }

    #[cfg(unix)]
    #[test]
    fn a_fifo_is_refused() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("fifo");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        let error = Log::new(path, chain()).append(&call(1), now()).unwrap_err();
        assert!(error.to_string().ends_with("not a regular file"));
    }

    #[cfg(unix)]
    #[test]
    fn the_file_and_its_new_folder_are_private() {
        use std::os::unix::fs::MetadataExt;
        let (_folder, log) = log();
        append(&log, 1);
        let modes = [&log.path, log.path.parent().unwrap()].map(|path| fs::metadata(path).unwrap().mode() & 0o777);
        assert_eq!(modes, [0o600, 0o700]);
    }
}
