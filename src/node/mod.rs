//! The napi binding. It converts types and decides nothing.

pub mod audit;
mod bridge;
pub mod dotenv;
mod json;

use std::collections::BTreeMap;
use std::sync::Arc;

use napi::bindgen_prelude::{Object, Unknown};
use napi::{Env, Error, JsString, Result};
use napi_derive::napi;
use serde_json::Value;

use crate::hooks::{self, Guard, HookOutput, Host};
use bridge::{Dispatch, JsHost, settle, to_json};

/// A decision makes many small allocations, and an output a few large ones that the system's allocator maps afresh each time.
#[cfg(all(feature = "mimalloc", not(fuzzing)))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A compiled policy, bound to a user and a workspace.
#[napi]
pub struct NativeGuard(Arc<Guard>);

/// A guard for one agent, with the changes to that agent's options.
#[napi(object, object_from_js = false)]
pub struct Launch {
    /// The guard.
    pub guard: NativeGuard,
    /// The changes.
    #[napi(
        ts_type = "{ cwd: string, env: Record<string, string>, disallowedTools: string[], excludedInstructions: string[], wantsTrap: boolean, sandbox: Record<string, unknown> | null }"
    )]
    pub plan: Value,
}

#[napi]
impl NativeGuard {
    /// Compiles a policy given as JSON. `dispatch` calls the user's functions, by the numbers that stand for them there.
    #[napi(
        constructor,
        catch_unwind,
        ts_args_type = "policy: string, file: string | undefined, env: Record<string, string>, dispatch?: (request: { callback: number, argument: unknown, awaited: boolean }) => Promise<string>"
    )]
    pub fn new(
        policy: String,
        file: Option<String>,
        env: BTreeMap<String, String>,
        dispatch: Option<Dispatch>,
    ) -> Result<Self> {
        let host = dispatch.map(|dispatch| Box::new(JsHost(Arc::new(dispatch))) as Box<dyn Host>);
        let policy = serde_json::from_str(&policy).map_err(|error| Error::from_reason(format!("policy: {error}")))?;
        Guard::new(&policy, file.as_deref(), env, host).map(|guard| Self(Arc::new(guard))).map_err(Error::from_reason)
    }

    /// The same policy for a user.
    #[napi(catch_unwind)]
    pub fn for_user(&self, user: Value) -> Result<Self> {
        self.0.for_user(&user).map(|guard| Self(Arc::new(guard))).map_err(Error::from_reason)
    }

    /// The same policy in a process that ends after one event.
    #[napi(catch_unwind)]
    pub fn short_lived(&self) -> Result<Self> {
        self.0.short_lived().map(|guard| Self(Arc::new(guard))).map_err(Error::from_reason)
    }

    /// Checks the SDK's options, and says how to change them.
    #[napi(catch_unwind)]
    pub fn launch(&self, options: Value) -> Result<Launch> {
        let (guard, plan) = self.0.launch(&options).map_err(Error::from_reason)?;
        Ok(Launch { guard: Self(Arc::new(guard)), plan: to_json(plan) })
    }

    /// The events to register for.
    #[napi]
    pub fn events(&self) -> Vec<&'static str> {
        self.0.events()
    }

    /// The output for an event: at once where that is quick, else as a promise. Throws if the event cannot be read.
    #[napi(catch_unwind, ts_return_type = "unknown")]
    pub fn handle<'env>(&self, env: &'env Env, name: String, event: Object<'_>) -> Result<Unknown<'env>> {
        let mut fields = Vec::with_capacity(10);
        for field in hooks::fields_of(&name) {
            let value = if matches!(field, "tool_response" | "tool_calls" | "error") {
                event.get(field)?.map(json::output).transpose()?
            } else {
                event.get(field)?
            };
            fields.extend(value.map(|value| (field, value)));
        }
        let output = Arc::clone(&self.0).handle(name, fields);
        settle(env, async move { Ok(output.await.into_json()) })
    }

    /// The output for an event that could not be handled.
    #[napi(catch_unwind, ts_return_type = "unknown")]
    pub fn fail(&self, name: String, cause: String) -> Value {
        self.0.fail(&name, &cause).into_json()
    }

    /// The verdict on a call, or a promise of it.
    #[napi(catch_unwind, ts_return_type = "unknown")]
    pub fn check<'env>(&self, env: &'env Env, tool: String, input: Value, cwd: String) -> Result<Unknown<'env>> {
        let verdict = Arc::clone(&self.0).check(tool, input, cwd);
        settle(env, async move { Ok(to_json(verdict.await)) })
    }

    /// The redacted text, or null if there is nothing to hide.
    #[napi(catch_unwind, ts_return_type = "string | null | Promise<string | null>")]
    pub fn redact<'env>(&self, env: &'env Env, text: JsString<'_>) -> Result<Unknown<'env>> {
        let redacted = Arc::clone(&self.0).redact(String::new(), json::text(text)?);
        settle(env, async move { redacted.await.map(Value::from) })
    }

    /// Adds a value to hide.
    #[napi(catch_unwind)]
    pub fn add_secret(&self, name: String, value: String) -> Result<()> {
        self.0.add_secret(name, value).map_err(Error::from_reason)
    }

    /// Ends the audit chain and lets go of files.
    #[napi(catch_unwind, ts_return_type = "unknown")]
    pub fn close<'env>(&self, env: &'env Env) -> Result<Unknown<'env>> {
        let closed = Arc::clone(&self.0).close();
        settle(env, async move { closed.await.map(|()| Value::Null) })
    }
}

/// Reads the text of a policy file that is in `folder`.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn parse_policy(text: String, folder: String) -> Result<Value> {
    crate::policy::parse_file(&text, &folder).map_err(Error::from_reason)
}

/// The output that closes an event for which there is no guard.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn refuse(name: String, cause: String) -> Value {
    HookOutput::failure(&name, &cause, true).into_json()
}
