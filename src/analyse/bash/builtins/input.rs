//! `read` and `mapfile`.

use super::Builtin;
use crate::analyse::state::{Exit, Key};
use crate::analyse::variables::BLANKS;
use crate::programs::{Arguments, Shell};
use crate::workspace::rehearsal;

pub fn mapfile(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("-d -n -O -s -u -C -c");
    let end = delimiter(&arguments).unwrap_or('\n');
    fill_array(builtin, &arguments, |input| input.split(end).filter(|item| !item.is_empty()).collect())
}

pub fn read(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("-d -n -N -p -t -u -i");
    let separators = builtin.walker.assigned("IFS").unwrap_or_else(|| BLANKS.into());
    if arguments.has("-a") {
        return fill_array(builtin, &arguments, |input| fields(input, &separators));
    }
    let line = builtin.walker.streams.read_until(descriptor(&arguments), delimiter(&arguments));
    let mut names: Vec<&str> = arguments.operands.iter().map(|name| &**name).collect();
    if names.is_empty() {
        names.push("REPLY");
    }
    let has_separators = builtin.walker.scope.get(&Key::Variable("IFS".into())).is_some();
    let splits_at_blanks = names.len() == 1 || (line.is_known() && !has_separators);
    let mut pieces = line.trim().splitn(names.len(), [' ', '\t']);
    for (index, name) in names.iter().enumerate() {
        let value = if splits_at_blanks {
            line.with(pieces.next().unwrap_or_default())
        } else {
            rehearsal::field(&builtin.walker.trace, &line, &separators, index, names.len())
        };
        builtin.set(name, value);
    }
    Exit::EITHER
}

fn descriptor(arguments: &Arguments) -> u32 {
    arguments.value("-u").and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// What `-d` ends an item with; `None` for a NUL.
fn delimiter(arguments: &Arguments) -> Option<char> {
    arguments.value("-d").map_or(Some('\n'), |delimiter| delimiter.chars().next().filter(|_| delimiter.is_known()))
}

/// A run of blanks is one separator, while `a,,b` has an empty field.
fn fields<'t>(input: &'t str, separators: &str) -> Vec<&'t str> {
    let keeps_empty = !separators.contains(char::is_whitespace);
    let all = input.lines().flat_map(|line| line.split(|next| separators.contains(next)));
    all.filter(|field| keeps_empty || !field.is_empty()).collect()
}

fn fill_array(builtin: &mut Builtin<'_, '_>, arguments: &Arguments, split: impl Fn(&str) -> Vec<&str>) -> Exit {
    let input = builtin.walker.streams.input_from(descriptor(arguments)).unwrap_or_default();
    let items = split(&input).into_iter().map(|item| input.with(item)).collect();
    builtin.assign(arguments.operands.first().map_or("MAPFILE", |name| name), items);
    Exit::EITHER
}
