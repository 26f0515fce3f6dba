//! The parser's position in the text, and the tokens that every rule shares.
//!
//! Bash drops backslash-newline before it forms tokens, even inside `&&` or `$(`, so `peek` and `eat` do too.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::shell::MAX_PIECES;
use crate::shell::nesting::Nests;
use crate::shell::syntax::{Parsed, Part, Span, SyntaxError, SyntaxFault};

/// A text may be read again twice over, and a short one this much more, so that honest nesting is never refused.
const FREE_REREADING_BYTES: usize = 32 << 10;

const KEYWORDS: [&str; 21] = [
    "if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case", "esac", "in",
    "function", "coproc", "time", "{", "}", "[[", "!",
];

/// What a script may still cost, shared with the parsers of the text inside it. Zero is past the limit.
struct Allowance {
    /// Nodes of the tree, each of which takes far more memory than its text.
    pieces: Cell<usize>,
    /// Bytes that may be read again. Nested `$((…) )` would otherwise take exponential time.
    rereading: Cell<usize>,
}

/// A heredoc whose operator has been read and whose body starts on the next line.
pub struct PendingHeredoc {
    pub delimiter: String,
    pub quoted: bool,
    pub strip_tabs: bool,
    pub body: Rc<OnceCell<Vec<Part>>>,
}

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where `text` starts in the outermost script.
    base: usize,
    /// What every span is, if `text` is not as it was written and so has no offsets in the script.
    pinned: Option<Span>,
    depth: usize,
    allowance: Rc<Allowance>,
    pub heredocs: Vec<PendingHeredoc>,
    pub heredoc_bodies: Vec<Span>,
    pub in_substitution: bool,
    pub is_zsh: bool,
}

#[inline]
pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, is_zsh: bool) -> Self {
        let rereading = text.len().saturating_mul(2).saturating_add(FREE_REREADING_BYTES);
        let allowance = Allowance { pieces: Cell::new(MAX_PIECES + 1), rereading: Cell::new(rereading) };
        Self { is_zsh, ..Self::sharing(text, Rc::new(allowance)) }
    }

    fn sharing(text: &'a str, allowance: Rc<Allowance>) -> Self {
        Self {
            text,
            allowance,
            at: 0,
            base: 0,
            pinned: None,
            depth: 0,
            heredocs: Vec::new(),
            heredoc_bodies: Vec::new(),
            in_substitution: false,
            is_zsh: false,
        }
    }

    /// A parser for text that bash only reads when it expands it: a backquoted command or a heredoc's body.
    pub fn inner<'b>(&self, text: &'b str, start: usize) -> Parser<'b> {
        let pinned = self.pinned.or((!self.since(start).starts_with(text)).then(|| self.span_from(start)));
        Parser {
            base: self.base + start,
            pinned,
            depth: self.depth + 1,
            is_zsh: self.is_zsh,
            ..Parser::sharing(text, Rc::clone(&self.allowance))
        }
    }

    /// Counts new nodes of the tree.
    pub fn grow(&self, pieces: usize) -> Parsed<()> {
        self.allowance.pieces.update(|left| left.saturating_sub(pieces));
        self.within_limits()
    }

    /// How many nodes there have been since the last part.
    pub fn pieces_used(&self) -> usize {
        MAX_PIECES + 1 - self.allowance.pieces.get()
    }

    pub fn forget_pieces(&self) {
        self.allowance.pieces.set(MAX_PIECES + 1);
    }

    /// Goes back to `start`, unless too much has been read twice already.
    pub fn rewind(&mut self, start: usize) -> Parsed<()> {
        self.allowance.rereading.update(|left| left.saturating_sub(self.at.saturating_sub(start)));
        self.within_limits()?;
        self.at = start;
        Ok(())
    }

    pub fn within_limits(&self) -> Parsed<()> {
        let problem = match (self.allowance.pieces.get(), self.allowance.rereading.get()) {
            (0, _) => SyntaxFault::TooLarge,
            (_, 0) => SyntaxFault::TooAmbiguous,
            _ => return Ok(()),
        };
        Err(SyntaxError { problem, span: self.span_from(self.at) })
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.at)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        self.pinned.unwrap_or(Span { start: self.base + start, end: self.base + end })
    }

    pub fn error(&self, problem: SyntaxFault) -> SyntaxError {
        let line = self.rest().lines().next().unwrap_or_default();
        SyntaxError { problem, span: self.span(self.at, self.at + line.len()) }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn past_continuations(&self, mut at: usize) -> usize {
        while self.text.as_bytes().get(at..at + 2) == Some(b"\\\n") {
            at += 2;
        }
        at
    }

    /// The bytes ahead, each with the position after it.
    fn ahead(&self) -> impl Iterator<Item = (u8, usize)> {
        let mut at = self.at;
        std::iter::from_fn(move || {
            at = self.past_continuations(at) + 1;
            Some((*self.text.as_bytes().get(at - 1)?, at))
        })
    }

    pub fn peek(&mut self) -> Option<u8> {
        self.at = self.past_continuations(self.at);
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn peek_second(&self) -> Option<u8> {
        self.ahead().nth(1).map(|(byte, _)| byte)
    }

    /// The next character as written, even if a line continuation starts there.
    pub fn raw_char(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    #[inline]
    fn end_of(&self, token: &str) -> Option<usize> {
        // Most tokens that are tried do not even start here.
        let next = self.text.as_bytes().get(self.at);
        if next == token.as_bytes().first() || next == Some(&b'\\') { self.follow(token) } else { None }
    }

    fn follow(&self, token: &str) -> Option<usize> {
        let mut ahead = self.ahead();
        token
            .bytes()
            .try_fold(self.at, |_, wanted| ahead.next().filter(|(byte, _)| *byte == wanted).map(|(_, end)| end))
    }

    pub fn sees(&self, token: &str) -> bool {
        self.end_of(token).is_some()
    }

    pub fn sees_word(&self, word: &str) -> bool {
        self.sees(word) && self.ahead().nth(word.len()).is_none_or(|(byte, _)| ends_word(byte))
    }

    pub fn sees_process_substitution(&self) -> bool {
        self.sees("<(") || self.sees(">(")
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.end_of(token).map(|end| self.at = end).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.sees_word(word) && self.eat(word)
    }

    pub fn expect(&mut self, token: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(SyntaxFault::Expected(token))) }
    }

    pub fn expect_word(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.error(SyntaxFault::Expected(word))) }
    }

    /// The ASCII bytes ahead that `wanted` accepts.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        let mut taken = String::new();
        while let Some(byte) = self.peek().filter(|&byte| wanted(byte)) {
            taken.push(byte.into());
            self.at += 1;
        }
        taken
    }

    /// The reserved word ahead, if there is one.
    pub fn keyword(&mut self) -> Option<&'static str> {
        let first = self.peek()?;
        KEYWORDS.into_iter().find(|word| word.as_bytes().first() == Some(&first) && self.sees_word(word))
    }

    /// Skips blanks and a comment, up to the end of the line.
    pub fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub fn at_word(&mut self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte) || self.sees_process_substitution())
    }
}

impl Nests for Parser<'_> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn too_deep(&self) -> SyntaxError {
        self.error(SyntaxFault::TooDeep)
    }
}
