//! Simple commands, and the shells and scripts that they start.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::flow::Sequence;
use super::scope::{Binding, Key};
use super::streams::Stream;
use super::walker::{Exit, Jump, OpenScript, Walker};
use super::{renaming, unset};
use crate::model::chore::{Chore, names_live_system};
use crate::model::effect::{Action, Site, Target};
use crate::model::hosts;
use crate::model::rule::Rule;
use crate::model::text::{Deferred, Origin, Text};
use crate::paths::{self, Follow, HOLE, Kind};
use crate::programs::{self, Call, Child, Launch, Shell};
use crate::shell::{self, Command, Part, Script, ShellKind, Span, SyntaxError, SyntaxFault, Word};
use crate::support::budget::Cost;
use crate::support::names::lists;

/// Version managers, which are functions only so that they can change the `PATH`. They are taken for programs.
const TOOL_FUNCTIONS: &str = "nvm rvm gvm sdk sdkman conda";

/// Whether a function is such a tool, or one of its helpers.
fn is_tool_function(name: &str) -> bool {
    name.trim_start_matches('_').split('_').next().is_some_and(|tool| lists(TOOL_FUNCTIONS, tool))
}
/// How many arguments the commands being walked may have between them. Each is copied several times on its way.
const MAX_OPEN_WORDS: usize = 25_000;

impl Walker<'_> {
    pub fn simple(&mut self, command: &Command, assignments: &[Word], words: &[Word]) -> Exit {
        let declares = words.first().and_then(Word::bare).is_some_and(super::builtins::declares);
        let (first_effect, mut argv) = (self.trace.effects.len(), Vec::<Text>::with_capacity(words.len()));
        for word in words {
            match word.assignment().filter(|_| declares) {
                Some(assignment) => {
                    let values = self.assigned_values(&assignment, word.span);
                    self.show_if_tracing(&values);
                    if matches!(words.first().and_then(Word::bare), Some("local" | "declare" | "typeset")) {
                        self.make_local(assignment.name);
                    }
                    if self.has_renamings && words.iter().any(|word| word.bare() == Some("-n")) {
                        self.scope.set(Key::Reference(assignment.name.to_owned()), Binding::Untouched);
                    }
                    self.assign(assignment.name, values);
                    argv.push(format!("{}=", assignment.name).into());
                }
                None if self.trace.setting.established => {
                    for argument in self.expand(word) {
                        let widened = argv.first().and_then(|program| unset::widened(self, program, word, &argument));
                        argv.extend(widened.unwrap_or_else(|| vec![argument]));
                    }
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
            // With no command, zsh prints the file of `<file`.
            let reads = |redirect: &shell::Redirect| redirect.descriptor == shell::Descriptor::Number(0);
            if self.shell == ShellKind::Zsh && assignments.is_empty() && command.redirects.iter().any(reads) {
                self.write_to(1, self.streams.input());
            }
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
        renaming::run_alias(self, &argv, span);
        let name = argv.first().map(|name| name.known.clone()).unwrap_or_default();
        match self.binding(Key::Function(name)) {
            Binding::Function { established: true, .. } if argv.first().is_some_and(|name| is_tool_function(name)) => {
                self.execute(argv, span)
            }
            Binding::Function { body, established } => self.call_function(&body, established, argv.split_off(1), span),
            _ => self.execute(argv, span),
        }
    }

    /// Runs a builtin or a program, never a function.
    pub fn execute(&mut self, mut argv: Vec<Text>, span: Span) -> Exit {
        let words = argv.len();
        if argv.is_empty() || !self.pay(Cost::Word, words) {
            return Exit::EITHER;
        }
        if self.open_words + words > MAX_OPEN_WORDS {
            self.unknown(Rule::UnknownLimit, format!("more than {MAX_OPEN_WORDS} arguments"), span);
            return Exit::EITHER;
        }
        self.churn.note(&argv);
        let run = self.trace.record(Action::Run(argv.iter().map(|word| word.known.clone()).collect()), span);
        let outer = self.trace.running.replace(run);
        let command = argv.remove(0);
        self.open_words += words;
        let exit = self.dispatch(command, argv, span);
        self.open_words -= words;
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
        // A program that is started from PowerShell is still given its paths as PowerShell spells them.
        let outer_shell = self.shell;
        if !matches!(launch, Launch::Program(_)) {
            self.shell = ShellKind::Bash;
        }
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
        self.shell = outer_shell;
        self.place = outer_place.unwrap_or_else(|| std::mem::take(&mut self.place));
        self.trace.setting.machine = self.place.machine;
    }

    fn launch(&mut self, launch: &Launch, span: Span) -> Exit {
        match launch {
            Launch::In(shell, launch) => {
                self.shell = *shell;
                self.launch(launch, span)
            }
            Launch::Program(argv) => self.execute(argv.clone(), span),
            Launch::Script(script, argv) => self.in_new_shell(argv, span, |walker| {
                let script = Text { span: if script.span.end == 0 { span } else { script.span }, ..script.clone() };
                let identity = walker.identity(&script);
                walker.run_once(identity, span, |walker| walker.evaluate(script))
            }),
            Launch::ScriptFile(file, argv) => {
                for file in self.trace.files_in(file.clone()) {
                    self.in_new_shell(argv, span, |walker| walker.source(file, span));
                }
                Exit::EITHER
            }
        }
    }

    /// Tells runs of a script apart, by all that usually differs when it calls itself on purpose.
    fn identity(&mut self, script: &str) -> u64 {
        let arguments: Vec<_> = self.positional().into_iter().map(|argument| argument.known).collect();
        FxBuildHasher.hash_one((script, arguments, self.cwd().real))
    }

    /// Follows a script into itself once, for a variable that it may have set. A third run would show nothing new, but
    /// if nothing can keep it from starting, there is no end to them.
    fn run_once(&mut self, identity: u64, span: Span, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let Some(last) = self.scripts.iter().filter(|open| open.identity == identity).nth(1) else {
            let Self { level, forks, branches, churn, .. } = *self;
            self.scripts.push(OpenScript { identity, level, forks, branches, churn });
            let exit = walk(self);
            self.scripts.pop();
            return exit;
        };
        let is_certain = self.branches == last.branches && self.churn.ways_out == last.churn.ways_out;
        let is_process = self.level > last.level && self.churn.brakes == last.churn.brakes;
        if (is_certain && is_process) || (self.forks > last.forks && !self.trace.setting.established) {
            self.trace.record(Action::Operation(Rule::SystemForkBomb, Site::Local), span);
        }
        Exit::EITHER
    }

    fn in_new_shell(&mut self, argv: &[Text], span: Span, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.level += 1;
        // A new shell has none of its parent's options, but for those in this variable.
        let handed_down = self.assigned("SHELLOPTS").unwrap_or_default();
        for (_, name) in super::builtins::OPTIONS {
            let is_on = handed_down.split(':').any(|option| option == name);
            if is_on || self.scope.get(&Key::Option(name)).is_some() {
                self.scope.set(Key::Option(name), if is_on { Binding::Holds } else { Binding::Untouched });
            }
        }
        self.assign("0", vec![argv.first().cloned().unwrap_or_else(|| "bash".into())]);
        self.assign("@", argv.get(1..).unwrap_or_default().to_vec());
        let exit = self.subshell(|walker| {
            if let Some(start_up) = walker.assigned("BASH_ENV").filter(|file| !file.is_empty()) {
                walker.assign("BASH_ENV", Vec::new());
                let cwd = walker.cwd();
                let exit = walker.source(walker.locate(&cwd, &start_up, Follow::All), span);
                walker.settle(exit);
            }
            walk(walker)
        });
        self.level -= 1;
        exit
    }

    /// Runs a file's text in this shell.
    pub fn source(&mut self, file: Target, span: Span) -> Exit {
        let (path, kind) = (file.location.real.clone(), file.location.kind);
        let content = self.trace.read(file, span);
        if ["xtrace", "verbose"].iter().any(|option| self.scope.holds(&Key::Option(option))) {
            self.write_to(2, content.clone().scrambled());
        }
        // What a script writes and then runs is as much its author's as the script is.
        let (script, mut inside, on_disk) = match content.stands_for() {
            Some(Deferred::Content(files)) if let [file] = files.as_slice() => {
                let text = self.trace.read_script(file).unwrap_or_else(|| paths::UNKNOWN.into());
                (content.clone().scrambled().with(text), self.trace.setting_in(&path), Some(file.clone()))
            }
            _ => (self.trace.load_whole(content), self.trace.setting, None),
        };
        // A file that is missing, secret or binary is no script to follow; a pipe, a download or a program's output is.
        let is_made = on_disk.is_none() && self.trace.written(&path).is_some();
        if &*script == paths::UNKNOWN
            && script.flow.origin.is_none()
            && !is_made
            && paths::file_name(&path) != paths::UNKNOWN
        {
            // A virtual environment that is yet to be made sets only variables of its own.
            if !paths::file_name(&path).starts_with("activate") {
                renaming::forget_values(self, (kind == Kind::File || path.contains(".env")).then_some(&path));
            }
            return Exit::EITHER;
        }
        // What autoconf has generated only probes the compiler, in tens of thousands of lines of `eval`.
        if inside.established && script.lines().take(4).any(|line| line.starts_with("# Generated by GNU Autoconf")) {
            return Exit::EITHER;
        }
        if inside.established {
            self.trace.disk.budget.allow_more_following();
        }
        // `./run.sh test` is the tests.
        if let Some(verb) = self.positional().first().filter(|_| inside.established && inside.chore.is_none()) {
            inside.chore =
                Chore::named(verb).filter(|_| verb.chars().all(char::is_alphanumeric) && !names_live_system(&path));
        }
        let (identity, outer) = (self.identity(&path), std::mem::replace(&mut self.trace.setting, inside));
        let exit = self.run_once(identity, span, |walker| {
            walker.landing(Jump::Return, |walker| walker.evaluate(Text { span, ..script }))
        });
        self.trace.setting = outer;
        if (exit.success.is_some() || exit.failure.is_some()) && on_disk.is_some_and(|file| paths::is_past_limit(&file))
        {
            self.unknown(Rule::UnknownLimit, "a script of more than 4 MiB", span);
        }
        exit
    }

    /// Runs text as commands in this shell.
    pub fn evaluate(&mut self, text: Text) -> Exit {
        let text = self.trace.load_whole(text);
        if text.is_unknown() {
            self.scope.set(Key::UnreadCode, Binding::Holds);
        }
        if self.trace.is_only_settings(&text) {
            return Exit::EITHER;
        }
        let pinned = self.trace.pinned_span;
        self.trace.pinned_span = pinned.or(Some(text.span));
        let holes = std::mem::replace(&mut self.holes, text.flow);
        let exit = self.run_text(&text.known);
        (self.trace.pinned_span, self.holes) = (pinned, holes);
        exit
    }

    /// Parses and walks text in the language of the current shell.
    pub fn run_text(&mut self, text: &str) -> Exit {
        if !self.pay(Cost::ParsedByte, text.len()) {
            return Exit::EITHER;
        }
        match self.shell {
            ShellKind::Bash | ShellKind::Zsh => self.run_bash(text),
            ShellKind::PowerShell => super::powershell::run(self, text),
            ShellKind::Cmd => super::cmd::run(self, text),
        }
    }

    fn run_bash(&mut self, text: &str) -> Exit {
        let (mut sequence, mut parts) = (Sequence::new(self), shell::parse_in_parts(text, self.shell));
        // What follows the `exit` of a self-extracting archive is not text at all.
        sequence.skips_unreached |= text.contains(char::REPLACEMENT_CHARACTER);
        let mut is_paid = true;
        while let Some((part, pieces)) = is_paid.then(|| parts.next()).flatten() {
            is_paid = self.pay(Cost::Word, pieces);
            if !sequence.walk(self, &part.list) {
                break;
            }
            part.error.iter().for_each(|error| self.note_error(error));
        }
        sequence.end()
    }

    pub fn script(&mut self, script: &Script) -> Exit {
        let exit = self.list(&script.list);
        script.error.iter().for_each(|error| self.note_error(error));
        exit
    }

    pub fn note_error(&mut self, error: &SyntaxError) {
        let is_limit =
            matches!(error.problem, SyntaxFault::TooDeep | SyntaxFault::TooLarge | SyntaxFault::TooAmbiguous);
        let rule = match self.shell {
            _ if is_limit => Rule::UnknownLimit,
            ShellKind::Bash | ShellKind::Zsh => Rule::UnknownSyntax,
            ShellKind::PowerShell | ShellKind::Cmd => Rule::UnknownPowerShell,
        };
        self.unknown(rule, error.problem, error.span);
    }
}
