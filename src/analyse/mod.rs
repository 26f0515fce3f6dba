//! A call's intents to its effects. No tool's name is known here.

mod braces;
mod builtins;
mod cmd;
mod conditions;
mod emptying;
mod expansion;
mod flow;
mod intents;
mod parameters;
mod powershell;
mod renaming;
mod runaway;
mod scope;
mod scripts;
mod streams;
mod unset;
mod variables;
mod walker;
mod windows;
mod zsh;

pub use intents::analyse;
