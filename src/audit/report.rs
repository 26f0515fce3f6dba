//! What verifying a log finds.

use serde::Serialize;
use serde_with::skip_serializing_none;

/// The state of an audit log. It is intact if there is no `fault`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditReport"))]
pub struct Report {
    /// How many records the log holds, closing records included.
    pub records: u64,
    /// How many chains they belong to.
    pub writers: u64,
    /// How many chains lack a closing record: still running, killed, continued in a later file, or cut off.
    pub unclosed: u64,
    /// How many chains began in an earlier file, which was rotated or deleted.
    pub resumed: u64,
    /// How many lines stop short, as when a writer is killed or the disk fills.
    pub torn: u64,
    /// How many absent records their writers declared that they could not store.
    pub lost: u64,
    /// The first thing that is wrong.
    pub fault: Option<Fault>,
}

/// A place where an audit log is not as it was written, or cannot be shown to be.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditFault"))]
pub struct Fault {
    /// The line, from 1. For a missing record, the line of the next one in its chain.
    pub line: u64,
    /// The record's chain, if the line can be read.
    pub writer: Option<String>,
    /// The record's position in its chain, if the line can be read.
    pub seq: Option<u64>,
    /// What is wrong.
    pub problem: Problem,
    /// What is wrong, in words. It quotes nothing from the log.
    pub message: &'static str,
}

impl Fault {
    pub(super) fn new(problem: Problem, line: u64, record: Option<(&str, u64)>) -> Self {
        let (writer, seq) = record.map(|(writer, seq)| (writer.to_owned(), seq)).unzip();
        Self { line, writer, seq, problem, message: problem.message() }
    }
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "AuditProblem"))]
#[serde(rename_all = "camelCase")]
pub enum Problem {
    /// A record does not match its hash, or the hash that the next one holds for it.
    Changed,
    /// A record is absent, and its writer did not declare it lost.
    Missing,
    /// A record comes after a later one of its chain, or twice.
    Reordered,
    /// A line is neither a record nor the start of one.
    Unreadable,
    /// A record is keyed, and no key was given.
    NeedsKey,
    /// A key was given, and a record is not keyed.
    Unkeyed,
}

impl Problem {
    fn message(self) -> &'static str {
        match self {
            Self::Changed => "the record was changed or, if it is keyed, the key is wrong",
            Self::Missing => "the record is missing",
            Self::Reordered => "the record is out of order or repeated",
            Self::Unreadable => "the line is not an audit record",
            Self::NeedsKey => "the record is keyed, so checking it needs the key",
            Self::Unkeyed => "the record is not keyed, so anyone could have written it",
        }
    }
}
