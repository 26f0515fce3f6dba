//! `test`, `[` and `[[`. Comparisons of known text are decided.

use super::unset;
use crate::analyse::files;
use crate::analyse::state::Exit;
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::paths::{Kind, Pattern};
use crate::support::budget::Budget;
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
                all = walker.both(all, next);
            }
            any = walker.any(any, all);
        }
        any
    };
    words.iter().for_each(|word| unset::note_checked(walker, word));
    exit
}

fn single(walker: &mut Walker<'_>, words: &[Text]) -> Exit {
    let negations = words.iter().take_while(|word| word.known == "!").count();
    let exit = match words.get(negations..).unwrap_or_default() {
        [operator, path] if lists("-e -s -r", operator) => files::exists(walker, path),
        [operator, path] if &**operator == "-f" => files::exists_unless(walker, path, Some(Kind::Folder)),
        [operator, path] if &**operator == "-d" => files::exists_unless(walker, path, Some(Kind::File)),
        words if words.iter().all(Text::is_known) => {
            Exit::of(decide(&words.iter().map(|word| &**word).collect::<Vec<_>>(), &walker.trace.disk.budget))
        }
        words => {
            let emptied: Option<Vec<_>> = words.iter().map(|word| unset::emptied(walker, word)).collect();
            let likely = emptied.and_then(|words| {
                decide(&words.iter().map(String::as_str).collect::<Vec<_>>(), &walker.trace.disk.budget)
            });
            likely.map_or(Exit::EITHER, Exit::likely)
        }
    };
    if negations % 2 == 1 { exit.negated() } else { exit }
}

fn decide(words: &[&str], budget: &Budget) -> Option<bool> {
    match *words {
        [text] | ["-n", text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        [left, operator @ ("=" | "==" | "!="), right] => {
            // Whether the right side was quoted is lost by now, so it must come to the same either way.
            let is_equal = left == right;
            let as_pattern = || {
                left.len() + right.len() < MAX_SUBJECT_BYTES
                    && Pattern::new(right).matches_within(left, budget) == is_equal
            };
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
