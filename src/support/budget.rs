//! A bound on the work that one call may take.

use std::cell::Cell;

/// Work left, in units of roughly a microsecond. Whatever finds it spent returns early, and the result is thrown away.
#[derive(Debug)]
pub struct Budget(Cell<usize>);

/// Which thread the work is on, and so how much of it there may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// On the event loop: give up early, so that the call is run again on a pool thread.
    Quick,
    /// On a pool thread: give up only past the stated limits.
    Patient,
}

/// The work is more than its [`Pace`] allows. At a quick one, that means to try again patiently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun;

impl Budget {
    pub fn new(pace: Pace) -> Self {
        Self(Cell::new(match pace {
            Pace::Quick => 3_000,
            Pace::Patient => 3_000_000,
        }))
    }

    /// Takes `units` and says whether work may go on.
    pub fn spend(&self, units: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(units));
        !self.is_spent()
    }

    /// Pays for one pass over this many bytes.
    pub fn spend_on_bytes(&self, bytes: usize) -> bool {
        self.spend(bytes / 32)
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    pub fn check(&self) -> Result<(), Overrun> {
        if self.is_spent() { Err(Overrun) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
