//! Why a call could not be counted.

use std::path::PathBuf;
use std::{fmt, io};

/// A store could not count a call, and charged it nothing.
#[derive(Debug)]
pub struct Error(pub(super) Cause);

#[derive(Debug)]
pub(super) enum Cause {
    File { path: PathBuf, cause: io::Error },
    Reply(serde_json::Value),
}

impl Error {
    /// Whether the call could succeed if it were allowed to wait longer.
    pub fn is_busy(&self) -> bool {
        matches!(&self.0, Cause::File { cause, .. } if is_busy(cause))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::File { path, cause } => write!(f, "cannot use the counter file {}: {cause}", path.display()),
            Cause::Reply(reply) => write!(f, "Redis gave an unexpected reply: {:.200}", reply.to_string()),
        }
    }
}

impl std::error::Error for Error {}

pub(super) fn busy() -> io::Error {
    io::Error::new(io::ErrorKind::WouldBlock, "it is locked by another writer")
}

pub(super) fn is_busy(cause: &io::Error) -> bool {
    cause.kind() == io::ErrorKind::WouldBlock
}
