//! YAML as a JSON value in which every scalar is text.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};

use crate::shell::MAX_NESTING;

/// Aliases can make a short text a huge value, so what they repeat is counted, in bytes of the text.
const MAX_REPEATED_BYTES: usize = 1 << 20;

/// The first document; `None` if it is malformed or past a limit. The library's own loader recurses without a bound.
pub fn read(text: &str) -> Option<Value> {
    let mut parser = Parser::new_from_str(text);
    // Each collection that is open has its anchor, its size when it opened, and its items; a mapping's alternate.
    let (mut open, mut anchors) =
        (Vec::<(usize, usize, Vec<Value>)>::new(), FxHashMap::<usize, (Value, usize)>::default());
    let (mut size, mut repeated) = (0, 0);
    loop {
        let (event, _) = parser.next_token().ok()?;
        size += 1;
        let (value, anchor, start) = match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) if open.len() < MAX_NESTING => {
                open.push((anchor, size, Vec::new()));
                continue;
            }
            Event::StreamStart | Event::DocumentStart => continue,
            Event::Scalar(text, _, anchor, _) => {
                let start = size;
                size += text.len();
                (Value::String(text), anchor, start)
            }
            Event::Alias(anchor) => {
                let (value, bytes) = anchors.get(&anchor)?;
                (size, repeated) = (size + bytes, repeated + bytes);
                ((repeated <= MAX_REPEATED_BYTES).then(|| value.clone())?, 0, size)
            }
            Event::SequenceEnd => open.pop().map(|(anchor, start, items)| (items.into(), anchor, start))?,
            Event::MappingEnd => open.pop().map(|(anchor, start, items)| (mapping(items).into(), anchor, start))?,
            _ => return None,
        };
        if anchor > 0 {
            repeated += size - start;
            anchors.insert(
                anchor,
                (
                    (repeated <= MAX_REPEATED_BYTES && is_shallow(&value, MAX_NESTING)).then(|| value.clone())?,
                    size - start,
                ),
            );
        }
        match open.last_mut() {
            Some((_, _, items)) => items.push(value),
            None => return Some(value),
        }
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
            (key, Value::Object(merged)) if key == "<<" => {
                merged.into_iter().for_each(|(key, value)| _ = fields.entry(key).or_insert(value));
            }
            (Value::String(key), value) => _ = fields.insert(key, value),
            _ => {}
        }
    }
    fields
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
    fn what_is_too_deep_or_too_large_is_refused() {
        let laughs: String = (1..40).map(|at| format!("a{at}: &a{at} [*a{0}, *a{0}]\n", at - 1)).collect();
        assert_eq!(read(&format!("a0: &a0 x\n{laughs}")), None);
        assert_eq!(read(&"- ".repeat(100_000)), None);
    }
}
