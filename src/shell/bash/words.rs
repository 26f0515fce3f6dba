//! Words: where one ends, and whether it is an assignment.

use super::cursor::{Parser, ends_word};
use super::heredocs::skip_lines;
use super::parts::{self, Quoting, push_text};
use super::zsh;
use crate::shell::is_name;
use crate::shell::nesting::Nests;
use crate::shell::syntax::*;

/// Where a word stands, which decides what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Before the program's name, where `a[1 + 1]=x` is one word.
    CommandStart,
    Argument,
    /// After `=~`, where `(` and `|` are ordinary.
    Regex,
}

/// Whether the parts read so far are `name`, `name[…]` or either with a `+`.
fn is_assignment_target(parts: &[Part]) -> bool {
    let (Some(Part::Bare(first)), Some(Part::Bare(last))) = (parts.first(), parts.last()) else { return false };
    let last = last.strip_suffix('+').unwrap_or(last);
    match first.split_once('[') {
        Some((name, _)) => is_name(name) && last.ends_with(']'),
        None => parts.len() == 1 && is_name(last),
    }
}

/// A word that is expanded as a glob, so that zsh would run the code in a qualifier such as `*(e:'…':)`.
pub fn argument(parser: &mut Parser<'_>) -> Parsed<Word> {
    let start = parser.at;
    let word = word(parser, Position::Argument)?;
    let ends_in_group = matches!(word.parts.last(), Some(Part::Bare(last)) if last.ends_with(')'));
    let qualifier = |(before, group): (&str, &str)| before.ends_with(['*', '?']) && !group.contains('|');
    if ends_in_group && !parser.is_zsh && parser.since(start).split_once('(').is_some_and(qualifier) {
        parser.at = start;
        return Err(parser.error(SyntaxFault::GlobQualifier));
    }
    Ok(word)
}

pub fn word(parser: &mut Parser<'_>, place: Position) -> Parsed<Word> {
    let start = parser.at;
    let (mut target, mut parts) = (Vec::new(), Vec::with_capacity(1));
    let (mut may_assign, mut may_subscript) = (true, place == Position::CommandStart);
    let mut end = start;
    while let Some(byte) = parser.peek() {
        match (byte, parts.as_slice()) {
            _ if parts::is_bare(byte) => parts::bare_text(parser, &mut parts)?,
            (b'=', _) if std::mem::take(&mut may_assign) && is_assignment_target(&parts) => {
                parser.eat("=");
                push_text(&mut parts, "=", false);
                target = std::mem::take(&mut parts);
                if parser.eat("(") {
                    parts.push(Part::Array(parser.nested(array)?));
                }
            }
            (b'[', [Part::Bare(name)]) if may_assign && std::mem::take(&mut may_subscript) && is_name(name) => {
                bracketed(parser, &mut parts, "[", "]")?;
            }
            (b'(', [Part::Bare(sign)]) if parser.is_zsh && sign == "=" => {
                parser.eat("(");
                parts = vec![Part::Process { list: parser.nested(parts::substitution)?, writable: false }];
            }
            (b'(', [_, ..]) if parser.is_zsh && place == Position::Argument && !parser.sees("()") => {
                zsh::glob_group(parser, &mut parts)?;
            }
            (b'(', [.., Part::Bare(before)]) if before.ends_with(['?', '*', '+', '@', '!']) => {
                bracketed(parser, &mut parts, "(", ")")?;
            }
            (b'(', _) if place == Position::Regex => bracketed(parser, &mut parts, "(", ")")?,
            (b'|', _) if place == Position::Regex => parts::piece(parser, &mut parts, Quoting::None)?,
            _ if ends_word(byte) && !parser.sees_process_substitution() => break,
            _ => parts::piece(parser, &mut parts, Quoting::None)?,
        }
        end = parser.at;
    }
    parser.at = end;
    let value_at = (!target.is_empty()).then_some(target.len());
    if value_at.is_some() {
        parts.splice(..0, target);
    }
    Ok(Word { parts, span: parser.span_from(start), value_at })
}

pub fn array(parser: &mut Parser<'_>) -> Parsed<Vec<Word>> {
    let mut words = Vec::new();
    loop {
        skip_lines(parser);
        if parser.eat(")") {
            return Ok(words);
        }
        words.push(required_word(parser)?);
    }
}

/// A bracketed stretch of a word, brackets included, in which blanks and operators are ordinary.
fn bracketed(parser: &mut Parser<'_>, parts: &mut Vec<Part>, open: &'static str, close: &'static str) -> Parsed<()> {
    parser.eat(open);
    push_text(parts, open, false);
    parts::balanced(parser, parts, open, close, Quoting::None)?;
    push_text(parts, close, false);
    Ok(())
}

/// A word that must be there, with the blanks around it.
pub fn required_word(parser: &mut Parser<'_>) -> Parsed<Word> {
    let word = next_word(parser)?;
    parser.skip_blanks();
    Ok(word)
}

/// A word that must be there, after any blanks.
pub fn next_word(parser: &mut Parser<'_>) -> Parsed<Word> {
    parser.skip_blanks();
    if parser.at_word() { word(parser, Position::Argument) } else { Err(parser.error(SyntaxFault::Expected("a word"))) }
}
