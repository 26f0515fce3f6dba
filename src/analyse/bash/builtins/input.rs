//! `read` and `mapfile`.

use super::Builtin;
use crate::analyse::state::{Exit, Key};
use crate::analyse::variables::BLANKS;
use crate::programs::{Arguments, Shell};
use crate::workspace::rehearsal;

pub fn mapfile(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("-d -n -O -s -u -C -c");
    fill_array(builtin, &arguments, &['\n'])
}

pub fn read(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("-d -n -N -p -t -u -i");
    if arguments.has("-a") {
        return fill_array(builtin, &arguments, &['\n', ' ']);
    }
    let descriptor = arguments.value("-u").and_then(|number| number.parse().ok());
    let line = builtin.walker.streams.read_line(descriptor.unwrap_or(0));
    let mut names: Vec<&str> = arguments.operands.iter().map(|name| &**name).collect();
    if names.is_empty() {
        names.push("REPLY");
    }
    let has_separators = builtin.walker.scope.get(&Key::Variable("IFS".into())).is_some();
    let splits_at_blanks = names.len() == 1 || (line.is_known() && !has_separators);
    let separators = builtin.walker.assigned("IFS").unwrap_or_else(|| BLANKS.into());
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

fn fill_array(builtin: &mut Builtin<'_, '_>, arguments: &Arguments, separators: &[char]) -> Exit {
    let input = builtin.walker.streams.input();
    let items = input.split(separators).filter(|item| !item.is_empty()).map(|item| input.with(item));
    builtin.assign(arguments.operands.first().map_or("MAPFILE", |name| name), items.collect());
    Exit::EITHER
}
