//! What a shell of any language does with a path itself: it tests it, or opens it for a redirection.

use super::state::{Binding, Changes, Exit, Key, Stream};
use super::walker::Walker;
use crate::model::effect::{Action, Change};
use crate::model::hosts;
use crate::model::text::Text;
use crate::paths::{self, Follow, Kind};
use crate::programs::Shell;
use crate::shell::OpenMode;

/// The test is left open, and each branch learns what it found.
pub fn exists(walker: &mut Walker<'_>, path: &Text) -> Exit {
    exists_unless(walker, path, None)
}

/// The same for a test that a thing of the `wrong` kind fails too, though it is there.
pub fn exists_unless(walker: &mut Walker<'_>, path: &Text, wrong: Option<Kind>) -> Exit {
    let target = walker.find(path, Follow::All);
    let learn =
        |fact: fn(String) -> Key| Changes::from([(fact(target.location.real.clone()), [Binding::Holds].into())]);
    let failure = if wrong == Some(target.location.kind) { Changes::new() } else { learn(Key::Missing) };
    let exit = Exit { success: Some(learn(Key::Present)), failure: Some(failure) };
    walker.trace.list(target, path.span);
    exit
}

pub fn open(walker: &mut Walker<'_>, path: &Text, mode: OpenMode) -> Stream {
    let duplicates = mode == OpenMode::Duplicate;
    let descriptor = match &**path {
        "/dev/null" => return Stream::Closed,
        "-" if duplicates => return Stream::Closed,
        "/dev/tty" => return Stream::Terminal,
        paths::UNKNOWN if duplicates => Some(2),
        number if duplicates && let Ok(number) = number.trim_end_matches('-').parse() => Some(number),
        path => paths::descriptor_of(path).filter(|_| walker.trace.written(path).is_none()),
    };
    if let Some(descriptor) = descriptor {
        return walker.streams.get(descriptor);
    }
    if let Some(address) = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")) {
        walker.trace.record(Action::Connect(hosts::host_of(address)), path.span);
        return Stream::Socket;
    }
    open_file(walker, path, mode)
}

fn open_file(walker: &mut Walker<'_>, path: &Text, mode: OpenMode) -> Stream {
    let (cwd, mut stream) = (walker.cwd(), Stream::Closed);
    for target in walker.targets(&cwd, path, Follow::All) {
        if mode != OpenMode::Read {
            let real = target.location.real.clone();
            walker.trace.write(target.clone(), Change::Content, Kind::File, path.span);
            match mode {
                OpenMode::Write | OpenMode::Duplicate => walker.trace.note_emptied(),
                OpenMode::Append => walker.trace.note_appended(),
                OpenMode::Read | OpenMode::ReadWrite => {}
            }
            walker.trace.fill(&real, &Text::default(), mode == OpenMode::Append);
            stream = Stream::File(real);
        }
        if matches!(mode, OpenMode::Read | OpenMode::ReadWrite) {
            stream = Stream::reading(walker.trace.read(target, path.span));
        }
    }
    stream
}
