//! Work that must not hold up the event loop.
//!
//! A hook is one future. The binding polls it once on the calling thread, where nearly all finish. One that waits
//! for the pool, a timer or the host is handed to the runtime here, which starts only then.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::Poll;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::policy::Callback;
use crate::support::budget::Pace;

const POOL_THREADS: usize = 8;
/// As much as Node gives a worker thread.
const STACK_BYTES: usize = 4 << 20;

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .max_blocking_threads(POOL_THREADS)
        .thread_stack_size(STACK_BYTES)
        .thread_name("hookwall")
        .enable_time()
        .build()
});

pub type Reply = Pin<Box<dyn Future<Output = Result<Value, String>> + Send>>;

/// The JavaScript side, which holds the user's functions.
pub trait Host: Send + Sync {
    fn call(&self, callback: u32, argument: Value) -> Reply;
    /// Calls an observer, which reports its own failures.
    fn tell(&self, callback: u32, argument: Value);
}

fn runtime() -> Result<&'static Runtime, String> {
    RUNTIME.as_ref().map_err(|error| format!("no thread could be started: {error}"))
}

pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Result<(), String> {
    runtime().map(|runtime| drop(runtime.spawn(work)))
}

pub async fn on_pool<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    runtime()?
        .spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic().map_or_else(|error| error.to_string(), |panic| resume_unwind(panic)))
}

/// Runs `work` here and, if it gives up with `None`, again on the pool.
pub async fn attempt<T: Send + 'static>(work: impl Fn(Pace) -> Option<T> + Send + 'static) -> Result<T, String> {
    match work(Pace::Quick) {
        Some(done) => Ok(done),
        None => on_pool(move || work(Pace::Patient))
            .await?
            .ok_or_else(|| "it is past the limit on work for one call".into()),
    }
}

pub async fn sleep(time: Duration) -> Result<(), String> {
    runtime()?.spawn(async move { tokio::time::sleep(time).await }).await.map_err(|error| error.to_string())
}

/// Calls one of the user's functions, and waits this long for its answer.
pub async fn call(
    host: Option<&dyn Host>,
    callback: Callback,
    argument: impl Serialize,
    timeout_ms: u64,
) -> Result<Value, String> {
    within(timeout_ms, start_call(host, callback, argument)?, drop).await
}

pub fn start_call(host: Option<&dyn Host>, callback: Callback, argument: impl Serialize) -> Result<Reply, String> {
    let argument = serde_json::to_value(argument).map_err(|error| error.to_string())?;
    Ok(host.ok_or("functions are not available here")?.call(callback.id, argument))
}

/// Waits this long for `reply`. If that is not enough, `overdue` gets it, to wait on or to drop.
pub async fn within(
    timeout_ms: u64,
    mut reply: Reply,
    overdue: impl FnOnce(Reply) + Send + 'static,
) -> Result<Value, String> {
    let timed = runtime()?.spawn(async move {
        let answer = tokio::time::timeout(Duration::from_millis(timeout_ms), &mut reply).await;
        answer.unwrap_or_else(|_| {
            overdue(reply);
            Err(timed_out(timeout_ms))
        })
    });
    timed.await.map_err(|error| error.to_string())?
}

/// The error of a [`call`] that took too long.
pub fn timed_out(timeout_ms: u64) -> String {
    format!("no answer came within {timeout_ms} ms")
}

/// Turns a panic in `work` into its message. It is taken pinned, since a future that is moved in is stored twice.
pub async fn catching<T>(mut work: Pin<&mut impl Future<Output = T>>) -> Result<T, String> {
    let describe = |panic: Box<dyn Any + Send>| {
        let message =
            panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        format!("it hit a bug of its own ({})", message.unwrap_or("no message"))
    };

    std::future::poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
        Ok(poll) => poll.map(Ok),
        Err(panic) => Poll::Ready(Err(describe(panic))),
    })
    .await
}
