//! What can be said of a path without a look at the disk.

use std::borrow::Cow;

use super::Platform;

/// The part of a path under the top of a Windows drive, as Windows or WSL names it.
pub fn on_drive(path: &str) -> Option<&str> {
    match path.as_bytes() {
        [_, b':', b'/', ..] => path.get(3..),
        _ => path.strip_prefix("/mnt/").and_then(|mounted| below("", mounted.strip_prefix(char::is_alphabetic)?)),
    }
}

/// `C:/a` as WSL names it.
pub fn in_wsl(path: &str) -> Cow<'_, str> {
    match (path.as_bytes(), path.get(2..)) {
        ([drive, b':', b'/', ..], Some(rest)) if drive.is_ascii_alphabetic() => {
            format!("/mnt/{}{rest}", char::from(drive.to_ascii_lowercase())).into()
        }
        _ => path.into(),
    }
}

/// `/mnt/c/a` as Windows names it.
pub fn from_wsl(path: &str) -> Cow<'_, str> {
    match path.strip_prefix("/mnt/").map(|mounted| mounted.split_once('/').unwrap_or((mounted, ""))) {
        Some((drive, rest)) if drive.len() == 1 => format!("{}:/{rest}", drive.to_ascii_uppercase()).into(),
        _ => path.into(),
    }
}

/// The part of `path` under `folder`; empty if they are the same. A disk has given the names that it holds their
/// stored case, so the host's rule decides only for the others.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    Platform::HOST.below(folder, path)
}

/// Whether `path` is `folder` or inside it.
pub fn contains(folder: &str, path: &str) -> bool {
    below(folder, path).is_some()
}

/// The path before and after each place where it has the whole `names`, which are given as in `/.git`.
pub fn around<'p>(path: &'p str, names: &str) -> impl Iterator<Item = (&'p str, &'p str)> {
    let sides = |(at, names): (usize, &str)| Some((path.get(..at)?, below("", path.get(at + names.len()..)?)?));
    path.match_indices(names).filter_map(sides)
}

pub fn join(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || folder.ends_with('/') { "" } else { "/" }, name].concat()
}

pub fn file_name(path: &str) -> &str {
    let end = path.bytes().rposition(|byte| byte != b'/').map_or(0, |last| last + 1);
    let start = path.bytes().take(end).rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.get(start..end).unwrap_or_default()
}

/// Up to the first slash. Names are too short for `split`, which starts a search for each.
pub(super) fn first_name(path: &str) -> &str {
    path.get(..path.bytes().position(|byte| byte == b'/').unwrap_or(path.len())).unwrap_or_default()
}

/// What follows the last dot of the file's name, unless that dot starts the name.
pub fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn parent(path: &str) -> Option<&str> {
    // A folded path of any other platform has neither a drive nor two slashes at its start.
    let (top, rest) = Platform::Windows.split_top(path);
    path.get(..top.len() + rest.rfind('/').unwrap_or(0)).filter(|parent| !rest.is_empty() && !parent.is_empty())
}

/// The number of the open file that a path such as `/dev/stdin` stands for.
pub fn descriptor_of(path: &str) -> Option<u32> {
    match path {
        "/dev/stdin" => Some(0),
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        _ => path.strip_prefix("/dev/fd/").or_else(|| path.strip_prefix("/proc/self/fd/"))?.parse().ok(),
    }
}

/// `path`, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_with_a_longer_name_is_not_inside() {
        assert!(contains("/srv/app", "/srv/app") && contains("/srv/app", "/srv/app/a") && contains("/", "/srv"));
        assert!(!contains("/srv/app", "/srv/app-old") && !contains("/srv/app", "/srv"));
    }
}
