//! Filename expansion against the disk.

use super::{Disk, Follow, Kind, Location, Pattern};

/// The paths that `source` matches, spelled as the shell would pass them on. `**` recurses, as it does in zsh.
pub fn expand_glob(disk: &Disk, cwd: &Location, source: &str, with_hidden: bool) -> Vec<String> {
    // Each candidate is empty or ends in a slash until the last name has been added.
    let mut found = vec![String::new()];
    let mut names = source.split('/').peekable();
    let mut unchecked = false;
    while let Some(name) = names.next() {
        let slash = if names.peek().is_some() { "/" } else { "" };
        let shows_hidden = with_hidden || name.starts_with('.') || name.starts_with("\\.");
        let visible = |folder: &str| {
            disk.budget.spend_on_bytes(4 * folder.len());
            let real = disk.locate(cwd, folder, Follow::All).real;
            let mut entries = disk.entries(&real);
            entries.extend(disk.planned_entries(&real));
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
                    let paid = disk.budget.spend_on_bytes(name.len() * entry.len() / 4 + folder.len());
                    paid && (slash.is_empty() || *kind != Kind::File) && pattern.matches(entry)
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
            return Vec::new();
        }
    }
    if unchecked {
        found.retain(|path| disk.locate(cwd, path, Follow::NotLast).exists());
    }
    found.sort_unstable();
    found.dedup();
    found
}
