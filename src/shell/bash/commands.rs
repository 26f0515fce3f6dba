//! Lists, pipelines and simple commands.

use super::cursor::Parser;
use super::heredocs::skip_lines;
use super::words::{self, Position};
use super::{clauses, redirects};
use crate::shell::nesting::Nests;
use crate::shell::syntax::*;

/// A part of a script ends with the first line that takes it past this many pieces.
const PART_PIECES: usize = 1_000;

pub fn script(parser: &mut Parser<'_>) -> Script {
    part(parser, usize::MAX)
}

pub fn next_part(parser: &mut Parser<'_>) -> Option<(Script, usize)> {
    parser.peek()?;
    parser.forget_pieces();
    let part = part(parser, PART_PIECES);
    if part.error.is_some() {
        parser.at = parser.text.len();
    }
    Some((part, parser.pieces_used()))
}

fn part(parser: &mut Parser<'_>, enough: usize) -> Script {
    let mut list = Vec::new();
    let error = match chains(parser, &mut list, enough) {
        Ok(true) => None,
        Ok(false) => parser.peek().map(|_| parser.error(SyntaxFault::Unexpected)),
        Err(error) => Some(error),
    };
    // A limit can be reached where no error can be returned, or hide behind the error that it causes.
    Script { list, error: parser.within_limits().err().or(error) }
}

/// Commands up to whatever closes the enclosing construct, which the caller checks.
pub fn list(parser: &mut Parser<'_>) -> Parsed<List> {
    let mut list = Vec::new();
    chains(parser, &mut list, usize::MAX)?;
    Ok(list)
}

pub fn list_until(parser: &mut Parser<'_>, closer: &'static str) -> Parsed<List> {
    let list = list(parser)?;
    parser.expect_word(closer)?;
    Ok(list)
}

/// Says whether it has stopped only because it has `enough` pieces.
fn chains(parser: &mut Parser<'_>, list: &mut List, enough: usize) -> Parsed<bool> {
    loop {
        skip_lines(parser);
        if at_list_end(parser) {
            return Ok(false);
        }
        if parser.pieces_used() >= enough && parser.heredocs.is_empty() {
            return Ok(true);
        }
        let mut chain = chain(parser)?;
        chain.background = (parser.is_zsh && (parser.eat("&|") || parser.eat("&!"))) || parser.eat("&");
        let separated = chain.background || parser.peek() == Some(b'\n') || (!at_arm_end(parser) && parser.eat(";"));
        list.push(chain);
        if !separated {
            return Ok(false);
        }
    }
}

fn at_arm_end(parser: &Parser<'_>) -> bool {
    parser.sees(";;") || parser.sees(";&")
}

pub fn at_list_end(parser: &mut Parser<'_>) -> bool {
    matches!(parser.peek(), None | Some(b')'))
        || at_arm_end(parser)
        || matches!(parser.keyword(), Some("then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"))
}

pub fn chain(parser: &mut Parser<'_>) -> Parsed<AndOr> {
    let mut chain = AndOr { first: pipeline(parser)?, rest: Vec::new(), background: false };
    loop {
        let connector = match parser.peek() {
            Some(b'&') if parser.eat("&&") => Connector::And,
            Some(b'|') if parser.eat("||") => Connector::Or,
            _ => return Ok(chain),
        };
        skip_lines(parser);
        chain.rest.push((connector, pipeline(parser)?));
    }
}

fn pipeline(parser: &mut Parser<'_>) -> Parsed<Pipeline> {
    parser.grow(1)?;
    let mut pipeline = Pipeline { negated: false, commands: Vec::with_capacity(1) };
    loop {
        if parser.eat_word("!") {
            pipeline.negated ^= true;
        } else if parser.eat_word("time") {
            for option in ["-p", "--"] {
                parser.skip_blanks();
                parser.eat_word(option);
            }
        } else {
            break;
        }
        parser.skip_blanks();
        if matches!(parser.peek(), None | Some(b'\n' | b';' | b')')) {
            return Ok(pipeline);
        }
    }
    loop {
        let mut command = command(parser)?;
        let piped = !parser.sees("||") && parser.eat("|");
        if piped && parser.eat("&") {
            let stdout = Word { parts: vec![Part::Bare("1".into())], span: command.span, value_at: None };
            let kind = RedirectKind::Path(OpenMode::Duplicate, stdout);
            command.redirects.push(Redirect { descriptor: Descriptor::Number(2), kind });
        }
        pipeline.commands.push(command);
        if !piped {
            return Ok(pipeline);
        }
        skip_lines(parser);
    }
}

pub fn command(parser: &mut Parser<'_>) -> Parsed<Command> {
    let start = parser.at;
    let Some(kind) = parser.nested(clauses::compound)? else { return simple_command(parser) };
    parser.grow(1)?;
    let mut command = Command { kind, redirects: Vec::new(), span: parser.span_from(start) };
    parser.skip_blanks();
    while let Some(redirect) = redirects::redirect(parser)? {
        command.redirects.push(redirect);
        command.span = parser.span_from(start);
        parser.skip_blanks();
    }
    Ok(command)
}

fn simple_command(parser: &mut Parser<'_>) -> Parsed<Command> {
    let start = parser.at;
    let mut span = parser.span_from(start);
    let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
    loop {
        if let Some(redirect) = redirects::redirect(parser)? {
            redirects.push(redirect);
        } else if !parser.at_word() || (parser.is_zsh && parser.sees_word("}")) {
            break;
        } else if words.is_empty() {
            let word = words::word(parser, Position::CommandStart)?;
            if word.value_at.is_some() { assignments.push(word) } else { words.push(word) }
        } else {
            words.push(words::argument(parser)?);
        }
        span = parser.span_from(start);
        parser.skip_blanks();
    }
    let kind = match words.as_slice() {
        [] if assignments.is_empty() && redirects.is_empty() => return Err(parser.error(SyntaxFault::Unexpected)),
        [name] if assignments.is_empty() && parser.eat("(") => {
            parser.skip_blanks();
            parser.expect(")")?;
            let function = parser.nested(|parser| clauses::function_body(parser, name))?;
            span = parser.span_from(start);
            function
        }
        _ => CommandKind::Simple { assignments, words },
    };
    Ok(Command { kind, redirects, span })
}
