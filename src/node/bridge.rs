//! Futures to promises, and the engine's calls to the user's functions.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use napi::bindgen_prelude::{JsValue, Promise, ToNapiValue, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Error, Result, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::engine::{self, Failure, Host, Reply};

/// Made of many small values, so much takes a few milliseconds.
const QUICK_DECODED_BYTES: usize = 64 << 10;

/// It is weak, so that an idle guard does not keep the process alive. Its answer is a [`Returned`] as JSON.
pub type Dispatch = ThreadsafeFunction<Value, Promise<String>, Value, Status, false, true>;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Returned {
    Value(Value),
    Error(String),
}

pub struct JsHost(pub Arc<Dispatch>);

impl Host for JsHost {
    fn call(&self, callback: u32, argument: Value, limit_ms: u64) -> Reply {
        let dispatch = Arc::clone(&self.0);
        Box::pin(async move {
            let request = json!({ "callback": callback, "argument": argument, "limitMs": limit_ms });
            let answer = async { dispatch.call_async_catch(request).await?.await }
                .await
                .map_err(|error| Failure::Thrown(error.reason.clone()))?;
            match serde_json::from_str(&answer)? {
                Returned::Value(value) => Ok(value),
                Returned::Error(message) => Err(Failure::Thrown(message)),
            }
        })
    }

    fn tell(&self, callback: u32, argument: Value) {
        self.0.call(json!({ "callback": callback, "argument": argument }), ThreadsafeFunctionCallMode::NonBlocking);
    }
}

pub fn thrown(error: impl std::error::Error) -> Error {
    Error::from_reason(error.to_string())
}

pub fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// Makes a value of `text`, on the pool if that could hold up the event loop.
pub async fn decoding<T: Send + 'static>(
    text: String,
    decode: impl FnOnce(&str) -> std::result::Result<T, Failure> + Send + 'static,
) -> std::result::Result<T, Failure> {
    if text.len() <= QUICK_DECODED_BYTES { decode(&text) } else { engine::on_pool(move || decode(&text)).await? }
}

/// The result of `work` if it has one at once, else a promise of it. A promise costs ten times a quick decision.
pub fn settle(env: &Env, work: impl Future<Output = Answered> + Send + 'static) -> Result<Unknown<'_>> {
    settle_boxed(env, Box::pin(work))
}

type Answered = std::result::Result<Value, Failure>;

/// Not generic, so that the addon holds the runtime's code for one future and not for each method's.
fn settle_boxed(env: &Env, mut work: Pin<Box<dyn Future<Output = Answered> + Send>>) -> Result<Unknown<'_>> {
    let at_once = pin!(engine::catching(Pin::new(&mut work))).poll(&mut Context::from_waker(Waker::noop()));
    if let Poll::Ready(result) = at_once {
        return result.map_err(thrown)?.into_unknown(env);
    }
    let (deferred, promise) = env.create_deferred()?;
    engine::spawn(async move {
        let result = engine::catching(Pin::new(&mut work)).await.map_err(thrown);
        deferred.resolve(move |_| result);
    })
    .map_err(thrown)?;
    Ok(promise.to_unknown())
}
