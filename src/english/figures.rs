//! The numbers of a sentence, with the other ways in which each may be written.

use std::ops::Range;

use super::Words;

/// A number that the text states.
#[derive(Clone, Debug)]
pub(crate) struct Stated {
    pub value: i64,
    pub words: Range<usize>,
    pub is_ordinal: bool,
    pub in_digits: bool,
    /// As in "two other": the whole may be larger.
    pub is_additional: bool,
    pub is_heading: bool,
    /// The same on another scale: a time as an hour of 24, in minutes or in four digits; a decimal in hundredths.
    forms: Vec<i64>,
}

impl Stated {
    pub fn may_be(&self, number: i64) -> bool {
        self.value == number || self.forms.contains(&number)
    }
}

/// `after_pause` says whether a comma, a colon or the like stands before each word.
pub(crate) fn stated_numbers(words: &[String], after_pause: &[bool], english: &Words) -> Vec<Stated> {
    let mut numbers = Vec::new();
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let in_digits = word.contains(|letter: char| letter.is_ascii_digit());
        let end = (at + 1..words.len().min(at + 12)).find(|&next| after_pause[next]).unwrap_or(words.len());
        let number = english.any_number_at(&words[at..end]).map(|found| (found.value, found.length, found.is_ordinal));
        // "9am", "B2" and "2.5" count as their first digits.
        let digits =
            || word.split(|letter: char| !letter.is_ascii_digit() && letter != ',').find(|run| !run.is_empty());
        let Some((value, mut taken, is_ordinal)) =
            number.or_else(|| Some((digits()?.replace(',', "").parse().ok()?, 1, false)))
        else {
            at += 1;
            continue;
        };
        let mut forms = Vec::new();
        if let Ok(decimal) = word.replace(',', "").parse::<f64>()
            && word.contains('.')
        {
            forms.extend([10.0, 100.0, 60.0].map(|scale| (decimal * scale).round() as i64));
            forms.extend(word.rsplit('.').next().and_then(|digits| digits.trim_end_matches('0').parse::<i64>().ok()));
        }
        let next = words.get(at + 1).filter(|_| after_pause[at + 1] && in_digits && value <= 24);
        let minutes = next
            .and_then(|next| next.trim_end_matches(['a', 'p', 'm']).parse::<i64>().ok().filter(|_| next.len() >= 2));
        let minutes = minutes.filter(|minutes| *minutes < 60 && minutes % 5 == 0);
        let suffix = words[at..words.len().min(at + 3 + usize::from(minutes.is_some()))].concat();
        let suffix = suffix.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if in_digits && value <= 24 && (minutes.is_some() || suffix.starts_with("pm") || suffix.starts_with("am")) {
            let (hour, past) =
                (if suffix.starts_with("am") { value % 12 } else { value % 12 + 12 }, minutes.unwrap_or(0));
            forms.extend([value, hour].into_iter().flat_map(|hour| [hour, hour * 60 + past, hour * 100 + past]));
            forms.extend(minutes);
            taken += usize::from(minutes == Some(0));
        }
        let mut neighbours = at.checked_sub(1).into_iter().chain([at + taken]).filter_map(|place| words.get(place));
        let is_additional = neighbours.any(|word| english.rules.additions.contains(word));
        let words = at..at + taken;
        numbers.push(Stated { value, words, is_ordinal, in_digits, is_additional, is_heading: false, forms });
        at += taken;
    }
    numbers
}
