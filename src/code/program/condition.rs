//! The one kind of condition that is followed: a test of a name that comes from a folder's listing.

use super::Scanner;
use super::expression::split_once;
use super::token::Bracket::Round;
use super::token::Token::{self, Group, Keyword, Operator, Word};
use super::value::{Shape, Value, capped};
use crate::code::HOLE;

/// Where the text of a test must be in a name.
#[derive(Clone, Copy)]
enum Whereabouts {
    Start,
    End,
    Anywhere,
    Whole,
}

/// The names from this listing match one of these globs.
pub struct Narrowing {
    listing: usize,
    globs: Vec<String>,
}

impl Scanner<'_> {
    /// What must hold of a name for `condition` to come out as `outcome`.
    pub(super) fn narrowing(&mut self, condition: &[Token], outcome: bool) -> Option<Narrowing> {
        let (all, any) = if outcome { ("&&", "||") } else { ("||", "&&") };
        let options = condition.split(|token| *token == Operator(any)).map(|option| {
            option
                .split(|token| *token == Operator(all))
                .find_map(|test| Some((self.listing_in(test)?, self.globs_for_test(test, outcome)?)))
        });
        let (listings, globs): (Vec<_>, Vec<_>) = options.collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let listing = listings.first().copied().filter(|first| listings.iter().all(|listing| listing == first))?;
        Some(Narrowing { listing, globs: globs.concat() })
    }

    fn globs_for_test(&mut self, test: &[Token], outcome: bool) -> Option<Vec<String>> {
        let is_comparison = |token: &Token| matches!(token, Operator("==" | "!=") | Keyword("in"));
        let is_extension = |token: &Token| matches!(token, Word("suffix" | "extname" | "splitext"));
        let (place, texts): (_, &[Token]) = match (test, split_once(test, is_comparison)) {
            (_, Some((left, _, right))) if left.iter().any(is_extension) && self.mentions_name(left) => {
                (Whereabouts::End, right)
            }
            (_, Some((left, Keyword("in"), right))) if self.mentions_name(right) => {
                (Whereabouts::Anywhere, left.get(..1)?)
            }
            (_, Some((left @ ([Word(_)] | [.., Word("name")]), _, right))) if self.mentions_name(left) => {
                (Whereabouts::Whole, right)
            }
            ([subject @ .., Word(method), Group(Round, arguments)], None) => {
                match (*method, self.mentions_name(subject)) {
                    ("endswith" | "endsWith", true) => (Whereabouts::End, arguments),
                    ("startswith" | "startsWith", true) => (Whereabouts::Start, arguments),
                    ("includes", true) => (Whereabouts::Anywhere, arguments),
                    // A pattern or a set, of which nothing is known.
                    ("test" | "match" | "search" | "fullmatch" | "fnmatch" | "includes" | "has", _)
                        if self.mentions_name(test) =>
                    {
                        (Whereabouts::Whole, &[])
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let is_negated = test.iter().filter(|token| matches!(token, Operator("!" | "!="))).count() % 2 == 1;
        let texts = (is_negated != outcome).then(|| self.statements(texts))?;
        Some(texts.texts().into_iter().flat_map(|text| globs(place, text)).collect())
    }

    fn mentions_name(&self, tokens: &[Token]) -> bool {
        self.listing_in(tokens).is_some()
    }

    /// The latest listing that a variable among `tokens` stands for any name of.
    fn listing_in(&self, tokens: &[Token]) -> Option<usize> {
        let listing = |token: &Token| match token {
            Word(name) => self.variables.get(*name).filter(|value| is_any_name(value)).map(|value| value.taint.listing),
            Group(_, inner) => self.listing_in(inner),
            _ => None,
        };
        tokens.iter().filter_map(listing).max()
    }

    /// For the current block, the variables that stand for any name of the listing stand only for those that match.
    pub(super) fn narrow_variables(&mut self, narrowing: &Narrowing) {
        if !self.afford(self.variables.len() * size_of::<Value>()) {
            return;
        }
        let names = self.variables.iter().filter(|(_, value)| is_any_name(value));
        for (name, value) in names.map(|(name, value)| (name.clone(), value.clone())).collect::<Vec<_>>() {
            let value = self.narrowed(value, narrowing);
            self.shadow(&name, value);
        }
    }

    /// The items of a list for which `callback`, an arrow function, holds.
    pub(super) fn filtered(&mut self, list: Value, callback: &[Token]) -> Value {
        let Some((parameters, _, test)) = split_once(callback, |token| *token == Operator("=>")) else { return list };
        self.callback_input = list.clone().into_element();
        self.bind_parameters(parameters);
        match self.narrowing(test, true) {
            Some(narrowing) => Value::list(vec![self.narrowed(list.into_element(), &narrowing)]),
            None => list,
        }
    }

    fn narrowed(&mut self, value: Value, Narrowing { listing, globs }: &Narrowing) -> Value {
        let copied = globs.iter().map(|glob| value.weight() + glob.len() * value.texts().len()).sum();
        if !is_any_name(&value) || value.taint.listing != *listing || !self.afford(copied) {
            return value;
        }
        let folders = value.texts().into_iter().map(|path| path.trim_end_matches('*'));
        let paths = capped(folders.flat_map(|folder| globs.iter().map(move |glob| format!("{folder}{glob}"))));
        Value { shape: if value.is_path() { Shape::Path(paths) } else { Shape::Text(paths) }, ..value }
    }
}

fn globs(place: Whereabouts, text: &str) -> Vec<String> {
    let (before, after) = match place {
        _ if text.contains(HOLE) || text.contains('/') => return vec![HOLE.to_owned()],
        Whereabouts::Start => ("", "*"),
        Whereabouts::End => ("*", ""),
        Whereabouts::Anywhere => ("*", "*"),
        Whereabouts::Whole => ("", ""),
    };
    // A listing has the hidden files, which a glob's leading `*` leaves out.
    let hidden = (!before.is_empty() && text.starts_with(".env")).then(|| format!("{text}{after}"));
    hidden.into_iter().chain([format!("{before}{text}{after}")]).collect()
}

fn is_any_name(value: &Value) -> bool {
    let is_wildcard = |glob: &String| glob.rsplit('/').next() == Some("*");
    matches!(&value.shape, Shape::Text(globs) | Shape::Path(globs) if globs.iter().all(is_wildcard))
}
