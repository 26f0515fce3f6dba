//! Shell state that makes a later word mean something else: aliases, `hash -p`, name references and unread code.

use super::scope::{Binding, Key};
use super::walker::{Exit, Walker};
use crate::model::text::Text;
use crate::paths;
use crate::programs::{Arguments, Shell};
use crate::shell::{self, Span};

/// bash gives up on a chain of name references at this length.
const MAX_REFERENCES: usize = 8;

fn bind(walker: &mut Walker<'_>, key: Key, value: Text) {
    walker.scope.set(key, Binding::Values { values: vec![value], level: walker.level });
    walker.has_renamings = true;
}

/// `alias name=text`, `unalias name`, and `hash -p path name` or zsh's `hash name=path`.
pub fn rename(walker: &mut Walker<'_>, command: &str, words: &[Text]) -> Exit {
    let arguments = Arguments::of_builtin("-p", words);
    for word in &arguments.operands {
        match (word.split_once('='), arguments.value("-p")) {
            _ if command == "unalias" => walker.scope.set(Key::Alias(word.known.clone()), Binding::Untouched),
            (Some((name, text)), _) => bind(walker, Key::Alias(name.to_owned()), word.with(text)),
            (None, Some(path)) if command == "hash" => bind(walker, Key::Alias(word.known.clone()), path),
            _ => {}
        }
    }
    Exit::EITHER
}

/// Runs what a command's name is an alias for. Whether this shell expands aliases is not known, so the caller goes on
/// to judge the name itself too.
pub fn run_alias(walker: &mut Walker<'_>, argv: &[Text], span: Span) {
    let Some((name, arguments)) = argv.split_first().filter(|_| walker.has_renamings) else { return };
    let key = Key::Alias(name.known.clone());
    let Binding::Values { values, .. } = walker.binding(key.clone()) else { return };
    let outer = walker.scope.get(&key).cloned();
    // An alias is not expanded inside itself.
    walker.scope.set(key.clone(), Binding::Untouched);
    let words: Vec<_> = values.into_iter().chain(arguments.iter().map(Text::quoted)).collect();
    let exit = walker.deeper(span, |walker| walker.evaluate(Text { span, ..Text::join(&words, " ") }));
    walker.settle(exit);
    walker.scope.restore(key, outer);
}

/// `declare -n name=other`, after `name` has been assigned as any variable is.
pub fn make_reference(walker: &mut Walker<'_>, name: &str) {
    let other = walker.assigned(name).unwrap_or_else(Text::unknown);
    let key = Key::Reference(name.to_owned());
    let outer = walker.scope.get(&key).cloned();
    walker.locals.last_mut().into_iter().for_each(|locals| locals.push((key.clone(), outer.clone())));
    bind(walker, key, other);
}

/// The variable that `name` refers to, which is itself unless it is a name reference. `None` if that is not known.
pub fn referent(walker: &mut Walker<'_>, name: &str) -> Option<String> {
    let mut name = name.to_owned();
    for _ in 0..MAX_REFERENCES {
        match walker.binding(Key::Reference(name.clone())) {
            Binding::Values { values, .. } => {
                name = values.into_iter().next().filter(|other| shell::is_name(other))?.known
            }
            _ => return Some(name),
        }
    }
    None
}

/// `declare -l` and `declare -u` change the case of what is assigned.
pub fn change_case(walker: &mut Walker<'_>, name: &str, to_upper: bool) {
    if let Some(value) = walker.assigned(name) {
        walker.assign(name, vec![value.with(if to_upper { value.to_uppercase() } else { value.to_lowercase() })]);
    }
}

/// After code that could not be read has run in this shell, a variable may hold anything. Of a dotenv file at `path`,
/// only the names are looked at.
pub fn forget_values(walker: &mut Walker<'_>, path: Option<&str>) {
    walker.scope.set(Key::UnreadCode, Binding::Holds);
    // In established code, what is unknown passes, so the last known value is the stricter reading.
    if walker.trace.setting.established {
        return;
    }
    let mut names: Vec<_> =
        walker.scope.variable_names().filter(|name| shell::is_name(name)).map(str::to_owned).collect();
    if let Some(path) = path.filter(|_| !names.is_empty()) {
        let text = paths::read_text(path, &walker.trace.disk.budget).unwrap_or_default();
        let defined =
            |line: &str| line.split_once('=').and_then(|(start, _)| start.split_whitespace().last()).map(str::to_owned);
        let defined: std::collections::BTreeSet<_> = text.lines().filter_map(defined).collect();
        names.retain(|name| defined.contains(name));
    }
    for name in names {
        // The old value stays possible, and is judged too.
        walker.scope.widen(&Key::Variable(name), walker.level);
    }
}
