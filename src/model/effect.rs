//! What a tool call would do. Every guard judges this one list.

use std::rc::Rc;

use crate::model::chore::{Chore, names_live_system};
use crate::model::git::GitStep;
use crate::model::rule::Rule;
use crate::paths::{Kind, Location, Selection, Test};
use crate::shell::Span;

/// An index into a call's effects.
pub type EffectId = usize;

#[derive(Clone, Debug)]
pub struct Effect {
    pub action: Action,
    /// The part of the command that causes it.
    pub span: Span,
    /// How far what it reads gets.
    pub exposure: Exposure,
    /// The real paths that what it reads is written to.
    pub copies: Vec<String>,
    /// Whether what it reads leaves the machine, whatever else becomes of it.
    pub is_sent: bool,
    pub setting: Setting,
    /// The run of the program that causes it.
    pub by: Option<EffectId>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Read(Target),
    Write(Target, Change),
    Delete(Target),
    /// A program's arguments, its name first.
    Run(Vec<String>),
    /// `None` where the host cannot be worked out.
    Connect(Option<String>),
    /// Reads one variable of the environment.
    Variable(String),
    /// Reads all of them.
    Environment,
    /// Fetches a credential from a store or a service.
    Credential,
    /// Something that cannot be undone, named by the rule that covers it.
    Operation(Rule, Site),
    /// The effects on the files whose work it would lose have this one as their cause.
    Git(Box<GitStep>),
    /// Something that cannot be worked out, and why.
    Unknown(Rule, String),
}

/// Ordered by harm, were the content secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// Only names and metadata are looked at.
    Listed,
    /// A program has it, and nothing says that it goes further.
    #[default]
    Used,
    Sent,
    Copied,
    /// It reaches the model.
    Shown,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub location: Location,
    pub extent: Extent,
    /// The path is one of another machine or of a container.
    pub foreign: bool,
}

#[derive(Clone, Debug)]
pub enum Extent {
    Itself,
    /// One of the matches of a glob.
    Match,
    /// The path and all under it.
    Tree,
    /// All that is in the folder, as `folder/*` names it or an archive fills it. The matches are effects of their own.
    Contents,
    /// Those paths under the folder that a tool's own rules pick; if `trees`, each with all under it.
    Selected {
        selection: Rc<Selection>,
        trees: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Content,
    /// Makes a folder, a link or an empty file, and keeps what is there.
    Create,
    /// Takes the file away from here.
    Move,
    /// Has another file or folder moved here.
    Receive,
    Permissions,
    /// Changes a git repository through git.
    Repository,
    /// Makes a new git worktree.
    Worktree,
}

/// What an operation works on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// Nothing in the call points away from this machine.
    Local,
    Remote,
    Repository(Location),
    File(Location),
}

/// The circumstances of an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setting {
    pub machine: Machine,
    /// It rests on a guess about a program that is not in the tables.
    pub guessed: bool,
    /// It comes from code that is not the agent's, whose dynamic parts are its author's business.
    pub established: bool,
    /// The everyday job that this code is doing, if it is established and so is all the code between it and that job.
    pub chore: Option<Chore>,
}

impl Setting {
    /// The setting inside the script or task called `name`, when it is run from this one.
    pub fn entering(self, established: bool, name: &str) -> Self {
        let chore = match self.chore {
            _ if !established => None,
            // What the tests call serves the tests, whatever its own name says.
            Some(Chore::Test) if !names_live_system(name) => self.chore,
            outer => Chore::named(name).or(outer.filter(|_| !names_live_system(name))),
        };
        Self { established, chore, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machine {
    #[default]
    Here,
    /// Reached by ssh or the like.
    Remote,
    /// A container that was already running.
    Container,
    /// A container made for this command.
    Throwaway,
}

impl Action {
    pub fn argv(&self) -> Option<&[String]> {
        if let Self::Run(argv) = self { Some(argv) } else { None }
    }

    pub fn git_step(&self) -> Option<&GitStep> {
        if let Self::Git(step) = self { Some(step) } else { None }
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Read(target) | Self::Write(target, _) | Self::Delete(target) => Some(target),
            _ => None,
        }
    }
}

impl Target {
    pub fn here(location: Location) -> Self {
        Self { location, extent: Extent::Itself, foreign: false }
    }

    /// The part of this folder that `selection` takes. A file that is named outright is always taken.
    pub fn selecting(self, mut selection: Selection) -> Self {
        let trees = match &self.extent {
            Extent::Selected { selection: listed, trees } => {
                selection =
                    Selection { search: selection.search.or_else(|| listed.search.clone()), ..(**listed).clone() };
                *trees
            }
            _ if self.location.kind == Kind::File && selection.tests.is_empty() => return self,
            _ => false,
        };
        Self { extent: Extent::Selected { selection: Rc::new(selection), trees }, ..self }
    }

    /// Those of the paths that pass one more test.
    pub fn narrowed(&self, test: Test) -> Self {
        let (mut selection, trees) = match &self.extent {
            Extent::Selected { selection, trees } => ((**selection).clone(), *trees),
            _ => (Selection { typed: self.location.written.clone(), max_depth: 0, ..Selection::default() }, false),
        };
        selection.tests.push(test);
        Self { extent: Extent::Selected { selection: selection.into(), trees }, ..self.clone() }
    }

    /// The same paths, each with all that is under it.
    pub fn with_trees(self) -> Self {
        let extent = match self.extent {
            Extent::Selected { selection, .. } => Extent::Selected { selection, trees: true },
            Extent::Itself | Extent::Match if matches!(self.location.kind, Kind::File | Kind::Link | Kind::Special) => {
                self.extent
            }
            // A glob that matched nothing.
            Extent::Match if self.location.kind == Kind::Missing => self.extent,
            _ => Extent::Tree,
        };
        Self { extent, ..self }
    }

    /// Whether things under the path are affected too.
    pub fn is_recursive(&self) -> bool {
        !matches!(self.extent, Extent::Itself | Extent::Match)
    }
}
