//! Lists, pipelines, branches, loops and functions.

use std::rc::Rc;

use super::scope::{Binding, Changes, Key};
use super::streams::Stream;
use super::walker::{Exit, Jump, Walker};
use crate::model::effect::{Action, Site};
use crate::model::rule::Rule;
use crate::model::text::Text;
use crate::paths::Pattern;
use crate::shell::{AndOr, CaseArm, Command, CommandKind, Connector, List, MAX_NESTING, Pipeline, Span, Word};

/// A function may be followed into itself this often.
const MAX_RECURSION: usize = 2;

impl Walker<'_> {
    pub fn list(&mut self, list: &List) -> Exit {
        let (mut exit, mut reached) = (Exit::SUCCESS, true);
        for chain in list {
            if self.scope.holds(&Key::Option("errexit")) && self.trace.setting.established && exit.success.is_some() {
                exit.failure = None;
            }
            reached &= self.settle(exit);
            if self.trace.disk.budget.is_spent() || (!reached && self.trace.setting.established) {
                return Exit::NEVER;
            }
            exit = if chain.background { self.fork(|walker| walker.chain(chain)) } else { self.chain(chain) };
        }
        if reached { exit } else { Exit::NEVER }
    }

    fn chain(&mut self, chain: &AndOr) -> Exit {
        let mut exit = self.pipeline(&chain.first);
        for (connector, pipeline) in &chain.rest {
            let (mut entry, skipped) = match connector {
                Connector::And => (exit.success, Exit { success: None, failure: exit.failure }),
                Connector::Or => {
                    self.trace.doubt_stores();
                    (exit.failure, Exit { success: exit.success, failure: None })
                }
            };
            if let (Some(certain), Exit { success: None, failure: None }) = (&mut entry, &skipped) {
                self.scope.apply(std::mem::take(certain));
                exit = self.pipeline(pipeline);
                continue;
            }
            let ran = self.branch(entry, |walker| walker.pipeline(pipeline));
            exit = self.either(skipped, ran);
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
                exit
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
            while let Some(trap) = self.traps.pop().filter(|_| self.trace.disk.budget.spend(1)) {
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
        if self.trace.setting.established {
            self.patience = self.patience.saturating_sub(1);
        }
        if !self.trace.disk.budget.spend(1) || (self.patience == 0 && self.trace.setting.established) {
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
            CommandKind::While { condition, body, until } => self.repeat(|walker| {
                let exit = walker.list(condition);
                walker.iteration(if *until { exit.negated() } else { exit }, body)
            }),
            CommandKind::ArithmeticFor { header, body } => self.repeat(|walker| {
                walker.arithmetic(header, command.span);
                walker.iteration(Exit::EITHER, body)
            }),
            CommandKind::For { name, words, body } => self.for_clause(name, words.as_deref(), body),
            CommandKind::Case { subject, arms } => self.case_clause(subject, arms),
            CommandKind::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.expand_joined(&word.parts, word.span)).collect();
                self.test(&words)
            }
            CommandKind::Arithmetic(parts) => {
                self.arithmetic(parts, command.span);
                Exit::EITHER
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

    /// Walks a loop once for each line that it reads; one that reads none twice, for what a pass leaves to the next.
    fn repeat(&mut self, mut pass: impl FnMut(&mut Self) -> Exit) -> Exit {
        self.landing(Jump::Break, |walker| {
            for passes in 1.. {
                let (unread, mark) = (walker.streams.unread(), walker.scope.mark());
                let exit = pass(walker);
                walker.settle(exit);
                let again = match walker.streams.unread() {
                    left if left < unread => left > 0,
                    _ => passes == 1 && walker.scope.differs_since(mark),
                };
                if !again || walker.trace.disk.budget.is_spent() {
                    break;
                }
            }
            Exit::EITHER
        })
    }

    fn for_clause(&mut self, name: &str, words: Option<&[Word]>, body: &List) -> Exit {
        let mut items = words.map_or_else(|| self.positional(), |_| Vec::new());
        items.extend(words.into_iter().flatten().flat_map(|word| self.expand(word)));
        if items.is_empty() && !self.trace.setting.established {
            self.branch(None, |walker| walker.list(body));
        }
        self.landing(Jump::Break, |walker| {
            for item in items {
                walker.assign(name, vec![item]);
                let exit = walker.landing(Jump::Continue, |walker| walker.list(body));
                walker.settle(exit);
            }
            Exit::EITHER
        })
    }

    fn case_clause(&mut self, subject: &Word, arms: &[CaseArm]) -> Exit {
        let subject = self.expand_joined(&subject.parts, subject.span);
        let (mut exit, mut unmatched, mut falls_in) = (Exit::NEVER, true, false);
        for arm in arms {
            let patterns: Vec<_> =
                arm.patterns.iter().map(|word| self.expand_pattern(&word.parts, word.span)).collect();
            let decidable = subject.is_known() && patterns.iter().all(Text::is_known) && subject.len() < 4096;
            let matches = decidable.then(|| patterns.iter().any(|pattern| Pattern::new(pattern).matches(&subject)));
            let reached = falls_in || (unmatched && matches != Some(false));
            let ran = self.branch(reached.then(Changes::new), |walker| walker.list(&arm.body));
            exit = self.either(exit, ran);
            unmatched &= matches != Some(true) && !patterns.iter().any(|pattern| &**pattern == "*");
            falls_in = reached && arm.goes_on;
        }
        self.either(exit, if unmatched { Exit::SUCCESS } else { Exit::NEVER })
    }

    pub fn call_function(&mut self, body: &Rc<Command>, established: bool, arguments: Vec<Text>, span: Span) -> Exit {
        let active = || self.calls.iter().filter(|(running, _)| Rc::ptr_eq(running, body));
        if active().any(|(_, forks)| *forks < self.forks) {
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
