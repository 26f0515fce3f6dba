//! `echo` and `printf`.

use std::borrow::Cow;
use std::slice::Iter;

use super::Builtin;
use crate::analyse::state::Exit;
use crate::model::text::Text;
use crate::programs::Shell;
use crate::shell::{self, ShellKind};
use crate::support::budget::Cost;

pub fn echo(builtin: &mut Builtin<'_, '_>) -> Exit {
    let is_option = |word: &&Text| {
        word.len() > 1 && word.starts_with('-') && word.bytes().skip(1).all(|letter| b"neElr".contains(&letter))
    };
    let (options, words) = builtin.words.split_at(builtin.words.iter().take_while(is_option).count());
    let has = |letter: char| options.iter().any(|option| option.contains(letter));
    let mut line = Text::join(words, " ");
    // zsh's own `echo` and `print` read escapes unless they are told not to.
    let is_zshs = builtin.walker.shell == ShellKind::Zsh && !builtin.name.starts_with('/');
    if has('e') || (is_zshs && !has('E') && !has('r')) {
        line.known = shell::unescape_as_echo(&line);
    }
    if !has('n') {
        line.known.push('\n');
    }
    builtin.walker.print(line);
    Exit::SUCCESS
}

pub fn printf(builtin: &mut Builtin<'_, '_>) -> Exit {
    let has_options = builtin.words.first().is_some_and(|word| word.starts_with("-v") || &**word == "--");
    let parsed = has_options.then(|| builtin.parse("-v"));
    let words = parsed.as_ref().map_or(builtin.words, |parsed| &parsed.operands);
    let Some((format, arguments)) = words.split_first() else { return Exit::EITHER };
    let (template, mut arguments) = (shell::unescape(format), arguments.iter());
    let mut output = format.with("");
    // The format is used again for as long as it takes arguments and there are more.
    while builtin.walker.pay(Cost::CopiedByte, template.len()) {
        let before = arguments.len();
        fill_in(&template, &mut arguments, &mut output);
        if arguments.len() == 0 || arguments.len() == before {
            break;
        }
    }
    match parsed.as_ref().and_then(|parsed| parsed.value("-v")) {
        Some(name) => builtin.set(&name, output),
        None => builtin.walker.print(output),
    }
    Exit::SUCCESS
}

fn fill_in(mut template: &str, arguments: &mut Iter<'_, Text>, output: &mut Text) {
    while let Some((before, directive)) = template.split_once('%') {
        output.known.push_str(before);
        let is_size = |next: char| next.is_ascii_digit() || "-+ #.*".contains(next);
        let (size, rest) = directive.split_at(directive.find(|next| !is_size(next)).unwrap_or(directive.len()));
        let mut rest = rest.chars();
        let conversion = rest.next();
        template = rest.as_str();
        if conversion == Some('%') {
            output.known.push('%');
            continue;
        }
        // Each `*` takes its number from the arguments.
        let last_given = arguments.by_ref().take(size.matches('*').count()).last();
        let precision = match size.split_once('.') {
            Some((_, "*")) => last_given.and_then(|number| number.parse().ok()),
            Some((_, digits)) => digits.parse().ok(),
            None => None,
        };
        if let Some(argument) = arguments.next() {
            output.append(&converted(argument, conversion, precision));
        }
    }
    output.known.push_str(template);
}

/// Padding is left out, since it is only blanks.
fn converted<'t>(argument: &'t Text, conversion: Option<char>, precision: Option<usize>) -> Cow<'t, Text> {
    let start = |length: usize| Cow::Owned(argument.with(argument.chars().take(length).collect::<String>()));
    match (conversion, precision) {
        (Some('b'), _) => Cow::Owned(argument.with(shell::unescape_as_echo(argument))),
        (Some('c'), _) if argument.is_known() => start(1),
        (Some('s'), Some(length)) if argument.is_known() => start(length),
        _ => Cow::Borrowed(argument),
    }
}
