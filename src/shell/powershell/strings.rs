//! Quoted strings, here-strings, bare words and variables.

use super::statements;
use super::syntax::PsExpr;
use super::tokens::{ends_word, is_double_quote, is_line_end, is_name_char, is_quote, is_single_quote};
use crate::shell::scanner::Scanner;
use crate::shell::syntax::Parsed;

/// The parts of a string, as they are read.
#[derive(Default)]
struct StringParts {
    done: Vec<PsExpr>,
    text: String,
}

impl StringParts {
    fn push(&mut self, part: PsExpr) {
        if !self.text.is_empty() {
            self.done.push(PsExpr::Literal(std::mem::take(&mut self.text)));
        }
        self.done.push(part);
    }

    fn finish(mut self) -> PsExpr {
        if self.done.is_empty() {
            return PsExpr::Literal(self.text);
        }
        self.done.extend((!self.text.is_empty()).then_some(PsExpr::Literal(self.text)));
        PsExpr::Joined(self.done)
    }
}

pub fn sees_string(cursor: &Scanner<'_>) -> bool {
    (if cursor.sees("@") { cursor.peek_second() } else { cursor.peek() }).is_some_and(is_quote)
}

pub fn string(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let mut parts = StringParts::default();
    if cursor.eat("@") { here_string(cursor, &mut parts) } else { quoted(cursor, &mut parts) }?;
    Ok(parts.finish())
}

fn quoted(cursor: &mut Scanner<'_>, parts: &mut StringParts) -> Parsed<()> {
    let expands = cursor.bump().is_some_and(is_double_quote);
    let closes = if expands { is_double_quote } else { is_single_quote };
    loop {
        parts.text.push_str(cursor.take_while(|next| !(closes(next) || (expands && matches!(next, '$' | '`')))));
        match cursor.peek() {
            None => return Err(cursor.expected("a closing quote")),
            Some('$' | '`') => expansion(cursor, parts)?,
            Some(_) => {
                cursor.bump();
                // A doubled quote stands for one.
                let Some(second) = cursor.peek().filter(|&next| closes(next)) else { return Ok(()) };
                parts.text.push(second);
                cursor.bump();
            }
        }
    }
}

fn here_string(cursor: &mut Scanner<'_>, parts: &mut StringParts) -> Parsed<()> {
    let expands = cursor.bump().is_some_and(is_double_quote);
    let closes = if expands { is_double_quote } else { is_single_quote };
    cursor.take_while(|next| next.is_whitespace() && !is_line_end(next));
    let mut is_first_line = true;
    loop {
        if !(cursor.eat("\r\n") || cursor.eat_if(is_line_end)) {
            return Err(cursor.expected("the here-string's lines, then its end at the start of a line"));
        }
        if cursor.peek().is_some_and(closes) && cursor.peek_second() == Some('@') {
            cursor.bump();
            cursor.bump();
            return Ok(());
        }
        parts.text.extend((!std::mem::take(&mut is_first_line)).then_some('\n'));
        while let Some(next) = cursor.peek().filter(|&next| !is_line_end(next)) {
            match next {
                '`' if cursor.peek_second().is_some_and(is_line_end) => _ = cursor.bump(),
                '$' | '`' if expands => expansion(cursor, parts)?,
                _ => parts.text.extend(cursor.bump()),
            }
        }
    }
}

/// A command's name or an argument, in which quotes, escapes and variables may follow one another.
pub fn word(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let is_plain = |next: char| !(ends_word(next) || is_quote(next) || matches!(next, '$' | '`'));
    let mut parts = StringParts { text: cursor.take_while(is_plain).to_owned(), done: Vec::new() };
    if cursor.peek().is_none_or(ends_word) {
        return if parts.text.is_empty() { Err(cursor.expected("a word")) } else { Ok(PsExpr::Bare(parts.text)) };
    }
    while let Some(next) = cursor.peek().filter(|&next| !ends_word(next)) {
        match next {
            '$' | '`' => expansion(cursor, &mut parts)?,
            _ if is_quote(next) => quoted(cursor, &mut parts)?,
            _ => parts.text.push_str(cursor.take_while(is_plain)),
        }
    }
    Ok(parts.finish())
}

/// Reads what starts with a `$` or a backtick.
fn expansion(cursor: &mut Scanner<'_>, parts: &mut StringParts) -> Parsed<()> {
    if cursor.eat("`") {
        parts.text.extend(escaped(cursor));
    } else if cursor.eat("$(") {
        parts.push(PsExpr::Group(statements::body_until(cursor, ")")?));
    } else {
        cursor.eat("$");
        match variable_name(cursor)? {
            Some(name) => parts.push(PsExpr::Variable(name)),
            None => parts.text.push('$'),
        }
    }
    Ok(())
}

fn escaped(cursor: &mut Scanner<'_>) -> Option<char> {
    Some(match cursor.bump()? {
        // A NUL would be taken for text that is not known.
        '0' | 'a' | 'b' | 'e' | 'f' | 'v' => '\u{1b}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' if cursor.eat("{") => {
            let digits = cursor.take_while(|next| next.is_ascii_hexdigit());
            cursor.eat("}");
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
        }
        other => other,
    })
}

/// The name after a `$` or an `@`; `None` if there is none.
pub fn variable_name(cursor: &mut Scanner<'_>) -> Parsed<Option<String>> {
    cursor.grow()?;
    let start = cursor.at;
    if cursor.eat("{") {
        let mut name = String::new();
        loop {
            match cursor.bump().ok_or_else(|| cursor.expected("}"))? {
                '}' => return Ok(Some(name.to_lowercase())),
                '`' => name.extend(escaped(cursor)),
                other => name.push(other),
            }
        }
    }
    if !cursor.eat_if(|next| matches!(next, '$' | '?' | '^')) {
        let is_part = |next: char| is_name_char(next) || next == '?';
        while !cursor.take_while(is_part).is_empty() && cursor.peek_second().is_some_and(is_part) && cursor.eat(":") {}
    }
    Ok(Some(cursor.since(start).to_lowercase()).filter(|name| !name.is_empty()))
}
