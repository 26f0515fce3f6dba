//! `for`, `while` and `until`.

use super::builtins::OPTIONS_LEFT;
use super::{arithmetic, expansion, flow};
use crate::analyse::state::{Binding, Exit, Jump, Key, VAST};
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::shell::{List, Part, Span, Word};

/// How often a loop is walked for what one pass leaves to the next, if each leaves something new.
const MAX_PASSES: usize = 4;
/// The same inside another loop, where passes multiply, and in an established script, which may have hundreds of loops.
const FEW_PASSES: usize = 2;

/// Walks a loop once for each line that it reads or argument that it takes; any other a few times.
pub fn repeat(
    walker: &mut Walker<'_>,
    body: &List,
    span: Span,
    mut condition: impl FnMut(&mut Walker<'_>) -> Exit,
) -> Exit {
    let most_passes = if walker.landings.is_in_loop() || walker.is_established() { FEW_PASSES } else { MAX_PASSES };
    walker.landing(Jump::Break, |walker| {
        for passes in 1.. {
            let (before, mark, churn) = (input_left(walker), walker.scope.mark(), walker.churn);
            let tested = condition(walker);
            let is_endless = tested.failure.as_ref().is_none_or(|way_out| way_out.contains_key(&Key::Unlikely));
            let ran = walker.branch(tested.success, |walker| pass(walker, body));
            let exit = walker.either(ran, Exit { success: tested.failure, failure: None });
            walker.settle(exit);
            let left = input_left(walker);
            let has_read = left < before;
            // A condition that holds now may be one that the body changes.
            let goes_on = if has_read { left > 0 } else { passes < most_passes && walker.scope.differs_since(mark) };
            if !goes_on && !has_read && is_endless && walker.churn.runs_away_since(churn) {
                walker.note_runaway(span);
            }
            if !goes_on || walker.is_spent() {
                break;
            }
        }
        Exit::EITHER
    })
}

fn pass(walker: &mut Walker<'_>, body: &List) -> Exit {
    walker.landing(Jump::Continue, |walker| flow::list(walker, body))
}

/// A measure of the input and the arguments that a loop has yet to work through.
fn input_left(walker: &Walker<'_>) -> usize {
    let size = |binding: &Binding| match binding {
        Binding::Values { values, .. } => values.iter().map(|value| 1 + value.len()).sum(),
        _ => 0,
    };
    let longest = |name: &str| walker.scope.get(&Key::Variable(name.to_owned()))?.iter().map(size).max();
    walker.streams.unread() + longest(OPTIONS_LEFT).or_else(|| longest("@")).unwrap_or(0)
}

/// `for ((start; condition; step))`
pub fn count(walker: &mut Walker<'_>, header: &[Part], body: &List, span: Span) -> Exit {
    repeat(walker, body, span, |walker| {
        let header = expansion::joined(walker, header, span);
        arithmetic::evaluate(walker, &header);
        match header.split(';').nth(1).unwrap_or_default().trim() {
            "" => Exit::SUCCESS,
            condition if condition.rsplit(['<', '=']).next().is_some_and(|bound| is_vast(bound.trim())) => {
                Exit::likely(true)
            }
            _ => Exit::EITHER,
        }
    })
}

/// `for name in words`, or over the arguments if there are no words.
pub fn for_each(walker: &mut Walker<'_>, name: &str, words: Option<&[Word]>, body: &List, span: Span) -> Exit {
    let first_effect = walker.trace.effects.len();
    let items: Vec<_> = match words {
        Some(words) => words.iter().flat_map(|word| expansion::arguments(walker, word)).collect(),
        None => variables::positional(walker),
    };
    if items.is_empty() && !walker.is_established() {
        walker.branch(None, |walker| flow::list(walker, body));
    }
    let mut runs = walker.trace.effects.iter().skip(first_effect).filter_map(|effect| effect.action.argv());
    let is_endless = words.into_iter().flatten().any(is_vast_range) || runs.any(is_vast_seq);
    let churn = walker.churn;
    walker.landing(Jump::Break, |walker| {
        for item in items {
            variables::set(walker, name, item);
            let exit = pass(walker, body);
            walker.settle(exit);
        }
        if is_endless && walker.churn.runs_away_since(churn) {
            walker.note_runaway(span);
        }
        Exit::EITHER
    })
}

fn is_vast(bound: &str) -> bool {
    bound.trim_end_matches('}').parse().is_ok_and(|bound: u64| bound >= VAST)
}

/// `{1..99999}`
fn is_vast_range(word: &Word) -> bool {
    let range = word.bare().and_then(|bare| bare.strip_prefix('{')?.split_once(".."));
    range.is_some_and(|(from, to)| !is_vast(from) && is_vast(to))
}

/// `seq 99999`
fn is_vast_seq(argv: &[String]) -> bool {
    let [program, earlier @ .., last] = argv else { return false };
    program == "seq" && is_vast(last) && !earlier.iter().any(|from| is_vast(from))
}
