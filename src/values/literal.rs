//! Reads and writes decimals, money, percentages, dates and times.

use std::fmt::{self, Display, Formatter};

use super::amount::write_number;
use super::calendar::{self, MINUTES_A_DAY};
use super::{Dimension, Ratio, Value};

pub(crate) const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
pub(crate) const MOST_PLACES: u32 = 16;

/// A value with the precision that it was written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Literal {
    pub value: Value,
    /// The decimal places of the value, of which a percent sign supplies two.
    pub places: u32,
    pub is_percentage: bool,
}

/// Why text that has the shape of a value is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flaw {
    TooPrecise,
    NoSuchDate,
    NoSuchTime,
}

/// What some text starts with, and how many bytes that takes.
pub(crate) type Scanned = (Result<Literal, Flaw>, usize);

impl From<Value> for Literal {
    fn from(value: Value) -> Self {
        Self { value, places: 0, is_percentage: false }
    }
}

impl Literal {
    pub fn negated(self) -> Option<Self> {
        Some(Self { value: Dimension::Number.of(-self.size()?).value().ok()?, ..self })
    }

    /// The same digits with a percent sign after them.
    pub fn percent(self) -> Option<Self> {
        let size = self.size().filter(|_| self.places + 2 <= MOST_PLACES && !self.is_percentage)?;
        Some(Self {
            value: Dimension::Number.of(size / 100).value().ok()?,
            places: self.places + 2,
            is_percentage: true,
        })
    }

    /// None for a date or a time.
    pub fn size(self) -> Option<Ratio> {
        self.value.amount().filter(|amount| amount.dimension == Dimension::Number).map(|amount| amount.size)
    }
}

impl Display for Literal {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self.size() {
            Some(size) if self.is_percentage => {
                write_number(size * 100, self.places as usize - 2, out)?;
                out.write_str("%")
            }
            Some(size) => write_number(size, self.places as usize, out),
            None => self.value.amount().iter().try_for_each(|amount| amount.fmt(out)),
        }
    }
}

/// The leading digits, and the rest.
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The digits after a leading mark, and the rest.
fn digits_after(mark: char, text: &str) -> Option<(&str, &str)> {
    Some(split_digits(text.strip_prefix(mark)?)).filter(|(digits, _)| !digits.is_empty())
}

/// Digits with an optional point, and with commas between thousands if it may be `grouped`.
pub(crate) fn scan_number(text: &str, grouped: bool) -> Option<Scanned> {
    let (first, mut rest) = Some(split_digits(text)).filter(|(first, _)| !first.is_empty())?;
    while let Some((_, after)) =
        digits_after(',', rest).filter(|(group, _)| grouped && first.len() <= 3 && group.len() == 3)
    {
        rest = after;
    }
    let (decimals, rest) = digits_after('.', rest).unwrap_or(("", rest));
    let length = text.len() - rest.len();
    let literal = || {
        let places = u32::try_from(decimals.len()).ok().filter(|&places| places <= MOST_PLACES)?;
        let mut digits = text[..length].chars().filter_map(|digit| digit.to_digit(10));
        let ticks = digits.try_fold(0i128, |ticks, digit| ticks.checked_mul(10)?.checked_add(digit.into()))?;
        let value = Dimension::Number.of(Ratio::new(ticks, 10i128.pow(places))).value().ok()?;
        Some(Literal { value, places, is_percentage: false })
    };
    Some((literal().ok_or(Flaw::TooPrecise), length))
}

/// `2024-01-15`.
pub(crate) fn scan_date(text: &str) -> Option<Scanned> {
    let (year, rest) = split_digits(text);
    let (month, rest) = digits_after('-', rest)?;
    let (day, _) = digits_after('-', rest)?;
    if [year, month, day].map(str::len) != [4, 2, 2] {
        return None;
    }
    let date = calendar::date_of(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?);
    Some((date.map(|date| Value::Date(calendar::day(date)).into()).ok_or(Flaw::NoSuchDate), "2024-01-15".len()))
}

/// Whether a leading `am` or `pm` says afternoon, and the rest.
fn half_of_day(text: &str) -> Option<(bool, &str)> {
    let text = text.strip_prefix([' ', '\u{A0}', '\u{202F}']).unwrap_or(text);
    ["am", "pm", "a.m.", "p.m."].into_iter().find_map(|spelling| {
        let (start, rest) = text.split_at_checked(spelling.len())?;
        let ends_the_word = !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        (start.eq_ignore_ascii_case(spelling) && ends_the_word).then_some((spelling.starts_with('p'), rest))
    })
}

/// `17:05`, `5:30 pm` or `5pm`.
pub(crate) fn scan_time(text: &str) -> Option<Scanned> {
    let (hour, rest) = Some(split_digits(text)).filter(|(hour, _)| hour.len() <= 2)?;
    let minutes = digits_after(':', rest).filter(|(minute, _)| minute.len() == 2);
    let half = half_of_day(minutes.map_or(rest, |(_, rest)| rest));
    let rest = half.map(|(_, rest)| rest).or(minutes.map(|(_, rest)| rest))?;
    let (hour, minute): (i64, i64) = (hour.parse().ok()?, minutes.map_or("0", |(minute, _)| minute).parse().ok()?);
    let hour = match (half, hour) {
        (None, _) | (Some((true, _)), 12..) => Some(hour),
        (Some((true, _)), 1..) => Some(hour + 12),
        (Some((false, _)), ..=12) => Some(hour % 12),
        _ => None,
    };
    let time = hour.map(|hour| 60 * hour + minute).filter(|&time| minute < 60 && time <= MINUTES_A_DAY);
    Some((time.map(|time| Value::Time(time).into()).ok_or(Flaw::NoSuchTime), text.len() - rest.len()))
}

/// The literal that is all of this text.
pub(crate) fn whole(text: &str, scan: impl Fn(&str) -> Option<Scanned>) -> Option<Literal> {
    scan(text).filter(|&(_, length)| length == text.len())?.0.ok()
}

/// Whether there is a leading minus sign, and the rest.
pub(crate) fn split_sign(text: &str) -> (bool, &str) {
    text.strip_prefix(['-', '−', '–']).map_or((false, text.strip_prefix('+').unwrap_or(text)), |rest| (true, rest))
}

/// What a name spells, if it is a value and nothing more. With a leading zero, as in "007", it is a code and no number.
pub(crate) fn spelt(name: &str) -> Option<Literal> {
    let name = name.trim();
    if let Some(literal) = whole(name, scan_date).or_else(|| whole(name, scan_time)) {
        return Some(literal);
    }
    let (is_negative, text) = split_sign(name);
    let text = text.strip_prefix(CURRENCY_SIGNS).or_else(|| text.strip_suffix(CURRENCY_SIGNS)).unwrap_or(text).trim();
    if text.starts_with('0') && split_digits(text).0.len() > 1 {
        return None;
    }
    let number = |text: &str| whole(text.trim_end(), |text| scan_number(text, true));
    let literal = match (text.strip_suffix('%'), text.split_once('/')) {
        (Some(digits), _) => number(digits)?.percent()?,
        (_, Some((above, below))) => {
            let (above, below) = (number(above)?.value.number()?, number(below)?.value.number()?);
            Value::quotient(above, below)?.into()
        }
        _ => number(text)?,
    };
    if is_negative { literal.negated() } else { Some(literal) }
}
