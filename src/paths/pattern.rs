//! Shell patterns: `*`, `?`, `[…]` and bash's `@(a|b)` family.
//!
//! A pattern is mostly matched once, against a few names, so it is interpreted: compiling it to a regex would cost
//! more than the whole decision. Matching follows a set of positions and never backtracks.

use std::iter::Peekable;
use std::str::Chars;

use super::HOLE;

const MAX_GROUP_NESTING: usize = 2;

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

    pub fn matches(&self, text: &str) -> bool {
        let lowered = self.ignores_case.then(|| text.to_lowercase());
        let text = lowered.as_deref().unwrap_or(text);
        let wrong_end = matches!(self.tokens.last(), Some(&Piece::Literal(last)) if !text.ends_with(last));
        !wrong_end && self.prefix_lengths(text).last() == Some(&text.len())
    }

    /// The lengths of the starts of `text` that match, shortest first.
    pub fn prefix_lengths(&self, text: &str) -> Vec<usize> {
        advance(&self.tokens, text, vec![0])
    }
}

fn tokens(chars: &mut Peekable<Chars<'_>>, depth: usize) -> Vec<Piece> {
    let mut tokens = Vec::new();
    while let Some(next) = chars.next_if(|next| depth == 0 || !matches!(next, '|' | ')')) {
        tokens.push(match next {
            '?' | '*' | '+' | '@' | '!' if chars.next_if_eq(&'(').is_some() => group(chars, next, depth),
            '*' | HOLE if tokens.last() == Some(&Piece::Any) => continue,
            '*' | HOLE => Piece::Any,
            '?' => Piece::One,
            '[' => class(chars).unwrap_or(Piece::Literal('[')),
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
    const MAX_RANGES: usize = 256;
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

fn advance(tokens: &[Piece], text: &str, mut positions: Positions) -> Positions {
    for token in tokens {
        let Some(&first) = positions.first() else { break };
        match token {
            Piece::Any => positions = boundaries(text, first).collect(),
            Piece::Group { operator, choices } => positions = advance_group(*operator, choices, text, positions),
            _ => positions.retain_mut(|at| {
                let next = text.get(*at..).and_then(|rest| rest.chars().next()).filter(|&next| token.accepts(next));
                next.map(|next| *at += next.len_utf8()).is_some()
            }),
        }
    }
    positions
}

fn advance_group(operator: char, choices: &[Vec<Piece>], text: &str, starts: Positions) -> Positions {
    let once =
        |starts: &[usize]| choices.iter().flat_map(|choice| advance(choice, text, starts.to_vec())).collect::<Vec<_>>();
    let mut ends = std::collections::BTreeSet::new();
    if operator == '!' {
        for &start in &starts {
            let excluded = once(&[start]);
            ends.extend(boundaries(text, start).filter(|end| !excluded.contains(end)));
        }
        return ends.into_iter().collect();
    }
    let mut reached = once(&starts);
    if matches!(operator, '?' | '*') {
        ends.extend(starts);
    }
    while !reached.is_empty() {
        reached.retain(|&end| ends.insert(end));
        reached.sort_unstable();
        reached = if matches!(operator, '*' | '+') { once(&reached) } else { Vec::new() };
    }
    ends.into_iter().collect()
}

fn boundaries(text: &str, from: usize) -> impl Iterator<Item = usize> {
    (from..=text.len()).filter(|&at| text.is_char_boundary(at))
}

impl Piece {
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
}
