//! Where the secret files of a tree are.
//!
//! Each folder's listing is kept with its stamp and checked on every walk, so the index is never stale, and a walk
//! costs one `stat` a folder instead of a look at every name.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::paths::{Disk, Follow, Ignores, Kind, Location, Selection, Stamp, join};

const MAX_FOLDERS: usize = 200_000;

/// Large, and other people's: what looks like a secret in them is a test fixture.
const DEPENDENCY_FOLDERS: &[&str] = &[
    ".git",
    ".gradle",
    ".mypy_cache",
    ".pnpm-store",
    ".rustup",
    ".tox",
    ".venv",
    ".yarn",
    "Pods",
    "__pycache__",
    "bower_components",
    "node_modules",
    "site-packages",
    "target",
    "vendor",
    "venv",
];

#[derive(Debug, Default)]
pub struct Index(Mutex<FxHashMap<String, Arc<Listing>>>);

/// The folders, links and secret-named files of one folder.
#[derive(Debug)]
struct Listing {
    stamp: Option<Stamp>,
    entries: Vec<(String, Kind)>,
}

impl Index {
    pub fn walk<T>(
        &self,
        top: &Location,
        selection: &Selection,
        ignores: Ignores<'_>,
        is_candidate: &dyn Fn(&str) -> bool,
        mut visit: impl FnMut(&str, &Location) -> ControlFlow<T>,
    ) -> Option<T> {
        let disk = ignores.disk;
        let mut linked = FxHashSet::default();
        let mut pending = std::collections::VecDeque::from([(String::new(), top.clone())]);
        while let Some((inside, folder)) = pending.pop_front().filter(|_| disk.budget.spend(2)) {
            for (name, kind) in &self.listing(&folder, disk, is_candidate).entries {
                let relative = join(&inside, name);
                let entry = match kind {
                    Kind::Link if selection.follows_links => disk.locate(&folder, name, Follow::All),
                    Kind::Link => continue,
                    _ => folder.child(name, *kind),
                };
                if *kind != Kind::Folder
                    && let ControlFlow::Break(found) = visit(&relative, &entry)
                {
                    return Some(found);
                }
                let unvisited =
                    entry.kind == Kind::Folder && (*kind == Kind::Folder || linked.insert(entry.real.clone()));
                if unvisited && selection.may_enter(top, &relative, ignores) {
                    pending.push_back((relative, entry));
                }
            }
        }
        None
    }

    fn listing(&self, folder: &Location, disk: &Disk, is_candidate: &dyn Fn(&str) -> bool) -> Arc<Listing> {
        let listings = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = Stamp::of(&disk.origin(&folder.real));
        if let Some(listing) = listings().get(&folder.written).filter(|listing| Stamp::unchanged(listing.stamp, stamp))
        {
            return Arc::clone(listing);
        }
        let mut entries = disk.entries(&folder.real);
        entries.retain(|(name, kind)| match kind {
            Kind::Folder => !DEPENDENCY_FOLDERS.contains(&name.as_str()),
            Kind::File => folder.forms().any(|folder| is_candidate(&join(folder, name))),
            _ => *kind == Kind::Link,
        });
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        entries.shrink_to_fit();
        let listing = Arc::new(Listing { stamp, entries });
        let mut listings = listings();
        // A listing that the budget cut short is not the folder's.
        if !disk.budget.is_spent() && (listings.len() < MAX_FOLDERS || listings.contains_key(&folder.written)) {
            listings.insert(folder.written.clone(), Arc::clone(&listing));
        }
        listing
    }
}
