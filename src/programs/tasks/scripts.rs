//! Running one script of one package.

use super::members::Member;
use super::project::{Project, TaskLine};
use crate::manifests::package::{Job, Package};
use crate::model::text::Text;
use crate::paths;
use crate::support::budget::Cost;
use crate::workspace::Standing;

/// How a package's scripts are to be run.
#[derive(Clone, Copy, Default)]
pub struct Manner<'m> {
    pub arguments: &'m [Text],
    /// The `npm_config_…` variables that options give.
    pub settings: &'m [(String, Text)],
    pub skips_hooks: bool,
    /// The command that runs another task, for a tool in whose files a task's name is a command.
    pub runner: Option<&'m str>,
    /// The folder to run in, if not the package's own.
    pub from: Option<&'m str>,
    /// Whether the script was asked for by name, in the very package. Only then can it be calling itself: a runner
    /// that picks packages or hooks leaves out the script that started it.
    pub is_direct: bool,
}

/// Runs a script between its `pre` and `post` scripts, and says whether there is one.
pub fn run_with_hooks(project: &mut Project<'_, '_, '_>, member: &Member, name: &str, manner: Manner<'_>) -> bool {
    if !member.package.scripts.contains_key(name) {
        return false;
    }
    if manner.is_direct || !is_running(project, member, name) {
        let hook = Manner { arguments: &[], ..manner };
        for (prefix, manner) in [("pre", hook), ("", manner), ("post", hook)] {
            if prefix.is_empty() || !manner.skips_hooks {
                run(project, member, &format!("{prefix}{name}"), manner);
            }
        }
    }
    true
}

pub fn run(project: &mut Project<'_, '_, '_>, member: &Member, name: &str, manner: Manner<'_>) {
    match member.package.scripts.get(name) {
        Some(script) if script.commands == ["wireit"] => run_task(project, member, name, manner, "npm run"),
        Some(_) => run_job(project, member, name, manner, |package| package.scripts.get(name)),
        None => {}
    }
}

/// Runs a task of deno's or wireit's, after giving those that it needs to the command `runner`.
pub fn run_task(project: &mut Project<'_, '_, '_>, member: &Member, name: &str, manner: Manner<'_>, runner: &str) {
    let Some(task) = member.package.tasks.get(name).filter(|_| !is_running(project, member, name)) else { return };
    project.call.trace().running_tasks.push(id_of(member, name));
    for needed in &task.needs {
        let elsewhere = needed.split_once(':').filter(|_| needed.starts_with('.'));
        let (folder, needed) = elsewhere.unwrap_or((".", needed));
        let line = TaskLine {
            text: format!("{runner} {}", &*Text::from(needed).quoted()).into(),
            folder: paths::Platform::HOST.fold(&member.folder, folder),
            tasks: vec![name.to_owned()],
            ..TaskLine::default()
        };
        let established = is_established(project, member, |package| package.tasks.get(name));
        project.run(&line, established);
    }
    project.call.trace().running_tasks.pop();
    run_job(project, member, name, manner, |package| package.tasks.get(name));
}

/// Runs the job that `find` picks from the package.
pub fn run_job(
    project: &mut Project<'_, '_, '_>,
    member: &Member,
    name: &str,
    manner: Manner<'_>,
    find: impl Fn(&Package) -> Option<&Job>,
) {
    let Some(job) = find(&member.package).filter(|_| manner.is_direct || !is_running(project, member, name)) else {
        return;
    };
    let established = is_established(project, member, &find);
    project.call.trace().running_tasks.push(id_of(member, name));
    for command in &job.commands {
        let command = match manner.runner {
            Some(runner) => with_runner(command, runner, member, name),
            None if member.file == "composer.json" => composers(command),
            None => with_places(command, member, manner),
        };
        let words: Vec<_> = std::iter::once(command.into()).chain(manner.arguments.iter().map(Text::quoted)).collect();
        let (text, folder) = (Text::join(&words, " "), job.folder.as_deref().unwrap_or_default());
        let line = TaskLine {
            env: variables(project, member, name, manner, &text),
            text,
            folder: paths::Platform::HOST
                .fold(manner.from.unwrap_or(&member.folder), &with_places(folder, member, manner)),
            tasks: vec![name.to_owned()],
            ..TaskLine::default()
        };
        project.run(&line, established);
    }
    project.call.trace().running_tasks.pop();
}

fn id_of(member: &Member, name: &str) -> String {
    [&member.folder, member.file, name].join("\n")
}

pub fn is_running(project: &mut Project<'_, '_, '_>, member: &Member, name: &str) -> bool {
    let running = &project.call.trace().running_tasks;
    !running.is_empty() && running.contains(&id_of(member, name))
}

/// Adding a dependency changes the file, and leaves its scripts their authors'.
fn is_established(project: &mut Project<'_, '_, '_>, member: &Member, find: impl Fn(&Package) -> Option<&Job>) -> bool {
    match project.call.trace().standing(&member.path()) {
        Standing::Established => true,
        Standing::Changed(earlier) => earlier.is_some_and(|text| {
            project.pay(Cost::ParsedByte, text.len()) && find(&member.parse(&text)) == find(&member.package)
        }),
    }
}

/// Those of the package manager's variables that the script mentions.
fn variables(
    project: &Project<'_, '_, '_>,
    member: &Member,
    name: &str,
    manner: Manner<'_>,
    script: &str,
) -> Vec<(String, Text)> {
    if !script.contains('$') {
        return Vec::new();
    }
    let own = [("npm_lifecycle_event", name), ("npm_execpath", "npm"), ("INIT_CWD", &project.start)];
    let of_package = member.package.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let all = own.into_iter().chain(of_package).map(|(name, value)| (name.to_owned(), value.into()));
    all.chain(manner.settings.iter().cloned()).filter(|(name, _)| script.contains(name)).collect()
}

/// Puts in what nx's `{projectRoot}` and its kin stand for.
fn with_places(text: &str, member: &Member, manner: Manner<'_>) -> String {
    let Some(top) = manner.from else { return text.to_owned() };
    let inside = paths::below(top, &member.folder).filter(|inside| !inside.is_empty()).unwrap_or(".");
    text.replace("{workspaceRoot}", ".").replace("{projectRoot}", inside).replace("{projectName}", &member.package.name)
}

/// One of composer's commands as shell text. `@name` is another script, and `Class::method` is PHP.
fn composers(command: &str) -> String {
    let program = command.split(' ').next().unwrap_or_default();
    match program {
        "@php" | "@composer" => command.trim_start_matches('@').to_owned(),
        _ if program == "@putenv" || program.contains("::") => ":".into(),
        _ if program.starts_with('@') => command.replacen('@', "composer ", 1),
        _ => command.to_owned(),
    }
}

/// A command of the task `name` as shell text. Its `{args}` go to the end.
fn with_runner(command: &str, runner: &str, member: &Member, name: &str) -> String {
    let command = match command.trim().split_once("{args") {
        Some((before, after)) => [before, after.split_once('}').unwrap_or_default().1].concat(),
        None => command.trim().to_owned(),
    };
    let program = command.split(' ').next().unwrap_or_default();
    let space = name.rsplit_once(':').map(|(space, _)| format!("{space}:"));
    let names_task = |space: &String| {
        member.package.tasks.contains_key(&[space, program].concat()) && [space, program].concat() != name
    };
    match space.into_iter().chain([String::new()]).find(names_task) {
        Some(space) => format!("{runner} {space}{command}"),
        None => command,
    }
}
