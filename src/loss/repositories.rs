//! The repositories of many files, each opened once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::git::Repository;
use crate::paths::{self, Disk};
use crate::workspace::Workspace;

pub struct Repositories<'a> {
    pub workspace: &'a Workspace,
    pub disk: &'a Disk,
    by_folder: RefCell<FxHashMap<String, Option<Rc<Repository<'a>>>>>,
}

impl<'a> Repositories<'a> {
    pub fn new(workspace: &'a Workspace, disk: &'a Disk) -> Self {
        Self { workspace, disk, by_folder: RefCell::default() }
    }

    /// The one that a file with this real path is in.
    pub fn holding(&self, file: &str) -> Option<Rc<Repository<'a>>> {
        let (folder, mut known) = (paths::parent(file)?, self.by_folder.borrow_mut());
        if let Some(found) = known.get(folder) {
            return found.clone();
        }
        let open = |top: &str| self.workspace.repository(top, self.disk).map(Rc::new);
        let found = paths::work_tree_of(folder, self.disk)
            .and_then(|top| known.entry(top.to_owned()).or_insert_with(|| open(top)).clone());
        known.insert(folder.to_owned(), found.clone());
        found
    }
}
