//! Calls, outputs, prompts and stops to decisions. It knows no wire format.
//!
//! A [`Guard`] is a policy bound to a user and a workspace. For each event a harness makes a [`Scene`] of it, and hands
//! that to one of [`before_call`], [`after_call`], [`check`], [`screen_prompt`] and [`may_stop`].

mod added;
mod after;
mod approvals;
mod background;
mod backoff;
mod before;
mod copies;
mod failure;
mod functions;
mod guard;
mod harness;
mod judgement;
mod memory;
mod process;
mod prompts;
mod quotas;
mod redaction;
pub mod reports;
mod scene;
mod setup;
mod stop;
mod trail;

pub use after::{Delivery, EndedCall, Ending, after_call, end_leaking_turn, never_ran};
pub use approvals::{Approvals, Permission};
pub use background::{attempt, catching, on_pool, spawn};
pub use before::{Answer, before_call, check};
pub use copies::{list_kept, undo};
pub use failure::Failure;
pub use functions::{Host, Reply};
pub use guard::{Assignee, Guard};
pub use harness::{Abilities, BadInput, Harness, ProposedCall, Review};
pub use prompts::{OUTPUT_RULE, Refusal, greeting, refuse_prompt, screen_prompt};
pub use redaction::{Mask, placeholders_shown};
pub use scene::{Occasion, Premises, QUICK_BYTES, Scene};
pub use setup::{PolicySource, absolute};
pub use stop::{StopAttempt, Stopping, may_stop, tell_of_stop};
