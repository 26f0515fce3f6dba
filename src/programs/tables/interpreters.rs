//! Shells, and files that are run as programs.

use super::languages;
use crate::model::effect::Action;
use crate::model::text::Origin;
use crate::paths::{self, Kind};
use crate::programs::machinery::table::*;
use crate::programs::{Arguments, Launch};

const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish csh tcsh rbash";

const SHELL: Program =
    program(SHELLS).signed_options().values("-o -O +o +O").options(&[("--rcfile --init-file", Used)]).operands(&[Rest]);

pub const PROGRAMS: &[Program] = &[
    SHELL.by(shell),
    program("pwsh powershell cmd").word_options().forms(&[("!-version", Operation(Rule::UnknownPowerShell))]),
];

/// Whether the last of a shell's `-x` and `+x`, say, is the one that switches on.
fn is_on(arguments: &Arguments, both: &str) -> bool {
    arguments.named(both).next_back().is_some_and(|flag| flag.name.starts_with('-'))
}

/// The setting that hands a new shell those of its options that make it print what it runs.
fn tracing(arguments: &Arguments) -> Option<(String, Text)> {
    let is_named = |option: &str| arguments.values("-o").iter().any(|name| &**name == option);
    let mut options = [("-x +x", "xtrace"), ("-v +v", "verbose")].into_iter();
    let (_, option) = options.find(|(both, option)| is_on(arguments, both) || is_named(option))?;
    Some(("SHELLOPTS".into(), option.into()))
}

fn shell(call: &mut Call<'_, '_>) {
    let mut operands = call.take_operands();
    if operands.first().is_some_and(|word| &**word == "-") {
        operands.remove(0);
    }
    if call.has("--version --help") || is_on(&call.arguments, "-n +n") {
        return;
    }
    call.env.extend(tracing(&call.arguments));
    if call.has("-c +c") && !operands.is_empty() {
        let script = operands.remove(0);
        return call.launch(Launch::Script(script, operands), None);
    }
    match operands.first().filter(|file| !call.has("-s") && paths::descriptor_of(file) != Some(0)).cloned() {
        Some(file) => {
            for target in call.targets(&file, paths::Follow::All) {
                call.launch(Launch::ScriptFile(target, operands.clone()), None);
            }
        }
        None => {
            let script = call.shell.stdin();
            if call.has("-i") || script.trim_matches(paths::HOLE).is_empty() {
                call.print(Text { span: call.span, ..Text::from_origin(Origin::Shell) });
            }
            operands.insert(0, call.name.as_str().into());
            call.launch(Launch::Script(script, operands), Some(Text::default()));
        }
    }
}

/// Runs the file that a command names by its path, and says whether it was a script that could be followed.
/// A `listed` program is left to its entry, unless this very call wrote the file.
pub fn run_file(call: &mut Call<'_, '_>, command: &Text, arguments: &[Text], listed: bool) -> bool {
    if listed && !call.trace().has_written() {
        return false;
    }
    let file = call.locate(command);
    let trace = call.trace();
    let start = match trace.written(&file.location.real) {
        Some(content) if content.starts_with(paths::HOLE) && content.flow.origin.is_none() => return false,
        Some(content) => content.known.clone(),
        None if listed || file.foreign || file.location.kind != Kind::File => return false,
        None => match paths::read_start(&file.location.real, 256, &trace.disk.budget) {
            Some(start) if !start.contains(paths::HOLE) => start,
            _ => return false,
        },
    };
    let shebang = start.lines().next().and_then(|line| line.strip_prefix("#!"));
    let mut words = shebang.unwrap_or_default().split_whitespace().map(paths::file_name);
    let interpreter = shebang.map(|_| words.find(|word| *word != "env" && !word.starts_with('-')).unwrap_or_default());
    let argv: Vec<_> = std::iter::once(command).chain(arguments).cloned().collect();
    match interpreter {
        Some(interpreter) if !lists(SHELLS, interpreter) && languages::language_of(interpreter).is_none() => {
            call.record(Action::Read(file));
            return false;
        }
        Some(interpreter) if !lists(SHELLS, interpreter) => {
            call.run(std::iter::once(command.with(interpreter)).chain(argv).collect())
        }
        _ => {
            call.env.extend(tracing(&Arguments::parse(&SHELL, &words.map(Text::from).collect::<Vec<_>>())));
            call.launch(Launch::ScriptFile(file, argv), None);
        }
    }
    true
}
