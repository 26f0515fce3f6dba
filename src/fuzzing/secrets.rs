//! Secret files, and text that may hold secrets.

use std::sync::LazyLock;

use regex::Regex;

use super::{PLANTED, save};
use crate::paths::Disk;
use crate::redact::{Known, Options, Redactor};
use crate::secrets::values::{self, Secret};
use crate::secrets::{self, Overview};
use crate::support::budget::Pace;

/// Files and outputs share their reader of names and values, so each input is tried as both.
pub fn secrets(text: &str) {
    dotenv(text);
    redact(text);
}

/// Any text can be read as any sort of secret file, and masking it keeps its lines.
fn dotenv(text: &str) {
    for path in [".env", ".netrc", ".pgpass", "credentials"] {
        assert!(values::in_file(path, text).iter().all(|secret| !secret.value.is_empty()), "{path}: an empty secret");
        assert_eq!(lines(&values::masked(path, text)), lines(text), "{path}: masking changed the lines");
        let spans = secrets::hidden_spans(path, text, "").unwrap_or_default();
        assert!(spans.iter().all(|span| text.get(span.clone()).is_some()), "{path}: a hidden span is not in the text");
        assert!(spans.is_sorted_by(|one, next| one.end <= next.start), "{path}: hidden spans overlap");
    }
    values::in_settings(text);
    Overview::of(&save(".env", text.as_bytes()), &Disk::new(Pace::Patient, true, None));
    // A value of any shape can be searched for.
    Known::new(&values::in_variable("API_KEY", text)).find(text);
}

/// A known secret survives in no surroundings, and redaction keeps the lines. It is planted at every `~`.
fn redact(text: &str) {
    static KNOWN: LazyLock<Known> =
        LazyLock::new(|| Known::new(&[Secret { name: "API_KEY".into(), value: PLANTED.into() }]));
    static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| {
        let patterns = Regex::new(r"(?s)<<.*?>>").into_iter().map(|pattern| ("own".into(), pattern)).collect();
        Redactor::new(Options { pii: true, patterns })
    });
    let text = text.replace('~', PLANTED);
    let redacted = REDACTOR.redact(&text, &KNOWN).map(|redacted| redacted.text);
    let shown = redacted.as_deref().unwrap_or(&text);
    assert!(!shown.contains(PLANTED), "the secret survived");
    assert_eq!(lines(shown), lines(&text), "redaction changed the lines");
}

fn lines(text: &str) -> usize {
    text.matches('\n').count()
}
