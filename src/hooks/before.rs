//! Before a call: judge it, put it to the user's rules and approver, charge it and log it.

use std::pin::pin;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::background::{self, attempt};
use super::engine::Guard;
use super::events::{BaseHookInput, PreToolUseHookInput};
use super::judgement::{Hearing, Judgement};
use super::output::{CallOutput, HookOutput};
use super::reports::{Call, Finding, Ruling, Verdict};
use crate::guards::rules;
use crate::model::rule::{Decision, Rule};

const CHECK_TIMEOUT_MS: u64 = 5_000;

/// Observing must not let redaction cost the user a secret, nor let a call go unlogged.
fn kept_when_observing(verdict: Verdict) -> Verdict {
    let must_hold = [Rule::SecretPlaceholder.id(), super::trail::AUDIT_RULE];
    let mut kept = Verdict::default();
    for finding in verdict.findings.into_iter().filter(|finding| must_hold.contains(&finding.rule.as_str())) {
        kept.object(finding);
    }
    kept
}

impl Guard {
    /// The verdict on a call, with nothing counted, logged or asked.
    pub async fn check(self: Arc<Self>, tool_name: String, tool_input: Value, cwd: String) -> Verdict {
        let event = Arc::new(PreToolUseHookInput {
            base: BaseHookInput { cwd, ..BaseHookInput::default() },
            tool_name,
            tool_input,
            tool_use_id: String::new(),
        });
        self.judge(&event, true).await.verdict
    }

    pub(super) async fn before_call(
        self: &Arc<Self>,
        name: &str,
        event: Arc<PreToolUseHookInput>,
    ) -> Result<HookOutput, String> {
        let (engine, key) = (&self.engine, self.session_key(&event.base));
        let mut judgement = self.judge(&event, engine.audit.is_some() || engine.listener.is_some()).await;
        if name == "PreSkillShellCommand" {
            self.screen_skill_command(&event, &mut judgement).await?;
        }
        if judgement.verdict.decision == Decision::Ask && self.policy.enforces {
            self.seek_approval(&event, &mut judgement).await;
        }
        if judgement.verdict.decision != Decision::Deny {
            self.wait_out_backoff(&key, &event.tool_name).await?;
            self.pay(&event, &mut judgement).await;
        }
        self.record_verdict(name, &event, &mut judgement).await;

        let Judgement { verdict, mut open, .. } = judgement;
        let verdict = if self.policy.enforces { verdict } else { kept_when_observing(verdict) };
        let runs = verdict.decision != Decision::Deny;
        open.asked.retain(|_| verdict.decision == Decision::Ask);
        let is_notable =
            !open.notes.is_empty() || !open.asked.is_empty() || !open.shown.is_empty() || engine.audit.is_some();
        if (runs && is_notable) || open.paid.is_some() {
            engine.sessions.update(&key, |session| session.open_calls.insert(event.tool_use_id.clone(), open));
        }
        let output = CallOutput {
            permission_decision: Some(verdict.decision).filter(|&decision| decision != Decision::Pass),
            permission_decision_reason: verdict.reason.filter(|_| verdict.decision != Decision::Pass),
            updated_input: verdict.updated_input.filter(|_| runs),
            additional_context: verdict.context,
        };
        Ok(HookOutput::before_call(name, output))
    }

    async fn judge(self: &Arc<Self>, event: &Arc<PreToolUseHookInput>, reports: bool) -> Judgement {
        let remembered = self
            .engine
            .sessions
            .visit(&self.session_key(&event.base), |session| (Arc::clone(&session.files), session.to_reread.clone()));
        let (files, mut to_reread) = remembered.unwrap_or_default();
        to_reread.retain(|path| std::path::Path::new(path).exists());
        let hearing = Hearing {
            guard: Arc::clone(self),
            site: self.site(&event.base.cwd),
            event: Arc::clone(event),
            files,
            to_reread,
            reports,
        };
        let mut judgement = background::catching(pin!(attempt(move |pace| hearing.judge(pace))))
            .await
            .flatten()
            .flatten()
            .unwrap_or_else(|cause| {
                let mut failed = Judgement::default();
                failed.verdict.deny("failure", super::output::failure_reason(&cause));
                failed
            });
        for index in std::mem::take(&mut judgement.checks) {
            if judgement.verdict.decision != Decision::Deny {
                self.run_check(index, event, &mut judgement).await;
            }
        }
        judgement
    }

    pub(super) fn call_of(&self, event: &PreToolUseHookInput, verdict: &Verdict) -> Call {
        let input = verdict.updated_input.as_ref().unwrap_or(&event.tool_input).clone();
        Call { actor: self.actor(&event.base), tool: event.tool_name.clone(), input, effects: verdict.effects.clone() }
    }

    async fn run_check(self: &Arc<Self>, index: usize, event: &PreToolUseHookInput, judgement: &mut Judgement) {
        let Some((rule, check)) = self.policy.rules.all.get(index).and_then(|rule| Some((rule, rule.options.check?)))
        else {
            return;
        };
        let timeout = rule.options.timeout_ms.unwrap_or(CHECK_TIMEOUT_MS);
        let answer =
            background::call(self.engine.host.as_deref(), check, self.call_of(event, &judgement.verdict), timeout)
                .await;
        let Ruling { decision, reason } =
            match answer.and_then(|answer| Option::<Ruling>::deserialize(answer).map_err(|error| error.to_string())) {
                Ok(None) => return,
                Ok(Some(ruling)) => ruling,
                Err(cause) => Ruling {
                    decision: rule.options.on_failure.unwrap_or(Decision::Deny),
                    reason: Some(format!("Its check failed: {cause}")),
                },
            };
        let finding = rules::finding(rule, decision, reason.as_deref(), None);
        let reason = self.masked_now(&event.base.cwd, finding.reason).await;
        judgement.open.asked.extend(
            (decision == Decision::Ask)
                .then(|| crate::audit::digest(format!("{reason}{}", event.tool_input).as_bytes())),
        );
        judgement.verdict.object(Finding { rule: finding.rule, decision, reason, span: None });
    }
}
