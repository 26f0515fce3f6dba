//! The readers of an audit log, for the command line.

use std::fs::File;
use std::io::BufReader;

use napi::{Error, Result};
use napi_derive::napi;
use serde_json::Value;

use super::bridge::to_json;
use crate::audit;

fn read<T: serde::Serialize>(file: &str, reader: impl FnOnce(BufReader<File>) -> std::io::Result<T>) -> Result<Value> {
    File::open(file)
        .map(BufReader::new)
        .and_then(reader)
        .map(to_json)
        .map_err(|error| Error::from_reason(format!("{file}: {error}")))
}

/// Checks the hash chains of a log.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn verify_audit(file: String, key: Option<String>) -> Result<Value> {
    read(&file, |log| audit::verify(log, key.as_deref().map(str::as_bytes)))
}

/// The records of the calls that touched an absolute path.
#[napi(catch_unwind, ts_return_type = "unknown")]
pub fn audit_touching(file: String, path: String) -> Result<Value> {
    read(&file, |log| audit::touching(log, &path))
}
