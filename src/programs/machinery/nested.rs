//! Finds the command that another program is given to run: `railway run …`, `vagrant ssh -c '…'`, `foo exec -- …`.

use super::call::Launch;
use super::options::Arguments;
use super::table::*;
use super::wording;
use crate::model::effect::Machine;
use crate::paths;
use crate::programs::{lookup, name_of};

/// Names of programs that are as likely to be another program's subcommand, or a plain word among its operands.
const COMMON_WORDS: &str = "ace at batch bolt cmd command console convert copilot crash cut del dir emulator env eval \
                            exec expand file fin format garden halt head host init install join k kill link man \
                            migrate modal mount open pass passwd paste patch perf phase platform pm poweroff \
                            powershell printenv pwsh reboot recovery render retry rip salt script scrub service set \
                            shutdown sort split su sync task test time toolbox touch trash truncate unlink view watch \
                            wipe";

const RUNNING_VERBS: &str = "exec execute run shell ssh x";

/// The last words of the long options that take a command: `--command`, `--exec`, `--ssh-cmd`, `--post-hook`.
const COMMAND_OPTIONS: &str = "cmd command commands exec execute hook run script";
const SHORT_COMMAND_OPTIONS: &str = "-c -C -e -x";

/// How many of its own words may stand between a runner, or its verb, and the command that it runs.
const MAX_RUNNER_WORDS: usize = 3;

#[derive(Debug)]
pub struct Nested {
    /// How many of the words are the outer program's own.
    pub own_words: usize,
    launches: Vec<Launch>,
    venue: Venue,
    pub is_guess: bool,
    /// After an option the program's name may be a mere value, as in `shellcheck -s bash -`, so it gets no input.
    follows_option: bool,
}

impl Nested {
    fn new(own_words: usize, launches: Vec<Launch>, venue: Venue) -> Self {
        Self { own_words, launches, venue, is_guess: false, follows_option: false }
    }

    pub fn run(self, call: &mut Call<'_, '_>) {
        call.go_to(self.venue);
        for launch in self.launches {
            let stdin = self.follows_option.then(Text::default);
            if self.is_guess { call.guessing(|call| call.launch(launch, stdin)) } else { call.launch(launch, stdin) }
        }
    }
}

/// Whether a word names a listed program, alone or in a folder of programs.
pub fn names_program(word: &str) -> bool {
    let is_in_bin = || paths::parent(word).is_some_and(|folder| folder == "." || folder.ends_with("bin"));
    (!word.contains('/') || is_in_bin()) && !word.contains(char::is_whitespace) && lookup(&name_of(word)).is_some()
}

pub fn is_common_word(word: &str) -> bool {
    lists(COMMON_WORDS, word)
}

/// Whether text reads as shell commands, one of which starts with a listed program.
fn is_command_line(text: &str) -> bool {
    text.split([';', '&', '|', '\n']).any(|command| {
        let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
        words.next().is_some_and(|first| names_program(first) && (first == "printenv" || !is_common_word(first)))
    })
}

fn takes_command(option: &str) -> bool {
    let last_word = option.rsplit('-').next().unwrap_or_default();
    lists(SHORT_COMMAND_OPTIONS, option) || lists(COMMAND_OPTIONS, last_word)
}

fn script(line: Text) -> Launch {
    Launch::Script(line, Vec::new())
}

/// Words that start with a quoted command line are joined and given to a shell, as ssh does.
fn launch_of(words: &[Text]) -> Launch {
    match words.first() {
        Some(first) if first.contains(char::is_whitespace) || first.as_setting().is_some() => {
            script(Text::join(words, " "))
        }
        _ => Launch::Program(words.to_vec()),
    }
}

/// The command of a form that the table says runs one. The form's own words end before the operand `start`.
pub fn declared(arguments: &Arguments, words: &[Text], start: usize, venue: Venue) -> Option<Nested> {
    let mut options = arguments.flags.iter().filter(|flag| flag.role == Some(InnerScript)).peekable();
    if let Some(first) = options.peek() {
        // Some take several values: `--scripts 'cd app' 'make'`.
        let more = arguments.operands.iter().skip(first.position).filter(|word| word.contains(' ')).cloned();
        let lines: Vec<_> = options.filter_map(|flag| flag.value.clone()).chain(more).collect();
        return Some(Nested::new(words.len(), vec![script(Text::join(&lines, "\n"))], venue));
    }
    let is_runnable = |word: &Text| names_program(word) || word.starts_with("./") || word.contains(' ');
    let last_runnable = arguments.operands.iter().rposition(is_runnable).unwrap_or(0);
    let is_own = |index: usize, word: &Text| {
        if arguments.separator.is_some_and(|separator| index >= separator) {
            return word.starts_with('-');
        }
        // An option may take two paths: `--bind /from /to`.
        let is_second_value = word.starts_with('/') && arguments.flag_before(index.saturating_sub(1)).is_some();
        let is_value = arguments.flag_before(index).is_some() || is_second_value;
        is_value && !is_runnable(word) && (index < last_runnable || arguments.separator.is_some())
    };
    let mut operands = arguments.operands.iter().enumerate().skip(start).filter(|(index, word)| !is_own(*index, word));
    let (mut index, mut first) = operands.next()?;
    // An unlisted option's value may have been taken for the machine's name, and that name then for the command.
    if !is_runnable(first)
        && arguments.separator.is_none_or(|separator| separator > index)
        && let Some((next, word)) = operands.next()
        && (arguments.separator == Some(next)
            || (venue != On(Machine::Here) && word.contains(' ') && is_command_line(word)))
    {
        (index, first) = (next, word);
    }
    let own_words = arguments.word_of(index);
    let mut command = words.get(own_words..)?;
    // `heroku run printenv --app shop` takes its own options from the end too.
    let is_own_option =
        |word: &Text| arguments.flags.iter().any(|flag| flag.role == Some(Data) && flag.name == word.known);
    while let [rest @ .., option, _] = command
        && arguments.separator.is_none_or(|separator| separator > index)
        && is_own_option(option)
    {
        command = rest;
    }
    let is_guess = !is_runnable(first) && arguments.separator != Some(index);
    Some(Nested { is_guess, ..Nested::new(own_words, vec![launch_of(command)], venue) })
}

/// A listed program that stands among the arguments as a command would, as in `rtk git reset --hard`.
pub fn guessed(nesting: Nesting, arguments: &Arguments, words: &[Text]) -> Option<Nested> {
    if nesting == Nesting::Never {
        return None;
    }
    // A program of the project's own is as likely to be given a command line to parse or judge.
    let reads_lines = nesting != Nesting::Unquoted;
    let mut room = if nesting == Nesting::AfterVerb { 0 } else { MAX_RUNNER_WORDS + 1 };
    let (mut verb, mut lines) = (None, Vec::new());
    let venue = |verb: Option<&str>| if verb == Some("ssh") { On(Machine::Remote) } else { On(Machine::Here) };
    for (index, word) in arguments.operands.iter().enumerate() {
        let (is_separated, option) = (arguments.separator == Some(index), arguments.flag_before(index));
        let is_line = || reads_lines && is_command_line(word);
        if option.is_some_and(takes_command) && (nesting != Nesting::AfterVerb || verb.is_some()) && word.contains(' ')
        {
            lines.extend(is_line().then(|| script(word.clone())));
            continue;
        }
        let (has_arguments, is_awaited) = (arguments.word_of(index) + 1 < words.len(), verb.is_some() && room > 0);
        let starts_command = match () {
            () if room == 0 && !is_separated => false,
            () if word.contains(' ') => (is_awaited || is_separated) && option.is_none() && is_line(),
            () if !names_program(word) => false,
            // After `run`, a common word is the name of a task.
            () if is_common_word(word) && is_awaited => is_separated || &**word == "printenv" || verb == Some("exec"),
            () if is_common_word(word) => is_separated && has_arguments,
            () => has_arguments,
        };
        if starts_command {
            let own_words = arguments.word_of(index);
            lines.push(launch_of(words.get(own_words..)?));
            let nested = Nested::new(own_words, lines, venue(verb));
            return Some(Nested { is_guess: true, follows_option: option.is_some(), ..nested });
        }
        match word.rsplit([':', '.', '-']).next().filter(|last| lists(RUNNING_VERBS, last) && option.is_none()) {
            Some(running) => (verb, room) = (Some(running), MAX_RUNNER_WORDS + 1),
            None if option.is_some() => {}
            None if verb.is_none() && wording::takes_names(word) => room = 0,
            None => room = room.saturating_sub(1),
        }
    }
    let attached = arguments.flags.iter().filter(|flag| flag.role.is_none() && takes_command(&flag.name));
    let attached = attached.filter_map(|flag| flag.value.clone()).filter(|line| is_command_line(line));
    lines.extend(attached.filter(|_| reads_lines && (nesting != Nesting::AfterVerb || verb.is_some())).map(script));
    (!lines.is_empty()).then(|| Nested { is_guess: true, ..Nested::new(words.len(), lines, venue(verb)) })
}
