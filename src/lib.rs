//! The engine behind the hookwall npm package.
//!
//! hookwall works out once what a tool call would do, and every guard judges that one list:
//!
//! ```text
//! event → tool call → effects → findings → verdict → hook output
//! ```
//!
//! A module imports from its own group and those above it. `docs/architecture.md` gives the reasons for the design.

// Helpers that know nothing of hookwall.
mod budget;
mod names;
mod private;
mod recent;

// Languages and paths.
mod code;
mod hosts;
mod paths;
mod shell;

// What a call can do.
mod effect;
mod rule;
mod text;

// Where it happens.
mod limits;
mod secrets;
mod session;
mod workspace;

// From a call to its effects.
mod analyse;
mod programs;
mod trace;

// From effects to an answer.
mod audit;
mod guards;
mod hooks;
mod policy;
mod redact;

#[cfg(fuzzing)]
pub mod fuzzing;
pub mod node;
