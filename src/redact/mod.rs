//! Replaces the secrets in a text with placeholders, and leaves every other byte as it was.
//!
//! Secrets are found by value ([`Known`]), by shape, and on request as personal data or by the user's patterns.
//! Each source only reports spans; `findings` merges them and writes the result.

mod assignments;
mod findings;
mod http;
mod known;
mod pii;
mod private_keys;
mod shapes;
#[cfg(test)]
mod tests;
mod tokens;
mod vault;

use std::ops::Range;

use regex::Regex;

use findings::Findings;
pub use findings::placeholders;
pub use known::Known;
pub use vault::{Freshness, Vault};

/// A placeholder can set off a secret that was glued to the one it replaced, so changed text is read again.
/// The bound keeps a text built as a chain of such secrets from taking quadratic time.
const MAX_PASSES: usize = 4;
/// How far from a placeholder that is worth doing: twice the longest token.
const REACH: usize = 8 << 10;

/// What to redact besides secrets.
#[derive(Debug, Default)]
pub struct Options {
    /// Emails, phone numbers, payment cards, IBANs and US social security numbers.
    pub pii: bool,
    /// The user's own patterns, each with the name for its placeholder.
    pub patterns: Vec<(String, Regex)>,
}

/// A text that held something to hide.
#[derive(Debug, PartialEq, Eq)]
pub struct Redacted {
    /// The text with placeholders, in as many lines as before.
    pub text: String,
    /// How many placeholders were written. A secret gets one on each line that it covers.
    pub count: usize,
}

/// Redacts texts. It is free to make: the automata are shared, and built on first use.
#[derive(Debug)]
pub struct Redactor {
    options: Options,
}

impl Redactor {
    /// A redactor for secrets and whatever `options` adds.
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// `text` without its secrets, or `None` if it has none.
    pub fn redact(&self, text: &str, known: &Known) -> Option<Redacted> {
        let mut redacted = self.pass(text, known)?;
        for _ in 1..MAX_PASSES {
            let may_hold_more = surroundings(&redacted.text)
                .is_none_or(|parts| parts.iter().any(|part| self.pass(part, known).is_some()));
            let Some(again) = may_hold_more.then(|| self.pass(&redacted.text, known)).flatten() else { break };
            redacted = Redacted { text: again.text, count: redacted.count + again.count };
        }
        Some(redacted)
    }

    fn pass(&self, text: &str, known: &Known) -> Option<Redacted> {
        let mut findings = Findings::default();
        // Of two findings with one span the earlier names it, and a variable's name says the most.
        known.scan(text, &mut findings);
        shapes::scan(text, &mut findings);
        findings.hide_forgeries(text);
        if self.options.pii {
            pii::scan(text, &mut findings);
        }
        for (name, pattern) in &self.options.patterns {
            pattern.find_iter(text).for_each(|found| findings.add(found.range(), name));
        }
        findings.apply(text)
    }
}

/// The parts of `text` that its placeholders can have changed the reading of; `None` if that is most of it.
fn surroundings(text: &str) -> Option<Vec<&str>> {
    let most = text.len() / (4 * REACH);
    let around = |span: Range<usize>| {
        text.get(text.floor_char_boundary(span.start.saturating_sub(REACH))..text.ceil_char_boundary(span.end + REACH))
    };
    let parts: Vec<_> = findings::placeholder_spans(text).take(most + 1).filter_map(around).collect();
    (parts.len() <= most).then_some(parts)
}
