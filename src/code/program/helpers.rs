//! The functions and methods that a program defines. A function's body is read once, with each parameter standing for all that
//! its calls pass. The calls mostly come later, so they are known only from the pass before.

use rustc_hash::FxHashMap;

use super::Scanner;
use super::expression::split_at;
use super::token::Token::{self, Group, Operator, Variable, Word};
use super::value::{Arguments, MAX_WIDTH, Shape, Value};

/// For each function, the arguments of its calls. `None` is a call whose arguments are not known.
pub type Calls = FxHashMap<String, Vec<Option<Arguments>>>;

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
        let class = self.class.clone().filter(|_| matches!(name, "__init__" | "constructor"));
        let name = class.as_deref().unwrap_or(name);
        self.variables.remove(name);
        self.variables.remove(&result_name(name));
        let parameters = if let [Group(_, inner)] = parameters { inner } else { parameters };
        let parameters = match parameters {
            [Word("self" | "cls"), rest @ ..] => rest.get(1..).unwrap_or_default(),
            _ => parameters,
        };
        // What it returns is known only where no two calls are mixed.
        let is_called_once = self.earlier_calls.get(name).is_some_and(|calls| calls.len() == 1);
        self.shadow(
            RESULT,
            if parameters.is_empty() || is_called_once { Value::text(result_name(name)) } else { Value::default() },
        );
        if parameters.is_empty() {
            return;
        }
        self.calls.entry(name.to_owned()).or_default();
        let calls = self.earlier_calls.get_mut(name).map(std::mem::take).unwrap_or_default();
        for (position, parameter) in parameters.split(|token| *token == Operator(",")).enumerate() {
            let (declaration, default) = split_at(parameter, &Operator("="));
            let stars = declaration.iter().take_while(|token| matches!(token, Operator("*" | "..."))).count();
            let default = self.statements(default);
            match declaration.get(stars) {
                Some(Word(name) | Variable(name)) => {
                    let given: Vec<_> = calls
                        .iter()
                        .take_while(|_| self.afford(default.weight()))
                        .map(|call| {
                            call.as_ref().map_or(Some(Value::default()), |call| call.passed(position, name, stars))
                        })
                        .collect();
                    let value = match given.iter().any(Option::is_some) {
                        true => Value::each_of(
                            given.into_iter().map(|value| value.unwrap_or_else(|| default.clone())).collect(),
                        ),
                        false if calls.is_empty() => Value::default(),
                        false => default,
                    };
                    self.shadow(name, value);
                }
                _ => self.bind(declaration, Value::default()),
            }
        }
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
        self.call(function, Arguments::of(item))
    }

    pub(super) fn is_helper(&self, name: &str) -> bool {
        self.calls.contains_key(name) || self.earlier_calls.contains_key(name)
    }

    pub(super) fn note_call(&mut self, name: &str, arguments: Option<Arguments>) {
        let is_affordable = self.afford(arguments.iter().flat_map(Arguments::all).map(Value::weight).sum());
        let calls = self.calls.entry(name.to_owned()).or_default();
        let arguments = arguments.filter(|_| is_affordable && calls.len() < MAX_WIDTH);
        calls.truncate(MAX_WIDTH);
        calls.push(arguments);
    }
}

impl Arguments {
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
