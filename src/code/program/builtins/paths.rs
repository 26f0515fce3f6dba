//! Path objects. A folder's entry, a file's status and Bun's file are taken for one too.

use super::patterns;
use super::texts::{Glue, concatenate};
use crate::code::Language::JavaScript;
use crate::code::program::evaluation::Evaluation;
use crate::code::program::library::{self, listings};
use crate::code::program::passed::Passed;
use crate::code::program::value::{Shape, Value};
use crate::paths::{self, HOLE, Kind, UNKNOWN};

pub fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/').unwrap_or((".", path)) {
        (".", name) if name.starts_with(HOLE) => UNKNOWN.to_owned(),
        (_, "." | ".." | "~") => format!("{path}/.."),
        ("", _) => "/".to_owned(),
        (folder, _) => folder.to_owned(),
    }
}

pub fn name(path: &str) -> String {
    paths::file_name(path.trim_end_matches('/')).to_owned()
}

pub fn suffix(path: &str) -> String {
    match paths::extension(path) {
        _ if path.ends_with(HOLE) => format!(".{HOLE}"),
        Some(extension) => format!(".{extension}"),
        None if paths::file_name(path).contains(HOLE) => paths::file_name(path).trim_start_matches(HOLE).to_owned(),
        None => String::new(),
    }
}

pub fn without_suffix(path: &str) -> String {
    path.strip_suffix(&suffix(path)).unwrap_or(path).to_owned()
}

pub fn relative(run: &Evaluation<'_>, path: &Value, base: &Value) -> Value {
    let base = base.as_known().map(|base| run.absolute(base));
    path.map_text(|path| {
        let path = run.absolute(path);
        let rest = base.as_ref().and_then(|base| paths::below(base, &path));
        rest.map_or(UNKNOWN, |rest| if rest.is_empty() { "." } else { rest }).to_owned()
    })
}

pub fn expand_home(run: &mut Evaluation<'_>, path: &Value) -> Value {
    let home = run.outside.variable("HOME").unwrap_or_default();
    path.map_text(|path| paths::below("~", path).map_or(path.to_owned(), |rest| paths::join(&home, rest)))
}

/// Whether something of that kind, or of any, is there. What is missing may yet be made.
pub fn is_there(run: &mut Evaluation<'_>, path: &Value, wanted: Option<Kind>) -> Value {
    let Some(path) = path.as_known().map(|path| run.absolute(path)) else { return Value::default() };
    match (run.outside.kind(&path), wanted) {
        (Kind::Missing | Kind::Unseen, _) => None,
        (_, None) => (!run.has_removed).then_some(true),
        (kind, Some(wanted)) => Some(kind == wanted),
    }
    .into()
}

pub fn property(run: &mut Evaluation<'_>, path: &Value, property: &str) -> Option<Value> {
    let (text, is_path) = (path.spelled(), matches!(path.shape, Shape::Path(_)));
    let as_text = |text: &str| Value::text(text).tainted(&path.taint);
    Some(match property {
        // An enum's member and a finished process stand for their text here.
        "value" | "stdout" if path.as_known().is_some() => path.clone(),
        "href" if text.starts_with("file://") => path.clone(),
        "pathname" => as_text(text.strip_prefix("file://")?),
        _ if !is_path => return None,
        "parent" => path.map_text(parent),
        "parentPath" | "path" if run.language == JavaScript => as_text(&parent(&text)),
        "path" => as_text(&text),
        "name" => as_text(&name(&text)),
        "suffix" => as_text(&suffix(&text)),
        "stem" => as_text(&without_suffix(&name(&text))),
        "isDirectory" | "isFile" => return call(run, path, property, &Passed::default()),
        "parts" => {
            run.heap.list(text.split('/').map(|part| as_text(if part.is_empty() { "/" } else { part })).collect())
        }
        "parents" => {
            let above = std::iter::successors(Some(path.map_text(parent)), |folder| {
                (!matches!(&*folder.spelled(), "/" | "." | UNKNOWN) && !folder.spelled().ends_with(".."))
                    .then(|| folder.map_text(parent))
            });
            run.heap.list(above.collect())
        }
        _ => return None,
    })
}

pub fn call(run: &mut Evaluation<'_>, path: &Value, method: &str, passed: &Passed) -> Option<Value> {
    let (first, with_path) = (passed.at(0), passed.clone().with_first(path.clone()));
    Some(match method {
        "stat" | "lstat" => path.clone(),
        "as_posix" | "__str__" | "to_s" => Value::text(&path.spelled()).tainted(&path.taint),
        "resolve" | "absolute" | "realpath" => path.map_text(|path| run.absolute(path)),
        "expanduser" | "expand_path" => expand_home(run, path),
        "joinpath" | "join" => concatenate(run, &with_path.positional, Glue::Resolve).to_path(),
        "with_name" => concatenate(run, &[path.map_text(parent), first], Glue::Slash).to_path(),
        "with_suffix" => concatenate(run, &[path.map_text(without_suffix), first], Glue::Nothing).to_path(),
        "relative_to" => relative(run, path, &first),
        "parent" | "dirname" => path.map_text(parent),
        "exists" => is_there(run, path, None),
        "is_dir" | "isDirectory" => is_there(run, path, Some(Kind::Folder)),
        "is_file" | "isFile" => is_there(run, path, Some(Kind::File)),
        "match" if path.as_known().is_some() && !first.spelled().contains('/') => {
            patterns::fits_glob(&path.map_text(name), &first, run.outside.budget())
        }
        "iterdir" | "children" => listings::children(run, path, &Value::text("*")),
        "glob" => listings::children(run, path, &first),
        "rglob" => listings::children(run, path, &first.map_text(|pattern| format!("**/{pattern}"))),
        "walk" => Shape::Walk(path.spelled()).into(),
        _ => return library::on_path(run, method, &with_path),
    })
}
