//! Prompts: blocked words, pasted secrets, and the context that goes with them.

use std::sync::Arc;

use super::background::attempt;
use super::reports::Verdict;
use super::{Delivery, Failure, Scene};
use crate::audit::digest;
use crate::model::rule::Decision;
use crate::redact::{self, Freshness};
use crate::session::{Recency, Update};
use crate::support::budget::{Budget, Overrun, Pace};

pub const OUTPUT_RULE: &str = "secret.output";
const TAINTED: &str = "this session's transcript holds a secret that could not be hidden, and a prompt would send it. \
                       Start a new session, or resume this one under protect()";

#[derive(Debug)]
pub struct Refusal {
    pub rule: &'static str,
    /// What is wrong, in words for the user.
    pub why: String,
}

/// Why a prompt must not be sent, if so.
pub async fn screen_prompt(
    scene: &Arc<Scene>,
    prompt: Arc<str>,
    delivery: Delivery,
) -> Result<Option<Refusal>, Failure> {
    if scene.memory.read(Recency::Latest, |session| session.is_tainted).await? {
        return Ok(Some(Refusal { rule: OUTPUT_RULE, why: TAINTED.into() }));
    }
    let scene = Arc::clone(scene);
    attempt(move |pace| refusal_of(&scene, &prompt, delivery, pace)).await
}

/// Logs a refusal, and returns its reason if it is enforced.
pub async fn refuse_prompt(scene: &Arc<Scene>, Refusal { rule, why }: Refusal) -> Option<String> {
    let (mut verdict, why) = (Verdict::default(), scene.masked(why).await);
    verdict.deny(rule, format!("This prompt was not sent: {why} [hookwall {rule}]."));
    scene.publish(None, None, &mut verdict).await;
    let is_enforced = scene.guard.policy.enforces || rule == OUTPUT_RULE;
    verdict.reason.filter(|_| verdict.decision == Decision::Deny && is_enforced)
}

/// `opening`, if the model is to be told it now: `always`, or because the session has not had it yet.
pub async fn greeting(scene: &Scene, opening: Option<String>, always: bool) -> Result<Option<String>, Failure> {
    let Some(opening) = opening else { return Ok(None) };
    let id = digest(opening.as_bytes());
    if scene.memory.read(Recency::Latest, |session| session.greeting.clone()).await?.as_ref() == Some(&id) {
        return Ok(always.then_some(opening));
    }
    scene.memory.commit(vec![Update::Greeted(id)]).await.map(|()| Some(opening))
}

fn refusal_of(scene: &Scene, prompt: &str, delivery: Delivery, pace: Pace) -> Result<Option<Refusal>, Overrun> {
    let policy = &scene.guard.policy;
    // Screening folds each character, which makes it about eight times as slow as redaction.
    let budget = Budget::new(pace);
    budget.spend_on_bytes(if policy.prompts.is_some() { prompt.len() } else { prompt.len() / 8 });
    budget.check()?;
    if policy.redacts
        && delivery == Delivery::AsItIs
        && let Some(redacted) = scene.mask(&*scene.known(Freshness::Now, pace)?).redact(prompt)
    {
        let kind = redact::placeholders(&redacted.text).find(|shown| !prompt.contains(shown)).unwrap_or_default();
        let why = format!("it holds a secret, {kind}. Put the value in a file or a variable, and name that instead");
        return Ok(Some(Refusal { rule: "secret.prompt", why }));
    }
    let blocked = policy.prompts.as_ref().and_then(|screen| screen.find(prompt));
    Ok(blocked.map(|found| Refusal { rule: "prompt.blocked", why: format!("it holds {found:?}") }))
}
