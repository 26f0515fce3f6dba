//! A call's intents to its effects. No tool's name is known here.

mod braces;
mod builtins;
mod conditions;
mod emptying;
mod expansion;
mod flow;
mod intents;
mod parameters;
mod renaming;
mod runaway;
mod scope;
mod scripts;
mod streams;
mod unset;
mod variables;
mod walker;

pub use intents::analyse;
