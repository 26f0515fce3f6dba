//! A user's list of path globs.

use globset::{GlobBuilder, GlobSet};

use super::{Location, Style, below};

/// Read like lines of a `.gitignore`: a bare name matches at any depth, and a folder covers all under it.
/// A glob may also start with `/` or `~/`.
#[derive(Clone, Debug, Default)]
pub struct PathSet(GlobSet);

impl PathSet {
    pub fn new(globs: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for glob in globs {
            let glob = Style::HOST.portable(glob);
            let anchored = match glob.trim_end_matches('/') {
                "." => "./**".to_owned(),
                glob if glob == "~" || glob.starts_with("~/") || glob.starts_with("./") || glob.starts_with("**") => {
                    glob.to_owned()
                }
                path if !Style::HOST.split_top(&glob).0.is_empty() => path.to_owned(),
                glob if glob.contains('/') => format!("./{glob}"),
                name => format!("**/{name}"),
            };
            for source in [format!("{anchored}/**"), anchored] {
                set.add(
                    GlobBuilder::new(&source)
                        .literal_separator(true)
                        .case_insensitive(cfg!(any(windows, target_os = "macos")))
                        .build()?,
                );
            }
        }
        set.build().map(Self)
    }

    pub fn matches(&self, path: &str, root: &Location, home: &Location) -> bool {
        let under = |sign: &str, folder: &Location| {
            folder
                .forms()
                .filter_map(|folder| below(folder, path))
                .any(|rest| self.0.is_match(format!("{sign}/{rest}")))
        };
        !self.0.is_empty() && (self.0.is_match(path) || under(".", root) || under("~", home))
    }
}
