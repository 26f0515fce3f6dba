//! The calendar windows that limits count in.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const FIRST_MONDAY: i64 = 4 * DAY;

/// How often a count starts again. Windows are fixed, and follow the calendar in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Period {
    /// Every second.
    Second,
    /// On the minute.
    Minute,
    /// On the hour.
    Hour,
    /// At midnight.
    Day,
    /// As Monday begins.
    Week,
    /// As the first of the month begins.
    Month,
}

impl Period {
    /// Whether two times fall in one window.
    pub fn is_same_window(self, one: std::time::SystemTime, other: std::time::SystemTime) -> bool {
        let end = |time| self.end(Timestamp::try_from(time).unwrap_or_default());
        end(one) == end(other)
    }

    /// The period as a policy spells it. Stored counters are named with it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Second => "second",
            Self::Minute => "minute",
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }

    /// When the window that holds `now` gives way to the next.
    pub(super) fn end(self, now: Timestamp) -> Timestamp {
        let second = now.as_second();
        let next = |length: i64| second + length - (second - FIRST_MONDAY).rem_euclid(length);
        let end = match self {
            Self::Second => next(1),
            Self::Minute => next(MINUTE),
            Self::Hour => next(HOUR),
            Self::Day => next(DAY),
            Self::Week => next(7 * DAY),
            Self::Month => {
                let today = Offset::UTC.to_datetime(now).date();
                next(DAY) + DAY * i64::from(today.days_in_month() - today.day())
            }
        };
        Timestamp::from_second(end).unwrap_or(Timestamp::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::Period::*;

    #[test]
    fn windows_end_where_the_calendar_says() {
        for (period, now, end) in [
            (Second, "2026-03-04T05:06:07.999Z", "2026-03-04T05:06:08Z"),
            (Minute, "2026-03-04T05:06:00Z", "2026-03-04T05:07:00Z"),
            (Hour, "2026-03-04T05:59:59Z", "2026-03-04T06:00:00Z"),
            (Day, "2026-03-04T05:06:07Z", "2026-03-05T00:00:00Z"),
            (Week, "2026-03-08T23:59:59Z", "2026-03-09T00:00:00Z"),
            (Week, "2026-03-09T00:00:00Z", "2026-03-16T00:00:00Z"),
            (Month, "2026-02-01T00:00:00Z", "2026-03-01T00:00:00Z"),
            (Month, "2028-02-28T12:00:00Z", "2028-03-01T00:00:00Z"),
            (Month, "2026-12-31T23:59:59Z", "2027-01-01T00:00:00Z"),
        ] {
            assert_eq!(period.end(now.parse().unwrap()).to_string(), end, "{period:?} at {now}");
        }
    }
}
