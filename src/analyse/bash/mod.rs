//! bash and zsh to effects.

mod arithmetic;
mod assignments;
pub mod builtins;
mod conditions;
mod expansion;
mod flow;
mod loops;
mod redirects;
mod simple;
mod unset;

use super::scripts;
use super::state::Exit;
use super::walker::Walker;
use crate::shell;
use crate::support::budget::Cost;
use flow::Sequence;

pub fn run(walker: &mut Walker<'_>, text: &str) -> Exit {
    walker.needs_last_argument |= text.contains("$_") || text.contains("${_");
    let mut sequence = Sequence::new(walker);
    // What follows the `exit` of a self-extracting archive is not text at all.
    sequence.skips_unreached |= text.contains(char::REPLACEMENT_CHARACTER);
    for (part, pieces) in shell::parse_in_parts(text, walker.shell) {
        let is_paid = walker.pay(Cost::Word, pieces);
        if !sequence.walk(walker, &part.list) {
            break;
        }
        scripts::note_error(walker, part.error.as_ref());
        if !is_paid {
            break;
        }
    }
    sequence.end()
}
