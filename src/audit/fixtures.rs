//! What the audit tests share.

use std::time::{Duration, SystemTime};

use super::{Chain, Entry, Record, Report, verify};

/// A log in format 1. Every release has to read it, so it is never regenerated.
pub const VERSION_1: &str = include_str!("version-1.jsonl");
pub const VERSION_1_KEY: &[u8] = b"sample key";

/// The start of 2026.
pub fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600)
}

pub fn chain() -> Chain {
    Chain::new(None, "policy".into())
}

pub fn call(id: usize) -> Entry {
    Entry {
        event: "PreToolUse".into(),
        session: "session".into(),
        tool_use_id: Some(id.to_string()),
        tool: Some("Read".into()),
        ..Entry::default()
    }
}

pub fn seal(chain: &mut Chain, id: usize) -> String {
    chain.seal(&call(id), now()).unwrap()
}

pub fn parse(line: &str) -> Record {
    serde_json::from_str(line).unwrap()
}

pub fn report(log: impl AsRef<[u8]>) -> Report {
    verify(log.as_ref(), None).unwrap()
}
