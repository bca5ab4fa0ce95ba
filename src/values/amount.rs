//! Exact amounts: rationals, dates and times, packed into values and unpacked for arithmetic.

use std::fmt::{self, Display, Formatter};

use super::Value;
use super::calendar::{self, Length, MINUTES_A_DAY, Period};
use crate::limits::Halt;

pub(crate) type Ratio = num_rational::Ratio<i128>;

/// A 64-bit numerator and a 56-bit denominator, which keeps a [`Value`] as small as an integer makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fraction([u8; 8], [u8; 7]);

impl Fraction {
    fn new(numerator: i64, denominator: i128) -> Option<Self> {
        let [bytes @ .., 0] = u64::try_from(denominator).ok()?.to_le_bytes() else { return None };
        Some(Self(numerator.to_le_bytes(), bytes))
    }

    fn ratio(self) -> Ratio {
        let mut denominator = [0; 8];
        denominator[..7].copy_from_slice(&self.1);
        Ratio::new_raw(i64::from_le_bytes(self.0).into(), u64::from_le_bytes(denominator).into())
    }
}

/// What an amount is an amount of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Dimension {
    #[default]
    Number,
    /// Days since 1970 began.
    Date,
    /// Minutes since midnight. They run on past the day's end, so that later is always greater.
    Time,
    /// An index into the units that a graph's documents mention.
    Unit(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Amount {
    pub dimension: Dimension,
    pub size: Ratio,
}

impl Dimension {
    pub fn of(self, size: impl Into<Ratio>) -> Amount {
        Amount { dimension: self, size: size.into() }
    }

    pub fn is_moment(self) -> bool {
        matches!(self, Self::Date | Self::Time)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Number => "a plain number",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Unit(_) => "a quantity with a unit",
        }
    }
}

impl Period {
    /// None if it does not move such an amount.
    pub fn added_to(self, dimension: Dimension) -> Option<Length> {
        Some(match (dimension, self) {
            (Dimension::Time, Self::Minute) | (Dimension::Date, Self::Day) => Length::Ticks(1),
            (Dimension::Time, Self::Hour) => Length::Ticks(60),
            (Dimension::Time, Self::Day) => Length::Ticks(MINUTES_A_DAY),
            (Dimension::Date, Self::Week) => Length::Ticks(7),
            (Dimension::Date, Self::Month) => Length::Months(1),
            (Dimension::Date, Self::Year) => Length::Months(12),
            _ => return None,
        })
    }
}

impl Amount {
    pub fn value(self) -> Result<Value, Halt> {
        let numerator = i64::try_from(*self.size.numer()).map_err(|_| Halt::Overflow)?;
        let value = match (self.dimension, *self.size.denom()) {
            (Dimension::Number, 1) => Some(Value::Number(numerator)),
            (Dimension::Number, denominator) => Fraction::new(numerator, denominator).map(Value::Fraction),
            (Dimension::Date, 1) => Some(Value::Date(numerator)),
            (Dimension::Time, 1) => Some(Value::Time(numerator)),
            (Dimension::Date | Dimension::Time, _) => None,
            (Dimension::Unit(unit), denominator) => {
                denominator.try_into().ok().map(|denominator| Value::Quantity { unit, denominator, numerator })
            }
        };
        value.ok_or(Halt::Overflow)
    }
}

impl Value {
    /// None for a thing, whose amount only a graph knows.
    pub fn amount(self) -> Option<Amount> {
        Some(match self {
            Self::Number(number) => Dimension::Number.of(i128::from(number)),
            Self::Fraction(fraction) => Dimension::Number.of(fraction.ratio()),
            Self::Date(day) => Dimension::Date.of(i128::from(day)),
            Self::Time(minute) => Dimension::Time.of(i128::from(minute)),
            Self::Quantity { unit, denominator, numerator } => {
                Dimension::Unit(unit).of(Ratio::new_raw(numerator.into(), denominator.into()))
            }
            Self::Thing(_) | Self::Chosen { .. } => return None,
        })
    }
}

/// Evenly spaced amounts, each of which is a whole number of ticks. The solver knows only ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scale {
    pub dimension: Dimension,
    /// How many ticks make 1.
    pub per: i64,
}

impl Scale {
    pub const WHOLE: Self = Self { dimension: Dimension::Number, per: 1 };

    pub fn value(self, ticks: i64) -> Result<Value, Halt> {
        if self == Self::WHOLE {
            return Ok(Value::Number(ticks));
        }
        self.amount(ticks).value()
    }

    pub fn amount(self, ticks: i64) -> Amount {
        self.dimension.of(Ratio::new(ticks.into(), self.per.into()))
    }

    /// Where a size lies on this scale, which may be between two ticks.
    pub fn position(self, size: Ratio) -> Ratio {
        size * i128::from(self.per)
    }

    /// None for a value that is not on this scale.
    pub fn ticks(self, value: Value) -> Option<i64> {
        if let (Self::WHOLE, Value::Number(number)) = (self, value) {
            return Some(number);
        }
        let position = self.position(value.amount().filter(|amount| amount.dimension == self.dimension)?.size);
        position.is_integer().then(|| position.to_integer().try_into().ok())?
    }
}

/// The members of a range: the ticks of a scale from one to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    pub scale: Scale,
    pub low: i64,
    pub high: i64,
}

impl Steps {
    pub fn between(scale: Scale, low: Ratio, high: Ratio) -> Result<Self, Halt> {
        let whole = |ticks: Ratio| i64::try_from(ticks.to_integer()).map_err(|_| Halt::Overflow);
        Ok(Self { scale, low: whole(scale.position(low).ceil())?, high: whole(scale.position(high).floor())? })
    }

    pub fn contains(self, value: Value) -> bool {
        self.scale.ticks(value).is_some_and(|ticks| (self.low..=self.high).contains(&ticks))
    }

    /// The first and the last, as a graph writes them.
    pub fn ends(self) -> [String; 2] {
        [self.low, self.high].map(|ticks| self.scale.amount(ticks).to_string())
    }

    pub fn values(self, limits: &crate::limits::Limits) -> Result<Vec<Value>, Halt> {
        limits.range(self.low, self.high, || self.ends().join(".."))?.map(|ticks| self.scale.value(ticks)).collect()
    }
}

/// The shortest exact decimal with at least so many places, or else `a/b`.
pub(super) fn write_number(size: Ratio, places: usize, out: &mut Formatter<'_>) -> fmt::Result {
    let denominator = *size.denom();
    let mut odd_part = denominator >> denominator.trailing_zeros();
    while odd_part % 5 == 0 {
        odd_part /= 5;
    }
    if odd_part != 1 {
        return write!(out, "{}/{denominator}", size.numer());
    }
    let magnitude = size.numer().abs();
    let (mut rest, mut digits) = (magnitude % denominator, String::new());
    while rest != 0 || digits.len() < places {
        digits += &(rest * 10 / denominator).to_string();
        rest = rest * 10 % denominator;
    }
    let (sign, point) = (if *size.numer() < 0 { "-" } else { "" }, if digits.is_empty() { "" } else { "." });
    write!(out, "{sign}{}{point}{digits}", magnitude / denominator)
}

/// A quantity's unit is left to the graph, which knows its name.
impl Display for Amount {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let whole = self.size.to_integer() as i64;
        match self.dimension {
            Dimension::Number | Dimension::Unit(_) => write_number(self.size, 0, out),
            Dimension::Date => match calendar::date(whole) {
                Ok(date) => date.fmt(out),
                Err(_) => write!(out, "1970-01-01 + {whole} days"),
            },
            Dimension::Time if whole == MINUTES_A_DAY => out.write_str("24:00"),
            Dimension::Time => {
                let (days, minute) = (whole.div_euclid(MINUTES_A_DAY), whole.rem_euclid(MINUTES_A_DAY));
                write!(out, "{:02}:{:02}", minute / 60, minute % 60)?;
                let (sign, plural) = (if days < 0 { '-' } else { '+' }, if days.abs() == 1 { "" } else { "s" });
                if days == 0 { Ok(()) } else { write!(out, " {sign} {} day{plural}", days.abs()) }
            }
        }
    }
}

#[test]
fn exact_values_take_no_more_room_than_integers() {
    assert_eq!(size_of::<Option<Value>>(), 16);
}
