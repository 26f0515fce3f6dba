//! One tokenizer for Ruby, Perl and PHP.
//!
//! It irons out their spelling, so that the reader sees one language: `->` and `::` become `.`, `or` becomes `||`,
//! `puts x` becomes `puts(x)` and a command in backticks becomes a call to `system`.

use crate::code::Language::{self, Perl, Php, Ruby};
use crate::code::cursor::{Cursor, is_word};

/// A bracket makes a few terms, so this keeps their depth near that of the other languages.
const MAX_BRACKETS: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A name that had a sigil, without it.
    Variable(&'a str),
    Keyword(&'a str),
    Operator(&'a str),
    /// A string without interpolation, or a number.
    Text(String),
    Regex,
    Group(Bracket, Vec<Token<'a>>),
    /// The end of a statement.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
    /// The `|a, b|` of a Ruby block.
    Bars,
    /// The pieces of an interpolated string.
    Template,
}

/// What ends a run of tokens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Enclosure {
    Source,
    Inside(Bracket),
    /// The arguments of a call without parentheses.
    BareArguments,
}

/// Returns the tokens, and whether they are complete.
pub fn tokenize(language: Language, source: &str) -> (Vec<Token<'_>>, bool) {
    let mut lexer = Lexer { language, cursor: Cursor { rest: source }, after_heredocs: None, depth: 0, complete: true };
    (lexer.tokens(Enclosure::Source), lexer.complete)
}

pub(super) struct Lexer<'a> {
    pub language: Language,
    pub cursor: Cursor<'a>,
    /// Where the next line starts, once this one has opened a heredoc.
    pub after_heredocs: Option<Cursor<'a>>,
    depth: usize,
    complete: bool,
}

impl<'a> Lexer<'a> {
    pub fn tokens(&mut self, scope: Enclosure) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        if self.depth >= MAX_BRACKETS {
            self.complete = false;
            self.cursor.rest = "";
        }
        self.depth += 1;
        loop {
            self.skip_blanks();
            let Some(next) = self.cursor.peek() else { break };
            if scope == Enclosure::BareArguments && self.ends_bare_arguments(next, &tokens) {
                break;
            }
            if matches!(next, ')' | ']' | '}') || (next == '|' && scope == Enclosure::Inside(Bracket::Bars)) {
                self.cursor.bump();
                if scope != Enclosure::Source {
                    break;
                }
            } else if next == '\n' {
                self.newline(scope, &mut tokens);
            } else if !self.literal(next, &mut tokens) {
                self.token(next, &mut tokens);
            }
        }
        self.depth -= 1;
        tokens
    }

    fn skip_blanks(&mut self) {
        // As an operator, `++` would make the `/` or `<` after it look like the start of a literal.
        const IGNORED: [&str; 4] = ["\\\n", "<?php", "++", "--"];
        let slash_comments = self.language == Php;
        loop {
            self.cursor.take_while(|c| c != '\n' && c.is_whitespace());
            if self.cursor.at("#") || (slash_comments && self.cursor.at("//")) {
                self.cursor.take_line();
            } else if slash_comments && self.cursor.eat("/*") {
                self.cursor.take_through("*/");
            } else if !IGNORED.iter().any(|ignored| self.cursor.eat(ignored)) {
                return;
            }
        }
    }

    fn newline(&mut self, scope: Enclosure, tokens: &mut Vec<Token<'a>>) {
        self.cursor.bump();
        self.cursor =
            self.after_heredocs.take().filter(|after| after.rest.len() < self.cursor.rest.len()).unwrap_or(self.cursor);
        match self.language {
            Ruby if self.cursor.at("=begin") => _ = self.cursor.take_through("\n=end"),
            Perl if self.cursor.at("=pod") || self.cursor.at("=head") => _ = self.cursor.take_through("\n=cut"),
            _ => {}
        }
        self.skip_blanks();
        let goes_on = matches!(tokens.last(), Some(Token::Operator(_))) || self.cursor.rest.starts_with(['.', '&']);
        if self.language == Ruby && matches!(scope, Enclosure::Source | Enclosure::Inside(Bracket::Curly)) && !goes_on {
            tokens.push(Token::End);
        }
    }

    fn token(&mut self, next: char, tokens: &mut Vec<Token<'a>>) {
        let token = match next {
            '(' => self.group(Bracket::Round),
            '[' => self.group(Bracket::Square),
            '{' => self.group(Bracket::Curly),
            '|' if self.language == Ruby && matches!(tokens.last(), None | Some(Token::Keyword("do"))) => {
                self.group(Bracket::Bars)
            }
            '0'..='9' => Token::Text(self.cursor.take_while(is_word).to_owned()),
            _ if self.at_sigil() => self.variable(),
            _ if is_word(next) => return self.word(tokens),
            _ => match self.operator() {
                ";" => Token::End,
                operator => Token::Operator(operator),
            },
        };
        tokens.push(token);
    }

    pub fn group(&mut self, bracket: Bracket) -> Token<'a> {
        self.cursor.bump();
        Token::Group(bracket, self.tokens(Enclosure::Inside(bracket)))
    }

    fn at_sigil(&self) -> bool {
        match (self.language, self.cursor.peek()) {
            (Perl | Php | Ruby, Some('$')) => true,
            (Perl | Ruby, Some('@')) | (Perl, Some('%')) => self.cursor.second().is_some_and(is_word),
            _ => false,
        }
    }

    pub fn variable(&mut self) -> Token<'a> {
        self.cursor.bump();
        let name = self.cursor.take_while(is_word);
        // Punctuation variables such as `$'` and `$#` open neither a string nor a comment.
        if name.is_empty() && self.cursor.rest.starts_with(['\'', '"', '`', '#', '/', '\\', ';', ',', '.', '?', '!']) {
            self.cursor.bump();
        }
        Token::Variable(name)
    }

    fn word(&mut self, tokens: &mut Vec<Token<'a>>) {
        let mut start = self.cursor;
        let mut length = self.cursor.rest.find(|c| !is_word(c)).unwrap_or(self.cursor.rest.len());
        self.cursor.take(length);
        if self.language == Ruby && !self.cursor.at("!=") && (self.cursor.eat("?") || self.cursor.eat("!")) {
            length += 1;
        }
        let word = start.take(length);
        let is_member = tokens.last() == Some(&Token::Operator("."));
        if !is_member && let Some(token) = reserved(self.language, word) {
            return tokens.push(token);
        }
        let is_declared = matches!(tokens.last(), Some(Token::Keyword("def" | "sub" | "class" | "function")));
        tokens.push(Token::Word(word));
        if !is_declared && self.starts_bare_arguments(word) {
            tokens.push(Token::Group(Bracket::Round, self.tokens(Enclosure::BareArguments)));
        }
    }

    fn starts_bare_arguments(&self, callee: &str) -> bool {
        let allowed = match self.language {
            Php => matches!(callee, "echo" | "print" | "include" | "include_once" | "require" | "require_once"),
            _ => true,
        };
        let mut ahead = self.cursor;
        let spaced = !ahead.take_while(|c| c == ' ' || c == '\t').is_empty();
        allowed
            && match ahead.peek() {
                Some('"' | '\'' | '`' | '$' | '@') => true,
                Some('(') => callee == "echo",
                Some('{') => self.language == Perl && matches!(callee, "map" | "grep" | "sort"),
                Some('[' | '%' | '/' | '<' | ':' | '*' | '\\' | '!') => {
                    spaced && ahead.second().is_some_and(|c| !c.is_whitespace() && c != '=')
                }
                Some(c) if is_word(c) => matches!(
                    reserved(self.language, ahead.take_while(is_word)),
                    None | Some(Token::Keyword("my" | "new") | Token::Operator("!"))
                ),
                _ => false,
            }
    }

    fn ends_bare_arguments(&self, next: char, tokens: &[Token]) -> bool {
        match next {
            ';' | ')' | ']' | '}' => true,
            '\n' => self.language == Ruby && !matches!(tokens.last(), Some(Token::Operator(_))),
            _ => {
                tokens.last() != Some(&Token::Operator("."))
                    && matches!(
                        { self.cursor }.take_while(is_word),
                        "if" | "unless" | "while" | "until" | "for" | "foreach" | "or" | "and" | "do" | "then" | "end"
                    )
            }
        }
    }

    fn operator(&mut self) -> &'a str {
        const LONG: [&str; 22] = [
            "===", "!==", "...", "||=", "??=", "?->", "==", "!=", "<=", ">=", "=~", "!~", "=>", "->", "::", "&&", "||",
            "??", "&.", "+=", ".=", "//",
        ];
        let first = self.cursor.peek().map_or(0, char::len_utf8);
        let length = LONG.iter().find(|long| self.cursor.at(long)).map_or(first, |long| long.len());
        match (self.language, self.cursor.take(length)) {
            (Perl | Php, ".") => "+",
            (Perl | Php, "->" | "?->") | (Perl | Php | Ruby, "::") | (_, "&.") => ".",
            (Perl | Php | Ruby, "=>") => ":",
            (Perl, "//") | (_, "??") => "||",
            (_, "===") => "==",
            (_, "<=" | ">=" | ">" | "<" | "=~" | "!~" | "!=" | "!==") => "==",
            (_, "||=" | "??=") => "=",
            (_, ".=") => "+=",
            (_, operator) => operator,
        }
    }
}

fn reserved(language: Language, word: &str) -> Option<Token<'_>> {
    Some(match (language, word) {
        (_, "if" | "else" | "for" | "while" | "return" | "try" | "finally" | "class")
        | (Php, "function" | "new" | "catch" | "throw" | "elseif" | "switch")
        | (Ruby, "module" | "case" | "ensure" | "def" | "do" | "then" | "end" | "begin" | "rescue" | "in" | "when")
        | (Ruby | Perl, "unless" | "until" | "elsif")
        | (Perl, "my" | "our" | "local" | "sub")
        | (Php, "as") => Token::Keyword(word),
        (Perl | Php, "foreach") => Token::Keyword("for"),
        (_, "and") => Token::Operator("&&"),
        (_, "or") => Token::Operator("||"),
        (Ruby | Perl, "not") => Token::Operator("!"),
        (Perl, "eq" | "ne") | (Php, "instanceof") => Token::Operator("=="),
        _ => return None,
    })
}
