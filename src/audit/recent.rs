//! A bounded memory of the entries that were logged lately.

use std::hash::{BuildHasher, RandomState};
use std::mem;

use rustc_hash::FxHashSet;

use super::Entry;

/// An entry is remembered until at least this many others have followed it.
const GENERATION: usize = 8192;

/// Holds fingerprints, so its size does not depend on the ids. Their key is random, so nobody can pick a collision.
#[derive(Default)]
pub(super) struct Recent {
    key: RandomState,
    young: FxHashSet<u64>,
    old: FxHashSet<u64>,
}

impl Recent {
    /// Whether `entry` is new. One that is not about a call always is.
    pub fn insert(&mut self, entry: &Entry) -> bool {
        let Some(fingerprint) = self.fingerprint(entry) else { return true };
        if self.young.len() >= GENERATION {
            self.old = mem::take(&mut self.young);
        }
        !self.old.contains(&fingerprint) && self.young.insert(fingerprint)
    }

    pub fn remove(&mut self, entry: &Entry) {
        if let Some(fingerprint) = self.fingerprint(entry) {
            self.young.remove(&fingerprint);
            self.old.remove(&fingerprint);
        }
    }

    fn fingerprint(&self, entry: &Entry) -> Option<u64> {
        entry.call().map(|call| self.key.hash_one((&entry.event, call)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::fixtures::call;

    #[test]
    fn the_latest_entries_are_remembered_and_the_oldest_forgotten() {
        let mut recent = Recent::default();
        assert!((0..=2 * GENERATION).all(|id| recent.insert(&call(id))));
        assert!(!recent.insert(&call(GENERATION)));
        assert!(recent.insert(&call(0)));
    }
}
