//! Blocks, and the statements that start with a keyword.

use std::rc::Rc;

use super::cursor::{PsCursor, ends_word, is_dash, is_line_end, is_name_char};
use super::expressions::{self, Commas};
use super::syntax::*;
use super::{commands, strings};
use crate::shell::SyntaxFault;
use crate::shell::cursor::Parsed;

type Clause = fn(&mut PsCursor<'_>) -> Parsed<PsStatementKind>;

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
    ("break", |cursor| leave(cursor, PsLeave::Break)),
    ("continue", |cursor| leave(cursor, PsLeave::Continue)),
    ("return", |cursor| leave(cursor, PsLeave::Return)),
    ("exit", |cursor| leave(cursor, PsLeave::Exit)),
    ("throw", |cursor| leave(cursor, PsLeave::Throw)),
];

/// A script block with its braces.
pub fn block(cursor: &mut PsCursor<'_>) -> Parsed<PsBlock> {
    cursor.expect("{")?;
    let (start, mut block) = (cursor.at, PsBlock::default());
    cursor.nested(|cursor| block_content(cursor, &mut block))?;
    (block.script, block.range) = (cursor.shared_text(), start..cursor.at);
    cursor.expect("}")?;
    Ok(block)
}

pub fn block_content(cursor: &mut PsCursor<'_>, block: &mut PsBlock) -> Parsed<()> {
    cursor.skip_separators();
    while cursor.sees_keyword("using") {
        block.begin.push(statement(cursor)?);
        cursor.skip_separators();
    }
    attributes(cursor, &mut block.begin)?;
    if cursor.eat_keyword("param") {
        cursor.expect("(")?;
        block.parameters = parameters(cursor)?;
    }
    loop {
        cursor.skip_separators();
        let mut names = ["begin", "dynamicparam", "process", "end", "clean"].into_iter();
        match names.find(|name| cursor.eat_keyword(name)) {
            Some("begin" | "dynamicparam") => block.begin.extend(braced(cursor)?),
            Some("process") => block.process.extend(braced(cursor)?),
            Some(_) => block.end.extend(braced(cursor)?),
            None => return statements(cursor, &mut block.end),
        }
    }
}

/// The attributes of a block, a type or a variable. Unlike a type's name, each has parentheses.
fn attributes(cursor: &mut PsCursor<'_>, body: &mut PsBody) -> Parsed<()> {
    let after_name = |name: &str| name.trim_start_matches(|next| is_name_char(next) || next == '.').starts_with('(');
    while cursor.rest().strip_prefix('[').is_some_and(after_name) {
        cursor.grow()?;
        let (start, (_, checks)) = (cursor.at, expressions::bracketed(cursor)?);
        body.push(PsStatement { kind: PsStatementKind::Whenever(checks), span: cursor.span_from(start) });
        cursor.skip_lines();
    }
    Ok(())
}

/// The parameters after an opening parenthesis.
fn parameters(cursor: &mut PsCursor<'_>) -> Parsed<Vec<PsParameter>> {
    let mut parameters = Vec::new();
    expressions::separated(cursor, |cursor| {
        let (mut is_switch, mut checks) = (false, Vec::new());
        while cursor.sees("[") {
            let (name, arguments) = expressions::bracketed(cursor)?;
            is_switch |= name.contains("switch");
            checks.extend(arguments);
            cursor.skip_lines();
        }
        cursor.expect("$")?;
        let name = strings::variable_name(cursor)?.ok_or_else(|| cursor.expected("a parameter's name"))?;
        cursor.skip_lines();
        let default = cursor.eat("=").then(|| expressions::expression(cursor, Commas::Separate)).transpose()?;
        let takes_pipeline =
            checks.iter().filter_map(PsExpr::constant).any(|name| name.starts_with("valuefrompipeline"));
        parameters.push(PsParameter { name, is_switch, takes_pipeline, default, checks });
        Ok(())
    })?;
    Ok(parameters)
}

/// Statements up to whatever closes the enclosing construct, which the caller checks.
fn statements(cursor: &mut PsCursor<'_>, body: &mut PsBody) -> Parsed<()> {
    loop {
        cursor.skip_separators();
        attributes(cursor, body)?;
        if cursor.at_statement_end() {
            return Ok(());
        }
        let statement = statement(cursor)?;
        let is_closed = cursor.since(statement.span.start).trim_end().ends_with('}');
        body.push(statement);
        // `&` puts a pipeline in the background.
        if !(cursor.at_statement_end() || is_closed || cursor.eat("&")) {
            return Err(cursor.error(SyntaxFault::Unexpected));
        }
    }
}

pub fn body_until(cursor: &mut PsCursor<'_>, closer: &'static str) -> Parsed<PsBody> {
    let mut body = Vec::new();
    cursor.nested(|cursor| statements(cursor, &mut body))?;
    cursor.expect(closer)?;
    Ok(body)
}

fn braced(cursor: &mut PsCursor<'_>) -> Parsed<PsBody> {
    cursor.expect("{")?;
    body_until(cursor, "}")
}

fn parenthesised(cursor: &mut PsCursor<'_>) -> Parsed<PsStatement> {
    cursor.expect("(")?;
    let statement = cursor.nested(statement)?;
    cursor.expect(")")?;
    Ok(statement)
}

pub fn statement(cursor: &mut PsCursor<'_>) -> Parsed<PsStatement> {
    cursor.skip_lines();
    cursor.grow()?;
    let start = cursor.at;
    // A loop's label.
    if cursor.eat(":") {
        cursor.take_while(is_name_char);
        cursor.skip_lines();
        if !["while", "do", "for", "foreach", "switch"].iter().any(|keyword| cursor.sees_keyword(keyword)) {
            cursor.at = start;
        }
    }
    let kind = match KEYWORDS.iter().find(|(keyword, _)| cursor.sees_keyword(keyword)) {
        Some((keyword, clause)) => {
            cursor.at += keyword.len();
            clause(cursor)?
        }
        None => commands::chain(cursor)?,
    };
    Ok(PsStatement { kind, span: cursor.span_from(start) })
}

fn if_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    let mut arms = vec![(parenthesised(cursor)?, braced(cursor)?)];
    while cursor.eat_keyword("elseif") {
        arms.push((parenthesised(cursor)?, braced(cursor)?));
    }
    let otherwise = if cursor.eat_keyword("else") { braced(cursor)? } else { Vec::new() };
    Ok(PsStatementKind::If { arms, otherwise })
}

fn foreach_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    cursor.expect("(")?;
    cursor.expect("$")?;
    let name = strings::variable_name(cursor)?.ok_or_else(|| cursor.expected("a variable's name"))?;
    cursor.skip_lines();
    if !cursor.take_while(char::is_alphabetic).eq_ignore_ascii_case("in") {
        return Err(cursor.expected("in"));
    }
    let items = Box::new(cursor.nested(statement)?);
    cursor.expect(")")?;
    Ok(PsStatementKind::ForEach { name, items, body: braced(cursor)? })
}

fn for_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    cursor.expect("(")?;
    cursor.skip_lines();
    let start = if cursor.at_statement_end() { Vec::new() } else { vec![cursor.nested(statement)?] };
    Ok(PsStatementKind::Loop { start, header: body_until(cursor, ")")?, body: braced(cursor)? })
}

fn while_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    Ok(PsStatementKind::Loop { start: Vec::new(), header: vec![parenthesised(cursor)?], body: braced(cursor)? })
}

fn do_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    let body = braced(cursor)?;
    if !(cursor.eat_keyword("while") || cursor.eat_keyword("until")) {
        return Err(cursor.expected("while or until"));
    }
    Ok(PsStatementKind::Loop { start: Vec::new(), header: vec![parenthesised(cursor)?], body })
}

fn switch_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    let mut file = None;
    cursor.skip_lines();
    while cursor.eat_if(is_dash) {
        let names_file = cursor.take_while(char::is_alphabetic).starts_with(['f', 'F']);
        cursor.skip_lines();
        if names_file {
            file = Some(commands::value(cursor)?);
            cursor.skip_lines();
        }
    }
    let reads_file = file.is_some();
    let subject = match file {
        Some(file) => file,
        None => PsExpr::Group(vec![parenthesised(cursor)?]),
    };
    cursor.expect("{")?;
    let mut arms = Vec::new();
    loop {
        cursor.skip_separators();
        if cursor.eat("}") {
            return Ok(PsStatementKind::Switch { reads_file, subject, arms });
        }
        arms.push((commands::value(cursor)?, braced(cursor)?));
    }
}

/// The types of error that a `catch` or a `trap` is for.
fn skip_types(cursor: &mut PsCursor<'_>) -> Parsed<()> {
    cursor.skip_lines();
    while cursor.sees("[") {
        expressions::bracketed(cursor)?;
        cursor.skip_lines();
        cursor.eat(",");
        cursor.skip_lines();
    }
    Ok(())
}

fn try_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    let (body, mut catches) = (braced(cursor)?, Vec::new());
    while cursor.eat_keyword("catch") {
        skip_types(cursor)?;
        catches.push(braced(cursor)?);
    }
    let finally = if cursor.eat_keyword("finally") { braced(cursor)? } else { Vec::new() };
    Ok(PsStatementKind::Try { body, catches, finally })
}

fn trap_clause(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    skip_types(cursor)?;
    Ok(PsStatementKind::Whenever(vec![PsExpr::Block(Rc::new(block(cursor)?))]))
}

/// A block, with the parameters that may come before it.
fn callable(cursor: &mut PsCursor<'_>) -> Parsed<PsBlock> {
    cursor.skip_lines();
    let listed = if cursor.eat("(") { parameters(cursor)? } else { Vec::new() };
    cursor.skip_lines();
    let mut base_call = Vec::new();
    // A constructor's `: base(…)`.
    if cursor.eat(":") && cursor.eat_keyword("base") {
        cursor.expect("(")?;
        base_call = body_until(cursor, ")")?;
    }
    let mut body = block(cursor)?;
    body.parameters.extend(listed);
    body.begin.extend(base_call);
    Ok(body)
}

fn function(cursor: &mut PsCursor<'_>, is_filter: bool) -> Parsed<PsStatementKind> {
    cursor.skip_lines();
    let name = cursor.take_while(|next| !ends_word(next)).to_lowercase();
    let mut body = callable(cursor)?;
    if is_filter {
        body.process.append(&mut body.end);
    }
    // `function global:name`
    let name = name.rsplit(':').next().unwrap_or_default().to_owned();
    Ok(PsStatementKind::Function { name, body: Rc::new(body) })
}

fn class(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    cursor.take_while(|next| is_name_char(next) || next.is_whitespace() || ":,.[]".contains(next));
    cursor.expect("{")?;
    let mut code = Vec::new();
    loop {
        cursor.skip_separators();
        cursor.grow()?;
        if cursor.eat("}") {
            return Ok(PsStatementKind::Whenever(code));
        } else if cursor.sees("[") {
            code.extend(expressions::bracketed(cursor)?.1);
        } else if cursor.eat("$") {
            strings::variable_name(cursor)?;
            cursor.skip_blanks();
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
fn enumeration(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    while !cursor.take_while(|next| !"#}$'\"(".contains(next)).is_empty() || cursor.sees("#") {
        cursor.skip_blanks();
    }
    cursor.expect("}")?;
    Ok(PsStatementKind::Whenever(Vec::new()))
}

fn using(cursor: &mut PsCursor<'_>) -> Parsed<PsStatementKind> {
    cursor.take_while(|next| !is_line_end(next) && next != ';');
    Ok(PsStatementKind::Whenever(Vec::new()))
}

fn leave(cursor: &mut PsCursor<'_>, how: PsLeave) -> Parsed<PsStatementKind> {
    if matches!(how, PsLeave::Break | PsLeave::Continue) {
        cursor.skip_blanks();
        // The label of a loop.
        cursor.take_while(is_name_char);
    }
    let value = (!cursor.at_statement_end()).then(|| cursor.nested(statement)).transpose()?;
    Ok(PsStatementKind::Leave(how, value.map(Box::new)))
}
