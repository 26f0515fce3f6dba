//! make's rules, and the recipes that it would run to reach a goal. Whatever may be out of date is taken to be.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::stem_of;
use super::macros::{Macros, Source};
use crate::manifests::Manifest;
use crate::manifests::make::{Definition, Directive, Makefile};
use crate::model::text::Text;
use crate::paths;
use crate::programs::tasks::project::TaskLine;
use crate::support::budget::Cost;
use crate::support::names::lists;

const OBJECTS: &str = "o obj lo d class beam";

pub struct MakeRule {
    targets: Vec<String>,
    /// In `objects: %.o: %.c`, the part in the middle.
    pattern: Option<String>,
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

#[derive(Default)]
pub struct MakeRules {
    all: Vec<MakeRule>,
    by_target: FxHashMap<String, Vec<usize>>,
    with_patterns: Vec<usize>,
    /// The variables that hold for some targets only, each with such a target or a pattern for them.
    definitions: Vec<(String, Rc<Definition>)>,
}

fn names(text: &str) -> Vec<String> {
    text.split_whitespace().filter(|word| *word != "|").map(|word| word.trim_start_matches("./").to_owned()).collect()
}

impl MakeRule {
    pub fn new(targets: &str, prerequisites: &str) -> Self {
        let split = prerequisites.split_once(':').filter(|(pattern, _)| pattern.contains('%'));
        let (pattern, prerequisites) =
            split.map_or((None, prerequisites), |(pattern, rest)| (names(pattern).pop(), rest));
        Self {
            targets: names(&targets.replace("\\:", ":")),
            pattern,
            prerequisites: names(&prerequisites.replace("\\:", ":")),
            recipe: Vec::new(),
        }
    }

    fn needs(&self, stem: &str) -> impl Iterator<Item = String> {
        self.prerequisites.iter().map(move |name| name.replacen('%', stem, 1))
    }
}

impl MakeRules {
    pub fn add(&mut self, rule: MakeRule) {
        for target in &rule.targets {
            let list = if target.contains('%') {
                &mut self.with_patterns
            } else {
                self.by_target.entry(target.clone()).or_default()
            };
            list.push(self.all.len());
        }
        self.all.push(rule);
    }

    pub fn add_to_recipe(&mut self, line: &str) {
        self.all.last_mut().into_iter().for_each(|rule| rule.recipe.push(line.to_owned()));
    }

    pub fn define_for(&mut self, targets: &str, definition: &Definition) {
        let definition = Rc::new(definition.clone());
        self.definitions.extend(names(targets).into_iter().map(|target| (target, Rc::clone(&definition))));
    }

    pub fn first_goal(&self) -> Option<&str> {
        let mut targets = self.all.iter().flat_map(|rule| &rule.targets);
        targets.find(|name| !name.contains('%') && (!name.starts_with('.') || name.contains('/'))).map(String::as_str)
    }

    fn naming(&self, target: &str) -> impl Iterator<Item = &MakeRule> {
        self.by_target.get(target).into_iter().flatten().filter_map(|&index| self.all.get(index))
    }

    fn has(&self, target: &str) -> bool {
        self.by_target.contains_key(target)
    }
}

/// With `only_prints`, make still runs the lines that start another make.
pub fn recipes(
    rules: &MakeRules,
    macros: &mut Macros<'_, '_, '_, '_>,
    goals: &[&str],
    only_prints: bool,
    is_first: bool,
) -> Vec<TaskLine> {
    let phony = rules.naming(".PHONY").flat_map(|rule| &rule.prerequisites).map(String::as_str).collect();
    let (visited, used, trail, lines) = Default::default();
    let mut build = Build { rules, phony, only_prints, is_first, visited, used, trail, lines };
    goals.iter().for_each(|goal| build.reach(goal.trim_start_matches("./"), macros));
    build.lines
}

struct Build<'r> {
    rules: &'r MakeRules,
    phony: FxHashSet<&'r str>,
    only_prints: bool,
    is_first: bool,
    visited: FxHashSet<String>,
    used: FxHashSet<*const MakeRule>,
    /// The targets from the goal down to the one being made.
    trail: Vec<String>,
    lines: Vec<TaskLine>,
}

impl<'r> Build<'r> {
    fn reach(&mut self, target: &str, macros: &mut Macros<'_, '_, '_, '_>) {
        let rules = self.rules;
        let searched = rules.with_patterns.len() + rules.definitions.len();
        if !self.visited.insert(target.to_owned())
            || !macros.project.pay(Cost::Comparison, searched)
            || !macros.project.enter()
        {
            return;
        }
        let with_stem = |rule: &'r MakeRule| {
            (rule, rule.pattern.as_ref().and_then(|pattern| stem_of(pattern, target)).unwrap_or_default().to_owned())
        };
        let mut applying: Vec<_> = rules.naming(target).map(with_stem).collect();
        if applying.iter().all(|(rule, _)| rule.recipe.is_empty()) && !self.phony.contains(target) {
            applying.splice(..0, self.implicit_rule(target, macros));
        }
        let needed: Vec<_> = applying
            .iter()
            .flat_map(|(rule, stem)| rule.needs(stem))
            .take_while(|name| macros.project.pay(Cost::CopiedByte, 8 + name.len()))
            .collect();
        self.trail.push(target.to_owned());
        macros.scoped(|macros| {
            for (_, definition) in rules.definitions.iter().filter(|(pattern, _)| stem_of(pattern, target).is_some()) {
                macros.define(definition, Source::File, &Default::default());
            }
            needed.iter().for_each(|name| self.reach(name, macros));
            for (rule, stem) in applying.iter().filter(|(rule, _)| !rule.recipe.is_empty()) {
                let is_due = !needed.is_empty() || self.phony.contains(target) || !exists(macros, target);
                if is_due && self.is_news(rule, target) {
                    let first = rule.needs(stem).next().unwrap_or_default();
                    let all = needed.join(" ");
                    set_automatic(
                        macros,
                        [("@", target), ("*", stem), ("<", &first), ("^", &all), ("+", &all), ("?", &all)],
                    );
                    self.expand_recipe(rule, macros);
                }
            }
        });
        self.trail.pop();
        macros.project.leave();
    }

    /// The pattern rule with the shortest stem whose prerequisites are there or can be made.
    fn implicit_rule(&self, target: &str, macros: &Macros<'_, '_, '_, '_>) -> Option<(&'r MakeRule, String)> {
        let rules = self.rules;
        let pay_for = |rule: &&MakeRule| macros.project.pay(Cost::Comparison, rule.targets.len());
        let pattern_rules = || rules.with_patterns.iter().filter_map(|&index| rules.all.get(index)).take_while(pay_for);
        let candidates = pattern_rules()
            .filter(|rule| !rule.recipe.is_empty() && !self.is_making(rule))
            .filter_map(|rule| Some((rule, rule.targets.iter().find_map(|pattern| stem_of(pattern, target))?)));
        let may_be_made = |name: &str| {
            let mut patterns = pattern_rules().flat_map(|rule| &rule.targets);
            rules.has(name)
                || exists(macros, name)
                || patterns.any(|pattern| pattern != "%" && stem_of(pattern, name).is_some())
        };
        let usable = candidates.filter(|(rule, stem)| rule.needs(stem).all(|name| may_be_made(&name)));
        let Some((rule, stem)) = usable.min_by_key(|(_, stem)| stem.len()) else {
            return rules.naming(".DEFAULT").last().filter(|_| !rules.has(target)).map(|rule| (rule, String::new()));
        };
        Some((rule, stem.to_owned()))
    }

    /// One run of a compiler stands for all that a rule starts, since they differ only in the object file. After the
    /// first pass, in which only variables differ, the same goes for any rule with many targets.
    fn is_news(&mut self, rule: &'r MakeRule, target: &str) -> bool {
        let is_object = paths::extension(target).is_some_and(|extension| lists(OBJECTS, extension));
        self.used.insert(std::ptr::from_ref(rule)) || (self.is_first && !is_object) || self.phony.contains(target)
    }

    /// Whether a pattern rule is already on the way to the goal. make uses none twice in one chain.
    fn is_making(&self, rule: &MakeRule) -> bool {
        let fits = |target: &String| {
            !self.rules.has(target) && rule.targets.iter().any(|pattern| stem_of(pattern, target).is_some())
        };
        self.trail.iter().any(fits)
    }

    fn expand_recipe(&mut self, rule: &MakeRule, macros: &mut Macros<'_, '_, '_, '_>) {
        let mut commands = Vec::new();
        for written in &rule.recipe {
            let expanded = macros.expand(written);
            for text in macros.take_evaluated() {
                define_from(&text, macros);
            }
            let always_runs = |line: &str| {
                line.trim_start_matches(['@', '-', ' ']).starts_with('+')
                    || written.contains("MAKE)")
                    || written.contains("MAKE}")
            };
            let lines =
                crate::manifests::make::logical_lines(&expanded).filter(|line| !self.only_prints || always_runs(line));
            let lines =
                lines.map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t'])).filter(|line| !line.is_empty());
            commands.extend(lines.map(|line| expanded.with(line)));
        }
        if self.rules.has(".ONESHELL") {
            commands = vec![Text::join(&commands, "\n")];
        }
        let env = macros.environment(self.rules.has(".EXPORT_ALL_VARIABLES"));
        // A file's name says nothing of what the job is.
        let tasks: Vec<_> = self
            .trail
            .iter()
            .filter(|name| !name.contains(['/', '.']) || self.phony.contains(name.as_str()))
            .cloned()
            .collect();
        let line = TaskLine { folder: macros.project.start.clone(), env, tasks, ..TaskLine::default() };
        self.lines.extend(commands.into_iter().map_while(|text| macros.project.line_like(&line, text)));
    }
}

fn exists(macros: &Macros<'_, '_, '_, '_>, name: &str) -> bool {
    macros.project.locate(&macros.project.start, name).exists()
}

/// Sets `$@` and its kin, and `$(@D)` and `$(@F)` for the parts of each.
fn set_automatic(macros: &mut Macros<'_, '_, '_, '_>, values: [(&str, &str); 6]) {
    for (name, value) in values {
        let (folder, file) = value.rsplit_once('/').unwrap_or((".", value));
        for (suffix, value) in [("", value), ("D", folder), ("F", file)] {
            macros.set(&[name, suffix].concat(), value.into());
        }
    }
}

/// Inside a recipe, `$(eval …)` may only set variables.
fn define_from(text: &Text, macros: &mut Macros<'_, '_, '_, '_>) {
    for directive in &Makefile::parse(text).0 {
        if let Directive::Assign(definition) = directive {
            macros.define(definition, Source::File, &text.flow);
        }
    }
}
