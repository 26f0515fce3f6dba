//! Which values are secrets, judged by their names, their looks and the files that hold them.

mod files;
pub mod formats;
mod looks;
mod names;
mod parts;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::paths::UNKNOWN;
use files::{Field, fields, is_secret_as_a_whole};
use looks::is_reference;
pub use looks::{is_distinctive, is_filler, is_random, oddness};
pub use names::is_secret_name;
use parts::secret_parts;
pub use parts::{is_base64, url_password};

/// A value worth hiding wherever it appears.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    /// The variable or key that holds it.
    pub name: String,
    /// The value itself.
    pub value: String,
}

/// Leaves the value out, so that no log or panic message can show it.
impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Secret").field("name", &self.name).finish_non_exhaustive()
    }
}

const STAND_IN: &str = concat!("Qx7Lm2Vt9Kd4Rw8Zp3Hn", "6Bc5Jf1Gs0YuTaEiXoWq");

/// The secrets in one variable of a process's environment.
pub fn in_variable(name: &str, value: &str) -> Vec<Secret> {
    let parts = secret_parts(value, is_secret_name(name));
    worth_hiding(parts.into_iter().map(|part| (name, part)))
}

/// A variable's value with a hole for each secret in it.
pub fn masked_variable(name: &str, value: &str) -> String {
    in_variable(name, value).iter().fold(value.to_owned(), |masked, secret| masked.replace(&secret.value, UNKNOWN))
}

/// Whether a dotenv file's variable holds a password, token or key, however weak. If not, it is a plain setting.
pub fn is_secret_setting(name: &str, value: &str) -> bool {
    secret_parts(value, is_secret_as_a_whole(name, value)).iter().any(|part| !part.is_empty() && !is_reference(part))
}

/// The secrets in a dotenv file or a credential store.
pub fn in_file(path: &str, text: &str) -> Vec<Secret> {
    let fields = fields(path, text);
    worth_hiding(fields.iter().flat_map(|Field { entry, secret }| {
        secret_parts(&entry.value, *secret).into_iter().map(|part| (entry.name.as_str(), part))
    }))
}

/// Where a file has a password, a token or a line of a key, however weak. In order, and perhaps overlapping.
pub fn secret_spans(path: &str, text: &str) -> Vec<Range<usize>> {
    let mut parts: Vec<_> = fields(path, text)
        .into_iter()
        .flat_map(|Field { entry, secret }| secret_parts(text.get(entry.span).unwrap_or_default(), secret))
        .flat_map(str::lines)
        .filter(|part| !part.is_empty() && !is_reference(part))
        .map(|part| span_in(text, part))
        .collect();
    parts.sort_by_key(|part| part.start);
    parts
}

/// The file with one fixed stand-in for each of its [`secret_spans`].
/// A token keeps the prefix that all of its service have.
pub fn masked(path: &str, text: &str) -> String {
    let parts = secret_spans(path, text);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for part in parts {
        if let Some(before) = text.get(copied..part.start) {
            masked.extend([before, formats::prefix_of(text.get(part.clone()).unwrap_or_default()), STAND_IN]);
        }
        copied = copied.max(part.end);
    }
    masked + text.get(copied..).unwrap_or_default()
}

fn worth_hiding<'a>(parts: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Secret> {
    let mut seen = FxHashSet::default();
    parts
        .filter(|(_, part)| is_distinctive(part))
        // A program that parses a URL prints its password decoded.
        .flat_map(|(name, part)| [(name, part.to_owned()), (name, percent_decoded(part))])
        .filter(|(_, value)| is_distinctive(value) && seen.insert(value.clone()))
        .map(|(name, value)| Secret { name: name.to_owned(), value })
        .collect()
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escape = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Where `part`, a slice of `text`, lies in it.
pub fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
