//! Before a call: judge it, put it to the user's rules and approver, charge it and log it.

use std::pin::pin;
use std::sync::Arc;
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

use super::background::{attempt, catching};
use super::judgement::{Hearing, Judgement};
use super::quotas::Receipt;
use super::reports::{CallOutcome, News, ReportedCall, ReportedFinding, Ruling, Verdict};
use super::trail::AUDIT_RULE;
use super::{Approvals, Failure, ProposedCall, Scene, backoff, copies};
use crate::audit::digest;
use crate::guards::{reason, rules};
use crate::limits::Exceeded;
use crate::model::approval::{ApprovalOutcome, ApprovalRecord};
use crate::model::rule::{Decision, Rule};

const CHECK_TIMEOUT_MS: u64 = 5_000;

/// What the harness is to do with a call.
#[derive(Debug)]
pub struct Answer {
    pub decision: Decision,
    /// Whether an ask is to wait until the session is resumed.
    pub is_deferred: bool,
    /// Why it is stopped.
    pub reason: Option<String>,
    /// The input to run instead.
    pub updated_input: Option<Value>,
    /// Text for the model.
    pub context: Option<String>,
}

/// The verdict on a call, with nothing counted, logged or asked.
pub async fn check(scene: &Arc<Scene>, call: ProposedCall) -> Verdict {
    judge(scene, &Arc::new(call), false).await.verdict
}

pub async fn before_call(scene: &Arc<Scene>, call: ProposedCall) -> Result<Answer, Failure> {
    let (call, policy, trail) = (Arc::new(call), &scene.guard.policy, &scene.guard.engine.trail);
    scene.memory.prefetch().await;
    let mut judgement = judge(scene, &call, true).await;
    if judgement.verdict.decision != Decision::Pass || judgement.copies.is_some() {
        // Boxed, like the other rare steps, so that the future of an ordinary call stays small.
        Box::pin(reconsider(scene, &call, &mut judgement)).await?;
    }
    if judgement.verdict.updated_input.is_some() && !call.harness.abilities().rewrite_input {
        let advice = judgement.verdict.context.take().unwrap_or_default() + " Make that change yourself.";
        judgement.verdict.deny("rewrite", reason("must be changed before it runs", "", "rewrite", &advice));
    }
    if judgement.verdict.decision != Decision::Deny && !judgement.verdict.is_deferred() {
        if policy.backoff.is_some() {
            Box::pin(backoff::wait_out(scene, &call.tool)).await?;
        }
        if !judgement.charges.is_empty() {
            Box::pin(pay(scene, &call, &mut judgement)).await;
        }
    }
    let Judgement { verdict, masked_input, .. } = &mut *judgement;
    if trail.is_watched() {
        Box::pin(scene.publish(Some((&call.tool, &call.id)), masked_input.take(), verdict)).await;
    }
    let (answer, unused_copies) = conclude(scene, &call, *judgement);
    if unused_copies.is_some() {
        Box::pin(copies::forget(scene, unused_copies)).await?;
    }
    Ok(answer)
}

/// Counts the verdict and opens the call. Also returns the id of the copies that were kept for one that will not run.
fn conclude(scene: &Scene, call: &ProposedCall, judgement: Judgement) -> (Answer, Option<String>) {
    let (Judgement { verdict, mut open, .. }, policy, trail) =
        (judgement, &scene.guard.policy, &scene.guard.engine.trail);
    if trail.has_listener() {
        // What an approver has answered was asked all the same.
        let was_asked =
            verdict.approval.as_ref().is_some_and(|approval| approval.outcome != ApprovalOutcome::Remembered);
        let counted = if was_asked { Decision::Ask } else { verdict.decision };
        scene.memory.with_summary(|summary| summary.count_verdict(&call.tool, counted));
    }

    let is_deferred = verdict.is_deferred();
    let Verdict { decision, reason, updated_input, context, approval, .. } =
        if policy.enforces { verdict } else { kept_when_observing(verdict) };
    let may_run = decision != Decision::Deny && !is_deferred;
    if !may_run {
        let outcome = if is_deferred { CallOutcome::Deferred } else { CallOutcome::Denied };
        tell_of_result(scene, &call.tool, &call.id, outcome, approval.clone());
    }
    open.approval = approval;
    open.asked.retain(|_| decision == Decision::Ask);
    let unused_copies = open.kept.take_if(|_| !may_run);
    let is_notable = open.is_notable() || trail.is_watched();
    if (may_run && is_notable) || open.paid.is_some() {
        open.started = Some(SystemTime::now());
        scene.memory.open_call(open_id(scene, &call.id), open);
    }
    let reason = reason.filter(|_| decision != Decision::Pass);
    (Answer { decision, is_deferred, reason, updated_input: updated_input.filter(|_| may_run), context }, unused_copies)
}

/// Guards with other policies may see the same call, and each ends only what it opened.
pub(super) fn open_id(scene: &Scene, call_id: &str) -> String {
    [scene.guard.engine.fingerprint.get(..8).unwrap_or_default(), call_id].concat()
}

/// For a call that has not run.
pub(super) fn tell_of_result(
    scene: &Scene,
    tool: &str,
    id: &str,
    outcome: CallOutcome,
    approval: Option<ApprovalRecord>,
) {
    let (tool, tool_use_id) = (tool.into(), id.into());
    scene.tell(|| News::Result { tool, tool_use_id, outcome, duration_ms: None, redacted: Vec::new(), approval });
}

/// A call that would be stopped may yet pass: on what the session's parent did, or on an approval.
/// Copies come before the approval, since one that cannot be kept is a reason to ask.
async fn reconsider(scene: &Arc<Scene>, call: &Arc<ProposedCall>, judgement: &mut Judgement) -> Result<(), Failure> {
    if judgement.verdict.decision != Decision::Pass
        && let Some(parent) = call.harness.forked_from()
        && scene.memory.inherit(scene.key_of(&parent)).await?
    {
        *judgement = *judge(scene, call, true).await;
    }
    copies::keep(scene, call, judgement).await?;
    if judgement.verdict.decision == Decision::Ask && scene.guard.policy.enforces {
        let reported = reported(scene, call, &judgement.verdict);
        Approvals::of(scene).settle(reported, call.harness.abilities(), judgement).await?;
    }
    Ok(())
}

async fn judge(scene: &Arc<Scene>, call: &Arc<ProposedCall>, is_real: bool) -> Box<Judgement> {
    let reports = !is_real || scene.guard.engine.trail.is_watched();
    let hearing = Hearing { scene: Arc::clone(scene), call: Arc::clone(call), reports, is_real };
    let heard = catching(pin!(attempt(move |pace| hearing.judge(pace)))).await;
    let mut judgement = heard.and_then(|heard| Ok(heard?)).unwrap_or_else(|cause| {
        let mut failed = Box::<Judgement>::default();
        failed.verdict.deny("failure", Failure::reason(cause));
        failed
    });
    for index in std::mem::take(&mut judgement.checks) {
        if judgement.verdict.decision != Decision::Deny {
            Box::pin(run_check(scene, index, call, &mut judgement)).await;
        }
    }
    judgement
}

fn reported(scene: &Scene, call: &ProposedCall, verdict: &Verdict) -> ReportedCall {
    let input = verdict.updated_input.as_ref().unwrap_or(&call.input).clone();
    ReportedCall {
        actor: scene.actor(),
        tool: call.tool.clone(),
        tool_use_id: Some(call.id.clone()).filter(|id| !id.is_empty()),
        input,
        effects: verdict.effects.clone(),
    }
}

async fn run_check(scene: &Arc<Scene>, index: usize, call: &ProposedCall, judgement: &mut Judgement) {
    let rule = scene.guard.policy.rules.all.get(index);
    let Some((rule, check)) = rule.and_then(|rule| Some((rule, rule.options.check?))) else { return };
    let limit_ms = rule.options.timeout_ms.unwrap_or(CHECK_TIMEOUT_MS);
    let answer = scene.guard.engine.functions.call(check, reported(scene, call, &judgement.verdict), limit_ms).await;
    let Ruling { decision, reason } = match answer.and_then(|answer| Ok(Option::<Ruling>::deserialize(answer)?)) {
        Ok(None) => return,
        Ok(Some(ruling)) => ruling,
        Err(cause) => Ruling {
            decision: rule.options.on_failure.unwrap_or(Decision::Deny),
            reason: Some(format!("Its check failed: {cause}")),
        },
    };
    let finding = rules::finding(rule, decision, reason.as_deref(), None);
    let reason = scene.masked(finding.reason).await;
    let finding = ReportedFinding { rule: finding.rule, decision, reason, span: None };
    if !rule.is_enforced() {
        return judgement.verdict.observed.extend((decision != Decision::Pass).then_some(finding));
    }
    if decision == Decision::Ask {
        judgement.open.asked.push(digest(format!("{}{}", finding.reason, call.input).as_bytes()));
    }
    judgement.verdict.object(finding);
}

async fn pay(scene: &Arc<Scene>, call: &ProposedCall, judgement: &mut Judgement) {
    let (limits, charges): (Vec<_>, Vec<_>) = std::mem::take(&mut judgement.charges).into_iter().unzip();
    let (receipt, now) = (Receipt { session_id: &scene.occasion.session_id, call_id: &call.id }, SystemTime::now());
    let (id, harm, subject, advice) = match scene.guard.engine.quotas.pay(receipt, charges.clone(), now).await {
        Ok(None) => return judgement.open.paid = Some((charges, now)),
        Ok(Some(Exceeded { index, used, resets_at })) => {
            let limit = limits.get(index).and_then(|&index| scene.guard.policy.limits.get(index));
            let count = limit.map(|limit| format!("{used} of {} used this {}", limit.max, limit.per.name()));
            let id = format!("limit.{}", limit.map_or("", |limit| &limit.name));
            (id, "is over a limit", count.unwrap_or_default(), format!("The count resets at {resets_at}."))
        }
        Err(cause) => {
            let cause = scene.masked(cause.to_string()).await;
            ("limit.store".into(), "cannot be counted", cause, "Tell the user; it may work later.".into())
        }
    };
    judgement.verdict.deny(&id, reason(harm, &subject, &id, &advice));
}

/// Observing must not let redaction cost the user a secret, nor let a call go unlogged.
fn kept_when_observing(verdict: Verdict) -> Verdict {
    let must_hold = [Rule::SecretPlaceholder.id(), AUDIT_RULE];
    let mut kept = Verdict::default();
    for finding in verdict.findings.into_iter().filter(|finding| must_hold.contains(&finding.rule.as_str())) {
        kept.object(finding);
    }
    kept
}
