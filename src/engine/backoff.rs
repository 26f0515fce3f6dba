//! Growing waits, and advice, for tools that keep failing.

use std::time::{Duration, SystemTime};

use super::{Failure, Scene, background};
use crate::policy::options::BackoffOptions;
use crate::session::{Recency, Update};

const FIRST_WAIT_MS: u64 = 1_000;
const LONGEST_WAIT_MS: u64 = 30_000;
/// From this many failures in a row, the model is told to stop trying.
const HOPELESS: u32 = 3;

/// Counts a failure, and returns what to tell the model.
pub async fn note_failure(scene: &Scene, tool: &str) -> Result<Option<String>, Failure> {
    let Some(options) = options_for(scene, tool) else { return Ok(None) };
    let earlier = failures_of(scene, tool).await?.map_or(0, |(count, _)| count);
    let (wait, failures) = (wait_ms(options, earlier), earlier.saturating_add(1));
    let Some(due) = SystemTime::now().checked_add(Duration::from_millis(wait)) else { return Ok(None) };
    scene.memory.commit(vec![Update::Failed(tool.into(), due)]).await?;
    let advice = match failures {
        ..HOPELESS => "Retry only if the error looks temporary.",
        _ => "Stop retrying: try another way, or tell the user.",
    };
    Ok(Some(format!("{tool} has failed {failures} time(s) in a row, so its next call will wait {wait} ms. {advice}")))
}

pub async fn note_success(scene: &Scene, tool: &str) -> Result<(), Failure> {
    if options_for(scene, tool).is_some() && failures_of(scene, tool).await?.is_some() {
        scene.memory.commit(vec![Update::Recovered(tool.into())]).await?;
    }
    Ok(())
}

pub async fn wait_out(scene: &Scene, tool: &str) -> Result<(), Failure> {
    let Some(options) = options_for(scene, tool) else { return Ok(()) };
    match failures_of(scene, tool).await?.and_then(|(_, due)| due.duration_since(SystemTime::now()).ok()) {
        // The clock may have been set back.
        Some(wait) => background::sleep(wait.min(Duration::from_millis(wait_ms(options, u32::MAX)))).await,
        None => Ok(()),
    }
}

fn options_for<'s>(scene: &'s Scene, tool: &str) -> Option<&'s BackoffOptions> {
    scene.guard.policy.backoff.as_ref().filter(|(tools, _)| tools.matches(tool)).map(|(_, options)| options)
}

async fn failures_of(scene: &Scene, tool: &str) -> Result<Option<(u32, SystemTime)>, Failure> {
    let tool = tool.to_owned();
    scene.memory.read(Recency::Latest, move |session| session.failures.get(&tool).copied()).await
}

fn wait_ms(options: &BackoffOptions, earlier_failures: u32) -> u64 {
    let doubled = options.first_ms.unwrap_or(FIRST_WAIT_MS).saturating_mul(1 << earlier_failures.min(32));
    doubled.min(options.max_ms.unwrap_or(LONGEST_WAIT_MS))
}
