//! The last search of a root for secret files, which all agents in that root share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::support::budget::{Budget, Pace};
use crate::support::lock::held;
use crate::support::recent::Recent;

/// Looking at a folder again takes about 2 µs, so this keeps searching to a twentieth of the time.
const REST_PER_FOLDER: Duration = Duration::from_micros(40);
/// What a search spends on a folder that has not changed.
const UNITS_PER_FOLDER: usize = 2;

#[derive(Debug)]
pub struct Survey {
    /// Nearest first.
    pub files: Vec<String>,
    folders: usize,
    good_until: Instant,
    /// A call may have made a secret file since.
    is_outdated: AtomicBool,
}

impl Survey {
    fn new(files: Vec<String>, folders: usize) -> Arc<Self> {
        let rest = REST_PER_FOLDER.saturating_mul(folders.try_into().unwrap_or(u32::MAX));
        Arc::new(Self { files, folders, good_until: Instant::now() + rest, is_outdated: AtomicBool::new(false) })
    }

    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Acquire)
    }
}

#[derive(Debug, Default)]
pub struct Surveys {
    latest: Mutex<Latest>,
    /// Held through a search, so that agents which arrive together make one.
    searching: Mutex<()>,
}

#[derive(Debug, Default)]
struct Latest {
    by_root: Recent<String, Arc<Survey>, 16>,
    /// How often they have been outdated, which tells a search that it was overtaken.
    changes: u64,
}

impl Surveys {
    /// The survey of `root`. Where there is none that holds, `search` gives its files and its count of folders.
    /// If that is more work than `budget` allows, the budget is spent.
    pub fn of(&self, root: &str, budget: &Budget, search: impl FnOnce() -> (Vec<String>, usize)) -> Arc<Survey> {
        let last = || self.latest().by_root.get(root).cloned();
        let holds = |survey: &Arc<Survey>| Instant::now() < survey.good_until && !survey.is_outdated();
        let cost = match last() {
            Some(survey) if holds(&survey) => return survey,
            survey => survey.map_or(0, |survey| survey.folders * UNITS_PER_FOLDER),
        };
        // The event loop neither waits for a search nor starts one that it could not finish.
        let is_quick = budget.pace == Pace::Quick;
        let turn = match is_quick {
            true => self.searching.try_lock().ok().filter(|_| cost < budget.left()),
            false => Some(held(&self.searching)),
        };
        if turn.is_none() {
            budget.spend(usize::MAX);
            return Survey::new(Vec::new(), 0);
        }
        if let Some(survey) = last().filter(holds) {
            return survey;
        }
        let changes = self.latest().changes;
        let (files, folders) = search();
        let (survey, mut latest) = (Survey::new(files, folders), self.latest());
        survey.is_outdated.store(latest.changes != changes, Ordering::Release);
        if !(is_quick && budget.is_spent()) {
            latest.by_root.insert(root.to_owned(), Arc::clone(&survey));
        }
        survey
    }

    /// Has the next output wait for a new search.
    pub fn outdate(&self) {
        let mut latest = self.latest();
        latest.changes += 1;
        latest.by_root.iter().for_each(|(_, survey)| survey.is_outdated.store(true, Ordering::Release));
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        held(&self.latest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_is_shared_until_a_call_outdates_it() {
        let (surveys, budget) = (Surveys::default(), Budget::new(Pace::Patient));
        // So many folders that it holds for hours.
        let survey = |found: &str| surveys.of("/root", &budget, || (vec![found.to_owned()], 1 << 28));
        assert_eq!(survey("first").files, ["first"]);
        let shared = survey("second");
        assert_eq!(shared.files, ["first"]);
        surveys.outdate();
        assert!(shared.is_outdated());
        assert_eq!(survey("third").files, ["third"]);
    }
}
