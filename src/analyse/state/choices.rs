//! The alternatives that one command meets, gone through like the digits of an odometer.

#[derive(Debug, Default)]
pub struct Choices {
    /// Each option taken, and how many there were.
    taken: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    /// One of `count` options.
    pub fn choose(&mut self, count: usize) -> usize {
        if count < 2 {
            return 0;
        }
        if self.taken.len() == self.next {
            self.taken.push((0, count));
        }
        let taken = self.taken.get(self.next).map_or(0, |&(taken, _)| taken);
        self.next += 1;
        taken.min(count - 1)
    }

    pub fn were_made(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Moves on to the next combination, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, count)) = self.taken.pop() {
            if taken + 1 < count {
                self.taken.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
