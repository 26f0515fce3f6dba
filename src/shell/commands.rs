//! Lists, pipelines and commands.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, ends_word};
use super::syntax::*;
use super::words::Position;

impl Parser<'_> {
    pub fn script(&mut self) -> Script {
        self.part(usize::MAX)
    }

    pub fn next_part(&mut self) -> Option<(Script, usize)> {
        self.peek()?;
        self.forget_pieces();
        let part = self.part(super::PART_PIECES);
        if part.error.is_some() {
            self.at = self.text.len();
        }
        Some((part, self.pieces_used()))
    }

    fn part(&mut self, enough: usize) -> Script {
        let mut list = Vec::new();
        let error = match self.chains(&mut list, enough) {
            Ok(true) => None,
            Ok(false) => self.peek().map(|_| self.error(SyntaxFault::Unexpected)),
            Err(error) => Some(error),
        };
        // A limit can be reached where no error can be returned, or hide behind the error that it causes.
        Script { list, error: self.within_limits().err().or(error) }
    }

    /// Commands up to whatever closes the enclosing construct, which the caller checks.
    pub fn list(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        self.chains(&mut list, usize::MAX)?;
        Ok(list)
    }

    fn list_until(&mut self, closer: &'static str) -> Parsed<List> {
        let list = self.list()?;
        self.expect_word(closer)?;
        Ok(list)
    }

    /// Says whether it has stopped only because it has `enough` pieces.
    fn chains(&mut self, list: &mut List, enough: usize) -> Parsed<bool> {
        loop {
            self.skip_lines();
            if self.at_list_end() {
                return Ok(false);
            }
            if self.pieces_used() >= enough && self.heredocs.is_empty() {
                return Ok(true);
            }
            let mut chain = self.chain()?;
            chain.background = (self.is_zsh && (self.eat("&|") || self.eat("&!"))) || self.eat("&");
            let separated = chain.background || self.peek() == Some(b'\n') || (!self.at_arm_end() && self.eat(";"));
            list.push(chain);
            if !separated {
                return Ok(false);
            }
        }
    }

    fn at_arm_end(&self) -> bool {
        self.sees(";;") || self.sees(";&")
    }

    fn at_list_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b')'))
            || self.at_arm_end()
            || matches!(self.keyword(), Some("then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"))
    }

    fn chain(&mut self) -> Parsed<AndOr> {
        let mut chain = AndOr { first: self.pipeline()?, rest: Vec::new(), background: false };
        loop {
            let connector = match self.peek() {
                Some(b'&') if self.eat("&&") => Connector::And,
                Some(b'|') if self.eat("||") => Connector::Or,
                _ => return Ok(chain),
            };
            self.skip_lines();
            chain.rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        self.grow(1)?;
        let mut pipeline = Pipeline { negated: false, commands: Vec::with_capacity(1) };
        loop {
            if self.eat_word("!") {
                pipeline.negated ^= true;
            } else if self.eat_word("time") {
                for option in ["-p", "--"] {
                    self.skip_blanks();
                    self.eat_word(option);
                }
            } else {
                break;
            }
            self.skip_blanks();
            if matches!(self.peek(), None | Some(b'\n' | b';' | b')')) {
                return Ok(pipeline);
            }
        }
        loop {
            let mut command = self.command()?;
            let piped = !self.sees("||") && self.eat("|");
            if piped && self.eat("&") {
                let stdout = Word { parts: vec![Part::Bare("1".into())], span: command.span, value_at: None };
                command
                    .redirects
                    .push(Redirect { descriptor: Descriptor::Number(2), kind: RedirectKind::Duplicate(stdout) });
            }
            pipeline.commands.push(command);
            if !piped {
                return Ok(pipeline);
            }
            self.skip_lines();
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        let start = self.at;
        let Some(kind) = self.nested(Self::compound)? else { return self.simple_command() };
        self.grow(1)?;
        let mut command = Command { kind, redirects: Vec::new(), span: self.span_from(start) };
        self.skip_blanks();
        while let Some(redirect) = self.redirect()? {
            command.redirects.push(redirect);
            command.span = self.span_from(start);
            self.skip_blanks();
        }
        Ok(command)
    }

    fn simple_command(&mut self) -> Parsed<Command> {
        let start = self.at;
        let mut span = self.span_from(start);
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.at_word() || (self.is_zsh && self.sees_word("}")) {
                break;
            } else if words.is_empty() {
                let word = self.word(Position::CommandStart)?;
                if word.value_at.is_some() { assignments.push(word) } else { words.push(word) }
            } else {
                words.push(self.argument()?);
            }
            span = self.span_from(start);
            self.skip_blanks();
        }
        let kind = match words.as_slice() {
            [] if assignments.is_empty() && redirects.is_empty() => return Err(self.error(SyntaxFault::Unexpected)),
            [name] if assignments.is_empty() && self.eat("(") => {
                self.skip_blanks();
                self.expect(")")?;
                let function = self.nested(|parser| parser.function_body(name))?;
                span = self.span_from(start);
                function
            }
            _ => CommandKind::Simple { assignments, words },
        };
        Ok(Command { kind, redirects, span })
    }

    pub fn at_word(&mut self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte) || self.sees_process_substitution())
    }

    fn compound(&mut self) -> Parsed<Option<CommandKind>> {
        if self.peek() == Some(b'(') {
            return self.parenthesised().map(Some);
        }
        // After a pipe, `time` is an ordinary program.
        let Some(keyword) = self.keyword().filter(|&keyword| keyword != "time") else { return Ok(None) };
        let unexpected = self.at;
        self.eat(keyword);
        self.skip_blanks();
        Ok(Some(match keyword {
            "{" => CommandKind::Group(self.list_until("}")?),
            "if" => self.if_clause()?,
            "while" | "until" => CommandKind::While {
                until: keyword == "until",
                condition: self.list_until("do")?,
                body: self.list_until("done")?,
            },
            "for" | "select" => self.for_clause()?,
            "case" => self.case_clause()?,
            "[[" => self.test_clause()?,
            "function" => self.function_clause()?,
            "coproc" => self.coproc_clause()?,
            _ => {
                self.at = unexpected;
                return Err(self.error(SyntaxFault::Unexpected));
            }
        }))
    }

    fn parenthesised(&mut self) -> Parsed<CommandKind> {
        self.eat("(");
        if let Some(expression) = self.arithmetic_in_parentheses()? {
            return Ok(CommandKind::Arithmetic(expression));
        }
        let list = self.list()?;
        if list.is_empty() {
            return Err(self.error(SyntaxFault::Expected("a command")));
        }
        self.expect(")")?;
        Ok(CommandKind::Subshell(list))
    }

    fn if_clause(&mut self) -> Parsed<CommandKind> {
        let mut arms = vec![(self.list_until("then")?, self.list()?)];
        while self.eat_word("elif") {
            arms.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_word("else") { self.list()? } else { Vec::new() };
        self.expect_word("fi")?;
        Ok(CommandKind::If { arms, otherwise })
    }

    fn for_clause(&mut self) -> Parsed<CommandKind> {
        if self.eat("(") {
            let header = self.arithmetic_in_parentheses()?.ok_or_else(|| self.error(SyntaxFault::Expected("((…))")))?;
            return Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? });
        }
        let name = self.required_word()?.bare().unwrap_or_default().to_owned();
        if self.is_zsh && self.eat("(") {
            return Ok(CommandKind::For { name, words: Some(self.array()?), body: self.loop_body()? });
        }
        self.skip_lines();
        let mut words = self.eat_word("in").then(Vec::new);
        if let Some(words) = &mut words {
            self.skip_blanks();
            while self.at_word() {
                words.push(self.argument()?);
                self.skip_blanks();
            }
        }
        Ok(CommandKind::For { name, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_word("{") {
            return self.list_until("}");
        }
        if self.is_zsh && !self.sees_word("do") {
            return Ok(vec![self.chain()?]);
        }
        self.expect_word("do")?;
        self.list_until("done")
    }

    fn case_clause(&mut self) -> Parsed<CommandKind> {
        let subject = self.required_word()?;
        self.skip_lines();
        self.expect_word("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_word("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()?];
            while self.eat("|") {
                patterns.push(self.required_word()?);
            }
            self.expect(")")?;
            let body = self.list()?;
            let goes_on = self.eat(";;&") || self.eat(";&");
            if !goes_on && !self.eat(";;") && !self.sees_word("esac") {
                return Err(self.error(SyntaxFault::Expected("esac")));
            }
            arms.push(CaseArm { patterns, body, goes_on });
        }
    }

    fn test_clause(&mut self) -> Parsed<CommandKind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines();
            let start = self.at;
            if self.eat_word("]]") {
                return Ok(CommandKind::Test(words));
            }
            let word = if words.last().and_then(Word::bare) == Some("=~") {
                self.word(Position::Regex)?
            } else if self.at_word() {
                self.word(Position::Argument)?
            } else if let Some(operator) = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|token| self.eat(token)) {
                self.grow(1)?;
                Word { parts: vec![Part::Bare(operator.into())], span: self.span_from(start), value_at: None }
            } else {
                return Err(self.error(SyntaxFault::Expected("]]")));
            };
            words.push(word);
        }
    }

    fn function_clause(&mut self) -> Parsed<CommandKind> {
        let name = self.required_word()?;
        // The parentheses are optional, and an opening one may start the body instead.
        let body_start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            if !self.eat(")") {
                self.at = body_start;
            }
        }
        self.function_body(&name)
    }

    fn function_body(&mut self, name: &Word) -> Parsed<CommandKind> {
        self.skip_lines();
        Ok(CommandKind::Function { name: name.bare().unwrap_or_default().to_owned(), body: Rc::new(self.command()?) })
    }

    fn coproc_clause(&mut self) -> Parsed<CommandKind> {
        // A first word is the coprocess's name only if a compound command follows it.
        let start = self.at;
        if self.keyword().is_none() {
            self.take_while(super::is_name_byte);
            let name_ended = self.peek().is_some_and(ends_word);
            self.skip_blanks();
            if !name_ended || (self.keyword().is_none() && self.peek() != Some(b'(')) || self.at_list_end() {
                self.at = start;
            }
        }
        Ok(CommandKind::Coproc(Box::new(self.command()?)))
    }

    /// A word that must be there, with the blanks around it.
    pub fn required_word(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        if !self.at_word() {
            return Err(self.error(SyntaxFault::Expected("a word")));
        }
        let word = self.word(Position::Argument)?;
        self.skip_blanks();
        Ok(word)
    }
}
