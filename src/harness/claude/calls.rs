//! The events of a tool call.

use std::sync::Arc;

use serde_json::Value;

use super::events::{
    PermissionRequestHookInput, PostToolBatchHookInput, PostToolUseFailureHookInput, PostToolUseHookInput,
    PreToolUseHookInput,
};
use super::output::{HookOutput, HookSpecificOutput, PermissionAnswer};
use super::shown_files::{self, Holds};
use super::{Agent, imports, tools, transcripts};
use crate::engine::reports::{Coverage, Verdict};
use crate::engine::{
    self, Abilities, Approvals, BadInput, Delivery, EndedCall, Ending, Failure, Harness, Permission, ProposedCall,
    Review, Scene,
};
use crate::guards::Case;
use crate::model::intent::ToolCall;
use crate::policy::options::ToolOptions;
use crate::session::Recency;
use crate::support::json::{bytes_in, strings_in};

/// Claude Code, as it is for one call.
struct Claude {
    agent: Arc<Agent>,
    coverage: Coverage,
    /// Whether it is a skill's or a slash command's shell command, whose output goes straight into the prompt.
    is_inline: bool,
    to_reread: Vec<String>,
    transcript: String,
    session_id: String,
}

impl Harness for Claude {
    fn abilities(&self) -> Abilities {
        Abilities { ask: !self.agent.launched.nobody_to_ask, rewrite_input: true, defer: !self.is_inline }
    }

    fn decode<'a>(
        &'a self,
        name: &'a str,
        input: &'a Value,
        cwd: &'a str,
        options: &'a ToolOptions,
    ) -> Result<ToolCall<'a>, BadInput> {
        let in_policy = || options.aliases.iter().find(|(_, alias)| *alias == name).map(|(built_in, _)| built_in);
        let standard_name = self.agent.launched.aliases.get(name).or_else(in_policy).map_or(name, String::as_str);
        let (kind, intents) = tools::decode(standard_name, input, options)?;
        Ok(ToolCall { name, standard_name, input, cwd, kind, intents })
    }

    fn review(&self, case: &Case<'_>) -> Review {
        let (mut review, is_gated) = (Review::default(), self.coverage == Coverage::Full);
        let opened = shown_files::opened_by(case);
        let import = imports::judge(case, &opened, is_gated, &self.agent.launched.instructions.denied_imports);
        review.findings.extend(import.map(|breach| case.finding(breach, None)));
        if is_gated || !case.policy.redacts {
            return review;
        }
        review.findings.extend(shown_files::judge_changes(case, &self.to_reread));
        if self.is_inline {
            review.findings.extend(shown_files::judge_inline(case, &opened));
        } else if case.call.standard_name != "Read" {
            review.shown = opened.into_iter().map(|file| file.real.clone()).collect();
        }
        review
    }

    fn forked_from(&self) -> Option<String> {
        transcripts::parent_in(&self.transcript, &self.session_id)
    }
}

pub async fn check(agent: &Arc<Agent>, scene: &Arc<Scene>, tool: String, input: Value) -> Verdict {
    let harness = Box::new(Claude {
        agent: Arc::clone(agent),
        coverage: Coverage::Off,
        is_inline: false,
        to_reread: Vec::new(),
        transcript: String::new(),
        session_id: String::new(),
    });
    engine::check(scene, ProposedCall { harness, tool, input, id: String::new() }).await
}

pub async fn before(
    agent: &Arc<Agent>,
    scene: &Arc<Scene>,
    event: PreToolUseHookInput,
    transcript: String,
) -> Result<HookOutput, Failure> {
    let (name, coverage) = (scene.occasion.event, agent.handshakes.coverage(scene));
    let mut to_reread = Vec::new();
    if coverage != Coverage::Full && scene.guard.policy.redacts {
        to_reread = scene.memory.read(Recency::Seen, |session| session.to_reread.clone()).await?;
        to_reread.retain(|path| std::path::Path::new(path).exists());
    }
    let harness = Box::new(Claude {
        agent: Arc::clone(agent),
        coverage,
        is_inline: name == "PreSkillShellCommand",
        to_reread,
        transcript,
        session_id: scene.occasion.session_id.clone(),
    });
    let call = ProposedCall { harness, tool: event.tool_name, input: event.tool_input, id: event.tool_use_id };
    Ok(HookOutput::before_call(name, engine::before_call(scene, call).await?.into()))
}

pub async fn after_success(
    agent: &Agent,
    scene: &Arc<Scene>,
    event: PostToolUseHookInput,
) -> Result<HookOutput, Failure> {
    let is_followed = agent.handshakes.coverage(scene) != Coverage::Full && scene.guard.policy.redacts;
    let read = event.tool_response.pointer("/file/filePath").and_then(Value::as_str);
    if let Some(path) = read.filter(|_| is_followed && event.tool_name == "Read") {
        Box::pin(shown_files::note_reread(scene, path)).await?;
    }
    let call = EndedCall {
        tool: event.tool_name,
        id: event.tool_use_id,
        input: Value::Null,
        output: event.tool_response,
        ending: Ending::Succeeded,
        delivery: Delivery::Replaceable,
        duration_ms: event.duration_ms,
    };
    let aftermath = engine::after_call(scene, call).await?;
    let mut additional_context = None;
    if !aftermath.shown.is_empty() && !agent.launched.sends_no_file_notes {
        additional_context = Box::pin(shown_files::follow(scene, aftermath.shown)).await?;
    }
    Ok(match (aftermath.output, additional_context) {
        (None, None) => HookOutput::default(),
        (updated_tool_output, additional_context) => {
            HookSpecificOutput::PostToolUse { updated_tool_output, additional_context }.into()
        }
    })
}

pub async fn after_failure(
    agent: &Agent,
    scene: &Arc<Scene>,
    event: PostToolUseFailureHookInput,
) -> Result<HookOutput, Failure> {
    let call = EndedCall {
        tool: event.tool_name,
        id: event.tool_use_id,
        input: event.tool_input,
        output: event.error.into(),
        ending: if event.is_interrupt == Some(true) { Ending::Interrupted } else { Ending::Failed },
        // No hook can rewrite an error.
        delivery: if agent.handshakes.coverage(scene) == Coverage::Off { Delivery::AsItIs } else { Delivery::Gated },
        duration_ms: event.duration_ms,
    };
    let advice = engine::after_call(scene, call).await?.advice;
    Ok(advice
        .map(|additional_context| HookSpecificOutput::PostToolUseFailure { additional_context }.into())
        .unwrap_or_default())
}

/// The last event before the results are sent.
pub async fn after_batch(
    agent: &Agent,
    scene: &Arc<Scene>,
    event: PostToolBatchHookInput,
) -> Result<HookOutput, Failure> {
    for call in &event.tool_calls {
        engine::never_ran(scene, &call.tool_name, &call.tool_use_id).await?;
    }
    if !scene.guard.policy.redacts {
        return Ok(HookOutput::default());
    }
    // Another hook's rewrite may have won over ours. Only known values count here, since a guess would end the session.
    let results: Value = event.tool_calls.into_iter().filter_map(|call| call.tool_response).collect();
    let holds_value =
        move |mask: engine::Mask<'_>, results: &Value| strings_in(results).any(|text| mask.known.find(text).is_some());
    let leaks = scene.scanning(bytes_in(&results), move |mask| holds_value(mask, &results)).await?
        || scene.memory.read(Recency::Seen, |session| session.is_tainted).await?
        || (agent.handshakes.coverage(scene) != Coverage::Full
            && shown_files::newly_secret(scene, Holds::KnownValue).await?.is_some());
    Ok(if leaks { HookOutput::end_turn(engine::end_leaking_turn(scene).await?) } else { HookOutput::default() })
}

pub async fn grant(scene: &Arc<Scene>, event: PermissionRequestHookInput) -> Result<HookOutput, Failure> {
    let decision = match Approvals::of(scene).grant(event.tool_name, event.tool_input).await? {
        Permission::NotOurs => return Ok(HookOutput::default()),
        Permission::Granted => PermissionAnswer::Allow,
        Permission::Refused(message) => PermissionAnswer::Deny { message },
    };
    Ok(HookSpecificOutput::PermissionRequest { decision }.into())
}
