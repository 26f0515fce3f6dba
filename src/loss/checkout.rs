//! One work tree, as the steps so far leave it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::work::{Layer, Work, WorkSurvey};
use crate::git::{HeadRef, Reading};
use crate::model::git::Sweep;

pub struct Checkout<'t> {
    pub top: String,
    /// For a worktree that the call makes, that of the work tree which it is made from.
    pub survey: Rc<WorkSurvey<'t>>,
    pub head: Reading<HeadRef>,
    /// What `git switch -` goes back to, if the call has switched.
    pub previous: Option<HeadRef>,
    work: Vec<Work>,
    /// How much of the survey is in `work`.
    surveyed: Option<Sweep>,
}

impl<'t> Checkout<'t> {
    pub fn new(survey: Rc<WorkSurvey<'t>>) -> Self {
        let (top, head) = (survey.repository.top.clone(), survey.repository.refs().head());
        Self { top, survey, head, previous: None, work: Vec::new(), surveyed: None }
    }

    /// A new worktree of the same repository.
    pub fn linked(&self, top: String) -> Self {
        Self { top, head: self.head.clone(), surveyed: Some(Sweep::Ignored), ..Self::new(Rc::clone(&self.survey)) }
    }

    /// The work, with at least all that `reach` takes in.
    pub fn work(&mut self, reach: Sweep) -> Reading<&mut Vec<Work>> {
        if self.surveyed.is_none() {
            self.work.extend(self.survey.tracked()?);
            self.surveyed = Some(Sweep::Tracked);
        }
        if self.surveyed < Some(reach) {
            self.work.extend(self.survey.strays()?);
            self.surveyed = Some(Sweep::Ignored);
        }
        self.survey.trace.disk.budget.spend(1 + self.work.len() / 4);
        Ok(&mut self.work)
    }

    /// Takes away the work that is `wanted`.
    pub fn take(&mut self, reach: Sweep, wanted: impl Fn(&Work) -> bool) -> Reading<Vec<Work>> {
        Ok(self.work(reach)?.extract_if(.., |work| work.layer.sweep() <= reach && wanted(work)).collect())
    }

    pub fn add(&mut self, work: impl IntoIterator<Item = Work>) {
        self.work.extend(work);
    }

    pub fn stage(&mut self, reach: Sweep, wanted: impl Fn(&str) -> bool) -> Reading<()> {
        let added = self.take(reach, |work| work.layer.is_saved_by(reach) && wanted(&work.path))?;
        self.add(added.into_iter().map(|work| Work { layer: Layer::Staged, ..work }));
        Ok(())
    }

    /// Puts staged work back among the edits, or among the untracked files if the last commit lacks the file.
    pub fn unstage(&mut self, wanted: impl Fn(&str) -> bool) -> Reading<()> {
        let mut new_files = FxHashSet::default();
        for work in self.take(Sweep::Tracked, |work| work.layer == Layer::Staged && wanted(&work.path))? {
            if self.survey.repository.committed(&work.path)?.is_none() {
                new_files.insert(work.path.clone());
            }
            self.work.push(Work { layer: Layer::Edited, ..work });
        }
        self.untrack(|path| new_files.contains(path))
    }

    pub fn untrack(&mut self, wanted: impl Fn(&str) -> bool) -> Reading<()> {
        let untracked = self.take(Sweep::Tracked, |work| wanted(&work.path))?;
        self.add(untracked.into_iter().map(|work| Work { layer: Layer::Untracked, ..work }));
        Ok(())
    }
}
