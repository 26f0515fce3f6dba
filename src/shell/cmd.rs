//! The text of cmd.exe and of batch files to a syntax tree.
//!
//! cmd has no words of its own: it expands a line, cuts it at the operators and hands each piece on as it stands. So a
//! command is kept as text, with its quotes.

use super::cursor::Parsed;
use super::{Connector, MAX_NESTING, MAX_PIECES, Span, SyntaxError, SyntaxFault};

/// Commands joined by operators. cmd puts the `%variables%` into all of it before it runs any.
#[derive(Debug)]
pub struct CmdLine {
    pub commands: Vec<(CmdLink, CmdCommand)>,
    pub span: Span,
}

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CmdLink {
    Then,
    If(Connector),
    Pipe,
}

#[derive(Debug)]
pub struct CmdCommand {
    pub kind: CmdKind,
    pub redirects: Vec<CmdRedirect>,
    pub span: Span,
}

#[derive(Debug)]
pub enum CmdKind {
    Simple(String),
    Group(Vec<CmdLine>),
    /// `test` is the words of the condition, after any `not`.
    If {
        negated: bool,
        test: Vec<String>,
        then: CmdLine,
        otherwise: Option<CmdLine>,
    },
    For {
        options: Vec<String>,
        variable: char,
        set: String,
        body: CmdLine,
    },
}

#[derive(Debug)]
pub struct CmdRedirect {
    pub descriptor: u32,
    pub appends: bool,
    pub file: String,
}

/// Parses a command line or a batch file. The lines before a syntax error are returned beside it.
pub fn parse(text: &str) -> (Vec<CmdLine>, Option<SyntaxError>) {
    let (mut parser, mut lines) = (CmdParser { text, at: 0, depth: 0, groups: 0, pieces: 0 }, Vec::new());
    let parsed = parser.lines(&mut lines);
    (lines, parsed.err())
}

/// The stretches between the blanks that are outside quotes.
pub fn words(line: &str) -> Vec<&str> {
    let mut quoted = false;
    let ends_word = |next: char| {
        quoted ^= next == '"';
        next.is_whitespace() && !quoted
    };
    line.split(ends_word).filter(|word| !word.is_empty()).collect()
}

/// A word as a program reads it: `\"` is a quote, unless it ends the word, as in `"C:\folder\"`.
pub fn unquoted(word: &str) -> String {
    let inner = word.strip_suffix('"').unwrap_or(word);
    inner.split("\\\"").map(|piece| piece.replace('"', "")).collect::<Vec<_>>().join("\"")
}

struct CmdParser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// Outside all parentheses, a closing one is an ordinary character.
    groups: usize,
    pieces: usize,
}

impl<'a> CmdParser<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, token: &str) -> bool {
        let seen = self.rest().starts_with(token);
        self.at += if seen { token.len() } else { 0 };
        seen
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) {
        self.at += self.rest().find(|next| !wanted(next)).unwrap_or(self.rest().len());
    }

    fn skip_blanks(&mut self) {
        self.skip(|next| matches!(next, ' ' | '\t' | '\r'));
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let seen = self.rest().split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword)
                && after.chars().next().is_none_or(|next| next.is_whitespace() || "(/".contains(next))
        });
        self.at += if seen { keyword.len() } else { 0 };
        seen
    }

    fn error(&self, problem: SyntaxFault) -> SyntaxError {
        let line = self.rest().lines().next().unwrap_or_default();
        SyntaxError { problem, span: Span { start: self.at, end: self.at + line.len() } }
    }

    fn lines(&mut self, lines: &mut Vec<CmdLine>) -> Parsed<()> {
        loop {
            self.skip(char::is_whitespace);
            if self.rest().is_empty() || (self.groups > 0 && self.rest().starts_with(')')) {
                return Ok(());
            }
            lines.push(self.line()?);
        }
    }

    fn line(&mut self) -> Parsed<CmdLine> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(SyntaxFault::TooDeep));
        }
        self.depth += 1;
        let (start, mut commands, mut link) = (self.at, Vec::new(), CmdLink::Then);
        let links = [
            ("&&", CmdLink::If(Connector::And)),
            ("||", CmdLink::If(Connector::Or)),
            ("&", CmdLink::Then),
            ("|", CmdLink::Pipe),
        ];
        loop {
            commands.push((link, self.command()?));
            self.skip_blanks();
            let Some((_, next)) = links.into_iter().find(|(sign, _)| self.eat(sign)) else { break };
            link = next;
        }
        self.depth -= 1;
        Ok(CmdLine { commands, span: Span { start, end: self.at } })
    }

    fn command(&mut self) -> Parsed<CmdCommand> {
        self.skip(|next| matches!(next, ' ' | '\t' | '@' | ',' | ';'));
        let (start, mut redirects) = (self.at, Vec::new());
        self.grow()?;
        let kind = if self.eat_keyword("rem") || self.eat(":") {
            self.skip(|next| next != '\n');
            CmdKind::Group(Vec::new())
        } else if self.eat_keyword("if") {
            self.if_clause()?
        } else if self.eat_keyword("for") {
            self.for_clause()?
        } else {
            self.redirects(&mut redirects)?;
            if self.eat("(") { self.group(&mut redirects)? } else { self.simple(&mut redirects)? }
        };
        Ok(CmdCommand { kind, redirects, span: Span { start, end: self.at } })
    }

    fn grow(&mut self) -> Parsed<()> {
        self.pieces += 1;
        if self.pieces > MAX_PIECES { Err(self.error(SyntaxFault::TooLarge)) } else { Ok(()) }
    }

    fn group(&mut self, redirects: &mut Vec<CmdRedirect>) -> Parsed<CmdKind> {
        let mut lines = Vec::new();
        self.groups += 1;
        self.lines(&mut lines)?;
        self.groups -= 1;
        if !self.eat(")") {
            return Err(self.error(SyntaxFault::Expected(")")));
        }
        self.redirects(redirects)?;
        Ok(CmdKind::Group(lines))
    }

    fn simple(&mut self, redirects: &mut Vec<CmdRedirect>) -> Parsed<CmdKind> {
        let mut line = self.text_until(|_| false);
        while self.rest().starts_with(['<', '>']) {
            // The digit of `2>` is no part of the command.
            let mut before = line.chars().rev();
            if before.next().is_some_and(|last| last.is_ascii_digit())
                && before.next().is_some_and(|next| " \t\"".contains(next))
            {
                line.pop();
                self.at -= 1;
            }
            self.redirects(redirects)?;
            line.push(' ');
            line.push_str(&self.text_until(|_| false));
        }
        Ok(CmdKind::Simple(line))
    }

    fn redirects(&mut self, redirects: &mut Vec<CmdRedirect>) -> Parsed<()> {
        loop {
            self.skip_blanks();
            let descriptor = match self.rest().as_bytes() {
                [digit @ b'0'..=b'9', b'<' | b'>', ..] => {
                    self.at += 1;
                    u32::from(digit - b'0')
                }
                [b'<', ..] => 0,
                [b'>', ..] => 1,
                _ => return Ok(()),
            };
            self.at += 1;
            self.grow()?;
            let appends = self.eat(">");
            if self.eat("&") {
                self.skip(|next| next.is_ascii_digit());
            } else {
                redirects.push(CmdRedirect { descriptor, appends, file: self.word() });
            }
        }
    }

    /// Text up to an operator, the end of the line or one of `stops`, none of which counts in quotes or after `^`.
    fn text_until(&mut self, stops: impl Fn(char) -> bool) -> String {
        let (mut text, mut quoted) = (String::new(), false);
        while let Some(next) = self.rest().chars().next().filter(|&next| next != '\n') {
            if !quoted && (matches!(next, '&' | '|' | '<' | '>') || (next == ')' && self.groups > 0) || stops(next)) {
                break;
            }
            self.at += next.len_utf8();
            quoted ^= next == '"';
            match next {
                '^' if !quoted && (self.eat("\r\n") || self.eat("\n")) => {}
                '^' if !quoted => {
                    text.extend(self.rest().chars().next().inspect(|escaped| self.at += escaped.len_utf8()))
                }
                '\r' => {}
                _ => text.push(next),
            }
        }
        text
    }

    fn word(&mut self) -> String {
        self.skip_blanks();
        self.text_until(char::is_whitespace)
    }

    fn if_clause(&mut self) -> Parsed<CmdKind> {
        self.eat_keyword("/i");
        let negated = self.eat_keyword("not");
        self.skip_blanks();
        let mut test = vec![self.text_until(|next| next.is_whitespace() || next == '=')];
        self.skip_blanks();
        let is_unary =
            |word: &String| ["exist", "defined", "errorlevel"].iter().any(|name| word.eq_ignore_ascii_case(name));
        if !test.first().is_some_and(is_unary) {
            test.push(if self.eat("==") { "equ".into() } else { self.word() });
        }
        test.push(self.word());
        let then = self.line()?;
        let otherwise = self.eat_keyword("else").then(|| self.line()).transpose()?;
        Ok(CmdKind::If { negated, test, then, otherwise })
    }

    fn for_clause(&mut self) -> Parsed<CmdKind> {
        let mut options = Vec::new();
        while !self.eat_keyword("in") {
            self.grow()?;
            options.push(
                Some(self.word())
                    .filter(|word| !word.is_empty())
                    .ok_or_else(|| self.error(SyntaxFault::Expected("in")))?,
            );
        }
        let variable = options.pop().and_then(|word| word.chars().next_back()).unwrap_or_default();
        self.skip_blanks();
        if !self.eat("(") {
            return Err(self.error(SyntaxFault::Expected("(")));
        }
        self.groups += 1;
        let mut set = self.text_until(|_| false);
        while self.eat("\n") {
            set = set + " " + &self.text_until(|_| false);
        }
        self.groups -= 1;
        if !(self.eat(")") && self.eat_keyword("do")) {
            return Err(self.error(SyntaxFault::Expected(") do")));
        }
        Ok(CmdKind::For { options, variable, set, body: self.line()? })
    }
}
