//! Claude Code, as `hookwall init` sets it up.

use super::names::{HOME, ROOT_VARIABLE};
use crate::harness::adapter::Stage;
use crate::harness::setup::{Hook, LAUNCHER, Product};

pub static PRODUCT: Product = Product {
    name: "claude",
    title: "Claude Code",
    home: &HOME,
    project_file: ".claude/settings.json",
    user_file: "settings.json",
    // All that any policy has a use for, so that changing the policy needs no new set-up.
    events: &[
        ("SessionStart", Stage::Start),
        ("UserPromptSubmit", Stage::Prompt),
        ("UserPromptExpansion", Stage::Prompt),
        ("PreToolUse", Stage::BeforeCall),
        ("PreSkillShellCommand", Stage::BeforeCall),
        ("PostToolUse", Stage::AfterCall),
        ("PostToolUseFailure", Stage::AfterCall),
        ("PostToolBatch", Stage::AfterCall),
        ("PreCompact", Stage::Start),
        ("Stop", Stage::Stop),
        ("SubagentStop", Stage::Stop),
    ],
    entry: Some(entry),
    root_variable: Some(ROOT_VARIABLE),
    settings_files: "~/settings.json .claude/settings.json .claude/settings.local.json",
    gate_switch: Some(|settings, plugin| {
        Some(("enabledPlugins", !settings.get("enabledPlugins")?.get(format!("{plugin}@skills-dir"))?.as_bool()?))
    }),
    gaps: &["--bare and --safe-mode start it without hooks"],
    ..Product::USUAL
};

fn entry(hook: &Hook<'_>) -> serde_json::Value {
    hook.grouped(hook.users_command().unwrap_or_else(|| format!("node \"${ROOT_VARIABLE}/{LAUNCHER}\" claude")))
}
