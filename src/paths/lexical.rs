//! What can be said of a path without a look at the disk.

use std::borrow::Cow;

use super::HOLE;

/// How a platform spells paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    windows: bool,
    ignores_case: bool,
}

impl Style {
    pub const POSIX: Self = Self { windows: false, ignores_case: false };
    pub const HOST: Self = Self { windows: cfg!(windows), ignores_case: cfg!(any(windows, target_os = "macos")) };

    /// Gives Windows' many spellings of one path (`c:\a`, `\\?\C:\a`, Git Bash's `/c/a`) the form `C:/a`.
    pub fn portable(self, path: &str) -> Cow<'_, str> {
        if !self.windows {
            return path.into();
        }
        let path = path.replace('\\', "/");
        let path = match path.strip_prefix("//?/").or_else(|| path.strip_prefix("//./")) {
            Some(verbatim) => verbatim.strip_prefix("UNC/").map_or(verbatim.to_owned(), |share| format!("//{share}")),
            None => path,
        };
        let mounted = path.strip_prefix("/cygdrive").unwrap_or(&path);
        let (drive, rest) = match mounted.as_bytes() {
            [b'/', letter] | [b'/', letter, b'/', ..] | [letter, b':', ..] if letter.is_ascii_alphabetic() => {
                (format!("{}:/", char::from(letter.to_ascii_uppercase())), mounted.get(2..).unwrap_or_default())
            }
            _ => (String::new(), path.as_str()),
        };
        let rest = if drive.is_empty() { rest } else { rest.trim_start_matches('/') };
        // `.env.`, `.env ` and the stream `.env::$DATA` all open `.env`.
        let opened = rest.split('/').map(|name| match name {
            "." | ".." => name,
            _ => name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']),
        });
        (drive + &opened.collect::<Vec<_>>().join("/")).into()
    }

    /// A path that PowerShell or cmd is given. Away from Windows its drives are where WSL has them.
    pub fn respelled(self, path: &str) -> Cow<'_, str> {
        if ["nul", "nul:"].iter().any(|device| path.eq_ignore_ascii_case(device)) {
            return "/dev/null".into();
        }
        if !path.contains(['\\', ':']) || path.contains("://") {
            return path.into();
        }
        let path = path.replace('\\', "/");
        let path = path.strip_prefix("//?/").unwrap_or(&path).trim_end_matches("::$DATA");
        if self.windows { path.to_owned() } else { in_wsl(path).into_owned() }.into()
    }

    /// Splits a portable path into its top (`/`, `C:/`, `//server/share`; empty if it is relative) and the rest.
    pub fn split_top(self, path: &str) -> (&str, &str) {
        let length = match path.as_bytes() {
            [b'/', b'/', ..] if self.windows => path.match_indices('/').nth(3).map_or(path.len(), |(at, _)| at),
            [b'/', ..] => 1,
            [_, b':', b'/', ..] if self.windows => 3,
            _ => 0,
        };
        path.split_at_checked(length).unwrap_or(("", path))
    }

    /// `path` made absolute from `base`, with `.` and `..` folded as text.
    pub fn fold(self, base: &str, path: &str) -> String {
        let (mut folded, rest) = self.start(base, path);
        for name in rest.split('/') {
            self.step(&mut folded, name);
        }
        folded
    }

    /// The folder that `path` starts from, and what is left of it.
    pub(super) fn start<'p>(self, base: &str, path: &'p str) -> (String, &'p str) {
        let (top, rest) = self.split_top(path);
        let start = match top {
            "" if path.starts_with(HOLE) => "",
            "" => base,
            top => top,
        };
        let mut folder = String::with_capacity(start.len() + rest.len() + 1);
        folder.push_str(start);
        (folder, rest)
    }

    pub(super) fn step(self, path: &mut String, name: &str) {
        match name {
            "" | "." => {}
            ".." => {
                let (top, rest) = self.split_top(path);
                // Above an unknown start, all is still unknown.
                let floor = if top.is_empty() { rest.len() } else { 0 };
                path.truncate(top.len() + rest.rfind('/').unwrap_or(floor));
            }
            _ => {
                if !path.is_empty() && !path.ends_with('/') {
                    path.push('/');
                }
                path.push_str(name);
            }
        }
    }

    fn below<'p>(self, folder: &str, path: &'p str) -> Option<&'p str> {
        let folder = folder.strip_suffix('/').unwrap_or(folder);
        let (start, rest) = path.split_at_checked(folder.len())?;
        let same = if self.ignores_case { start.eq_ignore_ascii_case(folder) } else { start == folder };
        if rest.is_empty() { same.then_some(rest) } else { rest.strip_prefix('/').filter(|_| same) }
    }
}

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

/// The part of `path` under `folder`; empty if they are the same.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    Style::HOST.below(folder, path)
}

/// Whether `path` is `folder` or inside it.
pub fn contains(folder: &str, path: &str) -> bool {
    below(folder, path).is_some()
}

pub fn join(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || folder.ends_with('/') { "" } else { "/" }, name].concat()
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// What follows the last dot of the file's name, unless that dot starts the name.
pub fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn parent(path: &str) -> Option<&str> {
    let (top, rest) = Style::HOST.split_top(path);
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

    const WINDOWS: Style = Style { windows: true, ignores_case: true };

    #[test]
    fn a_sibling_with_a_longer_name_is_not_inside() {
        assert!(contains("/srv/app", "/srv/app") && contains("/srv/app", "/srv/app/a") && contains("/", "/srv"));
        assert!(!contains("/srv/app", "/srv/app-old") && !contains("/srv/app", "/srv"));
    }

    #[test]
    fn dots_fold_but_never_climb_past_the_top() {
        for (path, folded) in [("a/../b/./c/", "/w/b/c"), ("../../..", "/"), ("//etc", "/etc"), ("\0/../a", "\0/a")] {
            assert_eq!(Style::POSIX.fold("/w", path), folded);
        }
    }

    #[test]
    fn every_windows_spelling_of_a_path_is_the_same_path() {
        let spellings = [
            r"c:\app\.env",
            r"\\?\C:\app\.env",
            "/c/app/.env",
            "/cygdrive/c/app/.env",
            r"..\.env",
            r"C:\app\.env. ",
            r"C:\app\.env::$DATA",
            r"C:\..\app\.env",
        ];
        for spelling in spellings {
            assert_eq!(WINDOWS.fold("C:/app/src", &WINDOWS.portable(spelling)), "C:/app/.env", "{spelling}");
        }
        for spelling in [r"\\host\share\..\a", r"\\?\UNC\host\share\a"] {
            assert_eq!(WINDOWS.fold("C:/", &WINDOWS.portable(spelling)), "//host/share/a");
        }
    }

    #[test]
    fn case_counts_only_where_the_disk_cares() {
        assert_eq!(WINDOWS.below("C:/App", "C:/app/src"), Some("src"));
        assert_eq!(Style::POSIX.below("/App", "/app/src"), None);
    }
}
