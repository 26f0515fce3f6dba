//! Regexes that come from a call, and so are paid for as they are compiled and run.
//!
//! The engine's time is linear in the text, but also in the pattern, whose repetitions are spelled out: `.{5000}` is
//! short, and takes thousands of steps a byte.

use regex::bytes::{Captures, Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::budget::{Budget, Cost};

/// About what one state takes of the limit on a compiled regex.
const BYTES_A_STATE: usize = 32;
/// Of a literal's states, few can be live at once.
const LITERAL_BYTES_A_STEP: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct RegexFlags {
    pub unicode: bool,
    pub ignores_case: bool,
    pub multi_line: bool,
}

#[derive(Clone, Debug)]
pub struct PricedRegex {
    regex: Regex,
    /// The most for one byte of text.
    steps: usize,
    /// How far past its start a match can reach.
    reach: usize,
}

impl PricedRegex {
    /// `None` if it is not valid, compiles to more than `most_bytes`, or is past the budget.
    pub fn new(source: &str, flags: RegexFlags, most_bytes: usize, budget: &Budget) -> Option<Self> {
        (budget.pay(Cost::Regex, 1) && budget.pay(Cost::RegexPart, source.len())).then_some(())?;
        let tree = ParserBuilder::new().unicode(flags.unicode).utf8(false).build().parse(source).ok()?;
        let states = weigh(&tree, &states_in).min(most_bytes / BYTES_A_STATE);
        budget.pay(Cost::RegexPart, states).then_some(())?;
        let mut builder = RegexBuilder::new(source);
        builder.unicode(flags.unicode).case_insensitive(flags.ignores_case).multi_line(flags.multi_line);
        // A list of plain words is searched for in one pass, however long it is.
        let steps = if tree.properties().is_alternation_literal() { 1 } else { weigh(&tree, &steps_in) };
        let reach = tree.properties().maximum_len().unwrap_or(usize::MAX);
        Some(Self { regex: builder.size_limit(most_bytes).build().ok()?, steps, reach })
    }

    /// The regex, once one search through this many bytes has been paid for.
    pub fn for_search(&self, bytes: usize, budget: &Budget) -> Option<&Regex> {
        budget.pay(Cost::MatchStep, self.steps.saturating_mul(bytes + 1)).then_some(&self.regex)
    }

    /// The same for the names and files that a search of the disk meets, which has the larger share of the budget.
    pub fn for_disk_search(&self, bytes: usize, budget: &Budget) -> Option<&Regex> {
        budget.spend_on_matching(self.steps.saturating_mul(bytes + 1)).then_some(&self.regex)
    }

    pub fn is_match(&self, text: &str, budget: &Budget) -> bool {
        self.for_search(text.len(), budget).is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    /// Each match. To find one, the engine may look as far as any could reach, and then starts again from its end.
    pub fn all<'t>(&self, text: &'t str, budget: &Budget) -> impl Iterator<Item = Captures<'t>> {
        let found = self.for_search(text.len(), budget).map(|regex| regex.captures_iter(text.as_bytes()));
        found.into_iter().flatten().take_while(move |groups| {
            let left = text.len() - groups.get_match().end();
            self.for_search(left.min(self.reach), budget).is_some() && budget.pay(Cost::Word, 1)
        })
    }

    /// Replaces the first `most` matches. In `template`, `${1}` is a group.
    pub fn replace(&self, text: &str, template: &str, most: usize, budget: &Budget) -> String {
        let (mut replaced, mut copied) = (Vec::new(), 0);
        let uses = template.matches('$').count();
        for groups in self.all(text, budget).take(most) {
            let whole = groups.get_match().range();
            if !budget.pay(Cost::CopiedByte, template.len() + uses * whole.len()) {
                break;
            }
            replaced.extend(text.as_bytes().get(copied..whole.start).unwrap_or_default());
            groups.expand(template.as_bytes(), &mut replaced);
            copied = whole.end;
        }
        replaced.extend(text.as_bytes().get(copied..).unwrap_or_default());
        String::from_utf8_lossy(&replaced).into_owned()
    }

    /// The name of each group, if it has one. The whole match is the first.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.regex.capture_names()
    }
}

/// Adds up the leaves, each as often as it is repeated. The parser has limited the depth.
fn weigh(tree: &Hir, leaf: &impl Fn(&HirKind) -> usize) -> usize {
    match tree.kind() {
        HirKind::Repetition(repetition) => {
            weigh(&repetition.sub, leaf).saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize)
        }
        HirKind::Capture(capture) => weigh(&capture.sub, leaf).saturating_add(1),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(|part| weigh(part, leaf)).fold(0, usize::saturating_add)
        }
        other => leaf(other),
    }
}

fn states_in(leaf: &HirKind) -> usize {
    match leaf {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        _ => 1,
    }
}

fn steps_in(leaf: &HirKind) -> usize {
    if let HirKind::Literal(literal) = leaf { literal.0.len().div_ceil(LITERAL_BYTES_A_STEP) } else { 1 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::budget::Pace;

    /// Whether all the matches are found within the quick budget.
    fn is_quick(source: &str, text: &str) -> bool {
        let budget = Budget::new(Pace::Quick);
        let regex = PricedRegex::new(source, RegexFlags::default(), 1 << 20, &budget);
        regex.iter().flat_map(|regex| regex.all(text, &budget)).for_each(drop);
        !budget.is_spent()
    }

    #[test]
    fn the_price_follows_the_worst_that_the_engine_could_do() {
        let text = "a".repeat(2000);
        assert!(is_quick("^[A-Z_]+=.*", &text) && is_quick("a", &text));
        // Many states a byte, a look at the rest of the text for each match, and many states to compile.
        assert!(!is_quick("a.{500}b", &text) && !is_quick(".*b|a", &text) && !is_quick("(.{100}){100}", ""));
    }
}
