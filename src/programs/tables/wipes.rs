//! Commands that can only lose data: an edit in place that prints nothing, and moves that land on one name.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use crate::model::effect::{Action, Change, Extent, Site, Target};
use crate::paths::{self, Kind, Location};
use crate::programs::machinery::table::*;

fn wipe(call: &mut Call<'_, '_>, file: Location) {
    call.record(Action::Operation(Rule::DestroyOverwrite, Site::File(file)));
}

fn wipe_all(call: &mut Call<'_, '_>, files: &[Text]) {
    files.iter().for_each(|file| wipe(call, call.locate(file).location));
}

/// For `sed -i`.
pub fn check_sed(call: &mut Call<'_, '_>, script: &Text, files: &[Text]) {
    let keeps_backup =
        call.arguments.value("-i -I --in-place").is_some_and(|suffix| suffix.starts_with(['.', '~', '_', '-']));
    if !script.is_known() || call.has("-f --file") || keeps_backup {
        return;
    }
    let prints_nothing = call.has("-n --quiet --silent")
        && !super::sed::commands(script).iter().any(|(command, _)| "pPl=aicrRFe".contains(*command));
    if prints_nothing {
        wipe_all(call, files);
    }
}

/// For `perl -i`, `ruby -i` and `awk -i inplace`, where only what the program prints is kept.
pub fn check_program(call: &mut Call<'_, '_>, program: &Text, files: &[Text]) {
    let prints = match call.name.contains("awk") {
        // A pattern with no action prints its lines.
        true => {
            program.contains("print")
                || !program.trim().starts_with('{')
                || !program.trim().ends_with('}')
                || program.matches('}').count() > 1
        }
        false => {
            call.has("-p")
                || !call.has("-n")
                || ["print", "say", "put", "write", "<<"].iter().any(|word| program.contains(word))
        }
    };
    if program.is_known() && !program.is_empty() && !prints {
        wipe_all(call, files);
    }
}

/// For `mv`, before the move is recorded.
pub fn check_move(call: &mut Call<'_, '_>, source: &Target, to: &Location, typed: &Text) {
    let is_careful = call.has("-n -i -b --no-clobber --interactive --backup");
    if !is_careful && (gathers_on_one_name(call, source, to) || replaces_earlier_arrival(call, source, to, typed)) {
        wipe(call, to.clone());
    }
}

/// `find … -exec mv {} name \;`, or the same into a folder where two of the files have the same name.
fn gathers_on_one_name(call: &mut Call<'_, '_>, source: &Target, to: &Location) -> bool {
    let Extent::Selected { selection, .. } = &source.extent else { return false };
    let keeps_names = paths::file_name(&to.real) == paths::UNKNOWN
        && paths::parent(&to.real).is_some_and(|folder| !folder.is_empty());
    if !(to.is_known() || keeps_names) || to.kind == Kind::Folder {
        return false;
    }
    let (trace, mut names) = (call.trace(), FxHashSet::default());
    let clash = selection.walk(&source.location, trace.workspace.ignores(&trace.disk), |found| {
        let name = if keeps_names { paths::file_name(&found.real) } else { "" };
        if found.kind == Kind::Folder || names.insert(name.to_owned()) {
            ControlFlow::Continue(false)
        } else {
            ControlFlow::Break(())
        }
    });
    clash.is_some()
}

/// Whether `typed` is one file's name each time, because all that is not known of it is variables that nothing sets.
fn is_constant_name(call: &mut Call<'_, '_>, typed: &Text) -> bool {
    let effects = &call.trace().effects;
    let is_variable = |&id: &usize| effects.get(id).is_some_and(|effect| matches!(effect.action, Action::Variable(_)));
    !typed.ends_with(paths::HOLE)
        && typed.flow.deferred.is_none()
        && typed.flow.sources.iter().all(is_variable)
        && typed.flow.sources.len() == typed.matches(paths::HOLE).count()
}

fn replaces_earlier_arrival(call: &mut Call<'_, '_>, source: &Target, to: &Location, typed: &Text) -> bool {
    let is_one_file = if to.is_known() { to.kind == Kind::File } else { is_constant_name(call, typed) };
    if !is_one_file || call.trace().written(&to.real).is_none() {
        return false;
    }
    let effects = &call.trace().effects;
    let touches_it = |action: &Action| action.target().is_some_and(|target| target.location.real == to.real);
    // Anything else that has used the file since may have put its content somewhere.
    let Some(last) = effects.iter().rposition(|effect| touches_it(&effect.action)) else { return false };
    let [.., moved, arrived] = effects.get(..=last).unwrap_or_default() else { return false };
    let (Action::Write(earlier, Change::Move), Action::Write(_, Change::Receive)) = (&moved.action, &arrived.action)
    else {
        return false;
    };
    let (is_other_file, run) = (earlier.location.real != source.location.real, arrived.by);
    let span = run.and_then(|run| effects.get(run)).map(|run| run.span);
    let trace = call.trace();
    let is_same_command = span == trace.running.and_then(|run| trace.effects.get(run)).map(|run| run.span);
    trace.disk.budget.spend((trace.effects.len() - last) / 16);
    // The commands of a project's own build may be alternatives, such as one for each platform.
    is_other_file
        && trace.setting.chore.is_none()
        && (is_same_command || (to.is_known() && call.shell.has_happened(last)))
}
