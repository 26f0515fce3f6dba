//! The values in dotenv files and credential stores.

use super::looks::is_random;
use super::names::{is_public_name, is_secret_name};
use super::parts::{PEM_BEGIN, key_lines};
use super::{is_secret_setting, span_in};
use crate::secrets::dotenv::{self, Variable};
use crate::secrets::is_dotenv;

/// A value in a file, and whether its name or its place says that it is a secret.
pub(super) struct Field {
    pub entry: Variable,
    pub secret: bool,
}

impl Field {
    /// A secret that is written as `part` of `text`, with no quotes or escapes.
    fn bare(name: &str, text: &str, part: &str) -> Self {
        Self {
            entry: Variable { name: name.to_owned(), value: part.to_owned(), span: span_in(text, part) },
            secret: true,
        }
    }

    /// For an entry that was read from `part` of `text`.
    fn within(mut self, text: &str, part: &str) -> Self {
        let start = span_in(text, part).start;
        self.entry.span = start + self.entry.span.start..start + self.entry.span.end;
        self
    }
}

pub(super) fn fields(path: &str, text: &str) -> Vec<Field> {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut fields = if is_dotenv(path) {
        dotenv_fields(text)
    } else if file.ends_with("netrc") {
        let words = text.split_whitespace();
        let passwords = words.clone().zip(words.skip(1)).filter(|(keyword, _)| *keyword == "password");
        passwords.map(|(name, value)| Field::bare(name, text, value.trim_matches('"'))).collect()
    } else if file.contains("pgpass") {
        let passwords = lines.filter_map(|line| line.splitn(5, ':').nth(4));
        passwords.map(|value| Field::bare("password", text, value)).collect()
    } else {
        // Outside a key, the bare lines of a PEM file are certificates.
        let is_pem = text.contains(PEM_BEGIN);
        let is_only_line = !text.trim().contains('\n');
        let mut fields = Vec::new();
        for line in lines {
            let settings = settings(line);
            let is_bare = settings.is_empty() && !is_pem && !line.starts_with(['#', ';', '[', '<', '{']);
            if is_bare && (is_random(line) || line.contains("://") || (is_only_line && !line.contains('='))) {
                fields.push(Field::bare(&file, text, line));
            }
            fields.extend(settings.into_iter().map(|field| field.within(text, line)));
        }
        fields
    };
    fields.extend(key_lines(text).map(|line| Field::bare("private-key", text, line)));
    fields
}

fn dotenv_fields(text: &str) -> Vec<Field> {
    // A key that is commented out usually still works.
    let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let field = |entry: Variable| Field { secret: is_secret_as_a_whole(&entry.name, &entry.value), entry };
    let secrets_of = |part| dotenv::parse(part).into_iter().filter(|it| is_secret_setting(&it.name, &it.value));
    std::iter::once(text)
        .chain(comments)
        .flat_map(|part| secrets_of(part).map(move |entry| field(entry).within(text, part)))
        .collect()
}

pub(super) fn is_secret_as_a_whole(name: &str, value: &str) -> bool {
    is_secret_name(name) || (is_random(value) && !is_public_name(name))
}

/// The `name = value`, `name: value` and `<name>value<` pairs on one line of INI, TOML, YAML, JSON or XML.
fn settings(line: &str) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut read = 0;
    for (at, separator) in line.match_indices(['=', ':', '>']) {
        let (Some(before), Some(after)) = (line.get(read..at), line.get(at + 1..)) else { continue };
        read = at + 1;
        let unquoted = before.trim_end_matches([' ', '\t', '"', '\'']);
        let name = unquoted.rsplit(|c| !dotenv::is_name_char(c)).next().unwrap_or_default();
        let value = after.trim_start();
        if name.is_empty() || value.is_empty() {
            continue;
        }
        let is_scalar = match separator {
            // In JSON only a string can be a secret, and anything else must not swallow the rest of the line.
            _ if before.ends_with('"') => value.starts_with('"'),
            ":" => after.starts_with([' ', '\t']) && !value.starts_with(['{', '[', '|', '>']),
            ">" => !value.starts_with('<'),
            _ => !value.starts_with(['{', '[']) && !value.trim_start_matches('=').is_empty(),
        };
        if is_scalar {
            let entry = match separator {
                ">" => Field::bare(name, line, value.split('<').next().unwrap_or_default()).entry,
                _ => Variable::read(name, line, read),
            };
            read = entry.span.end;
            // In a credential store, even a bare `key` is one.
            let secret = is_secret_name(name) || (name == "key" && is_random(&entry.value));
            fields.push(Field { entry, secret });
        }
    }
    fields
}
