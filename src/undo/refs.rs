//! Putting back branches, stashes and the index, by git's own protocol of lock files.

use std::fs::{self, File};
use std::io::Write;
use std::time::SystemTime;

use super::UndoError;
use super::record::{IndexState, RepositoryState};
use super::restore::check_folders;
use crate::git::{HeadRef, ObjectId, Refs, Repository, STASH};
use crate::paths;

/// Whether a ref is not as it was. One that cannot be read is left alone.
pub fn has_moved(repository: &Repository<'_>, name: &str, was: Option<ObjectId>) -> bool {
    let refs = repository.refs();
    match (name, refs.head(), was) {
        (STASH, _, Some(id)) => refs.log(STASH).is_ok_and(|log| log.iter().all(|line| line.to != id)),
        // Since then a branch has been checked out, which is not for an undo to leave or to delete.
        ("HEAD", Ok(HeadRef::On(_)), _) => false,
        (_, Ok(HeadRef::On(current)), None) if current == name => false,
        _ => Refs::is_name(name) && refs.get(name).is_ok_and(|now| now != was),
    }
}

pub fn moved_refs<'s>(repository: &Repository<'_>, state: &'s RepositoryState) -> Vec<&'s (String, Option<ObjectId>)> {
    state.refs.iter().filter(|(name, was)| has_moved(repository, name, *was)).collect()
}

pub fn put_back(repository: &Repository<'_>, name: &str, was: Option<ObjectId>) -> Result<(), UndoError> {
    let (refs, file) = (repository.refs(), repository.refs().file_of(name));
    check_folders(&file)?;
    let Some(id) = was else { return Ok(fs::remove_file(&file)?) };
    repository.objects().and_then(|objects| objects.commit(id)).map_err(|_| UndoError::GoneFromGit)?;
    let now = refs.get(name).ok().flatten().map_or_else(|| "0".repeat(2 * id.as_bytes().len()), |now| now.to_string());
    let (lock, log) = (format!("{file}.lock"), refs.log_file_of(name));
    // The log is appended to, so it must be no link itself.
    check_folders(&log)
        .and_then(|()| if fs::read_link(&log).is_ok() { Err(UndoError::Diverted(log.clone())) } else { Ok(()) })?;
    [&file, &log].into_iter().filter_map(|path| paths::parent(path)).try_for_each(fs::create_dir_all)?;
    let mut locked = File::create_new(&lock)?;
    let mut write = || {
        // The log is what lists a stash, and what keeps a branch's later commits from being cleared away.
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let line = format!("{now} {id} hookwall <> {seconds} +0000\tput back by hookwall undo\n");
        File::options().append(true).create(true).open(&log)?.write_all(line.as_bytes())?;
        writeln!(locked, "{id}")?;
        fs::rename(&lock, &file)
    };
    Ok(write().inspect_err(|_| _ = fs::remove_file(&lock))?)
}

/// Whether the index would mean now what it meant then.
pub fn still_fits(repository: &Repository<'_>, index: &IndexState) -> bool {
    let has = |id: &ObjectId| repository.objects().is_ok_and(|objects| objects.content(*id, "blob").is_ok());
    // A split index needs a shared one, which git may have cleared away since.
    repository.refs().get("HEAD") == Ok(index.head)
        && repository.config().flag("core.splitindex") != Some(true)
        && fs::symlink_metadata(repository.own_path("index.lock")).is_err()
        && index.staged.iter().all(has)
}
