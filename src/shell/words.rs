//! Words: quoting and substitutions.

use super::cursor::{Parsed, Parser, ends_word};
use super::syntax::{List, Part, Script, SyntaxFault, Word};

/// Where a word stands, which decides what ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Before the program's name, where `a[1 + 1]=x` is one word.
    CommandStart,
    Argument,
    /// After `=~`, where `(` and `|` are ordinary.
    Regex,
}

/// What quoting the text being read is under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    /// Arithmetic, and `${x:-…}` inside double quotes: single quotes pair up but hide no substitution.
    Loose,
    Heredoc,
}

pub fn push_text(parts: &mut Vec<Part>, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Quoted(text.to_owned())),
        (_, false) => parts.push(Part::Bare(text.to_owned())),
    }
}

/// Bytes that mean nothing to any rule, and so can be copied in runs.
fn is_plain(byte: u8) -> bool {
    !ends_word(byte) && !matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$' | b'[' | b']' | b'}' | b'=' | b'/')
}

/// Whether the parts read so far are `name`, `name[…]` or either with a `+`.
fn is_assignment_target(parts: &[Part]) -> bool {
    let (Some(Part::Bare(first)), Some(Part::Bare(last))) = (parts.first(), parts.last()) else { return false };
    let last = last.strip_suffix('+').unwrap_or(last);
    match first.split_once('[') {
        Some((name, _)) => super::is_name(name) && last.ends_with(']'),
        None => parts.len() == 1 && super::is_name(last),
    }
}

impl Parser<'_> {
    /// A word that is expanded as a glob, so that zsh would run the code in a qualifier such as `*(e:'…':)`.
    pub fn argument(&mut self) -> Parsed<Word> {
        let start = self.at;
        let word = self.word(Position::Argument)?;
        let ends_in_group = matches!(word.parts.last(), Some(Part::Bare(last)) if last.ends_with(')'));
        let qualifier = |(before, group): (&str, &str)| before.ends_with(['*', '?']) && !group.contains('|');
        if ends_in_group && !self.is_zsh && self.since(start).split_once('(').is_some_and(qualifier) {
            self.at = start;
            return Err(self.error(SyntaxFault::GlobQualifier));
        }
        Ok(word)
    }

    pub fn word(&mut self, place: Position) -> Parsed<Word> {
        let start = self.at;
        let (mut target, mut parts) = (Vec::new(), Vec::with_capacity(1));
        let (mut may_assign, mut may_subscript) = (true, place == Position::CommandStart);
        let mut end = start;
        while let Some(byte) = self.peek() {
            match (byte, parts.as_slice()) {
                (b'=', _) if std::mem::take(&mut may_assign) && is_assignment_target(&parts) => {
                    self.eat("=");
                    push_text(&mut parts, "=", false);
                    target = std::mem::take(&mut parts);
                    if self.eat("(") {
                        parts.push(Part::Array(self.nested(Self::array)?));
                    }
                }
                (b'[', [Part::Bare(name)])
                    if may_assign && std::mem::take(&mut may_subscript) && super::is_name(name) =>
                {
                    self.bracketed(&mut parts, "[", "]")?;
                }
                (b'(', [Part::Bare(sign)]) if self.is_zsh && sign == "=" => {
                    self.eat("(");
                    parts = vec![Part::Process { list: self.nested(Self::substitution)?, writable: false }];
                }
                (b'(', [_, ..]) if self.is_zsh && place == Position::Argument && !self.sees("()") => {
                    super::zsh::glob_group(self, &mut parts)?;
                }
                (b'(', [.., Part::Bare(before)]) if before.ends_with(['?', '*', '+', '@', '!']) => {
                    self.bracketed(&mut parts, "(", ")")?;
                }
                (b'(', _) if place == Position::Regex => self.bracketed(&mut parts, "(", ")")?,
                (b'|', _) if place == Position::Regex => self.piece(&mut parts, Quoting::None)?,
                _ if ends_word(byte) && !self.sees_process_substitution() => break,
                _ => self.piece(&mut parts, Quoting::None)?,
            }
            end = self.at;
        }
        self.at = end;
        let value_at = (!target.is_empty()).then_some(target.len());
        parts.splice(..0, target);
        Ok(Word { parts, span: self.span_from(start), value_at })
    }

    pub fn array(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(")") {
                return Ok(words);
            }
            words.push(self.required_word()?);
        }
    }

    /// A bracketed stretch of a word, brackets included, in which blanks and operators are ordinary.
    fn bracketed(&mut self, parts: &mut Vec<Part>, open: &'static str, close: &'static str) -> Parsed<()> {
        self.eat(open);
        push_text(parts, open, false);
        self.balanced(parts, open, close, Quoting::None)?;
        push_text(parts, close, false);
        Ok(())
    }

    /// Reads up to and past the `close` that matches an `open` already read.
    pub fn balanced(&mut self, parts: &mut Vec<Part>, open: &str, close: &'static str, quoting: Quoting) -> Parsed<()> {
        let mut depth = 0_usize;
        while self.peek().is_some() && !(depth == 0 && self.sees(close)) {
            depth = depth + usize::from(self.sees(open)) - usize::from(self.sees(close));
            self.piece(parts, quoting)?;
        }
        self.expect(close)
    }

    /// Reads up to, but not past, one of the `stops`.
    pub fn parts_until(&mut self, stops: &[u8], quoting: Quoting) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        while self.peek().is_some_and(|byte| !stops.contains(&byte)) {
            // Inside `${…}` bash parses `<(…)` under any quoting, so a brace in it closes nothing.
            let is_process = quoting == Quoting::Loose && self.sees_process_substitution();
            self.piece(&mut parts, if is_process { Quoting::None } else { quoting })?;
        }
        Ok(parts)
    }

    /// The whole text as the body of an unquoted heredoc. Bash expands it from the left until something fails.
    pub fn expandable_text(mut self) -> Vec<Part> {
        let mut parts = Vec::new();
        while self.peek().is_some() {
            if let Err(error) = self.piece(&mut parts, Quoting::Heredoc) {
                parts.push(Part::Command(Box::new(Script { list: Vec::new(), error: Some(error) })));
                break;
            }
        }
        parts
    }

    /// Reads one escape, quotation, expansion or run of ordinary text.
    pub fn piece(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let (start, before) = (self.at, parts.len());
        let unquoted = quoting == Quoting::None;
        match self.raw_char() {
            Some('\\') => self.escape(parts, quoting),
            Some('\'') if unquoted => push_text(parts, self.single_quoted()?, true),
            Some('\'') if quoting == Quoting::Loose => {
                self.single_quoted()?;
                parts.extend(self.inner(self.since(start), start).expandable_text());
            }
            Some('"') if unquoted || quoting == Quoting::Loose => parts.push(self.nested(Self::double_quoted)?),
            Some('`') => parts.push(self.nested(|parser| parser.backquoted(quoting))?),
            Some('$') => match self.nested(|parser| parser.dollar(quoting))? {
                Some(part) => parts.push(part),
                None => push_text(parts, "$", !unquoted),
            },
            Some(sign @ ('<' | '>')) if unquoted && self.eat("(") => {
                parts.push(Part::Process { list: self.nested(Self::substitution)?, writable: sign == '>' });
            }
            _ => {
                self.at += self.rest().bytes().take_while(|&byte| is_plain(byte)).count();
                push_text(parts, self.since(start), !unquoted);
            }
        }
        self.grow(parts.len() - before)
    }

    fn escape(&mut self, parts: &mut Vec<Part>, quoting: Quoting) {
        let start = self.at;
        let escapes = match (self.raw_char(), quoting) {
            (None, _) => false,
            (Some('$' | '`' | '\\'), _) | (_, Quoting::None) => true,
            (Some('"'), Quoting::Double | Quoting::Loose) | (Some('}'), Quoting::Loose) => true,
            _ => false,
        };
        push_text(parts, self.since(if escapes { start } else { start - 1 }), true);
    }

    fn double_quoted(&mut self) -> Parsed<Part> {
        let parts = self.parts_until(b"\"", Quoting::Double)?;
        self.expect("\"")?;
        Ok(Part::DoubleQuoted(parts))
    }

    fn backquoted(&mut self, quoting: Quoting) -> Parsed<Part> {
        let start = self.at;
        let mut command = String::new();
        loop {
            self.peek();
            match self.raw_char().ok_or_else(|| self.error(SyntaxFault::Expected("a closing backquote")))? {
                '`' => return Ok(Part::Command(Box::new(self.inner(&command, start).script()))),
                '\\' => match self.raw_char() {
                    Some(next @ ('$' | '`' | '\\')) => command.push(next),
                    Some('"') if quoting == Quoting::Double => command.push('"'),
                    next => command.extend(std::iter::once('\\').chain(next)),
                },
                other => command.push(other),
            }
        }
    }

    /// What follows a `$`; `None` if it is an ordinary character there.
    fn dollar(&mut self, quoting: Quoting) -> Parsed<Option<Part>> {
        let quotes = matches!(quoting, Quoting::None | Quoting::Loose);
        Ok(Some(if self.eat("(") {
            match self.arithmetic_in_parentheses()? {
                Some(expression) => Part::Arithmetic(expression),
                None => Part::Command(Box::new(Script { list: self.substitution()?, error: None })),
            }
        } else if self.eat("{") {
            Part::Parameter(Box::new(self.braced_parameter(quoting)?))
        } else if self.eat("[") {
            let mut expression = Vec::new();
            self.balanced(&mut expression, "[", "]", Quoting::Loose)?;
            Part::Arithmetic(expression)
        } else if quotes && self.eat("'") {
            Part::Quoted(self.ansi_quoted()?)
        } else if quotes && self.eat("\"") {
            self.double_quoted()?
        } else {
            return Ok(self.bare_parameter().map(|parameter| Part::Parameter(Box::new(parameter))));
        }))
    }

    fn ansi_quoted(&mut self) -> Parsed<String> {
        let start = self.at;
        while !self.rest().starts_with('\'') {
            if self.raw_char().ok_or_else(|| self.error(SyntaxFault::Expected("'")))? == '\\' {
                self.raw_char();
            }
        }
        let text = super::unescape(self.since(start));
        self.at += 1;
        Ok(text)
    }

    /// The commands of `$(…)` or `<(…)`, after the opening parenthesis.
    fn substitution(&mut self) -> Parsed<List> {
        // A line end inside the parentheses does not start the bodies of heredocs opened before them.
        let outer = std::mem::take(&mut self.heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let starts_with_subshell = self.sees("(");
        let list = self.list()?;
        // Bash reads `<((` and `$((` by their brackets alone, so a heredoc in them takes no line that follows.
        if starts_with_subshell && !self.heredocs.is_empty() {
            return Err(self.error(SyntaxFault::Expected("the heredoc's body")));
        }
        self.in_substitution = was_inside;
        let inner = std::mem::replace(&mut self.heredocs, outer);
        self.heredocs.extend(inner);
        self.expect(")")?;
        Ok(list)
    }

    /// After one `(`: the expression of `((…))`, or `None` if the parentheses turn out to hold commands.
    pub fn arithmetic_in_parentheses(&mut self) -> Parsed<Option<Vec<Part>>> {
        let (start, pending, bodies) = (self.at, self.heredocs.len(), self.heredoc_bodies.len());
        if !self.eat("(") {
            return Ok(None);
        }
        // Only a real parse finds the end: a substitution may hold a comment or a heredoc with any brackets in it.
        let mut expression = Vec::new();
        self.balanced(&mut expression, "(", ")", Quoting::Loose)?;
        if self.eat(")") {
            return Ok(Some(expression));
        }
        self.heredocs.truncate(pending);
        self.heredoc_bodies.truncate(bodies);
        self.rewind(start)?;
        Ok(None)
    }
}

impl<'a> Parser<'a> {
    fn single_quoted(&mut self) -> Parsed<&'a str> {
        let (text, _) = self.rest().split_once('\'').ok_or_else(|| self.error(SyntaxFault::Expected("'")))?;
        self.at += text.len() + 1;
        Ok(text)
    }
}
