//! OpenCode 1 and 2. A plugin (`js/harness/opencode-plugin.ts`) hands over what its hooks get, and applies the answer.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Asking, CallResult, EventLayout, HOST_SHELL, InputFields, Remark, Stage, ToolEntry, compact,
    describe_search, take, tool,
};
use super::setup::Product;
use crate::engine::{Answer, BadInput};
use crate::model::conventions::HarnessHome;
use crate::model::rule::Decision;

pub const HOME: HarnessHome = HarnessHome {
    folder: ".config/opencode",
    variable: "OPENCODE_CONFIG_DIR",
    settings: ".opencode/plugin .opencode/plugins .opencode/tool .opencode/tools .opencode/package.json opencode.json opencode.jsonc \
               ~/.config/opencode/plugin* ~/.config/opencode/tool* /etc/opencode",
    is_for_agent: |path, writes| !writes && path.starts_with("skill"),
};

const GREP: ToolEntry = tool("grep", "Grep", "pattern path include=glob").adjusted(search);
const GLOB: ToolEntry = tool("glob", "Glob", "pattern path");
const PATCH: ToolEntry = ToolEntry::patch("apply_patch patch", "patchText=patch");
const FETCH: ToolEntry = tool("webfetch", "WebFetch", "url");
const SEARCH: ToolEntry = tool("websearch", "WebSearch", "");
const SKILL: ToolEntry = tool("skill", "Skill", "");

pub static FIRST: Adapter = Adapter {
    name: "opencode-1",
    events: &[("tool.execute.before", Stage::BeforeCall), ("tool.execute.after", Stage::AfterCall)],
    layout: EventLayout {
        session: "/input/sessionID",
        tool: "/input/tool",
        input: "/input/args",
        call_id: Some("/input/callID"),
        ..EventLayout::USUAL
    },
    tools: &[
        tool("bash", HOST_SHELL, "command workdir=cwd"),
        tool("read", "Read", "filePath=file_path"),
        tool("write", "Write", "filePath=file_path content"),
        tool("edit", "Edit", "filePath=file_path oldString=old_string newString=new_string replaceAll=replace_all"),
        tool("task", "Agent", "subagent_type"),
        GREP,
        GLOB,
        PATCH,
        FETCH,
        SEARCH,
        SKILL,
    ],
    asking: Asking::Never,
    outcome: |event| {
        let has_failed = is_failure(event.pointer("/output/metadata/exit"));
        Some(CallResult::replaceable(take(event, "/output")?, has_failed))
    },
    write,
};

pub static SECOND: Adapter = Adapter {
    name: "opencode-2",
    events: &[("execute.before", Stage::BeforeCall), ("execute.after", Stage::AfterCall)],
    layout: EventLayout {
        session: "/sessionID",
        tool: "/tool",
        input: "/input",
        call_id: Some("/id"),
        ..EventLayout::USUAL
    },
    tools: &[
        tool("shell", HOST_SHELL, "command workdir=cwd"),
        tool("read", "Read", "path=file_path"),
        tool("write", "Write", "path=file_path content"),
        tool("edit", "Edit", "path=file_path oldString=old_string newString=new_string replaceAll=replace_all"),
        tool("subagent", "Agent", "agent=subagent_type"),
        GREP,
        GLOB,
        PATCH,
        FETCH,
        SEARCH,
        SKILL,
    ],
    // The question rides on the tool's own check of permission, which a plugin's tool may not make.
    asking: Asking::ForListedTools,
    outcome: |event| {
        let has_failed = event.get("error").is_some() || is_failure(event.pointer("/result/metadata/exit"));
        Some(CallResult::replaceable(take(event, "/error/message").or_else(|| take(event, "/result"))?, has_failed))
    },
    write,
};

pub static PRODUCT: Product = Product {
    name: "opencode",
    title: "OpenCode",
    home: &HOME,
    project_file: ".opencode/plugins/hookwall.js",
    user_file: "plugins/hookwall.js",
    sample: |command| json!({ "tool": "shell", "sessionID": "doctor", "id": "doctor", "input": { "command": command } }),
    sample_arguments: &["opencode-2", "execute.before"],
    gaps: &[
        "prompts are not screened, and there is no stop gate",
        "in version 1 an ask is a denial, and a tool's own error is not redacted",
    ],
    ..Product::USUAL
};

fn is_failure(exit_code: Option<&Value>) -> bool {
    exit_code.is_some_and(|code| code != 0)
}

fn search(input: &mut InputFields, _: &str) -> Result<(), BadInput> {
    let is = |flag, state: bool| input.get(flag).is_some_and(|value| value == state);
    let (ignores_case, is_literal) = (is("caseSensitive", false), is("literal", true));
    describe_search(input, true, ignores_case, is_literal);
    Ok(())
}

fn write(remark: Remark) -> Value {
    match remark {
        Remark::Call(Answer { decision, reason, updated_input, .. }) => compact(json!({
            "decision": (decision != Decision::Pass).then_some(decision),
            "reason": reason,
            "input": updated_input,
        })),
        Remark::Output(output) => json!({ "output": output }),
        _ => json!({}),
    }
}
