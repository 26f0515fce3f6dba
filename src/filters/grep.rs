//! The lines, or the parts of lines, that a search prints.

use super::matcher::LineRegex;
use super::{VEIL, add, lines};
use crate::paths::{Printing, Search};
use crate::support::budget::{Budget, Cost};

/// The group that holds what `-o` prints, where the pattern also looks around that.
const SHOWN: &str = "shown";

#[derive(Debug)]
pub struct Grep {
    matcher: LineRegex,
    inverted: bool,
    printing: Printing,
}

impl Grep {
    pub fn new(search: &Search, budget: &Budget) -> Option<Self> {
        let printing = search.printing.clone().filter(|_| !search.multiline)?;
        let mut source = without_lookarounds(&search.source()?);
        if printing.whole_lines {
            source = format!("^(?:{source})$");
        } else if search.whole_words {
            source = format!(r"\b{{start-half}}(?:{source})\b{{end-half}}");
        }
        Some(Self {
            matcher: LineRegex::new(&source, search.ignores_case, budget)?,
            inverted: search.inverted,
            printing,
        })
    }

    /// Whether it depends on the letters behind the veils which lines match.
    pub fn guesses(&self, text: &str, budget: &Budget) -> bool {
        let depends = |line: &str| {
            let matches_with = |letter| self.matcher.is_match(&line.replace(VEIL, letter), budget);
            self.matcher.is_match(line, budget) && !["a", "z", "A", "Z", "0", "9"].into_iter().all(matches_with)
        };
        lines(text).filter(|line| line.contains(VEIL)).any(depends)
    }

    /// `label` is the file's name.
    pub fn run(&self, text: &str, label: &str, budget: &Budget) -> Option<String> {
        let Printing { before, after, most, labels, numbers, only_matches, .. } = self.printing;
        let all: Vec<_> = lines(text).collect();
        let is_selected = |(_, line): &(usize, &&str)| self.matcher.is_match(line, budget) != self.inverted;
        let selected = all.iter().enumerate().filter(is_selected).map(|(index, _)| index);
        let selected: Vec<_> = selected.take(most.unwrap_or(usize::MAX)).collect();
        let (mut printed, mut next) = (String::new(), 0);
        for &found in &selected {
            let first = found.saturating_sub(before).max(next);
            if first > next && !printed.is_empty() && (before, after) != (0, 0) {
                printed.push_str("--\n");
            }
            next = found.saturating_add(after).saturating_add(1).min(all.len());
            for (index, line) in (first..).zip(all.get(first..next)?) {
                let mark = if selected.binary_search(&index).is_ok() { ':' } else { '-' };
                let mut start = if labels { format!("{label}{mark}") } else { String::new() };
                start.extend(numbers.then(|| format!("{}{mark}", index + 1)));
                for part in if only_matches { self.matches(line, budget)? } else { vec![*line] } {
                    let replace = |replacement: &String| self.matcher.replace(part, replacement, 1..usize::MAX, budget);
                    let part = self.printing.replacement.as_ref().map_or(Some((part.to_owned(), 0)), replace)?.0;
                    budget.pay(Cost::Word, 1).then_some(())?;
                    add(&mut printed, &format!("{start}{part}\n"), budget)?;
                }
            }
        }
        Some(printed)
    }

    fn matches<'t>(&self, line: &'t str, budget: &Budget) -> Option<Vec<&'t str>> {
        let spans = self.matcher.captures(line, budget).filter_map(|groups| groups.name(SHOWN).or(groups.get(0)));
        spans.filter(|span| !span.is_empty()).map(|span| line.get(span.range())).collect()
    }
}

/// Perl's `\K`, a leading `(?<=…)` and a closing `(?=…)` only say which part of the match is printed.
fn without_lookarounds(source: &str) -> String {
    let behind = source.split_once(r"\K").or_else(|| source.strip_prefix("(?<=")?.split_once(')'));
    let (before, rest) = behind.unwrap_or(("", source));
    let (shown, after) = rest.strip_suffix(')').and_then(|rest| rest.rsplit_once("(?=")).unwrap_or((rest, ""));
    if shown == source { source.to_owned() } else { format!("(?:{before})(?<{SHOWN}>{shown})(?:{after})") }
}
