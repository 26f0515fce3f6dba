//! `protect()`: what the SDK's options mean for the guard, and what the guard needs changed in them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agent::Launched;
use super::instructions::Instructions;
use super::settings::{SIMPLE, SettingSources, Settings, is_set};
use super::{Agent, events, gate, os_sandbox, tenants, transcripts};
use crate::engine::{Assignee, Guard, Occasion, Scene, absolute};
use crate::harness::CONVENTIONS;
use crate::paths::Platform;
use crate::policy::{self, At, Gate, Invalid, check_tool_name};
use crate::support::names::lists;
use crate::workspace::Environment;

/// The first SDK that has mods, and that blocks a call when its hook fails, as far as has been measured.
const OLDEST_SDK: [u32; 3] = [0, 3, 358];
const NO_FILE_NOTES: &str = "CLAUDE_CODE_DISABLE_ATTACHMENTS";
/// With none of these the agent is signed in, perhaps to a team whose policy restricts mods.
const OWN_CREDENTIALS: &str =
    "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY";

/// The keys of a policy that are not also options of the SDK, which would pass over them in silence.
const POLICY_KEYS: &str = "preset root secrets commands network patterns overrides rules limits counters roles redact \
    prompts approvals stop audit onEvent";

/// The SDK's options, as far as they concern the guard. A function stands here as `true`.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SdkOptions {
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
    settings: Value,
    managed_settings: Value,
    /// Only each server's variables and headers.
    mcp_servers: Value,
    resume: Option<String>,
    r#continue: bool,
    session_store: bool,
    /// That of the installed SDK, if it can be found.
    sdk_version: Option<String>,
}

/// The changes to the options.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    cwd: String,
    env: Environment,
    /// Deny rules to add.
    disallowed_tools: Vec<String>,
    /// To replace the caller's, which it includes.
    settings: Option<Value>,
    /// Where the agent's private files go, if it is to have any.
    private_folder: Option<String>,
    has_gate: bool,
    /// Whether the gate must start a program to reach this process. Claude Code does not let it use a named pipe.
    needs_relay: bool,
    /// What the agent's shell is to run before each command.
    shell_script: Option<String>,
    cleans_stored_sessions: bool,
    /// The settings of the OS sandbox, the caller's own included.
    sandbox: Option<Value>,
}

/// The guard for one agent, and how that agent is to be started.
pub fn launch(base: &Guard, options: &Value) -> Result<(Agent, Plan), Invalid> {
    let options: SdkOptions = policy::read("options", options)?;
    check_options(base, &options)?;
    let Assignee { surroundings, .. } = &base.assignee;
    let cwd = absolute(options.cwd.as_deref().or(surroundings.root.as_deref()).unwrap_or("."));
    let mut env = options.env.clone();
    if let Some(tenant) = base.tenant() {
        env = tenants::without_hosts_own(env, &options.host_env);
        env.extend(tenants::private_folders(base, tenant, &cwd)?);
    }
    let settings = Settings::read(&SettingSources {
        cwd: &cwd,
        env: &env,
        remote: surroundings.remote,
        enabled: options.setting_sources.as_deref(),
        given: options.extra_args.get("settings").filter(|_| options.settings.is_null()).unwrap_or(&options.settings),
        managed: &options.managed_settings,
        servers: &options.mcp_servers,
    })?;
    settings.check()?;

    let (redacts, needs_files) = (base.policy.redacts, base.policy.redacts || base.is_tenant());
    // From another machine, neither the files nor this process could be reached.
    let private_folder = (needs_files && !surroundings.remote).then(|| gate::folder(&base.engine.state)).flatten();
    let has_gate = redacts && private_folder.is_some();
    let expects_full_gate = has_gate
        && !settings.hinder_mods()
        && !options.extra_args.contains_key("safe-mode")
        && OWN_CREDENTIALS.split(' ').any(|name| is_set(&env, name));
    if redacts && !has_read_tool(base, &options) {
        // Only a Read stops the SDK's note about a changed file, so without that tool the notes must go.
        env.insert(NO_FILE_NOTES.into(), "1".into());
    }

    let guard = Arc::new(base.rebound(assignee_for(base, &options, &cwd, &env, &settings))?);
    let scene = Scene::new(&guard, Occasion { cwd: cwd.clone(), ..Occasion::default() });
    let instructions = match options.setting_sources.as_deref() {
        Some([]) => Instructions::default(),
        _ if expects_full_gate => Instructions { were_left_to_gate: true, ..Instructions::default() },
        _ => Instructions::survey(&scene),
    };
    let sandbox = os_sandbox::settings(&guard, &cwd, &options.sandbox)?;
    if sandbox.is_some() && base.is_tenant() {
        // The SDK keeps the sandbox's sockets there, whose paths must be short. Commands get CLAUDE_CODE_TMPDIR.
        env.remove("TMPDIR");
    }
    let launched = Launched {
        aliases: options.tool_aliases.iter().map(|(built_in, alias)| (alias.clone(), built_in.clone())).collect(),
        nobody_to_ask: !options.can_ask,
        sends_no_file_notes: is_set(&env, NO_FILE_NOTES),
        has_gate,
        instructions,
        resumption: Default::default(),
    };
    if options.resume.is_some() || options.r#continue {
        let resumed = match options.session_store {
            true => options.resume.clone().map(|id| (id, false)),
            false => transcripts::clean_on_disk(&scene, options.resume.as_deref()),
        };
        resumed.into_iter().for_each(|(id, is_clean)| launched.resumption.start(id, is_clean));
    }

    // In a deny rule, `//` starts an absolute path, and a drive is spelt as Git Bash does.
    let platform = guard.assignee.surroundings.platform;
    let deny_rule = |path: &String| {
        let path = platform.without_drive_letter(path).unwrap_or_else(|| path.clone());
        format!("Read(//{})", os_sandbox::as_glob(path.trim_start_matches('/')))
    };
    let excluded = launched.instructions.redacted.keys().map(|path| os_sandbox::as_glob(path)).collect();
    let plan = Plan {
        disallowed_tools: launched.instructions.denied_imports.iter().map(deny_rule).collect(),
        settings: settings.into_option(excluded),
        shell_script: base.is_tenant().then(|| tenants::shell_script(&env, &options.host_env)),
        cleans_stored_sessions: redacts && options.session_store,
        cwd,
        env,
        private_folder,
        has_gate,
        needs_relay: platform == Platform::Windows,
        sandbox,
    };
    Ok((Agent::launched(guard, launched), plan))
}

fn has_read_tool(guard: &Guard, options: &SdkOptions) -> bool {
    let Gate { allow, deny } = &guard.policy.tool_names;
    options.tools.as_array().is_none_or(|tools| tools.contains(&"Read".into()))
        && !options.disallowed_tools.iter().any(|tool| tool == "Read")
        && allow.as_ref().is_none_or(|tools| tools.matches("Read"))
        && !deny.matches("Read")
}

fn assignee_for(base: &Guard, options: &SdkOptions, cwd: &str, env: &Environment, settings: &Settings) -> Assignee {
    let mut assignee = base.assignee.clone();
    assignee.is_contained = options.sandbox.get("enabled") == Some(&true.into());
    let surroundings = &mut assignee.surroundings;
    surroundings.root.get_or_insert_with(|| cwd.to_owned());
    surroundings.more_roots =
        options.additional_directories.iter().map(|folder| surroundings.platform.absolute(cwd, folder)).collect();
    surroundings.env = Arc::new(base.engine.policy_env.clone().into_iter().chain(env.clone()).collect());
    surroundings.other_variables = settings.variables();
    if base.is_tenant() {
        (surroundings.home, surroundings.private_home) = (env.get("HOME").cloned(), true);
    }
    assignee
}

fn check_options(guard: &Guard, options: &SdkOptions) -> Result<(), Invalid> {
    if let Some(key) = options.keys.iter().find(|key| lists("prompt options", key)) {
        return Err(Invalid::of(
            format!("options.{key}"),
            "protect() takes only the SDK's options: query({ prompt, options: protect(options) })",
        ));
    }
    if let Some(key) = options.keys.iter().find(|key| lists(POLICY_KEYS, key)) {
        return Err(Invalid::of(
            format!("options.{key}"),
            format!("it belongs in the policy, the second argument: protect(options, {{ {key} }})"),
        ));
    }
    if options.extra_args.contains_key("bare") || options.executable_args.iter().any(|argument| argument == "--bare") {
        return Err(Invalid::of(
            "options.extraArgs.bare",
            "--bare makes the SDK skip every hook, so nothing would be guarded",
        ));
    }
    if is_set(&options.env, SIMPLE) {
        return Err(Invalid::of(
            "options.env.CLAUDE_CODE_SIMPLE",
            "it makes the SDK skip every hook, so nothing would be \
                        guarded",
        ));
    }
    if options.spawn_claude_code_process && guard.engine.disk.is_none() {
        return Err(Invalid::of(
            "options.spawnClaudeCodeProcess",
            "the agent's disk may not be this machine's. Say which in \
                        the policy: `disk: 'local'` or `disk: 'remote'`",
        ));
    }
    let numbers = |version: &str| version.split(['.', '-']).map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    if let Some(version) =
        options.sdk_version.as_deref().filter(|version| numbers(version).as_slice() < &OLDEST_SDK[..])
    {
        let [major, minor, patch] = OLDEST_SDK;
        return Err(Invalid::new(format!(
            "@anthropic-ai/claude-agent-sdk {version} is too old to be guarded: install {major}.{minor}.{patch} or later"
        )));
    }
    for (event, matchers) in &options.matchers {
        events::known(event).at("options.hooks")?;
        // A matcher that starts with a parenthesis is a regex; `Bash(git *)` is a permission rule in the wrong place.
        let names = matchers.iter().flat_map(|matcher| matcher.split(['|', ','])).map(str::trim);
        let mut names =
            names.filter(|name| name.split_once('(').is_none_or(|(tool, _)| CONVENTIONS.tools.contains(&tool)));
        if event.contains("ToolUse") || event.starts_with("Permission") {
            names
                .try_for_each(|name| check_tool_name(name, &CONVENTIONS))
                .map_err(|fault| Invalid::of(format!("options.hooks.{event}"), format!("the matcher {fault}")))?;
        }
    }
    Ok(())
}
