//! One writer's sequence of records, each tied by hash to the one before.

use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::time::SystemTime;

use jiff::Timestamp;
use serde_json::Value;

use super::hash::Signer;
use super::recent::Fingerprints;
use super::record::{CLOSE, Entry, FORMAT, Record};

/// JSON readers limit nesting (serde_json to 128), and a call must not be able to make its own record unreadable.
const MAX_INPUT_DEPTH: usize = 64;

/// Turns entries into the lines of one writer.
pub struct Chain {
    signer: Signer,
    policy_hash: String,
    recent: Fingerprints,
    head: Head,
}

/// What the next record has to say about the ones before it.
struct Head {
    writer: String,
    seq: u64,
    hash: Option<String>,
    resumed: bool,
    lost: Vec<[u64; 2]>,
}

impl Head {
    fn new() -> Self {
        // The id has to be unique, not secret, and the standard library seeds this hasher from the system.
        let writer = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        Self { writer, seq: 0, hash: None, resumed: false, lost: Vec::new() }
    }
}

impl Chain {
    /// Starts a chain. With a key, only those who hold it can make or check its hashes.
    pub fn new(key: Option<&[u8]>, policy_hash: String) -> Self {
        Self { signer: Signer::new(key), policy_hash, recent: Fingerprints::default(), head: Head::new() }
    }

    /// The line for `entry`, without a line break, or `None` if the same event of the same call was sealed lately.
    pub fn seal(&mut self, entry: &Entry, now: SystemTime) -> Option<String> {
        self.recent.insert(entry).then(|| match &entry.input {
            Some(input) if is_deeper_than(MAX_INPUT_DEPTH, input) => {
                self.link(&Entry { input: Some(input.to_string().into()), ..entry.clone() }, now)
            }
            _ => self.link(entry, now),
        })
    }

    /// Takes note that a line from [`Self::seal`] could not be stored, so that its entry can be sealed again.
    ///
    /// The next record declares the loss. Rewinding would not do: later lines may be on their way already, and a
    /// store that timed out may have kept this one after all.
    pub fn lose(&mut self, line: &str) {
        let Ok(record) = serde_json::from_str::<Record>(line) else { return };
        self.recent.remove(&record.entry);
        if record.writer == self.head.writer {
            self.head.resumed |= record.resumed;
            self.head.lost.extend(record.lost);
            self.head.lost.push([record.seq, record.seq]);
            merge(&mut self.head.lost);
        }
    }

    /// The closing line, or `None` if there is nothing to close. The next entry starts a new chain.
    pub fn close(&mut self, now: SystemTime) -> Option<String> {
        let closing = Entry { event: CLOSE.into(), enforced: true, ..Entry::default() };
        let line = (self.head.seq > 0).then(|| self.link(&closing, now));
        self.head = Head::new();
        line
    }

    /// Marks the next record as the chain's first in another file.
    pub(super) fn resume(&mut self) {
        self.head.resumed = true;
    }

    fn link(&mut self, entry: &Entry, now: SystemTime) -> String {
        let head = &mut self.head;
        head.seq += 1;
        let record = Record {
            v: FORMAT,
            time: format!("{:.3}", Timestamp::try_from(now).unwrap_or_default()),
            hookwall: env!("CARGO_PKG_VERSION").into(),
            policy: self.policy_hash.clone(),
            writer: head.writer.clone(),
            seq: head.seq,
            prev: head.hash.take(),
            keyed: self.signer.is_keyed(),
            resumed: mem::take(&mut head.resumed),
            lost: mem::take(&mut head.lost),
            entry,
            hash: String::new(),
        };
        #[expect(clippy::expect_used, reason = "only a map whose keys are not strings fails to serialize")]
        let mut line = serde_json::to_string(&record).expect("a record is plain JSON");
        head.hash = Some(self.signer.sign(&mut line));
        line
    }
}

/// Joins the ranges that touch, so that an outage of any length takes one.
fn merge(ranges: &mut Vec<[u64; 2]>) {
    ranges.sort_unstable();
    ranges.dedup_by(|[first, last], [_, end]| {
        let touches = first.saturating_sub(1) <= *end;
        if touches {
            *end = *last.max(end);
        }
        touches
    });
}

fn is_deeper_than(depth: usize, value: &Value) -> bool {
    let Some(rest) = depth.checked_sub(1) else { return true };
    match value {
        Value::Array(items) => items.iter().any(|item| is_deeper_than(rest, item)),
        Value::Object(fields) => fields.values().any(|field| is_deeper_than(rest, field)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::audit::fixtures::{call, chain, now, parse, seal};

    #[test]
    fn a_line_holds_its_entry_and_leaves_out_what_is_absent() {
        let line = seal(&mut chain(), 1);
        let fields: serde_json::Map<_, _> = serde_json::from_str(&line).unwrap();
        let names = fields.keys().map(String::as_str).collect::<Vec<_>>().join(" ");
        assert_eq!(names, "v time hookwall policy writer seq event session toolUseId tool enforced hash");
        assert_eq!(fields["time"], "2026-01-01T00:00:00.000Z");
        assert_eq!(parse(&line).entry, call(1));
    }

    #[test]
    fn only_the_same_event_of_the_same_call_is_a_duplicate() {
        let mut chain = chain();
        let mut is_sealed = |entry| chain.seal(&entry, now()).is_some();
        assert!(is_sealed(call(1)));
        assert!(!is_sealed(call(1)));
        assert!(is_sealed(Entry { event: "PostToolUse".into(), ..call(1) }));
        assert!(is_sealed(Entry { session: "another".into(), ..call(1) }));
        for id in [None, None, Some(String::new()), Some(String::new())] {
            assert!(is_sealed(Entry { tool_use_id: id, ..call(1) }));
        }
    }

    #[test]
    fn an_outage_is_declared_once_as_one_range() {
        let mut chain = chain();
        for _ in 0..50 {
            let line = seal(&mut chain, 1);
            chain.lose(&line);
        }
        assert_eq!(parse(&seal(&mut chain, 1)).lost, [[1, 50]]);
        assert!(parse(&seal(&mut chain, 2)).lost.is_empty());
    }

    #[test]
    fn a_closed_chain_does_not_pass_its_losses_on() {
        let mut chain = chain();
        let line = seal(&mut chain, 1);
        assert!(chain.close(now()).is_some());
        assert!(chain.close(now()).is_none());
        chain.lose(&line);
        let next = parse(&seal(&mut chain, 1));
        assert_ne!(next.writer, parse(&line).writer);
        assert_eq!((next.seq, next.prev, next.lost), (1, None, vec![]));
    }

    #[test]
    fn input_too_deep_to_read_back_is_stored_as_text() {
        let input = (0..200).fold(json!(1), |inner, _| json!([inner]));
        let line = chain().seal(&Entry { input: Some(input.clone()), ..call(1) }, now()).unwrap();
        assert_eq!(parse(&line).entry.input, Some(input.to_string().into()));
    }
}
