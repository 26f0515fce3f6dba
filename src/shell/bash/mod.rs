//! The text of bash and zsh to a syntax tree, by recursive descent: each rule is a function over one [`Parser`].

mod clauses;
mod commands;
mod cursor;
mod heredocs;
mod parameters;
mod parts;
mod redirects;
#[cfg(test)]
mod tests;
mod words;
mod zsh;

use super::{Script, ShellKind, Span};
use cursor::Parser;

/// Parses a script a part at a time, each with its number of pieces, so that a long one is never a tree all at once.
/// Bash runs the lines before a syntax error, so those are returned beside the error, which ends the parts.
pub fn parse_in_parts(text: &str, shell: ShellKind) -> impl Iterator<Item = (Script, usize)> {
    let mut parser = Parser::new(text, shell == ShellKind::Zsh);
    std::iter::from_fn(move || commands::next_part(&mut parser))
}

#[cfg(test)]
pub fn parse(text: &str) -> Script {
    commands::script(&mut Parser::new(text, false))
}

/// Where the bodies of a script's heredocs are, in order.
pub fn heredoc_bodies(text: &str) -> Vec<Span> {
    let mut parser = Parser::new(text, false);
    while commands::next_part(&mut parser).is_some() {}
    parser.heredoc_bodies
}
