//! What a program does outside itself.

use std::rc::Rc;

use super::Loss;
use crate::model::rule::Rule;
use crate::paths::HOLE;

/// An index into a program's deeds.
pub type StepId = usize;

#[derive(Clone, Debug)]
pub struct Deed {
    pub step: Step,
    /// The code that takes the step was there before the agent.
    pub established: bool,
}

/// A path in a step is relative to the folder of the latest `ChangeFolder`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    // These yield something, and so are what a `Strand` points at.
    Variable(String),
    Environment,
    /// One of the program's arguments.
    Argument(usize),
    /// A literal of the source, by its address, with this many stretches that the shell has filled in.
    Holes {
        literal: usize,
        count: usize,
    },
    Stdin,
    Credential,
    /// Undoes base64, compression or the like.
    Decode,
    /// Makes a file, a folder or a database that lasts no longer than the program.
    Scratch,
    /// Lists the folder at this absolute path.
    List(String),
    Read {
        path: Spelling,
        absolute: String,
    },
    /// Connects to a URL or a bare host.
    Connect(Spelling),
    Start(Box<Process>),

    Write {
        path: Spelling,
        content: Spelling,
        append: bool,
    },
    MakeFolder(Spelling),
    Delete {
        path: Spelling,
        recursive: bool,
    },
    ChangeFolder(Spelling),
    /// Prints what these strands point at.
    Show(Vec<Strand>),
    /// The program's own code prints this line, and nothing else.
    PrintOnly(String),
    /// Sends it to another machine.
    Send(Vec<Strand>),
    Lose(Loss),
    /// Sends a database a statement of which only the origin is known.
    Query(Vec<Strand>),
    Operation(Rule),
    /// Runs code that cannot be read here.
    Evaluate(Vec<Strand>),
    /// The program is past this limit, so its steps may be incomplete.
    Limit(&'static str),
    /// A step that a later call took back, as `.where(…)` does with `.delete()`.
    Withdrawn,
}

/// Says that a value holds something of what a step yielded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Strand {
    pub source: StepId,
    pub portion: Portion,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Portion {
    /// Nothing of it, though the value depends on it: a length, a client that was given a key.
    Influence,
    /// The keys that a parser found in it.
    Keys,
    /// What comes before the `=` in its lines.
    Names,
    /// The settings whose names match one of these, in which a hole stands for any text.
    Settings(Rc<[String]>),
    /// The value of any one setting.
    Value,
    /// Any one line.
    Line,
    Whole,
}

/// Text that a program hands to the outside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spelling {
    pub text: String,
    pub strands: Vec<Strand>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Process {
    /// A program and its arguments, or the words of a script.
    pub words: Vec<Spelling>,
    pub through_shell: bool,
    pub folder: Option<Spelling>,
    /// The variables that it is given beyond those of the call.
    pub settings: Vec<(String, Spelling)>,
    pub input: Option<Spelling>,
    /// Its output stays inside the program.
    pub captured: bool,
    /// No such command is run: a library does what this one would.
    pub implied: bool,
}

impl Portion {
    /// Whether a secret of the source can be in it.
    pub fn reveals(&self) -> bool {
        !matches!(self, Self::Influence | Self::Keys)
    }
}

impl Spelling {
    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }
}

impl From<&str> for Spelling {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), strands: Vec::new() }
    }
}

impl Step {
    /// The strands of what this step lets out of the program.
    pub fn lets_out(&self) -> Vec<&Strand> {
        let strands = match self {
            Self::Show(strands) | Self::Send(strands) => strands.iter().collect(),
            Self::Write { content, .. } => content.strands.iter().collect(),
            Self::Start(process) => process.input.iter().flat_map(|input| &input.strands).collect(),
            _ => Vec::new(),
        };
        strands.into_iter().filter(|strand| strand.portion.reveals()).collect()
    }
}
