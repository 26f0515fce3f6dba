//! Which limits a call counts against, and paying for it.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::background::{self, attempt};
use super::functions::Functions;
use super::{Failure, Reply, absolute};
use crate::audit::digest;
use crate::guards::Case;
use crate::limits::{self, Charge, Counters, Exceeded, IN_MEMORY};
use crate::model::effect::{Action, Effect, Exposure};
use crate::policy::options::{Counted, CounterOptions, Payer, User};
use crate::policy::{Callback, Invalid, Limit};
use crate::support::budget::{Overrun, Pace};
use crate::support::sqlite;

/// How long a store may take before the call is denied.
const STORE_TIMEOUT_MS: u64 = 2_000;

/// Where counts are kept.
pub enum Quotas {
    File(String, Arc<Counters>),
    Redis(Redis),
}

/// The user's own client.
#[derive(Clone)]
pub struct Redis(Callback, Functions);

impl Redis {
    pub async fn send(&self, command: Vec<String>) -> Result<serde_json::Value, Failure> {
        self.1.call(self.0, command, STORE_TIMEOUT_MS).await.map_err(|cause| Failure::Redis(cause.into()))
    }
}

/// Names a call, so that an event which is delivered twice counts once.
#[derive(Clone, Copy)]
pub struct Receipt<'a> {
    pub session_id: &'a str,
    pub call_id: &'a str,
}

impl Quotas {
    /// Every application of a user has the same `default_file`, so there its counts go under its own name.
    pub fn new(
        options: CounterOptions,
        default_file: String,
        application: impl FnOnce() -> String,
        functions: &Functions,
    ) -> Result<Self, Invalid> {
        match (options.file, options.redis) {
            (Some(_), Some(_)) => Err(Invalid::of("policy.counters", "give either `file` or `redis`")),
            (None, Some(client)) => Ok(Self::Redis(Redis(client, functions.clone()))),
            (Some(file), None) if file == IN_MEMORY => Ok(Self::File(file, Arc::new(Counters::in_memory()))),
            (Some(file), None) => Ok(Self::File(absolute(&file), Arc::new(Counters::new(absolute(&file).into())))),
            (None, None) => {
                let owner: String = digest(application().as_bytes()).chars().take(16).collect();
                Ok(Self::File(default_file.clone(), Arc::new(Counters::new(default_file.into()).owned_by(&owner))))
            }
        }
    }

    pub fn redis(&self) -> Option<&Redis> {
        if let Self::Redis(redis) = self { Some(redis) } else { None }
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        let path = if let Self::File(path, _) = self { Some(path).filter(|path| *path != IN_MEMORY) } else { None };
        path.into_iter().flat_map(|path| sqlite::SUFFIXES.map(|suffix| format!("{path}{suffix}")))
    }

    /// Pays all of `charges`, or none and returns the first that does not fit.
    pub async fn pay(
        &self,
        receipt: Receipt<'_>,
        charges: Vec<Charge>,
        now: SystemTime,
    ) -> Result<Option<Exceeded>, Failure> {
        self.charge(receipt.for_purpose("pay"), charges, now).await
    }

    /// Takes back what a call paid, since it was refused after this guard had let it through.
    pub async fn refund(&self, receipt: Receipt<'_>, charges: Vec<Charge>, paid_at: SystemTime) -> Result<(), Failure> {
        self.charge(receipt.for_purpose("refund"), refunds(charges, paid_at), paid_at).await.map(drop)
    }

    pub async fn close(&self) -> Result<(), Failure> {
        match self {
            // Closing syncs the disk.
            Self::File(_, counters) if counters.may_be_open() => {
                let counters = Arc::clone(counters);
                background::on_pool(move || counters.close()).await
            }
            _ => Ok(()),
        }
    }

    async fn charge(
        &self,
        receipt: String,
        charges: Vec<Charge>,
        now: SystemTime,
    ) -> Result<Option<Exceeded>, Failure> {
        match self {
            Self::Redis(redis) => charge_redis(redis.clone(), &receipt, charges, now).await,
            Self::File(_, counters) => charge_file(Arc::clone(counters), receipt, charges, now).await,
        }
    }
}

impl Receipt<'_> {
    fn for_purpose(self, purpose: &str) -> String {
        if self.call_id.is_empty() { String::new() } else { [purpose, self.session_id, self.call_id].join("\0") }
    }
}

/// What a call costs, each charge with the index of its limit.
pub fn charges(case: &Case<'_>, user: Option<&User>, session_id: &str) -> Vec<(usize, Charge)> {
    let tenant = user.and_then(|user| user.tenant.as_deref()).unwrap_or_default();
    let mut charges = Vec::<(usize, Charge)>::new();
    let applies = |(_, limit): &(usize, &Limit)| case.is_tool(limit.tool.as_ref());
    for (index, limit) in case.policy.limits.iter().enumerate().filter(applies) {
        let amount =
            limit.effect.map_or(1, |kind| case.trace.effects.iter().filter(|effect| counts(kind, effect)).count());
        let payer = match limit.by {
            Payer::User => ["user", tenant, user.map_or("", |user| &user.id)],
            Payer::Tenant => ["tenant", tenant, ""],
            Payer::Session => ["session", tenant, session_id],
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

async fn charge_redis(
    Redis(client, functions): Redis,
    receipt: &str,
    charges: Vec<Charge>,
    now: SystemTime,
) -> Result<Option<Exceeded>, Failure> {
    let send = move |receipt: &str, charges: &[Charge]| {
        functions.start(client, limits::redis_command(receipt, charges, now), STORE_TIMEOUT_MS)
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
    Ok(limits::redis_reply(&reply.map_err(|cause| Failure::Redis(cause.into()))?, &charges, now)?)
}

async fn charge_file(
    counters: Arc<Counters>,
    receipt: String,
    charges: Vec<Charge>,
    now: SystemTime,
) -> Result<Option<Exceeded>, Failure> {
    let deadline = Instant::now() + Duration::from_millis(STORE_TIMEOUT_MS);
    let pay = move |pace| {
        // Time in the pool's queue counts, so that a locked file does not make each of many calls wait in turn.
        let left = deadline.saturating_duration_since(Instant::now()).max(Duration::from_millis(10));
        match counters.charge(&receipt, &charges, now, if pace == Pace::Quick { Duration::ZERO } else { left }) {
            Err(error) if error.is_busy() && pace == Pace::Quick => Err(Overrun),
            result => Ok(result),
        }
    };
    Ok(attempt(pay).await??)
}

/// What takes back these payments, as far as their windows are still open.
fn refunds(charges: Vec<Charge>, paid_at: SystemTime) -> Vec<Charge> {
    let is_refundable = |charge: &Charge| charge.amount > 0 && charge.per.is_same_window(paid_at, SystemTime::now());
    let reverse = |charge: Charge| Charge { amount: -charge.amount, max: u64::MAX, ..charge };
    charges.into_iter().filter(is_refundable).map(reverse).collect()
}
