//! What redaction needs from a call before it runs: that nothing is lost, and that nothing gets round it.

use std::collections::{BTreeMap, BTreeSet};

use super::lists::HARMLESS_BUILTINS;
use super::{Breach, Case, strings_in};
use crate::model::effect::{Action, Change, Effect};
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::{self, Kind, Location};
use crate::programs;
use crate::redact;
use crate::support::names::lists;

pub const EDITING_TOOLS: &str = "Write Edit MultiEdit NotebookEdit";
/// Programs that change no file, but through effects of their own.
const VIEWERS: &str = "ls cat head tail grep rg find wc which stat file du sort uniq cut tr sleep date diff nl";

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
    placeholders.iter().take_while(|_| budget.spend(current.len() / 1024)).any(hides_secret)
}

/// When a file that was edited or printed changes on disk, the SDK sends the lines around the change, unredacted.
pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let first = case.to_reread.first().filter(|_| !lists(EDITING_TOOLS, case.tool))?;
    let path = match &effect.action {
        Action::Write(target, _) => case.to_reread.iter().find(|path| paths::contains(&target.location.real, path))?,
        Action::Run(argv)
            if ![VIEWERS, HARMLESS_BUILTINS]
                .iter()
                .any(|names| lists(names, &programs::name_of(argv.first().map_or("", |name| name))))
                && !programs::matches_command("git status|diff|log|show", argv, true) =>
        {
            first
        }
        _ => return None,
    };
    Some(Breach::of(Rule::SecretReread, path))
}

/// A secret's value in the input of a tool that sends it somewhere.
pub fn judge_input(case: &Case<'_>) -> Option<Breach> {
    let stays_here = lists(EDITING_TOOLS, case.tool) || lists("Read Glob Grep", case.tool);
    if stays_here || !case.is_on(Rule::SecretSend) {
        return None;
    }
    let name = strings_in(case.call.input)
        .find_map(|text| case.trace.disk.budget.spend(text.len() / 512).then(|| case.known.find(text)).flatten());
    // These may change any file, and a subagent's Read does not count for the agent that started it.
    let is_opaque =
        lists("Agent Workflow", case.tool) || (case.tool.starts_with("mcp__") && case.trace.effects.is_empty());
    let unread = case.to_reread.first().filter(|_| is_opaque);
    name.map(|name| Breach::of(Rule::SecretSend, name)).or_else(|| Some(Breach::of(Rule::SecretReread, unread?)))
}
