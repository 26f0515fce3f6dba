//! `$((…))`, as far as scripts need it to count their arguments.

use super::conditions;
use crate::analyse::variables;
use crate::analyse::walker::Walker;
use crate::model::text::Text;
use crate::programs::Shell;
use crate::shell;

/// The value, if it can be worked out. If not, whatever the expression may assign becomes unknown.
pub fn evaluate(walker: &mut Walker<'_>, expression: &str) -> Option<i64> {
    let index = if expression.contains("OPTIND") { walker.assigned("OPTIND") } else { None };
    let value = match index {
        Some(index) => calculate(&expression.replace("OPTIND", &index)),
        None => calculate(expression),
    };
    if value.is_none() && assigns(expression) {
        let words = expression.split(|next: char| !(next.is_ascii_alphanumeric() || next == '_'));
        for name in words.filter(|word| shell::is_name(word)) {
            if walker.is_spent() {
                break;
            }
            variables::set(walker, name, Text::unknown());
        }
    }
    value
}

fn assigns(expression: &str) -> bool {
    let uncompared = ["==", "!=", "<=", ">="].iter().fold(expression.to_owned(), |rest, sign| rest.replace(sign, ""));
    uncompared.contains('=') || ["++", "--", "<<=", ">>="].iter().any(|sign| expression.contains(sign))
}

/// A number, or one difference or comparison of numbers. Sums are left unknown, so that a counter does not give a loop
/// a new state on each pass.
fn calculate(expression: &str) -> Option<i64> {
    number(expression).or_else(|| comparison(expression)).or_else(|| difference(expression))
}

fn number(text: &str) -> Option<i64> {
    text.trim().parse().ok()
}

fn comparison(expression: &str) -> Option<i64> {
    const SIGNS: [(&str, &str); 6] =
        [("==", "-eq"), ("!=", "-ne"), ("<=", "-le"), (">=", "-ge"), ("<", "-lt"), (">", "-gt")];
    let (operator, (left, right)) = SIGNS.iter().find_map(|(sign, name)| Some((name, expression.split_once(sign)?)))?;
    conditions::compare(left, operator, right).map(i64::from)
}

fn difference(expression: &str) -> Option<i64> {
    let (left, right) = expression.split_once('-')?;
    number(left)?.checked_sub(number(right)?)
}
