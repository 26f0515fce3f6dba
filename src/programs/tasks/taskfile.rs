//! Task (taskfile.dev): the commands that its tasks would run, with their variables and dependencies.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::project::{Project, TaskLine};
use crate::manifests::Yaml;
use crate::model::effect::Target;
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;
use crate::support::budget::Cost;

const FILES: &str = "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml";
const ONLY_TELLS: &str =
    "-n -l -a -i -h --dry --list --list-all --init --help --status --summary --version --completion";

type TaskValues = BTreeMap<String, Text>;

pub fn run(call: &mut Call<'_, '_>) {
    if call.has(ONLY_TELLS) {
        return;
    }
    let (arguments, mut words) = (call.take_passed_on(), call.take_operands());
    let setting = |word: &Text| word.as_setting().map(|(name, value)| (name.to_owned(), word.with(value)));
    let mut given: TaskValues = words.iter().filter_map(setting).collect();
    given.insert("CLI_ARGS".into(), Text::join(&arguments.iter().map(Text::quoted).collect::<Vec<_>>(), " "));
    words.retain(|word| word.as_setting().is_none());
    words.extend(words.is_empty().then(|| "default".into()));
    let (named, mut project) = (call.arguments.value("-t --taskfile"), Project::new(call));
    let start = project.start.clone();
    let path = match named {
        Some(named) => file_at(&project, &start, &named),
        None => paths::ancestors(&start).find_map(|folder| project.first_in(folder, FILES)),
    };
    let Some(path) = path else { return };
    let root = paths::parent(&path).unwrap_or_default();
    given.extend([("ROOT_DIR".into(), root.into()), ("USER_WORKING_DIR".into(), start.into())]);
    project.run_plan(|project, _| {
        let mut run = TaskRun { project, given: &given, lines: Vec::new(), done: BTreeSet::new(), trail: Vec::new() };
        if let Some(file) = run.open(&path, root.to_owned(), given.clone()) {
            words.iter().for_each(|name| run.call(&[&file], name, &TaskValues::new()));
        }
        run.lines
    });
    call.print(Text::unknown());
}

fn file_at(project: &Project<'_, '_, '_>, folder: &str, path: &str) -> Option<String> {
    let found = project.locate(folder, path);
    if found.kind == Kind::Folder { project.first_in(&found.real, FILES) } else { Some(found.real) }
}

/// A list, or one item in its place.
fn items(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

fn fields<'v>(value: &'v Value, section: &str) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    value.get(section).and_then(Value::as_object).into_iter().flatten()
}

struct OpenTaskfile {
    yaml: Arc<Yaml>,
    home: String,
    /// Where its tasks run.
    folder: String,
    values: TaskValues,
    env: TaskValues,
}

struct TaskRun<'p, 'c, 's, 'a> {
    project: &'p mut Project<'c, 's, 'a>,
    /// What the command line sets, which wins over a file's own variables.
    given: &'p TaskValues,
    lines: Vec<TaskLine>,
    done: BTreeSet<String>,
    trail: Vec<String>,
}

impl TaskRun<'_, '_, '_, '_> {
    fn open(&mut self, path: &str, folder: String, mut values: TaskValues) -> Option<OpenTaskfile> {
        let (yaml, home) = (self.project.load::<Yaml>(path)?, paths::parent(path)?.to_owned());
        let Some(top) = &yaml.0 else {
            self.project.note_unread("a Taskfile that does not parse");
            return None;
        };
        values.insert("TASKFILE_DIR".into(), home.as_str().into());
        self.load_dotenv(top, &folder);
        let env = self.define(top, "env", &folder, &mut values);
        self.define(top, "vars", &folder, &mut values);
        values.extend(self.copy(self.given));
        Some(OpenTaskfile { yaml, home, folder, values, env })
    }

    fn copy(&self, values: &TaskValues) -> TaskValues {
        let is_paid = values.iter().all(|(name, value)| self.project.pay_for_text(name.len() + value.len()));
        if is_paid { values.clone() } else { TaskValues::new() }
    }

    fn load_dotenv(&mut self, holder: &Value, folder: &str) {
        for name in items(holder.get("dotenv")).iter().filter_map(Value::as_str) {
            let (file, span) = (self.project.locate(folder, name), self.project.call.span);
            self.project.call.trace().read(Target::here(file), span);
        }
    }

    /// Adds a section of variables to `values`, and returns them.
    fn define(&mut self, holder: &Value, section: &str, folder: &str, values: &mut TaskValues) -> TaskValues {
        let mut defined = TaskValues::new();
        for (name, definition) in fields(holder, section) {
            let value = match definition.get("sh").and_then(Value::as_str) {
                Some(written) => {
                    let command = self.render(written, values);
                    self.project.output_of(command, written, folder)
                }
                None => {
                    let render =
                        |item: &Value| item.as_str().map_or_else(Text::unknown, |text| self.render(text, values));
                    Text::join(&items(Some(definition)).iter().map(render).collect::<Vec<_>>(), " ")
                }
            };
            values.insert(name.clone(), value.clone());
            defined.insert(name.clone(), value);
        }
        defined
    }

    /// Runs the task of this name in the last of `files`, which the others include in turn.
    fn call(&mut self, files: &[&OpenTaskfile], name: &str, passed: &TaskValues) {
        let (files, name) =
            name.strip_prefix(':').map_or((files, name), |name| (files.get(..1).unwrap_or(files), name));
        let Some((file, top)) = files.last().and_then(|file| Some((file, file.yaml.0.as_ref()?))) else { return };
        let id = passed.values().fold(format!("{} {name}", file.home), |id, value| id + " " + value);
        if !self.done.insert(id) || !self.project.enter() {
            return;
        }
        let is_called = |key: &str, entry: &Value, name: &str| {
            key == name || items(entry.get("aliases")).iter().any(|alias| alias == name)
        };
        self.project.pay(Cost::Comparison, fields(top, "tasks").count());
        if let Some((name, task)) = fields(top, "tasks").find(|(key, task)| is_called(key, task, name)) {
            self.trail.push(name.clone());
            self.run_task(files, file, task, passed);
            self.trail.pop();
        } else {
            let (space, inner) = name.split_once(':').unwrap_or((name, "default"));
            for (key, entry) in fields(top, "includes") {
                let is_flat = entry.get("flatten").is_some_and(|flatten| flatten == "true");
                if let Some(included) =
                    (is_flat || is_called(key, entry, space)).then(|| self.include(file, entry)).flatten()
                {
                    self.call(&[files, &[&included]].concat(), if is_flat { name } else { inner }, passed);
                }
            }
        }
        self.project.leave();
    }

    fn include(&mut self, outer: &OpenTaskfile, entry: &Value) -> Option<OpenTaskfile> {
        let mut values = self.copy(&outer.values);
        self.define(entry, "vars", &outer.folder, &mut values);
        let named = self.render(entry.get("taskfile").unwrap_or(entry).as_str()?, &values);
        let (path, folder) =
            (file_at(self.project, &outer.home, &named)?, self.folder_of(entry, &outer.folder, &values));
        self.open(&path, folder, values)
    }

    fn folder_of(&mut self, holder: &Value, outer: &str, values: &TaskValues) -> String {
        let named = self.render(holder.get("dir").and_then(Value::as_str).unwrap_or("."), values);
        self.project.locate(outer, &named).real
    }

    fn run_task(&mut self, files: &[&OpenTaskfile], file: &OpenTaskfile, task: &Value, passed: &TaskValues) {
        let (mut values, mut env) = (self.copy(&file.values), self.copy(&file.env));
        values.extend(passed.clone());
        self.load_dotenv(task, &file.folder);
        self.define(task, "vars", &file.folder, &mut values);
        let folder = self.folder_of(task, &file.folder, &values);
        let mut with_env = self.copy(&values);
        env.extend(self.define(task, "env", &folder, &mut with_env));
        let like =
            TaskLine { folder, env: env.into_iter().collect(), tasks: self.trail.clone(), ..TaskLine::default() };
        let own = if task.is_object() { &[] } else { items(Some(task)) };
        let sections = ["deps", "preconditions", "status", "cmds", "cmd"].into_iter();
        let listed =
            sections.flat_map(|section| items(task.get(section)).iter().map(move |step| (step, section == "deps")));
        for (step, is_dependency) in listed.chain(own.iter().map(|step| (step, false))) {
            let step = step.get("defer").unwrap_or(step);
            for item in self.repetitions(step, &values) {
                if !self.project.pay(Cost::Word, 1) {
                    return;
                }
                let alias = step.pointer("/for/as").and_then(Value::as_str).unwrap_or("ITEM");
                values.insert(alias.to_owned(), item);
                let (called, command) =
                    (step.get("task").or(is_dependency.then_some(step)), step.get("cmd").or(step.get("sh")));
                let Some(text) = called.or(command).unwrap_or(step).as_str() else { continue };
                let text = self.render(text, &values);
                if called.is_some() {
                    let mut inner = self.copy(&values);
                    let passed = self.define(step, "vars", &like.folder, &mut inner);
                    self.call(files, &text, &passed);
                } else {
                    self.lines.extend(self.project.line_like(&like, text));
                }
            }
        }
    }

    /// The items of a step's `for`. A step without one runs once.
    fn repetitions(&mut self, step: &Value, values: &TaskValues) -> Vec<Text> {
        if let Some(list) = step.pointer("/for/var").and_then(|name| values.get(name.as_str()?)) {
            return list
                .split_whitespace()
                .take_while(|item| self.project.pay_for_text(item.len()))
                .map(|item| list.with(item))
                .collect();
        }
        match step.get("for").and_then(Value::as_array) {
            Some(listed) => listed.iter().filter_map(Value::as_str).map(|item| self.render(item, values)).collect(),
            None => vec![Text::unknown()],
        }
    }

    /// Fills in a Go template, as far as it has only variables, defaults and conditions.
    fn render(&mut self, template: &str, values: &TaskValues) -> Text {
        if !self.project.pay_for_text(template.len()) {
            return Text::unknown();
        }
        let (mut rendered, mut rest) = (Text::default(), template);
        // For each open `if`, whether this arm is taken and whether any has been.
        let mut arms = Vec::<(bool, bool)>::new();
        loop {
            let (before, after) = rest.split_once("{{").unwrap_or((rest, ""));
            let is_taken = arms.iter().all(|(is_taken, _)| *is_taken);
            rendered.known.push_str(if is_taken { before } else { "" });
            let Some((action, after)) = after.split_once("}}") else { return rendered };
            let action = action.trim_matches([' ', '-', '\n']);
            match action.split_once(' ').unwrap_or((action, "")) {
                ("if" | "with" | "range", condition) => arms.push([self.holds(condition, values); 2].into()),
                ("else", condition) => {
                    let was_taken = arms.pop().is_some_and(|(_, was_taken)| was_taken);
                    let holds = !was_taken
                        && condition.strip_prefix("if ").is_none_or(|condition| self.holds(condition, values));
                    arms.push((holds, holds || was_taken));
                }
                ("end", _) => _ = arms.pop(),
                _ if is_taken && !action.starts_with("/*") => rendered.append(&self.value_of(action, values)),
                _ => {}
            }
            if !self.project.pay(Cost::CopiedByte, rendered.len()) || arms.len() > crate::shell::MAX_NESTING {
                return Text::unknown();
            }
            rest = after;
        }
    }

    fn holds(&mut self, condition: &str, values: &TaskValues) -> bool {
        let value = self.value_of(condition, values);
        if value.is_known() { !value.is_empty() } else { self.project.guess(condition) }
    }

    fn value_of(&mut self, action: &str, values: &TaskValues) -> Text {
        let mut operand = |word: &str| match word.trim().strip_prefix('.') {
            Some(name) if crate::shell::is_name(name) => match values
                .get(name)
                .cloned()
                .or_else(|| self.project.variable(name))
            {
                Some(value) => value,
                None if crate::secrets::values::is_secret_name(name) => self.project.unset_variable(name),
                None if name.starts_with("TASK") || name.starts_with("CLI_") || lists("MATCH KEY EXIT_CODE", name) => {
                    Text::unknown()
                }
                None if self.project.call.trace().has_loaded_dotenv => Text::unknown(),
                None => Text::default(),
            },
            _ if word.trim() == "exeExt" => std::env::consts::EXE_SUFFIX.into(),
            _ => word
                .trim()
                .strip_prefix('"')
                .and_then(|text| text.strip_suffix('"'))
                .map_or_else(Text::unknown, Text::from),
        };
        let defaulted = action
            .split_once("| default ")
            .or_else(|| action.strip_prefix("default ")?.rsplit_once(' ').map(|(default, name)| (name, default)));
        match defaulted.map(|(name, default)| (operand(name), default)) {
            Some((value, default)) if value.is_empty() || !value.is_known() => operand(default),
            Some((value, _)) => value,
            None => operand(action),
        }
    }
}
