//! The state of a walk through shell text, and the ways in which a command can end.

use std::rc::Rc;

use super::runaway::Churn;
use super::scope::{Alternatives, Binding, Changes, Key, Mark, Scope};
use super::streams::Streams;
use crate::model::effect::{Action, EffectId, Extent, Machine, Target};
use crate::model::rule::Rule;
use crate::model::text::{Flow, Text};
use crate::paths::{self, Disk, Follow, Kind, Location};
use crate::programs::{Child, Place, Shell};
use crate::shell::{Command, Connector, ShellKind, Span};
use crate::support::budget::Cost;
use crate::workspace::Trace;

/// How many combinations of its variables' values one command is judged under.
const MAX_COMBINATIONS: usize = 64;

pub struct Walker<'a> {
    pub trace: Trace<'a>,
    pub scope: Scope,
    pub streams: Streams,
    pub place: Place,
    /// The language of the text being walked.
    pub shell: ShellKind,
    /// How many shells have been started around the text being walked.
    pub level: usize,
    /// How many commands are being walked, one inside the other.
    pub depth: usize,
    /// How many of them may not run at all.
    pub branches: usize,
    /// How many of them run beside their shell, in a pipeline or in the background.
    pub forks: usize,
    /// The history of the holes in the text being walked.
    pub holes: Flow,
    /// The functions being run, each with the number of forks when it was called.
    pub calls: Vec<(Rc<Command>, usize)>,
    /// For each function being run, what its local variables hide.
    pub locals: Vec<Vec<(Key, Option<Alternatives>)>>,
    pub landings: Vec<Landing>,
    pub traps: Vec<Text>,
    /// The git steps and the moves so far.
    pub steps: Vec<EffectId>,
    /// The scripts being run, one inside the other.
    pub scripts: Vec<OpenScript>,
    /// How many arguments the commands being walked have between them.
    pub open_words: usize,
    pub churn: Churn,
    /// Whether there has been any alias or name reference. Most commands are spared looking for one.
    pub has_renamings: bool,
    choices: Choices,
}

/// A script that is being run, and how far the walk had got when it started.
pub struct OpenScript {
    /// A hash of its text, its arguments and its folder.
    pub identity: u64,
    pub level: usize,
    pub forks: usize,
    pub branches: usize,
    pub churn: Churn,
}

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// Where a jump lands, with the state in which it may arrive.
#[derive(Debug)]
pub struct Landing {
    pub jump: Jump,
    mark: Mark,
    arrivals: Vec<Changes>,
}

/// An odometer over the alternatives that one command meets: each option taken, and how many there were.
#[derive(Debug, Default)]
struct Choices {
    taken: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, count)) = self.taken.pop() {
            if taken + 1 < count {
                self.taken.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}

impl<'a> Walker<'a> {
    pub fn new(trace: Trace<'a>, cwd: Location) -> Self {
        let mut scope = Scope::default();
        scope.set(Key::Cwd, Binding::Folder(cwd));
        Self {
            trace,
            scope,
            streams: Streams::default(),
            place: Place::default(),
            shell: ShellKind::default(),
            level: 0,
            depth: 0,
            branches: 0,
            forks: 0,
            holes: Flow::default(),
            calls: Vec::new(),
            locals: Vec::new(),
            landings: Vec::new(),
            traps: Vec::new(),
            steps: Vec::new(),
            scripts: Vec::new(),
            open_words: 0,
            churn: Churn::default(),
            has_renamings: false,
            choices: Choices::default(),
        }
    }

    pub fn pay(&self, cost: Cost, count: usize) -> bool {
        self.trace.disk.budget.pay(cost, count)
    }

    pub fn unknown(&mut self, rule: Rule, why: impl ToString, span: Span) {
        self.trace.record(Action::Unknown(rule, why.to_string()), span);
    }

    /// One of `count` options. [`Self::for_every_choice`] comes back for the others.
    pub fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        let Choices { taken, next } = &mut self.choices;
        if taken.len() == *next {
            taken.push((0, count));
        }
        *next += 1;
        taken.get(*next - 1).map_or(0, |&(taken, _)| taken.min(count - 1))
    }

    /// One of the bindings of `key`, which it then keeps for the rest of this choice.
    pub fn binding(&mut self, key: Key) -> Binding {
        let Some(bindings) = self.scope.get(&key).cloned() else { return Binding::Untouched };
        // What differs from one path to another is an established script's dynamic part, but for a `cd` that may fail.
        if let [first, rest @ ..] = &*bindings
            && self.trace.setting.established
            && rest.len() > usize::from(key == Key::Cwd)
        {
            return bindings.iter().fold(first.clone(), |mut blurred, binding| {
                blurred.blur(binding);
                blurred
            });
        }
        let chosen = bindings.get(self.choose(bindings.len())).cloned().unwrap_or(Binding::Untouched);
        if bindings.len() > 1 {
            self.scope.set(key, chosen.clone());
        }
        chosen
    }

    /// Runs `walk` once for each combination of the choices that it makes.
    pub fn for_every_choice(&mut self, span: Span, mut walk: impl FnMut(&mut Self) -> Exit) -> Exit {
        let (outer, mark) = (std::mem::take(&mut self.choices), self.scope.mark());
        let mut exit = walk(self);
        if !self.choices.taken.is_empty() {
            exit = self.rewind(mark, exit);
            let mut combinations = 1;
            while self.choices.advance() && !self.trace.disk.budget.is_spent() {
                combinations += 1;
                if combinations > MAX_COMBINATIONS {
                    self.unknown(
                        Rule::UnknownLimit,
                        format!("more than {MAX_COMBINATIONS} combinations of values"),
                        span,
                    );
                    break;
                }
                let other = self.branch(Some(Changes::new()), &mut walk);
                exit = self.either(exit, other);
            }
        }
        self.choices = outer;
        exit
    }

    /// Undoes what has happened since `mark`, and makes it part of `exit` instead.
    fn rewind(&mut self, mark: Mark, exit: Exit) -> Exit {
        self.pay(Cost::Change, self.scope.count_since(mark));
        let during = self.scope.changes_since(mark);
        self.scope.undo(mark);
        let after = |more: Changes| during.clone().into_iter().chain(more).collect();
        Exit { success: exit.success.map(after), failure: exit.failure.map(after) }
    }

    /// Walks code that runs in the state that `entry` gives, and leaves the scope as it was.
    /// Code that is never reached is still judged, unless it is an established script's.
    pub fn branch(&mut self, entry: Option<Changes>, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let (reached, mark) = (entry.is_some(), self.scope.mark());
        if !reached && self.trace.setting.established {
            return Exit::NEVER;
        }
        let is_unlikely =
            |entry: &Changes| matches!(entry.get(&Key::Unlikely).map(|only| &**only), Some([Binding::Holds]));
        if self.trace.setting.established && entry.as_ref().is_some_and(is_unlikely) {
            return Exit { success: entry.clone(), failure: entry };
        }
        self.scope.apply(entry.unwrap_or_default());
        self.branches += 1;
        let exit = walk(self);
        self.branches -= 1;
        self.rewind(mark, if reached { exit } else { Exit::NEVER })
    }

    pub fn either(&self, one: Exit, other: Exit) -> Exit {
        let ways = [&one.success, &one.failure, &other.success, &other.failure];
        self.pay(Cost::Word, ways.into_iter().flatten().map(Changes::len).sum());
        Exit {
            success: self.scope.either(one.success, other.success),
            failure: self.scope.either(one.failure, other.failure),
        }
    }

    /// Walks what follows `&&` or `||`, after a command that ended in `exit`.
    pub fn connected(&mut self, exit: Exit, connector: Connector, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let (mut entry, skipped) = match connector {
            Connector::And => (exit.success, Exit { success: None, failure: exit.failure }),
            Connector::Or => {
                self.trace.doubt_stores();
                (exit.failure, Exit { success: exit.success, failure: None })
            }
        };
        if let (Some(certain), Exit { success: None, failure: None }) = (&mut entry, &skipped) {
            self.scope.apply(std::mem::take(certain));
            return walk(self);
        }
        let ran = self.branch(entry, walk);
        self.either(skipped, ran)
    }

    /// Goes on however the last command ended, and says whether it can end at all.
    pub fn settle(&mut self, exit: Exit) -> bool {
        if exit.failure.is_some() {
            self.trace.doubt_stores();
        }
        self.scope.either(exit.success, exit.failure).map(|changes| self.scope.apply(changes)).is_some()
    }

    /// Walks code that `jump` leaves early.
    pub fn landing(&mut self, jump: Jump, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let mark = self.scope.mark();
        self.landings.push(Landing { jump, mark, arrivals: Vec::new() });
        let exit = walk(self);
        let arrivals = self.landings.pop().map(|landing| landing.arrivals).unwrap_or_default();
        if arrivals.is_empty() {
            return exit;
        }
        let exit = self.rewind(mark, exit);
        arrivals.into_iter().fold(exit, |exit, changes| {
            self.either(exit, Exit { success: Some(changes.clone()), failure: Some(changes) })
        })
    }

    pub fn jump(&mut self, jump: Jump) -> Exit {
        self.churn.ways_out += usize::from(jump != Jump::Continue);
        let Some(landing) = self.landings.iter_mut().rfind(|landing| landing.jump == jump) else { return Exit::EITHER };
        self.trace.disk.budget.pay(Cost::Change, self.scope.count_since(landing.mark));
        landing.arrivals.push(self.scope.changes_since(landing.mark));
        Exit::NEVER
    }

    pub fn cwd(&mut self) -> Location {
        match self.binding(Key::Cwd) {
            Binding::Folder(cwd) => cwd,
            _ => Location::unknown(),
        }
    }
}

impl<'a> Shell<'a> for Walker<'a> {
    fn trace(&mut self) -> &mut Trace<'a> {
        &mut self.trace
    }

    fn disk(&self) -> &Disk {
        &self.trace.disk
    }

    fn locate(&self, cwd: &Location, path: &str, follow: Follow) -> Target {
        let respelled = matches!(self.shell, ShellKind::PowerShell | ShellKind::Cmd)
            .then(|| self.trace.disk.platform.respelled(path));
        let path = respelled.as_deref().unwrap_or(path);
        if self.place.machine == Machine::Here {
            let mut location = self.trace.disk.locate(cwd, path, follow);
            if self.branches > 0 && self.scope.holds(&Key::Missing(location.real.clone())) {
                location.kind = Kind::Missing;
            }
            return Target::here(location);
        }
        let there = paths::Platform::Linux.fold(&cwd.written, path);
        match self.place.mounts.iter().find_map(|(inner, outer)| Some((outer, paths::below(inner, &there)?))) {
            Some((outer, rest)) => Target::here(self.trace.disk.locate(outer, rest, follow)),
            None => Target { location: Location::unseen(there), extent: Extent::Itself, foreign: true },
        }
    }

    fn variable(&mut self, name: &str, span: Span) -> Option<Text> {
        let found = self.lookup(name, span);
        found.values.into_iter().next().filter(|_| found.is_set == Some(true))
    }

    fn assigned(&mut self, name: &str) -> Option<Text> {
        if !self.scope.has_variables() {
            return None;
        }
        match self.binding(Key::Variable(name.to_owned())) {
            Binding::Values { values, .. } => values.into_iter().next(),
            _ => None,
        }
    }

    fn input(&mut self, descriptor: u32) -> Option<Text> {
        self.streams.input_from(descriptor)
    }

    fn print(&mut self, text: Text) {
        self.write_to(1, text);
    }

    fn print_error(&mut self, text: Text) {
        self.write_to(2, text);
    }

    fn spawn(&mut self, child: Child) {
        self.run_child(child);
    }

    fn note_happened(&mut self, id: EffectId) {
        self.steps.push(id);
        self.scope.set(Key::Step(id), Binding::Holds);
    }

    fn has_happened(&self, id: EffectId) -> bool {
        self.scope.holds(&Key::Step(id))
    }

    fn doubtful_steps(&self) -> Vec<EffectId> {
        self.pay(Cost::Comparison, self.steps.len());
        self.steps.iter().copied().filter(|&id| !self.has_happened(id)).collect()
    }

    fn output_of(&mut self, child: Child) -> Text {
        let pipe = self.capture(|walker| walker.run_child(child));
        let output = if pipe.uncertain.get() { pipe.content().scrambled() } else { pipe.content() };
        output.with(output.trim_end_matches('\n'))
    }
}
