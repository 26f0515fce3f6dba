//! The patterns of a line search such as grep's.

use std::cell::OnceCell;

use super::HOLE;
use crate::support::budget::Budget;
use crate::support::priced_regex::{PricedRegex, RegexFlags};

const MAX_COMPILED_BYTES: usize = 1 << 20;
const SHORTEST_TOKEN: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    Basic,
    #[default]
    Extended,
}

#[derive(Clone, Debug, Default)]
pub struct Search {
    pub patterns: Vec<String>,
    pub syntax: Syntax,
    pub ignores_case: bool,
    pub whole_words: bool,
    pub inverted: bool,
    /// Whether a match may run over several lines.
    pub multiline: bool,
    /// `None` where the tool's options change its output in a way that is not followed.
    pub printing: Option<Printing>,
    /// Compiled on first use, since most searches meet no file that needs it.
    pub compiled: OnceCell<Option<PricedRegex>>,
}

/// What a search prints of the lines that it selects.
#[derive(Clone, Debug, Default)]
pub struct Printing {
    pub before: usize,
    pub after: usize,
    pub most: Option<usize>,
    /// Whether each line starts with its file's name.
    pub labels: bool,
    pub numbers: bool,
    pub only_matches: bool,
    pub whole_lines: bool,
    /// What is printed for each match, as sed would spell it.
    pub replacement: Option<String>,
}

impl Search {
    /// Whether a line of `text` is selected. With a pattern that cannot be worked out, any line may be.
    pub fn finds(&self, text: &str, budget: &Budget) -> bool {
        let compiled = self.compiled.get_or_init(|| self.compile(budget)).as_ref();
        let Some(regex) = compiled.and_then(|regex| regex.for_disk_search(text.len(), budget)) else { return true };
        (self.multiline && regex.is_match(text.as_bytes()))
            || text.lines().any(|line| regex.is_match(line.as_bytes()) != self.inverted)
    }

    /// Whether it asks for a long run of one class of characters, as a hunt for keys does.
    pub fn seeks_tokens(&self) -> bool {
        let is_long_run = |(before, after): (&str, &str)| {
            let count = after.split(|next: char| !next.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
            let class = before.trim_end_matches('\\');
            count >= Some(SHORTEST_TOKEN) && ["]", "\\w", "\\S", "\\d"].iter().any(|end| class.ends_with(end))
        };
        self.syntax != Syntax::Fixed
            && self.patterns.iter().any(|pattern| pattern.split('{').zip(pattern.split('{').skip(1)).any(is_long_run))
    }

    /// The patterns as one regex.
    pub fn source(&self) -> Option<String> {
        if self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.contains(HOLE)) {
            return None;
        }
        let translate = |line: &str| match self.syntax {
            Syntax::Fixed => regex::escape(line),
            Syntax::Basic => from_basic(line),
            Syntax::Extended => line.to_owned(),
        };
        Some(self.patterns.iter().flat_map(|pattern| pattern.split('\n')).map(translate).collect::<Vec<_>>().join("|"))
    }

    fn compile(&self, budget: &Budget) -> Option<PricedRegex> {
        let any = self.source()?;
        let source = if self.whole_words { format!(r"(?:^|\W)(?:{any})(?:\W|$)") } else { any };
        let build = |source: &str| {
            // Unicode's classes compile to far more than ASCII's.
            let unicode = !source.is_ascii() || source.contains("\\p");
            let flags = RegexFlags { unicode, ignores_case: self.ignores_case, multi_line: true };
            PricedRegex::new(source, flags, MAX_COMPILED_BYTES, budget)
        };
        // POSIX takes a brace that starts no repetition as itself.
        build(&source).or_else(|| build(&source.replace("\\{", "{").replace('{', "\\{")))
    }
}

/// In a basic regex the operators `( ) { } | + ?` need a backslash, and are literal without one.
fn from_basic(basic: &str) -> String {
    let mut extended = String::with_capacity(basic.len());
    let mut chars = basic.chars();
    while let Some(next) = chars.next() {
        if next == '[' {
            // One that is never closed makes no regex, whatever follows.
            let Some((brackets, rest)) = split_brackets(chars.as_str()) else { return extended + "[" };
            // Only `^`, `-` and classes are special there, and in GNU's programs a few escapes.
            let escaped = brackets.replace('\\', r"\\").replace('[', r"\[").replace('&', r"\&").replace('~', r"\~");
            let restored = [(r"\[:", "[:"), (r"\\n", r"\n"), (r"\\t", r"\t"), (r"\\r", r"\r")];
            extended.extend(["[", &restored.iter().fold(escaped, |text, (from, to)| text.replace(from, to))]);
            chars = rest.chars();
            continue;
        }
        let (escaped, next) = if next == '\\' { (true, chars.next().unwrap_or('\\')) } else { (false, next) };
        let swapped = "(){}|+?".contains(next) || (next == '*' && extended.is_empty() && !escaped);
        if escaped != swapped {
            extended.push('\\');
        }
        extended.push(next);
    }
    extended
}

/// Splits what follows a `[` after the `]` that closes it.
pub fn split_brackets(text: &str) -> Option<(&str, &str)> {
    let members = text.strip_prefix('^').unwrap_or(text);
    let mut rest = members.strip_prefix(']').unwrap_or(members);
    while !rest.starts_with(']') {
        let class =
            rest.strip_prefix("[:").and_then(|class| class.trim_start_matches(char::is_alphabetic).strip_prefix(":]"));
        rest = class.or_else(|| rest.get(rest.chars().next()?.len_utf8()..))?;
    }
    text.split_at_checked(text.len() - rest.len() + 1)
}
