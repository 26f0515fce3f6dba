//! The one reader of `.git`. It runs nothing.

use crate::paths::{self, Disk, Kind, Style};

/// A work tree, and where git keeps what it knows of it.
pub struct Repository<'a> {
    pub top: &'a str,
    disk: &'a Disk,
}

impl<'a> Repository<'a> {
    /// The repository whose work tree holds this real path.
    pub fn holding(path: &'a str, disk: &'a Disk) -> Option<Self> {
        paths::work_tree_of(path, disk).map(|top| Self { top, disk })
    }

    pub fn dot_git(&self) -> String {
        paths::join(self.top, ".git")
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.pointed_at().is_some_and(|folder| folder.contains("/worktrees/"))
    }

    pub fn current_branch(&self) -> Option<String> {
        let head = self.read(&paths::join(&self.pointed_at().unwrap_or_else(|| self.dot_git()), "HEAD"))?;
        Some(head.strip_prefix("ref: refs/heads/")?.trim().to_owned())
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.disk.kind(&Style::HOST.fold(&self.dot_git(), &format!("refs/heads/{name}"))) == Kind::File
    }

    /// In a linked worktree or a submodule, `.git` is a file that names the real folder.
    fn pointed_at(&self) -> Option<String> {
        Some(Style::HOST.fold(self.top, self.read(&self.dot_git())?.strip_prefix("gitdir:")?.trim()))
    }

    fn read(&self, path: &str) -> Option<String> {
        paths::read_text(path, &self.disk.budget)
    }
}
