//! The syntax tree. Names of variables, members, operators and types are in lower case, since case never counts.
//!
//! Runs of operators and of member accesses are flat lists, so that the depth of the tree is that of the nesting.

use std::ops::Range;
use std::rc::Rc;

use crate::shell::{Connector, Span};

/// A script, a function's body or a script block.
#[derive(Debug, Default)]
pub struct PsBlock {
    pub parameters: Vec<PsParameter>,
    pub begin: PsBody,
    /// Runs once for each object in the pipeline.
    pub process: PsBody,
    pub end: PsBody,
    pub(super) script: Rc<str>,
    pub(super) range: Range<usize>,
}

impl PsBlock {
    /// The text between the braces, which is what another process is given.
    pub fn source(&self) -> &str {
        self.script.get(self.range.clone()).unwrap_or_default()
    }
}

#[derive(Debug)]
pub struct PsParameter {
    pub name: String,
    pub is_switch: bool,
    pub takes_pipeline: bool,
    pub default: Option<PsExpr>,
    /// The arguments of its attributes, among which may be code that validates it.
    pub checks: Vec<PsExpr>,
}

pub type PsBody = Vec<PsStatement>;

#[derive(Debug)]
pub struct PsStatement {
    pub kind: PsStatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PsStatementKind {
    /// Pipelines joined by `&&` and `||`.
    Chain {
        first: Vec<PsStage>,
        rest: Vec<(Connector, Vec<PsStage>)>,
    },
    /// `operator` is the `+` of `+=`, and empty for `=`.
    Assign {
        target: PsExpr,
        operator: &'static str,
        value: Box<PsStatement>,
    },
    If {
        arms: Vec<(PsStatement, PsBody)>,
        otherwise: PsBody,
    },
    /// `for`, `while` and `do`: the header's first part, and all that is repeated.
    Loop {
        start: PsBody,
        header: PsBody,
        body: PsBody,
    },
    ForEach {
        name: String,
        items: Box<PsStatement>,
        body: PsBody,
    },
    Switch {
        /// With `-File`, the subject names a file whose lines are the values.
        reads_file: bool,
        subject: PsExpr,
        arms: Vec<(PsExpr, PsBody)>,
    },
    Try {
        body: PsBody,
        catches: Vec<PsBody>,
        finally: PsBody,
    },
    Function {
        name: String,
        body: Rc<PsBlock>,
    },
    /// Code that runs at a time which is not followed: a trap, or the members of a class.
    Whenever(Vec<PsExpr>),
    Leave(PsLeave, Option<Box<PsStatement>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PsLeave {
    Break { is_labelled: bool },
    Continue { is_labelled: bool },
    Return,
    Exit,
    Throw,
}

/// One element of a pipeline.
#[derive(Debug)]
pub struct PsStage {
    pub kind: PsStageKind,
    pub redirects: Vec<PsRedirect>,
    pub span: Span,
}

#[derive(Debug)]
pub enum PsStageKind {
    Expression(PsExpr),
    Command {
        name: PsExpr,
        /// Run with `.`, in the caller's scope.
        dotted: bool,
        arguments: Vec<PsArgument>,
    },
}

#[derive(Debug)]
pub struct PsArgument {
    pub kind: PsArgumentKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum PsArgumentKind {
    /// `-Name` as it was written, without the dash, and the value of `-Name:value`.
    Named(String, Option<PsExpr>),
    Value(PsExpr),
    /// `@name`
    Splat(String),
    /// The rest of the line after `--%`.
    Verbatim(String),
}

#[derive(Debug)]
pub struct PsRedirect {
    /// `None` is `*`, every stream.
    pub stream: Option<u32>,
    pub appends: bool,
    /// `None` where the stream is merged into the output.
    pub file: Option<PsExpr>,
}

#[derive(Debug)]
pub enum PsExpr {
    /// A number, or a string with nothing to expand.
    Literal(String),
    /// An argument with no quotes and nothing to expand.
    Bare(String),
    /// The parts of a string with something to expand.
    Joined(Vec<PsExpr>),
    /// With its scope or drive, if it has one: `env:path`.
    Variable(String),
    /// `(…)`, `$(…)` and `@(…)`.
    Group(PsBody),
    List(Vec<PsExpr>),
    Table(Vec<(PsExpr, PsStatement)>),
    Block(Rc<PsBlock>),
    /// Without a leading `system.`.
    Type(String),
    Cast(String, Box<PsExpr>),
    Unary(&'static str, Box<PsExpr>),
    /// Operators of one precedence, applied from the left. A comparison's `c` or `i` is left out.
    Binary(Box<PsExpr>, Vec<(&'static str, PsExpr)>),
    /// `condition ? one : other`
    Choice(Box<[PsExpr; 3]>),
    Path(Box<PsExpr>, Vec<PsStep>),
}

#[derive(Debug)]
pub enum PsStep {
    Member(PsExpr),
    Call(PsExpr, Vec<PsExpr>),
    Index(PsExpr),
}

impl PsExpr {
    pub fn constant(&self) -> Option<&str> {
        match self {
            Self::Literal(text) | Self::Bare(text) => Some(text),
            _ => None,
        }
    }
}

impl PsStatement {
    /// The expression that the statement consists of, if it is no more than one.
    pub fn expression(&self) -> Option<&PsExpr> {
        let PsStatementKind::Chain { first, rest } = &self.kind else { return None };
        match (first.as_slice(), rest.as_slice()) {
            ([PsStage { kind: PsStageKind::Expression(expression), redirects, .. }], []) if redirects.is_empty() => {
                Some(expression)
            }
            _ => None,
        }
    }
}
