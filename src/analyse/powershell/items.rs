//! Files and folders as objects, for cmdlets and .NET's types alike.

use std::ops::ControlFlow;

use super::operators;
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::windows;
use crate::model::effect::Extent;
use crate::model::text::{Deferred, Text};
use crate::paths::{Follow, Kind, Pattern, Selection, Test};
use crate::programs::Shell;
use crate::shell::Span;

/// A longer listing stays one unknown path when something is added to it.
const MAX_SPELLED_OUT: usize = 24;

/// A test for names that fit one of the wildcards, if there are any.
pub fn named(wildcards: &[Text]) -> Option<Test> {
    let test = |wildcard: &Text| Test::Name(Pattern::ignoring_case(if &**wildcard == "*.*" { "*" } else { wildcard }));
    (!wildcards.is_empty()).then(|| Test::Any(wildcards.iter().map(test).collect()))
}

/// What is left of a path or a listing after a test; `None` if nothing is.
pub fn narrow(walker: &mut Walker<'_>, path: &Text, test: Test) -> Option<Text> {
    let test = Test::taking([test]);
    if let Some(Deferred::Paths(listed)) = path.stands_for() {
        let narrowed = listed.iter().map(|target| target.narrowed(test.clone())).collect();
        return Some(Text { span: path.span, ..Text::deferred(Deferred::Paths(narrowed)) });
    }
    let (location, trace) = (walker.find(path, Follow::All).location, &walker.trace);
    let selection = Selection { typed: location.written.clone(), tests: vec![test], ..Selection::default() };
    // What is not there to be looked at may be of either kind.
    let kinds = if location.exists() { [location.kind; 2] } else { [Kind::File, Kind::Folder] };
    let takes = |kind| selection.takes(&location, "", kind, trace.workspace.ignores(&trace.disk));
    (!path.is_known() || kinds.into_iter().any(takes)).then(|| path.clone())
}

/// A listing of what `selection` takes under a folder.
pub fn select(walker: &mut Walker<'_>, folder: &Text, selection: &Selection) -> Text {
    let (cwd, mut listed) = (walker.cwd(), Vec::new());
    let folders = spelled_out(walker, &folder.clone().into()).map_or_else(|| vec![folder.clone()], |each| each.texts());
    for target in folders.iter().flat_map(|folder| walker.targets(&cwd, folder, Follow::All)).collect::<Vec<_>>() {
        let typed = target.location.written.clone();
        // Of a long listing's folders, no more is followed than that what they hold is somewhere below them.
        let target = if target.is_recursive() {
            target.with_trees()
        } else {
            target.selecting(Selection { typed, ..selection.clone() })
        };
        walker.trace.list(target.clone(), folder.span);
        listed.push(target);
    }
    Text { span: folder.span, ..Text::deferred(Deferred::Paths(listed)) }
}

/// The object for a path, which keeps its meaning when the folder changes.
pub fn file(walker: &mut Walker<'_>, path: &Text) -> PsValue {
    if path.stands_for().is_some() {
        return PsValue::Object(PsClass::File, path.clone());
    }
    let (path, cwd) = (windows::path(walker, path), walker.cwd());
    PsValue::Object(PsClass::File, path.with(walker.trace.disk.platform.fold(&cwd.written, &path)))
}

/// A path below a folder.
pub fn join(walker: &mut Walker<'_>, folder: &PsValue, name: &PsValue) -> PsValue {
    let name = name.combined(&"".into(), |name, _| name.with(format!("/{}", name.trim_start_matches(['/', '\\']))));
    folder.map(&mut |folder| {
        let folder = folder.string();
        operators::concatenate(walker, &folder.with(folder.trim_end_matches(['/', '\\'])).into(), &name)
    })
}

/// What `dirname` or `basename` makes of a path.
pub fn part(walker: &mut Walker<'_>, program: &str, path: &PsValue, span: Span) -> PsValue {
    let path = windows::path(walker, &path.string());
    PsValue::lines(windows::act_as(walker, program, vec![path], None, span)).string().into()
}

/// The paths of a short listing, each by name, so that a path below each can be built.
pub fn spelled_out(walker: &Walker<'_>, value: &PsValue) -> Option<PsValue> {
    let text = value.string();
    let Deferred::Paths(listed) = text.stands_for()? else { return None };
    let (trace, mut paths) = (&walker.trace, Vec::new());
    for target in listed {
        let Extent::Selected { selection, .. } = &target.extent else { return None };
        if selection.max_depth != 1 || !target.location.exists() {
            return None;
        }
        let overflow = selection.walk(&target.location, trace.workspace.ignores(&trace.disk), |found| {
            paths.push(PsValue::from(found.written.as_str()));
            if paths.len() > MAX_SPELLED_OUT { ControlFlow::Break(()) } else { ControlFlow::Continue(true) }
        });
        if overflow.is_some() {
            return None;
        }
    }
    (!paths.is_empty()).then(|| PsValue::either(paths))
}

/// Writes a file whose path is as the script spells it.
pub fn save(walker: &mut Walker<'_>, path: &Text, content: Text, appends: bool) {
    let path = windows::path(walker, path);
    walker.call("", path.span).save(&path, content, appends);
}
