//! A bounded memory of the entries that were logged lately.

use std::hash::{BuildHasher, RandomState};

use super::Entry;

/// An entry is remembered until at least this many others have followed it.
const GENERATION: usize = 8192;

/// Holds fingerprints, so its size does not depend on the ids. Their key is random, so nobody can pick a collision.
#[derive(Default)]
pub(super) struct Fingerprints {
    key: RandomState,
    seen: crate::support::recent::Recent<u64, (), GENERATION>,
}

impl Fingerprints {
    /// Whether `entry` is new. One that is not about a call always is.
    pub fn insert(&mut self, entry: &Entry) -> bool {
        let Some(fingerprint) = self.fingerprint(entry) else { return true };
        let is_new = self.seen.get(&fingerprint).is_none();
        if is_new {
            self.seen.insert(fingerprint, ());
        }
        is_new
    }

    pub fn remove(&mut self, entry: &Entry) {
        if let Some(fingerprint) = self.fingerprint(entry) {
            self.seen.remove(&fingerprint);
        }
    }

    fn fingerprint(&self, entry: &Entry) -> Option<u64> {
        entry.call().map(|call| self.key.hash_one((&entry.event, call, &entry.input)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::fixtures::call;

    #[test]
    fn the_latest_entries_are_remembered_and_the_oldest_forgotten() {
        let mut recent = Fingerprints::default();
        assert!((0..=2 * GENERATION).all(|id| recent.insert(&call(id))));
        assert!(!recent.insert(&call(GENERATION)));
        assert!(recent.insert(&call(0)));
    }
}
