//! Walks over JSON values.

use serde_json::Value;

/// Every string in a value.
pub fn strings_in(value: &Value) -> impl Iterator<Item = &str> {
    let (mut next, mut pending) = (Some(value), Vec::new());
    std::iter::from_fn(move || {
        loop {
            match next.take().or_else(|| pending.pop())? {
                Value::String(text) => return Some(text.as_str()),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values()),
                _ => {}
            }
        }
    })
}

/// How much there is to scan. Each string counts for some bytes more, since many short ones take time too.
pub fn bytes_in(value: &Value) -> usize {
    strings_in(value).map(|text| 64 + text.len()).sum()
}
