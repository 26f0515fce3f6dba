//! The values to hide in one workspace, kept up to date.

use std::sync::{Arc, Mutex};

use super::Known;
use crate::secrets::KnownValues;
use crate::secrets::values::Secret;
use crate::support::budget::{Budget, Pace};
use crate::support::lock::held;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Vault {
    latest: Mutex<Option<Arc<Snapshot>>>,
    /// Held through a slow refresh, so that calls which arrive together walk the tree once.
    refreshing: Mutex<()>,
}

#[derive(Default)]
struct Snapshot {
    values: KnownValues,
    known: Arc<Known>,
    added: usize,
}

/// How current the values must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// As the files are now: for text that is about to reach the model.
    Now,
    /// As when output was last redacted, which is all that the model can have seen.
    LastSeen,
}

impl Vault {
    /// `None` if that is more work than `pace` allows.
    pub fn known(
        &self,
        workspace: &Workspace,
        added: &Mutex<Vec<Secret>>,
        freshness: Freshness,
        pace: Pace,
    ) -> Option<Arc<Known>> {
        let _alone = (pace == Pace::Patient).then(|| held(&self.refreshing));
        let latest = || held(&self.latest);
        let added = || held(added);
        let last = latest().clone();
        let is_current = |last: &&Arc<Snapshot>| {
            last.added == added().len()
                && (freshness == Freshness::LastSeen || last.values.is_current(&Budget::new(pace)))
        };
        if let Some(last) = last.as_ref().filter(is_current) {
            return Some(Arc::clone(&last.known));
        }
        let (is_first, disk) = (last.is_none(), workspace.disk(pace));
        let last = last.unwrap_or_default();
        let mut values = last.values.clone();
        let newly_added = added().get(last.added..).unwrap_or_default().to_vec();
        let added = last.added + newly_added.len();
        values.add(newly_added);
        let search = workspace.disk(pace);
        values.refresh(&workspace.secrets, &workspace.more_roots, &search, &disk);
        // After the files, which say what is ordinary.
        if is_first {
            let others = workspace.other_variables.iter().map(|(name, value)| (name, value));
            values.add_variables(workspace.env.iter().chain(others));
        }
        let has_grown = values.count() != last.values.count();
        if !disk.budget.spend(if has_grown { 10 * values.count() } else { 0 })
            || (search.budget.is_spent() && pace == Pace::Quick)
        {
            return None;
        }
        let known = if has_grown {
            Arc::new(Known::new(&values.secrets()).sparing(values.ordinary.clone()))
        } else {
            Arc::clone(&last.known)
        };
        *latest() = Some(Arc::new(Snapshot { values, known: Arc::clone(&known), added }));
        Some(known)
    }
}
