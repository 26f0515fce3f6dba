//! Calls that the host hands over itself, as a framework in its own process does. The developer has named the tools.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::declared;
use crate::engine::{
    self, Abilities, Answer, BadInput, Delivery, EndedCall, Ending, Failure, Guard, Harness, Mask, Occasion,
    ProposedCall, Scene,
};
use crate::model::intent::{FileSearch, Intent, Replacement, ToolCall, ToolKind};
use crate::model::rule::Decision;
use crate::policy::options::ToolOptions;
use crate::support::json::bytes_in;
use crate::support::names::lists;

/// Names that leave no doubt of what a tool is, in lower case and without `_` and `-`, each with the standard name.
const USUAL_NAMES: [(&str, &str); 6] = [
    ("Bash", "bash shell sh terminal execute exec execcommand executecommand runcommand runshellcommand runshell"),
    ("Read", "read readfile viewfile readtextfile"),
    ("Write", "write writefile createfile"),
    ("Edit", "edit editfile applypatch"),
    ("Grep", "grep"),
    ("Glob", "glob ls listdirectory listfiles"),
];
const PATH_FIELDS: [&str; 5] = ["file_path", "filePath", "path", "filename", "file"];

/// A call of one of your own tools.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OwnCall {
    /// The tool's name.
    tool: String,
    /// Its arguments.
    #[serde(default)]
    #[cfg_attr(test, schemars(extend("tsRequired" = true)))]
    input: Value,
    /// Ties `after()` to `before()`.
    id: Option<String>,
    /// The conversation whose memory applies.
    session_id: Option<String>,
    /// The folder that the tool starts in. By default the root.
    cwd: Option<String>,
}

/// What to do with a call.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Clearance {
    /// On `ask`, run it only once a person has approved.
    decision: Decision,
    /// Why it is stopped, for the model.
    reason: Option<String>,
    /// The input to run instead, if rules have rewritten it.
    input: Option<Value>,
    /// Text for the model beside the result.
    context: Option<String>,
}

/// How far a call has got.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct CallProgress {
    /// The output is its error.
    failed: Option<bool>,
    /// The output is one part of a stream, and more is to come.
    partial: Option<bool>,
    /// How long it ran.
    duration_ms: Option<f64>,
}

impl OwnCall {
    fn scene(&self, guard: &Arc<Guard>, event: &'static str) -> Arc<Scene> {
        let cwd = self.cwd.clone().or_else(|| guard.assignee.surroundings.root.clone());
        let (session_id, cwd) =
            (self.session_id.clone().unwrap_or_default(), engine::absolute(&cwd.unwrap_or_default()));
        Scene::new(guard, Occasion { event, session_id, cwd, ..Occasion::default() })
    }
}

pub async fn before(guard: Arc<Guard>, call: OwnCall) -> Result<Clearance, Failure> {
    let scene = call.scene(&guard, "PreToolUse");
    let call = ProposedCall {
        harness: Box::new(OwnTools),
        tool: call.tool,
        input: call.input,
        id: call.id.unwrap_or_default(),
    };
    let Answer { decision, reason, updated_input, context, .. } = engine::before_call(&scene, call).await?;
    Ok(Clearance { decision, reason, input: updated_input, context })
}

/// The redacted output; `None` if it holds nothing to hide.
pub async fn after(
    guard: Arc<Guard>,
    call: OwnCall,
    output: Value,
    progress: CallProgress,
) -> Result<Option<Value>, Failure> {
    let has_failed = progress.failed == Some(true);
    let scene = call.scene(&guard, if has_failed { "PostToolUseFailure" } else { "PostToolUse" });
    if progress.partial == Some(true) {
        let (redacts, fields) = (scene.guard.policy.redacts, scene.guard.policy.spared_fields(&call.tool));
        let redact = move |mask: Mask<'_>, output: &Value| {
            let mask = Mask { spared: &mask.values_to_spare(output, &fields), ..mask };
            redacts.then(|| mask.redact_value(output))?.map(|(redacted, _)| redacted)
        };
        return scene.scanning(bytes_in(&output), move |mask| redact(mask, &output)).await;
    }
    let call = EndedCall {
        tool: call.tool,
        id: call.id.unwrap_or_default(),
        input: Value::Null,
        output,
        ending: if has_failed { Ending::Failed } else { Ending::Succeeded },
        delivery: Delivery::Replaceable,
        duration_ms: progress.duration_ms,
    };
    Ok(engine::after_call(&scene, call).await?.output)
}

struct OwnTools;

impl Harness for OwnTools {
    fn abilities(&self) -> Abilities {
        Abilities { ask: true, rewrite_input: true, defer: true }
    }

    fn decode<'a>(
        &'a self,
        name: &'a str,
        input: &'a Value,
        cwd: &'a str,
        options: &'a ToolOptions,
    ) -> Result<ToolCall<'a>, BadInput> {
        let plain = name.replace(['_', '-'], "").to_ascii_lowercase();
        let usual = USUAL_NAMES.iter().find(|(_, names)| lists(names, &plain)).map(|(standard, _)| *standard);
        let kind = match usual {
            Some("Bash") => ToolKind::Shell,
            Some("Write" | "Edit") => ToolKind::Editor,
            Some(_) => ToolKind::Reader,
            None => ToolKind::Custom,
        };
        let by_name =
            usual.filter(|_| !options.arguments.contains_key(name)).and_then(|usual| file_intent(usual, input));
        let intents = by_name.map_or_else(|| declared::intents(name, input, options), |intent| vec![intent]);
        // Such a tool works on this machine's files, which is what a guess cannot be sure of.
        let is_local = usual.is_some() || lists("delete deletefile removefile", &plain);
        let intents = if is_local { intents.into_iter().map(certain).collect() } else { intents };
        Ok(ToolCall { name, standard_name: usual.unwrap_or(name), input, cwd, kind, intents })
    }
}

fn file_intent<'a>(standard_name: &str, input: &'a Value) -> Option<Intent<'a>> {
    let text = |fields: &[&str]| fields.iter().find_map(|field| input.get(field)?.as_str());
    let path = text(&PATH_FIELDS);
    Some(match standard_name {
        "Write" => Intent::Write { path: path?, content: text(&["content", "contents", "text", "file_text"]) },
        "Edit" => {
            let old = text(&["old_string", "oldString", "old_str", "oldText"])?;
            let new = text(&["new_string", "newString", "new_str", "newText"])?;
            let everywhere = ["replace_all", "replaceAll"].iter().any(|flag| input.get(flag) == Some(&true.into()));
            Intent::Edit { path: path?, replacements: vec![Replacement { old, new, everywhere }] }
        }
        "Grep" => Intent::Search(FileSearch {
            pattern: text(&["pattern", "query"])?,
            path: path.unwrap_or("."),
            globs: text(&["glob", "include"]).into_iter().collect(),
            ignores_case: true,
            shows_lines: true,
            ..FileSearch::default()
        }),
        _ => return None,
    })
}

fn certain(intent: Intent<'_>) -> Intent<'_> {
    match intent {
        Intent::Guess(guessed) => *guessed,
        Intent::Within(folder, intents) => Intent::Within(folder, intents.into_iter().map(certain).collect()),
        _ => intent,
    }
}
