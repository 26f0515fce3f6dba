//! Each harness's wire format, to the engine's terms and back. Only here are their tools, events and files named.

mod adapter;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod declared;
mod gemini;
pub mod neutral;
mod opencode;
#[cfg(test)]
mod schema;
pub mod senders;
pub mod setup;

use crate::model::conventions::Conventions;

/// A policy names tools as Claude does, and an agent may change no harness's settings, whichever it runs in.
pub static CONVENTIONS: Conventions = Conventions {
    tools: claude::names::TOOLS,
    synonyms: claude::names::SYNONYMS,
    path_fields: &["file_path", "notebook_path", "path"],
    instruction_folders: claude::names::INSTRUCTION_FOLDERS,
    powerful_keys: claude::names::POWERFUL_KEYS,
    root_variables: &[claude::names::ROOT_VARIABLE],
    homes: &[claude::names::HOME, codex::HOME, gemini::HOME, copilot::HOME, opencode::HOME, cursor::HOME],
};
