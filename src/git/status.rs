//! The tracked files that differ from the last commit, as `git status` would list them.

use std::fs::{self, Metadata};

use super::index::{GitIndex, IndexEntry};
use super::{Blob, BlobMode, ObjectId, Reading, Repository, Unreadable, files, optional, trees};
use crate::paths;

/// How a relative path differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// The index has this, and the last commit something else or nothing.
    Staged(Blob),
    /// The index lacks a file that the last commit has.
    Removed,
    /// The file is not what the index has, or cannot be compared with it.
    Edited,
    /// The same, but git has been told to assume that it is, so that no stash or commit takes the edit.
    Concealed,
    /// Only its permissions are its own. Git does not list it, but a hard reset writes it anew, and so opens it to all.
    Restricted,
    /// The file is gone from the work tree.
    Deleted,
    /// A merge has left the file in conflict.
    Conflict,
}

/// The differences among the relative paths that are `wanted`. A submodule's own changes are not among them.
pub fn changes(repository: &Repository<'_>, wanted: impl Fn(&str) -> bool) -> Reading<Vec<(String, Difference)>> {
    let mut found = staged(repository, repository.index()?)?;
    found.retain(|(path, _)| wanted(path));
    found.extend(unstaged_changes(repository, wanted)?);
    Ok(found)
}

/// Those of them that are between the index and the work tree, for which no commit is read.
pub fn unstaged_changes(
    repository: &Repository<'_>,
    wanted: impl Fn(&str) -> bool,
) -> Reading<Vec<(String, Difference)>> {
    let (index, mut found) = (repository.index()?, Vec::new());
    let mut path = paths::join(&repository.top, "");
    let start = path.len();
    for entry in index.entries.iter().filter(|entry| !entry.is_skipped && wanted(&entry.path)) {
        files::pay(&repository.disk.budget, 2)?;
        path.replace_range(start.., &entry.path);
        found.extend(compare(repository, index, entry, &path).map(|difference| (entry.path.clone(), difference)));
    }
    found.dedup();
    files::pay(&repository.disk.budget, 0).map(|()| found)
}

/// Only the differences between the index and the last commit.
pub fn staged(repository: &Repository<'_>, index: &GitIndex) -> Reading<Vec<(String, Difference)>> {
    let (objects, mut found) = (repository.objects()?, Vec::new());
    let mut room = objects.room();
    let mut is_committed = vec![false; index.entries.len()];
    let mut pending: Vec<(String, ObjectId)> =
        Vec::from_iter(repository.head_tree()?.map(|tree| (String::new(), tree)));
    while let Some((folder, tree)) = pending.pop() {
        let sparse = index.get(&paths::join(&folder, "")).map(|entry| &entry.blob.id);
        if sparse.or_else(|| index.trees.get(&folder)) == Some(&tree) {
            is_committed.get_mut(index.under(&folder)).unwrap_or_default().fill(true);
            continue;
        }
        for (name, blob) in trees::list(objects, Some(tree).filter(|_| sparse.is_none()))? {
            let path = paths::join(&folder, &name);
            room.take(path.len())?;
            match index.entries.binary_search_by(|entry| entry.path.cmp(&path)) {
                _ if blob.mode == BlobMode::Tree => pending.push((path, blob.id)),
                Ok(position) => {
                    let both = is_committed.get_mut(position).zip(index.entries.get(position));
                    both.into_iter().for_each(|(is_committed, entry)| *is_committed = entry.blob == blob);
                }
                Err(_) => found.push((path, Difference::Removed)),
            }
        }
    }
    for (entry, is_committed) in index.entries.iter().zip(is_committed) {
        if !is_committed && !entry.in_conflict && !entry.is_intended {
            found.push((entry.path.clone(), Difference::Staged(entry.blob)));
        }
    }
    Ok(found)
}

fn compare(repository: &Repository<'_>, index: &GitIndex, entry: &IndexEntry, path: &str) -> Option<Difference> {
    let edited = if entry.is_assumed { Difference::Concealed } else { Difference::Edited };
    let file = match optional(fs::symlink_metadata(path).map_err(Unreadable::from)) {
        _ if entry.in_conflict => return Some(Difference::Conflict),
        Ok(Some(file)) => file,
        // A name that is not UTF-8 is looked for under another.
        Ok(None) if !path.contains(char::REPLACEMENT_CHARACTER) => return Some(Difference::Deleted),
        _ => return Some(edited),
    };
    if file.is_dir() {
        return (entry.blob.mode != BlobMode::Submodule).then_some(Difference::Deleted);
    }
    if entry.is_intended || !has_mode(repository, &file, entry.blob.mode) {
        Some(edited)
    } else if index.vouches_for(entry, &file) {
        None
    } else if repository.is_checkout_of(&entry.path, entry.blob.id) == Ok(true) {
        is_restricted(&file).then_some(Difference::Restricted)
    } else {
        Some(edited)
    }
}

/// Whether its owner may not write it, or others may not read it.
#[cfg(unix)]
fn is_restricted(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o244 != 0o244
}

#[cfg(not(unix))]
fn is_restricted(file: &Metadata) -> bool {
    file.permissions().readonly()
}

fn has_mode(repository: &Repository<'_>, file: &Metadata, mode: BlobMode) -> bool {
    let is_off = |key| repository.config().flag(key) == Some(false);
    #[cfg(unix)]
    let is_executable = std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0;
    #[cfg(not(unix))]
    let is_executable = mode == BlobMode::Executable;
    match mode {
        BlobMode::Link => file.is_symlink() || is_off("core.symlinks"),
        BlobMode::File | BlobMode::Executable => {
            file.is_file() && (is_executable == (mode == BlobMode::Executable) || is_off("core.filemode"))
        }
        BlobMode::Submodule | BlobMode::Tree => false,
    }
}
