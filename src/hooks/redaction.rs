//! Redaction of texts and of tools' responses.

use std::sync::{Arc, PoisonError};

use serde_json::Value;

use super::background::attempt;
use super::engine::{Guard, Site};
use crate::guards::strings_in;
use crate::redact::{Freshness, Known, Redacted};
use crate::secrets::values::Secret;
use crate::support::budget::Pace;

const MAX_OUTPUT_BYTES: usize = 256 << 20;
/// More than this is scanned on the pool.
pub const QUICK_BYTES: usize = 256 << 10;
/// A shorter value would be found all over ordinary text.
const MIN_SECRET_BYTES: usize = 6;

const WITHHELD: &str = "[hookwall withheld this output: it is past the limit of 256 MiB]";

impl Guard {
    pub fn add_secret(&self, name: String, value: String) -> Result<(), String> {
        if value.len() < MIN_SECRET_BYTES {
            return Err(format!(
                "the value of {name} is too short to hide: it needs at least {MIN_SECRET_BYTES} characters"
            ));
        }
        let mut added = self.engine.added_secrets.lock().unwrap_or_else(PoisonError::into_inner);
        if !added.iter().any(|secret| secret.value == value) {
            added.push(Secret { name, value });
        }
        Ok(())
    }

    pub(super) fn known(&self, site: &Site, freshness: Freshness, pace: Pace) -> Option<Arc<Known>> {
        site.vault.known(&site.workspace, &self.engine.added_secrets, freshness, pace)
    }

    /// Runs `scan`, which goes over about this many bytes, with the current values of the secrets.
    pub(super) async fn scanning<T: Send + 'static>(
        self: &Arc<Self>,
        cwd: &str,
        bytes: usize,
        scan: impl Fn(&Self, &Known) -> T + Send + 'static,
    ) -> Result<T, String> {
        let (guard, site) = (Arc::clone(self), self.site(cwd));
        attempt(move |pace| {
            let known = (pace == Pace::Patient || bytes <= QUICK_BYTES)
                .then(|| guard.known(&site, Freshness::Now, pace))
                .flatten()?;
            Some(scan(&guard, &known))
        })
        .await
    }

    /// `None` if the text holds nothing to hide.
    pub async fn redact(self: Arc<Self>, cwd: String, text: String) -> Result<Option<String>, String> {
        self.scanning(&cwd, text.len(), move |guard, known| {
            guard.redact_text(&text, known).map(|redacted| redacted.text)
        })
        .await
    }

    pub(super) fn redact_text(&self, text: &str, known: &Known) -> Option<Redacted> {
        match text.len() {
            ..=MAX_OUTPUT_BYTES => self.policy.redactor.redact(text, known),
            _ => Some(Redacted { text: WITHHELD.into(), count: 1 }),
        }
    }

    pub(super) fn masked(&self, text: String, known: &Known) -> String {
        self.redact_text(&text, known).map_or(text, |redacted| redacted.text)
    }

    /// `text` fit to be shown. If that cannot be made sure of, the reason why instead.
    pub(super) async fn masked_now(self: &Arc<Self>, cwd: &str, text: String) -> String {
        self.scanning(cwd, text.len(), move |guard, known| guard.masked(text.clone(), known))
            .await
            .unwrap_or_else(|cause| cause)
    }

    /// A copy of `value` in the same shape, with how much was hidden; `None` if nothing was.
    pub(super) fn redact_value(&self, value: &Value, known: &Known) -> Option<(Value, usize)> {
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
            Value::String(text) => self.redact_text(text, known).map(|redacted| (redacted.text.into(), redacted.count)),
            Value::Array(items) => rebuild(items.iter().map(|item| (item, self.redact_value(item, known))))
                .map(|(items, count)| (items.into(), count)),
            Value::Object(fields) => {
                let is_media = |key: &str| {
                    key == "base64"
                        || (key == "data"
                            && matches!(fields.get("type").and_then(Value::as_str), Some("image" | "audio" | "base64")))
                };
                let redact = |key: &str, value: &Value| {
                    self.redact_value(value, known).or_else(|| self.redact_field(key, value.as_str()?, known))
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
    fn redact_field(&self, key: &str, text: &str, known: &Known) -> Option<(Value, usize)> {
        let assignment = crate::secrets::values::is_secret_name(key).then(|| format!("{key}=\"{text}\""))?;
        let redacted = self.redact_text(&assignment, known)?;
        Some((redacted.text.strip_prefix(key)?.strip_prefix("=\"")?.strip_suffix('"')?.into(), redacted.count))
    }
}

pub fn bytes_in(value: &Value) -> usize {
    strings_in(value).map(|text| 64 + text.len()).sum()
}
