//! What a call costs, in the terms that both stores keep. The names made here are stored, so they must not change.

use std::time::SystemTime;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Period;

/// For how many seconds a call that has paid is recognised.
pub(super) const RECEIPT_LIFETIME: i64 = 15 * 60;

/// For how many seconds a counter outlives its window, for callers that waited or whose clocks are behind.
const GRACE: i64 = 60;

/// Lua and JavaScript count exactly up to here.
const MAX_COUNT: i64 = (1 << 53) - 1;

/// What a call would add to one count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charge {
    /// Names the count. Charges with the same key and period add up.
    pub key: String,
    /// The most that the count may reach in one window.
    pub max: u64,
    /// The length of a window.
    pub per: Period,
    /// How much the call adds. A refund is negative, and is dated like the charge that it takes back.
    pub amount: i64,
}

/// The first charge of a call that did not fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exceeded {
    /// Its position among the charges.
    pub index: usize,
    /// The count without it.
    pub used: u64,
    /// When the count starts again, in RFC 3339.
    pub resets_at: String,
}

pub(super) struct Bill {
    /// In Unix seconds.
    pub now: i64,
    /// The name of the mark that says the call has paid. A call without an id pays every time.
    pub receipt: Option<String>,
    pub items: Vec<Item>,
}

/// A charge, placed in its window.
pub(super) struct Item {
    pub counter: String,
    pub max: i64,
    pub amount: i64,
    resets_at: Timestamp,
}

impl Bill {
    pub fn new(call_id: &str, charges: &[Charge], now: SystemTime) -> Self {
        let now = Timestamp::try_from(now).unwrap_or_default();
        Self {
            now: now.as_second(),
            receipt: (!call_id.is_empty()).then(|| receipt(call_id, charges)),
            items: charges.iter().map(|charge| Item::new(charge, now)).collect(),
        }
    }

    /// Describes the refusal of the item at `index`, if there is one.
    pub fn exceeded(&self, index: usize, used: u64) -> Option<Exceeded> {
        self.items.get(index).map(|item| Exceeded { index, used, resets_at: item.resets_at.to_string() })
    }
}

impl Item {
    fn new(charge: &Charge, now: Timestamp) -> Self {
        let resets_at = charge.per.end(now);
        Self {
            counter: format!("{}:{}:{}", charge.per.name(), resets_at.as_second(), charge.key),
            max: charge.max.try_into().unwrap_or(MAX_COUNT).min(MAX_COUNT),
            amount: charge.amount.clamp(-MAX_COUNT, MAX_COUNT + 1),
            resets_at,
        }
    }

    /// When the counter may be dropped, in Unix seconds.
    pub fn expires(&self) -> i64 {
        self.resets_at.as_second() + GRACE
    }
}

/// The keys are part of it because two guards that share a store see the same call, and each must charge its own.
fn receipt(call_id: &str, charges: &[Charge]) -> String {
    let mut hasher = Sha256::new();
    for part in charges.iter().flat_map(|charge| [charge.per.name(), &charge.key]).chain([call_id]) {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let id = hasher.finalize().iter().take(16).fold(0, |id, &byte| id << 8 | u128::from(byte));
    format!("call:{id:032x}")
}
