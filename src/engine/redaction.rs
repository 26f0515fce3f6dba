//! Redaction of texts and of tools' responses.

use serde_json::Value;

use crate::redact::{Known, Redacted, Redactor};

const MAX_OUTPUT_BYTES: usize = 256 << 20;
const WITHHELD: &str = "[hookwall withheld this output: it is past the limit of 256 MiB]";

/// A policy's redactor, with the values that are secret in one workspace.
#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub redactor: &'a Redactor,
    pub known: &'a Known,
}

impl Mask<'_> {
    /// `None` if the text holds nothing to hide.
    pub fn redact(self, text: &str) -> Option<Redacted> {
        match text.len() {
            ..=MAX_OUTPUT_BYTES => self.redactor.redact(text, self.known),
            _ => Some(Redacted { text: WITHHELD.into(), count: 1 }),
        }
    }

    pub fn text(self, text: String) -> String {
        self.redact(&text).map_or(text, |redacted| redacted.text)
    }

    /// A copy of `value` in the same shape, with how much was hidden; `None` if nothing was.
    pub fn redact_value(self, value: &Value) -> Option<(Value, usize)> {
        fn rebuild<'v>(
            children: impl Iterator<Item = (&'v Value, Option<(Value, usize)>)>,
        ) -> Option<(Vec<Value>, usize)> {
            let children: Vec<_> = children.collect();
            let count = children
                .iter()
                .filter_map(|(_, redacted)| Some(redacted.as_ref()?.1))
                .reduce(|sum, count| sum + count)?;
            Some((
                children
                    .into_iter()
                    .map(|(old, redacted)| redacted.map_or_else(|| old.clone(), |(new, _)| new))
                    .collect(),
                count,
            ))
        }
        match value {
            Value::String(text) => self.redact(text).map(|redacted| (redacted.text.into(), redacted.count)),
            Value::Array(items) => rebuild(items.iter().map(|item| (item, self.redact_value(item))))
                .map(|(items, count)| (items.into(), count)),
            Value::Object(fields) => {
                let is_media = |key: &str| {
                    key == "base64"
                        || (key == "data"
                            && matches!(fields.get("type").and_then(Value::as_str), Some("image" | "audio" | "base64")))
                };
                let redact = |key: &str, value: &Value| {
                    self.redact_value(value).or_else(|| self.redact_field(key, value.as_str()?))
                };
                let (values, count) = rebuild(
                    fields.iter().map(|(key, value)| (value, (!is_media(key)).then(|| redact(key, value)).flatten())),
                )?;
                Some((fields.keys().cloned().zip(values).collect(), count))
            }
            _ => None,
        }
    }

    /// For a value that only its key shows to be secret.
    fn redact_field(self, key: &str, text: &str) -> Option<(Value, usize)> {
        let assignment = crate::secrets::values::is_secret_name(key).then(|| format!("{key}=\"{text}\""))?;
        let redacted = self.redact(&assignment)?;
        Some((redacted.text.strip_prefix(key)?.strip_prefix("=\"")?.strip_suffix('"')?.into(), redacted.count))
    }
}
