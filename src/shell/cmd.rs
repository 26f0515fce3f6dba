//! The text of cmd.exe and of batch files to a syntax tree.
//!
//! cmd has no words of its own: it expands a line, cuts it at the operators and hands each piece on as it stands. So a
//! command is kept as text, with its quotes.

use super::nesting::Nests;
use super::scanner::Scanner;
use super::syntax::Parsed;
use super::{Connector, Span, SyntaxError};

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
    let (mut parser, mut lines) = (CmdParser { cursor: Scanner::new(text), groups: 0 }, Vec::new());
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
    cursor: Scanner<'a>,
    /// Outside all parentheses, a closing one is an ordinary character.
    groups: usize,
}

impl Nests for CmdParser<'_> {
    fn depth(&mut self) -> &mut usize {
        self.cursor.depth()
    }

    fn too_deep(&self) -> SyntaxError {
        self.cursor.too_deep()
    }
}

impl CmdParser<'_> {
    fn skip_blanks(&mut self) {
        self.cursor.take_while(|next| matches!(next, ' ' | '\t' | '\r'));
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let seen = self.cursor.rest().split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword)
                && after.chars().next().is_none_or(|next| next.is_whitespace() || "(/".contains(next))
        });
        self.cursor.at += if seen { keyword.len() } else { 0 };
        seen
    }

    fn lines(&mut self, lines: &mut Vec<CmdLine>) -> Parsed<()> {
        loop {
            self.cursor.take_while(char::is_whitespace);
            if self.cursor.rest().is_empty() || (self.groups > 0 && self.cursor.rest().starts_with(')')) {
                return Ok(());
            }
            lines.push(self.line()?);
        }
    }

    fn line(&mut self) -> Parsed<CmdLine> {
        self.nested(Self::linked_commands)
    }

    fn linked_commands(&mut self) -> Parsed<CmdLine> {
        let (start, mut commands, mut link) = (self.cursor.at, Vec::new(), CmdLink::Then);
        let links = [
            ("&&", CmdLink::If(Connector::And)),
            ("||", CmdLink::If(Connector::Or)),
            ("&", CmdLink::Then),
            ("|", CmdLink::Pipe),
        ];
        loop {
            commands.push((link, self.command()?));
            self.skip_blanks();
            let Some((_, next)) = links.into_iter().find(|(sign, _)| self.cursor.eat(sign)) else { break };
            link = next;
        }
        Ok(CmdLine { commands, span: Span { start, end: self.cursor.at } })
    }

    fn command(&mut self) -> Parsed<CmdCommand> {
        self.cursor.take_while(|next| matches!(next, ' ' | '\t' | '@' | ',' | ';'));
        let (start, mut redirects) = (self.cursor.at, Vec::new());
        self.cursor.grow()?;
        let kind = if self.eat_keyword("rem") || self.cursor.eat(":") {
            self.cursor.take_while(|next| next != '\n');
            CmdKind::Group(Vec::new())
        } else if self.eat_keyword("if") {
            self.if_clause()?
        } else if self.eat_keyword("for") {
            self.for_clause()?
        } else {
            self.redirects(&mut redirects)?;
            if self.cursor.eat("(") { self.group(&mut redirects)? } else { self.simple(&mut redirects)? }
        };
        Ok(CmdCommand { kind, redirects, span: Span { start, end: self.cursor.at } })
    }

    fn group(&mut self, redirects: &mut Vec<CmdRedirect>) -> Parsed<CmdKind> {
        let mut lines = Vec::new();
        self.groups += 1;
        self.lines(&mut lines)?;
        self.groups -= 1;
        if !self.cursor.eat(")") {
            return Err(self.cursor.expected(")"));
        }
        self.redirects(redirects)?;
        Ok(CmdKind::Group(lines))
    }

    fn simple(&mut self, redirects: &mut Vec<CmdRedirect>) -> Parsed<CmdKind> {
        let mut line = self.text_until(|_| false);
        while self.cursor.rest().starts_with(['<', '>']) {
            // The digit of `2>` is no part of the command.
            let mut before = line.chars().rev();
            if before.next().is_some_and(|last| last.is_ascii_digit())
                && before.next().is_some_and(|next| " \t\"".contains(next))
            {
                line.pop();
                self.cursor.at -= 1;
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
            let descriptor = match self.cursor.rest().as_bytes() {
                [digit @ b'0'..=b'9', b'<' | b'>', ..] => {
                    self.cursor.at += 1;
                    u32::from(digit - b'0')
                }
                [b'<', ..] => 0,
                [b'>', ..] => 1,
                _ => return Ok(()),
            };
            self.cursor.at += 1;
            self.cursor.grow()?;
            let appends = self.cursor.eat(">");
            if self.cursor.eat("&") {
                self.cursor.take_while(|next| next.is_ascii_digit());
            } else {
                redirects.push(CmdRedirect { descriptor, appends, file: self.word() });
            }
        }
    }

    /// Text up to an operator, the end of the line or one of `stops`, none of which counts in quotes or after `^`.
    fn text_until(&mut self, stops: impl Fn(char) -> bool) -> String {
        let (mut text, mut quoted) = (String::new(), false);
        while let Some(next) = self.cursor.peek().filter(|&next| next != '\n') {
            if !quoted && (matches!(next, '&' | '|' | '<' | '>') || (next == ')' && self.groups > 0) || stops(next)) {
                break;
            }
            self.cursor.at += next.len_utf8();
            quoted ^= next == '"';
            match next {
                '^' if !quoted && (self.cursor.eat("\r\n") || self.cursor.eat("\n")) => {}
                '^' if !quoted => text.extend(self.cursor.bump()),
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
            test.push(if self.cursor.eat("==") { "equ".into() } else { self.word() });
        }
        test.push(self.word());
        let then = self.line()?;
        let otherwise = self.eat_keyword("else").then(|| self.line()).transpose()?;
        Ok(CmdKind::If { negated, test, then, otherwise })
    }

    fn for_clause(&mut self) -> Parsed<CmdKind> {
        let mut options = Vec::new();
        while !self.eat_keyword("in") {
            self.cursor.grow()?;
            let word = self.word();
            if word.is_empty() {
                return Err(self.cursor.expected("in"));
            }
            options.push(word);
        }
        let variable = options.pop().and_then(|word| word.chars().next_back()).unwrap_or_default();
        self.skip_blanks();
        if !self.cursor.eat("(") {
            return Err(self.cursor.expected("("));
        }
        self.groups += 1;
        let mut set = self.text_until(|_| false);
        while self.cursor.eat("\n") {
            set = set + " " + &self.text_until(|_| false);
        }
        self.groups -= 1;
        if !(self.cursor.eat(")") && self.eat_keyword("do")) {
            return Err(self.cursor.expected(") do"));
        }
        Ok(CmdKind::For { options, variable, set, body: self.line()? })
    }
}
