//! The arguments that a word has given so far, and which of their characters were quoted.

use std::ops::Range;

use crate::analyse::variables::BLANKS;
use crate::model::text::{Flow, Layout, Text, Wildcard};
use crate::paths::Pattern;
use crate::shell::Span;

/// How the result of an expansion is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Splitting {
    /// Split at blanks, and open to globs.
    Split,
    /// Open to globs but not split.
    Whole,
    Quoted,
}

#[derive(Default)]
pub struct ExpandedWord {
    pub text: Text,
    pub may_glob: bool,
    /// Where `text` has quoted characters that would otherwise be special in a glob.
    quoted: Vec<Range<usize>>,
    /// A field is there, even if empty, once it has had quotes.
    exists: bool,
}

impl ExpandedWord {
    pub fn pattern(&self) -> Text {
        let (mut pattern, mut at) = (String::new(), 0);
        for range in &self.quoted {
            pattern.push_str(self.text.get(at..range.start).unwrap_or_default());
            pattern.push_str(&Pattern::escape(self.text.get(range.clone()).unwrap_or_default()));
            at = range.end;
        }
        self.text.with(pattern + self.text.get(at..).unwrap_or_default())
    }

    fn push_str(&mut self, text: &str, mode: Splitting) {
        let special = text.contains(['*', '?', '[', '(', '\\', '|', ')']);
        if special && mode == Splitting::Quoted {
            self.quoted.push(self.text.len()..self.text.len() + text.len());
        }
        self.may_glob |= special && mode != Splitting::Quoted;
        self.exists |= mode == Splitting::Quoted || !text.is_empty();
        if self.text.wildcard == Wildcard::Everything && !text.trim_start_matches('/').is_empty() {
            self.text.wildcard = Wildcard::Match;
        }
        self.text.known.push_str(text);
    }
}

pub struct ExpandedWords {
    done: Vec<ExpandedWord>,
    current: ExpandedWord,
    pub span: Span,
    /// `IFS`, if the command has set it.
    separators: Option<String>,
}

impl ExpandedWords {
    pub fn new(span: Span, separators: Option<String>) -> Self {
        Self { done: Vec::new(), current: ExpandedWord::default(), span, separators }
    }

    /// Adds text that is written in the word itself, and so is never split.
    pub fn push_str(&mut self, text: &str, mode: Splitting) {
        self.current.push_str(text, mode);
    }

    pub fn absorb(&mut self, history: &Flow) {
        self.current.text.flow.absorb(history);
    }

    /// Adds the result of an expansion.
    pub fn push(&mut self, text: &Text, mode: Splitting) {
        let separators = self.separators.take();
        let splits = |next: char| mode == Splitting::Split && separators.as_deref().unwrap_or(BLANKS).contains(next);
        for (index, piece) in text.split(splits).enumerate() {
            if index > 0 {
                self.end_field();
            }
            self.push_str(piece, mode);
            self.absorb(&text.flow);
            if mode == Splitting::Split && text.flow.layout == Layout::Kept {
                self.current.text.flow.layout = Layout::Lost;
            }
            if text.wildcard != Wildcard::No {
                self.current.text.wildcard = text.wildcard;
            }
        }
        self.separators = separators;
    }

    pub fn end_field(&mut self) {
        let mut field = std::mem::take(&mut self.current);
        if field.exists {
            field.text.span = self.span;
            self.done.push(field);
        }
    }

    pub fn finish(mut self) -> Vec<ExpandedWord> {
        self.end_field();
        self.done
    }
}
