//! When a session's calls were running. A file that changed at any other time was changed by someone else.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// They are stored anew after each call, so they are kept few. Past this, the shortest break is forgotten.
const MAX_SHIFTS: usize = 64;
/// A file's time comes from a clock that lags by up to one tick of the kernel's.
const TICK: Duration = Duration::from_millis(20);
/// Some disks keep only even seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// Starts and ends in microseconds since 1970, in order and apart. There are none until the session makes a folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shifts(Vec<(u64, u64)>);

impl Shifts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These and a call that has just ended. One whose start is not known may have run since the one before.
    pub fn with_call(mut self, start: Option<SystemTime>) -> Self {
        let last_end = self.0.last().map(|&(_, end)| end);
        self.merge(&Self(vec![(start.map(micros).or(last_end).unwrap_or(0), micros(SystemTime::now()))]));
        self
    }

    pub fn merge(&mut self, more: &Self) {
        self.0.extend(&more.0);
        self.0.sort_unstable();
        self.0.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        while self.0.len() > MAX_SHIFTS {
            let breaks = self.0.array_windows().map(|[(_, end), (start, _)]| start.saturating_sub(*end));
            let Some((at, _)) = breaks.enumerate().min_by_key(|&(_, length)| length) else { return };
            let (_, end) = self.0.remove(at + 1);
            self.0.get_mut(at).into_iter().for_each(|shift| shift.1 = end);
        }
    }

    /// Whether a file's time falls after the first call, and in none.
    pub fn is_in_break(&self, changed: SystemTime) -> bool {
        let time = micros(changed);
        let latest = micros(changed + if time.is_multiple_of(1_000_000) { COARSE_TICK } else { TICK });
        self.0.first().is_some_and(|&(first, _)| time > first)
            && !self.0.iter().any(|&(start, end)| start <= latest && time <= end)
    }
}

fn micros(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |age| age.as_micros().try_into().unwrap_or(u64::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(millis)
    }

    #[test]
    fn only_a_time_between_or_after_calls_is_in_a_break() {
        let shifts = Shifts(vec![(10_000_000, 11_000_000), (20_000_000, 21_000_000)]);
        let in_break = [5_001, 10_500, 15_001, 19_990, 19_000, 21_001].map(|time| shifts.is_in_break(at(time)));
        assert_eq!(in_break, [false, false, true, false, false, true]);
    }

    #[test]
    fn the_longest_breaks_are_kept() {
        let mut shifts = Shifts(vec![(1_000_000, 2_000_000)]);
        shifts.merge(&Shifts((100..400).map(|second| (second * 1_000_000, second * 1_000_000 + 500_000)).collect()));
        assert_eq!(shifts.0.len(), MAX_SHIFTS);
        assert!(shifts.is_in_break(at(50_001)) && (100..400).all(|second| !shifts.is_in_break(at(second * 1000 + 1))));
    }
}
