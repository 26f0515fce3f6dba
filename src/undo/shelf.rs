//! Where one owner's store is.

use std::path::Path;

use super::{Store, StoreLimits, UndoError};
use crate::support::state::StateFolders;

/// In a state folder, the one that holds every owner's store.
pub const COPIES: &str = "undo";

pub struct Shelf {
    pub state: StateFolders,
    /// The name of the store's folder.
    pub owner: String,
    pub limits: StoreLimits,
}

impl Shelf {
    fn store_in(&self, state_folder: &Path) -> Store {
        Store { folder: state_folder.join(COPIES).join(&self.owner), limits: self.limits }
    }

    /// The one in the preferred state folder, whether or not it exists.
    pub fn usual(&self) -> Store {
        self.store_in(&self.state.preferred)
    }

    /// The one that is in use, which is made if there is none.
    pub fn open(&self) -> Result<Store, UndoError> {
        let make = |folder: &Path| {
            let store = self.store_in(folder);
            self.state.prepare(folder).and_then(|()| store.make()).map(|()| store)
        };
        let usual = Some(self.usual()).filter(Store::exists).map_or_else(|| make(&self.state.preferred), Ok);
        Ok(usual.or_else(|cause| make(&self.state.spare).map_err(|_| cause))?)
    }

    /// The one that is in use, if any is. Anyone could have laid the spare, so it is checked.
    pub fn find(&self) -> Option<Store> {
        let spare = || {
            Some(self.store_in(&self.state.spare))
                .filter(|store| store.exists() && self.state.prepare(&self.state.spare).is_ok())
        };
        Some(self.usual()).filter(Store::exists).or_else(spare)
    }
}
