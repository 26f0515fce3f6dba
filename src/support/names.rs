//! Lists of names, written as one string with blanks between them.

pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// As [`lists`], for a noun that may be in the plural.
pub fn lists_noun(nouns: &str, noun: &str) -> bool {
    let is_plural_of = |listed: &str| match noun.strip_prefix(listed) {
        Some(ending) => matches!(ending, "" | "s" | "es"),
        None => listed.strip_suffix('y').is_some_and(|stem| noun.strip_prefix(stem) == Some("ies")),
    };
    nouns.split_ascii_whitespace().any(is_plural_of)
}

/// The lower-case words of `snake_case`, `kebab-case`, `dotted.names` or `camelCase`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    for (before, next) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if next.is_uppercase() && before.is_lowercase() {
            spaced.push('_');
        }
        spaced.push(next.to_ascii_lowercase());
    }
    spaced.split(['_', '-', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
