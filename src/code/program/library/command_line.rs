//! The libraries that read a program's arguments. Which branch of a script runs mostly hangs on them.

use std::rc::Rc;

use crate::code::Language::JavaScript;
use crate::code::Step;
use crate::code::program::builtins::records;
use crate::code::program::evaluate::{calls, members};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::heap::Nature;
use crate::code::program::passed::Passed;
use crate::code::program::tree::{Element, Expr, Leaving};
use crate::code::program::value::{Closure, Foreign, Shape, Value};
use crate::support::names::{lists, words_of};

/// What the program has declared of its arguments.
#[derive(Default)]
pub struct CommandLine {
    options: Vec<Declared>,
    /// The subcommands that the arguments name.
    chosen: Vec<String>,
    /// What argparse is to set besides: the key for the subcommand's name, and the defaults.
    command_key: Option<String>,
    defaults: Vec<(Rc<str>, Value)>,
    /// What runs when the library is given control.
    actions: Vec<Value>,
    /// typer runs its only command without that being named.
    unnamed: Vec<Value>,
}

#[derive(Clone)]
struct Declared {
    key: String,
    /// Empty for an operand.
    flags: Vec<String>,
    /// What it is if it is given, where it takes no value.
    switch: Option<Value>,
    default: Value,
    takes_many: bool,
    /// What its text is passed through.
    convert: Option<Value>,
}

/// The program's arguments, after `before` words for the interpreter and the script.
pub fn argv(run: &mut Evaluation<'_>, before: usize) -> Value {
    let execution = run.execution;
    // Node's inline code has no script among them.
    let script = execution.path.as_deref().or((run.language != JavaScript).then_some("-c"));
    let own = (before == 2).then_some("node").into_iter().chain(script.filter(|_| before > 0)).map(Value::text);
    let words = own.chain(arguments(run)).collect();
    run.heap.list(words)
}

fn arguments(run: &mut Evaluation<'_>) -> Vec<Value> {
    let execution = run.execution;
    let word = |(at, word): (usize, &String)| Value::text(word).tainted(&run.source(Step::Argument(at)));
    execution.arguments.iter().enumerate().map(word).collect()
}

/// Whether a subcommand is the one that runs. An argument that is not known may be any.
fn is_chosen(run: &mut Evaluation<'_>, name: &str) -> bool {
    let words = &run.execution.arguments;
    let is_chosen = words.iter().any(|word| word.replace('_', "-") == name.replace('_', "-"))
        || words.first().is_some_and(|word| word.starts_with('\0'));
    if is_chosen && !run.command_line.chosen.iter().any(|chosen| chosen == name) {
        run.command_line.chosen.push(name.to_owned());
    }
    is_chosen
}

fn key_of(run: &Evaluation<'_>, name: &str) -> String {
    let name = name.trim_matches(['-', '<', '>', '[', ']', '.']);
    if run.language != JavaScript {
        return name.replace('-', "_");
    }
    let mut words = name.trim_start_matches("no-").split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |key, word| {
        key + &word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default()
    })
}

pub fn call(run: &mut Evaluation<'_>, foreign: &Foreign, passed: &Passed) -> Option<Value> {
    let (root, name, first) = (foreign.root(), foreign.split().1, passed.at(0));
    if !lists("argparse optparse click typer fire commander cac minimist mri yargs util", root) {
        return None;
    }
    let mut result = foreign.followed_by(&["()"]);
    // A parser for a subcommand that does not run keeps a label, and what is declared on it does not count.
    let is_live = foreign.labels.is_empty();
    match (root, name) {
        ("util", "parseArgs") => {
            for (key, option) in records::entries(run, &passed.option(&run.heap, "options").unwrap_or_default()) {
                let option = Passed::of([option]);
                let short = option.option(&run.heap, "short").map(|short| format!("-{}", short.spelled()));
                let is_switch = option.option(&run.heap, "type").is_some_and(|kind| kind.as_known() == Some("boolean"));
                let flags = [format!("--{}", key.spelled())].into_iter().chain(short).collect();
                let default = option.option(&run.heap, "default").unwrap_or(Shape::Nothing.into());
                let switch = is_switch.then(|| Some(true).into());
                run.command_line.options.push(Declared {
                    key: key.spelled().to_string(),
                    flags,
                    switch,
                    default,
                    takes_many: false,
                    convert: None,
                });
            }
            let (values, operands) = parse(run);
            let operands = run.heap.list(operands);
            return Some(run.heap.record([("values", values), ("positionals", operands)]));
        }
        ("util", _) => return None,
        ("minimist" | "mri", _) => return Some(parse_undeclared(run, passed)),
        (_, "add_argument" | "add_option" | "option" | "argument" | "requiredOption") if is_live => {
            declare(run, root, name, passed)
        }
        (_, "add_subparsers") => {
            run.command_line.command_key = passed.option(&run.heap, "dest").map(|key| key.spelled().to_string())
        }
        (_, "set_defaults") if is_live => run.command_line.defaults.extend(passed.named.iter().cloned()),
        ("click" | "typer", "command" | "group") => {
            result.labels.extend(passed.get(&run.heap, 0, "name").as_ref().map(Value::spelled))
        }
        (_, "add_parser" | "command") => {
            let usage = first.spelled();
            let mut words = usage.split(' ');
            let name = words.next().unwrap_or_default();
            if !matches!(name, "$0" | "*") && !is_chosen(run, name) {
                result.labels = if root == "yargs" { Vec::new() } else { vec![name.into()] };
                return Some(result.into());
            }
            result.labels.clear();
            words.for_each(|operand| declare(run, root, "argument", &Passed::of([Value::text(operand)])));
            run.command_line.actions.extend(passed.positional.last().filter(|last| last.is_function()).cloned());
        }
        (_, "action") if is_live => run.command_line.actions.push(first),
        (_, "parse_args" | "parse" | "parseAsync" | "Typer()")
            if run.execution.arguments.iter().any(|word| word == "--help") =>
        {
            run.course.leave(Leaving::Throw);
        }
        (_, "parse_args" | "opts") => return Some(parse(run).0),
        (_, "parse_known_args") => {
            let both = vec![parse(run).0, Value::default()];
            return Some(run.heap.list(both));
        }
        ("typer", "run") | ("fire", "Fire") => return Some(fire(run, &first)),
        ("commander" | "cac" | "yargs", "parse" | "parseAsync" | "parseSync") | ("typer", "Typer()") => {
            run_actions(run)
        }
        _ => {}
    }
    Some(result.into())
}

fn declare(run: &mut Evaluation<'_>, root: &str, method: &str, passed: &Passed) {
    let is_python = run.language != JavaScript;
    let spelled = passed
        .positional
        .iter()
        .take(if is_python { usize::MAX } else { 1 })
        .filter_map(Value::as_known)
        .collect::<Vec<_>>()
        .join(" ");
    let names: Vec<_> = spelled.split([' ', ',', '/', '|']).filter(|name| !name.is_empty()).collect();
    let mut flags: Vec<_> = names.iter().filter(|name| name.starts_with('-')).map(|flag| (*flag).to_owned()).collect();
    if root == "yargs" {
        flags.push(format!("--{spelled}"));
    }
    let option = |name| passed.option(&run.heap, name);
    // click takes a plain name among an option's flags for its key.
    let own = names.iter().find(|name| is_python && !name.starts_with('-'));
    let named = own
        .copied()
        .or(flags.iter().map(String::as_str).find(|flag| flag.starts_with("--")))
        .or(names.first().copied());
    let key = option("dest").map_or_else(|| key_of(run, named.unwrap_or_default()), |key| key.spelled().to_string());
    let action =
        option("action").map(|action| action.as_foreign().map_or_else(|| action.spelled(), |_| "store_true".into()));
    let (switch, default) = match action.as_deref() {
        Some("store_false") => (Some(Some(false).into()), Some(true).into()),
        Some("store_const") => (option("const"), Shape::Nothing.into()),
        Some("store_true" | "count") => (Some(Some(true).into()), Some(false).into()),
        _ if option("is_flag").is_some() || spelled.contains('/') => (Some(Some(true).into()), Some(false).into()),
        _ if !is_python && method != "argument" && !spelled.contains(['<', '[']) => {
            let is_negative = spelled.contains("--no-");
            (Some(Some(!is_negative).into()), Some(is_negative).into())
        }
        _ => (None, Value::from(Shape::Nothing)),
    };
    let default =
        option("default").or_else(|| passed.positional.get(2).filter(|_| !is_python).cloned()).unwrap_or(default);
    let is_many = |count: Value| count.as_known() != Some("?") && count.as_number() != Some(1);
    let takes_many =
        option("nargs multiple").is_some_and(is_many) || action.as_deref() == Some("append") || spelled.contains("...");
    let convert = option("type").filter(|convert| convert.is_function() || super::is_function(run, convert));
    run.command_line.options.push(Declared { key, flags, switch, default, takes_many, convert });
}

/// The declared values as a record, and the operands that are left.
fn parse(run: &mut Evaluation<'_>) -> (Value, Vec<Value>) {
    let options = run.command_line.options.clone();
    let (mut given, mut operands) = (vec![Vec::new(); options.len()], Vec::new());
    let mut words = arguments(run).into_iter().peekable();
    run.spend(options.len() * (1 + words.len()));
    let is_flag = |word: &Value| word.spelled().starts_with('-');
    while let Some(word) = words.next() {
        let text = word.spelled();
        let (flag, attached) =
            text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(Value::text(value))));
        match options.iter().zip(&mut given).find(|(option, _)| option.flags.iter().any(|own| own == flag)) {
            Some((Declared { switch: Some(on), .. }, values)) => values.push(on.clone()),
            Some((option, values)) => {
                values.extend(attached.or_else(|| words.next()));
                values.extend(std::iter::from_fn(|| words.next_if(|word| option.takes_many && !is_flag(word))));
            }
            None if is_flag(&word)
                || run.command_line.chosen.iter().any(|chosen| key_of(run, chosen) == key_of(run, &text)) => {}
            None => operands.push(word),
        }
    }
    let mut fields = run.command_line.defaults.clone();
    let command = run.command_line.chosen.first().map_or(Shape::Nothing.into(), |name| Value::text(name));
    fields.extend(run.command_line.command_key.iter().map(|key| (key.as_str().into(), command.clone())));
    for (option, mut values) in options.into_iter().zip(given) {
        if option.flags.is_empty() {
            values.extend(operands.drain(..if option.takes_many { operands.len() } else { operands.len().min(1) }));
        }
        let is_preset = values.is_empty() && fields.iter().any(|(key, _)| **key == option.key);
        let mut convert = |value: Value| match &option.convert {
            Some(convert) if value.as_text().is_some() => calls::nested(run, convert, Passed::of([value])),
            _ => value,
        };
        let value = match values.last().cloned() {
            _ if is_preset => continue,
            None => convert(option.default),
            Some(last) if !option.takes_many => convert(last),
            Some(_) => {
                let values = values.into_iter().map(convert).collect();
                run.heap.list(values)
            }
        };
        fields.push((option.key.into(), value));
    }
    (run.heap.record(fields.iter().map(|(key, value)| (&**key, value.clone()))), operands)
}

/// minimist declares nothing: a flag takes the next word unless that is one too.
fn parse_undeclared(run: &mut Evaluation<'_>, passed: &Passed) -> Value {
    let defaults = passed.without_first().option(&run.heap, "default");
    let parsed = records::merged(run, defaults.as_slice());
    let (mut words, mut operands) = (arguments(run).into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let text = word.spelled();
        let Some(flag) = text.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
            operands.push(word);
            continue;
        };
        let (name, attached) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(Value::text(value))));
        let value =
            attached.or_else(|| words.next_if(|word| !word.spelled().starts_with('-'))).unwrap_or(Some(true).into());
        records::call(run, &parsed, "set", &Passed::of([Value::text(name), value]));
    }
    let operands = run.heap.list(operands);
    records::call(run, &parsed, "set", &Passed::of([Value::text("_"), operands]));
    parsed
}

/// click's and typer's decorators.
pub fn decorate(run: &mut Evaluation<'_>, decorator: &Foreign, function: Value) -> Value {
    let Shape::Function(closure) = &function.shape else { return function };
    let kind = decorator.links().next_back().unwrap_or_default();
    if !matches!(decorator.root(), "click" | "typer") || !matches!(kind, "command" | "group" | "callback") {
        return function;
    }
    let command = Value::from(Shape::Function(Rc::new(Closure { is_command: true, ..(**closure).clone() })));
    let name = decorator.labels.last().or(closure.routine.name.as_ref()).cloned().unwrap_or_default();
    match (decorator.root(), kind) {
        (_, "group") => {
            run.command_line.actions.push(command);
            // Calling the group runs it and its chosen command, as calling typer's application does.
            return Value::foreign("typer.Typer()");
        }
        ("click", _) if decorator.links().count() == 2 && !is_chosen(run, &name) => return command,
        (_, "callback") => run.command_line.actions.push(command),
        _ if is_chosen(run, &words_of(&name).join("-")) => run.command_line.actions.push(command),
        _ => run.command_line.unnamed.push(command),
    }
    function
}

fn run_actions(run: &mut Evaluation<'_>) {
    let mut actions = std::mem::take(&mut run.command_line.actions);
    if actions.is_empty() && run.command_line.unnamed.len() == 1 {
        actions = std::mem::take(&mut run.command_line.unnamed);
    }
    for action in actions {
        let (values, _) = parse(run);
        let operands = run
            .command_line
            .options
            .clone()
            .into_iter()
            .filter(|option| option.flags.is_empty() && run.language == JavaScript);
        let operands: Vec<_> = operands.collect();
        let given: Vec<_> = operands.iter().map(|operand| members::member(run, &values, &operand.key)).collect();
        let passed =
            if run.language == JavaScript { Passed::of(given.into_iter().chain([values])) } else { Passed::default() };
        calls::nested(run, &action, passed);
    }
}

/// Runs a function, or the method of a class or the entry of a dictionary that the first argument names.
fn fire(run: &mut Evaluation<'_>, component: &Value) -> Value {
    let mut function = component.clone();
    if let (Shape::Object(_), Some(name)) = (&component.shape, run.execution.arguments.first()) {
        let is_class = matches!(component.shape, Shape::Object(id) if run.heap.fields(id).nature == Nature::Class);
        let owner = if is_class { calls::nested(run, component, Passed::default()) } else { component.clone() };
        is_chosen(run, name);
        function = members::member(run, &owner, &name.replace('-', "_"));
    }
    let Shape::Function(closure) = &function.shape else { return Value::default() };
    run_function(run, closure, Passed::default())
}

/// Calls a function with each parameter taken from the option of its name, or else from the operands.
pub fn run_function(run: &mut Evaluation<'_>, closure: &Closure, mut passed: Passed) -> Value {
    if run.execution.arguments.iter().any(|word| word == "--help") {
        return Value::default();
    }
    let parameters = closure.routine.parameters.iter().skip(usize::from(closure.receiver.is_some()));
    for parameter in parameters {
        let Element::Plain(target) = parameter else { continue };
        let Some(key) = calls::parameter_name(target)
            .filter(|key| !run.command_line.options.iter().any(|option| option.key == ***key))
        else {
            continue;
        };
        let (is_switch, is_operand) = match target {
            Expr::Defaulted(_, default) => match &**default {
                Expr::Call(maker, given) => (
                    matches!(given.first(), Some(Element::Plain(Expr::Bool(_)))),
                    matches!(&**maker, Expr::Member(_, name) if &**name == "Argument"),
                ),
                default => (matches!(default, Expr::Bool(_)), false),
            },
            _ => (false, &**key != "ctx"),
        };
        let flags = Vec::from_iter((!is_operand).then(|| format!("--{}", key.replace('_', "-"))));
        let switch = is_switch.then(|| Some(true).into());
        run.command_line.options.push(Declared {
            key: key.to_string(),
            flags,
            switch,
            default: Shape::Absent.into(),
            takes_many: false,
            convert: None,
        });
    }
    let (values, _) = parse(run);
    passed.named.extend(records::entries(run, &values).into_iter().map(|(key, value)| (key.spelled(), value)));
    passed.others = Some(Value::default());
    calls::enter(run, closure, passed)
}
