//! The cap on how deep a parser's rules may call each other. A stack overflow would kill the host.

use super::MAX_NESTING;
use super::syntax::{Parsed, SyntaxError};

pub trait Nests: Sized {
    fn depth(&mut self) -> &mut usize;

    fn too_deep(&self) -> SyntaxError;

    /// Applies a rule that may lead back to its caller.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if *self.depth() >= MAX_NESTING {
            return Err(self.too_deep());
        }
        *self.depth() += 1;
        let parsed = parse(self);
        *self.depth() -= 1;
        parsed
    }
}
