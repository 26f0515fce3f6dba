//! The policy's folders, secret files and hosts, as settings for the SDK's OS sandbox.

use std::ops::ControlFlow;

use serde_json::{Map, Value, json};

use super::names::HOME;
use crate::engine::Guard;
use crate::model::rule::{Decision, Rule};
use crate::paths::{self, Disk, Follow, Kind, Selection};
use crate::policy::options::SandboxOptions;
use crate::policy::{Gate, Hosts, Invalid};
use crate::secrets::{COMMON_NAMES, Mention};
use crate::support::budget::Pace;
use crate::workspace::Workspace;

/// What programs need in order to start. Not all of `/usr` or `/opt`, where services often keep their tenants.
const SYSTEM_FOLDERS: &str = "/bin /sbin /lib /lib32 /lib64 /etc /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 \
                              /usr/libexec /usr/include /usr/share /usr/local/bin /usr/local/lib /usr/local/include \
                              /usr/local/share /opt/homebrew /System /private/etc";

/// The SDK's `sandbox` option, with the caller's `own` merged in. `None` if the policy does not enforce one.
pub fn settings(guard: &Guard, cwd: &str, own: &Value) -> Result<Option<Value>, Invalid> {
    let Some(options) = guard.policy.sandbox.as_ref().filter(|sandbox| sandbox.os && guard.policy.enforces) else {
        return Ok(None);
    };
    let premises = guard.premises(cwd);
    let disk = premises.workspace.disk(Pace::Patient);
    let filesystem = filesystem(guard, options, &Folders { workspace: &premises.workspace, disk: &disk });
    if disk.budget.is_spent() {
        return Err(Invalid::of("policy.sandbox.os", "the project is too large to find all its secret files"));
    }
    let mut settings = json!({
        "enabled": true,
        "failIfUnavailable": true,
        "allowUnsandboxedCommands": false,
        "autoAllowBashIfSandboxed": false,
        "excludedCommands": [],
        "filesystem": filesystem,
        "network": network(guard, own.pointer("/network/allowedDomains").is_some()),
    });
    if own.get("excludedCommands").and_then(Value::as_array).is_some_and(|commands| !commands.is_empty()) {
        return Err(contradiction("options.sandbox.excludedCommands"));
    }
    merge(&mut settings, own, "options.sandbox")?;
    Ok(Some(settings))
}

fn filesystem(guard: &Guard, options: &SandboxOptions, folders: &Folders<'_>) -> Value {
    let workspace = folders.workspace;
    let mut writable = folders.listed(options.write.as_deref());
    // Not a tenant's whole home: its shell start-up files run outside the sandbox.
    writable.extend(workspace.private_home.then(|| workspace.temp.real.clone()));
    let secret_files = folders.secret_files();
    let secrets_under = |rule: Rule| secret_files.iter().filter(move |_| guard.is_on(rule));

    // The SDK lets commands write in the roots unless told otherwise.
    let read_only: Vec<_> = workspace.roots().flat_map(|root| folders.all_but(&root.real, &writable)).collect();
    let deny_write = secrets_under(Rule::SecretWrite).chain(&guard.engine.own_paths.files).chain(&read_only);
    let deny_write: Vec<_> = deny_write.map(|path| as_glob(path)).collect();
    let mut deny_read: Vec<_> = secrets_under(Rule::SecretRead).map(|path| as_glob(path)).collect();
    let mut readable = Vec::new();
    if guard.policy.confines_reads(guard.is_tenant()) && guard.is_on(Rule::SandboxRead) {
        deny_read.push("/".into());
        readable = [folders.listed(options.read.as_deref()), writable.clone(), folders.for_programs()].concat();
    }
    json!({
        "disabled": false,
        "allowWrite": writable,
        "denyWrite": deny_write,
        "denyRead": deny_read,
        "allowRead": readable,
    })
}

fn network(guard: &Guard, caller_lists_hosts: bool) -> Value {
    let Gate { allow, deny } = &guard.policy.hosts;
    let unlisted = guard.policy.decision(Rule::NetworkUnlisted, guard.is_tenant());
    let allowed = allow.as_ref().filter(|_| unlisted != Decision::Pass).map(Hosts::patterns);
    let mut network = Map::from_iter([("deniedDomains".into(), deny.patterns().into())]);
    if allowed.is_some() && unlisted == Decision::Deny {
        network.insert("strictAllowlist".into(), true.into());
    }
    // The sandbox starts from no hosts, and a policy from all.
    let all = || if caller_lists_hosts { Vec::new() } else { vec!["*".to_owned()] };
    network.insert("allowedDomains".into(), allowed.unwrap_or_else(all).into());
    network.into()
}

/// Real paths in one workspace.
struct Folders<'a> {
    workspace: &'a Workspace,
    disk: &'a Disk,
}

impl Folders<'_> {
    /// The folders of a list in the policy, where `.` and no list at all stand for the roots.
    fn listed(&self, folders: Option<&[String]>) -> Vec<String> {
        let roots = || self.workspace.roots().map(|root| root.real.clone()).collect::<Vec<_>>();
        let resolve =
            |folder: &String| if folder == "." { roots() } else { vec![self.workspace.locate(folder, self.disk).real] };
        folders.map_or_else(roots, |folders| folders.iter().flat_map(resolve).collect())
    }

    /// The secret files that exist now. The SDK would put an empty file in the place of one that does not.
    fn secret_files(&self) -> Vec<String> {
        let (workspace, disk, secrets) = (self.workspace, self.disk, &self.workspace.secrets);
        // These may be links, which a walk passes over.
        let named = secrets.stores().chain(COMMON_NAMES.iter().map(|name| paths::join(&workspace.root.written, name)));
        let mut files: Vec<_> = named
            .map(|path| workspace.locate(&path, disk))
            .filter(|file| file.kind == Kind::File && secrets.is_secret(file, Mention::Read, disk))
            .map(|file| file.real)
            .collect();
        let keys = disk.locate(&workspace.home, ".ssh", Follow::All);
        for top in workspace.roots().chain([&keys]).filter(|top| top.kind == Kind::Folder) {
            secrets.find(top, &Selection::default(), false, workspace.ignores(disk), |file| {
                files.push(file.real.clone());
                ControlFlow::<()>::Continue(())
            });
        }
        // Git cannot read a file that is hidden, and its objects hold a committed one anyway.
        files.retain(|file| !workspace.repository(file, disk).is_some_and(|repository| repository.is_committed(file)));
        files.sort_unstable();
        files.dedup();
        files
    }

    /// What is at `path`, less the `kept` folders. A denied folder cannot have an allowed one inside it.
    fn all_but(&self, path: &str, kept: &[String]) -> Vec<String> {
        if kept.iter().any(|folder| paths::contains(folder, path)) {
            return Vec::new();
        }
        if !kept.iter().any(|folder| paths::contains(path, folder)) {
            return vec![path.to_owned()];
        }
        let entries = self.disk.entries(path).into_iter().filter(|(_, kind)| *kind != Kind::Link);
        entries.flat_map(|(name, _)| self.all_but(&paths::join(path, &name), kept)).collect()
    }

    /// The system's programs, those on the agent's PATH with their libraries, and what the SDK's shell loads.
    fn for_programs(&self) -> Vec<String> {
        let Workspace { env, home, private_home, .. } = self.workspace;
        let on_path = env.get("PATH").into_iter().flat_map(|path| path.split(':')).filter(|bin| bin.starts_with('/'));
        let installed = on_path.flat_map(|bin| [bin.to_owned(), paths::join(paths::parent(bin).unwrap_or(bin), "lib")]);
        let mut folders: Vec<_> = SYSTEM_FOLDERS.split_ascii_whitespace().map(str::to_owned).chain(installed).collect();
        folders.retain(|folder| self.disk.kind(folder) != Kind::Missing);
        folders.push(if *private_home {
            home.real.clone()
        } else {
            paths::join(&self.workspace.home_of(&HOME, self.disk).real, "shell-snapshots")
        });
        folders.sort_unstable();
        folders.dedup();
        folders
    }
}

/// The SDK reads these paths as globs, so `app/[id]/.env` as it stands would not match itself.
pub fn as_glob(path: &str) -> String {
    path.replace(['[', ']', '*'], "?")
}

fn contradiction(key: &str) -> Invalid {
    Invalid::of(key, "it would let commands out of the sandbox that the policy's `sandbox.os` asks for")
}

/// Lists are joined and new keys added. Of the switches that are set here, only approving is the caller's to change.
fn merge(settings: &mut Value, own: &Value, key: &str) -> Result<(), Invalid> {
    match (settings, own) {
        (_, Value::Null) => {}
        (Value::Object(settings), Value::Object(own)) => {
            for (name, value) in own {
                merge(settings.entry(name).or_insert(Value::Null), value, &format!("{key}.{name}"))?;
            }
        }
        (Value::Array(settings), Value::Array(own)) => settings.extend_from_slice(own),
        (slot, _) if slot.is_null() || slot == own || key.ends_with(".autoAllowBashIfSandboxed") => *slot = own.clone(),
        _ => return Err(contradiction(key)),
    }
    Ok(())
}
