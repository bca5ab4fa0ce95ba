//! Finds the graph's names in the text: `Mon` as "Monday", `red_car` as "red cars".
//!
//! A name is a set of parts, and each word of the text spells the parts that it is closest to. Names and words only
//! point at parts, so the cost does not grow with how often either is repeated.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use crate::english::{Words, name_parts, plain, singulars, split_words, stem};

/// A word of the text: the index of its source, and its own index there.
pub(super) type Place = (usize, usize);
pub(super) type Part = usize;

/// How many parts are tried as the short form or the misprint of one word.
const MOST_GUESSES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Same,
    OtherCase,
    Guessed,
}

#[derive(Default)]
pub(super) struct Spellings<'a> {
    names: FxHashMap<&'a str, Vec<Part>>,
    /// For each source, the parts that each word spells.
    words: Vec<Vec<Vec<Part>>>,
    /// For each source, its best spelling of each part that it has.
    fits: Vec<FxHashMap<Part, Fit>>,
    /// For each part that the text has, its best spelling and the first source with it.
    best: FxHashMap<Part, (Fit, usize)>,
    /// How many things have each part.
    bearers: FxHashMap<Part, usize>,
    numerals: FxHashMap<Part, i64>,
}

impl<'a> Spellings<'a> {
    pub fn new(things: &[&'a str], terms: &[&'a str], sources: &[Source<'_>], english: &Words) -> Self {
        let in_text: FxHashSet<String> = sources.iter().flat_map(|source| &source.words).map(|w| plain(w)).collect();
        let (mut spellings, mut parts) = (Self::default(), IndexSet::<&str>::new());
        for &name in things.iter().chain(terms) {
            let whole_or_split = |word| if in_text.contains(&plain(word)) { vec![word] } else { name_parts(word) };
            let pieces: IndexSet<&str> = split_words(name).into_iter().flat_map(whole_or_split).collect();
            let says_something = |piece: &&str| {
                !english.names.fillers.contains(&piece.to_lowercase())
                    || (is_letter(piece) && piece.starts_with(char::is_uppercase))
            };
            let own = pieces.into_iter().filter(says_something).map(|piece| parts.insert_full(piece).0).collect();
            spellings.names.insert(name, own);
        }
        for &part in things.iter().flat_map(|thing| &spellings.names[thing]) {
            *spellings.bearers.entry(part).or_default() += 1;
        }
        let speller = Speller::new(&parts);
        spellings.numerals = (0..parts.len()).filter_map(|part| Some((part, parts[part].parse().ok()?))).collect();
        let by_value: FxHashMap<i64, Part> = spellings.numerals.iter().map(|(&part, &value)| (value, part)).collect();

        let mut spelt: FxHashMap<&str, Vec<(Part, Fit)>> = FxHashMap::default();
        for (index, source) in sources.iter().enumerate() {
            let (mut words, mut fits) = (Vec::new(), FxHashMap::<Part, Fit>::default());
            for (at, &word) in source.written.iter().enumerate() {
                let mut found = spelt.entry(word).or_insert_with(|| speller.spelt_by(word)).clone();
                // An opening "A" may be the article.
                if at == 0 && source.words.len() > 2 && english.names.articles.contains(&source.words[0]) {
                    found.iter_mut().for_each(|(_, fit)| *fit = Fit::Guessed);
                }
                let stated = source.numbers.iter().filter(|stated| stated.words.start == at);
                found.extend(stated.filter_map(|stated| Some((*by_value.get(&stated.value)?, Fit::Same))));
                for &(part, fit) in &found {
                    fits.entry(part).and_modify(|known| *known = fit.min(*known)).or_insert(fit);
                    let best = spellings.best.entry(part).or_insert((fit, index));
                    *best = (fit, index).min(*best);
                }
                words.push(found.into_iter().map(|(part, _)| part).collect());
            }
            spellings.words.push(words);
            spellings.fits.push(fits);
        }
        spellings
    }

    pub fn parts(&self, name: &str) -> &[Part] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn parts_at(&self, (source, at): Place) -> &[Part] {
        self.words[source].get(at).map_or(&[], Vec::as_slice)
    }

    /// The numbers in a name, as in `room2`.
    pub fn numbers(&self, name: &str) -> impl Iterator<Item = i64> {
        self.parts(name).iter().filter_map(|part| self.numerals.get(part).copied())
    }

    /// Whether the text has some word of a name.
    pub fn is_known(&self, name: &str) -> bool {
        self.parts(name).iter().any(|part| self.best.contains_key(part) && !self.numerals.contains_key(part))
    }

    pub fn is_whole(&self, name: &str) -> bool {
        self.parts(name).iter().all(|part| self.best.contains_key(part))
    }

    pub fn has_word(&self, part: Part, source: usize) -> bool {
        self.fits[source].contains_key(&part) && !self.numerals.contains_key(&part)
    }

    pub fn is_at(&self, name: &str, place: Place) -> bool {
        let tells = |part: &&Part| self.is_telling(**part) || !self.parts(name).iter().any(|&own| self.is_telling(own));
        self.parts_at(place).iter().filter(tells).any(|part| self.parts(name).contains(part))
    }

    pub fn shares_a_word(&self, name: &str, source: usize) -> bool {
        self.parts(name).iter().any(|part| self.fits[source].contains_key(part))
    }

    /// Whether a source may mean this name. Half of it is not enough in an option, or if only the `question` has the rest.
    pub fn may_be_in(&self, name: &str, source: usize, question: Range<usize>) -> bool {
        let known = self.parts(name).iter().copied().filter(|part| self.best.contains_key(part));
        let (found, missing): (Vec<Part>, Vec<Part>) = known.partition(|part| self.fits[source].contains_key(part));
        let is_late = |part: &Part| self.fits[..question.start].iter().all(|fits| !fits.contains_key(part));
        let is_borrowed = found.len() <= missing.len()
            && (source >= question.end || source < question.start && missing.iter().any(is_late));
        let is_told = found.iter().any(|&part| self.is_telling(part)) || found.len() > missing.len() + 1;
        !found.is_empty() && (missing.is_empty() || (is_told && !is_borrowed))
    }

    /// Whether a source has most of a name, spelt as well as anywhere in the text.
    pub fn is_surely_in(&self, name: &str, source: usize) -> bool {
        let parts = self.parts(name);
        let is_found = |part: &&Part| self.fits[source].get(*part).is_some_and(|&fit| fit == self.best[*part].0);
        let found = || parts.iter().filter(is_found);
        found().any(|part| !self.numerals.contains_key(part))
            && (found().count() == parts.len()
                || (found().count() * 3 >= parts.len() * 2 && found().any(|&part| self.is_telling(part))))
    }

    /// Whether the text has this part, and it tells one thing from all the others.
    fn is_telling(&self, part: Part) -> bool {
        self.best.contains_key(&part) && self.bearers.get(&part).is_none_or(|&bearers| bearers == 1)
    }
}

struct Speller<'p> {
    parts: &'p IndexSet<&'p str>,
    by_spelling: BTreeMap<String, Vec<Part>>,
    by_stem: FxHashMap<String, Vec<Part>>,
}

impl<'p> Speller<'p> {
    fn new(parts: &'p IndexSet<&'p str>) -> Self {
        let mut speller = Self { parts, by_spelling: BTreeMap::new(), by_stem: FxHashMap::default() };
        for (part, text) in parts.iter().enumerate() {
            speller.by_stem.entry(stem(&plain(text))).or_default().push(part);
            speller.by_spelling.entry(plain(text)).or_default().push(part);
        }
        speller
    }

    /// The parts closest to a word, so that "Jane" is not also `Jan`.
    fn spelt_by(&self, word: &str) -> Vec<(Part, Fit)> {
        let (lower, is_capital) = (plain(word), word.starts_with(char::is_uppercase));
        let forms = || singulars(&lower).into_iter().find_map(|form| self.by_spelling.get(&form));
        let same = self.by_spelling.get(&lower).or_else(|| forms().filter(|_| lower.len() > 3));
        if let Some(parts) = same.or_else(|| self.by_stem.get(&stem(&lower))) {
            let fit = |&part: &Part| match self.parts[part].starts_with(char::is_uppercase) && !is_capital {
                true => (!is_letter(word)).then_some((part, Fit::OtherCase)),
                false => Some((part, Fit::Same)),
            };
            return parts.iter().filter_map(fit).take(MOST_GUESSES).collect();
        }
        let start: String = lower.chars().take(2).collect();
        let near = self.by_spelling.range(start.clone()..).take_while(|(part, _)| part.starts_with(&start));
        let is_alike = |part: &str| match part.len().min(lower.len()) {
            0..=2 => false,
            shorter => {
                lower.starts_with(part)
                    || (shorter > 3 && part.starts_with(&lower) && part.len() - shorter <= 4)
                    || ((5..30).contains(&shorter) && part.len() < 32 && strsim::osa_distance(part, &lower) == 1)
            }
        };
        let guesses = near.take(MOST_GUESSES).filter(|(part, _)| is_alike(part));
        guesses.flat_map(|(_, parts)| parts).map(|&part| (part, Fit::Guessed)).take(MOST_GUESSES).collect()
    }
}

fn is_letter(word: &str) -> bool {
    word.chars().count() == 1
}
