//! The user's lists: of tools, of commands and of patterns.

use super::{Breach, Case, Finding, reason};
use crate::model::effect::{Action, Effect};
use crate::model::intent::ToolKind;
use crate::model::rule::{Decision, Rule};
use crate::policy::PatternRule;
use crate::programs;
use crate::support::json::strings_in;
use crate::support::names::lists;

/// What these do shows in effects of their own, so a list of commands need not name them.
pub const HARMLESS_BUILTINS: &str = ": [ cd echo exit export false local popd printf pushd pwd read return set shift \
                                     test true unset wait break continue";

pub(super) fn judge_tool(case: &Case<'_>) -> Option<Breach> {
    let gate = &case.policy.tool_names;

    let rule = match &gate.allow {
        _ if case.is_tool(Some(&gate.deny)) => Rule::ToolDenied,
        Some(allow) if case.call.kind != ToolKind::Discovery && !case.is_tool(Some(allow)) => Rule::ToolUnlisted,
        _ => return None,
    };
    Some(Breach::of(rule, case.call.name))
}

pub(super) fn judge_command(case: &Case<'_>, effect: &Effect) -> Option<Breach> {
    let allowed = case.policy.allowed_commands.as_ref()?;
    match &effect.action {
        Action::Run(argv) if !effect.setting.established && !effect.setting.guessed => {
            let program = argv.first()?;
            // `./git` is not git, unless the list says `./git`.
            let is_named = |pattern: &String| {
                !program.contains('/')
                    || program.starts_with("/usr/")
                    || program.starts_with("/bin/")
                    || pattern.split(' ').next() == Some(program)
            };
            let is_allowed = lists(HARMLESS_BUILTINS, program)
                || allowed.iter().any(|pattern| is_named(pattern) && programs::matches_command(pattern, argv, true));
            (!is_allowed).then(|| Rule::CommandUnlisted.into())
        }
        _ => None,
    }
}

pub fn judge_patterns(case: &Case<'_>) -> impl Iterator<Item = Finding> {
    let applies = |rule: &&PatternRule| case.is_tool(rule.tools.as_ref());
    case.policy.patterns.iter().filter(applies).filter_map(|PatternRule { options, patterns, .. }| {
        let chosen = options
            .fields
            .as_ref()
            .map(|fields| fields.iter().filter_map(|field| super::rules::field(case.call.input, field)).collect());
        let mut texts = chosen.unwrap_or_else(|| vec![case.call.input]).into_iter().flat_map(strings_in);
        let search = |text| patterns.find_literal(text).or_else(|| patterns.find_regex(text));
        let found = texts.find_map(|text: &str| {
            case.trace.disk.budget.spend(patterns.cost(text.len())).then(|| search(text)).flatten()
        })?;
        let id = options.id.as_deref().unwrap_or("pattern");
        let reason =
            reason("holds text that is not allowed", found, id, options.reason.as_deref().unwrap_or("Leave it out."));
        Some(Finding {
            rule: id.into(),
            decision: options.decision.map_or(Decision::Deny, Decision::from),
            reason,
            effect: None,
        })
    })
}
