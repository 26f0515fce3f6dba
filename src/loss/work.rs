//! The uncommitted work in a work tree, and whose it is.

use std::cell::OnceCell;
use std::rc::Rc;

use super::is_all_own;
use super::regenerable::is_regenerable;
use crate::git::{self, Difference, ObjectId, Reading, Repository};
use crate::model::git::{GitStanding, Sweep};
use crate::paths::{self, Kind, Location};
use crate::workspace::Trace;

/// One version of one path that no commit has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    /// Relative to the top.
    pub path: String,
    pub layer: Layer,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Staged,
    Edited,
    /// Edited, though git has been told to assume that it is not.
    Concealed,
    Conflict,
    Untracked,
    /// An untracked folder that is empty, or cannot be listed.
    Hollow,
    Ignored,
    /// An untracked or ignored folder with a repository of its own.
    Nested,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// What is at this real path before the call.
    File(String),
    Blob(ObjectId),
    /// The change is a delete or one of permissions, and to take that back loses no work.
    Absent,
}

impl Layer {
    pub fn sweep(self) -> Sweep {
        match self {
            Self::Staged | Self::Edited | Self::Concealed | Self::Conflict => Sweep::Tracked,
            Self::Untracked | Self::Hollow | Self::Nested => Sweep::Untracked,
            Self::Ignored => Sweep::Ignored,
        }
    }

    pub fn standing(self) -> GitStanding {
        match self.sweep() {
            Sweep::Tracked => GitStanding::Edited,
            Sweep::Untracked => GitStanding::Untracked,
            Sweep::Ignored => GitStanding::Ignored,
        }
    }

    /// Whether `git add` and `git stash` take its content when they reach this far.
    pub fn is_saved_by(self, reach: Sweep) -> bool {
        self.sweep() <= reach && !matches!(self, Self::Concealed | Self::Hollow | Self::Nested)
    }
}

/// A work tree as it is before the call. Each part is looked at once, however often the call is replayed.
pub struct WorkSurvey<'t> {
    pub repository: Rc<Repository<'t>>,
    pub trace: &'t Trace<'t>,
    tracked: OnceCell<Reading<Vec<Work>>>,
    strays: OnceCell<Reading<Vec<Work>>>,
}

impl<'t> WorkSurvey<'t> {
    pub fn new(repository: Repository<'t>, trace: &'t Trace<'t>) -> Self {
        Self { repository: repository.into(), trace, tracked: OnceCell::new(), strays: OnceCell::new() }
    }

    fn on_disk(&self, path: String, layer: Layer) -> Work {
        Work { content: Content::File(paths::join(&self.repository.top, &path)), path, layer }
    }

    pub fn tracked(&self) -> Reading<Vec<Work>> {
        let describe = |(path, difference)| match difference {
            Difference::Staged(blob) => Work { path, layer: Layer::Staged, content: Content::Blob(blob.id) },
            Difference::Removed => Work { path, layer: Layer::Staged, content: Content::Absent },
            Difference::Deleted => Work { path, layer: Layer::Edited, content: Content::Absent },
            Difference::Restricted => Work { path, layer: Layer::Concealed, content: Content::Absent },
            Difference::Edited => self.on_disk(path, Layer::Edited),
            Difference::Concealed => self.on_disk(path, Layer::Concealed),
            Difference::Conflict => self.on_disk(path, Layer::Conflict),
        };
        self.tracked
            .get_or_init(|| Ok(git::changes(&self.repository, |_| true)?.into_iter().map(describe).collect()))
            .clone()
    }

    pub fn strays(&self) -> Reading<Vec<Work>> {
        let describe = |stray: git::Stray| match (stray.is_repository, stray.is_ignored) {
            (true, _) => self.on_disk(stray.path, Layer::Nested),
            (false, true) => self.on_disk(stray.path, Layer::Ignored),
            (false, false) if stray.kind == Kind::Folder => self.on_disk(stray.path, Layer::Hollow),
            (false, false) => self.on_disk(stray.path, Layer::Untracked),
        };
        let ignores = self.trace.workspace.ignores(&self.trace.disk);
        let look = || Ok(git::strays(&self.repository, ignores, |_| true)?.into_iter().map(describe).collect());
        self.strays.get_or_init(look).clone()
    }

    pub fn is_regenerable(&self, work: &Work) -> bool {
        let (Content::File(path), disk) = (&work.content, &self.trace.disk) else { return false };
        let location = Location { kind: disk.kind(path), ..Location::unseen(path.clone()) };
        work.layer.sweep() > Sweep::Tracked
            && is_regenerable(self.trace.workspace.ignores(disk), &self.repository.top, &location)
    }

    /// Whether it would be a loss if `work` gave way to the blob `successor`, or to nothing.
    pub fn is_precious(&self, work: &Work, successor: Option<ObjectId>) -> bool {
        let (trace, repository) = (self.trace, &*self.repository);
        if trace.workspace.is_temp(&repository.top) && trace.is_agents_own(&paths::join(&repository.top, ".git")) {
            return false;
        }
        match &work.content {
            Content::Absent => false,
            Content::Blob(id) => {
                let is_moot = successor == Some(*id) && successor != committed_id(repository, &work.path);
                !is_moot && !is_own_version(trace, repository, &work.path, *id, successor)
            }
            Content::File(path) => {
                let is_stray = work.layer.sweep() > Sweep::Tracked;
                let is_spare = match trace.disk.kind(path) {
                    Kind::Folder => is_all_own(trace, path) || trace.disk.is_empty(path),
                    _ => self.is_spare_file(path, successor, is_stray),
                };
                !is_spare
            }
        }
    }

    fn is_spare_file(&self, path: &str, successor: Option<ObjectId>, is_stray: bool) -> bool {
        let (trace, repository) = (self.trace, &*self.repository);
        let Ok(relative) = repository.relative(path) else { return false };
        // An edited file with the content that the index has differs in its mode, and that is its edit.
        let staged = repository.index().ok().and_then(|index| index.get(relative)).map(|entry| entry.blob.id);
        let same = successor.filter(|&id| is_stray || Some(id) != staged);
        same.is_some_and(|id| repository.is_checkout_of(relative, id) == Ok(true))
            || is_own_file(trace, repository, path, successor)
    }
}

fn committed_id(repository: &Repository<'_>, relative: &str) -> Option<ObjectId> {
    repository.committed(relative).ok().flatten().map(|blob| blob.id)
}

/// Whether a file is as the session left it, and holds nothing but its changes to what git has or to `successor`.
fn is_own_file(trace: &Trace<'_>, repository: &Repository<'_>, path: &str, successor: Option<ObjectId>) -> bool {
    let Ok(relative) = repository.relative(path) else { return false };
    trace.memory.has_versions(path)
        && repository.stored_id(relative).is_ok_and(|id| is_own_version(trace, repository, relative, id, successor))
}

fn is_own_version(
    trace: &Trace<'_>,
    repository: &Repository<'_>,
    relative: &str,
    id: ObjectId,
    successor: Option<ObjectId>,
) -> bool {
    trace.memory.version(&paths::join(&repository.top, relative), id).is_some_and(|version| {
        version.base.is_none() || version.base == successor || version.base == committed_id(repository, relative)
    })
}
