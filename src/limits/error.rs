//! Why a call could not be counted.

use std::path::PathBuf;

use crate::support::sqlite::DatabaseError;

/// A store could not count a call, and charged it nothing.
#[derive(Debug, thiserror::Error)]
pub enum CountError {
    #[error("cannot use the counter file {}: {cause}", path.display())]
    File { path: PathBuf, cause: DatabaseError },
    #[error("Redis gave an unexpected reply: {:.200}", .0.to_string())]
    Reply(serde_json::Value),
}

impl CountError {
    /// Whether the call could succeed if it were allowed to wait longer.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::File { cause: DatabaseError::Busy, .. })
    }
}
