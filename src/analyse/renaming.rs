//! Shell state that makes a later word mean something else: aliases, name references and unread code.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::scripts;
use super::state::{Binding, Key};
use super::walker::Walker;
use crate::model::text::Text;
use crate::paths;
use crate::shell::{self, Span};

/// bash gives up on a chain of name references at this length.
const MAX_REFERENCES: usize = 8;

/// Runs what a command's name is an alias for. Whether this shell expands aliases is not known, so the caller goes on
/// to judge the name itself too.
pub fn run_alias(walker: &mut Walker<'_>, argv: &[Text], span: Span) {
    let Some((name, arguments)) = argv.split_first().filter(|_| walker.scope.has_renamings()) else { return };
    let key = Key::Alias(name.known.clone());
    let Binding::Values { values, .. } = walker.binding(key.clone()) else { return };
    let outer = walker.scope.get(&key).cloned();
    // An alias is not expanded inside itself.
    walker.scope.set(key.clone(), Binding::Untouched);
    let words: Vec<_> = values.into_iter().chain(arguments.iter().map(Text::quoted)).collect();
    let exit = walker.deeper(span, |walker| scripts::evaluate(walker, Text { span, ..Text::join(&words, " ") }));
    walker.settle(exit);
    walker.scope.restore(key, outer);
}

/// The variable that `name` refers to, which is itself unless it is a name reference. `None` if that is not known.
pub fn referent<'n>(walker: &mut Walker<'_>, name: &'n str) -> Option<Cow<'n, str>> {
    let mut name = Cow::Borrowed(name);
    if !walker.scope.has_renamings() {
        return Some(name);
    }
    for _ in 0..MAX_REFERENCES {
        let Binding::Values { values, .. } = walker.binding(Key::Reference(name.to_string())) else {
            return Some(name);
        };
        name = values.into_iter().next().filter(|other| shell::is_name(other))?.known.into();
    }
    None
}

/// After code that could not be read has run in this shell, a variable may hold anything. Of a dotenv file at `path`,
/// only the names are looked at.
pub fn forget_values(walker: &mut Walker<'_>, path: Option<&str>) {
    walker.scope.set(Key::UnreadCode, Binding::Holds);
    // In established code, what is unknown passes, so the last known value is the stricter reading.
    if walker.is_established() {
        return;
    }
    let mut names: Vec<_> =
        walker.scope.variable_names().filter(|name| shell::is_name(name)).map(str::to_owned).collect();
    if let Some(path) = path.filter(|path| !names.is_empty() && !paths::is_past_limit(path)) {
        let text = paths::read_text(path, &walker.trace.disk.budget).unwrap_or_default();
        let defined: BTreeSet<_> = text.lines().filter_map(name_defined_by).collect();
        names.retain(|name| defined.contains(name.as_str()));
    }
    for name in names {
        // The old value stays possible, and is judged too.
        walker.scope.widen(&Key::Variable(name), walker.levels.shells);
    }
}

fn name_defined_by(line: &str) -> Option<&str> {
    line.split_once('=')?.0.split_whitespace().last()
}
