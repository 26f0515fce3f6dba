//! What applies a table entry to a command line.

pub mod call;
pub mod nested;
pub mod options;
pub mod own_stores;
pub mod patching;
pub mod roles;
pub mod table;
pub mod unlisted;
pub mod verbs;
pub mod wording;
