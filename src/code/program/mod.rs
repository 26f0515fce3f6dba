//! What an inline program does.
//!
//! [`token`] reduces five languages to one tree of tokens. The [`Scanner`] then runs through that tree, from top
//! to bottom, as though every branch were taken and every function called. It works out what it can of each
//! [`Value`], and looks each call up in [`library`].

mod binding;
mod block;
mod call;
mod condition;
mod effect;
mod expression;
mod function;
mod helpers;
mod library;
mod literal;
mod role;
#[cfg(test)]
mod tests;
pub(super) mod token;
mod value;

use rustc_hash::FxHashMap;

use super::{HOLE, Provenance, Step};
use block::Shadowed;
use helpers::Calls;
use value::Value;

/// A language that can be given inline on a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Python 2 or 3.
    Python,
    /// JavaScript or TypeScript, on Node, Bun or Deno.
    JavaScript,
    /// Ruby.
    Ruby,
    /// Perl 5.
    Perl,
    /// PHP.
    Php,
}

/// How deep brackets, and the evaluation that follows them, may nest.
const MAX_DEPTH: usize = 64;

/// Through how many of a program's own functions an argument is followed. Each takes one more pass.
const MAX_CALL_DEPTH: usize = 3;
/// What all passes together may copy, beyond a share for each byte of the source.
const SPARE_BYTES: usize = 8 << 20;

/// Lists what `source` does, in order, when run with `arguments` after it on the command line.
pub fn actions(language: Language, source: &str, arguments: &[&str]) -> Vec<Step> {
    let mut scanner = Scanner::over(language, source, arguments, Calls::default(), SPARE_BYTES);
    // The first pass finds the functions, and so misses the calls that come before them.
    let passes = if scanner.calls.is_empty() { 0 } else { 1 + MAX_CALL_DEPTH.min(scanner.calls.len()) };
    for _ in 0..passes {
        scanner = Scanner::over(language, source, arguments, scanner.calls, scanner.budget.min(SPARE_BYTES));
    }
    if scanner.opens_socket && scanner.starts_bare_shell {
        scanner.actions.push(Step::SocketShell);
    }
    // One hole cannot be told from another, so a secret is sure to be printed only if all are.
    if scanner.printed_holes >= source.matches(HOLE).count().max(1) {
        scanner.actions.push(Step::PrintHoles);
    }
    if scanner.lost_track {
        scanner.actions.push(Step::Evaluate { origin: Provenance::Other });
    }
    scanner.actions
}

struct Scanner<'a> {
    language: Language,
    arguments: &'a [&'a str],
    calls: Calls,
    earlier_calls: Calls,
    shadowed: Vec<Shadowed>,
    /// The last one to be defined.
    class: Option<String>,
    /// Parameters aside there is one scope, and the latest assignment wins.
    variables: FxHashMap<String, Value>,
    /// Modules whose every name is in scope: `from os import *`.
    open_modules: Vec<String>,
    /// What the next callback or block will be given: an item of `files`, after `files.forEach`.
    callback_input: Value,
    actions: Vec<Step>,
    depth: usize,
    /// Bytes that may still be copied. `a = a + a` would otherwise grow without bound.
    budget: usize,
    /// A limit was hit, so `actions` may be incomplete.
    lost_track: bool,
    opens_socket: bool,
    starts_bare_shell: bool,
    printed_holes: usize,
    listings: usize,
}

impl<'a> Scanner<'a> {
    /// Makes one pass.
    fn over(language: Language, source: &str, arguments: &'a [&'a str], earlier_calls: Calls, spare: usize) -> Self {
        let mut scanner = Self {
            language,
            arguments,
            calls: Calls::default(),
            earlier_calls,
            shadowed: Vec::new(),
            class: None,
            variables: FxHashMap::default(),
            open_modules: Vec::new(),
            callback_input: Value::default(),
            actions: Vec::new(),
            depth: 0,
            budget: source.len().saturating_mul(32).saturating_add(spare),
            lost_track: false,
            opens_socket: false,
            starts_bare_shell: false,
            printed_holes: 0,
            listings: 0,
        };
        scanner.scan(source);
        scanner
    }

    fn scan(&mut self, source: &str) -> Value {
        let (tokens, complete) = token::tokenize(self.language, source, self.depth);
        self.lost_track |= !complete;
        self.statements(&tokens)
    }

    fn afford(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.budget;
        self.budget = self.budget.saturating_sub(bytes);
        self.lost_track |= !affordable;
        affordable
    }

    fn nested(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth >= MAX_DEPTH {
            self.lost_track = true;
            return Value::default();
        }
        self.depth += 1;
        let value = evaluate(self);
        self.depth -= 1;
        value
    }
}
