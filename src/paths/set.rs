//! A user's list of path globs.

use globset::{GlobBuilder, GlobSet};

use super::{Location, Platform, below};

/// Read like lines of a `.gitignore`: a bare name matches at any depth, and a folder covers all under it.
/// A glob may also start with `/` or `~/`.
#[derive(Clone, Debug, Default)]
pub struct PathSet(GlobSet);

impl PathSet {
    pub fn new(globs: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for glob in globs {
            let glob = Platform::HOST.portable(glob);
            let anchored = match glob.trim_end_matches('/') {
                "." => "./**".to_owned(),
                glob if glob == "~" || glob.starts_with("~/") || glob.starts_with("./") || glob.starts_with("**") => {
                    glob.to_owned()
                }
                path if !Platform::HOST.split_top(&glob).0.is_empty() => path.to_owned(),
                glob if glob.contains('/') => format!("./{glob}"),
                name => format!("**/{name}"),
            };
            for source in [format!("{anchored}/**"), anchored] {
                set.add(
                    GlobBuilder::new(&source)
                        .literal_separator(true)
                        .case_insensitive(Platform::HOST.ignores_case())
                        .build()?,
                );
            }
        }
        set.build().map(Self)
    }

    pub fn matches(&self, path: &str, root: &Location, home: &Location) -> bool {
        !self.0.is_empty() && spellings(path, root, home).any(|path| self.0.is_match(path))
    }

    /// The positions, in the list that the set was made from, of the globs that match.
    pub fn matching(&self, path: &str, root: &Location, home: &Location) -> Vec<usize> {
        // Each glob was added twice: for what is under it, and for itself.
        spellings(path, root, home).flat_map(|path| self.0.matches(path)).map(|added| added / 2).collect()
    }
}

/// `path` as a glob may spell it: absolute, from the root, and from home.
fn spellings<'a>(path: &'a str, root: &'a Location, home: &'a Location) -> impl Iterator<Item = String> {
    let bases = root.forms().map(|folder| (".", folder)).chain(home.forms().map(|folder| ("~", folder)));
    bases.filter_map(move |(sign, folder)| Some(format!("{sign}/{}", below(folder, path)?))).chain([path.to_owned()])
}
