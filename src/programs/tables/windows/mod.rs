//! Windows' own programs and cmdlets. They are the same whichever shell starts them, and on every platform.

pub mod cmdlets;
pub mod files;
pub mod shells;
pub mod system;

use crate::model::text::Wildcard;
use crate::paths::{self, Location};
use crate::programs::machinery::table::*;
use crate::workspace::Trace;

/// Top folders of Unix, which are no options although they look like ones.
const TOP_FOLDERS: &str = "tmp home etc usr var mnt root opt";

/// A program whose options are `/name` or `/name:value`, in any case. Its entry spells them `-name`.
const fn slashed(names: &'static str) -> Program {
    Program { respell: Some(from_slashes), ..program(names).word_options().dry_run("-?") }
}

/// A cmdlet, whose parameters are in any case and may be cut short. Its entry spells them in lower case.
const fn cmdlet(names: &'static str) -> Program {
    Program {
        respell: Some(from_parameter),
        ..program(names).word_options().dry_run("-whatif -wi -?").operands(&[Data])
    }
}

fn from_slashes(_: &Program, word: Text) -> Vec<Text> {
    // Git Bash would turn `/s` into a path, so there it is written `//s`.
    let Some(option) = word.strip_prefix("//").or_else(|| word.strip_prefix(['/', '-'])) else { return vec![word] };
    let (names, value) = option.split_once(':').map_or((option, None), |(names, value)| (names, Some(value)));
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|next| next.is_ascii_alphanumeric() || "?+-".contains(next));
    let names: Vec<_> = names.split('/').collect();
    let are_options = match names.as_slice() {
        [name] => is_name(name) && !lists(TOP_FOLDERS, name),
        // `/s/q`
        several => several.iter().all(|name| name.len() == 1 && is_name(name)),
    };
    if !are_options {
        return vec![word];
    }
    let value = value.map(|value| format!("={value}")).unwrap_or_default();
    names.iter().map(|name| word.with(format!("-{}{value}", name.to_ascii_lowercase()))).collect()
}

fn from_parameter(entry: &Program, word: Text) -> Vec<Text> {
    let (name, value) = word.split_once(':').map_or((&*word, None), |(name, value)| (name, Some(value)));
    if !name.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
        return vec![word];
    }
    let name = name.to_ascii_lowercase();
    let lists = entry.options.iter().map(|(names, _)| *names).chain([entry.values, entry.switches, entry.dry_run]);
    let candidates = lists.flat_map(str::split_ascii_whitespace).filter(|listed| listed.starts_with(&name));
    let name = candidates.min_by_key(|listed| listed.len()).unwrap_or(&name);
    vec![word.with(value.map_or(name.to_owned(), |value| format!("{name}={}", value.trim_start_matches('$'))))]
}

/// An operand that is certainly a path.
fn path(call: &Call<'_, '_>, word: &Text) -> Text {
    word.with(call.shell.disk().platform.respelled(word))
}

/// What a path matches as Windows sees it: in any case, with no name hidden for its dot, and `*.*` for everything.
pub fn matches(trace: &mut Trace<'_>, cwd: &Location, path: &Text) -> Vec<Text> {
    if !path.contains(['*', '?', '[']) {
        return vec![path.clone()];
    }
    let name = paths::file_name(path);
    let folder = path.strip_suffix(name).unwrap_or(path);
    let name = if path.ends_with(name) { name } else { "" };
    let mut expand = |name: &str| {
        let pattern = [folder, if name == "*.*" { "*" } else { name }].concat();
        trace.expand_glob(cwd, &path.with(pattern.replace('(', r"\(")), true)
    };
    let mut found = expand(name);
    if name.chars().any(char::is_uppercase) {
        let others = expand(&name.to_lowercase()).into_iter().filter(|other| !other.contains(['*', '?']));
        found.extend(others.map(|other| Text { wildcard: Wildcard::Match, ..other }));
    }
    found
}
