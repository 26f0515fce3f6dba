//! Where the secret files of a tree are.
//!
//! Each folder's listing is kept with its stamp and checked on every walk, so the index is never stale, and a walk
//! costs one `stat` a folder instead of a look at every name.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::names::is_dotenv;
use super::saved::SavedIndex;
use super::survey::Surveys;
use crate::paths::{Disk, Follow, Ignores, Kind, Location, Selection, Stamp, file_name, join};
use crate::support::budget::Pace;
use crate::support::lock::held;
use crate::support::names::lists;

const MAX_FOLDERS: usize = 200_000;
/// Reading fewer folders again takes a process no longer than writing the index would.
const MIN_UNSAVED_FOLDERS: usize = 500;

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
    "venv",
];

/// These are also what people call a service of their own.
const AMBIGUOUS_FOLDERS: [&str; 2] = ["target", "vendor"];
/// What such a service has at its top, and a package manager's or a compiler's folder has not.
const PROJECT_MARKS: &str = "package.json pyproject.toml requirements.txt go.mod Cargo.toml Gemfile composer.json \
                             pom.xml build.gradle Dockerfile src";

type Listings = FxHashMap<String, Arc<FolderListing>>;

#[derive(Debug)]
pub struct Index {
    listings: Mutex<Listings>,
    saved: Option<SavedIndex>,
    loading: Once,
    /// How many folders have been read since the index was saved.
    unsaved: AtomicUsize,
    pub surveys: Surveys,
}

/// The folders, links and secret-named files of one folder.
#[derive(Debug, Serialize, Deserialize)]
struct FolderListing {
    stamp: Option<Stamp>,
    entries: Vec<(String, Kind)>,
}

impl Index {
    pub fn new(saved: Option<SavedIndex>) -> Self {
        let (listings, unsaved, surveys) = Default::default();
        Self { listings, saved, loading: Once::new(), unsaved, surveys }
    }

    pub fn walk<T>(
        &self,
        top: &Location,
        selection: &Selection,
        ignores: Ignores<'_>,
        is_candidate: &dyn Fn(&str) -> bool,
        mut visit: impl FnMut(&str, &Location) -> ControlFlow<T>,
    ) -> Option<T> {
        let disk = ignores.disk;
        self.load(disk);
        let mut linked = FxHashSet::default();
        let mut pending = VecDeque::from([(String::new(), top.clone())]);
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
        self.save(disk);
        None
    }

    /// The files and links with a secret's name down to `depth` folders below `top`, and how many folders that took.
    pub fn files(
        &self,
        top: &Location,
        depth: usize,
        disk: &Disk,
        is_candidate: &dyn Fn(&str) -> bool,
    ) -> (Vec<String>, usize) {
        self.load(disk);
        let (mut files, mut folders) = (Vec::new(), 0);
        let mut pending = VecDeque::from([(top.clone(), depth)]);
        while let Some((folder, depth)) = pending.pop_front().filter(|_| disk.budget.spend(2)) {
            folders += 1;
            for (name, kind) in &self.listing(&folder, disk, is_candidate).entries {
                match kind {
                    Kind::Folder => {
                        pending.extend(depth.checked_sub(1).map(|depth| (folder.child(name, *kind), depth)))
                    }
                    Kind::Link => files.extend(Some(join(&folder.real, name)).filter(|link| is_candidate(link))),
                    _ => files.push(join(&folder.real, name)),
                }
            }
        }
        self.save(disk);
        (files, folders)
    }

    /// The file is for trees too large for a quick walk, and the event loop does not wait for it.
    fn saved_for(&self, disk: &Disk) -> Option<&SavedIndex> {
        self.saved.as_ref().filter(|_| disk.budget.pace == Pace::Patient && disk.is_visible())
    }

    fn load(&self, disk: &Disk) {
        let Some(saved) = self.saved_for(disk) else { return };
        self.loading.call_once(|| {
            if let Some(loaded) = saved.load::<Listings>() {
                let mut listings = self.listings();
                let newer = std::mem::replace(&mut *listings, loaded);
                listings.extend(newer);
                self.unsaved.store(0, Ordering::Relaxed);
            }
        });
    }

    fn save(&self, disk: &Disk) {
        let is_due = self.unsaved.load(Ordering::Relaxed) >= MIN_UNSAVED_FOLDERS;
        if let Some(saved) = self.saved_for(disk).filter(|_| is_due) {
            self.unsaved.store(0, Ordering::Relaxed);
            let listings = self.listings().clone();
            saved.save(&listings);
        }
    }

    fn listings(&self) -> MutexGuard<'_, Listings> {
        held(&self.listings)
    }

    fn listing(&self, folder: &Location, disk: &Disk, is_candidate: &dyn Fn(&str) -> bool) -> Arc<FolderListing> {
        let stamp = Stamp::of(&disk.origin(&folder.real));
        if let Some(listing) =
            self.listings().get(&folder.written).filter(|listing| Stamp::unchanged(listing.stamp, stamp))
        {
            return Arc::clone(listing);
        }
        let mut entries = disk.entries(&folder.real);
        let is_projects = |(name, _): &(String, Kind)| lists(PROJECT_MARKS, name) || is_dotenv(name);
        if AMBIGUOUS_FOLDERS.contains(&file_name(&folder.written)) && !entries.iter().any(is_projects) {
            entries.clear();
        }
        entries.retain(|(name, kind)| match kind {
            Kind::Folder => !DEPENDENCY_FOLDERS.contains(&name.as_str()),
            Kind::File => folder.forms().any(|folder| is_candidate(&join(folder, name))),
            _ => *kind == Kind::Link,
        });
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        entries.shrink_to_fit();
        let listing = Arc::new(FolderListing { stamp, entries });
        let mut listings = self.listings();
        // A listing that the budget cut short is not the folder's.
        if !disk.budget.is_spent() && (listings.len() < MAX_FOLDERS || listings.contains_key(&folder.written)) {
            listings.insert(folder.written.clone(), Arc::clone(&listing));
            self.unsaved.fetch_add(1, Ordering::Relaxed);
        }
        listing
    }
}
