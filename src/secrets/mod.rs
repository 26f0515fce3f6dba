//! Which files are secret, where they are, and what they hold.

pub mod dotenv;
mod hidden;
mod index;
mod known;
mod loaders;
mod names;
mod overview;
pub mod pairs;
mod places;
mod saved;
mod survey;
pub mod values;

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

pub use hidden::hidden_spans;
pub use known::KnownValues;
pub use names::{COMMON_NAMES, is_dotenv, is_key_file, is_template};
pub use overview::{Filling, Overview, overviews, template_of};

use crate::paths::{self, Disk, Follow, Ignores, Kind, Location, PathSet, Selection};
use crate::support::lock::held;
use crate::support::recent::Recent;
use crate::support::state::StateFolders;
use index::Index;
use names::Secrecy;
use saved::SavedIndex;
use survey::Survey;

/// How long it may take to notice that a credential store has been replaced by a link.
const LINKS_LIFETIME: Duration = Duration::from_secs(5);

/// The user's additions to the built-in names, and exceptions from them.
#[derive(Debug, Default)]
pub struct SecretNames {
    pub files: PathSet,
    pub except: PathSet,
    /// Those two as they were written.
    pub globs: [Vec<String>; 2],
    /// Where files of these names are, by root and home, so that the agents in one tree search it once.
    indexes: Mutex<Recent<String, Weak<Index>, 1024>>,
}

impl SecretNames {
    pub fn new(files: PathSet, except: PathSet, globs: [Vec<String>; 2]) -> Self {
        Self { files, except, globs, indexes: Mutex::default() }
    }
}

/// How a path came up, which decides what counts where no file is there to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// It is certainly meant as a file that exists.
    Read,
    /// It is certainly meant as a file, which may be new.
    Write,
    /// It may not be a path at all.
    Loose,
}

/// One root's view of the secret files.
#[derive(Debug)]
pub struct Secrets {
    names: Arc<SecretNames>,
    root: Location,
    home: Location,
    index: Arc<Index>,
    /// The well-known secret paths that lead somewhere else.
    links: Mutex<Option<(Instant, Arc<[Location]>)>>,
    /// The files with a secret's name that calls have written, which may lie where no search goes.
    written: Mutex<Recent<String, (), 64>>,
}

impl Secrets {
    pub fn new(names: Arc<SecretNames>, root: Location, home: Location, state: Option<&StateFolders>) -> Self {
        let key = root.forms().chain([""]).chain(home.forms()).collect::<Vec<_>>().join("\0");
        let mut indexes = held(&names.indexes);
        let shared = indexes.entry(&key);
        let index = shared.upgrade().unwrap_or_else(|| {
            let saved = state.map(|state| SavedIndex::new(state.clone(), &format!("{key}{:?}", names.globs)));
            Arc::new(Index::new(saved))
        });
        *shared = Arc::downgrade(&index);
        drop(indexes);
        Self { names, root, home, index, links: Mutex::default(), written: Mutex::default() }
    }

    pub fn is_secret(&self, file: &Location, mention: Mention, disk: &Disk) -> bool {
        let links = self.links(disk);
        let aliases =
            links.iter().filter_map(|link| Some(paths::join(&link.written, paths::below(&link.real, &file.real)?)));
        let by_alias = aliases.map(|alias| self.secrecy(alias.trim_end_matches('/')));
        let secrecy = file.forms().map(|path| self.secrecy(path)).chain(by_alias).max().unwrap_or(Secrecy::None);
        match (secrecy, file.kind) {
            (Secrecy::None | Secrecy::Settings, _) | (_, Kind::Folder) => false,
            (Secrecy::Certain, _) => true,
            (Secrecy::Key, Kind::File) => {
                paths::read_whole_text(&file.real, &disk.budget).is_none_or(|text| !names::is_public_key(&text))
            }
            (Secrecy::Dotenv, Kind::File) => true,
            (_, Kind::File) => paths::read_whole_text(&file.real, &disk.budget)
                .is_none_or(|text| values::masked(&file.written, &text) != text),
            (Secrecy::Possible, _) => false,
            (Secrecy::Likely, _) => mention == Mention::Read,
            _ => mention != Mention::Loose,
        }
    }

    /// Whether the user has named it as secret, whatever it holds.
    pub fn is_listed(&self, file: &Location) -> bool {
        file.forms().any(|path| self.names.files.matches(path, &self.root, &self.home))
    }

    /// Visits the secret files that `selection` takes under `top`, until `visit` breaks.
    /// With `trees`, a file is also taken if a folder above it is.
    pub fn find<T>(
        &self,
        top: &Location,
        selection: &Selection,
        trees: bool,
        ignores: Ignores<'_>,
        mut visit: impl FnMut(&Location) -> ControlFlow<T>,
    ) -> Option<T> {
        if top.kind != Kind::Folder {
            let inside =
                self.usual_content(&top.written).filter(|name| selection.takes(top, name, Kind::File, ignores))?;
            return visit(&top.child(inside, top.kind)).break_value();
        }
        let everything = Selection::default();
        self.candidates(top, if trees { &everything } else { selection }, ignores, |relative, file| {
            let in_taken_folder = || {
                paths::ancestors(relative)
                    .skip(1)
                    .chain([""])
                    .any(|folder| selection.takes(top, folder, Kind::Folder, ignores))
            };
            let taken = file.kind != Kind::Folder
                && (selection.takes(top, relative, Kind::File, ignores) || (trees && in_taken_folder()));
            if taken && self.is_secret(file, Mention::Loose, ignores.disk) {
                visit(file)
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Visits the files with a secret's name under `top`, and what its links lead to if `selection` follows them.
    pub fn candidates<T>(
        &self,
        top: &Location,
        selection: &Selection,
        ignores: Ignores<'_>,
        visit: impl FnMut(&str, &Location) -> ControlFlow<T>,
    ) -> Option<T> {
        self.index.walk(top, selection, ignores, &|path| self.secrecy(path) != Secrecy::None, visit)
    }

    /// Notes that a call has written this real path, so that a new secret file there is known by the call's output.
    pub fn note_written(&self, path: &str) {
        let is_candidate = self.secrecy(path) != Secrecy::None;
        if is_candidate {
            held(&self.written).insert(path.to_owned(), ());
        }
        if is_candidate || std::fs::metadata(path).is_ok_and(|found| found.is_dir()) {
            self.index.surveys.outdate();
        }
    }

    fn files_under(&self, top: &Location, depth: usize, disk: &Disk) -> (Vec<String>, usize) {
        self.index.files(top, depth, disk, &|path| self.secrecy(path) != Secrecy::None)
    }

    fn survey(&self, top: &Location, disk: &Disk) -> Arc<Survey> {
        self.index.surveys.of(&top.real, &disk.budget, || self.files_under(top, usize::MAX, disk))
    }

    /// A secret file that this folder of a home usually holds, for when the folder cannot be looked into.
    pub fn usual_content(&self, folder: &str) -> Option<&'static str> {
        names::usual_content(self.in_home(folder)?)
    }

    /// The part of `path` under the agent's home folder, or under anyone's.
    pub fn in_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let anyones = || {
            path.strip_prefix("/root/").or_else(|| {
                Some(path.strip_prefix("/home/").or_else(|| path.strip_prefix("/Users/"))?.split_once('/')?.1)
            })
        };
        self.home.forms().find_map(|home| paths::below(home, path)).or_else(anyones)
    }

    /// The credential stores in the home folder, whether or not they exist.
    pub fn stores(&self) -> impl Iterator<Item = String> {
        names::STORES.iter().chain(&[".npmrc"]).map(|store| paths::join(&self.home.written, store))
    }

    fn secrecy(&self, path: &str) -> Secrecy {
        let listed = |set: &PathSet| set.matches(path, &self.root, &self.home);
        match names::secrecy(path) {
            _ if listed(&self.names.except) => Secrecy::None,
            _ if listed(&self.names.files) => Secrecy::Certain,
            secrecy if paths::contains(&self.root.real, path) && self.root != self.home => secrecy,
            secrecy => self
                .home
                .forms()
                .filter_map(|home| paths::below(home, path))
                .map(names::secrecy_in_home)
                .fold(secrecy, Secrecy::max),
        }
    }

    fn links(&self, disk: &Disk) -> Arc<[Location]> {
        let mut links = held(&self.links);
        if let Some((_, links)) = links.as_ref().filter(|(read, _)| read.elapsed() < LINKS_LIFETIME) {
            return Arc::clone(links);
        }
        // The call's own disk holds links that it has only planned.
        let disk = disk.as_it_is();
        let in_home = names::STORES.iter().chain(&[".ssh", ".gnupg", ".npmrc"]).map(|name| (&self.home, name));
        let leads_away = |(folder, name): (&Location, &&str)| {
            Some(disk.locate(folder, name, Follow::All))
                .filter(|link| link.exists() && link.real != paths::join(&folder.real, name))
        };
        let found: Arc<[_]> =
            in_home.chain(COMMON_NAMES.iter().map(|name| (&self.root, name))).filter_map(leads_away).collect();
        *links = Some((Instant::now(), Arc::clone(&found)));
        found
    }
}
