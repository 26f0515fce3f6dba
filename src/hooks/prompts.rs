//! Prompts and slash commands: blocked words, pasted secrets and `@` mentions.

use std::sync::Arc;

use super::background::attempt;
use super::engine::{Guard, Site};
use super::events::{BaseHookInput, UserPromptExpansionHookInput, UserPromptSubmitHookInput};
use super::output::{HookOutput, HookSpecificOutput};
use super::reports::Verdict;
use super::shown_files::Holds;
use crate::guards::imports::{Imports, Leak};
use crate::guards::sandbox::Bounds;
use crate::model::rule::{Decision, Rule};
use crate::paths::{Disk, Location};
use crate::redact::{self, Freshness, Known};
use crate::support::budget::Pace;

/// A rule's id, and what is wrong in words for the user.
type Refusal = (&'static str, String);

const OUTPUT_RULE: &str = "secret.output";
const NEWLY_SECRET: &str = "now holds a secret, and the SDK would send that change, since the agent has seen the \
                            file. Move the value to a dotenv file, or start a new session";
const TAINTED: &str = "this session's transcript holds a secret that could not be hidden, and a prompt would send it. \
                       Start a new session";

fn cwd_of(imports: &Imports<'_>, event: &BaseHookInput) -> Location {
    imports.bounds.workspace.locate(&event.cwd, imports.bounds.disk)
}

fn describe(imports: &Imports<'_>, (rule, file): Leak) -> Refusal {
    let why = match rule {
        Rule::SandboxRead => "is outside the folders that may be read",
        _ => "would be sent whole, and it holds a secret. Name the file without the @",
    };
    (rule.id(), format!("@{} {why}", imports.bounds.workspace.display(&file.written)))
}

impl Guard {
    pub(super) async fn screen_prompt(
        self: &Arc<Self>,
        event: Arc<UserPromptSubmitHookInput>,
    ) -> Result<HookOutput, String> {
        let (key, prompt) = (self.session_key(&event.base), Arc::clone(&event));
        let refusal = if self.engine.sessions.is_tainted(&key) {
            Some((OUTPUT_RULE, TAINTED.to_owned()))
        } else if let Some(file) = self.newly_secret_file(&event.base, Holds::SecretShape).await? {
            Some((OUTPUT_RULE, format!("{file} {NEWLY_SECRET}")))
        } else {
            self.screening(&event.base, move |guard, imports| guard.refusal_of(&prompt, imports)).await?
        };
        if let Some(reason) = self.refuse("UserPromptSubmit", &event.base, refusal).await {
            return Ok(HookOutput::refuse_prompt(reason));
        }
        // Callbacks get no SessionStart at startup, so the first prompt stands in for it. Command hooks do get one.
        let opening = self.opening_context().filter(|_| {
            !self.binding.is_short_lived
                && self.engine.sessions.update(&key, |session| !std::mem::replace(&mut session.has_context, true))
        });
        let context: Vec<_> =
            opening.into_iter().chain(self.policy.prompts.as_ref().and_then(|screen| screen.context.clone())).collect();
        let specific = HookSpecificOutput::UserPromptSubmit {
            additional_context: Some(context.join("\n\n")),
            suppress_original_prompt: None,
        };
        Ok(if context.is_empty() { HookOutput::default() } else { specific.into() })
    }

    pub(super) async fn screen_command(
        self: &Arc<Self>,
        event: Arc<UserPromptExpansionHookInput>,
    ) -> Result<HookOutput, String> {
        let command = Arc::clone(&event);
        let leak = move |_: &Self, imports: &Imports<'_>| {
            let name = &command.command_name;
            let (rule, why) = describe(imports, imports.in_command(name, &cwd_of(imports, &command.base))?);
            Some((rule, format!("in /{name}, {why}")))
        };
        let refusal = self.screening(&event.base, leak).await?;
        Ok(self.refuse("UserPromptExpansion", &event.base, refusal).await.map(HookOutput::block).unwrap_or_default())
    }

    pub(super) fn imports<'a>(&'a self, site: &'a Site, disk: &'a Disk, known: &'a Known) -> Imports<'a> {
        let bounds = Bounds { policy: &self.policy, is_tenant: self.is_tenant(), workspace: &site.workspace, disk };
        Imports { bounds, known }
    }

    async fn screening(
        self: &Arc<Self>,
        event: &BaseHookInput,
        screen: impl Fn(&Self, &Imports<'_>) -> Option<Refusal> + Send + 'static,
    ) -> Result<Option<Refusal>, String> {
        let (guard, site) = (Arc::clone(self), self.site(&event.cwd));
        attempt(move |pace: Pace| {
            let known = if guard.policy.redacts { guard.known(&site, Freshness::Now, pace)? } else { Arc::default() };
            let disk = site.workspace.disk(pace);
            let refusal = screen(&guard, &guard.imports(&site, &disk, &known));
            (!disk.budget.is_spent()).then(|| refusal.map(|(rule, why)| (rule, guard.masked(why, &known))))
        })
        .await
    }

    fn refusal_of(&self, event: &UserPromptSubmitHookInput, imports: &Imports<'_>) -> Option<Refusal> {
        let (prompt, known) = (&event.prompt, imports.known);
        if !imports.bounds.disk.budget.spend(prompt.len() / if self.policy.prompts.is_some() { 32 } else { 256 }) {
            return None;
        }
        if let Some(redacted) = self.policy.redacts.then(|| self.redact_text(prompt, known)).flatten() {
            let kind = redact::placeholders(&redacted.text)
                .find(|placeholder| !prompt.contains(placeholder))
                .unwrap_or_default();
            return Some((
                "secret.prompt",
                format!("it holds a secret, {kind}. Put the value in a file or a variable, and name that instead"),
            ));
        }
        if let Some(found) = self.policy.prompts.as_ref().and_then(|screen| screen.find(prompt)) {
            return Some(("prompt.blocked", format!("it holds {found:?}")));
        }
        imports.in_text(prompt, &cwd_of(imports, &event.base)).map(|leak| describe(imports, leak))
    }

    /// Logs a refusal, and returns its reason if it is enforced.
    async fn refuse(self: &Arc<Self>, name: &str, event: &BaseHookInput, refusal: Option<Refusal>) -> Option<String> {
        let (rule, why) = refusal?;
        let mut verdict = Verdict::default();
        verdict.deny(rule, format!("This prompt was not sent: {why} [hookwall {rule}]."));
        self.publish(name, event, None, None, &mut verdict).await;
        verdict.reason.filter(|_| verdict.decision == Decision::Deny && (self.policy.enforces || rule == OUTPUT_RULE))
    }
}
