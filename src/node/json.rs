//! A tool's response as JSON.
//!
//! napi's own conversion has V8 measure each string as UTF-8 and then encode it, which takes longer than redacting it.

use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, JsValue, Object, Unknown};
use napi::{Error, Result, ValueType};
use serde_json::Value;

/// The SDK's long texts lie no deeper than this: `stdout`, `file.content`, `[0].text`. The rest is left to napi.
const TEXT_DEPTH: usize = 2;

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
    let units = copy.as_slice().strip_suffix(&[0]).unwrap_or_default();
    // Room for the worst case, of which only the pages that are written are ever backed by memory.
    let mut bytes = vec![0; 3 * units.len()];
    let length = encoding_rs::mem::convert_utf16_to_utf8(units, &mut bytes);
    bytes.truncate(length);
    String::from_utf8(bytes).map_err(|error| Error::from_reason(error.to_string()))
}
