//! Lists, pipelines, branches and functions.

use std::rc::Rc;

use super::{arithmetic, conditions, expansion, loops, redirects, simple, unset};
use crate::analyse::emptying::Stages;
use crate::analyse::state::{Binding, Changes, Churn, Exit, Jump, Key, ShellOption, Stream};
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::paths::Pattern;
use crate::shell::{AndOr, CaseArm, Command, CommandKind, List, Pipeline, ShellKind, Span, Word};

/// How far a walk through commands, one after the other, has got.
pub struct Sequence {
    exit: Exit,
    is_reached: bool,
    /// Whether what cannot be reached is left out.
    pub skips_unreached: bool,
}

impl Sequence {
    pub fn new(walker: &Walker<'_>) -> Self {
        Self { exit: Exit::SUCCESS, is_reached: true, skips_unreached: walker.is_established() }
    }

    /// Walks more commands, and says whether any after them would be walked too.
    pub fn walk(&mut self, walker: &mut Walker<'_>, list: &List) -> bool {
        for next in list {
            let mut exit = std::mem::replace(&mut self.exit, Exit::NEVER);
            let ends_on_failure = walker.is_established() && walker.scope.holds(&Key::Option(ShellOption::ErrExit));
            if ends_on_failure && exit.success.is_some() {
                exit.failure = None;
            }
            self.is_reached &= walker.settle(exit);
            if walker.is_spent() || (!self.is_reached && self.skips_unreached) {
                return false;
            }
            self.exit = if next.background { background(walker, next) } else { chain(walker, next) };
        }
        !self.skips_unreached || self.exit.goes_on()
    }

    pub fn end(self) -> Exit {
        if self.is_reached { self.exit } else { Exit::NEVER }
    }
}

pub fn list(walker: &mut Walker<'_>, list: &List) -> Exit {
    let mut sequence = Sequence::new(walker);
    sequence.walk(walker, list);
    sequence.end()
}

fn background(walker: &mut Walker<'_>, job: &AndOr) -> Exit {
    let before = walker.churn;
    let exit = walker.fork(|walker| chain(walker, job));
    // What it waits for holds nobody else up.
    walker.churn = Churn { detached: before.detached + 1, ..before };
    exit
}

fn chain(walker: &mut Walker<'_>, chain: &AndOr) -> Exit {
    let mut exit = pipeline(walker, &chain.first);
    for (connector, next) in &chain.rest {
        exit = walker.connected(exit, *connector, |walker| pipeline(walker, next));
    }
    exit
}

fn pipeline(walker: &mut Walker<'_>, pipeline: &Pipeline) -> Exit {
    let mut stages = Stages::begin(&walker.trace);
    let exit = match pipeline.commands.as_slice() {
        [] => Exit::SUCCESS,
        [only] => command(walker, only),
        [earlier @ .., last] => {
            let count = walker.streams.count();
            for next in earlier {
                let pipe = walker.capture(|walker| _ = walker.fork(|walker| command(walker, next)));
                walker.streams.close_after(count);
                walker.streams.open(0, Stream::reading(pipe.content()));
                stages.begin_next(&walker.trace);
                walker.trace.doubt_stores();
            }
            // zsh runs the last command itself, so `… | read name` sets the variable.
            let is_own = walker.shell == ShellKind::Zsh && matches!(program_of(last), None | Some("read"));
            let exit = if is_own { command(walker, last) } else { walker.fork(|walker| command(walker, last)) };
            walker.streams.close_after(count);
            let ends_as_last = !walker.scope.may_hold(&Key::Option(ShellOption::PipeFail));
            if ends_as_last && seldom_fails(last) { Exit::SUCCESS } else { exit }
        }
    };
    stages.review(walker);
    if pipeline.negated { exit.negated() } else { exit }
}

/// Whether a filter fails too seldom for what follows a failure to be worth an alarm.
fn seldom_fails(filter: &Command) -> bool {
    matches!(program_of(filter), Some("tail" | "head" | "cat" | "wc" | "sort"))
}

/// The name of a simple command, if it is written out.
fn program_of(command: &Command) -> Option<&str> {
    let CommandKind::Simple { words, .. } = &command.kind else { return None };
    words.first()?.bare()
}

fn command(walker: &mut Walker<'_>, command: &Command) -> Exit {
    walker.deeper(command.span, |walker| {
        walker.for_every_choice(command.span, |walker| {
            if let CommandKind::Simple { assignments, words } = &command.kind {
                return simple::run(walker, command, assignments, words);
            }
            let count = walker.streams.count();
            redirects::open_all(walker, &command.redirects);
            let exit = compound(walker, &command.kind, command.span);
            walker.streams.close_after(count);
            exit
        })
    })
}

fn compound(walker: &mut Walker<'_>, kind: &CommandKind, span: Span) -> Exit {
    match kind {
        CommandKind::Simple { .. } => Exit::EITHER,
        CommandKind::Subshell(body) => walker.subshell(|walker| list(walker, body)),
        CommandKind::Group(body) => list(walker, body),
        CommandKind::If { arms, otherwise } => if_clause(walker, arms, otherwise),
        CommandKind::While { condition, body, until } => loops::repeat(walker, body, span, |walker| {
            let exit = list(walker, condition);
            if *until { exit.negated() } else { exit }
        }),
        CommandKind::ArithmeticFor { header, body } => loops::count(walker, header, body, span),
        CommandKind::For { name, words, body } => loops::for_each(walker, name, words.as_deref(), body, span),
        CommandKind::Case { subject, arms } => case_clause(walker, subject, arms),
        CommandKind::Test(words) => {
            let words: Vec<_> = words.iter().map(|word| expansion::joined(walker, &word.parts, word.span)).collect();
            conditions::test(walker, &words)
        }
        CommandKind::Arithmetic(parts) => {
            let expression = expansion::joined(walker, parts, span);
            Exit::of(arithmetic::evaluate(walker, &expression).map(|value| value != 0))
        }
        CommandKind::Function { name, body } => {
            let function = Binding::Function { body: Rc::clone(body), established: walker.is_established() };
            walker.scope.set(Key::Function(name.clone()), function);
            Exit::SUCCESS
        }
        CommandKind::Coproc(job) => walker.fork(|walker| command(walker, job)),
    }
}

fn if_clause(walker: &mut Walker<'_>, arms: &[(List, List)], otherwise: &List) -> Exit {
    let (mut exit, mut untaken) = (Exit::NEVER, Some(Changes::new()));
    for (condition, body) in arms {
        let tested = walker.branch(untaken, |walker| list(walker, condition));
        let taken = walker.branch(tested.success, |walker| list(walker, body));
        (exit, untaken) = (walker.either(exit, taken), tested.failure);
    }
    let last = walker.branch(untaken, |walker| list(walker, otherwise));
    walker.either(exit, last)
}

fn case_clause(walker: &mut Walker<'_>, subject: &Word, arms: &[CaseArm]) -> Exit {
    let subject = expansion::joined(walker, &subject.parts, subject.span);
    let if_unset = unset::emptied(walker, &subject);
    unset::note_checked(walker, &subject);
    let (mut exit, mut unmatched, mut falls_in) = (Exit::NEVER, true, false);
    for arm in arms {
        let patterns: Vec<_> =
            arm.patterns.iter().map(|word| expansion::pattern(walker, &word.parts, word.span)).collect();
        let decidable = patterns.iter().all(Text::is_known) && subject.len() < conditions::MAX_SUBJECT_BYTES;
        let fits = |subject: &String| {
            patterns.iter().any(|pattern| Pattern::new(pattern).matches_within(subject, &walker.trace.disk.budget))
        };
        let likely = if_unset.as_ref().filter(|_| decidable).map(fits);
        let matches = likely.filter(|_| subject.is_known());
        let reached = falls_in || (unmatched && matches != Some(false));
        let entry = Exit::likely(falls_in || likely != Some(false)).success.filter(|_| reached);
        let ran = walker.branch(entry, |walker| list(walker, &arm.body));
        exit = walker.either(exit, ran);
        unmatched &= matches != Some(true) && !patterns.iter().any(|pattern| &**pattern == "*");
        falls_in = reached && arm.goes_on;
    }
    walker.either(exit, if unmatched { Exit::SUCCESS } else { Exit::NEVER })
}

pub fn call_function(
    walker: &mut Walker<'_>,
    body: &Rc<Command>,
    established: bool,
    arguments: Vec<Text>,
    span: Span,
) -> Exit {
    let is_helper = established && !arguments.is_empty();
    if let Err(recursion) = walker.calls.enter_function(body, walker.levels.forks, is_helper) {
        return walker.cut_short(recursion, span);
    }
    let exit = walker.in_definition(established, established.then_some(span), |walker| {
        walker.with_locals(|walker| {
            variables::assign_locally(walker, "@", arguments);
            walker.landing(Jump::Return, |walker| command(walker, body))
        })
    });
    walker.calls.leave_function();
    exit
}
