//! One repository's commits, refs and stashes, as the steps so far leave them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::work::{Content, Layer, Work};
use crate::git::{HeadRef, History, ObjectId, Reading, Repository, STASH, Unreadable};

pub struct Lineage<'t> {
    pub history: History<'t>,
    /// What each commit that the call makes takes in.
    pub commits: FxHashMap<ObjectId, Vec<Work>>,
    /// The latest first.
    stashes: Option<Vec<Stash>>,
    /// A branch has moved by a number of commits that is not known.
    pub is_blurred: bool,
    /// A step could not be followed.
    pub is_lost: bool,
}

#[derive(Clone)]
pub enum Stash {
    Stored(ObjectId),
    Planned(Vec<Work>),
}

impl<'t> Lineage<'t> {
    pub fn new(repository: Rc<Repository<'t>>) -> Self {
        let history = History::new(repository);
        Self { history, commits: FxHashMap::default(), stashes: None, is_blurred: false, is_lost: false }
    }

    pub fn stashes(&mut self) -> Reading<&mut Vec<Stash>> {
        if self.stashes.is_none() {
            let refs = self.history.repository.refs();
            let mut ids: Vec<_> = refs.log(STASH)?.into_iter().map(|line| line.to).collect();
            ids.extend(refs.get(STASH)?.filter(|_| ids.is_empty()));
            self.stashes = Some(ids.into_iter().map(Stash::Stored).collect());
        }
        Ok(self.stashes.get_or_insert_default())
    }

    pub fn resolve(&self, revision: &str, head: &HeadRef) -> Reading<ObjectId> {
        if self.is_blurred && revision.contains(['~', '^']) {
            return Err(Unreadable::Missing);
        }
        self.history.resolve(revision, head)
    }

    /// The work in a stash. A stored one is a commit of the files; its parents are `HEAD`, the index and the untracked.
    pub fn work_in(&self, stash: &Stash) -> Reading<Vec<Work>> {
        let id = match stash {
            Stash::Planned(work) => return Ok(work.clone()),
            Stash::Stored(id) => *id,
        };
        let parents = self.history.commit(id)?.parents;
        let (base, staged, untracked) = (parents.first().copied(), parents.get(1).copied(), parents.get(2).copied());
        let mut work = self.changes(base, Some(id), Layer::Edited)?;
        work.extend(self.changes(base, staged.or(base), Layer::Staged)?);
        work.extend(self.changes(None, untracked, Layer::Untracked)?);
        Ok(work)
    }

    /// The work in a commit.
    pub fn work_of(&self, commit: ObjectId) -> Reading<Vec<Work>> {
        match self.commits.get(&commit) {
            Some(work) => Ok(work.clone()),
            None => self.changes(self.history.commit(commit)?.parents.first().copied(), Some(commit), Layer::Staged),
        }
    }

    pub fn tree_of(&self, commit: Option<ObjectId>) -> Reading<Option<ObjectId>> {
        commit.map(|id| Ok(self.history.commit(id)?.tree)).transpose()
    }

    fn changes(&self, old: Option<ObjectId>, new: Option<ObjectId>, layer: Layer) -> Reading<Vec<Work>> {
        let changes = self.history.repository.diff(self.tree_of(old)?, self.tree_of(new)?)?.into_iter();
        let content = |new: Option<crate::git::Blob>| new.map_or(Content::Absent, |blob| Content::Blob(blob.id));
        Ok(changes.map(|change| Work { path: change.path, layer, content: content(change.new) }).collect())
    }
}
