//! File descriptors: where what a command prints goes, and what it is given to read.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use crate::model::text::{Layout, Origin, Text};
use crate::paths;

/// Where the numbers that bash picks for `{name}>file` start.
const FIRST_NAMED: u32 = 10;

#[derive(Clone, Debug)]
pub enum Stream {
    /// What the tool returns to the model.
    Terminal,
    Closed,
    Pipe(Rc<Pipe>),
    File(String),
    Socket,
    Input(Rc<Input>),
}

#[derive(Debug)]
pub struct Pipe {
    writes: RefCell<Vec<Text>>,
    is_uncertain: Cell<bool>,
    /// How many branches were open around it. A write from inside a further one may not happen.
    branches: usize,
}

#[derive(Debug)]
pub struct Input {
    text: Text,
    /// How far `read` has got.
    consumed: Cell<usize>,
    /// Whether a line end in it may stand for a NUL, as one that is printed does.
    may_have_nuls: bool,
}

/// The open descriptors as a stack, on which the latest for a number counts.
#[derive(Debug, Default)]
pub struct Streams(Vec<(u32, Stream)>);

impl Stream {
    pub fn reading(text: Text) -> Self {
        Self::Input(Rc::new(Input { text, consumed: Cell::new(0), may_have_nuls: true }))
    }

    /// The text of a heredoc or a here-string.
    pub fn written_out(text: Text) -> Self {
        Self::Input(Rc::new(Input { text, consumed: Cell::new(0), may_have_nuls: false }))
    }

    /// All the text of a stream that is open for reading.
    pub fn text(&self) -> Option<&Text> {
        if let Self::Input(input) = self { Some(&input.text) } else { None }
    }
}

impl Pipe {
    pub fn new(branches: usize) -> Self {
        Self { writes: RefCell::default(), is_uncertain: Cell::new(false), branches }
    }

    pub fn write(&self, text: Text, branches: usize) {
        self.is_uncertain.set(self.is_uncertain.get() || branches > self.branches);
        self.writes.borrow_mut().push(text);
    }

    /// Whether a write may not happen, so that the writes are alternatives rather than a sequence.
    pub fn is_uncertain(&self) -> bool {
        self.is_uncertain.get()
    }

    pub fn writes(&self) -> Ref<'_, Vec<Text>> {
        self.writes.borrow()
    }

    pub fn content(&self) -> Text {
        Text::join(&*self.writes.borrow(), "")
    }
}

impl Streams {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn close_after(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub fn open(&mut self, descriptor: u32, stream: Stream) {
        self.0.push((descriptor, stream));
    }

    /// A number that no open descriptor has.
    pub fn free_descriptor(&self) -> u32 {
        FIRST_NAMED.saturating_add(self.count().try_into().unwrap_or(u32::MAX))
    }

    pub fn get(&self, descriptor: u32) -> Stream {
        let default = if descriptor == 0 { Stream::Closed } else { Stream::Terminal };
        self.0.iter().rfind(|(open, _)| *open == descriptor).map_or(default, |(_, stream)| stream.clone())
    }

    pub fn input(&self) -> Text {
        self.input_from(0).unwrap_or_default()
    }

    pub fn input_from(&self, descriptor: u32) -> Option<Text> {
        match self.get(descriptor) {
            Stream::Input(input) => Some(input.text.with(input.text.get(input.consumed.get()..).unwrap_or_default())),
            Stream::Socket => Some(Text::from_origin(Origin::Socket)),
            _ => None,
        }
    }

    /// How much of the standard input is left to read.
    pub fn unread(&self) -> usize {
        match self.get(0) {
            Stream::Input(input) => input.text.len() - input.consumed.get(),
            _ => 0,
        }
    }

    /// The next line; past the end, or where there is no input, an unknown one.
    pub fn read_line(&self, descriptor: u32) -> Text {
        self.read_until(descriptor, Some('\n'))
    }

    /// The same for items that end with `end`, or with a NUL if there is none.
    pub fn read_until(&self, descriptor: u32, end: Option<char>) -> Text {
        let Stream::Input(input) = self.get(descriptor) else { return self.input().scrambled() };
        let end = end.or(input.may_have_nuls.then_some('\n'));
        let ends_item = |next: char| Some(next) == end;
        let rest = input.text.get(input.consumed.get()..).unwrap_or_default();
        let Some(item) = rest.split_inclusive(ends_item).next() else {
            return input.text.with(paths::UNKNOWN).with_layout(Layout::Shuffled);
        };
        input.consumed.set(input.consumed.get() + item.len());
        input.text.with(item.trim_end_matches(ends_item)).with_layout(Layout::Shuffled)
    }
}
