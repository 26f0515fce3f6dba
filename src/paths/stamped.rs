//! Telling that a file has changed, and keeping what was worked out from it until it does.

use std::fs::{self, Metadata};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::support::budget::Budget;
use crate::support::lock::held;

const MAX_REMEMBERED: usize = 4096;

/// Tells whether a file or folder has changed since it was last read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// In nanoseconds since 1970.
    changed: u64,
    bytes: u64,
    /// Disks keep coarse times, so a second change right after the first can leave them as they were.
    settled: bool,
}

impl Stamp {
    pub fn of(path: &str) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let changed = time_of_change(&metadata);
        let tick = Duration::from_millis(if changed.is_multiple_of(1_000_000_000) { 2000 } else { 20 });
        let age = Duration::from_nanos(nanos_since_1970(SystemTime::now()).abs_diff(changed));
        Some(Self { changed, bytes: metadata.len(), settled: age > tick })
    }

    /// Whether what was read at stamp `then` still holds for `path`. It spares a look at the clock.
    pub fn still_holds(then: Option<Self>, path: &str) -> bool {
        let now = fs::metadata(path).ok().map(|metadata| (time_of_change(&metadata), metadata.len()));
        then.map(|stamp| (stamp.changed, stamp.bytes)) == now && then.is_none_or(|stamp| stamp.settled)
    }

    /// Whether what was read at stamp `then` still holds at stamp `now`.
    pub fn unchanged(then: Option<Self>, now: Option<Self>) -> bool {
        then == now && then.is_none_or(|stamp| stamp.settled)
    }
}

/// Not the time of modification, which `cp -p`, tar and rsync set back.
#[cfg(unix)]
fn time_of_change(metadata: &Metadata) -> u64 {
    use std::os::unix::fs::MetadataExt;
    metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()).cast_unsigned()
}

#[cfg(not(unix))]
fn time_of_change(metadata: &Metadata) -> u64 {
    metadata.modified().map_or(0, nanos_since_1970)
}

fn nanos_since_1970(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |age| age.as_nanos().try_into().unwrap_or(u64::MAX))
}

#[derive(Debug)]
pub struct Stamped<T>(Mutex<FxHashMap<String, (Stamp, T)>>);

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Stamped<T> {
    /// What was kept for the file, if the file is as it was and that still `holds`; else what `work_out` gives.
    pub fn get(
        &self,
        path: &str,
        budget: &Budget,
        holds: impl FnOnce(&T) -> bool,
        work_out: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let stamp = budget.spend(1).then(|| Stamp::of(path)).flatten()?;
        let remembered = || held(&self.0);
        let kept = remembered().get(path).filter(|(then, _)| Stamp::unchanged(Some(*then), Some(stamp))).cloned();
        if let Some((_, value)) = kept.filter(|(_, value)| holds(value)) {
            return Some(value);
        }
        // Work that ran out of budget may have stopped half way.
        let value = work_out().filter(|_| !budget.is_spent())?;
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(path.to_owned(), (stamp, value.clone()));
        Some(value)
    }
}
