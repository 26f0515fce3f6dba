//! What each tool's input means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::walker::Walker;
use crate::code::{self, Dialect};
use crate::git::Repository;
use crate::model::effect::{Action, Change, Exposure, Site, Target};
use crate::model::hosts;
use crate::model::rule::Rule;
use crate::paths::{self, Kind, Location, Search};
use crate::programs;
use crate::shell::{self, Span};
use crate::workspace::Trace;

pub const MAX_COMMAND_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct ToolCall<'a> {
    pub name: &'a str,
    pub input: &'a Value,
    pub cwd: &'a str,
}

/// What one of a tool's arguments is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// Shell text that the tool runs.
    Command,
    /// A path whose content the tool returns.
    Read,
    /// A path of which the tool returns only names or metadata.
    List,
    /// A path that the tool changes.
    Write,
    /// A path that the tool deletes, with all under it.
    Delete,
    /// A URL or host that the tool connects to.
    Url,
    /// SQL that the tool runs.
    Sql,
    /// Plain data, whatever the argument's name suggests.
    Text,
}

/// What the host has said about its tools.
#[derive(Clone, Copy, Debug)]
pub struct Toolbox<'a> {
    /// Built-in tools, by the names that they arrive under.
    pub aliases: &'a BTreeMap<String, String>,
    /// The meanings of arguments, by tool and then by argument.
    pub arguments: &'a BTreeMap<String, BTreeMap<String, Meaning>>,
}

impl Toolbox<'_> {
    pub fn built_in<'n>(&'n self, name: &'n str) -> &'n str {
        self.aliases.get(name).map_or(name, |built_in| built_in)
    }
}

/// Adds the call's effects to `trace`. The error says what is wrong with an input that cannot be judged.
pub fn analyse<'a>(call: ToolCall<'_>, toolbox: Toolbox<'_>, mut trace: Trace<'a>) -> Result<Trace<'a>, String> {
    let root = &trace.workspace.root;
    let cwd =
        if call.cwd == root.written { root.clone() } else { trace.disk.locate(root, call.cwd, paths::Follow::All) };
    trace.entered_worktree = entered_worktree(&trace, &cwd);
    let mut tool = Tool { walker: Walker::new(trace, cwd.clone()), cwd, call };
    tool.run(toolbox)?;
    crate::loss::assess(&mut tool.walker.trace);
    Ok(tool.walker.trace)
}

/// The SDK resets a `cd` that leaves the project, so a call starts outside it only in a worktree that it has entered.
fn entered_worktree(trace: &Trace<'_>, cwd: &Location) -> Option<String> {
    if trace.workspace.is_in_roots(&cwd.real) {
        return None;
    }
    Repository::holding(&cwd.real, &trace.disk).filter(Repository::is_linked).map(|linked| linked.top.to_owned())
}

struct Tool<'a, 'c> {
    walker: Walker<'a>,
    cwd: Location,
    call: ToolCall<'c>,
}

impl<'c> Tool<'_, 'c> {
    fn run(&mut self, toolbox: Toolbox<'_>) -> Result<(), String> {
        let input = self.call.input;
        match toolbox.built_in(self.call.name) {
            "Monitor" if input.get("ws").is_some_and(|socket| !socket.is_null()) => {
                self.mean(
                    Meaning::Url,
                    input.pointer("/ws/url").and_then(Value::as_str).ok_or("tool_input.ws.url must be a string")?,
                );
                self.optional("command")?.into_iter().for_each(|command| self.mean(Meaning::Command, command));
            }
            "Bash" | "Monitor" => self.mean(Meaning::Command, self.required("command")?),
            "PowerShell" => self.record(Action::Operation(Rule::UnknownPowerShell, Site::Local)),
            "Read" => self.mean(Meaning::Read, self.required("file_path")?),
            "Write" | "Edit" | "MultiEdit" => self.mean(Meaning::Write, self.required("file_path")?),
            "NotebookEdit" => self.mean(Meaning::Write, self.required("notebook_path")?),
            "Grep" => self.grep()?,
            "Glob" => self.glob()?,
            "WebFetch" => self.mean(Meaning::Url, self.required("url")?),
            "Workflow" => self.optional("scriptPath")?.into_iter().for_each(|path| self.mean(Meaning::Read, path)),
            "EnterWorktree" => self.optional("path")?.into_iter().for_each(|path| self.mean(Meaning::List, path)),
            "ExitWorktree" if input.get("discard_changes").is_some_and(|discards| discards != false) => {
                self.record(Action::Operation(Rule::GitDiscard, Site::Local));
            }
            name => self.other(name, toolbox.arguments.get(name), "", input),
        }
        Ok(())
    }

    fn optional(&self, field: &str) -> Result<Option<&'c str>, String> {
        match self.call.input.get(field) {
            None | Some(Value::Null) => Ok(None),
            Some(value) => value.as_str().map(Some).ok_or_else(|| format!("tool_input.{field} must be a string")),
        }
    }

    fn required(&self, field: &str) -> Result<&'c str, String> {
        self.optional(field)?.ok_or_else(|| format!("tool_input.{field} is missing"))
    }

    fn record(&mut self, action: Action) {
        self.walker.trace.record(action, Span::default());
    }

    fn target(&self, path: &str) -> Target {
        let trace = &self.walker.trace;
        let path = hosts::file_path_of(path).unwrap_or_else(|| path.to_owned());
        Target::here(trace.workspace.locate_from(&self.cwd, &path, &trace.disk))
    }

    fn show(&mut self, target: Target) {
        let content = self.walker.trace.read(target, Span::default());
        self.walker.trace.expose(&content, Exposure::Shown);
    }

    fn mean(&mut self, meaning: Meaning, text: &str) {
        match meaning {
            Meaning::Command => self.command(text),
            Meaning::Read => self.show(self.target(text)),
            Meaning::Url if hosts::file_path_of(text).is_some() => self.show(self.target(text)),
            Meaning::List => self.walker.trace.list(self.target(text), Span::default()),
            Meaning::Write => self.walker.trace.write(self.target(text), Change::Content, Kind::File, Span::default()),
            Meaning::Delete => self.walker.trace.delete(self.target(text).with_trees(), Span::default()),
            Meaning::Url => self.record(Action::Connect(hosts::host_of(text))),
            Meaning::Sql if self.walker.trace.disk.budget.spend(text.len() / 8) => {
                for loss in code::losses(Dialect::Sql, text) {
                    self.record(Action::Operation(programs::rule_for(loss), Site::Remote));
                }
            }
            Meaning::Sql | Meaning::Text => {}
        }
    }

    fn command(&mut self, command: &str) {
        if command.len() > MAX_COMMAND_BYTES {
            return self.walker.unknown(Rule::UnknownLimit, "a command of more than 4 MiB", Span::default());
        }
        if self.walker.trace.disk.budget.spend(command.len() / 16) {
            let script = shell::parse(command);
            self.walker.subshell(|walker| walker.script(&script));
        }
    }

    fn grep(&mut self) -> Result<(), String> {
        let (input, typed) = (self.call.input, self.optional("path")?.unwrap_or("."));
        let is_on = |flag: &str| input.get(flag).is_some_and(|value| value != false);
        let search = Search {
            patterns: vec![self.required("pattern")?.to_owned()],
            ignores_case: is_on("-i"),
            multiline: is_on("multiline"),
            ..Search::default()
        };
        // The tool splits its globs at blanks, and at commas unless they are inside braces.
        let globs = self.optional("glob")?.unwrap_or_default().split_whitespace();
        let globs = globs.flat_map(|glob| glob.split(move |next| next == ',' && !glob.contains('{')));
        let mut selection = programs::ripgrep_selection(
            globs.map(|glob| (glob, false)),
            self.optional("type")?.into_iter().map(str::to_owned).collect(),
        );
        (selection.hidden, selection.search, selection.exclusion) = (true, Some(search), "the glob !{}");
        let target = self.target(typed).selecting(selection);
        match self.optional("output_mode")? {
            Some("content") => self.show(target),
            _ => _ = self.walker.trace.read(target, Span::default()),
        }
        Ok(())
    }

    fn glob(&mut self) -> Result<(), String> {
        let pattern = self.required("pattern")?;
        let magic = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let fixed = pattern
            .get(..magic)
            .and_then(|start| start.rfind('/'))
            .and_then(|slash| pattern.get(..=slash))
            .unwrap_or(".");
        self.cwd = self.target(self.optional("path")?.unwrap_or(".")).location;
        self.mean(Meaning::List, fixed);
        if pattern.contains("..") {
            // `*/../..` climbs too.
            let folded = paths::Style::HOST.fold(&self.cwd.real, pattern);
            self.mean(Meaning::List, folded.split(['*', '?', '[', '{']).next().unwrap_or_default());
        }
        Ok(())
    }

    /// An MCP tool or another that is not built in: what the host declared, else what the names suggest.
    fn other(&mut self, tool: &str, declared: Option<&BTreeMap<String, Meaning>>, field: &str, value: &Value) {
        match value {
            _ if !self.walker.trace.disk.budget.spend(1) => {}
            Value::Object(fields) => fields.iter().for_each(|(field, value)| self.other(tool, declared, field, value)),
            Value::Array(items) => items.iter().for_each(|item| self.other(tool, declared, field, item)),
            Value::String(text) => match declared.and_then(|declared| declared.get(field)) {
                Some(&meaning) => self.mean(meaning, text),
                None => {
                    let (meaning, is_guess) = super::mcp::meaning_of(tool, field, text);
                    self.walker.trace.setting.guessed = is_guess;
                    self.mean(meaning, text);
                    self.walker.trace.setting.guessed = false;
                }
            },
            _ => {}
        }
    }
}
