//! What zsh's modifiers, flags and glob qualifiers make of words.

use crate::analyse::walker::Walker;
use crate::model::text::{Text, Wildcard};
use crate::paths::{self, Follow, Kind};
use crate::programs::Shell;

/// Flags that change only how a value is split, ordered or quoted.
const KEEPING_FLAGS: &str = "@fuoOnqQP";
/// A modifier is priced as this many bytes besides its path, so that it costs something on a short one too.
const MODIFIER_BYTES: usize = 32;

pub fn with_flags(value: Text, flags: &str) -> Text {
    match flags {
        "U" => value.with(value.to_uppercase()),
        "L" => value.with(value.to_lowercase()),
        // Whether the variable is set.
        "+" => Text::unknown(),
        _ if flags.chars().all(|flag| KEEPING_FLAGS.contains(flag)) => value,
        _ => value.scrambled(),
    }
}

/// `path` after modifiers such as `:h`, one letter each.
pub fn modified(walker: &mut Walker<'_>, path: Text, letters: &str) -> Text {
    letters.chars().fold(path, |path, letter| {
        if !path.is_known() || !walker.trace.disk.budget.spend_on_bytes(MODIFIER_BYTES + path.len()) {
            return path.scrambled();
        }
        let name = paths::file_name(&path);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let known = match letter {
            'h' => paths::parent(path.trim_end_matches('/'))
                .unwrap_or(if path.starts_with('/') { "/" } else { "." })
                .to_owned(),
            't' => name.to_owned(),
            'e' => extension.unwrap_or_default().to_owned(),
            'r' => extension
                .and_then(|extension| path.strip_suffix(extension)?.strip_suffix('.'))
                .unwrap_or(&path)
                .to_owned(),
            'l' => path.to_lowercase(),
            'u' => path.to_uppercase(),
            'a' | 'A' | 'P' => {
                let location = walker.find(&path, Follow::All).location;
                if letter == 'a' { location.written } else { location.real }
            }
            'c' | 'q' | 'Q' => return path,
            _ => return path.scrambled(),
        };
        path.with(known)
    })
}

/// The matches of a glob that its qualifiers may leave. Those on age, size and order are taken to leave all.
pub fn qualified(walker: &mut Walker<'_>, matches: Vec<Text>, qualifiers: &str) -> Vec<Text> {
    let (tests, modifiers) = qualifiers.split_once(':').unwrap_or((qualifiers, ""));
    let kinds = [('.', Kind::File), ('/', Kind::Folder)];
    let wanted = kinds.into_iter().find(|(sign, _)| tests.contains(*sign) && !tests.contains(['^', ',', '-']));
    let (cwd, mut kept) = (walker.cwd(), Vec::new());
    for mut path in matches {
        let kind = walker.locate(&cwd, &path, Follow::NotLast).location.kind;
        if wanted.is_some_and(|(_, wanted)| kind != wanted && !matches!(kind, Kind::Unseen | Kind::Missing)) {
            continue;
        }
        if wanted.is_some() && path.wildcard == Wildcard::Everything {
            path.wildcard = Wildcard::Match;
        }
        kept.push(if modifiers.is_empty() { path } else { modified(walker, path, &modifiers.replace(':', "")) });
    }
    kept
}
