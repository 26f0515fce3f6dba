//! Redirections.

use super::cursor::Parser;
use super::{heredocs, words};
use crate::shell::syntax::*;
use crate::shell::{is_name, is_name_byte};

/// Each operator with its default descriptor; one that starts another comes after it.
const OPERATORS: [(&str, Descriptor, OpenMode); 9] = [
    ("&>>", Descriptor::Both, OpenMode::Append),
    ("&>", Descriptor::Both, OpenMode::Write),
    (">>", Descriptor::Number(1), OpenMode::Append),
    (">|", Descriptor::Number(1), OpenMode::Write),
    (">&", Descriptor::Number(1), OpenMode::Duplicate),
    (">", Descriptor::Number(1), OpenMode::Write),
    ("<>", Descriptor::Number(0), OpenMode::ReadWrite),
    ("<&", Descriptor::Number(0), OpenMode::Duplicate),
    ("<", Descriptor::Number(0), OpenMode::Read),
];

pub fn redirect(parser: &mut Parser<'_>) -> Parsed<Option<Redirect>> {
    if !matches!(parser.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9')) {
        return Ok(None);
    }
    let start = parser.at;
    let descriptor = descriptor(parser);
    let (default, kind) = if parser.eat("<<<") {
        (Descriptor::Number(0), RedirectKind::HereString(words::next_word(parser)?))
    } else if parser.eat("<<") {
        (Descriptor::Number(0), heredocs::heredoc(parser)?)
    } else if !parser.sees_process_substitution()
        && let Some((_, default, mode)) = OPERATORS.into_iter().find(|(operator, ..)| parser.eat(operator))
    {
        (default, RedirectKind::Path(mode, words::next_word(parser)?))
    } else {
        parser.at = start;
        return Ok(None);
    };
    Ok(Some(Redirect { descriptor: descriptor.unwrap_or(default), kind }))
}

/// The number or `{name}` that stands right before `<` or `>`.
fn descriptor(parser: &mut Parser<'_>) -> Option<Descriptor> {
    let start = parser.at;
    let descriptor = if parser.eat("{") {
        let name = parser.take_while(is_name_byte);
        (is_name(&name) && parser.eat("}")).then_some(Descriptor::Named(name))
    } else {
        parser.take_while(|byte| byte.is_ascii_digit()).parse().ok().map(Descriptor::Number)
    };
    let descriptor = descriptor.filter(|_| matches!(parser.peek(), Some(b'<' | b'>')));
    if descriptor.is_none() {
        parser.at = start;
    }
    descriptor
}
