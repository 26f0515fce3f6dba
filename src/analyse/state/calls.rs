//! The functions and scripts that are being run, and how far each is followed into itself.

use std::rc::Rc;

use super::runaway::Churn;
use crate::shell::Command;

/// A function may be followed into itself this often.
const MAX_RECURSION: usize = 2;

/// What is open around the text being walked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    pub shells: usize,
    pub commands: usize,
    /// Commands that may not run at all.
    pub branches: usize,
    /// Commands that run beside their shell, in a pipeline or in the background.
    pub forks: usize,
    /// The arguments that the commands have between them.
    pub words: usize,
}

/// Why code that runs itself is followed no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recursion {
    /// Another run would show nothing new.
    Repeats,
    /// It starts processes without end.
    RunsAway,
}

#[derive(Debug, Default)]
pub struct CallStack {
    functions: Vec<OpenFunction>,
    scripts: Vec<OpenScript>,
}

#[derive(Debug)]
struct OpenFunction {
    body: Rc<Command>,
    forks: usize,
}

/// A script that is being run, and how far the walk had got when it started.
#[derive(Debug)]
struct OpenScript {
    identity: u64,
    levels: Levels,
    churn: Churn,
}

impl CallStack {
    /// A helper such as `run` is given other work each time, which may be a pipeline that uses it too.
    pub fn enter_function(&mut self, body: &Rc<Command>, forks: usize, is_helper: bool) -> Result<(), Recursion> {
        let earlier = || self.functions.iter().filter(|open| Rc::ptr_eq(&open.body, body));
        if !is_helper && earlier().any(|open| open.forks < forks) {
            return Err(Recursion::RunsAway);
        }
        if earlier().count() > MAX_RECURSION {
            return Err(Recursion::Repeats);
        }
        self.functions.push(OpenFunction { body: Rc::clone(body), forks });
        Ok(())
    }

    pub fn leave_function(&mut self) {
        self.functions.pop();
    }

    /// Follows a script into itself once, for a variable that it may have set. A third run would show nothing new, but
    /// if nothing can keep it from starting, there is no end to them.
    pub fn enter_script(
        &mut self,
        identity: u64,
        levels: Levels,
        churn: Churn,
        established: bool,
    ) -> Result<(), Recursion> {
        let Some(last) = self.scripts.iter().filter(|open| open.identity == identity).nth(1) else {
            self.scripts.push(OpenScript { identity, levels, churn });
            return Ok(());
        };
        let is_certain = levels.branches == last.levels.branches && churn.ways_out == last.churn.ways_out;
        let is_process = levels.shells > last.levels.shells && churn.brakes == last.churn.brakes;
        let forks = levels.forks > last.levels.forks && !established;
        Err(if (is_certain && is_process) || forks { Recursion::RunsAway } else { Recursion::Repeats })
    }

    pub fn leave_script(&mut self) {
        self.scripts.pop();
    }
}
