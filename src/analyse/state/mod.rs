//! What a walk remembers. Nothing here walks anything.

mod calls;
mod choices;
mod exit;
mod objects;
mod options;
mod runaway;
mod scope;
mod streams;

pub use calls::{CallStack, Levels, Recursion};
pub use choices::Choices;
pub use exit::{Exit, Jump, Landings};
pub use objects::{PsClass, PsClosure, PsValue};
pub use options::ShellOption;
pub use runaway::{Churn, VAST};
pub use scope::{Binding, Changes, Key, Mark, Scope};
pub use streams::{Pipe, Stream, Streams};
