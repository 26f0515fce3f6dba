//! A bound on the work that one call may take.

use std::cell::Cell;

/// What following a call's commands may take on a pool thread, so that its verdict comes within 0.3 s. It also bounds
/// their memory, since all that is kept has been paid for. The rest of the budget is for searching the disk.
const FOLLOWING_UNITS: usize = 250_000;
const FURTHER_UNITS: usize = 2_000_000;
const NANOS_PER_UNIT: u64 = 1000;

/// Work left, in units of roughly a microsecond. Whatever finds it spent returns early, and the result is thrown away.
#[derive(Debug)]
pub struct Budget {
    pub pace: Pace,
    nanos: Cell<u64>,
    /// The part of that which [`Cost`]s may take.
    following_nanos: Cell<u64>,
    has_allowed_more: Cell<bool>,
}

/// A step in following commands, whose number a short text can multiply without end.
#[derive(Clone, Copy, Debug)]
pub enum Cost {
    /// Walking one command, its words aside.
    Command,
    /// Parsing or expanding one word, or copying it into a list of arguments.
    Word,
    /// Keeping one effect, and putting it to every guard.
    Effect,
    /// Logging, undoing or merging one change to the shell's state.
    Change,
    /// Looking at one name in a folder for a glob. It is the price in `/proc`, where that is slowest.
    Entry,
    /// Comparing two short names, or adding one number to a set.
    Comparison,
    /// One byte of a script or manifest that is parsed.
    ParsedByte,
    /// One byte of text that is copied. It is priced for the memory that it takes, which is dearer than the time.
    CopiedByte,
    /// Compiling the shortest regex.
    Regex,
    /// One byte of a regex, or one state that it compiles to.
    RegexPart,
    /// Trying one piece of a regex or a glob at one place in a text.
    MatchStep,
}

impl Cost {
    /// Measured on an optimised build, and rounded up.
    fn nanos(self) -> u64 {
        match self {
            Self::Regex => 100_000,
            Self::Effect => 3000,
            Self::Entry => 2000,
            Self::Change | Self::RegexPart => 1000,
            Self::Command => 700,
            Self::Word => 250,
            Self::Comparison => 30,
            Self::ParsedByte => 20,
            Self::MatchStep => 10,
            Self::CopiedByte => 8,
        }
    }
}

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
        let units = match pace {
            Pace::Quick => 3_000,
            Pace::Patient => 3_000_000,
        };
        Self {
            pace,
            nanos: Cell::new(in_nanos(units)),
            following_nanos: Cell::new(in_nanos(FOLLOWING_UNITS)),
            has_allowed_more: Cell::new(false),
        }
    }

    /// Takes `units` and says whether work may go on.
    pub fn spend(&self, units: usize) -> bool {
        self.nanos.update(|left| left.saturating_sub(in_nanos(units)));
        !self.is_spent()
    }

    /// Pays for `count` steps of one kind, and says whether work may go on.
    pub fn pay(&self, cost: Cost, count: usize) -> bool {
        self.take_from_both(cost.nanos().saturating_mul(count as u64))
    }

    /// Takes `units` from the share for following commands, and says whether work may go on.
    pub fn follow(&self, units: usize) -> bool {
        self.take_from_both(in_nanos(units))
    }

    fn take_from_both(&self, price: u64) -> bool {
        self.following_nanos.update(|left| left.saturating_sub(price));
        self.nanos.update(|left| if self.following_nanos.get() == 0 { 0 } else { left.saturating_sub(price) });
        !self.is_spent()
    }

    /// Lets following commands take longer. It is for code that is not the agent's, such as a large build or a shell's
    /// start-up files: nobody could split that into smaller steps.
    pub fn allow_more_following(&self) {
        if !self.has_allowed_more.replace(true) && !self.is_spent() {
            self.following_nanos.update(|left| left + in_nanos(FURTHER_UNITS));
        }
    }

    /// For what is past a limit of its own.
    pub fn exhaust(&self) {
        self.nanos.set(0);
    }

    /// Pays for one pass over this many bytes.
    pub fn spend_on_bytes(&self, bytes: usize) -> bool {
        self.spend(bytes / 32)
    }

    /// Pays for the [`Cost::MatchStep`]s of a search of the disk. Few of those take the time that the worst does.
    pub fn spend_on_matching(&self, steps: usize) -> bool {
        self.spend(steps / 256)
    }

    pub fn left(&self) -> usize {
        usize::try_from(self.nanos.get() / NANOS_PER_UNIT).unwrap_or(usize::MAX)
    }

    pub fn check(&self) -> Result<(), Overrun> {
        if self.is_spent() { Err(Overrun) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.nanos.get() == 0
    }
}

fn in_nanos(units: usize) -> u64 {
    (units as u64).saturating_mul(NANOS_PER_UNIT)
}
