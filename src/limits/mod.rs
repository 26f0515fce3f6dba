//! Counts calls against limits, in a SQLite file or in Redis. Which limits apply to a call is decided elsewhere.
//!
//! Both stores keep the same numbers under the same names. A call pays all of its charges or none, and pays once
//! however often it is delivered.

mod bill;
mod counters;
mod database;
mod error;
mod period;
mod redis;

pub use bill::{Charge, Exceeded};
pub use counters::{Counters, IN_MEMORY};
pub use error::CountError;
pub use period::Period;
pub use redis::{redis_command, redis_reply};
