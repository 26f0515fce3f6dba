//! The files of a commit.

use std::collections::BTreeMap;

use super::files::Bytes;
use super::objects::Objects;
use super::{ObjectId, Reading, Unreadable};
use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlobMode {
    File,
    Executable,
    Link,
    Submodule,
    Tree,
}

/// What a tree or the index has under a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob {
    pub id: ObjectId,
    pub mode: BlobMode,
}

/// A file that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeChange {
    pub path: String,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

impl BlobMode {
    pub(super) fn from_bits(bits: i64) -> Reading<Self> {
        match bits >> 12 {
            0o10 if bits & 0o100 != 0 => Ok(Self::Executable),
            0o10 => Ok(Self::File),
            0o12 => Ok(Self::Link),
            0o16 => Ok(Self::Submodule),
            0o04 => Ok(Self::Tree),
            _ => Err(Unreadable::Malformed),
        }
    }
}

pub type Listing = BTreeMap<String, Blob>;

/// A tree's own entries; none for no tree.
pub fn list(objects: &Objects<'_>, tree: Option<ObjectId>) -> Reading<Listing> {
    let Some(tree) = tree else { return Ok(Listing::new()) };
    let content = objects.content(tree, "tree")?;
    let (mut rest, mut entries, mut room) = (Bytes(&content), Vec::new(), objects.room());
    while !rest.0.is_empty() {
        let mode = BlobMode::from_bits(rest.number(8, b' ')?)?;
        let name = String::from_utf8_lossy(rest.until(0)?).into_owned();
        room.take(name.len())?;
        entries.push((name, Blob { mode, id: rest.id(objects.algorithm.length())? }));
    }
    Ok(entries.into_iter().collect())
}

/// The files that differ between two trees, either of which may be absent.
pub fn diff(objects: &Objects<'_>, old: Option<ObjectId>, new: Option<ObjectId>) -> Reading<Vec<TreeChange>> {
    let (mut changes, mut pending) = (Vec::new(), vec![(String::new(), old, new)]);
    let mut room = objects.room();
    while let Some((folder, old, new)) = pending.pop() {
        if old == new {
            continue;
        }
        let (old, new) = (list(objects, old)?, list(objects, new)?);
        for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
            let sides = [old.get(name).copied(), new.get(name).copied()];
            let [old_tree, new_tree] =
                sides.map(|side| side.filter(|blob| blob.mode == BlobMode::Tree).map(|tree| tree.id));
            let [old, new] = sides.map(|side| side.filter(|blob| blob.mode != BlobMode::Tree));
            if old_tree != new_tree || old != new {
                room.take(size_of::<TreeChange>() + folder.len() + name.len())?;
            }
            if old_tree != new_tree {
                pending.push((paths::join(&folder, name), old_tree, new_tree));
            }
            if old != new {
                changes.push(TreeChange { path: paths::join(&folder, name), old, new });
            }
        }
    }
    Ok(changes)
}
