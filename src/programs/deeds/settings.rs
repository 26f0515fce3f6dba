//! Whether the settings that a program picks by name hold a secret.

use crate::paths::{self, HOLE, Location, Pattern};
use crate::secrets::{self, dotenv, values};
use crate::workspace::Trace;

/// Parts of the names of variables that set up tools and terminals. A filter on any other may find a secret that the
/// shell's start-up files set.
const PLAIN_PARTS: [&str; 20] = [
    "path",
    "proxy",
    "python",
    "node",
    "lc_",
    "lang",
    "term",
    "xdg",
    "cuda",
    "conda",
    "virtual",
    "java",
    "home",
    "shell",
    "color",
    "display",
    "omp_",
    "next_public",
    "vite_",
    "npm_package",
];

fn fits_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| Pattern::ignoring_case(&Pattern::escape(pattern)).matches(name))
}

pub fn in_environment(trace: &Trace<'_>, patterns: &[String]) -> bool {
    let is_plain = |pattern: &String| {
        let part = pattern.replace(HOLE, "").to_ascii_lowercase();
        !values::is_secret_name(&part) && PLAIN_PARTS.iter().any(|plain| part.contains(plain))
    };
    let is_secret =
        |(name, value): (&String, &String)| fits_any(patterns, name) && !values::in_variable(name, value).is_empty();
    !patterns.iter().all(is_plain) || trace.workspace.env.iter().any(is_secret)
}

pub fn in_file(trace: &Trace<'_>, file: &Location, patterns: &[String]) -> bool {
    if !secrets::is_dotenv(&file.real) {
        return true;
    }
    let text = trace.disk.is_visible().then(|| paths::read_whole_text(&file.real, &trace.disk.budget)).flatten();
    let Some(text) = text else {
        return patterns.iter().any(|pattern| pattern.contains(HOLE) || values::is_secret_name(pattern));
    };
    let variables = dotenv::parse(&text);
    let mut picked = variables.iter().filter(|variable| fits_any(patterns, &variable.name)).peekable();
    // What is sought anywhere in a line and is in no name may be in a value.
    (picked.peek().is_none() && patterns.iter().any(|pattern| pattern.starts_with(HOLE)))
        || picked.any(|variable| values::is_secret_setting(&variable.name, &variable.value))
}
