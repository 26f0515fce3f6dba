//! What can stand between a name and a value that directly follows it.

use super::scalar::quote_at;
use super::{Joint, Name, Pair, fields, is_name_byte, lines};
use crate::secrets::loaders::default_of;
use crate::secrets::values::{SecretSort, is_in_capitals, lowercase};
use crate::support::text::{after, before, run, run_back, skip_blanks, strip_any};

/// Longest first, where one starts another.
const ASSIGNMENTS: [&str; 13] = [":=", "=>", "?=", "||=", "??=", "=", ":", "->", "<-", "→", "：", "%3D", "%3A"];
/// These put a literal beside a name without assigning it: `KEY || 'x'`, `token === 'x'`.
const COMPARISONS: [&str; 8] = ["===", "==", "!==", "!=", "||", "??", "?:", "or "];
/// More keys than anyone lists under one name.
const MAX_ITEMS: usize = 32;

/// Whether anything that this module reads can start as `rest` does.
pub fn may_join(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'(', next, ..] => matches!(next, b'"' | b'\'' | b'\\'),
        [b'.' | b';' | b')' | b'[' | b'/' | b'(', ..] | [] => false,
        _ => true,
    }
}

/// Adds the values that are joined to `name`, which `rest` follows in `text`.
pub fn read<'t>(text: &'t str, name: Name<'t>, rest: &'t str, found: &mut Vec<Pair<'t>>) {
    let lead = before(text, name.text);
    if let Some(default) = default_of(rest).filter(|_| lead.ends_with("${")) {
        return read_values(name, default, Joint::Data, found);
    }
    if fields::read_beside(text, name, found) {
        return;
    }
    if let Some(content) = element_content(lead, rest) {
        return read_element(text, name, content, found);
    }
    let closed = after_closers(rest);
    let next = skip_blanks(closed);
    if let Some(literal) = strip_any(next, &COMPARISONS).map(skip_blanks) {
        return read_literal(name, literal, Joint::Loose, found);
    }
    let next = after_aside(next).unwrap_or(next);
    if let Some(value) = strip_any(next, &ASSIGNMENTS).filter(|_| !next.starts_with("::")) {
        let is_tight = rest.len() == value.len() + 1 && rest.starts_with('=') && !value.starts_with([' ', '\t']);
        return read_assigned(
            text,
            name,
            value,
            if is_tight { tight_joint(lead, name) } else { Joint::Operator },
            found,
        );
    }
    let is_quoted = quote_at(rest).is_some();
    let beside = if name.is_option() { Joint::Data } else { Joint::Loose };
    match next.as_bytes().first() {
        Some(b',') if is_quoted => read_literal(name, next_item(next.get(1..).unwrap_or_default()), beside, found),
        Some(b'(') => read_literal(name, next.get(1..).unwrap_or_default(), Joint::Loose, found),
        Some(b'{') => fields::read_below(text, name, next, found),
        _ if lines::is_at_end(next) && (name.is_option() || is_quoted) => read_lines(name, next, Joint::Loose, found),
        _ if next.len() < closed.len() => read_beside(name, next, beside, found),
        _ => {}
    }
}

/// `PASSWORD=x` is the environment's. `password=x` is code's too, unless it is an option or one of several settings.
fn tight_joint(lead: &str, name: Name<'_>) -> Joint {
    let follows_word = lead.as_bytes().last().is_none_or(|last| b" \t\n\"'`+-:n".contains(last));
    let is_in_list = lead.ends_with(['?', '&']) || (lead.ends_with(';') && name.text.starts_with(char::is_uppercase));
    if is_in_list || name.is_option() {
        Joint::Data
    } else if is_in_capitals(name.text) && follows_word {
        Joint::Variable
    } else {
        Joint::Operator
    }
}

/// `rest` after what closes a name: `"`, `\"`, `']`, `")`, `**`.
fn after_closers(rest: &str) -> &str {
    let rest = quote_at(rest).map_or(rest, |quote| after(rest, quote));
    let rest = after(rest, run(rest, 2, |byte| matches!(byte, b']' | b')' | b'*')));
    strip_any(rest, &[":protected]", ":protected", ":private"]).unwrap_or(rest)
}

/// What follows a remark between a name and its colon: `Key 1:`, `Key [None]:`, `password for root@db:`.
fn after_aside(next: &str) -> Option<&str> {
    let is_aside = next.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '[' | '('))
        || strip_any(next, &["for ", "is "]).is_some();
    let aside = run(next, if is_aside { 48 } else { 0 }, |byte| !matches!(byte, b':' | b'\n' | b'=' | b',' | b';'));
    let is_news = !aside.starts_with("is ") || aside.contains("generated") || aside.contains("set");
    let verb = aside
        .strip_prefix("for ")
        .and_then(|whose| whose.find(" is "))
        .and_then(|at| next.get("for ".len() + at + 1..));
    verb.or(Some(after(next, aside)).filter(|rest| !aside.is_empty() && is_news && rest.starts_with(": ")))
}

/// What follows `<name>` or `<string name="name">`.
fn element_content<'t>(lead: &'t str, rest: &'t str) -> Option<&'t str> {
    if lead.ends_with(['<', ':']) && rest.starts_with('>') {
        return rest.get(1..);
    }
    let attributes = run(rest.strip_prefix('"')?, 96, |byte| !matches!(byte, b'>' | b'/' | b'\n'));
    let lead = before(lead, run_back(lead, 96, |byte| is_name_byte(byte) || byte == b'.'));
    after(rest, attributes).strip_prefix('>').filter(|_| lead.ends_with("name=\"") || lead.ends_with("key=\""))
}

fn read_element<'t>(text: &'t str, name: Name<'t>, content: &'t str, found: &mut Vec<Pair<'t>>) {
    let content = lines::after_break(content).map_or(content, lines::content);
    let (inside, closing) = content.strip_prefix("<![CDATA[").map_or((content, "</"), |inside| (inside, "]]>"));
    let value = run(inside, 8 << 10, |byte| byte > b' ' && closing.as_bytes().first() != Some(&byte));
    if value.is_empty() {
        fields::read_below(text, name, content, found);
    } else if after(inside, value).trim_start().starts_with(closing) {
        found.push(Pair { name, joint: Joint::Data, value, is_quoted: true });
    }
}

fn read_assigned<'t>(text: &'t str, name: Name<'t>, rest: &'t str, joint: Joint, found: &mut Vec<Pair<'t>>) {
    let value = skip_blanks(rest.strip_prefix("**").filter(|rest| rest.starts_with(' ')).unwrap_or(rest));
    let block = strip_any(value, &["|-", "|+", "|", ">-", ">", "\\", "("]).filter(|rest| lines::is_at_end(rest));
    if let Some(block) = block {
        read_lines(name, block, if value.starts_with(['|', '>']) { Joint::Data } else { Joint::Loose }, found);
    } else if lines::is_at_end(value) {
        // `NAME=` is empty, and the next line is another variable.
        if joint == Joint::Operator {
            let count = found.len();
            read_lines(name, value, Joint::Loose, found);
            if found.len() == count {
                fields::read_below(text, name, value, found);
            }
        }
    } else if joint != Joint::Variable && (value.starts_with("{") || value.starts_with("[{")) {
        // ODBC puts a value in braces.
        let braced = value.strip_prefix('{').filter(|_| joint == Joint::Data).map(|it| run(it, 128, |it| it != b'}'));
        found.extend(braced.map(|value| Pair { name, joint, value, is_quoted: true }));
        fields::read_below(text, name, value, found);
    } else {
        let value = if joint == Joint::Operator { after_annotation(value).unwrap_or(value) } else { value };
        read_values(name, value, joint, found);
    }
}

/// What follows the type in `key: &str = `.
fn after_annotation(text: &str) -> Option<&str> {
    let annotation = run(text, 32, |byte| byte.is_ascii_alphanumeric() || b"&'[]<>|?._ ".contains(&byte));
    after(text, annotation).strip_prefix("= ").filter(|_| annotation.ends_with(' '))
}

/// Reads a value, a list of them, or one that changes to another: `"old" -> "new"`.
pub(super) fn read_values<'t>(name: Name<'t>, text: &'t str, joint: Joint, found: &mut Vec<Pair<'t>>) {
    let list = text.strip_prefix('[').map(next_item).filter(|item| quote_at(item).is_some());
    let mut rest = list.or_else(|| inside_wrapper(text)).unwrap_or(text);
    for _ in 0..MAX_ITEMS {
        let Some((pair, after_value)) = name.with_value_at(rest, joint) else { return };
        // It is the next member's name.
        if pair.is_quoted && joint == Joint::Loose && after_value.starts_with(':') {
            return;
        }
        found.push(without_scheme(pair, after_value));
        let separators: &[&str] = if list.is_some() { &[","] } else { &[" -> ", " => "] };
        match strip_any(after_value, separators).map(next_item).filter(|item| quote_at(item).is_some()) {
            Some(item) => rest = item,
            None => return,
        }
    }
}

/// Where the literal starts in `SecretStr('x')`, `Some("x")`, `b'x'`, `new String("x")` or `string(8) "x"`.
fn inside_wrapper(text: &str) -> Option<&str> {
    let text = text.strip_prefix("new ").unwrap_or(text);
    let wrapper = run(text, 32, |byte| byte.is_ascii_alphanumeric() || b"_.:[]@".contains(&byte));
    let rest = after(text, wrapper);
    if wrapper.is_empty() || !rest.starts_with(['(', '"', '\'', '\\']) {
        return None;
    }
    let last = wrapper.rsplit(['.', ':', ']']).next().unwrap_or_default();
    #[rustfmt::skip]
    let inside = match lowercase(last, &mut [0; 32]) {
        "b" | "r" | "u" | "l" | "@" => rest,
        "string" if rest.strip_prefix('(')?.starts_with(|c: char| c.is_ascii_digit()) => {
            after(rest, run(rest, 8, |byte| byte != b' ')).strip_prefix(' ')?
        }
        "some" | "string" | "str" | "secret" | "secretstr" | "secretstring" | "secretbytes" | "from" | "new" | "of"
        | "byte" | "bytes" | "optional" | "sensitive" => rest.strip_prefix('(')?,
        _ => return None,
    };
    quote_at(inside).map(|_| inside)
}

/// `Authorization: Token x` names its scheme first, and any word can be one.
fn without_scheme<'t>(pair: Pair<'t>, after_value: &'t str) -> Pair<'t> {
    let (scheme, rest) = match pair.value.split_once(' ') {
        Some(parts) => parts,
        None if pair.is_quoted => return pair,
        None => (pair.value, after_value.strip_prefix(' ').unwrap_or_default()),
    };
    let is_header = pair.name.has_word(&["authorization"]);
    let is_scheme = pair.name.sense == SecretSort::Token
        && scheme.len() <= 24
        // That one is found under any name.
        && !matches!(scheme, "Bearer" | "bearer")
        && scheme.bytes().all(is_name_byte)
        && (is_header || matches!(lowercase(scheme, &mut [0; 8]), "token" | "bot" | "apikey"));
    let credentials = is_scheme.then(|| pair.name.with_value_at(rest, Joint::Loose)).flatten();
    credentials.map_or(pair, |(credentials, _)| credentials)
}

fn read_literal<'t>(name: Name<'t>, text: &'t str, joint: Joint, found: &mut Vec<Pair<'t>>) {
    if quote_at(text).is_some() {
        read_values(name, text, joint, found);
    }
}

/// Where the next item of a list starts, on this line or the next.
fn next_item(rest: &str) -> &str {
    lines::after_break(rest).map_or_else(|| skip_blanks(rest), lines::content)
}

/// Reads the lines after the one that `rest` ends, for as long as each is one value.
fn read_lines<'t>(name: Name<'t>, mut rest: &'t str, joint: Joint, found: &mut Vec<Pair<'t>>) {
    // A message may leave a line empty before the key that it announces.
    rest = lines::after_break(rest).filter(|line| lines::after_break(line).is_some()).unwrap_or(rest);
    for _ in 0..MAX_ITEMS {
        let Some(line) = lines::after_break(rest) else { return };
        let content = lines::content(line);
        let content = inside_wrapper(content).unwrap_or(content);
        let Some((pair, after_value)) = name.with_value_at(content, joint) else { return };
        rest = after_value.strip_prefix([',', ';']).unwrap_or(after_value);
        let is_setting = !pair.is_quoted && pair.value.trim_end_matches('=').contains(['=', ':']);
        if !lines::is_at_end(rest) || is_setting || (name.is_option() && pair.value.starts_with('-')) {
            return;
        }
        found.push(pair);
        let is_list = before(line, content).contains("- ") && !name.is_option();
        if !is_list && joint != Joint::Data {
            return;
        }
    }
}

/// Reads what only blanks, a row of dots or a word such as "is" part from the name.
fn read_beside<'t>(name: Name<'t>, next: &'t str, joint: Joint, found: &mut Vec<Pair<'t>>) {
    let dots = run(next, lines::MAX_LINE, |byte| byte == b'.');
    if dots.len() > 3 {
        return read_values(name, skip_blanks(after(next, dots)), Joint::Data, found);
    }
    let verbs = ["is: ", "is ", "was ", "set to ", "to ", "provided: ", "used: ", "created: ", "generated: ", "- "];
    match strip_any(next, &verbs) {
        Some(value) => read_values(name, skip_blanks(value), Joint::Loose, found),
        None if next.starts_with('-') => {
            if let Some(value) = strip_any(next, &["--body ", "--value ", "--value="]) {
                read_values(name, value, Joint::Data, found);
            }
        }
        None => read_values(name, next, joint, found),
    }
    // "Use this password to go on:", and then the password on a line of its own.
    let sentence = run(next, 128, |byte| !matches!(byte, b':' | b'\n'));
    if let Some(end) = after(next, sentence).strip_prefix(':').filter(|end| lines::is_at_end(end) && !name.is_option())
    {
        read_lines(name, end, Joint::Loose, found);
    }
}
