//! Skills, agents and commands: prose that an agent may write, under front matter that can add hooks.

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Effect};
use crate::model::intent::Intent;
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location};
use crate::support::json::strings_in;
use crate::support::names::lists;

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Write(target, Change::Content | Change::Receive) = &effect.action else { return None };
    let (workspace, location) = (case.trace.workspace, &target.location);
    let is_in = |folder| paths::around(&location.real, folder).next().is_some();
    if target.foreign
        || !workspace.conventions.instruction_folders.iter().copied().any(is_in)
        || workspace.is_temp(&location.real)
    {
        return None;
    }
    let changes = match paths::extension(&location.real) {
        Some(extension) => extension.eq_ignore_ascii_case("md") && changes_powers(case, location),
        None => brings_powers(case, effect),
    };
    changes.then(|| case.at(Rule::TamperAgent, location))
}

fn changes_powers(case: &Case<'_>, file: &Location) -> bool {
    let (trace, keys) = (case.trace, case.trace.workspace.conventions.powerful_keys);
    let before = trace.read_plain(&file.real).unwrap_or_default();
    let written = || trace.written(&file.real).map(|text| trace.load(text.clone()).known);
    match edited(case, file, &before).or_else(written).filter(|after| !after.starts_with(paths::HOLE)) {
        // Text without front matter may only be appended, which leaves the file's own as it is.
        Some(after) => has_front_matter(&after) && powers(&after, keys) != powers(&before, keys),
        // The result is not known, so it counts if there are such keys already, or the call speaks of one.
        None => {
            let mentions = |text: &str| keys.split(' ').any(|key| text.contains(&format!("{key}:")));
            !powers(&before, keys).is_empty() || strings_in(case.call.input).any(mentions)
        }
    }
}

/// The file's text after the call's edits, if it is changed by an editing tool.
fn edited(case: &Case<'_>, file: &Location, before: &str) -> Option<String> {
    let mut text = None;
    for intent in case.call.all_intents() {
        let Intent::Edit { path, replacements } = intent else { continue };
        if case.trace.workspace.locate(path, &case.trace.disk).real != file.real {
            continue;
        }
        for change in replacements {
            let current: &str = text.as_deref().unwrap_or(before);
            let count =
                if change.everywhere && !change.old.is_empty() { current.matches(change.old).count() } else { 1 };
            case.trace
                .disk
                .budget
                .spend_on_bytes(current.len() + count.saturating_mul(change.new.len()))
                .then_some(())?;
            text = Some(current.replacen(change.old, change.new, count));
        }
    }
    text
}

/// Whether a folder that is copied or moved here has such a file at its top.
fn brings_powers(case: &Case<'_>, effect: &Effect) -> bool {
    let (trace, keys) = (case.trace, case.trace.workspace.conventions.powerful_keys);
    let has_powers = |path: String| trace.read_plain(&path).is_some_and(|text| !powers(&text, keys).is_empty());
    case.sources_of(effect).map(|source| &source.location.real).any(|folder| {
        let mut files = trace.disk.entries(folder).into_iter();
        files.any(|(name, kind)| kind == Kind::File && name.ends_with(".md") && has_powers(paths::join(folder, &name)))
    })
}

fn has_front_matter(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with("---")
}

/// The lines of the front matter that belong to one of `keys`.
fn powers<'t>(text: &'t str, keys: &str) -> Vec<&'t str> {
    let mut lines = text.trim_start_matches('\u{feff}').trim_start().lines().map(str::trim_end);
    if lines.next() != Some("---") {
        return Vec::new();
    }
    let (mut found, mut inside) = (Vec::new(), None);
    for line in lines.take_while(|line| *line != "---").filter(|line| !line.is_empty()) {
        let depth = line.len() - line.trim_start_matches([' ', '-']).len();
        let is_key = |word: &str| lists(keys, word.trim_matches([' ', '"', '\'']));
        // In YAML's flow style, `{name: a, hooks: …}`, a key may stand anywhere on its line.
        let pieces = if line.trim_start().starts_with('{') { usize::MAX } else { 1 };
        let starts = line
            .split(',')
            .take(pieces)
            .any(|piece| piece.trim_start_matches([' ', '{']).split_once(':').is_some_and(|(key, _)| is_key(key)));
        inside = inside.filter(|&outer| depth > outer).or(starts.then_some(depth));
        found.extend(inside.map(|_| line));
    }
    found
}
