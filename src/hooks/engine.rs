//! A compiled policy with its stores, and the guards that share it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;

use super::background::Host;
use super::events::BaseHookInput;
use super::instructions::Instructions;
use super::quotas::Store;
use super::trail::Audit;
use crate::model::rule::{Decision, Rule};
use crate::paths::{self, Disk, Follow, Location, Style};
use crate::policy::options::{DiskKind, Policy, User};
use crate::policy::{self, Callback, Compiled};
use crate::redact::Vault;
use crate::secrets::values::Secret;
use crate::session::Sessions;
use crate::support::budget::Pace;
use crate::workspace::{Environment, Surroundings, Workspace};

/// What all the guards made from one policy share.
pub struct Engine {
    base: Arc<Compiled>,
    roles: BTreeMap<String, Arc<Compiled>>,
    pub sessions: Sessions,
    pub audit: Option<Audit>,
    pub store: Store,
    pub listener: Option<Callback>,
    pub host: Option<Box<dyn Host>>,
    /// The real paths of the policy file, the log and the counters.
    pub own_files: Vec<String>,
    /// The values that the host has added.
    pub added_secrets: Mutex<Vec<Secret>>,
    pub policy_env: Environment,
    pub disk: Option<DiskKind>,
    /// Where counters and tenants' homes go by default.
    pub state_folder: String,
}

/// A policy applied to one user and one workspace.
pub struct Guard {
    pub(super) engine: Arc<Engine>,
    pub(super) policy: Arc<Compiled>,
    pub(super) binding: Binding,
    site: OnceLock<Arc<Site>>,
    provisional: OnceLock<Arc<Site>>,
}

/// A workspace, and the secrets' values in it.
pub struct Site {
    pub workspace: Workspace,
    pub vault: Vault,
}

#[derive(Clone, Debug, Default)]
pub struct Binding {
    pub user: Option<User>,
    pub surroundings: Surroundings,
    /// Built-in tools, by the names that they arrive under.
    pub aliases: BTreeMap<String, String>,
    /// Known to be true only of an agent that `protect()` has set up.
    pub nobody_to_ask: bool,
    pub sends_no_file_notes: bool,
    pub instructions: Instructions,
    /// It lives for one event, so its sessions remember nothing.
    pub is_short_lived: bool,
}

/// `path` from this process's folder.
pub fn absolute(path: &str) -> String {
    let cwd = std::env::current_dir().unwrap_or_default();
    Style::HOST.fold(&Style::HOST.portable(&cwd.to_string_lossy()), &Style::HOST.portable(path))
}

impl Guard {
    /// `file` is where the policy was read from. The error says what is wrong with the policy.
    pub fn new(
        source: &Value,
        file: Option<&str>,
        host_env: Environment,
        host: Option<Box<dyn Host>>,
    ) -> Result<Self, String> {
        let mut options: Policy = policy::read("policy", source)?;
        let policy_env = options.env.take();
        let home = options.home.as_deref().map(absolute);
        let state_folder = paths::join(
            home.as_ref().or(host_env.get("HOME")).or(host_env.get("USERPROFILE")).map_or(".", |home| home),
            ".local/state/hookwall",
        );
        let surroundings = Surroundings {
            root: options.root.as_deref().map(absolute),
            home,
            env: Arc::new(policy_env.clone().unwrap_or(host_env)),
            remote: options.disk == Some(DiskKind::Remote),
            ..Surroundings::default()
        };
        let (listener, disk) = (options.on_event, options.disk);
        let (audit, counters, roles) = (options.audit.take(), options.counters.take(), options.roles.take());
        let base = Arc::new(Compiled::new(options).map_err(|error| format!("policy.{error}"))?);
        let compile =
            |(name, role): (String, Value)| policy::for_role(source, &name, &role).map(|role| (name, Arc::new(role)));
        let roles: BTreeMap<_, _> = roles.into_iter().flatten().map(compile).collect::<Result<_, _>>()?;

        let audit = audit.map(|audit| Audit::new(audit, source)).transpose()?;
        let store = Store::new(counters.unwrap_or_default(), &state_folder)?;
        let counts = roles.values().chain([&base]).any(|policy| !policy.limits.is_empty());
        let own_files = file
            .map(absolute)
            .into_iter()
            .chain(audit.as_ref().and_then(Audit::file))
            .chain(store.files().filter(|_| counts));
        let resolver = Disk::new(Pace::Patient, true, None);
        let own_files = own_files.map(|path| resolver.locate(&Location::unknown(), &path, Follow::All).real).collect();
        let engine = Engine {
            base: Arc::clone(&base),
            roles,
            sessions: Sessions::default(),
            audit,
            store,
            listener,
            host,
            own_files,
            added_secrets: Mutex::default(),
            policy_env: policy_env.unwrap_or_default(),
            disk,
            state_folder,
        };
        let aliases = base.tools.aliases.iter().map(|(built_in, alias)| (alias.clone(), built_in.clone())).collect();
        Self::bound(Arc::new(engine), base, Binding { surroundings, aliases, ..Binding::default() })
    }

    pub(super) fn bound(engine: Arc<Engine>, policy: Arc<Compiled>, binding: Binding) -> Result<Self, String> {
        let guard = Self { engine, policy, binding, site: OnceLock::new(), provisional: OnceLock::new() };
        if guard.is_tenant() || guard.has_os_sandbox() {
            guard.refuse_stop_command()?;
        }
        Ok(guard)
    }

    /// For an agent that is contained, since the stop gate's command is not.
    pub(super) fn refuse_stop_command(&self) -> Result<(), String> {
        match self.policy.stop.as_ref().and_then(|stop| stop.run.as_ref()) {
            Some(_) => Err("policy.stop.run: it would run the agent's code outside its tenant's folder or OS \
                            sandbox. Use stop.files or stop.check"
                .into()),
            None => Ok(()),
        }
    }

    /// The same policy for a user, with their role's sections.
    pub fn for_user(&self, user: &Value) -> Result<Self, String> {
        let user: User = policy::read("user", user)?;
        let (engine, mut binding) = (&self.engine, self.binding.clone());
        let policy = match &user.role {
            _ if user.id.is_empty() => return Err("user.id: every user needs one".into()),
            _ if user.tenant.as_deref() == Some("") => return Err("user.tenant: it is empty".into()),
            _ if user.tenant.is_some() && user.root.as_deref().is_none_or(str::is_empty) => {
                return Err("user.root: a tenant needs a folder of its own".into());
            }
            Some(role) => engine.roles.get(role).ok_or_else(|| {
                format!(
                    "user.role: unknown role `{role}`{}",
                    policy::suggestion(role, engine.roles.keys().map(String::as_str))
                )
            })?,
            None => &engine.base,
        };
        let Surroundings { root, home, .. } = &mut binding.surroundings;
        *root = user.root.as_deref().map(absolute).or(root.take());
        *home = user.home.as_deref().map(absolute).or(home.take());
        binding.user = Some(user);
        Self::bound(Arc::clone(engine), Arc::clone(policy), binding)
    }

    /// The same policy in a process that ends after one event.
    pub fn short_lived(&self) -> Result<Self, String> {
        let binding = Binding { is_short_lived: true, ..self.binding.clone() };
        Self::bound(Arc::clone(&self.engine), Arc::clone(&self.policy), binding)
    }

    /// Ends the audit chain and lets go of files. The guard can still be used afterwards.
    pub async fn close(self: Arc<Self>) -> Result<(), String> {
        let guard = Arc::clone(&self);
        super::background::on_pool(move || guard.engine.store.close()).await?;
        self.close_audit().await
    }

    pub(super) fn is_tenant(&self) -> bool {
        self.binding.user.as_ref().is_some_and(|user| user.tenant.is_some())
    }

    pub(super) fn is_on(&self, rule: Rule) -> bool {
        self.policy.decision(rule, self.is_tenant()) != Decision::Pass
    }

    pub(super) fn guards_files(&self) -> bool {
        self.is_on(Rule::SecretRead) || self.is_on(Rule::SandboxRead)
    }

    /// The first event fixes the root where the host named none, so that it never follows a later `cd`.
    pub(super) fn site(&self, cwd: &str) -> Arc<Site> {
        let make = || {
            Arc::new(Site {
                workspace: Workspace::new(
                    &self.binding.surroundings,
                    Arc::clone(&self.policy.secret_names),
                    &absolute(cwd),
                ),
                vault: Vault::default(),
            })
        };
        // A call from the host itself has no folder, and must not take the first event's place.
        let is_unsettled = cwd.is_empty() && self.binding.surroundings.root.is_none() && self.site.get().is_none();
        if is_unsettled {
            Arc::clone(self.provisional.get_or_init(make))
        } else {
            Arc::clone(self.site.get_or_init(make))
        }
    }

    /// A session's id is the SDK's, so two users' could be the same.
    pub(super) fn session_key(&self, event: &BaseHookInput) -> String {
        let user = self.binding.user.as_ref();
        [
            user.and_then(|user| user.tenant.as_deref()).unwrap_or_default(),
            user.map_or("", |user| &user.id),
            &event.session_id,
        ]
        .join("\0")
    }
}
