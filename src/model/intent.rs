//! What a tool call asks for, in terms that belong to no harness.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rule::Rule;
pub use crate::shell::ShellKind;

/// A call as the analysis and the guards see it.
#[derive(Debug)]
pub struct ToolCall<'a> {
    /// As the harness gives it.
    pub name: &'a str,
    /// The name by which a policy knows the tool: its own, unless it stands for a standard one.
    pub standard_name: &'a str,
    pub input: &'a Value,
    pub cwd: &'a str,
    pub kind: ToolKind<'a>,
    /// In the order in which they are carried out.
    pub intents: Vec<Intent<'a>>,
}

/// What a tool is for. Guards test this, never a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind<'a> {
    Shell,
    /// Reads, lists or searches files, and sends its input nowhere.
    Reader,
    /// Changes files, and sends its input nowhere.
    Editor,
    /// Starts other agents, of this type if it names one.
    Delegate(Option<&'a str>),
    /// Tells the model of other tools, which could not be used without it.
    Discovery,
    /// Any other of the harness's own.
    Builtin,
    /// A tool of the host's or of a server, which may do anything.
    Custom,
}

#[derive(Debug)]
pub enum Intent<'a> {
    /// Intents that start from another folder.
    Within(&'a str, Vec<Self>),
    Script(ShellKind, Cow<'a, str>),
    /// A program and its arguments, with no shell between.
    Argv(Vec<Cow<'a, str>>),
    Read(&'a str),
    List(&'a str),
    /// Lists the paths that match a glob.
    Glob(&'a str),
    Search(FileSearch<'a>),
    /// With all that the file will hold, if that is known.
    Write {
        path: &'a str,
        content: Option<&'a str>,
    },
    Edit {
        path: &'a str,
        replacements: Vec<Replacement<'a>>,
    },
    Delete(&'a str),
    /// A unified diff, or one that starts with `*** Begin Patch`.
    Patch(&'a str),
    Fetch(&'a str),
    Sql(&'a str),
    /// Removes the linked worktree that the call is made in, with its branch, whatever they hold.
    DropWorktree,
    /// Something that cannot be undone, named by the rule that covers it.
    Operation(Rule),
    /// What the names of a tool and its argument suggest.
    Guess(Box<Self>),
}

/// A search through files, with ripgrep's syntax and habits.
#[derive(Debug, Default)]
pub struct FileSearch<'a> {
    pub pattern: &'a str,
    pub path: &'a str,
    pub globs: Vec<&'a str>,
    pub file_type: Option<&'a str>,
    pub ignores_case: bool,
    pub multiline: bool,
    /// Whether it returns the lines, and not only names or counts.
    pub shows_lines: bool,
    /// How many lines it returns on either side of each, if that is known.
    pub context: Option<usize>,
}

/// One change that an edit makes to a file's text.
#[derive(Clone, Copy, Debug)]
pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub everywhere: bool,
}

/// What one of a tool's arguments is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// Shell text that the tool runs.
    Command,
    /// A program and its arguments, as a list. Beside a `command`, the arguments to that.
    Argv,
    /// The folder that the tool's other arguments start from.
    Cwd,
    /// A path whose content the tool returns.
    Read,
    /// A path of which the tool returns only names or metadata.
    List,
    /// A path that the tool changes.
    Write,
    /// A path that the tool deletes, with all under it.
    Delete,
    /// A patch that the tool applies: a unified diff, or one that starts with `*** Begin Patch`.
    Patch,
    /// A URL or host that the tool connects to.
    Url,
    /// SQL that the tool runs.
    Sql,
    /// Plain data, whatever the argument's name suggests.
    Text,
}

impl ToolCall<'_> {
    /// The shell text that effects' spans point into.
    pub fn script(&self) -> Option<&str> {
        let mut scripts = self.all_intents().into_iter().filter_map(|intent| match intent {
            Intent::Script(_, text) => Some(text),
            _ => None,
        });
        match (scripts.next(), scripts.next()) {
            (Some(Cow::Borrowed(only)), None) => Some(only),
            _ => None,
        }
    }

    /// With those inside others.
    pub fn all_intents(&self) -> Vec<&Intent<'_>> {
        let (mut all, mut pending) = (Vec::new(), self.intents.iter().rev().collect::<Vec<_>>());
        while let Some(intent) = pending.pop() {
            match intent {
                Intent::Within(_, inner) => pending.extend(inner.iter().rev()),
                Intent::Guess(inner) => pending.push(inner),
                _ => all.push(intent),
            }
        }
        all
    }
}
