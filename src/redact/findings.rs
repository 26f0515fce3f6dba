//! The spans to hide, and the placeholders that replace them.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Redacted;

const OPENING: &str = "[REDACTED:";
static OPENINGS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(OPENING));
const MAX_NAME: usize = 64;

/// Spans of one text, in any order and possibly overlapping, each with the name for its placeholder.
#[derive(Default)]
pub struct Findings<'a> {
    spans: Vec<(Range<usize>, &'a str)>,
    vague: Vec<(Range<usize>, &'a str)>,
    /// Where the placeholders start that have a secret for a name, in order.
    forged: Vec<usize>,
}

impl<'a> Findings<'a> {
    pub fn add(&mut self, span: Range<usize>, name: &'a str) {
        if !span.is_empty() {
            self.spans.push((span, name));
        }
    }

    /// Adds a span that only its surroundings show to be secret. Its name yields to any other that is found for it.
    pub fn add_vague(&mut self, span: Range<usize>, name: &'a str) {
        self.vague.push((span, name));
    }

    /// Those spans, each with its name.
    pub fn vague(&self) -> impl Iterator<Item = &(Range<usize>, &'a str)> {
        self.vague.iter()
    }

    pub fn retain_vague(&mut self, keep: impl Fn(Range<usize>) -> bool) {
        self.vague.retain(|(span, _)| keep(span.clone()));
    }

    /// Takes in what was found in another form of the text, where `place` says what each span is in this one.
    pub fn absorb(&mut self, other: Self, place: impl Fn(Range<usize>) -> Range<usize>) {
        self.spans.extend(other.spans.into_iter().map(|(span, name)| (place(span), name)));
        self.vague.extend(other.vague.into_iter().map(|(span, name)| (place(span), name)));
    }

    /// Whether a letter or a digit touches a span, so that its placeholder will start or end a word.
    pub fn is_glued(&self, text: &str) -> bool {
        let is_in_word = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        self.spans
            .iter()
            .chain(&self.vague)
            .any(|(span, _)| is_in_word(span.start.wrapping_sub(1)) || is_in_word(span.end))
    }

    /// Hides each placeholder whose name holds one of the spans so far, as in `echo "[REDACTED:$TOKEN]"`.
    pub fn hide_forgeries(&mut self, text: &str) {
        let existing: Vec<_> = if self.spans.is_empty() { Vec::new() } else { placeholder_spans(text).collect() };
        for (span, name) in &mut self.spans {
            let Some(around) = existing.get(existing.partition_point(|kept| kept.end <= span.start)) else { continue };
            let label = around.start + OPENING.len()..around.end - 1;
            // A value may be a part of its own variable's name.
            if label.contains(&span.start) && text.get(label) != Some(name) {
                *span = around.start..around.end.max(span.end);
                self.forged.push(around.start);
            }
        }
        self.forged.sort_unstable();
    }

    /// `text` with the spans replaced, or `None` if that changes nothing.
    pub fn apply(mut self, text: &str) -> Option<Redacted> {
        if self.spans.is_empty() && self.vague.is_empty() {
            return None;
        }
        self.merge();
        let slice = |span: Range<usize>| text.get(span).unwrap_or_default();
        let mut redacted = Redacted { text: String::with_capacity(text.len()), count: 0 };
        let mut existing =
            placeholder_spans(text).filter(|kept| self.forged.binary_search(&kept.start).is_err()).peekable();
        let mut done = 0;
        for (span, name) in self.spans {
            redacted.text.push_str(slice(done..span.start));
            done = done.max(span.start);
            // A true placeholder is never a secret, whatever matches it.
            while let Some(kept) = existing.next_if(|kept| kept.start < span.end) {
                redacted.hide(slice(done..kept.start), name);
                redacted.text.push_str(slice(done.max(kept.start)..kept.end));
                done = done.max(kept.end);
            }
            redacted.hide(slice(done..span.end), name);
            done = done.max(span.end);
        }
        redacted.text.push_str(slice(done..text.len()));
        (redacted.count > 0).then_some(redacted)
    }

    /// Sorts the spans and joins those that overlap, under the name of the outermost.
    fn merge(&mut self) {
        self.spans.append(&mut self.vague);
        self.spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        self.spans.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
    }
}

impl Redacted {
    /// Appends a placeholder for each line of `secret`, and its line breaks.
    fn hide(&mut self, secret: &str, name: &str) {
        for line in secret.split_inclusive('\n') {
            let content = line.trim_end_matches(['\r', '\n']);
            if !content.is_empty() {
                self.text.push_str(OPENING);
                self.text
                    .extend(name.bytes().take(MAX_NAME).map(|c| if is_name_byte(c) { char::from(c) } else { '_' }));
                self.text.push(']');
                self.count += 1;
            }
            self.text.push_str(line.get(content.len()..).unwrap_or_default());
        }
    }
}

/// Names keep to what needs no escaping in JSON or in a quoted string.
fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// The placeholders in `text`, brackets included.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    placeholder_spans(text).filter_map(|span| text.get(span))
}

pub fn placeholder_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    OPENINGS.find_iter(text.as_bytes()).filter_map(|start| {
        let name = text.as_bytes().get(start + OPENING.len()..)?;
        let length = name.iter().take(MAX_NAME).take_while(|&&byte| is_name_byte(byte)).count();
        (name.get(length) == Some(&b']')).then_some(start..start + OPENING.len() + length + 1)
    })
}
