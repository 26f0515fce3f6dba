//! The ways in which a name gets a value: assignments, loops, parameters and imports.

use std::{mem, slice};

use super::Language::{JavaScript, Perl, Php, Python};
use super::Scanner;
use super::expression::{split_at, split_once};
use super::helpers::field_name;
use super::token::Bracket::{Bars, Curly, Round, Square};
use super::token::Token::{self, Group, Keyword, Operator, Text, Variable, Word};
use super::value::{Shape, Value};

/// How deep the lists in a variable may nest. `a = [a]` would otherwise deepen them without bound.
const MAX_VALUE_DEPTH: usize = 6;
const MAX_OPEN_MODULES: usize = 8;

impl Scanner<'_> {
    pub(super) fn get(&mut self, name: &str) -> Option<Value> {
        if self.budget == 0 {
            return self.variables.contains_key(name).then(Value::default);
        }
        let value = self.variables.get(name)?.clone();
        self.afford(value.weight());
        Some(value)
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        let value = if value.depth() > MAX_VALUE_DEPTH || !self.afford(value.weight()) {
            Value::tainted(value.taint)
        } else {
            value
        };
        self.variables.insert(name.to_owned(), value);
    }

    /// Follows `name.append(item)` and its kin, if that is what `tokens` start with.
    pub(super) fn grow_list(&mut self, name: &str, tokens: &mut &[Token]) {
        if let [Operator("."), Word(method @ ("append" | "extend" | "push")), Group(Round, added), rest @ ..] = *tokens
            && let Some(list @ Value { shape: Shape::List(_), .. }) = self.get(name)
        {
            *tokens = rest;
            let (mut items, added) = (list.into_items(), self.arguments(added).positional);
            if *method == "extend" {
                items.extend(added.into_iter().flat_map(Value::into_items))
            } else {
                items.extend(added)
            }
            self.set(name, Value::list(items));
        }
    }

    /// After `name[key] = item`, a list or a record may hold that as well as what it held.
    fn add_item(&mut self, name: &str, key: Option<&str>, item: Value) {
        let grown = match self.get(name) {
            Some(record @ Value { shape: Shape::Record(_), .. }) => {
                Value::any_of(vec![record, Shape::Record(vec![(key.unwrap_or_default().to_owned(), item)]).into()])
            }
            Some(Value { shape: Shape::List(items), .. }) => Value::list([items, vec![item]].concat()),
            _ => return,
        };
        self.set(name, grown);
    }

    /// Assigns to `left`, all that stands before an `=`.
    pub(super) fn assign(&mut self, left: &[Token], value: Value) {
        let (left, _annotation) = split_at(left, &Operator(":"));
        match left {
            [Group(..)] | [Keyword(_), Group(..)] => self.bind(left, value),
            _ if left.contains(&Operator(",")) => self.bind(left, value),
            [Word("self" | "this"), Operator("."), Word(_)] => self.bind(left, value),
            [Word(name), Operator("."), Word(key)] => self.add_item(name, Some(key), value),
            [Word(name), Group(Square, key)] => {
                let key = self.statements(key);
                self.add_item(name, key.as_text(), value);
            }
            [.., Operator("."), _] | [.., Group(..)] => _ = self.tuple(left),
            [before @ .., target] => {
                self.tuple(before);
                self.bind(slice::from_ref(target), value);
            }
            [] => {}
        }
    }

    /// Binds a name, or takes `value` apart as the pattern says.
    pub(super) fn bind(&mut self, pattern: &[Token], value: Value) {
        if pattern.contains(&Operator(",")) {
            return self.bind_items(pattern, value);
        }
        if let [Word("self" | "this"), Operator("."), Word(field)] = pattern {
            return self.set(&field_name(field), value);
        }
        match pattern.iter().find(|token| !matches!(token, Keyword(_) | Operator(_))) {
            Some(Word(name) | Variable(name)) => self.set(name, value),
            Some(Group(Curly, fields)) => self.bind_fields(fields, &value),
            Some(Group(_, items)) => self.bind_items(items, value),
            _ => {}
        }
    }

    fn bind_items(&mut self, patterns: &[Token], value: Value) {
        // Any part of a value that cannot be taken apart may show all of it.
        let is_list = matches!(value.shape, Shape::List(_));
        let missing = if is_list { Value::default() } else { Value::tainted(value.taint.clone()) };
        let mut items = value.into_items().into_iter();
        for pattern in patterns.split(|token| *token == Operator(",")) {
            let item =
                items.next().or_else(|| (self.budget > 0 && self.afford(missing.weight())).then(|| missing.clone()));
            self.bind(pattern, item.unwrap_or_default());
        }
    }

    fn bind_fields(&mut self, fields: &[Token], value: &Value) {
        let weight = value.weight();
        for field in fields.split(|token| *token == Operator(",")) {
            let (field, _default) = split_at(field, &Operator("="));
            let mut names = field.iter().filter_map(|token| if let Word(name) = token { Some(*name) } else { None });
            if let Some(key) = names.next()
                && self.afford(weight)
            {
                let member = self.member(value.clone(), key, &mut &[][..]);
                self.set(names.next_back().unwrap_or(key), member);
            }
        }
    }

    pub(super) fn bind_parameters(&mut self, parameters: &[Token]) {
        let input = mem::take(&mut self.callback_input);
        match parameters {
            // A Ruby block spreads a pair over its parameters.
            [Group(Bars, names)] => self.bind(names, input),
            [Group(_, names)] => self.bind_items(names, Value::list(vec![input])),
            _ => self.bind_items(parameters, Value::list(vec![input])),
        }
    }

    /// Evaluates what follows a `for`.
    pub(super) fn loop_header(&mut self, tokens: &[Token]) {
        let (header, body) = match (self.language, tokens) {
            (JavaScript | Php, [Group(Round, header), body @ ..] | [Keyword(_), Group(Round, header), body @ ..]) => {
                (header.as_slice(), body)
            }
            _ => split_at(tokens, &Keyword("if")),
        };
        match (self.language, header) {
            (Perl, [.., Keyword(_), Variable(name), list @ Group(Round | Square, _)])
            | (Perl, [Variable(name), list @ Group(Round, _)]) => {
                let item = self.statements(slice::from_ref(list)).into_element();
                self.set(name, item);
            }
            (Perl, _) => {
                let item = self.statements(header).into_element();
                self.set("_", item);
            }
            _ => match split_once(header, |token| matches!(token, Keyword("in" | "as") | Word("of"))) {
                Some((list, Keyword("as"), targets)) => {
                    let list = self.statements(list);
                    let (key, target) = split_at(targets, &Operator(":"));
                    let item = self.subscript(list, Shape::EachVariableName.into());
                    self.bind(key, Value::default());
                    self.bind(if target.is_empty() { key } else { target }, item);
                }
                Some((targets, _, list)) => {
                    let item = self.statements(list).into_element();
                    self.bind(targets, item);
                }
                None => _ = self.statements(header),
            },
        }
        self.statements(body);
        // In Python it is the condition of a comprehension.
        let narrowing = (self.language == Python).then(|| self.narrowing(body, true)).flatten();
        narrowing.iter().for_each(|narrowing| self.narrow_variables(narrowing));
    }

    /// Binds the names of an import statement, if `tokens` is one.
    pub(super) fn import(&mut self, tokens: &[Token]) -> bool {
        match (self.language, tokens) {
            (Python, [Keyword("import"), names @ ..]) => self.python_import("", names),
            (Python, [Keyword("from"), rest @ ..]) => {
                let (module, names) = split_at(rest, &Keyword("import"));
                let module = dotted(module) + ".";
                match names {
                    [Operator("*")] if self.open_modules.len() < MAX_OPEN_MODULES && module.len() < 32 => {
                        self.open_modules.push(module);
                    }
                    [Group(_, names)] => self.python_import(&module, names),
                    _ => self.python_import(&module, names),
                }
            }
            (JavaScript, [Word("import"), clauses @ .., Text(name)]) => {
                let module = self.module(name);
                for clause in clauses.strip_suffix(&[Word("from")]).unwrap_or(clauses) {
                    if self.afford(name.len()) {
                        self.bind(slice::from_ref(clause), module.clone());
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn python_import(&mut self, module: &str, names: &[Token]) {
        for import in names.split(|token| *token == Operator(",")) {
            let (name, alias) = split_at(import, &Keyword("as"));
            // A plain `import os.path` binds nothing that the name alone does not say.
            if !(module.is_empty() && alias.is_empty()) && self.afford(module.len()) {
                let value = self.named(format!("{module}{}", dotted(name)));
                self.bind(if alias.is_empty() { name } else { alias }, value);
            }
        }
    }
}

fn dotted(tokens: &[Token]) -> String {
    tokens.iter().map(|token| if let Word(part) | Operator(part) = token { *part } else { "" }).collect()
}
