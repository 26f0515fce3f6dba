//! The ways in which a command can end.

use std::ops::RangeInclusive;

use super::scope::{Binding, Changes, Key, Mark};

/// How a command can end, each way with what it then changes in the scope. `None` is a way that it cannot.
#[derive(Clone, Debug)]
pub struct Exit {
    pub success: Option<Changes>,
    pub failure: Option<Changes>,
}

impl Exit {
    pub const EITHER: Self = Self { success: Some(Changes::new()), failure: Some(Changes::new()) };
    pub const SUCCESS: Self = Self { success: Some(Changes::new()), failure: None };
    pub const FAILURE: Self = Self { success: None, failure: Some(Changes::new()) };
    /// Control goes elsewhere: `exit`, `return`, `break`.
    pub const NEVER: Self = Self { success: None, failure: None };

    pub fn of(holds: Option<bool>) -> Self {
        holds.map_or(Self::EITHER, |holds| if holds { Self::SUCCESS } else { Self::FAILURE })
    }

    /// Either way, of which the one that is not `holds` needs a variable that nothing has set.
    pub fn likely(holds: bool) -> Self {
        let exit = Self { failure: Some(Changes::from([(Key::Unlikely, [Binding::Holds].into())])), ..Self::EITHER };
        if holds { exit } else { exit.negated() }
    }

    pub fn negated(self) -> Self {
        Self { success: self.failure, failure: self.success }
    }

    /// Whether the next command can be reached.
    pub fn goes_on(&self) -> bool {
        self.success.is_some() || self.failure.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// Where a jump lands, with the states in which it may arrive.
#[derive(Debug)]
pub struct Landing {
    jump: Jump,
    pub mark: Mark,
    pub arrivals: Vec<Changes>,
}

/// The loops and functions that a jump could leave, outermost first.
#[derive(Debug, Default)]
pub struct Landings(Vec<Landing>);

impl Landings {
    pub fn open(&mut self, jump: Jump, mark: Mark) {
        self.0.push(Landing { jump, mark, arrivals: Vec::new() });
    }

    /// Returns the states in which jumps have arrived.
    pub fn close(&mut self) -> Vec<Changes> {
        self.0.pop().map(|landing| landing.arrivals).unwrap_or_default()
    }

    /// Where a jump may land that leaves one of `counts` loops. More than there are is all, but none past a function.
    pub fn targets(&mut self, jump: Jump, counts: RangeInclusive<usize>) -> impl Iterator<Item = &mut Landing> {
        let function = self.0.iter().rposition(|landing| landing.jump == Jump::Return).unwrap_or(0);
        let open = self.0.iter().skip(function).filter(|landing| landing.jump == jump).count();
        let (fewest, most) = ((*counts.start()).min(open), (*counts.end()).min(open));
        let outward = self.0.iter_mut().rev().filter(move |landing| landing.jump == jump);
        outward.take(most.max(1)).skip(fewest.saturating_sub(1))
    }

    pub fn is_in_loop(&self) -> bool {
        self.0.iter().any(|landing| landing.jump == Jump::Break)
    }
}
