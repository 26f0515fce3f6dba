//! What others have put into a folder that the session made.
//!
//! The programs that a session runs write files unseen, so no list tells which are its own. The time of a change does.

use std::fs::{self, Metadata};
use std::ops::ControlFlow;
use std::time::SystemTime;

use super::regenerable::is_regenerable;
use crate::paths::{self, Filter, Kind, Location, Selection};
use crate::workspace::Trace;

/// Whether the agent made what is at this real path, and nobody else has added to it or changed it since.
pub fn is_all_own(trace: &Trace<'_>, path: &str) -> bool {
    trace.is_agents_own(path) && (trace.is_new(path) || !holds_others_work(trace, path))
}

fn holds_others_work(trace: &Trace<'_>, path: &str) -> bool {
    let (shifts, disk) = (&trace.memory.shifts, &trace.disk);
    if shifts.is_empty() || !disk.is_visible() || trace.workspace.is_temp(path) {
        return false;
    }
    let (ignores, above) = (trace.workspace.ignores(disk), paths::parent(path).unwrap_or_default());
    let is_others = |file: &Location| {
        let changed = disk.budget.spend(2).then(|| fs::symlink_metadata(&file.real).ok()).flatten();
        // A server that the session has left running writes its logs and its output at any time.
        changed.and_then(changed_at).is_some_and(|time| shifts.is_in_break(time))
            && !is_regenerable(ignores, above, file)
    };
    // An editor keeps git's own files fresh.
    let selection = Selection { filters: [".git", "node_modules"].map(Filter::exclude).into(), ..Selection::default() };
    let top = Location { kind: disk.kind(path), ..Location::unseen(path.to_owned()) };
    let visit = |found: &Location| match found.kind == Kind::File && is_others(found) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(true),
    };
    selection.walk(&top, ignores, visit).is_some()
}

/// Not the time of its content, which a move, an archive or `cp -p` brings along from the past.
#[cfg(unix)]
fn changed_at(file: Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let age = std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(age)
}

#[cfg(not(unix))]
fn changed_at(file: Metadata) -> Option<SystemTime> {
    file.created().ok().max(file.modified().ok())
}
