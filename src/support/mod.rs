//! Small helpers that know nothing of hookwall.

pub mod budget;
pub mod names;
pub mod private;
pub mod recent;
