//! Compaction and notifications.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::engine::{Guard, absolute};
use super::events::{NotificationHookInput, PreCompactHookInput, SessionStartHookInput};
use super::output::{HookOutput, HookSpecificOutput};
use super::reports::News;
use crate::redact::Known;

impl Guard {
    pub(super) fn start_session(&self, event: &SessionStartHookInput) -> HookOutput {
        let Some(additional_context) = self.opening_context() else { return HookOutput::default() };
        self.engine.sessions.update(&self.session_key(&event.base), |session| session.has_context = true);
        HookSpecificOutput::SessionStart { additional_context }.into()
    }

    pub(super) fn pass_on_notification(&self, event: &NotificationHookInput) -> HookOutput {
        self.tell(&event.base, || News::Notification {
            message: event.message.clone(),
            kind: event.notification_type.clone(),
        });
        HookOutput::default()
    }

    pub(super) async fn copy_transcript(
        self: &Arc<Self>,
        event: Arc<PreCompactHookInput>,
    ) -> Result<HookOutput, String> {
        let Some(folder) = self.policy.transcripts.as_deref().map(absolute) else { return Ok(HookOutput::default()) };
        let session: String = event
            .base
            .session_id
            .chars()
            .filter(|next| next.is_ascii_alphanumeric() || *next == '-')
            .take(64)
            .collect();
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let (from, to) =
            (event.base.transcript_path.clone(), Path::new(&folder).join(format!("{session}-{time}.jsonl")));
        let copied = self
            .scanning(&event.base.cwd, usize::MAX, move |guard, known| guard.copy_redacted(&from, &to, known))
            .await?;
        copied.map(|()| HookOutput::default()).map_err(|error| {
            let message = format!("the transcript could not be copied to {folder}: {error}");
            self.tell(&event.base, || News::Error { message: message.clone() });
            message
        })
    }

    fn copy_redacted(&self, from: &str, to: &Path, known: &Known) -> io::Result<()> {
        if !std::fs::metadata(from)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut copy =
            BufWriter::new(crate::support::private::options_in_folder(to)?.write(true).create_new(true).open(to)?);
        for line in BufReader::new(File::open(from)?).lines() {
            let line = line?;
            // Redacting the strings, not the line, keeps it JSON.
            let redacted = match serde_json::from_str(&line) {
                Ok(record) => self.redact_value(&record, known).map_or(line, |(record, _)| record.to_string()),
                Err(_) => self.masked(line, known),
            };
            writeln!(copy, "{redacted}")?;
        }
        copy.flush()
    }
}
