//! A sentence or an option, as words that lines can be compared with.

use std::ops::Range;

use crate::english::{Words, clause_break, stem, tokens};

/// A number that the text states.
#[derive(Clone, Debug)]
pub(super) struct Stated {
    pub value: i64,
    pub words: Range<usize>,
    pub is_ordinal: bool,
    pub in_digits: bool,
    /// As in "two other": the whole may be larger.
    pub is_additional: bool,
}

#[derive(Debug)]
pub(super) struct Source<'a> {
    /// `s3`, or `option B`.
    pub label: String,
    pub text: &'a str,
    /// The words as written, then in lower case, then as stems.
    pub written: Vec<&'a str>,
    pub words: Vec<String>,
    pub stems: Vec<String>,
    /// Whether a comma, a dash or the like stands before each word.
    pub after_pause: Vec<bool>,
    pub numbers: Vec<Stated>,
    pub has_pronoun: bool,
}

impl<'a> Source<'a> {
    pub fn new(label: String, text: &'a str, english: &Words) -> Self {
        let (mut written, mut after_pause, mut paused) = (Vec::new(), Vec::new(), false);
        for token in tokens(text) {
            let is_hyphen =
                token.text == "-" && !(text[..token.start].ends_with(' ') && text[token.start..].starts_with("- "));
            paused |= !is_hyphen && token.words().next().is_none() && clause_break(token.text).is_some();
            for word in token.words() {
                written.push(word);
                after_pause.push(std::mem::take(&mut paused));
            }
        }
        let words: Vec<String> = written.iter().map(|word| word.to_lowercase()).collect();
        let stems = words.iter().map(|word| stem(word)).collect();
        let numbers = stated_numbers(&words, &after_pause, english);
        let has_pronoun = english.names.pronouns.occur_in(&words);
        Self { label, text, written, words, stems, after_pause, numbers, has_pronoun }
    }

    pub fn is_capitalised(&self, at: usize) -> bool {
        self.written[at].starts_with(char::is_uppercase)
    }

    pub fn states(&self, number: i64) -> bool {
        self.numbers.iter().any(|stated| stated.value == number)
    }

    /// The words at these places, as they are written.
    pub fn quote(&self, places: Range<usize>) -> String {
        self.written[places].join(" ").replace(" s ", "'s ")
    }

    /// Where the clause that holds this word starts.
    pub fn clause_start(&self, at: usize, english: &Words) -> usize {
        (0..=at).rfind(|&place| self.starts_clause(place, english)).unwrap_or(0)
    }

    pub fn starts_clause(&self, at: usize, english: &Words) -> bool {
        let word = &self.words[at];
        self.after_pause[at] || clause_break(word).is_some() || english.rules.clause_breaks.contains(word)
    }

    /// Whether these words hold a negation, other than in a bound such as "no more than".
    pub fn negates(&self, places: Range<usize>, english: &Words) -> bool {
        let words = &self.words[places];
        let bounds = || english.rules.lower_bounds.find_in(words).chain(english.rules.upper_bounds.find_in(words));
        let is_a_name = |at: usize| words[at].len() == 1 && (at == 0 || !words[at - 1].ends_with('n'));
        let mut negations = english.rules.negations.find_in(words);
        negations.any(|found| !is_a_name(found.start) && bounds().all(|bound| bound.start != found.start))
    }
}

fn stated_numbers(words: &[String], after_pause: &[bool], english: &Words) -> Vec<Stated> {
    let mut numbers = Vec::new();
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let in_digits = word.starts_with(|letter: char| letter.is_ascii_digit());
        let end = (at + 1..words.len().min(at + 12)).find(|&next| after_pause[next]).unwrap_or(words.len());
        let number = english.any_number_at(&words[at..end]).map(|found| (found.value, found.length, found.is_ordinal));
        // "9am" counts as its digits.
        let found = number.or_else(|| Some((word.trim_end_matches(char::is_alphabetic).parse().ok()?, 1, true)));
        // The minutes of "9:00" say nothing.
        if let Some((value, taken, is_ordinal)) = found.filter(|_| word != "00") {
            let neighbours = at.checked_sub(1).into_iter().chain([at + taken]).filter_map(|place| words.get(place));
            let is_additional = neighbours.into_iter().any(|word| english.rules.additions.contains(word));
            numbers.push(Stated { value, words: at..at + taken, is_ordinal, in_digits, is_additional });
        }
        at += found.map_or(1, |(_, taken, _)| taken);
    }
    numbers
}
