//! A file that several processes append lines to, with no lock between them.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread;
use std::time::Duration;

/// Long enough for another process to finish a write that it has begun.
const SETTLING_TIME: Duration = Duration::from_millis(1);

pub(super) struct SharedFile {
    file: File,
    opened: Metadata,
    /// The length when last looked at, plus what this writer has added since.
    length: u64,
    /// Whether the last byte is known to be this writer's own line break.
    wrote_last: bool,
}

impl SharedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a FIFO or a device can block, so look first.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut options = crate::support::private::options_in_folder(path)?;
        let file = options.read(true).append(true).create(true).open(path)?;
        let opened = file.metadata()?;
        Ok(Self { file, length: opened.len(), opened, wrote_last: false })
    }

    /// Takes note of what others have appended. `None` if the file at `path` was rotated, truncated or deleted.
    pub fn refresh(self, path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok()?;
        let is_intact = identity(&found) == identity(&self.opened) && found.len() >= self.length;
        let wrote_last = self.wrote_last && found.len() == self.length;
        is_intact.then_some(Self { length: found.len(), wrote_last, ..self })
    }

    /// Appends `line` in one write, which the system does not interleave with another's.
    pub fn append(&mut self, line: &str) -> io::Result<()> {
        let text = [if self.is_torn()? { "\n" } else { "" }, line, "\n"].concat();
        let written = self.file.write(text.as_bytes())?;
        self.length += written as u64;
        self.wrote_last = written == text.len();
        if !self.wrote_last {
            return Err(io::Error::new(ErrorKind::StorageFull, "there is no space left for a whole record"));
        }
        Ok(())
    }

    fn is_torn(&mut self) -> io::Result<bool> {
        if self.wrote_last || self.length == 0 {
            return Ok(false);
        }
        let mut last = [0];
        let length = self.file.seek(SeekFrom::End(-1))? + 1;
        self.file.read_exact(&mut last)?;
        if last == *b"\n" {
            return Ok(false);
        }
        // A write in progress looks torn too, and ending its line would leave a blank one.
        thread::sleep(SETTLING_TIME);
        Ok(self.file.metadata()?.len() == length)
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// Stable Rust gives no file id here.
#[cfg(not(unix))]
fn identity(file: &Metadata) -> Option<std::time::SystemTime> {
    file.created().ok()
}
