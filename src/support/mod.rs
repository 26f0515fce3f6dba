//! Small helpers that know nothing of hookwall.

pub mod budget;
pub mod json;
pub mod lock;
pub mod names;
pub mod priced_regex;
pub mod private;
pub mod recent;
pub mod sqlite;
pub mod state;
pub mod text;
