//! Runs of statements, and how long a parameter or a condition holds in them.

use super::Language::{JavaScript, Python, Ruby};
use super::Scanner;
use super::condition::Narrowing;
use super::token::Bracket::{Curly, Round};
use super::token::Token::{self, End, Group, Indent, Keyword, Operator, Word};
use super::value::Value;

/// A variable's old value, to be put back at the first line that is less deep than `floor`.
pub struct Shadowed {
    name: String,
    value: Option<Value>,
    floor: usize,
}

impl Scanner<'_> {
    pub(super) fn statements(&mut self, tokens: &[Token]) -> Value {
        let (outer, mut last, mut level) = (self.shadowed.len(), Value::default(), 0);
        let mut lines = tokens.split(|token| *token == End).filter(|line| !matches!(line, [] | [Indent(_)])).peekable();
        while let Some(mut line) = lines.next() {
            level = match (self.language, line) {
                (_, [Indent(width), rest @ ..]) => {
                    line = rest;
                    *width
                }
                // What follows a colon or a semicolon belongs to the line's own block.
                (Python | Ruby, _) => level + 1,
                (_, line) => usize::from(matches!(line, [Group(Curly, _)])),
            };
            self.restore(outer, level);
            let own = self.shadowed.len();
            let (body, narrowing_after) = self.enter(line, lines.peek().copied().unwrap_or_default());
            last = self.line(body);
            self.set_floor(own, level + 1);
            if let Some(narrowing) = narrowing_after {
                let own = self.shadowed.len();
                self.narrow_variables(&narrowing);
                self.set_floor(own, level);
            }
        }
        while self.shadowed.len() > outer {
            self.unshadow();
        }
        last
    }

    /// Takes the head off an `if` or a method. Also gives what holds after it, where it skips to the next item.
    fn enter<'t, 'a>(&mut self, line: &'t [Token<'a>], next: &[Token]) -> (&'t [Token<'a>], Option<Narrowing>) {
        let (condition, body): (&[Token], _) = match (self.language, line) {
            // A method.
            (
                JavaScript,
                [Word(name), Group(Round, parameters)] | [Keyword("async"), Word(name), Group(Round, parameters)],
            ) if matches!(next, [Group(Curly, _)]) && *name != "switch" => {
                self.define_method(name, parameters);
                return (&[], None);
            }
            (Python, [Keyword("if" | "elif"), condition @ ..]) => (condition, Default::default()),
            (JavaScript, [Keyword("if"), Group(Round, condition), body @ ..])
            | (JavaScript, [Keyword("else"), Keyword("if"), Group(Round, condition), body @ ..]) => (condition, body),
            _ => return (line, None),
        };
        self.line(condition);
        if skips(if body.is_empty() { next } else { body }) {
            return (body, self.narrowing(condition, false));
        }
        self.narrowing(condition, true).iter().for_each(|narrowing| self.narrow_variables(narrowing));
        (body, None)
    }

    fn line(&mut self, mut line: &[Token]) -> Value {
        let (splits_at_commas, mut last) = (self.language == JavaScript, Value::default());
        if let [Keyword("class"), Word(name), rest @ ..] = line {
            (self.class, line) = (Some((*name).to_owned()), rest);
        }
        if !self.import(line) {
            for statement in line.split(|token| splits_at_commas && *token == Operator(",")) {
                last = self.nested(|scanner| scanner.statement(statement));
            }
        }
        if line.contains(&Keyword("return")) {
            self.note_result(last.clone());
        }
        last
    }

    /// Sets a variable for the rest of this line, and for the block under it.
    pub(super) fn shadow(&mut self, name: &str, value: Value) {
        self.shadowed.push(Shadowed { name: name.to_owned(), value: self.variables.remove(name), floor: 0 });
        self.set(name, value);
    }

    fn set_floor(&mut self, from: usize, floor: usize) {
        self.shadowed.iter_mut().skip(from).for_each(|shadowed| shadowed.floor = floor);
    }

    fn restore(&mut self, outer: usize, level: usize) {
        while self.shadowed.len() > outer && self.shadowed.last().is_some_and(|shadowed| level < shadowed.floor) {
            self.unshadow();
        }
    }

    fn unshadow(&mut self) {
        match self.shadowed.pop() {
            Some(Shadowed { name, value: Some(value), .. }) => _ = self.variables.insert(name, value),
            Some(Shadowed { name, .. }) => _ = self.variables.remove(&name),
            None => {}
        }
    }
}

fn skips(body: &[Token]) -> bool {
    let body = if let [Group(Curly, inner)] = body { inner } else { body };
    let mut tokens = body.iter().filter(|token| !matches!(token, Indent(_) | End));
    matches!((tokens.next(), tokens.next()), (Some(Word("continue") | Keyword("return")), None))
}
