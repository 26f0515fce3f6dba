//! The functions and methods that a program defines. A function's body is read once, with each parameter standing for all that
//! its calls pass. The calls mostly come later, so they are known only from the pass before.

use rustc_hash::FxHashMap;

use super::Scanner;
use super::expression::split_at;
use super::token::Token::{self, Group, Operator, Variable, Word};
use super::value::{MAX_WIDTH, Passed, Shape, Value};

/// For each function, the arguments of its calls. `None` is a call whose arguments are not known.
pub type Calls = FxHashMap<String, Vec<Option<Passed>>>;

/// Inside a function, this variable names the one that gathers what it returns.
const RESULT: &str = "return";

fn result_name(function: &str) -> String {
    format!("{function}()")
}

/// The fields of all objects are variables, as though there were one object.
pub fn field_name(field: &str) -> String {
    format!(".{field}")
}

impl Scanner<'_> {
    pub(super) fn define(&mut self, name: &str, parameters: &[Token]) {
        match parameters {
            [Group(_, inner)] if let [Word("self" | "cls"), rest @ ..] = inner.as_slice() => {
                self.define_method(name, rest.get(1..).unwrap_or_default());
            }
            [Group(_, inner)] => self.define_as(name, inner),
            _ => self.define_as(name, parameters),
        }
    }

    /// A constructor is called by its class's name.
    pub(super) fn define_method(&mut self, name: &str, parameters: &[Token]) {
        let class = self.class.clone().filter(|_| matches!(name, "__init__" | "constructor"));
        self.define_as(&class.unwrap_or_else(|| field_name(name)), parameters);
    }

    fn define_as(&mut self, name: &str, parameters: &[Token]) {
        self.variables.remove(name);
        self.variables.remove(&result_name(name));
        let calls = self.earlier_calls.get_mut(name).map(std::mem::take).unwrap_or_default();
        // What it returns is known only where no two calls are mixed.
        let is_exact = parameters.is_empty() || calls.len() == 1;
        self.shadow(RESULT, if is_exact { Value::text(result_name(name)) } else { Value::default() });
        if !parameters.is_empty() {
            self.calls.entry(name.to_owned()).or_default();
        }
        for (position, parameter) in parameters.split(|token| *token == Operator(",")).enumerate() {
            self.declare(parameter, position, &calls);
        }
    }

    fn declare(&mut self, parameter: &[Token], position: usize, calls: &[Option<Passed>]) {
        let (declaration, default) = split_at(parameter, &Operator("="));
        let stars = declaration.iter().take_while(|token| matches!(token, Operator("*" | "..."))).count();
        let default = self.statements(default);
        let Some(Word(name) | Variable(name)) = declaration.get(stars) else {
            return self.bind(declaration, Value::default());
        };
        let passed = |call: &Option<Passed>| match call {
            Some(arguments) => arguments.passed(position, name, stars),
            None => Some(Value::default()),
        };
        let value = match self.afford(default.weight().saturating_mul(calls.len())) && !calls.is_empty() {
            true if calls.iter().all(|call| passed(call).is_none()) => default,
            true => Value::each_of(calls.iter().map(|call| passed(call).unwrap_or_else(|| default.clone())).collect()),
            false => Value::default(),
        };
        self.shadow(name, value);
    }

    pub(super) fn note_result(&mut self, value: Value) {
        if let Some(name) = self.get(RESULT).as_ref().and_then(Value::as_text) {
            let results = self.get(name).into_iter().chain([value]).collect();
            self.set(name, Value::any_of(results));
        }
    }

    pub(super) fn result_of(&mut self, callee: &Shape) -> Option<Value> {
        if let Shape::Name(name) = callee { self.get(&result_name(name)) } else { None }
    }

    /// Calls a function that was handed to `map` or the like, and so is not called with just anything.
    pub(super) fn call_with_each(&mut self, function: Value, item: Value) -> Value {
        if let Shape::Name(name) = &function.shape
            && let Some(calls) = self.calls.get_mut(name)
        {
            calls.pop_if(|call| call.is_none());
        }
        self.call(function, Passed::of(item))
    }

    pub(super) fn is_helper(&self, name: &str) -> bool {
        self.calls.contains_key(name) || self.earlier_calls.contains_key(name)
    }

    pub(super) fn note_call(&mut self, name: &str, arguments: Option<Passed>) {
        let is_affordable = self.afford(arguments.iter().flat_map(Passed::all).map(Value::weight).sum());
        let calls = self.calls.entry(name.to_owned()).or_default();
        let arguments = arguments.filter(|_| is_affordable && calls.len() < MAX_WIDTH);
        calls.truncate(MAX_WIDTH);
        calls.push(arguments);
    }
}

impl Passed {
    /// What a parameter gets. With one star before it that is the remaining arguments, and with two the named ones.
    fn passed(&self, position: usize, name: &str, stars: usize) -> Option<Value> {
        let by_name = || self.named.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        match stars {
            0 => self.positional.get(position).or_else(by_name).cloned(),
            1 => Some(Value::list(self.positional.iter().skip(position).cloned().collect())),
            _ => Some(Shape::Record(self.named.clone()).into()),
        }
    }
}
