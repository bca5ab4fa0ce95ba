//! Dates and quantities in names, for graphs that excerpt documents. The words come from the pack.

use std::cmp::Ordering;

use crate::packs::format::Documents;
use crate::values::names::singulars;

const DAYS_A_MONTH: f64 = 31.0;
const DAYS_A_YEAR: f64 = 12.0 * DAYS_A_MONTH;

#[derive(Clone, Debug, PartialEq)]
enum Dimension {
    Date,
    /// A bare number, which compares with anything.
    Plain,
    Unit(String),
}

/// The stretch of a scale that a name covers: one point for a quantity, a whole year for "1965".
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measure {
    dimension: Dimension,
    low: f64,
    high: f64,
    /// The number as written, before any change of unit; for a date, its year.
    pub written: f64,
}

impl Measure {
    pub fn plain(number: f64) -> Self {
        Self { dimension: Dimension::Plain, low: number, high: number, written: number }
    }

    pub fn is_date(&self) -> bool {
        self.dimension == Dimension::Date
    }

    fn date(year: f64, month: Option<f64>, day: Option<f64>) -> Self {
        let low = year * DAYS_A_YEAR + (month.unwrap_or(1.0) - 1.0) * DAYS_A_MONTH + day.unwrap_or(1.0) - 1.0;
        let length = if day.is_some() {
            1.0
        } else if month.is_some() {
            DAYS_A_MONTH
        } else {
            DAYS_A_YEAR
        };
        Self { dimension: Dimension::Date, low, high: low + length - 1.0, written: year }
    }

    pub fn read(name: &str, documents: &Documents) -> Option<Self> {
        if !name.contains(|character: char| character.is_ascii_digit()) {
            return None;
        }
        let lower = name.to_lowercase();
        let words = lower.split_whitespace().map(|word| word.trim_matches([',', '.', '(', ')']));
        let words: Vec<&str> =
            words.filter(|word| !word.is_empty() && !documents.fillers.iter().any(|filler| filler == word)).collect();
        read_date(&words, documents).or_else(|| read_quantity(&words, documents))
    }

    /// Both on one scale: beside a date a bare number is a year, and beside a quantity it is in that unit.
    fn aligned(&self, other: &Self) -> Option<Self> {
        match (&self.dimension, &other.dimension) {
            (Dimension::Plain, Dimension::Date) => Some(Self::date(self.low, None, None)),
            (Dimension::Unit(_), Dimension::Plain) => Some(Self::plain(self.written)),
            (left, right) => (left == right || [left, right].contains(&&Dimension::Plain)).then(|| self.clone()),
        }
    }

    /// None if the two are on different scales, or overlap without being the same.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let (this, other) = (self.aligned(other)?, other.aligned(self)?);
        match (this.low.partial_cmp(&other.low)?, this.high.partial_cmp(&other.high)?) {
            (Ordering::Equal, Ordering::Equal) => Some(Ordering::Equal),
            _ if this.high < other.low => Some(Ordering::Less),
            _ if this.low > other.high => Some(Ordering::Greater),
            _ => None,
        }
    }

    /// Whether this says what `other` says, at least as precisely.
    pub fn is_within(&self, other: &Self) -> bool {
        self.aligned(other)
            .zip(other.aligned(self))
            .is_some_and(|(this, other)| other.low <= this.low && this.high <= other.high)
    }
}

fn whole_number(word: &str) -> Option<f64> {
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    digits.parse::<u16>().ok().map(f64::from)
}

fn read_date(words: &[&str], documents: &Documents) -> Option<Measure> {
    let (words, sign) = match words.split_last() {
        Some((era, rest)) if documents.before_era.iter().any(|word| word == era) => (rest, -1.0),
        _ => (words, 1.0),
    };
    let month = |word: &str| {
        documents.months.iter().position(|names| names.iter().any(|name| name == word)).map(|index| index as f64 + 1.0)
    };
    let (year, month, day) = match *words {
        [only] if only.split(['-', '/', '.']).count() > 1 => {
            let parts: Vec<&str> = only.split(['-', '/', '.']).collect();
            let numbers: Vec<f64> = parts.iter().map(|part| whole_number(part)).collect::<Option<_>>()?;
            match *numbers {
                [year, month] if parts[0].len() == 4 && only.contains('-') => (year, Some(month), None),
                [year, month, day] if parts[0].len() == 4 => (year, Some(month), Some(day)),
                [day, month, year] if parts[2].len() == 4 && (day > 12.0 || day == month) => {
                    (year, Some(month), Some(day))
                }
                [month, day, year] if parts[2].len() == 4 && day > 12.0 => (year, Some(month), Some(day)),
                // 01/02/2024 has two readings, which agree only on the year.
                [_, _, year] if parts[2].len() == 4 => (year, None, None),
                _ => return None,
            }
        }
        [decade] if decade.len() == 5 && decade.ends_with("0s") => {
            let start = Measure::date(whole_number(&decade[..4])?, None, None);
            return Some(Measure { high: start.low + 10.0 * DAYS_A_YEAR - 1.0, ..start });
        }
        [year] if sign < 0.0 => (whole_number(year)?, None, None),
        [name, year] => (whole_number(year).filter(|year| *year > DAYS_A_MONTH)?, Some(month(name)?), None),
        [first, second, year] => {
            let (month, day) = month(first).map(|month| (month, second)).or_else(|| Some((month(second)?, first)))?;
            (whole_number(year)?, Some(month), Some(whole_number(day)?))
        }
        _ => return None,
    };
    let within = |part: Option<f64>, last: f64| part.is_none_or(|part| (1.0..=last).contains(&part));
    (within(month, 12.0) && within(day, DAYS_A_MONTH)).then(|| Measure::date(sign * year, month, day))
}

fn read_quantity(words: &[&str], documents: &Documents) -> Option<Measure> {
    let (first, rest) = words.split_first()?;
    let digits_start = first.find(|character: char| character.is_ascii_digit() || character == '-')?;
    let (currency, number) = first.split_at(digits_start);
    let suffix = number.trim_start_matches(|character: char| character.is_ascii_digit() || "-.,".contains(character));
    let number = &number[..number.len() - suffix.len()];
    let in_thousands = number.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    let mut amount: f64 =
        number.replace(',', "").parse().ok().filter(|_| in_thousands && !currency.contains(char::is_alphabetic))?;
    let mut unit: Vec<&str> = Vec::new();
    for word in [currency, suffix].into_iter().chain(rest.iter().copied()).filter(|word| !word.is_empty()) {
        match documents.magnitudes.get(word) {
            Some(magnitude) => amount *= magnitude,
            None if word.contains(|character: char| character.is_ascii_digit()) && word.len() > 3 => return None,
            None => unit.push(word),
        }
    }
    if unit.is_empty() {
        return Some(Measure::plain(amount));
    }
    let forms = singulars(&unit.join(" "));
    let known = documents
        .measures
        .iter()
        .find_map(|(dimension, units)| Some((dimension.clone(), *forms.iter().find_map(|form| units.get(form))?)));
    let (dimension, size) = known.unwrap_or_else(|| (forms[0].trim_end_matches('s').to_owned(), 1.0));
    Some(Measure { dimension: Dimension::Unit(dimension), low: amount * size, high: amount * size, written: amount })
}
