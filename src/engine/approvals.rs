//! Who answers an ask: an earlier approval, `onAsk`, the harness, or nobody.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::judgement::Judgement;
use super::reports::{Consent, Question, ReportedCall, Response};
use super::{Abilities, Failure, Scene};
use crate::audit::digest;
use crate::model::approval::{ApprovalOutcome, ApprovalRecord};
use crate::model::rule::Decision;
use crate::policy::Callback;
use crate::policy::options::ApprovalOptions;
use crate::session::{Approval, Recency, Session, Update};

const ASK_TIMEOUT_MS: u64 = 60_000;

pub struct Approvals<'a> {
    scene: &'a Arc<Scene>,
    options: &'a ApprovalOptions,
}

/// An approver's answer, or the lack of one.
struct Answered {
    record: ApprovalRecord,
    /// How long it holds, if it is a yes.
    approval: Option<Approval>,
    /// For the model.
    words: String,
}

/// The answer to one of the harness's own permission requests.
pub enum Permission {
    /// The policy leaves those alone.
    NotOurs,
    Granted,
    Refused(String),
}

impl<'a> Approvals<'a> {
    pub fn of(scene: &'a Arc<Scene>) -> Self {
        Self { scene, options: &scene.guard.policy.approvals }
    }

    /// Turns an ask into a pass or a denial, unless it is deferred or left to the harness.
    pub(super) async fn settle(
        &self,
        call: ReportedCall,
        abilities: Abilities,
        judgement: &mut Judgement,
    ) -> Result<(), Failure> {
        let (verdict, questions, mut updates) = (&mut judgement.verdict, &judgement.open.asked, Vec::new());
        let whole_call = key_of(&call);
        let (decision, words) = match self.options.on_ask {
            _ if self.are_remembered(questions.clone()).await? => {
                verdict.approval = Some(ApprovalOutcome::Remembered.into());
                (Decision::Pass, "It was approved earlier in this session.".into())
            }
            None if abilities.ask => (Decision::Ask, "It needs approval.".into()),
            None => (Decision::Deny, "It needs approval, and there is nobody to ask, so it is refused.".into()),
            Some(on_ask) => {
                let question = Question { call, rule: verdict.rule.clone(), reason: verdict.reason.clone() };
                let Answered { record, approval, words } = self.ask(on_ask, question).await;
                let lasting = questions.iter().filter(|_| approval == Some(Approval::ForSession));
                updates.extend(lasting.map(|question| Update::Approved(question.clone(), Approval::ForSession)));
                if approval.is_some() && record.message.is_some() {
                    // The reason of a call that passes is not sent.
                    verdict.context =
                        Some(verdict.context.iter().fold(words.clone(), |more, told| format!("{told}\n{more}")));
                }
                let decision = match verdict.approval.insert(record).outcome {
                    ApprovalOutcome::Approved => Decision::Pass,
                    ApprovalOutcome::Deferred if abilities.defer => Decision::Ask,
                    _ => Decision::Deny,
                };
                (decision, words)
            }
        };
        if decision == Decision::Pass && self.options.permission_requests {
            // The harness may want permission for the same call next, and must not ask the same person twice.
            updates.push(Update::Approved(whole_call, Approval::Once));
        }
        verdict.decision = decision;
        verdict.reason = verdict.reason.take().map(|reason| format!("{reason} {words}"));
        self.scene.memory.commit(updates).await
    }

    pub async fn grant(&self, tool: String, input: Value) -> Result<Permission, Failure> {
        let Some(on_ask) = self.options.on_ask.filter(|_| self.options.permission_requests) else {
            return Ok(Permission::NotOurs);
        };
        let call = ReportedCall { actor: self.scene.actor(), tool, tool_use_id: None, input, effects: Vec::new() };
        let (memory, key, wanted) = (&self.scene.memory, key_of(&call), key_of(&call));
        let update = match memory.read(Recency::Latest, move |session| session.approved.get(&wanted).copied()).await? {
            Some(Approval::Once) => Some(Update::ApprovalUsed(key)),
            Some(Approval::ForSession) => None,
            None => match self.ask(on_ask, Question { call, rule: None, reason: None }).await {
                Answered { approval: Some(Approval::Once), .. } => None,
                Answered { approval: Some(approval), .. } => Some(Update::Approved(key, approval)),
                Answered { approval: None, words, .. } => return Ok(Permission::Refused(words)),
            },
        };
        memory.commit(update.into_iter().collect()).await.map(|()| Permission::Granted)
    }

    async fn are_remembered(&self, questions: Vec<String>) -> Result<bool, Failure> {
        let all_approved = move |session: &Session| {
            !questions.is_empty() && questions.iter().all(|question| session.approved.get(question).is_some())
        };
        self.scene.memory.read(Recency::Latest, all_approved).await
    }

    async fn ask(&self, on_ask: Callback, question: Question) -> Answered {
        let limit_ms = self.options.timeout_ms.unwrap_or(ASK_TIMEOUT_MS);
        let unanswered = |words| Answered { record: ApprovalOutcome::Unanswered.into(), approval: None, words };
        let answer = match self.scene.guard.engine.functions.call(on_ask, question, limit_ms).await {
            Ok(answer) => answer,
            Err(late @ Failure::TimedOut { .. }) => return unanswered(format!("It needs approval, and {late}.")),
            // The approver's own error is not for the model.
            Err(_) => return unanswered("It needs approval, and the approver failed.".into()),
        };
        let answer = if answer.is_object() { answer } else { serde_json::json!({ "approve": answer }) };
        // What cannot be read as a yes is a no.
        let Response { approve, by, mut message } = Response::deserialize(answer).unwrap_or_default();
        let (outcome, approval, words) = match approve {
            Consent::Plain(true) if !self.options.remember => {
                (ApprovalOutcome::Approved, Some(Approval::Once), "It was approved.")
            }
            Consent::Plain(true) | Consent::Session => {
                (ApprovalOutcome::Approved, Some(Approval::ForSession), "It was approved.")
            }
            Consent::Plain(false) => (ApprovalOutcome::Refused, None, "Approval was refused."),
            Consent::Defer => (ApprovalOutcome::Deferred, None, "It needs approval, which has not been given yet."),
        };
        if let Some(said) = message.take() {
            message = Some(self.scene.masked(said).await);
        }
        let words = message.as_ref().map_or_else(|| words.into(), |said| format!("{words} The approver says: {said}"));
        Answered { record: ApprovalRecord { outcome, by, message }, approval, words }
    }
}

fn key_of(call: &ReportedCall) -> String {
    digest(format!("{}\0{}", call.tool, call.input).as_bytes())
}
