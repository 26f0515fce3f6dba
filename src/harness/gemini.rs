//! Gemini CLI. An ask would hang it where there is no terminal, and it changes paths after the hook.

use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::adapter::{
    Adapter, Asking, CallResult, EventLayout, HOST_SHELL, InputFields, Remark, Stage, Understood, as_text, compact,
    describe_search, take, text_in, tool,
};
use super::setup::{self, Hook, Product, SetupScope, Trust, UNFINISHED};
use crate::engine::{Answer, BadInput};
use crate::model::conventions::HarnessHome;
use crate::model::intent::{FileSearch, Intent, ToolKind};
use crate::model::rule::Decision;
use crate::paths;
use crate::support::json::strings_in;

pub const HOME: HarnessHome = HarnessHome {
    folder: ".gemini",
    // GEMINI_CLI_HOME names the folder above this one.
    variable: "",
    settings: ".gemini/settings.json .gemini/hooks .gemini/extensions .gemini/policies .gemini/trusted* /etc/gemini-cli",
    is_for_agent: |path, writes| {
        let is_scratch = path.starts_with("tmp/") && !path.contains("/chats");
        is_scratch || (!writes && (path.starts_with("skills/") || path.starts_with("extensions/")))
    },
};

const EVENTS: &[(&str, Stage)] = &[
    ("SessionStart", Stage::Start),
    ("BeforeAgent", Stage::Prompt),
    ("BeforeTool", Stage::BeforeCall),
    ("AfterTool", Stage::AfterCall),
    ("AfterAgent", Stage::Stop),
];

pub static ADAPTER: Adapter = Adapter {
    name: "gemini",
    events: EVENTS,
    layout: EventLayout { call_id: None, last_message: "/prompt_response", ..EventLayout::USUAL },
    tools: &[
        tool("run_shell_command", HOST_SHELL, "command dir_path=cwd").adjusted(resolve_paths),
        tool("read_file", "Read", "file_path").adjusted(resolve_paths),
        tool("read_many_files", "Read", "").meaning(read_many),
        tool("write_file", "Write", "file_path content").adjusted(resolve_paths),
        tool("replace", "Edit", "file_path old_string new_string allow_multiple=replace_all").adjusted(find_edited),
        tool("grep_search search_file_content", "Grep", "pattern dir_path=path include_pattern=glob").adjusted(search),
        tool("glob", "Glob", "pattern dir_path=path").adjusted(resolve_paths),
        tool("list_directory", "Glob", "dir_path=path")
            .adjusted(resolve_paths)
            .meaning(|_, input| Ok((ToolKind::Reader, vec![Intent::List(text_in(input, "path")?)]))),
        tool("web_fetch", "WebFetch", "url").meaning(fetch),
        tool("google_web_search", "WebSearch", ""),
        tool("activate_skill", "Skill", ""),
    ],
    asking: Asking::Never,
    outcome,
    write,
};

pub static PRODUCT: Product = Product {
    name: "gemini",
    title: "Gemini CLI",
    home: &HOME,
    project_file: ".gemini/settings.json",
    user_file: "settings.json",
    events: EVENTS,
    entry: Some(entry),
    root_variable: Some("GEMINI_PROJECT_DIR"),
    settings_files: "~/settings.json .gemini/settings.json",
    switch: |settings| {
        let is_listed = settings
            .pointer("/hooksConfig/disabled")
            .is_some_and(|names| strings_in(names).any(|name| name == "hookwall"));
        let is_off = settings.pointer("/hooksConfig/enabled").and_then(Value::as_bool).map(|is_on| !is_on);
        if is_listed { Some(("hooksConfig.disabled", true)) } else { Some(("hooksConfig.enabled", is_off?)) }
    },
    sample: |command| json!({ "tool_name": "run_shell_command", "tool_input": { "command": command } }),
    trust: Trust::InFolder(trusts_folder),
    to_do: Some("Trust the folder when Gemini CLI asks. It runs a project's hooks only in a trusted one."),
    gaps: &["an ask is a denial", "redacted output reaches the model as the tool's error"],
    ..Product::USUAL
};

/// The rule for the nearest folder above decides, and of two for one folder the one that distrusts it.
fn trusts_folder(scope: &SetupScope, home: &str) -> bool {
    let settings = setup::read_file(&paths::join(home, "settings.json"));
    if scope.is_true("GEMINI_CLI_TRUST_WORKSPACE")
        || settings.pointer("/security/folderTrust/enabled") == Some(&false.into())
    {
        return true;
    }
    let moved = scope.env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH").filter(|file| !file.is_empty()).cloned();
    let rules = setup::read_file(&moved.unwrap_or_else(|| paths::join(home, "trustedFolders.json")));
    let applying = rules.as_object().into_iter().flatten().filter_map(|(path, level)| {
        let folder = if level == "TRUST_PARENT" { Path::new(path).parent()? } else { Path::new(path) };
        let distrusts = level != "TRUST_FOLDER" && level != "TRUST_PARENT";
        Some((setup::depth_above(&scope.root, folder)?, distrusts))
    });
    applying.max().is_some_and(|(_, distrusts)| !distrusts)
}

fn entry(hook: &Hook<'_>) -> Value {
    let mut command = hook.command();
    // Only this exit code blocks, and only with a reason. A blocked stop would send the agent back for ever.
    if !cfg!(windows) && hook.guards() {
        command += &format!(" || {{ echo '{UNFINISHED}' >&2; exit 2; }}");
    }
    json!({ "hooks": [{ "type": "command", "name": "hookwall", "command": command, "timeout": hook.timeout_s() * 1000 }] })
}

/// A path as Gemini will take it: without NULs, without an `@` that no file has, and decoded like a URL.
fn resolved(path: &str, cwd: &str) -> String {
    let path = path.replace('\0', "");
    let first_name = path.split(['/', '\\']).next().unwrap_or_default();
    let path = match path.strip_prefix('@') {
        Some(rest) if !rest.is_empty() && !Path::new(cwd).join(first_name).exists() => {
            rest.trim_start_matches(['/', '\\'])
        }
        _ => path.strip_prefix("file://").unwrap_or(&path),
    };
    percent_decode_str(path).decode_utf8().map_or_else(|_| path.to_owned(), Into::into)
}

fn resolve_paths(input: &mut InputFields, cwd: &str) -> Result<(), BadInput> {
    for field in ["file_path", "path", "cwd"] {
        if let Some(Value::String(path)) = input.get_mut(field) {
            *path = resolved(path, cwd);
        }
    }
    Ok(())
}

/// Where a relative path names no file, Gemini edits whichever file below ends like it.
fn find_edited(input: &mut InputFields, cwd: &str) -> Result<(), BadInput> {
    resolve_paths(input, cwd)?;
    let creates = input.get("old_string").is_some_and(|old| old == "");
    match input.get("file_path").and_then(Value::as_str).map(Path::new) {
        Some(path) if !creates && path.is_relative() && !Path::new(cwd).join(path).exists() => {
            Err(BadInput::Vague("file_path"))
        }
        _ => Ok(()),
    }
}

fn search(input: &mut InputFields, cwd: &str) -> Result<(), BadInput> {
    let is_on = |flag| input.get(flag).is_some_and(|value| value == true);
    let (lines, ignores_case, is_literal) = (!is_on("names_only"), !is_on("case_sensitive"), is_on("fixed_strings"));
    describe_search(input, lines, ignores_case, is_literal);
    resolve_paths(input, cwd)
}

fn read_many<'a>(_: &str, input: &'a Value) -> Understood<'a> {
    let read = |name: &'a str| {
        let whole = FileSearch { path: ".", shows_lines: true, ..FileSearch::default() };
        Intent::Search(if name.contains(['*', '?', '{', '[']) {
            FileSearch { globs: vec![name], ..whole }
        } else {
            FileSearch { path: name, ..whole }
        })
    };
    Ok((ToolKind::Reader, strings_in(input.get("include").ok_or(BadInput::Missing("include"))?).map(read).collect()))
}

/// It fetches the addresses that its prompt holds.
fn fetch<'a>(_: &str, input: &'a Value) -> Understood<'a> {
    let addresses = strings_in(input).flat_map(str::split_whitespace).filter(|word| word.contains("://"));
    Ok((ToolKind::Builtin, addresses.map(Intent::Fetch).collect()))
}

fn outcome(event: &mut Value) -> Option<CallResult> {
    // Of a tool that failed, the model gets the error's message and not the content.
    if let Some(message) = take(event, "/tool_response/error/message") {
        return Some(CallResult::replaceable(message, true));
    }
    let content = take(event, "/tool_response/llmContent")?;
    let is_shell = event.get("tool_name").is_some_and(|tool| tool == "run_shell_command");
    let has_failed = is_shell && content.as_str().is_some_and(|text| text.contains("\nExit Code: "));
    Some(CallResult::replaceable(content, has_failed))
}

fn write(remark: Remark) -> Value {
    let deny = |reason| json!({ "decision": "deny", "reason": reason });
    match remark {
        Remark::Call(Answer { decision: Decision::Pass, updated_input: Some(input), context, .. }) => compact(json!({
            "hookSpecificOutput": { "hookEventName": "BeforeTool", "tool_input": input },
            "systemMessage": context,
        })),
        Remark::Nothing | Remark::Call(Answer { decision: Decision::Pass, .. }) => json!({}),
        Remark::Call(Answer { reason, .. }) => deny(reason.unwrap_or_default()),
        Remark::Output(output) => deny(as_text(output)),
        Remark::RefusePrompt(reason) | Remark::SendBack(reason) => deny(reason),
        Remark::Context(event, text) => {
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
        }
        Remark::Notice(notice) => json!({ "systemMessage": notice }),
    }
}
