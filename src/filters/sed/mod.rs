//! sed, without its hold space, its labels and the commands that reach outside.

mod syntax;

use super::{add, lines};
use crate::paths::Syntax;
use crate::support::budget::{Budget, Cost};
use syntax::{Address, Instruction, SedVerb};

#[derive(Debug)]
pub struct Sed {
    commands: Vec<Instruction>,
    quiet: bool,
}

impl Sed {
    pub fn new(script: &str, syntax: Syntax, quiet: bool, budget: &Budget) -> Option<Self> {
        Some(Self { commands: syntax::parse(script, syntax, budget)?, quiet })
    }

    pub fn run(&self, text: &str, budget: &Budget) -> Option<String> {
        budget.pay(Cost::Comparison, self.commands.len()).then_some(())?;
        // `0,/re/` is a range that has begun before the first line.
        let mut in_range: Vec<_> =
            self.commands.iter().map(|command| matches!(command.from, Some(Address::Line(0)))).collect();
        let mut output = String::new();
        let count = lines(text).count();
        for (number, line) in (1..).zip(lines(text)) {
            let (mut line, mut appended) = (line.to_owned(), String::new());
            let (mut at, mut prints, mut replaced, mut quits) = (0, !self.quiet, false, false);
            while let Some(command) = self.commands.get(at) {
                budget.pay(Cost::Word, 1).then_some(())?;
                let applies = command.applies(&line, number, number == count, in_range.get_mut(at)?, budget);
                at += 1;
                match &command.verb {
                    SedVerb::Block(end) if !applies => at = *end,
                    SedVerb::Block(_) => {}
                    _ if !applies => {}
                    SedVerb::Substitute { matcher, replacement, wanted, prints } => {
                        let (changed, count) = matcher.replace(&line, replacement, wanted.clone(), budget)?;
                        (line, replaced) = (changed, replaced || count > 0);
                        if *prints && count > 0 {
                            add(&mut output, &format!("{line}\n"), budget)?;
                        }
                    }
                    SedVerb::Append(text) => add(&mut appended, text, budget)?,
                    SedVerb::Insert(text) => add(&mut output, text, budget)?,
                    SedVerb::Print => add(&mut output, &format!("{line}\n"), budget)?,
                    SedVerb::Number => output.push_str(&format!("{number}\n")),
                    SedVerb::SkipIfReplaced if !replaced => {}
                    last => {
                        if let SedVerb::Change(text) = last {
                            add(&mut output, text, budget)?;
                        }
                        prints &= !matches!(last, SedVerb::Delete | SedVerb::Change(_));
                        quits = matches!(last, SedVerb::Quit);
                        break;
                    }
                }
            }
            if prints {
                let lacks_end = number == count && !text.ends_with('\n') && appended.is_empty();
                output.extend([line.as_str(), if lacks_end { "" } else { "\n" }]);
            }
            output.push_str(&appended);
            if quits {
                break;
            }
        }
        Some(output)
    }
}
