//! An event to its answer.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;

use serde_json::Value;

use super::tools::Translation;
use super::{Adapter, Asking, CallResult, Remark, Stage, take};
use crate::audit::digest;
use crate::engine::{
    self, Answer, Delivery, EndedCall, Failure, Guard, Occasion, ProposedCall, Scene, StopAttempt, Stopping, catching,
};
use crate::model::rule::Decision;

/// Fails only for an event that is not known. Whatever else goes wrong closes the guard.
pub async fn answer(adapter: &'static Adapter, guard: &Arc<Guard>, name: &str, event: Value) -> Result<Value, Failure> {
    let (name, stage) = adapter.event(name)?;
    let remark = catching(pin!(Exchange::new(adapter, guard, name, event).respond(stage))).await;
    Ok((adapter.write)(remark.unwrap_or_else(|cause| closed(guard, stage, Failure::reason(cause)))))
}

fn closed(guard: &Guard, stage: Stage, reason: String) -> Remark {
    match stage {
        Stage::BeforeCall if guard.policy.enforces => Remark::Call(Answer {
            decision: Decision::Deny,
            is_deferred: false,
            reason: Some(reason),
            updated_input: None,
            context: None,
        }),
        Stage::Prompt if guard.policy.enforces => Remark::RefusePrompt(reason),
        Stage::AfterCall if guard.policy.redacts => Remark::Output(reason.into()),
        _ => Remark::Notice(reason),
    }
}

struct Exchange {
    adapter: &'static Adapter,
    scene: Arc<Scene>,
    event: Value,
}

fn text_at(event: &Value, pointer: &str) -> Option<String> {
    event.pointer(pointer)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn lacks(part: &str) -> Failure {
    Failure::BadEvent(format!("it has no {}", part.trim_start_matches('/')))
}

impl Exchange {
    fn new(adapter: &'static Adapter, guard: &Arc<Guard>, name: &'static str, event: Value) -> Self {
        let occasion = Occasion {
            event: name,
            session_id: text_at(&event, adapter.layout.session).unwrap_or_default(),
            cwd: text_at(&event, "/cwd").or_else(|| guard.assignee.surroundings.root.clone()).unwrap_or_default(),
            subagent_id: text_at(&event, adapter.layout.subagent_id),
            subagent_type: text_at(&event, adapter.layout.subagent_type),
        };
        Self { adapter, scene: Scene::new(guard, occasion), event }
    }

    async fn respond(self, stage: Stage) -> Result<Remark, Failure> {
        match stage {
            Stage::BeforeCall => self.before_call().await,
            Stage::AfterCall => self.after_call().await,
            Stage::Prompt => self.prompt().await,
            Stage::Stop => self.stop().await,
            Stage::Start => {
                let opening = engine::greeting(&self.scene, self.scene.guard.policy.context.clone(), true).await?;
                Ok(self.context(opening))
            }
            Stage::Aside => Ok(Remark::Nothing),
        }
    }

    fn context(&self, text: Option<String>) -> Remark {
        text.map_or(Remark::Nothing, |text| Remark::Context(self.scene.occasion.event, text))
    }

    /// The tool, its input and the call's id.
    fn take_call(&mut self) -> Result<(String, Value, String), Failure> {
        let layout = &self.adapter.layout;
        let tool = text_at(&self.event, layout.tool).ok_or_else(|| lacks(layout.tool))?;
        let input = take(&mut self.event, layout.input).ok_or_else(|| lacks(layout.input))?;
        let id = layout.call_id.and_then(|id| text_at(&self.event, id)).unwrap_or_else(|| derived_id(&tool, &input));
        Ok((tool, input, id))
    }

    async fn before_call(mut self) -> Result<Remark, Failure> {
        let (tool, own_input, id) = self.take_call()?;
        let mut translation = Translation::new(self.adapter.tools, &tool, &own_input, &self.event);
        translation.asks = match self.adapter.asking {
            Asking::Never => false,
            Asking::ForListedTools => translation.is_listed(),
            Asking::Always => true,
        };
        let input = translation.to_standard(&own_input, &self.scene.occasion.cwd)?;
        let call = ProposedCall { harness: Box::new(translation.clone()), tool, input: input.clone(), id };
        let mut answer = engine::before_call(&self.scene, call).await?;
        answer.updated_input = answer.updated_input.map(|updated| translation.to_own(own_input, &input, updated));
        Ok(Remark::Call(answer))
    }

    async fn after_call(mut self) -> Result<Remark, Failure> {
        let CallResult { output, ending, delivery } =
            (self.adapter.outcome)(&mut self.event).ok_or_else(|| lacks("output"))?;
        let (tool, input, id) = self.take_call()?;
        let call = EndedCall { tool, id, input, output, ending, delivery, duration_ms: None };
        let aftermath = engine::after_call(&self.scene, call).await?;
        Ok(aftermath.output.map_or_else(|| self.context(aftermath.advice), Remark::Output))
    }

    async fn prompt(self) -> Result<Remark, Failure> {
        let prompt = self.event.get("prompt").and_then(Value::as_str).ok_or_else(|| lacks("prompt"))?;
        if let Some(refusal) = engine::screen_prompt(&self.scene, prompt.into(), Delivery::AsItIs).await?
            && let Some(reason) = engine::refuse_prompt(&self.scene, refusal).await
        {
            return Ok(Remark::RefusePrompt(reason));
        }
        Ok(self.context(self.scene.guard.policy.prompts.as_ref().and_then(|screen| screen.context.clone())))
    }

    async fn stop(self) -> Result<Remark, Failure> {
        let attempt = StopAttempt {
            is_subagent: false,
            may_be_repeated: self.event.get("stop_hook_active").is_none_or(|is_active| is_active != false),
            message: text_at(&self.event, self.adapter.layout.last_message),
        };
        Ok(match engine::may_stop(&self.scene, attempt).await? {
            Stopping::Allowed => Remark::Nothing,
            Stopping::SentBack(reason) => Remark::SendBack(reason),
            Stopping::GaveUp(notice) => Remark::Notice(notice),
        })
    }
}

/// It goes by the input's texts alone, since a harness may fill in numbers and flags between a call's two events.
fn derived_id(tool: &str, input: &Value) -> String {
    let fields = input.as_object().into_iter().flatten();
    let texts: BTreeMap<_, _> = fields.filter_map(|(name, value)| Some((name, value.as_str()?))).collect();
    digest(serde_json::json!([tool, texts, input.as_str()]).to_string().as_bytes())
}
