//! Expressions: operators, casts, members and literals.

use std::rc::Rc;

use super::syntax::{PsExpr, PsStep};
use super::tokens::{ends_word, expect, is_dash, is_name_char, skip_blanks, skip_lines, skip_separators};
use super::{statements, strings};
use crate::shell::nesting::Nests;
use crate::shell::scanner::Scanner;
use crate::shell::syntax::Parsed;

/// The binary operators, from the loosest to the tightest. Those that are words follow a dash.
const PRECEDENCE: [&[&str]; 8] = [
    &["and", "or", "xor"],
    &["band", "bor", "bxor"],
    &[
        "eq",
        "ne",
        "gt",
        "ge",
        "lt",
        "le",
        "like",
        "notlike",
        "match",
        "notmatch",
        "replace",
        "contains",
        "notcontains",
        "in",
        "notin",
        "split",
        "join",
        "is",
        "isnot",
        "as",
        "shl",
        "shr",
    ],
    &["??"],
    &["+", "-"],
    &["*", "/", "%"],
    &["f"],
    &[".."],
];

/// Whether a comma makes a list, or separates the arguments of a method or the parameters of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    Join,
    Separate,
}

/// Whether a pipeline's element that starts here is an expression, and so no command.
pub fn sees_expression(cursor: &Scanner<'_>) -> bool {
    let second = cursor.peek_second();
    match cursor.peek() {
        Some('$' | '(' | '{' | '[' | '@' | ',' | '+') => true,
        Some('!') => !second.is_some_and(char::is_alphabetic),
        Some(_) if let Some((word, _)) = dashed_word(cursor) => dashed_unary(word).is_some(),
        _ => {
            let after_number = number_length(cursor.rest()).and_then(|length| cursor.rest().get(length..));
            strings::sees_string(cursor) || after_number.is_some_and(|rest| !rest.starts_with([':', '>']))
        }
    }
}

/// The length of the number that starts `text`; `None` if it is the start of a word such as `7z`.
fn number_length(text: &str) -> Option<usize> {
    let digits = |from: usize, radix: u32| {
        from + text.get(from..).map_or(0, |rest| rest.chars().take_while(|next| next.is_digit(radix)).count())
    };
    let has =
        |at: usize, wanted: &str| text.get(at..at + wanted.len()).is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let mut end = if has(0, "0x") || has(0, "0b") { digits(2, 16) } else { digits(0, 10) };
    if has(end, ".") && !has(end, "..") && (end > 0 || digits(1, 10) > 1) {
        end = digits(end + 1, 10);
    }
    if end == 0 {
        return None;
    }
    let exponent = end + 1 + usize::from(has(end + 1, "-") || has(end + 1, "+"));
    if has(end, "e") && digits(exponent, 10) > exponent {
        end = digits(exponent, 10);
    }
    for suffixes in [&["ul", "us", "uy", "d", "l", "n", "s", "u", "y"][..], &["kb", "mb", "gb", "tb", "pb"]] {
        end += suffixes.iter().find(|suffix| has(end, suffix)).map_or(0, |suffix| suffix.len());
    }
    let ends = |next: char| ends_word(next) || is_dash(next) || "!#%*+./<=>]?:".contains(next);
    text.get(end..)?.chars().next().is_none_or(ends).then_some(end)
}

pub fn expression(cursor: &mut Scanner<'_>, commas: Commas) -> Parsed<PsExpr> {
    let condition = binary(cursor, 0, commas)?;
    if cursor.sees("??") || !cursor.eat("?") {
        return Ok(condition);
    }
    cursor.nested(|cursor| {
        let one = expression(cursor, commas)?;
        expect(cursor, ":")?;
        Ok(PsExpr::Choice(Box::new([condition, one, expression(cursor, commas)?])))
    })
}

/// An expression whose operators are at least as tight as `loosest`.
fn binary(cursor: &mut Scanner<'_>, loosest: usize, commas: Commas) -> Parsed<PsExpr> {
    let mut left = list(cursor, commas)?;
    while let Some((level, ..)) = operator_ahead(cursor).filter(|(level, ..)| *level >= loosest) {
        let mut rest = Vec::new();
        while let Some((_, operator, length)) = operator_ahead(cursor).filter(|(next, ..)| *next == level) {
            cursor.at += length;
            rest.push((operator, binary(cursor, level + 1, commas)?));
        }
        left = PsExpr::Binary(Box::new(left), rest);
    }
    Ok(left)
}

/// The letters after a dash, and the length of both.
fn dashed_word<'a>(cursor: &Scanner<'a>) -> Option<(&'a str, usize)> {
    let after = cursor.rest().strip_prefix(is_dash)?;
    let word = after.split(|next: char| !next.is_ascii_alphabetic()).next()?;
    Some((word, cursor.rest().len() - after.len() + word.len()))
}

/// The precedence, name and length of the binary operator ahead.
fn operator_ahead(cursor: &mut Scanner<'_>) -> Option<(usize, &'static str, usize)> {
    skip_blanks(cursor);
    let (written, length) = match (cursor.peek()?, dashed_word(cursor)) {
        (_, Some(("", length))) => ("-", length),
        (_, Some(word)) => word,
        ('?' | '.', _) => (cursor.rest().get(..2)?, 2),
        ('+' | '*' | '/' | '%', _) if !cursor.sees("*>") => (cursor.rest().get(..1)?, 1),
        _ => return None,
    };
    let assigns = !written.starts_with(char::is_alphabetic) && cursor.rest().get(length..)?.starts_with('=');
    let find = |written: &str| {
        PRECEDENCE.iter().enumerate().find_map(|(level, operators)| {
            Some((level, *operators.iter().find(|operator| operator.eq_ignore_ascii_case(written))?, length))
        })
    };
    find(written).or_else(|| find(written.strip_prefix(['c', 'i', 'C', 'I'])?)).filter(|_| !assigns)
}

fn list(cursor: &mut Scanner<'_>, commas: Commas) -> Parsed<PsExpr> {
    let first = unary(cursor)?;
    skip_blanks(cursor);
    if commas == Commas::Separate || !cursor.sees(",") {
        return Ok(first);
    }
    let mut items = vec![first];
    while cursor.eat(",") {
        items.push(unary(cursor)?);
        skip_blanks(cursor);
    }
    Ok(PsExpr::List(items))
}

fn unary(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    skip_lines(cursor);
    cursor.grow()?;
    if cursor.sees("[") {
        return cursor.nested(cast);
    }
    let Some(operator) = unary_operator(cursor) else {
        let operand = operand(cursor)?;
        skip_blanks(cursor);
        let steps = cursor.eat("++") || cursor.eat("--");
        return Ok(if steps { PsExpr::Unary("++", Box::new(operand)) } else { operand });
    };
    Ok(PsExpr::Unary(operator, Box::new(cursor.nested(unary)?)))
}

fn unary_operator(cursor: &mut Scanner<'_>) -> Option<&'static str> {
    let signs = [("++", "++"), ("--", "++"), ("!", "not"), (",", ","), ("+", "+")];
    if let Some((_, operator)) = signs.into_iter().find(|(sign, _)| cursor.eat(sign)) {
        return Some(operator);
    }
    let (word, length) = dashed_word(cursor)?;
    dashed_unary(word).inspect(|_| cursor.at += length)
}

fn dashed_unary(word: &str) -> Option<&'static str> {
    if word.is_empty() {
        Some("-")
    } else {
        ["not", "bnot", "join", "split"].into_iter().find(|known| known.eq_ignore_ascii_case(word))
    }
}

fn cast(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let (name, mut checks) = bracketed(cursor)?;
    if cursor.sees("::") || (cursor.sees(".") && !cursor.sees("..")) {
        return steps(cursor, PsExpr::Type(name));
    }
    skip_blanks(cursor);
    let is_binary = cursor.sees(",") || dashed_word(cursor).is_some_and(|(word, _)| !word.is_empty());
    if is_binary || !sees_expression(cursor) {
        return Ok(PsExpr::Type(name));
    }
    let cast = PsExpr::Cast(name, Box::new(unary(cursor)?));
    if checks.is_empty() {
        return Ok(cast);
    }
    checks.push(cast);
    Ok(PsExpr::List(checks))
}

/// A type's name or an attribute, with the attribute's arguments. A named one is its name, then its value.
pub fn bracketed(cursor: &mut Scanner<'_>) -> Parsed<(String, Vec<PsExpr>)> {
    cursor.eat("[");
    let (start, mut depth) = (cursor.at, 0_usize);
    loop {
        cursor.take_while(|next| is_name_char(next) || " \t.,+`=-".contains(next));
        match cursor.peek() {
            Some('[') => depth += 1,
            Some(']') if depth > 0 => depth -= 1,
            _ => break,
        }
        cursor.bump();
    }
    let name = cursor.since(start).trim().to_lowercase();
    if name.is_empty() {
        return Err(cursor.expected("a type's name"));
    }
    let mut arguments = Vec::new();
    if cursor.eat("(") {
        separated(cursor, |cursor| {
            if cursor.peek().is_some_and(char::is_alphabetic) {
                arguments.push(PsExpr::Bare(cursor.take_while(is_name_char).to_lowercase()));
                skip_blanks(cursor);
                if !cursor.eat("=") {
                    return cursor.grow();
                }
            }
            arguments.push(expression(cursor, Commas::Separate)?);
            Ok(())
        })?;
    }
    expect(cursor, "]")?;
    Ok((name.strip_prefix("system.").unwrap_or(&name).to_owned(), arguments))
}

/// Reads items between commas, up to and past a closing parenthesis.
pub fn separated(cursor: &mut Scanner<'_>, mut item: impl FnMut(&mut Scanner<'_>) -> Parsed<()>) -> Parsed<()> {
    skip_lines(cursor);
    while !cursor.sees(")") {
        cursor.nested(&mut item)?;
        skip_lines(cursor);
        if !cursor.eat(",") {
            break;
        }
        skip_lines(cursor);
    }
    expect(cursor, ")")
}

/// A value, with the members and indexes that follow it.
pub fn operand(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let value = primary(cursor)?;
    steps(cursor, value)
}

fn primary(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    if cursor.eat("(") || cursor.eat("$(") || cursor.eat("@(") {
        Ok(PsExpr::Group(statements::body_until(cursor, ")")?))
    } else if cursor.eat("@{") {
        cursor.nested(table)
    } else if cursor.sees("{") {
        Ok(PsExpr::Block(Rc::new(statements::block(cursor)?)))
    } else if cursor.eat("$") {
        strings::variable_name(cursor)?.map(PsExpr::Variable).ok_or_else(|| cursor.expected("a variable's name"))
    } else if strings::sees_string(cursor) {
        strings::string(cursor)
    } else {
        let start = cursor.at;
        cursor.at += number_length(cursor.rest()).ok_or_else(|| cursor.expected("a value"))?;
        Ok(PsExpr::Literal(cursor.since(start).to_owned()))
    }
}

fn table(cursor: &mut Scanner<'_>) -> Parsed<PsExpr> {
    let mut entries = Vec::new();
    loop {
        skip_separators(cursor);
        if cursor.eat("}") {
            return Ok(PsExpr::Table(entries));
        }
        let key = match cursor.peek() {
            Some(next) if next.is_alphabetic() || next == '_' => {
                PsExpr::Bare(cursor.take_while(|next| is_name_char(next) || next == '-').to_owned())
            }
            _ => unary(cursor)?,
        };
        expect(cursor, "=")?;
        entries.push((key, statements::statement(cursor)?));
    }
}

pub fn steps(cursor: &mut Scanner<'_>, base: PsExpr) -> Parsed<PsExpr> {
    let mut steps = Vec::new();
    loop {
        if cursor.eat("[") || cursor.eat("?[") {
            steps.push(PsStep::Index(cursor.nested(|cursor| expression(cursor, Commas::Join))?));
            expect(cursor, "]")?;
            continue;
        }
        let Some(name) = member_name(cursor)? else { break };
        if name.constant().is_some() && sees_type_arguments(cursor) {
            bracketed(cursor)?;
        }
        let mut arguments = Vec::new();
        if cursor.eat("(") {
            separated(cursor, |cursor| expression(cursor, Commas::Separate).map(|argument| arguments.push(argument)))?;
        } else if cursor.sees("{") && matches!(name.constant(), Some("where" | "foreach")) {
            arguments.push(primary(cursor)?);
        } else {
            steps.push(PsStep::Member(name));
            continue;
        }
        steps.push(PsStep::Call(name, arguments));
    }
    Ok(if steps.is_empty() { base } else { PsExpr::Path(Box::new(base), steps) })
}

/// The `[string]` of `::Empty[string]()`. An index cannot start with a letter.
fn sees_type_arguments(cursor: &Scanner<'_>) -> bool {
    cursor.sees("[") && cursor.peek_second().is_some_and(char::is_alphabetic)
}

fn member_name(cursor: &mut Scanner<'_>) -> Parsed<Option<PsExpr>> {
    let start = cursor.at;
    if cursor.sees("..") || !(cursor.eat(".") || cursor.eat("::") || cursor.eat("?.")) {
        return Ok(None);
    }
    cursor.grow()?;
    // A chain of calls may go on after a line break, and `$a. b` is two arguments.
    if cursor.rest().trim_start_matches([' ', '\t']).starts_with(['\r', '\n']) {
        skip_lines(cursor);
    }
    match cursor.peek() {
        Some(next) if is_name_char(next) => Ok(Some(PsExpr::Bare(cursor.take_while(is_name_char).to_lowercase()))),
        Some('$' | '(') => primary(cursor).map(Some),
        _ if strings::sees_string(cursor) => primary(cursor).map(Some),
        _ => {
            cursor.at = start;
            Ok(None)
        }
    }
}
