//! What grep, sed, awk, cut and their kin would print, worked out without running them.
//!
//! They are tried on secret files whose values have been replaced, to see whether a command shows any.
//! Each knows only the common part of its program, and gives `None` for the rest.

mod awk;
mod columns;
mod grep;
mod jq;
mod matcher;
mod perl;
mod sed;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

pub use awk::Awk;
pub use columns::{Cut, Unit, translate};
pub use grep::Grep;
pub use jq::Jq;
pub use perl::{as_sed, sed_replacement};
pub use sed::Sed;

/// Stands for one character of a secret. A pattern that guesses at a value matches it, whatever the guess.
pub const VEIL: char = '\u{1}';

/// The lines as these programs see them: a carriage return is part of its line.
pub fn lines(text: &str) -> std::str::SplitTerminator<'_, char> {
    text.split_terminator('\n')
}

pub fn unlines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    lines.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n")
}
