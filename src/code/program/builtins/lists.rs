//! Lists, tuples and sets, and what else can be looped over.

use std::ops::Range;

use super::{comparisons, texts};
use crate::code::program::evaluate::branches::narrowed;
use crate::code::program::evaluate::operators::{facts, truth};
use crate::code::program::evaluate::{calls, loops};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::heap::{ListId, ListItems};
use crate::code::program::passed::Passed;
use crate::code::program::value::{Shape, Value};
use crate::support::names::lists;

/// The methods that give each item to a function.
pub const WITH_CALLBACK: &str = "forEach each each_pair each_line each_with_index with_index find_each map collect flatMap \
                                 flat_map filter select reject find findLast some every reduce";

pub fn length(run: &Evaluation<'_>, value: &Value) -> Value {
    match &value.shape {
        Shape::List(id) => {
            let items = run.heap.items(*id);
            let count = if is_certain(items) { Value::count(items.values.len()) } else { Value::default() };
            count.tainted(&items.values.last().unwrap_or(value).taint.influence())
        }
        _ => value
            .as_known()
            .map_or_else(Value::default, |text| Value::count(text.chars().count()))
            .tainted(&value.taint.influence()),
    }
}

/// Whether each item is at a known place.
fn is_certain(items: &ListItems) -> bool {
    items.is_exact && !items.values.iter().any(Value::may_be_absent)
}

fn place(length: usize, index: i64) -> Option<usize> {
    usize::try_from(index).ok().or_else(|| length.checked_sub(usize::try_from(index.unsigned_abs()).ok()?))
}

/// The part of `length` items that a slice with these arguments takes.
pub fn bounds(length: usize, passed: &Passed) -> Option<Range<usize>> {
    let bound = |position: usize, default: usize| match passed.positional.get(position) {
        Some(bound) if !bound.is_missing() => Some(place(length, bound.as_number()?).unwrap_or(0).min(length)),
        _ => Some(default),
    };
    let (start, end) = (bound(0, 0)?, bound(1, length)?);
    passed.positional.get(2).is_none_or(Value::is_missing).then_some(start..end.max(start))
}

pub fn get(run: &mut Evaluation<'_>, id: ListId, index: &Value) -> Value {
    let items = run.heap.items(id);
    let (count, at) = (items.values.len(), index.as_number().filter(|_| is_certain(items)));
    let item = match at {
        Some(at) => place(count, at).and_then(|at| items.values.get(at)).cloned().unwrap_or(Shape::Nothing.into()),
        None => Value::any_of(items.values.iter().map(Value::present)),
    };
    run.spend(if at.is_some() { count / 64 } else { count * 4 });
    item
}

pub fn put(run: &mut Evaluation<'_>, id: ListId, index: &Value, value: Value) {
    let owns = run.heap.owns(id);
    let items = run.heap.items_mut(id);
    let at = index.as_number().and_then(|at| place(items.values.len(), at));
    match at.and_then(|at| items.values.get_mut(at)) {
        Some(item) if owns => *item = value,
        Some(item) => *item = Value::any_of([item.clone(), value]),
        None => {
            items.values.push(value);
            items.is_exact = false;
        }
    }
}

/// Gives a list other items. A branch that may not be taken can only add to what the list may hold.
pub fn replace(run: &mut Evaluation<'_>, id: ListId, new: ListItems) {
    let owns = run.heap.owns(id);
    let items = run.heap.items_mut(id);
    if owns {
        *items = new;
    } else {
        let is_new = |value: &Value| {
            value.as_known().is_none_or(|text| !items.values.iter().take(256).any(|old| old.as_known() == Some(text)))
        };
        let added: Vec<_> = new.values.into_iter().filter(is_new).collect();
        items.values.extend(added);
        items.is_exact = false;
    }
}

pub fn call(run: &mut Evaluation<'_>, list: &Value, name: &str, passed: &Passed) -> Option<Value> {
    if let Shape::List(id) = list.shape
        && let Some(result) = change(run, id, name, passed)
    {
        return Some(result);
    }
    if lists(WITH_CALLBACK, name) && !passed.is_empty() {
        return Some(iterate(run, list, name, passed));
    }
    let first = passed.at(0);
    let mut items = match (name, &list.shape) {
        ("join", _) => return Some(texts::join(run, list, passed.positional.first().unwrap_or(&Value::text(",")))),
        ("includes" | "has", _) => return Some(comparisons::contains(run, list, &first)),
        ("at" | "group", Shape::List(id)) => {
            return Some(get(run, *id, passed.positional.first().unwrap_or(&Value::count(0))));
        }
        _ => loops::items(run, list),
    };
    match name {
        "copy" | "values" | "to_a" | "dup" | "toArray" | "uniq" | "compact" => {}
        "sort" | "toSorted" | "sort_by" | "reverse" | "toReversed" => {
            items.is_exact &= items.values.len() < 2;
            if let (Shape::List(id), "sort" | "reverse") = (&list.shape, name) {
                run.heap.items_mut(*id).is_exact = items.is_exact;
            }
        }
        "slice" | "groups" | "drop" => {
            let wanted = if name == "groups" { &Passed::of([Value::count(1)]) } else { passed };
            match bounds(items.values.len(), wanted).filter(|_| is_certain(&items)) {
                Some(range) => items.values = items.values.drain(range).collect(),
                None => items.is_exact = false,
            }
        }
        "flat" | "flatten" => items = flattened(run, items),
        "concat" | "union" => {
            let more = flattened(run, ListItems { values: passed.positional.clone(), is_exact: true });
            items.values.extend(more.values);
            items.is_exact &= more.is_exact;
        }
        "entries" | "items" => {
            let is_certain = is_certain(&items);
            let pair = |(at, item): (usize, Value)| {
                let pair =
                    run.heap.list(vec![if is_certain { Value::count(at) } else { Value::default() }, item.present()]);
                if item.may_be_absent() { pair.optional() } else { pair }
            };
            items.values = items.values.into_iter().enumerate().map(pair).collect();
        }
        "indexOf" | "index" => {
            let is_plain = is_certain(&items) && items.values.iter().all(|item| item.as_known().is_some());
            let at = first
                .as_known()
                .filter(|_| is_plain)
                .map(|text| items.values.iter().position(|item| item.as_known() == Some(text)));
            return Some(at.map_or_else(Value::default, |at| at.map_or(Shape::Number(-1).into(), Value::count)));
        }
        "first" | "last" => return Some(Value::any_of(items.values).present()),
        "size" | "length" | "count" => return Some(Value::default()),
        _ => return None,
    }
    Some(Shape::List(run.heap.add_list(items)).into())
}

pub fn flattened(run: &mut Evaluation<'_>, outer: ListItems) -> ListItems {
    let mut flat = ListItems { values: Vec::new(), is_exact: outer.is_exact };
    for item in outer.values {
        if item.usable().any(|one| matches!(one.shape, Shape::List(_))) {
            let inner = loops::items(run, &item);
            flat.is_exact &= inner.is_exact && !item.may_be_absent();
            flat.values.extend(inner.values);
        } else {
            flat.values.push(item);
        }
    }
    flat
}

/// The methods that change a list in place.
fn change(run: &mut Evaluation<'_>, id: ListId, name: &str, passed: &Passed) -> Option<Value> {
    let first = passed.at(0);
    match name {
        "append" | "push" | "add" | "put" | "appendleft" => {
            passed.positional.iter().for_each(|item| run.heap.push(id, item.clone()));
            run.heap.items_mut(id).is_exact &= passed.others.is_none();
        }
        "extend" | "update" => {
            let ListItems { values, is_exact } = loops::items(run, &first);
            values.into_iter().for_each(|item| run.heap.push(id, item));
            run.heap.items_mut(id).is_exact &= is_exact;
        }
        "insert" | "unshift" => {
            let added = if name == "insert" { passed.without_first().positional } else { passed.positional.clone() };
            let (owns, count) = (run.heap.owns(id), run.heap.items(id).values.len());
            let at =
                first.as_number().filter(|_| name == "insert").and_then(|at| place(count, at)).unwrap_or(0).min(count);
            run.spend(count / 16);
            run.heap
                .items_mut(id)
                .values
                .splice(at..at, added.into_iter().map(|item| if owns { item } else { item.optional() }));
        }
        "pop" | "shift" | "popleft" => {
            let index = if name == "pop" { first.as_number().unwrap_or(-1) } else { 0 };
            let (item, owns) = (get(run, id, &Shape::Number(index).into()), run.heap.owns(id));
            let items = run.heap.items_mut(id);
            match place(items.values.len(), index).filter(|at| *at < items.values.len()) {
                Some(at) if owns && is_certain(items) => _ = items.values.remove(at),
                _ => items.is_exact = false,
            }
            return Some(item);
        }
        // In a branch that may not be taken, every item may still be there.
        "remove" | "discard" | "delete" | "clear" if !run.heap.owns(id) => run.heap.items_mut(id).is_exact = false,
        "remove" | "discard" | "delete" | "clear" => {
            let mut items = loops::items(run, &Shape::List(id).into());
            items
                .values
                .retain(|item| name != "clear" && item.as_known().is_none_or(|text| Some(text) != first.as_known()));
            items.is_exact &= name == "clear" || first.as_known().is_some();
            replace(run, id, items);
        }
        "splice" => {
            let items = run.heap.items_mut(id);
            items.values.extend(passed.positional.iter().skip(2).cloned());
            items.is_exact = false;
            return Some(Shape::List(id).into());
        }
        _ => return None,
    }
    Some(Value::default())
}

fn iterate(run: &mut Evaluation<'_>, list: &Value, name: &str, passed: &Passed) -> Value {
    let callback = passed.callback().cloned().unwrap_or_else(|| passed.at(0));
    let results = run.heap.add_list(ListItems { values: Vec::new(), is_exact: true });
    let (mut total, keeps) = (passed.at(1), !matches!(name, "reject" | "every"));
    loops::each(run, list, &mut |run, item| {
        let given = if name == "reduce" { vec![total.clone(), item.clone()] } else { vec![item.clone()] };
        // Python's `filter(None, …)` tests the items themselves.
        let result = if callback.is_missing() {
            item.clone()
        } else {
            calls::nested(run, &callback, with_index(&callback, given))
        };
        match name {
            "reduce" => total = Value::any_of([total.clone(), result]),
            "map" | "collect" | "flatMap" | "flat_map" => run.heap.push(results, result),
            "filter" | "select" | "reject" | "find" | "findLast" | "some" | "every" => match truth(run, &result) {
                Some(holds) if holds == keeps => run.heap.push(results, item),
                Some(_) => {}
                None => {
                    let item = facts(&result, keeps).iter().fold(item, |item, fact| match item.shape {
                        Shape::List(pair) => {
                            let parts =
                                run.heap.items(pair).values.iter().map(|part| narrowed(run, part, fact)).collect();
                            run.heap.list(parts)
                        }
                        _ => narrowed(run, &item, fact),
                    });
                    run.heap.push(results, item.optional());
                }
            },
            _ => {}
        }
    });
    let found = Value::from(Shape::List(results));
    let ListItems { values, .. } = run.heap.items(results).clone();
    let has_any = (values.is_empty() || !values.iter().all(Value::may_be_absent)).then_some(!values.is_empty());
    match name {
        "reduce" => total,
        "some" | "every" => has_any.map(|has_any| has_any == keeps).into(),
        "find" | "findLast" => {
            let none = (has_any != Some(true)).then(|| Shape::Nothing.into());
            Value::any_of(values.iter().map(Value::present).chain(none))
        }
        "flatMap" | "flat_map" => call(run, &found, "flat", passed).unwrap_or_default(),
        _ => found,
    }
}

/// A function of the program's own may also take the item's index, which is not followed.
fn with_index(callback: &Value, given: Vec<Value>) -> Passed {
    Passed { others: matches!(callback.shape, Shape::Function(_)).then(Value::default), ..Passed::of(given) }
}
