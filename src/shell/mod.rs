//! Shell text to syntax trees: bash, PowerShell and cmd. Knows no policy and no disk.
//!
//! A NUL in the text is an ordinary word character here; later stages use it for text that cannot be worked out.

mod bash;
pub mod cmd;
mod escapes;
mod nesting;
pub mod powershell;
mod scanner;
mod syntax;

pub use bash::{heredoc_bodies, parse_in_parts};
pub use escapes::{unescape, unescape_as_echo};
pub use syntax::*;

/// How deep commands, substitutions and expansions may nest.
pub const MAX_NESTING: usize = 64;
/// How many commands, words and expansions one part of a script may have. It bounds the memory of the tree.
const MAX_PIECES: usize = 60_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellKind {
    /// Also sh. For a tool's command it means the agent's own shell, which may be zsh.
    #[default]
    Bash,
    Zsh,
    PowerShell,
    Cmd,
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
