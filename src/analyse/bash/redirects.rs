//! Redirections: the files and sockets that they open.

use super::expansion;
use crate::analyse::state::Stream;
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::model::effect::{Action, Change};
use crate::model::hosts;
use crate::model::text::Text;
use crate::paths::{self, Follow, Kind};
use crate::programs::Shell;
use crate::shell::{Descriptor, OpenMode, Redirect, RedirectKind, Span, Word};

pub fn open_all(walker: &mut Walker<'_>, redirects: &[Redirect]) {
    for redirect in redirects {
        let stream = stream_of(walker, &redirect.kind);
        let descriptor = if takes_both_outputs(redirect, &stream) { &Descriptor::Both } else { &redirect.descriptor };
        match descriptor {
            Descriptor::Both => {
                walker.streams.open(1, stream.clone());
                walker.streams.open(2, stream);
            }
            Descriptor::Number(number) => walker.streams.open(*number, stream),
            Descriptor::Named(name) => {
                let free = walker.streams.free_descriptor();
                variables::set(walker, name, free.to_string());
                walker.streams.open(free, stream);
            }
        }
    }
}

/// `>&file` is `&>file`.
fn takes_both_outputs(redirect: &Redirect, stream: &Stream) -> bool {
    let RedirectKind::Path(OpenMode::Duplicate, word) = &redirect.kind else { return false };
    matches!(stream, Stream::File(_) | Stream::Socket) && word.bare().is_none_or(|bare| bare.parse::<u32>().is_err())
}

fn stream_of(walker: &mut Walker<'_>, kind: &RedirectKind) -> Stream {
    match kind {
        RedirectKind::Path(mode, word) => open_matches(walker, word, *mode),
        RedirectKind::Heredoc(body) => {
            let parts = body.get().map(Vec::as_slice).unwrap_or_default();
            Stream::reading(expansion::joined(walker, parts, Span::default()))
        }
        RedirectKind::HereString(word) => {
            let mut text = expansion::joined(walker, &word.parts, word.span);
            text.known.push('\n');
            Stream::reading(text)
        }
    }
}

/// zsh opens every file that a word expands to, where bash allows only one.
fn open_matches(walker: &mut Walker<'_>, word: &Word, mode: OpenMode) -> Stream {
    let (mut read, mut stream) = (Vec::new(), Stream::Closed);
    for path in expansion::arguments(walker, word) {
        stream = open(walker, &path, mode);
        read.extend(stream.text().cloned());
    }
    if read.len() > 1 { Stream::reading(Text::join(&read, "")) } else { stream }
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
