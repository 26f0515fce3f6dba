//! Shell patterns: `*`, `?`, `[…]` and bash's `@(a|b)` family.
//!
//! A pattern is mostly matched once, against a few names, so it is interpreted: compiling it to a regex would cost
//! more than the whole decision. Matching follows a set of positions and never backtracks.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::str::Chars;

use super::HOLE;
use crate::support::budget::{Budget, Cost};

const MAX_GROUP_NESTING: usize = 2;
const MAX_RANGES: usize = 256;
/// No everyday pattern takes more steps on a path. Any further ones are paid from the smaller share of the budget.
const USUAL_STEPS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    tokens: Vec<Piece>,
    ignores_case: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(char),
    One,
    Any,
    Class { negated: bool, ranges: Vec<(char, char)> },
    Group { operator: char, choices: Vec<Vec<Piece>> },
}

/// Ascending byte offsets into the text being matched.
type Positions = Vec<usize>;

impl Pattern {
    /// A backslash makes the next character literal, and a [`HOLE`] matches anything.
    pub fn new(source: &str) -> Self {
        Self { tokens: tokens(&mut source.chars().peekable(), 0), ignores_case: false }
    }

    pub fn ignoring_case(source: &str) -> Self {
        Self::new(&source.to_lowercase()).in_any_case()
    }

    /// For a pattern whose source is in lower case.
    pub(super) fn in_any_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// Whether `source` can match anything but itself.
    pub fn is_magic(source: &str) -> bool {
        let magic = |token: &Piece| !matches!(token, Piece::Literal(_));
        source.contains(['*', '?', '[', '(']) && Self::new(&source.replace(HOLE, "_")).tokens.iter().any(magic)
    }

    /// `{a,b}` is how tools and libraries spell `@(a|b)`.
    pub fn with_groups_for_braces(glob: &str) -> String {
        if glob.contains('{') { glob.replace('{', "@(").replace(',', "|").replace('}', ")") } else { glob.to_owned() }
    }

    /// A pattern's source that matches just `text`.
    pub fn escape(text: &str) -> String {
        text.chars().flat_map(|next| "\\*?[]()|".contains(next).then_some('\\').into_iter().chain([next])).collect()
    }

    pub fn unescape(source: &str) -> String {
        let mut chars = source.chars();
        std::iter::from_fn(|| chars.next().map(|next| if next == '\\' { chars.next().unwrap_or(next) } else { next }))
            .collect()
    }

    /// For a pattern of hookwall's or of the policy's. The time grows with the pattern times the text, or faster.
    pub fn matches(&self, text: &str) -> bool {
        self.matches_whole(text, None)
    }

    /// For a pattern that comes from a call.
    pub fn matches_within(&self, text: &str, budget: &Budget) -> bool {
        self.matches_whole(text, Some(budget))
    }

    /// The lengths of the starts of `text` that match, shortest first.
    pub fn prefix_lengths(&self, text: &str, budget: &Budget) -> Vec<usize> {
        Matching::ends(&self.tokens, text, Some(budget))
    }

    fn matches_whole(&self, text: &str, budget: Option<&Budget>) -> bool {
        let lowered = self.ignores_case.then(|| text.to_lowercase());
        let text = lowered.as_deref().unwrap_or(text);
        let wrong_end = matches!(self.tokens.last(), Some(&Piece::Literal(last)) if !text.ends_with(last));
        !wrong_end && Matching::ends(&self.tokens, text, budget).last() == Some(&text.len())
    }
}

fn tokens(chars: &mut Peekable<Chars<'_>>, depth: usize) -> Vec<Piece> {
    // After a `[` that nothing near has closed, no other is tried for a while: each would look as far ahead.
    let (mut tokens, mut next_class) = (Vec::new(), 0);
    while let Some(next) = chars.next_if(|next| depth == 0 || !matches!(next, '|' | ')')) {
        tokens.push(match next {
            '?' | '*' | '+' | '@' | '!' if chars.next_if_eq(&'(').is_some() => group(chars, next, depth),
            '*' | HOLE if tokens.last() == Some(&Piece::Any) => continue,
            '*' | HOLE => Piece::Any,
            '?' => Piece::One,
            '[' if tokens.len() >= next_class => class(chars).unwrap_or_else(|| {
                next_class = tokens.len() + MAX_RANGES / 2;
                Piece::Literal('[')
            }),
            '\\' => Piece::Literal(chars.next().unwrap_or('\\')),
            other => Piece::Literal(other),
        });
    }
    tokens
}

fn group(chars: &mut Peekable<Chars<'_>>, operator: char, depth: usize) -> Piece {
    if depth == MAX_GROUP_NESTING {
        // Each level multiplies the time, so a deeper group is taken to match anything.
        chars.find(|&next| next == ')');
        return Piece::Any;
    }
    let mut choices = vec![tokens(chars, depth + 1)];
    while chars.next() == Some('|') {
        choices.push(tokens(chars, depth + 1));
    }
    Piece::Group { operator, choices }
}

/// The class after a `[`; `None`, with nothing read, if it is never closed.
fn class(chars: &mut Peekable<Chars<'_>>) -> Option<Piece> {
    let mut ahead = chars.clone();
    let negated = ahead.next_if(|next| matches!(next, '!' | '^')).is_some();
    let mut ranges = Vec::new();
    while ranges.len() < MAX_RANGES {
        let low = match ahead.next()? {
            ']' if !ranges.is_empty() => {
                *chars = ahead;
                return Some(Piece::Class { negated, ranges });
            }
            '[' if ahead.next_if_eq(&':').is_some() => {
                let name: String = ahead.by_ref().take(8).take_while(|&next| next != ']').collect();
                ranges.extend(named_class(&name));
                continue;
            }
            '\\' => ahead.next()?,
            other => other,
        };
        let is_range = ahead.peek() == Some(&'-') && ahead.clone().nth(1) != Some(']');
        ranges.push((low, if is_range { ahead.nth(1)? } else { low }));
    }
    None
}

fn named_class(name: &str) -> &'static [(char, char)] {
    match name.trim_end_matches(':') {
        "digit" => &[('0', '9')],
        "lower" => &[('a', 'z')],
        "upper" => &[('A', 'Z')],
        "alpha" => &[('a', 'z'), ('A', 'Z')],
        "alnum" | "word" => &[('a', 'z'), ('A', 'Z'), ('0', '9')],
        "space" | "blank" => &[('\t', '\r'), (' ', ' ')],
        _ => &[('\0', char::MAX)],
    }
}

/// One pattern being tried on one text.
struct Matching<'a> {
    text: &'a str,
    budget: Option<&'a Budget>,
    steps: usize,
}

impl<'a> Matching<'a> {
    fn ends(tokens: &[Piece], text: &'a str, budget: Option<&'a Budget>) -> Positions {
        let mut matching = Self { text, budget, steps: 0 };
        let ends = matching.advance(tokens, vec![0]);
        budget.map(|budget| budget.spend_on_matching(matching.steps.min(USUAL_STEPS)));
        ends
    }

    /// Says whether work may go on.
    fn count(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= USUAL_STEPS || self.budget.is_none_or(|budget| budget.pay(Cost::MatchStep, steps))
    }

    fn advance(&mut self, tokens: &[Piece], mut positions: Positions) -> Positions {
        let text = self.text;
        for token in tokens {
            let Some(&first) = positions.first() else { break };
            if !self.count(token.steps(positions.len(), text.len() - first)) {
                return Vec::new();
            }
            match token {
                Piece::Any => positions = boundaries(text, first).collect(),
                Piece::Group { operator: '!', choices } => positions = self.past_none(choices, &positions),
                Piece::Group { operator, choices } => positions = self.past_some(*operator, choices, positions),
                _ => positions.retain_mut(|at| {
                    let next = text.get(*at..).and_then(|rest| rest.chars().next()).filter(|&next| token.accepts(next));
                    next.map(|next| *at += next.len_utf8()).is_some()
                }),
            }
        }
        positions
    }

    /// Where any one of the choices can end.
    fn past_one(&mut self, choices: &[Vec<Piece>], starts: &[usize]) -> BTreeSet<usize> {
        // Making and merging the sets takes several times as long as a plain step.
        const STEPS_A_POSITION: usize = 4;
        let mut ends = BTreeSet::new();
        for choice in choices {
            let reached = self.advance(choice, starts.to_vec());
            if !self.count(STEPS_A_POSITION * (starts.len() + reached.len())) {
                return BTreeSet::new();
            }
            ends.extend(reached);
        }
        ends
    }

    fn past_none(&mut self, choices: &[Vec<Piece>], starts: &[usize]) -> Positions {
        let mut ends = BTreeSet::new();
        for &start in starts {
            let excluded = self.past_one(choices, &[start]);
            if !self.count(self.text.len() - start) {
                return Vec::new();
            }
            ends.extend(boundaries(self.text, start).filter(|end| !excluded.contains(end)));
        }
        ends.into_iter().collect()
    }

    fn past_some(&mut self, operator: char, choices: &[Vec<Piece>], starts: Positions) -> Positions {
        let mut reached = self.past_one(choices, &starts);
        let mut ends = BTreeSet::from_iter(starts.into_iter().filter(|_| matches!(operator, '?' | '*')));
        loop {
            let new: Positions = reached.into_iter().filter(|&end| ends.insert(end)).collect();
            if new.is_empty() || !matches!(operator, '*' | '+') {
                return ends.into_iter().collect();
            }
            reached = self.past_one(choices, &new);
        }
    }
}

fn boundaries(text: &str, from: usize) -> impl Iterator<Item = usize> {
    (from..=text.len()).filter(|&at| text.is_char_boundary(at))
}

impl Piece {
    /// What trying it at this many positions takes, with this many bytes left.
    fn steps(&self, positions: usize, bytes_left: usize) -> usize {
        match self {
            Self::Any => bytes_left,
            Self::Class { ranges, .. } => positions * ranges.len().div_ceil(8),
            _ => positions,
        }
    }

    fn accepts(&self, next: char) -> bool {
        match self {
            Self::Literal(wanted) => next == *wanted,
            Self::Class { negated, ranges } => {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&next)) != *negated
            }
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_bash() {
        let cases = [
            (".e*", ".env", ".git"),
            ("*.t?", "é.ts", "a.tsx"),
            (".[a-f]nv", ".env", ".gnv"),
            ("[!.]*", "a", ".a"),
            ("[]a]", "]", "b"),
            ("[[:digit:]]x", "1x", "ax"),
            ("a[", "a[", "a"),
            (r"\*", "*", "a"),
            ("*.@(js|ts)", "a.ts", "a.rs"),
            ("!(keep|*.md)", "src", "a.md"),
            ("+(ab)c", "ababc", "c"),
            ("a?(b)", "a", "abb"),
        ];
        for (source, hit, miss) in cases {
            let pattern = Pattern::new(source);
            assert!(pattern.matches(hit) && !pattern.matches(miss), "{source}");
        }
    }

    #[test]
    fn a_pattern_from_a_call_stops_where_the_budget_does() {
        for source in ["*a".repeat(5000), "!(!(a)!(b))".into(), "*(*(a)*(a))".into(), "*@(||||||||)".repeat(500)] {
            let budget = Budget::new(crate::support::budget::Pace::Quick);
            Pattern::new(&source).matches_within(&"a".repeat(10_000), &budget);
            assert!(budget.is_spent(), "{source}");
        }
    }
}
