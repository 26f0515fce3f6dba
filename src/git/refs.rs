//! Branches, tags and the other names of commits, loose and packed, and their logs.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::{ObjectId, Reading, Unreadable, files, optional};
use crate::paths::{self, Disk, Kind};

pub const STASH: &str = "refs/stash";

/// git's own limit on symbolic refs that name others.
const MAX_HOPS: usize = 5;

pub struct Refs<'a> {
    /// Holds `HEAD` and the other refs of one worktree.
    own_folder: String,
    common_folder: String,
    disk: &'a Disk,
    packed: OnceCell<Reading<BTreeMap<String, ObjectId>>>,
}

/// What `HEAD` is at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HeadRef {
    /// A ref's full name. It has no commit yet in a new repository.
    On(String),
    Detached(ObjectId),
}

/// One move of a ref.
#[derive(Clone, Debug)]
pub struct LogLine {
    pub to: ObjectId,
    pub message: String,
}

impl<'a> Refs<'a> {
    pub fn new(own_folder: String, common_folder: String, disk: &'a Disk) -> Self {
        Self { own_folder, common_folder, disk, packed: OnceCell::new() }
    }

    /// Whether git would take this for a ref's name. No such name leads out of the repository.
    pub fn is_name(name: &str) -> bool {
        let is_part = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
        name.split('/').all(is_part) && !name.contains(|next: char| next.is_control() || " ~^:?*[\\".contains(next))
    }

    fn folder_of(&self, name: &str) -> &str {
        let is_own = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"].iter().any(|start| name.starts_with(start));
        if is_own || !name.starts_with("refs/") { &self.own_folder } else { &self.common_folder }
    }

    pub fn file_of(&self, name: &str) -> String {
        paths::join(self.folder_of(name), name)
    }

    pub fn log_file_of(&self, name: &str) -> String {
        format!("{}/logs/{name}", self.folder_of(name))
    }

    fn stored(&self, name: &str) -> Reading<Option<HeadRef>> {
        if !Self::is_name(name) {
            return Ok(None);
        }
        let Some(text) = optional(files::read_text(&self.file_of(name), &self.disk.budget))? else {
            return Ok(self.packed()?.get(name).copied().map(HeadRef::Detached));
        };
        match text.strip_prefix("ref:").map(str::trim) {
            Some("refs/heads/.invalid") => Err(Unreadable::Unsupported),
            Some(target) => Ok(Some(HeadRef::On(target.to_owned()))),
            None => {
                let id = text.split_whitespace().next().and_then(ObjectId::from_hex);
                Ok(Some(HeadRef::Detached(id.ok_or(Unreadable::Malformed)?)))
            }
        }
    }

    pub fn head(&self) -> Reading<HeadRef> {
        self.stored("HEAD")?.ok_or(Unreadable::Missing)
    }

    /// What a ref with this full name stands for.
    pub fn get(&self, name: &str) -> Reading<Option<ObjectId>> {
        let mut stored = self.stored(name)?;
        for _ in 0..MAX_HOPS {
            match stored {
                Some(HeadRef::On(target)) => stored = self.stored(&target)?,
                Some(HeadRef::Detached(id)) => return Ok(Some(id)),
                None => return Ok(None),
            }
        }
        Err(Unreadable::Malformed)
    }

    fn packed(&self) -> Reading<&BTreeMap<String, ObjectId>> {
        let read = || {
            let path = paths::join(&self.common_folder, "packed-refs");
            let text = optional(files::read_text(&path, &self.disk.budget))?.unwrap_or_default();
            files::pay(&self.disk.budget, text.len() / 128)?;
            let lines = text.lines().filter_map(|line| line.split_once(' '));
            Ok(lines.filter_map(|(id, name)| Some((name.to_owned(), ObjectId::from_hex(id)?))).collect())
        };
        self.packed.get_or_init(read).as_ref().map_err(|&error| error)
    }

    /// The refs that all worktrees share. Symbolic ones and damaged ones are left out.
    pub fn all(&self) -> Reading<BTreeMap<String, ObjectId>> {
        let (mut refs, mut folders) = (self.packed()?.clone(), vec!["refs".to_owned()]);
        files::pay(&self.disk.budget, refs.len() / 8)?;
        while let Some(folder) = folders.pop() {
            for (name, kind) in self.disk.entries(&paths::join(&self.common_folder, &folder)) {
                let name = paths::join(&folder, &name);
                match (kind, self.stored(&name)) {
                    (Kind::Folder, _) => folders.push(name),
                    (_, Ok(Some(HeadRef::Detached(id)))) => _ = refs.insert(name, id),
                    _ => _ = refs.remove(&name),
                }
            }
        }
        files::pay(&self.disk.budget, 0).map(|()| refs)
    }

    /// A ref's moves, the latest first.
    pub fn log(&self, name: &str) -> Reading<Vec<LogLine>> {
        self.log_since(name, 0)
    }

    /// Those that were added once the log had this many bytes.
    pub fn log_since(&self, name: &str, bytes: u64) -> Reading<Vec<LogLine>> {
        if !Self::is_name(name) {
            return Ok(Vec::new());
        }
        let log = optional(files::read(&self.log_file_of(name), &self.disk.budget))?.unwrap_or_default();
        let added = usize::try_from(bytes).ok().and_then(|start| log.get(start..)).unwrap_or_default();
        let parse = |line: &str| {
            let to = line.split(' ').nth(1).and_then(ObjectId::from_hex).ok_or(Unreadable::Malformed)?;
            Ok(LogLine { to, message: line.split_once('\t').unwrap_or_default().1.to_owned() })
        };
        String::from_utf8_lossy(added).lines().rev().map(parse).collect()
    }
}
