//! One event under one guard: all that the engine's steps draw on.

use std::sync::Arc;

use super::background::attempt;
use super::memory::Memory;
use super::reports::{Actor, GuardEvent, News, Verdict};
use super::trail::AUDIT_RULE;
use super::{Failure, Guard, Mask};
use crate::audit::{self, Entry, Subagent};
use crate::guards::reason;
use crate::guards::sandbox::Bounds;
use crate::paths::Disk;
use crate::redact::{Freshness, Known, Vault};
use crate::session::SessionKey;
use crate::support::budget::{Overrun, Pace};
use crate::workspace::Workspace;

/// More than this is scanned on the pool.
pub const QUICK_BYTES: usize = 256 << 10;

/// Where an event happens.
#[derive(Clone, Debug, Default)]
pub struct Occasion {
    /// The harness's name for the event, for the audit log.
    pub event: &'static str,
    /// A subagent's events carry its parent's.
    pub session_id: String,
    pub cwd: String,
    pub subagent_id: Option<String>,
    pub subagent_type: Option<String>,
}

/// A workspace, and the secrets' values in it.
pub struct Premises {
    pub workspace: Workspace,
    pub vault: Vault,
}

pub struct Scene {
    pub guard: Arc<Guard>,
    pub occasion: Occasion,
    pub memory: Memory,
}

impl Scene {
    pub fn new(guard: &Arc<Guard>, occasion: Occasion) -> Arc<Self> {
        let guard = guard.current();
        let memory =
            Memory::new(&guard.engine.sessions, key_of(&guard, &occasion.session_id), guard.engine.quotas.redis());
        Arc::new(Self { guard, occasion, memory })
    }

    /// The key of another session of the same user.
    pub fn key_of(&self, session_id: &str) -> SessionKey {
        key_of(&self.guard, session_id)
    }

    pub fn premises(&self) -> &Premises {
        self.guard.premises(&self.occasion.cwd)
    }

    pub fn bounds<'a>(&'a self, disk: &'a Disk) -> Bounds<'a> {
        let (policy, workspace) = (&self.guard.policy, &self.premises().workspace);
        Bounds { policy, is_tenant: self.guard.is_tenant(), workspace, disk }
    }

    pub fn known(&self, freshness: Freshness, pace: Pace) -> Result<Arc<Known>, Overrun> {
        let (Premises { workspace, vault }, added) =
            (self.premises(), self.guard.engine.added.known_to(self.guard.tenant()));
        vault.known(workspace, &added, freshness, pace).ok_or(Overrun)
    }

    pub fn mask<'a>(&'a self, known: &'a Known) -> Mask<'a> {
        Mask { redactor: &self.guard.policy.redactor, known, spared: &[] }
    }

    /// Runs `scan`, which goes over about this many bytes, with the current values of the secrets.
    pub async fn scanning<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        scan: impl Fn(Mask<'_>) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let scene = Arc::clone(self);
        attempt(move |pace| {
            if pace == Pace::Quick && bytes > QUICK_BYTES {
                return Err(Overrun);
            }
            Ok(scan(scene.mask(&*scene.known(Freshness::Now, pace)?)))
        })
        .await
    }

    /// `None` if the text holds nothing to hide.
    pub async fn redact(self: &Arc<Self>, text: String) -> Result<Option<String>, Failure> {
        self.scanning(text.len(), move |mask| mask.redact(&text).map(|redacted| redacted.text)).await
    }

    /// `text` fit to be shown. If that cannot be made sure of, the reason why instead.
    pub async fn masked(self: &Arc<Self>, text: String) -> String {
        let masked = self.scanning(text.len(), move |mask| mask.text(text.clone())).await;
        masked.unwrap_or_else(|cause| cause.to_string())
    }

    pub fn actor(&self) -> Actor {
        let user = self.guard.assignee.user.as_ref().map(|user| audit::LoggedUser {
            id: user.id.clone(),
            role: user.role.clone(),
            tenant: user.tenant.clone(),
        });
        Actor { session_id: self.occasion.session_id.clone(), user, subagent: self.occasion.subagent_type.clone() }
    }

    pub fn tell(&self, news: impl FnOnce() -> News) {
        self.guard.engine.trail.tell(|| GuardEvent { actor: self.actor(), news: news() });
    }

    /// Stores a record if there is a log; `details` fills in what not every record has. A failure is told to the
    /// listener, and returned in words that hold no secret.
    pub async fn log(self: &Arc<Self>, details: impl FnOnce(Entry) -> Entry) -> Option<String> {
        let Occasion { event, session_id, subagent_id, subagent_type, .. } = &self.occasion;
        let entry = || Entry {
            event: (*event).into(),
            session: session_id.clone(),
            user: self.actor().user,
            subagent: subagent_id.clone().map(|id| Subagent { id, kind: subagent_type.clone().unwrap_or_default() }),
            enforced: self.guard.policy.enforces,
            ..Entry::default()
        };
        let failure = self.guard.engine.trail.append(|| details(entry())).await.err()?;
        let cause = self.masked(failure.to_string()).await;
        self.tell(|| News::Error { message: format!("the audit log failed: {cause}") });
        Some(cause)
    }

    /// Logs a verdict and tells the listener. A verdict that cannot be logged becomes a denial.
    /// `call` is the tool and the call's id, and `input` what the log may hold of it.
    pub async fn publish(
        self: &Arc<Self>,
        call: Option<(&str, &str)>,
        input: Option<serde_json::Value>,
        verdict: &mut Verdict,
    ) {
        let trail = &self.guard.engine.trail;
        if !trail.is_watched() {
            return;
        }
        let (tool, tool_use_id) = call.map(|(tool, id)| (tool.to_owned(), id.to_owned())).unzip();
        let details = |entry| Entry {
            tool: tool.clone(),
            tool_use_id: tool_use_id.clone(),
            cwd: Some(self.occasion.cwd.clone()),
            input,
            effects: verdict.effects.iter().map(super::trail::effect_for_log).collect(),
            verdict: Some(verdict.decision),
            rule: verdict.rule.clone(),
            reason: verdict.reason.clone(),
            waived: verdict.waived.clone(),
            observed: verdict.observed.iter().map(|finding| finding.rule.clone()).collect(),
            approval: verdict.approval.clone(),
            ..entry
        };
        if let Some(cause) = self.log(details).await.filter(|_| trail.denies_on_failure()) {
            let advice = "Tell the user; nothing runs unlogged.";
            verdict.deny(AUDIT_RULE, reason("cannot be written to the audit log", &cause, AUDIT_RULE, advice));
        }
        let enforced = self.guard.policy.enforces;
        self.tell(|| News::Verdict { tool, tool_use_id, verdict: verdict.clone().into(), enforced });
        if let Some(message) = self.guard.engine.sessions.take_complaint() {
            self.tell(|| News::Error { message });
        }
    }
}

fn key_of(guard: &Guard, session_id: &str) -> SessionKey {
    let user = guard.assignee.user.as_ref().map_or("", |user| &user.id);
    SessionKey::new(guard.tenant().unwrap_or_default(), user, session_id)
}
