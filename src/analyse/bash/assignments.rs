//! What an assignment leaves its variable with. A variable is a list of values, of which a plain one has one.

use super::expansion;
use crate::analyse::state::{Binding, Key};
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::shell::{Assignment, Part, ShellKind, Span, Word};

pub fn values(walker: &mut Walker<'_>, assignment: &Assignment<'_>, span: Span) -> Vec<Text> {
    let target = assignment.element.then(|| expansion::joined(walker, assignment.target, span));
    let mut values = Vec::new();
    if assignment.append || assignment.element {
        let old = variables::lookup(walker, assignment.name, span);
        if old.is_set.is_some() {
            values = old.values;
        }
    }
    if let [Part::Array(words)] = assignment.value {
        push_elements(walker, assignment.name, words, &mut values);
        return values;
    }
    let value = expansion::joined(walker, assignment.value, span);
    let index = target.map_or(Some(0), |target| index_in(walker, assignment.name, &target));
    if index.is_none_or(|index| index > values.len()) {
        mark_sparse(walker, assignment.name);
    }
    match index.and_then(|index| values.get_mut(index)) {
        Some(old) if assignment.append => old.append(&value),
        Some(old) => *old = value,
        None => values.push(value),
    }
    values
}

/// In bash, `name=value` sets only the first element of an array. These are the others.
pub fn untouched_elements(walker: &Walker<'_>, assignment: &Assignment<'_>) -> Vec<Text> {
    let is_plain = !assignment.append && !assignment.element && !matches!(assignment.value, [Part::Array(_)]);
    if !is_plain || walker.shell == ShellKind::Zsh {
        return Vec::new();
    }
    let own_elements = |binding: &Binding| match binding {
        Binding::Values { values, level } if *level == walker.levels.shells => values.get(1..).map(<[Text]>::to_vec),
        _ => None,
    };
    let bindings = walker.scope.get(&Key::Variable(assignment.name.to_owned()));
    bindings.and_then(|bindings| bindings.iter().filter_map(own_elements).max_by_key(Vec::len)).unwrap_or_default()
}

/// Where among an array's values the element with this subscript is, if that is known.
pub fn index_of(walker: &Walker<'_>, name: &str, subscript: &str) -> Option<usize> {
    let first = usize::from(walker.shell == ShellKind::Zsh);
    subscript.parse::<usize>().ok()?.checked_sub(first).filter(|_| !is_sparse(walker, name))
}

pub fn is_sparse(walker: &Walker<'_>, name: &str) -> bool {
    walker.scope.may_hold(&Key::Sparse(name.to_owned()))
}

fn mark_sparse(walker: &mut Walker<'_>, name: &str) {
    walker.scope.set(Key::Sparse(name.to_owned()), Binding::Holds);
}

/// `target` is `name[subscript]=`.
fn index_in(walker: &Walker<'_>, name: &str, target: &str) -> Option<usize> {
    index_of(walker, name, target.split_once('[')?.1.rsplit_once(']')?.0)
}

/// An element may be written `[key]=value`.
fn push_elements(walker: &mut Walker<'_>, name: &str, words: &[Word], values: &mut Vec<Text>) {
    let mut has_keys = false;
    for element in words.iter().flat_map(|word| expansion::arguments(walker, word)) {
        let keyed =
            element.strip_prefix('[').and_then(|rest| rest.split_once("]=")).map(|(_, value)| element.with(value));
        has_keys |= keyed.is_some();
        values.push(keyed.unwrap_or(element));
    }
    if has_keys {
        mark_sparse(walker, name);
    }
}
