//! What the guard itself depends on, and the agent may therefore not change.

use crate::paths;

/// Real paths.
#[derive(Debug, Default)]
pub struct OwnPaths {
    /// The policy file, the log and the counters.
    pub files: Vec<String>,
    /// The state folder and its spare.
    pub folders: Vec<String>,
    /// Where tenants have their homes, which may be inside the state folder.
    pub tenants: String,
}

impl OwnPaths {
    pub fn holds(&self, path: &str) -> bool {
        self.files.iter().any(|file| file == path) || self.is_in_store(path)
    }

    pub fn is_in_store(&self, path: &str) -> bool {
        self.folders.iter().any(|folder| paths::contains(folder, path))
            && paths::below(&self.tenants, path).is_none_or(str::is_empty)
    }
}
