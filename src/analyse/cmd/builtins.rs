//! The commands that cmd carries out itself.

use super::substitution::Substitution;
use crate::analyse::state::Exit;
use crate::analyse::walker::Walker;
use crate::analyse::{bash, windows};
use crate::model::effect::Action;
use crate::model::hosts;
use crate::model::text::Text;
use crate::paths::{Follow, Kind};
use crate::programs::{self, Shell};
use crate::shell::Span;
use crate::support::names::lists;

const WITHOUT_EFFECT: &str = "break chcp cls color endlocal exit goto pause prompt setlocal shift title ver verify vol";

pub fn run(walker: &mut Walker<'_>, line: &str, values: &Substitution, span: Span) -> Exit {
    // A builtin's name needs no blank after it: `cd..`, `echo.`, `dir/s`.
    let (name, rest) = line.split_at(line.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(line.len()));
    let name = name.to_ascii_lowercase();
    let is_whole = |signs: &str| rest.chars().next().is_none_or(|next| next.is_whitespace() || signs.contains(next));
    match &*name {
        "echo" if is_whole(".(:") => {
            let mut text = values.text(walker, rest.get(1..).unwrap_or_default(), span);
            text.known.push('\n');
            walker.write_to(1, text);
            Exit::SUCCESS
        }
        "set" if is_whole("/") => {
            let setting = values.text(walker, rest.trim_start(), span);
            set(walker, &setting);
            Exit::SUCCESS
        }
        "cd" | "chdir" | "pushd" | "popd" if is_whole(r".\/") => {
            let mut words = values.words(walker, rest, span);
            words.retain(|word| !word.eq_ignore_ascii_case("/d"));
            // The path may hold blanks without quotes.
            let path = (!words.is_empty()).then(|| windows::path(walker, &Text::join(&words, " ")));
            let builtin = if path.is_none() && name != "popd" { "pwd" } else { &name };
            bash::builtins::run(walker, builtin, path.as_slice(), span).unwrap_or(Exit::EITHER)
        }
        _ if is_whole("/") && programs::is_cmd_builtin(&name) => {
            let words = values.words(walker, rest, span);
            run_words(walker, std::iter::once(name.into()).chain(words).collect(), span)
        }
        _ => {
            let mut words = values.words(walker, line, span);
            // `start` takes a first word in quotes for the title of a window.
            if name == "start" && rest.trim_start().starts_with('"') && words.len() > 1 {
                words.remove(1);
            }
            run_words(walker, words, span)
        }
    }
}

fn run_words(walker: &mut Walker<'_>, mut words: Vec<Text>, span: Span) -> Exit {
    let is_prefix = |word: &Text| word.eq_ignore_ascii_case("call") || word.eq_ignore_ascii_case("start");
    if words.first().is_some_and(is_prefix) {
        let is_option = |word: &Text| word.starts_with('/') && word.matches('/').count() == 1;
        words.drain(..words.iter().take_while(|word| is_prefix(word) || is_option(word)).count());
    }
    let Some(name) = words.first().map(|name| name.to_ascii_lowercase()) else { return Exit::SUCCESS };
    // `call :label`, and `D:`, which changes the drive.
    if lists(WITHOUT_EFFECT, &name) || name.starts_with(':') || (name.len() == 2 && name.ends_with(':')) {
        return Exit::SUCCESS;
    }
    if hosts::is_web_address(&name) {
        words.insert(0, "xdg-open".into());
    } else if programs::is_cmd_builtin(&name) {
        return run_file_command(walker, &name, words.split_off(1), span);
    } else if let Some(command) = words.first_mut() {
        *command = batch_file(walker, command).unwrap_or_else(|| command.clone());
    }
    let argv = words.into_iter().map(|word| windows::argument(walker, word)).collect();
    windows::run_program(walker, argv, span)
}

/// cmd looks in the current folder first, and tries the extensions of batch files.
fn batch_file(walker: &mut Walker<'_>, name: &Text) -> Option<Text> {
    let (path, cwd) = (windows::path(walker, name), walker.cwd());
    let endings: &[_] = if programs::shell_of_file(&path).is_some() { &[""] } else { &[".bat", ".cmd"] };
    let mut files = endings.iter().map(|ending| walker.locate(&cwd, &[&path, *ending].concat(), Follow::All).location);
    files.find(|file| file.kind == Kind::File).map(|file| name.with(file.written))
}

/// Runs `del`, `copy` or another of the builtins that work on files.
pub fn run_file_command(walker: &mut Walker<'_>, name: &str, words: Vec<Text>, span: Span) -> Exit {
    let argv = std::iter::once(name.to_owned()).chain(words.iter().map(|word| word.known.clone()));
    walker.running(argv.collect(), span, |walker| {
        let words = words.into_iter().map(|word| windows::argument(walker, word)).collect();
        programs::run_cmd_builtin(&mut walker.call(name, span), words);
    });
    Exit::EITHER
}

fn set(walker: &mut Walker<'_>, setting: &Text) {
    let (option, rest) =
        setting.split_at_checked(2).filter(|(option, _)| option.starts_with('/')).unwrap_or(("", setting));
    let rest = rest.trim();
    let rest = rest.strip_prefix('"').map_or(rest, |quoted| quoted.rsplit_once('"').map_or(quoted, |(inner, _)| inner));
    match rest.split_once('=') {
        Some((name, _)) if option.eq_ignore_ascii_case("/p") => {
            let line = walker.streams.read_line(0);
            windows::set_variable(walker, name, line);
        }
        Some((name, _)) if !option.is_empty() => {
            windows::set_variable(walker, name.trim_end_matches(['+', '-']), Text::unknown())
        }
        Some((name, value)) => windows::set_variable(walker, name, setting.with(value)),
        // It prints the variables whose names start so.
        None => {
            let mut shown = walker.trace.source(Action::Environment, setting.span);
            if !rest.is_empty() {
                shown =
                    windows::act_as(walker, "grep -i -e", vec![format!("^{rest}").into()], Some(shown), setting.span);
            }
            walker.write_to(1, shown);
        }
    }
}
