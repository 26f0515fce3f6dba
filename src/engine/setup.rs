//! A compiled policy with its stores: what all the guards made from it share.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::Host;
use super::added::AddedSecrets;
use super::functions::Functions;
use super::quotas::Quotas;
use super::trail::Trail;
use crate::audit::digest;
use crate::guards::OwnPaths;
use crate::model::conventions::Conventions;
use crate::paths::{self, Disk, Follow, Location, Platform};
use crate::policy::options::{DiskKind, Policy};
use crate::policy::{self, At, Compiled, Invalid};
use crate::session::Sessions;
use crate::support::budget::Pace;
use crate::support::state::StateFolders;
use crate::workspace::{Environment, Surroundings};

/// Where the agents are, which a new policy must leave as it is.
const FIXED_KEYS: [&str; 4] = ["root", "home", "env", "disk"];

/// A policy as the host hands it over.
pub struct PolicySource {
    pub json: Value,
    /// Where it was read from.
    pub file: Option<String>,
    pub host: Option<Arc<dyn Host>>,
    /// The script that the host process runs.
    pub program: Option<String>,
}

pub struct Engine {
    json: Value,
    conventions: &'static Conventions,
    base: Arc<Compiled>,
    roles: BTreeMap<String, Arc<Compiled>>,
    /// Tells this policy, and those that replace it, from others that see the same session.
    pub fingerprint: String,
    pub sessions: Arc<Sessions>,
    pub added: Arc<AddedSecrets>,
    pub quotas: Quotas,
    pub trail: Trail,
    pub functions: Functions,
    pub own_paths: OwnPaths,
    pub state: StateFolders,
    /// The home folder that `state` was chosen for.
    pub home: Option<String>,
    /// The variables that the policy gives the agent.
    pub policy_env: Environment,
    pub disk: Option<DiskKind>,
}

/// `path` from this process's folder.
pub fn absolute(path: &str) -> String {
    absolute_on(Platform::HOST, path)
}

/// The same for a path of the agent's.
pub fn absolute_on(platform: Platform, path: &str) -> String {
    platform.absolute(&std::env::current_dir().unwrap_or_default().to_string_lossy(), path)
}

impl Engine {
    /// Also returns the surroundings that the policy names.
    pub fn new(
        source: PolicySource,
        host_env: Environment,
        conventions: &'static Conventions,
    ) -> Result<(Self, Surroundings), Invalid> {
        let PolicySource { json, file, host, program } = source;
        let mut options: Policy = policy::read("policy", &json)?;
        let (policy_env, functions, fingerprint) = (options.env.take(), Functions(host), fingerprint(&json));
        let platform = options.platform.unwrap_or_default();
        let home = options.home.as_deref().map(|home| absolute_on(platform, home));
        let state = state_folders(home.as_deref(), policy_env.as_ref(), &host_env);
        // Counters and tenants' homes are here whatever XDG_STATE_HOME says, since stored ones must be found again.
        let in_home = |name: &str| {
            let home = home.as_ref().or(host_env.get("HOME")).or(host_env.get("USERPROFILE"));
            absolute(&format!("{}/.local/state/hookwall/{name}", home.map_or(".", |home| home)))
        };
        let application = || application(program.as_deref(), options.root.as_deref());
        let quotas =
            Quotas::new(options.counters.take().unwrap_or_default(), in_home("counters.db"), application, &functions)?;
        let trail = Trail::new(options.audit.take(), options.on_event, &fingerprint, &functions)?;
        let tenants = in_home("tenants");

        let state_home =
            home.clone().or_else(|| [policy_env.as_ref(), Some(&host_env)].into_iter().flatten().find_map(home_in));
        let (disk, root, roles) =
            (options.disk, options.root.as_deref().map(|root| absolute_on(platform, root)), options.roles.take());
        let base = Arc::new(Compiled::from_json("policy", json.clone(), conventions)?);
        let compile = |(name, role): (String, Value)| {
            let key = format!("policy.roles.{name}");
            let merged = policy::with_role(&json, &role).at(&key)?;
            Compiled::from_json(&key, merged, conventions).map(|role| (name, Arc::new(role)))
        };
        let roles: BTreeMap<_, _> = roles.into_iter().flatten().map(compile).collect::<Result<_, _>>()?;

        let resolver = Disk::new(Pace::Patient, true, None);
        let real = |path: &str| resolver.locate(&Location::unknown(), &absolute(path), Follow::All).real;
        let counts =
            json.get("counters").is_some() || roles.values().chain([&base]).any(|policy| !policy.limits.is_empty());
        let files = file.into_iter().chain(trail.file()).chain(quotas.files().filter(|_| counts));
        let own_paths = OwnPaths {
            files: files.map(|file| real(&file)).collect(),
            folders: state.both().iter().map(|folder| real(&folder.to_string_lossy())).collect(),
            tenants: real(&tenants),
        };
        let surroundings = Surroundings {
            root,
            home,
            env: Arc::new(policy_env.clone().unwrap_or(host_env)),
            platform,
            remote: disk == Some(DiskKind::Remote),
            conventions: Some(conventions),
            state: Some(state.clone()),
            ..Surroundings::default()
        };
        let engine = Self {
            json,
            conventions,
            base,
            roles,
            fingerprint,
            sessions: Arc::new(Sessions::new(state.clone())),
            added: Arc::default(),
            quotas,
            trail,
            functions,
            own_paths,
            state,
            home: state_home,
            policy_env: policy_env.unwrap_or_default(),
            disk,
        };
        Ok((engine, surroundings))
    }

    /// The engine for another policy, with what this one has learnt.
    pub fn succeeded_by(&self, source: PolicySource, host_env: Environment) -> Result<Self, Invalid> {
        if let Some(key) = FIXED_KEYS.into_iter().find(|key| source.json.get(key) != self.json.get(key)) {
            return Err(Invalid::of(format!("policy.{key}"), "it cannot change under agents that are running"));
        }
        let (next, _) = Self::new(source, host_env, self.conventions)?;
        let (sessions, added) = (Arc::clone(&self.sessions), Arc::clone(&self.added));
        Ok(Self { sessions, added, fingerprint: self.fingerprint.clone(), ..next })
    }

    /// The policy for a role, tightened by a user's `own`.
    pub fn policy_for(&self, role: Option<&str>, own: Option<&Value>) -> Result<Arc<Compiled>, Invalid> {
        let unknown = |role| {
            let hint = policy::suggestion(role, self.roles.keys().map(String::as_str));
            Invalid::of("user.role", format!("unknown role `{role}`{hint}"))
        };
        let compiled = role.map_or(Ok(&self.base), |role| self.roles.get(role).ok_or_else(|| unknown(role)))?;
        let Some(own) = own else { return Ok(Arc::clone(compiled)) };
        let of_role = role.and_then(|role| self.json.get("roles")?.get(role));
        let base = of_role.map(|role| policy::with_role(&self.json, role)).transpose()?;
        policy::with_own(base.as_ref().unwrap_or(&self.json), compiled, own, self.conventions).map(Arc::new)
    }

    /// A policy that denies every call, for a user whom a new policy no longer fits.
    pub fn closed_policy(&self, cause: &Invalid) -> Option<Arc<Compiled>> {
        let reason = format!("The policy has changed, and does not fit this agent: {cause}");
        let json = serde_json::json!({ "rules": [{ "id": "failure", "decision": "deny", "reason": reason }] });
        Compiled::from_json("policy", json, self.conventions).ok().map(Arc::new)
    }

    /// The home that a tenant gets by default. Its name is a hash, since a tenant's may be any text.
    pub fn home_of_tenant(&self, tenant: &str) -> String {
        paths::join(&self.own_paths.tenants, &digest(tenant.as_bytes()).chars().take(24).collect::<String>())
    }
}

/// The folder of the package that the host's script belongs to. A script in a dependency is some tool that many
/// applications use, so the project that it is run for counts instead.
fn application(program: Option<&str>, root: Option<&str>) -> String {
    let own_script = program.filter(|script| !script.is_empty() && !script.contains("node_modules")).map(absolute);
    let start = match &own_script {
        Some(script) => paths::parent(script).unwrap_or(script).to_owned(),
        None => absolute(root.filter(|_| program.is_none()).unwrap_or(".")),
    };
    let is_package = |folder: &&str| std::path::Path::new(folder).join("package.json").exists();
    paths::ancestors(&start).find(is_package).unwrap_or(&start).to_owned()
}

pub fn home_in(env: &Environment) -> Option<String> {
    env.get("HOME").or_else(|| env.get("USERPROFILE")).filter(|home| !home.is_empty()).cloned()
}

pub fn state_folders(home: Option<&str>, policy_env: Option<&Environment>, host_env: &Environment) -> StateFolders {
    let first_set = |envs: &[Option<&Environment>], names: &[&str]| {
        let mut values = envs.iter().flatten().flat_map(|env| names.iter().filter_map(|name| env.get(*name)));
        values.find(|value| !value.is_empty()).cloned()
    };
    let either = [policy_env, Some(host_env)];
    let system_home = || Some(std::env::home_dir()?.to_string_lossy().into_owned());
    let home = home.map(str::to_owned).or_else(|| first_set(&either, &["HOME", "USERPROFILE"])).or_else(system_home);
    StateFolders::new(
        first_set(&either, &["XDG_STATE_HOME"]).as_deref(),
        &home.unwrap_or_default(),
        first_set(&[Some(host_env)], &["TMPDIR", "TEMP"]).as_deref().unwrap_or("/tmp"),
    )
}

fn fingerprint(policy: &Value) -> String {
    // It must not let anyone test guesses at the audit key or at a variable.
    let mut hashed = policy.clone();
    for pointer in ["/env", "/audit/key"] {
        hashed.pointer_mut(pointer).map(Value::take);
    }
    hashed.sort_all_objects();
    digest(hashed.to_string().as_bytes())
}
