//! What is told of each event: to the audit log, and to the listener.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use serde_json::Value;

use super::background;
use super::engine::{Guard, absolute};
use super::events::{BaseHookInput, PreToolUseHookInput};
use super::judgement::Judgement;
use super::reports::{Actor, Effect, GuardEvent, News, Verdict};
use crate::audit::{self, Chain, Entry, Log, Subagent};
use crate::guards::reason;
use crate::policy::Callback;
use crate::policy::options::{AuditFailure, AuditOptions};
use crate::redact::Known;
use crate::shell;
use crate::support::names::lists;

pub const AUDIT_RULE: &str = "audit.failure";
const SINK_TIMEOUT_MS: u64 = 10_000;

/// Fields that hold a file's content, which is never stored.
const CONTENT_FIELDS: &str =
    "content contents text body data new_string old_string new_source edits newText oldText script";
/// A longer text may be a file's content whatever its field is called; only a command is kept up to the second length.
const MAX_TEXT_BYTES: usize = 512;
const MAX_COMMAND_BYTES: usize = 16 << 10;

pub struct Audit {
    destination: Destination,
    denies_on_failure: bool,
}

enum Destination {
    File(String, Box<Log>),
    Sink(Callback, Box<Mutex<Chain>>),
}

impl Audit {
    pub fn new(options: AuditOptions, policy: &Value) -> Result<Self, String> {
        // The hash must not let anyone test guesses at the key or at a variable.
        let mut hashed = policy.clone();
        for pointer in ["/env", "/audit/key"] {
            hashed.pointer_mut(pointer).map(Value::take);
        }
        hashed.sort_all_objects();
        let chain = Chain::new(options.key.as_deref().map(str::as_bytes), audit::digest(hashed.to_string().as_bytes()));
        let destination = match (options.file.as_deref().map(absolute), options.sink) {
            _ if options.key.as_deref() == Some("") => return Err("policy.audit.key: it is empty".into()),
            (Some(file), None) => Destination::File(file.clone(), Box::new(Log::new(file.into(), chain))),
            (None, Some(sink)) => Destination::Sink(sink, Box::new(Mutex::new(chain))),
            _ => return Err("policy.audit: give either `file` or `sink`".into()),
        };
        Ok(Self { destination, denies_on_failure: options.on_failure != Some(AuditFailure::Continue) })
    }

    pub fn file(&self) -> Option<String> {
        if let Destination::File(file, _) = &self.destination { Some(file.clone()) } else { None }
    }
}

fn left_out(text: &str) -> String {
    format!("[{} bytes]", text.len())
}

/// Heredocs are how a shell command holds a file's content.
fn without_heredocs(command: &str) -> String {
    let (mut kept, mut at) = (String::new(), 0);
    for body in command.contains("<<").then(|| shell::heredoc_bodies(command)).into_iter().flatten() {
        kept.push_str(command.get(at..body.start).unwrap_or_default());
        kept.push_str(&format!("# {}\n", left_out(command.get(body.start..body.end).unwrap_or_default())));
        at = body.end;
    }
    kept + command.get(at..).unwrap_or_default()
}

fn without_content(field: &str, value: &Value) -> Value {
    match value {
        Value::String(command) if field == "command" && command.len() <= 4 << 20 => {
            let kept = without_heredocs(command);
            if kept.len() > MAX_COMMAND_BYTES { left_out(command) } else { kept }.into()
        }
        Value::String(text) if text.len() > MAX_TEXT_BYTES || lists(CONTENT_FIELDS, field) => left_out(text).into(),
        Value::Array(items) => items.iter().take(64).map(|item| without_content(field, item)).collect(),
        Value::Object(fields) => {
            fields.iter().take(64).map(|(field, value)| (field.clone(), without_content(field, value))).collect()
        }
        other => other.clone(),
    }
}

/// A program's arguments may be a heredoc's body, and the command is in the record anyway.
fn effect_for_log(effect: &Effect) -> Value {
    let brief = if let Effect::Run { command } = effect {
        &Effect::Run { command: command.iter().take(1).cloned().collect() }
    } else {
        effect
    };
    serde_json::to_value(brief).unwrap_or_default()
}

impl Guard {
    pub(super) fn actor(&self, event: &BaseHookInput) -> Actor {
        let user = self.binding.user.as_ref().map(|user| audit::User {
            id: user.id.clone(),
            role: user.role.clone(),
            tenant: user.tenant.clone(),
        });
        Actor { session_id: event.session_id.clone(), user, subagent: event.agent_type.clone() }
    }

    pub(super) fn tell(&self, event: &BaseHookInput, news: impl FnOnce() -> News) {
        if let Some((listener, host)) = self.engine.listener.zip(self.engine.host.as_deref()) {
            host.tell(
                listener.id,
                serde_json::to_value(GuardEvent { actor: self.actor(event), news: news() }).unwrap_or_default(),
            );
        }
    }

    pub(super) fn input_for_log(&self, input: &Value, known: &Known) -> Value {
        let input = without_content("", input);
        self.redact_value(&input, known).map_or(input, |(redacted, _)| redacted)
    }

    /// The fields that every record has.
    pub(super) fn entry(&self, name: &str, event: &BaseHookInput, call: Option<(&str, &str)>) -> Entry {
        Entry {
            event: name.into(),
            session: event.session_id.clone(),
            tool: call.map(|(tool, _)| tool.into()),
            tool_use_id: call.map(|(_, id)| id.into()),
            user: self.actor(event).user,
            subagent: event
                .agent_id
                .clone()
                .map(|id| Subagent { id, kind: event.agent_type.clone().unwrap_or_default() }),
            enforced: self.policy.enforces,
            ..Entry::default()
        }
    }

    pub(super) async fn record_verdict(
        self: &Arc<Self>,
        name: &str,
        event: &PreToolUseHookInput,
        judgement: &mut Judgement,
    ) {
        let (verdict, call) = (&mut judgement.verdict, (event.tool_name.as_str(), event.tool_use_id.as_str()));
        self.publish(name, &event.base, Some(call), judgement.masked_input.take(), verdict).await;
        if self.engine.listener.is_some() {
            self.engine.sessions.update(&self.session_key(&event.base), |session| {
                session.summary.count_verdict(&event.tool_name, verdict.decision)
            });
        }
    }

    /// Logs a verdict and tells the listener. A verdict that cannot be logged becomes a denial.
    pub(super) async fn publish(
        self: &Arc<Self>,
        name: &str,
        event: &BaseHookInput,
        call: Option<(&str, &str)>,
        input: Option<Value>,
        verdict: &mut Verdict,
    ) {
        let entry = || Entry {
            cwd: Some(event.cwd.clone()),
            input,
            effects: verdict.effects.iter().map(effect_for_log).collect(),
            verdict: Some(verdict.decision),
            rule: verdict.rule.clone(),
            reason: verdict.reason.clone(),
            waived: verdict.waived.clone(),
            ..self.entry(name, event, call)
        };
        if let Err(cause) = self.log(event, entry).await
            && self.engine.audit.as_ref().is_some_and(|audit| audit.denies_on_failure)
        {
            verdict.deny(
                AUDIT_RULE,
                reason(
                    "cannot be written to the audit log",
                    &cause,
                    AUDIT_RULE,
                    "Tell the user; nothing runs unlogged.",
                ),
            );
        }
        let (tool, tool_use_id) = call.unzip();
        self.tell(event, || News::Verdict {
            tool: tool.map(Into::into),
            tool_use_id: tool_use_id.map(Into::into),
            verdict: verdict.clone(),
            enforced: self.policy.enforces,
        });
    }

    /// Stores a record if there is a log. A failure is told to the listener as well.
    pub(super) async fn log(
        self: &Arc<Self>,
        event: &BaseHookInput,
        entry: impl FnOnce() -> Entry,
    ) -> Result<(), String> {
        let stored = match self.engine.audit.as_ref().map(|audit| &audit.destination) {
            None => Ok(()),
            Some(Destination::File(_, log)) => {
                log.append(&entry(), SystemTime::now()).map_err(|error| error.to_string())
            }
            Some(Destination::Sink(sink, chain)) => {
                self.send_to_sink(*sink, chain, |chain| chain.seal(&entry(), SystemTime::now())).await
            }
        };
        let Err(cause) = stored else { return Ok(()) };
        let cause = self.masked_now(&event.cwd, cause).await;
        self.tell(event, || News::Error { message: format!("the audit log failed: {cause}") });
        Err(cause)
    }

    async fn send_to_sink(
        &self,
        sink: Callback,
        chain: &Mutex<Chain>,
        seal: impl FnOnce(&mut Chain) -> Option<String>,
    ) -> Result<(), String> {
        let chain = || chain.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(line) = seal(&mut chain()) else { return Ok(()) };
        let stored = background::call(self.engine.host.as_deref(), sink, &line, SINK_TIMEOUT_MS).await;
        stored.map(drop).inspect_err(|_| chain().lose(&line))
    }

    pub(super) async fn close_audit(&self) -> Result<(), String> {
        match self.engine.audit.as_ref().map(|audit| &audit.destination) {
            None => Ok(()),
            Some(Destination::File(_, log)) => log.close().map_err(|error| error.to_string()),
            Some(Destination::Sink(sink, chain)) => {
                self.send_to_sink(*sink, chain, |chain| chain.close(SystemTime::now())).await
            }
        }
    }
}
