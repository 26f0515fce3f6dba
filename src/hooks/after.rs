//! After a call: redact its output, learn from it, and stop what could not be redacted.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::engine::Guard;
use super::events::{
    BaseHookInput, BatchedCall, PostToolBatchHookInput, PostToolUseFailureHookInput, PostToolUseHookInput,
};
use super::output::{HookOutput, HookSpecificOutput};
use super::redaction::bytes_in;
use super::reports::News;
use super::shown_files::Holds;
use crate::audit::Entry;
use crate::guards::strings_in;
use crate::session::{Note, OpenCall};

const LEAK_STOPPED: &str = "A tool's output, or a change to a file that had been shown, held a secret that could not \
                            be hidden, so the turn was ended before the model saw it. It is in this session's \
                            transcript: start a new session [hookwall secret.output].";

/// How a call that ran has ended.
struct Ending<'e> {
    event: &'e BaseHookInput,
    tool: &'e str,
    tool_use_id: &'e str,
    duration_ms: Option<f64>,
    succeeded: bool,
    redactions: usize,
}

impl Guard {
    pub(super) async fn after_success(
        self: &Arc<Self>,
        event: Arc<PostToolUseHookInput>,
    ) -> Result<HookOutput, String> {
        let (base, scanned) = (&event.base, Arc::clone(&event));
        let redacted = match self.policy.redacts {
            true => {
                let scan = self.scanning(&base.cwd, bytes_in(&event.tool_response), move |guard, known| {
                    guard.redact_value(&scanned.tool_response, known)
                });
                // The original stays in the transcript, from where the next prompt would send it.
                super::background::catching(pin!(scan))
                    .await
                    .flatten()
                    .inspect_err(|_| self.engine.sessions.taint(&self.session_key(base)))?
            }
            false => None,
        };
        let (updated_tool_output, redactions) = redacted.map_or((None, 0), |(output, count)| (Some(output), count));
        let ending = Ending {
            event: base,
            tool: &event.tool_name,
            tool_use_id: &event.tool_use_id,
            duration_ms: event.duration_ms,
            succeeded: true,
            redactions,
        };
        let shown = self.end_call(ending).await;
        self.note_reread(&event);
        let additional_context = self.await_rereads(&event, shown).await?;
        Ok(match (&updated_tool_output, &additional_context) {
            (None, None) => HookOutput::default(),
            _ => HookSpecificOutput::PostToolUse { updated_tool_output, additional_context }.into(),
        })
    }

    /// Learns from a call, and returns the files that it showed.
    async fn end_call(self: &Arc<Self>, ending: Ending<'_>) -> Vec<String> {
        let Ending { event, tool, tool_use_id, succeeded, redactions, .. } = ending;
        let (sessions, key) = (&self.engine.sessions, self.session_key(event));
        let duration_ms =
            ending.duration_ms.and_then(|ms| Duration::try_from_secs_f64(ms / 1e3).ok()?.as_millis().try_into().ok());
        let OpenCall { mut notes, asked, shown, .. } =
            sessions.visit(&key, |session| session.open_calls.remove(tool_use_id)).flatten().unwrap_or_default();
        // A failed call may have changed files all the same, but it earns no freedom to delete.
        notes.retain(|note| match note {
            Note::Created(path) | Note::Worktree(path) => {
                succeeded && (self.binding.surroundings.remote || std::fs::symlink_metadata(path).is_ok())
            }
            _ => true,
        });
        sessions.visit(&key, |session| {
            notes.into_iter().for_each(|note| Arc::make_mut(&mut session.files).learn(note));
            if self.policy.approvals.remember {
                session.approve(asked);
            }
            if succeeded {
                session.failures.remove(tool);
            }
            if self.engine.listener.is_none() {
                return;
            }
            session.summary.count(tool, |tally| {
                tally.failures += u64::from(!succeeded);
                tally.redactions += redactions as u64;
                tally.duration_ms += duration_ms.unwrap_or(0);
            });
        });
        let (name, outcome) = if succeeded { ("PostToolUse", "success") } else { ("PostToolUseFailure", "failure") };
        let entry = || Entry {
            outcome: Some(outcome.into()),
            duration_ms,
            redactions: Some(redactions as u64),
            ..self.entry(name, event, Some((tool, tool_use_id)))
        };
        // The call has run, so there is nothing left to deny; the listener is told.
        _ = self.log(event, entry).await;
        shown
    }

    pub(super) async fn after_failure(
        self: &Arc<Self>,
        event: Arc<PostToolUseFailureHookInput>,
    ) -> Result<HookOutput, String> {
        let (base, scanned) = (&event.base, Arc::clone(&event));
        if self.policy.redacts {
            let leaks = self.scanning(&base.cwd, event.error.len(), move |guard, known| {
                // An error that only repeats the model's own words tells it nothing.
                let own_words =
                    |input: &str| guard.redact_text(input, known).is_some() && scanned.error.contains(input);
                let rest = strings_in(&scanned.tool_input)
                    .filter(|input| own_words(input))
                    .fold(scanned.error.clone(), |error, input| error.replace(input, ""));
                guard.redact_text(&rest, known).is_some()
            });
            if super::background::catching(pin!(leaks)).await.flatten().unwrap_or(true) {
                self.engine.sessions.taint(&self.session_key(base));
            }
        }
        self.end_call(Ending {
            event: base,
            tool: &event.tool_name,
            tool_use_id: &event.tool_use_id,
            duration_ms: event.duration_ms,
            succeeded: false,
            redactions: 0,
        })
        .await;
        let advice = self
            .back_off(&event)
            .map(|additional_context| HookSpecificOutput::PostToolUseFailure { additional_context });
        Ok(advice.map(Into::into).unwrap_or_default())
    }

    async fn end_refused_call(self: &Arc<Self>, event: &BaseHookInput, call: &BatchedCall, open: OpenCall) {
        if let Some(paid) = open.paid
            && let Err(cause) = self.refund(event, &call.tool_use_id, paid).await
        {
            self.tell(event, || News::Error { message: format!("a refused call could not be refunded: {cause}") });
        }
        let entry = || Entry {
            outcome: Some("refused".into()),
            ..self.entry("PostToolBatch", event, Some((&call.tool_name, &call.tool_use_id)))
        };
        _ = self.log(event, entry).await;
    }

    pub(super) async fn after_batch(
        self: &Arc<Self>,
        event: Arc<PostToolBatchHookInput>,
    ) -> Result<HookOutput, String> {
        let (base, sessions, key) = (&event.base, &self.engine.sessions, self.session_key(&event.base));
        for call in &event.tool_calls {
            // A call that is still open never ran: the host or another hook refused it.
            if let Some(open) = sessions.visit(&key, |session| session.open_calls.remove(&call.tool_use_id)).flatten() {
                self.end_refused_call(base, call, open).await;
            }
        }
        if !self.policy.redacts {
            return Ok(HookOutput::default());
        }
        // Another hook's rewrite may have won over ours. Only known values count here, since a guess would end the session.
        let scanned = Arc::clone(&event);
        let bytes = event.tool_calls.iter().filter_map(|call| call.tool_response.as_ref()).map(bytes_in).sum();
        let leaks = self.scanning(&base.cwd, bytes, move |_, known| {
            scanned
                .tool_calls
                .iter()
                .filter_map(|call| call.tool_response.as_ref())
                .flat_map(strings_in)
                .any(|text| known.find(text).is_some())
        });
        let changed_file = self.newly_secret_file(base, Holds::KnownValue).await?;
        if !leaks.await? && changed_file.is_none() && !sessions.is_tainted(&key) {
            return Ok(HookOutput::default());
        }
        sessions.taint(&key);
        self.tell(base, || News::Error { message: LEAK_STOPPED.into() });
        self.tell_of_stop(base, None);
        Ok(HookOutput::end_turn(LEAK_STOPPED.into()))
    }
}
