//! The files in which a project names its scripts, as syntax. What they run is worked out in `programs/tasks`.

pub mod just;
pub mod make;
pub mod package;

/// A kind of file that is parsed once, and kept until it changes.
pub trait Manifest: Send + Sync + 'static {
    /// What the file's own tool would refuse gives nothing, since nothing of it would run.
    fn parse(text: &str) -> Self;
}
