//! Shell text to syntax trees: bash here, PowerShell and cmd in modules of their own. Knows no policy and no disk.
//!
//! A NUL in the text is an ordinary word character here; later stages use it for text that cannot be worked out.

pub mod cmd;
mod commands;
mod cursor;
mod escapes;
mod parameters;
pub mod powershell;
mod redirects;
mod syntax;
#[cfg(test)]
mod tests;
mod words;
mod zsh;

pub use escapes::unescape;
pub use syntax::*;

/// How deep commands, substitutions and expansions may nest.
pub const MAX_NESTING: usize = 64;
/// How many commands, words and expansions one part of a script may have. It bounds the memory of the tree.
const MAX_PIECES: usize = 60_000;
/// A part ends with the first line that takes it past this many.
const PART_PIECES: usize = 1_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellKind {
    /// Also sh. For a tool's command it means the agent's own shell, which may be zsh.
    #[default]
    Bash,
    Zsh,
    PowerShell,
    Cmd,
}

/// Parses a script a part at a time, each with its number of pieces, so that a long one is never a tree all at once.
/// Bash runs the lines before a syntax error, so those are returned beside the error, which ends the parts.
pub fn parse_in_parts(text: &str, shell: ShellKind) -> impl Iterator<Item = (Script, usize)> {
    let mut parser = cursor::Parser::new(text);
    parser.is_zsh = shell == ShellKind::Zsh;
    std::iter::from_fn(move || parser.next_part())
}

#[cfg(any(test, fuzzing))]
pub fn parse(text: &str) -> Script {
    cursor::Parser::new(text).script()
}

/// Where the bodies of a script's heredocs are, in order.
pub fn heredoc_bodies(text: &str) -> Vec<Span> {
    let mut parser = cursor::Parser::new(text);
    while parser.next_part().is_some() {}
    parser.heredoc_bodies
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
