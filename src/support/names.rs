//! Lists of names, written as one string with blanks between them.

const SHORT_LIST_BYTES: usize = 32;

pub fn lists(names: &str, name: &str) -> bool {
    find_in(names, name).is_some()
}

/// `name` as it stands in the list.
pub fn find_in<'n>(names: &'n str, name: &str) -> Option<&'n str> {
    let (list, (&last, head)) = (names.as_bytes(), name.as_bytes().split_last()?);
    let endings = list.get(head.len()..)?;
    // Most names are in no list, and a long one is searched with vector instructions, unlike its words.
    if endings.len() > SHORT_LIST_BYTES && !names.contains(name) {
        return None;
    }
    let is_blank = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    // By the last byte, since all options have the same first one.
    let starts = endings.iter().enumerate().filter(|(_, byte)| **byte == last).map(|(at, _)| at);
    let whole = starts.filter(|&at| is_blank(at + name.len()) && is_blank(at.wrapping_sub(1)));
    let found = whole.filter_map(|at| names.get(at..at + name.len())).find(|word| *word == name)?;
    (!found.bytes().any(|byte| byte.is_ascii_whitespace())).then_some(found)
}

/// As [`lists`], for a noun that may be in the plural.
pub fn lists_noun(nouns: &str, noun: &str) -> bool {
    let is_plural_of = |listed: &str| match noun.strip_prefix(listed) {
        Some(ending) => matches!(ending, "" | "s" | "es"),
        None => listed.strip_suffix('y').is_some_and(|stem| noun.strip_prefix(stem) == Some("ies")),
    };
    nouns.split_ascii_whitespace().any(is_plural_of)
}

/// The lower-case words of `snake_case`, `kebab-case`, `dotted.names`, `camelCase` or `deleteDBInstance`.
pub fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut before) = (String::with_capacity(name.len() + 4), ' ');
    for (at, next) in name.char_indices() {
        // One small letter after initials is a plural or the like: `listIDs`.
        let starts_word =
            || name.get(at + 1..).is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_lowercase).nth(1).is_some());
        if next.is_uppercase() && (before.is_lowercase() || (before.is_uppercase() && starts_word())) {
            spaced.push('_');
        }
        spaced.push(next.to_ascii_lowercase());
        before = next;
    }
    spaced.split(['_', '-', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_whole_word_is_listed() {
        for list in ["rm rmdir\n  unlink", &format!("{} rm rmdir\n  unlink", "filler ".repeat(20))] {
            for name in ["rm", "rmdir", "unlink"] {
                assert!(super::lists(list, name), "{name}");
            }
            for name in ["", " ", "r", "dir", "link", "unlinks", "rm rmdir", "rm "] {
                assert!(!super::lists(list, name), "{name}");
            }
        }
    }
}
