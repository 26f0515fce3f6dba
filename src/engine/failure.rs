//! Why something could not be done. Whoever gets one closes the guard.

use std::io;

use super::harness::BadInput;
use crate::audit::LogError;
use crate::limits::CountError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it is past the limit on work for one call")]
    TooMuchWork,
    #[error("no answer came within {limit_ms} ms")]
    TimedOut { limit_ms: u64 },
    /// What one of the user's functions threw.
    #[error("{0}")]
    Thrown(String),
    #[error("functions are not available here")]
    NoFunctions,
    #[error("the event cannot be read: {0}")]
    BadEvent(String),
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error(transparent)]
    Count(#[from] CountError),
    #[error("Redis failed: {0}")]
    Redis(Box<Self>),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error("nothing was undone: {0}")]
    Undo(#[from] crate::undo::UndoError),
    #[error("{what}: {cause}")]
    Io { what: String, cause: io::Error },
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("no thread could be started: {0}")]
    NoThread(String),
    #[error("it hit a bug of its own ({0})")]
    Panic(String),
}

impl Failure {
    /// In words for the model.
    pub fn reason(cause: impl std::fmt::Display) -> String {
        format!("This could not be checked: {cause} [hookwall failure].")
    }
}
