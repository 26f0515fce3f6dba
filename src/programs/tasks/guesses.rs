//! Conditions that cannot be worked out, such as `ifeq ($(shell uname),Darwin)`.
//!
//! The file is read again until each has gone both ways. That takes a few passes where every combination would take
//! thousands.

use std::collections::BTreeMap;
use std::rc::Rc;

type Answers = BTreeMap<String, bool>;

#[derive(Default)]
pub struct Guesses {
    this_pass: Answers,
    /// The answers that lead to the question which this pass is for.
    route: Rc<Answers>,
    /// The questions that have gone only one way, each with the pass in which it did.
    open: BTreeMap<String, Rc<Answers>>,
    settled: Answers,
    has_progressed: bool,
}

impl Guesses {
    /// One pass gives a question the same answer each time.
    pub fn answer(&mut self, question: &str) -> bool {
        if let Some(&answer) = self.this_pass.get(question) {
            return answer;
        }
        let answer = match self.open.remove(question) {
            Some(pass) => {
                let other = pass.get(question) == Some(&false);
                self.settled.insert(question.to_owned(), other);
                self.has_progressed = true;
                other
            }
            None => self.route.get(question).or(self.settled.get(question)).copied().unwrap_or(true),
        };
        self.this_pass.insert(question.to_owned(), answer);
        answer
    }

    /// Ends a pass, and says whether another is needed.
    pub fn next_pass(&mut self) -> bool {
        if !std::mem::take(&mut self.has_progressed) {
            // The question that the pass was for cannot be reached again.
            self.open.pop_first();
        }
        let pass = Rc::new(std::mem::take(&mut self.this_pass));
        for question in pass.keys().filter(|question| !self.settled.contains_key(*question)) {
            self.open.insert(question.clone(), Rc::clone(&pass));
        }
        self.open.first_key_value().map(|(_, route)| self.route = Rc::clone(route)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_arm_of_nested_conditions_is_reached() {
        let (mut guesses, mut arms) = (Guesses::default(), BTreeSet::new());
        loop {
            let first_to_hold = ["c", "a", "d", "b"].into_iter().find(|question| guesses.answer(question));
            arms.insert((first_to_hold, first_to_hold == Some("a") && guesses.answer("inner")));
            if !guesses.next_pass() {
                break;
            }
        }
        assert_eq!(arms.len(), 6);
    }
}
