//! Expressions to values.

use std::rc::Rc;

use super::{blocks, dotnet, members, operators, statements, variables};
use crate::analyse::state::{Exit, PsClass, PsValue};
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::paths::HOLE;
use crate::shell::Span;
use crate::shell::powershell::PsExpr;

pub fn evaluate(walker: &mut Walker<'_>, expression: &PsExpr, span: Span) -> PsValue {
    match expression {
        PsExpr::Literal(text) | PsExpr::Bare(text) => {
            walker.pay_for_step(text.len());
            let flow = if text.contains(HOLE) { walker.holes.clone() } else { Default::default() };
            Text { flow, span, ..text.as_str().into() }.into()
        }
        PsExpr::Variable(name) => variables::get(walker, name, span),
        PsExpr::Group(statements) => statements::value_of(walker, statements),
        PsExpr::Block(block) => blocks::close_over(walker, block),
        PsExpr::Type(name) => PsValue::Object(PsClass::Type, name.as_str().into()),
        _ => {
            let mut value = PsValue::null();
            walker.deeper(span, |walker| {
                value = compound(walker, expression, span);
                Exit::EITHER
            });
            value
        }
    }
}

fn compound(walker: &mut Walker<'_>, expression: &PsExpr, span: Span) -> PsValue {
    match expression {
        PsExpr::Joined(parts) => parts.iter().fold("".into(), |joined, part| {
            let part = evaluate(walker, part, span);
            operators::concatenate(walker, &joined, &part)
        }),
        PsExpr::List(items) => PsValue::List(items.iter().map(|item| evaluate(walker, item, span)).collect()),
        PsExpr::Table(entries) => {
            let entry = |(key, value): &(PsExpr, _)| {
                (evaluate(walker, key, span).string(), statements::value_of(walker, std::slice::from_ref(value)))
            };
            PsValue::Table(entries.iter().map(entry).collect())
        }
        PsExpr::Cast(name, operand) => {
            let operand = evaluate(walker, operand, span);
            dotnet::cast(walker, name, operand)
        }
        PsExpr::Unary("++", operand) => {
            members::assign(walker, operand, PsValue::unknown(), span);
            PsValue::unknown()
        }
        PsExpr::Unary(operator, operand) => {
            let operand = evaluate(walker, operand, span);
            match *operator {
                "not" => PsValue::Truth(Rc::new(operand.outcome().negated())),
                "," => PsValue::List([operand].into()),
                "join" => operators::binary(walker, "join", &operand, &"".into()),
                "split" => operators::binary(walker, "split", &operand, &" ".into()),
                "-" => operators::binary(walker, "-", &"0".into(), &operand),
                _ => operand.scrambled(),
            }
        }
        PsExpr::Binary(first, rest) => rest.iter().fold(evaluate(walker, first, span), |left, (operator, right)| {
            let right = evaluate(walker, right, span);
            operators::binary(walker, operator, &left, &right)
        }),
        PsExpr::Choice(parts) => {
            let [_, one, other] = parts.each_ref().map(|part| evaluate(walker, part, span));
            PsValue::either(vec![one, other])
        }
        PsExpr::Path(base, steps) => members::follow(walker, base, steps, span),
        simple => evaluate(walker, simple, span),
    }
}
