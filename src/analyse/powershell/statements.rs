//! Statements: lists, branches and loops.

use super::conditions::Condition;
use super::{blocks, commands, expressions, items, members, operators, sequences, variables};
use crate::analyse::state::{Changes, Exit, Jump, PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::analyse::windows;
use crate::shell::powershell::*;
use crate::shell::{Connector, Span};

/// What statements have yielded so far.
#[derive(Default)]
pub struct Yield {
    written: Vec<PsValue>,
    /// The values of `return`s, of which only one is reached.
    returned: Vec<PsValue>,
}

impl Yield {
    pub fn write(&mut self, value: PsValue) {
        match value {
            PsValue::List(items) => self.written.extend(items.iter().cloned()),
            single => self.written.push(single),
        }
    }

    /// What `walk` writes, kept apart.
    fn aside(&mut self, walk: impl FnOnce(&mut Self) -> Exit) -> (PsValue, Exit) {
        let before = std::mem::take(&mut self.written);
        let exit = walk(self);
        (PsValue::list(std::mem::replace(&mut self.written, before)), exit)
    }

    pub fn finish(mut self) -> PsValue {
        let returned = PsValue::either(std::mem::take(&mut self.returned));
        self.write(returned);
        PsValue::list(self.written)
    }
}

/// What statements yield, as parentheses give it.
pub fn value_of(walker: &mut Walker<'_>, statements: &[PsStatement]) -> PsValue {
    let mut out = Yield::default();
    let exit = body(walker, statements, &mut out);
    walker.settle(exit);
    match statements {
        // In parentheses an assignment has a value.
        [PsStatement { kind: PsStatementKind::Assign { target: target @ PsExpr::Variable(_), .. }, span }] => {
            expressions::evaluate(walker, target, *span)
        }
        _ => out.finish(),
    }
}

pub fn body(walker: &mut Walker<'_>, statements: &[PsStatement], out: &mut Yield) -> Exit {
    let (mut exit, mut reached) = (Exit::SUCCESS, true);
    for next in statements {
        reached &= walker.settle(exit);
        if walker.is_spent() || (!reached && walker.is_established()) {
            return Exit::NEVER;
        }
        exit = statement(walker, next, out);
    }
    if reached { exit } else { Exit::NEVER }
}

fn statement(walker: &mut Walker<'_>, statement: &PsStatement, out: &mut Yield) -> Exit {
    let mut alternatives = Vec::new();
    let exit = walker.deeper(statement.span, |walker| {
        walker.for_every_choice(statement.span, |walker| {
            let (written, exit) = out.aside(|out| perform(walker, statement, out));
            alternatives.push(written);
            exit
        })
    });
    out.write(PsValue::either(alternatives));
    exit
}

fn perform(walker: &mut Walker<'_>, statement: &PsStatement, out: &mut Yield) -> Exit {
    let span = statement.span;
    match &statement.kind {
        PsStatementKind::Chain { first, rest } => return chain(walker, first, rest, out),
        PsStatementKind::Assign { target, operator, value } => {
            let mut value = value_of(walker, std::slice::from_ref(value));
            if !operator.is_empty() {
                let old = expressions::evaluate(walker, target, span);
                value = operators::binary(walker, operator, &old, &value);
            }
            members::assign(walker, target, value, span);
        }
        PsStatementKind::If { arms, otherwise } => return if_clause(walker, arms, otherwise, out),
        PsStatementKind::Loop { start, header, body } => {
            value_of(walker, start);
            return walker.landing(Jump::Break, |walker| {
                repeat(walker, |walker| {
                    value_of(walker, header);
                    iteration(walker, body, out);
                });
                Exit::EITHER
            });
        }
        PsStatementKind::ForEach { name, items, body } => {
            let items = value_of(walker, std::slice::from_ref(items)).items();
            return walker.landing(Jump::Break, |walker| {
                sequences::for_each(walker, items, |walker, item| {
                    variables::set(walker, name, item, span);
                    iteration(walker, body, out);
                });
                Exit::EITHER
            });
        }
        PsStatementKind::Switch { reads_file, subject, arms } => {
            let mut subject = expressions::evaluate(walker, subject, span);
            if *reads_file {
                let files = subject.texts().iter().map(|path| windows::path(walker, path)).collect();
                subject = windows::act_as(walker, "cat --", files, None, span).into();
            }
            return switch(walker, &subject, arms, out, span);
        }
        PsStatementKind::Try { body, catches, finally } => return try_clause(walker, body, catches, finally, out),
        PsStatementKind::Function { name, body } => {
            variables::store(walker, &format!("function:{name}"), blocks::close_over(walker, body));
        }
        PsStatementKind::Whenever(code) => {
            for part in code {
                let value = expressions::evaluate(walker, part, span);
                out.write(blocks::run_any_in(walker, &value, span));
            }
        }
        PsStatementKind::Leave(how, value) => {
            let value = value.as_deref().map(|value| value_of(walker, std::slice::from_ref(value)));
            return leave(walker, *how, value, out);
        }
    }
    Exit::SUCCESS
}

fn leave(walker: &mut Walker<'_>, how: PsLeave, value: Option<PsValue>, out: &mut Yield) -> Exit {
    // A label may be that of any loop around.
    let loops = |is_labelled: bool| 1..=if is_labelled { usize::MAX } else { 1 };
    match how {
        PsLeave::Break { is_labelled } => walker.jump_out_of(Jump::Break, loops(is_labelled)),
        PsLeave::Continue { is_labelled } => walker.jump_out_of(Jump::Continue, loops(is_labelled)),
        PsLeave::Return => {
            out.returned.extend(value);
            walker.jump(Jump::Return)
        }
        PsLeave::Throw => {
            value.into_iter().for_each(|message| walker.write_to(2, message.printed()));
            Exit::NEVER
        }
        PsLeave::Exit => Exit::NEVER,
    }
}

fn chain(walker: &mut Walker<'_>, first: &[PsStage], rest: &[(Connector, Vec<PsStage>)], out: &mut Yield) -> Exit {
    let mut exit = commands::pipeline(walker, first, out);
    for (connector, stages) in rest {
        exit = walker.connected(exit, *connector, |walker| commands::pipeline(walker, stages, out));
    }
    exit
}

fn if_clause(walker: &mut Walker<'_>, arms: &[(PsStatement, PsBody)], otherwise: &PsBody, out: &mut Yield) -> Exit {
    let (mut exit, mut untaken, mut alternatives) = (Exit::NEVER, Some(Changes::new()), Vec::new());
    let mut take = |walker: &mut Walker<'_>, entry: Option<Changes>, statements: &PsBody| {
        let is_reached = entry.is_some();
        let (written, exit) = out.aside(|out| walker.branch(entry, |walker| body(walker, statements, out)));
        alternatives.extend(is_reached.then_some(written));
        exit
    };
    for (condition, statements) in arms {
        let tested = walker.branch(untaken, |walker| value_of(walker, std::slice::from_ref(condition)).outcome());
        let taken = match listed_and_passing(walker, condition) {
            Some(narrowed) => variables::with(walker, "_", narrowed, |walker| take(walker, tested.success, statements)),
            None => take(walker, tested.success, statements),
        };
        (exit, untaken) = (walker.either(exit, taken), tested.failure);
    }
    let last = take(walker, untaken, otherwise);
    out.write(PsValue::either(alternatives));
    walker.either(exit, last)
}

/// What is left of `$_` where it stands for a whole listing, and a condition on it has held.
fn listed_and_passing(walker: &mut Walker<'_>, condition: &PsStatement) -> Option<PsValue> {
    let PsValue::Object(PsClass::File, listing) = variables::assigned(walker, "_")? else { return None };
    listing.stands_for()?;
    let test = Condition::of_statements(walker, std::slice::from_ref(condition)).test();
    Some(PsValue::Object(PsClass::File, items::narrow(walker, &listing, test)?))
}

fn iteration(walker: &mut Walker<'_>, statements: &PsBody, out: &mut Yield) {
    let exit = walker.landing(Jump::Continue, |walker| body(walker, statements, out));
    walker.settle(exit);
}

/// Walks what is repeated an unknown number of times: twice if the first pass leaves something to the next.
fn repeat(walker: &mut Walker<'_>, mut pass: impl FnMut(&mut Walker<'_>)) {
    let mark = walker.scope.mark();
    pass(walker);
    if walker.scope.differs_since(mark) && !walker.is_spent() {
        pass(walker);
    }
}

fn switch(walker: &mut Walker<'_>, subject: &PsValue, arms: &[(PsExpr, PsBody)], out: &mut Yield, span: Span) -> Exit {
    let item = PsValue::either(subject.items());
    let known = Some(item.string()).filter(|text| text.is_known());
    let is_plain = |text: &str| text.chars().all(|next| next.is_alphanumeric() || "-_".contains(next));
    let (mut exit, mut alternatives, mut may_skip_all) = (Exit::NEVER, Vec::new(), true);
    variables::store(walker, "matches", item.scrambled());
    for (label, statements) in arms {
        let is_default = matches!(label, PsExpr::Bare(word) if word.eq_ignore_ascii_case("default"));
        let (label, subject) = (expressions::evaluate(walker, label, span), known.as_deref());
        let text = label.string();
        let matches = match subject.filter(|_| is_plain(&text)).map(str::to_lowercase) {
            _ if is_default => (!may_skip_all).then_some(false),
            Some(subject) if subject == text.to_lowercase() => Some(true),
            // With -Regex a label matches a part.
            Some(subject) => (!subject.contains(&text.to_lowercase())).then_some(false),
            None => None,
        };
        let entry = (matches != Some(false)).then(Changes::new);
        let (written, ran) = out.aside(|out| {
            walker.branch(entry, |walker| {
                variables::with(walker, "_", item.clone(), |walker| {
                    blocks::run_any_in(walker, &label, span);
                    let exit = walker.landing(Jump::Break, |walker| {
                        iteration(walker, statements, out);
                        Exit::EITHER
                    });
                    walker.settle(exit);
                });
                Exit::EITHER
            })
        });
        alternatives.extend((matches != Some(false)).then_some(written));
        may_skip_all &= !is_default && matches != Some(true);
        exit = walker.either(exit, ran);
    }
    out.write(PsValue::either(alternatives));
    walker.either(exit, if may_skip_all { Exit::SUCCESS } else { Exit::NEVER })
}

fn try_clause(walker: &mut Walker<'_>, tried: &PsBody, catches: &[PsBody], finally: &PsBody, out: &mut Yield) -> Exit {
    let (written, ran) = out.aside(|out| body(walker, tried, out));
    let mut exit = if walker.settle(ran) { Exit::EITHER } else { Exit::NEVER };
    let mut alternatives = vec![written];
    for catch in catches {
        let (written, caught) = out.aside(|out| {
            walker.branch(Some(Changes::new()), |walker| {
                variables::with(walker, "_", PsValue::unknown(), |walker| body(walker, catch, out))
            })
        });
        alternatives.push(written);
        exit = walker.either(exit, caught);
    }
    out.write(PsValue::either(alternatives));
    let goes_on = walker.settle(exit);
    let last = body(walker, finally, out);
    if goes_on { last } else { Exit::NEVER }
}
