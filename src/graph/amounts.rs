//! What values count as, how they compare, and exact arithmetic on them.
//!
//! A thing that a type or a list declares counts as its place. Any other counts as what its name measures. Values that
//! do not go together are an error, except in documents, where they leave the question open, and in an open world,
//! where a variable meets values of every kind.

use std::cmp::Ordering;

use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed};

use super::Graph;
use super::measure::Measure;
use crate::limits::Halt;
use crate::syntax::ast::{Arithmetic, Comparison, Rounding, Unary};
use crate::values::calendar::{self, Length, Period};
use crate::values::{Amount, Dimension, Ratio, Scale, Steps, Value};

const ON_DATES: &str = "subtract two dates for days, or two times for minutes; move one by a span such as `+ 30 days`, or `+ (x.length) minutes`";

/// The fault of an operator that does not take these two, each described by a noun.
pub(crate) fn cannot_calculate(operator: Arithmetic, left: &str, right: &str) -> Halt {
    match operator {
        Arithmetic::Later(period) | Arithmetic::Earlier(period) => Halt::mismatch(
            format!("{left} cannot be moved by {right} of {}s", period.name()),
            "a date moves by whole days, weeks, months or years, and a time by whole minutes, hours or days",
        ),
        _ => Halt::mismatch(format!("`{operator}` cannot join {left} and {right}"), ON_DATES),
    }
}

pub(crate) fn cannot_apply(unary: Unary, argument: &str) -> Halt {
    let wanted = if unary == Unary::Year { "a date" } else { "a number" };
    Halt::mismatch(format!("this function takes {wanted}, not {argument}"), ON_DATES)
}

pub(crate) fn cannot_compare(left: &str, right: &str) -> Halt {
    Halt::mismatch(
        format!("{left} cannot be compared with {right}"),
        "write both as numbers, as dates such as 2024-01-15, or as times such as 9:30",
    )
}

/// The dimension of a result, among plain numbers, dates and times. Spans are settled by their period.
pub(crate) fn result_of(operator: Arithmetic, left: Dimension, right: Dimension) -> Option<Dimension> {
    (left == right && (left == Dimension::Number || (left.is_moment() && operator == Arithmetic::Subtract)))
        .then_some(Dimension::Number)
}

/// How many of a rounding's steps make 1.
pub(crate) fn steps_in_one(places: i32) -> Ratio {
    Ratio::from(10).pow(places)
}

/// None for a division by zero.
fn on_sizes(operator: Arithmetic, left: Ratio, right: Ratio) -> Result<Option<Ratio>, Halt> {
    let result = match operator {
        Arithmetic::Divide | Arithmetic::Modulo if right == Ratio::ZERO => return Ok(None),
        Arithmetic::Add | Arithmetic::Later(_) => left.checked_add(&right),
        Arithmetic::Subtract | Arithmetic::Earlier(_) => left.checked_sub(&right),
        Arithmetic::Multiply => left.checked_mul(&right),
        Arithmetic::Divide => left.checked_div(&right),
        Arithmetic::Modulo => {
            let times = left.checked_div(&right.abs());
            times.and_then(|times| left.checked_sub(&times.floor().checked_mul(&right.abs())?))
        }
    };
    result.map(Some).ok_or(Halt::Overflow)
}

/// None if the span does not fit this kind of start, or is not whole there.
fn moved(start: Amount, count: Ratio, period: Period) -> Result<Option<Value>, Halt> {
    let Some(length) = period.added_to(start.dimension) else { return Ok(None) };
    let (Length::Ticks(factor) | Length::Months(factor)) = length;
    let count = count * i128::from(factor);
    if !count.is_integer() {
        return Ok(None);
    }
    let whole = |size: Ratio| i64::try_from(size.to_integer()).map_err(|_| Halt::Overflow);
    let end = match length {
        Length::Ticks(_) => start.dimension.of(start.size + count).value()?,
        Length::Months(_) => Value::Date(calendar::months_later(whole(start.size)?, whole(count)?)?),
    };
    if let Value::Date(day) = end {
        calendar::date(day)?;
    }
    Ok(Some(end))
}

impl Graph {
    /// None for a thing that counts by its place, or spells nothing.
    fn measure(&self, value: Value) -> Option<Measure> {
        let Value::Thing(thing) = value else { return Some(Measure::Exact(value)) };
        self.things.get(thing).filter(|thing| thing.place.is_none())?.measure
    }

    fn place(&self, value: Value) -> Option<i64> {
        self.things.get(value.thing()?)?.place
    }

    /// Whether it is an amount, or a name that counts as the one that it spells.
    pub fn is_measured(&self, value: Value) -> bool {
        self.measure(value).is_some()
    }

    /// The value that a name spells, whatever it counts as.
    pub fn spelt_by(&self, value: Value) -> Option<Value> {
        match self.things.get(value.thing()?)?.measure? {
            Measure::Exact(spelt) => Some(spelt),
            _ => None,
        }
    }

    /// Whether it is such a name.
    pub(super) fn is_spelt(&self, value: Value) -> bool {
        value.thing().is_some() && self.is_measured(value)
    }

    /// The amount that a value is, if its spelling says nothing more. "3.10" and "€5" do.
    pub(super) fn plainly(&self, value: Value) -> Option<Value> {
        let amount = self.counts_as(value).filter(|_| self.is_measured(value))?;
        let is_plain = amount == value
            || matches!(amount, Value::Date(_) | Value::Time(_))
            || self.name(value).replace(',', "") == self.name(amount);
        is_plain.then_some(amount)
    }

    /// A value where a pack wants an amount, so that a name can only mean what it spells.
    pub(super) fn as_amount(&self, value: Value) -> Value {
        let in_words = || crate::english::cardinal(&self.things.get(value.thing()?)?.name).map(Value::Number);
        self.spelt_by(value).or_else(in_words).unwrap_or(value)
    }

    /// What a value stands for in arithmetic.
    pub fn counts_as(&self, value: Value) -> Option<Value> {
        match value {
            Value::Thing(_) => self.place(value).map(Value::Number).or_else(|| self.spelt_by(value)),
            _ => Some(value),
        }
    }

    /// The same, if that is a whole number.
    pub fn number(&self, value: Value) -> Option<i64> {
        self.counts_as(value)?.number()
    }

    pub fn amount(&self, value: Value) -> Option<Amount> {
        self.counts_as(value)?.amount()
    }

    /// The amount of a value that must have one.
    pub fn sized(&self, value: Value) -> Result<Amount, Halt> {
        self.amount(value).ok_or_else(|| {
            Halt::mismatch(
                format!(
                    "`{}` has no size: it spells no number, date or time, and no list puts it in order",
                    self.name(value)
                ),
                "write a plain number with no unit, or list the names in order, as in ([small, large], is_a, size)",
            )
        })
    }

    /// A value as a message names it, with what it counts as.
    pub fn described(&self, value: Value) -> String {
        let kind = match (self.place(value), self.amount(value)) {
            (Some(place), _) => format!("which counts as {place}, its place in a list"),
            (_, amount) => amount.map_or("a name", |amount| amount.dimension.noun()).to_owned(),
        };
        format!("{} ({kind})", self.name(value))
    }

    /// Why two values cannot be compared.
    pub fn incomparable(&self, left: Value, right: Value) -> Halt {
        let sizeless = self.sized(left).and(self.sized(right)).err();
        sizeless.unwrap_or_else(|| cannot_compare(&self.described(left), &self.described(right)))
    }

    /// Where values that do not go together are no error, the result is missing.
    fn refuse<T>(&self, fault: impl FnOnce() -> Halt) -> Result<Option<T>, Halt> {
        if self.reads_documents() || self.is_open_world() { Ok(None) } else { Err(fault()) }
    }

    /// An amount's size in another's unit, if the two are of one kind.
    fn converted(&self, amount: Amount, into: Dimension) -> Option<Ratio> {
        let unit = |index: u16| &self.units[usize::from(index)];
        match (amount.dimension, into) {
            (from, into) if from == into => Some(amount.size),
            (Dimension::Unit(from), Dimension::Unit(into)) if unit(from).kind == unit(into).kind => {
                amount.size.checked_mul(&unit(from).size)?.checked_div(&unit(into).size)
            }
            (Dimension::Unit(index), Dimension::Number) | (Dimension::Number, Dimension::Unit(index)) => {
                (unit(index).is_currency || (amount.size == Ratio::ZERO)).then_some(amount.size)
            }
            _ => None,
        }
    }

    /// The days that two measures cover, if either is a date. In documents, a whole number beside a date is a year.
    fn days(&self, left: Measure, right: Measure) -> Option<[(i64, i64); 2]> {
        let days = |measure: Measure| match measure {
            Measure::Exact(Value::Number(year)) if self.reads_documents() => Measure::years(year, 1)?.days(),
            _ => measure.days(),
        };
        left.days().or(right.days())?;
        Some([days(left)?, days(right)?])
    }

    /// None if the two are of different kinds, or overlap without being the same.
    fn order(&self, left: Measure, right: Measure) -> Option<Ordering> {
        if let Some([one, other]) = self.days(left, right) {
            let is_certain = ![left, right].iter().any(|measure| matches!(measure, Measure::Between(..)));
            return match () {
                () if one.1 < other.0 => Some(Ordering::Less),
                () if one.0 > other.1 => Some(Ordering::Greater),
                () => (one == other && is_certain).then_some(Ordering::Equal),
            };
        }
        let (Measure::Exact(left), Measure::Exact(right)) = (left, right) else { return None };
        let (left, right) = (left.amount()?, right.amount()?);
        Some(left.size.cmp(&self.converted(right, left.dimension)?))
    }

    /// None where the two cannot be compared.
    pub fn compare(&self, comparison: Comparison, left: Value, right: Value) -> Option<bool> {
        if let (Value::Number(left), Value::Number(right)) = (left, right) {
            return Some(comparison.accepts(left.cmp(&right)));
        }
        if comparison.is_equality() && (left == right || self.differ_by_name(left, right)) {
            return Some((left == right) == (comparison == Comparison::Equal));
        }
        if let Some((left, right)) = self.number(left).zip(self.number(right)) {
            return Some(comparison.accepts(left.cmp(&right)));
        }
        let measure = |value| self.measure(value).or_else(|| Some(Measure::Exact(Value::Number(self.place(value)?))));
        let ordering = match (measure(left)?, measure(right)?) {
            (Measure::Between(..), _) if left == right => Some(Ordering::Equal),
            (left, right) => self.order(left, right),
        };
        let differs = comparison.is_equality() && self.is_open_world();
        ordering.map(|ordering| comparison.accepts(ordering)).or(differs.then_some(comparison == Comparison::NotEqual))
    }

    /// The same, where a graph asks for it: outside documents, two values that cannot be compared are an error.
    pub fn test(&self, comparison: Comparison, left: Value, right: Value) -> Result<Option<bool>, Halt> {
        match self.compare(comparison, left, right) {
            None => self.refuse(|| self.incomparable(left, right)),
            holds => Ok(holds),
        }
    }

    /// Whether two values differ just because they are not one and the same, whatever they count as.
    fn differ_by_name(&self, left: Value, right: Value) -> bool {
        match [(left, self.measure(left)), (right, self.measure(right))] {
            [(_, None | Some(Measure::Unclear)), (_, None | Some(Measure::Unclear))] => true,
            [(_, Some(_)), (_, Some(_))] => false,
            [(name, None), (other, _)] | [(other, _), (name, None)] => match other {
                _ if self.place(name).is_none() => true,
                Value::Number(_) | Value::Fraction(_) => false,
                Value::Thing(_) => true,
                // A listed `9am` beside 9:00 is refused, since it would be taken for the same.
                _ => self.spelt_by(name).is_none(),
            },
        }
    }

    /// The one value that these all are, at its most precise.
    pub fn agreed_value(&self, values: &[Value]) -> Option<Value> {
        let is_within = |fine: Measure, coarse: Measure| match self.days(fine, coarse) {
            Some([fine, wide]) => !matches!(coarse, Measure::Between(..)) && wide.0 <= fine.0 && fine.1 <= wide.1,
            None => self.order(fine, coarse) == Some(Ordering::Equal),
        };
        let refines = |fine: Value, coarse: Value| {
            fine == coarse
                || (self.reads_documents()
                    && self
                        .measure(fine)
                        .zip(self.measure(coarse))
                        .is_some_and(|(fine, coarse)| is_within(fine, coarse)))
        };
        values.iter().copied().find(|&fine| values.iter().all(|&coarse| refines(fine, coarse)))
    }

    /// A whole number is its own year. A date has none if it may lie in several.
    pub fn year(&self, value: Value) -> Option<i64> {
        let measure = self.measure(value)?;
        if let Measure::Exact(Value::Number(year)) = measure {
            return Some(year);
        }
        let (first, last) = measure.days()?;
        let (first, last) = (calendar::date(first).ok()?.year(), calendar::date(last).ok()?.year());
        (first == last).then_some(first.into())
    }

    /// Why an operator gives no result for these two. None if it only divides by zero.
    pub fn incalculable(&self, operator: Arithmetic, left: Value, right: Value) -> Option<Halt> {
        let Some((one, other)) = self.amount(left).zip(self.amount(right)) else {
            return Some(self.incomparable(left, right));
        };
        let are_numbers = [one, other].iter().all(|amount| amount.dimension == Dimension::Number);
        (!(are_numbers && matches!(operator, Arithmetic::Divide | Arithmetic::Modulo)))
            .then(|| cannot_calculate(operator, &self.described(left), &self.described(right)))
    }

    /// None is a missing value.
    pub fn calculate(&self, operator: Arithmetic, left: Value, right: Value) -> Result<Option<Value>, Halt> {
        let whole = self.number(left).zip(self.number(right)).and_then(|(left, right)| match operator {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Modulo => left.checked_rem_euclid(right),
            _ => None,
        });
        if let Some(whole) = whole {
            return Ok(Some(Value::Number(whole)));
        }
        let Some((one, other)) = self.amount(left).zip(self.amount(right)) else {
            return self.refuse(|| self.incomparable(left, right));
        };
        let refusal = || self.refuse(|| cannot_calculate(operator, &self.described(left), &self.described(right)));
        if let Arithmetic::Later(period) | Arithmetic::Earlier(period) = operator {
            let count = if operator == Arithmetic::Later(period) { other.size } else { -other.size };
            let end = if other.dimension == Dimension::Number { moved(one, count, period)? } else { None };
            return end.map_or_else(refusal, |end| Ok(Some(end)));
        }
        let Some((dimension, size)) = self.aligned(operator, one, other) else { return refusal() };
        on_sizes(operator, one.size, size)?.map(|size| dimension.of(size).value()).transpose()
    }

    /// The dimension of a result, and the right side in the left side's unit.
    fn aligned(&self, operator: Arithmetic, left: Amount, right: Amount) -> Option<(Dimension, Ratio)> {
        use Dimension::{Number, Unit};
        match (operator, left.dimension, right.dimension) {
            (Arithmetic::Multiply | Arithmetic::Divide, unit @ Unit(_), Number)
            | (Arithmetic::Multiply, Number, unit @ Unit(_)) => Some((unit, right.size)),
            (Arithmetic::Multiply, Unit(_), _) => None,
            (Arithmetic::Divide, unit @ Unit(_), _) => Some((Number, self.converted(right, unit)?)),
            (_, unit @ Unit(_), _) => Some((unit, self.converted(right, unit)?)),
            (Arithmetic::Add | Arithmetic::Subtract, Number, unit @ Unit(_)) => {
                self.converted(left, unit).map(|_| (unit, right.size))
            }
            (_, one, other) => Some((result_of(operator, one, other)?, right.size)),
        }
    }

    /// None is a missing value.
    pub fn apply(&self, unary: Unary, value: Value) -> Result<Option<Value>, Halt> {
        let amount =
            || self.amount(value).filter(|amount| matches!(amount.dimension, Dimension::Number | Dimension::Unit(_)));
        let result = match unary {
            Unary::Year => self.year(value).map(|year| Dimension::Number.of(i128::from(year))),
            Unary::Abs => amount().map(|amount| amount.dimension.of(amount.size.abs())),
            Unary::Round(rounding, places) => amount().map(|Amount { dimension, size }| {
                let steps = size * steps_in_one(places);
                let whole = match rounding {
                    Rounding::Down => steps.floor(),
                    Rounding::Up => steps.ceil(),
                    Rounding::Nearest => steps.round(),
                };
                dimension.of(whole / steps_in_one(places))
            }),
        };
        match result {
            Some(result) => result.value().map(Some),
            None => {
                self.refuse(|| self.sized(value).err().unwrap_or_else(|| cannot_apply(unary, &self.described(value))))
            }
        }
    }

    /// Whether a value lies between no two steps, of which `per` make 1.
    pub fn is_on_steps(&self, value: Value, per: i64) -> bool {
        self.number(value).is_some()
            || self.amount(value).is_none_or(|amount| i128::from(per) % amount.size.denom() == 0)
    }

    /// The members of a range that takes `per` steps from one whole number to the next.
    pub fn steps(&self, low: Value, high: Value, per: i64) -> Result<Steps, Halt> {
        let (first, last) = (self.sized(low)?, self.sized(high)?);
        let Some(end) = self.converted(last, first.dimension) else { return Err(self.incomparable(low, high)) };
        first.dimension.of(end).value()?;
        Steps::between(Scale { dimension: first.dimension, per }, first.size, end)
    }
}
