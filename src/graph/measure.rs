//! What a name measures. Documents spell dates and quantities in many ways, and the words for those come from the pack.
//!
//! A spelling counts only if all of it is understood. One with two readings covers both, so it is compared only where
//! they agree.

use indexmap::IndexMap;
use num_traits::CheckedMul;

use crate::english::{cardinal, ordinal};
use crate::packs::format::Documents;
use crate::values::calendar::{self, date_of};
use crate::values::literal::{self, CURRENCY_SIGNS, scan_number, split_digits, split_sign, whole};
use crate::values::names::singulars;
use crate::values::{Dimension, Ratio, Value};

const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];
/// Up to this length a unit is a symbol, in which letter case and a final "s" matter: "mW", "MW", "ms".
const LONGEST_SYMBOL: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    Exact(Value),
    /// A month, a year or a decade, from its first day to its last.
    Period(i64, i64),
    /// A date with several readings, which lie between these days.
    Between(i64, i64),
    /// It starts as an amount does, and is not understood.
    Unclear,
}

#[derive(Debug)]
pub(super) struct Unit {
    /// Units convert only within one of these.
    pub kind: String,
    pub size: Ratio,
    /// A currency's sign, which a plain number may leave out.
    pub is_currency: bool,
}

/// The units that a graph's names mention, by their spelling with the space before it.
pub(super) type Units = IndexMap<String, Unit>;

impl Measure {
    /// Outside documents, a name measures only what it spells outright.
    pub fn spelt(name: &str) -> Option<Self> {
        let in_words =
            || cardinal(name).or_else(|| ordinal(name)).filter(|_| !name.starts_with('0')).map(Value::Number);
        literal::spelt(name).map(|literal| literal.value).or_else(in_words).map(Self::Exact)
    }

    pub fn years(first: i64, count: i64) -> Option<Self> {
        let last = date_of(first.checked_add(count - 1)?, 12, 31)?;
        Some(Self::Period(calendar::day(date_of(first, 1, 1)?), calendar::day(last)))
    }

    /// The first and the last day that it may be.
    pub fn days(self) -> Option<(i64, i64)> {
        match self {
            Self::Exact(Value::Date(day)) => Some((day, day)),
            Self::Period(first, last) | Self::Between(first, last) => Some((first, last)),
            _ => None,
        }
    }

    pub fn read(name: &str, documents: &Documents, units: &mut Units) -> Option<Self> {
        if !name.contains(|character: char| character.is_ascii_digit()) {
            return None;
        }
        if let Some(time) = whole(name.trim(), literal::scan_time) {
            return Some(Self::Exact(time.value));
        }
        let words = name.split_whitespace().map(|word| word.trim_matches([',', '(', ')']).trim_end_matches('.'));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let is_filler = |word: &str| is_among(word, &documents.fillers) || is_among(word, &documents.common_era);
        // After a number, a filler may be a unit: "5 in".
        let from_first = &words[words.iter().take_while(|word| is_filler(word)).count()..];
        let quantity = match from_first {
            [year, era] if is_among(era, &documents.common_era) => &[*year],
            all => all,
        };
        let dated: Vec<&str> = words.iter().copied().filter(|word| !is_filler(word)).collect();
        let has_month = dated.iter().any(|word| month(word, documents).is_some());
        let is_begun =
            |word: &&str| word.trim_start_matches(|mark: char| !mark.is_alphanumeric()).starts_with(char::is_numeric);
        read_date(&dated, documents)
            .or_else(|| read_quantity(quantity, documents, units).filter(|_| !has_month))
            .or_else(|| (has_month || dated.first().is_some_and(is_begun)).then_some(Self::Unclear))
    }
}

/// Whatever its case and its full stops, as in "B.C.".
fn is_among(word: &str, list: &[String]) -> bool {
    list.contains(&word.to_lowercase().replace('.', ""))
}

fn month(word: &str, documents: &Documents) -> Option<i64> {
    (1..).zip(&documents.months).find(|(_, names)| is_among(word, names)).map(|(month, _)| month)
}

fn digits(word: &str) -> Option<i64> {
    word.parse::<u16>().ok().filter(|_| !word.starts_with('+')).map(i64::from)
}

fn one_day(year: i64, month: i64, day: i64) -> Option<Measure> {
    date_of(year, month, day).map(|date| Measure::Exact(Value::Date(calendar::day(date))))
}

fn one_month(year: i64, month: i64) -> Option<Measure> {
    date_of(year, month, 1).map(|first| Measure::Period(calendar::day(first), calendar::day(first.last_of_month())))
}

fn read_date(words: &[&str], documents: &Documents) -> Option<Measure> {
    let (words, sign) = match words.split_last() {
        Some((era, rest)) if is_among(era, &documents.before_era) => (rest, -1),
        _ => (words, 1),
    };
    let month = |word| month(word, documents);
    match *words {
        [year] if sign < 0 => Measure::years(-digits(year)?, 1),
        // "The 1900s" may be ten years or a hundred.
        [century] if century.len() == 5 && century.ends_with("00s") => {
            Measure::years(digits(&century[..4])?, 100)?.days().map(|(first, last)| Measure::Between(first, last))
        }
        [decade] if decade.len() == 5 && decade.ends_with("0s") => Measure::years(digits(&decade[..4])?, 10),
        [only] => read_date_in_digits(only),
        [name, year] => one_month(sign * digits(year).filter(|&year| year > 31 || sign < 0)?, month(name)?),
        [first, second, year] => {
            let (month, day) = month(first).map(|month| (month, second)).or_else(|| Some((month(second)?, first)))?;
            let day = ORDINAL_ENDINGS.iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
            one_day(sign * digits(year)?, month, digits(day)?)
        }
        _ => None,
    }
}

fn read_date_in_digits(word: &str) -> Option<Measure> {
    let parts: Vec<&str> = word.split(['-', '/', '.']).collect();
    let numbers: Vec<i64> = parts.iter().map(|part| digits(part)).collect::<Option<_>>()?;
    match *numbers {
        // "2001-02" may be a season.
        [year, month] if parts[0].len() == 4 && word.contains('-') && month != (year + 1) % 100 => {
            one_month(year, month)
        }
        [year, month, day] if parts[0].len() == 4 => one_day(year, month, day),
        [first, second, year] if parts[2].len() == 4 => {
            match (one_day(year, first, second), one_day(year, second, first)) {
                (Some(one), Some(other)) if one != other => {
                    let (one, other) = (one.days()?.0, other.days()?.0);
                    Some(Measure::Between(one.min(other), one.max(other)))
                }
                (one, other) => one.or(other),
            }
        }
        _ => None,
    }
}

/// A pack's number as it was written. A float prints as the shortest decimal that gives it.
fn exactly(number: f64) -> Option<Ratio> {
    whole(&number.to_string(), |text| scan_number(text, false))?.size().filter(|&size| size > Ratio::ZERO)
}

fn read_quantity(words: &[&str], documents: &Documents, units: &mut Units) -> Option<Measure> {
    let (first, rest) = words.split_first()?;
    let (is_negative, unsigned) = split_sign(first);
    let (currency, number) = unsigned.split_at(unsigned.len() - unsigned.trim_start_matches(CURRENCY_SIGNS).len());
    let (number, suffix) = scan_number(number, true).map(|(literal, length)| (literal, &number[length..]))?;
    if ORDINAL_ENDINGS.contains(&suffix) || suffix.starts_with(|mark: char| mark.is_ascii_punctuation() && mark != '%')
    {
        return None;
    }
    let mut size = if is_negative { -number.ok()?.size()? } else { number.ok()?.size()? };
    let mut after = [suffix].into_iter().filter(|word| !word.is_empty()).chain(rest.iter().copied()).peekable();
    while let Some(&magnitude) = after.peek().and_then(|word| documents.magnitudes.get(&word.to_lowercase())) {
        size = size.checked_mul(&exactly(magnitude)?)?;
        after.next();
    }
    let unit: Vec<&str> = [currency].into_iter().filter(|sign| !sign.is_empty()).chain(after).collect();
    let holds_more = |word: &&str| {
        !split_digits(word.trim_start_matches(|mark: char| !mark.is_alphanumeric())).0.is_empty()
            || is_among(word, &documents.before_era)
    };
    if unit.iter().any(holds_more) {
        return None;
    }
    let amount = match unit.as_slice() {
        [] => Dimension::Number.of(size),
        ["%"] => Dimension::Number.of(size.checked_mul(&Ratio::new(1, 100))?),
        _ => {
            // In "5m" the letter may stand for a magnitude.
            let may_be_a_magnitude =
                suffix.len() == 1 && documents.magnitudes.keys().any(|word| word.starts_with(suffix));
            let spelling = unit.join(" ");
            let known = known_unit(&spelling, documents).filter(|_| !may_be_a_magnitude);
            let key = if may_be_a_magnitude { spelling.clone() } else { format!(" {spelling}") };
            let entry = units.entry(key);
            let index = entry.index().try_into().ok()?;
            entry.or_insert_with(|| known.unwrap_or_else(|| unknown_unit(&spelling)));
            Dimension::Unit(index).of(size)
        }
    };
    amount.value().ok().map(Measure::Exact)
}

fn known_unit(spelling: &str, documents: &Documents) -> Option<Unit> {
    let forms = if spelling.len() <= LONGEST_SYMBOL { vec![spelling.to_owned()] } else { singulars(spelling) };
    documents.measures.iter().find_map(|(kind, units)| {
        let size = exactly(*forms.iter().find_map(|form| units.get(form))?)?;
        Some(Unit { kind: format!("a measure of {kind}"), size, is_currency: false })
    })
}

/// It compares only with itself.
fn unknown_unit(spelling: &str) -> Unit {
    let is_word = spelling.len() > LONGEST_SYMBOL + 1;
    let kind = if is_word { spelling.to_lowercase().trim_end_matches('s').to_owned() } else { spelling.to_owned() };
    Unit { kind, size: Ratio::ONE, is_currency: spelling.chars().all(|sign| CURRENCY_SIGNS.contains(&sign)) }
}
