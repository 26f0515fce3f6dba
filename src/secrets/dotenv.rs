//! Reads dotenv files as people save them. Nothing is expanded, and a line that assigns nothing is skipped.

use std::ops::Range;

/// One assignment.
#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    /// The variable's name.
    pub name: String,
    /// The value, without its quotes and with its escapes undone.
    pub value: String,
    /// Where the value is written, inside any quotes.
    pub span: Range<usize>,
}

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Every assignment in `text`, in order.
pub fn parse(text: &str) -> Vec<Variable> {
    let mut entries = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        if let Some((name, value)) = split_assignment(rest) {
            let entry = Variable::read(name, text, text.len() - value.len());
            rest = text.get(entry.span.end..).unwrap_or_default();
            entries.push(entry);
        }
        rest = rest.split_once(LINE_ENDS).map_or("", |(_, next)| next.trim_start());
    }
    entries
}

/// The name that `text` starts by assigning, and everything after the `=` or `:`.
fn split_assignment(text: &str) -> Option<(&str, &str)> {
    let exported = text.strip_prefix("export").filter(|rest| rest.starts_with(BLANKS));
    let text = exported.map_or(text, |rest| rest.trim_start_matches(BLANKS));
    let (name, rest) = text.split_at(text.find(|c| !is_name_char(c))?);
    let rest = rest.trim_start_matches(BLANKS);
    let value = rest.strip_prefix('=').or_else(|| rest.strip_prefix(':').filter(|value| value.starts_with(BLANKS)))?;
    (!name.is_empty()).then_some((name, value))
}

/// Whether `c` can be part of a variable's name.
pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

impl Variable {
    /// Reads the value that follows the separator ending at `at`.
    pub(super) fn read(name: &str, text: &str, at: usize) -> Self {
        let padded = text.get(at..).unwrap_or_default();
        let rest = padded.trim_start_matches(BLANKS);
        let start = text.len() - rest.len();
        let (start, raw, value) = match quoted(rest) {
            Some(('"', raw)) => (start + 1, raw, unescape(raw)),
            Some((_, raw)) => (start + 1, raw, raw.to_owned()),
            None => {
                let raw = before_comment(padded).trim_start_matches(BLANKS).trim_end();
                (start, raw, raw.to_owned())
            }
        };
        Self { name: name.to_owned(), value: value.replace("\r\n", "\n"), span: start..start + raw.len() }
    }
}

/// The quote that `text` opens with and what it encloses.
fn quoted(text: &str) -> Option<(char, &str)> {
    let quote = text.chars().next().filter(|c| QUOTES.contains(c))?;
    let inside = text.get(1..)?;
    let mut escaped = false;
    let (inside, after) = inside.split_at(inside.find(|c| {
        let closes = c == quote && !escaped;
        escaped = quote == '"' && c == '\\' && !escaped;
        closes
    })?);
    // A quote left open would otherwise swallow every line up to the next quoted value.
    let opens_another = inside.contains('\n') && after.get(1..)?.starts_with(|c: char| !c.is_whitespace() && c != '#');
    (!opens_another).then_some((quote, inside))
}

/// The first line up to its comment. A `#` inside a word is kept, since passwords have them.
fn before_comment(text: &str) -> &str {
    let mut starts = text.match_indices(['#', '\n', '\r']).filter_map(|(at, _)| text.split_at_checked(at));
    let end = starts.find(|(before, after)| after.starts_with(LINE_ENDS) || before.ends_with(BLANKS));
    end.map_or(text, |(before, _)| before)
}

fn unescape(raw: &str) -> String {
    let mut value = String::with_capacity(raw.len());
    let mut chars = raw.chars();
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (plain, None) => value.push(plain),
            (_, Some('n')) => value.push('\n'),
            (_, Some('r')) => value.push('\r'),
            (_, Some('t')) => value.push('\t'),
            (_, Some(literal @ ('"' | '\\' | '/' | '$' | '`'))) => value.push(literal),
            (backslash, Some(other)) => value.extend([backslash, other]),
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_files_as_people_save_them() {
        let cases: &[(&str, &[(&str, &str)])] = &[
            ("A=1\nB=two words\n", &[("A", "1"), ("B", "two words")]),
            ("\u{feff}A=1\r\nB=2\r\n", &[("A", "1"), ("B", "2")]),
            ("A=1\rB=2\r", &[("A", "1"), ("B", "2")]),
            ("export A=1\n  export\tB = 2\nexported=3", &[("A", "1"), ("B", "2"), ("exported", "3")]),
            ("A: 1\nhttps://example.com\n", &[("A", "1")]),
            ("A=\nB= # none\nC=3", &[("A", ""), ("B", ""), ("C", "3")]),
            ("A=x#y # note\nB=\"x # y\" # note", &[("A", "x#y"), ("B", "x # y")]),
            (r#"A="a\n\"b\"\\\d""#, &[("A", "a\n\"b\"\\\\d")]),
            ("A='a\\n\\'\nB=`it's`", &[("A", "a\\n\\"), ("B", "it's")]),
            ("A=\"one\r\nB=two\"\r\nC=é", &[("A", "one\nB=two"), ("C", "é")]),
            ("A=\"open\nB=\"closed\"\n", &[("A", "\"open"), ("B", "closed")]),
            ("# A=1\nloose line\n=2\nB=${HOME}/x", &[("B", "${HOME}/x")]),
        ];
        for (text, expected) in cases {
            let entries = parse(text);
            let pairs: Vec<_> = entries.iter().map(|entry| (entry.name.as_str(), entry.value.as_str())).collect();
            assert_eq!(pairs, *expected, "{text:?}");
        }
    }

    #[test]
    fn spans_cover_the_raw_value() {
        let text = "\u{feff}A = é # note\r\nB=\"x\\ny\"\n";
        let raw: Vec<_> = parse(text).into_iter().map(|entry| text.get(entry.span).unwrap()).collect();
        assert_eq!(raw, ["é", "x\\ny"]);
    }

    #[test]
    fn any_text_gives_ordered_spans() {
        let pieces = ["A", "=", ": ", "\"", "'", "`", "\\", "\n", "\r", " ", "#", "é", "export "];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..24).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let entries = parse(&text);
            assert!(entries.iter().all(|entry| text.get(entry.span.clone()).is_some()), "{text:?}");
            assert!(entries.is_sorted_by(|a, b| a.span.end < b.span.start), "{text:?}");
        }
    }
}
