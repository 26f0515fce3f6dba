//! cmd.exe and batch files to effects.
//!
//! Labels and `goto` are not followed: every line is judged, in the order in which it is written.

mod builtins;
mod substitution;

pub use builtins::run_file_command;

use super::emptying::Stages;
use super::state::Exit;
use super::walker::Walker;
use super::{files, scripts, windows};
use crate::model::text::Text;
use crate::shell::cmd::{self, CmdCommand, CmdKind, CmdLine, CmdLink};
use crate::shell::{OpenMode, Span};
use substitution::Substitution;

pub fn run(walker: &mut Walker<'_>, text: &str) -> Exit {
    let (lines, error) = cmd::parse(text);
    for next in &lines {
        let exit = walker.for_every_choice(next.span, |walker| {
            let source = text.get(next.span.start..next.span.end).unwrap_or_default();
            let substitution = Substitution::before(walker, source, next.span);
            line(walker, next, &substitution)
        });
        walker.settle(exit);
    }
    scripts::note_error(walker, error.as_ref());
    Exit::EITHER
}

fn line(walker: &mut Walker<'_>, line: &CmdLine, values: &Substitution) -> Exit {
    let mut exit = Exit::SUCCESS;
    for commands in line.commands.chunk_by(|_, (link, _)| *link == CmdLink::Pipe) {
        exit = match commands.first() {
            Some((CmdLink::If(connector), _)) => {
                walker.connected(exit, *connector, |walker| pipeline(walker, commands, values))
            }
            _ => {
                walker.settle(exit);
                pipeline(walker, commands, values)
            }
        };
    }
    exit
}

fn pipeline(walker: &mut Walker<'_>, commands: &[(CmdLink, CmdCommand)], values: &Substitution) -> Exit {
    if let [(_, only)] = commands {
        return command(walker, only, values);
    }
    let output = commands.iter().fold(None, |input, (_, next)| {
        Some(windows::piped(walker, input, |walker| _ = walker.subshell(|walker| command(walker, next, values))))
    });
    walker.write_to(1, output.unwrap_or_default());
    Exit::EITHER
}

fn command(walker: &mut Walker<'_>, command: &CmdCommand, values: &Substitution) -> Exit {
    let span = command.span;
    walker.deeper(span, |walker| {
        walker.for_every_choice(span, |walker| {
            let (count, stages) = (walker.streams.count(), Stages::begin(&walker.trace));
            for redirect in &command.redirects {
                let mode = match (redirect.descriptor, redirect.appends) {
                    (0, _) => OpenMode::Read,
                    (_, true) => OpenMode::Append,
                    (_, false) => OpenMode::Write,
                };
                let file = Text::join(&values.words(walker, &redirect.file, span), " ");
                windows::redirect(walker, redirect.descriptor, &file, mode);
            }
            let exit = perform(walker, &command.kind, values, span);
            walker.streams.close_after(count);
            stages.review(walker);
            exit
        })
    })
}

fn perform(walker: &mut Walker<'_>, kind: &CmdKind, values: &Substitution, span: Span) -> Exit {
    match kind {
        CmdKind::Simple(text) => builtins::run(walker, text, values, span),
        CmdKind::Group(lines) => lines.iter().fold(Exit::SUCCESS, |exit, next| {
            walker.settle(exit);
            line(walker, next, values)
        }),
        CmdKind::If { negated, test, then, otherwise } => {
            let words: Vec<_> = test.iter().map(|word| Text::join(&values.words(walker, word, span), " ")).collect();
            let tested = match words.as_slice() {
                [test, path] if test.eq_ignore_ascii_case("exist") => {
                    let path = windows::path(walker, path);
                    files::exists(walker, &path)
                }
                [one, test, other] if &**test == "equ" && one.is_known() && other.is_known() => {
                    Exit::of((!one.eq_ignore_ascii_case(other)).then_some(false))
                }
                _ => Exit::EITHER,
            };
            let tested = if *negated { tested.negated() } else { tested };
            let taken = walker.branch(tested.success, |walker| line(walker, then, values));
            let other = walker.branch(tested.failure, |walker| {
                otherwise.as_ref().map_or(Exit::SUCCESS, |next| line(walker, next, values))
            });
            walker.either(taken, other)
        }
        CmdKind::For { options, variable, set, body } => {
            for item in items(walker, options, set, values, span) {
                let exit = line(walker, body, &values.with_loop(*variable, item));
                walker.settle(exit);
            }
            Exit::EITHER
        }
    }
}

/// What a `for` goes through.
fn items(walker: &mut Walker<'_>, options: &[String], set: &str, values: &Substitution, span: Span) -> Vec<Text> {
    let has = |option: &str| options.iter().any(|given| given.eq_ignore_ascii_case(option));
    if has("/l") {
        return vec![Text::unknown()];
    }
    if has("/f") {
        let (set, settings) = (set.trim(), options.concat().to_lowercase());
        let (runs, quotes) = if settings.contains("usebackq") { ('`', '\'') } else { ('\'', '"') };
        let inner = values.text(walker, set.trim_matches([runs, quotes]), span);
        let lines = if set.starts_with(runs) {
            windows::piped(walker, None, |walker| _ = walker.subshell(|walker| scripts::evaluate(walker, inner)))
        } else if set.starts_with(quotes) {
            inner
        } else {
            let files = values.words(walker, set, span).iter().map(|file| windows::path(walker, file)).collect();
            windows::act_as(walker, "cat --", files, None, span)
        };
        let cuts = settings.contains("delims=") && !settings.contains("delims=\"");
        return lines.lines().map(|line| if cuts { lines.clone().scrambled() } else { lines.with(line) }).collect();
    }
    let names = values.words(walker, &set.replace([',', ';'], " "), span);
    if has("/r") {
        let top = options.iter().find(|option| !option.starts_with('/')).map_or(".", |top| top);
        let top = Text::join(&values.words(walker, top, span), " ");
        let find = |name: &Text| {
            // `(.)` is every folder.
            let kind = if has("/d") || &**name == "." { "/ad" } else { "/a-d" };
            let pattern = name.with(format!("{}/{}", &*top, if &**name == "." { "*" } else { name }));
            let words = vec!["/s".into(), kind.into(), pattern];
            let listing = windows::piped(walker, None, |walker| _ = run_file_command(walker, "dir", words, span));
            listing.with(listing.trim_end())
        };
        return names.iter().map(find).collect();
    }
    let matches = |name: &Text| {
        let path = windows::argument(walker, name.clone());
        windows::matches(walker, &path)
    };
    names.iter().flat_map(matches).collect()
}
