//! `protect()`: what the SDK's options mean for the guard, and what the guard needs changed in them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::engine::{Binding, Guard, absolute};
use super::events;
use crate::audit::digest;
use crate::budget::Pace;
use crate::paths::{self, Location};
use crate::policy::{self, check_tool_name};
use crate::redact::{Freshness, Known};
use crate::rule::Rule;
use crate::workspace::Environment;

/// The starts of the names of the variables that a tenant's agent gets from the host.
const TENANT_VARIABLES: &str = "PATH= LANG= LC_ TERM= TZ= SHELL= USER= ANTHROPIC_ CLAUDE_CODE_ DISABLE_ HTTP_PROXY= HTTPS_PROXY= NO_PROXY= \
    NODE_EXTRA_CA_CERTS= SSL_CERT_ SYSTEMROOT= COMSPEC= PATHEXT=";
/// Those that it needs besides if the first is set.
const PROVIDER_VARIABLES: [(&str, &str); 2] =
    [("CLAUDE_CODE_USE_BEDROCK", "AWS_"), ("CLAUDE_CODE_USE_VERTEX", "CLOUD_ML_ VERTEX_ GOOGLE_")];

/// The SDK's options, as far as they concern the guard. A function stands here as `true`.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Options {
    cwd: Option<String>,
    /// The caller's, or else this process's.
    env: Environment,
    host_env: Environment,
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
}

/// The changes to the options.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    cwd: String,
    env: Environment,
    /// Deny rules to add.
    disallowed_tools: Vec<String>,
    /// Whether a failed command's output is to be redacted from an EXIT trap.
    wants_trap: bool,
}

impl Guard {
    /// The guard for one agent, and how that agent is to be started.
    pub fn launch(&self, options: &Value) -> Result<(Self, Plan), String> {
        let options: Options = policy::read("options", options)?;
        self.check_options(&options)?;
        let mut binding = self.binding.clone();
        let cwd = options
            .cwd
            .as_deref()
            .map(absolute)
            .or_else(|| binding.surroundings.root.clone())
            .unwrap_or_else(|| absolute("."));
        let mut env = match binding.user.as_ref().and_then(|user| user.tenant.clone()) {
            Some(tenant) => self.move_in(&tenant, &cwd, &options, &mut binding)?,
            None => options.env.clone(),
        };
        let has_read = options.tools.as_array().is_none_or(|tools| tools.contains(&"Read".into()))
            && !options.disallowed_tools.iter().any(|tool| tool == "Read");
        if self.policy.redacts
            && !(has_read && self.policy.tool_names.allow.as_ref().is_none_or(|tools| tools.matches("Read")))
        {
            // Only a Read stops the SDK's note about a changed file, so without that tool the notes must go.
            env.insert("CLAUDE_CODE_DISABLE_ATTACHMENTS".into(), "1".into());
        }
        binding.sends_no_file_notes = is_set(&env, "CLAUDE_CODE_DISABLE_ATTACHMENTS");
        binding.nobody_to_ask = !options.can_ask;
        binding.aliases.extend(options.tool_aliases.into_iter().map(|(built_in, alias)| (alias, built_in)));
        binding.surroundings.root.get_or_insert_with(|| cwd.clone());
        binding.surroundings.more_roots = options
            .additional_directories
            .iter()
            .map(|folder| paths::Style::HOST.fold(&cwd, &paths::Style::HOST.portable(folder)))
            .collect();
        binding.surroundings.env = Arc::new(self.engine.policy_env.clone().into_iter().chain(env.clone()).collect());

        let mut guard = Self::bound(Arc::clone(&self.engine), Arc::clone(&self.policy), binding)?;
        if options.setting_sources.is_none_or(|sources| !sources.is_empty()) {
            guard.binding.denied_imports =
                guard.leaking_imports(&cwd).into_iter().flat_map(|file| [file.real, file.written]).collect();
            guard.binding.denied_imports.dedup();
        }
        // In a deny rule, `//` starts an absolute path.
        let disallowed_tools = guard
            .binding
            .denied_imports
            .iter()
            .map(|path| format!("Read(//{})", path.trim_start_matches('/')))
            .collect();
        let wants_trap = self.policy.redacts && !guard.binding.surroundings.remote && cfg!(target_os = "linux");
        Ok((guard, Plan { cwd, env, disallowed_tools, wants_trap }))
    }

    fn check_options(&self, options: &Options) -> Result<(), String> {
        if options.extra_args.contains_key("bare")
            || options.executable_args.iter().any(|argument| argument == "--bare")
        {
            return Err(
                "options.extraArgs.bare: --bare makes the SDK skip every hook, so nothing would be guarded".into()
            );
        }
        if is_set(&options.env, "CLAUDE_CODE_SIMPLE") {
            return Err(
                "options.env.CLAUDE_CODE_SIMPLE: it makes the SDK skip every hook, so nothing would be guarded".into(),
            );
        }
        if options.spawn_claude_code_process && self.engine.disk.is_none() {
            return Err("options.spawnClaudeCodeProcess: the agent's disk may not be this machine's. Say which in the policy: `disk: 'local'` or `disk: 'remote'`".into());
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

    /// Gives a tenant's agent a home of its own, and returns its variables.
    fn move_in(
        &self,
        tenant: &str,
        cwd: &str,
        options: &Options,
        binding: &mut Binding,
    ) -> Result<Environment, String> {
        if !binding.surroundings.root.as_ref().is_some_and(|root| paths::contains(root, cwd)) {
            return Err(format!("options.cwd: {cwd} is outside the root of tenant `{tenant}`"));
        }
        let default = || {
            paths::join(
                &self.engine.state_folder,
                &format!("tenants/{}", digest(tenant.as_bytes()).chars().take(24).collect::<String>()),
            )
        };
        let home = binding.user.as_ref().and_then(|user| user.home.as_deref()).map_or_else(default, absolute);
        let providers =
            PROVIDER_VARIABLES.iter().filter(|(switch, _)| is_set(&options.env, switch)).map(|(_, starts)| *starts);
        let starts: Vec<_> = providers.chain([TENANT_VARIABLES]).flat_map(str::split_ascii_whitespace).collect();
        let is_needed =
            |name: &str| starts.iter().any(|start| format!("{}=", name.to_ascii_uppercase()).starts_with(start));
        // `{ ...process.env, A: 'b' }` means to give the agent only A.
        let is_given = |name: &String, value: &String| options.host_env.get(name) != Some(value);
        let mut env: Environment = options
            .env
            .iter()
            .filter(|(name, value)| is_needed(name) || is_given(name, value))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        for (name, inside) in
            [("HOME", ""), ("TMPDIR", "/tmp"), ("CLAUDE_CODE_TMPDIR", "/tmp"), ("CLAUDE_CONFIG_DIR", "/.claude")]
        {
            let folder = format!("{home}{inside}");
            if !binding.surroundings.remote {
                crate::private::make_folder(Path::new(&folder))
                    .map_err(|error| format!("the tenant's folder {folder} cannot be made: {error}"))?;
            }
            env.insert(name.into(), folder);
        }
        (binding.surroundings.home, binding.surroundings.private_home) = (Some(home), true);
        Ok(env)
    }

    /// The files with secrets that CLAUDE.md files would import at startup, where no hook sees it.
    fn leaking_imports(&self, cwd: &str) -> Vec<Location> {
        if !self.is_on(Rule::SecretImport) || !self.policy.enforces {
            return Vec::new();
        }
        let site = self.site(cwd);
        let disk = site.workspace.disk(Pace::Patient);
        // This runs on the event loop, so in a large tree only names and shapes count.
        let known: Arc<Known> = self
            .policy
            .redacts
            .then(|| self.known(&site, Freshness::LastSeen, Pace::Quick))
            .flatten()
            .unwrap_or_default();
        let folders = paths::ancestors(cwd).chain([site.workspace.config.real.as_str()]);
        folders
            .flat_map(|folder| self.imports(&site, &disk, &known).in_instructions(&Location::unseen(folder.to_owned())))
            .collect()
    }
}

fn is_set(env: &Environment, name: &str) -> bool {
    env.get(name).is_some_and(|value| !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false" | "no" | "off"))
}
