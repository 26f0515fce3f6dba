//! A position in text, for the parsers of PowerShell and cmd. bash's has to look past line continuations.

use std::cell::OnceCell;
use std::rc::Rc;

use super::MAX_PIECES;
use super::nesting::Nests;
use super::syntax::{Parsed, Span, SyntaxError, SyntaxFault};

pub struct Scanner<'a> {
    text: &'a str,
    pub at: usize,
    depth: usize,
    pub pieces: usize,
    shared_text: OnceCell<Rc<str>>,
}

impl<'a> Scanner<'a> {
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

    pub fn expect_end(&self) -> Parsed<()> {
        self.peek().map_or(Ok(()), |_| Err(self.error(SyntaxFault::Unexpected)))
    }

    pub fn expected(&self, what: &'static str) -> SyntaxError {
        self.error(SyntaxFault::Expected(what))
    }

    pub fn error(&self, problem: SyntaxFault) -> SyntaxError {
        let line = self.rest().lines().next().unwrap_or_default();
        SyntaxError { problem, span: Span { start: self.at, end: self.at + line.len() } }
    }

    /// Counts a new node of the tree.
    pub fn grow(&mut self) -> Parsed<()> {
        self.pieces += 1;
        if self.pieces > MAX_PIECES { Err(self.error(SyntaxFault::TooLarge)) } else { Ok(()) }
    }
}

impl Nests for Scanner<'_> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn too_deep(&self) -> SyntaxError {
        self.error(SyntaxFault::TooDeep)
    }
}
