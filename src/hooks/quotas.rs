//! Which limits a call counts against, and paying for it.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::background::{self, Reply, attempt};
use super::engine::{Guard, absolute};
use super::events::{BaseHookInput, PreToolUseHookInput};
use super::judgement::Judgement;
use crate::guards::{Case, reason};
use crate::limits::{self, Charge, Counters, Exceeded};
use crate::model::effect::{Action, Effect, Exposure};
use crate::paths;
use crate::policy::options::{Counted, CounterOptions, Payer};
use crate::policy::{Callback, Limit};
use crate::support::budget::Pace;

/// How long a store may take before the call is denied.
const STORE_TIMEOUT_MS: u64 = 2_000;

pub enum Store {
    File(String, Counters),
    Redis(Callback),
}

impl Store {
    pub fn new(options: CounterOptions, state_folder: &str) -> Result<Self, String> {
        match (options.file, options.redis) {
            (Some(_), Some(_)) => Err("policy.counters: give either `file` or `redis`".into()),
            (None, Some(client)) => Ok(Self::Redis(client)),
            (file, None) => {
                let path = absolute(&file.unwrap_or_else(|| paths::join(state_folder, "counters.db")));
                Ok(Self::File(path.clone(), Counters::new(path.into())))
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        ["", "-wal", "-shm", "-journal"].into_iter().filter_map(move |suffix| {
            if let Self::File(path, _) = self { Some(format!("{path}{suffix}")) } else { None }
        })
    }

    pub fn close(&self) {
        if let Self::File(_, counters) = self {
            counters.close();
        }
    }
}

fn counts(kind: Counted, effect: &Effect) -> bool {
    !effect.setting.guessed
        && matches!(
            (kind, &effect.action, effect.exposure > Exposure::Listed),
            (Counted::Fetch, Action::Connect(_), _)
                | (Counted::Run, Action::Run(_), _)
                | (Counted::Read, Action::Read(_), true)
                | (Counted::Write, Action::Write(..), _)
                | (Counted::Delete, Action::Delete(_), _)
        )
}

impl Guard {
    pub(super) fn charges(&self, case: &Case<'_>, event: &BaseHookInput) -> Vec<(usize, Charge)> {
        let user = self.binding.user.as_ref();
        let tenant = user.and_then(|user| user.tenant.as_deref()).unwrap_or_default();
        let mut charges = Vec::<(usize, Charge)>::new();
        let applies = |(_, limit): &(usize, &Limit)| case.is_tool(limit.tool.as_ref());
        for (index, limit) in self.policy.limits.iter().enumerate().filter(applies) {
            let amount =
                limit.effect.map_or(1, |kind| case.trace.effects.iter().filter(|effect| counts(kind, effect)).count());
            let payer = match limit.by {
                Payer::User => ["user", tenant, user.map_or("", |user| &user.id)],
                Payer::Tenant => ["tenant", tenant, ""],
                Payer::Session => ["session", tenant, &event.session_id],
            };
            // As JSON, so that no id can spell another's key.
            let key = serde_json::json!([limit.name, payer]).to_string();
            match charges.iter_mut().find(|(_, charge)| charge.key == key && charge.per == limit.per) {
                Some(shared) if limit.max < shared.1.max => (shared.0, shared.1.max) = (index, limit.max),
                None if amount > 0 => charges.push((
                    index,
                    Charge { key, max: limit.max, per: limit.per, amount: amount.try_into().unwrap_or(i64::MAX) },
                )),
                _ => {}
            }
        }
        charges
    }

    pub(super) async fn pay(self: &Arc<Self>, event: &PreToolUseHookInput, judgement: &mut Judgement) {
        if judgement.charges.is_empty() {
            return;
        }
        let (limits, charges): (Vec<_>, Vec<_>) = std::mem::take(&mut judgement.charges).into_iter().unzip();
        let now = SystemTime::now();
        match self.charge(receipt(&event.base, &event.tool_use_id, "pay"), charges.clone(), now).await {
            Ok(None) => judgement.open.paid = Some((charges, now)),
            Ok(Some(Exceeded { index, used, resets_at })) => {
                let limit = limits.get(index).and_then(|&index| self.policy.limits.get(index));
                let (id, count) = limit
                    .map(|limit| {
                        (
                            format!("limit.{}", limit.name),
                            format!("{used} of {} used this {}", limit.max, limit.per.name()),
                        )
                    })
                    .unwrap_or_default();
                judgement
                    .verdict
                    .deny(&id, reason("is over a limit", &count, &id, &format!("The count resets at {resets_at}.")));
            }
            Err(cause) => {
                let cause = self.masked_now(&event.base.cwd, cause).await;
                judgement.verdict.deny(
                    "limit.store",
                    reason("cannot be counted", &cause, "limit.store", "Tell the user; it may work later."),
                );
            }
        }
    }

    /// Takes back what a call paid, since it was refused after this guard had let it through.
    pub(super) async fn refund(
        self: &Arc<Self>,
        event: &BaseHookInput,
        tool_use_id: &str,
        (charges, paid_at): (Vec<Charge>, SystemTime),
    ) -> Result<(), String> {
        self.charge(receipt(event, tool_use_id, "refund"), refunds(charges, paid_at), paid_at).await.map(drop)
    }

    async fn charge(
        self: &Arc<Self>,
        receipt: String,
        charges: Vec<Charge>,
        now: SystemTime,
    ) -> Result<Option<Exceeded>, String> {
        match self.engine.store {
            Store::Redis(client) => self.charge_redis(client, &receipt, charges, now).await,
            Store::File(..) => self.charge_file(receipt, charges, now).await,
        }
    }

    async fn charge_redis(
        self: &Arc<Self>,
        client: Callback,
        receipt: &str,
        charges: Vec<Charge>,
        now: SystemTime,
    ) -> Result<Option<Exceeded>, String> {
        let guard = Arc::clone(self);
        let send = move |receipt: &str, charges: &[Charge]| {
            background::start_call(guard.engine.host.as_deref(), client, limits::redis_command(receipt, charges, now))
        };
        let (reply, sent) = (send(receipt, &charges)?, charges.clone());
        // A client sends what it has queued once the server is back, long after the call was denied.
        let take_back = move |late: Reply| async move {
            let was_paid = late.await.is_ok_and(|reply| matches!(limits::redis_reply(&reply, &sent, now), Ok(None)));
            if was_paid && let Ok(refund) = send("", &refunds(sent, now)) {
                _ = refund.await;
            }
        };
        let reply = background::within(STORE_TIMEOUT_MS, reply, |late| _ = background::spawn(take_back(late))).await;
        let reply = reply.map_err(|cause| format!("Redis failed: {cause}"))?;
        limits::redis_reply(&reply, &charges, now).map_err(|error| error.to_string())
    }

    async fn charge_file(
        self: &Arc<Self>,
        receipt: String,
        charges: Vec<Charge>,
        now: SystemTime,
    ) -> Result<Option<Exceeded>, String> {
        let (guard, deadline) =
            (Arc::clone(self), now.max(SystemTime::now()) + Duration::from_millis(STORE_TIMEOUT_MS));
        let pay = move |pace| {
            let Store::File(_, counters) = &guard.engine.store else { return None };
            // Time in the pool's queue counts, so that a locked file does not make each of many calls wait in turn.
            let left = deadline.duration_since(SystemTime::now()).unwrap_or_default().max(Duration::from_millis(10));
            match counters.charge(&receipt, &charges, now, if pace == Pace::Quick { Duration::ZERO } else { left }) {
                Err(error) if error.is_busy() && pace == Pace::Quick => None,
                result => Some(result.map_err(|error| error.to_string())),
            }
        };
        attempt(pay).await?
    }
}

/// What takes back these payments, as far as their windows are still open.
fn refunds(charges: Vec<Charge>, paid_at: SystemTime) -> Vec<Charge> {
    let is_refundable = |charge: &Charge| charge.amount > 0 && charge.per.is_same_window(paid_at, SystemTime::now());
    let reverse = |charge: Charge| Charge { amount: -charge.amount, max: u64::MAX, ..charge };
    charges.into_iter().filter(is_refundable).map(reverse).collect()
}

/// An event that is delivered twice has the same one, and so counts once.
fn receipt(event: &BaseHookInput, tool_use_id: &str, purpose: &str) -> String {
    if tool_use_id.is_empty() { String::new() } else { [purpose, &event.session_id, tool_use_id].join("\0") }
}
