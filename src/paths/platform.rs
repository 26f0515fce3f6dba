//! How each platform spells paths. The engine is given one, so that any of them can be tested anywhere.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::HOLE;
use super::lexical::{self, in_wsl};

/// The folders that Git Bash has at its top, which are on no drive.
const GIT_BASH_FOLDERS: [&str; 10] = ["bin", "dev", "etc", "home", "mingw64", "mnt", "opt", "proc", "tmp", "usr"];

/// The operating system that the agent runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    /// Also any other Unix.
    Linux,
    /// Case does not count, and the shell is zsh unless `SHELL` names another.
    MacOs,
    /// Case does not count, and paths have drives and either kind of slash.
    Windows,
}

impl Default for Platform {
    fn default() -> Self {
        Self::HOST
    }
}

impl Platform {
    /// The one that this process runs on.
    pub const HOST: Self = match () {
        () if cfg!(windows) => Self::Windows,
        () if cfg!(target_os = "macos") => Self::MacOs,
        () => Self::Linux,
    };

    pub fn ignores_case(self) -> bool {
        self != Self::Linux
    }

    /// Gives Windows' many spellings of one path (`c:\a`, `\\?\C:\a`, Git Bash's `/c/a`) the form `C:/a`.
    pub fn portable(self, path: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return path.into();
        }
        let path = path.replace('\\', "/");
        let path = match path.strip_prefix("//?/").or_else(|| path.strip_prefix("//./")) {
            Some(verbatim) => verbatim.strip_prefix("UNC/").map_or(verbatim.to_owned(), |share| format!("//{share}")),
            None => path,
        };
        // `//localhost/c$` is this machine's own drive.
        let own_share = ["//localhost", "//127.0.0.1"].into_iter().find_map(|host| self.below(host, &path));
        let path = match own_share.map(|share| share.split_at_checked(2).unwrap_or((share, ""))) {
            Some((drive, rest)) if drive.ends_with('$') => drive.replace('$', ":") + rest,
            _ => path,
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

    /// As [`Self::portable`], for a path that may lean on the drive of the folder `base`: `\a` and `C:a`.
    pub fn portable_from<'p>(self, base: &str, path: &'p str) -> Cow<'p, str> {
        if self != Self::Windows {
            return path.into();
        }
        let drive = Some(self.split_top(base).0).filter(|top| top.ends_with(":/"));
        let is_on_it =
            |letter: &u8| drive.is_some_and(|drive| drive.as_bytes().starts_with(&[letter.to_ascii_uppercase()]));
        let path = match path.as_bytes() {
            [letter, b':', next, ..] if !b"/\\".contains(next) && is_on_it(letter) => path.get(2..).unwrap_or(path),
            _ => path,
        };
        let portable = self.portable(path);
        match (drive, self.split_top(&portable)) {
            (Some(drive), ("/", rest)) if !GIT_BASH_FOLDERS.iter().any(|folder| lexical::contains(folder, rest)) => {
                [drive, rest].concat().into()
            }
            _ => portable,
        }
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
        if self == Self::Windows { path.to_owned() } else { in_wsl(path).into_owned() }.into()
    }

    /// A word that starts with a drive as Git Bash spells it, `/c/a`, in which no program can find a host or a volume.
    pub fn without_drive_letter(self, word: &str) -> Option<String> {
        match (self, word.as_bytes()) {
            (Self::Windows, [drive, b':', b'/' | b'\\', ..]) if drive.is_ascii_alphabetic() => {
                Some(format!("/{}{}", char::from(drive.to_ascii_lowercase()), word.get(2..)?.replace('\\', "/")))
            }
            _ => None,
        }
    }

    /// The usual name of a folder that has two. On macOS `/tmp` is a link to `/private/tmp`, and the rules know the first.
    pub fn usual_name(self, folder: &str) -> Option<&'static str> {
        if self != Self::MacOs {
            return None;
        }
        let short = self.below("/private", folder).or(folder.strip_prefix('/'))?;
        let names = [("tmp", "/tmp"), ("etc", "/etc"), ("var", "/var"), ("System/Volumes/Data", "/")];
        names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(short)).map(|(_, usual)| usual)
    }

    /// Splits a portable path into its top (`/`, `C:/`, `//server/share`; empty if it is relative) and the rest.
    pub fn split_top(self, path: &str) -> (&str, &str) {
        let length = match path.as_bytes() {
            [b'/', b'/', ..] if self == Self::Windows => {
                path.match_indices('/').nth(3).map_or(path.len(), |(at, _)| at)
            }
            [b'/', ..] => 1,
            [_, b':', b'/', ..] if self == Self::Windows => 3,
            _ => 0,
        };
        path.split_at_checked(length).unwrap_or(("", path))
    }

    /// `path` made absolute from `base`, with `.` and `..` folded as text.
    pub fn fold(self, base: &str, path: &str) -> String {
        let (mut folded, rest) = self.start(base, path);
        let mut at = 0;
        while let Some(name) = rest.get(at..).map(lexical::first_name) {
            self.step(&mut folded, name);
            at += name.len() + 1;
        }
        folded
    }

    /// The same for a path in any of the platform's spellings.
    pub fn absolute(self, base: &str, path: &str) -> String {
        let base = self.portable(base);
        self.fold(&base, &self.portable_from(&base, path))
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

    /// The part of `path` under `folder`; empty if they are the same.
    pub fn below<'p>(self, folder: &str, path: &'p str) -> Option<&'p str> {
        let folder = match folder.as_bytes() {
            [folder @ .., b'/'] | folder => folder,
        };
        // Where the folder's name would have to end is the cheapest test, and rules out most paths.
        let (start, inside) = match path.as_bytes().split_at_checked(folder.len())? {
            (start, []) => (start, path.len()),
            (start, [b'/', ..]) => (start, folder.len() + 1),
            _ => return None,
        };
        let is_same = if self.ignores_case() { start.eq_ignore_ascii_case(folder) } else { start == folder };
        path.get(inside..).filter(|_| is_same)
    }
}

#[cfg(test)]
mod tests {
    use super::Platform::*;

    #[test]
    fn dots_fold_but_never_climb_past_the_top() {
        for (path, folded) in [("a/../b/./c/", "/w/b/c"), ("../../..", "/"), ("//etc", "/etc"), ("\0/../a", "\0/a")] {
            assert_eq!(Linux.fold("/w", path), folded);
        }
    }

    #[test]
    fn every_windows_spelling_of_a_path_is_the_same_path() {
        let spellings = [
            r"c:\app\.env",
            r"\\?\C:\app\.env",
            r"\\localhost\c$\app\.env",
            "/c/app/.env",
            "/cygdrive/c/app/.env",
            r"\app\.env",
            r"..\.env",
            r"c:..\.env",
            r"C:\app\.env. ",
            r"C:\app\.env::$DATA",
            r"C:\..\app\.env",
        ];
        for spelling in spellings {
            assert_eq!(Windows.absolute("C:/app/src", spelling), "C:/app/.env", "{spelling}");
        }
        for spelling in [r"\\host\share\..\a", r"\\?\UNC\host\share\a"] {
            assert_eq!(Windows.absolute("C:/", spelling), "//host/share/a");
        }
    }

    #[test]
    fn case_counts_only_where_the_disk_cares() {
        assert_eq!(Windows.below("C:/App", "C:/app/src"), Some("src"));
        assert_eq!(Linux.below("/App", "/app/src"), None);
    }
}
