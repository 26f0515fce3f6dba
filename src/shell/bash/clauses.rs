//! Compound commands: those that start with a reserved word or a parenthesis.

use std::rc::Rc;

use super::cursor::{Parser, ends_word};
use super::heredocs::skip_lines;
use super::words::{self, Position};
use super::{commands, parts};
use crate::shell::is_name_byte;
use crate::shell::syntax::*;

pub fn compound(parser: &mut Parser<'_>) -> Parsed<Option<CommandKind>> {
    if parser.peek() == Some(b'(') {
        return parenthesised(parser).map(Some);
    }
    // After a pipe, `time` is an ordinary program.
    let Some(keyword) = parser.keyword().filter(|&keyword| keyword != "time") else { return Ok(None) };
    let unexpected = parser.at;
    parser.eat(keyword);
    parser.skip_blanks();
    Ok(Some(match keyword {
        "{" => CommandKind::Group(commands::list_until(parser, "}")?),
        "if" => if_clause(parser)?,
        "while" | "until" => CommandKind::While {
            until: keyword == "until",
            condition: commands::list_until(parser, "do")?,
            body: commands::list_until(parser, "done")?,
        },
        "for" | "select" => for_clause(parser)?,
        "case" => case_clause(parser)?,
        "[[" => test_clause(parser)?,
        "function" => function_clause(parser)?,
        "coproc" => coproc_clause(parser)?,
        _ => {
            parser.at = unexpected;
            return Err(parser.error(SyntaxFault::Unexpected));
        }
    }))
}

fn parenthesised(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    parser.eat("(");
    if let Some(expression) = parts::arithmetic_in_parentheses(parser)? {
        return Ok(CommandKind::Arithmetic(expression));
    }
    let list = commands::list(parser)?;
    if list.is_empty() {
        return Err(parser.error(SyntaxFault::Expected("a command")));
    }
    parser.expect(")")?;
    Ok(CommandKind::Subshell(list))
}

fn if_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    let mut arms = vec![(commands::list_until(parser, "then")?, commands::list(parser)?)];
    while parser.eat_word("elif") {
        arms.push((commands::list_until(parser, "then")?, commands::list(parser)?));
    }
    let otherwise = if parser.eat_word("else") { commands::list(parser)? } else { Vec::new() };
    parser.expect_word("fi")?;
    Ok(CommandKind::If { arms, otherwise })
}

fn for_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    if parser.eat("(") {
        let header =
            parts::arithmetic_in_parentheses(parser)?.ok_or_else(|| parser.error(SyntaxFault::Expected("((…))")))?;
        return Ok(CommandKind::ArithmeticFor { header, body: loop_body(parser)? });
    }
    let name = words::required_word(parser)?.bare().unwrap_or_default().to_owned();
    if parser.is_zsh && parser.eat("(") {
        return Ok(CommandKind::For { name, words: Some(words::array(parser)?), body: loop_body(parser)? });
    }
    skip_lines(parser);
    let mut words = parser.eat_word("in").then(Vec::new);
    if let Some(words) = &mut words {
        parser.skip_blanks();
        while parser.at_word() {
            words.push(words::argument(parser)?);
            parser.skip_blanks();
        }
    }
    Ok(CommandKind::For { name, words, body: loop_body(parser)? })
}

fn loop_body(parser: &mut Parser<'_>) -> Parsed<List> {
    parser.skip_blanks();
    parser.eat(";");
    skip_lines(parser);
    if parser.eat_word("{") {
        return commands::list_until(parser, "}");
    }
    if parser.is_zsh && !parser.sees_word("do") {
        return Ok(vec![commands::chain(parser)?]);
    }
    parser.expect_word("do")?;
    commands::list_until(parser, "done")
}

fn case_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    let subject = words::required_word(parser)?;
    skip_lines(parser);
    parser.expect_word("in")?;
    let mut arms = Vec::new();
    loop {
        skip_lines(parser);
        if parser.eat_word("esac") {
            return Ok(CommandKind::Case { subject, arms });
        }
        parser.eat("(");
        let mut patterns = vec![words::required_word(parser)?];
        while parser.eat("|") {
            patterns.push(words::required_word(parser)?);
        }
        parser.expect(")")?;
        let body = commands::list(parser)?;
        let goes_on = parser.eat(";;&") || parser.eat(";&");
        if !goes_on && !parser.eat(";;") && !parser.sees_word("esac") {
            return Err(parser.error(SyntaxFault::Expected("esac")));
        }
        arms.push(CaseArm { patterns, body, goes_on });
    }
}

fn test_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    let mut words: Vec<Word> = Vec::new();
    loop {
        skip_lines(parser);
        let start = parser.at;
        if parser.eat_word("]]") {
            return Ok(CommandKind::Test(words));
        }
        let word = if words.last().and_then(Word::bare) == Some("=~") {
            words::word(parser, Position::Regex)?
        } else if parser.at_word() {
            words::word(parser, Position::Argument)?
        } else if let Some(operator) = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|token| parser.eat(token)) {
            parser.grow(1)?;
            Word { parts: vec![Part::Bare(operator.into())], span: parser.span_from(start), value_at: None }
        } else {
            return Err(parser.error(SyntaxFault::Expected("]]")));
        };
        words.push(word);
    }
}

fn function_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    let name = words::required_word(parser)?;
    // The parentheses are optional, and an opening one may start the body instead.
    let body_start = parser.at;
    if parser.eat("(") {
        parser.skip_blanks();
        if !parser.eat(")") {
            parser.at = body_start;
        }
    }
    function_body(parser, &name)
}

pub fn function_body(parser: &mut Parser<'_>, name: &Word) -> Parsed<CommandKind> {
    skip_lines(parser);
    Ok(CommandKind::Function {
        name: name.bare().unwrap_or_default().to_owned(),
        body: Rc::new(commands::command(parser)?),
    })
}

fn coproc_clause(parser: &mut Parser<'_>) -> Parsed<CommandKind> {
    // A first word is the coprocess's name only if a compound command follows it.
    let start = parser.at;
    if parser.keyword().is_none() {
        parser.take_while(is_name_byte);
        let name_ended = parser.peek().is_some_and(ends_word);
        parser.skip_blanks();
        if !name_ended || (parser.keyword().is_none() && parser.peek() != Some(b'(')) || commands::at_list_end(parser) {
            parser.at = start;
        }
    }
    Ok(CommandKind::Coproc(Box::new(commands::command(parser)?)))
}
