//! A call's intents to its effects. No tool's name is known here.
//!
//! The [`walker::Walker`] holds the `state` of a walk and knows how branches, subshells and jumps change it. Each
//! language is a set of functions over it, and they all meet in `processes` and `scripts`.

mod bash;
mod cmd;
mod emptying;
mod files;
mod intents;
mod powershell;
mod processes;
mod renaming;
mod scripts;
mod services;
mod state;
mod variables;
mod walker;
mod windows;

pub use intents::analyse;
