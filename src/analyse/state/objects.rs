//! What an expression of PowerShell is known to yield.

use std::rc::Rc;

use super::exit::Exit;
use crate::model::text::{Flow, Layout, Text};
use crate::shell::Span;
use crate::shell::powershell::PsBlock;

/// Past this many, a value's alternatives are merged into an unknown one.
const MAX_VARIANTS: usize = 32;
/// A loop can wrap a value in itself for ever, and dropping it must not overflow the stack.
const MAX_DEPTH: usize = 8;
/// A longer output stays one object, so that a pipeline is not walked for each of its lines.
const MAX_LISTED_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub enum PsValue {
    /// A string or a number, or anything that is not followed.
    Text(Text),
    /// A truth value, with what is learnt from its being true or false.
    Truth(Rc<Exit>),
    /// `$null` is the empty list.
    List(Rc<[PsValue]>),
    /// One of several, by the path that the script took.
    Either(Rc<[PsValue]>),
    /// A hash table or a custom object.
    Table(Rc<[(Text, PsValue)]>),
    Block(PsClosure),
    /// An object that reads as its text, and has members of note.
    Object(PsClass, Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PsClass {
    /// Any number of strings. A comparison picks from them, where it would only test a single one.
    Lines,
    /// A file or folder by its path, or all those of a listing.
    File,
    /// What `Select-String` finds.
    Match,
    /// Entries of the environment, or other `NAME=value` settings.
    Variables,
    /// Processes, by name.
    Process,
    /// A script block that was made from text.
    Code,
    /// A type, by name.
    Type,
    /// An open file, by path.
    Writer,
    Socket,
    /// A key of the registry, by path.
    Key,
    /// What holds credentials and does not show them, such as a web client or a secure string.
    Opaque,
}

/// A script block, with the circumstances of the text that it is in.
#[derive(Clone, Debug)]
pub struct PsClosure {
    pub block: Rc<PsBlock>,
    pub established: bool,
    pub pinned_span: Option<Span>,
}

impl<T: Into<Text>> From<T> for PsValue {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl PsValue {
    pub fn null() -> Self {
        Self::List(Rc::default())
    }

    pub fn unknown() -> Self {
        Text::unknown().into()
    }

    pub fn truth(holds: Option<bool>) -> Self {
        Self::Truth(Rc::new(Exit::of(holds)))
    }

    /// As a pipeline's output is gathered: a single object is no list.
    pub fn list(mut items: Vec<Self>) -> Self {
        match items.pop() {
            Some(only) if items.is_empty() => only,
            last => Self::List(items.into_iter().chain(last).collect()),
        }
    }

    pub fn either(alternatives: Vec<Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        for alternative in alternatives.iter().flat_map(Self::alternatives) {
            if distinct.len() == MAX_VARIANTS {
                return Self::List(alternatives.into()).scrambled();
            }
            if !distinct.iter().any(|seen| seen.is_same(alternative)) {
                distinct.push(alternative.clone());
            }
        }
        if distinct.len() > 1 { Self::Either(distinct.into()) } else { Self::list(distinct) }
    }

    /// A program's output, which PowerShell cuts into lines.
    pub fn lines(mut text: Text) -> Self {
        text.known.truncate(text.trim_end_matches('\n').len());
        if text.is_known() && text.len() < MAX_LISTED_BYTES {
            Self::list(text.lines().map(|line| text.with(line).into()).collect())
        } else {
            Self::Object(PsClass::Lines, text)
        }
    }

    pub fn is_code(&self) -> bool {
        matches!(self, Self::Block(_) | Self::Object(PsClass::Code, _))
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Self::Either(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        let (items, entries): (&[Self], &[(Text, Self)]) = match self {
            Self::List(items) | Self::Either(items) => (items, &[]),
            Self::Table(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        items.iter().chain(entries.iter().map(|(_, value)| value))
    }

    /// All that a pipeline may be given of it.
    pub fn items(&self) -> Vec<Self> {
        match self {
            Self::List(items) => items.to_vec(),
            Self::Either(alternatives) => alternatives.iter().flat_map(Self::items).collect(),
            other => vec![other.clone()],
        }
    }

    /// The text of each thing in it, however it is nested and whichever alternative holds.
    pub fn texts(&self) -> Vec<Text> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Object(PsClass::Opaque, _) | Self::Truth(_) => vec![Text::unknown()],
            Self::Object(_, text) => vec![text.clone()],
            Self::Block(closure) => vec![closure.block.source().into()],
            Self::Table(entries) => {
                let mut flow = Flow::default();
                for (key, value) in entries.iter() {
                    value.texts().iter().chain([key]).for_each(|text| flow.absorb(&text.flow));
                }
                vec![Text { flow, ..Text::default() }.scrambled()]
            }
            Self::List(_) | Self::Either(_) => self.children().flat_map(Self::texts).collect(),
        }
    }

    /// Each string that it may be.
    pub fn strings(&self) -> Vec<Text> {
        self.alternatives().iter().map(|value| Text::join(&value.texts(), " ")).collect()
    }

    /// The one string that it is; unknown if it may be several.
    pub fn string(&self) -> Text {
        let joined = Text::join(&self.texts(), " ");
        if matches!(self, Self::Either(_)) { joined.scrambled() } else { joined }
    }

    /// As it is written to the terminal, a file or a program.
    pub fn printed(&self) -> Text {
        let mut printed = Text::join(&self.texts(), "\n");
        printed.known.extend((!printed.is_empty()).then_some('\n'));
        printed
    }

    /// The text of a string, or of an object that stands for many lines, as a filter would be given one.
    pub fn line(&self) -> Text {
        match self {
            Self::Object(PsClass::Lines | PsClass::Match, lines) => lines.clone().with_layout(Layout::Shuffled),
            other => other.string(),
        }
    }

    /// Something that is not followed, and may give this value away.
    pub fn scrambled(&self) -> Self {
        Text::join(&self.texts(), "").scrambled().into()
    }

    /// What `change` makes of each element and alternative.
    pub fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(|item| item.map(change)).collect()),
            Self::Either(alternatives) => Self::either(alternatives.iter().map(|one| one.map(change)).collect()),
            single => change(single),
        }
    }

    /// What `combine` makes of each pair of strings that the two may be.
    pub fn combined(&self, other: &Self, combine: impl Fn(&Text, &Text) -> Text) -> Self {
        let (ones, others) = (self.strings(), other.strings());
        if ones.len() * others.len() > MAX_VARIANTS {
            return combine(&self.string(), &other.string()).into();
        }
        Self::either(ones.iter().flat_map(|one| others.iter().map(|other| combine(one, other).into())).collect())
    }

    /// How it ends when it is tested.
    pub fn outcome(&self) -> Exit {
        match self {
            Self::Truth(exit) => (**exit).clone(),
            Self::List(items) if items.is_empty() => Exit::FAILURE,
            Self::Text(text) if text.is_known() => Exit::of((&**text != "0").then(|| !text.is_empty())),
            _ => Exit::EITHER,
        }
    }

    /// The work of one pass over it, in bytes of text.
    pub fn weight(&self) -> usize {
        let own = match self {
            Self::Text(text) | Self::Object(_, text) => text.len() + text.flow.sources.len(),
            Self::Block(closure) => closure.block.source().len(),
            _ => 0,
        };
        own + size_of::<Self>() + self.children().map(Self::weight).sum::<usize>()
    }

    /// The value as a variable keeps it.
    pub fn kept(self) -> Self {
        if self.depth() > MAX_DEPTH { self.scrambled() } else { self }
    }

    fn depth(&self) -> usize {
        1 + self.children().map(Self::depth).max().unwrap_or(0)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.is_same(other),
            (Self::Object(class, one), Self::Object(other_class, other)) => class == other_class && one.is_same(other),
            (Self::Truth(one), Self::Truth(other)) => Rc::ptr_eq(one, other),
            (Self::Block(one), Self::Block(other)) => Rc::ptr_eq(&one.block, &other.block),
            (Self::Table(one), Self::Table(other)) => Rc::ptr_eq(one, other),
            (Self::List(one), Self::List(other)) | (Self::Either(one), Self::Either(other)) => {
                one.len() == other.len() && one.iter().zip(other.iter()).all(|(one, other)| one.is_same(other))
            }
            _ => false,
        }
    }
}
