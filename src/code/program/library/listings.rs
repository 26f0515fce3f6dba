//! Listings and globs. A folder is looked into only as far as the steps of the pass before have called for.

use crate::code::Language::{JavaScript, Python};
use crate::code::Step;
use crate::code::program::builtins::patterns::glob_pattern;
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Shape, Taint, Value};
use crate::code::program::wants::Detail;
use crate::paths::{self, HOLE, Kind, UNKNOWN};

/// Nothing in these is work, and they can be most of the tree.
const INSTALLED: [&str; 2] = ["node_modules", "site-packages"];

struct FolderView {
    entries: Vec<(String, Kind)>,
    /// It has more than those.
    is_cut: bool,
    taint: Taint,
}

fn list(run: &mut Evaluation<'_>, folder: &str) -> FolderView {
    let folder = run.absolute(folder);
    let detail = if folder.contains(HOLE) { Detail::Unlisted } else { run.shared.wants.detail(&folder) };
    let all = match detail {
        Detail::Unlisted => None,
        _ if INSTALLED.contains(&paths::file_name(&folder)) => Some(Vec::new()),
        Detail::Sample if run.spare_entries == 0 => None,
        _ => run.outside.entries(&folder),
    };
    let all = all.filter(|all| detail == Detail::Full || all.len() <= run.spare_entries);
    run.spare_entries = run.spare_entries.saturating_sub(all.as_ref().map_or(0, Vec::len));
    let is_cut = all.is_none();
    let mut entries = all.unwrap_or_default();
    if is_cut && detail != Detail::Unlisted {
        let first_name = |path: &String| {
            path.split_once('/').map_or((path.clone(), Kind::File), |(name, _)| (name.to_owned(), Kind::Folder))
        };
        entries.extend(run.outside.secret_files(&folder).iter().map(first_name));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    entries.dedup();
    run.spend(4 + entries.len());
    FolderView { entries, is_cut, taint: run.source(Step::List(folder)).influence() }
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { paths::join(folder, name) }
}

/// The paths that `pattern` matches from `base`, relative to it. A hole stands for those that were not listed.
fn matches(run: &mut Evaluation<'_>, base: &str, pattern: &str, with_hidden: bool) -> Vec<Value> {
    let is_magic = |name: &str| name.contains(['*', '?', '[', '{']);
    let names: Vec<_> = pattern.split('/').collect();
    let (mut found, mut pending) = (Vec::new(), vec![(String::new(), 0, Taint::default())]);
    while let Some((path, at, taint)) = pending.pop().filter(|_| run.spend(2)) {
        let Some(&name) = names.get(at) else {
            found.push(Value::text(&path).tainted(&taint));
            continue;
        };
        if !is_magic(name) {
            let path = if at == 0 && name.is_empty() { "/".to_owned() } else { joined(&path, name) };
            let whole = run.absolute(&paths::Platform::Linux.fold(&run.absolute(base), &path));
            // After a wildcard, a plain name matches only what is there.
            if taint.strands().is_empty() || whole.contains(HOLE) || run.outside.kind(&whole) != Kind::Missing {
                pending.push((path, at + 1, taint));
            }
            continue;
        }
        let FolderView { entries, is_cut, taint } =
            list(run, &if path.starts_with('/') { path.clone() } else { joined(base, &path) });
        let (is_deep, is_last, glob) = (name == "**", at + 1 == names.len(), glob_pattern(name));
        if is_cut {
            let rest = names.iter().skip(at).filter(|name| is_last || **name != "**").map(|name| with_holes(name));
            found.push(Value::text(&rest.fold(path.clone(), |path, name| joined(&path, &name))).tainted(&taint));
        }
        if is_deep && !is_last {
            pending.push((path.clone(), at + 1, taint.clone()));
        }
        for (entry, kind) in entries.into_iter().rev() {
            let is_shown = with_hidden || name.starts_with('.') || !entry.starts_with('.');
            if is_shown && is_deep && kind == Kind::Folder {
                pending.push((joined(&path, &entry), at, taint.clone()));
            }
            if is_shown
                && (is_last || (!is_deep && kind != Kind::File))
                && glob.matches_within(&entry, run.outside.budget())
            {
                pending.push((joined(&path, &entry), at + 1, taint.clone()));
            }
        }
    }
    found
}

/// What is known of all the names that a glob matches.
fn with_holes(glob: &str) -> String {
    let Some((start, _)) = glob.split_once(['*', '?', '[', '{']) else { return glob.to_owned() };
    format!("{start}{HOLE}{}", glob.rsplit(['*', '?', ']', '}']).next().unwrap_or_default())
}

fn as_list(run: &mut Evaluation<'_>, values: Vec<Value>) -> Value {
    if values.iter().all(|value| value.as_known().is_some()) {
        run.heap.list(values)
    } else {
        run.heap.list_of_some(values)
    }
}

/// A path object's `glob`, which takes hidden files too.
pub fn children(run: &mut Evaluation<'_>, folder: &Value, pattern: &Value) -> Value {
    let (base, mut found) = (folder.spelled(), Vec::new());
    for pattern in pattern.usable() {
        let paths = matches(run, &base, &pattern.spelled(), true);
        found.extend(
            paths.iter().map(|path| path.map_text(|path| joined(&base, path)).to_path().tainted(&folder.taint)),
        );
    }
    as_list(run, found)
}

/// `readdir` and its kin.
pub fn names(run: &mut Evaluation<'_>, folder: &Value, recursive: bool, as_paths: bool) -> Value {
    let pattern = if recursive { "**" } else { "*" };
    folder.map_text(super::functions::path_of_url).map(|folder| {
        if as_paths {
            return children(run, folder, &Value::text(pattern));
        }
        let found = matches(run, &folder.spelled(), pattern, true)
            .into_iter()
            .map(|name| name.tainted(&folder.taint))
            .collect();
        as_list(run, found)
    })
}

pub fn glob(run: &mut Evaluation<'_>, patterns: &Value, passed: &Passed) -> Value {
    let base = passed.option(&run.heap, "root_dir cwd").map_or(".".into(), |base| base.spelled());
    let with_hidden = passed.may_be_on(&run.heap, "include_hidden dot");
    let is_deep = run.language != Python || passed.may_be_on(&run.heap, "recursive");
    let (mut left_out, wanted): (Vec<_>, Vec<_>) =
        run.spellings(patterns).into_iter().partition(|pattern| pattern.text.starts_with('!'));
    left_out.extend(passed.option(&run.heap, "ignore exclude").iter().flat_map(|ignored| run.spellings(ignored)));
    let as_pattern = |glob: &str| glob_pattern(&glob.trim_start_matches('!').replace("**/", "?(*/)"));
    let left_out: Vec<_> = left_out.iter().filter(|glob| glob.is_known()).map(|glob| as_pattern(&glob.text)).collect();
    let mut found = Vec::new();
    for pattern in wanted {
        let text = if is_deep { pattern.text } else { pattern.text.replace("**", "*") };
        let taint = pattern.strands.into_iter().collect();
        found.extend(matches(run, &base, &text, with_hidden).into_iter().map(|path| path.tainted(&taint)));
    }
    run.spend(found.len() * left_out.len());
    found.retain(|path| {
        !path.as_known().is_some_and(|path| left_out.iter().any(|glob| glob.matches_within(path, run.outside.budget())))
    });
    if run.language == JavaScript && passed.may_be_on(&run.heap, "absolute") {
        found = found
            .iter()
            .map(|path| path.map_text(|path| paths::Platform::Linux.fold(&run.absolute(&base), path)))
            .collect();
    }
    as_list(run, found)
}

/// Python's `os.walk`. It goes into the folders that `visit` has left in its list.
pub fn walk(run: &mut Evaluation<'_>, top: &str, visit: &mut dyn FnMut(&mut Evaluation<'_>, Value)) {
    let mut pending = vec![(top.to_owned(), Taint::default())];
    while let Some((folder, reached)) = pending.pop().filter(|_| !run.course.has_left() && run.spend(8)) {
        let FolderView { entries, is_cut, taint } = list(run, &folder);
        let [folders, files] = [true, false].map(|wants_folders| {
            let names = entries
                .iter()
                .filter(|(_, kind)| (*kind == Kind::Folder) == wants_folders)
                .map(|(name, _)| name.as_str());
            let names = names.chain(is_cut.then_some(UNKNOWN)).map(|name| Value::text(name).tainted(&taint)).collect();
            as_list(run, names)
        });
        let level = run.heap.list(vec![Value::text(&folder).tainted(&reached), folders.clone(), files]);
        visit(run, level);
        let Shape::List(kept) = folders.shape else { continue };
        let kept: Vec<_> =
            run.heap.items(kept).values.iter().flat_map(Value::usable).filter_map(Value::as_known).collect();
        let is_entered = |(name, kind): &&(String, Kind)| *kind == Kind::Folder && kept.contains(&name.as_str());
        pending.extend(
            entries.iter().rev().filter(is_entered).map(|(name, _)| (paths::join(&folder, name), taint.clone())),
        );
        if is_cut && !folder.contains(HOLE) {
            pending.push((paths::join(&folder, UNKNOWN), taint));
        }
        run.spend(entries.len() * entries.len() / 256);
    }
}
