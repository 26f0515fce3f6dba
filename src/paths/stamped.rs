//! What has been worked out from files, each kept until its file changes.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Stamp;
use crate::support::budget::Budget;

const MAX_REMEMBERED: usize = 4096;

#[derive(Debug)]
pub struct Stamped<T>(Mutex<FxHashMap<String, (Stamp, T)>>);

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Stamped<T> {
    /// What was kept for the file, if the file is as it was and that still `holds`; else what `work_out` gives.
    pub fn get(
        &self,
        path: &str,
        budget: &Budget,
        holds: impl FnOnce(&T) -> bool,
        work_out: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let stamp = budget.spend(1).then(|| Stamp::of(path)).flatten()?;
        let remembered = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = remembered().get(path).filter(|(then, _)| Stamp::unchanged(Some(*then), Some(stamp))).cloned();
        if let Some((_, value)) = kept.filter(|(_, value)| holds(value)) {
            return Some(value);
        }
        // Work that ran out of budget may have stopped half way.
        let value = work_out().filter(|_| !budget.is_spent())?;
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(path.to_owned(), (stamp, value.clone()));
        Some(value)
    }
}
