//! Running a builtin or a program, and the children and shells that it starts.

use super::bash::builtins;
use super::state::{Binding, Exit, Key, ShellOption, Stream};
use super::walker::Walker;
use super::{scripts, variables};
use crate::model::hosts;
use crate::model::rule::Rule;
use crate::model::text::{Origin, Text};
use crate::paths::{self, Follow, HOLE};
use crate::programs::{self, Child, Launch, Shell};
use crate::shell::{ShellKind, Span};
use crate::support::budget::Cost;

/// How many arguments the commands being walked may have between them. Each is copied several times on its way.
const MAX_OPEN_WORDS: usize = 25_000;

/// Runs a builtin or a program, never a function.
pub fn execute(walker: &mut Walker<'_>, mut argv: Vec<Text>, span: Span) -> Exit {
    let words = argv.len();
    if argv.is_empty() || !walker.pay(Cost::Word, words) {
        return Exit::EITHER;
    }
    if walker.levels.words + words > MAX_OPEN_WORDS {
        walker.unknown(Rule::UnknownLimit, format!("more than {MAX_OPEN_WORDS} arguments"), span);
        return Exit::EITHER;
    }
    walker.churn.note(&argv);
    walker.levels.words += words;
    let exit = walker.running(argv.iter().map(|word| word.known.clone()).collect(), span, |walker| {
        let command = argv.remove(0);
        dispatch(walker, command, argv, span)
    });
    walker.levels.words -= words;
    exit
}

fn dispatch(walker: &mut Walker<'_>, command: Text, argv: Vec<Text>, span: Span) -> Exit {
    if hosts::is_web_address(&command) {
        walker.trace.run_unread(&Text::from_origin(Origin::Download), span);
    } else if paths::file_name(&command).contains(HOLE) {
        walker.trace.run_unread(&command, span);
    } else if let Some(exit) = builtins::run(walker, &command, &argv, span) {
        return exit;
    }
    let name = programs::name_of(&command);
    // These fail too seldom for what follows a failure to be worth an alarm.
    let exit = if matches!(&*name, "mkdir" | "mktemp") { Exit::SUCCESS } else { Exit::EITHER };
    let mut call = walker.call(name, span);
    programs::run(&mut call, &command, argv);
    match call.fails_only_without {
        Some(file) => Exit { failure: Some([(Key::Missing(file), [Binding::Holds].into())].into()), ..exit },
        None => exit,
    }
}

pub fn run_child(walker: &mut Walker<'_>, child: Child) {
    let Child { launch, cwd, env, place, stdin, span } = child;
    let outer_place = place.map(|place| std::mem::replace(&mut walker.place, place));
    walker.trace.setting.machine = walker.place.machine;
    // A program that is started from PowerShell is still given its paths as PowerShell spells them.
    let outer_shell = walker.shell;
    if !matches!(launch, Launch::Program(_)) {
        walker.shell = ShellKind::Bash;
    }
    walker.deeper(span, |walker| {
        walker.subshell(|walker| {
            walker.scope.set(Key::Cwd, Binding::Folder(cwd));
            for (name, value) in env {
                walker.scope.export(&name);
                variables::set(walker, &name, value);
            }
            if let Some(stdin) = stdin {
                walker.streams.open(0, Stream::reading(stdin));
            }
            walker.for_every_choice(span, |walker| start(walker, &launch, span))
        })
    });
    walker.shell = outer_shell;
    if let Some(place) = outer_place {
        walker.place = place;
    }
    walker.trace.setting.machine = walker.place.machine;
}

fn start(walker: &mut Walker<'_>, launch: &Launch, span: Span) -> Exit {
    match launch {
        Launch::In(shell, launch) => {
            walker.shell = *shell;
            start(walker, launch, span)
        }
        Launch::Program(argv) => execute(walker, argv.clone(), span),
        Launch::Script(script, argv) => in_new_shell(walker, argv, span, |walker| scripts::run(walker, script, span)),
        Launch::ScriptFile(file, argv) => {
            for file in walker.trace.files_in(file.clone()) {
                in_new_shell(walker, argv, span, |walker| scripts::source(walker, file, span));
            }
            Exit::EITHER
        }
    }
}

fn in_new_shell(
    walker: &mut Walker<'_>,
    argv: &[Text],
    span: Span,
    walk: impl FnOnce(&mut Walker<'_>) -> Exit,
) -> Exit {
    walker.levels.shells += 1;
    reset_options(walker);
    variables::set(walker, "0", argv.first().cloned().unwrap_or_else(|| "bash".into()));
    variables::assign(walker, "@", argv.get(1..).unwrap_or_default().to_vec());
    let exit = walker.subshell(|walker| {
        source_start_up_file(walker, span);
        walk(walker)
    });
    walker.levels.shells -= 1;
    exit
}

/// A new shell has none of its parent's options, but for those in `SHELLOPTS`.
fn reset_options(walker: &mut Walker<'_>) {
    let handed_down = walker.assigned("SHELLOPTS").unwrap_or_default();
    for (option, name, _) in ShellOption::ALL {
        let is_on = handed_down.split(':').any(|handed| handed == name);
        if is_on || walker.scope.get(&Key::Option(option)).is_some() {
            walker.scope.set_option(option, is_on);
        }
    }
}

fn source_start_up_file(walker: &mut Walker<'_>, span: Span) {
    let Some(path) = walker.assigned("BASH_ENV").filter(|path| !path.is_empty()) else { return };
    variables::assign(walker, "BASH_ENV", Vec::new());
    let file = walker.find(&path, Follow::All);
    let exit = scripts::source(walker, file, span);
    walker.settle(exit);
}
