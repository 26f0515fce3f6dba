//! Programs that run several scripts, or the tasks of a manifest of their own.

use std::collections::BTreeSet;

use super::members::{Member, Monorepo};
use super::project::{Project, TaskLine};
use super::scripts::{self, Manner};
use crate::manifests::package::Package;
use crate::paths::{self, Pattern, Search};
use crate::programs::Launch;
use crate::programs::machinery::table::*;
use crate::support::budget::Cost;

const MANIFEST: &[&str] = &["package.json"];

/// The names of the nearest package's scripts, but for those that are running.
fn script_names(call: &mut Call<'_, '_>) -> Vec<String> {
    let mut project = Project::new(call);
    let Some(member) = Member::nearest(&mut project, MANIFEST) else { return Vec::new() };
    let names = member.package.scripts.keys();
    names.filter(|name| !scripts::is_running(&mut project, &member, name)).cloned().collect()
}

/// The operands before `--`, and `$0` with those after it.
fn commands_and_arguments(call: &mut Call<'_, '_>) -> (Vec<Text>, Vec<Text>) {
    let mut commands = call.take_operands();
    let mut arguments = commands.split_off(call.arguments.separator.unwrap_or(commands.len()));
    arguments.insert(0, "sh".into());
    (commands, arguments)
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
        for name in names.iter().filter(|name| pattern.matches(name) && is_as_deep(name)) {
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
    let names = names.iter().filter(|name| pattern.matches(name) && is_kept(name));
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

fn filters(call: &Call<'_, '_>, taking: &str, leaving: &str) -> Vec<String> {
    let listed =
        |options, mark| call.arguments.values(options).into_iter().map(move |filter| format!("{mark}{}", &*filter));
    listed(taking, "").chain(listed(leaving, "!")).collect()
}

/// `turbo run build web#test --filter=api... -- --verbose`
pub fn turbo(call: &mut Call<'_, '_>) {
    let (mut tasks, arguments) = commands_and_arguments(call);
    if tasks.first().is_some_and(|verb| lists("run watch", verb)) {
        tasks.remove(0);
    }
    if call.arguments.is_dry_run("--graph") || call.has("--dry --dry-run") {
        return;
    }
    let (filters, follows_needs) = (filters(call, "-F --filter --scope", ""), !call.has("--only"));
    let mut project = Project::new(call);
    let Some(monorepo) = Monorepo::around(&mut project, MANIFEST) else { return };
    let pipeline = pipeline_of(&mut project, &monorepo, &["turbo.json", "turbo.jsonc"]);
    let inside = monorepo.members.iter().rfind(|member| paths::contains(&member.folder, &project.start));
    let picked = match inside {
        _ if !monorepo.is_declared && monorepo.members.is_empty() => vec![monorepo.root.clone()],
        Some(member) if filters.is_empty() => vec![member.clone()],
        _ => monorepo.select(&filters, &project),
    };
    let mut graph = TaskGraph { monorepo: &monorepo, pipeline: &pipeline, follows_needs, done: BTreeSet::new() };
    let arguments = arguments.get(1..).unwrap_or_default();
    for task in &tasks {
        let of_root = format!("//#{}", &**task);
        for member in &picked {
            graph.run(&mut project, member, task, arguments);
        }
        if pipeline.tasks.contains_key(&of_root) && filters.is_empty() {
            graph.run(&mut project, &monorepo.root, &of_root, arguments);
        }
    }
}

/// `nx run api:migrate`, `nx migrate api` and `nx run-many -t build test`.
pub fn nx(call: &mut Call<'_, '_>) {
    let list = |words: Vec<Text>| words.iter().flat_map(|word| word.split(',')).map(str::to_owned).collect::<Vec<_>>();
    let (operands, arguments) = commands_and_arguments(call);
    let (mut tasks, mut filters) =
        (list(call.arguments.values("-t --target --targets")), list(call.arguments.values("-p --project --projects")));
    match operands.as_slice() {
        [verb, command @ ..] if &**verb == "exec" => {
            return call.run_script(Text::join(command.iter().chain(arguments.iter().skip(1)), " "));
        }
        [verb, more @ ..] if lists("run-many affected", verb) => {
            // A further word belongs to whichever of the two lists came last.
            let is_project = call.arguments.flags.last().is_some_and(|flag| flag.name.contains("-p"));
            if is_project { &mut filters } else { &mut tasks }.extend(list(more.to_vec()));
        }
        [verb, task, ..] if &**verb == "run" => {
            let (name, task) = task.split_once(':').unwrap_or(("*", task));
            filters.push(name.to_owned());
            // The last part may name a configuration.
            tasks.extend(
                [Some(task), task.rsplit_once(':').map(|(task, _)| task)].into_iter().flatten().map(str::to_owned),
            );
        }
        [task, names @ ..] => {
            tasks.push(task.known.clone());
            filters.extend(names.first().map(|name| name.known.clone()));
        }
        [] => {}
    }
    filters.extend(list(call.arguments.values("--exclude")).into_iter().map(|name| format!("!{name}")));
    if !call.arguments.is_dry_run("--graph") {
        run_in_members(
            call,
            &["project.json", "package.json"],
            &filters,
            &tasks,
            arguments.get(1..).unwrap_or_default(),
        );
    }
}

/// `lerna run build --scope api` and `lerna exec -- rm -rf lib`.
pub fn lerna(call: &mut Call<'_, '_>) {
    let (filters, words) = (filters(call, "--scope", "--ignore"), call.take_operands());
    match words.as_slice() {
        [verb, tasks, arguments @ ..] if &**verb == "run" => {
            let tasks: Vec<_> = tasks.split(',').map(str::to_owned).collect();
            run_in_members(call, MANIFEST, &filters, &tasks, arguments);
        }
        [verb, command @ ..] if &**verb == "exec" => {
            let (established, mut project) = (call.trace().setting.established, Project::new(call));
            let members = Monorepo::around(&mut project, MANIFEST).map(|monorepo| monorepo.select(&filters, &project));
            let mut folders: Vec<_> = members.into_iter().flatten().map(|member| member.folder).collect();
            folders.extend(folders.is_empty().then(|| project.start.clone()));
            for folder in folders {
                project.run(&TaskLine { text: Text::join(command, " "), folder, ..TaskLine::default() }, established);
            }
        }
        _ => {}
    }
}

/// lerna leaves the order of tasks to nx.
fn run_in_members(
    call: &mut Call<'_, '_>,
    files: &[&'static str],
    filters: &[String],
    tasks: &[String],
    arguments: &[Text],
) {
    let mut project = Project::new(call);
    let Some(monorepo) = Monorepo::around(&mut project, files) else { return };
    let pipeline = pipeline_of(&mut project, &monorepo, &["nx.json"]);
    let mut graph = TaskGraph { monorepo: &monorepo, pipeline: &pipeline, follows_needs: true, done: BTreeSet::new() };
    for member in monorepo.select(filters, &project) {
        tasks.iter().for_each(|task| graph.run(&mut project, &member, task, arguments));
    }
}

fn pipeline_of(
    project: &mut Project<'_, '_, '_>,
    monorepo: &Monorepo,
    files: &[&'static str],
) -> std::sync::Arc<Package> {
    let found = files.iter().find_map(|file| Member::in_folder(project, &monorepo.root.folder, file));
    found.map(|found| found.package).unwrap_or_default()
}

/// Tasks across a workspace, each of which runs once, and brings those that it depends on.
struct TaskGraph<'g> {
    monorepo: &'g Monorepo,
    pipeline: &'g Package,
    follows_needs: bool,
    done: BTreeSet<(String, String)>,
}

impl TaskGraph<'_> {
    fn run(&mut self, project: &mut Project<'_, '_, '_>, member: &Member, task: &str, arguments: &[Text]) {
        let (monorepo, pipeline) = (self.monorepo, self.pipeline);
        // Each with the task that was asked for, if it is only needed by that.
        let mut pending = vec![(member, task, None)];
        while let Some((member, name, asked_for)) = pending.pop() {
            let (member, name) = match name.split_once('#') {
                _ if let Some(name) = name.strip_prefix('^') => {
                    project.pay(Cost::Word, monorepo.members.len());
                    pending.extend(monorepo.needed_by(member).map(|needed| (needed, name, asked_for)));
                    continue;
                }
                Some(("//", name)) => (&monorepo.root, name),
                Some((owner, name)) => match monorepo.members.iter().find(|other| other.package.name == owner) {
                    Some(owner) => (owner, name),
                    None => continue,
                },
                None => (member, name),
            };
            if !self.done.insert((member.folder.clone(), name.to_owned())) || project.disk().budget.is_spent() {
                continue;
            }
            let in_pipeline =
                pipeline.tasks.get(&format!("{}#{name}", member.package.name)).or(pipeline.tasks.get(name));
            let jobs = in_pipeline.into_iter().chain(member.package.tasks.get(name)).filter(|_| self.follows_needs);
            pending.extend(jobs.flat_map(|job| &job.needs).map(|needed| (member, needed.as_str(), Some(task))));
            let outer = project.call.trace().setting;
            if let Some(asked_for) = asked_for {
                let trace = project.call.trace();
                let is_settled = |file| trace.is_established(&paths::join(&monorepo.root.folder, file));
                let settled = ["turbo.json", "turbo.jsonc", "nx.json"].into_iter().all(is_settled);
                trace.setting = outer.entering(settled, asked_for);
            }
            let arguments = if asked_for.is_none() { arguments } else { &[] };
            run_in_member(project, monorepo, member, name, Manner { arguments, ..Manner::default() });
            project.call.trace().setting = outer;
        }
    }
}

fn run_in_member(
    project: &mut Project<'_, '_, '_>,
    monorepo: &Monorepo,
    member: &Member,
    name: &str,
    manner: Manner<'_>,
) {
    if member.file == "package.json" {
        scripts::run_with_hooks(project, member, name, manner);
    } else if member.package.tasks.contains_key(name) {
        // nx runs a project's own commands from the root.
        let manner = Manner { from: Some(&monorepo.root.folder), ..manner };
        scripts::run_job(project, member, name, manner, |package| package.tasks.get(name));
    } else if let Some(package) = Member::in_folder(project, &member.folder, "package.json") {
        scripts::run_with_hooks(project, &package, name, manner);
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
        for name in member.package.tasks.keys().filter(|name| pattern.matches(name)) {
            scripts::run_task(&mut project, &member, name, manner, "deno task");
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
