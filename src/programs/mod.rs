//! What programs do with their arguments, as data.
//!
//! To teach hookwall a program, add an entry to its family in `tables/`; `machinery/table.rs` has the vocabulary.

mod deeds;
mod machinery;
mod tables;
mod tasks;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use machinery::call::{Call, Child, Launch, Place, Shell};
pub use machinery::options::Arguments;
pub use machinery::patching::apply_patch;
pub use machinery::verbs::matches_command;
pub use machinery::wording::destroys_hosted;
pub use tables::databases::rule_for;
pub use tables::git::{note_worktree_dropped, note_written_from_git};
pub use tables::grep::{ripgrep_selection, searched};
pub use tables::network::REMOTE_HOME;
pub use tables::requests::Request;
pub use tables::windows::files::{is_cmd_builtin, run_cmd_builtin};
pub use tables::windows::matches as windows_matches;
pub use tables::windows::shells::shell_of_file;

use crate::model::text::Text;
use crate::paths;
use machinery::table::{self, Program};
use machinery::{roles, unlisted};
use tables::{FAMILIES, interpreters};

static BY_NAME: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| {
    let entries = FAMILIES.iter().copied().flatten();
    entries.flat_map(|program| program.names.split_ascii_whitespace().map(move |name| (name, program))).collect()
});

/// The name that a program goes by, whatever path, case or package version it was given with.
pub fn name_of(command: &str) -> String {
    // `=rm` is zsh's way to say `$(which rm)`.
    let name = paths::file_name(command).rsplit('\\').next().unwrap_or_default().trim_start_matches('=');
    let name = name.split('@').next().unwrap_or_default().to_ascii_lowercase();
    let stem = [".exe", ".cmd", ".bat", ".com", ".ps1"].into_iter().find_map(|ending| name.strip_suffix(ending));
    stem.map(str::to_owned).unwrap_or(name)
}

fn lookup(name: &str) -> Option<&'static Program> {
    let unversioned = || name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    // Homebrew installs GNU's programs with a `g` in front.
    let gnu = || BY_NAME.get(name.strip_prefix('g')?).filter(|program| program.style == table::OptionStyle::Gnu);
    let filesystem = || BY_NAME.get(name.split_once(['.', '_']).filter(|(tool, _)| tool.ends_with("fs"))?.0);
    BY_NAME
        .get(name)
        .or_else(|| BY_NAME.get(unversioned()))
        .or_else(gnu)
        .or_else(filesystem)
        .copied()
        .or_else(|| tables::windows::cmdlets::for_hosted_resource(name))
}

/// Works out what running `command` with `arguments` does.
pub fn run(call: &mut Call<'_, '_>, command: &Text, mut arguments: Vec<Text>) {
    let listed = lookup(if command.starts_with("/etc/init.d/") { "init.d" } else { &call.name });
    let platform = call.shell.disk().platform;
    // Windows' own programs know a drive when they see one.
    if listed.is_none_or(|entry| entry.respell.is_none()) && call.name != "cmd" {
        for word in &mut arguments {
            word.known = platform.without_drive_letter(word).unwrap_or_else(|| std::mem::take(&mut word.known));
        }
    }
    if command.contains('/') && interpreters::run_file(call, command, &arguments, listed.is_some()) {
        return;
    }
    let entry = match listed {
        Some(entry) => entry,
        None if command.is_unknown() && call.trace().setting.established => &unlisted::AUTHORS_CHOICE,
        None => unlisted::entry_for(command),
    };
    roles::apply(entry, call, arguments);
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_has_two_entries() {
        let mut seen = std::collections::HashSet::new();
        for name in super::FAMILIES.iter().copied().flatten().flat_map(|program| program.names.split_ascii_whitespace())
        {
            assert!(seen.insert(name), "{name}");
        }
    }
}
