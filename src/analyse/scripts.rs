//! Simple commands, and the shells and scripts that they start.

use super::scope::{Binding, Key};
use super::streams::Stream;
use super::walker::{Exit, Jump, Walker};
use crate::model::effect::{Action, Target};
use crate::model::hosts;
use crate::model::rule::Rule;
use crate::model::text::{Origin, Text};
use crate::paths::{self, HOLE};
use crate::programs::{self, Call, Child, Launch, Shell};
use crate::shell::{self, Command, Part, Script, Span, SyntaxFault, Word};

/// How many commands of a project's own scripts one call looks at. They are read to catch the obvious.
pub const ESTABLISHED_COMMANDS: usize = 20_000;

impl Walker<'_> {
    pub fn simple(&mut self, command: &Command, assignments: &[Word], words: &[Word]) -> Exit {
        let declares = words.first().and_then(Word::bare).is_some_and(super::builtins::declares);
        let (first_effect, mut argv) = (self.trace.effects.len(), Vec::with_capacity(words.len()));
        for word in words {
            match word.assignment().filter(|_| declares) {
                Some(assignment) => {
                    let values = self.assigned_values(&assignment, word.span);
                    self.show_if_tracing(&values);
                    if matches!(words.first().and_then(Word::bare), Some("local" | "declare" | "typeset")) {
                        self.make_local(assignment.name);
                    }
                    self.assign(assignment.name, values);
                    argv.push(format!("{}=", assignment.name).into());
                }
                None => argv.extend(self.expand(word)),
            }
        }
        self.show_if_tracing(&argv);
        let count = self.streams.count();
        command.redirects.iter().for_each(|redirect| self.redirect(redirect));
        if matches!(argv.as_slice(), [only] if &**only == "exec") {
            return Exit::SUCCESS;
        }
        let expanded = first_effect..self.trace.effects.len();
        let exit = if argv.is_empty() {
            self.assign_all(assignments, false);
            let substitutes =
                |word: &Word| word.parts.iter().any(|part| matches!(part, Part::Command(_) | Part::DoubleQuoted(_)));
            if assignments.iter().any(substitutes) { Exit::EITHER } else { Exit::SUCCESS }
        } else if assignments.is_empty() {
            self.invoke(argv, command.span)
        } else {
            self.with_locals(|walker| {
                walker.assign_all(assignments, true);
                walker.invoke(argv, command.span)
            })
        };
        self.streams.close_after(count);
        self.trace.attribute(expanded);
        exit
    }

    /// Under `set -x` the shell prints what it has expanded.
    fn show_if_tracing(&mut self, words: &[Text]) {
        if self.scope.holds(&Key::Option("xtrace")) {
            self.write_to(2, Text::join(words, " ").scrambled());
        }
    }

    fn assign_all(&mut self, words: &[Word], for_one_command: bool) {
        for (assignment, span) in words.iter().filter_map(|word| Some((word.assignment()?, word.span))) {
            let values = self.assigned_values(&assignment, span);
            self.show_if_tracing(&values);
            if for_one_command {
                self.make_local(assignment.name);
                self.export(assignment.name);
            }
            self.assign(assignment.name, values);
        }
    }

    fn invoke(&mut self, mut argv: Vec<Text>, span: Span) -> Exit {
        let name = argv.first().map(|name| name.known.clone()).unwrap_or_default();
        match self.binding(Key::Function(name)) {
            Binding::Function { body, established } => self.call_function(&body, established, argv.split_off(1), span),
            _ => self.execute(argv, span),
        }
    }

    /// Runs a builtin or a program, never a function.
    pub fn execute(&mut self, mut argv: Vec<Text>, span: Span) -> Exit {
        if argv.is_empty() || !self.trace.disk.budget.spend(argv.len() / 4) {
            return Exit::EITHER;
        }
        let run = self.trace.record(Action::Run(argv.iter().map(|word| word.known.clone()).collect()), span);
        let outer = self.trace.running.replace(run);
        let command = argv.remove(0);
        let exit = self.dispatch(command, argv, span);
        self.trace.running = outer;
        exit
    }

    fn dispatch(&mut self, command: Text, argv: Vec<Text>, span: Span) -> Exit {
        if hosts::is_web_address(&command) {
            self.trace.run_unread(&Text::from_origin(Origin::Download), span);
        } else if paths::file_name(&command).contains(HOLE) {
            self.trace.run_unread(&command, span);
        } else if let Some(exit) = self.builtin(&command, &argv, span) {
            return exit;
        }
        let (name, cwd) = (programs::name_of(&command), self.cwd());
        // These fail too seldom for what follows a failure to be worth an alarm.
        let exit = if matches!(&*name, "mkdir" | "mktemp") { Exit::SUCCESS } else { Exit::EITHER };
        programs::run(&mut Call::new(self, name, cwd, span), &command, argv);
        exit
    }

    pub fn run_child(&mut self, child: Child) {
        let Child { launch, cwd, env, place, stdin, span } = child;
        let outer_place = place.map(|place| std::mem::replace(&mut self.place, place));
        self.trace.setting.machine = self.place.machine;
        self.deeper(span, |walker| {
            walker.subshell(|walker| {
                walker.scope.set(Key::Cwd, Binding::Folder(cwd));
                for (name, value) in env {
                    walker.export(&name);
                    walker.assign(&name, vec![value]);
                }
                stdin.into_iter().for_each(|stdin| walker.streams.open(0, Stream::reading(stdin)));
                walker.for_every_choice(span, |walker| walker.launch(&launch, span))
            })
        });
        self.place = outer_place.unwrap_or_else(|| std::mem::take(&mut self.place));
        self.trace.setting.machine = self.place.machine;
    }

    fn launch(&mut self, launch: &Launch, span: Span) -> Exit {
        match launch {
            Launch::Program(argv) => self.execute(argv.clone(), span),
            Launch::Script(script, argv) => self.in_new_shell(argv, |walker| {
                walker.evaluate(Text { span: if script.span.end == 0 { span } else { script.span }, ..script.clone() })
            }),
            Launch::ScriptFile(file, argv) => self.in_new_shell(argv, |walker| walker.source(file.clone(), span)),
        }
    }

    fn in_new_shell(&mut self, argv: &[Text], walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.level += 1;
        // A new shell has none of its parent's options, but for those in this variable.
        let handed_down = self.assigned("SHELLOPTS").unwrap_or_default();
        for (_, name) in super::builtins::OPTIONS {
            let is_on = handed_down.split(':').any(|option| option == name);
            self.scope.set(Key::Option(name), if is_on { Binding::Holds } else { Binding::Untouched });
        }
        self.assign("0", vec![argv.first().cloned().unwrap_or_else(|| "bash".into())]);
        self.assign("@", argv.get(1..).unwrap_or_default().to_vec());
        let exit = self.subshell(walk);
        self.level -= 1;
        exit
    }

    /// Runs a file's text in this shell.
    pub fn source(&mut self, file: Target, span: Span) -> Exit {
        let path = file.location.real.clone();
        let content = self.trace.read(file, span);
        if ["xtrace", "verbose"].iter().any(|option| self.scope.holds(&Key::Option(option))) {
            self.write_to(2, content.clone().scrambled());
        }
        let on_disk = content.stands_for().is_some();
        // What a script writes and then runs is as much its author's as the script is.
        let inside = if on_disk { self.trace.setting_in(&path) } else { self.trace.setting };
        let script = Text { span, ..self.trace.load(content) };
        if script.len() >= super::intents::MAX_COMMAND_BYTES {
            self.unknown(Rule::UnknownLimit, "a script of 4 MiB or more", span);
            return Exit::EITHER;
        }
        // A file that is missing, secret or binary is no script to follow; a pipe or a download still is.
        let unreadable = &*script == paths::UNKNOWN && script.flow.origin.is_none() && !path.starts_with("/dev/fd/");
        if unreadable && paths::file_name(&path) != paths::UNKNOWN || self.sourcing.contains(&path) {
            return Exit::EITHER;
        }
        self.sourcing.push(path);
        let outer = std::mem::replace(&mut self.trace.setting, inside);
        let exit = self.landing(Jump::Return, |walker| walker.evaluate(script));
        self.trace.setting = outer;
        self.sourcing.pop();
        exit
    }

    /// Runs text as commands in this shell.
    pub fn evaluate(&mut self, text: Text) -> Exit {
        let text = self.trace.load(text);
        if !self.trace.disk.budget.spend(text.len() / 16) || self.trace.is_only_settings(&text) {
            return Exit::EITHER;
        }
        let script = shell::parse(&text);
        let pinned = self.trace.pinned_span;
        self.trace.pinned_span = pinned.or(Some(text.span));
        let holes = std::mem::replace(&mut self.holes, text.flow);
        let exit = self.script(&script);
        (self.trace.pinned_span, self.holes) = (pinned, holes);
        exit
    }

    pub fn script(&mut self, script: &Script) -> Exit {
        let exit = self.list(&script.list);
        if let Some(error) = &script.error {
            let rule =
                if matches!(error.problem, SyntaxFault::TooDeep | SyntaxFault::TooLarge | SyntaxFault::TooAmbiguous) {
                    Rule::UnknownLimit
                } else {
                    Rule::UnknownSyntax
                };
            self.unknown(rule, error.problem, error.span);
        }
        exit
    }
}
