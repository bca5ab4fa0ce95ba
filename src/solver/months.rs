//! Months and years of a date that the solver chooses.
//!
//! With the leap days that centuries skip put back, the calendar repeats every four years. A date is then a number of
//! such cycles and a day within one, and its month is a table on that day. Z3 takes those tables far faster than the
//! usual formulas, which nest divisions.

use super::circuit::{Circuit, Gate, Int, Linear};
use super::scaled::offset;
use crate::limits::Halt;

/// Days are counted from March of the year 0 here, so that a leap day ends its cycle.
const DAYS_TO_1970: i64 = 719_468;
const MONTHS_FROM_MARCH: [i64; 12] = [31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 28];
const CYCLE_MONTHS: i64 = 48;
const CYCLE_DAYS: i64 = 1_461;
/// A quotient with up to this many values is a table too, since Z3 can lose its way among divisions.
const MOST_QUOTIENTS: i64 = 128;
const DAYS_IN_400_YEARS: i64 = 146_097;

fn length(month: i64) -> i64 {
    let month = month.rem_euclid(CYCLE_MONTHS);
    MONTHS_FROM_MARCH[month as usize % 12] + i64::from(month == CYCLE_MONTHS - 1)
}

fn first_day(month: i64) -> i64 {
    CYCLE_DAYS * month.div_euclid(CYCLE_MONTHS) + (0..month.rem_euclid(CYCLE_MONTHS)).map(length).sum::<i64>()
}

/// For each day of a cycle, something of its month and of how many days of that have passed.
fn by_day(entry: impl Fn(i64, i64) -> i64) -> Vec<i64> {
    (0..CYCLE_MONTHS)
        .flat_map(|month| (0..length(month)).map(move |day| (month, day)))
        .map(|(month, day)| entry(month, day))
        .collect()
}

impl Circuit {
    fn bounds_of_int(&self, int: Int) -> Option<(i64, i64)> {
        match self.gates[int.0] {
            Gate::Gated(_, inner) => self.bounds_of_int(inner).map(|(low, high)| (low.min(0), high.max(0))),
            _ => self.bounds.get(&int).copied(),
        }
    }

    fn bounds_of(&self, sum: &Linear) -> Option<(i64, i64)> {
        let flags = sum.flags.iter().map(|&(weight, _)| (weight, Some((0, 1))));
        let mut terms = flags.chain(sum.ints.iter().map(|&(weight, int)| (weight, self.bounds_of_int(int))));
        terms.try_fold((sum.constant, sum.constant), |(low, high), (weight, bounds)| {
            let (one, other) = (weight.checked_mul(bounds?.0)?, weight.checked_mul(bounds?.1)?);
            Some((low.checked_add(one.min(other))?, high.checked_add(one.max(other))?))
        })
    }

    /// A sum as one integer, which many comparisons can share.
    fn gathered(&mut self, sum: Linear, bounds: Option<(i64, i64)>) -> Linear {
        if sum.as_constant().is_some() {
            return sum;
        }
        let int = self.int(&sum);
        self.bounds.extend(bounds.map(|bounds| (int, bounds)));
        Linear::int(int)
    }

    /// Rounds down. The divisor is positive.
    fn quotient(&mut self, sum: &Linear, divisor: i64) -> Result<Linear, Halt> {
        let bounds = self.bounds_of(sum).map(|(low, high)| (low.div_euclid(divisor), high.div_euclid(divisor)));
        let Some((low, high)) = bounds.filter(|(low, high)| high - low <= MOST_QUOTIENTS) else {
            return Ok(self.binary(Gate::Quotient, sum, &Linear::constant(divisor)));
        };
        let (sum, mut quotient) = (self.gathered(sum.clone(), None), Linear::constant(low));
        for reached in low + 1..=high {
            quotient.add_flag(1, self.at_most(&Linear::constant(reached * divisor), &sum)?)?;
        }
        Ok(quotient)
    }

    /// A table's entry, as the sum of its changes up to the index.
    fn look_up(&mut self, table: &[i64], index: &Linear) -> Result<Linear, Halt> {
        let mut entry = Linear::constant(table[0]);
        for (place, pair) in (1..).zip(table.windows(2)).filter(|(_, pair)| pair[0] != pair[1]) {
            entry.add_flag(pair[1] - pair[0], self.at_most(&Linear::constant(place), index)?)?;
        }
        Ok(entry)
    }

    /// The quotient and the remainder.
    fn divided(&mut self, sum: &Linear, divisor: i64) -> Result<(Linear, Linear), Halt> {
        let quotient = self.quotient(sum, divisor)?;
        let rest = sum.clone().plus(-divisor, &quotient)?;
        Ok((quotient, self.gathered(rest, Some((0, divisor - 1)))))
    }

    /// The day on a calendar that skips no leap day.
    fn regular(&mut self, date: &Linear) -> Result<Linear, Halt> {
        let day = offset(date, DAYS_TO_1970)?;
        let centuries = self.quotient(&Linear::constant(3).plus(4, &day)?, DAYS_IN_400_YEARS)?;
        day.plus(1, &centuries)?.plus(-1, &self.quotient(&centuries, 4)?)
    }

    /// Back again. A leap day that does not exist gives the day before.
    fn gregorian(&mut self, day: &Linear) -> Result<Linear, Halt> {
        let centuries = self.quotient(&offset(day, 1)?, 25 * CYCLE_DAYS)?;
        offset(day, -DAYS_TO_1970)?.plus(-1, &centuries)?.plus(1, &self.quotient(&centuries, 4)?)
    }

    pub fn year(&mut self, date: &Linear) -> Result<Linear, Halt> {
        let day = self.regular(date)?;
        let (cycles, within) = self.divided(&day, CYCLE_DAYS)?;
        self.look_up(&by_day(|month, _| (month + 2) / 12), &within)?.plus(4, &cycles)
    }

    /// A month that is too short gives its last day.
    pub fn months_later(&mut self, date: &Linear, months: &Linear) -> Result<Linear, Halt> {
        let day = self.regular(date)?;
        let (cycles, within) = self.divided(&day, CYCLE_DAYS)?;
        if let Some(months) = months.as_constant() {
            let months = i64::from(i32::try_from(months).map_err(|_| Halt::Overflow)?);
            let moves = by_day(|month, day| {
                first_day(month + months) + day.min(length(month + months) - 1) - first_day(month) - day
            });
            let later = day.plus(1, &self.look_up(&moves, &within)?)?;
            return self.gregorian(&later);
        }
        let month = self.look_up(&by_day(|month, _| month), &within)?.plus(1, months)?;
        let passed = within.clone().plus(-1, &self.look_up(&by_day(|month, _| first_day(month)), &within)?)?;
        let (more_cycles, month) = self.divided(&month, CYCLE_MONTHS)?;
        let by_month = |entry: fn(i64) -> i64| (0..CYCLE_MONTHS).map(entry).collect::<Vec<_>>();
        let excess = offset(&passed, 1)?.plus(-1, &self.look_up(&by_month(length), &month)?)?;
        let overruns = !self.at_most(&excess, &Linear::constant(0))?;
        let later =
            self.look_up(&by_month(first_day), &month)?.plus(1, &passed)?.plus(-1, &self.gated(overruns, &excess)?)?;
        self.gregorian(&later.plus(CYCLE_DAYS, &cycles.plus(1, &more_cycles)?)?)
    }
}
