//! What the dotenv files that a call writes will hold.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::model::takes::Takes;

#[derive(Debug, Default)]
pub struct Drafts(FxHashMap<String, Draft>);

#[derive(Debug)]
struct Draft {
    /// `None` once anything has been written that cannot be worked out.
    takes: Option<Rc<Takes>>,
    stage: DraftStage,
    /// Whether the last write added to what was there.
    is_appended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DraftStage {
    /// A write has been recorded, and nothing has said what it writes.
    Opened,
    Filled,
    /// The write happens only if the file is missing, and it is not.
    Skipped,
}

impl Drafts {
    pub fn has(&self, path: &str) -> bool {
        !self.0.is_empty() && self.0.contains_key(path)
    }

    /// Starts a write to a file that holds `current`.
    pub fn open(&mut self, path: &str, current: Option<Rc<Takes>>, happens: bool) {
        let stage = if happens { DraftStage::Opened } else { DraftStage::Skipped };
        self.0.insert(path.to_owned(), Draft { takes: current, stage, is_appended: false });
    }

    pub fn fill(&mut self, path: &str, content: Option<Takes>, append: bool) {
        let Some(draft) = self.0.get_mut(path).filter(|draft| draft.stage != DraftStage::Skipped) else { return };
        draft.is_appended |= append && draft.stage == DraftStage::Opened;
        draft.stage = DraftStage::Filled;
        match (&mut draft.takes, content) {
            (Some(takes), Some(content)) if append => Rc::make_mut(takes).push(&content),
            (takes, content) => *takes = content.filter(|_| !append).map(Rc::new),
        }
    }

    pub fn is_appended(&self, path: &str) -> bool {
        self.0.get(path).is_some_and(|draft| draft.is_appended)
    }

    /// `None` if the call does not write the file, or writes what cannot be worked out.
    pub fn get(&self, path: &str) -> Option<Rc<Takes>> {
        self.0.get(path).filter(|draft| draft.stage != DraftStage::Opened)?.takes.clone()
    }
}
