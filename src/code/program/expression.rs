//! Assignments and operators. Each level of precedence splits its tokens and hands the pieces to the next.

use std::mem;

use super::Language::{Perl, Php, Python, Ruby};
use super::Scanner;
use super::function::skip;
use super::token::Bracket::{self, Bars, Curly, Round, Square, Template};
use super::token::Token::{self, End, Group, Indent, Keyword, Operator, Regex, Text, Variable, Word};
use super::value::{Passed, Shape, Taint, Value, capped};

/// How two strings are put together.
#[derive(Clone, Copy, PartialEq)]
pub enum Glue {
    Nothing,
    Slash,
    /// A slash, but an absolute path replaces what came before it.
    Resolve,
}

impl Scanner<'_> {
    pub(super) fn statement(&mut self, tokens: &[Token]) -> Value {
        // A comprehension or a trailing `for` binds its variables after the code that uses them.
        let mut clauses = tokens.split(|token| *token == Keyword("for"));
        let body = clauses.next().unwrap_or_default();
        if body.len() == tokens.len() {
            return self.assignment(body);
        }
        clauses.for_each(|header| self.loop_header(header));
        Value::list(vec![self.assignment(body)])
    }

    pub(super) fn assignment(&mut self, tokens: &[Token]) -> Value {
        let is_binder = |token: &Token| match token {
            Operator("=" | ":=" | "+=" | "=>") | Keyword("lambda" | "def" | "function") => true,
            Keyword("as") => self.language == Python,
            _ => false,
        };
        let Some((left, binder, right)) = split_once(tokens, is_binder) else { return self.tuple(tokens) };
        let evaluate = |scanner: &mut Self, tokens| scanner.nested(|scanner| scanner.assignment(tokens));
        match (binder, right) {
            (Operator("="), _)
                if let ([Word(name)] | [Keyword(_), Word(name)], Some((parameters, body))) =
                    (left, function_in(right)) =>
            {
                self.define(name, parameters);
                let result = evaluate(self, body);
                if !matches!(body, [] | [Group(Curly, _)]) {
                    self.note_result(result);
                }
                Value::default()
            }
            (Keyword("def" | "function"), [Word(name), rest @ ..]) => {
                self.define(name, rest.get(..1).unwrap_or_default());
                Value::default()
            }
            (Operator(":="), _) => {
                let value = evaluate(self, right);
                self.assign(left, value.clone());
                value
            }
            (Operator("=>"), _) => self.callback(left.last_chunk::<1>().map_or(&[], |last| last), right),
            (Keyword("lambda"), _) => {
                let (parameters, body) = split_at(right, &Operator(":"));
                self.callback(parameters, body)
            }
            (Keyword("as"), [target, rest @ ..]) => {
                let value = self.tuple(left);
                self.bind(std::slice::from_ref(target), value);
                evaluate(self, rest.get(1..).unwrap_or_default())
            }
            (Keyword(_), _) => self.callback(right.last_chunk::<1>().map_or(&[], |last| last), &[]),
            _ => {
                let mut value = evaluate(self, right);
                if *binder == Operator("+=") {
                    let old = self.tuple(left);
                    value = self.add(vec![old, value]);
                }
                self.assign(left, value);
                Value::default()
            }
        }
    }

    fn callback(&mut self, parameters: &[Token], body: &[Token]) -> Value {
        self.bind_parameters(parameters);
        Value { shape: Shape::Callback, taint: self.nested(|scanner| scanner.assignment(body)).taint }
    }

    pub(super) fn tuple(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator(",")], Self::choice, |_, items| Value::list(items))
    }

    /// `c ? a : b`, `a if c else b` and `if c then a`. A condition does not show in the result.
    fn choice(&mut self, tokens: &[Token]) -> Value {
        let is_divider = |token: &Token| {
            matches!(token, Operator("?" | ":") | Keyword("if" | "unless" | "else" | "then" | "while" | "until"))
        };
        if !tokens.iter().any(is_divider) {
            return self.either(tokens);
        }
        let (mut outcomes, mut rest, mut after_if) = (Vec::new(), tokens, false);
        while !rest.is_empty() {
            let (piece, divider, next) = split_once(rest, is_divider).unwrap_or((rest, &End, &[]));
            let value = self.either(piece);
            let is_elvis = *divider == Operator("?") && next.first() == Some(&Operator(":"));
            if !piece.is_empty() && !after_if && (*divider != Operator("?") || is_elvis) {
                outcomes.push(value);
            }
            after_if = matches!(divider, Keyword("if" | "unless" | "while" | "until"));
            rest = next;
        }
        Value::any_of(outcomes)
    }

    fn either(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("||")], Self::both, |_, options| Value::any_of(options))
    }

    fn both(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("&&")], Self::comparison, |_, mut values| values.pop().unwrap_or_default())
    }

    fn comparison(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("=="), Operator("!="), Operator("<"), Keyword("in")], Self::sum, |_, _| {
            Value::default()
        })
    }

    fn sum(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("+")], Self::quotient, Self::add)
    }

    fn quotient(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("/")], Self::remainder, |scanner, parts| {
            let is_name = |part: &Value| part.as_text().is_some_and(|text| text.parse::<f64>().is_err());
            if parts.iter().any(|part| part.is_path() || is_name(part)) {
                scanner.concatenate(&parts, Glue::Resolve).into_path()
            } else {
                Value::default()
            }
        })
    }

    fn remainder(&mut self, tokens: &[Token]) -> Value {
        self.split(tokens, &[Operator("%")], Self::operands, |scanner, parts| {
            let positional = parts.into_iter().flat_map(Value::into_items).collect();
            scanner.format(&Passed { positional, named: Vec::new() }, ('%', char::is_alphabetic))
        })
    }

    fn split(
        &mut self,
        tokens: &[Token],
        operators: &[Token],
        operand: impl Fn(&mut Self, &[Token]) -> Value,
        combine: impl FnOnce(&mut Self, Vec<Value>) -> Value,
    ) -> Value {
        if !tokens.iter().any(|token| operators.contains(token)) {
            return operand(self, tokens);
        }
        let pieces = tokens.split(|token| operators.contains(token)).filter(|piece| !piece.is_empty());
        let values = pieces.map(|piece| operand(self, piece)).collect();
        combine(self, values)
    }

    fn add(&mut self, parts: Vec<Value>) -> Value {
        if parts.iter().any(|part| matches!(part.shape, Shape::List(_))) {
            Value::list(parts.into_iter().flat_map(Value::into_items).collect())
        } else if parts.first().is_some_and(Value::is_path) {
            self.concatenate(&parts, Glue::Resolve).into_path()
        } else {
            self.concatenate(&parts, Glue::Nothing)
        }
    }

    pub(super) fn concatenate(&mut self, parts: &[Value], glue: Glue) -> Value {
        let join = |mut left: String, right: &str| {
            if glue == Glue::Resolve && right.starts_with(['/', '~']) {
                left.clear();
            } else if glue != Glue::Nothing && !left.is_empty() && !left.ends_with('/') && !right.starts_with('/') {
                left.push('/');
            }
            left + right
        };
        let mut texts = vec![String::new()];
        for part in parts {
            let rights = part.texts();
            let copied: usize = if rights.len() > 1 { texts.iter().map(String::len).sum() } else { 0 };
            if !self.afford(copied.saturating_mul(rights.len()) + part.weight().saturating_mul(texts.len())) {
                return Value::tainted(Taint::of(parts));
            }
            texts = match rights.as_slice() {
                [right] => texts.into_iter().map(|left| join(left, right)).collect(),
                _ => capped(texts.iter().flat_map(|left| rights.iter().map(|right| join(left.clone(), right)))),
            };
        }
        Value { shape: Shape::Text(texts), taint: Taint::of(parts) }
    }

    /// Evaluates operands that stand side by side, as in `if (ready) run()`, and returns the last.
    fn operands(&mut self, mut tokens: &[Token]) -> Value {
        let (mut value, mut negated) = (Value::default(), false);
        while let Some(first) = tokens.split_off_first() {
            let operand = match first {
                Word(name) => self.word(name, &mut tokens),
                Variable(name) => self.variable(name),
                Text(_) | Group(Template, _) => self.adjacent_strings(first, &mut tokens),
                Regex => Shape::Regex.into(),
                Group(Bars, _) => self.callback(std::slice::from_ref(first), &[]),
                Group(bracket, inner) => self.group(*bracket, inner),
                Operator(_) | Keyword(_) | Indent(_) | End => {
                    negated |= *first == Operator("!");
                    continue;
                }
            };
            value = self.suffixes(operand, &mut tokens);
        }
        if negated { Value::default() } else { value }
    }

    fn adjacent_strings(&mut self, first: &Token, tokens: &mut &[Token]) -> Value {
        let count = tokens.iter().take_while(|token| matches!(token, Text(_) | Group(Template, _))).count();
        let mut parts = Vec::new();
        for token in std::iter::once(first).chain(tokens.split_off(..count).unwrap_or_default()) {
            let pieces = if let Group(_, pieces) = token { pieces } else { std::slice::from_ref(token) };
            parts.extend(pieces.iter().map(|piece| match piece {
                Text(text) => Value::literal(text),
                Group(_, code) => self.statements(code),
                _ => Value::default(),
            }));
        }
        if parts.len() == 1 { Value::any_of(parts) } else { self.concatenate(&parts, Glue::Nothing) }
    }

    fn group(&mut self, bracket: Bracket, tokens: &[Token]) -> Value {
        let Passed { mut positional, named } = self.arguments(tokens);
        let spreads_environment = positional.iter().any(|value| matches!(value.shape, Shape::Environment));
        let is_single = positional.len() == 1 && !tokens.contains(&Operator(","));
        match bracket {
            Curly if spreads_environment => Shape::Environment.into(),
            _ if !named.is_empty() || (bracket == Curly && !is_single) => {
                let unnamed = positional.into_iter().map(|value| (String::new(), value));
                Shape::Record(named.into_iter().chain(unnamed).collect()).into()
            }
            Square if !tokens.contains(&Keyword("for")) => Value::list(positional),
            _ if is_single => positional.pop().unwrap_or_default(),
            _ => Value::list(positional),
        }
    }

    /// Evaluates what a bracket holds, be it arguments, items, fields or statements.
    pub(super) fn arguments(&mut self, tokens: &[Token]) -> Passed {
        // In `map { … } @list`, the block comes before the list that it is given.
        if let (Perl, [Group(Curly, block), list @ ..]) = (self.language, tokens)
            && !list.is_empty()
        {
            let item = self.statements(list).into_element();
            self.set("_", item);
            return Passed::of(self.statements(block));
        }
        // The commas of a loop or a declaration do not separate items.
        if tokens.iter().any(|token| matches!(token, Keyword("for" | "const" | "let" | "var"))) {
            return Passed::of(self.statements(tokens));
        }
        let mut arguments = Passed::default();
        for item in tokens.split(|token| *token == Operator(",")) {
            match item.strip_prefix(&[End]).unwrap_or(item) {
                [] | [End] => {}
                [key, Operator(sign), value @ ..] if *sign == ":" || (*sign == "=" && self.language == Python) => {
                    let name = match key {
                        Word(name) => (*name).to_owned(),
                        _ => self.statements(std::slice::from_ref(key)).as_text().unwrap_or_default().to_owned(),
                    };
                    arguments.named.push((name, self.statements(value)));
                }
                [Operator("..." | "*"), ..] => arguments.positional.extend(self.statements(item).into_items()),
                _ => arguments.positional.push(self.statements(item)),
            }
        }
        arguments
    }

    /// Applies the members, calls and subscripts that follow a value.
    fn suffixes(&mut self, mut value: Value, tokens: &mut &[Token]) -> Value {
        loop {
            if !self.afford(value.weight()) {
                value = Value::default();
            }
            let (suffix, rest) = match *tokens {
                [Operator("."), suffix @ (Word(_) | Group(..)), rest @ ..] => (suffix, rest),
                [suffix @ Group(Round | Square, _), rest @ ..] => (suffix, rest),
                [suffix @ Group(Curly, _), rest @ ..] if matches!(self.language, Perl | Ruby) => (suffix, rest),
                _ => return value,
            };
            *tokens = rest;
            value = match suffix {
                Word(name) => self.member(value, name, tokens),
                Group(Round, inner) => {
                    let arguments = self.arguments(inner);
                    self.call(value, arguments)
                }
                Group(Curly, block) if self.language == Ruby => {
                    self.callback_input = mem::take(&mut value);
                    self.statements(block)
                }
                Group(_, inner) => match (self.language, inner.as_slice()) {
                    (Perl | Php, [Word(key)]) => self.subscript(value, Value::text(*key)),
                    (_, [Text(start), Operator(":")]) => skip(value, start),
                    _ => {
                        let key = self.statements(inner);
                        self.subscript(value, key)
                    }
                },
                _ => value,
            };
        }
    }
}

type Tokens<'t, 'a> = &'t [Token<'a>];

/// The parameters and the body of a function that is written as a value.
fn function_in<'t, 'a>(tokens: Tokens<'t, 'a>) -> Option<(Tokens<'t, 'a>, Tokens<'t, 'a>)> {
    match tokens.strip_prefix(&[Keyword("async")]).unwrap_or(tokens) {
        [Keyword("lambda"), rest @ ..] => Some(split_at(rest, &Operator(":"))),
        [parameters, Operator("=>"), body @ ..] | [Keyword("function"), parameters @ Group(Round, _), body @ ..] => {
            Some((std::slice::from_ref(parameters), body))
        }
        _ => None,
    }
}

pub fn split_once<'t, 'a>(
    tokens: Tokens<'t, 'a>,
    is_divider: impl Fn(&Token) -> bool,
) -> Option<(Tokens<'t, 'a>, &'t Token<'a>, Tokens<'t, 'a>)> {
    let (before, rest) = tokens.split_at_checked(tokens.iter().position(is_divider)?)?;
    rest.split_first().map(|(divider, after)| (before, divider, after))
}

/// The tokens before and after the first `divider`. Without one, all are before.
pub fn split_at<'t, 'a>(tokens: Tokens<'t, 'a>, divider: &Token) -> (Tokens<'t, 'a>, Tokens<'t, 'a>) {
    split_once(tokens, |token| token == divider).map_or((tokens, &[]), |(before, _, after)| (before, after))
}
