//! Cursor, from its documentation: it has not been run. Only a server tool's output can be replaced there.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Asking, CallResult, EventLayout, HOST_SHELL, Remark, Stage, compact, describe_search, take, text_in, tool,
};
use super::setup::{Hook, Product};
use crate::engine::Answer;
use crate::model::conventions::HarnessHome;
use crate::model::intent::{Intent, ToolKind};
use crate::model::rule::Decision;

pub const HOME: HarnessHome = HarnessHome {
    folder: ".cursor",
    variable: "",
    settings: ".cursor/hooks* .cursor/mcp.json .cursor/cli* /etc/cursor",
    is_for_agent: |path, writes| {
        path.starts_with("plans/") || (!writes && (path.starts_with("projects/") || path.starts_with("skills")))
    },
};

const EVENTS: &[(&str, Stage)] = &[
    ("sessionStart", Stage::Start),
    ("beforeSubmitPrompt", Stage::Prompt),
    ("preToolUse", Stage::BeforeCall),
    ("postToolUse", Stage::AfterCall),
    ("postToolUseFailure", Stage::AfterCall),
    ("stop", Stage::Stop),
    // These come through the hooks that were registered for Claude Code.
    ("subagentStop", Stage::Aside),
    ("preCompact", Stage::Aside),
];

pub static ADAPTER: Adapter = Adapter {
    name: "cursor",
    events: EVENTS,
    layout: EventLayout { session: "/conversation_id", ..EventLayout::USUAL },
    tools: &[
        tool("Shell", HOST_SHELL, "command cwd working_directory=cwd"),
        tool("Read", "Read", "path=file_path file_path"),
        tool("Write", "Write", "path=file_path file_path content"),
        tool("Delete", "Edit", "path=file_path file_path")
            .meaning(|_, input| Ok((ToolKind::Editor, vec![Intent::Delete(text_in(input, "file_path")?)]))),
        tool("Grep", "Grep", "pattern file_path=path path glob").adjusted(|input, _| {
            // The event may not say how it searches, so it is taken to show the most.
            describe_search(input, true, true, false);
            Ok(())
        }),
        tool("Task", "Agent", "subagent_type"),
    ],
    // It accepts `ask` before a call, and does not enforce it.
    asking: Asking::Never,
    outcome,
    write,
};

pub static PRODUCT: Product = Product {
    name: "cursor",
    title: "Cursor",
    home: &HOME,
    project_file: ".cursor/hooks.json",
    user_file: "hooks.json",
    is_versioned: true,
    events: EVENTS,
    entry: Some(entry),
    root_variable: Some("CURSOR_PROJECT_DIR"),
    sample: |command| json!({ "tool_name": "Shell", "tool_input": { "command": command } }),
    gaps: &[
        "its adapter follows the documentation, and has not been run against it",
        "an ask is a denial",
        "only the output of MCP tools is redacted",
    ],
    ..Product::USUAL
};

fn entry(hook: &Hook<'_>) -> Value {
    let command = hook.command();
    json!({ "command": command, "timeout": hook.timeout_s(), "failClosed": hook.guards() })
}

fn outcome(event: &mut Value) -> Option<CallResult> {
    let Some(output) = take(event, "/tool_output") else {
        return Some(CallResult::fixed(take(event, "/error_message")?, true));
    };
    if !event.get("tool_name")?.as_str()?.starts_with("MCP:") {
        return Some(CallResult::fixed(output, false));
    }
    // It comes as JSON text, and goes back as an object.
    let parsed = output.as_str().and_then(|text| serde_json::from_str(text).ok());
    Some(CallResult::replaceable(parsed.unwrap_or(output), false))
}

fn write(remark: Remark) -> Value {
    match remark {
        Remark::Nothing | Remark::Notice(_) => json!({}),
        Remark::Call(Answer { decision, reason, updated_input, context, .. }) => compact(json!({
            // An answer without a permission counts as invalid.
            "permission": if decision == Decision::Pass { "allow" } else { "deny" },
            "user_message": reason,
            "agent_message": reason.as_ref().or(context.as_ref()),
            "updated_input": updated_input,
        })),
        Remark::Output(output) => json!({ "updated_mcp_tool_output": output }),
        Remark::Context(_, text) => json!({ "additional_context": text }),
        Remark::RefusePrompt(reason) => json!({ "continue": false, "user_message": reason }),
        Remark::SendBack(reason) => json!({ "followup_message": reason }),
    }
}
