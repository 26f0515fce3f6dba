//! Growing waits, and advice, for tools that keep failing.

use std::time::{Duration, Instant};

use super::background;
use super::engine::Guard;
use super::events::PostToolUseFailureHookInput;
use crate::policy::options::BackoffOptions;

const FIRST_WAIT_MS: u64 = 1_000;
const LONGEST_WAIT_MS: u64 = 30_000;
/// From this many failures in a row, the model is told to stop trying.
const HOPELESS: u32 = 3;

fn wait_ms(options: &BackoffOptions, earlier_failures: u32) -> u64 {
    let doubled = options.first_ms.unwrap_or(FIRST_WAIT_MS).saturating_mul(1 << earlier_failures.min(32));
    doubled.min(options.max_ms.unwrap_or(LONGEST_WAIT_MS))
}

impl Guard {
    /// Counts a failure, and returns what to tell the model.
    pub(super) fn back_off(&self, event: &PostToolUseFailureHookInput) -> Option<String> {
        let ((tools, options), tool) = (self.policy.backoff.as_ref()?, &event.tool_name);
        if !tools.matches(tool) || event.is_interrupt == Some(true) {
            return None;
        }
        self.engine.sessions.update(&self.session_key(&event.base), |session| {
            let (failures, due) = session.failures.entry(tool.clone()).or_insert((0, Instant::now()));
            let wait = wait_ms(options, *failures);
            *failures = failures.saturating_add(1);
            *due = Instant::now().checked_add(Duration::from_millis(wait))?;
            let advice = match *failures {
                ..HOPELESS => "Retry only if the error looks temporary.",
                _ => "Stop retrying: try another way, or tell the user.",
            };
            Some(format!(
                "{tool} has failed {failures} time(s) in a row, so its next call will wait {wait} ms. {advice}"
            ))
        })
    }

    pub(super) async fn wait_out_backoff(&self, key: &str, tool: &str) -> Result<(), String> {
        if self.policy.backoff.is_none() {
            return Ok(());
        }
        let failures = self.engine.sessions.visit(key, |session| session.failures.get(tool).copied()).flatten();
        match failures.and_then(|(_, due)| due.checked_duration_since(Instant::now())) {
            Some(wait) => background::sleep(wait).await,
            None => Ok(()),
        }
    }
}
