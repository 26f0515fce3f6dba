//! Parameter expansion.

use super::expansion::{ExpandedWords, Splitting};
use super::unset;
use super::variables::Found;
use super::walker::Walker;
use super::zsh;
use crate::model::effect::Action;
use crate::model::text::Text;
use crate::paths::{Pattern, UNKNOWN};
use crate::shell::{IfUnset, Occurrence, Operator, Parameter, Part, ShellKind, Span};
use crate::support::budget::Cost;
use crate::workspace::rehearsal;

/// Patterns are applied to values up to this long; the result for a longer one is unknown.
const MAX_MATCHED_BYTES: usize = 512;

impl Walker<'_> {
    pub fn push_parameter(&mut self, parameter: &Parameter, fields: &mut ExpandedWords, mode: Splitting, span: Span) {
        let subscript = parameter.subscript.as_ref().map(|parts| self.expand_joined(parts, span));
        let mut found = match parameter.nested.as_slice() {
            [] => self.parameter(&parameter.name, span),
            nested => Found::of(vec![self.expand_joined(nested, span)]),
        };
        // In zsh an array's name stands for all of it, and its first element is number 1.
        let is_zsh = self.shell == ShellKind::Zsh;
        let takes_all = matches!(&*parameter.name, "@" | "*")
            || matches!(subscript.as_deref(), Some("@" | "*"))
            || (is_zsh && found.values.len() > 1 && subscript.as_ref().is_none_or(|range| range.contains(',')));
        if parameter.indirect {
            found = match found.values.as_slice() {
                [name] if crate::shell::is_name(name) && subscript.is_none() => self.lookup(&name.known.clone(), span),
                _ if subscript.is_some() || parameter.operator.is_some() => Found::of(vec![Text::unknown()]),
                _ => Found::of(vec![self.trace.source(Action::Variable(UNKNOWN.into()), span)]),
            };
        }
        if !takes_all {
            let index =
                subscript.map_or(Some(0), |subscript| subscript.parse::<usize>().ok()?.checked_sub(is_zsh.into()));
            let index = index.unwrap_or_else(|| self.choose(found.values.len()));
            found.values = found.values.into_iter().nth(index).into_iter().collect();
            found.is_set = found.is_set.map(|is_set| is_set && !found.values.is_empty());
        }
        let values = match &parameter.operator {
            _ if parameter.length => vec![Text::unknown()],
            Some(Operator::Unset { then, or_empty, word }) => {
                found.values.iter().for_each(|value| unset::note_checked(self, value));
                if self.takes_word(&found, *then, *or_empty) {
                    return self.push_stand_in(parameter, &found, *then, word, fields, mode, span);
                }
                // Unused, the word is still judged: whether a variable is set may differ when the command runs.
                self.branch(None, |walker| {
                    walker.expand_joined(word, span);
                    super::walker::Exit::EITHER
                });
                if *then == IfUnset::Nothing { Vec::new() } else { found.values }
            }
            Some(Operator::Modifiers(letters)) => {
                found.values.into_iter().map(|path| zsh::modified(self, path, letters)).collect()
            }
            Some(operator) => self.transform(operator, found.values, takes_all, span),
            None => found.values,
        };
        let values: Vec<_> = values.into_iter().map(|value| zsh::with_flags(value, &parameter.flags)).collect();
        if values.is_empty() && !takes_all {
            fields.push(&Text::default(), mode);
        }
        let joins = parameter.name == "*" && mode == Splitting::Quoted;
        for (index, value) in values.iter().enumerate() {
            match index {
                0 => {}
                _ if joins => fields.push(&" ".into(), mode),
                _ => fields.end_field(),
            }
            fields.push(value, mode);
        }
    }

    fn parameter(&mut self, name: &str, span: Span) -> Found {
        match (name, name.parse::<usize>()) {
            ("@" | "*", _) => Found::of(self.positional()),
            ("#", _) => Found::of(vec![self.positional().len().to_string().into()]),
            ("BASH_SOURCE", _) | (_, Ok(0)) => self.lookup("0", span),
            (_, Ok(position)) => Found::of(self.positional().into_iter().nth(position - 1).into_iter().collect()),
            _ => self.lookup(name, span),
        }
    }

    /// Whether `${name:-word}` or one of its kin gives the word.
    fn takes_word(&mut self, found: &Found, then: IfUnset, or_empty: bool) -> bool {
        let empty = found.values.iter().all(|value| value.is_empty());
        let may_be_empty = or_empty && found.values.iter().all(|value| &**value == UNKNOWN);
        let unset = match found.is_set {
            _ if then == IfUnset::Fail => return false,
            None if then == IfUnset::Nothing => false,
            Some(true) if may_be_empty && then != IfUnset::Nothing => self.choose(2) == 1,
            Some(true) => or_empty && empty,
            _ => true,
        };
        unset != (then == IfUnset::Nothing)
    }

    #[expect(clippy::too_many_arguments, reason = "split off from its only caller")]
    fn push_stand_in(
        &mut self,
        parameter: &Parameter,
        found: &Found,
        then: IfUnset,
        word: &[Part],
        fields: &mut ExpandedWords,
        mode: Splitting,
        span: Span,
    ) {
        if then != IfUnset::Nothing {
            // Were the variable set after all, its value would be here instead.
            found.values.iter().for_each(|value| fields.push(&value.with(""), mode));
        }
        if then == IfUnset::Assign {
            let value = self.expand_joined(word, span);
            fields.push(&value, mode);
            self.assign(&parameter.name, vec![value]);
        } else {
            self.push_parts(word, fields, mode);
        }
    }

    /// A pattern is tried from each place in a value, and on average runs over half of it.
    fn may_match(&self, bytes: usize) -> bool {
        bytes <= MAX_MATCHED_BYTES && self.pay(Cost::Comparison, bytes * bytes / 2)
    }

    fn transform(&mut self, operator: &Operator, mut values: Vec<Text>, takes_all: bool, span: Span) -> Vec<Text> {
        let (pattern, replacement) = match operator {
            Operator::Trim { pattern, .. } | Operator::Case { pattern, .. } => {
                (self.expand_pattern(pattern, span), Text::default())
            }
            Operator::Replace { pattern, replacement, .. } => {
                (self.expand_pattern(pattern, span), self.expand_joined(replacement, span))
            }
            Operator::Slice(bounds) => (self.expand_joined(bounds, span), Text::default()),
            _ => Default::default(),
        };
        if let (Operator::Slice(_), true) = (operator, takes_all) {
            // Which elements are meant is not worked out: all are judged.
            return values;
        }
        for value in &mut values {
            let affordable = self.may_match(value.len() + pattern.len());
            let result =
                (affordable && pattern.is_known()).then(|| apply(operator, value, &pattern, &replacement)).flatten();
            match result {
                Some(known) if value.is_known() => value.known = known,
                Some(_) => {
                    *value = rehearsal::changed(&self.trace, value, |text| {
                        self.may_match(text.len()).then(|| apply(operator, text, &pattern, &replacement)).flatten()
                    })
                }
                None => *value = std::mem::take(value).scrambled(),
            }
            value.flow.absorb(&replacement.flow);
        }
        values
    }
}

fn apply(operator: &Operator, value: &str, source: &str, replacement: &str) -> Option<String> {
    let pattern = Pattern::new(source);
    let starts = || (0..=value.len()).filter(|&at| value.is_char_boundary(at));
    let suffixes = || starts().filter(|&at| value.get(at..).is_some_and(|tail| pattern.matches(tail)));
    let splice = |start: usize, end: usize| Some([value.get(..start)?, replacement, value.get(end..)?].concat());
    match *operator {
        Operator::Trim { from_end: false, longest, .. } => {
            let lengths = pattern.prefix_lengths(value);
            splice(0, if longest { lengths.last() } else { lengths.first() }.copied().unwrap_or(0))
        }
        Operator::Trim { longest, .. } => {
            splice(if longest { suffixes().next() } else { suffixes().next_back() }.unwrap_or(value.len()), value.len())
        }
        Operator::Replace { which: Occurrence::Prefix, .. } => {
            pattern.prefix_lengths(value).last().map_or(Some(value.into()), |&end| splice(0, end))
        }
        Operator::Replace { which: Occurrence::Suffix, .. } => {
            suffixes().next().map_or(Some(value.into()), |start| splice(start, value.len()))
        }
        Operator::Replace { which, .. } => {
            let (mut replaced, mut rest, mut wanted) = (String::new(), value, true);
            while let Some(next) = rest.chars().next() {
                let matched = pattern.prefix_lengths(rest).pop().filter(|&length| wanted && length > 0);
                replaced.push_str(if matched.is_some() { replacement } else { rest.get(..next.len_utf8())? });
                wanted &= matched.is_none() || which == Occurrence::All;
                rest = rest.get(matched.unwrap_or(next.len_utf8())..)?;
            }
            Some(replaced)
        }
        Operator::Case { upper, all, .. } => {
            let (head, tail) = value.split_at_checked(if all { value.len() } else { 1 })?;
            Some(if upper { head.to_uppercase() } else { head.to_lowercase() } + tail)
        }
        Operator::Slice(_) => slice(value, source),
        Operator::Unset { .. } | Operator::Modifiers(_) | Operator::Transform => None,
    }
}

fn slice(value: &str, bounds: &str) -> Option<String> {
    let count = value.chars().count();
    let number = |text: &str| text.trim_matches([' ', '(', ')']).parse::<isize>().ok();
    let from_end = |number: isize| count.saturating_add_signed(number);
    let (offset, length) = bounds.split_once(':').map_or((bounds, None), |(offset, length)| (offset, Some(length)));
    let offset = if offset.is_empty() { 0 } else { number(offset)? };
    let start = usize::try_from(offset).unwrap_or_else(|_| from_end(offset));
    let end = match length.map(number) {
        Some(length) => usize::try_from(length?)
            .map_or_else(|_| from_end(length.unwrap_or(0)), |length| start.saturating_add(length)),
        None => count,
    };
    Some(value.chars().take(end).skip(start).collect())
}
