//! Personal data. A pattern proposes, and a check digit or a rule of the numbering plan decides.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::findings::Findings;

/// Given a match and the text before it, the length of its start that is personal data.
type Check = fn(&str, &str) -> Option<usize>;

const KINDS: [(&str, &str, Check); 5] = [
    ("email", r"\b[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b", email),
    ("card", r"\b[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})\b", card),
    ("iban", r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", iban),
    ("ssn", r"\b\d{3}-\d\d-\d{4}\b", ssn),
    ("phone", r"\+[1-9](?:[ .-]?\(?\d\)?){8,14}\b|(?:\([2-9]\d\d\) ?|\b[2-9]\d\d[.-])\d{3}[.-]\d{4}\b", phone),
];

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile them")]
static PATTERNS: LazyLock<[Regex; KINDS.len()]> = LazyLock::new(|| {
    KINDS.map(|(_, pattern, _)| RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid"))
});

pub fn scan(text: &str, findings: &mut Findings<'_>) {
    for ((kind, _, check), pattern) in KINDS.iter().zip(&*PATTERNS) {
        for found in pattern.find_iter(text) {
            if let Some(length) = check(found.as_str(), text.get(..found.start()).unwrap_or_default()) {
                findings.add(found.start()..found.start() + length, kind);
            }
        }
    }
}

fn email(found: &str, before: &str) -> Option<usize> {
    let is_image = [".png", ".jpg", ".webp", ".svg", ".gif"].iter().any(|extension| found.ends_with(extension));
    let is_login = found.starts_with("git@") || before.ends_with("://");
    (!is_image && !is_login).then_some(found.len())
}

fn card(found: &str, before: &str) -> Option<usize> {
    let digits = found.chars().rev().filter_map(|c| c.to_digit(10));
    let luhn: u32 = digits.enumerate().map(|(at, digit)| digit << (at % 2)).map(|n| n / 10 + n % 10).sum();
    (luhn.is_multiple_of(10) && !continues_number(before)).then_some(found.len())
}

fn iban(found: &str, _: &str) -> Option<usize> {
    const SHORTEST: usize = 15;
    let is_valid = |length: &usize| {
        let Some((head, account)) = found.get(..*length).and_then(|iban| iban.split_at_checked(4)) else {
            return false;
        };
        let values = account.chars().chain(head.chars()).filter_map(|c| c.to_digit(36));
        *length >= SHORTEST && values.fold(0, |rest, n| (rest * if n < 10 { 10 } else { 100 } + n) % 97) == 1
    };
    // The pattern also takes in a short word that follows, such as a currency.
    [Some(found.len()), found.rfind(' ')].into_iter().flatten().find(is_valid)
}

fn ssn(found: &str, before: &str) -> Option<usize> {
    let unissued = found.starts_with('9')
        || found.starts_with("666")
        || found.split('-').any(|group| group.bytes().all(|digit| digit == b'0'));
    (!unissued && !continues_number(before)).then_some(found.len())
}

fn phone(found: &str, before: &str) -> Option<usize> {
    let is_sum = found.starts_with('+') && before.ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_decimal = found.matches('.').count() == 1 && !found.contains([' ', '-']);
    (!is_sum && !is_decimal).then_some(found.len())
}

/// Whether digits after `before` are the rest of a fraction or of an identifier with dashes.
fn continues_number(before: &str) -> bool {
    matches!(before.as_bytes(), [.., last, b'.' | b'-'] if last.is_ascii_digit())
}
