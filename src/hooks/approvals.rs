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
use crate::policy::Callback;
use crate::rule::Decision;

const ASK_TIMEOUT_MS: u64 = 60_000;

enum Approval {
    Once,
    ForSession,
}

fn call_key(tool: &str, input: &Value) -> String {
    digest(format!("{tool}\0{input}").as_bytes())
}

impl Guard {
    pub(super) async fn seek_approval(&self, event: &PreToolUseHookInput, judgement: &mut Judgement) {
        let (sessions, key) = (&self.engine.sessions, self.session_key(&event.base));
        let (verdict, questions) = (&mut judgement.verdict, &judgement.open.asked);
        let is_remembered =
            sessions.visit(&key, |session| questions.iter().all(|question| session.approved.get(question).is_some()));
        let (decision, outcome) = match self.policy.approvals.on_ask {
            _ if is_remembered == Some(true) && !questions.is_empty() => {
                (Decision::Pass, "It was approved earlier in this session.".to_owned())
            }
            Some(on_ask) => {
                let question = Question {
                    call: self.call_of(event, verdict),
                    rule: verdict.rule.clone(),
                    reason: verdict.reason.clone(),
                };
                // The SDK may want permission for the same call next, and must not ask the same person twice.
                let once = self
                    .policy
                    .approvals
                    .permission_requests
                    .then(|| call_key(&question.call.tool, &question.call.input));
                match self.ask(on_ask, question).await {
                    Ok(approval) => {
                        let lasting = questions.iter().filter(|_| matches!(approval, Approval::ForSession));
                        sessions.update(&key, |session| {
                            lasting.for_each(|question| session.approved.insert(question.clone(), false));
                            once.into_iter().for_each(|call| session.approved.insert(call, true));
                        });
                        (Decision::Pass, "It was approved.".to_owned())
                    }
                    Err(refusal) => (Decision::Deny, refusal),
                }
            }
            None if self.binding.nobody_to_ask => {
                (Decision::Deny, "It needs approval, and there is nobody to ask, so it is refused.".to_owned())
            }
            None => (Decision::Ask, "It needs approval; with nobody to ask, it is refused.".to_owned()),
        };
        verdict.decision = decision;
        verdict.reason = verdict.reason.take().map(|reason| format!("{reason} {outcome}"));
    }

    /// The error is the refusal, in words for the model.
    async fn ask(&self, on_ask: Callback, question: Question) -> Result<Approval, String> {
        let approvals = &self.policy.approvals;
        match background::call(
            self.engine.host.as_deref(),
            on_ask,
            question,
            approvals.timeout_ms.unwrap_or(ASK_TIMEOUT_MS),
        )
        .await
        {
            Ok(Value::Bool(true)) if !approvals.remember => Ok(Approval::Once),
            Ok(answer) if answer == true || answer == "session" => Ok(Approval::ForSession),
            Ok(_) => Err("Approval was refused.".into()),
            Err(cause) if cause.starts_with("no answer") => Err(format!("It needs approval, and {cause}.")),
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
            Some(only_once) => Ok(if only_once { Approval::Once } else { Approval::ForSession }),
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
            sessions.update(&key, |session| session.approved.insert(call, false));
        }
        let decision = answer.map_or_else(|message| PermissionAnswer::Deny { message }, |_| PermissionAnswer::Allow);
        Ok(HookSpecificOutput::PermissionRequest { decision }.into())
    }
}
