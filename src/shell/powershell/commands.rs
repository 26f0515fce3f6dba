//! Pipelines, commands, their arguments and redirections.

use super::expressions::{self, Commas};
use super::syntax::*;
use super::tokens::{
    at_statement_end, ends_word, is_dash, is_line_end, is_name_char, is_quote, sees_keyword, skip_blanks, skip_lines,
};
use super::{statements, strings};
use crate::shell::Connector;
use crate::shell::nesting::Nests;
use crate::shell::scanner::Scanner;
use crate::shell::syntax::Parsed;

const ASSIGNMENTS: [&str; 7] = ["=", "+=", "-=", "*=", "/=", "%=", "??="];

/// An assignment, or pipelines joined by `&&` and `||`.
pub fn chain(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    let start = cursor.at;
    let kind = if expressions::sees_expression(cursor) {
        let expression = expressions::expression(cursor, Commas::Join)?;
        if let Some(sign) = ASSIGNMENTS.into_iter().find(|sign| cursor.eat(sign)) {
            let value = Box::new(cursor.nested(statements::statement)?);
            return Ok(PsStatementKind::Assign { target: expression, operator: sign.trim_end_matches('='), value });
        }
        Some(expression)
    } else {
        None
    };
    let (first, mut rest) = (pipeline(cursor, start, kind)?, Vec::new());
    loop {
        let connector = match () {
            () if cursor.eat("&&") => Connector::And,
            () if cursor.eat("||") => Connector::Or,
            () => return Ok(PsStatementKind::Chain { first, rest }),
        };
        skip_lines(cursor);
        let start = cursor.at;
        let leading = expressions::sees_expression(cursor).then(|| expressions::expression(cursor, Commas::Join));
        rest.push((connector, pipeline(cursor, start, leading.transpose()?)?));
    }
}

/// Only the first element may be an expression, which has then been read already.
fn pipeline(cursor: &mut Scanner<'_>, start: usize, leading: Option<PsExpr>) -> Parsed<Vec<PsStage>> {
    let mut stages = vec![match leading {
        Some(expression) => {
            let mut redirects = Vec::new();
            while let Some(redirect) = redirect(cursor)? {
                redirects.push(redirect);
            }
            PsStage { kind: PsStageKind::Expression(expression), redirects, span: cursor.span_from(start) }
        }
        None => command(cursor)?,
    }];
    loop {
        // The pipe may start the next line.
        let end = cursor.at;
        skip_lines(cursor);
        if cursor.sees("||") || !cursor.eat("|") {
            cursor.at = end;
            return Ok(stages);
        }
        skip_lines(cursor);
        stages.push(command(cursor)?);
    }
}

fn command(cursor: &mut Scanner<'_>) -> Parsed<PsStage> {
    let start = cursor.at;
    let stands_alone = |next: char| ends_word(next) || is_quote(next) || next == '$';
    let dotted = cursor.peek_second().is_some_and(stands_alone) && cursor.eat(".");
    let name = if dotted || cursor.eat("&") {
        skip_blanks(cursor);
        value(cursor)?
    } else if expressions::sees_expression(cursor) || cursor.sees("<") {
        return Err(cursor.expected("a command"));
    } else {
        cursor.grow()?;
        strings::word(cursor)?
    };
    let (mut arguments, mut redirects, mut span) = (Vec::new(), Vec::new(), cursor.span_from(start));
    while !(at_statement_end(cursor) || cursor.sees("|") || cursor.sees("&")) {
        let from = cursor.at;
        match redirect(cursor)? {
            Some(redirect) => redirects.push(redirect),
            None => arguments.push(PsArgument { kind: argument(cursor)?, span: cursor.span_from(from) }),
        }
        span = cursor.span_from(start);
    }
    Ok(PsStage { kind: PsStageKind::Command { name, dotted, arguments }, redirects, span })
}

fn redirect(cursor: &mut Scanner<'_>) -> Parsed<Option<PsRedirect>> {
    skip_blanks(cursor);
    let stream = match (cursor.peek(), cursor.peek_second()) {
        (Some('<'), _) => return Err(cursor.expected("a pipe, since PowerShell has no <")),
        (Some('>'), _) => Some(1),
        (Some('*' | '1'..='6'), Some('>')) => cursor.bump().and_then(|number| number.to_digit(10)),
        _ => return Ok(None),
    };
    cursor.eat(">");
    cursor.grow()?;
    if cursor.eat("&1") || cursor.eat("&2") {
        return Ok(Some(PsRedirect { stream, appends: false, file: None }));
    }
    let appends = cursor.eat(">");
    skip_blanks(cursor);
    Ok(Some(PsRedirect { stream, appends, file: Some(value(cursor)?) }))
}

fn argument(cursor: &mut Scanner<'_>) -> Parsed<PsArgumentKind> {
    let start = cursor.at;
    if sees_keyword(cursor, "--%") {
        cursor.at += "--%".len();
        let mut quoted = false;
        while let Some(next) = cursor.peek().filter(|&next| !is_line_end(next)) {
            if !quoted && (next == '|' || cursor.sees("&&")) {
                break;
            }
            quoted ^= cursor.bump() == Some('"');
        }
        return Ok(PsArgumentKind::Verbatim(cursor.since(start + "--%".len()).trim().to_owned()));
    }
    if cursor.eat("@") {
        let name = cursor.take_while(|next| is_name_char(next) || next == ':');
        if !name.is_empty() && cursor.peek().is_none_or(ends_word) {
            return cursor.grow().map(|()| PsArgumentKind::Splat(name.to_lowercase()));
        }
    } else if cursor.eat_if(is_dash) && cursor.peek().is_some_and(|next| next.is_alphabetic() || "_?".contains(next)) {
        cursor.grow()?;
        let name = cursor.take_while(|next| is_name_char(next) || "-?".contains(next)).to_owned();
        if cursor.eat(":") {
            let attached = (!at_statement_end(cursor)).then(|| values(cursor)).transpose()?;
            return Ok(PsArgumentKind::Named(name, attached));
        }
        if cursor.peek().is_none_or(ends_word) && !cursor.sees(",") {
            return Ok(PsArgumentKind::Named(name, None));
        }
    }
    cursor.at = start;
    values(cursor).map(PsArgumentKind::Value)
}

/// One argument, or several with commas between them.
fn values(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let mut items = Vec::new();
    loop {
        let (item, end) = (value(cursor)?, cursor.at);
        skip_blanks(cursor);
        if !cursor.eat(",") {
            cursor.at = end;
            if items.is_empty() {
                return Ok(item);
            }
            items.push(item);
            return Ok(PsExpr::List(items));
        }
        items.push(item);
        skip_lines(cursor);
    }
}

/// One value in a command: a bare word, unless it starts as only an expression can.
pub fn value(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    cursor.grow()?;
    let start = cursor.at;
    if ["(", "{", "$(", "@(", "@{"].into_iter().any(|opener| cursor.sees(opener)) || strings::sees_string(cursor) {
        return expressions::operand(cursor);
    }
    // `$a.b` and `$a[0]` are expressions, while `$a\b` is a word.
    if cursor.eat("$")
        && let Some(name) = strings::variable_name(cursor)?
        && cursor.peek().is_none_or(|next| ends_word(next) || matches!(next, '.' | '[') || cursor.sees("::"))
    {
        return expressions::steps(cursor, PsExpr::Variable(name));
    }
    cursor.at = start;
    strings::word(cursor)
}
