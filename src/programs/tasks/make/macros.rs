//! make's variables, and the expansion of text that refers to them.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions;
use crate::manifests::make::{Definition, MacroFlavour, split_outside};
use crate::model::text::{Flow, Text};
use crate::programs::tasks::project::Project;
use crate::secrets::values;
use crate::support::budget::Cost;

/// Those of `make -p -f /dev/null` that recipes use.
const BUILT_IN: [(&str, &str); 27] = [
    ("AR", "ar"),
    ("ARFLAGS", "rv"),
    ("AS", "as"),
    ("CC", "cc"),
    ("COMPILE.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.cpp", "$(COMPILE.cc)"),
    ("COMPILE.f", "$(FC) $(FFLAGS) -c"),
    ("COMPILE.s", "$(AS) $(ASFLAGS)"),
    ("CPP", "$(CC) -E"),
    ("CXX", "g++"),
    ("FC", "f77"),
    ("LD", "ld"),
    ("LEX", "lex"),
    ("LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
    ("LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
    ("LINK.cpp", "$(LINK.cc)"),
    ("LINK.f", "$(FC) $(FFLAGS) $(LDFLAGS)"),
    ("LINK.o", "$(CC) $(LDFLAGS)"),
    ("MAKEINFO", "makeinfo"),
    ("MAKE_VERSION", "4.4"),
    ("OUTPUT_OPTION", "-o $@"),
    ("RM", "rm -f"),
    ("SHELL", "/bin/sh"),
    ("TEXI2DVI", "texi2dvi"),
    ("YACC", "yacc"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    BuiltIn,
    Environment,
    File,
    CommandLine,
}

#[derive(Clone)]
pub struct Macro {
    pub value: Rc<Text>,
    pub source: Source,
    /// Whether the value is expanded each time that it is used.
    is_recursive: bool,
}

pub struct Macros<'p, 'c, 's, 'a> {
    pub project: &'p mut Project<'c, 's, 'a>,
    table: FxHashMap<String, Macro>,
    /// What each definition that holds for only a while has hidden.
    hidden: Vec<(String, Option<Macro>)>,
    open_scopes: usize,
    exported: BTreeSet<String>,
    exports_all: bool,
    /// The variables being expanded, since one may refer to itself.
    expanding: Vec<String>,
    /// The text of each `$(eval …)` that is yet to be read.
    evaluated: Vec<Text>,
    /// The variables that are not set and have been looked at, as a guard against that would.
    checked: FxHashSet<String>,
    /// Whether a variable that seems not to be set may yet be, or stops make before its recipes.
    distrusts_unset: bool,
}

impl<'p, 'c, 's, 'a> Macros<'p, 'c, 's, 'a> {
    pub fn new(project: &'p mut Project<'c, 's, 'a>) -> Self {
        Self {
            project,
            table: FxHashMap::default(),
            hidden: Vec::new(),
            open_scopes: 0,
            exported: BTreeSet::new(),
            exports_all: false,
            expanding: Vec::new(),
            evaluated: Vec::new(),
            checked: FxHashSet::default(),
            distrusts_unset: false,
        }
    }

    pub fn get(&mut self, name: &str) -> Option<Macro> {
        if let Some(defined) = self.table.get(name) {
            return Some(defined.clone());
        }
        let (value, source) = match BUILT_IN.iter().find(|(known, _)| *known == name) {
            _ if name == "CURDIR" => (self.project.start.as_str().into(), Source::File),
            _ if name != "SHELL"
                && let Some(value) = self.project.variable(name) =>
            {
                (value, Source::Environment)
            }
            built_in => (built_in?.1.into(), Source::BuiltIn),
        };
        Some(Macro { value: Rc::new(value), source, is_recursive: source == Source::BuiltIn })
    }

    fn put(&mut self, name: &str, defined: Macro) {
        let old = self.table.insert(name.to_owned(), defined);
        if self.open_scopes > 0 {
            self.hidden.push((name.to_owned(), old));
        }
    }

    pub fn set(&mut self, name: &str, value: Text) {
        self.put(name, Macro { value: Rc::new(value), source: Source::File, is_recursive: false });
    }

    /// Runs `work`, and then forgets what it has defined.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.hidden.len();
        self.open_scopes += 1;
        let result = work(self);
        self.open_scopes -= 1;
        for (name, old) in self.hidden.split_off(mark).into_iter().rev() {
            match old {
                Some(old) => self.table.insert(name, old),
                None => self.table.remove(&name),
            };
        }
        result
    }

    /// `flow` is the history of the holes in the definition.
    pub fn define(&mut self, definition: &Definition, source: Source, flow: &Flow) {
        let Definition { name, flavour, value, exported, overrides } = definition;
        let name = self.expand(name).known;
        let old = self.get(&name);
        let was_given = |source| old.as_ref().is_some_and(|old| old.source == source);
        if *exported || source == Source::CommandLine || was_given(Source::Environment) {
            self.exported.insert(name.clone());
        }
        if source == Source::File && !overrides && was_given(Source::CommandLine) {
            return;
        }
        let (mut value, is_recursive) = match (flavour, old) {
            (MacroFlavour::IfUndefined, Some(_)) => return,
            (MacroFlavour::Simple, _) => (self.expand(value), false),
            (MacroFlavour::Shell, _) => (functions::shell(self, value), false),
            (MacroFlavour::Append, Some(old)) => {
                let more = if old.is_recursive { value.as_str().into() } else { self.expand(value) };
                self.project.pay(Cost::CopiedByte, old.value.len());
                (Text::join([&*old.value, &more], if old.value.is_empty() { "" } else { " " }), old.is_recursive)
            }
            _ => (value.as_str().into(), true),
        };
        value.flow.absorb(flow);
        self.put(&name, Macro { value: Rc::new(value), source, is_recursive });
    }

    pub fn undefine(&mut self, name: &str) {
        let name = self.expand(name);
        self.table.remove(name.trim());
    }

    pub fn export(&mut self, names: &str) {
        self.exports_all |= names.trim().is_empty();
        let names = self.expand(names);
        self.exported.extend(names.split_whitespace().map(str::to_owned));
    }

    /// The variables that make adds to the environment of a recipe.
    pub fn environment(&mut self, exports_all: bool) -> Vec<(String, Text)> {
        self.project.pay(Cost::Comparison, self.table.len());
        let is_exported = |name: &&String| self.exports_all || exports_all || self.exported.contains(*name);
        let is_own = |name: &&String| crate::shell::is_name(name) && !name.starts_with("MAKE") && *name != "SHELL";
        let names: BTreeSet<_> = self.table.keys().filter(is_exported).filter(is_own).cloned().collect();
        names.into_iter().map(|name| (self.value_of(&name), name)).map(|(value, name)| (name, value)).collect()
    }

    pub fn evaluate_later(&mut self, text: Text) {
        self.evaluated.push(text);
    }

    pub fn take_evaluated(&mut self) -> Vec<Text> {
        std::mem::take(&mut self.evaluated)
    }

    pub fn distrust_unset(&mut self) {
        self.distrusts_unset = true;
    }

    pub fn are_equal(&mut self, left: &str, right: &str) -> bool {
        let (one, other) = (self.expand(left), self.expand(right));
        if one.is_known() && other.is_known() {
            return one.known == other.known;
        }
        self.project.guess(&format!("{left},{right}"))
    }

    pub fn is_defined(&mut self, name: &str) -> bool {
        let name = self.expand(name);
        self.checked.insert(name.known.clone());
        self.get(&name).is_some_and(|defined| self.is_true(&defined.value, &name))
    }

    /// Whether `value`, which `written` expands to, is more than blanks.
    pub fn is_true(&mut self, value: &Text, written: &str) -> bool {
        match value.trim() {
            "" => false,
            text if text.chars().all(|next| matches!(next, crate::paths::HOLE | ' ')) => {
                !self.project.guess(&format!("{written},"))
            }
            _ => true,
        }
    }

    pub fn expand(&mut self, text: &str) -> Text {
        if !text.contains('$') {
            return text.into();
        }
        let (mut expanded, mut rest) = (Text::default(), text);
        // A reference inside others is searched for its end once for each of them.
        if !self.project.pay(Cost::CopiedByte, text.len()) || !self.project.enter() {
            return expanded;
        }
        while let Some((before, after)) = rest.split_once('$') {
            expanded.known.push_str(before);
            let (reference, after) = split_reference(after);
            let value = match reference {
                "$" => "$".into(),
                _ => self.resolve(reference, before.ends_with('/') || after.starts_with('/')),
            };
            if !self.project.pay(Cost::Word, 1) || !self.project.pay(Cost::CopiedByte, value.len()) {
                break;
            }
            expanded.append(&value);
            rest = after;
        }
        expanded.known.push_str(rest);
        self.project.leave();
        expanded
    }

    fn resolve(&mut self, reference: &str, is_in_path: bool) -> Text {
        if let Some((name, arguments)) = reference.split_once([' ', '\t'])
            && let Some(result) = functions::apply(self, name, arguments.trim_start())
        {
            return result;
        }
        if let Some((name, (from, to))) =
            split_outside(reference, ':').and_then(|(name, change)| Some((name, split_outside(change, '=')?)))
        {
            let (value, from, to) = (self.resolve(name, false), self.expand(from), self.expand(to));
            let stem = if from.contains('%') { "" } else { "%" };
            if !self.project.pay(Cost::CopiedByte, value.split_whitespace().count().saturating_mul(to.len())) {
                return Text::default();
            }
            return functions::substitute_pattern(&[stem, &from].concat(), &[stem, &to].concat(), &value);
        }
        let name = self.expand(reference);
        match self.get(&name) {
            Some(_) => self.value_of(&name),
            None if !name.is_known() => Text::unknown(),
            None => self.unset(&name, is_in_path),
        }
    }

    /// A variable that is not set is empty, which is what `$(CFLAGS)` and `$(SUDO)` are meant to be. Where it is part
    /// of a path or has a secret's name, it is more likely expected from outside, and is judged as a shell's would be.
    fn unset(&mut self, name: &str, is_in_path: bool) -> Text {
        if values::is_secret_name(name) {
            return self.project.unset_variable(name);
        }
        if !is_in_path || name == "DESTDIR" {
            self.checked.insert(name.to_owned());
            return Text::default();
        }
        if self.distrusts_unset || self.checked.contains(name) {
            Text::unknown()
        } else {
            self.project.unset_variable(name)
        }
    }

    pub fn value_of(&mut self, name: &str) -> Text {
        let Some(defined) = self.get(name).filter(|_| !self.expanding.iter().any(|open| open == name)) else {
            return Text::default();
        };
        self.expanding.push(name.to_owned());
        let value = self.body_of(&defined);
        self.expanding.pop();
        value
    }

    pub fn body_of(&mut self, defined: &Macro) -> Text {
        if !self.project.pay_for_text(defined.value.len()) {
            return Text::default();
        }
        if !defined.is_recursive {
            return (*defined.value).clone();
        }
        let mut value = self.expand(&defined.value);
        value.flow.absorb(&defined.value.flow);
        value
    }
}

/// What follows a `$`: the one character or what is in the brackets, and the rest.
fn split_reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut depth = 0_usize;
    let end = text.find(|next| {
        depth = depth + usize::from(next == open) - usize::from(next == close);
        depth == 0
    });
    end.and_then(|end| Some((text.get(1..end)?, text.get(end + 1..)?))).unwrap_or_default()
}
