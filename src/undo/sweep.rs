//! Holds a store to its limits on age and size.

use std::fs;
use std::io::{Read, Seek, Write};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::UndoError;
use super::store::{Hold, Store, time_of};
use crate::support::private;

const SWEEP_EVERY: Duration = Duration::from_secs(60 * 60);
/// Listing and sweeping read them all.
const MAX_CALLS: usize = 5_000;
/// What the smallest file takes on most disks.
const BLOCK_BYTES: u64 = 4096;

pub fn on_disk(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK_BYTES)
}

/// Counts what has been added, and sweeps if it is time. The count is only an estimate, which each sweep corrects.
pub fn account_for(store: &Store, added: u64) -> Result<(), UndoError> {
    let mut usage = private::options().read(true).write(true).create(true).open(store.folder.join("usage"))?;
    let mut stored = Vec::new();
    usage.read_to_end(&mut stored)?;
    let text = String::from_utf8_lossy(&stored);
    let mut numbers = text.split_whitespace().map(|number| number.parse::<u64>().unwrap_or_default());
    let (mut bytes, mut swept) =
        (numbers.next().unwrap_or_default().saturating_add(added), numbers.next().unwrap_or_default());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    if bytes > store.limits.bytes || now.abs_diff(swept) >= SWEEP_EVERY.min(store.limits.age).as_secs() {
        (bytes, swept) = (sweep(store)?, now);
    }
    usage.rewind()?;
    Ok(usage.write_all(format!("{bytes:20} {swept:20}\n").as_bytes())?)
}

/// Drops the oldest calls, then the content that no call needs. Returns the size of what is left.
fn sweep(store: &Store) -> Result<u64, UndoError> {
    let _alone = store.hold(Hold::Alone)?;
    // Going well under the limit spares the next calls a sweep each.
    let room = store.limits.bytes / 4 * 3;
    let (mut needed, mut bytes, mut is_full, mut has_strange) = (FxHashSet::default(), 0, false, false);
    for (count, id) in store.ids()?.iter().enumerate() {
        let is_old = time_of(id).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > store.limits.age);
        if is_old || is_full || count >= MAX_CALLS {
            store.forget(id);
            continue;
        }
        let Some(record) = store.load(id) else {
            has_strange = true;
            continue;
        };
        let new: FxHashSet<_> = record.blobs().filter(|(sha256, _)| !needed.contains(&sha256.to_string())).collect();
        let size = BLOCK_BYTES + new.iter().map(|&(_, size)| on_disk(size)).sum::<u64>();
        // The latest call stays whatever its size: it may not have run yet.
        is_full = count > 0 && bytes + size > room;
        if is_full {
            store.forget(id);
        } else {
            bytes += size;
            needed.extend(new.into_iter().map(|(sha256, _)| sha256.to_string()));
        }
    }
    // A record that cannot be read, such as a later release's, may need any of them until it is old.
    let blobs = store.names_in("blobs")?.into_iter().filter(|name| !has_strange && !needed.contains(name));
    let drafts = store.names_in("new")?.into_iter().map(|name| format!("new/{name}"));
    for name in blobs.map(|name| format!("blobs/{name}")).chain(drafts) {
        _ = fs::remove_file(store.folder.join(name));
    }
    Ok(bytes)
}
