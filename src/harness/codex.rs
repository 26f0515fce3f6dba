//! Codex. It cannot ask, and an answer with a key that it does not know is void.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::adapter::{
    Adapter, Asking, CallResult, EventLayout, HOST_SHELL, Remark, Stage, ToolEntry, as_text, compact, take, tool,
};
use super::setup::{Hook, Inquiry, LAUNCHER, Product, Trust};
use crate::engine::Answer;
use crate::model::conventions::HarnessHome;
use crate::model::rule::Decision;

pub const HOME: HarnessHome = HarnessHome {
    folder: ".codex",
    variable: "CODEX_HOME",
    settings: ".codex/hooks* .codex/config.toml .codex/rules .codex/plugins /etc/codex",
    is_for_agent: |path, writes| !writes && (path.starts_with("skills/") || path.starts_with("plugins/")),
};

const EVENTS: &[(&str, Stage)] = &[
    ("SessionStart", Stage::Start),
    ("UserPromptSubmit", Stage::Prompt),
    ("PreToolUse", Stage::BeforeCall),
    ("PostToolUse", Stage::AfterCall),
    ("Stop", Stage::Stop),
    ("PermissionRequest", Stage::Aside),
];

pub static ADAPTER: Adapter = Adapter {
    name: "codex",
    events: EVENTS,
    layout: EventLayout::USUAL,
    tools: &[
        tool("Bash", HOST_SHELL, "command"),
        ToolEntry::patch("apply_patch", "command=patch"),
        tool("view_image", "Read", "path=file_path"),
        tool("spawn_agent", "Agent", "agent_type=subagent_type"),
    ],
    asking: Asking::Never,
    // It does not tell a command's exit code.
    outcome: |event| Some(CallResult::replaceable(take(event, "/tool_response")?, false)),
    write,
};

pub static PRODUCT: Product = Product {
    name: "codex",
    title: "Codex",
    home: &HOME,
    project_file: ".codex/hooks.json",
    user_file: "hooks.json",
    events: EVENTS,
    entry: Some(entry),
    // A call's `cwd` is the folder that the model chose, but a hook starts in the session's.
    root_variable: None,
    trust: Trust::InHooks(&HOOK_LIST),
    to_do: Some("Start Codex here, trust the folder, and approve the hooks under /hooks. Until then it skips them."),
    gaps: &[
        "an ask is a denial",
        "output that a slow command returns while it still runs is not redacted",
        "what the model types into a running program (write_stdin) is not judged",
        "the middle of an output over about 40,000 characters is not seen",
        "its own transcript keeps unredacted output",
    ],
    ..Product::USUAL
};

static HOOK_LIST: Inquiry = Inquiry {
    command: "codex app-server",
    requests: |root| {
        vec![
            json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "hookwall", "version": "1" } } }),
            json!({ "method": "initialized" }),
            json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [root] } }),
        ]
    },
    faults: trust_faults,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedHook {
    command: Option<String>,
    source_path: String,
    enabled: bool,
    trust_status: String,
}

fn trust_faults(reply: &Value, file: &Path) -> Option<Vec<&'static str>> {
    let mut hooks = Vec::<ListedHook>::deserialize(reply.pointer("/result/data/0/hooks")?).ok()?;
    hooks.retain(|hook| {
        Path::new(&hook.source_path) == file && hook.command.as_ref().is_some_and(|command| command.contains(LAUNCHER))
    });
    Some(if hooks.is_empty() {
        vec!["It does not load the hooks. Trust this folder in Codex, and leave its `hooks` feature on."]
    } else if hooks.iter().any(|hook| !hook.enabled || hook.trust_status != "trusted") {
        vec!["It skips the hooks, which are not trusted or are switched off. Approve them under /hooks in Codex."]
    } else {
        Vec::new()
    })
}

fn entry(hook: &Hook<'_>) -> Value {
    // No variable names the project, and the session may have started below it. This reads the same in every shell.
    let upward = format!(
        "node -e \"let f='./{LAUNCHER}';for(let n=40;n--&&fs.existsSync(f)==false;)f='./../'+f;require(f).run(['codex'])\""
    );
    hook.grouped(hook.users_command().unwrap_or(upward))
}

fn write(remark: Remark) -> Value {
    let block = |reason| json!({ "decision": "block", "reason": reason });
    match remark {
        Remark::Nothing | Remark::Call(Answer { reason: None, updated_input: None, context: None, .. }) => json!({}),
        Remark::Call(Answer { decision, reason, updated_input, context, .. }) => {
            // A rewrite needs `allow`, which does not skip Codex's own approval.
            let permission =
                if decision == Decision::Pass { updated_input.as_ref().map(|_| "allow") } else { Some("deny") };
            json!({ "hookSpecificOutput": compact(json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": permission,
                "permissionDecisionReason": reason,
                "updatedInput": updated_input,
                "additionalContext": context,
            })) })
        }
        Remark::Output(output) => block(as_text(output)),
        Remark::RefusePrompt(reason) | Remark::SendBack(reason) => block(reason),
        Remark::Context(event, text) => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
        }
        Remark::Notice(notice) => json!({ "systemMessage": notice }),
    }
}
