//! What redaction needs from a call before it runs: that nothing is lost, and that nothing gets round it.

use super::lists::HARMLESS_BUILTINS;
use super::{Breach, Case, strings_in};
use crate::effect::{Action, Change, Effect};
use crate::paths::{self, Kind};
use crate::programs::{self, lists};
use crate::redact;
use crate::rule::Rule;

pub const EDITING_TOOLS: &str = "Write Edit MultiEdit NotebookEdit";
/// Programs that change no file, but through effects of their own.
const VIEWERS: &str = "ls cat head tail grep rg find wc which stat file du sort uniq cut tr sleep date diff nl";

pub fn judge(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    overwrites_secret(case, effect).or_else(|| changes_unread_file(case, effect))
}

fn overwrites_secret(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let Action::Write(target, Change::Content | Change::Receive) = &effect.action else { return None };
    let (trace, file) = (case.trace, &target.location);
    if file.kind != Kind::File || !case.is_on(Rule::SecretPlaceholder) {
        return None;
    }
    let copied = trace.written(&file.real).map(|content| trace.load(content.clone()));
    let new_texts: Vec<&str> = match copied.as_ref().filter(|content| content.is_known()) {
        Some(content) => vec![content],
        None => strings_in(case.call.input).collect(),
    };
    trace.disk.budget.spend(new_texts.iter().map(|text| text.len() / 2048).sum());
    let mut written = new_texts.into_iter().flat_map(redact::placeholders).peekable();
    written.peek()?;
    let current = paths::read_text(&file.real, &trace.disk.budget)?;
    let shown = case.policy.redactor.redact(&current, case.known)?.text;
    let hides_secret = |placeholder: &str| shown.matches(placeholder).count() > current.matches(placeholder).count();
    written.take(1024).any(hides_secret).then(|| case.at(Rule::SecretPlaceholder, file))
}

/// When a file that was edited or printed changes on disk, the SDK sends the lines around the change, unredacted.
fn changes_unread_file(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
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
