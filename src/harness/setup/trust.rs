//! Whether a harness will run the hooks. Some skip them without a word until the user has trusted them.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

pub enum Trust {
    NotNeeded,
    /// In the project's folder, going by what the harness has stored. The user's own hooks need none.
    InFolder(fn(&super::SetupScope, &str) -> bool),
    /// In each hook, which only the running harness can tell.
    InHooks(&'static Inquiry),
}

/// A question to a harness's server, as lines of JSON.
pub struct Inquiry {
    pub command: &'static str,
    /// For this project's root. The last is the one whose reply counts.
    pub requests: fn(&str) -> Vec<Value>,
    /// What is wrong with the hooks of this file, given that reply. `None` if the reply is not understood.
    pub faults: fn(&Value, &Path) -> Option<Vec<&'static str>>,
}

/// An [`Inquiry`], for the command line to carry out.
#[derive(Serialize)]
pub struct TrustQuery {
    pub command: &'static str,
    pub requests: Vec<Value>,
}

/// How many levels deep `folder` is, if `root` is in it. Links are resolved on both sides.
pub fn depth_above(root: &str, folder: &Path) -> Option<usize> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| PathBuf::from(path));
    let folder = real(Some(folder).filter(|folder| folder.has_root())?);
    real(Path::new(root)).starts_with(&folder).then(|| folder.components().count())
}
