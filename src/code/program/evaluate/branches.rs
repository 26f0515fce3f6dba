//! Blocks and branches. Where a test cannot be worked out, each arm is tried and taken back, and their writes are merged.

use std::rc::Rc;

use super::eval;
use super::operators::{facts, truth};
use crate::code::program::evaluation::Evaluation;
use crate::code::program::heap::{Nature, Writes};
use crate::code::program::tree::{Expr, Leaving};
use crate::code::program::value::{Fact, Shape, Value};
use crate::code::{Portion, Step, Strand};
use crate::paths::HOLE;

/// Whether the code so far has jumped away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    /// How it has, on every path.
    certain: Option<Leaving>,
    /// How it has on some, a bit for each. A throw does not count: what follows is judged as though none happened.
    possible: u8,
}

impl Course {
    pub fn has_left(self) -> bool {
        self.certain.is_some()
    }

    pub fn may_have_left(self) -> bool {
        self.possible != 0
    }

    pub fn leave(&mut self, leaving: Leaving) {
        self.certain = self.certain.or(Some(leaving));
    }

    /// Arrives where such a jump leads.
    pub fn land(&mut self, leaving: Leaving) {
        if self.certain == Some(leaving) || self.possible & bit(leaving) != 0 {
            self.possible |= self.certain.take().map_or(0, bit);
        }
        self.possible &= !bit(leaving);
    }

    /// The course after a function, of whose jumps only a throw gets out.
    pub fn after_call(mut self, before: Self) -> Self {
        self.land(Leaving::Return);
        Self { certain: self.certain.filter(|leaving| *leaving == Leaving::Throw), ..before }
    }

    pub fn add_possible(&mut self, other: Self) {
        self.possible |= other.possible;
    }

    /// Takes the possible jumps away, for a part that must tell its own from earlier ones.
    pub fn take_possible(&mut self) -> Self {
        Self { certain: None, possible: std::mem::take(&mut self.possible) }
    }
}

fn bit(leaving: Leaving) -> u8 {
    if leaving == Leaving::Throw { 0 } else { 1 << leaving as u8 }
}

/// What came of one way through a branch. The default is the way on which nothing happens.
#[derive(Default)]
pub struct Way {
    writes: Writes,
    pub course: Course,
    pub value: Option<Value>,
}

pub fn explore(run: &mut Evaluation<'_>, act: impl FnOnce(&mut Evaluation<'_>) -> Value) -> Way {
    let (before, fork) = (std::mem::take(&mut run.course), run.heap.fork());
    let value = Some(act(run));
    Way { writes: run.heap.take_back(fork), course: std::mem::replace(&mut run.course, before), value }
}

fn under_condition(run: &mut Evaluation<'_>, act: impl FnOnce(&mut Evaluation<'_>) -> Value) -> Way {
    run.conditions += 1;
    let arm = explore(run, act);
    run.conditions -= 1;
    arm
}

/// Goes on as though any of `arms` had been taken, and returns their value.
pub fn merge(run: &mut Evaluation<'_>, arms: &[Way]) -> Value {
    let mut merged = Writes::default();
    for key in arms.iter().flat_map(|arm| arm.writes.keys()) {
        if merged.contains_key(key) {
            continue;
        }
        // A variable that was unbound on one path is used only after the other.
        let is_record = run.heap.fields(key.0).nature == Nature::Record;
        let old = run.heap.get(key.0, &key.1).cloned().or_else(|| is_record.then(|| Shape::Absent.into()));
        let left_by = |arm: &Way| match arm.course.certain {
            None => arm.writes.get(key).or(old.as_ref()).cloned(),
            Some(Leaving::Throw) => None,
            Some(Leaving::Return) if key.0 >= run.frame.function_scope && !is_record => None,
            Some(_) => arm.writes.get(key).cloned(),
        };
        let values: Vec<_> = arms.iter().filter_map(left_by).collect();
        let weight = values.iter().map(|value| value.alternatives().len() + value.taint.strands().len() / 4).sum();
        if run.spend(weight) && !values.is_empty() {
            merged.insert(key.clone(), Value::any_of(values));
        }
    }
    merged.into_iter().for_each(|((id, name), value)| run.heap.set(id, name, value));
    for arm in arms {
        run.course.possible |= arm.course.possible | arm.course.certain.map_or(0, bit);
    }
    // `None` is the least, so this is a jump only if every arm makes one.
    run.course.certain = arms.iter().map(|arm| arm.course.certain).min().flatten();
    Value::any_of(arms.iter().filter(|arm| !arm.course.has_left()).filter_map(|arm| arm.value.clone()))
}

/// Runs something that may not happen.
pub fn perhaps(run: &mut Evaluation<'_>, act: impl FnOnce(&mut Evaluation<'_>) -> Value) -> Value {
    let arm = explore(run, act);
    merge(run, &[arm, Way::default()])
}

pub fn block(run: &mut Evaluation<'_>, terms: &[Expr]) -> Value {
    let (mut earlier, mut last, mut terms) = (run.course.take_possible(), Value::default(), terms.iter());
    while let Some(term) = terms.next().filter(|_| !run.course.has_left()) {
        last = eval(run, term);
        if run.course.may_have_left() && !run.course.has_left() && terms.len() > 0 {
            // What follows a jump that may be made may not happen. One branch serves all later jumps.
            let arm = under_condition(run, |run| {
                terms.by_ref().map(|term| statement(run, term, &mut earlier)).last().unwrap_or_default()
            });
            let certain = arm.course.certain;
            last = merge(run, &[arm, Way::default()]);
            run.course.certain = certain;
        }
    }
    run.course.add_possible(earlier);
    last
}

fn statement(run: &mut Evaluation<'_>, term: &Expr, jumps: &mut Course) -> Value {
    let value = eval(run, term);
    jumps.add_possible(run.course.take_possible());
    value
}

pub fn choose(run: &mut Evaluation<'_>, choices: &[(Expr, Expr)]) -> Value {
    let (mut arms, mut ruled_out) = (Vec::new(), Vec::new());
    let mut otherwise = &Expr::Nothing;
    for (test, body) in choices {
        let outcome = eval(run, test);
        match truth(run, &outcome) {
            Some(false) => {}
            Some(true) => {
                otherwise = body;
                break;
            }
            None => {
                arms.push(under_condition(run, |run| {
                    assume(run, ruled_out.iter().chain(facts(&outcome, true)));
                    eval(run, body)
                }));
                ruled_out.extend(facts(&outcome, false).iter().cloned());
            }
        }
    }
    if arms.is_empty() || run.course.has_left() {
        return eval(run, otherwise);
    }
    arms.push(under_condition(run, |run| {
        assume(run, &ruled_out);
        eval(run, otherwise)
    }));
    merge(run, &arms)
}

/// A handler starts from a state in which any part of the body may have run.
pub fn attempt(run: &mut Evaluation<'_>, body: &Expr, handlers: &[Expr], finally: &Expr) -> Value {
    if handlers.is_empty() {
        eval(run, body);
    } else {
        let mut arms = vec![explore(run, |run| eval(run, body))];
        for handler in handlers {
            let writes = arms.first().map(|arm| arm.writes.clone()).unwrap_or_default();
            arms.push(explore(run, |run| {
                merge(run, &[Way { writes, ..Way::default() }, Way::default()]);
                eval(run, handler)
            }));
        }
        merge(run, &arms);
    }
    let course = std::mem::take(&mut run.course);
    eval(run, finally);
    run.course.add_possible(course);
    run.course.certain = run.course.certain.or(course.certain);
    Value::default()
}

/// Narrows the variables of the current function to what the facts leave.
pub fn assume<'f>(run: &mut Evaluation<'_>, facts: impl IntoIterator<Item = &'f Fact>) {
    for fact in facts {
        let scopes: Vec<_> =
            run.heap.scopes(run.frame.scope).filter(|scope| *scope >= run.frame.function_scope).collect();
        for scope in scopes {
            let values = &run.heap.fields(scope).values;
            let (count, is_marked) =
                (values.len(), |value: &Value| value.taint.strands().iter().any(|strand| strand.source == fact.source));
            let marked: Vec<_> = values
                .iter()
                .filter(|(_, value)| is_marked(value))
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
            run.spend(count / 4);
            for (name, value) in marked {
                let value = narrowed(run, &value, fact);
                run.heap.set(scope, name, value);
            }
        }
    }
}

/// A name, a line or a setting's value, given that the name is as the fact says.
pub fn narrowed(run: &Evaluation<'_>, value: &Value, fact: &Fact) -> Value {
    let is_listing = matches!(run.step(fact.source), Step::List(_));
    value.map(|one| {
        let mut own = one.taint.strands().iter().filter(|strand| strand.source == fact.source);
        let is_name = own.any(|strand| is_listing || matches!(strand.portion, Portion::Keys | Portion::Names));
        let narrow = |strand: &Strand| match strand.portion {
            Portion::Line | Portion::Value if strand.source == fact.source => {
                Strand { portion: Portion::Settings(Rc::clone(&fact.patterns)), ..*strand }
            }
            _ => strand.clone(),
        };
        let one = Value { taint: one.taint.strands().iter().map(narrow).collect(), ..one.clone() };
        match one
            .as_text()
            .and_then(|text| text.strip_suffix(HOLE))
            .filter(|start| start.is_empty() || start.ends_with('/'))
        {
            Some(start) if is_name => {
                Value::any_of(fact.patterns.iter().map(|pattern| one.map_text(|_| [start, pattern].concat())))
            }
            _ => one,
        }
    })
}
