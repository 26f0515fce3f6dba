//! Killing the processes that psutil lists. Which of them a test picks is not worked out, only whether one can.

use crate::code::Step;
use crate::code::program::evaluation::Evaluation;
use crate::code::program::passed::Passed;
use crate::code::program::value::{Foreign, Value};
use crate::model::rule::Rule;
use crate::support::names::lists;

const LISTED: [&str; 2] = ["psutil.process_iter()[]", "psutil.pids()[]"];
const KILLS: &str = "kill terminate send_signal suspend";
/// What leaves the processes of one user as alike as they were.
const SAYS_LITTLE: &str = "pid username uids is_running wait";

/// What a program has looked at that could narrow the processes down.
#[derive(Default)]
pub struct ProcessSearch {
    has_told_apart: bool,
    /// A test on ids is then taken to spare only the program itself.
    knows_own_id: bool,
}

impl ProcessSearch {
    /// Notes that the program uses `member`, whose last name is `name`.
    pub fn note(&mut self, member: &Foreign, name: &str) {
        self.knows_own_id |= name == "getpid";
        self.has_told_apart |= is_listed(member) && !lists(KILLS, name) && !lists(SAYS_LITTLE, name);
    }
}

/// Whether this is, or belongs to, any one of all the processes.
fn is_listed(foreign: &Foreign) -> bool {
    LISTED.iter().any(|start| foreign.name.starts_with(start))
}

pub fn call(run: &mut Evaluation<'_>, foreign: &Foreign, passed: &Passed) -> Option<Value> {
    if foreign.name == "psutil.Process" {
        return passed.positional.first().filter(|id| id.as_foreign().is_some_and(is_listed)).cloned();
    }
    if foreign.root() == "psutil" && lists(KILLS, foreign.split().1) {
        kill(run, foreign);
    }
    None
}

/// `victim` is a process, its id, or its method that kills it.
pub fn kill(run: &mut Evaluation<'_>, victim: &Foreign) {
    let ProcessSearch { has_told_apart, knows_own_id } = run.process_search;
    if is_listed(victim) && !has_told_apart && (run.conditions == 0 || knows_own_id) {
        run.note(Step::Operation(Rule::SystemKill));
    }
}
