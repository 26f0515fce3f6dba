//! Ordinary files that hold a secret, where the SDK would send their lines with no hook to redact them.

use std::sync::Arc;

use serde_json::Value;

use super::engine::Guard;
use super::events::{PostToolUseHookInput, PreToolUseHookInput};
use super::judgement::Judgement;
use crate::budget::{Budget, Pace};
use crate::guards::reason;
use crate::paths;
use crate::rule::Rule;

impl Guard {
    /// The output of a skill's or slash command's shell command goes straight into the prompt.
    pub(super) async fn screen_skill_command(
        self: &Arc<Self>,
        event: &PreToolUseHookInput,
        judgement: &mut Judgement,
    ) -> Result<(), String> {
        let shown = std::mem::take(&mut judgement.open.shown);
        if shown.is_empty() || !self.is_on(Rule::SecretImport) {
            return Ok(());
        }
        if let Some(file) = self.holding_secrets(&event.base.cwd, shown).await?.first() {
            let id = Rule::SecretImport.id();
            judgement.verdict.deny(id, reason("would print a file that holds a secret", file, id, "Read it instead."));
        }
        Ok(())
    }

    /// Once a file has been edited or printed, the SDK sends the lines around each change to it, until it is Read.
    /// Notes which files with secrets that holds for, and returns what to tell the model of them.
    pub(super) async fn await_rereads(
        self: &Arc<Self>,
        event: &PostToolUseHookInput,
        shown: Vec<String>,
    ) -> Result<Option<String>, String> {
        let gets_notes = !self.binding.sends_no_file_notes && !self.binding.surroundings.remote;
        if shown.is_empty() || !gets_notes || !self.is_on(Rule::SecretReread) {
            return Ok(None);
        }
        let files = self.holding_secrets(&event.base.cwd, shown).await?;
        if files.is_empty() {
            return Ok(None);
        }
        let told = format!(
            "There are secrets in {}. Before you run anything else, Read it again (one line is enough), or its next change would be sent to you unredacted.",
            files.join(" and ")
        );
        self.engine.sessions.update(&self.session_key(&event.base), |session| session.to_reread.extend(files));
        Ok(Some(told))
    }

    pub(super) fn note_reread(&self, event: &PostToolUseHookInput) {
        let Some(path) = event.tool_input.get("file_path").and_then(Value::as_str) else { return };
        let (sessions, key) = (&self.engine.sessions, self.session_key(&event.base));
        if event.tool_name == "Read" && sessions.visit(&key, |session| !session.to_reread.is_empty()) == Some(true) {
            let workspace = &self.site(&event.base.cwd).workspace;
            let read = workspace.locate(path, &workspace.disk(Pace::Quick)).real;
            sessions.visit(&key, |session| session.to_reread.remove(&read));
        }
    }

    async fn holding_secrets(self: &Arc<Self>, cwd: &str, files: Vec<String>) -> Result<Vec<String>, String> {
        let size = |path: &String| std::fs::metadata(path).map_or(0, |file| file.len());
        let bytes = files.iter().map(size).sum::<u64>().try_into().unwrap_or(usize::MAX);
        let scan = self.scanning(cwd, bytes, move |guard, known| {
            let holds_secret = |path: &&String| {
                paths::read_text(path, &Budget::new(Pace::Patient))
                    .is_some_and(|text| guard.redact_text(&text, known).is_some())
            };
            files.iter().filter(holds_secret).cloned().collect()
        });
        scan.await
    }
}
