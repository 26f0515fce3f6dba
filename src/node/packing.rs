//! JSON values as they cross from JavaScript and back. `js/packing.ts` is the other end.
//!
//! Each look at a JavaScript value through Node-API costs as much as a hundredth of a decision, and must be made on
//! the event loop. So a value crosses as one string, its *shape*, and a large one is put together on the pool.
//! Unlike JSON text, that needs no escaping.
//!
//! A shape is tokens that each end in a NUL:
//!
//! | Token | Is |
//! | --- | --- |
//! | `"text` | A string |
//! | `*` | The next of the *texts*: strings that are long or hold a NUL, and cross by themselves |
//! | `[`, `{`, `]` | The start of a list, that of an object's keys and values, and the end of either |
//! | empty | `undefined` |
//! | any other | A number, `true`, `false` or `null` |

use std::vec;

use serde_json::{Map, Value};

use crate::engine::Failure;

/// JavaScript unpacks this much in a millisecond or two.
const STEP_BYTES: usize = 64 << 10;
/// Node-API converts an answer of so many values in about as long.
const MAX_PLAIN_VALUES: usize = 1000;

pub struct Unpacker<'s> {
    rest: &'s str,
    texts: vec::IntoIter<String>,
}

impl<'s> Unpacker<'s> {
    /// The packer has bounded the nesting.
    pub fn new(shape: &'s str, texts: Vec<String>) -> Self {
        Self { rest: shape, texts: texts.into_iter() }
    }

    /// The next value, unless it is `undefined`.
    pub fn value(&mut self) -> Result<Option<Value>, Failure> {
        Ok(Some(match self.token()? {
            "" => return Ok(None),
            token if let Some(text) = token.strip_prefix('"') => text.into(),
            "*" => self.texts.next().ok_or_else(malformed)?.into(),
            "[" => {
                let mut items = Vec::new();
                while !self.takes_end() {
                    items.push(self.value()?.unwrap_or_default());
                }
                items.into()
            }
            "{" => {
                let mut fields = Map::new();
                while !self.takes_end() {
                    let Some(Value::String(key)) = self.value()? else { return Err(malformed()) };
                    self.value()?.and_then(|value| fields.insert(key, value));
                }
                fields.into()
            }
            // As in JSON, a number that is not finite is null.
            scalar => serde_json::from_str(scalar).unwrap_or_default(),
        }))
    }

    fn token(&mut self) -> Result<&'s str, Failure> {
        let end = memchr::memchr(0, self.rest.as_bytes()).ok_or_else(malformed)?;
        let token = self.rest.get(..end).ok_or_else(malformed);
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        token
    }

    fn takes_end(&mut self) -> bool {
        self.rest.strip_prefix("]\0").map(|rest| self.rest = rest).is_some()
    }
}

fn malformed() -> Failure {
    Failure::BadEvent("it was packed wrongly".into())
}

/// An answer as it is, or if it has many values a list of its texts and then its shape in steps.
pub fn answer(value: Value) -> Value {
    if !has_more_values(&value, &mut { MAX_PLAIN_VALUES }) {
        return value;
    }
    let mut packer = Packer::default();
    packer.value(value);
    std::iter::once(Value::from(packer.texts)).chain(packer.steps.into_iter().map(Value::from)).collect()
}

fn has_more_values(value: &Value, allowed: &mut usize) -> bool {
    *allowed = allowed.saturating_sub(1);
    match value {
        _ if *allowed == 0 => true,
        Value::Array(items) => items.iter().any(|item| has_more_values(item, allowed)),
        Value::Object(fields) => fields.values().any(|field| has_more_values(field, allowed)),
        _ => false,
    }
}

#[derive(Default)]
struct Packer {
    steps: Vec<String>,
    texts: Vec<String>,
}

impl Packer {
    fn value(&mut self, value: Value) {
        match value {
            Value::String(text) if text.len() > STEP_BYTES || text.contains('\0') => {
                self.write(&["*"]);
                self.texts.push(text);
            }
            Value::String(text) => self.write(&["\"", &text]),
            Value::Array(items) => self.group("[", items.into_iter()),
            Value::Object(fields) => self.group("{", fields.into_iter().flat_map(|(key, value)| [key.into(), value])),
            scalar => self.write(&[&scalar.to_string()]),
        }
    }

    fn group(&mut self, opening: &str, values: impl Iterator<Item = Value>) {
        self.write(&[opening]);
        values.for_each(|value| self.value(value));
        self.write(&["]"]);
    }

    fn write(&mut self, pieces: &[&str]) {
        let token = pieces.iter().copied().chain(["\0"]);
        match self.steps.last_mut().filter(|step| step.len() < STEP_BYTES) {
            Some(step) => step.extend(token),
            None => self.steps.push(token.collect()),
        }
    }
}
