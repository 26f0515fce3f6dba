//! A tool's response as JSON.
//!
//! napi's own conversion has V8 measure each string as UTF-8 and then encode it, which takes longer than redacting it.

use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, JsValue, Object, Unknown};
use napi::{Result, ValueType};
use serde_json::Value;

/// The SDK's long texts lie no deeper than this: `stdout`, `file.content`, `[0].text`. The rest is left to napi.
const TEXT_DEPTH: usize = 2;
const BUFFER_BYTES: usize = 16 << 10;

pub fn response(value: Unknown<'_>) -> Result<Value> {
    convert(value, TEXT_DEPTH)
}

fn convert(value: Unknown<'_>, depth: usize) -> Result<Value> {
    match (value.get_type()?, depth.checked_sub(1)) {
        (ValueType::String, _) => text(value).map(Value::String),
        (ValueType::Object, Some(depth)) => {
            let object = Object::from_unknown(value)?;
            if object.is_array()? {
                return (0..object.get_array_length()?)
                    .map(|index| convert(object.get_element(index)?, depth))
                    .collect();
            }
            let field = |key: String| {
                Some(object.get(&key).transpose()?.and_then(|value| convert(value, depth)).map(|value| (key, value)))
            };
            Object::keys(&object)?.into_iter().filter_map(field).collect()
        }
        _ => Value::from_unknown(value),
    }
}

/// A lone surrogate becomes U+FFFD.
fn text(value: Unknown<'_>) -> Result<String> {
    let copy = value.coerce_to_string()?.into_utf16()?;
    let mut units = copy.as_slice().strip_suffix(&[0]).unwrap_or_default();
    // Through a small buffer, the text needs neither room for the worst case nor a second check that it is UTF-8.
    let (mut text, mut buffer) = (String::with_capacity(units.len()), " ".repeat(BUFFER_BYTES.min(3 * units.len())));
    while !units.is_empty() {
        let (read, written) = encoding_rs::mem::convert_utf16_to_str_partial(units, &mut buffer);
        text.push_str(buffer.get(..written).unwrap_or_default());
        units = units.get(read..).unwrap_or_default();
    }
    Ok(text)
}
