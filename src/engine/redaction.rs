//! Redaction of texts and of tools' responses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::redact::{self, Known, Redacted, Redactor};
use crate::secrets::values::is_secret_name;
use crate::session::{Note, Update};
use crate::support::json::strings_in;

/// Each costs a pass over the text. Further ones are redacted as usual.
const MAX_SPARED: usize = 64;
const MAX_OUTPUT_BYTES: usize = 256 << 20;
const WITHHELD: &str = "[hookwall withheld this output: it is past the limit of 256 MiB]";

/// Each is a row in the session's journal, and no project has more names for its secrets in one output.
const MAX_NOTED_PLACEHOLDERS: usize = 256;

/// What a session must remember of a redaction.
pub fn placeholders_shown(original: &Value, redacted: &Value) -> Vec<Update> {
    let shown = placeholders_added(original, redacted).take(MAX_NOTED_PLACEHOLDERS);
    shown.map(|placeholder| Update::Learnt(Note::Placeholder(placeholder.to_owned()))).collect()
}

/// The placeholders that stand where the original had a secret.
pub fn placeholders_added<'v>(original: &'v Value, redacted: &'v Value) -> impl Iterator<Item = &'v str> {
    let mut added = BTreeMap::<&str, isize>::new();
    for (value, change) in [(redacted, 1), (original, -1)] {
        for placeholder in strings_in(value).flat_map(redact::placeholders) {
            *added.entry(placeholder).or_default() += change;
        }
    }
    added.into_iter().filter(|(_, count)| *count > 0).map(|(placeholder, _)| placeholder)
}

/// A policy's redactor, with the values that are secret in one workspace.
#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub redactor: &'a Redactor,
    pub known: &'a Known,
    /// Values to leave as they are.
    pub spared: &'a [String],
}

impl Mask<'_> {
    /// `None` if the text holds nothing to hide.
    pub fn redact(self, text: &str) -> Option<Redacted> {
        match text.len() {
            ..=MAX_OUTPUT_BYTES if self.spared.is_empty() => self.redactor.redact(text, self.known),
            ..=MAX_OUTPUT_BYTES => self.redact_around_spared(text),
            _ => Some(Redacted { text: WITHHELD.into(), count: 1 }),
        }
    }

    /// The values of these fields in a tool's output, whether that is JSON or text. A known secret is never among them.
    pub fn values_to_spare(self, output: &Value, fields: &[String]) -> Vec<String> {
        if fields.is_empty() {
            return Vec::new();
        }
        let whole = output.to_string();
        let texts = strings_in(output).chain([whole.as_str()]);
        let values = texts.flat_map(|text| fields.iter().flat_map(move |field| values_named(field, text)));
        let spared: BTreeSet<_> = values.filter(|value| self.known.find(value).is_none()).take(MAX_SPARED).collect();
        spared.into_iter().map(str::to_owned).collect()
    }

    fn redact_around_spared(self, text: &str) -> Option<Redacted> {
        let (value, spared) = self.spared.split_first()?;
        let parts: Vec<_> =
            text.split(value.as_str()).map(|part| (part, Self { spared, ..self }.redact(part))).collect();
        let count =
            parts.iter().filter_map(|(_, redacted)| Some(redacted.as_ref()?.count)).reduce(|sum, count| sum + count)?;
        let shown = parts.iter().map(|(part, redacted)| redacted.as_ref().map_or(*part, |redacted| &redacted.text));
        Some(Redacted { text: shown.collect::<Vec<_>>().join(value), count })
    }

    pub fn text(self, text: String) -> String {
        self.redact(&text).map_or(text, |redacted| redacted.text)
    }

    /// A copy of `value` in the same shape, with how much was hidden; `None` if nothing was.
    pub fn redact_value(self, value: &Value) -> Option<(Value, usize)> {
        match value {
            Value::String(text) => self.redact(text).map(|redacted| (redacted.text.into(), redacted.count)),
            Value::Array(items) => {
                let (items, count) = rebuilt(items.iter(), items.iter().map(|item| self.redact_value(item)))?;
                Some((items.into(), count))
            }
            Value::Object(fields) => {
                let redact = |(key, value): (&String, &Value)| match is_media(key, fields) {
                    true => None,
                    false => self.redact_value(value).or_else(|| self.redact_field(key, value.as_str()?)),
                };
                let (values, count) = rebuilt(fields.values(), fields.iter().map(redact))?;
                Some((fields.keys().cloned().zip(values).collect(), count))
            }
            _ => None,
        }
    }

    /// For a value that only its key shows to be secret.
    fn redact_field(self, key: &str, text: &str) -> Option<(Value, usize)> {
        let assignment = (!text.is_empty() && is_secret_name(key)).then(|| format!("{key}=\"{text}\""))?;
        let redacted = self.redact(&assignment)?;
        Some((redacted.text.strip_prefix(key)?.strip_prefix("=\"")?.strip_suffix('"')?.into(), redacted.count))
    }
}

/// Each of `members`, or its redacted form where it has one, with how much was hidden; `None` if nothing was.
fn rebuilt<'v>(
    members: impl Iterator<Item = &'v Value>,
    redacted: impl Iterator<Item = Option<(Value, usize)>>,
) -> Option<(Vec<Value>, usize)> {
    let changed: Vec<_> = redacted.enumerate().filter_map(|(at, redacted)| Some((at, redacted?))).collect();
    let count = changed.iter().map(|(_, (_, count))| *count).reduce(|sum, count| sum + count)?;
    let mut changed = changed.into_iter().peekable();
    let member = |(at, old): (usize, &Value)| match changed.next_if(|(changed_at, _)| *changed_at == at) {
        Some((_, (new, _))) => new,
        None => old.clone(),
    };
    Some((members.enumerate().map(member).collect(), count))
}

fn is_media(key: &str, fields: &Map<String, Value>) -> bool {
    let kind = || fields.get("type").and_then(Value::as_str);
    key == "base64" || (key == "data" && matches!(kind(), Some("image" | "audio" | "base64")))
}

/// What follows `field: ` or `"field"="` in a text. A short value is left out, since it would split real secrets.
fn values_named<'t>(field: &'t str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    text.match_indices(field).filter_map(move |(at, _)| {
        let after =
            text.get(at + field.len()..).filter(|_| !text.get(..at).is_some_and(|before| before.ends_with(is_word)))?;
        let value =
            after.trim_start_matches(['"', '\'', ' ']).strip_prefix([':', '='])?.trim_start_matches(['"', '\'', ' ']);
        value
            .split(|next: char| next.is_whitespace() || "\"',;\\".contains(next))
            .next()
            .filter(|value| value.len() >= 8)
    })
}
