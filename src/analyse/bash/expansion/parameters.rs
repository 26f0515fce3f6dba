//! Parameter expansion.

use super::fields::Splitting;
use super::{Expander, operators, zsh};
use crate::analyse::bash::{assignments, unset};
use crate::analyse::state::Exit;
use crate::analyse::variables::{self, Found};
use crate::analyse::walker::Walker;
use crate::model::effect::Action;
use crate::model::text::Text;
use crate::paths::UNKNOWN;
use crate::programs::Shell;
use crate::shell::{self, IfUnset, Operator, Parameter, Part, ShellKind, Span};
use crate::support::budget::Cost;
use crate::workspace::rehearsal;

/// Patterns are applied to values up to this long; the result for a longer one is unknown.
const MAX_MATCHED_BYTES: usize = 512;

/// How much of an array a parameter stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Elements {
    One,
    /// `@`: each is a word of its own.
    Each,
    /// `*`: in quotes they are one word.
    Joined,
}

pub fn push(expander: &mut Expander<'_, '_>, parameter: &Parameter, mode: Splitting) {
    let span = expander.fields.span;
    let walker = &mut *expander.walker;
    let (found, elements) = select(walker, parameter, span);
    let values = match &parameter.operator {
        _ if parameter.length => vec![Text::unknown()],
        Some(Operator::Unset { then, or_empty, word }) => {
            found.values.iter().for_each(|value| unset::note_checked(walker, value));
            if takes_word(walker, &found, *then, *or_empty) {
                return push_stand_in(expander, &parameter.name, &found, *then, word, mode);
            }
            // Unused, the word is still judged: whether a variable is set may differ when the command runs.
            walker.branch(None, |walker| {
                super::joined(walker, word, span);
                Exit::EITHER
            });
            if *then == IfUnset::Nothing { Vec::new() } else { found.values }
        }
        Some(Operator::Modifiers(letters)) => {
            found.values.into_iter().map(|path| zsh::modified(walker, path, letters)).collect()
        }
        Some(Operator::Slice(bounds)) if elements != Elements::One => {
            let bounds = super::joined(walker, bounds, span);
            slice(walker, &parameter.name, found.values, &bounds)
        }
        Some(operator) => transform(walker, operator, found.values, span),
        None => found.values,
    };
    if values.is_empty() && elements == Elements::One {
        expander.fields.push(&Text::default(), mode);
    }
    let joins = elements == Elements::Joined && mode != Splitting::Split && values.len() > 1;
    let joiner = joins.then(|| joiner(walker));
    for (index, value) in values.into_iter().enumerate() {
        match &joiner {
            _ if index == 0 => {}
            Some(joiner) => expander.fields.push(joiner, mode),
            None => expander.fields.end_field(),
        }
        expander.fields.push(&zsh::with_flags(value, &parameter.flags), mode);
    }
}

/// The first character of `IFS`.
fn joiner(walker: &mut Walker<'_>) -> Text {
    walker.assigned("IFS").map_or_else(|| " ".into(), |all| all.with(all.chars().take(1).collect::<String>()))
}

/// `${array[@]:offset:length}`. Where it cannot be told which elements are meant, all are judged.
fn slice(walker: &Walker<'_>, name: &str, values: Vec<Text>, bounds: &str) -> Vec<Text> {
    // The arguments are numbered from `$0`, which is not among them. An unknown one may stand for several.
    let first = usize::from(matches!(name, "@" | "*"));
    let is_counted = values.iter().all(Text::is_known) && !assignments::is_sparse(walker, name);
    match operators::range(first + values.len(), bounds).filter(|_| is_counted) {
        Some(range) => (first..).zip(values).filter(|(at, _)| range.contains(at)).map(|(_, value)| value).collect(),
        None => values,
    }
}

/// The values that a parameter's name and subscript pick.
fn select(walker: &mut Walker<'_>, parameter: &Parameter, span: Span) -> (Found, Elements) {
    let subscript = parameter.subscript.as_ref().map(|parts| super::joined(walker, parts, span));
    let mut found = match parameter.nested.as_slice() {
        [] => named(walker, &parameter.name, span),
        nested => Found::one(super::joined(walker, nested, span)),
    };
    // In zsh an array's name stands for all of it.
    let is_zsh_array = walker.shell == ShellKind::Zsh && found.values.len() > 1;
    let elements = match (&*parameter.name, subscript.as_deref()) {
        ("*", _) | (_, Some("*")) => Elements::Joined,
        ("@", _) | (_, Some("@")) => Elements::Each,
        (_, range) if is_zsh_array && range.is_none_or(|range| range.contains(',')) => Elements::Each,
        _ => Elements::One,
    };
    if parameter.indirect {
        found = match found.values.as_slice() {
            [name] if shell::is_name(name) && subscript.is_none() => variables::lookup(walker, name, span),
            _ if subscript.is_some() || parameter.operator.is_some() => Found::one(Text::unknown()),
            _ => Found::one(walker.trace.source(Action::Variable(UNKNOWN.into()), span)),
        };
    }
    if elements == Elements::One {
        let index = match subscript {
            Some(subscript) => assignments::index_of(walker, &parameter.name, &subscript),
            None => (found.values.len() < 2 || !assignments::is_sparse(walker, &parameter.name)).then_some(0),
        };
        let index = index.unwrap_or_else(|| walker.choose(found.values.len()));
        found.values = found.values.into_iter().nth(index).into_iter().collect();
        found.is_set = found.is_set.map(|is_set| is_set && !found.values.is_empty());
    }
    (found, elements)
}

fn named(walker: &mut Walker<'_>, name: &str, span: Span) -> Found {
    match (name, name.parse::<usize>()) {
        ("@" | "*", _) => Found::of(variables::positional(walker)),
        ("#", _) => Found::one(variables::positional(walker).len().to_string()),
        ("BASH_SOURCE", _) | (_, Ok(0)) => variables::lookup(walker, "0", span),
        (_, Ok(position)) => Found::of(variables::positional(walker).into_iter().skip(position - 1).take(1).collect()),
        _ => variables::lookup(walker, name, span),
    }
}

/// Whether `${name:-word}` or one of its kin gives the word.
fn takes_word(walker: &mut Walker<'_>, found: &Found, then: IfUnset, or_empty: bool) -> bool {
    let is_empty = or_empty && found.values.iter().all(|value| value.is_empty());
    let may_be_empty = or_empty && found.values.iter().all(|value| &**value == UNKNOWN);
    match (then, found.is_set) {
        (IfUnset::Fail, _) => false,
        (IfUnset::Nothing, is_set) => is_set.is_none_or(|is_set| is_set && !is_empty),
        (IfUnset::Use | IfUnset::Assign, Some(true)) if may_be_empty => walker.choose(2) == 1,
        (IfUnset::Use | IfUnset::Assign, is_set) => is_set != Some(true) || is_empty,
    }
}

fn push_stand_in(
    expander: &mut Expander<'_, '_>,
    name: &str,
    found: &Found,
    then: IfUnset,
    word: &[Part],
    mode: Splitting,
) {
    if then != IfUnset::Nothing {
        // Were the variable set after all, its value would be here instead.
        found.values.iter().for_each(|value| expander.fields.push(&value.with(""), mode));
    }
    if then == IfUnset::Assign {
        let value = expander.joined(word);
        expander.fields.push(&value, mode);
        variables::set(expander.walker, name, value);
    } else {
        expander.push_parts(word, mode);
    }
}

/// A pattern is tried from each place in a value, and on average runs over half of it.
fn may_match(walker: &Walker<'_>, bytes: usize) -> bool {
    bytes <= MAX_MATCHED_BYTES && walker.pay(Cost::Comparison, bytes * bytes / 2)
}

fn transform(walker: &mut Walker<'_>, operator: &Operator, mut values: Vec<Text>, span: Span) -> Vec<Text> {
    let (operand, replacement) = match operator {
        Operator::Trim { pattern, .. } | Operator::Case { pattern, .. } => {
            (super::pattern(walker, pattern, span), Text::default())
        }
        Operator::Replace { pattern, replacement, .. } => {
            (super::pattern(walker, pattern, span), super::joined(walker, replacement, span))
        }
        Operator::Slice(bounds) => (super::joined(walker, bounds, span), Text::default()),
        _ => Default::default(),
    };
    let apply = |text: &str| operators::apply(operator, text, &operand, &replacement, &walker.trace.disk.budget);
    for value in &mut values {
        let is_decidable = may_match(walker, value.len() + operand.len()) && operand.is_known();
        match is_decidable.then(|| apply(value)).flatten() {
            Some(known) if value.is_known() => value.known = known,
            Some(_) => {
                let apply_to_take = |take: &str| may_match(walker, take.len()).then(|| apply(take)).flatten();
                *value = rehearsal::changed(&walker.trace, value, apply_to_take);
            }
            None => *value = std::mem::take(value).scrambled(),
        }
        value.flow.absorb(&replacement.flow);
    }
    values
}
