//! Finds secrets by their shape: one pass of an automaton over short triggers, each confirmed by its detector.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;

use super::findings::Findings;
use super::{assignments, http, private_keys, tokens};
use crate::secrets::values::formats::{FORMATS, Format};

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
        crate::secrets::values::span_in(self.text, part)
    }
}

/// The start of `text` that is all in `class`, an ASCII one, cut off after `limit` bytes.
pub fn run(text: &str, limit: usize, class: impl Fn(u8) -> bool) -> &str {
    text.get(..text.bytes().take(limit).take_while(|&byte| class(byte)).count()).unwrap_or_default()
}

/// Adds what it confirms, and returns the offset before which the same trigger need not be tried again.
/// That offset, or a small bound on what a detector reads, is what keeps the scan linear.
type Confirm = fn(Hit<'_>, &mut Findings<'_>) -> usize;

#[derive(Clone, Copy)]
enum Detector {
    Token(&'static Format),
    Other(Confirm),
}

const OTHER_SHAPES: [(&[&str], Confirm); 6] = [
    (&["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"], private_keys::confirm),
    (&["eyJ"], tokens::confirm_jwt),
    (&["://"], http::confirm_url),
    (&["Bearer ", "bearer "], http::confirm_bearer),
    (&["Basic "], http::confirm_basic),
    (assignments::TRIGGERS, assignments::confirm),
];

/// Room for every trigger, so that a scan can keep its offsets on the stack.
const MAX_TRIGGERS: usize = 320;

/// Each step of a DFA waits for the one before it. Reading several stretches of the text in turn fills that wait.
const LANES: usize = 4;

struct Triggers {
    dfa: DFA,
    start: StateID,
    detectors: Vec<Detector>,
}

#[expect(clippy::expect_used, reason = "the triggers are constants, and every test of a shape builds them")]
static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| Triggers::build().expect("the triggers fit in a DFA"));

impl Triggers {
    fn build() -> Option<Self> {
        let tokens = FORMATS.iter().map(|format| (format.prefixes, Detector::Token(format)));
        let others = OTHER_SHAPES.map(|(triggers, confirm)| (triggers, Detector::Other(confirm)));
        let (triggers, detectors): (Vec<&str>, Vec<_>) = tokens
            .chain(others)
            .flat_map(|(triggers, detector)| triggers.iter().map(move |trigger| (*trigger, detector)))
            .unzip();
        let dfa = DFA::builder().prefilter(false).build(triggers).ok()?;
        let start = dfa.start_state(Anchored::No).ok()?;
        (detectors.len() <= MAX_TRIGGERS).then_some(Self { dfa, start, detectors })
    }

    /// Hands the triggers that `state` has matched, all ending at `end`, to their detectors.
    #[cold]
    fn confirm(&self, state: StateID, text: &str, end: usize, resume_at: &mut [usize], findings: &mut Findings<'_>) {
        for index in 0..self.dfa.match_len(state) {
            let trigger = self.dfa.match_pattern(state, index);
            let hit = Hit { text, start: end - self.dfa.pattern_len(trigger), end };
            if let Some(detector) = self.detectors.get(trigger.as_usize())
                && let Some(resume_at) = resume_at.get_mut(trigger.as_usize()).filter(|at| **at <= hit.start)
            {
                *resume_at = match detector {
                    Detector::Token(format) => tokens::confirm(format, hit, findings),
                    Detector::Other(confirm) => confirm(hit, findings),
                };
            }
        }
    }
}

pub fn scan(text: &str, findings: &mut Findings<'_>) {
    let triggers = &*TRIGGERS;
    let dfa = &triggers.dfa;
    let mut resume_at = [[0; MAX_TRIGGERS]; LANES];
    let mut states = [triggers.start; LANES];
    let stretch = text.len() / LANES;
    // Each lane runs on into the next, to finish a trigger that lies across the border.
    for offset in 0..stretch + dfa.max_pattern_len() {
        for (lane, (state, resume_at)) in states.iter_mut().zip(&mut resume_at).enumerate() {
            let at = lane * stretch + offset;
            let Some(&byte) = text.as_bytes().get(at) else { continue };
            *state = dfa.next_state(Anchored::No, *state, byte);
            if dfa.is_match(*state) {
                triggers.confirm(*state, text, at + 1, resume_at, findings);
            }
        }
    }
}
