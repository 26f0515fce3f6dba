//! The real values of a workspace's secrets, kept up to date with its files.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::names::{self, Secrecy};
use super::values::{self, Secret};
use super::{Mention, Secrets};
use crate::paths::{self, Disk, Follow, Ignores, Kind, Selection, Stamp};
use crate::support::budget::Budget;

const MAX_VALUES: usize = 10_000;
/// Looking for new files takes at most one part in this many of the time, so a small tree is always current.
const WALK_SHARE: u32 = 20;

/// No tool call can change a key or a credential store and print it in less time than this.
const GRACE: Duration = Duration::from_millis(3);

#[derive(Clone, Debug)]
struct Watched {
    path: String,
    stamp: Option<Stamp>,
    /// The root and its files of settings, which a host may rewrite the moment before it redacts.
    is_urgent: bool,
}

#[derive(Clone, Debug, Default)]
pub struct KnownValues {
    /// A value stays after its file has changed, since a running program may still print the old one.
    values: BTreeSet<(String, String)>,
    /// The secret files and the root, as they were when read.
    watched: Vec<Watched>,
    /// When the files were last looked for, and how long that is good for.
    last_walk: Option<(Instant, Duration)>,
}

impl KnownValues {
    pub fn add(&mut self, secrets: impl IntoIterator<Item = Secret>) {
        let room = MAX_VALUES.saturating_sub(self.values.len());
        self.values.extend(secrets.into_iter().take(room).map(|secret| (secret.value, secret.name)));
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn secrets(&self) -> Vec<Secret> {
        self.values.iter().map(|(value, name)| Secret { name: name.clone(), value: value.clone() }).collect()
    }

    pub fn is_current(&self, budget: &Budget) -> bool {
        let Some((walked, interval)) = self.last_walk else { return false };
        let age = walked.elapsed();
        let mut files = self.watched.iter().filter(|file| file.is_urgent || age > GRACE);
        age < interval && files.all(|file| budget.spend(2) && Stamp::unchanged(file.stamp, Stamp::of(&file.path)))
    }

    /// Finds the secret files again, nearest first, and reads those that have changed.
    /// The `search` has a budget of its own, so that a tree too large to finish still gives the values that were found.
    pub fn refresh(&mut self, secrets: &Secrets, search: Ignores<'_>, disk: &Disk) {
        let started = Instant::now();
        if !disk.is_visible() {
            return;
        }
        let mut watched =
            vec![Watched { path: secrets.root.real.clone(), stamp: Stamp::of(&secrets.root.real), is_urgent: true }];
        let mut files: Vec<_> = secrets
            .stores()
            .map(|store| (store, true))
            .filter(|(store, _)| disk.kind(store) != Kind::Missing)
            .collect();
        for top in [&disk.locate(&secrets.home, ".ssh", Follow::All), &secrets.root] {
            secrets.candidates(top, &Selection::default(), search, |_, file| {
                files.push((file.real.clone(), false));
                ControlFlow::<()>::Continue(())
            });
        }
        files.extend(secrets.links(disk).iter().map(|link| (link.written.clone(), false)));
        let before: std::collections::HashMap<_, _> =
            std::mem::take(&mut self.watched).into_iter().map(|file| (file.path, file.stamp)).collect();
        let walk = started.elapsed();
        for (path, is_store) in files {
            let stamp = disk.budget.spend(2).then(|| Stamp::of(&path)).flatten();
            let file = paths::Location { kind: Kind::File, ..paths::Location::unseen(path) };
            let changed = before.get(&file.real).is_none_or(|then| !Stamp::unchanged(*then, stamp));
            if changed && (is_store || secrets.is_secret(&file, Mention::Read, disk)) {
                self.add(values::in_file(&file.real, &paths::read_text(&file.real, &disk.budget).unwrap_or_default()));
            }
            let is_urgent = !is_store
                && names::secrecy(&file.real) != Secrecy::Key
                && paths::contains(&secrets.root.real, &file.real);
            watched.push(Watched { path: file.real, stamp, is_urgent });
        }
        self.watched = watched;
        self.last_walk = Some((started, (walk * WALK_SHARE).min(Duration::from_secs(60))));
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::support::budget::Pace;
    use crate::workspace::{Surroundings, Workspace};

    #[test]
    fn a_search_that_runs_out_keeps_the_values_that_it_found() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".env"), "DB_PASSWORD=made-up-Zk39qPw7").unwrap();
        (0..1000).for_each(|name| fs::create_dir(folder.path().join(name.to_string())).unwrap());
        let root = folder.path().to_str().unwrap();
        let surroundings = Surroundings { home: Some(format!("{root}/0")), ..Surroundings::default() };
        let workspace = Workspace::new(&surroundings, Default::default(), root);
        let (search, mut values) = (workspace.disk(Pace::Quick), KnownValues::default());
        values.refresh(&workspace.secrets, workspace.ignores(&search), &workspace.disk(Pace::Quick));
        assert!(search.budget.is_spent());
        assert_eq!(values.secrets(), [Secret { name: "DB_PASSWORD".into(), value: "made-up-Zk39qPw7".into() }]);
    }
}
