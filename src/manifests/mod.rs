//! The files in which a project names its scripts, as syntax. What they run is worked out in `programs/tasks`.

pub mod just;
pub mod make;
pub mod package;
mod yaml;

/// A kind of file that is parsed once, and kept until it changes.
pub trait Manifest: Send + Sync + 'static {
    /// What the file's own tool would refuse gives nothing, since nothing of it would run.
    fn parse(text: &str) -> Self;
}

/// A YAML file whose meaning is left to its reader; `None` if it does not parse.
pub struct Yaml(pub Option<serde_json::Value>);

impl Manifest for Yaml {
    fn parse(text: &str) -> Self {
        Self(yaml::read(text))
    }
}
