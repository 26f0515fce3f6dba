//! Which files git's pathspecs take.

use crate::model::git::Pathspecs;
use crate::paths::{self, HOLE, Pattern, Platform};

pub struct PathspecSet {
    included: Vec<Pathspec>,
    excluded: Vec<Pathspec>,
    /// False if a pathspec could not be worked out, and has been taken to match everything.
    pub is_exact: bool,
}

/// Relative to the top.
struct Pathspec {
    text: String,
    glob: Option<Pattern>,
}

impl PathspecSet {
    /// For a git that runs in the real folder `cwd`.
    pub fn new(pathspecs: &Pathspecs, top: &str, cwd: &str) -> Self {
        let mut matcher = Self { included: Vec::new(), excluded: Vec::new(), is_exact: true };
        for word in &pathspecs.0 {
            let (magic, text) = split_magic(word);
            let has = |names: &[&str]| magic.iter().any(|word| names.contains(word));
            let is_followed = magic.iter().all(|word| ["top", "/", "exclude", "!", "^", "literal"].contains(word));
            let path = Platform::HOST.fold(if has(&["top", "/"]) { top } else { cwd }, text);
            let relative = paths::below(top, &path).filter(|_| is_followed && !text.contains(HOLE));
            matcher.is_exact &= relative.is_some();
            let pathspec = |text: &str| Pathspec {
                text: text.to_owned(),
                glob: (text.contains(['*', '?', '[']) && !has(&["literal"])).then(|| Pattern::new(&plain_groups(text))),
            };
            match has(&["exclude", "!", "^"]) {
                true => matcher.excluded.extend(relative.map(pathspec)),
                false => matcher.included.push(pathspec(relative.unwrap_or_default())),
            }
        }
        matcher
    }

    pub fn takes(&self, path: &str) -> bool {
        let matches = |pathspec: &Pathspec| {
            pathspec.text.is_empty()
                || paths::contains(&pathspec.text, path)
                || pathspec.glob.as_ref().is_some_and(|glob| glob.matches(path))
        };
        (self.included.is_empty() || self.included.iter().any(matches)) && !self.excluded.iter().any(matches)
    }

    /// Whether it may take something that is inside this folder.
    pub fn reaches_into(&self, folder: &str) -> bool {
        self.included.iter().any(|pathspec| {
            let fixed = pathspec.text.split(['*', '?', '[']).next().unwrap_or_default();
            paths::contains(folder, fixed) || (pathspec.glob.is_some() && folder.starts_with(fixed))
        })
    }

    pub(super) fn len(&self) -> usize {
        self.included.len() + self.excluded.len()
    }
}

/// The words of `:(top,exclude)path` or the signs of `:/!path`, and the path.
fn split_magic(word: &str) -> (Vec<&str>, &str) {
    if let Some((words, path)) = word.strip_prefix(":(").and_then(|rest| rest.split_once(')')) {
        return (words.split(',').collect(), path);
    }
    let Some(rest) = word.strip_prefix(':') else { return (Vec::new(), word) };
    let path = rest.trim_start_matches(['/', '!', '^']);
    let signs = rest.strip_suffix(path).unwrap_or_default().split_inclusive(|_| true);
    (signs.collect(), path.strip_prefix(':').unwrap_or(path))
}

/// git has none of bash's `@(a|b)`.
fn plain_groups(glob: &str) -> String {
    glob.replace('(', "\\(")
}
