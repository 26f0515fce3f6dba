//! What the agent has done to files.

use std::collections::BTreeMap;

use crate::paths;
use crate::support::recent::Recent;

const MAX_PATHS: usize = 2048;
const MAX_WORKTREES: usize = 64;

/// A fact about a real path that holds once a call has succeeded. They are learnt in the order of the variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    /// It was absent before.
    Created(String),
    Changed(String),
    /// Something that was there before has been moved here.
    Received(String),
    Worktree(String),
    /// A `package.json` about to be changed, with its scripts as they are now.
    Scripts(String, BTreeMap<String, String>),
}

#[derive(Clone, Debug, Default)]
pub struct FileMemory {
    created: Recent<String, (), MAX_PATHS>,
    changed: Recent<String, (), MAX_PATHS>,
    worktrees: Recent<String, (), MAX_WORKTREES>,
    original_scripts: Recent<String, BTreeMap<String, String>, MAX_WORKTREES>,
}

impl FileMemory {
    pub fn learn(&mut self, note: Note) {
        match note {
            Note::Created(path) => self.created.insert(path, ()),
            Note::Changed(path) => self.changed.insert(path, ()),
            Note::Received(path) => paths::ancestors(&path).for_each(|folder| _ = self.created.remove(folder)),
            Note::Worktree(path) => self.worktrees.insert(path, ()),
            Note::Scripts(path, scripts) if self.original_scripts.get(&path).is_none() => {
                self.original_scripts.insert(path, scripts)
            }
            Note::Scripts(..) => {}
        }
    }

    /// Whether the agent made `path`, or a folder that holds it.
    pub fn created(&self, path: &str) -> bool {
        paths::ancestors(path).any(|above| self.created.get(above).is_some())
    }

    pub fn changed(&self, path: &str) -> bool {
        self.changed.get(path).is_some()
    }

    pub fn worktrees(&self) -> impl Iterator<Item = &str> {
        self.worktrees.iter().map(|(path, ())| path.as_str())
    }

    pub fn has_changed_scripts(&self) -> bool {
        self.original_scripts.iter().next().is_some()
    }

    /// The scripts that a `package.json` had before the agent first changed it.
    pub fn original_scripts(&self, path: &str) -> Option<&BTreeMap<String, String>> {
        self.original_scripts.get(path)
    }
}

/// The `scripts` of a `package.json`.
pub fn package_scripts(text: &str) -> BTreeMap<String, String> {
    #[derive(serde::Deserialize)]
    struct Package {
        scripts: BTreeMap<String, String>,
    }
    serde_json::from_str::<Package>(text).map(|package| package.scripts).unwrap_or_default()
}
