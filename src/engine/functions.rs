//! The user's functions, which stay in JavaScript.

use std::pin::Pin;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::{Failure, background};
use crate::policy::Callback;

pub type Reply = Pin<Box<dyn Future<Output = Result<Value, Failure>> + Send>>;

/// The JavaScript side.
pub trait Host: Send + Sync {
    /// The answer is wanted for `limit_ms`.
    fn call(&self, callback: u32, argument: Value, limit_ms: u64) -> Reply;
    /// Calls an observer, which reports its own failures.
    fn tell(&self, callback: u32, argument: Value);
}

/// A policy without functions has no host.
#[derive(Clone, Default)]
pub struct Functions(pub Option<Arc<dyn Host>>);

impl Functions {
    /// Waits this long for the answer.
    pub async fn call(&self, callback: Callback, argument: impl Serialize, limit_ms: u64) -> Result<Value, Failure> {
        background::within(limit_ms, self.start(callback, argument, limit_ms)?, drop).await
    }

    pub fn start(&self, callback: Callback, argument: impl Serialize, limit_ms: u64) -> Result<Reply, Failure> {
        Ok(self.0.as_ref().ok_or(Failure::NoFunctions)?.call(callback.id, serde_json::to_value(argument)?, limit_ms))
    }

    pub fn tell(&self, callback: Callback, argument: impl Serialize) {
        if let Some(host) = &self.0 {
            host.tell(callback.id, serde_json::to_value(argument).unwrap_or_default());
        }
    }
}
