//! Who answers an ask: an earlier approval, `onAsk`, the host, or nobody.

use std::sync::Arc;

use serde_json::Value;

use super::background;
use super::engine::Guard;
use super::events::{PermissionRequestHookInput, PreToolUseHookInput};
use super::judgement::Judgement;
use super::output::{HookOutput, HookSpecificOutput, PermissionAnswer};
use super::reports::{Call, Question};
use crate::audit::digest;
use crate::model::rule::Decision;
use crate::policy::Callback;
use crate::session::Approval;

const ASK_TIMEOUT_MS: u64 = 60_000;

fn call_key(tool: &str, input: &Value) -> String {
    digest(format!("{tool}\0{input}").as_bytes())
}

impl Guard {
    pub(super) async fn seek_approval(&self, event: &PreToolUseHookInput, judgement: &mut Judgement) {
        let (decision, outcome) = self.answer(event, judgement).await;
        let verdict = &mut judgement.verdict;
        if decision == Decision::Pass && self.policy.approvals.permission_requests {
            // The SDK may want permission for the same call next, and must not ask the same person twice.
            let call = call_key(&event.tool_name, verdict.updated_input.as_ref().unwrap_or(&event.tool_input));
            let key = self.session_key(&event.base);
            self.engine.sessions.update(&key, |session| session.approved.insert(call, Approval::Once));
        }
        verdict.decision = decision;
        verdict.reason = verdict.reason.take().map(|reason| format!("{reason} {outcome}"));
    }

    /// What becomes of an ask, also in words for the model.
    async fn answer(&self, event: &PreToolUseHookInput, judgement: &Judgement) -> (Decision, String) {
        let (sessions, key) = (&self.engine.sessions, self.session_key(&event.base));
        let (verdict, questions) = (&judgement.verdict, &judgement.open.asked);
        let is_remembered =
            sessions.visit(&key, |session| questions.iter().all(|question| session.approved.get(question).is_some()));
        if is_remembered == Some(true) && !questions.is_empty() {
            return (Decision::Pass, "It was approved earlier in this session.".into());
        }
        let Some(on_ask) = self.policy.approvals.on_ask else {
            return match self.binding.nobody_to_ask {
                true => (Decision::Deny, "It needs approval, and there is nobody to ask, so it is refused.".into()),
                false => (Decision::Ask, "It needs approval; with nobody to ask, it is refused.".into()),
            };
        };
        let (rule, reason) = (verdict.rule.clone(), verdict.reason.clone());
        match self.ask(on_ask, Question { call: self.call_of(event, verdict), rule, reason }).await {
            Err(refusal) => return (Decision::Deny, refusal),
            Ok(Approval::Once) => {}
            Ok(Approval::ForSession) => sessions.update(&key, |session| session.approve(questions.iter().cloned())),
        }
        (Decision::Pass, "It was approved.".into())
    }

    /// The error is the refusal, in words for the model.
    async fn ask(&self, on_ask: Callback, question: Question) -> Result<Approval, String> {
        let approvals = &self.policy.approvals;
        let timeout = approvals.timeout_ms.unwrap_or(ASK_TIMEOUT_MS);
        match background::call(self.engine.host.as_deref(), on_ask, question, timeout).await {
            Ok(Value::Bool(true)) if !approvals.remember => Ok(Approval::Once),
            Ok(answer) if answer == true || answer == "session" => Ok(Approval::ForSession),
            Ok(_) => Err("Approval was refused.".into()),
            Err(cause) if cause == background::timed_out(timeout) => Err(format!("It needs approval, and {cause}.")),
            // The approver's own error is not for the model.
            Err(_) => Err("It needs approval, and the approver failed.".into()),
        }
    }

    pub(super) async fn answer_request(&self, event: Arc<PermissionRequestHookInput>) -> Result<HookOutput, String> {
        let approvals = &self.policy.approvals;
        let Some(on_ask) = approvals.on_ask.filter(|_| approvals.permission_requests) else {
            return Ok(HookOutput::default());
        };
        let (sessions, key, call) =
            (&self.engine.sessions, self.session_key(&event.base), call_key(&event.tool_name, &event.tool_input));
        let answer = match sessions.visit(&key, |session| session.approved.remove(&call)).flatten() {
            Some(approval) => Ok(approval),
            None => {
                let call = Call {
                    actor: self.actor(&event.base),
                    tool: event.tool_name.clone(),
                    input: event.tool_input.clone(),
                    effects: Vec::new(),
                };
                self.ask(on_ask, Question { call, rule: None, reason: None }).await
            }
        };
        if let Ok(Approval::ForSession) = answer {
            sessions.update(&key, |session| session.approve([call]));
        }
        let decision = answer.map_or_else(|message| PermissionAnswer::Deny { message }, |_| PermissionAnswer::Allow);
        Ok(HookSpecificOutput::PermissionRequest { decision }.into())
    }
}
