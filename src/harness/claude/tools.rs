//! What the input of each built-in tool means.

use serde_json::Value;

use super::names::TOOLS;
use crate::engine::BadInput;
use crate::harness::declared;
use crate::model::intent::{FileSearch, Intent, Replacement, ShellKind, ToolKind};
use crate::model::rule::Rule;
use crate::policy::options::ToolOptions;

pub fn decode<'a>(
    tool: &str,
    input: &'a Value,
    options: &ToolOptions,
) -> Result<(ToolKind<'a>, Vec<Intent<'a>>), BadInput> {
    let input = ToolInput(input);
    let script = |shell, text: &'a str| Intent::Script(shell, text.into());
    Ok(match tool {
        "Monitor" if input.0.get("ws").is_some_and(|socket| !socket.is_null()) => {
            let url = input.0.pointer("/ws/url").and_then(Value::as_str).ok_or(BadInput::NotText("ws.url"))?;
            let command = input.optional("command")?.map(|command| script(ShellKind::Bash, command));
            (ToolKind::Shell, [Intent::Fetch(url)].into_iter().chain(command).collect())
        }
        "Bash" | "Monitor" => (ToolKind::Shell, vec![script(ShellKind::Bash, input.required("command")?)]),
        "PowerShell" => (ToolKind::Shell, vec![script(ShellKind::PowerShell, input.required("command")?)]),
        "Read" => (ToolKind::Reader, vec![Intent::Read(input.required("file_path")?)]),
        "Grep" => (ToolKind::Reader, vec![Intent::Search(input.search()?)]),
        "Glob" => {
            let glob = Intent::Glob(input.required("pattern")?);
            (ToolKind::Reader, vec![Intent::Within(input.optional("path")?.unwrap_or("."), vec![glob])])
        }
        "Write" => {
            let (path, content) = (input.required("file_path")?, input.text("content"));
            (ToolKind::Editor, vec![Intent::Write { path, content }])
        }
        "Edit" | "MultiEdit" => (ToolKind::Editor, vec![input.edit()?]),
        "NotebookEdit" => {
            (ToolKind::Editor, vec![Intent::Write { path: input.required("notebook_path")?, content: None }])
        }
        "WebFetch" => (ToolKind::Builtin, vec![Intent::Fetch(input.required("url")?)]),
        "Workflow" => (ToolKind::Delegate(None), input.optional("scriptPath")?.map(Intent::Read).into_iter().collect()),
        "EnterWorktree" => (ToolKind::Builtin, input.optional("path")?.map(Intent::List).into_iter().collect()),
        "ExitWorktree" if input.is_on("discard_changes") => {
            let removes = input.text("action") == Some("remove");
            (ToolKind::Builtin, vec![if removes { Intent::DropWorktree } else { Intent::Operation(Rule::GitDiscard) }])
        }
        _ => {
            let kind = match tool {
                "Agent" => ToolKind::Delegate(Some(input.text("subagent_type").unwrap_or("general-purpose"))),
                "ToolSearch" => ToolKind::Discovery,
                _ if TOOLS.contains(&tool) || !tool.starts_with("mcp__") => ToolKind::Builtin,
                _ => ToolKind::Custom,
            };
            (kind, declared::intents(tool, input.0, options))
        }
    })
}

/// Only the fields that are needed are read, so that a call is not refused for one that a later SDK changes.
#[derive(Clone, Copy)]
struct ToolInput<'a>(&'a Value);

impl<'a> ToolInput<'a> {
    fn text(self, field: &str) -> Option<&'a str> {
        self.0.get(field)?.as_str()
    }

    fn optional(self, field: &'static str) -> Result<Option<&'a str>, BadInput> {
        match self.0.get(field) {
            None | Some(Value::Null) => Ok(None),
            Some(value) => value.as_str().map(Some).ok_or(BadInput::NotText(field)),
        }
    }

    fn required(self, field: &'static str) -> Result<&'a str, BadInput> {
        self.optional(field)?.ok_or(BadInput::Missing(field))
    }

    fn is_on(self, flag: &str) -> bool {
        self.0.get(flag).is_some_and(|value| value != false)
    }

    fn edit(self) -> Result<Intent<'a>, BadInput> {
        let edits = self.0.get("edits").and_then(Value::as_array).map_or(std::slice::from_ref(self.0), Vec::as_slice);
        let replacement = |edit: Self| {
            let (old, new) = (edit.text("old_string")?, edit.text("new_string")?);
            Some(Replacement { old, new, everywhere: edit.is_on("replace_all") })
        };
        let path = self.required("file_path")?;
        Ok(match edits.iter().map(ToolInput).map(replacement).collect() {
            Some(replacements) => Intent::Edit { path, replacements },
            None => Intent::Write { path, content: None },
        })
    }

    fn search(self) -> Result<FileSearch<'a>, BadInput> {
        // The tool splits its globs at blanks, and at commas unless they are inside braces.
        let globs = self.optional("glob")?.unwrap_or_default().split_whitespace();
        Ok(FileSearch {
            path: self.optional("path")?.unwrap_or("."),
            pattern: self.required("pattern")?,
            globs: globs.flat_map(|glob| glob.split(move |next| next == ',' && !glob.contains('{'))).collect(),
            file_type: self.optional("type")?,
            ignores_case: self.is_on("-i"),
            multiline: self.is_on("multiline"),
            shows_lines: self.optional("output_mode")? == Some("content"),
            context: ["-A", "-B", "-C", "context"]
                .into_iter()
                .filter_map(|option| self.0.get(option))
                .try_fold(0, |most, lines| Some(usize::try_from(lines.as_u64()?).ok()?.max(most))),
        })
    }
}
