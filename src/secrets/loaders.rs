//! What loaders make of a dotenv file's values. They disagree on `#`, `$`, quotes and backslashes, and a program
//! prints the value that its own loader gave it.

use rustc_hash::FxHashMap;

use super::dotenv::Variable;
use crate::support::text::run;

/// How much all references in a file may add, since each variable can double the one before.
const MAX_EXPANDED_BYTES: usize = 1 << 20;
/// A word whose quote is never closed would take in the rest of the file, once for each line.
const MAX_WORD_BYTES: usize = 16 << 10;

/// One file being loaded, from the top down.
pub struct Loader<'t> {
    text: &'t str,
    earlier: FxHashMap<String, String>,
    room: usize,
}

/// How a loader treats `$`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dollars {
    /// python-dotenv: only `${NAME}`.
    Braced,
    /// dotenv-expand, dotenvx and direnv: `$NAME` too.
    Bare,
    /// Compose: `$$` is a dollar.
    Doubled,
}

impl<'t> Loader<'t> {
    pub fn new(text: &'t str, variables: &[Variable]) -> Self {
        // Compose also finds a variable that is set further down.
        let later = variables.iter().filter(|it| !it.value.contains('$'));
        Self { text, earlier: later.map(|it| (it.name.clone(), it.value.clone())).collect(), room: MAX_EXPANDED_BYTES }
    }

    /// Each value that some loader gives the file's next variable, starting with the usual one.
    pub fn load(&mut self, variable: &Variable) -> Vec<String> {
        let mut readings = vec![variable.value.clone()];
        let written = self.text.get(variable.span.clone()).unwrap_or_default();
        let quote = self.text.get(..variable.span.start).and_then(|before| before.chars().next_back());
        let quote = quote.filter(|quote| matches!(quote, '"' | '\'' | '`'));
        let from_quote = self.text.get(variable.span.start - usize::from(quote.is_some())..).unwrap_or_default();
        let line = from_quote.split(['\r', '\n']).next().unwrap_or_default().trim_end();
        let is_plain = line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:=+@,%".contains(&byte));
        if line.is_empty() {
            // dotenv looks past the line's end for a quote.
            let next = run(from_quote, MAX_WORD_BYTES, |_| true).trim_start();
            readings.extend(next.starts_with(['"', '\'']).then(|| Variable::read("", next, 0).value));
        } else if !is_plain {
            readings.extend(literal_readings(written, line, quote));
            for reading in readings.clone().iter().filter(|reading| reading.contains('$')) {
                readings.extend([Dollars::Braced, Dollars::Bare, Dollars::Doubled].map(|it| self.expand(reading, it)));
            }
            readings.push(self.shell_word(from_quote));
        }
        let usual =
            if quote == Some('\'') { variable.value.clone() } else { self.expand(&variable.value, Dollars::Bare) };
        self.earlier.insert(variable.name.clone(), usual);
        let mut distinct = Vec::new();
        for reading in readings {
            if !distinct.contains(&reading) {
                distinct.push(reading);
            }
        }
        distinct
    }

    fn expand(&mut self, value: &str, dollars: Dollars) -> String {
        let (mut expanded, mut rest) = (String::new(), value);
        while let Some((before, after)) = rest.split_once('$') {
            let escaped = before.strip_suffix('\\').filter(|_| dollars != Dollars::Braced);
            expanded.push_str(escaped.unwrap_or(before));
            let doubled = after.strip_prefix('$').filter(|_| dollars == Dollars::Doubled);
            let is_literal = escaped.is_some() || (dollars == Dollars::Braced && !after.starts_with('{'));
            rest = match doubled {
                None if !is_literal => self.substitute(after, &mut expanded),
                _ => {
                    expanded.push('$');
                    doubled.unwrap_or(after)
                }
            };
        }
        expanded + rest
    }

    /// Appends what the reference stands for that `after` goes on with behind its `$`, and returns the rest.
    fn substitute<'v>(&mut self, after: &'v str, into: &mut String) -> &'v str {
        let braced = after.strip_prefix('{').and_then(|inside| run(inside, 256, |byte| byte != b'}').get(..));
        let braced = braced.and_then(|inside| Some((inside, after.get(inside.len() + 1..)?.strip_prefix('}')?)));
        let name = run(braced.map_or(after, |(inside, _)| inside), 256, |it| it.is_ascii_alphanumeric() || it == b'_');
        let (inside, rest) = braced.or_else(|| after.split_at_checked(name.len())).unwrap_or_default();
        let default = inside.get(name.len()..).and_then(default_of).unwrap_or_default();
        let value = self.earlier.get(name).filter(|value| !value.is_empty()).map_or(default, String::as_str);
        if name.is_empty() || (braced.is_none() && name.starts_with(|c: char| c.is_ascii_digit())) {
            into.push('$');
            return after;
        }
        if let Some(room) = self.room.checked_sub(value.len()) {
            self.room = room;
            into.push_str(value);
        }
        rest
    }

    /// What bash assigns. It runs nothing: a command's output is left out.
    fn shell_word(&mut self, text: &str) -> String {
        let mut rest = text.get(..text.floor_char_boundary(MAX_WORD_BYTES.min(self.room))).unwrap_or_default();
        let (mut word, mut quote) = (String::new(), None);
        while let Some(next) = rest.chars().next() {
            rest = rest.get(next.len_utf8()..).unwrap_or_default();
            match (quote, next) {
                (Some(open), _) if open == next => quote = None,
                (Some('\''), _) => word.push(next),
                (None, '"' | '\'') => quote = Some(next),
                (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')') => break,
                (None, '\\') | (Some(_), '\\') if quote.is_none() || rest.starts_with(['$', '`', '"', '\\', '\n']) => {
                    let mut escaped = rest.chars();
                    word.extend(escaped.next().filter(|escaped| *escaped != '\n'));
                    rest = escaped.as_str();
                }
                (None, '$') if rest.starts_with(['\'', '"']) => {}
                // An argument of a script that has none.
                (_, '$') if rest.starts_with(|c: char| matches!(c, '1'..='9' | '@' | '*' | '!')) => {
                    rest = rest.get(1..).unwrap_or_default();
                }
                (_, '$') => rest = self.substitute(rest, &mut word),
                _ => word.push(next),
            }
        }
        self.room = self.room.saturating_sub(word.len());
        word
    }
}

/// The default in `${NAME:-default}`, given what follows the name.
pub fn default_of(after_name: &str) -> Option<&str> {
    after_name.strip_prefix(':').unwrap_or(after_name).strip_prefix(['-', '='])
}

/// The values before any `$` is looked at. `written` is what lies inside the quotes, and `line` starts at them.
fn literal_readings(written: &str, line: &str, quote: Option<char>) -> Vec<String> {
    let before_hash = |text: &str| text.split('#').next().unwrap_or_default().trim_end().to_owned();
    let Some(quote) = quote else { return vec![before_hash(written), written.replace("\\n", "\n")] };
    let with_breaks = |text: &str| if quote == '"' { text.replace("\\n", "\n") } else { text.to_owned() };
    // Node stops at the first quote, escaped or not. Others go on to the last on the line.
    let to_first = written.split(quote).next().unwrap_or_default();
    let to_last = line.get(1..).and_then(|inside| inside.rsplit_once(quote)).map_or(written, |(inside, _)| inside);
    let unescaped = to_last.replace(&format!("\\{quote}"), quote.encode_utf8(&mut [0; 4]));
    let mut readings = vec![with_breaks(written), with_breaks(to_first), with_breaks(to_last)];
    // With more after the closing quote, dotenv takes the quotes as part of the value.
    readings
        .extend(Some(before_hash(line)).filter(|whole| !whole.ends_with(quote) && whole.matches(quote).count() == 2));
    readings.extend([unescaped.replace("\\\\", "\\"), unescaped, to_last.replace('\\', "")]);
    readings
}
