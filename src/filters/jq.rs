//! The jq filters that pick fields, or that keep only a document's shape.

use serde_json::Value;

use crate::support::budget::{Budget, Cost};
use crate::support::names::lists;

/// Each level of brackets is read again, so their number is bounded by the length.
const MAX_FILTER_BYTES: usize = 512;

/// Filters that give names, counts or types, whatever they are given.
const SHAPES: &str = "keys keys_unsorted keys[] keys_unsorted[] keys? keys[]? length type paths paths(scalars) leaf_paths \
                      empty tag kind path(..)";
/// Filters that give their input in another arrangement.
const ARRANGEMENTS: &str = "to_entries to_entries[] sort unique values objects scalars first last .. {} []";

/// A filter with the blanks outside its strings taken out.
#[derive(Debug)]
pub struct Jq(String);

impl Jq {
    pub fn new(filter: &str) -> Option<Self> {
        let compact = |(index, part): (usize, &str)| {
            if index % 2 == 0 { part.split_whitespace().collect() } else { part.to_owned() }
        };
        let filter = filter.split('"').enumerate().map(compact).collect::<Vec<String>>().join("\"");
        (filter.len() <= MAX_FILTER_BYTES && !filter.contains('\\')).then_some(Self(filter))
    }

    /// Whether it prints no value of any document.
    pub fn hides_values(&self) -> bool {
        // These print on the side, or go back to the input.
        !["$", "input", "debug", "stderr", "error"].iter().any(|word| self.0.contains(word)) && hides_values(&self.0)
    }

    /// What it prints of a JSON document, if it only picks or deletes fields.
    pub fn run(&self, document: &str, budget: &Budget) -> Option<String> {
        let picked = pick(&self.0, serde_json::from_str(&document.replace(super::VEIL, r"\u0001")).ok()?, budget)?;
        Some(super::unlines(picked.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))))
    }
}

/// Splits at the `separator`s that are in no bracket and no string.
fn split(filter: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut in_string) = (0, false);
    let is_separator = |next: char| {
        match next {
            '"' => in_string = !in_string,
            '(' | '[' | '{' if !in_string => depth += 1,
            ')' | ']' | '}' if !in_string => depth -= 1,
            _ => {}
        }
        next == separator && depth == 0 && !in_string
    };
    filter.split(is_separator).collect()
}

/// What is between `open` and the bracket that both closes it and ends the filter.
fn inside<'f>(filter: &'f str, open: &str) -> Option<&'f str> {
    let inner = filter.strip_prefix(open)?.strip_suffix([')', ']', '}'])?;
    let mut depths = inner.chars().scan(0, |depth, next| {
        *depth += i32::from("([{".contains(next)) - i32::from(")]}".contains(next));
        Some(*depth)
    });
    depths.all(|depth| depth >= 0).then_some(inner)
}

fn hides_values(filter: &str) -> bool {
    let mut has_entries = false;
    for stage in split(filter, '|') {
        if split(stage, ',').into_iter().all(|term| is_shape(term, has_entries)) {
            return true;
        }
        has_entries |= stage.starts_with("to_entries");
        let mut choices = stage.split("//").flat_map(|choice| split(choice, ','));
        let only_moves = |term: &str| steps(term).is_some() || lists(ARRANGEMENTS, term);
        if !choices.all(only_moves) && inside(stage, "select(").is_none() {
            return false;
        }
    }
    false
}

fn is_shape(term: &str, has_entries: bool) -> bool {
    let is_constant =
        |text: &str| text == "null" || (text.starts_with('"') && text.split('"').count() == 3 && text.ends_with('"'));
    let names_field = |field: &str| {
        let (name, value) = field.split_once(':').unwrap_or((field, ""));
        if value.is_empty() { is_label(name, has_entries) } else { !name.contains('(') && hides_values(value) }
    };
    let new_value = inside(term, "with_entries(.value").and_then(|rest| rest.trim_start_matches('|').strip_prefix('='));
    lists(SHAPES, term)
        || is_constant(term)
        || inside(term, "has(").is_some_and(is_constant)
        || steps(term).is_some_and(|steps| steps.contains(&Some("metadata")) && steps.last() == Some(&Some("name")))
        || steps(term).is_some_and(|steps| steps.last().is_some_and(|last| *last == Some("key") && has_entries))
        || inside(term, "map(").is_some_and(|each| has_entries && each == ".key")
        || ["(", "[", "map(", "map_values("].iter().any(|open| inside(term, open).is_some_and(hides_values))
        || inside(term, "{").is_some_and(|fields| split(fields, ',').into_iter().all(names_field))
        || new_value.is_some_and(|value| is_constant(value) || (term.contains("|=") && hides_values(value)))
}

fn is_label(name: &str, has_entries: bool) -> bool {
    name == "key" && has_entries
}

/// The steps of a path such as `.a["b"][]`; `None` among them is "each".
fn steps(path: &str) -> Option<Vec<Option<&str>>> {
    let (mut steps, mut rest) = (Vec::new(), path.strip_prefix('.')?);
    while !rest.is_empty() {
        let (step, after) = if let Some(quoted) = rest.strip_prefix('"') {
            quoted.split_once('"')?
        } else if let Some(index) = rest.strip_prefix('[') {
            index
                .split_once(']')
                .filter(|(index, _)| index.starts_with('"') || index.bytes().all(|byte| byte.is_ascii_digit()))?
        } else {
            let end = rest.find(|next: char| !next.is_alphanumeric() && !"_-".contains(next)).unwrap_or(rest.len());
            rest.split_at_checked(end).filter(|(name, _)| !name.is_empty())?
        };
        steps.push((!step.is_empty()).then(|| step.trim_matches('"')));
        rest = after.trim_start_matches(['?', '.']);
    }
    Some(steps)
}

fn pick(filter: &str, document: Value, budget: &Budget) -> Option<Vec<Value>> {
    let mut values = vec![document];
    for stage in split(filter, '|') {
        let terms = split(stage, ',');
        // Each term, and each field of one, may copy all of its input.
        let copies = 1 + stage.matches(',').count();
        values.iter().all(|value| pay_for_copies(value, copies, budget)).then_some(())?;
        let each = values.iter().flat_map(|value| terms.iter().map(move |term| pick_term(term, value)));
        values = each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    }
    Some(values)
}

fn pay_for_copies(value: &Value, copies: usize, budget: &Budget) -> bool {
    let pay_for_text = |text: &str| budget.pay(Cost::CopiedByte, copies * text.len());
    budget.pay(Cost::Word, copies)
        && match value {
            Value::String(text) => pay_for_text(text),
            Value::Array(items) => items.iter().all(|item| pay_for_copies(item, copies, budget)),
            Value::Object(fields) => {
                fields.iter().all(|(name, field)| pay_for_text(name) && pay_for_copies(field, copies, budget))
            }
            _ => true,
        }
}

fn pick_term(term: &str, value: &Value) -> Option<Vec<Value>> {
    if let Some(fields) = inside(term, "{") {
        let field = |field: &str| {
            let (name, path) =
                field.split_once(':').map_or((field, format!(".{field}")), |(name, path)| (name, path.into()));
            let picked =
                follow(&steps(&path)?, value).filter(|picked| picked.len() == 1 && !name.contains('('))?.pop()?;
            Some((name.to_owned(), picked))
        };
        return Some(vec![Value::Object(split(fields, ',').into_iter().map(field).collect::<Option<_>>()?)]);
    }
    let Some(paths) = inside(term, "del(") else { return follow(&steps(term)?, value) };
    let mut rest = value.clone();
    for path in split(paths, ',') {
        let names = steps(path)?.into_iter().collect::<Option<Vec<_>>>()?;
        let (last, above) = names.split_last()?;
        above.iter().try_fold(&mut rest, |value, name| value.get_mut(name))?.as_object_mut()?.shift_remove(*last);
    }
    Some(vec![rest])
}

fn follow(steps: &[Option<&str>], value: &Value) -> Option<Vec<Value>> {
    let mut values = vec![value];
    for step in steps {
        let mut next = Vec::new();
        for value in values {
            match (step, value) {
                (None, Value::Array(items)) => next.extend(items),
                (None, Value::Object(fields)) => next.extend(fields.values()),
                (Some(index), Value::Array(items)) => next.extend(items.get(index.parse::<usize>().ok()?)),
                (Some(name), Value::Object(_) | Value::Null) => next.push(value.get(name).unwrap_or(&Value::Null)),
                // jq's complaint would quote the value.
                _ => return None,
            }
        }
        values = next;
    }
    Some(values.into_iter().cloned().collect())
}
