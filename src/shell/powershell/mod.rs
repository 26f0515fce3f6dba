//! PowerShell text to syntax tree.
//!
//! PowerShell reads a statement in one of two modes, chosen by its first character: as a command with bare words for
//! arguments, or as an expression. The two form tokens differently, so there is no separate lexer.

mod commands;
mod expressions;
mod statements;
mod strings;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

pub use syntax::*;

use super::SyntaxError;
use super::scanner::Scanner;

pub struct PsScript {
    /// The statements before the error, if there is one.
    pub block: PsBlock,
    pub error: Option<SyntaxError>,
    /// How many nodes the tree has.
    pub pieces: usize,
}

pub fn parse(text: &str) -> PsScript {
    let mut cursor = Scanner::new(text);
    let mut block = PsBlock::default();
    let parsed = statements::block_content(&mut cursor, &mut block).and_then(|()| cursor.expect_end());
    PsScript { block, error: parsed.err(), pieces: cursor.pieces }
}
