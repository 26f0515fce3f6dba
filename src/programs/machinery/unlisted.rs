//! What is assumed of a program that no table lists.

use super::call::Launch;
use super::table::*;
use crate::model::effect::Change;
use crate::model::hosts;
use crate::model::text::Wildcard;
use crate::paths::Kind;

pub const ANY_SCRIPT: Program = program("").word_options().operands(&[Guessed]);
pub const ANY_PROGRAM: Program = ANY_SCRIPT.also(guess_command);

/// Parts of an option's name that say its file is loaded, not shown.
const LOADING_WORDS: &str = "env key cert conf ident cred secret token pass auth pem tls ssl netrc account store var \
                             exclude ignore sign p12 pfx";

const OUTPUT_OPTIONS: &str = "o out output outfile outdir out-file out-dir outDir output-file output-dir target-dir";

/// Names of programs that are as likely to be another program's subcommand.
const COMMON_WORDS: &str = "at batch command cut env eval exec expand format halt head init install join kill link \
                            mount open passwd paste patch poweroff printenv reboot script service set shutdown sort \
                            split su sync test time touch trash truncate unlink watch";

/// How many of its own words may stand between a runner and the command that it runs.
const MAX_RUNNER_WORDS: usize = 3;

fn may_be_path(word: &Text) -> bool {
    !word.is_empty() && word.len() < 1024 && !word.contains('\n') && &**word != "-"
}

/// Notes a word that may be a path leading out of the current folder, or a URL.
pub fn note_path(call: &mut Call<'_, '_>, word: &Text) {
    if hosts::scheme_of(word).is_some() && !word.contains(char::is_whitespace) {
        call.guessing(|call| call.connect(word));
    } else if may_be_path(word) && (word.contains('/') || &**word == "..") {
        call.guessing(|call| call.read(word));
    }
}

/// Takes the program to write what follows an option such as `--out`. If it `shows` them, it is also taken to print any
/// other file that its arguments name, unless an option's name says otherwise.
pub fn guess_paths(call: &mut Call<'_, '_>, shows: bool) {
    let arguments = &call.arguments;
    let attached = arguments
        .flags
        .iter()
        .filter(|flag| flag.role.is_none())
        .filter_map(|flag| Some((Some(&*flag.name), flag.value.as_ref()?)));
    let operands =
        arguments.operands.iter().enumerate().map(|(index, operand)| (arguments.flag_before(index), operand));
    let words: Vec<_> = attached
        .chain(operands)
        .filter(|(option, word)| shows || is_output(*option, word))
        .map(|(option, word)| (option.is_some_and(loads), is_output(option, word), word.clone()))
        .collect();
    for (loaded, is_output, word) in words {
        let value = word.as_setting().map(|(_, value)| value);
        if is_output {
            call.write(&word, Change::Content, Kind::File);
        } else if loaded || value.is_some() || hosts::scheme_of(&word).is_some() {
            note_path(call, &word.with(value.unwrap_or(&word)));
        } else if may_be_path(&word)
            && (word.wildcard != Wildcard::No || !word.contains(' ') || word.starts_with(['/', '.']))
        {
            call.guessing(|call| call.show(&word.with(word.trim_start_matches('@'))));
        }
    }
}

fn is_output(option: Option<&str>, value: &str) -> bool {
    option.is_some_and(|option| lists(OUTPUT_OPTIONS, option.trim_start_matches('-')))
        && value.contains('/')
        && !value.contains([':', ',', '='])
}

fn loads(option: &str) -> bool {
    let option = option.to_ascii_lowercase();
    matches!(&*option, "-i" | "-e" | "-k" | "-c")
        || LOADING_WORDS.split_ascii_whitespace().any(|word| option.contains(word))
}

/// Judges a script or plug-in as the tool that it is named after, if that has forms: `python manage.py flush`.
pub fn run_as_tool(call: &mut Call<'_, '_>, path: &str) {
    let name = crate::programs::name_of(path);
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    if let Some(listed) =
        crate::programs::lookup(&name).or_else(|| crate::programs::lookup(stem)).filter(|listed| listed.has_verbs())
    {
        let words = call.take_operands();
        super::roles::apply(listed, call, words);
    }
}

/// `cargo sqlx …`, `go run PACKAGE …`
pub fn run_plugin(call: &mut Call<'_, '_>) {
    let mut words =
        call.words.iter().skip_while(|word| word.starts_with(['-', '+']) || lists("run tool exec", word)).cloned();
    if let Some(name) = words.next() {
        let operands = std::mem::replace(&mut call.arguments.operands, words.collect());
        run_as_tool(call, &name);
        call.arguments.operands = operands;
    }
}

/// Takes the program to run a listed one that follows it with arguments of its own, as in `rtk git reset --hard`.
pub fn guess_command(call: &mut Call<'_, '_>) {
    let arguments = &call.arguments;
    let is_command = |(index, word): &(usize, &Text)| {
        (arguments.separator == Some(*index) || !lists(COMMON_WORDS, word)) && crate::programs::lookup(word).is_some()
    };
    let candidates = arguments
        .operands
        .iter()
        .enumerate()
        .filter(|(index, _)| *index <= MAX_RUNNER_WORDS || arguments.separator == Some(*index));
    let Some((index, command)) = candidates.into_iter().find(is_command) else { return };
    let words = call
        .words
        .iter()
        .skip_while(|word| word.span != command.span || word.known != command.known)
        .cloned()
        .collect::<Vec<_>>();
    // After an option it may be a mere value, as in `shellcheck -s bash -`, so only its arguments count.
    let stdin = arguments.flag_before(index).map(|_| Text::default());
    if words.len() > 1 {
        call.arguments.operands.truncate(index);
        call.arguments.flags.retain(|flag| flag.position <= index);
        guess_paths(call, false);
        // A runner's own words say how to run the command, so the files among them are loaded, not shown.
        let own = std::mem::take(&mut call.arguments);
        own.flags
            .iter()
            .filter_map(|flag| flag.value.as_ref())
            .chain(&own.operands)
            .for_each(|word| note_path(call, word));
        call.guessing(|call| call.launch(Launch::Program(words), stdin));
    }
}
