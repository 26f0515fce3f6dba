//! Who answers an ask: an earlier approval, `onAsk`, the harness, or nobody.

use serde_json::Value;

use super::judgement::Judgement;
use super::reports::{Question, ReportedCall};
use super::{Abilities, Failure, Scene};
use crate::audit::digest;
use crate::model::rule::Decision;
use crate::policy::Callback;
use crate::policy::options::ApprovalOptions;
use crate::session::{Approval, Recency, Update};

const ASK_TIMEOUT_MS: u64 = 60_000;

pub struct Approvals<'a> {
    scene: &'a Scene,
    options: &'a ApprovalOptions,
}

/// Why an approver's answer is no.
#[derive(Debug, thiserror::Error)]
pub enum Declined {
    #[error("Approval was refused.")]
    Refused,
    #[error("It needs approval, and {0}.")]
    Unanswered(Failure),
    /// The approver's own error is not for the model.
    #[error("It needs approval, and the approver failed.")]
    ApproverFailed,
}

impl<'a> Approvals<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        Self { scene, options: &scene.guard.policy.approvals }
    }

    /// Turns an ask into a pass or a denial, unless it is left to the harness.
    pub(super) async fn settle(
        &self,
        call: ReportedCall,
        abilities: Abilities,
        judgement: &mut Judgement,
    ) -> Result<(), Failure> {
        let (verdict, questions, mut updates) = (&mut judgement.verdict, &judgement.open.asked, Vec::new());
        let whole_call = key_of(&call);
        let (decision, outcome) = match self.options.on_ask {
            _ if self.are_remembered(questions.clone()).await? => {
                (Decision::Pass, "It was approved earlier in this session.".into())
            }
            None if abilities.ask => (Decision::Ask, "It needs approval.".into()),
            None => (Decision::Deny, "It needs approval, and there is nobody to ask, so it is refused.".into()),
            Some(on_ask) => {
                let question = Question { call, rule: verdict.rule.clone(), reason: verdict.reason.clone() };
                match self.ask(on_ask, question).await {
                    Ok(approval) => {
                        let lasting = questions.iter().filter(|_| approval == Approval::ForSession);
                        updates.extend(lasting.map(|question| Update::Approved(question.clone(), approval)));
                        (Decision::Pass, "It was approved.".into())
                    }
                    Err(declined) => (Decision::Deny, declined.to_string()),
                }
            }
        };
        if decision == Decision::Pass && self.options.permission_requests {
            // The harness may want permission for the same call next, and must not ask the same person twice.
            updates.push(Update::Approved(whole_call, Approval::Once));
        }
        verdict.decision = decision;
        verdict.reason = verdict.reason.take().map(|reason| format!("{reason} {outcome}"));
        self.scene.memory.commit(updates).await
    }

    /// The answer to one of the harness's own permission requests; `None` if the policy leaves those alone.
    pub async fn grant(&self, tool: String, input: Value) -> Result<Option<Result<(), Declined>>, Failure> {
        let Some(on_ask) = self.options.on_ask.filter(|_| self.options.permission_requests) else { return Ok(None) };
        let (memory, call) =
            (&self.scene.memory, ReportedCall { actor: self.scene.actor(), tool, input, effects: vec![] });
        let (key, wanted) = (key_of(&call), key_of(&call));
        let update = match memory.read(Recency::Latest, move |session| session.approved.get(&wanted).copied()).await? {
            Some(Approval::Once) => Some(Update::ApprovalUsed(key)),
            Some(Approval::ForSession) => None,
            None => match self.ask(on_ask, Question { call, rule: None, reason: None }).await {
                Ok(Approval::Once) => None,
                Ok(approval) => Some(Update::Approved(key, approval)),
                Err(declined) => return Ok(Some(Err(declined))),
            },
        };
        memory.commit(update.into_iter().collect()).await.map(|()| Some(Ok(())))
    }

    async fn are_remembered(&self, questions: Vec<String>) -> Result<bool, Failure> {
        let all_approved = move |session: &crate::session::Session| {
            !questions.is_empty() && questions.iter().all(|question| session.approved.get(question).is_some())
        };
        self.scene.memory.read(Recency::Latest, all_approved).await
    }

    async fn ask(&self, on_ask: Callback, question: Question) -> Result<Approval, Declined> {
        let limit_ms = self.options.timeout_ms.unwrap_or(ASK_TIMEOUT_MS);
        match self.scene.guard.engine.functions.call(on_ask, question, limit_ms).await {
            Ok(Value::Bool(true)) if !self.options.remember => Ok(Approval::Once),
            Ok(answer) if answer == true || answer == "session" => Ok(Approval::ForSession),
            Ok(_) => Err(Declined::Refused),
            Err(late @ Failure::TimedOut { .. }) => Err(Declined::Unanswered(late)),
            Err(_) => Err(Declined::ApproverFailed),
        }
    }
}

fn key_of(call: &ReportedCall) -> String {
    digest(format!("{}\0{}", call.tool, call.input).as_bytes())
}
