//! Lists, pipelines, branches, loops and functions.

use std::rc::Rc;

use super::runaway::VAST;
use super::scope::{Binding, Changes, Key, Mark};
use super::streams::Stream;
use super::walker::{Exit, Jump, Walker};
use super::{conditions, unset};
use crate::model::effect::{Action, Site};
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::Pattern;
use crate::shell::{AndOr, CaseArm, Command, CommandKind, List, MAX_NESTING, Pipeline, Span, Word};
use crate::support::budget::Cost;

/// A function may be followed into itself this often.
const MAX_RECURSION: usize = 2;

/// How often a loop is walked for what one pass leaves to the next, if each leaves something new.
const MAX_PASSES: usize = 4;
/// How many changes to the shell's state may be kept at once. Each takes about 400 bytes.
const MAX_CHANGES: usize = 25_000;

/// How far a walk through commands, one after the other, has got.
pub struct Sequence {
    exit: Exit,
    is_reached: bool,
    /// Whether what cannot be reached is left out.
    pub skips_unreached: bool,
}

impl Sequence {
    pub fn new(walker: &Walker<'_>) -> Self {
        Self { exit: Exit::SUCCESS, is_reached: true, skips_unreached: walker.trace.setting.established }
    }

    /// Walks more commands, and says whether any after them would be walked too.
    pub fn walk(&mut self, walker: &mut Walker<'_>, list: &List) -> bool {
        for chain in list {
            let mut exit = std::mem::replace(&mut self.exit, Exit::NEVER);
            if walker.trace.setting.established && exit.success.is_some() && walker.scope.holds(&Key::Option("errexit"))
            {
                exit.failure = None;
            }
            self.is_reached &= walker.settle(exit);
            if walker.trace.disk.budget.is_spent() || (!self.is_reached && self.skips_unreached) {
                return false;
            }
            self.exit = if chain.background { walker.background(chain) } else { walker.chain(chain) };
        }
        !self.skips_unreached || self.exit.success.is_some() || self.exit.failure.is_some()
    }

    pub fn end(self) -> Exit {
        if self.is_reached { self.exit } else { Exit::NEVER }
    }
}

impl Walker<'_> {
    pub fn list(&mut self, list: &List) -> Exit {
        let mut sequence = Sequence::new(self);
        sequence.walk(self, list);
        sequence.end()
    }

    fn background(&mut self, chain: &AndOr) -> Exit {
        let before = self.churn;
        let exit = self.fork(|walker| walker.chain(chain));
        // What it waits for holds nobody else up.
        self.churn = super::runaway::Churn { detached: before.detached + 1, ..before };
        exit
    }

    fn chain(&mut self, chain: &AndOr) -> Exit {
        let mut exit = self.pipeline(&chain.first);
        for (connector, pipeline) in &chain.rest {
            exit = self.connected(exit, *connector, |walker| walker.pipeline(pipeline));
        }
        exit
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Exit {
        let (emptied, first) = (self.trace.emptied.len(), self.trace.effects.len());
        let mut later_stages = Vec::new();
        let exit = match pipeline.commands.as_slice() {
            [] => Exit::SUCCESS,
            [command] => self.command(command),
            [earlier @ .., last] => {
                let count = self.streams.count();
                for command in earlier {
                    let pipe = self.capture(|walker| _ = walker.fork(|walker| walker.command(command)));
                    self.streams.close_after(count);
                    self.streams.open(0, Stream::reading(pipe.content()));
                    later_stages.push(self.trace.effects.len());
                    self.trace.doubt_stores();
                }
                let exit = self.fork(|walker| walker.command(last));
                self.streams.close_after(count);
                // A pipeline ends as its last command does, and these fail too seldom to be worth an alarm.
                let only_shows = matches!(&last.kind, CommandKind::Simple { words, .. } if matches!(words.first().and_then(Word::bare), Some("tail" | "head" | "cat" | "wc" | "sort")));
                if only_shows && !self.scope.may_hold(&Key::Option("pipefail")) { Exit::SUCCESS } else { exit }
            }
        };
        if self.trace.emptied.len() > emptied {
            self.review_emptied(emptied, &[&[first], later_stages.as_slice()].concat());
        }
        if pipeline.negated { exit.negated() } else { exit }
    }

    fn fork(&mut self, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        self.forks += 1;
        let exit = self.subshell(walk);
        self.forks -= 1;
        exit
    }

    /// Walks code that runs in a process of its own, and so changes nothing in this one.
    pub fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        let (mark, streams, steps) = (self.scope.mark(), self.streams.count(), self.steps.len());
        let (traps, landings) = (std::mem::take(&mut self.traps), std::mem::take(&mut self.landings));
        let exit = walk(self);
        if !self.traps.is_empty() {
            self.settle(exit);
            // A trap may set another.
            while let Some(trap) = self.traps.pop().filter(|_| self.pay(Cost::Command, 1)) {
                self.evaluate(trap);
            }
        }
        (self.traps, self.landings) = (traps, landings);
        self.streams.close_after(streams);
        // What it has done to the disk outlasts it.
        let its_steps = self.steps.iter().skip(steps).map(|&id| Key::Step(id));
        let done: Vec<_> = its_steps.filter(|step| self.scope.holds(step)).collect();
        self.scope.undo(mark);
        done.into_iter().for_each(|step| self.scope.set(step, Binding::Holds));
        Exit::EITHER
    }

    /// Counts one more level of nesting around `walk`; past the limit it is not walked.
    pub fn deeper(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> Exit) -> Exit {
        if self.depth >= 2 * MAX_NESTING {
            self.unknown(Rule::UnknownLimit, format!("more than {MAX_NESTING} levels of nesting"), span);
            return Exit::EITHER;
        }
        if self.scope.count_since(Mark::START) > MAX_CHANGES {
            self.trace.disk.budget.exhaust();
        }
        if !self.pay(Cost::Command, 1) {
            return Exit::EITHER;
        }
        self.depth += 1;
        let exit = walk(self);
        self.depth -= 1;
        exit
    }

    fn command(&mut self, command: &Command) -> Exit {
        self.deeper(command.span, |walker| {
            walker.for_every_choice(command.span, |walker| {
                if let CommandKind::Simple { assignments, words } = &command.kind {
                    return walker.simple(command, assignments, words);
                }
                let count = walker.streams.count();
                command.redirects.iter().for_each(|redirect| walker.redirect(redirect));
                let exit = walker.compound(command);
                walker.streams.close_after(count);
                exit
            })
        })
    }

    fn compound(&mut self, command: &Command) -> Exit {
        match &command.kind {
            CommandKind::Simple { .. } => Exit::EITHER,
            CommandKind::Subshell(list) => self.subshell(|walker| walker.list(list)),
            CommandKind::Group(list) => self.list(list),
            CommandKind::If { arms, otherwise } => self.if_clause(arms, otherwise),
            CommandKind::While { condition, body, until } => self.repeat(body, command.span, |walker| {
                let exit = walker.list(condition);
                if *until { exit.negated() } else { exit }
            }),
            CommandKind::ArithmeticFor { header, body } => self.repeat(body, command.span, |walker| {
                let header = walker.expand_joined(header, command.span);
                walker.calculate(&header);
                let condition = header.split(';').nth(1).unwrap_or_default().trim();
                let bound = condition.rsplit(['<', '=']).next().and_then(|bound| bound.trim().parse::<u64>().ok());
                if condition.is_empty() {
                    Exit::SUCCESS
                } else if bound >= Some(VAST) {
                    Exit::likely(true)
                } else {
                    Exit::EITHER
                }
            }),
            CommandKind::For { name, words, body } => self.for_clause(name, words.as_deref(), body, command.span),
            CommandKind::Case { subject, arms } => self.case_clause(subject, arms),
            CommandKind::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.expand_joined(&word.parts, word.span)).collect();
                conditions::test(self, &words)
            }
            CommandKind::Arithmetic(parts) => {
                let value = self.arithmetic(parts, command.span);
                Exit::of(value.is_known().then(|| &*value != "0"))
            }
            CommandKind::Function { name, body } => {
                let function = Binding::Function { body: Rc::clone(body), established: self.trace.setting.established };
                self.scope.set(Key::Function(name.clone()), function);
                Exit::SUCCESS
            }
            CommandKind::Coproc(command) => self.fork(|walker| walker.command(command)),
        }
    }

    fn if_clause(&mut self, arms: &[(List, List)], otherwise: &List) -> Exit {
        let (mut exit, mut untaken) = (Exit::NEVER, Some(Changes::new()));
        for (condition, body) in arms {
            let tested = self.branch(untaken, |walker| walker.list(condition));
            let taken = self.branch(tested.success, |walker| walker.list(body));
            (exit, untaken) = (self.either(exit, taken), tested.failure);
        }
        let last = self.branch(untaken, |walker| walker.list(otherwise));
        self.either(exit, last)
    }

    /// One pass through a loop's body, if `condition` lets it run.
    fn iteration(&mut self, condition: Exit, body: &List) -> Exit {
        let ran = self.branch(condition.success, |walker| walker.landing(Jump::Continue, |walker| walker.list(body)));
        self.either(ran, Exit { success: condition.failure, failure: None })
    }

    /// Walks a loop once for each line that it reads or argument that it takes; any other a few times.
    fn repeat(&mut self, body: &List, span: Span, mut condition: impl FnMut(&mut Self) -> Exit) -> Exit {
        // The passes of loops inside loops multiply.
        let is_inner = self.landings.iter().any(|landing| landing.jump == Jump::Break);
        let most_passes = if is_inner || self.trace.setting.established { 2 } else { MAX_PASSES };
        self.landing(Jump::Break, |walker| {
            for passes in 1.. {
                let (before, mark, churn) = (walker.input_left(), walker.scope.mark(), walker.churn);
                let tested = condition(walker);
                let is_endless = tested.failure.as_ref().is_none_or(|way_out| way_out.contains_key(&Key::Unlikely));
                let exit = walker.iteration(tested, body);
                walker.settle(exit);
                let left = walker.input_left();
                let has_changed = left >= before && passes < most_passes && walker.scope.differs_since(mark);
                // A condition that holds now may be one that the body changes.
                let is_last = !has_changed && (left >= before || left == 0);
                if is_last && is_endless && left >= before && walker.churn.runs_away_since(churn) {
                    walker.trace.record(Action::Operation(Rule::SystemForkBomb, Site::Local), span);
                }
                if is_last || walker.trace.disk.budget.is_spent() {
                    break;
                }
            }
            Exit::EITHER
        })
    }

    /// A measure of the input and the arguments that a loop has yet to work through.
    fn input_left(&self) -> usize {
        let length = |name: &str| {
            let bindings = self.scope.get(&Key::Variable(name.to_owned())).into_iter().flat_map(|all| all.iter());
            let size = |binding: &Binding| match binding {
                Binding::Values { values, .. } => values.iter().map(|value| 1 + value.len()).sum(),
                _ => 0,
            };
            bindings.map(size).max()
        };
        self.streams.unread() + length(super::builtins::OPTIONS_LEFT).or_else(|| length("@")).unwrap_or(0)
    }

    fn for_clause(&mut self, name: &str, words: Option<&[Word]>, body: &List, span: Span) -> Exit {
        let (first_effect, mut items) =
            (self.trace.effects.len(), words.map_or_else(|| self.positional(), |_| Vec::new()));
        items.extend(words.into_iter().flatten().flat_map(|word| self.expand(word)));
        if items.is_empty() && !self.trace.setting.established {
            self.branch(None, |walker| walker.list(body));
        }
        let is_vast = |bound: &str| bound.trim_end_matches('}').parse().is_ok_and(|bound: u64| bound >= VAST);
        let mut ranges =
            words.into_iter().flatten().filter_map(|word| word.bare()?.strip_prefix('{')?.split_once(".."));
        let mut runs = self.trace.effects.iter().skip(first_effect).filter_map(|effect| effect.action.argv());
        let is_endless = ranges.any(|(from, to)| !is_vast(from) && is_vast(to))
            || runs.any(|argv| matches!(argv, [seq, bounds @ .., to] if seq == "seq" && is_vast(to) && !bounds.iter().any(|from| is_vast(from))));
        let churn = self.churn;
        self.landing(Jump::Break, |walker| {
            for item in items {
                walker.assign(name, vec![item]);
                let exit = walker.landing(Jump::Continue, |walker| walker.list(body));
                walker.settle(exit);
            }
            if is_endless && walker.churn.runs_away_since(churn) {
                walker.trace.record(Action::Operation(Rule::SystemForkBomb, Site::Local), span);
            }
            Exit::EITHER
        })
    }

    fn case_clause(&mut self, subject: &Word, arms: &[CaseArm]) -> Exit {
        let subject = self.expand_joined(&subject.parts, subject.span);
        let if_unset = unset::emptied(self, &subject);
        unset::note_checked(self, &subject);
        let (mut exit, mut unmatched, mut falls_in) = (Exit::NEVER, true, false);
        for arm in arms {
            let patterns: Vec<_> =
                arm.patterns.iter().map(|word| self.expand_pattern(&word.parts, word.span)).collect();
            let decidable = patterns.iter().all(Text::is_known) && subject.len() < conditions::MAX_SUBJECT_BYTES;
            let fits = |subject: &String| patterns.iter().any(|pattern| Pattern::new(pattern).matches(subject));
            let likely = if_unset.as_ref().filter(|_| decidable).map(fits);
            let matches = likely.filter(|_| subject.is_known());
            let reached = falls_in || (unmatched && matches != Some(false));
            let entry = Exit::likely(falls_in || likely != Some(false)).success.filter(|_| reached);
            let ran = self.branch(entry, |walker| walker.list(&arm.body));
            exit = self.either(exit, ran);
            unmatched &= matches != Some(true) && !patterns.iter().any(|pattern| &**pattern == "*");
            falls_in = reached && arm.goes_on;
        }
        self.either(exit, if unmatched { Exit::SUCCESS } else { Exit::NEVER })
    }

    pub fn call_function(&mut self, body: &Rc<Command>, established: bool, arguments: Vec<Text>, span: Span) -> Exit {
        let active = || self.calls.iter().filter(|(running, _)| Rc::ptr_eq(running, body));
        // A helper such as `run` is given other work each time, which may be a pipeline that uses it too.
        let is_helper = established && !arguments.is_empty();
        if !is_helper && active().any(|(_, forks)| *forks < self.forks) {
            self.trace.record(Action::Operation(Rule::SystemForkBomb, Site::Local), span);
            return Exit::EITHER;
        }
        if active().count() > MAX_RECURSION {
            return Exit::EITHER;
        }
        self.calls.push((Rc::clone(body), self.forks));
        let outer = (self.trace.setting.established, self.trace.pinned_span);
        // The body's spans are in the script that defined it.
        self.trace.pinned_span = outer.1.or(established.then_some(span));
        self.trace.setting.established = established;
        let exit = self.with_locals(|walker| {
            walker.make_local("@");
            walker.assign("@", arguments);
            walker.landing(Jump::Return, |walker| walker.command(body))
        });
        (self.trace.setting.established, self.trace.pinned_span) = outer;
        self.calls.pop();
        exit
    }
}
