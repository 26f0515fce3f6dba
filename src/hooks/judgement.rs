//! A call's effects, findings and verdict: all that is decided without waiting for anything.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::engine::{Guard, Site};
use super::events::PreToolUseHookInput;
use super::reports::{Effect, Finding, Verdict};
use crate::analyse::{ToolCall, Toolbox, analyse};
use crate::guards::{self, Case, rules};
use crate::limits::Charge;
use crate::model::effect::Extent;
use crate::support::budget::Pace;

use crate::model::rule::Decision;
use crate::redact::{Freshness, Known};
use crate::session::{FileMemory, OpenCall};
use crate::workspace::Trace;

const MAX_REPORTED_EFFECTS: usize = 256;
const MAX_FINDINGS: usize = 32;

#[derive(Debug, Default)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The user's rules that apply and have a function to ask.
    pub checks: Vec<usize>,
    /// What the call costs, each charge with the index of its limit.
    pub charges: Vec<(usize, Charge)>,
    pub open: OpenCall,
    /// For the audit log.
    pub masked_input: Option<Value>,
}

/// What judging a call draws on.
pub struct Hearing {
    pub guard: Arc<Guard>,
    pub site: Arc<Site>,
    pub event: Arc<PreToolUseHookInput>,
    pub files: Arc<FileMemory>,
    pub to_reread: BTreeSet<String>,
    /// Whether anyone will look at the effects.
    pub reports: bool,
}

impl Hearing {
    /// `None` if it is more work than a quick pace allows.
    pub fn judge(&self, pace: Pace) -> Option<Result<Judgement, String>> {
        let needs_values = self.guard.policy.redacts || self.reports;
        let known =
            if needs_values { self.guard.known(&self.site, Freshness::LastSeen, pace)? } else { Arc::default() };
        let first = self.judge_input(&self.event.tool_input, &known, pace, true)?;
        let Ok(Judgement { verdict: Verdict { updated_input: Some(rewritten), context, .. }, .. }) = first else {
            return Some(first);
        };
        let mut second = self.judge_input(&rewritten, &known, pace, false)?;
        if let Ok(Judgement { verdict, .. }) = &mut second {
            (verdict.updated_input, verdict.context) = (Some(rewritten), context);
        }
        Some(second)
    }

    fn judge_input(
        &self,
        input: &Value,
        known: &Known,
        pace: Pace,
        may_rewrite: bool,
    ) -> Option<Result<Judgement, String>> {
        let (guard, workspace, policy) = (&*self.guard, &self.site.workspace, &*self.guard.policy);
        let call = ToolCall { name: &self.event.tool_name, input, cwd: &self.event.base.cwd };
        let toolbox = Toolbox { aliases: &guard.binding.aliases, arguments: &policy.tools.arguments };
        let mut trace = Trace::new(workspace, &self.files, workspace.disk(pace));
        if policy.needs_effects || self.reports || guard.is_tenant() {
            trace = match analyse(call, toolbox, trace) {
                Ok(trace) => trace,
                Err(cause) => return Some(Err(cause)),
            };
        }
        let case = Case {
            call,
            tool: toolbox.built_in(call.name),
            subagent: self.event.base.agent_type.as_deref(),
            trace: &trace,
            policy,
            is_tenant: guard.is_tenant(),
            own_files: &guard.engine.own_files,
            known,
            to_reread: &self.to_reread,
            denied_imports: &guard.binding.instructions.denied_imports,
        };
        let mut judgement = Judgement::default();
        let mut findings = self.find(&case, &mut judgement, may_rewrite);
        if trace.disk.budget.is_spent() {
            findings.push((pace == Pace::Patient).then(|| guards::too_much_work(policy))?);
        }
        self.report(&case, findings, &mut judgement, pace)?;
        judgement.charges = guard.charges(&case, &self.event.base);
        judgement.open.shown = shown_files(&case);
        judgement.open.notes = trace.notes;
        Some(Ok(judgement))
    }

    /// The findings of the built-in rules and the user's, less those that are waived.
    fn find(&self, case: &Case<'_>, judgement: &mut Judgement, may_rewrite: bool) -> Vec<guards::Finding> {
        let Judgement { verdict, checks, .. } = judgement;
        let applying: Vec<_> = rules::applying(case)
            .into_iter()
            .filter_map(|(index, effect)| Some((index, case.policy.rules.all.get(index)?, effect)))
            .collect();
        let (mut findings, mut told) = (Vec::new(), Vec::new());
        for &(index, rule, effect) in &applying {
            findings.extend(rule.options.decision.map(|decision| rules::finding(rule, decision.into(), None, effect)));
            checks.extend(rule.options.check.map(|_| index));
            told.extend(rule.options.context.clone());
            if may_rewrite && rule.rewrites() && case.policy.enforces {
                let mut input = verdict.updated_input.clone().unwrap_or_else(|| case.call.input.clone());
                let changes = rules::rewrite(case, rule, &mut input);
                verdict.updated_input = if changes.is_empty() { verdict.updated_input.take() } else { Some(input) };
                told.extend(changes);
            }
        }
        verdict.context = (!told.is_empty()).then(|| told.join("\n"));
        findings.extend(guards::judge(case));
        findings.retain(|finding| {
            let is_exempt = || {
                applying.iter().any(|(_, rule, _)| {
                    rule.options.exempt.is_some()
                        && case.trace.disk.budget.spend(1)
                        && rules::exempts(case, rule, finding)
                })
            };
            let stands = finding.decision != Decision::Pass && !is_exempt();
            if !stands && !verdict.waived.contains(&finding.rule) {
                verdict.waived.push(finding.rule.clone());
            }
            stands
        });
        findings
    }

    fn report(
        &self,
        case: &Case<'_>,
        mut findings: Vec<guards::Finding>,
        judgement: &mut Judgement,
        pace: Pace,
    ) -> Option<()> {
        let (guard, effects, verdict) = (&self.guard, &case.trace.effects, &mut judgement.verdict);
        let describes = self.reports
            || !judgement.checks.is_empty()
            || (!findings.is_empty() && guard.policy.approvals.on_ask.is_some());
        if describes
            && pace == Pace::Quick
            && super::redaction::bytes_in(case.call.input) > super::redaction::QUICK_BYTES
        {
            return None;
        }
        let command = case.call.input.get("command").and_then(Value::as_str);
        let index = |at: usize| Some(command?.get(..at)?.encode_utf16().count());
        let mut seen = BTreeSet::new();
        findings.retain(|finding| seen.insert(finding.reason.clone()));
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.decision));
        judgement.open.asked = findings
            .iter()
            .take(MAX_FINDINGS)
            .take_while(|finding| finding.decision == Decision::Ask)
            .map(|finding| question_key(case, finding))
            .collect();
        // Past the findings that are kept, an approval is for this very input.
        judgement.open.asked.extend(
            (findings.len() > MAX_FINDINGS).then(|| crate::audit::digest(case.call.input.to_string().as_bytes())),
        );
        for guards::Finding { rule, decision, reason, effect } in findings.into_iter().take(MAX_FINDINGS) {
            let span = effect
                .and_then(|id| effects.get(id))
                .map(|effect| effect.span)
                .filter(|span| describes && span.end > span.start);
            let span = span.and_then(|span| Some([index(span.start)?, index(span.end)?]));
            verdict.object(Finding { rule, decision, reason: guard.masked(reason, case.known), span });
        }
        if describes {
            let describe = |effect| Effect::of(effect, |text| guard.masked(text.to_owned(), case.known));
            verdict.effects = effects.iter().filter_map(describe).take(MAX_REPORTED_EFFECTS).collect();
        }
        judgement.masked_input = guard.engine.audit.as_ref().map(|_| guard.input_for_log(case.call.input, case.known));
        Some(())
    }
}

/// Names what an approval covers: one rule, for one command or path. A reason is cut short, so it is not enough.
fn question_key(case: &Case<'_>, finding: &guards::Finding) -> String {
    let effect = finding.effect.and_then(|id| case.trace.effects.get(id));
    let subject = effect
        .and_then(|effect| effect.action.target())
        .filter(|target| target.location.is_known() && !matches!(target.extent, Extent::Selected { .. }));
    let subject = subject.map_or_else(
        || case.call.input.get("command").unwrap_or(case.call.input).to_string(),
        |target| target.location.real.clone(),
    );
    crate::audit::digest([&finding.reason, case.call.cwd, &subject].join("\0").as_bytes())
}

/// The files that the SDK starts to watch for changes if the call succeeds: those that it edits or prints.
fn shown_files(case: &Case<'_>) -> Vec<String> {
    let is_watched = case.policy.redacts && case.tool != "Read";
    case.opened_files().filter(|_| is_watched).map(|file| file.real.clone()).collect()
}
