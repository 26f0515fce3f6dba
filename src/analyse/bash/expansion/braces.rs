//! Brace expansion.

use crate::shell::{MAX_NESTING, Part};

/// How many words one word's braces may give.
pub const MAX_WORDS: usize = 4096;
/// How many characters those words may have between them, which bounds their memory.
const MAX_ATOMS: usize = 1 << 22;

/// A character of a word's unquoted text, or one of its other parts.
#[derive(Clone, Copy, Debug)]
pub enum Atom<'w> {
    Char(char),
    Part(&'w Part),
}

impl Atom<'_> {
    pub fn as_char(&self) -> Option<char> {
        if let Self::Char(next) = *self { Some(next) } else { None }
    }
}

type Atoms<'w> = Vec<Atom<'w>>;

/// The words that `parts` expand to; `None` past the limit.
pub fn expand(parts: &[Part]) -> Option<Vec<Atoms<'_>>> {
    let mut atoms = Vec::new();
    for part in parts {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
            other => atoms.push(Atom::Part(other)),
        }
    }
    expand_atoms(&atoms, 0)
}

fn expand_atoms<'w>(atoms: &[Atom<'w>], depth: usize) -> Option<Vec<Atoms<'w>>> {
    if depth > MAX_NESTING {
        return None;
    }
    let (mut words, mut done) = (vec![Vec::new()], 0);
    for (open, cuts) in groups(atoms) {
        let Some(&close) = cuts.last().filter(|_| open >= done) else { continue };
        let choices = match (cuts.len(), sequence(atoms.get(open + 1..close)?)) {
            (1, None) => continue,
            (1, Some(sequence)) => sequence,
            _ => {
                let starts = std::iter::once(open).chain(cuts.iter().copied());
                let mut choices = Vec::new();
                for (start, &end) in starts.zip(&cuts) {
                    choices.extend(
                        expand_atoms(atoms.get(start + 1..end)?, depth + 1).filter(|_| choices.len() < MAX_WORDS)?,
                    );
                }
                choices
            }
        };
        let count = words.len() * choices.len();
        let size = |words: &[Atoms<'_>]| words.iter().map(Vec::len).sum::<usize>();
        let around = (open - done) + (atoms.len() - close);
        if count > MAX_WORDS || choices.len() * size(&words) + words.len() * size(&choices) + count * around > MAX_ATOMS
        {
            return None;
        }
        let before = atoms.get(done..open)?;
        words =
            words.iter().flat_map(|word| choices.iter().map(move |choice| [word, before, choice].concat())).collect();
        done = close + 1;
    }
    let tail = atoms.get(done..)?;
    words.iter_mut().for_each(|word| word.extend(tail));
    Some(words)
}

/// Each pair of braces from the left: where it opens, and where its own commas and its close are.
fn groups(atoms: &[Atom<'_>]) -> Vec<(usize, Vec<usize>)> {
    let (mut open, mut closed) = (Vec::<(usize, Vec<usize>)>::new(), Vec::new());
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Char('{'), _) => open.push((at, Vec::new())),
            (Atom::Char(','), Some((_, cuts))) => cuts.push(at),
            (Atom::Char('}'), Some((_, cuts))) => {
                cuts.push(at);
                closed.extend(open.pop());
            }
            _ => {}
        }
    }
    closed.sort_unstable_by_key(|(start, _)| *start);
    closed
}

/// `1..9` or `a..f`. A long run of numbers is judged by its ends, since no rule tells one number from another.
fn sequence<'w>(inside: &[Atom<'w>]) -> Option<Vec<Atoms<'w>>> {
    const SHORT: u64 = 8;
    // Two bounds and a step, of 64 bits each, fit in this.
    const LONGEST: usize = 64;
    if inside.len() >= LONGEST {
        return None;
    }
    let text: String = inside.iter().map(Atom::as_char).collect::<Option<_>>()?;
    let mut bounds = text.split("..");
    let (first, last) = (bounds.next()?, bounds.next()?);
    let items: Vec<String> = match (first.parse::<i64>(), last.parse::<i64>(), first.as_bytes(), last.as_bytes()) {
        (Ok(from), Ok(to), ..) if from.abs_diff(to) > SHORT => vec![first.into(), last.into()],
        (Ok(from), Ok(to), ..) => (from.min(to)..=from.max(to))
            .map(|number| format!("{number:0width$}", width = first.len().min(last.len())))
            .collect(),
        (.., &[from], &[to]) => (from.min(to)..=from.max(to)).map(|letter| char::from(letter).into()).collect(),
        _ => return None,
    };
    Some(items.iter().map(|item| item.chars().map(Atom::Char).collect()).collect())
}
