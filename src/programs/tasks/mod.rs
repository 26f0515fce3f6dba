//! What a project's named scripts run: those of package managers, make, just and their kin.

mod guesses;
pub mod just;
pub mod make;
mod members;
pub mod monorepos;
pub mod npm;
mod project;
pub mod runners;
mod scripts;
pub mod taskfile;
