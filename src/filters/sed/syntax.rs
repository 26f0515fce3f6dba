//! sed scripts as lists of instructions.

use std::ops::Range;

use crate::filters::matcher::LineRegex;
use crate::paths::{self, Syntax};
use crate::support::budget::{Budget, Cost};

#[derive(Debug)]
pub struct Instruction {
    pub from: Option<Address>,
    to: Option<Address>,
    negated: bool,
    pub verb: SedVerb,
}

#[derive(Debug)]
pub enum Address {
    Line(usize),
    Last,
    Matching(LineRegex),
}

#[derive(Debug)]
pub enum SedVerb {
    /// `{`, with the index of the first command after its `}`.
    Block(usize),
    Substitute {
        matcher: LineRegex,
        replacement: String,
        wanted: Range<usize>,
        prints: bool,
    },
    Append(String),
    Insert(String),
    Change(String),
    Delete,
    Print,
    Number,
    Quit,
    Skip,
    SkipIfReplaced,
}

impl Instruction {
    /// `in_range` is kept from one line to the next.
    pub fn applies(&self, line: &str, number: usize, is_last: bool, in_range: &mut bool, budget: &Budget) -> bool {
        let holds = |address: &Address| match address {
            Address::Line(wanted) => *wanted == number,
            Address::Last => is_last,
            Address::Matching(matcher) => matcher.is_match(line, budget),
        };
        let selected = *in_range || self.from.as_ref().is_none_or(holds);
        *in_range = selected
            && self.to.as_ref().is_some_and(|to| match to {
                Address::Line(last) => number < *last,
                // The end of a range is not looked for on the line that starts it.
                to => !(*in_range && holds(to)),
            });
        selected != self.negated
    }
}

pub fn parse(script: &str, syntax: Syntax, budget: &Budget) -> Option<Vec<Instruction>> {
    let mut parser = ScriptParser { rest: script, last_pattern: None, syntax, budget };
    let (mut commands, mut open) = (Vec::<Instruction>::new(), Vec::new());
    loop {
        parser.rest = parser.rest.trim_start_matches([' ', '\t', '\n', ';']);
        if parser.rest.is_empty() {
            return open.is_empty().then_some(commands);
        } else if parser.eat('}') {
            let end = commands.len();
            commands.get_mut::<usize>(open.pop()?)?.verb = SedVerb::Block(end);
        } else {
            let command = parser.instruction().filter(|_| budget.pay(Cost::Command, 1))?;
            open.extend(matches!(command.verb, SedVerb::Block(_)).then_some(commands.len()));
            commands.push(command);
        }
    }
}

struct ScriptParser<'a> {
    rest: &'a str,
    last_pattern: Option<String>,
    syntax: Syntax,
    budget: &'a Budget,
}

impl<'a> ScriptParser<'a> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.trim_start_matches([' ', '\t']).strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits.parse().ok()
    }

    fn instruction(&mut self) -> Option<Instruction> {
        let from = self.address()?;
        let to = if self.eat(',') { Some(self.address()??) } else { None };
        let negated = self.eat('!');
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let verb = match self.next()? {
            '{' => return Some(Instruction { from, to, negated, verb: SedVerb::Block(0) }),
            's' => self.substitution()?,
            'a' => SedVerb::Append(self.text()),
            'i' => SedVerb::Insert(self.text()),
            'c' if to.is_none() => SedVerb::Change(self.text()),
            'd' => SedVerb::Delete,
            'p' => SedVerb::Print,
            '=' => SedVerb::Number,
            'q' => SedVerb::Quit,
            'b' => SedVerb::Skip,
            't' => SedVerb::SkipIfReplaced,
            _ => return None,
        };
        let after = self.rest.trim_start_matches([' ', '\t']);
        (after.is_empty() || after.starts_with([';', '\n', '}'])).then_some(Instruction { from, to, negated, verb })
    }

    /// `Some(None)` where there is no address.
    fn address(&mut self) -> Option<Option<Address>> {
        let delimiter = match self.number() {
            Some(line) => return Some(Some(Address::Line(line))),
            None if self.eat('$') => return Some(Some(Address::Last)),
            None if self.eat('/') => '/',
            None if self.eat('\\') => self.next()?,
            None => return Some(None),
        };
        let pattern = self.pattern(delimiter)?;
        Some(Some(Address::Matching(LineRegex::of(&pattern, self.syntax, self.eat('I'), self.budget)?)))
    }

    /// An empty pattern means the one before it.
    fn pattern(&mut self, delimiter: char) -> Option<String> {
        self.last_pattern =
            Some(self.delimited(delimiter, true)?).filter(|pattern| !pattern.is_empty()).or(self.last_pattern.take());
        self.last_pattern.clone()
    }

    fn delimited(&mut self, delimiter: char, is_pattern: bool) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                next if next == delimiter => return Some(text),
                '[' if is_pattern => text.extend(["[", self.brackets()?]),
                '\\' => match self.next()? {
                    escaped if escaped == delimiter && is_pattern => text.extend(['[', escaped, ']']),
                    escaped => text.extend(['\\', escaped]),
                },
                next => text.push(next),
            }
        }
    }

    fn brackets(&mut self) -> Option<&'a str> {
        let (brackets, rest) = paths::split_brackets(self.rest)?;
        self.rest = rest;
        Some(brackets)
    }

    fn substitution(&mut self) -> Option<SedVerb> {
        let delimiter = self.next()?;
        let (pattern, replacement) = (self.pattern(delimiter)?, self.delimited(delimiter, false)?);
        let (mut first, mut all, mut prints, mut ignores_case) = (1, false, false, false);
        loop {
            match self.number() {
                Some(number) => first = number,
                None if self.eat('g') => all = true,
                None if self.eat('p') => prints = true,
                None if self.eat('I') || self.eat('i') => ignores_case = true,
                None => break,
            }
        }
        let matcher = LineRegex::of(&pattern, self.syntax, ignores_case, self.budget)?;
        let wanted = first..if all { usize::MAX } else { first.saturating_add(1) };
        Some(SedVerb::Substitute { matcher, replacement, wanted, prints })
    }

    /// The text of `a`, `i` or `c`, on the same line or after a backslash on the next.
    fn text(&mut self) -> String {
        if self.eat('\\') {
            self.eat('\n');
        } else {
            self.rest = self.rest.trim_start_matches([' ', '\t']);
        }
        let mut text = String::new();
        while !self.rest.starts_with('\n')
            && let Some(next) = self.next()
        {
            let escaped = (next == '\\').then(|| self.next()).flatten();
            text.push(if escaped == Some('n') { '\n' } else { escaped.unwrap_or(next) });
        }
        text + "\n"
    }
}
