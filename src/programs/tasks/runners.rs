//! Programs that run several scripts, or the tasks of a manifest of their own.

use super::members::{MANIFEST, Member};
use super::project::Project;
use super::scripts::{self, Manner};
use crate::paths::{Pattern, Search};
use crate::programs::Launch;
use crate::programs::machinery::table::*;

/// The names of the nearest package's scripts, but for those that are running.
fn script_names(call: &mut Call<'_, '_>) -> Vec<String> {
    let mut project = Project::new(call);
    let Some(member) = Member::nearest(&mut project, MANIFEST) else { return Vec::new() };
    let names = member.package.scripts.keys();
    names.filter(|name| !scripts::is_running(&mut project, &member, name)).cloned().collect()
}

/// The operands before `--`, and `$0` with those after it.
fn commands_and_arguments(call: &mut Call<'_, '_>) -> (Vec<Text>, Vec<Text>) {
    let mut arguments = call.take_passed_on();
    arguments.insert(0, "sh".into());
    (call.take_operands(), arguments)
}

/// Makes shell parameters of `{1}`, `{@}` and their kin.
fn with_parameters(command: &str) -> String {
    let all = ["{@}", "{*}", "{%}"].into_iter().fold(command.to_owned(), |text, mark| text.replace(mark, "\"$@\""));
    (1..10).fold(all, |text, number| text.replace(&format!("{{{number}}}"), &format!("\"${number}\"")))
}

/// `npm-run-all 'build:* -- --watch'`, in whose patterns a colon is what a slash is in a glob.
pub fn run_all(call: &mut Call<'_, '_>) {
    let (names, (tasks, arguments)) = (script_names(call), commands_and_arguments(call));
    for task in tasks {
        let (wanted, rest) = task.split_once(' ').unwrap_or((&task, ""));
        let pattern = Pattern::new(wanted);
        let is_as_deep = |name: &str| wanted.contains("**") || name.matches(':').count() == wanted.matches(':').count();
        let is_wanted = |name: &&String| pattern.matches_within(name, &call.shell.disk().budget) && is_as_deep(name);
        for name in names.iter().filter(is_wanted).collect::<Vec<_>>() {
            let line = format!("npm run {} {}", &*Text::from(name.as_str()).quoted(), with_parameters(rest));
            call.launch(Launch::Script(task.with(line), arguments.clone()), None);
        }
    }
}

/// `concurrently 'tsc -w' 'npm:watch:*(!css)'`
pub fn concurrently(call: &mut Call<'_, '_>) {
    if !call.has("-P --passthrough-arguments") {
        call.arguments.separator = None;
    }
    let (commands, arguments) = commands_and_arguments(call);
    for command in commands {
        for line in spell_out(call, &with_parameters(&command)) {
            call.launch(Launch::Script(command.with(line), arguments.clone()), None);
        }
    }
}

fn spell_out(call: &mut Call<'_, '_>, command: &str) -> Vec<String> {
    const RUNNERS: [(&str, &str); 6] = [
        ("npm:", "npm run "),
        ("yarn:", "yarn run "),
        ("pnpm:", "pnpm run "),
        ("bun:", "bun run "),
        ("node:", "node --run "),
        ("deno:", "deno task "),
    ];
    let split =
        |(short, long): (&str, &'static str)| Some((long, command.strip_prefix(short).or(command.strip_prefix(long))?));
    let Some((runner, task)) = RUNNERS.into_iter().find_map(split) else { return vec![command.to_owned()] };
    let (wanted, rest) = task.split_once(' ').unwrap_or((task, ""));
    if !wanted.contains('*') {
        return vec![[runner, task].concat()];
    }
    let (before, omitted) = wanted.split_once("(!").unwrap_or((wanted, ""));
    let (omitted, after) = omitted.split_once(')').unwrap_or_default();
    let (pattern, names) = (Pattern::new(&[before, after].concat()), script_names(call));
    let search = Search { patterns: vec![omitted.to_owned()], inverted: true, ..Search::default() };
    let is_kept = |name: &str| omitted.is_empty() || search.finds(name, &call.shell.disk().budget);
    let names = names.iter().filter(|name| pattern.matches_within(name, &call.shell.disk().budget) && is_kept(name));
    names.map(|name| format!("{runner}{} {rest}", &*Text::from(name.as_str()).quoted())).collect()
}

/// `start-server-and-test start 3000 'cypress run'`, whose words are scripts, addresses or commands.
pub fn serve_and_test(call: &mut Call<'_, '_>) {
    let (names, mut words) = (script_names(call), call.take_operands());
    match words.len() {
        0 | 1 => words.extend(["start".into(), "test".into()]),
        2 => words.push("test".into()),
        _ => {}
    }
    for word in words {
        if names.contains(&word.known) {
            call.run(vec!["npm".into(), "run".into(), word]);
        } else if word.contains(' ') {
            call.run_script(word);
        }
    }
}

/// `deno task NAME`, which falls back on `package.json`.
pub fn deno_task(call: &mut Call<'_, '_>) {
    let words = call.take_operands();
    let Some((wanted, arguments)) = words.split_first() else { return };
    if call.has("--eval") {
        return call.run_script(Text::join(&words, " "));
    }
    let (pattern, manner, mut project) =
        (Pattern::new(wanted), Manner { arguments, ..Manner::default() }, Project::new(call));
    if let Some(member) = Member::nearest(&mut project, &["deno.json", "deno.jsonc"]) {
        for name in member.package.tasks.keys() {
            if pattern.matches_within(name, &project.disk().budget) {
                scripts::run_task(&mut project, &member, name, manner, "deno task");
            }
        }
    }
    if let Some(member) = Member::nearest(&mut project, MANIFEST) {
        scripts::run_with_hooks(&mut project, &member, wanted, manner);
    }
}

/// `composer test`, `composer run-script test`, and the scripts that an install sets off.
pub fn composer(call: &mut Call<'_, '_>) {
    let words = call.arguments.operands.clone();
    let words = words.split_first().filter(|(verb, _)| lists("run run-script", verb)).map_or(&*words, |(_, rest)| rest);
    let Some((name, arguments)) = words.split_first().filter(|_| !call.has("--no-scripts --help -l --list")) else {
        return;
    };
    let (names, arguments) = match &**name {
        "install" | "i" => ("pre-install-cmd post-autoload-dump post-install-cmd", [].as_slice()),
        "update" | "u" | "require" | "remove" => ("pre-update-cmd post-autoload-dump post-update-cmd", [].as_slice()),
        "dump-autoload" | "dumpautoload" => ("pre-autoload-dump post-autoload-dump", [].as_slice()),
        name => (name, arguments),
    };
    let mut project = Project::new(call);
    if let Some(member) = Member::nearest(&mut project, &["composer.json"]) {
        names
            .split(' ')
            .for_each(|name| scripts::run(&mut project, &member, name, Manner { arguments, ..Manner::default() }));
    }
}

/// `pdm run NAME` and its kin, where the name may be that of a task instead of a program.
pub fn toml_task(call: &mut Call<'_, '_>) {
    let (files, runner): (&[_], _) = match &*call.name {
        "pdm" => (&["pyproject.toml"], "pdm run"),
        "hatch" => (&["pyproject.toml"], "hatch run"),
        "poe" => (&["pyproject.toml"], "poe"),
        "pipenv" => (&["Pipfile"], "pipenv run"),
        "pixi" => (&["pixi.toml", "pyproject.toml"], "pixi run"),
        "mise" => (&["mise.toml", ".mise.toml"], "mise run"),
        _ => return,
    };
    let words: Vec<_> = call.arguments.operands.iter().filter(|word| &***word != "--").cloned().collect();
    let Some((name, arguments)) = words.split_first() else { return };
    let mut project = Project::new(call);
    let Some(member) = Member::nearest(&mut project, files) else { return };
    if !member.package.tasks.contains_key(&**name) || scripts::is_running(&mut project, &member, name) {
        return;
    }
    for (prefix, arguments) in [("pre_", [].as_slice()), ("", arguments), ("post_", &[])] {
        let (name, manner) = ([prefix, name].concat(), Manner { arguments, runner: Some(runner), ..Manner::default() });
        scripts::run_job(&mut project, &member, &name, manner, |package| package.tasks.get(&name));
    }
    call.arguments.operands.clear();
}
