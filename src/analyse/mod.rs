//! A tool call to its effects.

mod braces;
mod builtins;
mod emptying;
mod expansion;
mod flow;
mod mcp;
mod parameters;
mod scope;
mod scripts;
mod streams;
mod tools;
mod variables;
mod walker;

pub use tools::{Meaning, ToolCall, Toolbox, analyse};
