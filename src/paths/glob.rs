//! Filename expansion against the disk.

use std::cell::Cell;

use super::{Disk, Follow, Kind, Location, Pattern, Selection, Test};
use crate::support::budget::Cost;

/// A glob that gives more paths, or looks at more names, is judged as a [`Selection`] instead.
const MAX_MATCHES: usize = 2_000;
const MAX_ENTRIES: usize = 5_000;

/// What a glob takes, under the folder that it starts with.
pub fn glob_selection(source: &str, with_hidden: bool) -> Selection {
    let names: Vec<_> = source.trim_end_matches('/').split('/').collect();
    let (fixed, magic) = names.split_at(names.iter().take_while(|name| !Pattern::is_magic(name)).count());
    let folder: String = fixed.iter().map(|name| Pattern::unescape(name) + "/").collect();
    let recurses = magic.contains(&"**");
    let whole = Pattern::new(&(Pattern::escape(&folder) + &magic.join("/").replace("**/", "?(*/)")));
    let by_path = if magic.iter().all(|name| matches!(*name, "*" | "**")) { Test::True } else { Test::Path(whole) };
    // The name alone rules out most paths, for far less.
    let by_name = magic.last().map(|last| Test::Name(Pattern::new(last)));
    let by_kind = source.ends_with('/').then_some(Test::Is(Kind::Folder));
    // Which path a `..` leads to is not worked out, so any under the folder may be meant.
    let climbs = magic.contains(&"..");
    Selection {
        typed: folder,
        min_depth: if climbs { 0 } else { magic.iter().filter(|name| **name != "**").count() },
        max_depth: if recurses || climbs { usize::MAX } else { magic.len() },
        hidden: with_hidden || magic.iter().any(|name| name.starts_with(['.', '\\'])),
        follows_links: !recurses,
        tests: vec![Test::taking(by_name.into_iter().chain(by_kind).chain((!climbs).then_some(by_path)))],
        ..Selection::default()
    }
}

/// The paths that `source` matches, spelled as the shell would pass them on. `**` recurses, as it does in zsh.
/// `None` if the glob is too wide to spell out.
pub fn expand_glob(disk: &Disk, cwd: &Location, source: &str, with_hidden: bool) -> Option<Vec<String>> {
    let seen = Cell::new(0);
    // Each candidate is empty or ends in a slash until the last name has been added.
    let mut found = vec![String::new()];
    let mut names = source.split('/').peekable();
    let mut unchecked = false;
    while let Some(name) = names.next() {
        let slash = if names.peek().is_some() { "/" } else { "" };
        let shows_hidden = with_hidden || name.starts_with('.') || name.starts_with("\\.");
        let visible = |folder: &str| {
            if seen.get() > MAX_ENTRIES {
                return Vec::new();
            }
            disk.budget.spend_on_bytes(4 * folder.len());
            let real = disk.locate(cwd, folder, Follow::All).real;
            let mut entries = disk.entries(&real);
            entries.extend(disk.planned_entries(&real));
            // Opening a folder is as much work as a few of its names.
            seen.update(|seen| seen + 4 + entries.len());
            if seen.get() > MAX_ENTRIES || !disk.budget.pay(Cost::Entry, 4 + entries.len()) {
                return Vec::new();
            }
            entries.retain(|(entry, _)| shows_hidden || !entry.starts_with('.'));
            entries
        };
        unchecked = !Pattern::is_magic(name);
        if unchecked {
            let literal = Pattern::unescape(name) + slash;
            disk.budget.spend(found.len());
            found.iter_mut().for_each(|path| path.push_str(&literal));
        } else if name == "**" && !slash.is_empty() {
            let mut walked = 0;
            while let Some(folder) = found.get(walked).cloned() {
                let folders = visible(&folder).into_iter().filter(|(_, kind)| *kind == Kind::Folder);
                found.extend(folders.map(|(entry, _)| format!("{folder}{entry}/")));
                walked += 1;
            }
        } else {
            let pattern = Pattern::new(name);
            let matches = |folder: &String| {
                let fits = |(entry, kind): &(String, Kind)| {
                    let paid = disk.budget.spend_on_bytes(folder.len());
                    paid && (slash.is_empty() || *kind != Kind::File) && pattern.matches_within(entry, &disk.budget)
                };
                visible(folder)
                    .into_iter()
                    .filter(fits)
                    .map(|(entry, _)| format!("{folder}{entry}{slash}"))
                    .collect::<Vec<_>>()
            };
            found = found.iter().flat_map(matches).collect();
        }
        if disk.budget.is_spent() {
            return Some(Vec::new());
        }
        if seen.get() > MAX_ENTRIES {
            return None;
        }
    }
    if unchecked {
        found.retain(|path| disk.locate(cwd, path, Follow::NotLast).exists());
    }
    found.sort_unstable();
    found.dedup();
    Some(found).filter(|found| found.len() <= MAX_MATCHES)
}
