//! What redaction needs from a call before it runs: that nothing is lost, and that nothing gets round it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Breach, Case};
use crate::model::effect::{Action, Change};
use crate::model::intent::ToolKind;
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::{self, Kind, Location};
use crate::redact;
use crate::support::json::strings_in;

/// A placeholder in what would replace a file that holds the secret which it stands for.
pub fn judge_writes(case: &Case<'_>) -> Option<Breach> {
    let trace = case.trace;
    let replaced = trace.effects.iter().filter_map(|effect| match &effect.action {
        Action::Write(target, Change::Content | Change::Receive) => Some(&target.location),
        _ => None,
    });
    let files: BTreeMap<_, _> =
        replaced.filter(|file| file.kind == Kind::File).map(|file| (&file.real, file)).collect();
    if files.is_empty() || !case.is_on(Rule::SecretPlaceholder) {
        return None;
    }
    let in_input = placeholders_in(case, strings_in(case.call.input));
    let would_lose = |file: &&Location| {
        let content = trace.written(&file.real).map(|content| trace.load(content.clone())).filter(Text::is_known);
        let in_content = content.map(|content| placeholders_in(case, std::iter::once(&*content)));
        stands_for_secret(case, file, in_content.as_ref().unwrap_or(&in_input))
    };
    files.into_values().find(would_lose).map(|file| case.at(Rule::SecretPlaceholder, file))
}

fn placeholders_in<'t>(case: &Case<'_>, texts: impl Iterator<Item = &'t str>) -> BTreeSet<String> {
    let budget = &case.trace.disk.budget;
    // Looking for one literal takes a microsecond for about 2 KB.
    let found = texts.take_while(|text| budget.spend(text.len() / 2048)).flat_map(redact::placeholders);
    found.take_while(|_| budget.spend(1)).map(str::to_owned).collect()
}

/// Whether one of the placeholders is what the model is shown of a secret in `file`.
fn stands_for_secret(case: &Case<'_>, file: &Location, placeholders: &BTreeSet<String>) -> bool {
    let budget = &case.trace.disk.budget;
    let current =
        (!placeholders.is_empty()).then(|| paths::read_text(&file.real, budget)).flatten().unwrap_or_default();
    let Some(shown) = case.policy.redactor.redact(&current, case.known) else { return false };
    let hides_secret =
        |placeholder: &String| shown.text.matches(placeholder).count() > current.matches(placeholder).count();
    // Each is looked for in two texts.
    placeholders.iter().take_while(|_| budget.spend(current.len() / 1024)).any(hides_secret)
}

/// A secret's value in the input of a tool that sends it somewhere.
pub fn judge_input(case: &Case<'_>) -> Option<Breach> {
    if matches!(case.call.kind, ToolKind::Reader | ToolKind::Editor) || !case.is_on(Rule::SecretSend) {
        return None;
    }
    // Known values are found through a filter, at about half a gigabyte a second.
    let mut texts = strings_in(case.call.input).take_while(|text| case.trace.disk.budget.spend(text.len() / 512));
    texts.find_map(|text| case.known.find(text)).map(|name| Breach::of(Rule::SecretSend, name))
}
