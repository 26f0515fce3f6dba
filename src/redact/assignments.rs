//! Confirms generated values that are assigned to secret-like names, in code, JSON, YAML, XML, flags or logs.

use super::findings::Findings;
use super::shapes::{Hit, run};
use crate::secrets::values::{is_base64, is_distinctive, is_random, is_secret_name, oddness};

/// Pieces of the names worth a look, in the cases in which names are written.
#[rustfmt::skip]
pub const TRIGGERS: &[&str] = &[
    "key", "Key", "KEY", "token", "Token", "TOKEN", "secret", "Secret", "SECRET", "pass", "Pass", "PASS",
    "pwd", "Pwd", "PWD", "auth", "Auth", "AUTH", "credential", "Credential", "CREDENTIAL", "_PAT", "SALT",
];

/// How far a name may reach on either side of its trigger.
const NAME_REACH: usize = 48;
const MIN_PASSWORD: usize = 10;
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn confirm(hit: Hit<'_>, findings: &mut Findings<'_>) -> usize {
    // Nearly every hit is ordinary code, so the cheapest tests come first.
    let name_end = hit.end + run(hit.after(), NAME_REACH, is_name_byte).len();
    let after_name = hit.slice(name_end..hit.text.len());
    let Some(rest) = after_operator(after_name).or_else(|| after_flag(hit, after_name)) else { return name_end };
    if value(rest, MIN_PASSWORD).0.len() < MIN_PASSWORD {
        return name_end;
    }
    let name = hit.slice(name_start(hit)..name_end);
    if !is_secret_name(name) {
        return name_end;
    }
    let (value, quoted) = value(rest, usize::MAX);
    if value.contains("://") {
        // Only parts of a URL are secret, and those have triggers of their own.
        return name_end;
    }
    // Unquoted, a value made of words is as likely to be a variable, except in the environment's own syntax.
    let is_literal = quoted || (after_name.len() == rest.len() + 1 && !name.contains(char::is_lowercase));
    let span = hit.span_of(value);
    let is_secret = if is_literal {
        is_random(value) || is_chosen_password(name, value)
    } else {
        is_random(value) && !is_code(value, hit.slice(span.end..hit.text.len()))
    };
    if is_secret && is_distinctive(value) {
        findings.add_vague(span.clone(), "secret");
    }
    span.end
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn name_start(hit: Hit<'_>) -> usize {
    let start = hit.start - hit.before().bytes().rev().take(NAME_REACH).take_while(|&byte| is_name_byte(byte)).count();
    let follows_escape = start < hit.start && hit.slice(0..start).ends_with('\\');
    start + usize::from(follows_escape)
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// What follows `=`, `:`, `:=`, `=>`, `: Type =` or the end of an XML tag.
fn after_operator(after_name: &str) -> Option<&str> {
    if let Some(content) = after_name.strip_prefix('>') {
        return Some(content).filter(|content| !content.starts_with(QUOTES));
    }
    let rest = skip_blanks(after_name.trim_start_matches(['\\', '"', '\'', ']']));
    let rest = [":=", "=>", "=", ":"].iter().find_map(|operator| rest.strip_prefix(operator))?;
    let rest = skip_blanks(rest);
    let annotation = run(rest, 16, |byte| byte.is_ascii_alphabetic() || byte == b'&');
    Some(rest.get(annotation.len()..).and_then(|rest| rest.strip_prefix(" = ")).unwrap_or(rest))
}

/// What follows a long option such as `--token`.
fn after_flag<'a>(hit: Hit<'_>, after_name: &'a str) -> Option<&'a str> {
    after_name.strip_prefix(' ').filter(|_| hit.slice(name_start(hit)..hit.start).starts_with("--"))
}

/// Up to `limit` bytes of the one-word value that `text` starts with, and whether it is quoted.
fn value(text: &str, limit: usize) -> (&str, bool) {
    let inside = text.trim_start_matches('\\').strip_prefix(QUOTES);
    let text = inside.unwrap_or(text);
    let text = ["token ", "Token ", "Bot ", "ApiKey "].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    if inside.is_some() {
        let value = run(text, limit, |byte| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte));
        return (value, true);
    }
    let value = run(text, limit, |byte| is_base64(byte) || b"-_.~!@#$%^*".contains(&byte));
    (value.trim_end_matches('.'), false)
}

/// Whether an unquoted `value`, with `after` following it, is a call, an element, a member, a constant or a type.
fn is_code(value: &str, after: &str) -> bool {
    // Abbreviations make some identifiers odd enough, but few tokens go without a digit.
    let is_identifier = !value.contains(|c: char| c.is_ascii_digit()) && oddness(value) < 60;
    is_identifier
        || after.starts_with(['(', '['])
        || value.split_once('.').is_some_and(|(object, _)| object.len() <= 2 || object == "this")
        || (value.contains('_') && !value.contains(char::is_lowercase))
}

/// Whether `value` is a password that a person made up under the usual rules.
fn is_chosen_password(name: &str, value: &str) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    ["pass", "Pass", "PASS"].iter().any(|word| name.contains(word))
        && classes.iter().all(|class| value.as_bytes().iter().any(class))
}
