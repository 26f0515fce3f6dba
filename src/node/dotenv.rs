//! The overview of dotenv files, for the command line.

use napi::{Error, Result};
use napi_derive::napi;
use serde_json::Value;

use super::bridge::to_json;
use crate::secrets;

/// The names in the dotenv file at an absolute path, or in each of those in that folder. It gives no value.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn describe_dotenv(path: String) -> Result<Value> {
    secrets::overviews(&path).map(to_json).map_err(|error| Error::from_reason(format!("{path}: {error}")))
}
