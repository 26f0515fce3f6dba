//! After a call: redact its output, learn from it, and stop what could not be redacted.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::background::catching;
use super::before::{open_id, tell_of_result};
use super::quotas::Receipt;
use super::redaction::placeholders_added;
use super::reports::{CallOutcome, News};
use super::{Failure, Mask, Scene, backoff, copies, placeholders_shown, stop};
use crate::audit::Entry;
use crate::model::approval::ApprovalRecord;
use crate::session::{Approval, Note, OpenCall, Update};
use crate::support::json::{bytes_in, strings_in};

const LEAK_STOPPED: &str = "A tool's output, or a change to a file that had been shown, held a secret that could not \
                            be hidden, so the turn was ended before the model saw it. It is in this session's \
                            transcript: start a new session, or resume this one under protect() [hookwall secret.output].";

/// A call that has run.
pub struct EndedCall {
    pub tool: String,
    pub id: String,
    /// Needed only where the output is delivered as it is.
    pub input: Value,
    /// What the tool returned, or its error.
    pub output: Value,
    pub ending: Ending,
    pub delivery: Delivery,
    pub duration_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    /// By the user, which is no fault of the tool's.
    Interrupted,
}

/// How a call's output gets to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The harness sends what it is given back.
    Replaceable,
    /// It is redacted further on.
    Gated,
    /// Nothing can change it, so a secret in it taints the session.
    AsItIs,
}

#[derive(Debug, Default)]
pub struct Aftermath {
    /// What to send instead, if anything had to be hidden.
    pub output: Option<Value>,
    /// For the model.
    pub advice: Option<String>,
    /// What the harness asked to be reminded of.
    pub shown: Vec<String>,
}

pub async fn after_call(scene: &Arc<Scene>, call: EndedCall) -> Result<Aftermath, Failure> {
    let (call, mut aftermath, mut redacted_output) = (Arc::new(call), Aftermath::default(), None);
    // A failure to close it must not keep a leak from being noted.
    let open = scene.memory.close_call(open_id(scene, &call.id)).await;
    if scene.guard.policy.redacts {
        for note in open.iter().flatten().flat_map(|open| &open.notes) {
            if let Note::Created(path) | Note::Changed(path) | Note::Received(path) = note {
                scene.premises().workspace.secrets.note_written(path);
            }
        }
        let (scanned, spared) = (Arc::clone(&call), scene.guard.policy.spared_fields(&call.tool));
        let redacted =
            catching(pin!(scene.scanning(bytes_in(&call.output), move |mask| hide(&scanned, &spared, mask)))).await;
        let leaks = match (&redacted, call.delivery) {
            (_, Delivery::Gated) | (Ok(None), _) | (Ok(_), Delivery::Replaceable) => false,
            (Err(_), _) | (Ok(Some(_)), Delivery::AsItIs) => true,
        };
        if leaks {
            // The original stays in the transcript, from where the next prompt would send it.
            Box::pin(scene.memory.commit(vec![Update::Tainted(true)])).await?;
        }
        if let (Ok(Some((output, _))), Delivery::Replaceable) = (&redacted, call.delivery) {
            Box::pin(scene.memory.commit(placeholders_shown(&call.output, output))).await?;
        }
        redacted_output = match call.delivery {
            Delivery::Replaceable => redacted?,
            Delivery::Gated => redacted.unwrap_or_default(),
            Delivery::AsItIs => None,
        };
    }
    let mut approval = None;
    let open = open?;
    copies::note_shift(scene, open.as_ref(), call.duration_ms).await?;
    if let Some(mut open) = open {
        approval = open.approval.take();
        aftermath.shown = Box::pin(learn(scene, open, call.ending)).await?;
    }
    if scene.guard.policy.backoff.is_some() {
        match call.ending {
            Ending::Succeeded => Box::pin(backoff::note_success(scene, &call.tool)).await?,
            Ending::Failed => aftermath.advice = Box::pin(backoff::note_failure(scene, &call.tool)).await?,
            Ending::Interrupted => {}
        }
    }
    if scene.guard.engine.trail.is_watched() {
        Box::pin(record(scene, &call, redacted_output.as_ref(), approval)).await;
    }
    aftermath.output = redacted_output.map(|(output, _)| output).filter(|_| call.delivery == Delivery::Replaceable);
    Ok(aftermath)
}

/// Ends a call if it is still open, which means that the harness or another hook refused it.
pub async fn never_ran(scene: &Arc<Scene>, tool: &str, id: &str) -> Result<(), Failure> {
    let Some(open) = scene.memory.close_call(open_id(scene, id)).await? else { return Ok(()) };
    copies::forget(scene, open.kept).await?;
    let receipt = Receipt { session_id: &scene.occasion.session_id, call_id: id };
    if let Some((charges, paid_at)) = open.paid
        && let Err(cause) = scene.guard.engine.quotas.refund(receipt, charges, paid_at).await
    {
        scene.tell(|| News::Error { message: format!("a refused call could not be refunded: {cause}") });
    }
    tell_of_result(scene, tool, id, CallOutcome::Refused, open.approval);
    let (tool, tool_use_id, outcome) = (Some(tool.into()), Some(id.into()), Some("refused".into()));
    scene.log(|entry| Entry { tool, tool_use_id, outcome, ..entry }).await;
    Ok(())
}

/// Notes that a secret is about to be sent, and returns why the harness must end the turn.
pub async fn end_leaking_turn(scene: &Scene) -> Result<String, Failure> {
    scene.memory.commit(vec![Update::Tainted(true)]).await?;
    scene.tell(|| News::Error { message: LEAK_STOPPED.into() });
    stop::tell_of_stop(scene, None);
    Ok(LEAK_STOPPED.into())
}

fn hide(call: &EndedCall, spared_fields: &[String], mask: Mask<'_>) -> Option<(Value, usize)> {
    let mask = Mask { spared: &mask.values_to_spare(&call.output, spared_fields), ..mask };
    let (Delivery::AsItIs, Value::String(output)) = (call.delivery, &call.output) else {
        return mask.redact_value(&call.output);
    };
    // An error that only repeats the model's own words tells it nothing.
    let own_words = strings_in(&call.input).filter(|input| mask.redact(input).is_some());
    mask.redact_value(&own_words.fold(output.clone(), |rest, input| rest.replace(input, "")).into())
}

/// Commits what the call has shown to be so, and returns the files that it showed.
async fn learn(scene: &Arc<Scene>, open: OpenCall, ending: Ending) -> Result<Vec<String>, Failure> {
    let (guard, OpenCall { notes, asked, shown, authoring, kept, .. }) = (&scene.guard, open);
    let made = copies::review(scene, kept, authoring).await?;
    // A failed call may have changed files all the same, but it earns no freedom to delete.
    let holds = |note: &Note| match note {
        Note::Created(path) | Note::Worktree(path) => {
            ending == Ending::Succeeded
                && (guard.assignee.surroundings.remote || std::fs::symlink_metadata(path).is_ok())
        }
        Note::MadeStore(_) => ending == Ending::Succeeded,
        _ => true,
    };
    let approved = asked.into_iter().filter(|_| guard.policy.approvals.remember);
    let approved = approved.map(|question| Update::Approved(question, Approval::ForSession));
    scene
        .memory
        .commit(notes.into_iter().filter(holds).chain(made).map(Update::Learnt).chain(approved).collect())
        .await?;
    Ok(shown)
}

async fn record(
    scene: &Arc<Scene>,
    call: &EndedCall,
    redacted: Option<&(Value, usize)>,
    approval: Option<ApprovalRecord>,
) {
    let redactions = redacted.map_or(0, |(_, count)| *count as u64);
    let succeeded = call.ending == Ending::Succeeded;
    let duration_ms =
        call.duration_ms.and_then(|ms| Duration::try_from_secs_f64(ms / 1e3).ok()?.as_millis().try_into().ok());
    if scene.guard.engine.trail.has_listener() {
        scene.memory.with_summary(|summary| {
            summary.count(&call.tool, |tally| {
                tally.failures += u64::from(!succeeded);
                tally.redactions += redactions;
                tally.duration_ms += duration_ms.unwrap_or(0);
            });
        });
    }
    scene.tell(|| News::Result {
        tool: call.tool.clone(),
        tool_use_id: call.id.clone(),
        outcome: if succeeded { CallOutcome::Success } else { CallOutcome::Failure },
        duration_ms,
        redacted: redacted.map(|(output, _)| names_hidden(&call.output, output)).unwrap_or_default(),
        approval,
    });
    let details = |entry| Entry {
        tool: Some(call.tool.clone()),
        tool_use_id: Some(call.id.clone()),
        outcome: Some(if succeeded { "success" } else { "failure" }.into()),
        duration_ms,
        redactions: Some(redactions),
        ..entry
    };
    // The call has run, so there is nothing left to deny; the listener is told of a failure.
    scene.log(details).await;
}

/// The names in the placeholders that redaction has added.
fn names_hidden(original: &Value, redacted: &Value) -> Vec<String> {
    let names = placeholders_added(original, redacted).filter_map(|shown| shown.split_once(':'));
    names.map(|(_, name)| name.trim_end_matches(']').to_owned()).collect()
}
