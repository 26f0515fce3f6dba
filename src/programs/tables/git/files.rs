//! The git subcommands that name files.

use super::{change_repository, connect_to_remote, in_repository};
use crate::model::effect::Change;
use crate::model::text::Deferred;
use crate::paths::{self, Filter, Ignored, Kind, Selection};
use crate::programs::machinery::table::*;
use crate::programs::tables::text::write_patched_files;

/// The glob of `:!glob`, `:^glob` or `:(exclude)glob`.
pub fn excluded_pathspec(word: &str) -> Option<&str> {
    [":!", ":^", ":(exclude)"].iter().find_map(|magic| word.strip_prefix(magic))
}

pub fn checkout(call: &mut Call<'_, '_>) {
    change_repository(call);
    let arguments = &call.arguments;
    if arguments.has("-b -B --orphan --detach --ours --theirs -t --track") || arguments.is_dry_run("") {
        return;
    }
    let names_files = match (arguments.separator, arguments.operands.as_slice()) {
        (Some(before), operands) => before < operands.len(),
        (None, [word]) => is_path(call, word),
        (None, operands) => operands.len() > 1 || arguments.has("-p --patch"),
    };
    if names_files {
        call.operation(Rule::GitDiscard);
    }
}

/// Whether the lone operand of `git checkout` is a path rather than a revision.
fn is_path(call: &Call<'_, '_>, word: &Text) -> bool {
    let has_extension = paths::extension(word).is_some_and(|extension| {
        extension != "x" && extension.len() <= 4 && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
    });
    let shaped_so = has_extension || word.starts_with(['.', ':']) || word.ends_with('/') || word.contains('*');
    (shaped_so || word.stands_for().is_some() || call.locate(word).location.exists())
        && in_repository(call, |repository| Some(repository.has_branch(word))) != Some(true)
}

/// Given folders by name, it can lose no more than deleting them would.
pub fn clean(call: &mut Call<'_, '_>) {
    if call.arguments.is_dry_run("-n") {
        return;
    }
    change_repository(call);
    let paths = call.take_operands();
    let cwd = call.cwd.real.clone();
    let is_narrow = |path: &Text| {
        !path.contains(['*', ':'])
            && paths::below(&cwd, &call.locate(path).location.real).is_some_and(|inside| !inside.is_empty())
    };
    if paths.is_empty() || !paths.iter().all(is_narrow) {
        return call.operation(Rule::GitDiscard);
    }
    paths.iter().for_each(|path| call.delete(path, true));
}

pub fn worktree(call: &mut Call<'_, '_>) {
    let operands = call.take_operands();
    if let [verb, path, ..] = operands.as_slice()
        && &**verb == "add"
    {
        call.write(path, Change::Worktree, Kind::Folder);
    }
}

pub fn clone(call: &mut Call<'_, '_>) {
    let operands = call.take_operands();
    let Some(source) = operands.first() else { return };
    connect_to_remote(call, source);
    let name = paths::file_name(source.rsplit(':').next().unwrap_or_default()).trim_end_matches(".git");
    start_repository(call, &operands.get(1).cloned().unwrap_or_else(|| source.with(name)));
}

pub fn init(call: &mut Call<'_, '_>) {
    let folder = call.take_operands().pop().unwrap_or_else(|| call.here());
    start_repository(call, &folder);
}

fn start_repository(call: &mut Call<'_, '_>, folder: &Text) {
    call.write(&folder.with(paths::join(folder, ".git")), Change::Create, Kind::Folder);
}

pub fn apply(call: &mut Call<'_, '_>) {
    if !call.has("--check --stat --numstat --summary --cached") {
        change_repository(call);
        note_reversed_diff(call);
        let patch = call.read(&call.arguments.operands.first().cloned().unwrap_or_else(|| "-".into()));
        write_patched_files(call, patch, 1);
    }
}

/// `git diff | git apply -R` takes back all the uncommitted changes that the diff shows.
pub fn note_reversed_diff(call: &mut Call<'_, '_>) {
    let reverses_stdin = call.has("-R --reverse") && call.arguments.operands.is_empty();
    if reverses_stdin && matches!(call.shell.stdin().stands_for(), Some(Deferred::Uncommitted)) {
        call.operation(Rule::GitDiscard);
    }
}

pub fn remove(call: &mut Call<'_, '_>) {
    // Without -f, git deletes only what it can bring back.
    if !call.arguments.is_dry_run("-n --cached") {
        for path in call.arguments.operands.clone() {
            call.write(&path, Change::Move, Kind::File);
        }
    }
}

pub fn show(call: &mut Call<'_, '_>) {
    let patches = call.has("-p -u -U -L --patch --unified --patch-with-stat --patch-with-raw --binary");
    let summarises = lists("log diff-tree diff-index diff-files", &call.subcommand)
        || call.has(
            "--stat --numstat --shortstat --dirstat --name-only --name-status --raw --summary --compact-summary \
             --quiet --no-patch -s -e -t",
        );
    if summarises && !patches && !lists("blame annotate", &call.subcommand) {
        return call.print(Text::unknown());
    }
    let mut before_paths = call.arguments.operands.iter().take(call.arguments.separator.unwrap_or(usize::MAX));
    let is_uncommitted = call.subcommand == "diff" && before_paths.all(|word| &**word == "HEAD" || is_path(call, word));
    for word in call.take_operands().iter().filter(|word| excluded_pathspec(word).is_none()) {
        // `REV:path` is a file as it was.
        call.show(&word.with(word.rsplit(':').next().unwrap_or_default()));
    }
    call.print(if is_uncommitted { Text::deferred(Deferred::Uncommitted) } else { Text::unknown() });
}

pub fn list(call: &mut Call<'_, '_>) {
    let sees_ignored = call.has("-i --ignored") || (call.has("-o --others") && !call.has("--exclude-standard"));
    let mut selection = Selection {
        ignored: if sees_ignored { Ignored::Taken } else { Ignored::Never },
        min_depth: 1,
        ..Selection::default()
    };
    let (globs, mut folders): (Vec<_>, Vec<_>) = call.take_operands().into_iter().partition(|word| word.contains('*'));
    selection.filters = globs.iter().map(|glob| Filter::include(glob)).collect();
    selection.takes_unmatched = globs.is_empty();
    if folders.is_empty() {
        folders.push(call.here());
    }
    let select = |folder: &Text| {
        let typed = if &**folder == "." { String::new() } else { folder.known.clone() };
        call.locate(folder).selecting(Selection { typed, ..selection.clone() })
    };
    let listed = folders.iter().map(select).collect();
    call.print_line(Text::deferred(Deferred::Paths(listed)));
}
