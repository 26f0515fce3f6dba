//! What Claude Code calls its tools, and where it keeps its files.

use crate::model::conventions::HarnessHome;

pub const TOOLS: &[&str] = &[
    "Agent",
    "Bash",
    "Edit",
    "EnterWorktree",
    "ExitWorktree",
    "Glob",
    "Grep",
    "Monitor",
    "MultiEdit",
    "NotebookEdit",
    "PowerShell",
    "Read",
    "Skill",
    "Task",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "Workflow",
    "Write",
];

/// The SDK lists Agent as `Task`, and takes that name in a matcher.
pub const SYNONYMS: &[(&str, &str)] = &[("Task", "Agent")];

pub const ROOT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

pub const INSTRUCTION_FOLDERS: &[&str] = &["/.claude/skills", "/.claude/agents", "/.claude/commands"];
pub const POWERFUL_KEYS: &str = "hooks mcpServers permissionMode";

pub const HOME: HarnessHome = HarnessHome {
    folder: ".claude",
    variable: "CLAUDE_CONFIG_DIR",
    settings: ".claude/settings.json .claude/settings.local.json .claude/hooks .claude/skills/hookwall* .claude/plugins .mcp.json ~/.claude.json \
               /etc/claude-code managed-settings.json",
    is_for_agent,
};

/// Plans, memory and long outputs.
fn is_for_agent(path: &str, writes: bool) -> bool {
    let mut names = path.split('/');
    matches!((names.next(), names.nth(1)), (Some("plans" | "todos" | "tasks"), _) | (Some("projects"), Some("memory")))
        || (!writes && (path.contains("/tool-results/") || path.starts_with("skills/") || path.starts_with("plugins/")))
}
