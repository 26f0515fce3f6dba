//! Work that must not hold up the event loop.
//!
//! An event's answer is one future. The binding polls it once on the calling thread, where nearly all finish. One that
//! waits for the pool, a timer or the host is handed to the runtime here, which starts only then.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::Poll;
use std::time::Duration;

use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinError;

use super::{Failure, Reply};
use crate::support::budget::{Overrun, Pace};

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

fn runtime() -> Result<&'static Runtime, Failure> {
    RUNTIME.as_ref().map_err(|error| Failure::NoThread(error.to_string()))
}

pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Result<(), Failure> {
    runtime().map(|runtime| drop(runtime.spawn(work)))
}

pub async fn on_pool<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let done = on_pool_boxed(Box::new(|| Box::new(work()))).await?;
    done.downcast().map(|done| *done).map_err(|_| Failure::Panic("a result of the wrong type".into()))
}

/// Not generic, since the addon would hold 10 KB of the runtime's code for each caller.
async fn on_pool_boxed(work: Box<dyn FnOnce() -> Box<dyn Any + Send> + Send>) -> Result<Box<dyn Any + Send>, Failure> {
    runtime()?.spawn_blocking(work).await.map_err(failed_task)
}

/// Runs `work` here and, if it overruns, again on the pool.
pub async fn attempt<T: Send + 'static>(
    work: impl Fn(Pace) -> Result<T, Overrun> + Send + 'static,
) -> Result<T, Failure> {
    match work(Pace::Quick) {
        Ok(done) => Ok(done),
        Err(Overrun) => on_pool(move || work(Pace::Patient)).await?.map_err(|Overrun| Failure::TooMuchWork),
    }
}

pub async fn sleep(time: Duration) -> Result<(), Failure> {
    runtime()?.spawn(async move { tokio::time::sleep(time).await }).await.map_err(failed_task)
}

/// Waits this long for `reply`. If that is not enough, `overdue` gets it, to wait on or to drop.
pub async fn within(
    limit_ms: u64,
    mut reply: Reply,
    overdue: impl FnOnce(Reply) + Send + 'static,
) -> Result<Value, Failure> {
    let timed = runtime()?.spawn(async move {
        let answer = tokio::time::timeout(Duration::from_millis(limit_ms), &mut reply).await;
        answer.unwrap_or_else(|_| {
            overdue(reply);
            Err(Failure::TimedOut { limit_ms })
        })
    });
    timed.await.map_err(failed_task)?
}

/// Turns a panic in `work` into a failure. It is taken pinned, since a future that is moved in is stored twice.
pub async fn catching<T>(mut work: Pin<&mut impl Future<Output = Result<T, Failure>>>) -> Result<T, Failure> {
    std::future::poll_fn(|context| {
        catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context)))
            .unwrap_or_else(|panic| Poll::Ready(Err(panicked(&*panic))))
    })
    .await
}

fn failed_task(error: JoinError) -> Failure {
    error.try_into_panic().map_or_else(|error| Failure::NoThread(error.to_string()), |panic| panicked(&*panic))
}

fn panicked(panic: &(dyn Any + Send)) -> Failure {
    let message = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Failure::Panic(message.unwrap_or("no message").into())
}
