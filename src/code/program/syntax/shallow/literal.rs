//! The tokenizer's literals: strings in all their forms, heredocs and regular expressions.

use std::mem;

use super::token::{Bracket, Enclosure, Lexer, Token};
use crate::code::Language::{Perl, Php, Ruby};
use crate::code::cursor::{Cursor, is_word};
use crate::code::program::syntax::escapes::escape;

#[derive(Clone, Copy, PartialEq)]
enum Escaping {
    /// Backslashes stand for themselves.
    Raw,
    Interpolated,
}

impl<'a> Lexer<'a> {
    /// Reads the literal that starts at `next`, if one does.
    pub(super) fn literal(&mut self, next: char, tokens: &mut Vec<Token<'a>>) -> bool {
        let wants_operand = matches!(tokens.last(), None | Some(Token::Operator(_) | Token::Keyword(_) | Token::End));
        match (self.language, next) {
            (_, '\'') => tokens.push(self.delimited(Escaping::Raw)),
            (_, '"') => tokens.push(self.delimited(Escaping::Interpolated)),
            (_, '`') => tokens.extend(call("system", self.delimited(Escaping::Interpolated))),
            (Ruby | Perl, '/') if wants_operand => tokens.push(self.regex(1)),
            (Ruby, ':') if wants_operand && self.cursor.second().is_some_and(is_word) => {
                self.cursor.bump();
                tokens.push(Token::Text(self.cursor.take_while(is_word).to_owned()));
            }
            (Ruby, '%') if wants_operand => return self.quote_operator(tokens),
            (Perl, 'q' | 'm' | 's' | 't' | 'y') if !matches!(tokens.last(), Some(Token::Operator("." | "-"))) => {
                return self.quote_operator(tokens);
            }
            (Ruby | Perl | Php, '<') if self.cursor.at("<<") => {
                return self.heredoc().map(|string| tokens.push(string)).is_some();
            }
            (Perl, '<') if wants_operand => {
                self.cursor.bump();
                match self.cursor.take_through(">") {
                    pattern if pattern.contains('*') => tokens.extend(call("glob", Token::Text(pattern.to_owned()))),
                    "" => tokens.push(Token::Word("STDIN")),
                    handle => tokens.push(handle.strip_prefix('$').map_or(Token::Word(handle), Token::Variable)),
                }
            }
            _ => return false,
        }
        true
    }

    /// Reads Perl's `qq{…}` and its kin, or Ruby's `%Q{…}` and its kin.
    fn quote_operator(&mut self, tokens: &mut Vec<Token<'a>>) -> bool {
        let mut ahead = self.cursor;
        ahead.eat("%");
        let name = ahead.take_while(is_word);
        if name == "qw" {
            ahead.take_while(|c| c == ' ');
        }
        if !ahead.peek().is_some_and(|c| c.is_ascii_punctuation() && !"=;)]}>".contains(c)) {
            return false;
        }
        let start = mem::replace(&mut self.cursor, ahead);
        match (self.language, name) {
            (_, "q") => tokens.push(self.delimited(Escaping::Raw)),
            (Perl, "qq") | (Ruby, "Q" | "") => tokens.push(self.delimited(Escaping::Interpolated)),
            (Perl, "qx") | (Ruby, "x") => tokens.extend(call("system", self.delimited(Escaping::Interpolated))),
            (Perl, "qw") | (Ruby, "w" | "W" | "i") => {
                let Token::Text(words) = self.delimited(Escaping::Raw) else { return true };
                let items = words.split_whitespace().flat_map(|word| [Token::Text(word.into()), Token::Operator(",")]);
                tokens.push(Token::Group(Bracket::Square, items.collect()));
            }
            (Perl, "m" | "qr") | (Ruby, "r") => tokens.push(self.regex(1)),
            (Perl, "s" | "tr" | "y") => tokens.push(self.regex(2)),
            _ => {
                self.cursor = start;
                return false;
            }
        }
        true
    }

    /// Skips a match, which has one part, or a substitution, which has two.
    fn regex(&mut self, parts: usize) -> Token<'a> {
        let mut open = self.cursor.bump().unwrap_or('/');
        for part in 0..parts {
            if part > 0 && closer(open) != open {
                self.cursor.take_while(char::is_whitespace);
                open = self.cursor.bump().unwrap_or('/');
            }
            let mut nesting = 0_usize;
            while let Some(c) = self.cursor.bump() {
                match c {
                    '\\' => _ = self.cursor.bump(),
                    _ if c == closer(open) && nesting == 0 => break,
                    _ if c == closer(open) => nesting -= 1,
                    _ if c == open => nesting += 1,
                    _ => {}
                }
            }
        }
        self.cursor.take_while(|c| c.is_ascii_alphabetic());
        Token::Regex
    }

    fn heredoc(&mut self) -> Option<Token<'a>> {
        let mut ahead = self.cursor;
        ahead.take(2);
        let _ = ahead.eat("<") || ahead.eat("~") || ahead.eat("-");
        let quote = ["'", "\""].into_iter().find(|quote| ahead.eat(quote));
        let tag = ahead.take_while(is_word);
        // Anything else is a shift or an append.
        if !(quote.is_some_and(|quote| ahead.eat(quote)) || tag.starts_with(char::is_uppercase)) {
            return None;
        }
        let mut lines = self.after_heredocs.take().unwrap_or_else(|| {
            let mut next_line = ahead;
            next_line.take_through("\n");
            next_line
        });
        let is_php = self.language == Php;
        let is_last = |line: &&str| {
            let after = line.trim().strip_prefix(tag);
            after.is_some_and(|after| after.is_empty() || (is_php && !after.starts_with(is_word)))
        };
        let body = lines.take(lines.rest.split_inclusive('\n').take_while(|line| !is_last(line)).map(str::len).sum());
        lines.take_through(tag);
        self.cursor = Cursor { rest: body };
        let string = self.string(None, None, if quote == Some("'") { Escaping::Raw } else { Escaping::Interpolated });
        (self.cursor, self.after_heredocs) = if is_php { (lines, None) } else { (ahead, Some(lines)) };
        Some(string)
    }

    /// Reads a string whose delimiter is the next character.
    fn delimited(&mut self, style: Escaping) -> Token<'a> {
        let open = self.cursor.bump().unwrap_or('"');
        let close = closer(open);
        self.string((open != close).then_some(open), Some(close.encode_utf8(&mut [0; 4])), style)
    }

    fn string(&mut self, open: Option<char>, close: Option<&str>, style: Escaping) -> Token<'a> {
        let (mut pieces, mut text, mut nesting) = (Vec::new(), String::new(), 0_usize);
        loop {
            text.push_str(self.cursor.take_while(|c| c == ' ' || c.is_ascii_alphanumeric()));
            if close.is_some_and(|close| self.cursor.at(close)) {
                let Some(outer) = nesting.checked_sub(1) else {
                    self.cursor.take(close.map_or(0, str::len));
                    break;
                };
                nesting = outer;
            } else if style == Escaping::Interpolated
                && let Some(code) = self.interpolation()
            {
                pieces.extend([Token::Text(mem::take(&mut text)), Token::Group(Bracket::Round, code)]);
                continue;
            }
            match self.cursor.bump() {
                None => break,
                Some('\\') if style == Escaping::Raw => {
                    let escaped = self.cursor.bump();
                    text.extend((!matches!(escaped, Some('\\' | '\''))).then_some('\\').into_iter().chain(escaped));
                }
                Some('\\') => text.extend(escape(self.language, &mut self.cursor)),
                Some(c) => {
                    nesting += usize::from(Some(c) == open);
                    text.push(c);
                }
            }
        }
        if pieces.is_empty() {
            return Token::Text(text);
        }
        pieces.push(Token::Text(text));
        Token::Group(Bracket::Template, pieces)
    }

    /// Reads the code that a string embeds at this point, if any.
    fn interpolation(&mut self) -> Option<Vec<Token<'a>>> {
        let opener = match (self.language, self.cursor.peek()?, self.cursor.second()?) {
            (Php, '{', '$') => "{",
            (Ruby, '#', '{') => "#{",
            (Perl | Php, '$', '{') => {
                self.cursor.eat("${");
                return Some(vec![Token::Variable(self.cursor.take_through("}"))]);
            }
            (Perl | Php, '$', name) | (Perl, '@', name) if is_word(name) => {
                let mut code = vec![self.variable()];
                match self.cursor.peek() {
                    Some('[') => code.push(self.group(Bracket::Square)),
                    Some('{') if self.language == Perl => code.push(self.group(Bracket::Curly)),
                    _ => {}
                }
                return Some(code);
            }
            _ => return None,
        };
        self.cursor.eat(opener);
        Some(self.tokens(Enclosure::Inside(Bracket::Curly)))
    }
}

fn call<'a>(function: &'a str, argument: Token<'a>) -> [Token<'a>; 2] {
    [Token::Word(function), Token::Group(Bracket::Round, vec![argument])]
}

fn closer(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        _ => open,
    }
}
