//! make's functions, such as `$(patsubst …)`.

use super::macros::{Macros, Source};
use crate::model::effect::Target;
use crate::model::text::Text;
use crate::paths::{self, Location, Pattern};
use crate::programs::tasks::project::Project;
use crate::support::budget::Cost;
use crate::support::names::lists;

/// The functions on text, by the number of their arguments. The last argument takes any further commas.
const ON_TEXT: [(usize, &str); 3] = [
    (1, "strip sort words firstword lastword dir notdir suffix basename"),
    (2, "findstring filter filter-out word addsuffix addprefix join"),
    (3, "subst patsubst wordlist"),
];

/// The result of `$(name arguments)`; `None` if there is no such function.
pub fn apply(macros: &mut Macros<'_, '_, '_, '_>, name: &str, arguments: &str) -> Option<Text> {
    if let Some(&(count, _)) = ON_TEXT.iter().find(|(_, names)| lists(names, name)) {
        let values: Vec<_> = split(arguments, count).into_iter().map(|argument| macros.expand(argument)).collect();
        // At worst the other arguments are put into each word of the last, or each match in it.
        let (last, others) = values.split_last()?;
        let places = if name == "subst" {
            last.matches(others.first().map_or("", |from| from)).count()
        } else {
            last.split_whitespace().count()
        };
        let work = last.len() + places.saturating_mul(others.iter().map(|other| other.len()).sum());
        let result = macros.project.pay(Cost::CopiedByte, work).then(|| on_text(name, &values)).flatten();
        return Some(Text::join(&values, "").with(result.unwrap_or_else(|| paths::UNKNOWN.into())));
    }
    Some(match name {
        "if" | "or" | "and" => choose(macros, name, arguments),
        "foreach" => for_each(macros, arguments),
        "call" => call(macros, arguments),
        "shell" => shell(macros, arguments),
        "wildcard" | "abspath" | "realpath" => {
            let (words, project) = (macros.expand(arguments), &macros.project);
            let on_disk = |word: &str| match name {
                "wildcard" => matches(project, word),
                _ => vec![paths::Platform::HOST.fold(&project.start, word)],
            };
            words.with(words.split_whitespace().flat_map(on_disk).collect::<Vec<_>>().join(" "))
        }
        "value" | "origin" => {
            let variable = macros.expand(arguments);
            match (name, macros.get(variable.trim())) {
                ("value", defined) => defined.map(|defined| (*defined.value).clone()).unwrap_or_default(),
                (_, defined) => origin(defined.map(|defined| defined.source)).into(),
            }
        }
        "eval" | "info" | "warning" | "error" => {
            let text = macros.expand(arguments);
            match name {
                "eval" => macros.evaluate_later(text),
                "error" => macros.distrust_unset(),
                _ => macros.project.call.shell.print_error(text),
            }
            Text::default()
        }
        "file" => file(macros, arguments),
        "flavor" | "guile" | "intcmp" | "let" => macros.expand(arguments).scrambled(),
        _ => return None,
    })
}

/// At most `most` arguments, cut at the commas that are in no brackets.
fn split(arguments: &str, most: usize) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_cut = |next| {
        depth = (depth + usize::from(matches!(next, '(' | '{'))).saturating_sub(usize::from(matches!(next, ')' | '}')));
        next == ',' && depth == 0
    };
    arguments.splitn(most, is_cut).collect()
}

/// `None` where the result depends on text that is not known.
fn on_text(name: &str, values: &[Text]) -> Option<String> {
    let text = values.last()?;
    let first = values.first().map_or("", |value| value);
    let second = values.get(1).map_or("", |value| value);
    let words = || text.split_whitespace();
    let each = |change: &dyn Fn(&str) -> Option<String>| words().filter_map(change).collect::<Vec<_>>().join(" ");
    let is_listed = |word: &str| first.split_whitespace().any(|pattern| stem_of(pattern, word).is_some());
    let number = |text: &str| text.trim().parse::<usize>().ok();
    if lists("findstring filter filter-out words", name) && !values.iter().all(Text::is_known) {
        // What is not known may be kept, and the known words beside it still count.
        let kept = |word: &str| word.contains(paths::HOLE) || is_listed(word) == (name == "filter");
        return (name.starts_with("filter") && !first.contains(paths::HOLE))
            .then(|| each(&|word| kept(word).then(|| word.into())));
    }
    Some(match name {
        "strip" => each(&|word| Some(word.into())),
        "sort" => Vec::from_iter(words().collect::<std::collections::BTreeSet<_>>()).join(" "),
        "words" => words().count().to_string(),
        "firstword" => words().next().unwrap_or_default().into(),
        "lastword" => words().next_back().unwrap_or_default().into(),
        "word" => words().nth(number(first)?.checked_sub(1)?).unwrap_or_default().into(),
        "wordlist" => words().take(number(second)?).skip(number(first)?.checked_sub(1)?).collect::<Vec<_>>().join(" "),
        "dir" if !text.is_unknown() => {
            each(&|word| Some(word.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned() + "/"))
        }
        "notdir" => each(&|word| word.rsplit('/').next().map(str::to_owned)),
        "suffix" => each(&|word| Some(format!(".{}", paths::file_name(word).rsplit_once('.')?.1))),
        "basename" => each(&|word| {
            Some(word.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(word, |(stem, _)| stem).into())
        }),
        "addsuffix" => each(&|word| Some([word, first].concat())),
        "addprefix" => each(&|word| Some([first, word].concat())),
        "join" => {
            let mut ends = words();
            let mut joined: Vec<_> =
                first.split_whitespace().map(|word| [word, ends.next().unwrap_or_default()].concat()).collect();
            joined.extend(ends.map(str::to_owned));
            joined.join(" ")
        }
        "findstring" => if text.contains(first) { first } else { "" }.into(),
        "filter" | "filter-out" => each(&|word| (is_listed(word) == (name == "filter")).then(|| word.into())),
        "subst" if first.is_empty() => [text, second].concat(),
        "subst" => text.replace(first, second),
        "patsubst" => substitute_pattern(first.trim(), second.trim(), text).known,
        _ => return None,
    })
}

/// What the `%` of `pattern` stands for in `word`, if that fits.
pub fn stem_of<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

pub fn substitute_pattern(pattern: &str, replacement: &str, text: &Text) -> Text {
    let replace = |word: &str| match stem_of(pattern, word) {
        Some(stem) => replacement.replacen('%', stem, 1),
        None => word.to_owned(),
    };
    text.with(text.split_whitespace().map(replace).collect::<Vec<_>>().join(" "))
}

/// The files that a name or a glob stands for.
pub fn matches(project: &Project<'_, '_, '_>, pattern: &str) -> Vec<String> {
    if pattern.contains(paths::HOLE) {
        return vec![pattern.to_owned()];
    }
    if !Pattern::is_magic(pattern) {
        return project.locate(&project.start, pattern).exists().then(|| pattern.to_owned()).into_iter().collect();
    }
    // To make, `**` is no more than `*`.
    let (start, flat) = (Location::unseen(project.start.clone()), pattern.replace("**", "*"));
    paths::expand_glob(project.disk(), &start, &flat, false).unwrap_or_else(|| vec![flat])
}

fn choose(macros: &mut Macros<'_, '_, '_, '_>, name: &str, arguments: &str) -> Text {
    let arguments = split(arguments, if name == "if" { 3 } else { usize::MAX });
    let mut last = Text::default();
    for argument in &arguments {
        last = macros.expand(argument.trim());
        match (name, macros.is_true(&last, argument)) {
            ("if", holds) => return macros.expand(arguments.get(if holds { 1 } else { 2 }).unwrap_or(&"")),
            ("or", true) => return last,
            ("and", false) => return Text::default(),
            _ => {}
        }
    }
    if name == "and" { last } else { Text::default() }
}

fn for_each(macros: &mut Macros<'_, '_, '_, '_>, arguments: &str) -> Text {
    let &[name, list, body] = split(arguments, 3).as_slice() else { return Text::default() };
    let (name, list) = (macros.expand(name), macros.expand(list));
    let pass = |word| {
        macros.scoped(|macros| {
            macros.set(name.trim(), list.with(word));
            if macros.project.pay(Cost::Word, 1) && macros.project.pay(Cost::CopiedByte, body.len()) {
                macros.expand(body)
            } else {
                Text::default()
            }
        })
    };
    Text::join(&list.split_whitespace().map(pass).collect::<Vec<_>>(), " ")
}

fn call(macros: &mut Macros<'_, '_, '_, '_>, arguments: &str) -> Text {
    /// The arguments of an outer call are hidden up to this number.
    const USUAL_ARGUMENTS: usize = 6;
    let mut values: Vec<_> = split(arguments, usize::MAX).into_iter().map(|argument| macros.expand(argument)).collect();
    let Some(function) = values.first().and_then(|name| macros.get(name.trim())) else { return Text::default() };
    let is_listing = values.first().is_some_and(|name| only_lists_files(name.trim(), &function.value));
    let key = is_listing.then(|| Text::join(values.iter().chain([&*function.value]), "\n").known);
    if let Some(listing) = key.as_ref().and_then(|key| macros.project.listings.get(key)) {
        return listing.clone();
    }
    values.resize(values.len().max(USUAL_ARGUMENTS), Text::default());
    let result = macros.scoped(|macros| {
        values.into_iter().enumerate().for_each(|(number, value)| macros.set(&number.to_string(), value));
        macros.body_of(&function)
    });
    macros.project.listings.extend(key.filter(|_| result.is_known()).map(|key| (key, result.clone())));
    result
}

/// Whether a function hangs only on its arguments and the disk, as the usual `rwildcard` does. Such a walk of the tree
/// costs more than the rest of a makefile, and would come out the same in every pass.
fn only_lists_files(name: &str, body: &str) -> bool {
    let is_own = |reference: &str| {
        let Some(inside) = reference.strip_prefix(['(', '{']) else { return true };
        let mut words = inside.split([' ', ',', ':', ')', '}']);
        match words.next().unwrap_or_default() {
            "call" => words.next() == Some(name),
            word => word.len() == 1 || lists("foreach wildcard filter subst patsubst addsuffix strip", word),
        }
    };
    body.contains("wildcard ") && body.split('$').skip(1).all(is_own)
}

pub fn shell(macros: &mut Macros<'_, '_, '_, '_>, written: &str) -> Text {
    let (command, folder) = (macros.expand(written), macros.project.start.clone());
    let output = macros.project.output_of(command, written, &folder);
    output.with(output.replace('\n', " "))
}

/// `$(file <path)`, `$(file >path,text)` and `$(file >>path,text)`.
fn file(macros: &mut Macros<'_, '_, '_, '_>, arguments: &str) -> Text {
    let values: Vec<_> = split(arguments, 2).into_iter().map(|argument| macros.expand(argument)).collect();
    let Some(order) = values.first() else { return Text::default() };
    let project = &mut *macros.project;
    let target = Target::here(project.locate(&project.start, order.trim_matches(['<', '>', ' '])));
    let span = project.call.span;
    if order.starts_with('<') {
        return project.call.trace().read(target, span);
    }
    project.call.save_to(target, &values.get(1).cloned().unwrap_or_default(), order.starts_with(">>"), span);
    Text::default()
}

fn origin(source: Option<Source>) -> &'static str {
    match source {
        None => "undefined",
        Some(Source::BuiltIn) => "default",
        Some(Source::Environment) => "environment",
        Some(Source::File) => "file",
        Some(Source::CommandLine) => "command line",
    }
}
