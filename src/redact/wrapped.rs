//! Follows a value through a text, over line breaks and what a tool puts before each line.

use std::ops::Range;

use crate::secrets::pairs::lines;
use crate::support::text::span_in;

/// How much must go on matching after a line break. Less would do so by chance.
const PROBE: usize = 4;
/// A longer run of blanks in a value is not followed over a line break: it would be read again at each place in it.
const MAX_GAP: usize = 256;

/// As much of a value as a text spells around one place.
#[derive(Default)]
pub struct ValueStretch {
    /// In the text, in order: one for each line.
    pub spans: Vec<Range<usize>>,
    /// In the value.
    pub matched: Range<usize>,
}

impl ValueStretch {
    /// Starts anew where `text` at `at` is the same as `value` at `offset`.
    pub fn follow(&mut self, text: &str, at: usize, value: &[u8], offset: usize) {
        self.spans.clear();
        self.matched = offset..offset;
        let mut end = Some(at);
        while let Some(from) = end {
            let (written, wanted) = (head(text.as_bytes(), from), head(value, self.matched.start));
            let length = same_length(written.iter().rev(), wanted.iter().rev());
            self.spans.push(from - length..from);
            self.matched.start -= length;
            end = self.line_before(text, from - length, value);
        }
        self.spans.reverse();
        let mut start = self.spans.pop().map(|first| (first.start, at));
        while let Some((line_start, from)) = start {
            let length = same_length(tail(text.as_bytes(), from).iter(), tail(value, self.matched.end).iter());
            self.spans.push(line_start..from + length);
            self.matched.end += length;
            start = self.line_after(text, from + length, value).map(|from| (from, from));
        }
        // Two characters can differ in their last byte alone.
        for span in &mut self.spans {
            *span = text.ceil_char_boundary(span.start)..text.floor_char_boundary(span.end);
        }
    }

    pub fn extent(&self) -> Range<usize> {
        self.spans.first().map_or(0, |first| first.start)..self.spans.last().map_or(0, |last| last.end)
    }

    /// Where the value goes on, if `at` is the end of a line.
    fn line_after(&mut self, text: &str, at: usize, value: &[u8]) -> Option<usize> {
        let mut line = lines::after_break(text.get(at..)?)?;
        let wanted = tail(value, self.matched.end + gap(tail(value, self.matched.end).iter())?);
        let probe = head(wanted, PROBE).split(is_break).next()?;
        // Where the value has an empty line, so has the text.
        let skipped = tail(value, self.matched.end).len() - wanted.len();
        for _ in 1..head(tail(value, self.matched.end), skipped).iter().filter(|byte| **byte == b'\n').count() {
            line = lines::after_break(lines::content(line))?;
        }
        let starts = span_in(text, line).start..=span_in(text, lines::content(line)).start;
        let start = starts.rev().find(|start| tail(text.as_bytes(), *start).starts_with(probe))?;
        self.matched.end += skipped;
        Some(start)
    }

    /// Where the line above ends in more of the value, if `at` is the start of one.
    fn line_before(&mut self, text: &str, at: usize, value: &[u8]) -> Option<usize> {
        let end = self.matched.start - gap(head(value, self.matched.start).iter().rev())?;
        let wanted = head(value, end);
        let lead = lines::lead(text, text.get(at..at)?);
        let line = text.get(span_in(text, lead).start..)?;
        let above = text.get(..span_in(text, lead).start)?;
        let above = ["\r\n", "\n", "\\n"].iter().find_map(|end| above.strip_suffix(end))?;
        let probe = tail(wanted, wanted.len().saturating_sub(PROBE)).rsplit(is_break).next()?;
        let goes_on = at <= span_in(text, lines::content(line)).start && above.as_bytes().ends_with(probe);
        goes_on.then(|| {
            self.matched.start = wanted.len();
            above.len()
        })
    }
}

fn head(bytes: &[u8], end: usize) -> &[u8] {
    bytes.get(..end).unwrap_or(bytes)
}

fn tail(bytes: &[u8], start: usize) -> &[u8] {
    bytes.get(start..).unwrap_or_default()
}

/// How many blanks come first, if anything follows them soon.
fn gap<'b>(bytes: impl Iterator<Item = &'b u8>) -> Option<usize> {
    bytes.take(MAX_GAP).position(|byte| !byte.is_ascii_whitespace())
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// How far the two are the same, within one line.
fn same_length<'b>(one: impl Iterator<Item = &'b u8>, other: impl Iterator<Item = &'b u8>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b && !is_break(a)).count()
}
