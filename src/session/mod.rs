//! What is remembered between the calls of a session, under any guard and in any process.
//!
//! A session commits [`Update`]s, never snapshots, since a harness runs its hooks in parallel. The journal keeps them in
//! order, and each process adds them up for itself.

mod files;
mod journal;
mod memory;
mod redis;
mod sessions;
mod shifts;
mod summary;
mod update;

pub use files::{Authoring, FileMemory, Image, LazyFiles, Note, Version};
use journal::Position;
pub use journal::Stored;
pub use memory::Session;
pub use redis::{redis_exchange, redis_news};
pub use sessions::{Recency, SessionKey, Sessions};
pub use shifts::Shifts;
pub use summary::Summary;
pub use update::{Approval, FollowedFile, OpenCall, Update};
