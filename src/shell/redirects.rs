//! Redirections and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{Parsed, Parser};
use super::syntax::{Descriptor, Part, Redirect, RedirectKind, SyntaxFault, Word};
use super::words::Position;

/// A heredoc whose operator has been read and whose body starts on the next line.
pub struct PendingHeredoc {
    delimiter: String,
    quoted: bool,
    strip_tabs: bool,
    body: Rc<OnceCell<Vec<Part>>>,
}

type Constructor = fn(Word) -> RedirectKind;

/// Each operator with its default descriptor; one that starts another comes after it.
const OPERATORS: [(&str, Descriptor, Constructor); 10] = [
    ("&>>", Descriptor::Both, RedirectKind::Append),
    ("&>", Descriptor::Both, RedirectKind::Write),
    (">>", Descriptor::Number(1), RedirectKind::Append),
    (">|", Descriptor::Number(1), RedirectKind::Write),
    (">&", Descriptor::Number(1), RedirectKind::Duplicate),
    (">", Descriptor::Number(1), RedirectKind::Write),
    ("<<<", Descriptor::Number(0), RedirectKind::HereString),
    ("<>", Descriptor::Number(0), RedirectKind::ReadWrite),
    ("<&", Descriptor::Number(0), RedirectKind::Duplicate),
    ("<", Descriptor::Number(0), RedirectKind::Read),
];

impl Parser<'_> {
    pub fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        if !matches!(self.peek(), Some(b'<' | b'>' | b'&' | b'{' | b'0'..=b'9')) {
            return Ok(None);
        }
        let start = self.at;
        let descriptor = self.descriptor();
        if !self.sees_process_substitution() {
            if !self.sees("<<<") && self.eat("<<") {
                let descriptor = descriptor.unwrap_or(Descriptor::Number(0));
                return Ok(Some(Redirect { descriptor, kind: self.heredoc()? }));
            }
            if let Some((_, default, kind)) = OPERATORS.into_iter().find(|(operator, ..)| self.eat(operator)) {
                return Ok(Some(Redirect { descriptor: descriptor.unwrap_or(default), kind: kind(self.target()?) }));
            }
        }
        self.at = start;
        Ok(None)
    }

    /// The number or `{name}` that stands right before `<` or `>`.
    fn descriptor(&mut self) -> Option<Descriptor> {
        let start = self.at;
        let descriptor = if self.eat("{") {
            let name = self.take_while(super::is_name_byte);
            (super::is_name(&name) && self.eat("}")).then_some(Descriptor::Named(name))
        } else {
            self.take_while(|byte| byte.is_ascii_digit()).parse().ok().map(Descriptor::Number)
        };
        let descriptor = descriptor.filter(|_| matches!(self.peek(), Some(b'<' | b'>')));
        if descriptor.is_none() {
            self.at = start;
        }
        descriptor
    }

    fn target(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        if self.at_word() { self.word(Position::Argument) } else { Err(self.error(SyntaxFault::Expected("a word"))) }
    }

    fn heredoc(&mut self) -> Parsed<RedirectKind> {
        let strip_tabs = self.eat("-");
        self.skip_blanks();
        let start = self.at;
        let word = self.target()?;
        let written = self.since(start).replace("\\\n", "");
        let quoted = written.contains(['\'', '"', '\\']);
        let delimiter = literal_text(&word.parts).or_else(|| unexpanded(&written));
        let delimiter = delimiter.ok_or_else(|| self.error(SyntaxFault::Expected("a plain heredoc delimiter")))?;
        let body = Rc::new(OnceCell::new());
        self.heredocs.push(PendingHeredoc { delimiter, quoted, strip_tabs, body: Rc::clone(&body) });
        Ok(RedirectKind::Heredoc(body))
    }

    pub fn read_heredocs(&mut self) {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let text = self.heredoc_text(&heredoc);
            heredoc.body.get_or_init(|| match heredoc.quoted {
                true => vec![Part::Quoted(text)],
                false => self.inner(&text, start).expandable_text(),
            });
        }
    }

    fn heredoc_text(&mut self, heredoc: &PendingHeredoc) -> String {
        let (mut text, mut body) = (String::new(), self.span_from(self.at));
        while !self.rest().is_empty() {
            // Bash joins continued lines before it strips their tabs.
            while heredoc.strip_tabs && (self.rest().starts_with('\t') || !heredoc.quoted && self.sees("\t")) {
                self.eat("\t");
            }
            let (start, kept) = (self.at, text.len());
            self.heredoc_line(&mut text, !heredoc.quoted);
            match text.get(kept..).and_then(|line| line.strip_prefix(&heredoc.delimiter)) {
                Some("") => {}
                // Inside `$(…)`, bash also ends the body at `EOF)`.
                Some(tail) if self.in_substitution && tail.contains(')') => {
                    // Past the limit the parser stays at the end of the line, and the script reports it.
                    if self.rewind(start).is_ok() {
                        self.eat(&heredoc.delimiter);
                    }
                }
                _ => {
                    text.push('\n');
                    body.end = self.at;
                    continue;
                }
            }
            text.truncate(kept);
            break;
        }
        self.heredoc_bodies.push(body);
        text
    }

    fn heredoc_line(&mut self, text: &mut String, joins_lines: bool) {
        loop {
            let line = self.rest().split('\n').next().unwrap_or_default();
            self.at = self.text.len().min(self.at + line.len() + 1);
            text.push_str(line);
            let escaped_end = line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            if !(joins_lines && escaped_end) {
                return;
            }
            text.pop();
        }
    }
}

/// A delimiter is never expanded: `<<$x` ends at the line `$x`. Bash does rewrite substitutions and drop some quotes
/// in it, and a wrong guess at the result would take later commands for the body.
fn unexpanded(written: &str) -> Option<String> {
    let text = written.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(written);
    (!text.contains(['\'', '"', '\\', '('])).then(|| text.to_owned())
}

fn literal_text(parts: &[Part]) -> Option<String> {
    let text_of = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::DoubleQuoted(parts) => literal_text(parts),
        _ => None,
    };
    parts.iter().map(text_of).collect()
}
