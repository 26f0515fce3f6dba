//! What is known of a value.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::heap::{HolderId, ListId};
use super::tree::{Name, Routine};
use crate::code::{Portion, Spelling, StepId, Strand};
use crate::paths::{HOLE, UNKNOWN};

/// The most alternatives that a value keeps. An unknown one stands for the rest.
pub const MAX_ALTERNATIVES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub shape: Shape,
    /// For a list or an object, only what goes for all of it: its items have their own.
    pub taint: Taint,
}

/// No shape holds a value that holds another, so none is deep and none can leak. What nests is in the heap.
#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Unknown,
    /// As an alternative: the list may not have this item.
    Absent,
    Nothing,
    /// A variable that the agent's environment lacks, though the shell's start-up files may set it.
    Unset,
    Bool(bool),
    Number(i64),
    Text(Name),
    /// A path object, whose `replace` or `open` means something else than a string's.
    Path(Name),
    Regex(Name),
    List(ListId),
    Object(HolderId),
    Function(Rc<Closure>),
    /// A function and its first arguments, and its named ones.
    Partial(ListId, HolderId),
    /// A promise's `resolve`, which adds its argument to the list.
    Resolver(ListId),
    Foreign(Rc<Foreign>),
    /// An open file: its content if that has been read in, and the step that writes it.
    File {
        content: Option<Name>,
        writes: Option<StepId>,
    },
    /// The environment, or a parsed dotenv file. The taint says which.
    Settings,
    /// Python's `os.walk`, which the loop over it steers.
    Walk(Name),
    /// The unknown outcome of a test, with what holds if it is false and if it is true.
    Test(Rc<[Vec<Fact>; 2]>),
    Either(Rc<[Value]>),
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub routine: Rc<Routine>,
    pub scope: HolderId,
    pub unit: Rc<CodeFile>,
    pub class: Option<HolderId>,
    pub receiver: Option<HolderId>,
    /// A library gives it its arguments from the command line.
    pub is_command: bool,
}

/// One file of a program, or its inline code.
#[derive(Debug)]
pub struct CodeFile {
    pub path: String,
    pub established: bool,
}

/// Something that the program did not define, by the way that it was reached.
#[derive(Clone, Debug, Default)]
pub struct Foreign {
    /// Such as `os.path` or `boto3.client().delete_bucket`. It starts with `?` if its start is not known.
    pub name: String,
    /// The first argument of each call on the way, where that was text.
    pub labels: Vec<Name>,
    /// A call on the way has picked some rows.
    pub is_filtered: bool,
    /// The loss that this stands for unless a filter follows.
    pub pending: Option<StepId>,
}

/// The name that comes from this step matches one of these, in which a hole stands for any text.
#[derive(Clone, Debug)]
pub struct Fact {
    pub source: StepId,
    pub patterns: Rc<[String]>,
}

/// What went into a value, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Taint(Option<Rc<[Strand]>>);

impl FromIterator<Strand> for Taint {
    fn from_iter<Marks: IntoIterator<Item = Strand>>(strands: Marks) -> Self {
        let mut strands: Vec<_> = strands.into_iter().collect();
        strands.sort();
        strands.dedup();
        Self((!strands.is_empty()).then(|| strands.into()))
    }
}

impl Taint {
    pub fn strands(&self) -> &[Strand] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn with(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(some), Some(more)) if some != more => some.iter().chain(more.iter()).cloned().collect(),
            (Some(_), _) => self.clone(),
            (None, _) => other.clone(),
        }
    }

    pub fn map(&self, change: impl Fn(&Portion) -> Portion) -> Self {
        self.strands().iter().map(|strand| Strand { source: strand.source, portion: change(&strand.portion) }).collect()
    }

    /// The taint of something that depends on the value and shows none of it.
    pub fn influence(&self) -> Self {
        self.map(|_| Portion::Influence)
    }

    /// The same with `portion` in place of each that is wider.
    pub fn at_most(&self, portion: &Portion) -> Self {
        self.map(|own| own.min(portion).clone())
    }

    pub fn reveals(&self) -> bool {
        self.strands().iter().any(|strand| strand.portion.reveals())
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self { shape, taint: Taint::default() }
    }
}

impl From<Taint> for Value {
    fn from(taint: Taint) -> Self {
        Self { shape: Shape::Unknown, taint }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Shape::Unknown, Shape::Bool).into()
    }
}

impl From<Foreign> for Value {
    fn from(foreign: Foreign) -> Self {
        Shape::Foreign(Rc::new(foreign)).into()
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Shape::Text(text.into()).into()
    }

    pub fn path(path: &str) -> Self {
        Shape::Path(path.into()).into()
    }

    pub fn count(count: usize) -> Self {
        i64::try_from(count).map_or(Shape::Unknown, Shape::Number).into()
    }

    pub fn foreign(name: &str) -> Self {
        Foreign { name: name.to_owned(), ..Foreign::default() }.into()
    }

    /// A value that may be any of `options`. Numbers that differ become an unknown one, so that loops settle.
    pub fn any_of(options: impl IntoIterator<Item = Self>) -> Self {
        let (mut kept, mut excess): (Vec<Self>, Option<Taint>) = (Vec::new(), None);
        for option in options {
            for one in option.alternatives() {
                let is_full = kept.len() >= MAX_ALTERNATIVES;
                match kept.iter_mut().find(|other| other.shape.is_like(&one.shape)) {
                    Some(other) => {
                        other.taint = other.taint.with(&one.taint);
                        if matches!((&other.shape, &one.shape), (Shape::Number(a), Shape::Number(b)) if a != b) {
                            other.shape = Shape::Unknown;
                        }
                    }
                    None if is_full => excess = Some(excess.unwrap_or_default().with(&one.taint)),
                    None => kept.push(one.clone()),
                }
            }
        }
        kept.extend(excess.map(Self::from));
        if kept.len() <= 1 {
            return kept.pop().unwrap_or_default();
        }
        let taint = kept.iter().flat_map(|one| one.taint.strands()).cloned().collect();
        Self { shape: Shape::Either(kept.into()), taint }
    }

    pub fn alternatives(&self) -> &[Self] {
        if let Shape::Either(options) = &self.shape { options } else { std::slice::from_ref(self) }
    }

    /// The alternatives that a program can go on with, or all if there is none.
    pub fn usable(&self) -> impl Iterator<Item = &Self> + Clone {
        let has_usable = self.alternatives().iter().any(|one| !one.is_missing());
        self.alternatives().iter().filter(move |one| !has_usable || !one.is_missing())
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.shape, Shape::Absent | Shape::Nothing | Shape::Unset)
    }

    pub fn may_be_absent(&self) -> bool {
        self.alternatives().iter().any(|one| matches!(one.shape, Shape::Absent))
    }

    pub fn optional(self) -> Self {
        Self::any_of([self, Shape::Absent.into()])
    }

    /// What an optional item is, given that it is there.
    pub fn present(&self) -> Self {
        Self::any_of(self.alternatives().iter().filter(|one| !matches!(one.shape, Shape::Absent)).cloned())
    }

    pub fn map(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match &self.shape {
            Shape::Either(_) => Self::any_of(self.usable().map(change).collect::<Vec<_>>()),
            _ => change(self),
        }
    }

    pub fn tainted(self, taint: &Taint) -> Self {
        match &self.shape {
            _ if taint.strands().is_empty() => self,
            Shape::Either(options) => Self::any_of(options.iter().map(|one| one.clone().tainted(taint))),
            _ => Self { taint: self.taint.with(taint), ..self },
        }
    }

    /// An unknown value that shows this one.
    pub fn derived(&self) -> Self {
        self.taint.clone().into()
    }

    /// The string that this is, with any holes.
    pub fn as_text(&self) -> Option<&str> {
        let mut usable = self.usable();
        match (&usable.next()?.shape, usable.next()) {
            (Shape::Text(text) | Shape::Path(text), None) => Some(text),
            _ => None,
        }
    }

    pub fn as_known(&self) -> Option<&str> {
        self.as_text().filter(|text| !text.contains(HOLE))
    }

    pub fn as_number(&self) -> Option<i64> {
        if let Shape::Number(number) = self.shape { Some(number) } else { None }
    }

    pub fn as_foreign(&self) -> Option<&Foreign> {
        if let Shape::Foreign(foreign) = &self.shape { Some(foreign) } else { None }
    }

    /// How one alternative reads as a string.
    pub fn spelled(&self) -> Name {
        match &self.shape {
            Shape::Text(text) | Shape::Path(text) => Rc::clone(text),
            Shape::Number(number) => number.to_string().into(),
            Shape::Absent => "".into(),
            _ => UNKNOWN.into(),
        }
    }

    pub fn spelling(&self) -> Spelling {
        Spelling { text: self.spelled().to_string(), strands: self.taint.strands().to_vec() }
    }

    /// Changes each alternative as a string. A path stays one.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        self.map(|one| {
            let text = change(&one.spelled()).into();
            let shape = if matches!(one.shape, Shape::Path(_)) { Shape::Path(text) } else { Shape::Text(text) };
            Self { shape, taint: one.taint.clone() }
        })
    }

    pub fn to_path(&self) -> Self {
        self.map(|one| {
            let text = one.spelled();
            Self {
                taint: one.taint.clone(),
                ..Self::path(text.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(&text))
            }
        })
    }

    /// The work of going through it once, what it holds in the heap aside.
    pub fn weight(&self) -> usize {
        const BYTES_A_STEP: usize = 256;
        let own = match &self.shape {
            Shape::Text(text) | Shape::Path(text) | Shape::Regex(text) => text.len() / BYTES_A_STEP,
            Shape::Test(facts) => facts.iter().flatten().map(|fact| fact.patterns.len()).sum(),
            Shape::Either(options) => options.iter().map(Self::weight).sum(),
            _ => 0,
        };
        own + self.taint.strands().len() / 16
    }

    pub fn is_function(&self) -> bool {
        self.usable().all(|one| matches!(one.shape, Shape::Function(_) | Shape::Partial(..) | Shape::Resolver(_)))
    }

    /// Feeds `state` what tells this value from others, but for the size of a number.
    pub fn fingerprint(&self, state: &mut impl Hasher) {
        std::mem::discriminant(&self.shape).hash(state);
        self.taint.hash(state);
        match &self.shape {
            Shape::Bool(truth) => truth.hash(state),
            Shape::Text(text) | Shape::Path(text) | Shape::Regex(text) => text.hash(state),
            Shape::List(id) | Shape::Partial(id, _) => id.hash(state),
            Shape::Object(id) => id.hash(state),
            Shape::Function(closure) => (Rc::as_ptr(&closure.routine), closure.scope).hash(state),
            Shape::Foreign(foreign) => foreign.name.hash(state),
            Shape::Either(options) => options.iter().for_each(|one| one.fingerprint(state)),
            _ => {}
        }
    }
}

impl Shape {
    /// Whether one alternative can stand for both.
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown | Self::Number(_), Self::Number(_)) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Text(a), Self::Text(b)) | (Self::Path(a), Self::Path(b)) | (Self::Regex(a), Self::Regex(b)) => {
                a == b
            }
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(a, b),
            (Self::Foreign(a), Self::Foreign(b)) => (&a.name, &a.labels, a.pending) == (&b.name, &b.labels, b.pending),
            (Self::File { writes: a, .. }, Self::File { writes: b, .. }) => a == b,
            (Self::Unknown, Self::Unknown)
            | (Self::Absent, Self::Absent)
            | (Self::Nothing, Self::Nothing)
            | (Self::Unset, Self::Unset)
            | (Self::Settings, Self::Settings) => true,
            _ => false,
        }
    }
}

impl Foreign {
    /// The module or global that it starts from.
    pub fn root(&self) -> &str {
        self.name.split(['.', '(', '[']).next().unwrap_or_default()
    }

    /// Its last name, and all before that.
    pub fn split(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }

    /// The names on the way, without their brackets.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.name.split('.').map(|link| link.trim_end_matches(['(', ')', '[', ']']))
    }

    /// What is reached from this by `.name`, `()` or `[]`.
    pub fn followed_by(&self, link: &[&str]) -> Self {
        const MAX_NAME_BYTES: usize = 256;
        let start = if self.name.len() > MAX_NAME_BYTES { "?" } else { &self.name };
        Self {
            name: std::iter::once(start).chain(link.iter().copied()).collect(),
            labels: self.labels.clone(),
            ..*self
        }
    }
}
