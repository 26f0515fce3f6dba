//! Evaluating terms.

pub mod branches;
pub mod calls;
pub mod loops;
pub mod members;
pub mod modules;
pub mod operators;
pub mod variables;

use std::rc::Rc;

pub use branches::Course;
pub use modules::program;

use super::builtins::{records, texts};
use super::evaluation::Evaluation;
use super::heap::{ListItems, Nature};
use super::library;
use super::passed::Passed;
use super::tree::{Element, Expr, Leaving, Routine};
use super::value::{Closure, Shape, Value};
use crate::code::Step;
use crate::paths::HOLE;

/// How deep terms may nest through all open calls and imports. Even an unoptimised build then needs under 3 MiB of stack.
const MAX_DEPTH: usize = 256;

pub fn eval(run: &mut Evaluation<'_>, term: &Expr) -> Value {
    if run.course.has_left() || !run.spend(1) {
        return Value::default();
    }
    if run.depth >= MAX_DEPTH {
        run.note_limit("calls in a program that nest more than 256 terms deep");
        return Value::default();
    }
    run.depth += 1;
    let value = match term {
        Expr::Block(terms) => branches::block(run, terms),
        Expr::Scoped(terms) => variables::in_scope(run, Nature::Scope, |run| branches::block(run, terms)),
        Expr::If(arms) => branches::choose(run, arms),
        Expr::Call(callee, arguments) => calls::evaluate(run, callee, arguments),
        Expr::For { target, placement, over, body } => loops::for_each(run, (target, *placement), over, body),
        Expr::While { test, body, step } => loops::repeat(run, test, body, step),
        Expr::Try { body, handlers, finally } => branches::attempt(run, body, handlers, finally),
        Expr::Operate(operator, operands) => operators::evaluate(run, *operator, operands),
        Expr::Established(call) => {
            let outer = std::mem::replace(&mut run.frame.is_established, true);
            let value = eval(run, call);
            run.frame.is_established = outer;
            value
        }
        _ => simple(run, term),
    };
    run.depth -= 1;
    if run.pay_for(&value) { value } else { Value::default() }
}

/// Kept apart so that the frame of [`eval`], which is on the stack many times, stays small.
fn simple(run: &mut Evaluation<'_>, term: &Expr) -> Value {
    match term {
        Expr::Nothing => Shape::Nothing.into(),
        Expr::Bool(truth) => Shape::Bool(*truth).into(),
        Expr::Number(number) => Shape::Number(*number).into(),
        Expr::Text(text) => literal(run, text),
        Expr::Regex(source) => Shape::Regex(Rc::clone(source)).into(),
        Expr::Name(name) => variables::look_up(run, name),
        Expr::Template(parts) => {
            let parts: Vec<_> = parts.iter().map(|part| eval(run, part)).collect();
            texts::concatenate(run, &parts, texts::Glue::Nothing)
        }
        Expr::List(elements) => {
            let Passed { positional, others, .. } = arguments(run, elements);
            Shape::List(run.heap.add_list(ListItems { values: positional, is_exact: others.is_none() })).into()
        }
        Expr::Record(elements) => record(run, elements),
        Expr::Member(owner, name) => {
            let owner = eval(run, owner);
            members::member(run, &owner, name)
        }
        Expr::Index(owner, key) => {
            let (owner, key) = (eval(run, owner), eval(run, key));
            members::index(run, &owner, &key)
        }
        Expr::Inherited(name) => members::inherited(run, name),
        Expr::Import(name) => modules::import(run, name),
        Expr::Not(operand) => {
            let value = eval(run, operand);
            operators::negate(run, &value)
        }
        Expr::Function(routine) => closure(run, routine),
        Expr::Class { bases, body } => class(run, bases, body),
        Expr::Decorated(function, decorators) => {
            let function = eval(run, function);
            decorators.iter().fold(function, |function, decorator| decorate(run, function, decorator))
        }
        Expr::Assign { target, value, placement } => {
            let value = eval(run, value);
            variables::assign(run, target, value.clone(), *placement);
            value
        }
        Expr::Gather(body) => gather(run, body),
        Expr::Open(inner) | Expr::Leave(_, inner) | Expr::Yield(inner) => {
            let value = eval(run, inner);
            hand_over(run, term, value);
            Value::default()
        }
        _ => Value::default(),
    }
}

fn hand_over(run: &mut Evaluation<'_>, term: &Expr, value: Value) {
    match (term, run.frame.gathered) {
        _ if run.course.has_left() => {}
        (Expr::Open(_), _) => run.heap.fields_mut(run.frame.scope).bases.push(value),
        (Expr::Yield(_), Some(list)) => run.heap.push(list, value),
        // What new code throws is most likely printed.
        (Expr::Leave(Leaving::Throw, _), _) if !run.is_established() => {
            library::outcomes::show(run, &Passed::of([value]));
            run.course.leave(Leaving::Throw);
        }
        (Expr::Leave(leaving, _), _) => {
            run.frame.results.extend((*leaving == Leaving::Return).then_some(value));
            run.course.leave(*leaving);
        }
        _ => {}
    }
}

fn literal(run: &mut Evaluation<'_>, text: &Rc<str>) -> Value {
    let value = Value::from(Shape::Text(Rc::clone(text)));
    match text.matches(HOLE).count() {
        0 => value,
        count => value.tainted(&run.source(Step::Holes { literal: text.as_ptr().addr(), count })),
    }
}

pub fn arguments(run: &mut Evaluation<'_>, elements: &[Element]) -> Passed {
    let mut passed = Passed::default();
    for element in elements {
        match element {
            Element::Plain(term) => passed.positional.push(eval(run, term)),
            Element::Keyed(key, term) => passed.named.push((eval(run, key).spelled(), eval(run, term))),
            Element::Spread(term) => {
                let spread = eval(run, term);
                let ListItems { values, is_exact } = loops::items(run, &spread);
                if !is_exact {
                    passed.others = Some(Value::any_of(values.iter().cloned()));
                }
                passed.positional.extend(values);
            }
            Element::SpreadFields(term) => {
                let spread = eval(run, term);
                for (key, value) in records::entries(run, &spread) {
                    match key.as_known() {
                        Some(name) => passed.named.push((name.into(), value)),
                        None => passed.named.push((key.spelled(), value.derived())),
                    }
                }
            }
        }
    }
    passed
}

fn record(run: &mut Evaluation<'_>, elements: &[Element]) -> Value {
    let id = run.heap.add(Nature::Record, None);
    for element in elements {
        match element {
            Element::Keyed(key, term) => {
                let (key, value) = (eval(run, key), eval(run, term));
                records::put(run, id, &key, value);
            }
            Element::Plain(term) | Element::Spread(term) | Element::SpreadFields(term) => {
                let spread = eval(run, term);
                records::update(run, id, &spread);
            }
        }
    }
    Shape::Object(id).into()
}

fn closure(run: &Evaluation<'_>, routine: &Rc<Routine>) -> Value {
    // A method does not see the names of its class as variables.
    let (here, unit) = (run.heap.fields(run.frame.scope), Rc::clone(&run.frame.unit));
    let (scope, class) = match here.outer {
        Some(outer) if here.nature == Nature::Class => (outer, Some(run.frame.scope)),
        _ => (run.frame.scope, run.frame.class),
    };
    let closure = Closure { routine: Rc::clone(routine), scope, unit, class, receiver: None, is_command: false };
    Shape::Function(Rc::new(closure)).into()
}

fn class(run: &mut Evaluation<'_>, bases: &[Expr], body: &Expr) -> Value {
    let bases = bases.iter().map(|base| eval(run, base)).collect();
    variables::in_scope(run, Nature::Class, |run| {
        let outer = std::mem::replace(&mut run.frame.function_scope, run.frame.scope);
        eval(run, body);
        run.frame.function_scope = outer;
        run.heap.fields_mut(run.frame.scope).bases = bases;
        Shape::Object(run.frame.scope).into()
    })
}

fn decorate(run: &mut Evaluation<'_>, function: Value, decorator: &Expr) -> Value {
    let decorator = eval(run, decorator);
    if decorator.is_function() {
        return calls::call(run, &decorator, Passed::of([function]));
    }
    library::decorate(run, &decorator, function)
}

fn gather(run: &mut Evaluation<'_>, body: &Expr) -> Value {
    let list = run.heap.add_list(ListItems { values: Vec::new(), is_exact: true });
    let (outer, results) = (run.frame.gathered.replace(list), run.frame.results.len());
    variables::in_scope(run, Nature::Scope, |run| eval(run, body));
    run.frame.gathered = outer;
    run.frame.results.truncate(results);
    run.course.land(Leaving::Return);
    Shape::List(list).into()
}
