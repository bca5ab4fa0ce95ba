//! English text as words and numbers.

use std::ops::Range;

use serde::Deserialize;

use super::Words;

/// The words and numerals of a text. `1,200` and `2.5` stay whole; hyphens and apostrophes divide.
pub(crate) fn split_words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = None;
    for (at, letter) in text.char_indices() {
        let within_numeral = || {
            let digits_after = text[at + 1..].bytes().take(4).take_while(u8::is_ascii_digit).count();
            text[..at].ends_with(|c: char| c.is_ascii_digit())
                && if letter == ',' { digits_after == 3 } else { digits_after > 0 }
        };
        if letter.is_alphanumeric() || (matches!(letter, ',' | '.') && within_numeral()) {
            start.get_or_insert(at);
        } else if let Some(start) = start.take() {
            words.push(&text[start..at]);
        }
    }
    words.extend(start.map(|start| &text[start..]));
    words
}

/// The words of a text in lower case.
pub(crate) fn lower_words(text: &str) -> Vec<String> {
    split_words(text).into_iter().map(str::to_lowercase).collect()
}

/// A word without its plural ending, for comparing only: "city" and "cities" have the same stem.
pub(crate) fn stem(word: &str) -> String {
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 2 && !rest.ends_with('s')).unwrap_or(word);
    let bare = singular.strip_suffix('e').filter(|rest| rest.len() > 2).unwrap_or(singular);
    bare.strip_suffix('y').filter(|rest| rest.len() > 2).map_or_else(|| bare.to_owned(), |rest| format!("{rest}i"))
}

/// Words and phrases to look for among lower-case words.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) struct Phrases(Vec<Vec<String>>);

impl From<Vec<String>> for Phrases {
    fn from(phrases: Vec<String>) -> Self {
        Self(phrases.iter().map(|phrase| lower_words(phrase)).filter(|words| !words.is_empty()).collect())
    }
}

impl Phrases {
    pub fn contains(&self, word: &str) -> bool {
        self.0.iter().any(|phrase| phrase == &[word])
    }

    pub fn occur_in(&self, words: &[String]) -> bool {
        self.find_in(words).next().is_some()
    }

    /// Where they stand, from left to right, taking the longest at each place.
    pub fn find_in(&self, words: &[String]) -> impl Iterator<Item = Range<usize>> {
        (0..words.len()).filter_map(move |start| {
            let lengths = self.0.iter().filter(|phrase| words[start..].starts_with(phrase)).map(Vec::len);
            lengths.max().map(|length| start..start + length)
        })
    }
}

impl Words {
    /// The whole number that these lower-case words begin with, and how many words it takes.
    pub fn number_at(&self, words: &[String]) -> Option<(i64, usize)> {
        let first = words.first()?;
        let numeral = first.replace(',', "").parse::<i64>().ok();
        let mut group = numeral.or_else(|| self.numbers.get(first).or(self.scales.get(first)).copied())?;
        let mut total = 0_i64;
        let mut taken = 1;
        // What may still be added: units after "twenty", anything smaller after "hundred".
        let mut room = match (numeral, group) {
            (None, 20..100) => 10,
            (None, 100..) => group,
            _ => 0,
        };
        while let Some(word) = words.get(taken) {
            if let Some(&scale) = self.scales.get(word) {
                group = group.checked_mul(scale)?;
                if scale >= 1000 {
                    total = total.checked_add(std::mem::take(&mut group))?;
                }
                room = scale;
            } else if let Some(&small) = self.numbers.get(word).filter(|&&small| 0 < small && small < room) {
                group = group.checked_add(small)?;
                room = if small >= 20 { 10 } else { 0 };
            } else {
                break;
            }
            taken += 1;
        }
        Some((total.checked_add(group)?, taken))
    }

    /// The whole numbers of a text, in digits or in words, in order.
    pub fn numbers_in(&self, text: &str) -> Vec<i64> {
        let words = lower_words(text);
        let mut numbers = Vec::new();
        let mut at = 0;
        while at < words.len() {
            let found = self.number_at(&words[at..]);
            numbers.extend(found.map(|(number, _)| number));
            at += found.map_or(1, |(_, taken)| taken);
        }
        numbers
    }
}
