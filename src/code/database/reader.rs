//! Reads a SQL statement word by word.

use super::token::Lexeme::{self, Quoted, Symbol, Text, Word};
use crate::paths::UNKNOWN;

/// The unread tokens of a statement.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [Lexeme<'a>]);

impl<'a> Reader<'a> {
    pub fn peek(self) -> &'a str {
        self.0.first().map_or("", Lexeme::word)
    }

    pub fn next_word(&mut self) -> &'a str {
        self.0.split_off_first().map_or("", Lexeme::word)
    }

    pub fn eat(&mut self, words: &[&str]) -> bool {
        words.contains(&self.peek()) && self.0.split_off_first().is_some()
    }

    pub fn has(self, words: &[&str]) -> bool {
        self.0.iter().any(|token| words.contains(&token.word()))
    }

    pub fn ends_or(self, words: &[&str]) -> bool {
        self.0.is_empty() || self.peek() == UNKNOWN || words.contains(&self.peek())
    }

    pub fn joins(self) -> bool {
        matches!(self.peek(), "join" | "inner" | "left" | "right" | "cross") && self.has(&["join"])
    }

    /// Moves to the first of `words`, or to the end, and returns what it passed.
    pub fn skip_to(&mut self, words: &[&str]) -> &'a [Lexeme<'a>] {
        let count = self.0.iter().take_while(|token| !words.contains(&token.word())).count();
        self.0.split_off(..count).unwrap_or_default()
    }

    /// Reads a name with its qualifiers: `public.users`, `'app'@'localhost'`, `#scratch`, `:table`.
    pub fn name(&mut self) -> Option<String> {
        let mut name = String::new();
        loop {
            match self.0.split_off_first()? {
                Word(part) => name.push_str(part),
                Quoted(part) | Text(part) => name.push_str(part),
                Symbol(prefix @ ('#' | ':')) => {
                    name.push(*prefix);
                    continue;
                }
                _ => return None,
            }
            let [Symbol(joint @ ('.' | '@' | '-')), rest @ ..] = self.0 else { return Some(name) };
            name.push(*joint);
            self.0 = rest;
        }
    }
}
