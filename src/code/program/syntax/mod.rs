//! Source text to the tree: tree-sitter for Python, JavaScript and TypeScript, and a shallow reader for the rest.

mod escapes;
mod grammar;
mod javascript;
mod python;
mod shallow;

use super::tree::Expr;
use super::{Language, SourceFile};
use crate::support::budget::Budget;

/// How deep terms may nest. Lowering, evaluating and dropping a tree all recurse, and an overflow would end the host.
const MAX_NESTING: usize = 128;

pub struct Lowering {
    pub term: Expr,
    /// False if a part was left out for its depth.
    pub is_complete: bool,
}

pub fn parse(language: Language, source: &SourceFile, budget: &Budget) -> Lowering {
    match language {
        Language::Python => grammar::lower(source, &tree_sitter_python::LANGUAGE.into(), budget, python::module),
        // TypeScript's grammar takes all JavaScript but JSX, and recovers from that. Another would add 0.4 MB.
        Language::JavaScript => {
            grammar::lower(source, &tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), budget, javascript::program)
        }
        Language::Ruby | Language::Perl | Language::Php => shallow::parse(language, &source.text, budget),
    }
}
