//! Counts in Redis. The user's own client sends the command, so this only builds it and reads the reply.

use std::time::SystemTime;

use serde_json::Value;

use super::bill::{Bill, RECEIPT_LIFETIME};
use super::{Charge, CountError, Exceeded};

/// The braces keep every key in one slot of a cluster, as a script needs. The number is the version of the format.
const PREFIX: &str = "{hookwall}:1:";

/// The `EVAL` command that adds all of `charges` or none, in one atomic step.
pub fn redis_command(call_id: &str, charges: &[Charge], now: SystemTime) -> Vec<String> {
    let bill = Bill::new(call_id, charges, now);
    let names = bill.items.iter().map(|item| &item.counter).chain(&bill.receipt);
    let keys: Vec<_> = names.map(|name| format!("{PREFIX}{name}")).collect();
    // Lifetimes are relative, so the server's clock need not agree with the caller's.
    let numbers = bill.items.iter().flat_map(|item| [item.max, item.amount, item.expires() - bill.now]);

    let mut command = vec!["EVAL".into(), include_str!("charge.lua").into(), keys.len().to_string()];
    command.extend(keys);
    command.extend(numbers.chain([RECEIPT_LIFETIME]).map(|number| number.to_string()));
    command
}

/// Reads the reply to the [`redis_command`] for the same `charges` and `now`.
pub fn redis_reply(reply: &Value, charges: &[Charge], now: SystemTime) -> Result<Option<Exceeded>, CountError> {
    let unexpected = || CountError::Reply(reply.clone());
    let numbers: Option<Vec<u64>> = reply.as_array().and_then(|items| items.iter().map(number).collect());
    match numbers.as_deref() {
        Some([0, 0]) => Ok(None),
        Some(&[position @ 1..=u64::MAX, used]) => {
            let index = usize::try_from(position - 1).map_err(|_| unexpected())?;
            Bill::new("", charges, now).exceeded(index, used).map(Some).ok_or_else(unexpected)
        }
        _ => Err(unexpected()),
    }
}

/// A client can be set to give integers as strings, and a large one comes from JavaScript as a float.
fn number(value: &Value) -> Option<u64> {
    match value {
        Value::String(digits) => digits.parse().ok(),
        _ => value.as_f64()?.to_string().parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;
    use crate::limits::Period;

    fn charges() -> [Charge; 2] {
        [(Period::Minute, 5), (Period::Day, 9)].map(|(per, max)| Charge { key: "ann".into(), max, per, amount: 2 })
    }

    fn now() -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(10)
    }

    #[test]
    fn the_keys_are_those_of_version_1() {
        let expected = "3 {hookwall}:1:minute:60:ann {hookwall}:1:day:86400:ann \
            {hookwall}:1:call:2d6569ea0594569ed5a295a984f8e56a 5 2 110 9 2 86450 900";
        assert_eq!(redis_command("a", &charges(), now())[2..].join(" "), expected);
    }

    #[test]
    fn a_call_without_an_id_gets_no_receipt() {
        assert_eq!(redis_command("", &charges(), now())[2], "2");
    }

    #[test]
    fn a_reply_is_read_however_the_client_gives_numbers() {
        assert_eq!(redis_reply(&json!([0, 0]), &charges(), now()).unwrap(), None);
        for reply in [json!([2, 8]), json!(["2", "8"]), json!([2.0, 8.0])] {
            let expected = Exceeded { index: 1, used: 8, resets_at: "1970-01-02T00:00:00Z".into() };
            assert_eq!(redis_reply(&reply, &charges(), now()).unwrap(), Some(expected));
        }
    }

    #[test]
    fn any_other_reply_is_an_error() {
        for reply in [json!(null), json!("QUEUED"), json!([]), json!([0, 1]), json!([3, 1]), json!([1, -1])] {
            let error = redis_reply(&reply, &charges(), now()).unwrap_err();
            assert_eq!(error.to_string(), format!("Redis gave an unexpected reply: {reply}"));
        }
    }
}
