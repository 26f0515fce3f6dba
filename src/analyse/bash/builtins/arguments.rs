//! The shell's own options and arguments: `set`, `shopt`, `shift` and `getopts`.

use super::Builtin;
use crate::analyse::state::{Binding, Exit, Key, ShellOption};
use crate::analyse::variables;
use crate::model::text::Text;

/// Where `getopts` keeps the arguments that it has yet to read. No script can name this variable.
pub const OPTIONS_LEFT: &str = "getopts@";

pub fn set(builtin: &mut Builtin<'_, '_>) -> Exit {
    if builtin.words.is_empty() {
        builtin.print_environment();
    }
    let mut words = builtin.words.iter().peekable();
    while let Some(letters) = words.next_if(|word| word.starts_with(['-', '+'])) {
        if &**letters == "--" {
            builtin.assign("@", words.cloned().collect());
            return Exit::SUCCESS;
        }
        let is_on = letters.starts_with('-');
        for (option, _, letter) in ShellOption::ALL {
            if letter.is_some_and(|letter| letters.contains(letter)) {
                builtin.walker.scope.set_option(option, is_on);
            }
        }
        if let Some(name) = words.next_if(|_| letters.ends_with('o')) {
            switch(builtin, name, is_on);
        }
    }
    if words.peek().is_some() {
        builtin.assign("@", words.cloned().collect());
    }
    Exit::SUCCESS
}

/// `shopt`, and zsh's `setopt` and `unsetopt`.
pub fn set_by_name(builtin: &mut Builtin<'_, '_>) -> Exit {
    let mut is_on = true;
    for word in builtin.words {
        if word.starts_with(['-', '+']) {
            is_on = word.starts_with('-') && !(builtin.name == "shopt" && word.contains('u'));
        } else {
            switch(builtin, word, is_on != (builtin.name == "unsetopt"));
        }
    }
    Exit::SUCCESS
}

fn switch(builtin: &mut Builtin<'_, '_>, name: &str, is_on: bool) {
    if let Some((option, is_meant)) = ShellOption::named(name) {
        builtin.walker.scope.set_option(option, is_on == is_meant);
    }
}

pub fn shift(builtin: &mut Builtin<'_, '_>) -> Exit {
    let mut arguments = variables::positional(builtin.walker);
    match builtin.words.first().map_or(Ok(1), |count| count.parse::<usize>()) {
        Ok(count) => _ = arguments.drain(..count.min(arguments.len())),
        Err(_) if arguments.is_empty() => {}
        // If it is not known how many go, any of them may be first.
        Err(_) => arguments.insert(0, Text::join(&arguments, "").scrambled()),
    }
    builtin.assign("@", arguments);
    Exit::EITHER
}

/// `getopts`; `None` if the arguments are not known.
pub fn next_option(builtin: &mut Builtin<'_, '_>) -> Option<Exit> {
    let [letters, name] = builtin.words else { return None };
    let all = variables::positional(builtin.walker);
    let total = all.len();
    let mut left = match builtin.walker.binding(Key::Variable(OPTIONS_LEFT.into())) {
        Binding::Values { values, .. } => values,
        _ => all,
    };
    if !letters.is_known() || left.first().is_some_and(|word| !word.is_known()) {
        return None;
    }
    let letter = take_option(builtin, letters, &mut left);
    if let Some(letter) = letter {
        builtin.set(name, if letters.contains(letter) { letter } else { '?' }.to_string());
    }
    builtin.set("OPTIND", (total.saturating_sub(left.len()) + 1).to_string());
    match letter {
        Some(_) => builtin.assign(OPTIONS_LEFT, left),
        None => builtin.walker.scope.restore(Key::Variable(OPTIONS_LEFT.into()), None),
    }
    Some(Exit::of(Some(letter.is_some())))
}

/// Takes the next option off `left`, and puts its value in `OPTARG`.
fn take_option(builtin: &mut Builtin<'_, '_>, letters: &str, left: &mut Vec<Text>) -> Option<char> {
    if !left.first().is_some_and(|word| word.len() > 1 && word.starts_with('-')) {
        return None;
    }
    let word = left.remove(0);
    if &*word == "--" {
        return None;
    }
    let mut chars = word.chars();
    let letter = chars.nth(1)?;
    let takes_value = letters.contains(&format!("{letter}:"));
    match (takes_value, chars.as_str()) {
        (true, "") => builtin.assign("OPTARG", left.drain(..left.len().min(1)).collect()),
        (true, value) => builtin.set("OPTARG", word.with(value)),
        (false, "") => {}
        (false, others) => left.insert(0, word.with(format!("-{others}"))),
    }
    Some(letter)
}
