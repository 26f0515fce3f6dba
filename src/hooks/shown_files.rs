//! Ordinary files that hold a secret, where the SDK would send their lines with no hook to redact them.

use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use super::engine::Guard;
use super::events::{BaseHookInput, PostToolUseHookInput, PreToolUseHookInput};
use super::judgement::Judgement;
use crate::guards::reason;
use crate::model::rule::Rule;
use crate::paths;
use crate::session::Session;
use crate::support::budget::{Budget, Pace};

/// How sure it is that a file holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Nothing,
    SecretShape,
    KnownValue,
}

struct Seen {
    path: String,
    changed_at: Option<SystemTime>,
    holds: Holds,
}

fn time_of_change(path: &str) -> Option<SystemTime> {
    std::fs::metadata(path).and_then(|file| file.modified()).ok()
}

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
        let files = self.look_into(&event.base.cwd, shown).await?;
        if let Some(Seen { path, .. }) = files.iter().find(|file| file.holds != Holds::Nothing) {
            let id = Rule::SecretImport.id();
            judgement.verdict.deny(id, reason("would print a file that holds a secret", path, id, "Read it instead."));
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
        let mut files = Vec::new();
        let seen = self.look_into(&event.base.cwd, shown).await?;
        self.engine.sessions.update(&self.session_key(&event.base), |session| {
            for Seen { path, changed_at, holds } in seen {
                if holds != Holds::Nothing {
                    session.watched.remove(&path);
                    session.to_reread.insert(path.clone());
                    files.push(path);
                } else if event.base.agent_id.is_none() {
                    // What a subagent is shown is forgotten when it ends.
                    session.watched.insert(path, changed_at);
                }
            }
        });
        Ok((!files.is_empty()).then(|| {
            format!(
                "There are secrets in {}. Before you run anything else, Read it again (one line is enough), or its \
                 next change would be sent to you unredacted.",
                files.join(" and ")
            )
        }))
    }

    pub(super) fn note_reread(&self, event: &PostToolUseHookInput) {
        let path = event.tool_response.pointer("/file/filePath").and_then(Value::as_str);
        let Some(path) = path.filter(|_| event.tool_name == "Read") else { return };
        let (sessions, key) = (&self.engine.sessions, self.session_key(&event.base));
        let tracks_any =
            |session: &mut Session| !session.to_reread.is_empty() || session.watched.iter().next().is_some();
        if sessions.visit(&key, tracks_any) == Some(true) {
            let workspace = &self.site(&event.base.cwd).workspace;
            let read = workspace.locate(path, &workspace.disk(Pace::Quick)).real;
            sessions.visit(&key, |session| (session.to_reread.remove(&read), session.watched.remove(&read)));
        }
    }

    /// A file that held no secret when it was shown, and now holds `at_least` this. The next request would send it.
    pub(super) async fn newly_secret_file(
        self: &Arc<Self>,
        event: &BaseHookInput,
        at_least: Holds,
    ) -> Result<Option<String>, String> {
        let (sessions, key) = (&self.engine.sessions, self.session_key(event));
        let mut watched: Vec<_> = sessions
            .visit(&key, |session| {
                session.watched.iter().map(|(path, changed_at)| (path.clone(), *changed_at)).collect()
            })
            .unwrap_or_default();
        watched.retain(|(path, then)| *then != time_of_change(path));
        if watched.is_empty() || event.agent_id.is_some() {
            return Ok(None);
        }
        let changed = watched.into_iter().map(|(path, _)| path).collect();
        let changed = self.look_into(&event.cwd, changed).await?;
        if let Some(leaking) = changed.iter().find(|file| file.holds >= at_least) {
            return Ok(Some(leaking.path.clone()));
        }
        // The SDK sends only a file's first change.
        sessions.visit(&key, |session| changed.iter().for_each(|file| _ = session.watched.remove(&file.path)));
        Ok(None)
    }

    async fn look_into(self: &Arc<Self>, cwd: &str, paths: Vec<String>) -> Result<Vec<Seen>, String> {
        let size = |path: &String| std::fs::metadata(path).map_or(0, |file| file.len());
        let bytes = paths.iter().map(size).sum::<u64>().try_into().unwrap_or(usize::MAX);
        let scan = self.scanning(cwd, bytes, move |guard, known| {
            let look = |path: &String| {
                let changed_at = time_of_change(path);
                let text = paths::read_text(path, &Budget::new(Pace::Patient)).unwrap_or_default();
                let holds = match guard.redact_text(&text, known) {
                    None => Holds::Nothing,
                    Some(_) if known.find(&text).is_some() => Holds::KnownValue,
                    Some(_) => Holds::SecretShape,
                };
                Seen { path: path.clone(), changed_at, holds }
            };
            paths.iter().map(look).collect()
        });
        scan.await
    }
}
