//! What calls without effects return.

use super::Language::{JavaScript, Python};
use super::Scanner;
use super::expression::Glue;
use super::role::{Constant, Function};
use super::value::{Passed, Shape, Taint, Value};
use crate::code::cursor::Cursor;
use crate::code::{HOLE, Provenance};

/// Stands for the random name of a new temporary file or folder.
pub const FRESH_TEMP: &str = "/tmp/fresh";

impl Scanner<'_> {
    pub(super) fn compute(&mut self, function: Function, arguments: Passed) -> Value {
        let taint = Taint::of(arguments.all());
        let unknown = Value::default();
        let mut positional = arguments.positional.iter();
        let (first, second) = (positional.next().unwrap_or(&unknown), positional.next());
        let is_environment = matches!(first.shape, Shape::Environment);
        match function {
            Function::Measure => unknown,
            Function::Shows => Value::tainted(taint),
            Function::Derived => Value::tainted(Taint { origin: taint.origin, ..first.taint.clone() }),
            Function::Same | Function::Each => first.clone(),
            Function::Map => second.map_or(unknown, |result| Value::list(vec![Value::tainted(result.taint.clone())])),
            Function::Iterate if is_environment => Value::list(vec![Shape::EachVariableName.into()]),
            Function::Iterate => first.clone(),
            Function::Enumerate => Value::list(vec![Value::list(vec![Value::default(), first.clone().into_element()])]),
            Function::Keys if is_environment => Value::list(vec![Shape::EachVariableName.into()]),
            Function::Keys => first.entries(|key, _| key).unwrap_or(unknown),
            Function::Values => first.entries(|_, value| value).unwrap_or_else(|| Value::tainted(taint)),
            Function::MapOver => {
                let item = second.cloned().unwrap_or_default().into_element();
                let result = self.call_with_each(first.clone(), item);
                Value::list(vec![Value { taint: Taint::of([&result, &Value::tainted(taint)]), ..result }])
            }
            Function::Pairs if is_environment => environment_pairs(),
            Function::Pairs => {
                first.entries(|key, value| Value::list(vec![key, value])).unwrap_or_else(|| Value::tainted(taint))
            }
            Function::Get => {
                let found = self.subscript(first.clone(), second.cloned().unwrap_or_default());
                Value::any_of([found].into_iter().chain(positional.next().cloned()).collect())
            }
            Function::Getenv if arguments.positional.is_empty() => Shape::Environment.into(),
            Function::Getenv => {
                Value::any_of([environment_variable(first)].into_iter().chain(second.cloned()).collect())
            }
            Function::Skip => skip(first.clone(), second.and_then(Value::as_text).unwrap_or_default()),
            Function::NextArgument => self.constant(Constant::Argv).into_element(),
            Function::Decode if self.language == JavaScript && second.is_some_and(is_plain_encoding) => first.clone(),
            Function::Decode => Value::tainted(Taint { origin: taint.origin.min(Provenance::Decoded), ..taint }),
            Function::Import => first.as_text().map_or_else(Value::default, |name| self.module(name)),
            Function::Fixed(text) => Value::text(text),
            Function::FixedPath(text) => Value::text(text).into_path(),
            Function::Temp => Value::text(FRESH_TEMP),
            Function::TempWithHandle => Value::list(vec![Value::default(), Value::text(FRESH_TEMP)]),
            Function::Path if arguments.positional.is_empty() => Value::text(".").into_path(),
            Function::Path => self.concatenate(&arguments.positional, Glue::Resolve).into_path(),
            Function::JoinPaths(glue) => self.concatenate(&arguments.positional, glue),
            Function::ExpandPath => {
                let parts: Vec<_> = second.into_iter().chain([first]).cloned().collect();
                self.concatenate(&parts, Glue::Resolve)
            }
            Function::Parent => first.map_texts(parent),
            Function::Basename => first.map_texts(|path| path.rsplit('/').next().unwrap_or(path).to_owned()),
            Function::Glob => {
                let folder = arguments.option("root_dir").or(arguments.option("cwd"));
                self.listing(if folder.is_some() { Value::default() } else { first.clone() })
            }
            Function::Children(infix) => {
                let pattern = second.cloned().unwrap_or_else(|| Value::text("*"));
                let parts = [first.clone(), Value::text(infix), pattern];
                let paths = self.concatenate(&parts, Glue::Slash).into_path();
                self.listing(paths)
            }
            Function::EntryNames if first.texts() == [HOLE] && !arguments.positional.is_empty() => unknown,
            Function::EntryNames => self.listing(Value::text("*")),
            Function::Walk => {
                let [folders, files] = ["*"; 2].map(|any| self.listing(Value::text(any)));
                let folder = first.map_texts(|path| format!("{path}/**"));
                Value::list(vec![Value::list(vec![folder, folders, files])])
            }
            Function::Printf => self.format(&arguments, ('%', char::is_alphabetic)),
            Function::Format => self.format(&arguments, ('{', |c| c == '}')),
            Function::Join => self.join(first, second.unwrap_or(&Value::text(""))),
            Function::Split => match (first.as_text(), second.map(Value::as_text)) {
                (Some(text), None | Some(Some(" "))) if taint.variables.is_empty() && text != HOLE => {
                    Value::list(text.split_whitespace().map(Value::text).collect())
                }
                _ => Value::tainted(taint),
            },
            // The shell's parser knows the quoting rules already.
            Function::ShellWords => Value::list(vec![Value::text("sh"), Value::text("-c"), first.clone()]),
        }
    }

    /// A list of the names that `glob` matches. It is numbered, so that a test of one name says nothing of another's.
    fn listing(&mut self, mut glob: Value) -> Value {
        self.listings += 1;
        glob.taint.listing = self.listings;
        Value::list(vec![glob])
    }

    /// Joins a list with a separator. The languages disagree on which comes first.
    fn join(&mut self, first: &Value, second: &Value) -> Value {
        let (items, separator) = match (&first.shape, &second.shape) {
            (Shape::List(items), _) => (items, second),
            (_, Shape::List(items)) => (items, first),
            (_, Shape::Environment) if self.language == Python => return Value::default(),
            _ => return Value::tainted(Taint::of([first, second])),
        };
        if !self.afford(separator.weight().saturating_mul(items.len())) {
            return Value::default();
        }
        let parts: Vec<_> = items.iter().flat_map(|item| [separator, item]).skip(1).cloned().collect();
        self.concatenate(&parts, Glue::Nothing)
    }

    /// Fills the template in the first argument with the others. `field` is how a placeholder opens and closes.
    pub(super) fn format(&mut self, arguments: &Passed, field: (char, fn(char) -> bool)) -> Value {
        let (opener, is_closer) = field;
        let taint = Taint::of(arguments.all());
        let Some((Some(template), values)) = arguments.positional.split_first().map(|(a, rest)| (a.as_text(), rest))
        else {
            return Value::tainted(taint);
        };
        let (mut cursor, mut in_order) = (Cursor { rest: template }, values.iter());
        let mut parts = vec![Value::text(cursor.take_while(|c| c != opener))];
        while cursor.bump().is_some() && self.afford(arguments.positional.len() + arguments.named.len()) {
            if cursor.peek() == Some(opener) {
                parts.push(Value::text(cursor.take(1)));
            } else {
                let name = cursor.take_while(|c| !is_closer(c));
                cursor.bump();
                let by_name = name.parse().map_or_else(|_| arguments.option(name), |index: usize| values.get(index));
                let value = by_name.filter(|_| opener == '{').or_else(|| in_order.next());
                parts.push(value.filter(|value| self.afford(value.weight())).cloned().unwrap_or_default());
            }
            parts.push(Value::text(cursor.take_while(|c| c != opener)));
        }
        Value { taint, ..self.concatenate(&parts, Glue::Nothing) }
    }
}

/// A list without its first `count` items.
pub fn skip(value: Value, count: &str) -> Value {
    match (value.shape, count.parse()) {
        (Shape::List(items), Ok(count)) if items.len() > 1 => Value::list(items.into_iter().skip(count).collect()),
        (shape @ Shape::List(_), _) => Value { shape, taint: value.taint },
        _ => Value::tainted(value.taint),
    }
}

pub fn environment_variable(name: &Value) -> Value {
    if matches!(name.shape, Shape::EachVariableName) {
        return Value::tainted(Taint { whole_environment: true, ..Taint::default() });
    }
    let value = name.map_texts(|name| match name {
        "HOME" | "USERPROFILE" => "~".to_owned(),
        "PWD" => ".".to_owned(),
        "TMPDIR" => "/tmp/".to_owned(),
        _ => HOLE.to_owned(),
    });
    let variables = name.texts().into_iter().map(str::to_owned).collect();
    Value { shape: value.shape, taint: Taint { variables, ..Taint::default() } }
}

pub fn environment_pairs() -> Value {
    let name = Value::from(Shape::EachVariableName);
    let value = environment_variable(&name);
    Value::list(vec![Value::list(vec![name, value])])
}

fn is_plain_encoding(encoding: &Value) -> bool {
    matches!(encoding.as_text(), Some("utf8" | "utf-8"))
}

fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/').unwrap_or((".", path)) {
        (_, name) if name.contains(HOLE) => HOLE.to_owned(),
        (_, "." | ".." | "~") => format!("{path}/.."),
        ("", _) => "/".to_owned(),
        (folder, _) => folder.to_owned(),
    }
}
