//! What is told of each event: to the audit log, and to the listener.

use std::sync::Mutex;
use std::time::SystemTime;

use serde_json::Value;

use super::functions::Functions;
use super::reports::{GuardEvent, ReportedEffect};
use super::{Failure, Mask, absolute};
use crate::audit::{Chain, Entry, Log};
use crate::model::patch::is_patch;
use crate::policy::options::{AuditFailure, AuditOptions};
use crate::policy::{Callback, Invalid};
use crate::shell;
use crate::support::lock::held;
use crate::support::names::lists;

pub const AUDIT_RULE: &str = "audit.failure";
const SINK_TIMEOUT_MS: u64 = 10_000;

/// Fields that hold a file's content, which is never stored.
const CONTENT_FIELDS: &str =
    "content contents text body data new_string old_string new_source edits newText oldText script patch diff";
/// A longer text may be a file's content whatever its field is called; only a command is kept up to the second length.
const MAX_TEXT_BYTES: usize = 512;
const MAX_COMMAND_BYTES: usize = 16 << 10;

pub struct Trail {
    destination: Option<Destination>,
    denies_on_failure: bool,
    listener: Option<Callback>,
    functions: Functions,
}

enum Destination {
    File(String, Box<Log>),
    Sink(Callback, Box<Mutex<Chain>>),
}

impl Destination {
    fn new(options: &AuditOptions, policy_hash: &str) -> Result<Self, Invalid> {
        let chain = Chain::new(options.key.as_deref().map(str::as_bytes), policy_hash.to_owned());
        match (options.file.as_deref().map(absolute), options.sink) {
            _ if options.key.as_deref() == Some("") => Err(Invalid::of("policy.audit.key", "it is empty")),
            (Some(file), None) => Ok(Self::File(file.clone(), Box::new(Log::new(file.into(), chain)))),
            (None, Some(sink)) => Ok(Self::Sink(sink, Box::new(Mutex::new(chain)))),
            _ => Err(Invalid::of("policy.audit", "give either `file` or `sink`")),
        }
    }
}

impl Trail {
    pub fn new(
        audit: Option<AuditOptions>,
        listener: Option<Callback>,
        policy_hash: &str,
        functions: &Functions,
    ) -> Result<Self, Invalid> {
        Ok(Self {
            destination: audit.as_ref().map(|audit| Destination::new(audit, policy_hash)).transpose()?,
            denies_on_failure: audit.is_some_and(|audit| audit.on_failure != Some(AuditFailure::Continue)),
            listener,
            functions: functions.clone(),
        })
    }

    pub fn file(&self) -> Option<String> {
        if let Some(Destination::File(file, _)) = &self.destination { Some(file.clone()) } else { None }
    }

    pub fn logs(&self) -> bool {
        self.destination.is_some()
    }

    pub fn has_listener(&self) -> bool {
        self.listener.is_some()
    }

    pub fn is_watched(&self) -> bool {
        self.logs() || self.has_listener()
    }

    pub fn denies_on_failure(&self) -> bool {
        self.denies_on_failure
    }

    pub fn tell(&self, event: impl FnOnce() -> GuardEvent) {
        if let Some(listener) = self.listener {
            self.functions.tell(listener, event());
        }
    }

    pub async fn append(&self, entry: impl FnOnce() -> Entry) -> Result<(), Failure> {
        match &self.destination {
            None => Ok(()),
            Some(Destination::File(_, log)) => Ok(log.append(&entry(), SystemTime::now())?),
            Some(Destination::Sink(sink, chain)) => {
                self.send(*sink, chain, |chain| chain.seal(&entry(), SystemTime::now())).await
            }
        }
    }

    pub async fn close(&self) -> Result<(), Failure> {
        match &self.destination {
            None => Ok(()),
            Some(Destination::File(_, log)) => Ok(log.close()?),
            Some(Destination::Sink(sink, chain)) => {
                self.send(*sink, chain, |chain| chain.close(SystemTime::now())).await
            }
        }
    }

    async fn send(
        &self,
        sink: Callback,
        chain: &Mutex<Chain>,
        seal: impl FnOnce(&mut Chain) -> Option<String>,
    ) -> Result<(), Failure> {
        let chain = || held(chain);
        let Some(line) = seal(&mut chain()) else { return Ok(()) };
        let stored = self.functions.call(sink, &line, SINK_TIMEOUT_MS).await;
        stored.map(drop).inspect_err(|_| chain().lose(&line))
    }
}

/// What the log may hold of a call's input.
pub fn input_for_log(input: &Value, mask: Mask<'_>) -> Value {
    let input = without_content("", input);
    mask.redact_value(&input).map_or(input, |(redacted, _)| redacted)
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
        Value::String(patch) if is_patch(patch) => left_out(patch).into(),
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
pub fn effect_for_log(effect: &ReportedEffect) -> Value {
    let brief = if let ReportedEffect::Run { command } = effect {
        &ReportedEffect::Run { command: command.iter().take(1).cloned().collect() }
    } else {
        effect
    };
    serde_json::to_value(brief).unwrap_or_default()
}
