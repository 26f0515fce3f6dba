//! A tenant's agent: its private home, and the variables that it gets.

use std::path::Path;

use super::settings::is_set;
use crate::engine::{Guard, absolute};
use crate::paths::{self, Disk, Follow, Location};
use crate::policy::Invalid;
use crate::secrets::values::is_secret_name;
use crate::support::budget::Pace;
use crate::workspace::Environment;

/// The starts of the names of the variables that a tenant's agent gets from the host.
const NEEDED_VARIABLES: &str = "PATH= LANG= LC_ TERM= TZ= SHELL= USER= ANTHROPIC_ CLAUDE_CODE_ DISABLE_ HTTP_PROXY= \
                                HTTPS_PROXY= NO_PROXY= NODE_EXTRA_CA_CERTS= SSL_CERT_ SYSTEMROOT= COMSPEC= PATHEXT=";
/// Those that it needs besides if the first is set.
const PROVIDER_VARIABLES: [(&str, &str); 2] =
    [("CLAUDE_CODE_USE_BEDROCK", "AWS_"), ("CLAUDE_CODE_USE_VERTEX", "CLOUD_ML_ VERTEX_ GOOGLE_")];
/// What pays for the model, whoever set it.
const MODEL_CREDENTIALS: [&str; 4] =
    ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN"];
/// The variables that name a private folder, each with its place in the home folder.
const PRIVATE_FOLDERS: [(&str, &str); 4] =
    [("HOME", ""), ("TMPDIR", "/tmp"), ("CLAUDE_CODE_TMPDIR", "/tmp"), ("CLAUDE_CONFIG_DIR", "/.claude")];

/// Makes the tenant's private folders, and returns the variables that name them.
pub fn private_folders(guard: &Guard, tenant: &str, cwd: &str) -> Result<Environment, Invalid> {
    let surroundings = &guard.assignee.surroundings;
    let disk = Disk::new(Pace::Patient, !surroundings.remote, None);
    let real = |path: &str| disk.locate(&Location::unknown(), path, Follow::All).real;
    if !surroundings.root.as_ref().is_some_and(|root| paths::contains(&real(root), &real(cwd))) {
        return Err(Invalid::of("options.cwd", format!("{cwd} is outside the root of tenant `{tenant}`")));
    }
    let chosen = guard.assignee.user.as_ref().and_then(|user| user.home.as_deref());
    let home = chosen.map_or_else(|| guard.engine.home_of_tenant(tenant), absolute);
    let make = |(variable, inside): (&str, &str)| {
        let folder = format!("{home}{inside}");
        if !surroundings.remote {
            crate::support::private::make_folder(Path::new(&folder))
                .map_err(|error| Invalid::new(format!("the tenant's folder {folder} cannot be made: {error}")))?;
        }
        Ok((variable.to_owned(), folder))
    };
    PRIVATE_FOLDERS.into_iter().map(make).collect()
}

/// Of `env`, what the SDK needs and what the caller added: `{ ...process.env, A: 'b' }` means to give only A.
pub fn without_hosts_own(mut env: Environment, host_env: &Environment) -> Environment {
    let providers = PROVIDER_VARIABLES.iter().filter(|(switch, _)| is_set(&env, switch));
    let lists = providers.map(|(_, starts)| *starts).chain([NEEDED_VARIABLES]);
    let starts: Vec<_> = lists.flat_map(str::split_ascii_whitespace).collect();
    env.retain(|name, value| {
        let assignment = format!("{}=", name.to_ascii_uppercase());
        host_env.get(name) != Some(value) || starts.iter().any(|start| assignment.starts_with(start))
    });
    env
}

/// Takes the operator's credentials, which Claude Code needs, away from the tenant's commands.
pub fn shell_script(env: &Environment, host_env: &Environment) -> String {
    let is_credential =
        |name: &str| is_secret_name(name) || name.ends_with("_CREDENTIALS") || name.ends_with("_KEY_ID");
    let inherited = env.iter().filter(|(name, value)| host_env.get(*name) == Some(value) && is_credential(name));
    let names = inherited.map(|(name, _)| name.as_str()).filter(|name| crate::shell::is_name(name));
    let own_script = env.get("CLAUDE_ENV_FILE").map(|file| format!(". '{}'\n", file.replace('\'', r"'\''")));
    format!(
        "unset {}\n{}",
        names.chain(MODEL_CREDENTIALS).collect::<Vec<_>>().join(" "),
        own_script.unwrap_or_default()
    )
}
