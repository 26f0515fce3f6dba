//! The folder for what outlasts a process, and the one that stands in where that cannot be made.

use std::hash::{BuildHasher, BuildHasherDefault};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::private;

#[derive(Clone, Debug)]
pub struct StateFolders {
    pub preferred: PathBuf,
    /// In the temp folder, for a home that is read-only or missing.
    pub spare: PathBuf,
    /// A home that does not exist is not made.
    home: Option<PathBuf>,
}

impl StateFolders {
    /// `state_home` is the value of `XDG_STATE_HOME`, which counts only if it is absolute.
    pub fn new(state_home: Option<&str>, home: &str, temp: &str) -> Self {
        let state_home = state_home.map(Path::new).filter(|folder| folder.is_absolute());
        let preferred = state_home.map_or_else(|| Path::new(home).join(".local/state"), Into::into).join("hookwall");
        // Each user and each preferred folder has a spare of its own.
        let id = BuildHasherDefault::<rustc_hash::FxHasher>::default().hash_one((private::user_id(), &preferred));
        let spare = Path::new(temp).join(format!("hookwall-{:08x}", id as u32));
        Self { preferred, spare, home: state_home.is_none().then(|| home.into()) }
    }

    pub fn both(&self) -> [&Path; 2] {
        [&self.preferred, &self.spare]
    }

    /// Makes one of [`Self::both`], or says why it cannot be used.
    pub fn prepare(&self, folder: &Path) -> io::Result<()> {
        if folder == self.spare {
            private::make_folder(folder)?;
            return private::check_folder(folder);
        }
        self.home.as_ref().map(fs::metadata).transpose()?;
        private::make_folder(folder)
    }
}
