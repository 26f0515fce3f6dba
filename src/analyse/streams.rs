//! File descriptors: where what a command prints goes, and what it is given to read.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::walker::Walker;
use crate::model::effect::{Action, Change, Exposure};
use crate::model::hosts;
use crate::model::text::{Layout, Origin, Text};
use crate::paths::{self, Follow, Kind};
use crate::programs::Shell;
use crate::shell::{Descriptor, Redirect, RedirectKind, Word};
use crate::support::budget::Cost;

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
    pub writes: RefCell<Vec<Text>>,
    /// Whether a write may not happen, so that the writes are alternatives rather than a sequence.
    pub uncertain: Cell<bool>,
    branches: usize,
}

#[derive(Debug)]
pub struct Input {
    text: Text,
    /// How far `read` has got.
    consumed: Cell<usize>,
}

/// The open descriptors as a stack, on which the latest for a number counts.
#[derive(Debug, Default)]
pub struct Streams(Vec<(u32, Stream)>);

impl Stream {
    pub fn reading(text: Text) -> Self {
        Self::Input(Rc::new(Input { text, consumed: Cell::new(0) }))
    }
}

impl Pipe {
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

    fn get(&self, descriptor: u32) -> Stream {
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
        let Stream::Input(input) = self.get(descriptor) else { return self.input().scrambled() };
        let Some(line) = input.text.get(input.consumed.get()..).and_then(|rest| rest.split_inclusive('\n').next())
        else {
            return input.text.with(paths::UNKNOWN).with_layout(Layout::Shuffled);
        };
        input.consumed.set(input.consumed.get() + line.len());
        input.text.with(line.trim_end_matches('\n')).with_layout(Layout::Shuffled)
    }
}

impl Walker<'_> {
    pub fn write_to(&mut self, descriptor: u32, text: Text) {
        match self.streams.get(descriptor) {
            Stream::Terminal => self.trace.expose(&text, Exposure::Shown),
            Stream::Socket => self.trace.expose(&text, Exposure::Sent),
            Stream::File(path) => self.trace.fill(&path, &text, true),
            Stream::Pipe(pipe) if !text.is_empty() && self.pay(Cost::CopiedByte, text.len()) => {
                pipe.uncertain.set(pipe.uncertain.get() || self.branches > pipe.branches);
                pipe.writes.borrow_mut().push(text);
            }
            _ => {}
        }
    }

    /// Runs `walk` with its standard output into a pipe.
    pub fn capture(&mut self, walk: impl FnOnce(&mut Self)) -> Rc<Pipe> {
        let pipe = Rc::new(Pipe { writes: RefCell::default(), uncertain: Cell::new(false), branches: self.branches });
        let count = self.streams.count();
        self.streams.open(1, Stream::Pipe(Rc::clone(&pipe)));
        walk(self);
        self.streams.close_after(count);
        pipe
    }

    pub fn redirect(&mut self, redirect: &Redirect) {
        let (stream, mut both) = (self.open(redirect), redirect.descriptor == Descriptor::Both);
        // `>&file` is `&>file`.
        both |= matches!((&redirect.kind, &stream), (RedirectKind::Duplicate(word), Stream::File(_) | Stream::Socket) if word.bare().is_none_or(|bare| bare.parse::<u32>().is_err()));
        match &redirect.descriptor {
            _ if both => [1, 2].into_iter().for_each(|descriptor| self.streams.open(descriptor, stream.clone())),
            Descriptor::Number(descriptor) => self.streams.open(*descriptor, stream),
            Descriptor::Named(name) => {
                let free = FIRST_NAMED.saturating_add(self.streams.count().try_into().unwrap_or(u32::MAX));
                self.assign(name, vec![free.to_string().into()]);
                self.streams.open(free, stream);
            }
            Descriptor::Both => {}
        }
    }

    fn open(&mut self, redirect: &Redirect) -> Stream {
        match &redirect.kind {
            RedirectKind::Heredoc(body) => Stream::reading(
                body.get().map(|parts| self.expand_joined(parts, Default::default())).unwrap_or_default(),
            ),
            RedirectKind::HereString(word) => {
                let mut text = self.expand_joined(&word.parts, word.span);
                text.known.push('\n');
                Stream::reading(text)
            }
            RedirectKind::Read(word)
            | RedirectKind::Write(word)
            | RedirectKind::Append(word)
            | RedirectKind::ReadWrite(word)
            | RedirectKind::Duplicate(word) => self.open_paths(word, &redirect.kind),
        }
    }

    /// zsh opens every file that a word expands to, where bash allows only one.
    fn open_paths(&mut self, word: &Word, kind: &RedirectKind) -> Stream {
        let mut read = Vec::new();
        let mut stream = Stream::Closed;
        for path in self.expand(word) {
            stream = self.open_path(&path, kind);
            if let Stream::Input(input) = &stream {
                read.push(input.text.clone());
            }
        }
        if read.len() > 1 { Stream::reading(Text::join(&read, "")) } else { stream }
    }

    pub fn open_path(&mut self, path: &Text, kind: &RedirectKind) -> Stream {
        let duplicates = matches!(kind, RedirectKind::Duplicate(_));
        let descriptor = match &**path {
            "/dev/null" => return Stream::Closed,
            "-" if duplicates => return Stream::Closed,
            "/dev/tty" => return Stream::Terminal,
            paths::UNKNOWN if duplicates => Some(2),
            number if duplicates && let Ok(number) = number.trim_end_matches('-').parse() => Some(number),
            path => paths::descriptor_of(path).filter(|_| self.trace.written(path).is_none()),
        };
        if let Some(descriptor) = descriptor {
            return self.streams.get(descriptor);
        }
        if let Some(address) = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")) {
            self.trace.record(Action::Connect(hosts::host_of(address)), path.span);
            return Stream::Socket;
        }
        let (cwd, mut stream) = (self.cwd(), Stream::Closed);
        for target in self.targets(&cwd, path, Follow::All) {
            let real = target.location.real.clone();
            if !matches!(kind, RedirectKind::Read(_)) {
                self.trace.write(target.clone(), Change::Content, Kind::File, path.span);
                match kind {
                    RedirectKind::Write(_) | RedirectKind::Duplicate(_) => self.trace.note_emptied(),
                    RedirectKind::Append(_) => self.trace.note_appended(),
                    _ => {}
                }
                self.trace.fill(&real, &Text::default(), matches!(kind, RedirectKind::Append(_)));
                stream = Stream::File(real);
            }
            if matches!(kind, RedirectKind::Read(_) | RedirectKind::ReadWrite(_)) {
                stream = Stream::reading(self.trace.read(target, path.span));
            }
        }
        stream
    }
}
