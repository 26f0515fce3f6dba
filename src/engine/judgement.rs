//! A call's effects, findings and verdict: all that is decided without waiting for anything.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::reports::{ReportedEffect, ReportedFinding, Verdict};
use super::scene::QUICK_BYTES;
use super::{BadInput, ProposedCall, Review, Scene, quotas, trail};
use crate::analyse::analyse;
use crate::audit::digest;
use crate::guards::{self, Case, Finding, rules};
use crate::limits::Charge;
use crate::loss;
use crate::model::effect::Extent;
use crate::model::intent::Intent;
use crate::model::rule::Decision;
use crate::redact::{Freshness, Known};
use crate::session::{LazyFiles, OpenCall, Recency};
use crate::support::budget::{Overrun, Pace};
use crate::support::json::bytes_in;
use crate::undo::CopyPlan;
use crate::workspace::Trace;

const MAX_REPORTED_EFFECTS: usize = 256;
const MAX_FINDINGS: usize = 32;
const MAX_KEPT_COMMAND_CHARS: usize = 160;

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
    /// What to keep a copy of, with the call's command as it may be stored.
    pub copies: Option<Box<(CopyPlan, String)>>,
}

/// The judgement is boxed, since it is handed up through several futures, each of which would copy it.
type Heard = Result<Result<Box<Judgement>, BadInput>, Overrun>;

/// What judging a call draws on.
pub struct Hearing {
    pub scene: Arc<Scene>,
    pub call: Arc<ProposedCall>,
    /// Whether anyone will look at the effects.
    pub reports: bool,
    /// Whether the call may really run.
    pub is_real: bool,
}

impl Hearing {
    pub fn judge(&self, pace: Pace) -> Heard {
        let needs_values = self.scene.guard.policy.redacts || self.reports;
        let known = if needs_values { self.scene.known(Freshness::LastSeen, pace)? } else { Arc::default() };
        let mut first = self.judge_input(&self.call.input, &known, pace, true)?;
        let rewrite =
            |first: &mut Box<Judgement>| Some((first.verdict.updated_input.take()?, first.verdict.context.take()));
        let Some((rewritten, context)) = first.as_mut().ok().and_then(rewrite) else { return Ok(first) };
        let mut second = self.judge_input(&rewritten, &known, pace, false)?;
        if let Ok(second) = &mut second {
            (second.verdict.updated_input, second.verdict.context) = (Some(rewritten), context);
        }
        Ok(second)
    }

    fn judge_input(&self, input: &Value, known: &Known, pace: Pace, may_rewrite: bool) -> Heard {
        let Scene { guard, occasion, memory } = &*self.scene;
        let (workspace, policy, harness) = (&self.scene.premises().workspace, &*guard.policy, &self.call.harness);
        let call = match harness.decode(&self.call.tool, input, &occasion.cwd, &policy.tools) {
            Ok(call) => call,
            Err(cause) => return Ok(Err(cause)),
        };
        let recalled = Cell::new(Ok(()));
        let recall = || {
            let files = memory.read_at(pace, Recency::Latest, |session| Arc::clone(&session.files));
            files.inspect_err(|&overrun| recalled.set(Err(overrun))).unwrap_or_default()
        };
        let files = LazyFiles::new(&recall);
        let mut trace = Trace::new(workspace, &files, workspace.disk(pace));
        trace.assumes_worst = occasion.cwd.is_empty() && guard.assignee.surroundings.root.is_none();
        if policy.needs_effects || self.reports || guard.is_tenant() {
            trace = analyse(&call, trace);
        }
        let case = Case {
            call: &call,
            subagent: occasion.subagent_type.as_deref(),
            trace: &trace,
            policy,
            is_tenant: guard.is_tenant(),
            own_paths: &guard.engine.own_paths,
            copies: guard.copies(),
            known,
        };
        let mut judgement = Box::<Judgement>::default();
        let Review { findings, shown } = harness.review(&case);
        let mut findings = self.find(&case, findings, &mut judgement, may_rewrite);
        recalled.get()?;
        match trace.disk.budget.check() {
            Err(Overrun) if pace == Pace::Patient => findings.push(guards::too_much_work(policy)),
            within_budget => within_budget?,
        }
        self.report(&case, findings, &mut judgement, pace)?;
        if self.is_real && (judgement.verdict.decision != Decision::Deny || !policy.enforces) {
            self.foresee(&case, &mut judgement, pace)?;
            recalled.get()?;
        }
        judgement.charges = quotas::charges(&case, guard.assignee.user.as_ref(), &occasion.session_id);
        judgement.open.shown = shown;
        judgement.open.notes = trace.notes;
        Ok(Ok(judgement))
    }

    fn foresee(&self, case: &Case<'_>, judgement: &mut Judgement, pace: Pace) -> Result<(), Overrun> {
        let (authoring, plan) = loss::foresee(case.trace, pace, case.policy.undo.is_some())?;
        judgement.open.authoring = authoring;
        if plan.is_empty() {
            return Ok(());
        }
        // It is cut after it is redacted, since half of a secret would not be known for one.
        let script = case.call.script().unwrap_or_default();
        if pace == Pace::Quick && script.len() > QUICK_BYTES {
            return Err(Overrun);
        }
        let masked = self.scene.mask(case.known).text(script.to_owned());
        let command = masked.lines().next().unwrap_or_default().chars().take(MAX_KEPT_COMMAND_CHARS).collect();
        judgement.copies = Some(Box::new((plan, command)));
        Ok(())
    }

    /// The findings of the user's rules, the built-in ones and the harness, less those that are waived.
    fn find(
        &self,
        case: &Case<'_>,
        reviewed: Vec<Finding>,
        judgement: &mut Judgement,
        may_rewrite: bool,
    ) -> Vec<Finding> {
        let Judgement { verdict, checks, .. } = judgement;
        let applying: Vec<_> = rules::applying(case)
            .into_iter()
            .filter_map(|(index, effect)| Some((index, case.policy.rules.all.get(index)?, effect)))
            .collect();
        let (mut findings, mut told) = (Vec::new(), Vec::new());
        for &(index, rule, effect) in &applying {
            let finding = rule.options.decision.map(|decision| rules::finding(rule, decision.into(), None, effect));
            checks.extend(rule.options.check.map(|_| index));
            if !rule.is_enforced() {
                let observed =
                    |Finding { rule, decision, reason, .. }| ReportedFinding { rule, decision, reason, span: None };
                verdict.observed.extend(finding.map(observed));
                continue;
            }
            findings.extend(finding);
            told.extend(rule.options.context.clone());
            if may_rewrite && rule.rewrites() && case.policy.enforces {
                let mut input = verdict.updated_input.clone().unwrap_or_else(|| case.call.input.clone());
                let changes = rules::rewrite(case, rule, &mut input);
                verdict.updated_input = if changes.is_empty() { verdict.updated_input.take() } else { Some(input) };
                told.extend(changes);
            }
        }
        verdict.context = (!told.is_empty()).then(|| told.join("\n"));
        findings.extend(guards::judge(case).into_iter().chain(reviewed));
        findings.retain(|finding| {
            let is_exempt = || {
                applying.iter().any(|(_, rule, _)| {
                    rule.options.exempt.is_some()
                        && rule.is_enforced()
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
        mut findings: Vec<Finding>,
        judgement: &mut Judgement,
        pace: Pace,
    ) -> Result<(), Overrun> {
        let (guard, effects, verdict) = (&self.scene.guard, &case.trace.effects, &mut judgement.verdict);
        let describes = self.reports
            || !judgement.checks.is_empty()
            || (!findings.is_empty() && guard.policy.approvals.on_ask.is_some());
        if describes && pace == Pace::Quick && bytes_in(case.call.input) > QUICK_BYTES {
            return Err(Overrun);
        }
        let (command, mask) = (describes.then(|| case.call.script()).flatten(), self.scene.mask(case.known));
        let index = |at: usize| Some(command?.get(..at)?.encode_utf16().count());
        let mut seen = BTreeSet::new();
        findings.retain(|finding| seen.insert(finding.reason.clone()));
        // Decisions are ordered by strictness, so this puts the denials first.
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.decision));
        judgement.open.asked = findings
            .iter()
            .take(MAX_FINDINGS)
            .take_while(|finding| finding.decision == Decision::Ask)
            .map(|finding| question_key(case, finding))
            .collect();
        // Past the findings that are kept, an approval is for this very input.
        judgement
            .open
            .asked
            .extend((findings.len() > MAX_FINDINGS).then(|| digest(case.call.input.to_string().as_bytes())));
        for Finding { rule, decision, reason, effect } in findings.into_iter().take(MAX_FINDINGS) {
            let span = effect
                .and_then(|id| effects.get(id))
                .map(|effect| effect.span)
                .filter(|span| describes && span.end > span.start);
            let span = span.and_then(|span| Some([index(span.start)?, index(span.end)?]));
            verdict.object(ReportedFinding { rule, decision, reason: mask.text(reason), span });
        }
        if describes {
            let describe = |effect| ReportedEffect::of(effect, |text| mask.text(text.to_owned()));
            verdict.effects = effects.iter().filter_map(describe).take(MAX_REPORTED_EFFECTS).collect();
        }
        judgement.masked_input = guard.engine.trail.logs().then(|| trail::input_for_log(case.call.input, mask));
        Ok(())
    }
}

/// Names what an approval covers: one rule, for one command or path. A reason is cut short, so it is not enough.
fn question_key(case: &Case<'_>, finding: &Finding) -> String {
    let effect = finding.effect.and_then(|id| case.trace.effects.get(id));
    let subject = effect
        .and_then(|effect| effect.action.target())
        .filter(|target| target.location.is_known() && !matches!(target.extent, Extent::Selected { .. }));
    // With more intents than the script, such as a folder to run it in, the same script is not the same call.
    let command = || match case.call.intents.as_slice() {
        [Intent::Script(_, script)] => Some(&**script),
        _ => None,
    };
    let subject = subject.map_or_else(
        || command().map_or_else(|| case.call.input.to_string(), str::to_owned),
        |target| target.location.real.clone(),
    );
    digest([&finding.reason, case.call.cwd, &subject].join("\0").as_bytes())
}
