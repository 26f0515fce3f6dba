//! Windows' programs for files, and those of cmd's builtins that are.

use super::{matches, path, slashed};
use crate::model::effect::{Action, Change, Target};
use crate::model::text::Deferred;
use crate::paths::{self, Filter, Follow, Kind, Pattern, Selection, Test};
use crate::programs::machinery::roles;
use crate::programs::machinery::table::*;
use crate::programs::tables::find::substitute;

pub const PROGRAMS: &[Program] = &[
    slashed("robocopy").dry_run("-? -l -quit").options(&[("-log -log+ -unilog -unilog+", Written)]).by(robocopy),
    slashed("xcopy")
        .dry_run("-? -l")
        .by(|call| copy_to_last(call, if call.has("-s -e") { "cp -r --" } else { "cp --" })),
    slashed("findstr").by(findstr),
    slashed("fc comp").by(|call| on_matches(call, "diff --")),
    slashed("where").values("-r").operands(&[Data]).output(Summary),
    slashed("attrib")
        .by(|call| change_permissions(call, call.has("-s") && call.words.iter().any(|word| word.contains('*')))),
    slashed("icacls cacls").values("-grant -deny -remove -setowner -setintegritylevel -g -p -d -r").by(icacls),
    slashed("takeown").values("-d -s -u -p").by(|call| change_permissions(call, call.has("-r"))),
    slashed("forfiles").values("-p -m -c -d").by(forfiles),
    slashed("sdelete sdelete64")
        .values("-p")
        .by(|call| on_matches(call, if call.has("-r -s") { "rm -r --" } else { "rm --" })),
    slashed("certutil")
        .forms(&[("-addstore|-delstore", Operation(Rule::SystemSettings)), ("-exportpfx", Operation(Rule::SecretCopy))])
        .by(certutil),
    slashed("bitsadmin").values("-transfer -addfile -priority").by(download_first),
    slashed("explorer").operands(&[Named]),
];

/// Under another shell these names are other programs.
const CMD_BUILTINS: &[Program] = &[
    slashed("del erase").by(del),
    slashed("rd rmdir").by(|call| on_matches(call, if call.has("-s") { "rm -r --" } else { "rmdir --" })),
    slashed("type").by(|call| on_matches(call, "cat --")),
    slashed("md mkdir").by(|call| on_matches(call, "mkdir -p --")),
    slashed("copy").by(|call| copy_to_last(call, "cp --")),
    slashed("move").by(|call| copy_to_last(call, "mv --")),
    slashed("ren rename").by(rename),
    slashed("mklink").by(link),
    slashed("dir").by(dir),
];

pub fn is_cmd_builtin(name: &str) -> bool {
    CMD_BUILTINS.iter().any(|builtin| lists(builtin.names, name))
}

pub fn run_cmd_builtin(call: &mut Call<'_, '_>, arguments: Vec<Text>) {
    if let Some(builtin) = CMD_BUILTINS.iter().find(|builtin| lists(builtin.names, &call.name)) {
        roles::apply(builtin, call, arguments);
    }
}

fn operand_paths(call: &mut Call<'_, '_>) -> Vec<Text> {
    call.take_operands().iter().map(|word| path(call, word)).collect()
}

fn all_matches(call: &mut Call<'_, '_>, patterns: &[Text]) -> Vec<Text> {
    let cwd = call.cwd.clone();
    patterns.iter().flat_map(|pattern| matches(call.trace(), &cwd, pattern)).collect()
}

fn on_matches(call: &mut Call<'_, '_>, command: &str) {
    let patterns = operand_paths(call);
    let paths = all_matches(call, &patterns);
    call.act_as(command, paths);
}

fn copy_to_last(call: &mut Call<'_, '_>, command: &str) {
    let mut paths = operand_paths(call);
    let destination = if paths.len() > 1 { paths.pop() } else { None }.unwrap_or_else(|| call.here());
    // `copy a+b c` joins files, and `copy nul c` makes an empty one.
    let sources: Vec<_> =
        paths.iter().flat_map(|path| path.split('+').filter(|one| !one.is_empty()).map(|one| path.with(one))).collect();
    for source in all_matches(call, &sources) {
        call.act_as(command, vec![source, destination.clone()]);
    }
}

fn rename(call: &mut Call<'_, '_>) {
    let paths = operand_paths(call);
    let [from, name] = paths.as_slice() else { return };
    for source in all_matches(call, std::slice::from_ref(from)) {
        let folder = source.strip_suffix(paths::file_name(&source)).unwrap_or_default();
        let renamed = name.with([folder, &name.replace('*', paths::UNKNOWN)].concat());
        call.act_as("mv -T --", vec![source, renamed]);
    }
}

fn link(call: &mut Call<'_, '_>) {
    let link_last = operand_paths(call).into_iter().rev().collect();
    call.act_as(if call.has("-h") { "ln --" } else { "ln -sr --" }, link_last);
}

fn named(wildcard: &str) -> Test {
    Test::Name(Pattern::ignoring_case(if wildcard == "*.*" { "*" } else { wildcard }))
}

/// What `folder\name` picks: that name in the folder, or with `/s` at any depth. A folder stands for all that is in it.
fn picked(call: &mut Call<'_, '_>, path: &Text, kind: Option<Kind>, is_deep: bool) -> Text {
    let name = paths::file_name(path);
    let is_folder = call.locate(path).location.kind == Kind::Folder || path.stands_for().is_some();
    let (folder, name) = match path.strip_suffix(name) {
        Some(folder) if !is_folder => (if folder.is_empty() { "." } else { folder }, name),
        _ => (&**path, "*"),
    };
    let mut listed = Vec::new();
    for top in call.targets(&path.with(folder), Follow::All) {
        let selection = Selection {
            typed: top.location.written.clone(),
            min_depth: 1,
            max_depth: if is_deep { usize::MAX } else { 1 },
            tests: vec![Test::taking(std::iter::once(named(name)).chain(kind.map(Test::Is)))],
            filters: vec![Filter::exclude_folders(".git")],
            ..Selection::default()
        };
        listed.push(if top.is_recursive() { top.with_trees() } else { top.selecting(selection) });
    }
    listed.iter().for_each(|target| call.trace().list(target.clone(), path.span));
    Text { span: path.span, ..Text::deferred(Deferred::Paths(listed)) }
}

fn del(call: &mut Call<'_, '_>) {
    for path in operand_paths(call) {
        let files = match call.has("-s") || call.locate(&path).location.kind == Kind::Folder {
            true => vec![picked(call, &path, Some(Kind::File), call.has("-s"))],
            false => all_matches(call, &[path]),
        };
        call.act_as("rm --", files);
    }
}

fn dir(call: &mut Call<'_, '_>) {
    let attributes = call.arguments.value("-a").map(|value| value.to_ascii_lowercase());
    let kind = match attributes.as_deref() {
        _ if call.has("-a-d") || attributes.as_deref() == Some("-d") => Some(Kind::File),
        Some("d") => Some(Kind::Folder),
        _ => call.has("-ad").then_some(Kind::Folder),
    };
    let mut paths = operand_paths(call);
    paths.extend(paths.is_empty().then(|| call.here()));
    for path in paths {
        let listing = picked(call, &path, kind, call.has("-s"));
        call.print_line(listing);
    }
}

fn findstr(call: &mut Call<'_, '_>) {
    let mut operands = call.take_operands().into_iter();
    let mut patterns = call.arguments.values("-c");
    if call.has("-g") {
        patterns.push(Text::unknown());
    } else if let Some(strings) = patterns.is_empty().then(|| operands.next()).flatten() {
        patterns.extend(strings.split(' ').map(|string| strings.with(string)));
    }
    let mut words: Vec<_> = patterns.into_iter().flat_map(|pattern| ["-e".into(), pattern]).collect();
    // `find /c` counts, where `findstr /c:` gives a string.
    let counts = call.arguments.named("-c").any(|flag| flag.value.is_none());
    let options =
        [(call.has("-i"), "-i"), (call.has("-v"), "-v"), (call.has("-m"), "-l"), (counts, "-c"), (true, "--")];
    words.extend(options.into_iter().filter(|(is_on, _)| *is_on).map(|(_, option)| option.into()));
    for operand in operands {
        let pattern = path(call, &operand);
        words.extend(if call.has("-s") {
            vec![picked(call, &pattern, Some(Kind::File), true)]
        } else {
            all_matches(call, &[pattern])
        });
    }
    call.act_as("grep", words);
}

fn robocopy(call: &mut Call<'_, '_>) {
    let mut operands = operand_paths(call);
    let mut selection = Selection {
        max_depth: if call.has("-s -e -mir") { usize::MAX } else { 1 },
        exclusion: "/XF {}",
        ..Selection::default()
    };
    // The words after /xf or /xd, up to the next option, are left out.
    for flag in call.arguments.flags.iter().rev() {
        let listed = operands.split_off(flag.position.max(2).min(operands.len()));
        let exclude = if flag.name == "-xd" { Filter::exclude_folders } else { Filter::exclude };
        let excluded = listed.iter().filter(|_| lists("-xd -xf", &flag.name));
        selection.filters.extend(excluded.map(|name| Filter::ignoring_case(exclude, paths::file_name(name))));
    }
    let [source, destination, names @ ..] = operands.as_slice() else { return };
    if !names.is_empty() {
        selection.tests.push(Test::taking([Test::Any(names.iter().map(|name| named(name)).collect())]));
    }
    let content = call.read_as(source, |found| found.selecting(selection.clone()));
    let folder = call.locate(destination);
    let is_there = folder.location.kind != Kind::Missing;
    call.trace().fill(&folder.location.real, &content, false);
    call.trace().write(folder.clone().with_trees(), Change::Content, Kind::Folder, destination.span);
    if call.has("-mir -purge") && is_there {
        call.record(Action::Delete(folder.with_trees()));
    }
    if call.has("-mov -move") {
        let moved = call.locate(source).with_trees();
        call.trace().write(moved, Change::Move, Kind::Folder, source.span);
    }
}

fn change_permissions(call: &mut Call<'_, '_>, recursive: bool) {
    let paths = operand_paths(call).into_iter().filter(|word| !word.starts_with('+')).take(1).collect::<Vec<_>>();
    for path in all_matches(call, &paths) {
        let widen = |target: Target| if recursive { target.with_trees() } else { target };
        for target in call.emptied_folder(&path).into_iter().chain(call.targets(&path, Follow::All)) {
            call.trace().write(widen(target), Change::Permissions, Kind::File, path.span);
        }
    }
}

fn icacls(call: &mut Call<'_, '_>) {
    if call.has("-grant -deny -remove -setowner -setintegritylevel -reset -inheritance -restore -g -p -d -r") {
        // What a folder is granted, all that is in it inherits.
        change_permissions(call, true);
    }
}

fn forfiles(call: &mut Call<'_, '_>) {
    let Some(command) = call.arguments.value("-c") else { return };
    let (folder, mask) = (call.arguments.value("-p").unwrap_or_else(|| call.here()), call.arguments.value("-m"));
    let pattern = folder.with(paths::join(&path(call, &folder), mask.as_deref().unwrap_or("*")));
    let found = picked(call, &pattern, None, call.has("-s"));
    let fill = |word: &str| {
        ["@path", "@PATH", "@file", "@FILE", "@relpath"]
            .iter()
            .fold(command.with(word), |word, name| substitute(&word, name, &found))
    };
    call.run(command.split_whitespace().map(fill).collect());
}

fn certutil(call: &mut Call<'_, '_>) {
    if call.has("-urlcache") {
        return download_first(call);
    }
    let command = match () {
        () if call.has("-decode -decodehex") => "base64 -d -o",
        () if call.has("-encode -encodehex") => "base64 -o",
        () if call.has("-hashfile") => return,
        () => "cat --",
    };
    let output_first = operand_paths(call).into_iter().take(2).rev().collect();
    call.act_as(command, output_first);
}

/// `URL FILE`
fn download_first(call: &mut Call<'_, '_>) {
    if let [url, file, ..] = call.take_operands().as_slice() {
        let content = call.connect(url);
        call.save(&path(call, file), content, false);
    }
}
