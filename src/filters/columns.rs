//! cut and tr.

use std::ops::RangeInclusive;

use super::{VEIL, lines, unlines};
use crate::shell;

/// Each character is compared with each range.
const MAX_RANGES: usize = 32;
/// A longer set of `tr` repeats itself, and each of its ranges is spelled out.
const MAX_SET_BYTES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Byte,
    /// With `delimited_only`, a line without the delimiter is left out instead of printed whole.
    Field {
        delimiter: char,
        delimited_only: bool,
    },
}

#[derive(Debug)]
pub struct Cut {
    unit: Unit,
    ranges: Vec<RangeInclusive<usize>>,
    complement: bool,
}

impl Cut {
    /// `list` is such as `1,3-5,7-`.
    pub fn new(unit: Unit, list: &str, complement: bool) -> Option<Self> {
        let bound = |text: &str, open: usize| if text.is_empty() { Some(open) } else { text.parse().ok() };
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(bound(first, 1)?..=bound(last, usize::MAX)?)
        };
        let ranges =
            list.split(',').map(range).collect::<Option<Vec<_>>>().filter(|ranges| ranges.len() <= MAX_RANGES)?;
        Some(Self { unit, ranges, complement })
    }

    pub fn run(&self, text: &str) -> String {
        unlines(lines(text).filter_map(|line| match self.unit {
            Unit::Byte => Some(String::from_utf8_lossy(&self.pick(line.bytes())).into_owned()),
            Unit::Field { delimiter, .. } if line.contains(delimiter) => {
                Some(self.pick(line.split(delimiter)).join(&delimiter.to_string()))
            }
            Unit::Field { delimited_only, .. } => (!delimited_only).then(|| line.to_owned()),
        }))
    }

    fn pick<T>(&self, items: impl Iterator<Item = T>) -> Vec<T> {
        let is_wanted = |number: &usize| self.ranges.iter().any(|range| range.contains(number)) != self.complement;
        (1..).zip(items).filter(|(number, _)| is_wanted(number)).map(|(_, item)| item).collect()
    }
}

/// `tr FROM TO`, or without `to`, `tr -d FROM`.
pub fn translate(text: &str, from: &str, to: Option<&str>) -> Option<String> {
    let mut table: Vec<_> = (0..=127).map(|byte| Some(char::from(byte))).collect();
    let to = match to {
        Some(to) => members(to).filter(|to| !to.is_empty())?,
        None => Vec::new(),
    };
    for (index, byte) in members(from)?.into_iter().enumerate() {
        *table.get_mut(usize::from(byte))? = to.get(index).or(to.last()).copied().map(char::from);
    }
    // What a secret becomes depends on its letters, so it stays veiled.
    *table.get_mut(VEIL as usize)? = Some(VEIL);
    Some(text.chars().filter_map(|next| table.get(next as usize).copied().unwrap_or(Some(next))).collect())
}

fn members(set: &str) -> Option<Vec<u8>> {
    let class = |belongs: fn(&u8) -> bool| Some((0..=127).filter(belongs).collect());
    match set {
        "[:space:]" => return class(u8::is_ascii_whitespace),
        "[:blank:]" => return class(|byte| b" \t".contains(byte)),
        "[:upper:]" => return class(u8::is_ascii_uppercase),
        "[:lower:]" => return class(u8::is_ascii_lowercase),
        _ if set.contains('[') || !set.is_ascii() || set.len() > MAX_SET_BYTES => return None,
        _ => {}
    }
    let (set, mut members) = (shell::unescape(set), Vec::new());
    let mut rest = set.as_bytes();
    loop {
        rest = match rest {
            [first, b'-', last, rest @ ..] => {
                members.extend(*first..=*last);
                rest
            }
            [single, rest @ ..] => {
                members.push(*single);
                rest
            }
            [] => return Some(members),
        };
    }
}
