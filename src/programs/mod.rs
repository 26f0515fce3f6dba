//! What programs do with their arguments, as data. One file a family.
//!
//! To teach hookwall a program, add an entry to its family's table; `table.rs` has the vocabulary.

mod archives;
mod awk;
mod call;
mod cloud;
mod clusters;
mod containers;
mod copying;
mod databases;
mod files;
mod find;
mod forges;
mod git;
mod grep;
mod interpreters;
mod languages;
mod network;
mod options;
mod packages;
mod roles;
mod sed;
mod system;
mod table;
mod text;
mod unlisted;
mod verbs;
mod wrappers;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use call::{Call, Child, Launch, Place, Shell};
pub use databases::rule_for;
pub use grep::ripgrep_selection;
pub use network::REMOTE_HOME;
pub use options::Arguments;
pub use verbs::matches_command;

use crate::paths;
use crate::text::Text;
use table::Program;

static BY_NAME: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| {
    let entries = FAMILIES.iter().copied().flatten();
    entries.flat_map(|program| program.names.split_ascii_whitespace().map(move |name| (name, program))).collect()
});

const FAMILIES: &[&[Program]] = &[
    archives::PROGRAMS,
    cloud::PROGRAMS,
    clusters::PROGRAMS,
    containers::PROGRAMS,
    copying::PROGRAMS,
    databases::PROGRAMS,
    files::PROGRAMS,
    find::PROGRAMS,
    forges::PROGRAMS,
    git::PROGRAMS,
    grep::PROGRAMS,
    interpreters::PROGRAMS,
    languages::PROGRAMS,
    network::PROGRAMS,
    packages::PROGRAMS,
    system::PROGRAMS,
    text::PROGRAMS,
    wrappers::PROGRAMS,
];

/// The name that a program goes by, whatever path, case or package version it was given with.
pub fn name_of(command: &str) -> String {
    // `=rm` is zsh's way to say `$(which rm)`.
    let name = paths::file_name(command).trim_start_matches('=').to_ascii_lowercase();
    name.split('@').next().unwrap_or_default().trim_end_matches(".exe").to_owned()
}

fn lookup(name: &str) -> Option<&'static Program> {
    let unversioned = || name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    // Homebrew installs GNU's programs with a `g` in front.
    let gnu = || BY_NAME.get(name.strip_prefix('g')?).filter(|program| program.style == table::Style::Gnu);
    let filesystem = || BY_NAME.get(name.split_once(['.', '_']).filter(|(tool, _)| tool.ends_with("fs"))?.0);
    BY_NAME.get(name).or_else(|| BY_NAME.get(unversioned())).or_else(gnu).or_else(filesystem).copied()
}

/// Works out what running `command` with `arguments` does.
pub fn run(call: &mut Call<'_, '_>, command: &Text, arguments: Vec<Text>) {
    let listed = lookup(if command.starts_with("/etc/init.d/") { "init.d" } else { &call.name });
    if command.contains('/') && interpreters::run_file(call, command, &arguments, listed.is_some()) {
        return;
    }
    roles::apply(listed.unwrap_or(&unlisted::ANY_PROGRAM), call, arguments);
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
