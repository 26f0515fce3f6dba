//! The audit trail: hash-chained JSON Lines, and the readers that check and search them.
//!
//! A [`Chain`] turns entries into lines, and a [`Log`] appends them to a file. `docs/audit.md` describes the format.

mod chain;
mod file;
mod hash;
mod log;
mod read;
mod recent;
mod record;
mod report;
mod touching;
mod verify;

#[cfg(test)]
mod fixtures;

pub use chain::Chain;
pub use hash::digest;
pub use log::{Log, LogError};
pub use record::{Entry, LoggedUser, Record, Subagent};
pub use report::{Fault, Problem, Report};
pub use touching::touching;
pub use verify::verify;
