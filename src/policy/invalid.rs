//! What is wrong with a policy, a user or an agent's options.

use std::fmt;

#[derive(Debug, thiserror::Error)]
pub struct Invalid {
    /// The way to the value at fault, such as `policy.rules[2].path`.
    key: String,
    problem: String,
}

impl Invalid {
    /// For a caller to place with [`At::at`].
    pub fn new(problem: impl ToString) -> Self {
        Self::of("", problem)
    }

    pub fn of(key: impl Into<String>, problem: impl ToString) -> Self {
        Self { key: key.into(), problem: problem.to_string() }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.key.is_empty() { "" } else { ": " };
        write!(f, "{}{colon}{}", self.key, self.problem)
    }
}

pub trait At {
    /// Puts a fault under the key that holds its value.
    fn at(self, key: impl fmt::Display) -> Self;
}

impl<T> At for Result<T, Invalid> {
    fn at(self, outer: impl fmt::Display) -> Self {
        self.map_err(|Invalid { key, problem }| {
            let dot = if key.is_empty() { "" } else { "." };
            Invalid { key: format!("{outer}{dot}{key}"), problem }
        })
    }
}
