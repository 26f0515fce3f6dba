//! Effects and a policy to findings. One file a guard.

mod chores;
mod copies;
mod destroy;
mod front_matter;
mod git;
pub mod lists;
mod network;
mod own_paths;
mod redaction;
pub mod rules;
pub mod sandbox;
mod secret;
mod system;
mod tamper;

use crate::model::effect::{Action, Change, Effect, EffectId, Target};
use crate::model::intent::ToolCall;
use crate::model::rule::{Decision, Rule};
use crate::paths::{Ignores, Location};
use crate::policy::{Compiled, Names};
use crate::redact::Known;
use crate::workspace::Trace;
pub use own_paths::OwnPaths;
use sandbox::Bounds;

const MAX_SUBJECT_CHARS: usize = 160;

/// All that a guard may look at.
pub struct Case<'a> {
    pub call: &'a ToolCall<'a>,
    pub subagent: Option<&'a str>,
    pub trace: &'a Trace<'a>,
    pub policy: &'a Compiled,
    pub is_tenant: bool,
    pub own_paths: &'a OwnPaths,
    /// The real folders in which copies may be kept.
    pub copies: &'a [String],
    pub known: &'a Known,
}

/// One objection to a call.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: String,
    pub decision: Decision,
    /// For the model: what was refused, and what to do instead.
    pub reason: String,
    pub effect: Option<EffectId>,
}

/// A built-in rule that an effect breaks.
pub struct Breach {
    rule: Rule,
    /// What breaks it; by default the command that causes the effect.
    subject: Option<String>,
    /// What to do instead, where there is better to say than the rule's own advice.
    advice: Option<String>,
}

impl From<Rule> for Breach {
    fn from(rule: Rule) -> Self {
        Self { rule, subject: None, advice: None }
    }
}

impl Breach {
    pub fn of(rule: Rule, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..rule.into() }
    }
}

type Judge = fn(&Case<'_>, &Effect) -> Option<Breach>;

/// Of equally strict findings the first gives the reason, so the more specific guards come first.
const GUARDS: [Judge; 9] = [
    secret::judge,
    destroy::judge,
    system::judge,
    tamper::judge,
    copies::judge,
    front_matter::judge,
    network::judge,
    lists::judge_command,
    sandbox::judge,
];

/// The built-in rules' findings. One whose rule is switched off has the decision `Pass`.
pub fn judge(case: &Case<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> = lists::judge_tool(case).into_iter().map(|breach| case.finding(breach, None)).collect();
    for guard in GUARDS {
        for (id, effect) in case.trace.effects.iter().enumerate().take_while(|_| !case.trace.disk.budget.is_spent()) {
            findings.extend(
                guard(case, effect)
                    .filter(|breach| !chores::excuse(case, effect, breach.rule))
                    .filter(|_| case.trace.disk.budget.spend(4))
                    .map(|breach| case.finding(breach, Some(id))),
            );
        }
    }
    findings.extend(
        [
            redaction::judge_writes(case),
            redaction::judge_placeholders(case),
            secret::judge_edits(case),
            redaction::judge_input(case),
        ]
        .into_iter()
        .flatten()
        .map(|breach| case.finding(breach, None)),
    );
    findings.extend(lists::judge_patterns(case));
    findings
}

/// The finding for a call that took more work than the limit allows.
pub fn too_much_work(policy: &Compiled) -> Finding {
    let rule = Rule::UnknownLimit;
    let reason =
        reason(rule.describe().harm, "it is past the limit on work for one call", rule.id(), rule.describe().advice);
    Finding { rule: rule.id().into(), decision: policy.decision(rule, false), reason, effect: None }
}

pub fn reason(harm: &str, subject: &str, id: &str, advice: &str) -> String {
    let colon = if subject.is_empty() { "" } else { ": " };
    format!("This call {harm}{colon}{} [hookwall {id}]. {advice}", printable(subject)).trim_end().to_owned()
}

/// One short line, with nothing that a terminal would act on.
fn printable(text: &str) -> String {
    let mut words = text.split(' ').peekable();
    let mut line = String::new();
    // Words go whole or not at all, since the redactor would not know a secret that was cut in two.
    while let Some(word) =
        words.next_if(|word| line.len() + word.len() < 2 * MAX_SUBJECT_CHARS && line.len() < MAX_SUBJECT_CHARS)
    {
        line.extend(word.chars().map(|next| {
            if next == crate::paths::HOLE {
                '…'
            } else if next.is_control() {
                ' '
            } else {
                next
            }
        }));
        line.push(' ');
    }
    line.trim_end().to_owned() + if words.peek().is_some() { " …" } else { "" }
}

impl Case<'_> {
    /// Whether the call's tool is among `tools`, by either of its names. No list at all takes every tool.
    pub fn is_tool(&self, tools: Option<&Names>) -> bool {
        tools.is_none_or(|tools| tools.matches(self.call.standard_name) || tools.matches(self.call.name))
    }

    pub fn bounds(&self) -> Bounds<'_> {
        Bounds {
            policy: self.policy,
            is_tenant: self.is_tenant,
            workspace: self.trace.workspace,
            disk: &self.trace.disk,
        }
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.policy.decision(rule, self.is_tenant) != Decision::Pass
    }

    fn ignores(&self) -> Ignores<'_> {
        self.trace.workspace.ignores(&self.trace.disk)
    }

    /// A breach whose subject is a path, with where it leads if that is elsewhere.
    pub fn at(&self, rule: Rule, location: &Location) -> Breach {
        let names: Vec<_> = location.forms().map(|path| self.trace.workspace.display(path)).collect();
        Breach::of(rule, names.into_iter().rev().collect::<Vec<_>>().join(" -> "))
    }

    fn effects_before(&self, effect: &Effect) -> &[Effect] {
        let effects = &self.trace.effects;
        effects.element_offset(effect).and_then(|id| effects.get(..id)).unwrap_or_default()
    }

    /// What the program that causes an effect reads or moves.
    fn sources_of<'e>(&'e self, effect: &'e Effect) -> impl Iterator<Item = &'e Target> {
        let later = effect.by.and_then(|run| self.trace.effects.get(run + 1..)).unwrap_or_default();
        // Its effects, and those of the programs that it starts, follow its run.
        let its_own = later.iter().take_while(|other| other.by >= effect.by);
        self.trace.disk.budget.spend(its_own.clone().count() / 64);
        its_own.filter(|other| other.by == effect.by).filter_map(|other| match &other.action {
            Action::Read(source) | Action::Write(source, Change::Move) => Some(source),
            _ => None,
        })
    }

    /// The arguments of the program that causes an effect, or that it is the run of.
    fn command_of<'e>(&'e self, effect: &'e Effect) -> Option<&'e [String]> {
        self.runs_behind(effect).next()
    }

    /// The same, then those of each program around that one.
    fn runs_behind<'e>(&'e self, effect: &'e Effect) -> impl Iterator<Item = &'e [String]> {
        let chain = std::iter::successors(Some(effect), |effect| self.trace.effects.get(effect.by?));
        chain.filter_map(|effect| effect.action.argv())
    }

    pub fn finding(&self, breach: Breach, effect: Option<EffectId>) -> Finding {
        let command = || {
            Some(
                self.command_of(self.trace.effects.get(effect?)?)?
                    .iter()
                    .take(32)
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        let (described, subject) = (breach.rule.describe(), breach.subject.or_else(command).unwrap_or_default());
        let reason =
            reason(described.harm, &subject, described.id, breach.advice.as_deref().unwrap_or(described.advice));
        Finding {
            rule: described.id.into(),
            decision: self.policy.decision(breach.rule, self.is_tenant),
            reason,
            effect,
        }
    }
}
