//! Blocks, and the statements that start with a keyword.

use std::rc::Rc;

use super::expressions::{self, Commas};
use super::syntax::*;
use super::tokens::{
    at_statement_end, eat_keyword, ends_word, expect, is_dash, is_line_end, is_name_char, sees_keyword, skip_blanks,
    skip_lines, skip_separators,
};
use super::{commands, strings};
use crate::shell::SyntaxFault;
use crate::shell::nesting::Nests;
use crate::shell::scanner::Scanner;
use crate::shell::syntax::Parsed;

type Clause = fn(&mut Scanner<'_>) -> Parsed<PsStatementKind>;

const KEYWORDS: [(&str, Clause); 18] = [
    ("if", if_clause),
    ("foreach", foreach_clause),
    ("for", for_clause),
    ("while", while_clause),
    ("do", do_clause),
    ("switch", switch_clause),
    ("try", try_clause),
    ("trap", trap_clause),
    ("function", |cursor| function(cursor, false)),
    ("filter", |cursor| function(cursor, true)),
    ("class", class),
    ("enum", enumeration),
    ("using", using),
    ("break", |cursor| leave_loop(cursor, |is_labelled| PsLeave::Break { is_labelled })),
    ("continue", |cursor| leave_loop(cursor, |is_labelled| PsLeave::Continue { is_labelled })),
    ("return", |cursor| leave(cursor, PsLeave::Return)),
    ("exit", |cursor| leave(cursor, PsLeave::Exit)),
    ("throw", |cursor| leave(cursor, PsLeave::Throw)),
];

/// A script block with its braces.
pub fn block(cursor: &mut Scanner<'_>) -> Parsed<PsBlock> {
    expect(cursor, "{")?;
    let (start, mut block) = (cursor.at, PsBlock::default());
    cursor.nested(|cursor| block_content(cursor, &mut block))?;
    (block.script, block.range) = (cursor.shared_text(), start..cursor.at);
    expect(cursor, "}")?;
    Ok(block)
}

pub fn block_content(cursor: &mut Scanner<'_>, block: &mut PsBlock) -> Parsed<()> {
    skip_separators(cursor);
    while sees_keyword(cursor, "using") {
        block.begin.push(statement(cursor)?);
        skip_separators(cursor);
    }
    attributes(cursor, &mut block.begin)?;
    if eat_keyword(cursor, "param") {
        expect(cursor, "(")?;
        block.parameters = parameters(cursor)?;
    }
    loop {
        skip_separators(cursor);
        let mut names = ["begin", "dynamicparam", "process", "end", "clean"].into_iter();
        match names.find(|name| eat_keyword(cursor, name)) {
            Some("begin" | "dynamicparam") => block.begin.extend(braced(cursor)?),
            Some("process") => block.process.extend(braced(cursor)?),
            Some(_) => block.end.extend(braced(cursor)?),
            None => return statements(cursor, &mut block.end),
        }
    }
}

/// The attributes of a block, a type or a variable. Unlike a type's name, each has parentheses.
fn attributes(cursor: &mut Scanner<'_>, body: &mut PsBody) -> Parsed<()> {
    let after_name = |name: &str| name.trim_start_matches(|next| is_name_char(next) || next == '.').starts_with('(');
    while cursor.rest().strip_prefix('[').is_some_and(after_name) {
        cursor.grow()?;
        let (start, (_, checks)) = (cursor.at, expressions::bracketed(cursor)?);
        body.push(PsStatement { kind: PsStatementKind::Whenever(checks), span: cursor.span_from(start) });
        skip_lines(cursor);
    }
    Ok(())
}

/// The parameters after an opening parenthesis.
fn parameters(cursor: &mut Scanner<'_>) -> Parsed<Vec<PsParameter>> {
    let mut parameters = Vec::new();
    expressions::separated(cursor, |cursor| {
        let (mut is_switch, mut checks) = (false, Vec::new());
        while cursor.sees("[") {
            let (name, arguments) = expressions::bracketed(cursor)?;
            is_switch |= name.contains("switch");
            checks.extend(arguments);
            skip_lines(cursor);
        }
        expect(cursor, "$")?;
        let name = strings::variable_name(cursor)?.ok_or_else(|| cursor.expected("a parameter's name"))?;
        skip_lines(cursor);
        let default = cursor.eat("=").then(|| expressions::expression(cursor, Commas::Separate)).transpose()?;
        let takes_pipeline =
            checks.iter().filter_map(PsExpr::constant).any(|name| name.starts_with("valuefrompipeline"));
        parameters.push(PsParameter { name, is_switch, takes_pipeline, default, checks });
        Ok(())
    })?;
    Ok(parameters)
}

/// Statements up to whatever closes the enclosing construct, which the caller checks.
fn statements(cursor: &mut Scanner<'_>, body: &mut PsBody) -> Parsed<()> {
    loop {
        skip_separators(cursor);
        attributes(cursor, body)?;
        if at_statement_end(cursor) {
            return Ok(());
        }
        let statement = statement(cursor)?;
        let is_closed = cursor.since(statement.span.start).trim_end().ends_with('}');
        body.push(statement);
        // `&` puts a pipeline in the background.
        if !(at_statement_end(cursor) || is_closed || cursor.eat("&")) {
            return Err(cursor.error(SyntaxFault::Unexpected));
        }
    }
}

pub fn body_until(cursor: &mut Scanner<'_>, closer: &'static str) -> Parsed<PsBody> {
    let mut body = Vec::new();
    cursor.nested(|cursor| statements(cursor, &mut body))?;
    expect(cursor, closer)?;
    Ok(body)
}

fn braced(cursor: &mut Scanner<'_>) -> Parsed<PsBody> {
    expect(cursor, "{")?;
    body_until(cursor, "}")
}

fn parenthesised(cursor: &mut Scanner<'_>) -> Parsed<PsStatement> {
    expect(cursor, "(")?;
    let statement = cursor.nested(statement)?;
    expect(cursor, ")")?;
    Ok(statement)
}

pub fn statement(cursor: &mut Scanner<'_>) -> Parsed<PsStatement> {
    skip_lines(cursor);
    cursor.grow()?;
    let start = cursor.at;
    // A loop's label.
    if cursor.eat(":") {
        cursor.take_while(is_name_char);
        skip_lines(cursor);
        if !["while", "do", "for", "foreach", "switch"].iter().any(|keyword| sees_keyword(cursor, keyword)) {
            cursor.at = start;
        }
    }
    let kind = match KEYWORDS.iter().find(|(keyword, _)| sees_keyword(cursor, keyword)) {
        Some((keyword, clause)) => {
            cursor.at += keyword.len();
            clause(cursor)?
        }
        None => commands::chain(cursor)?,
    };
    Ok(PsStatement { kind, span: cursor.span_from(start) })
}

fn if_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    let mut arms = vec![(parenthesised(cursor)?, braced(cursor)?)];
    while eat_keyword(cursor, "elseif") {
        arms.push((parenthesised(cursor)?, braced(cursor)?));
    }
    let otherwise = if eat_keyword(cursor, "else") { braced(cursor)? } else { Vec::new() };
    Ok(PsStatementKind::If { arms, otherwise })
}

fn foreach_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    expect(cursor, "(")?;
    expect(cursor, "$")?;
    let name = strings::variable_name(cursor)?.ok_or_else(|| cursor.expected("a variable's name"))?;
    skip_lines(cursor);
    if !cursor.take_while(char::is_alphabetic).eq_ignore_ascii_case("in") {
        return Err(cursor.expected("in"));
    }
    let items = Box::new(cursor.nested(statement)?);
    expect(cursor, ")")?;
    Ok(PsStatementKind::ForEach { name, items, body: braced(cursor)? })
}

fn for_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    expect(cursor, "(")?;
    skip_lines(cursor);
    let start = if at_statement_end(cursor) { Vec::new() } else { vec![cursor.nested(statement)?] };
    Ok(PsStatementKind::Loop { start, header: body_until(cursor, ")")?, body: braced(cursor)? })
}

fn while_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    Ok(PsStatementKind::Loop { start: Vec::new(), header: vec![parenthesised(cursor)?], body: braced(cursor)? })
}

fn do_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    let body = braced(cursor)?;
    if !(eat_keyword(cursor, "while") || eat_keyword(cursor, "until")) {
        return Err(cursor.expected("while or until"));
    }
    Ok(PsStatementKind::Loop { start: Vec::new(), header: vec![parenthesised(cursor)?], body })
}

fn switch_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    let mut file = None;
    skip_lines(cursor);
    while cursor.eat_if(is_dash) {
        let names_file = cursor.take_while(char::is_alphabetic).starts_with(['f', 'F']);
        skip_lines(cursor);
        if names_file {
            file = Some(commands::value(cursor)?);
            skip_lines(cursor);
        }
    }
    let reads_file = file.is_some();
    let subject = match file {
        Some(file) => file,
        None => PsExpr::Group(vec![parenthesised(cursor)?]),
    };
    expect(cursor, "{")?;
    let mut arms = Vec::new();
    loop {
        skip_separators(cursor);
        if cursor.eat("}") {
            return Ok(PsStatementKind::Switch { reads_file, subject, arms });
        }
        arms.push((commands::value(cursor)?, braced(cursor)?));
    }
}

/// The types of error that a `catch` or a `trap` is for.
fn skip_types(cursor: &mut Scanner<'_>) -> Parsed<()> {
    skip_lines(cursor);
    while cursor.sees("[") {
        expressions::bracketed(cursor)?;
        skip_lines(cursor);
        cursor.eat(",");
        skip_lines(cursor);
    }
    Ok(())
}

fn try_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    let (body, mut catches) = (braced(cursor)?, Vec::new());
    while eat_keyword(cursor, "catch") {
        skip_types(cursor)?;
        catches.push(braced(cursor)?);
    }
    let finally = if eat_keyword(cursor, "finally") { braced(cursor)? } else { Vec::new() };
    Ok(PsStatementKind::Try { body, catches, finally })
}

fn trap_clause(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    skip_types(cursor)?;
    Ok(PsStatementKind::Whenever(vec![PsExpr::Block(Rc::new(block(cursor)?))]))
}

/// A block, with the parameters that may come before it.
fn callable(cursor: &mut Scanner<'_>) -> Parsed<PsBlock> {
    skip_lines(cursor);
    let listed = if cursor.eat("(") { parameters(cursor)? } else { Vec::new() };
    skip_lines(cursor);
    let mut base_call = Vec::new();
    // A constructor's `: base(…)`.
    if cursor.eat(":") && eat_keyword(cursor, "base") {
        expect(cursor, "(")?;
        base_call = body_until(cursor, ")")?;
    }
    let mut body = block(cursor)?;
    body.parameters.extend(listed);
    body.begin.extend(base_call);
    Ok(body)
}

fn function(cursor: &mut Scanner<'_>, is_filter: bool) -> Parsed<PsStatementKind> {
    skip_lines(cursor);
    let name = cursor.take_while(|next| !ends_word(next)).to_lowercase();
    let mut body = callable(cursor)?;
    if is_filter {
        body.process.append(&mut body.end);
    }
    // `function global:name`
    let name = name.rsplit(':').next().unwrap_or_default().to_owned();
    Ok(PsStatementKind::Function { name, body: Rc::new(body) })
}

fn class(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    cursor.take_while(|next| is_name_char(next) || next.is_whitespace() || ":,.[]".contains(next));
    expect(cursor, "{")?;
    let mut code = Vec::new();
    loop {
        skip_separators(cursor);
        cursor.grow()?;
        if cursor.eat("}") {
            return Ok(PsStatementKind::Whenever(code));
        } else if cursor.sees("[") {
            code.extend(expressions::bracketed(cursor)?.1);
        } else if cursor.eat("$") {
            strings::variable_name(cursor)?;
            skip_blanks(cursor);
            if cursor.eat("=") {
                code.push(cursor.nested(|cursor| expressions::expression(cursor, Commas::Join))?);
            }
        } else if cursor.take_while(is_name_char).is_empty() {
            return Err(cursor.expected("a member of the class"));
        } else if cursor.rest().trim_start().starts_with('(') {
            code.push(PsExpr::Block(Rc::new(callable(cursor)?)));
        }
    }
}

/// Its values are constants, so nothing in it runs.
fn enumeration(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    while !cursor.take_while(|next| !"#}$'\"(".contains(next)).is_empty() || cursor.sees("#") {
        skip_blanks(cursor);
    }
    expect(cursor, "}")?;
    Ok(PsStatementKind::Whenever(Vec::new()))
}

fn using(cursor: &mut Scanner<'_>) -> Parsed<PsStatementKind> {
    cursor.take_while(|next| !is_line_end(next) && next != ';');
    Ok(PsStatementKind::Whenever(Vec::new()))
}

fn leave_loop(cursor: &mut Scanner<'_>, how: fn(bool) -> PsLeave) -> Parsed<PsStatementKind> {
    let is_labelled = !at_statement_end(cursor);
    cursor.take_while(is_name_char);
    leave(cursor, how(is_labelled))
}

fn leave(cursor: &mut Scanner<'_>, how: PsLeave) -> Parsed<PsStatementKind> {
    let value = (!at_statement_end(cursor)).then(|| cursor.nested(statement)).transpose()?;
    Ok(PsStatementKind::Leave(how, value.map(Box::new)))
}
