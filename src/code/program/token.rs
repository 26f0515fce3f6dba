//! One tokenizer for all five languages.
//!
//! It irons out their spelling, so that the scanner sees one language: `->` and `::` become `.`, `or` becomes `||`,
//! `puts x` becomes `puts(x)` and a command in backticks becomes a call to `system`.

use super::Language::{self, JavaScript, Perl, Php, Python, Ruby};
use super::MAX_DEPTH;
use crate::code::cursor::{Cursor, is_word};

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
    /// The blanks before a line of Python or Ruby.
    Indent(usize),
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
pub(super) enum Stretch {
    Source,
    Inside(Bracket),
    /// The arguments of a call without parentheses.
    BareArguments,
    /// The expression in an f-string's braces, up to its format.
    FormatField,
}

/// Returns the tokens, and whether they are complete. `depth` is the nesting that the caller has already used up.
pub fn tokenize(language: Language, source: &str, depth: usize) -> (Vec<Token<'_>>, bool) {
    let mut lexer = Lexer { language, cursor: Cursor { rest: source }, after_heredocs: None, depth, complete: true };
    let mut tokens = Vec::from_iter(matches!(language, Python | Ruby).then_some(Token::Indent(0)));
    tokens.extend(lexer.tokens(Stretch::Source));
    (tokens, lexer.complete)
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
    pub fn tokens(&mut self, scope: Stretch) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        if self.depth >= MAX_DEPTH {
            self.complete = false;
            self.cursor.rest = "";
        }
        self.depth += 1;
        loop {
            self.skip_blanks();
            let Some(next) = self.cursor.peek() else { break };
            if (scope == Stretch::BareArguments && self.ends_bare_arguments(next, &tokens))
                || (scope == Stretch::FormatField && next == ':')
            {
                break;
            }
            if matches!(next, ')' | ']' | '}') || (next == '|' && scope == Stretch::Inside(Bracket::Bars)) {
                self.cursor.bump();
                if scope != Stretch::Source {
                    break;
                }
            } else if next == '\n' {
                self.newline(scope, &mut tokens);
            } else if !self.literal(next, &mut tokens) {
                self.token(next, scope, &mut tokens);
            }
        }
        self.depth -= 1;
        tokens
    }

    fn skip_blanks(&mut self) {
        // As an operator, `++` would make the `/` or `<` after it look like the start of a literal.
        const IGNORED: [&str; 4] = ["\\\n", "<?php", "++", "--"];
        let slash_comments = matches!(self.language, JavaScript | Php);
        loop {
            self.cursor.take_while(|c| c != '\n' && c.is_whitespace());
            if (self.cursor.at("#") && self.language != JavaScript) || (slash_comments && self.cursor.at("//")) {
                self.cursor.take_line();
            } else if slash_comments && self.cursor.eat("/*") {
                self.cursor.take_through("*/");
            } else if !IGNORED.iter().any(|ignored| self.cursor.eat(ignored)) {
                return;
            }
        }
    }

    fn newline(&mut self, scope: Stretch, tokens: &mut Vec<Token<'a>>) {
        self.cursor.bump();
        self.cursor =
            self.after_heredocs.take().filter(|after| after.rest.len() < self.cursor.rest.len()).unwrap_or(self.cursor);
        match self.language {
            Ruby if self.cursor.at("=begin") => _ = self.cursor.take_through("\n=end"),
            Perl if self.cursor.at("=pod") || self.cursor.at("=head") => _ = self.cursor.take_through("\n=cut"),
            _ => {}
        }
        let width = { self.cursor }.take_while(|c| matches!(c, ' ' | '\t')).len();
        self.skip_blanks();
        let ends_statement = match self.language {
            Python => scope == Stretch::Source,
            JavaScript | Ruby => {
                matches!(scope, Stretch::Source | Stretch::Inside(Bracket::Curly))
                    && !matches!(tokens.last(), Some(Token::Operator(_)))
                    && !self.cursor.rest.starts_with(['.', '?', ':', '+', '|', '&', '\n'])
            }
            Perl | Php => false,
        };
        if ends_statement {
            tokens.push(Token::End);
            tokens.extend((scope == Stretch::Source && self.language != JavaScript).then_some(Token::Indent(width)));
        }
    }

    fn token(&mut self, next: char, scope: Stretch, tokens: &mut Vec<Token<'a>>) {
        let token = match next {
            '(' => self.group(Bracket::Round),
            '[' => self.group(Bracket::Square),
            '{' if self.opens_block(tokens) => {
                tokens.extend([Token::End, self.group(Bracket::Curly)]);
                Token::End
            }
            '{' => self.group(Bracket::Curly),
            '|' if self.language == Ruby && matches!(tokens.last(), None | Some(Token::Keyword("do"))) => {
                tokens.extend([Token::End, self.group(Bracket::Bars)]);
                Token::End
            }
            '0'..='9' => Token::Text(self.cursor.take_while(is_word).to_owned()),
            _ if self.at_sigil() => self.variable(),
            _ if self.is_name(next) => return self.word(tokens),
            _ => match self.operator() {
                ";" => Token::End,
                ":" if self.language == Python && scope == Stretch::Source && !is_annotated(tokens) => Token::End,
                operator => Token::Operator(operator),
            },
        };
        tokens.push(token);
    }

    pub fn group(&mut self, bracket: Bracket) -> Token<'a> {
        self.cursor.bump();
        Token::Group(bracket, self.tokens(Stretch::Inside(bracket)))
    }

    /// Whether a `{` here holds the body of a statement, which needs no semicolon after it.
    fn opens_block(&self, tokens: &[Token]) -> bool {
        matches!(self.language, JavaScript | Perl | Php)
            && matches!(
                tokens,
                [.., Token::Group(Bracket::Round, _) | Token::Keyword("else" | "try" | "catch" | "finally")]
                    | [.., Token::Keyword("sub" | "class"), Token::Word(_)]
            )
    }

    fn is_name(&self, c: char) -> bool {
        is_word(c) || (c == '$' && self.language == JavaScript)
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
        let mut length = self.cursor.rest.find(|c| !self.is_name(c)).unwrap_or(self.cursor.rest.len());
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
            tokens.push(Token::Group(Bracket::Round, self.tokens(Stretch::BareArguments)));
        }
    }

    fn starts_bare_arguments(&self, callee: &str) -> bool {
        let allowed = match self.language {
            Ruby | Perl => true,
            Php => matches!(callee, "echo" | "print" | "include" | "include_once" | "require" | "require_once"),
            Python => matches!(callee, "print" | "exec"),
            JavaScript => false,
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
            '\n' => matches!(self.language, Ruby | Python) && !matches!(tokens.last(), Some(Token::Operator(_))),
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
        const LONG: [&str; 24] = [
            "===", "!==", "...", "||=", "??=", "?->", "==", "!=", "<=", ">=", "=~", "!~", "=>", "->", "::", "&&", "||",
            "??", "?.", "&.", "+=", ".=", ":=", "//",
        ];
        let first = self.cursor.peek().map_or(0, char::len_utf8);
        let length = LONG.iter().find(|long| self.cursor.at(long)).map_or(first, |long| long.len());
        match (self.language, self.cursor.take(length)) {
            (Perl | Php, ".") => "+",
            (Perl | Php, "->" | "?->") | (Perl | Php | Ruby, "::") | (_, "?." | "&.") => ".",
            (Perl | Php | Ruby, "=>") => ":",
            (Perl, "//") | (_, "??") => "||",
            (_, "===") => "==",
            (_, "<=" | ">=" | ">" | "=~" | "!~") => "<",
            (_, "!==") => "!=",
            (_, "||=" | "??=") => "=",
            (_, ".=") => "+=",
            (_, operator) => operator,
        }
    }
}

/// Whether a Python colon after `tokens` starts a type, as in `path: str = …`, and not a body.
fn is_annotated(tokens: &[Token]) -> bool {
    matches!(tokens, [Token::Word(_)] | [.., Token::End | Token::Indent(_), Token::Word(_)])
}

fn reserved(language: Language, word: &str) -> Option<Token<'_>> {
    Some(match (language, word) {
        (_, "if" | "else" | "for" | "while" | "return" | "try" | "finally" | "class")
        | (Python, "elif" | "except" | "with" | "def" | "lambda" | "import" | "from" | "assert" | "raise")
        | (Python | JavaScript, "await" | "async" | "yield" | "in" | "as")
        | (JavaScript, "const" | "let" | "var")
        | (JavaScript | Php, "function" | "new" | "catch" | "throw")
        | (Ruby, "def" | "do" | "then" | "end" | "begin" | "rescue" | "in" | "when")
        | (Ruby | Perl, "unless" | "until" | "elsif")
        | (Perl, "my" | "our" | "local" | "sub")
        | (Php, "as") => Token::Keyword(word),
        (Perl | Php, "foreach") => Token::Keyword("for"),
        (Python | Ruby | Perl | Php, "and") => Token::Operator("&&"),
        (Python | Ruby | Perl | Php, "or") => Token::Operator("||"),
        (Python | Ruby | Perl, "not") | (JavaScript, "typeof" | "delete") => Token::Operator("!"),
        (Python, "is") | (Perl, "eq" | "ne") | (JavaScript | Php, "instanceof") => Token::Operator("=="),
        _ => return None,
    })
}
