//! Patterns for the forms of a command, such as `volume rm|prune` or `... delete* !--soft`.
//!
//! | Term | Matches |
//! | --- | --- |
//! | `a\|b` | the next operand, in any case; a `*` in a choice stands for any text |
//! | `...` | any number of operands |
//! | `$` | the end of the operands |
//! | `-a\|--all` | that option, anywhere |
//! | `--to=a\|b` | that option with such a value |
//! | `!--flag` | that option's absence |

use super::options::Arguments;
use super::table::{Program, program};
use crate::model::text::Text;

/// Operands past this many are not verbs.
const MAX_VERB_DEPTH: usize = 12;

pub fn matches(pattern: &str, arguments: &Arguments) -> bool {
    end_of(pattern, arguments).is_some()
}

/// The index of the first operand after those that the pattern matches, if it does.
pub fn end_of(pattern: &str, arguments: &Arguments) -> Option<usize> {
    let is_option = |term: &&str| term.starts_with(['-', '!']);
    let terms = pattern.split_ascii_whitespace();
    let end = end_of_operands(terms.clone().filter(|term| !is_option(term)), arguments, 0)?;
    let holds = |term: &str| match term.strip_prefix('!') {
        Some(absent) => !matches_option(absent, arguments),
        None => matches_option(term, arguments),
    };
    terms.filter(is_option).all(holds).then_some(end)
}

/// Whether a command that was run has the form of a user's pattern, whose first word is the program.
/// `strictly` is for a pattern that allows something: no operand is then taken for an unknown option's value.
pub fn matches_command(pattern: &str, argv: &[String], strictly: bool) -> bool {
    const UNLISTED: Program = program("");
    let (wanted, form) = pattern.trim().split_once(' ').unwrap_or((pattern.trim(), ""));
    let Some((command, words)) = argv.split_first() else { return false };
    let name = crate::programs::name_of(command);
    wanted.split('|').any(|wanted| fits(crate::paths::file_name(wanted), &name)) && {
        let options = crate::programs::lookup(&name).map_or(UNLISTED, |listed| {
            UNLISTED.switches(listed.switches).values(listed.values).options(listed.options)
        });
        let mut arguments =
            Arguments::parse(&options, &words.iter().map(|word| Text::from(word.as_str())).collect::<Vec<_>>());
        arguments.flags.iter_mut().filter(|_| strictly).for_each(|flag| flag.role = Some(super::table::Data));
        // A user writes `-rf` for both flags.
        let unbundle = |term: &str| match term.strip_prefix('-') {
            Some(letters) if letters.len() > 1 && letters.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                letters.chars().map(|letter| format!("-{letter} ")).collect()
            }
            _ => format!("{term} "),
        };
        matches(&form.split_ascii_whitespace().map(unbundle).collect::<String>(), &arguments)
    }
}

fn end_of_operands<'p>(
    mut terms: impl Iterator<Item = &'p str> + Clone,
    arguments: &Arguments,
    at: usize,
) -> Option<usize> {
    let unconsumed = terms.clone();
    let Some(term) = terms.next() else { return Some(at) };
    let operand = arguments.operands.get(at);
    let here = match (term, operand) {
        ("...", _) => end_of_operands(terms, arguments, at),
        ("$", None) => Some(at),
        (_, Some(operand)) if term != "$" && fits_any(term, operand) => end_of_operands(terms, arguments, at + 1),
        _ => None,
    };
    let may_skip =
        || operand.is_some() && at < MAX_VERB_DEPTH && (term == "..." || arguments.flag_before(at).is_some());
    here.or_else(|| may_skip().then(|| end_of_operands(unconsumed, arguments, at + 1)).flatten())
}

fn matches_option(term: &str, arguments: &Arguments) -> bool {
    let (names, wanted) = term.split_once('=').map_or((term, None), |(names, wanted)| (names, Some(wanted)));
    names.split('|').any(|name| match wanted {
        None => arguments.has(name),
        Some(wanted) => {
            arguments.named(name).any(|flag| fits_any(wanted, arguments.value_or_next(flag).map_or("", |value| value)))
        }
    })
}

pub fn fits_any(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| fits(choice, word))
}

fn fits(choice: &str, word: &str) -> bool {
    let Some((start, rest)) = choice.split_once('*') else { return choice.eq_ignore_ascii_case(word) };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let is = |part: &[u8], wanted: &str| part.eq_ignore_ascii_case(wanted.as_bytes());
    let Some((_, after)) = word.as_bytes().split_at_checked(start.len()).filter(|(head, _)| is(head, start)) else {
        return false;
    };
    let cut = after.len().checked_sub(end.len()).and_then(|at| after.split_at_checked(at));
    let Some((mut between, _)) = cut.filter(|(_, tail)| is(tail, end)) else { return false };
    middle.split('*').filter(|piece| !piece.is_empty()).all(|piece| {
        let found = between.windows(piece.len()).position(|part| is(part, piece));
        between = found.and_then(|at| between.get(at + piece.len()..)).unwrap_or_default();
        found.is_some()
    })
}
