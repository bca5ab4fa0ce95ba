//! Dates as days since 1970 began, on the Gregorian calendar, and the units of spans.

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::limits::Halt;

pub(crate) const MINUTES_A_DAY: i64 = 24 * 60;
const HOURS_A_DAY: i64 = 24;
const EPOCH: Date = Date::constant(1970, 1, 1);

pub(crate) fn date(day: i64) -> Result<Date, Halt> {
    let day = i32::try_from(day).map_err(|_| Halt::Overflow)?;
    EPOCH.checked_add(SignedDuration::from_hours(i64::from(day) * HOURS_A_DAY)).map_err(|_| Halt::Overflow)
}

pub(crate) fn day(date: Date) -> i64 {
    date.duration_since(EPOCH).as_hours() / HOURS_A_DAY
}

/// None if the calendar has no such day.
pub(crate) fn date_of(year: i64, month: i64, day: i64) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// A month that is too short gives its last day.
pub(crate) fn months_later(start: i64, months: i64) -> Result<i64, Halt> {
    let start = date(start)?;
    let later = jiff::Span::new().try_months(months).and_then(|months| start.checked_add(months));
    later.map(day).map_err(|_| Halt::Overflow)
}

/// The unit of a span such as `30 days`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Period {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

/// What one period adds to a date or a time.
pub(crate) enum Length {
    /// Days for a date, minutes for a time.
    Ticks(i64),
    Months(i64),
}

impl Period {
    pub const ALL: [Self; 6] = [Self::Minute, Self::Hour, Self::Day, Self::Week, Self::Month, Self::Year];

    pub fn name(self) -> &'static str {
        ["minute", "hour", "day", "week", "month", "year"][self as usize]
    }

    pub fn from_word(word: &str) -> Option<Self> {
        let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
        Self::ALL.into_iter().find(|period| period.name().eq_ignore_ascii_case(singular))
    }
}
