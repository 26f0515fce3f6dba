//! Confirms the body of a private key from either of its markers, since output is often cut off at one end.
//!
//! The body is found as runs of base64, not as lines, so line numbers, quotes and escaped breaks need no rules.

use super::findings::Findings;
use super::shapes::Hit;
use crate::secrets::values::{is_base64, is_filler, is_random};

const DASHES: &str = "-----";
/// The most that lies between two lines of a key: headers, or a long path in grep's output.
const MAX_GAP: usize = 256;
const MAX_LABEL: usize = 32;
const MIN_LINE: usize = 32;

pub fn confirm(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    let label_length = hit.before().bytes().rev().take(MAX_LABEL).take_while(|&byte| byte != b'-').count();
    let label_start = hit.start - label_length;
    let label = hit.slice(label_start..hit.start);
    // Either search stops at the neighbouring marker, so no text is read more than twice.
    if label.starts_with("BEGIN ") {
        let body = hit.after().split(DASHES).next().unwrap_or_default();
        hide_body(hit, body, findings);
    } else if label.starts_with("END ") {
        let before = hit.slice(0..label_start).trim_end_matches('-');
        let region = before.rsplit(DASHES).next().unwrap_or_default();
        hide_body(hit, hit.slice(body_start(hit, region)..before.len()), findings);
    }
    hit.end
}

/// Where the lines that lead up to the end of `region` start.
fn body_start(hit: Hit<'_>, region: &str) -> usize {
    let mut start = hit.span_of(region).end;
    for run in runs(hit, region).rev() {
        let span = hit.span_of(run);
        if start - span.end > MAX_GAP {
            break;
        }
        if is_full_line(run) {
            start = span.start;
        }
    }
    start
}

/// Hides the lines that follow each other from the start of `body`.
fn hide_body(hit: Hit<'_>, body: &str, findings: &mut Findings<'_>) {
    let mut end = hit.span_of(body).start;
    let mut after_full_line = false;
    for run in runs(hit, body) {
        let span = hit.span_of(run);
        if span.start - end > MAX_GAP {
            break;
        }
        let is_full = is_full_line(run);
        if is_full || (after_full_line && is_last_line(run)) {
            (end, after_full_line) = (span.end, is_full);
            findings.add(span, "private-key");
        }
    }
}

/// The runs of base64 in `region`, less those that are part of a path or a line number.
fn runs<'a>(hit: Hit<'a>, region: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
    region.split(|c| !u8::try_from(c).is_ok_and(is_base64)).filter_map(move |run| {
        let span = hit.span_of(run);
        let is_escape = hit.slice(0..span.start).ends_with('\\') && run.starts_with(['n', 'r']);
        let after = hit.slice(span.end..hit.text.len());
        let is_prefix = after.starts_with([':', '_']) || (after.starts_with('.') && !after.starts_with(".."));
        run.get(usize::from(is_escape)..).filter(|run| !run.is_empty() && !is_prefix)
    })
}

fn is_full_line(run: &str) -> bool {
    // OpenSSH keys have lines that are mostly zeros, and do not look random.
    run.len() >= MIN_LINE && (is_random(run) || (run.contains("AAAA") && !is_filler(run)))
}

/// Whether `run` is more likely the short end of a key than a word or a number.
fn is_last_line(run: &str) -> bool {
    run.len() >= 4
        && (run.ends_with('=') || run.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()) || is_random(run))
}
