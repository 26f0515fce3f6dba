//! Finds secrets by their shape: one pass that looks for short triggers, each confirmed by its detector.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::findings::Findings;
use super::{commands, cuts, http, private_keys, tokens};
use crate::secrets::pairs::{self, Pair, Pairs};
use crate::secrets::values::formats::{FORMATS, Format};
use crate::support::text::span_in;

/// A trigger's place in the text.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
}

impl<'a> Hit<'a> {
    pub fn before(&self) -> &'a str {
        self.slice(0..self.start)
    }

    pub fn after(&self) -> &'a str {
        self.slice(self.end..self.text.len())
    }

    pub fn slice(&self, span: Range<usize>) -> &'a str {
        self.text.get(span).unwrap_or_default()
    }

    /// Where `part`, a slice of the text, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        span_in(self.text, part)
    }
}

/// Adds what it confirms, and returns the offset before which the same trigger need not be tried again.
/// That offset, or a small bound on what a detector reads, is what keeps the scan linear.
type Confirm = fn(Hit<'_>, &mut Findings<'_>) -> usize;

#[derive(Clone, Copy)]
enum Detector {
    Token(&'static Format),
    Name,
    Other(Confirm),
}

const OTHER_SHAPES: &[(&[&str], Confirm)] = &[
    (&["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"], private_keys::confirm),
    (&["LS0tLS1CRUdJTi"], private_keys::confirm_encoded),
    (&["Private-Lines:"], private_keys::confirm_putty),
    (&["kty"], private_keys::confirm_jwk),
    (&["eyJ"], tokens::confirm_jwt),
    (tokens::INFIXES, tokens::confirm_infix),
    (tokens::DISCORD_IDS, tokens::confirm_discord),
    (&["://"], http::confirm_url),
    (&["Bearer ", "bearer "], http::confirm_bearer),
    (&["Basic ", "basic "], http::confirm_basic),
    (http::LOGINS, http::confirm_login),
    (&["-SecureString ", "htpasswd -"], commands::confirm_operand),
    (http::COOKIE_HEADERS, http::confirm_cookies),
    (&["\tTRUE\t", "\tFALSE\t"], http::confirm_jar),
    (commands::OPTIONS, commands::confirm_option),
    (commands::PHRASES, commands::confirm_sql),
    (commands::DSNS, commands::confirm_dsn),
    (commands::ORACLE, commands::confirm_oracle),
    (commands::PIPES, commands::confirm_pipe),
    (&[":5432:"], commands::confirm_pgpass),
    (cuts::TRIGGERS, cuts::confirm),
];

/// Room for every trigger, so that a scan can keep its offsets on the stack.
const MAX_TRIGGERS: usize = 512;
/// The length of the shortest trigger.
const HEAD: usize = 3;
/// Few enough to stay in the first-level cache.
const SLOTS: usize = 1 << 15;
/// How many places are tested in one unrolled step.
const BLOCK: usize = 8;

struct Trigger {
    text: &'static str,
    detector: Detector,
    number: usize,
}

/// Each step of an automaton waits for the one before it. A sieve tests each place on its own, so they overlap.
struct Triggers {
    /// Whether any trigger's head has this slot.
    sieve: Box<[bool; SLOTS]>,
    /// Shortest first.
    by_head: FxHashMap<[u8; HEAD], Vec<Trigger>>,
}

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| {
    let mut triggers = Triggers { sieve: Box::new([false; SLOTS]), by_head: FxHashMap::default() };
    let mut all: Vec<_> = all_triggers().collect();
    all.sort_by_key(|(text, _)| text.len());
    for (number, (text, detector)) in all.into_iter().enumerate() {
        triggers.add(Trigger { text, detector, number });
    }
    triggers
});

fn all_triggers() -> impl Iterator<Item = (&'static str, Detector)> {
    let tokens = FORMATS.iter().map(|format| (format.prefixes, Detector::Token(format)));
    let others = OTHER_SHAPES.iter().map(|(triggers, confirm)| (*triggers, Detector::Other(*confirm)));
    tokens
        .chain(others)
        .chain([(pairs::TRIGGERS, Detector::Name)])
        .flat_map(|(triggers, detector)| triggers.iter().map(move |trigger| (*trigger, detector)))
}

/// Four bytes are one load. The multiplier's low byte is zero, which drops the fourth from the product.
fn slot(bytes: [u8; HEAD + 1]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x9e37_7900) >> (u32::BITS - SLOTS.ilog2())) as usize
}

impl Triggers {
    fn add(&mut self, trigger: Trigger) {
        let Some(&[first, second, third]) = trigger.text.as_bytes().first_chunk() else { return };
        self.sieve.get_mut(slot([first, second, third, 0])).into_iter().for_each(|is_taken| *is_taken = true);
        self.by_head.entry([first, second, third]).or_default().push(trigger);
    }
}

/// One pass over one text.
struct Scan<'t> {
    text: &'t str,
    /// For each trigger, the offset before which it need not be tried again.
    resume_at: [usize; MAX_TRIGGERS],
    pairs: Pairs<'t>,
    found: Vec<Pair<'t>>,
}

impl Scan<'_> {
    /// Hands the triggers that are at `start` to their detectors.
    #[cold]
    fn confirm(&mut self, triggers: &Triggers, start: usize, findings: &mut Findings<'_>) {
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        let candidates = rest.first_chunk::<HEAD>().and_then(|head| triggers.by_head.get(head));
        // The triggers are too short for a call of `memcmp` to pay.
        let is_here = |trigger: &&Trigger| trigger.text.bytes().eq(rest.iter().copied().take(trigger.text.len()));
        for trigger in candidates.into_iter().flatten().filter(is_here) {
            let hit = Hit { text: self.text, start, end: start + trigger.text.len() };
            let Some(resume_at) = self.resume_at.get_mut(trigger.number).filter(|at| **at <= start) else { continue };
            match trigger.detector {
                Detector::Token(format) => *resume_at = tokens::confirm(format, hit, findings),
                Detector::Other(confirm) => *resume_at = confirm(hit, findings),
                Detector::Name => {
                    self.pairs.around(start, &mut self.found);
                    let secrets = self.found.drain(..).filter_map(|pair| pair.secret(hit.text));
                    secrets.for_each(|secret| findings.add_vague(hit.span_of(secret), "secret"));
                }
            }
        }
    }
}

pub fn scan(text: &str, findings: &mut Findings<'_>) {
    let mut scan = Scan { text, resume_at: [0; MAX_TRIGGERS], pairs: Pairs::new(text), found: Vec::new() };
    let triggers = &*TRIGGERS;
    let (sieve, mut done) = (&*triggers.sieve, 0);
    for block in text.as_bytes().array_windows::<{ BLOCK + HEAD }>().step_by(BLOCK) {
        for (offset, bytes) in block.array_windows().enumerate() {
            if sieve.get(slot(*bytes)) == Some(&true) {
                scan.confirm(triggers, done + offset, findings);
            }
        }
        done += BLOCK;
    }
    (done..text.len()).for_each(|start| scan.confirm(triggers, start, findings));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_trigger_has_a_head_and_an_offset() {
        assert!(all_triggers().all(|(text, _)| text.len() >= HEAD));
        assert!(all_triggers().count() <= MAX_TRIGGERS);
    }
}
