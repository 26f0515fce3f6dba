//! The events of a prompt and of a slash command.

use std::sync::Arc;

use super::events::{UserPromptExpansionHookInput, UserPromptSubmitHookInput};
use super::imports::{self, Imports};
use super::output::{HookOutput, HookSpecificOutput};
use super::shown_files::{self, Holds};
use super::{Agent, instructions};
use crate::engine::reports::Coverage;
use crate::engine::{self, Delivery, Failure, OUTPUT_RULE, Refusal, Scene};
use crate::paths::Location;

const NEWLY_SECRET: &str = "now holds a secret, and the SDK would send that change, since the agent has seen the \
                            file. Move the value to a dotenv file, or start a new session";

pub async fn submit(
    agent: &Arc<Agent>,
    scene: &Arc<Scene>,
    event: UserPromptSubmitHookInput,
) -> Result<HookOutput, Failure> {
    let coverage = agent.handshakes.settle(scene, agent.launched.has_gate);
    agent.launched.resumption.finish(scene).await?;
    if let Some(refusal) = refusal_of(agent, scene, event.prompt.into(), coverage).await?
        && let Some(reason) = engine::refuse_prompt(scene, refusal).await
    {
        return Ok(HookOutput::refuse_prompt(reason));
    }
    // Callbacks get no SessionStart at startup, so the first prompt stands in for it.
    let opening = engine::greeting(scene, agent.opening_context(), false).await?;
    let beside_each = scene.guard.policy.prompts.as_ref().and_then(|screen| screen.context.clone());
    let context = opening.into_iter().chain(beside_each).reduce(|all, more| format!("{all}\n\n{more}"));
    Ok(match context {
        None => HookOutput::default(),
        additional_context => {
            HookSpecificOutput::UserPromptSubmit { additional_context, suppress_original_prompt: None }.into()
        }
    })
}

pub async fn expand(
    agent: &Agent,
    scene: &Arc<Scene>,
    event: UserPromptExpansionHookInput,
) -> Result<HookOutput, Failure> {
    let in_command = move |imports: &Imports<'_>, cwd: &Location| {
        let Refusal { rule, why } = imports.refusal(&imports.in_command(&event.command_name, cwd)?);
        Some(Refusal { rule, why: format!("in /{}, {why}", event.command_name) })
    };
    let is_gated = agent.handshakes.coverage(scene) != Coverage::Off;
    let Some(refusal) = imports::look(scene, is_gated, in_command).await? else { return Ok(HookOutput::default()) };
    Ok(engine::refuse_prompt(scene, refusal).await.map(HookOutput::block).unwrap_or_default())
}

async fn refusal_of(
    agent: &Arc<Agent>,
    scene: &Arc<Scene>,
    prompt: Arc<str>,
    coverage: Coverage,
) -> Result<Option<Refusal>, Failure> {
    let is_gated = coverage != Coverage::Off;
    let delivery = if is_gated { Delivery::Gated } else { Delivery::AsItIs };
    if let Some(refusal) = engine::screen_prompt(scene, Arc::clone(&prompt), delivery).await? {
        return Ok(Some(refusal));
    }
    if coverage != Coverage::Full {
        if let Some(file) = shown_files::newly_secret(scene, Holds::SecretShape).await? {
            return Ok(Some(Refusal { rule: OUTPUT_RULE, why: format!("{file} {NEWLY_SECRET}") }));
        }
        if agent.launched.instructions.were_left_to_gate
            && let Some(refusal) = imports::look(scene, false, instructions::refusal).await?
        {
            return Ok(Some(refusal));
        }
    }
    imports::look(scene, is_gated, move |imports, cwd| Some(imports.refusal(&imports.in_text(&prompt, cwd)?))).await
}
