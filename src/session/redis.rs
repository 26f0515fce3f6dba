//! A session's updates as a list in Redis. The user's own client sends the command, so this only builds it and reads the reply.

use serde_json::Value;

use super::journal::{Position, Stored};
use super::{SessionKey, Update};

/// The number is the version of the format.
const PREFIX: &str = "hookwall:session:1:";

/// Appends the updates, lengthens the list's life to theirs, and returns all that follows the position.
const SCRIPT: &str = "
for i = 3, #ARGV do redis.call('RPUSH', KEYS[1], ARGV[i]) end
if #ARGV > 2 and redis.call('TTL', KEYS[1]) < tonumber(ARGV[2]) then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return redis.call('LRANGE', KEYS[1], ARGV[1], -1)";

pub fn redis_exchange(key: &SessionKey, seen: Position, updates: &[Update]) -> Vec<String> {
    let lifetime = updates.iter().map(Update::lifetime).max().unwrap_or_default().as_secs();
    let head =
        ["EVAL".into(), SCRIPT.into(), "1".into(), format!("{PREFIX}{key}"), seen.to_string(), lifetime.to_string()];
    head.into_iter().chain(updates.iter().map(|update| serde_json::json!(update).to_string())).collect()
}

/// The reply to the [`redis_exchange`] with the same `seen`; `None` if it is no such reply.
pub fn redis_news(reply: &Value, seen: Position) -> Option<Vec<Stored>> {
    let updates = reply.as_array()?.iter().map(|json| Some(serde_json::from_str(json.as_str()?).ok()));
    (seen + 1..).zip(updates).map(|(position, update)| Some((position, update?))).collect()
}
