//! Claude Code and the Claude Agent SDK: their events, tools, options and files.
//!
//! The gate (`gate`) redacts all that is bound for the model. Where it is restricted or off, `imports`, `instructions`
//! and `shown_files` close what they can of the same routes.

mod agent;
mod alone;
mod calls;
mod events;
mod gate;
mod imports;
mod instructions;
mod launch;
pub mod names;
mod os_sandbox;
mod output;
mod product;
mod prompts;
mod rows;
mod settings;
mod shown_files;
mod tenants;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tool_inputs;
pub(super) mod tools;
mod transcripts;

pub use agent::Agent;
pub use alone::{answer_alone, answer_call};
pub use events::{EventFields, HANDLED, fields_of};
pub use launch::launch;
pub use output::HookOutput;
pub use product::PRODUCT;

#[cfg(test)]
pub fn describe_inputs(generator: &mut schemars::SchemaGenerator) {
    events::describe_events(generator);
    tool_inputs::describe_tools(generator);
}
