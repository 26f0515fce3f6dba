//! turbo, nx and lerna, which run a task in many packages, after the tasks that it depends on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::members::{MANIFEST, Member, Monorepo};
use super::project::{Project, TaskLine};
use super::scripts::{self, Manner};
use crate::manifests::package::Package;
use crate::paths;
use crate::programs::Arguments;
use crate::programs::machinery::table::*;
use crate::support::budget::Cost;

/// Commands that a task of the same name does not replace.
const TURBO_COMMANDS: &str =
    "bin boundaries daemon devtools gen generate info link login logout ls prune query scan telemetry unlink";
const NX_COMMANDS: &str = "add clear-cache completion connect daemon dep-graph format format:check format:write g \
                           generate graph import init list login logout mcp migrate new release repair report reset \
                           show sync sync:check";
const NX_ALIASES: [(&str, &str); 5] = [("b", "build"), ("e", "e2e"), ("l", "lint"), ("s", "serve"), ("t", "test")];
const NX_TARGETS: &str = "-t --target --targets";
const NX_PROJECTS: &str = "-p --project --projects";

/// What one command line asks for.
#[derive(Default)]
struct TaskOrder {
    tasks: Vec<String>,
    /// In pnpm's language.
    filters: Vec<String>,
    arguments: Vec<Text>,
    /// With no filter, it means the package that it is run in, if any.
    stays_in_package: bool,
    skips_needs: bool,
}

fn names(words: impl IntoIterator<Item = Text>) -> Vec<String> {
    words.into_iter().map(|word| word.known).collect()
}

/// `turbo run build web#test --filter=api... -- --verbose`
pub fn turbo(call: &mut Call<'_, '_>) {
    if call.arguments.is_dry_run("--graph") || lists(TURBO_COMMANDS, call.arguments.operand(0)) {
        return;
    }
    let has_verb = lists("run watch", call.arguments.operand(0));
    let (arguments, own) = (call.take_passed_on(), call.take_operands());
    let order = TaskOrder {
        tasks: names(own.into_iter().skip(usize::from(has_verb))),
        filters: names(call.arguments.values("-F --filter --scope")),
        arguments,
        stays_in_package: true,
        skips_needs: call.has("--only --parallel"),
    };
    order.run(call, MANIFEST, &["turbo.json", "turbo.jsonc"]);
}

/// `nx run api:seed`, `nx seed api` and `nx run-many -t build test`.
pub fn nx(call: &mut Call<'_, '_>) {
    if call.has("--help --graph") || lists(NX_COMMANDS, call.arguments.operand(0)) {
        return;
    }
    let (mut tasks, mut projects) = (nx_list(&call.arguments, NX_TARGETS), nx_list(&call.arguments, NX_PROJECTS));
    let excluded = nx_list(&call.arguments, "--exclude");
    let (passed_on, own) = (call.take_passed_on(), call.take_operands());
    let Some((verb, rest)) = own.split_first() else { return };
    let (mut stays_in_package, named) = (true, rest.first().map(|word| word.known.as_str()));
    match (&**verb, named) {
        ("exec", _) => return call.run_script(Text::join(rest.iter().chain(&passed_on), " ")),
        ("watch" | "record", _) => return call.run_script(Text::join(&passed_on, " ")),
        ("run-many" | "affected", _) => stays_in_package = false,
        (verb, _) if let Some(task) = verb.strip_prefix("affected:") => {
            tasks.push(task.to_owned());
            stays_in_package = false;
        }
        ("run", Some(target)) if let Some((project, task)) = target.split_once(':') => {
            projects.push(project.to_owned());
            // The last part may name a configuration.
            tasks.extend([task].into_iter().chain(task.rsplit_once(':').map(|(task, _)| task)).map(str::to_owned));
        }
        ("run", task) => tasks.extend(task.map(str::to_owned)),
        (task, project) => {
            tasks.push(NX_ALIASES.iter().find(|(short, _)| *short == task).map_or(task, |(_, full)| full).to_owned());
            projects.extend(project.map(str::to_owned));
        }
    }
    let patterns = projects.into_iter().chain(excluded.into_iter().map(|pattern| format!("!{pattern}")));
    let filters = patterns.filter_map(|pattern| nx_filter(&pattern)).collect();
    // An option that nx does not know goes to the task.
    let overrides = call.arguments.flags.iter().filter(|flag| flag.role.is_none()).map(|flag| match &flag.value {
        Some(value) => value.with(format!("{}={}", flag.name, &**value)),
        None => flag.name.as_str().into(),
    });
    let arguments = overrides.chain(passed_on).collect();
    let order = TaskOrder { tasks, filters, arguments, stays_in_package, skips_needs: false };
    order.run(call, &["project.json", "package.json"], &["nx.json"]);
}

/// The values of an option that takes a list, with commas or as the words up to the next option.
fn nx_list(arguments: &Arguments, options: &str) -> Vec<String> {
    let takes_several = lists("run-many affected", arguments.operand(0));
    let end = arguments.separator.unwrap_or(arguments.operands.len());
    let mut values = Vec::new();
    for (index, flag) in arguments.flags.iter().enumerate().filter(|(_, flag)| lists(options, &flag.name)) {
        let next = arguments.flags.get(index + 1).map_or(end, |next| next.position);
        let further = arguments.operands.get(flag.position..next).filter(|_| takes_several).unwrap_or_default();
        values.extend(flag.value.iter().chain(further).flat_map(|word| word.split(',')).map(str::to_owned));
    }
    values
}

/// Tags are not read, so any project may have one, and none is sure to.
fn nx_filter(pattern: &str) -> Option<String> {
    let (mark, pattern) = pattern.strip_prefix('!').map_or(("", pattern), |pattern| ("!", pattern));
    match pattern.split_once(':') {
        Some(("tag", _)) => mark.is_empty().then(|| "*".to_owned()),
        Some(("name" | "directory", value)) => Some([mark, value].concat()),
        _ => Some([mark, pattern].concat()),
    }
}

/// `lerna run build --scope api` and `lerna exec -- rm -rf lib`.
pub fn lerna(call: &mut Call<'_, '_>) {
    let dots = |option| if call.has(option) { "..." } else { "" };
    let (dependents, dependencies) = (dots("--include-dependents"), dots("--include-dependencies"));
    let taken = call.arguments.values("--scope").into_iter().map(|name| [dependents, &name, dependencies].concat());
    let left_out = call.arguments.values("--ignore").into_iter().map(|name| format!("!{}", &*name));
    let filters: Vec<_> = taken.chain(left_out).collect();
    // `--since` may come with a revision or without.
    let is_revision = |index| call.arguments.flag_before(index) == Some("--since");
    let words = call.arguments.operands.iter().enumerate().filter(|(index, _)| !is_revision(*index));
    let words: Vec<_> = words.map(|(_, word)| word.clone()).collect();
    match words.as_slice() {
        [verb, tasks, arguments @ ..] if &**verb == "run" => {
            let tasks = tasks.split(',').map(str::to_owned).collect();
            // lerna leaves the order of tasks to nx.
            let order = TaskOrder { tasks, filters, arguments: arguments.to_vec(), ..TaskOrder::default() };
            order.run(call, MANIFEST, &["nx.json"]);
        }
        [verb, command @ ..] if &**verb == "watch" => call.run_script(Text::join(command, " ")),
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

impl TaskOrder {
    /// A folder is a package if it has one of `manifests`. The first of `pipelines` says which tasks need which.
    fn run(&self, call: &mut Call<'_, '_>, manifests: &[&'static str], pipelines: &'static [&'static str]) {
        let mut project = Project::new(call);
        let Some(monorepo) = Monorepo::around(&mut project, manifests) else { return };
        let found = pipelines.iter().find_map(|file| Member::in_folder(&mut project, &monorepo.root.folder, file));
        let pipeline: Arc<Package> = found.map(|found| found.package).unwrap_or_default();
        let picked = match monorepo.holding(&project.start) {
            _ if !monorepo.is_declared && monorepo.members.is_empty() => vec![monorepo.root.clone()],
            Some(member) if self.stays_in_package && self.filters.is_empty() => vec![member.clone()],
            _ => monorepo.select(&self.filters, &project),
        };
        let mut graph =
            TaskGraph { order: self, monorepo: &monorepo, pipeline: &pipeline, pipelines, done: BTreeSet::new() };
        for task in &self.tasks {
            picked.iter().for_each(|member| graph.run(&mut project, member, task));
            let of_root = format!("//#{task}");
            if pipeline.tasks.contains_key(&of_root) && self.filters.is_empty() {
                graph.run(&mut project, &monorepo.root, &of_root);
            }
        }
    }
}

/// Tasks across a workspace, each of which runs once, and brings those that it depends on.
struct TaskGraph<'g> {
    order: &'g TaskOrder,
    monorepo: &'g Monorepo,
    pipeline: &'g Package,
    pipelines: &'static [&'static str],
    done: BTreeSet<(String, String)>,
}

impl TaskGraph<'_> {
    fn run(&mut self, project: &mut Project<'_, '_, '_>, member: &Member, task: &str) {
        let (monorepo, pipeline) = (self.monorepo, self.pipeline);
        // Each with whether it is only needed by the task that was asked for.
        let mut pending = vec![(member, task, false)];
        while let Some((member, name, is_needed)) = pending.pop() {
            if let Some(name) = name.strip_prefix('^') {
                project.pay(Cost::Word, monorepo.members.len());
                pending.extend(monorepo.needed_by(member).map(|needed| (needed, name, is_needed)));
                continue;
            }
            let Some((member, name)) = with_owner(monorepo, member, name) else { continue };
            if !self.done.insert((member.folder.clone(), name.to_owned())) || project.disk().budget.is_spent() {
                continue;
            }
            let in_pipeline =
                pipeline.tasks.get(&format!("{}#{name}", member.package.name)).or(pipeline.tasks.get(name));
            let jobs =
                in_pipeline.into_iter().chain(member.package.tasks.get(name)).filter(|_| !self.order.skips_needs);
            pending.extend(jobs.flat_map(|job| &job.needs).map(|needed| (member, needed.as_str(), true)));
            let trace = project.call.trace();
            let outer = trace.setting;
            if is_needed {
                let is_settled = |file: &&str| trace.is_established(&paths::join(&monorepo.root.folder, file));
                trace.setting = outer.entering(self.pipelines.iter().all(is_settled), task);
            }
            let arguments = if is_needed { &[] } else { self.order.arguments.as_slice() };
            run_in_member(project, monorepo, member, name, Manner { arguments, ..Manner::default() });
            project.call.trace().setting = outer;
        }
    }
}

/// turbo names another package's task as `web#build`, and nx as `web:build`, which may also be a task's own name.
fn with_owner<'m, 'n>(monorepo: &'m Monorepo, member: &'m Member, task: &'n str) -> Option<(&'m Member, &'n str)> {
    let is_own = member.package.scripts.contains_key(task) || member.package.tasks.contains_key(task);
    match (task.split_once('#'), task.split_once(':')) {
        (Some(("//", name)), _) => Some((&monorepo.root, name)),
        (Some((owner, name)), _) => Some((monorepo.named(owner)?, name)),
        (_, Some((owner, name))) if !is_own => {
            Some(monorepo.named(owner).map_or((member, task), |owner| (owner, name)))
        }
        _ => Some((member, task)),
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
