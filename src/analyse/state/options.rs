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
}
