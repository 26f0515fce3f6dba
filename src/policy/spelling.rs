//! Names, paths and commands as they come out of an editor or a web page, which would otherwise match nothing.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::{At, Invalid};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelt {
    Name,
    Command,
    Path,
    /// Text to search for, in which every character counts.
    Literal,
}

/// Where a policy holds them. A `*` is each item of a list.
const PLACES: [(Spelt, &str); 4] = [
    (
        Spelt::Name,
        "rules/*/tool rules/*/subagent rules/*/host rules/*/branch rules/*/exempt patterns/*/tools patterns/*/fields \
         limits/*/tool tools/allow tools/deny backoff/tools network/allow network/deny",
    ),
    (Spelt::Command, "rules/*/command commands/allow"),
    (Spelt::Path, "rules/*/path secrets/files secrets/except"),
    (Spelt::Literal, "patterns/*/block"),
];

/// Makes each work as it reads, or says why it cannot.
pub fn tidy(policy: &mut Value) -> Result<(), Invalid> {
    for (spelt, places) in PLACES {
        places.split_ascii_whitespace().try_for_each(|place| tidy_at(policy, place, spelt))?;
    }
    let declared = policy.pointer("/tools/arguments").and_then(Value::as_object).into_iter().flatten();
    for (tool, arguments) in declared {
        let mut names = arguments.as_object().into_iter().flat_map(|arguments| arguments.keys());
        if let Some(name) = names.find(|name| name.contains(['*', '.']) || cleaned(name) != **name) {
            let problem = format!("{name:?} matches no argument: give its own name, which counts at any depth");
            return Err(Invalid::of(format!("tools.arguments.{tool}"), problem));
        }
        if cleaned(tool) != *tool {
            return Err(Invalid::of("tools.arguments", format!("{tool:?} holds a blank or an invisible character")));
        }
    }
    Ok(())
}

fn tidy_at(value: &mut Value, place: &str, spelt: Spelt) -> Result<(), Invalid> {
    let (key, rest) = place.split_once('/').unwrap_or((place, ""));
    match (value.get_mut(key), rest.strip_prefix("*/")) {
        (Some(Value::Array(items)), Some(rest)) => {
            let mut numbered = items.iter_mut().enumerate();
            numbered.try_for_each(|(index, item)| tidy_at(item, rest, spelt).at(format!("{key}[{index}]")))
        }
        (Some(texts), None) if rest.is_empty() => tidy_texts(texts, spelt).at(key),
        (Some(inner), None) => tidy_at(inner, rest, spelt).at(key),
        _ => Ok(()),
    }
}

fn tidy_texts(texts: &mut Value, spelt: Spelt) -> Result<(), Invalid> {
    let mut tidied = Vec::new();
    for item in texts.as_array().map_or(std::slice::from_ref(&*texts), Vec::as_slice) {
        let Some(text) = item.as_str() else {
            tidied.push(item.clone());
            continue;
        };
        let text = respelt(text, spelt)?;
        // The same letter can be stored composed or not, and a disk or a model may use either.
        let mut forms = vec![text.nfc().collect::<String>(), text.nfd().collect(), text];
        forms.sort_unstable();
        forms.dedup();
        tidied.extend(forms.into_iter().map(Value::from));
    }
    *texts = if texts.is_array() || tidied.len() > 1 { tidied.into() } else { tidied.pop().unwrap_or_default() };
    Ok(())
}

fn respelt(text: &str, spelt: Spelt) -> Result<String, Invalid> {
    let refuse = |why: &str| Err(Invalid::new(format!("{text:?} would match nothing, since {why}")));
    // Before one of a glob's own characters, a backslash is an escape.
    let separates = |(at, _): (usize, &str)| {
        !text.get(at + 1..).is_some_and(|rest| rest.starts_with(['[', ']', '{', '}', '?', ' ']))
    };
    let program = text.split_whitespace().next().unwrap_or_default();
    match spelt {
        Spelt::Literal => Ok(text.to_owned()),
        Spelt::Path if !cfg!(windows) && text.match_indices('\\').any(separates) => {
            refuse("it holds a backslash: write `/` between folders")
        }
        Spelt::Path if text.trim().contains(|next: char| next != ' ' && next.is_whitespace()) => {
            refuse("it holds a no-break space or the like: write a plain one, or `*`")
        }
        Spelt::Path => Ok(text.replace(is_invisible, "").trim().to_owned()),
        Spelt::Command if program.contains('\\') => refuse("it holds a backslash: give the program's name alone"),
        Spelt::Command
            if text.split_whitespace().any(|term| term.starts_with(['\u{2013}', '\u{2014}', '\u{2212}'])) =>
        {
            refuse("an option in it starts with a typographic dash: write `-` or `--`")
        }
        Spelt::Command | Spelt::Name => Ok(cleaned(text)),
    }
}

fn cleaned(text: &str) -> String {
    text.replace(is_invisible, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}
