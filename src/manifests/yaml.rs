//! YAML as a JSON value in which every scalar is text.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};

use crate::shell::MAX_NESTING;

/// Aliases can make a short text a huge value, so what they repeat is counted, in bytes of the text.
const MAX_REPEATED_BYTES: usize = 1 << 20;
const NO_ANCHOR: usize = 0;

/// The first document; `None` if it is malformed or past a limit. The library's own loader recurses without a bound.
pub fn read(text: &str) -> Option<Value> {
    let (mut parser, mut builder) = (Parser::new_from_str(text), YamlBuilder::default());
    loop {
        if let ControlFlow::Break(document) = builder.take(parser.next_token().ok()?.0)? {
            return Some(document);
        }
    }
}

#[derive(Default)]
struct YamlBuilder {
    open: Vec<OpenCollection>,
    /// Each anchored value, with its size.
    anchors: FxHashMap<usize, (Value, usize)>,
    /// Of all so far, with what aliases repeat.
    size: usize,
    repeated: usize,
}

struct OpenCollection {
    anchor: usize,
    /// The builder's size when it opened.
    start: usize,
    /// A mapping's keys and values alternate.
    items: Vec<Value>,
}

impl YamlBuilder {
    /// Breaks with the document once that is whole.
    fn take(&mut self, event: Event) -> Option<ControlFlow<Value>> {
        self.size += 1;
        let start = self.size;
        match event {
            Event::StreamStart | Event::DocumentStart => Some(ControlFlow::Continue(())),
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) if self.open.len() < MAX_NESTING => {
                self.open.push(OpenCollection { anchor, start, items: Vec::new() });
                Some(ControlFlow::Continue(()))
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let OpenCollection { anchor, start, items } = self.open.pop()?;
                let value = if event == Event::MappingEnd { mapping(items).into() } else { items.into() };
                self.finish(value, anchor, start)
            }
            Event::Scalar(text, _, anchor, _) => {
                self.size += text.len();
                self.finish(text.into(), anchor, start)
            }
            Event::Alias(anchor) => {
                let size = self.anchors.get(&anchor)?.1;
                self.size += size;
                self.repeat(size)?;
                self.finish(self.anchors.get(&anchor)?.0.clone(), NO_ANCHOR, start)
            }
            _ => None,
        }
    }

    fn finish(&mut self, value: Value, anchor: usize, start: usize) -> Option<ControlFlow<Value>> {
        if anchor != NO_ANCHOR {
            self.repeat(self.size - start).filter(|()| is_shallow(&value, MAX_NESTING))?;
            self.anchors.insert(anchor, (value.clone(), self.size - start));
        }
        let Some(outer) = self.open.last_mut() else { return Some(ControlFlow::Break(value)) };
        outer.items.push(value);
        Some(ControlFlow::Continue(()))
    }

    /// Counts a copy; `None` past the limit.
    fn repeat(&mut self, size: usize) -> Option<()> {
        self.repeated += size;
        (self.repeated <= MAX_REPEATED_BYTES).then_some(())
    }
}

fn is_shallow(value: &Value, levels: usize) -> bool {
    let fits = |inner| levels > 0 && is_shallow(inner, levels - 1);
    value.as_array().into_iter().flatten().all(fits) && value.as_object().into_iter().flat_map(Map::values).all(fits)
}

fn mapping(items: Vec<Value>) -> Map<String, Value> {
    let (mut fields, mut items) = (Map::new(), items.into_iter());
    while let Some((key, value)) = items.next().zip(items.next()) {
        match (key, value) {
            (key, Value::Array(mappings)) if key == "<<" => {
                mappings.into_iter().for_each(|one| merge(&mut fields, one))
            }
            (key, merged) if key == "<<" => merge(&mut fields, merged),
            (Value::String(key), value) => _ = fields.insert(key, value),
            _ => {}
        }
    }
    fields
}

/// The fields that are there already win.
fn merge(fields: &mut Map<String, Value>, merged: Value) {
    let Value::Object(merged) = merged else { return };
    for (key, value) in merged {
        fields.entry(key).or_insert(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_and_merges_are_followed() {
        let value = read("a: &a {b: [1, 'c']}\nd:\n  <<: *a\n  e: |\n    f\n").unwrap();
        assert_eq!(value["d"], serde_json::json!({ "b": ["1", "c"], "e": "f\n" }));
    }

    #[test]
    fn of_several_merged_mappings_the_first_wins() {
        let value = read("a: &a {x: 1}\nb: &b {x: 2, y: 2, z: 2}\nc: {<<: [*a, *b], z: 3}").unwrap();
        assert_eq!(value["c"], serde_json::json!({ "x": "1", "y": "2", "z": "3" }));
    }

    #[test]
    fn what_is_too_deep_or_too_large_is_refused() {
        let laughs: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
        assert_eq!(read(&format!("a0: &a0 x\n{laughs}")), None);
        assert_eq!(read(&"- ".repeat(100_000)), None);
    }
}
