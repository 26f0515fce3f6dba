//! Redis commands.

use super::Loss;
use crate::code::cursor::is_word;

pub fn losses(text: &str) -> Vec<Loss> {
    text.lines().filter(|line| flushes(&line.to_ascii_lowercase())).map(|_| Loss::Truncate).collect()
}

fn flushes(line: &str) -> bool {
    // redis-cli takes a repeat count before the command.
    let mut all = words(line).skip_while(|word| word.parse::<u64>().is_ok());
    match all.next() {
        Some("eval") => line.split("call").skip(1).any(|arguments| words(arguments).next().is_some_and(is_flush)),
        Some(command) => {
            is_flush(command)
                && !line.trim_start().starts_with('#')
                && all.all(|mode| matches!(mode, "sync" | "async" | "\0"))
        }
        None => false,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

fn is_flush(command: &str) -> bool {
    matches!(command, "flushall" | "flushdb")
}
