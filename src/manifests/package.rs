//! `package.json`, and the JSON and TOML files of other tools that name commands as it does.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::Manifest;

/// Where deno, turbo, nx and wireit keep their tasks.
const TASK_SECTIONS: [&str; 5] = ["tasks", "pipeline", "targets", "targetDefaults", "wireit"];
/// Where npm, yarn and bun, lerna, and deno list the folders of their packages.
const MEMBER_LISTS: [&str; 4] = ["/workspaces", "/workspaces/packages", "/packages", "/workspace"];
const DEPENDENCY_SECTIONS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

#[derive(Debug, Default)]
pub struct Package {
    pub name: String,
    pub scripts: BTreeMap<String, Job>,
    /// The tasks of a tool other than the package manager.
    pub tasks: BTreeMap<String, Job>,
    /// Globs for the folders of its workspace's packages.
    pub members: Vec<String>,
    pub dependencies: Vec<String>,
    /// The `npm_package_…` variables that its scripts are given.
    pub variables: Vec<(String, String)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Job {
    pub commands: Vec<String>,
    /// The tasks that run first, as the tool spells them.
    pub needs: Vec<String>,
    pub folder: Option<String>,
}

impl Manifest for Package {
    fn parse(text: &str) -> Self {
        let json = read_json(text);
        let section = |name: &str| json.get(name).and_then(Value::as_object).into_iter().flatten();
        let jobs = |name: &str| section(name).map(|(name, job)| (name.clone(), Job::of(job))).collect::<Vec<_>>();
        let own = ["name", "version"].into_iter().filter_map(|key| Some((key.to_owned(), json.get(key)?)));
        let settings = own.chain(section("config").map(|(key, value)| (format!("config_{key}"), value)));
        let variable = |(key, value): (String, &Value)| {
            (format!("npm_package_{key}"), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        Self {
            name: json.get("name").and_then(Value::as_str).unwrap_or_default().to_owned(),
            scripts: jobs("scripts").into_iter().collect(),
            tasks: TASK_SECTIONS.into_iter().flat_map(jobs).collect(),
            members: MEMBER_LISTS.into_iter().flat_map(|list| strings(json.pointer(list), "")).collect(),
            dependencies: DEPENDENCY_SECTIONS.into_iter().flat_map(section).map(|(name, _)| name.clone()).collect(),
            variables: settings.map(variable).collect(),
        }
    }
}

/// Most of these tools allow comments.
pub fn read_json(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).unwrap_or_default()
}

impl Job {
    fn of(job: &Value) -> Self {
        let commands = ["", "/command", "/options/command", "/options/commands"].into_iter();
        let needs = [("/dependsOn", "target"), ("/dependencies", "script"), ("/with", "")].into_iter();
        Self {
            commands: commands.flat_map(|place| strings(job.pointer(place), "command")).collect(),
            needs: needs.flat_map(|(place, field)| strings(job.pointer(place), field)).collect(),
            folder: job.pointer("/options/cwd").and_then(Value::as_str).map(str::to_owned),
        }
    }

    /// These tools let a command be another task's name, so the two are not told apart.
    fn of_toml(job: &Value) -> Self {
        const LISTS: [&str; 9] =
            ["", "/deps", "/depends", "/depends-on", "/composite", "/sequence", "/ref", "/run", "/shell"];
        let steps = LISTS.into_iter().filter_map(|place| job.pointer(place)).filter(|value| !value.is_object());
        let mut commands: Vec<_> = steps.flat_map(|list| strings(Some(list), "task cmd shell ref")).collect();
        // A list under `cmd` is the words of one command.
        commands.extend(job.get("cmd").map(|words| strings(Some(words), "").join(" ")));
        let folder = ["cwd", "dir", "working_dir"].into_iter().find_map(|key| job.get(key)?.as_str());
        Self { commands, needs: Vec::new(), folder: folder.map(str::to_owned) }
    }
}

/// A string, or a list in which each item is a string or has one in one of `fields`.
pub fn strings(value: Option<&Value>, fields: &str) -> Vec<String> {
    match value {
        Some(Value::String(text)) => vec![text.clone()],
        Some(Value::Array(items)) => {
            let text = |item: &Value| {
                Some(fields.split(' ').find_map(|field| item.get(field)).unwrap_or(item).as_str()?.to_owned())
            };
            items.iter().filter_map(text).collect()
        }
        _ => Vec::new(),
    }
}

/// The tasks in `pyproject.toml`, `Pipfile`, `pixi.toml` or `mise.toml`. Hatch's are named `environment:script`.
pub struct TomlPackage(pub Arc<Package>);

impl Manifest for TomlPackage {
    fn parse(text: &str) -> Self {
        const SECTIONS: [&str; 5] = ["/scripts", "/tasks", "/tool/pdm/scripts", "/tool/poe/tasks", "/tool/pixi/tasks"];
        let top: Value = toml::from_str(text).unwrap_or_default();
        let mut tasks = BTreeMap::new();
        let mut add = |prefix: &str, section: Option<&Value>| {
            let jobs = section.and_then(Value::as_object).into_iter().flatten();
            tasks.extend(jobs.map(|(name, job)| ([prefix, name].concat(), Job::of_toml(job))));
        };
        SECTIONS.into_iter().for_each(|section| add("", top.pointer(section)));
        for (name, environment) in top.pointer("/tool/hatch/envs").and_then(Value::as_object).into_iter().flatten() {
            add(&if name == "default" { String::new() } else { format!("{name}:") }, environment.get("scripts"));
        }
        Self(Arc::new(Package { tasks, ..Package::default() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_the_wrong_type_hides_no_script() {
        let package = Package::parse(r#"{"name": 1, "workspaces": 2, "scripts": {"a": null, "b": "x", "b": "y"}}"#);
        assert_eq!(package.scripts["b"].commands, ["y"]);
    }

    #[test]
    fn deep_nesting_is_refused_without_a_crash() {
        assert!(Package::parse(&"[".repeat(1 << 20)).scripts.is_empty());
    }
}
