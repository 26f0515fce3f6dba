//! Names, members and calls: finding out what is called, and what it returns.

use std::mem;

use super::Language::{JavaScript, Perl, Php, Python, Ruby};
use super::Scanner;
use super::function::{environment_pairs, environment_variable};
use super::helpers::field_name;
use super::library;
use super::role::{Constant, Function, Outcome, Purpose};
use super::token::{Bracket, Token};
use super::value::{Passed, Shape, Taint, Value};
use crate::code::{HOLE, Provenance, Step};

impl Scanner<'_> {
    pub(super) fn word(&mut self, name: &str, tokens: &mut &[Token]) -> Value {
        if let ("self" | "this", [Token::Operator("."), Token::Word(field), rest @ ..]) = (name, *tokens)
            && let Some(value) = self.get(&field_name(field))
        {
            *tokens = rest;
            return value;
        }
        self.grow_list(name, tokens);
        if !matches!(self.language, Perl | Php)
            && let Some(value) = self.get(name)
        {
            return value;
        }
        // A function that is handed on may be called with anything.
        if self.is_helper(name) && !matches!(tokens.first(), Some(Token::Group(Bracket::Round, _))) {
            self.note_call(name, None);
        }
        let mut imported = self.open_modules.iter().map(|module| format!("{module}{name}"));
        let name = imported.find(|name| library::lookup(self.language, name).is_some()).unwrap_or_else(|| name.into());
        let value = self.named(name);
        self.call_if_bare(value, tokens)
    }

    pub(super) fn variable(&mut self, name: &str) -> Value {
        self.get(name).unwrap_or_else(|| match library::lookup(self.language, name) {
            Some(Purpose::Constant(constant)) => self.constant(constant),
            _ => Value::default(),
        })
    }

    pub(super) fn named(&mut self, name: String) -> Value {
        match library::lookup(self.language, &name) {
            Some(Purpose::Constant(constant)) => self.constant(constant),
            _ => Shape::Name(name).into(),
        }
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Value {
        match constant {
            Constant::Alias(name) => Shape::Name(name.to_owned()).into(),
            Constant::Interpreter(name) => Value::text(name),
            Constant::Environment => Shape::Environment.into(),
            Constant::Stdin => Value::from_origin(Provenance::Stdin),
            Constant::Argv if self.budget == 0 => Value::default(),
            Constant::Argv => {
                let program = matches!(self.language, Python | JavaScript | Php).then_some(HOLE);
                let words = program.into_iter().chain(self.arguments.iter().copied());
                let argv = Value::list(words.map(Value::text).collect());
                self.afford(argv.weight());
                argv
            }
        }
    }

    pub(super) fn module(&mut self, name: &str) -> Value {
        if matches!(name, "dotenv/config" | "dotenv/load") {
            self.actions.push(Step::LoadDotenv { path: ".env".to_owned() });
        }
        self.named(name.trim_start_matches("node:").trim_end_matches("/promises").to_owned())
    }

    /// Ruby and Perl call a function by naming it.
    fn call_if_bare(&mut self, value: Value, tokens: &[Token]) -> Value {
        let is_followed = matches!(tokens.first(), Some(Token::Group(..) | Token::Operator(".")));
        let (Ruby | Perl, Shape::Name(name)) = (self.language, &value.shape) else { return value };
        match (self.language, library::lookup(self.language, name)) {
            (Ruby, Some(_)) if !matches!(tokens.first(), Some(Token::Group(Bracket::Round | Bracket::Square, _))) => {
                self.call(value, Passed::default())
            }
            (Perl, Some(_)) if !is_followed => {
                let topic = self.variable("_");
                self.call(value, Passed::of(topic))
            }
            _ => value,
        }
    }

    /// Evaluates `receiver.name`, and takes the arguments from `tokens` if that is a method.
    pub(super) fn member(&mut self, mut receiver: Value, name: &str, tokens: &mut &[Token]) -> Value {
        let is_called = matches!(tokens.first(), Some(Token::Group(Bracket::Round, _)));
        let role = library::method(&receiver.shape, name);
        match &receiver.shape {
            Shape::Name(owner) => {
                let full = format!("{owner}.{name}");
                if library::lookup(self.language, &full).is_some() || !is_called {
                    let value = self.named(full);
                    return self.call_if_bare(value, tokens);
                }
            }
            Shape::Environment if self.language == JavaScript && !is_called => {
                return self.subscript(receiver, Value::text(name));
            }
            Shape::Record(_) if self.language == JavaScript && !is_called => {
                return receiver.field(name).cloned().unwrap_or_default();
            }
            _ => {}
        }
        let is_property = matches!(
            role,
            Purpose::Function(Function::Parent | Function::Basename | Function::Same | Function::Measure)
        );
        let is_module = matches!(&receiver.shape, Shape::Name(owner) if !matches!(&**owner, "self" | "this"));
        let own_method =
            self.class.as_ref().map(|_| field_name(name)).filter(|method| !is_module && self.is_helper(method));
        if let Some(method) = own_method.as_ref().filter(|_| !is_called) {
            self.note_call(method, None);
        }
        if !(is_called || is_property || matches!(self.language, Ruby | Perl)) {
            return Value::tainted(receiver.taint);
        }
        if let ("filter", Shape::List(_), Some(Token::Group(_, callback))) = (name, &receiver.shape, tokens.first()) {
            receiver = self.filtered(receiver, callback);
        }
        let iterates = matches!(role, Purpose::Function(Function::Each | Function::Map));
        if iterates {
            self.callback_input = match receiver.shape {
                Shape::Environment => environment_pairs(),
                _ => receiver.clone(),
            }
            .into_element();
        }
        let mut arguments = match tokens.split_first() {
            Some((Token::Group(bracket, inner), rest)) if is_called || (iterates && *bracket == Bracket::Curly) => {
                *tokens = rest;
                if is_called { self.arguments(inner) } else { Passed::of(self.statements(inner)) }
            }
            _ => Passed::default(),
        };
        // A function given by name, as in `files.forEach(fs.unlinkSync)`, has not taken its input yet.
        if iterates && let Some(callback) = arguments.positional.first_mut() {
            let input = mem::take(&mut self.callback_input);
            if matches!(callback.shape, Shape::Name(_)) {
                *callback = self.call_with_each(mem::take(callback), input);
            }
        }
        if let Some(method) = own_method.as_ref().filter(|_| is_called) {
            self.note_call(method, Some(arguments.clone()));
        }
        if matches!(role, Purpose::Function(Function::Derived)) {
            self.guess_reader(name, &arguments);
        }
        if !matches!(role, Purpose::Detached(_)) {
            arguments.positional.insert(0, receiver);
        }
        self.apply(role, arguments)
    }

    pub(super) fn call(&mut self, callee: Value, arguments: Passed) -> Value {
        match &callee.shape {
            Shape::Name(name) if let Some(role) = library::lookup(self.language, name) => self.apply(role, arguments),
            Shape::Name(name) if name == library::HTTP_CLIENT => callee,
            shape => {
                let result = Value::from_origin(Taint::of(arguments.all()).origin.min(callee.taint.origin));
                match shape {
                    Shape::Name(name) if self.is_helper(name) => self.note_call(name, Some(arguments)),
                    Shape::Name(name) => self.guess_reader(name, &arguments),
                    _ => return result,
                }
                self.result_of(shape).unwrap_or(result)
            }
        }
    }

    /// No table has every library, so a function that is named like a reader is taken to read the path that it is given.
    fn guess_reader(&mut self, name: &str, arguments: &Passed) {
        let name = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase().replace('_', "");
        let reads = name.starts_with("read")
            || ["parse", "load", "from"].iter().any(|verb| name.starts_with(verb) && name.contains("file"));
        let only_uses = ["dir", "link", "env", "key", "cert", "account"].iter().any(|word| name.contains(word));
        let is_path = |first: &Value| {
            matches!(first.shape, Shape::Path(_))
                || first.as_text().is_some_and(|text| text.contains(['.', '/']) && !text.contains('\n'))
        };
        if reads && !only_uses && arguments.positional.first().is_some_and(is_path) {
            self.perform(Outcome::Read, arguments);
        }
    }

    fn apply(&mut self, role: Purpose, arguments: Passed) -> Value {
        if !self.afford(arguments.all().map(Value::weight).sum()) {
            return Value::default();
        }
        match role {
            Purpose::Constant(constant) => self.constant(constant),
            Purpose::Function(function) => self.compute(function, arguments),
            Purpose::Outcome(effect) | Purpose::Detached(effect) => self.perform(effect, &arguments),
        }
    }

    pub(super) fn subscript(&mut self, value: Value, key: Value) -> Value {
        let position = key.as_text().and_then(|text| text.parse().ok());
        match (&value.shape, key.as_text()) {
            (Shape::Environment, _) => environment_variable(&key),
            (Shape::List(_), _) if let Some(position) = position => {
                value.into_items().into_iter().nth(position).unwrap_or_default()
            }
            (Shape::List(_), _) => value.into_element(),
            (Shape::Record(_), Some(name)) => value.field(name).cloned().unwrap_or_default(),
            // Ruby's `Dir['*.log']`.
            (Shape::Name(name), _) if name == "Dir" => Value::list(vec![key]),
            (Shape::Name(_), Some(name)) => self.member(value, name, &mut &[][..]),
            _ => Value::tainted(value.taint),
        }
    }
}
