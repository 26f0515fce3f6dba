//! GNU make: reading its files in order, and working out the recipes that a goal would run.

mod functions;
mod macros;
mod rules;

use std::sync::Arc;

use super::project::{Project, TaskLine};
use crate::manifests::Manifest;
use crate::manifests::make::{self, Conditional, Directive, Makefile};
use crate::model::effect::Target;
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;
use crate::support::budget::Cost;
use macros::{Macros, Source};
use rules::{MakeRule, MakeRules};

/// What make's command line asks for.
struct MakeRequest {
    files: Vec<Text>,
    statements: Vec<Text>,
    settings: Vec<Text>,
    goals: Vec<Text>,
    only_prints: bool,
}

pub fn run(call: &mut Call<'_, '_>) {
    if call.has("-h -v --help --version") {
        return;
    }
    let (settings, mut goals): (Vec<_>, Vec<_>) = call.take_operands().into_iter().partition(|word| word.contains('='));
    // `-j` and `-l` take the next word only if it is a number, which one that is not known is taken to be.
    let takes_number = call.has("-j -l --jobs --load-average");
    goals.retain(|goal| !takes_number || !(goal.is_unknown() || goal.parse::<f32>().is_ok()));
    let request = MakeRequest {
        files: call.arguments.values("-f --file --makefile"),
        statements: call.arguments.values("-E --eval"),
        only_prints: call.has("-n -q -t --just-print --dry-run --recon --question --touch"),
        settings,
        goals,
    };
    request.goals.iter().filter(|goal| !goal.is_known()).for_each(|goal| call.run_unread(goal));
    Project::new(call).run_plan(|project, is_first| plan(project, &request, is_first));
    call.print(Text::unknown());
}

fn plan(project: &mut Project<'_, '_, '_>, request: &MakeRequest, is_first: bool) -> Vec<TaskLine> {
    let mut reader = MakeReader { macros: Macros::new(project), rules: MakeRules::default() };
    reader.start(request);
    for statement in &request.statements {
        reader.read_given(statement);
    }
    for file in &request.files {
        reader.include(file);
    }
    if request.files.is_empty() {
        let project = &reader.macros.project;
        let usual = project.first_in(&project.start, "GNUmakefile makefile Makefile");
        usual.into_iter().for_each(|path| reader.read_file(&path, paths::file_name(&path)));
    }
    let MakeReader { mut macros, rules } = reader;
    let default = macros.expand("$(.DEFAULT_GOAL)");
    let mut goals: Vec<_> = request.goals.iter().map(|goal| &**goal).collect();
    goals.extend(default.split_whitespace().next().or(rules.first_goal()).filter(|_| request.goals.is_empty()));
    rules::recipes(&rules, &mut macros, &goals, request.only_prints, is_first)
}

/// A file without recipes that git ignores, in which a build keeps its settings or dependencies. Whoever wrote it, it
/// leaves the recipes their authors', as a setting on the command line does.
fn kept_settings(project: &mut Project<'_, '_, '_>, path: &str) -> Option<Arc<Makefile>> {
    let has_recipe = |makefile: &Makefile| makefile.0.iter().any(|line| matches!(line, Directive::Recipe(_)));
    let makefile = project.read::<Makefile>(path).filter(|makefile| !has_recipe(makefile))?;
    let trace = project.call.trace();
    trace.workspace.ignores(&trace.disk).cover(path, false).then_some(makefile)
}

struct MakeReader<'p, 'c, 's, 'a> {
    macros: Macros<'p, 'c, 's, 'a>,
    rules: MakeRules,
}

/// How far one `if … else … endif` has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arm {
    Taking,
    Seeking,
    Done,
}

impl MakeReader<'_, '_, '_, '_> {
    fn start(&mut self, request: &MakeRequest) {
        // A make inside a recipe is given the same variables and options.
        let mut inner = vec![Text::from(if request.only_prints { "make -n" } else { "make" })];
        inner.extend(request.settings.iter().map(Text::quoted));
        self.macros.set("MAKE", Text::join(&inner, " "));
        self.macros.set("MAKECMDGOALS", Text::join(&request.goals, " "));
        for setting in &request.settings {
            if let Some(definition) = make::definition(setting, &mut std::iter::empty()) {
                self.macros.define(&definition, Source::CommandLine, &setting.flow);
            }
        }
    }

    fn include(&mut self, file: &Text) {
        let project = &mut *self.macros.project;
        let location = project.locate(&project.start, file);
        if &**file == "-" || paths::descriptor_of(file).is_some() {
            let text = project.call.read(file);
            return self.read_given(&text);
        }
        if location.kind != Kind::Missing {
            // A dotenv file is not read, but it matters that it is loaded.
            project.call.trace().read(Target::here(location.clone()), file.span);
            self.read_file(&location.real, file);
        }
    }

    fn read_given(&mut self, text: &Text) {
        if let Some(makefile) = self.macros.project.given::<Makefile>(text) {
            self.read(&makefile);
        }
    }

    fn read_file(&mut self, path: &str, name: &str) {
        let project = &mut *self.macros.project;
        let Some(makefile) = kept_settings(project, path).or_else(|| project.load(path)) else {
            return self.macros.distrust_unset();
        };
        if self.macros.project.is_mostly_established() {
            self.macros.project.disk().budget.allow_more_following();
        }
        let list = self.macros.expand("$(MAKEFILE_LIST)");
        self.macros.set("MAKEFILE_LIST", format!("{} {name}", &*list).trim_start().into());
        self.read(&makefile);
    }

    fn read(&mut self, makefile: &Makefile) {
        if !self.macros.project.pay(Cost::Word, makefile.0.len()) || !self.macros.project.enter() {
            return;
        }
        let mut arms = Vec::new();
        for directive in &makefile.0 {
            let is_taken = arms.last().is_none_or(|arm| *arm == Arm::Taking);
            match directive {
                Directive::If(conditional) => {
                    arms.push(if is_taken { self.test(Some(conditional)) } else { Arm::Done })
                }
                Directive::Else(conditional) => {
                    let next =
                        if arms.pop() == Some(Arm::Seeking) { self.test(conditional.as_ref()) } else { Arm::Done };
                    arms.push(next);
                }
                Directive::EndIf => _ = arms.pop(),
                _ if is_taken => self.obey(directive),
                _ => {}
            }
            for text in self.macros.take_evaluated() {
                self.read(&Makefile::parse(&text));
            }
        }
        self.macros.project.leave();
    }

    fn test(&mut self, conditional: Option<&Conditional>) -> Arm {
        let Some(Conditional { left, right, negated }) = conditional else { return Arm::Taking };
        let holds = match right {
            Some(right) => self.macros.are_equal(left, right),
            None => self.macros.is_defined(left),
        };
        if holds == *negated { Arm::Seeking } else { Arm::Taking }
    }

    fn obey(&mut self, directive: &Directive) {
        match directive {
            Directive::Assign(definition) => self.macros.define(definition, Source::File, &Default::default()),
            Directive::AssignFor(targets, definition) => {
                self.rules.define_for(&self.macros.expand(targets), definition)
            }
            Directive::Rule { targets, prerequisites } => {
                let (targets, prerequisites) = (self.macros.expand(targets), self.macros.expand(prerequisites));
                self.macros.project.pay(Cost::ParsedByte, targets.len() + prerequisites.len());
                self.rules.add(MakeRule::new(&targets, &prerequisites));
            }
            Directive::Recipe(line) => self.rules.add_to_recipe(line),
            Directive::Include(files) => {
                let files = self.macros.expand(files);
                for pattern in files.split_whitespace() {
                    let project = &self.macros.project;
                    functions::matches(project, pattern).into_iter().for_each(|file| self.include(&files.with(file)));
                }
            }
            Directive::Export(names) => self.macros.export(names),
            Directive::Undefine(name) => self.macros.undefine(name),
            Directive::Expand(line) => {
                let expanded = self.macros.expand(line);
                if expanded.contains(':') && *expanded != **line {
                    self.read(&Makefile::parse(&expanded));
                }
            }
            Directive::If(_) | Directive::Else(_) | Directive::EndIf => {}
        }
    }
}
