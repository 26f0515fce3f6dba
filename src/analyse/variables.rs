//! Looking variables up and assigning them.

use super::renaming;
use super::scope::{Binding, Key};
use super::walker::{Exit, Walker};
use crate::model::effect::{Action, Machine};
use crate::model::text::{Crowd, Deferred, Text};
use crate::secrets::values;
use crate::shell::{Assignment, Part, Span};
use crate::support::budget::Cost;

pub struct Found {
    pub values: Vec<Text>,
    /// `None` where the shell's start-up files may have set it.
    pub is_set: Option<bool>,
}

impl Found {
    fn set(value: impl Into<Text>) -> Self {
        Self { values: vec![value.into()], is_set: Some(true) }
    }

    pub fn of(values: Vec<Text>) -> Self {
        Self { is_set: Some(!values.is_empty()), values }
    }
}

impl Walker<'_> {
    pub fn lookup(&mut self, name: &str, span: Span) -> Found {
        let referent = self.has_renamings.then(|| renaming::referent(self, name));
        let name = referent.as_ref().map_or(name, |referent| referent.as_deref().unwrap_or(crate::paths::UNKNOWN));
        let key = Key::Variable(name.to_owned());
        let assigned_on_some_path = self.scope.get(&key).is_some();
        let found = match self.binding(key) {
            Binding::Values { values, level } if level == self.level || self.is_exported(name) => Found::of(values),
            _ => match self.inherited(name, span) {
                // What this command sets on one path, it does not expect from outside on another.
                Found { is_set: None, .. } if assigned_on_some_path && !values::is_secret_name(name) => {
                    Found::of(Vec::new())
                }
                found => found,
            },
        };
        self.pay(Cost::CopiedByte, found.values.iter().map(|value| size_of::<Text>() + value.len()).sum());
        self.pay(Cost::Comparison, found.values.iter().map(|value| value.flow.size()).sum());
        found
    }

    fn is_exported(&self, name: &str) -> bool {
        self.scope.get(&Key::Exported(name.to_owned())).is_some() || self.trace.workspace.env.contains_key(name)
    }

    fn inherited(&mut self, name: &str, span: Span) -> Found {
        let (workspace, here) = (self.trace.workspace, self.place.machine == Machine::Here);
        match name {
            "@" => return Found::of(Vec::new()),
            "IFS" => return Found::set(super::expansion::BLANKS),
            "SHELL" if !workspace.env.contains_key(name) => return Found::set("/bin/bash"),
            "PWD" => return Found::set(self.cwd().written),
            "HOME" if here => return Found::set(workspace.home.written.as_str()),
            "HOME" => return Found::set(crate::programs::REMOTE_HOME),
            // macOS ends it with a slash, and commands count on that: `${TMPDIR}build`.
            "TMPDIR" if here && workspace.env.get(name).is_some_and(|folder| folder.ends_with('/')) => {
                return Found::set(crate::paths::join(&workspace.temp.written, ""));
            }
            "TMPDIR" if here => return Found::set(workspace.temp.written.as_str()),
            "PPID" if self.level == 0 => return Found::set(Text::deferred(Deferred::Ids(Crowd::AgentsHosts))),
            _ if here && workspace.conventions.root_variables.contains(&name) => {
                return Found::set(workspace.root.written.as_str());
            }
            "?" | "$" | "!" | "RANDOM" | "SECONDS" | "BASHPID" | "PPID" => return Found::set(Text::unknown()),
            _ => {}
        }
        let source = self.trace.source(Action::Variable(name.to_owned()), span);
        let Some(value) = workspace.env.get(name).filter(|_| here) else {
            return Found { values: vec![source], is_set: None };
        };
        // A secret's value stays out of the effects, and so out of reasons and logs.
        Found::set(source.with(values::masked_variable(name, value)))
    }

    pub fn positional(&mut self) -> Vec<Text> {
        self.lookup("@", Span::default()).values
    }

    pub fn assign(&mut self, name: &str, mut values: Vec<Text>) {
        let referent = self.has_renamings.then(|| renaming::referent(self, name));
        let name = match &referent {
            Some(Some(referent)) => referent,
            Some(None) => return renaming::forget_values(self, None),
            None => name,
        };
        self.pay(Cost::Change, 1);
        values.shrink_to_fit();
        if self.scope.holds(&Key::Option("allexport")) {
            self.export(name);
        }
        self.scope.set(Key::Variable(name.to_owned()), Binding::Values { values, level: self.level });
    }

    pub fn export(&mut self, name: &str) {
        self.scope.set(Key::Exported(name.to_owned()), Binding::Holds);
    }

    /// The values that an assignment leaves its variable with.
    pub fn assigned_values(&mut self, assignment: &Assignment<'_>, span: Span) -> Vec<Text> {
        if assignment.element {
            self.expand_joined(assignment.target, span);
        }
        let adds = assignment.append || assignment.element;
        let old = adds.then(|| self.lookup(assignment.name, span)).filter(|old| old.is_set.is_some());
        let mut values = old.map(|old| old.values).unwrap_or_default();
        if let [Part::Array(words)] = assignment.value {
            for element in words.iter().flat_map(|word| self.expand(word)) {
                let keyed = element.split_once("]=").filter(|_| element.starts_with('['));
                values.push(keyed.map_or_else(|| element.clone(), |(_, value)| element.with(value)));
            }
            return values;
        }
        let value = self.expand_joined(assignment.value, span);
        match values.first_mut() {
            Some(first) if !assignment.element => first.append(&value),
            _ => values.push(value),
        }
        values
    }

    /// Runs `walk`, then gives back their old values to the variables that it made local.
    pub fn with_locals(&mut self, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.locals.push(Vec::new());
        let mut exit = walk(self);
        for (key, old) in self.locals.pop().into_iter().flatten().rev() {
            exit.success.iter_mut().chain(&mut exit.failure).for_each(|changes| _ = changes.remove(&key));
            self.scope.restore(key, old);
        }
        exit
    }

    pub fn make_local(&mut self, name: &str) {
        let keys = [Key::Variable(name.to_owned()), Key::Exported(name.to_owned())];
        if let Some(locals) = self.locals.last_mut() {
            locals.extend(keys.map(|key| (key.clone(), self.scope.get(&key).cloned())));
        }
    }
}
