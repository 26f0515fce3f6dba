//! GitHub Copilot CLI. It also runs the hooks in Claude's settings, with Claude's names and its own arguments.

use std::path::Path;

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Asking, CallResult, EventLayout, Remark, Stage, ToolEntry, Understood, as_text, compact, take, text_in,
    tool,
};
use super::claude;
use super::setup::{self, Hook, Product, SetupScope, Trust, UNFINISHED};
use crate::engine::Answer;
use crate::model::conventions::HarnessHome;
use crate::model::intent::{Intent, ToolKind};
use crate::model::rule::Decision;
use crate::paths;
use crate::policy::options::ToolOptions;
use crate::support::json::strings_in;

pub const HOME: HarnessHome = HarnessHome {
    folder: ".copilot",
    variable: "COPILOT_HOME",
    settings: ".github/hooks .github/copilot/settings* .copilot/hooks .copilot/config.json .copilot/settings.json \
               .copilot/mcp-config.json .copilot/installed-plugins",
    is_for_agent: |path, writes| {
        let mut names = path.split('/');
        matches!((names.next(), names.nth(1)), (Some("session-state"), Some("plan.md" | "files")))
            || (!writes && (path.starts_with("skills/") || path.starts_with("installed-plugins/")))
    },
};

const EVENTS: &[(&str, Stage)] = &[
    ("sessionStart", Stage::Start),
    ("userPromptSubmitted", Stage::Prompt),
    ("preToolUse", Stage::BeforeCall),
    ("postToolUse", Stage::AfterCall),
    ("postToolUseFailure", Stage::AfterCall),
    ("agentStop", Stage::Stop),
];

const TOOLS: &[ToolEntry] = &[
    tool("bash Bash", "Bash", "command"),
    tool("powershell", "PowerShell", "command"),
    tool("view Read", "Read", "path=file_path"),
    tool("create Write", "Write", "path=file_path file_text=content"),
    tool("edit Edit", "Edit", "path=file_path old_str=old_string new_str=new_string"),
    tool("grep rg Grep", "Grep", "pattern glob type -i multiline output_mode").meaning(in_each_path),
    tool("glob Glob", "Glob", "pattern").meaning(in_each_path),
    tool("web_fetch WebFetch", "WebFetch", "url"),
    tool("web_search WebSearch", "WebSearch", ""),
    tool("task Task Agent", "Agent", "agent_type=subagent_type"),
    tool("skill", "Skill", ""),
    // Its SQL runs on the session's own notes, where a `DROP TABLE` loses nothing of the user's.
    tool("sql session_store_sql", "sql", "")
        .meaning(|_, input| text_in(input, "query").map(|_| (ToolKind::Builtin, Vec::new()))),
];

pub static ADAPTER: Adapter = Adapter {
    name: "copilot",
    events: EVENTS,
    layout: EventLayout {
        session: "/sessionId",
        tool: "/toolName",
        input: "/toolArgs",
        call_id: None,
        subagent_id: "/agentId",
        subagent_type: "/agentType",
        ..EventLayout::USUAL
    },
    tools: TOOLS,
    asking: Asking::Always,
    outcome,
    write,
};

pub static AS_CLAUDE: Adapter = Adapter {
    name: "copilot-as-claude",
    events: &[
        ("SessionStart", Stage::Start),
        ("UserPromptSubmit", Stage::Prompt),
        ("PreToolUse", Stage::BeforeCall),
        ("PostToolUse", Stage::AfterCall),
        ("PostToolUseFailure", Stage::AfterCall),
        ("Stop", Stage::Stop),
        ("SubagentStop", Stage::Aside),
        ("PreCompact", Stage::Aside),
    ],
    layout: EventLayout { call_id: None, ..EventLayout::USUAL },
    tools: TOOLS,
    asking: Asking::Always,
    outcome,
    write: |remark| match remark {
        Remark::Call(answer) => claude::answer_call(answer),
        other => write(other),
    },
};

pub static PRODUCT: Product = Product {
    name: "copilot",
    title: "Copilot CLI",
    home: &HOME,
    project_file: ".github/hooks/hookwall.json",
    user_file: "hooks/hookwall.json",
    is_versioned: true,
    events: EVENTS,
    entry: Some(entry),
    root_variable: Some("COPILOT_PROJECT_DIR"),
    settings_files: "~/config.json ~/settings.json .github/copilot/settings.json .github/copilot/settings.local.json \
                     .github/hooks/hookwall.json",
    sample: |command| json!({ "toolName": "bash", "toolArgs": { "command": command } }),
    trust: Trust::InFolder(trusts_folder),
    to_do: Some("Trust the folder when Copilot CLI asks. In an untrusted one it skips the project's hooks."),
    gaps: &["a tool's own error is not redacted", "its own transcript keeps unredacted output"],
    ..Product::USUAL
};

/// The list has had two names, in either of two files.
fn trusts_folder(scope: &SetupScope, home: &str) -> bool {
    let covers_root = |folder: &str| {
        let folder = paths::below("~", folder).map_or_else(|| folder.to_owned(), |rest| paths::join(&scope.home, rest));
        setup::depth_above(&scope.root, Path::new(&folder)).is_some()
    };
    let lists_root = |file: &str| {
        let settings = setup::read_file(&paths::join(home, file));
        ["trustedFolders", "trusted_folders"]
            .iter()
            .filter_map(|key| settings.get(key))
            .flat_map(strings_in)
            .any(covers_root)
    };
    scope.is_true("COPILOT_ALLOW_ALL") || ["config.json", "settings.json"].into_iter().any(lists_root)
}

fn entry(hook: &Hook<'_>) -> Value {
    // Its events do not say which they are.
    let command = hook.command() + " " + hook.event;
    let bash = match hook.stage {
        // After a call, a hook that crashes would let the output through.
        Stage::AfterCall => format!("{command} || echo '{}'", write(Remark::Output(UNFINISHED.into()))),
        _ => command.clone(),
    };
    json!({ "type": "command", "bash": bash, "powershell": command, "cwd": ".", "timeoutSec": hook.timeout_s() })
}

/// `paths` is one or several.
fn in_each_path<'a>(standard: &str, input: &'a Value) -> Understood<'a> {
    let mut paths: Vec<_> = input.get("paths").into_iter().flat_map(strings_in).collect();
    if paths.is_empty() {
        paths.push(".");
    }
    let mut all = Vec::new();
    for path in paths {
        for mut intent in claude::tools::decode(standard, input, &ToolOptions::default())?.1 {
            match &mut intent {
                Intent::Search(search) => search.path = path,
                Intent::Within(folder, _) => *folder = path,
                _ => {}
            }
            all.push(intent);
        }
    }
    Ok((ToolKind::Reader, all))
}

fn outcome(event: &mut Value) -> Option<CallResult> {
    let Some(text) =
        take(event, "/toolResult/textResultForLlm").or_else(|| take(event, "/tool_result/text_result_for_llm"))
    else {
        return Some(CallResult::fixed(take(event, "/error")?, true));
    };
    let exit_code = text.as_str().and_then(|text| text.strip_suffix('>')?.rsplit_once(" completed with exit code "));
    let has_failed = exit_code.is_some_and(|(_, code)| code != "0");
    Some(CallResult::replaceable(text, has_failed))
}

fn write(remark: Remark) -> Value {
    match remark {
        Remark::Nothing | Remark::Notice(_) => json!({}),
        Remark::Call(Answer { decision, reason, updated_input, context, .. }) => compact(json!({
            "permissionDecision": (decision != Decision::Pass).then_some(decision),
            "permissionDecisionReason": reason,
            "modifiedArgs": updated_input,
            "additionalContext": context,
        })),
        Remark::Output(output) => {
            json!({ "modifiedResult": { "resultType": "success", "textResultForLlm": as_text(output) } })
        }
        Remark::Context(_, text) => json!({ "additionalContext": text }),
        Remark::RefusePrompt(reason) | Remark::SendBack(reason) => json!({ "decision": "block", "reason": reason }),
    }
}
