//! A harness's tools in Claude's terms, so that one policy serves all: its rules see Claude's names and fields.

use serde_json::{Map, Value};

use crate::engine::{Abilities, BadInput, Harness};
use crate::harness::claude;
use crate::model::intent::{Intent, ToolCall, ToolKind};
use crate::model::patch::is_patch;
use crate::policy::options::ToolOptions;
use crate::support::names::lists;

/// For a tool that runs the system's usual shell.
pub const HOST_SHELL: &str = if cfg!(windows) { "PowerShell" } else { "Bash" };

/// The fields that change a standard tool's meaning. A model could add one that its own tool ignores, so each counts
/// only where the tool's entry gives it.
const MEANINGFUL: &str = "command cwd file_path content old_string new_string replace_all edits pattern path glob type \
                          -i multiline output_mode url subagent_type patch";

pub type InputFields = Map<String, Value>;
pub type Understood<'a> = Result<(ToolKind<'a>, Vec<Intent<'a>>), BadInput>;
type Adjust = fn(&mut InputFields, &str) -> Result<(), BadInput>;
type Interpret = for<'a> fn(&str, &'a Value) -> Understood<'a>;

#[derive(Clone, Copy)]
pub struct ToolEntry {
    names: &'static str,
    standard: &'static str,
    fields: &'static str,
    adjust: Option<Adjust>,
    interpret: Option<Interpret>,
}

/// `fields` lists those that the tool honours, each as `own=standard` or under the one name. Beside Claude's there are
/// `cwd`, for the folder that the tool starts in, and `patch`.
pub const fn tool(names: &'static str, standard: &'static str, fields: &'static str) -> ToolEntry {
    ToolEntry { names, standard, fields, adjust: None, interpret: None }
}

impl ToolEntry {
    /// Does to the standard input what the harness will do after the hook, from this folder.
    pub const fn adjusted(self, adjust: Adjust) -> Self {
        Self { adjust: Some(adjust), ..self }
    }

    /// For a tool that does something other than its standard one.
    pub const fn meaning(self, interpret: Interpret) -> Self {
        Self { interpret: Some(interpret), ..self }
    }

    /// A tool that applies the patch in this field. A policy knows it as `Edit`.
    pub const fn patch(names: &'static str, field: &'static str) -> Self {
        tool(names, "Edit", field)
            .meaning(|_, input| Ok((ToolKind::Editor, vec![Intent::Patch(text_in(input, "patch")?)])))
    }

    fn renames(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.fields.split_ascii_whitespace().map(|field| field.split_once('=').unwrap_or((field, field)))
    }
}

/// A free-form tool, whose whole input is the patch.
static BARE_PATCH: ToolEntry = ToolEntry::patch("", "");

pub fn text_in<'a>(input: &'a Value, field: &'static str) -> Result<&'a str, BadInput> {
    input.get(field).ok_or(BadInput::Missing(field))?.as_str().ok_or(BadInput::NotText(field))
}

/// One call's tool, between its harness and the engine.
#[derive(Clone)]
pub struct Translation {
    listed: Option<&'static ToolEntry>,
    /// Claude's name for a server's tool, where the event tells its parts.
    server_tool: Option<String>,
    pub asks: bool,
}

impl Translation {
    pub fn new(tools: &'static [ToolEntry], name: &str, input: &Value, event: &Value) -> Self {
        let part = |name| event.get("mcp_context")?.get(name)?.as_str();
        let server_tool =
            part("server_name").zip(part("tool_name")).map(|(server, tool)| format!("mcp__{server}__{tool}"));
        let listed = match input {
            Value::String(text) if is_patch(text) => Some(&BARE_PATCH),
            _ => tools.iter().find(|tool| lists(tool.names, name)),
        };
        Self { listed, server_tool, asks: false }
    }

    pub fn is_listed(&self) -> bool {
        self.listed.is_some()
    }

    pub fn to_standard(&self, own: &Value, cwd: &str) -> Result<Value, BadInput> {
        let Some(tool) = self.listed else { return Ok(own.clone()) };
        let Value::Object(own) = own else { return Ok(serde_json::json!({ "patch": own })) };
        let is_renamed = |field: &str| tool.renames().any(|(from, _)| from == field);
        let others = own.iter().filter(|(field, _)| !lists(MEANINGFUL, field) && !is_renamed(field));
        let mut standard: InputFields = others.map(|(field, value)| (field.clone(), value.clone())).collect();
        for (from, to) in tool.renames() {
            standard.extend(own.get(from).filter(|value| !value.is_null()).map(|value| (to.to_owned(), value.clone())));
        }
        if let Some(adjust) = tool.adjust {
            adjust(&mut standard, cwd)?;
        }
        Ok(standard.into())
    }

    /// The harness's own input, with the changes that a rule has made from `standard` to `updated`.
    pub fn to_own(&self, own: Value, standard: &Value, mut updated: Value) -> Value {
        let (Some(tool), Some(changes)) = (self.listed, updated.as_object_mut()) else { return updated };
        let Value::Object(mut own) = own else { return changes.remove("patch").unwrap_or_default() };
        for (field, value) in std::mem::take(changes) {
            if standard.get(&field) != Some(&value) {
                let names = || tool.renames().filter(|(_, to)| *to == field).map(|(from, _)| from);
                let name = names().find(|name| own.contains_key(*name)).or_else(|| names().next());
                own.insert(name.map_or_else(|| field.clone(), str::to_owned), value);
            }
        }
        own.into()
    }
}

impl Harness for Translation {
    fn abilities(&self) -> Abilities {
        Abilities { ask: self.asks, rewrite_input: true, defer: false }
    }

    fn decode<'a>(
        &'a self,
        name: &'a str,
        input: &'a Value,
        cwd: &'a str,
        declared: &'a ToolOptions,
    ) -> Result<ToolCall<'a>, BadInput> {
        let Some(tool) = self.listed else {
            let standard_name = self.server_tool.as_deref().unwrap_or(name);
            let described = if declared.arguments.contains_key(name) { name } else { standard_name };
            let intents = crate::harness::declared::intents(described, input, declared);
            return Ok(ToolCall { name, standard_name, input, cwd, kind: ToolKind::Custom, intents });
        };
        let (kind, mut intents) = match tool.interpret {
            Some(interpret) => interpret(tool.standard, input)?,
            None => claude::tools::decode(tool.standard, input, declared)?,
        };
        if input.get("cwd").is_some_and(|folder| folder != "") {
            intents = vec![Intent::Within(text_in(input, "cwd")?, intents)];
        }
        Ok(ToolCall { name, standard_name: tool.standard, input, cwd, kind, intents })
    }
}

/// Says in the fields of Claude's `Grep` how another harness's search behaves.
pub fn describe_search(input: &mut InputFields, shows_lines: bool, ignores_case: bool, is_literal: bool) {
    input.insert("output_mode".into(), if shows_lines { "content" } else { "files_with_matches" }.into());
    input.insert("-i".into(), ignores_case.into());
    if let Some(Value::String(pattern)) = input.get_mut("pattern").filter(|_| is_literal) {
        *pattern = regex::escape(pattern);
    }
}
