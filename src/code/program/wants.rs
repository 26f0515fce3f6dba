//! The folders and data files that a program's steps hang on. Only those are looked into.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Deed, Spelling, Step, Strand};
use crate::paths::{self, HOLE};
use crate::support::names::lists;

/// Programs whose verdict hangs on each of the paths that they are given.
const CHANGERS: &str = "rm mv cp git shred truncate unlink";

/// How much of a folder's content a listing gives, from the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// One unknown name.
    #[default]
    Unlisted,
    /// All of a few small folders; of others, what leads to a secret file, and an unknown name.
    Sample,
    Full,
}

#[derive(Default)]
pub struct Wants {
    folders: FxHashMap<String, Detail>,
    files: FxHashSet<String>,
    has_grown: bool,
}

impl Wants {
    pub fn detail(&self, folder: &str) -> Detail {
        paths::ancestors(folder).filter_map(|above| self.folders.get(above)).max().copied().unwrap_or_default()
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    /// Notes what would make `deeds` better known, and says whether any of that is new.
    pub fn learn(&mut self, deeds: &[Deed]) -> bool {
        self.has_grown = false;
        for Deed { step, established } in deeds {
            match step {
                Step::Delete { path, .. } => self.resolve(path, Detail::Full, deeds),
                Step::Write { path, .. } if !established => self.list(path, Detail::Full, deeds),
                Step::Evaluate(strands) if !established => {
                    self.resolve(&Spelling { text: HOLE.into(), strands: strands.clone() }, Detail::Sample, deeds)
                }
                Step::Query(strands) if !established => self.list_reads(strands.iter(), Detail::Full, deeds),
                Step::Start(process) => {
                    let first = process.words.first().map_or("", |word| &word.text);
                    let program = first.split_whitespace().next().unwrap_or_default();
                    for word in &process.words {
                        if lists(CHANGERS, program) || program.starts_with(HOLE) {
                            self.resolve(word, Detail::Full, deeds);
                        } else if !established {
                            self.list(word, Detail::Sample, deeds);
                        }
                    }
                }
                _ => {}
            }
            self.list_reads(step.lets_out().into_iter(), Detail::Sample, deeds);
        }
        self.has_grown
    }

    /// Asks for the folders and the files that an unknown spelling comes from.
    fn resolve(&mut self, spelling: &Spelling, detail: Detail, deeds: &[Deed]) {
        self.list(spelling, detail, deeds);
        for step in sources(spelling, deeds) {
            match step {
                Step::Read { path, absolute } if path.is_known() => {
                    self.has_grown |= self.files.insert(absolute.clone())
                }
                Step::Read { path, .. } => self.list(path, Detail::Sample, deeds),
                _ => {}
            }
        }
    }

    fn list_reads<'m>(&mut self, strands: impl Iterator<Item = &'m Strand>, detail: Detail, deeds: &[Deed]) {
        for strand in strands {
            if let Some(Deed { step: Step::Read { path, .. }, .. }) = deeds.get(strand.source) {
                self.list(path, detail, deeds);
            }
        }
    }

    fn list(&mut self, spelling: &Spelling, detail: Detail, deeds: &[Deed]) {
        for step in sources(spelling, deeds) {
            if let Step::List(folder) = step
                && !folder.contains(HOLE)
                && self.detail(folder) < detail
            {
                self.folders.insert(folder.clone(), detail);
                self.has_grown = true;
            }
        }
    }
}

/// The steps that a spelling's holes may come from.
fn sources<'d>(spelling: &'d Spelling, deeds: &'d [Deed]) -> impl Iterator<Item = &'d Step> {
    let strands = if spelling.is_known() { &[] } else { spelling.strands.as_slice() };
    strands.iter().filter_map(|strand| deeds.get(strand.source)).map(|deed| &deed.step)
}
