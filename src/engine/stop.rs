//! The gate that an agent must pass to stop.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::reports::{GateResult, News, StopRequest};
use super::{Failure, Scene, process};
use crate::audit::digest;
use crate::policy::options::StopOptions;
use crate::session::{Recency, Update};
use crate::support::budget::Pace;

const TIMEOUT_MS: u64 = 120_000;
const MAX_BLOCKS: u32 = 3;
const SHOWN_BYTES: usize = 4 << 10;

/// An agent wants to stop.
pub struct StopAttempt {
    pub is_subagent: bool,
    /// False if the harness knows that nothing has sent it back in this turn.
    pub may_be_repeated: bool,
    /// What it said last.
    pub message: Option<String>,
}

pub enum Stopping {
    Allowed,
    /// With what is missing, for the model.
    SentBack(String),
    /// With a notice for the host.
    GaveUp(String),
}

pub async fn may_stop(scene: &Arc<Scene>, attempt: StopAttempt) -> Result<Stopping, Failure> {
    let options = scene.guard.policy.stop.as_ref().filter(|options| !attempt.is_subagent || options.subagents);
    let stopping = match options {
        Some(options) => pass_gate(scene, options, &attempt).await?,
        None => Stopping::Allowed,
    };
    let gate = match stopping {
        Stopping::SentBack(_) => return Ok(stopping),
        Stopping::GaveUp(_) => Some(GateResult::GaveUp),
        Stopping::Allowed => options.map(|_| GateResult::Passed),
    };
    if !attempt.is_subagent {
        tell_of_stop(scene, gate);
    } else if scene.guard.engine.trail.has_listener() {
        let result = match attempt.message {
            Some(message) => Some(scene.masked(message).await),
            None => None,
        };
        scene.tell(|| News::Subagent { id: scene.occasion.subagent_id.clone().unwrap_or_default(), result, gate });
    }
    Ok(stopping)
}

/// Hands the summary to the listener, unless it is only a subagent that has stopped.
pub fn tell_of_stop(scene: &Scene, gate: Option<GateResult>) {
    if scene.occasion.subagent_id.is_none() {
        scene.tell(|| News::Stop { gate, summary: scene.memory.with_summary(std::mem::take) });
    }
}

async fn pass_gate(scene: &Arc<Scene>, options: &StopOptions, attempt: &StopAttempt) -> Result<Stopping, Failure> {
    let missing = missing_evidence(scene, options, attempt).await;
    // A session may have several gates and several agents, each pair with a count of its own.
    let evidence = (&options.files, &options.run, options.check.is_some(), &scene.occasion.subagent_id);
    let gate = digest(serde_json::json!(evidence).to_string().as_bytes());
    let wanted = gate.clone();
    let stored = scene.memory.read(Recency::Latest, move |session| session.stop_blocks.get(&wanted).copied()).await?;
    let blocks = stored.filter(|_| attempt.may_be_repeated).unwrap_or(0);
    let may_block = blocks < options.max_blocks.unwrap_or(MAX_BLOCKS) && scene.guard.policy.enforces;
    let sends_back = missing.is_some() && may_block;

    // Each turn starts from nothing.
    let reset = stored.filter(|_| blocks == 0 || !sends_back).map(|_| Update::LetGo(gate.clone()));
    scene.memory.commit(reset.into_iter().chain(sends_back.then_some(Update::SentBack(gate))).collect()).await?;
    Ok(match missing {
        None => Stopping::Allowed,
        Some(missing) if sends_back => {
            Stopping::SentBack(format!("The work is not done yet [hookwall stop]. {missing}"))
        }
        Some(missing) => {
            let tries = if blocks == 1 { "one try".into() } else { format!("{blocks} tries") };
            Stopping::GaveUp(format!("The stop gate gave up after {tries} [hookwall stop]. {missing}"))
        }
    })
}

/// What is still missing, in words for the model.
async fn missing_evidence(scene: &Arc<Scene>, options: &StopOptions, attempt: &StopAttempt) -> Option<String> {
    let (workspace, limit_ms) = (&scene.premises().workspace, options.timeout_ms.unwrap_or(TIMEOUT_MS));
    let is_absent = |file: &&String| !workspace.locate(file, &workspace.disk(Pace::Quick)).exists();
    let absent: Vec<_> = options.files.iter().filter(is_absent).cloned().collect();
    if !absent.is_empty() {
        return Some(format!("These files must exist: {}.", absent.join(", ")));
    }
    let mut missing = None;
    if let Some(argv) = &options.run
        && let Err(error) = process::run(argv, workspace, Duration::from_millis(limit_ms)).await
    {
        missing = Some((format!("`{}` {error}.\n", argv.join(" ")), error.into_output()));
    } else if let Some(check) = options.check {
        let request = StopRequest {
            actor: scene.actor(),
            root: workspace.root.written.clone(),
            message: attempt.message.clone(),
        };
        missing = match scene.guard.engine.functions.call(check, request, limit_ms).await {
            Ok(Value::Bool(true)) => None,
            Ok(Value::String(why)) => Some((String::new(), why)),
            Ok(_) => Some(("The check did not pass.".into(), String::new())),
            Err(cause) => Some(("The check failed: ".into(), cause.to_string())),
        };
    }
    let (heading, details) = missing?;
    let details = scene.masked(details).await;
    let start = details.ceil_char_boundary(details.len().saturating_sub(SHOWN_BYTES));
    Some(scene.masked(heading).await + details.get(start..).unwrap_or_default())
}
