//! The characters, blanks and keywords that every rule shares.

use crate::shell::scanner::Scanner;
use crate::shell::syntax::Parsed;

// PowerShell takes the typographic dashes and quotes for the plain ones.
pub fn is_dash(next: char) -> bool {
    matches!(next, '-' | '\u{2013}'..='\u{2015}')
}

pub fn is_single_quote(next: char) -> bool {
    matches!(next, '\'' | '\u{2018}'..='\u{201b}')
}

pub fn is_double_quote(next: char) -> bool {
    matches!(next, '"' | '\u{201c}'..='\u{201e}')
}

pub fn is_quote(next: char) -> bool {
    is_single_quote(next) || is_double_quote(next)
}

pub fn is_line_end(next: char) -> bool {
    matches!(next, '\n' | '\r')
}

pub fn is_name_char(next: char) -> bool {
    next.is_alphanumeric() || next == '_'
}

/// What ends a bare word. `>` does not: `a>b` is one argument.
pub fn ends_word(next: char) -> bool {
    next.is_whitespace() || matches!(next, '{' | '}' | '(' | ')' | ';' | ',' | '|' | '&')
}

/// Whether `keyword` is ahead as a word of its own, in any case.
pub fn sees_keyword(cursor: &Scanner<'_>, keyword: &str) -> bool {
    cursor
        .rest()
        .split_at_checked(keyword.len())
        .is_some_and(|(word, after)| word.eq_ignore_ascii_case(keyword) && after.chars().next().is_none_or(ends_word))
}

/// Takes `keyword` if it is next, on this line or a later one.
pub fn eat_keyword(cursor: &mut Scanner<'_>, keyword: &str) -> bool {
    let start = cursor.at;
    skip_lines(cursor);
    // `catch[IO.IOException]` needs no blank.
    let bracketed = || cursor.rest().get(..=keyword.len()).is_some_and(|word| word.eq_ignore_ascii_case("catch["));
    let seen = sees_keyword(cursor, keyword) || (keyword == "catch" && bracketed());
    cursor.at = if seen { cursor.at + keyword.len() } else { start };
    seen
}

/// Takes `token`, which may be on a later line.
pub fn expect(cursor: &mut Scanner<'_>, token: &'static str) -> Parsed<()> {
    skip_lines(cursor);
    if cursor.eat(token) { Ok(()) } else { Err(cursor.expected(token)) }
}

/// Skips blanks, comments and continued lines, up to the end of the line.
pub fn skip_blanks(cursor: &mut Scanner<'_>) {
    loop {
        match cursor.peek() {
            Some('#') => _ = cursor.take_while(|next| !is_line_end(next)),
            Some('<') if cursor.sees("<#") => {
                let Some(length) = cursor.rest().get(2..).and_then(|comment| comment.find("#>")) else { return };
                cursor.at += length + 4;
            }
            Some('`') if cursor.peek_second().is_some_and(char::is_whitespace) => {
                cursor.at += 1;
                _ = cursor.eat("\r\n") || cursor.bump().is_some();
            }
            Some(next) if (next.is_whitespace() && !is_line_end(next)) || next == '\u{feff}' => _ = cursor.bump(),
            _ => return,
        }
    }
}

pub fn skip_lines(cursor: &mut Scanner<'_>) {
    skip_blanks(cursor);
    while cursor.eat_if(is_line_end) {
        skip_blanks(cursor);
    }
}

pub fn skip_separators(cursor: &mut Scanner<'_>) {
    skip_lines(cursor);
    while cursor.eat(";") {
        skip_lines(cursor);
    }
}

pub fn at_statement_end(cursor: &mut Scanner<'_>) -> bool {
    skip_blanks(cursor);
    cursor.peek().is_none_or(|next| is_line_end(next) || matches!(next, ';' | ')' | '}'))
}
