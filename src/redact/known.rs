//! Finds a project's own secret values, bare or encoded.
//!
//! An automaton for each project would take megabytes. Instead a bit set says whether four bytes of the text could
//! be part of an *anchor*, a short piece of some value. Anchors are long enough that testing every third position
//! cannot step over one, and only a hit is compared with the values.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::findings::Findings;
use crate::secrets::values::Secret;

const GRAM: usize = 4;
/// Also the length of the shortest value that is looked for.
const ANCHOR: usize = 6;
const STRIDE: usize = ANCHOR - GRAM + 1;

/// The secret values of one project. Values under six bytes are ignored: they would match ordinary text.
#[derive(Default)]
pub struct Known {
    names: Vec<String>,
    needles: Vec<Needle>,
    /// Sorted by their bytes.
    anchors: Vec<Anchor>,
    filter: GramSet,
}

/// One way to write one value.
struct Needle {
    bytes: Box<[u8]>,
    name: usize,
}

struct Anchor {
    bytes: [u8; ANCHOR],
    offset: u8,
    needle: usize,
}

impl Known {
    /// Prepares to find `secrets`. Of two with the same value, the first gives the name.
    pub fn new(secrets: &[Secret]) -> Self {
        let mut needles = Vec::new();
        for (name, secret) in secrets.iter().enumerate().filter(|(_, secret)| secret.value.len() >= ANCHOR) {
            let spellings = spellings(&secret.value).into_iter();
            needles.extend(spellings.map(|spelling| Needle { bytes: spelling.into_bytes().into(), name }));
        }
        needles.sort_by(|a, b| a.bytes.cmp(&b.bytes));
        needles.dedup_by(|a, b| a.bytes == b.bytes);
        needles.shrink_to_fit();

        let mut anchors = Vec::with_capacity(2 * needles.len());
        for (needle, Needle { bytes, .. }) in needles.iter().enumerate() {
            // Wrapping can break the first anchor or the one after it, but not both.
            for offset in [0, ANCHOR.min(bytes.len().saturating_sub(ANCHOR)) as u8] {
                anchors.extend(chunk(bytes, offset.into()).map(|bytes| Anchor { bytes, offset, needle }));
            }
        }
        anchors.sort_by_key(|anchor| anchor.bytes);
        let filter = GramSet::new(&anchors);
        Self { names: secrets.iter().map(|secret| secret.name.clone()).collect(), needles, anchors, filter }
    }

    /// The name of the first secret in `text`.
    pub fn find(&self, text: &str) -> Option<&str> {
        self.matches(text.as_bytes()).next().map(|(_, name)| name)
    }

    /// The name of each secret in `text`, with repeats.
    pub fn names_in<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> {
        self.matches(text.as_bytes()).map(|(_, name)| name)
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub(super) fn scan<'a>(&'a self, text: &str, findings: &mut Findings<'a>) {
        self.matches(text.as_bytes()).for_each(|(span, name)| findings.add(span, name));
    }

    fn matches<'a>(&'a self, text: &[u8]) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        let mut from = if self.needles.is_empty() { text.len() } else { 0 };
        let hits = std::iter::from_fn(move || {
            let hit = self.filter.next_hit(text, from)?;
            from = hit + STRIDE;
            Some(hit)
        });
        hits.flat_map(|hit| hit.saturating_sub(STRIDE - 1)..=hit)
            .flat_map(|at| self.anchors_at(text, at).map(move |anchor| (at, anchor)))
            .filter_map(|(at, anchor)| {
                let needle = self.needles.get(anchor.needle)?;
                let (head, tail) = needle.bytes.split_at_checked(anchor.offset.into())?;
                let (before, after) = text.split_at_checked(at)?;
                let start = at - wrapped_length(head.iter().rev(), before.iter().rev())?;
                let end = at + wrapped_length(tail.iter(), after.iter())?;
                Some((start..end, self.names.get(needle.name)?.as_str()))
            })
    }

    fn anchors_at(&self, text: &[u8], at: usize) -> impl Iterator<Item = &Anchor> {
        let bytes = chunk::<ANCHOR>(text, at).filter(|bytes| bytes.array_windows().all(|gram| self.filter.has(*gram)));
        let first = bytes.map_or(self.anchors.len(), |bytes| self.anchors.partition_point(|it| it.bytes < bytes));
        self.anchors.iter().skip(first).take_while(move |anchor| Some(anchor.bytes) == bytes)
    }
}

fn chunk<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// How much of `text` spells `needle`, if it does so with nothing but single line breaks in between.
fn wrapped_length<'a>(needle: impl Iterator<Item = &'a u8>, mut text: impl Iterator<Item = &'a u8>) -> Option<usize> {
    let mut length = 0;
    for wanted in needle {
        let mut next = text.by_ref().take("\r\n".len() + 1).enumerate();
        let (skipped, byte) = next.find(|(_, byte)| *byte == wanted || !matches!(byte, b'\r' | b'\n'))?;
        if byte != wanted {
            return None;
        }
        length += skipped + 1;
    }
    Some(length)
}

/// The ways in which programs write `value`, with repeats.
fn spellings(value: &str) -> Vec<String> {
    let hex: String = value.bytes().flat_map(|byte| hex_digits(byte).map(char::from)).collect();
    let json = serde_json::Value::from(value).to_string();
    let json = json.get(1..json.len() - 1).unwrap_or(value);
    let mut spellings =
        vec![value.to_owned(), json.to_owned(), json.replace('/', "\\/"), hex.to_ascii_lowercase(), hex];
    // What RFC 3986, `encodeURIComponent`, Python's `quote` and HTML forms each leave alone.
    for (kept, space) in [("-_.~", "%20"), ("-_.~!*'()", "%20"), ("-_.~/", "%20"), ("-_.*", "+")] {
        spellings.push(percent_encoded(value, kept).replace("%20", space));
    }
    for shift in 0..3 {
        let shifted = [&vec![0; shift], value.as_bytes()].concat();
        // Only the digits that depend on nothing around the value.
        let own = (shift * 8).div_ceil(6)..shifted.len() * 8 / 6;
        let encoded = [STANDARD_NO_PAD.encode(&shifted), URL_SAFE_NO_PAD.encode(&shifted)];
        spellings.extend(encoded.iter().filter_map(|digits| digits.get(own.clone())).map(str::to_owned));
    }
    spellings
}

fn percent_encoded(value: &str, kept: &str) -> String {
    let mut encoded = String::with_capacity(value.len());
    for byte in value.bytes() {
        if byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push('%');
            encoded.extend(hex_digits(byte).map(char::from));
        }
    }
    encoded
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| if digit < 10 { b'0' + digit } else { b'A' + digit - 10 })
}

/// A set of four-byte grams that errs only by saying yes.
#[derive(Default)]
struct GramSet {
    /// A power of two of them, about one for each gram.
    words: Box<[u64]>,
}

impl GramSet {
    /// 32 KiB, so that the set stays in the first-level cache.
    const MAX_WORDS: usize = 4096;

    fn new(anchors: &[Anchor]) -> Self {
        let length = (anchors.len() * STRIDE).next_power_of_two().min(Self::MAX_WORDS);
        let mut filter = Self { words: vec![0; length].into() };
        for gram in anchors.iter().flat_map(|anchor| anchor.bytes.array_windows()) {
            let (index, bit) = filter.place(*gram);
            if let Some(word) = filter.words.get_mut(index) {
                *word |= bit;
            }
        }
        filter
    }

    fn place(&self, gram: [u8; GRAM]) -> (usize, u64) {
        let hash = u64::from(u32::from_le_bytes(gram)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 40) as usize & self.words.len().wrapping_sub(1), 1 << (hash >> 58))
    }

    fn has(&self, gram: [u8; GRAM]) -> bool {
        let (index, bit) = self.place(gram);
        self.words.get(index).is_some_and(|word| word & bit != 0)
    }

    /// The first of `from`, `from + STRIDE`, … at which `text` has a gram of the set.
    fn next_hit(&self, text: &[u8], mut from: usize) -> Option<usize> {
        while !self.has(chunk(text, from)?) {
            from += STRIDE;
        }
        Some(from)
    }
}
