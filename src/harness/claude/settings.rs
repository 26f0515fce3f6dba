//! Claude Code's settings, from its files and from the SDK's options, as far as they bear on the guard.

use serde_json::{Value, json};

use crate::paths::{self, Platform};
use crate::policy::Invalid;
use crate::support::budget::{Budget, Pace};
use crate::workspace::Environment;

/// With this set, Claude Code skips every hook.
pub const SIMPLE: &str = "CLAUDE_CODE_SIMPLE";
const MANAGED_FOLDERS: [&str; 3] =
    ["/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode"];

/// Where an agent's settings come from.
pub struct SettingSources<'a> {
    pub cwd: &'a str,
    pub env: &'a Environment,
    /// The agent's files are not on this machine.
    pub remote: bool,
    /// `None` for all.
    pub enabled: Option<&'a [String]>,
    /// The `settings` option: an object, its JSON, or a path.
    pub given: &'a Value,
    pub managed: &'a Value,
    pub servers: &'a Value,
}

pub struct Settings {
    /// What the `settings` option holds or names.
    given: Value,
    is_given_by_path: bool,
    managed: Vec<Value>,
    others: Vec<Value>,
}

impl Settings {
    pub fn read(sources: &SettingSources<'_>) -> Result<Self, Invalid> {
        let SettingSources { cwd, env, remote, enabled, given, managed, servers } = *sources;
        let budget = Budget::new(Pace::Patient);
        let read = |path: &str| {
            let text = (!remote).then(|| paths::read_text(&Platform::HOST.absolute(cwd, path), &budget))??;
            serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok()
        };
        let path = given.as_str().filter(|text| !text.trim_start().starts_with('{'));
        let given = match (given, path) {
            // The SDK says what is wrong with a file that cannot be read.
            (_, Some(path)) => read(path).unwrap_or_default(),
            (Value::String(json), _) => {
                serde_json::from_str(json).map_err(|error| Invalid::of("options.settings", error))?
            }
            (Value::Null, _) => json!({}),
            _ => given.clone(),
        };

        let home = env.get("HOME").or(env.get("USERPROFILE")).map_or("", |home| home);
        let moved = env.get(super::names::HOME.variable).filter(|folder| !folder.is_empty());
        let config = moved.cloned().unwrap_or_else(|| paths::join(home, ".claude"));
        let by_source = [
            ("user", paths::join(&config, "settings.json")),
            ("project", ".claude/settings.json".into()),
            ("project", ".mcp.json".into()),
            ("local", ".claude/settings.local.json".into()),
        ];
        let is_enabled = |source: &str| enabled.is_none_or(|enabled| enabled.iter().any(|name| name == source));
        let files = by_source.into_iter().filter(|(source, _)| is_enabled(source)).map(|(_, file)| file);
        // This one applies whatever the sources are.
        let state = read(&paths::join(moved.map_or(home, |folder| folder), ".claude.json"));
        let of_project = state.as_ref().and_then(|state| state.get("projects")?.get(cwd)).cloned();
        let others = files.filter_map(|file| read(&file)).chain(state).chain(of_project);
        let managed_files =
            MANAGED_FOLDERS.iter().filter_map(|folder| read(&paths::join(folder, "managed-settings.json")));
        Ok(Self {
            given,
            is_given_by_path: path.is_some(),
            managed: managed_files.chain(Some(managed.clone()).filter(Value::is_object)).collect(),
            others: others.chain([json!({ "mcpServers": servers })]).collect(),
        })
    }

    /// Fails where nothing that the options can say would keep the hooks alive.
    pub fn check(&self) -> Result<(), Invalid> {
        match self.managed.iter().any(skips_hooks) {
            true => Err(Invalid::of(
                format!("managed settings: env.{SIMPLE}"),
                "it makes the SDK skip every hook, so nothing would be guarded",
            )),
            false => Ok(()),
        }
    }

    /// Whether they restrict mods or switch them off.
    pub fn hinder_mods(&self) -> bool {
        !self.managed.is_empty() || self.all().any(|settings| settings.get("disableAllHooks") == Some(&true.into()))
    }

    /// The variables that they give the agent, and the variables and headers that they give its servers.
    pub fn variables(&self) -> Vec<(String, String)> {
        let servers = self.all().filter_map(|settings| settings.get("mcpServers")?.as_object()).flatten();
        let holders = self.all().chain(servers.map(|(_, server)| server));
        let lists = holders.flat_map(|holder| ["env", "headers"].map(|list| holder.get(list)?.as_object())).flatten();
        lists.flatten().filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
    }

    /// The `settings` option with hooks pinned on and these instruction files kept from loading; `None` to leave it.
    pub fn into_option(self, excluded: Vec<String>) -> Option<Value> {
        // The SDK puts an object on a command line, where other users could read it, so a file stays one if it can.
        if self.is_given_by_path && excluded.is_empty() && !self.all().any(skips_hooks) {
            return None;
        }
        let Value::Object(mut settings) = self.given else { return None };
        settings.entry("env").or_insert_with(|| json!({})).as_object_mut()?.insert(SIMPLE.into(), "".into());
        if !excluded.is_empty() {
            let list = settings.entry("claudeMdExcludes").or_insert_with(|| json!([])).as_array_mut()?;
            list.extend(excluded.into_iter().map(Value::from));
        }
        Some(settings.into())
    }

    fn all(&self) -> impl Iterator<Item = &Value> {
        self.managed.iter().chain(&self.others).chain([&self.given])
    }
}

fn skips_hooks(settings: &Value) -> bool {
    let value = settings.get("env").and_then(|env| env.get(SIMPLE)).filter(|value| !value.is_null());
    value.is_some_and(|value| is_true(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

pub fn is_set(env: &Environment, name: &str) -> bool {
    env.get(name).is_some_and(|value| is_true(value))
}

fn is_true(value: &str) -> bool {
    !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false" | "no" | "off")
}
