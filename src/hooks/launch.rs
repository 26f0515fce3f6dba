//! `protect()`: what the SDK's options mean for the guard, and what the guard needs changed in them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::engine::{Binding, Guard, absolute};
use super::{events, os_sandbox, tenants};
use crate::paths;
use crate::policy::{self, Gate, check_tool_name};
use crate::support::names::lists;
use crate::workspace::Environment;

/// The keys of a policy that are not also options of the SDK, which would pass over them in silence.
const POLICY_KEYS: &str = "preset root secrets commands network patterns overrides rules limits counters roles redact \
    prompts approvals stop audit onEvent";

/// The SDK's options, as far as they concern the guard. A function stands here as `true`.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Options {
    cwd: Option<String>,
    /// The caller's, or else this process's.
    env: Environment,
    host_env: Environment,
    /// The names of all the options.
    keys: Vec<String>,
    additional_directories: Vec<String>,
    tool_aliases: BTreeMap<String, String>,
    extra_args: BTreeMap<String, Value>,
    executable_args: Vec<String>,
    /// The matchers of the caller's own hooks, by event.
    matchers: BTreeMap<String, Vec<String>>,
    can_ask: bool,
    spawn_claude_code_process: bool,
    setting_sources: Option<Vec<String>>,
    tools: Value,
    disallowed_tools: Vec<String>,
    sandbox: Value,
}

/// The changes to the options.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    cwd: String,
    env: Environment,
    /// Deny rules to add.
    disallowed_tools: Vec<String>,
    /// For the setting `claudeMdExcludes`.
    excluded_instructions: Vec<String>,
    /// Whether a failed command's output is to be redacted from an EXIT trap.
    wants_trap: bool,
    /// The settings of the OS sandbox, the caller's own included.
    sandbox: Option<Value>,
}

impl Guard {
    /// The guard for one agent, and how that agent is to be started.
    pub fn launch(&self, options: &Value) -> Result<(Self, Plan), String> {
        let options: Options = policy::read("options", options)?;
        self.check_options(&options)?;
        let root = self.binding.surroundings.root.as_deref();
        let cwd = absolute(options.cwd.as_deref().or(root).unwrap_or("."));
        let mut env = self.variables(&options, &cwd)?;
        let binding = self.binding_for(&options, &cwd, &env);
        let mut guard = Self::bound(Arc::clone(&self.engine), Arc::clone(&self.policy), binding)?;

        if options.setting_sources.is_none_or(|sources| !sources.is_empty()) {
            guard.binding.instructions = guard.survey_instructions(&cwd);
        }
        // In a deny rule, `//` starts an absolute path.
        let deny_rule = |path: &String| format!("Read(//{})", os_sandbox::as_glob(path.trim_start_matches('/')));
        let disallowed_tools = guard.binding.instructions.denied_imports.iter().map(deny_rule).collect();
        let excluded_instructions =
            guard.binding.instructions.redacted.keys().map(|path| os_sandbox::as_glob(path)).collect();

        let sandbox = guard.os_sandbox(&cwd, &options.sandbox)?;
        if sandbox.is_some() && self.is_tenant() {
            // The SDK keeps the sandbox's sockets there, whose paths must be short. Commands get CLAUDE_CODE_TMPDIR.
            env.remove("TMPDIR");
        }
        // From another machine or from inside a sandbox, the trap could not reach this process.
        let is_in_reach = !guard.binding.surroundings.remote && sandbox.is_none();
        let wants_trap = self.policy.redacts && is_in_reach && cfg!(target_os = "linux");
        Ok((guard, Plan { cwd, env, disallowed_tools, excluded_instructions, wants_trap, sandbox }))
    }

    /// The agent's environment.
    fn variables(&self, options: &Options, cwd: &str) -> Result<Environment, String> {
        let mut env = options.env.clone();
        if let Some(tenant) = self.binding.user.as_ref().and_then(|user| user.tenant.as_deref()) {
            env = tenants::without_hosts_own(env, &options.host_env);
            env.extend(self.private_folders(tenant, cwd)?);
        }
        if self.policy.redacts && !self.has_read_tool(options) {
            // Only a Read stops the SDK's note about a changed file, so without that tool the notes must go.
            env.insert("CLAUDE_CODE_DISABLE_ATTACHMENTS".into(), "1".into());
        }
        Ok(env)
    }

    fn has_read_tool(&self, options: &Options) -> bool {
        let Gate { allow, deny } = &self.policy.tool_names;
        options.tools.as_array().is_none_or(|tools| tools.contains(&"Read".into()))
            && !options.disallowed_tools.iter().any(|tool| tool == "Read")
            && allow.as_ref().is_none_or(|tools| tools.matches("Read"))
            && !deny.matches("Read")
    }

    fn binding_for(&self, options: &Options, cwd: &str, env: &Environment) -> Binding {
        let mut binding = self.binding.clone();
        binding.sends_no_file_notes = is_set(env, "CLAUDE_CODE_DISABLE_ATTACHMENTS");
        binding.nobody_to_ask = !options.can_ask;
        binding.aliases.extend(options.tool_aliases.iter().map(|(built_in, alias)| (alias.clone(), built_in.clone())));

        let (surroundings, style) = (&mut binding.surroundings, paths::Style::HOST);
        surroundings.root.get_or_insert_with(|| cwd.to_owned());
        surroundings.more_roots =
            options.additional_directories.iter().map(|folder| style.fold(cwd, &style.portable(folder))).collect();
        surroundings.env = Arc::new(self.engine.policy_env.clone().into_iter().chain(env.clone()).collect());
        if self.is_tenant() {
            (surroundings.home, surroundings.private_home) = (env.get("HOME").cloned(), true);
        }
        binding
    }

    fn check_options(&self, options: &Options) -> Result<(), String> {
        if let Some(key) = options.keys.iter().find(|key| lists("prompt options", key)) {
            return Err(format!(
                "options.{key}: protect() takes only the SDK's options: query({{ prompt, options: protect(options) }})"
            ));
        }
        if let Some(key) = options.keys.iter().find(|key| lists(POLICY_KEYS, key)) {
            return Err(format!(
                "options.{key}: it belongs in the policy, the second argument: protect(options, {{ {key} }})"
            ));
        }
        if options.extra_args.contains_key("bare")
            || options.executable_args.iter().any(|argument| argument == "--bare")
        {
            return Err(
                "options.extraArgs.bare: --bare makes the SDK skip every hook, so nothing would be guarded".into()
            );
        }
        if is_set(&options.env, "CLAUDE_CODE_SIMPLE") {
            return Err("options.env.CLAUDE_CODE_SIMPLE: it makes the SDK skip every hook, so nothing would be \
                        guarded"
                .into());
        }
        if options.spawn_claude_code_process && self.engine.disk.is_none() {
            return Err("options.spawnClaudeCodeProcess: the agent's disk may not be this machine's. Say which in \
                        the policy: `disk: 'local'` or `disk: 'remote'`"
                .into());
        }
        if options.sandbox.get("enabled") == Some(&true.into()) {
            self.refuse_stop_command()?;
        }
        for (event, matchers) in &options.matchers {
            events::check_name(event).map_err(|error| format!("options.hooks: {error}"))?;
            // A matcher that starts with a parenthesis is a regex; `Bash(git *)` is a permission rule in the wrong place.
            let names = matchers.iter().flat_map(|matcher| matcher.split(['|', ','])).map(str::trim);
            let mut names = names
                .filter(|name| name.split_once('(').is_none_or(|(tool, _)| policy::BUILT_IN_TOOLS.contains(&tool)));
            if event.contains("ToolUse") || event.starts_with("Permission") {
                names
                    .try_for_each(check_tool_name)
                    .map_err(|error| format!("options.hooks.{event}: the matcher {error}"))?;
            }
        }
        Ok(())
    }
}

pub fn is_set(env: &Environment, name: &str) -> bool {
    env.get(name).is_some_and(|value| !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false" | "no" | "off"))
}
