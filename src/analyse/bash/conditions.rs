//! `test`, `[` and `[[`. Comparisons of known text are decided. A test of a file is left open, and its branch learns
//! what it found.

use super::unset;
use crate::analyse::state::{Binding, Changes, Exit, Key};
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::paths::{Follow, Kind, Pattern};
use crate::programs::Shell;
use crate::support::names::lists;

/// Patterns are tried on values up to this long.
pub const MAX_SUBJECT_BYTES: usize = 4096;

pub fn test(walker: &mut Walker<'_>, words: &[Text]) -> Exit {
    // In three words, `-a` is an operand; with brackets, the cuts below would be the wrong ones.
    let exit = if words.len() <= 3 && !words.iter().any(|word| lists("&& ||", word)) {
        single(walker, words)
    } else if words.iter().any(|word| &**word == "(") {
        Exit::EITHER
    } else {
        let mut any = Exit::FAILURE;
        for alternative in words.split(|word| lists("|| -o", word)) {
            let mut all = Exit::SUCCESS;
            for part in alternative.split(|word| lists("&& -a", word)) {
                let next = single(walker, part);
                all = both(walker, all, next);
            }
            any = both(walker, any.negated(), all.negated()).negated();
        }
        any
    };
    words.iter().for_each(|word| unset::note_checked(walker, word));
    exit
}

pub fn both(walker: &Walker<'_>, first: Exit, second: Exit) -> Exit {
    let after_first = |then: Option<Changes>| Some(first.success.clone()?.into_iter().chain(then?).collect());
    let (success, failure) = (after_first(second.success), after_first(second.failure));
    Exit { success, failure: walker.scope.either(first.failure, failure) }
}

fn single(walker: &mut Walker<'_>, words: &[Text]) -> Exit {
    let negations = words.iter().take_while(|word| word.known == "!").count();
    let exit = match words.get(negations..).unwrap_or_default() {
        [operator, path] if lists("-e -f -d -s -r", operator) => {
            let cwd = walker.cwd();
            let target = walker.locate(&cwd, path, Follow::All);
            let learn = |fact: fn(String) -> Key| {
                Some(Changes::from([(fact(target.location.real.clone()), [Binding::Holds].into())]))
            };
            // What is there fails a test for another kind of thing.
            let fails_anyway = matches!((&**operator, target.location.kind), ("-d", Kind::File) | ("-f", Kind::Folder));
            let failure = if fails_anyway { Some(Changes::new()) } else { learn(Key::Missing) };
            let exit = Exit { success: learn(Key::Present), failure };
            walker.trace.list(target, path.span);
            exit
        }
        words if words.iter().all(Text::is_known) => {
            Exit::of(decide(&words.iter().map(|word| &**word).collect::<Vec<_>>()))
        }
        words => {
            let emptied: Option<Vec<_>> = words.iter().map(|word| unset::emptied(walker, word)).collect();
            let likely = emptied.and_then(|words| decide(&words.iter().map(String::as_str).collect::<Vec<_>>()));
            likely.map_or(Exit::EITHER, Exit::likely)
        }
    };
    if negations % 2 == 1 { exit.negated() } else { exit }
}

fn decide(words: &[&str]) -> Option<bool> {
    match *words {
        [text] | ["-n", text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        [left, operator @ ("=" | "==" | "!="), right] => {
            // Whether the right side was quoted is lost by now, so it must come to the same either way.
            let is_equal = left == right;
            let as_pattern =
                || left.len() + right.len() < MAX_SUBJECT_BYTES && Pattern::new(right).matches(left) == is_equal;
            (!Pattern::is_magic(right) || as_pattern()).then_some(is_equal == (operator != "!="))
        }
        [left, operator, right] => compare(left, operator, right),
        _ => None,
    }
}

/// Compares two whole numbers, by an operator of `test` or of arithmetic.
pub fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    let order = left.trim().parse::<i64>().ok()?.cmp(&right.trim().parse().ok()?);
    Some(match operator {
        "-eq" => order.is_eq(),
        "-ne" => order.is_ne(),
        "-lt" => order.is_lt(),
        "-le" => order.is_le(),
        "-gt" => order.is_gt(),
        "-ge" => order.is_ge(),
        _ => return None,
    })
}
