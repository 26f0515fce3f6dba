//! A text without its terminal codes, which can stand between a name and its value, or in the middle of either.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::support::text::{after, run};

/// The end of the escape character as JSON, JavaScript and Python write it.
static ESCAPED: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("1b["));

pub struct Uncoloured {
    pub text: String,
    /// For each code, where it was taken out of `text`, and how many bytes were taken out up to its end.
    codes: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// `None` if `coloured` has no codes.
    pub fn of(coloured: &str) -> Option<Self> {
        let bytes = coloured.as_bytes();
        let real = memchr::memchr_iter(0x1b, bytes).map(|at| at..at + 1);
        let escaped = ESCAPED.find_iter(bytes).filter_map(|at| {
            let start = ["\\u00", "\\x"].iter().find_map(|escape| coloured.get(..at)?.strip_suffix(escape))?;
            Some(start.len()..at + "1b".len())
        });
        let mut spans: Vec<_> = real.chain(escaped).filter_map(|escape| code_at(coloured, escape)).collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.first()?;
        let (mut plain, mut done) = (Self { text: String::with_capacity(coloured.len()), codes: Vec::new() }, 0);
        for span in spans {
            plain.text.push_str(coloured.get(done..span.start)?);
            done = span.end;
            plain.codes.push((plain.text.len(), done - plain.text.len()));
        }
        plain.text.push_str(coloured.get(done..)?);
        Some(plain)
    }

    /// Where `span` lies in the coloured text. The codes at its edges stay outside it.
    pub fn coloured(&self, span: Range<usize>) -> Range<usize> {
        let shift = |count: usize| count.checked_sub(1).and_then(|last| self.codes.get(last)).map_or(0, |code| code.1);
        span.start + shift(self.codes.partition_point(|(at, _)| *at <= span.start))
            ..span.end + shift(self.codes.partition_point(|(at, _)| *at < span.end))
    }
}

/// The whole code that starts with the escape character at `escape`: a colour, or grep's "erase to the line's end".
fn code_at(text: &str, escape: Range<usize>) -> Option<Range<usize>> {
    let rest = text.get(escape.end..)?.strip_prefix('[')?;
    let rest = after(rest, run(rest, 48, |byte| byte.is_ascii_digit() || byte == b';')).strip_prefix(['m', 'K'])?;
    Some(escape.start..text.len() - rest.len())
}
