//! A policy applied to one user and one workspace.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;

use super::background::{self, attempt};
use super::setup::{Engine, PolicySource, absolute, absolute_on, home_in, state_folders};
use super::{Failure, Premises};
use crate::audit::digest;
use crate::model::conventions::Conventions;
use crate::model::rule::{Decision, Rule};
use crate::paths::{self, Disk, Follow, Location};
use crate::policy::options::UndoOptions;
use crate::policy::options::User;
use crate::policy::{self, Compiled, Invalid};
use crate::redact::Vault;
use crate::secrets::values::Secret;
use crate::support::budget::Pace;
use crate::support::lock::held;
use crate::support::state::StateFolders;
use crate::undo::{COPIES, Shelf, StoreLimits};
use crate::workspace::{Environment, Surroundings, Workspace};

pub struct Guard {
    pub engine: Arc<Engine>,
    pub policy: Arc<Compiled>,
    pub assignee: Assignee,
    /// The engine of the latest policy, for all the guards that come from one.
    latest: Arc<Mutex<Arc<Engine>>>,
    /// This guard under that policy, if it is another.
    successor: Mutex<Option<Arc<Self>>>,
    premises: OnceLock<Arc<Premises>>,
    provisional: OnceLock<Arc<Premises>>,
    copies: OnceLock<Vec<String>>,
    /// The guard of the last agent that this one has started.
    last_agent: Mutex<Option<Arc<Self>>>,
}

/// Whom a guard is for, and where.
#[derive(Clone, Debug, Default)]
pub struct Assignee {
    pub user: Option<User>,
    pub own_policy: Option<Arc<Value>>,
    pub surroundings: Surroundings,
    /// Whether the agent's commands run in a sandbox that the host has set up.
    pub is_contained: bool,
}

impl Guard {
    pub fn new(
        source: PolicySource,
        host_env: Environment,
        conventions: &'static Conventions,
    ) -> Result<Self, Invalid> {
        let (engine, surroundings) = Engine::new(source, host_env, conventions)?;
        Self::bound(Arc::new(Mutex::new(Arc::new(engine))), Assignee { surroundings, ..Assignee::default() })
    }

    /// The same policy for a user, with their role's sections and tightened by their `own` policy.
    pub fn for_user(&self, user: &Value, own: Option<Value>) -> Result<Self, Invalid> {
        let user: User = policy::read("user", user)?;
        if user.id.is_empty() {
            return Err(Invalid::of("user.id", "every user needs one"));
        }
        match user.tenant.as_deref() {
            Some("") => return Err(Invalid::of("user.tenant", "it is empty")),
            Some(_) if user.root.as_deref().is_none_or(str::is_empty) => {
                return Err(Invalid::of("user.root", "a tenant needs a folder of its own"));
            }
            _ => {}
        }
        let mut assignee = self.assignee.clone();
        let Surroundings { root, home, .. } = &mut assignee.surroundings;
        *root = user.root.as_deref().map(absolute).or(root.take());
        *home = user.home.as_deref().map(absolute).or(home.take());
        self.rebound(Assignee { user: Some(user), own_policy: own.map(Arc::new).or(assignee.own_policy), ..assignee })
    }

    pub fn rebound(&self, assignee: Assignee) -> Result<Self, Invalid> {
        Self::bound(Arc::clone(&self.latest), assignee)
    }

    /// Replaces the policy of all the guards that come from the same one as this.
    pub fn update(&self, source: PolicySource, host_env: Environment) -> Result<(), Invalid> {
        let mut latest = held(&self.latest);
        let next = Arc::new(latest.succeeded_by(source, host_env)?);
        let replaced = std::mem::replace(&mut *latest, next);
        if replaced.trail.logs() {
            // A chain names its policy, so it ends with it. A failure here shows when the log is verified.
            _ = background::spawn(async move { _ = replaced.trail.close().await });
        }
        Ok(())
    }

    /// This guard under the latest policy.
    pub fn current(self: &Arc<Self>) -> Arc<Self> {
        let engine = Arc::clone(&held(&self.latest));
        if Arc::ptr_eq(&engine, &self.engine) {
            return Arc::clone(self);
        }
        let mut successor = held(&self.successor);
        if let Some(known) = successor.as_ref().filter(|known| Arc::ptr_eq(&known.engine, &engine)) {
            return Arc::clone(known);
        }
        let (previous, mut assignee) = (successor.as_deref().unwrap_or(self), self.assignee.clone());
        let premises = previous.premises.get();
        assignee.surroundings.root =
            premises.map(|premises| premises.workspace.root.written.clone()).or(assignee.surroundings.root);
        let next = self.rebound(assignee.clone()).unwrap_or_else(|cause| {
            let policy = engine.closed_policy(&cause).unwrap_or_else(|| Arc::clone(&previous.policy));
            Self::of(Arc::clone(&self.latest), engine, policy, assignee)
        });
        // The values that are known stay so, since a running program may still print one that has been replaced.
        if let Some(premises) =
            premises.filter(|_| next.policy.secret_names.globs == previous.policy.secret_names.globs)
        {
            next.premises.get_or_init(|| Arc::clone(premises));
        }
        Arc::clone(successor.insert(Arc::new(next)))
    }

    fn of(latest: Arc<Mutex<Arc<Engine>>>, engine: Arc<Engine>, policy: Arc<Compiled>, assignee: Assignee) -> Self {
        let (successor, premises, provisional, copies, last_agent) = Default::default();
        Self { engine, policy, assignee, latest, successor, premises, provisional, copies, last_agent }
    }

    fn bound(latest: Arc<Mutex<Arc<Engine>>>, assignee: Assignee) -> Result<Self, Invalid> {
        let (engine, role) = (Arc::clone(&held(&latest)), assignee.user.as_ref().and_then(|user| user.role.as_deref()));
        let policy = engine.policy_for(role, assignee.own_policy.as_deref())?;
        let guard = Self::of(latest, engine, policy, assignee);
        let has_os_sandbox = guard.policy.sandbox.as_ref().is_some_and(|sandbox| sandbox.os);
        let is_contained = guard.assignee.is_contained || has_os_sandbox || guard.is_tenant();
        if is_contained && guard.policy.stop.as_ref().is_some_and(|stop| stop.run.is_some()) {
            return Err(Invalid::of(
                "policy.stop.run",
                "it would run the agent's code outside its tenant's folder or OS sandbox. Use stop.files or stop.check",
            ));
        }
        Ok(guard)
    }

    pub fn add_secret(&self, name: String, value: String) -> Result<(), Invalid> {
        self.engine.added.add(self.tenant(), &Secret { name, value })
    }

    /// Ends the audit chain and lets go of files. The guard can still be used afterwards.
    pub async fn close(&self) -> Result<(), Failure> {
        let sessions = Arc::clone(&self.engine.sessions);
        attempt(move |pace| sessions.close(pace)).await?;
        self.engine.quotas.close().await?;
        self.engine.trail.close().await
    }

    pub fn tenant(&self) -> Option<&str> {
        self.assignee.user.as_ref()?.tenant.as_deref()
    }

    pub fn is_tenant(&self) -> bool {
        self.tenant().is_some()
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.policy.decision(rule, self.is_tenant()) != Decision::Pass
    }

    /// Copies follow the agent's home, so that `hookwall undo` finds them there. But a tenant's home is the tenant's.
    fn state(&self) -> StateFolders {
        let Surroundings { home, env, .. } = &self.assignee.surroundings;
        match home.clone().or_else(|| home_in(env)) {
            Some(home) if !self.is_tenant() && Some(&home) != self.engine.home.as_ref() => {
                state_folders(Some(&home), None, env)
            }
            _ => self.engine.state.clone(),
        }
    }

    pub fn note_agent(&self, agent: &Arc<Self>) {
        *held(&self.last_agent) = Some(Arc::clone(agent));
    }

    /// Whose losses an undo is about. An agent may have a folder and a home that the policy does not name.
    pub fn for_undo(self: &Arc<Self>) -> Arc<Self> {
        let agent = held(&self.last_agent).clone();
        agent.unwrap_or_else(|| Arc::clone(self))
    }

    pub fn shelf(&self) -> Shelf {
        let UndoOptions { max_age_days, max_bytes, max_call_bytes } = self.policy.undo.clone().unwrap_or_default();
        // A tenant's name may be any text.
        let owner = self.tenant().map_or("own".into(), |tenant| digest(tenant.as_bytes()).chars().take(24).collect());
        Shelf { state: self.state(), owner, limits: StoreLimits::new(max_age_days, max_bytes, max_call_bytes) }
    }

    /// The real folders that may hold copies: this guard's, and those of the others with the same policy.
    pub fn copies(&self) -> &[String] {
        self.copies.get_or_init(|| {
            let (state, disk) = (self.state(), Disk::new(Pace::Patient, true, None));
            let real = |folder: &Path| {
                disk.locate(&Location::unknown(), &absolute(&folder.to_string_lossy()), Follow::All).real
            };
            let own = state.both().into_iter().filter(|_| state.preferred != self.engine.state.preferred).map(real);
            own.chain(self.engine.own_paths.folders.iter().cloned())
                .map(|folder| paths::join(&folder, COPIES))
                .collect()
        })
    }

    /// The first event fixes the root where the host named none, so that it never follows a later `cd`.
    pub fn premises(&self, cwd: &str) -> &Arc<Premises> {
        let make = || {
            let names = Arc::clone(&self.policy.secret_names);
            let workspace = Workspace::new(
                &self.assignee.surroundings,
                names,
                &absolute_on(self.assignee.surroundings.platform, cwd),
            );
            Arc::new(Premises { workspace, vault: Vault::default() })
        };
        // A call from the host itself has no folder, and must not take the first event's place.
        let is_unsettled = cwd.is_empty() && self.assignee.surroundings.root.is_none() && self.premises.get().is_none();
        if is_unsettled { self.provisional.get_or_init(make) } else { self.premises.get_or_init(make) }
    }
}
