//! Builtins that give a name a meaning or take it away: `declare` and its kin, `unset` and `alias`.

use super::Builtin;
use crate::analyse::state::{Binding, Exit, Key};
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::programs::Shell;

/// The assignments among the arguments have been made, and are left as `NAME=`.
pub fn declare(builtin: &mut Builtin<'_, '_>) -> Exit {
    let (arguments, command) = (builtin.parse(""), builtin.name);
    if arguments.operands.is_empty() && command != "local" && !arguments.has("-f -F") {
        builtin.print_environment();
    }
    let walker = &mut *builtin.walker;
    for word in &arguments.operands {
        let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value)));
        match value {
            Some("") => {}
            Some(value) => variables::set(walker, name, word.with(value)),
            None if arguments.has("-p") => {
                let values = variables::lookup(walker, name, word.span).values;
                walker.print(Text::join(&values, " "));
            }
            None if command == "local" => variables::assign_locally(walker, name, Vec::new()),
            None => {}
        }
        if command != "export" && arguments.has("-n") {
            make_reference(walker, name);
        }
        if arguments.has("-l -u")
            && let Some(value) = walker.assigned(name)
        {
            let changed = if arguments.has("-u") { value.to_uppercase() } else { value.to_lowercase() };
            variables::set(walker, name, value.with(changed));
        }
        if command == "export" || arguments.has("-x") {
            walker.scope.export(name);
        }
    }
    Exit::SUCCESS
}

/// `declare -n name=other`, after `name` has been assigned as any variable is.
fn make_reference(walker: &mut Walker<'_>, name: &str) {
    let other = walker.assigned(name).unwrap_or_else(Text::unknown);
    let key = Key::Reference(name.to_owned());
    walker.scope.hide(key.clone());
    walker.scope.rename(key, other, walker.levels.shells);
}

/// Without an option, a function goes only if no variable has its name.
pub fn unset(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("");
    for name in &arguments.operands {
        let is_variable = arguments.has("-v") || builtin.walker.assigned(name).is_some();
        if arguments.has("-n") {
            builtin.walker.scope.set(Key::Reference(name.known.clone()), Binding::Untouched);
        }
        if arguments.has("-f") || !is_variable {
            builtin.walker.scope.set(Key::Function(name.known.clone()), Binding::Untouched);
        }
        if !arguments.has("-f") {
            builtin.assign(name, Vec::new());
        }
    }
    Exit::SUCCESS
}

/// `alias name=text`, `unalias name`, and `hash -p path name` or zsh's `hash name=path`.
pub fn alias(builtin: &mut Builtin<'_, '_>) -> Exit {
    let arguments = builtin.parse("-p");
    let (scope, level) = (&mut builtin.walker.scope, builtin.walker.levels.shells);
    for word in &arguments.operands {
        match (builtin.name, word.split_once('='), arguments.value("-p")) {
            ("unalias", ..) => scope.set(Key::Alias(word.known.clone()), Binding::Untouched),
            (_, Some((name, text)), _) => scope.rename(Key::Alias(name.to_owned()), word.with(text), level),
            ("hash", None, Some(path)) => scope.rename(Key::Alias(word.known.clone()), path, level),
            _ => {}
        }
    }
    Exit::EITHER
}
