//! Finds the graph's names in the text: `Mon` as "Monday", `red_car` as "red cars".

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use crate::english::{Words, split_words, stem};

/// A word of the text: the index of its source, and its own index there.
pub(super) type Place = (usize, usize);

/// Where each part of one name stands in the text.
#[derive(Debug, Default)]
pub(super) struct Spelling {
    /// For each part that the text has, its places.
    pub parts: Vec<FxHashSet<Place>>,
    /// The parts that the text lacks.
    pub absent: Vec<String>,
    /// Its digits, as in `room2`.
    pub numbers: Vec<i64>,
    /// The sources that have some part, in order.
    pub sources: Vec<usize>,
}

impl Spelling {
    pub fn is_at(&self, place: Place) -> bool {
        self.parts.iter().any(|places| places.contains(&place))
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.parts.iter().flatten().copied()
    }
}

pub(super) struct Speller<'a> {
    sources: &'a [Source<'a>],
    english: &'a Words,
    by_stem: FxHashMap<&'a str, Vec<Place>>,
}

impl<'a> Speller<'a> {
    pub fn new(sources: &'a [Source<'a>], english: &'a Words) -> Self {
        let mut by_stem: FxHashMap<&str, Vec<Place>> = FxHashMap::default();
        for (index, source) in sources.iter().enumerate() {
            source.stems.iter().enumerate().for_each(|(at, stem)| by_stem.entry(stem).or_default().push((index, at)));
        }
        Self { sources, english, by_stem }
    }

    pub fn spell(&self, name: &str) -> Spelling {
        let spelling = self.find_parts(name);
        let sources: BTreeSet<usize> = spelling.places().map(|(source, _)| source).collect();
        Spelling { sources: sources.into_iter().collect(), ..spelling }
    }

    fn find_parts(&self, name: &str) -> Spelling {
        let whole = self.places_of(name, false);
        if !whole.is_empty() {
            return Spelling { parts: vec![whole], ..Spelling::default() };
        }
        let mut spelling = Spelling::default();
        let parts = name_parts(name);
        for part in &parts {
            if let Ok(number) = part.replace(',', "").parse() {
                spelling.numbers.push(number);
            } else if parts.len() == 1 || !self.english.names.fillers.contains(&part.to_lowercase()) {
                match self.places_of(part, true) {
                    places if places.is_empty() => spelling.absent.push((*part).to_owned()),
                    places => spelling.parts.push(places),
                }
            }
        }
        spelling
    }

    /// The closest spelling that the text has is the only one that counts, so `Sam` is not found in "same".
    fn places_of(&self, part: &str, may_be_short: bool) -> FxHashSet<Place> {
        let (lower, length) = (part.to_lowercase(), part.chars().count());
        let mut places = self.by_stem.get(stem(&lower).as_str()).cloned().unwrap_or_default();
        let written = |&(source, at): &Place| self.sources[source].written[at];
        if length == 1 {
            // A letter is a name only as a capital, and a leading "A" is more likely the article.
            let is_article = |&(source, at): &Place| at == 0 && lower == "a" && self.sources[source].words.len() > 2;
            return places
                .into_iter()
                .filter(|place| written(place) == part.to_uppercase() && !is_article(place))
                .collect();
        }
        if may_be_short && length >= 3 && places.is_empty() {
            let beginning = stem(&lower);
            let is_alike = |word: &str| {
                word.starts_with(&beginning)
                    || (word.len() >= 4 && lower.starts_with(word) && lower.len() - word.len() <= 4)
            };
            places = self
                .by_stem
                .iter()
                .filter(|(word, _)| is_alike(word))
                .flat_map(|(_, places)| places)
                .copied()
                .collect();
        }
        let is_capital = |place: &Place| written(place).starts_with(char::is_uppercase);
        if part.starts_with(char::is_uppercase) && places.iter().any(is_capital) {
            places.retain(is_capital);
        }
        if places.iter().any(|place| written(place) == part) && part.starts_with(char::is_uppercase) {
            // "Jan" and "Jane" have one stem, but are two people.
            places.retain(|place| written(place).trim_end_matches('s') == part.trim_end_matches('s'));
        }
        places.into_iter().collect()
    }
}

/// The words of a name, which also divides at a change of case or at a digit.
pub(super) fn name_parts(name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in split_words(name) {
        let mut start = 0;
        for ((_, before), (at, letter)) in word.char_indices().zip(word.char_indices().skip(1)) {
            let is_seam =
                (before.is_lowercase() && letter.is_uppercase()) || before.is_alphabetic() != letter.is_alphabetic();
            if is_seam {
                parts.push(&word[std::mem::replace(&mut start, at)..at]);
            }
        }
        parts.push(&word[start..]);
    }
    parts
}
