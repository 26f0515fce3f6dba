//! `package.json`, and the JSON files of other tools that are laid out like it.

use std::collections::BTreeMap;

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
        let needs = [("/dependsOn", "target"), ("/dependencies", "script")].into_iter();
        Self {
            commands: commands.flat_map(|place| strings(job.pointer(place), "command")).collect(),
            needs: needs.flat_map(|(place, field)| strings(job.pointer(place), field)).collect(),
            folder: job.pointer("/options/cwd").and_then(Value::as_str).map(str::to_owned),
        }
    }
}

/// A string, or a list in which each item is a string or has one in `field`.
fn strings(value: Option<&Value>, field: &str) -> Vec<String> {
    match value {
        Some(Value::String(text)) => vec![text.clone()],
        Some(Value::Array(items)) => {
            items.iter().filter_map(|item| item.get(field).unwrap_or(item).as_str()).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

/// The globs under `packages:` in `pnpm-workspace.yaml`.
pub struct PnpmWorkspace(pub Vec<String>);

impl Manifest for PnpmWorkspace {
    fn parse(text: &str) -> Self {
        let lines = text.lines().map(|line| line.split(" #").next().unwrap_or_default());
        let mut lines = lines.skip_while(|line| !line.starts_with("packages:"));
        let first = lines.next().and_then(|line| line.strip_prefix("packages:"));
        let inside = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
        let items = first.into_iter().chain(inside).flat_map(|line| line.split(", "));
        let globs =
            items.map(|item| item.trim().trim_start_matches("- ").trim_matches([' ', '[', ']', ',', '"', '\'']));
        Self(globs.filter(|glob| !glob.is_empty() && !glob.starts_with('#')).map(str::to_owned).collect())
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
