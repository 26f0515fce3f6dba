//! What redaction needs from a call before it runs: that nothing is lost, and that nothing gets round it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Breach, Case};
use crate::model::effect::{Action, Change, Target};
use crate::model::intent::ToolKind;
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::{self, Kind, Location};
use crate::redact;
use crate::support::json::strings_in;
use crate::support::names::lists;

/// A placeholder that the session was shown, in what the call writes or runs.
pub fn judge_placeholders(case: &Case<'_>) -> Option<Breach> {
    let call = case.call;
    let acts = matches!(call.kind, ToolKind::Shell | ToolKind::Editor)
        || (call.kind != ToolKind::Reader && !call.intents.is_empty());
    // Any other tool may talk of a placeholder, but not be given one as a value.
    let is_used = |text: &&str| acts || (call.kind == ToolKind::Custom && text.starts_with('[') && text.ends_with(']'));
    let mut used = placeholders_in(case, strings_in(call.input).filter(is_used));
    used.retain(|placeholder| case.trace.memory.was_shown(placeholder) && !is_only_text(case, placeholder));
    let advice = "It stands for a secret that you have not seen. Refer to the variable by name. To move a file that holds \
                  one, use mv or cp, and then edit the other parts.";
    used.pop_first()
        .map(|placeholder| Breach { advice: Some(advice.into()), ..Breach::of(Rule::SecretPlaceholder, placeholder) })
}

/// Whether the call only searches for the placeholder, or edits files that really have it.
fn is_only_text(case: &Case<'_>, placeholder: &str) -> bool {
    let (effects, budget) = (&case.trace.effects, &case.trace.disk.budget);
    budget.spend(effects.len() / 8);
    if let Some(script) = case.call.script() {
        let is_search = |argv: &&[String]| argv.iter().take(2).any(|word| lists("grep egrep fgrep rg", word));
        let words = effects.iter().filter_map(|effect| effect.action.argv()).filter(is_search).flatten();
        return budget.spend_on_bytes(script.len())
            && words.map(|word| word.matches(placeholder).count()).sum::<usize>()
                >= script.matches(placeholder).count();
    }
    let has_it =
        |file: &Target| paths::read_text(&file.location.real, budget).is_some_and(|text| text.contains(placeholder));
    case.call.kind == ToolKind::Editor && effects.iter().filter_map(|effect| effect.action.target()).all(has_it)
}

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
        let content = trace.written(&file.real).map(|content| trace.load_start(content.clone())).filter(Text::is_known);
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
    if placeholders.is_empty() {
        return false;
    }
    // No limit on size but the budget's, which refuses the call once it is spent.
    let current = paths::read_text_up_to(&file.real, u64::MAX, budget).unwrap_or_default();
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
