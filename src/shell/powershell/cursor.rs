//! The parser's position in the text, and the characters that every rule shares.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::shell::cursor::Parsed;
use crate::shell::{MAX_NESTING, MAX_PIECES, Span, SyntaxError, SyntaxFault};

pub struct PsCursor<'a> {
    text: &'a str,
    pub at: usize,
    depth: usize,
    pub pieces: usize,
    shared_text: OnceCell<Rc<str>>,
}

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

impl<'a> PsCursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0, pieces: 0, shared_text: OnceCell::new() }
    }

    /// One copy of the text for all the blocks in it.
    pub fn shared_text(&self) -> Rc<str> {
        Rc::clone(self.shared_text.get_or_init(|| self.text.into()))
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span { start, end: start + self.since(start).trim_end().len() }
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn peek_second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    pub fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.at += next.len_utf8())
    }

    pub fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        self.at += if seen { token.len() } else { 0 };
        seen
    }

    pub fn eat_if(&mut self, wanted: impl Fn(char) -> bool) -> bool {
        self.peek().is_some_and(wanted) && self.bump().is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (start, rest) = (self.at, self.rest());
        self.at += rest.find(|next| !wanted(next)).unwrap_or(rest.len());
        self.since(start)
    }

    /// Whether `keyword` is ahead as a word of its own, in any case.
    pub fn sees_keyword(&self, keyword: &str) -> bool {
        self.rest().split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword) && after.chars().next().is_none_or(ends_word)
        })
    }

    /// Takes `keyword` if it is next, on this line or a later one.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        // `catch[IO.IOException]` needs no blank.
        let bracketed = || self.rest().get(..=keyword.len()).is_some_and(|word| word.eq_ignore_ascii_case("catch["));
        let seen = self.sees_keyword(keyword) || (keyword == "catch" && bracketed());
        self.at = if seen { self.at + keyword.len() } else { start };
        seen
    }

    /// Takes `token`, which may be on a later line.
    pub fn expect(&mut self, token: &'static str) -> Parsed<()> {
        self.skip_lines();
        if self.eat(token) { Ok(()) } else { Err(self.expected(token)) }
    }

    pub fn expect_end(&mut self) -> Parsed<()> {
        self.peek().map_or(Ok(()), |_| Err(self.error(SyntaxFault::Unexpected)))
    }

    pub fn expected(&self, what: &'static str) -> SyntaxError {
        self.error(SyntaxFault::Expected(what))
    }

    pub fn error(&self, problem: SyntaxFault) -> SyntaxError {
        let line = self.rest().lines().next().unwrap_or_default();
        SyntaxError { problem, span: Span { start: self.at, end: self.at + line.len() } }
    }

    /// Skips blanks, comments and continued lines, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some('#') => _ = self.take_while(|next| !is_line_end(next)),
                Some('<') if self.sees("<#") => {
                    let Some(length) = self.rest().get(2..).and_then(|comment| comment.find("#>")) else { return };
                    self.at += length + 4;
                }
                Some('`') if self.peek_second().is_some_and(char::is_whitespace) => {
                    self.at += 1;
                    _ = self.eat("\r\n") || self.bump().is_some();
                }
                Some(next) if (next.is_whitespace() && !is_line_end(next)) || next == '\u{feff}' => _ = self.bump(),
                _ => return,
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat_if(is_line_end) {
            self.skip_blanks();
        }
    }

    pub fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    pub fn at_statement_end(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_none_or(|next| is_line_end(next) || matches!(next, ';' | ')' | '}'))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(SyntaxFault::TooDeep));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Counts a new node of the tree.
    pub fn grow(&mut self) -> Parsed<()> {
        self.pieces += 1;
        if self.pieces > MAX_PIECES { Err(self.error(SyntaxFault::TooLarge)) } else { Ok(()) }
    }
}
