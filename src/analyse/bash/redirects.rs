//! Redirections: which stream each gives to which descriptor.

use super::expansion;
use crate::analyse::state::Stream;
use crate::analyse::walker::Walker;
use crate::analyse::{files, variables};
use crate::model::text::Text;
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
            Stream::written_out(expansion::joined(walker, parts, Span::default()))
        }
        RedirectKind::HereString(word) => {
            let mut text = expansion::joined(walker, &word.parts, word.span);
            text.known.push('\n');
            Stream::written_out(text)
        }
    }
}

/// zsh opens every file that a word expands to, where bash allows only one.
fn open_matches(walker: &mut Walker<'_>, word: &Word, mode: OpenMode) -> Stream {
    let (mut read, mut stream) = (Vec::new(), Stream::Closed);
    for path in expansion::arguments(walker, word) {
        stream = files::open(walker, &path, mode);
        read.extend(stream.text().cloned());
    }
    if read.len() > 1 { Stream::reading(Text::join(&read, "")) } else { stream }
}
