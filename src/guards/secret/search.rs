//! The search for known values in all that a call stages, pushes or uploads.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;

use crate::guards::Case;
use crate::paths::{HOLE, Kind, Location};

/// Two thirds of a call's budget, so that a search which is cut short asks, where a spent budget would deny.
const MAX_UNITS: usize = 2_000_000;
/// Enough to tell a binary file, whose values would be compressed or encoded past finding.
const FIRST_BYTES: usize = 4 << 10;
const CHUNK_BYTES: usize = 256 << 10;
/// Longer than any value that is known, however it is written.
const OVERLAP_BYTES: usize = 16 << 10;
/// Reading, decoding and searching together.
const BYTES_A_UNIT: usize = 512;

/// Bundlers put the variables with these prefixes into what they build, for all to see.
const BUNDLED_PREFIXES: [&str; 7] =
    ["NEXT_PUBLIC_", "VITE_", "REACT_APP_", "EXPO_PUBLIC_", "PUBLIC_", "GATSBY_", "VUE_APP_"];

/// The names of known secrets.
pub type SecretsFound<'c> = BTreeSet<&'c str>;

pub struct ValueSearch<'s, 'c> {
    case: &'s Case<'c>,
    budget_at_start: usize,
}

impl<'s, 'c> ValueSearch<'s, 'c> {
    pub fn new(case: &'s Case<'c>) -> Self {
        Self { case, budget_at_start: case.trace.disk.budget.left() }
    }

    /// Whether it has done all that it may, so that finding nothing means nothing.
    pub fn is_cut_short(&self) -> bool {
        let budget = &self.case.trace.disk.budget;
        budget.is_spent() || self.budget_at_start.saturating_sub(budget.left()) > MAX_UNITS
    }

    pub fn in_text(&self, text: &str) -> SecretsFound<'c> {
        self.case.trace.disk.budget.spend(text.len() / BYTES_A_UNIT);
        let names = self.case.known.names_in(text);
        names.filter(|name| !BUNDLED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))).collect()
    }

    pub fn in_file(&self, file: &Location) -> SecretsFound<'c> {
        let (disk, mut found) = (&self.case.trace.disk, SecretsFound::new());
        let path = disk.origin(&file.real);
        // The kind may be what the call will put there, and opening a FIFO would block.
        let is_searched = file.kind == Kind::File
            && disk.is_visible()
            && !self.case.known.is_empty()
            && disk.budget.spend(10)
            && std::fs::metadata(&*path).is_ok_and(|found| found.is_file());
        let Some(mut source) = is_searched.then(|| File::open(&*path).ok()).flatten() else { return found };
        let (mut decoder, mut text, mut size) = (encoding_rs::UTF_8.new_decoder(), String::new(), FIRST_BYTES);
        while !self.is_cut_short() {
            let mut bytes = Vec::with_capacity(size);
            let read = source.by_ref().take(size as u64).read_to_end(&mut bytes).unwrap_or(0);
            text.reserve(decoder.max_utf8_buffer_length(read).unwrap_or(0));
            _ = decoder.decode_to_string(&bytes, &mut text, read < size);
            found.extend(self.in_text(&text));
            if read < size || (size == FIRST_BYTES && text.contains(HOLE)) {
                break;
            }
            text.drain(..text.floor_char_boundary(text.len().saturating_sub(OVERLAP_BYTES)));
            size = CHUNK_BYTES;
        }
        found
    }
}
