//! The options of `set` and `shopt` that change what a command does.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ShellOption {
    AllExport,
    DotGlob,
    ErrExit,
    NoGlob,
    NoUnset,
    PipeFail,
    Verbose,
    XTrace,
}

impl ShellOption {
    /// Each with its name, and its letter if it has one.
    pub const ALL: [(Self, &str, Option<char>); 8] = [
        (Self::AllExport, "allexport", Some('a')),
        (Self::DotGlob, "dotglob", None),
        (Self::ErrExit, "errexit", Some('e')),
        (Self::NoGlob, "noglob", Some('f')),
        (Self::NoUnset, "nounset", Some('u')),
        (Self::PipeFail, "pipefail", None),
        (Self::Verbose, "verbose", Some('v')),
        (Self::XTrace, "xtrace", Some('x')),
    ];

    /// The option of this name, and whether the name means it or its opposite. zsh ignores case and underscores in a
    /// name, and turns it round with `no`.
    pub fn named(name: &str) -> Option<(Self, bool)> {
        let name = name.replace('_', "").to_ascii_lowercase();
        let find = |name: &str| match name {
            "globdots" => Some(Self::DotGlob),
            _ => Self::ALL.into_iter().find(|(_, known, _)| *known == name).map(|(option, ..)| option),
        };
        match find(&name) {
            Some(option) => Some((option, true)),
            None => Some((name.strip_prefix("no").map_or_else(|| find(&format!("no{name}")), find)?, false)),
        }
    }
}
