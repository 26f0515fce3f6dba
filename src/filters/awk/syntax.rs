//! awk programs as trees. Functions, `getline` and redirections are left out, and so are `while` and `do`.

use crate::filters::matcher::LineRegex;
use crate::filters::split_unescaped;
use crate::paths::Syntax;
use crate::shell;
use crate::support::budget::{Budget, Cost};
use crate::support::names::lists;

/// Bounds the depth of the tree, and so of the stack.
const MAX_DEPTH: usize = 96;
/// These bound what one step can do before it is paid for, such as a look-up by name or one `printf`.
const MAX_PROGRAM_BYTES: usize = 64 << 10;
const MAX_NAME_BYTES: usize = 128;

/// The binary operators, loosest first. Joining two values has no sign.
const LEVELS: [&[&str]; 7] =
    [&["||"], &["&&"], &["!~", "~"], &["==", "!=", "<=", ">=", "<", ">"], &[""], &["+", "-"], &["*", "/", "%"]];

const FUNCTIONS: [&str; 10] =
    ["length", "substr", "index", "split", "sub", "gsub", "match", "sprintf", "tolower", "toupper"];

/// A program that has one of these words is not followed.
const UNFOLLOWED: &str = "getline ENVIRON ARGV RS FPAT FIELDWIDTHS IGNORECASE function delete while do";

#[derive(Debug)]
pub enum Term {
    Number(f64),
    String(String),
    Regex(LineRegex),
    Variable(String),
    Element(String, Box<Term>),
    Field(Box<Term>),
    Function(&'static str, Vec<Term>),
    Not(Box<Term>),
    Binary(&'static str, Box<[Term; 2]>),
    In(Box<Term>, String),
    Choice(Box<[Term; 3]>),
    /// With the operator of `+=` or `-=`.
    Assign(Option<&'static str>, Box<[Term; 2]>),
    /// `x++`
    Increment(Box<Term>),
}

#[derive(Debug)]
pub enum Statement {
    Block(Vec<Statement>),
    Print(Vec<Term>),
    Printf(Vec<Term>),
    If(Term, Box<[Statement; 2]>),
    ForIn {
        key: String,
        array: String,
        body: Box<Statement>,
    },
    /// `for (start; condition; step) body`
    For(Box<[Term; 3]>, Box<Statement>),
    Next,
    Exit,
    Evaluate(Term),
}

#[derive(Debug, Default)]
pub struct Sections {
    pub begin: Vec<Statement>,
    pub each_line: Vec<Statement>,
    pub end: Vec<Statement>,
}

pub fn parse(program: &str, budget: &Budget) -> Option<Sections> {
    (program.len() <= MAX_PROGRAM_BYTES && budget.pay(Cost::Word, program.len())).then_some(())?;
    let mut parser = AwkParser { rest: program, depth: 0, in_print: false, budget };
    let mut sections = Sections::default();
    while parser.has_statement() {
        if parser.keyword("BEGIN") {
            sections.begin.push(parser.statement()?);
        } else if parser.keyword("END") {
            sections.end.push(parser.statement()?);
        } else if parser.sees("{") {
            sections.each_line.push(parser.statement()?);
        } else {
            let pattern = parser.expression()?;
            let action =
                if parser.sees("{") { parser.statement()? } else { parser.ended(Statement::Print(Vec::new()))? };
            sections.each_line.push(Statement::If(pattern, Box::new([action, Statement::Block(Vec::new())])));
        }
    }
    Some(sections)
}

struct AwkParser<'a> {
    rest: &'a str,
    depth: usize,
    /// There, `>` is a redirection.
    in_print: bool,
    budget: &'a Budget,
}

impl<'a> AwkParser<'a> {
    fn sees(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        self.rest.starts_with(sign)
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.sees(sign) && self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Option<()> {
        self.eat(sign).then_some(())
    }

    fn peek_word(&mut self) -> &'a str {
        self.sees("");
        self.rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next().unwrap_or_default()
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    fn name(&mut self) -> Option<String> {
        let word = self.peek_word();
        (shell::is_name(word) && word.len() <= MAX_NAME_BYTES && !lists(UNFOLLOWED, word) && self.eat(word))
            .then(|| word.to_owned())
    }

    fn has_statement(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', ';']);
        !self.rest.is_empty()
    }

    fn at_end(&mut self) -> bool {
        [";", "\n", "}"].iter().any(|end| self.sees(end)) || self.rest.is_empty()
    }

    fn ended(&mut self, statement: Statement) -> Option<Statement> {
        self.at_end().then_some(statement)
    }

    /// Counts one more level of the tree.
    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < MAX_DEPTH).then_some(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let parsed = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    fn statement(&mut self) -> Option<Statement> {
        self.rest = self.rest.trim_start();
        self.nested(|parser| match parser.peek_word() {
            "" if parser.eat("{") => {
                let mut statements = Vec::new();
                while parser.has_statement() && !parser.sees("}") {
                    statements.push(parser.statement()?);
                }
                parser.expect("}").map(|()| Statement::Block(statements))
            }
            "if" if parser.eat("if") => parser.conditional(),
            "for" if parser.eat("for") => parser.expect("(").and_then(|()| parser.repetition()),
            "print" if parser.eat("print") => parser.printed().map(Statement::Print),
            "printf" if parser.eat("printf") => parser.printed().map(Statement::Printf),
            "next" if parser.eat("next") => parser.ended(Statement::Next),
            "exit" if parser.eat("exit") => parser.printed().filter(|code| code.len() < 2).map(|_| Statement::Exit),
            _ => parser.expression().and_then(|term| parser.ended(Statement::Evaluate(term))),
        })
    }

    fn repetition(&mut self) -> Option<Statement> {
        let start = self.expression()?;
        if let Term::In(key, array) = &start
            && let Term::Variable(key) = &**key
        {
            self.expect(")")?;
            return Some(Statement::ForIn {
                key: key.clone(),
                array: array.clone(),
                body: Box::new(self.statement()?),
            });
        }
        self.expect(";")?;
        let (condition, step) = (self.one(";")?, self.one(")")?);
        Some(Statement::For(Box::new([start, condition, step]), Box::new(self.statement()?)))
    }

    fn conditional(&mut self) -> Option<Statement> {
        let condition = self.expect("(").and_then(|()| self.list(")"))?.pop()?;
        let then = self.statement()?;
        let has_else = self.has_statement() && self.keyword("else");
        let otherwise = if has_else { self.statement()? } else { Statement::Block(Vec::new()) };
        Some(Statement::If(condition, Box::new([then, otherwise])))
    }

    /// The arguments of `print`, which may be in brackets.
    fn printed(&mut self) -> Option<Vec<Term>> {
        let start = self.rest;
        if let Some(terms) = self.expect("(").and_then(|()| self.list(")")).filter(|_| self.at_end()) {
            return Some(terms);
        }
        (self.rest, self.in_print) = (start, true);
        let mut terms = Vec::new();
        while !self.at_end() && (terms.is_empty() || self.eat(",")) {
            terms.push(self.expression()?);
        }
        self.in_print = false;
        self.at_end().then_some(terms)
    }

    fn list(&mut self, close: &str) -> Option<Vec<Term>> {
        let (in_print, mut terms) = (std::mem::take(&mut self.in_print), Vec::new());
        while !self.sees(close) && (terms.is_empty() || self.eat(",")) {
            terms.push(self.expression()?);
        }
        self.in_print = in_print;
        self.expect(close).map(|()| terms)
    }

    fn one(&mut self, close: &str) -> Option<Term> {
        self.list(close).filter(|terms| terms.len() == 1)?.pop()
    }

    fn expression(&mut self) -> Option<Term> {
        self.rest = self.rest.trim_start();
        self.nested(|parser| {
            let left = parser.binary(0)?;
            if parser.eat("?") {
                let (then, (), otherwise) = (parser.expression()?, parser.expect(":")?, parser.expression()?);
                return Some(Term::Choice(Box::new([left, then, otherwise])));
            }
            let signs = [("=", None), ("+=", Some("+")), ("-=", Some("-"))];
            match signs.into_iter().find(|(sign, _)| parser.eat(sign)) {
                Some((_, operator)) => Some(Term::Assign(operator, Box::new([left, parser.expression()?]))),
                None => Some(left),
            }
        })
    }

    fn binary(&mut self, level: usize) -> Option<Term> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        self.nested(|parser| {
            let mut left = parser.binary(level + 1)?;
            loop {
                if operators.contains(&"~") && parser.keyword("in") {
                    left = Term::In(Box::new(left), parser.name()?);
                } else if let Some(operator) = operators.iter().find(|operator| parser.operator(operator)) {
                    left = Term::Binary(operator, Box::new([left, parser.binary(level + 1)?]));
                } else {
                    return Some(left);
                }
                parser.descend()?;
            }
        })
    }

    fn operator(&mut self, sign: &str) -> bool {
        match sign {
            "" => !["", "in", "else"].contains(&self.peek_word()) || self.rest.starts_with(['"', '$', '(']),
            ">" | ">=" if self.in_print => false,
            "+" | "-" if self.sees("+=") || self.sees("-=") || self.sees("--") => false,
            "&&" | "||" if self.eat(sign) => self.has_statement(),
            _ => self.eat(sign),
        }
    }

    fn unary(&mut self) -> Option<Term> {
        if self.eat("!") {
            return self.nested(Self::unary).map(|term| Term::Not(Box::new(term)));
        }
        if self.eat("++") {
            return Some(Term::Assign(Some("+"), Box::new([self.primary()?, Term::Number(1.0)])));
        }
        let term = self.primary()?;
        Some(if self.eat("++") { Term::Increment(Box::new(term)) } else { term })
    }

    fn primary(&mut self) -> Option<Term> {
        let word = self.peek_word();
        if self.eat("$") {
            self.nested(Self::primary).map(|index| Term::Field(Box::new(index)))
        } else if self.eat("(") {
            self.one(")")
        } else if self.eat("\"") {
            self.quoted('"').map(|raw| Term::String(shell::unescape(&raw.replace("\\\"", "\""))))
        } else if self.eat("/") {
            LineRegex::of(&self.quoted('/')?.replace("\\/", "/"), Syntax::Extended, false, self.budget).map(Term::Regex)
        } else if let Ok(number) = word.parse::<u32>() {
            self.eat(word).then_some(Term::Number(number.into()))
        } else if let Some(function) = FUNCTIONS.into_iter().find(|function| self.keyword(function)) {
            Some(Term::Function(function, if self.eat("(") { self.list(")")? } else { Vec::new() }))
        } else {
            let name = self.name().filter(|_| !self.rest.starts_with('('))?;
            Some(if self.eat("[") { Term::Element(name, Box::new(self.one("]")?)) } else { Term::Variable(name) })
        }
    }

    fn quoted(&mut self, quote: char) -> Option<&'a str> {
        let (raw, rest) = split_unescaped(self.rest, quote)?;
        self.rest = rest;
        Some(raw)
    }
}
