//! The one small tree that every language is lowered to. Statements, expressions and patterns are all terms.

use std::rc::Rc;

pub type Name = Rc<str>;

#[derive(Debug, Default)]
pub enum Expr {
    #[default]
    Unknown,
    /// `None`, `null` or `undefined`.
    Nothing,
    Bool(bool),
    Number(i64),
    Text(Name),
    /// With its flags in front, as in `gi/a+`.
    Regex(Name),
    Name(Name),
    /// The parts, as one string.
    Template(Vec<Expr>),
    List(Vec<Element>),
    Record(Vec<Element>),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Element>),
    /// A member of the class that the current one extends.
    Inherited(Name),
    /// A module, by the name that the source gives it.
    Import(Name),
    /// Brings all the names of a module into scope.
    Open(Box<Expr>),
    Not(Box<Expr>),
    /// Applied from left to right.
    Operate(Infix, Vec<Expr>),
    Function(Rc<Routine>),
    Class {
        bases: Vec<Expr>,
        body: Box<Expr>,
    },
    /// A function, and what is applied to it, from the inside out.
    Decorated(Box<Expr>, Vec<Expr>),
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
        placement: Placement,
    },
    /// In a pattern: a target, and what it gets if its value is missing.
    Defaulted(Box<Expr>, Box<Expr>),
    /// Its value is that of its last term.
    Block(Vec<Expr>),
    /// A block with variables of its own.
    Scoped(Vec<Expr>),
    /// Tests and bodies, of which the first that holds runs.
    If(Vec<(Expr, Expr)>),
    For {
        target: Box<Expr>,
        placement: Placement,
        over: Box<Expr>,
        body: Box<Expr>,
    },
    While {
        test: Box<Expr>,
        body: Box<Expr>,
        step: Box<Expr>,
    },
    Try {
        body: Box<Expr>,
        handlers: Vec<Expr>,
        finally: Box<Expr>,
    },
    Leave(Leaving, Box<Expr>),
    /// A list of all that is yielded inside.
    Gather(Box<Expr>),
    Yield(Box<Expr>),
    /// A call on lines that the agent has left as they were, in a file that it has changed.
    Established(Box<Expr>),
}

/// An item of a list, a field of a record, an argument or a parameter.
#[derive(Debug)]
pub enum Element {
    Plain(Expr),
    Keyed(Expr, Expr),
    /// `*items` or `...items`
    Spread(Expr),
    /// `**fields`, or `...fields` in a record.
    SpreadFields(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    And,
    Or,
    /// `??`
    OrIfMissing,
    Add,
    Subtract,
    Divide,
    Remainder,
    Union,
    Equal,
    Less,
    In,
    /// The operand as words of a shell.
    Quote,
    TypeOf,
    /// One whose result shows nothing of its operands.
    Other,
}

/// Which scope an assignment puts a name in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Block,
    Function,
    /// The nearest that has it already.
    Existing,
}

/// Ordered by how much of the program is skipped, so that the least of several is sure to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leaving {
    Continue,
    Break,
    Return,
    /// Also the end of the process.
    Throw,
}

#[derive(Debug, Default)]
pub struct Routine {
    pub name: Option<Name>,
    pub parameters: Vec<Element>,
    pub body: Expr,
    pub self_use: SelfUse,
}

/// What a function gets of the object that it is called on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SelfUse {
    #[default]
    Detached,
    /// As its first argument.
    TakesSelf,
    /// As `this`.
    HasThis,
}

impl Expr {
    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn number(digits: &str) -> Self {
        digits.parse().map_or(Self::Unknown, Self::Number)
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().map(Element::Plain).collect())
    }

    pub fn function(routine: Routine) -> Self {
        Self::Function(Rc::new(routine))
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.into())
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Call(Box::new(self), arguments.into_iter().map(Element::Plain).collect())
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn assign(self, value: Self, placement: Placement) -> Self {
        Self::Assign { target: Box::new(self), value: Box::new(value), placement }
    }

    pub fn leave(self, leaving: Leaving) -> Self {
        Self::Leave(leaving, Box::new(self))
    }

    pub fn or_default(self, default: Option<Self>) -> Self {
        match default {
            Some(default) => Self::Defaulted(Box::new(self), Box::new(default)),
            None => self,
        }
    }

    pub fn choose(test: Self, then: Self, otherwise: Self) -> Self {
        Self::If(vec![(test, then), (Self::Bool(true), otherwise)])
    }

    pub fn each(target: Self, placement: Placement, over: Self, body: Self) -> Self {
        Self::For { target: Box::new(target), placement, over: Box::new(over), body: Box::new(body) }
    }

    pub fn repeat(test: Self, body: Self, step: Self) -> Self {
        Self::While { test: Box::new(test), body: Box::new(body), step: Box::new(step) }
    }

    /// `left sign right`, for the signs that the languages share.
    pub fn binary(left: Self, sign: &str, right: Self) -> Self {
        let operator = match sign {
            "!=" | "!==" | "<>" | "is not" => return Self::binary(left, "==", right).negated(),
            "not in" => return Self::binary(left, "in", right).negated(),
            ">=" => return Self::binary(left, "<", right).negated(),
            "<=" => return Self::binary(left, ">", right).negated(),
            ">" => return Self::Operate(Infix::Less, vec![right, left]),
            "<" => return Self::Operate(Infix::Less, vec![left, right]),
            "==" | "===" | "is" => return Self::Operate(Infix::Equal, vec![left, right]),
            "in" => return Self::Operate(Infix::In, vec![left, right]),
            "&&" | "and" => Infix::And,
            "||" | "or" => Infix::Or,
            "??" => Infix::OrIfMissing,
            "+" => Infix::Add,
            "-" => Infix::Subtract,
            "/" => Infix::Divide,
            "%" => Infix::Remainder,
            "|" => Infix::Union,
            _ => Infix::Other,
        };
        match left {
            Self::Operate(same, mut operands) if same == operator => {
                operands.push(right);
                Self::Operate(operator, operands)
            }
            left => Self::Operate(operator, vec![left, right]),
        }
    }
}
