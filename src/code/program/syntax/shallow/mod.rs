//! A shallow reader for Ruby, Perl and PHP. It sees calls, strings, lists, loops and functions, takes every branch, and
//! skips what it does not know.

mod literal;
mod token;

use super::{Lowering, MAX_NESTING};
use crate::code::Language::{self, Perl, Php, Ruby};
use crate::code::SourceFile;
use crate::code::program::tree::{Element, Expr, Infix, Leaving, Placement, Routine};
use crate::support::budget::Budget;
use token::Bracket::{self, Bars, Curly, Round, Square, Template};
use token::Token::{self, End, Group, Keyword, Operator as Sign, Regex, Text, Variable, Word};

/// Binary signs, the loosest first.
const SIGNS: [&str; 6] = ["||", "&&", "==", "+", "/", "%"];
/// Perl's default variable.
const TOPIC: &str = "$_";
/// Code that is all short tokens is read at about this many bytes a microsecond.
const BYTES_PER_UNIT: usize = 2;

pub fn parse(language: Language, file: &SourceFile, budget: &Budget) -> Lowering {
    let source = if file.pay(budget, file.text.len() / BYTES_PER_UNIT) { &file.text } else { "" };
    let (tokens, is_complete) = token::tokenize(language, source);
    let mut skimmer = Skimmer { language, rest: &[], depth: 0, is_complete };
    Lowering { term: skimmer.inside(&tokens, Skimmer::statements), is_complete: skimmer.is_complete }
}

struct Skimmer<'t> {
    language: Language,
    rest: &'t [Token<'t>],
    depth: usize,
    is_complete: bool,
}

impl<'t> Skimmer<'t> {
    fn eat(&mut self, token: &Token<'_>) -> bool {
        self.rest.first().is_some_and(|first| first == token) && self.rest.split_off_first().is_some()
    }

    /// Takes the next token if `pick` makes something of it.
    fn take<T>(&mut self, pick: impl FnOnce(&'t Token<'t>) -> Option<T>) -> Option<T> {
        let picked = pick(self.rest.first()?)?;
        self.rest.split_off_first();
        Some(picked)
    }

    fn group(&mut self, wanted: Bracket) -> Option<&'t [Token<'t>]> {
        self.take(|token| match token {
            Group(bracket, inner) if *bracket == wanted => Some(inner.as_slice()),
            _ => None,
        })
    }

    /// Counts one more level of terms. Past the limit, the rest is dropped.
    fn descend(&mut self) -> bool {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            (self.rest, self.is_complete) = (&[], false);
        }
        self.depth <= MAX_NESTING
    }

    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.depth;
        let result = if self.descend() { read(self) } else { T::default() };
        self.depth = depth;
        result
    }

    fn inside<T: Default>(&mut self, tokens: &'t [Token<'t>], read: impl FnOnce(&mut Self) -> T) -> T {
        let after = std::mem::replace(&mut self.rest, tokens);
        let result = self.nested(read);
        self.rest = after;
        result
    }

    /// Reads up to the end of the tokens, or through Ruby's `end`. What follows an `else` or the like is a branch.
    fn statements(&mut self) -> Expr {
        let (mut branches, mut terms) = (Vec::new(), Vec::new());
        while let Some(first) = self.rest.first().filter(|first| **first != Keyword("end")) {
            let before = self.rest.len();
            match first {
                Keyword("else" | "elsif" | "when" | "rescue") if self.language == Ruby => {
                    branches.push((Expr::Unknown, Expr::Block(std::mem::take(&mut terms))));
                }
                End => {}
                _ => terms.push(self.nested(Self::statement)),
            }
            if self.rest.len() == before {
                self.rest.split_off_first();
            }
        }
        self.eat(&Keyword("end"));
        if branches.is_empty() {
            return if terms.len() == 1 { terms.remove(0) } else { Expr::Block(terms) };
        }
        branches.push((Expr::Unknown, Expr::Block(terms)));
        Expr::If(branches)
    }

    /// An expression, and the `if` or `for` that may follow it.
    fn statement(&mut self) -> Expr {
        // After a closing brace, an `if` starts the next statement.
        let is_compound = self.language != Ruby
            && matches!(self.rest, [Keyword(word), ..] if !matches!(*word, "my" | "our" | "local" | "return" | "new"));
        if is_compound {
            return self.operand();
        }
        let mut term = self.sequence();
        while let [Keyword(word @ ("if" | "unless" | "while" | "until" | "for")), rest @ ..] = self.rest {
            self.rest = rest;
            let header = if self.descend() { self.sequence() } else { Expr::Unknown };
            term = match *word {
                "for" => Expr::each(Expr::name(TOPIC), Placement::Existing, header, term),
                "while" => Expr::repeat(header, term, Expr::Nothing),
                _ => Expr::Block(vec![header, perhaps(term)]),
            };
        }
        term
    }

    fn sequence(&mut self) -> Expr {
        let mut items = vec![self.expression()];
        while self.eat(&Sign(",")) {
            items.push(self.expression());
        }
        if items.len() == 1 { items.remove(0) } else { Expr::list(items) }
    }

    fn expression(&mut self) -> Expr {
        let left = self.binary(0);
        if self.eat(&Sign("=")) {
            return left.assign(self.nested(Self::expression), Placement::Existing);
        }
        if self.eat(&Sign("+=")) {
            let (right, Expr::Name(name)) = (self.nested(Self::expression), &left) else { return left };
            let sum = Expr::binary(Expr::name(name), "+", right);
            return left.assign(sum, Placement::Existing);
        }
        if self.eat(&Sign("?")) {
            if self.eat(&Sign(":")) {
                return Expr::binary(left, "||", self.nested(Self::expression));
            }
            let then = self.nested(Self::expression);
            self.eat(&Sign(":"));
            return Expr::Block(vec![left, Expr::choose(Expr::Unknown, then, self.nested(Self::expression))]);
        }
        left
    }

    fn binary(&mut self, level: usize) -> Expr {
        let Some(&sign) = SIGNS.get(level) else { return self.operand() };
        let mut operands = vec![self.binary(level + 1)];
        while self.eat(&Sign(sign)) {
            operands.push(self.binary(level + 1));
        }
        match sign {
            _ if operands.len() == 1 => operands.remove(0),
            "==" => Expr::Operate(Infix::Other, operands),
            "&&" => Expr::Block(operands),
            "||" => Expr::If(operands.into_iter().rev().enumerate().rev().map(option).collect()),
            _ => operands.into_iter().reduce(|left, right| Expr::binary(left, sign, right)).unwrap_or_default(),
        }
    }

    fn operand(&mut self) -> Expr {
        let Some((first, rest)) = self.rest.split_first() else { return Expr::Nothing };
        if matches!(first, End | Sign("," | ":" | "?" | "=") | Keyword("end" | "else" | "elsif" | "when" | "rescue"))
            && (self.language == Ruby || !matches!(first, Keyword(_)))
        {
            return Expr::Nothing;
        }
        self.rest = rest;
        let term = match first {
            Text(text) if text.starts_with(|c: char| c.is_ascii_digit()) && text.parse::<u8>().is_ok() => {
                Expr::number(text)
            }
            Text(text) => Expr::text(text),
            Word("nil" | "null" | "undef") => Expr::Nothing,
            Word("false") => Expr::Bool(false),
            Word(name) => self.word(name),
            Variable(name) => variable(name),
            Regex | Group(Bars, _) | End => Expr::Unknown,
            Group(Template, parts) => {
                Expr::Template(parts.chunks(1).map(|part| self.inside(part, Self::operand)).collect())
            }
            Group(Round, inner) => self.inside(inner, Self::statements),
            Group(Square, inner) => self.inside(inner, Self::collection),
            Group(Curly, inner) if matches!(inner.get(1), Some(Sign(":"))) => self.inside(inner, Self::collection),
            Group(Curly, inner) => return perhaps(self.inside(inner, Self::statements)),
            Sign("!") => return Expr::Operate(Infix::Other, vec![self.nested(Self::operand)]),
            Sign(_) => return self.nested(Self::operand),
            Keyword(word) => return self.nested(|skimmer| skimmer.keyword(word)),
        };
        self.nested(|skimmer| skimmer.suffixes(term))
    }

    /// Perl calls a function by naming it, with the default variable.
    fn word(&self, name: &str) -> Expr {
        let is_bare = !matches!(self.rest.first(), Some(Group(..) | Sign("." | ":")));
        match name {
            _ if name.contains(crate::paths::HOLE) => Expr::text(name),
            "unlink" | "rmdir" | "print" | "say" | "shift" | "fork" if self.language == Perl && is_bare => {
                Expr::name(name).call([Expr::name(TOPIC)])
            }
            _ => Expr::name(name),
        }
    }

    fn keyword(&mut self, word: &str) -> Expr {
        match (self.language, word) {
            (_, "return") => perhaps(self.sequence().leave(Leaving::Return)),
            (_, "def" | "sub" | "function") => self.definition(),
            (Ruby, "for") => {
                let target = self.operand();
                self.eat(&Keyword("in"));
                let over = self.inside_line();
                Expr::each(target, Placement::Existing, over, self.statements())
            }
            (Ruby, "if" | "unless" | "while" | "until" | "case" | "begin" | "class" | "module") => {
                Expr::Block(vec![self.inside_line(), perhaps(self.statements())])
            }
            (_, "for") => self.for_each(),
            (Perl | Php, "if" | "unless" | "while" | "until" | "elsif" | "elseif" | "switch" | "catch") => {
                let test = self.group(Round).unwrap_or_default();
                let (test, body) = (self.inside(test, Self::statements), self.body());
                if word == "while" {
                    Expr::repeat(test, body, Expr::Nothing)
                } else {
                    Expr::Block(vec![test, perhaps(body)])
                }
            }
            _ => self.operand(),
        }
    }

    /// The header of one of Ruby's compound statements, whose `do` opens no block.
    fn inside_line(&mut self) -> Expr {
        let length = self.rest.iter().take_while(|token| !matches!(token, End | Keyword("do" | "then"))).count();
        let header = self.rest.split_off(..length).unwrap_or_default();
        self.rest.split_off_first();
        self.inside(header, Self::statements)
    }

    /// What a statement's header governs.
    fn body(&mut self) -> Expr {
        match self.group(Curly) {
            Some(inner) => self.inside(inner, Self::statements),
            None => self.statement(),
        }
    }

    /// `for my $item (…)` or `foreach (… as $key => $item)`
    fn for_each(&mut self) -> Expr {
        self.eat(&Keyword("my"));
        let mut target = self.take(|token| if let Variable(name) = token { Some(variable(name)) } else { None });
        let Some(header) = self.group(Round).or_else(|| self.group(Square)) else { return Expr::Nothing };
        let mut sides = header.split(|token| *token == Keyword("as"));
        let mut over = self.inside(sides.next().unwrap_or_default(), Self::statements);
        match sides.next() {
            Some([Variable(key), Sign(":"), .., Variable(item)]) => {
                (target, over) = (Some(Expr::list([variable(key), variable(item)])), over.member("items").call([]));
            }
            Some([.., Variable(item)]) => (target, over) = (Some(variable(item)), over.member("values").call([])),
            _ => {}
        }
        Expr::each(target.unwrap_or_else(|| Expr::name(TOPIC)), Placement::Existing, over, self.body())
    }

    fn definition(&mut self) -> Expr {
        if let [Word("self"), Sign("."), rest @ ..] = self.rest {
            self.rest = rest;
        }
        let name = self.take(|token| if let Word(name) = token { Some(*name) } else { None });
        let mut parameters = match self.group(Round) {
            Some(names) => parameters_in(names),
            None if self.language == Perl => vec![Element::Spread(Expr::name(TOPIC))],
            None => Vec::new(),
        };
        let body = if self.language == Ruby {
            let length = self.rest.iter().take_while(|token| **token != End).count();
            parameters.extend(parameters_in(self.rest.split_off(..length).unwrap_or_default()));
            self.statements()
        } else {
            _ = self
                .rest
                .split_off(..self.rest.iter().take_while(|token| !matches!(token, Group(Curly, _) | End)).count());
            let Some(Group(_, body)) = self.rest.split_off_first() else { return Expr::Nothing };
            self.inside(body, Self::statements)
        };
        let function = routine(name, parameters, body);
        let Some(name) = name else { return function };
        Expr::name(name).assign(function, Placement::Existing)
    }

    fn suffixes(&mut self, mut term: Expr) -> Expr {
        loop {
            let before = self.rest;
            let Some(first) = self.rest.split_off_first().filter(|_| self.descend()) else { return term };
            term = match (self.language, first, self.rest.first()) {
                (_, Sign("."), Some(Word(name))) => {
                    self.rest.split_off_first();
                    let is_called = matches!(self.rest.first(), Some(Group(Round, _)));
                    let is_module = name.starts_with(char::is_uppercase) || self.language == Php;
                    if is_called || is_module { term.member(name) } else { term.member(name).call([]) }
                }
                (_, Sign("."), Some(Group(..))) => term,
                // In `map { … } @list`, the block comes before the list that it is given.
                (Perl, Group(Round, inner), _) if let [Group(Curly, block), list @ ..] = inner.as_slice() => {
                    let block =
                        routine(None, vec![Element::Plain(Expr::name(TOPIC))], self.inside(block, Self::statements));
                    let method = if matches!(&term, Expr::Name(name) if &**name == "map") { "map" } else { "filter" };
                    self.inside(list, Self::sequence).member(method).call([block])
                }
                (_, Group(Round, inner), _) => Expr::Call(Box::new(term), self.inside(inner, Self::elements)),
                (Perl, Group(Curly, key), _) if let [Word(key)] = key.as_slice() => index(term, Expr::text(key)),
                (Perl, Group(Curly, key), _) | (_, Group(Square, key), _) => {
                    index(term, self.inside(key, Self::statements))
                }
                (Ruby, Group(Curly, block), _) => with_block(term, self.inside(block, Self::block)),
                (Ruby, Keyword("do"), _) => with_block(term, self.block()),
                _ => {
                    self.rest = before;
                    return term;
                }
            };
        }
    }

    /// A block with several parameters takes its one argument apart.
    fn block(&mut self) -> Expr {
        let mut parameters = self.group(Bars).map_or_else(|| vec![Element::Plain(Expr::name("it"))], parameters_in);
        if parameters.len() > 1 {
            parameters = vec![Element::Plain(Expr::List(parameters))];
        }
        routine(None, parameters, self.statements())
    }

    fn collection(&mut self) -> Expr {
        let elements = self.elements();
        if matches!(elements.first(), Some(Element::Keyed(..))) { Expr::Record(elements) } else { Expr::List(elements) }
    }

    fn elements(&mut self) -> Vec<Element> {
        let mut elements = Vec::new();
        while !self.rest.is_empty() {
            let before = self.rest.len();
            match self.rest {
                [Sign(",") | End, ..] => {}
                [Word(key), Sign(":"), rest @ ..] => {
                    self.rest = rest;
                    elements.push(Element::Keyed(Expr::text(key), self.expression()));
                }
                [Sign("*" | "..."), ..] => elements.push(Element::Spread(self.expression())),
                _ => {
                    let term = self.expression();
                    let is_key = self.eat(&Sign(":"));
                    elements.push(if is_key { Element::Keyed(term, self.expression()) } else { Element::Plain(term) });
                }
            }
            if self.rest.len() == before {
                self.rest.split_off_first();
            }
        }
        elements
    }
}

/// Variables keep a sigil, so that one cannot hide a function of the same name.
fn variable(name: &str) -> Expr {
    Expr::name(&format!("${name}"))
}

fn perhaps(term: Expr) -> Expr {
    Expr::If(vec![(Expr::Unknown, term)])
}

/// One of several terms that may be the result, with the number of those after it.
fn option((later, term): (usize, Expr)) -> (Expr, Expr) {
    (if later == 0 { Expr::Bool(true) } else { Expr::Unknown }, term)
}

fn index(term: Expr, key: Expr) -> Expr {
    Expr::Index(Box::new(term), Box::new(key))
}

fn parameters_in(tokens: &[Token<'_>]) -> Vec<Element> {
    let parameter = |tokens: &[Token<'_>]| match (tokens.iter().find(|token| matches!(token, Variable(_))), tokens) {
        (Some(Variable(name)), _) => Some(Element::Plain(variable(name))),
        (_, [Sign("*"), Word(name), ..]) => Some(Element::Spread(Expr::name(name))),
        (_, [Word(name), ..]) => Some(Element::Plain(Expr::name(name))),
        _ => None,
    };
    tokens.split(|token| *token == Sign(",")).filter_map(parameter).collect()
}

/// The value of the last statement is the result.
fn routine(name: Option<&str>, parameters: Vec<Element>, body: Expr) -> Expr {
    Expr::function(Routine {
        name: name.map(Into::into),
        parameters,
        body: body.leave(Leaving::Return),
        ..Routine::default()
    })
}

fn with_block(callee: Expr, block: Expr) -> Expr {
    let Expr::Call(callee, mut arguments) = callee else { return callee.call([block]) };
    arguments.push(Element::Plain(block));
    Expr::Call(callee, arguments)
}
