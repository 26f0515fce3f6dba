//! The operators and methods that cut, replace and format text.

use std::cell::OnceCell;

use super::blocks;
use crate::analyse::state::{PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::shell::Span;
use crate::support::priced_regex::{PricedRegex, RegexFlags};
use crate::workspace::rehearsal;

/// A regex is applied only to text as short as a path or a command.
const MAX_REPLACED_BYTES: usize = 512;
/// Each group of a match on a secret line takes a pass over the file.
const MAX_GROUPS: usize = 6;
/// Patterns for paths and settings are small.
const MAX_COMPILED_BYTES: usize = 64 << 10;
/// The most that `.Replace()` may make of a text. A loop of them would otherwise double it on each pass.
const MAX_RESULT_BYTES: usize = 64 << 10;

/// The only text that a regex matches, if it is that simple.
pub fn literal(pattern: &str) -> Option<String> {
    let (mut text, mut chars) = (String::new(), pattern.chars());
    while let Some(next) = chars.next() {
        text.push(match next {
            '\\' => chars.next().filter(|escaped| !escaped.is_alphanumeric())?,
            _ if "^$.|?*+()[]{}\0".contains(next) => return None,
            _ => next,
        });
    }
    (!text.is_empty()).then_some(text)
}

fn compile(walker: &Walker<'_>, pattern: &Text) -> Option<PricedRegex> {
    if !pattern.is_known() || pattern.len() > MAX_REPLACED_BYTES {
        return None;
    }
    let flags = RegexFlags { unicode: true, ignores_case: true, multi_line: false };
    PricedRegex::new(&ascii_classes(pattern), flags, MAX_COMPILED_BYTES, &walker.trace.disk.budget)
}

/// With all of Unicode's letters and digits in them, these classes would compile to most of a megabyte.
fn ascii_classes(pattern: &str) -> String {
    let pieces = pattern.split(r"\\").map(|piece| piece.replace(r"\w", "[[:word:]]").replace(r"\d", "[0-9]"));
    pieces.collect::<Vec<_>>().join(r"\\")
}

/// `$Matches` for a line of a secret file, in which a group may hold only the name.
pub fn groups(walker: &Walker<'_>, subject: &PsValue, pattern: &Text) -> Option<PsValue> {
    let line = Some(subject.line()).filter(|line| rehearsal::is_sensitive(&walker.trace, line))?;
    let regex = compile(walker, pattern)?;
    let group = |(number, name): (usize, Option<&str>)| {
        let found = |line: &str| {
            let group = regex.all(line, &walker.trace.disk.budget).next().and_then(|groups| groups.get(number));
            Some(group.map(|group| String::from_utf8_lossy(group.as_bytes()).into_owned()).unwrap_or_default())
        };
        // A name that is known is still only one of many.
        let text = rehearsal::changed(&walker.trace, &line, found).scrambled();
        (name.map_or_else(|| number.to_string(), str::to_owned).into(), text.into())
    };
    Some(PsValue::Table(regex.groups().enumerate().take(MAX_GROUPS).map(group).collect()))
}

pub fn split(walker: &Walker<'_>, value: &PsValue, separator: Option<&str>) -> PsValue {
    let pieces = |item: &PsValue| match (item.line(), separator) {
        (text, Some(separator)) if text.is_known() && text.len() <= MAX_REPLACED_BYTES => {
            text.split(separator).map(|piece| text.with(piece).into()).collect()
        }
        // Of a line of settings, the first piece may be only the name.
        (text, Some(separator)) if rehearsal::is_sensitive(&walker.trace, &text) => {
            let first =
                rehearsal::changed(&walker.trace, &text, |line| line.split(separator).next().map(str::to_owned));
            vec![first.into(), PsValue::Object(PsClass::Lines, text.scrambled())]
        }
        (text, _) => vec![PsValue::Object(PsClass::Lines, text.scrambled())],
    };
    let alternatives = value.alternatives().iter();
    PsValue::either(alternatives.map(|one| PsValue::list(one.items().iter().flat_map(pieces).collect())).collect())
}

pub fn replace(walker: &mut Walker<'_>, value: &PsValue, operands: &[PsValue]) -> PsValue {
    let pattern = operands.first().map(PsValue::string).unwrap_or_default();
    let replacement = match operands.get(1) {
        Some(code) if code.is_code() => {
            blocks::call_on(walker, code, value.scrambled(), Span::default()).string().scrambled()
        }
        replacement => replacement.map(PsValue::string).unwrap_or_default(),
    };
    let (trace, regex) = (&walker.trace, OnceCell::new());
    let replaced = |text: &str| {
        let regex = regex.get_or_init(|| compile(walker, &pattern)).as_ref()?;
        Some(regex.replace(text, &replacement, usize::MAX, &trace.disk.budget))
    };
    value.map(&mut |one| {
        let (text, is_lines) = (one.string(), matches!(one, PsValue::Object(PsClass::Lines | PsClass::Match, _)));
        let change = |text: &str| match is_lines {
            true => text.lines().map(replaced).collect::<Option<Vec<_>>>().map(|lines| lines.join("\n")),
            false => replaced(text),
        };
        let mut text = match (text.is_known() && text.len() <= MAX_REPLACED_BYTES).then(|| change(&text)).flatten() {
            Some(known) => text.with(known),
            None => rehearsal::changed(trace, &text, |text| change(text).filter(|_| replacement.is_known())),
        };
        text.flow.absorb(&replacement.flow);
        if is_lines { PsValue::lines(text) } else { text.into() }
    })
}

/// `'{0}\{1}' -f $a, $b`
pub fn format(template: &Text, values: &[PsValue]) -> PsValue {
    let mut pieces = template.split('{');
    let mut formatted = template.with(pieces.next().unwrap_or_default());
    if !template.is_known() || template.len() > MAX_REPLACED_BYTES {
        return PsValue::list(values.iter().cloned().chain([template.clone().into()]).collect()).scrambled();
    }
    for piece in pieces {
        let (field, after) = piece.split_once('}').unwrap_or(("", piece));
        let index = field.split([':', ',']).next().and_then(|index| index.parse::<usize>().ok());
        match index.and_then(|index| values.get(index)).map(PsValue::string) {
            Some(value) if value.len() <= MAX_REPLACED_BYTES && !field.contains([':', ',']) => formatted.append(&value),
            // A list that is not known may fill any field.
            _ => formatted.append(&PsValue::List(index.map_or(&[][..], |_| values).into()).string().scrambled()),
        }
        formatted.known.push_str(after);
    }
    formatted.into()
}

/// `None` if the result cannot be worked out.
pub fn method(value: &PsValue, name: &str, arguments: &[PsValue]) -> Option<PsValue> {
    let (PsValue::Text(text) | PsValue::Object(PsClass::File | PsClass::Lines, text)) = value else { return None };
    let strings: Vec<_> = arguments.iter().map(PsValue::string).collect();
    let is_trimmed = |next: char| {
        if strings.is_empty() {
            next.is_whitespace()
        } else {
            strings.iter().any(|set| set.contains(next) && set.is_known())
        }
    };
    let known = match (name, strings.as_slice()) {
        ("tostring", []) => text.known.clone(),
        ("trim", _) => text.trim_matches(is_trimmed).to_owned(),
        ("trimend", _) => text.trim_end_matches(is_trimmed).to_owned(),
        ("trimstart", _) => text.trim_start_matches(is_trimmed).to_owned(),
        _ if !text.is_known() => return None,
        ("tolower" | "tolowerinvariant", []) => text.to_lowercase(),
        ("toupper" | "toupperinvariant", []) => text.to_uppercase(),
        ("replace", [from, to])
            if from.is_known()
                && !from.is_empty()
                && to.flow.sources.is_empty()
                && text.len() * to.len() < MAX_RESULT_BYTES =>
        {
            text.replace(&**from, to)
        }
        ("substring", [from, rest @ ..]) => {
            let length = rest.first().map_or(Some(usize::MAX), |length| length.parse().ok())?;
            text.chars().skip(from.parse().ok()?).take(length).collect()
        }
        // A format, as in `[guid]::NewGuid().ToString('N')`, keeps a made-up name distinct.
        ("tostring", _) => text.known.clone(),
        _ => return None,
    };
    Some(text.with(known).into())
}
