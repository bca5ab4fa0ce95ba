//! A sentence or an option, as words that lines can be compared with.

use std::ops::Range;

use crate::english::{Phrases, Stated, Words, clause_break, name_parts, stated_numbers, stem, tokens};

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
    pub is_negated: bool,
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
        let mut numbers = stated_numbers(&words, &after_pause, english);
        // In "Clue 3: …" the number only names the sentence.
        let heading = text.split_once([':', ')']).filter(|(_, rest)| rest.starts_with(' ') && !rest.contains(':'));
        if heading
            .is_some_and(|(heading, _)| heading.split_whitespace().count() <= 2 && heading.ends_with(char::is_numeric))
        {
            numbers.iter_mut().take(1).for_each(|stated| (stated.in_digits, stated.is_heading) = (false, true));
        }
        // So does a "(2)" that opens a clause.
        for stated in numbers.iter_mut().filter(|stated| after_pause[stated.words.start]) {
            let marker = format!("({})", written[stated.words.start]);
            if text.match_indices(&marker).any(|(at, _)| text[..at].trim_end().ends_with([';', ':', '.', ','])) {
                (stated.in_digits, stated.is_heading) = (false, true);
            }
        }
        let has_pronoun = english.names.pronouns.occur_in(&words);
        let source = Self { label, text, written, words, stems, after_pause, numbers, has_pronoun, is_negated: false };
        Self { is_negated: source.negates(0..source.words.len(), english), ..source }
    }

    pub fn opens_with(&self, phrases: &Phrases) -> bool {
        phrases.find_in(&self.words).next().is_some_and(|found| found.start == 0)
    }

    pub fn is_word(&self, at: usize, word: &str) -> bool {
        self.words.get(at).is_some_and(|found| found == word)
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

    /// Whether it has a number in any form: in a word such as "1990s", or as a month.
    pub fn has_number(&self, number: i64, english: &Words) -> bool {
        let place = |word: &String| english.names.series.iter().find_map(|all| all.iter().position(|one| one == word));
        let is_in = |word: &String| name_parts(word).iter().any(|part| part.parse() == Ok(number));
        self.states(number)
            || self.words.iter().any(|word| is_in(word) || place(word).is_some_and(|at| at as i64 + 1 == number))
    }

    /// Whether it has a superlative, or another word for an end of a row.
    pub fn names_an_end(&self, english: &Words) -> bool {
        let is_superlative = |at: usize| {
            let word = &self.words[at];
            (word.len() > 4 && word.ends_with("est") || word.ends_with("most") || word == "least")
                && (at == 0 || self.words[at - 1] != "at")
        };
        (0..self.words.len()).any(is_superlative) || english.rules.ends.occur_in(&self.words)
    }

    /// Whether it gives a place by description: "the last", "in the middle", "third", "after Monday".
    pub fn gives_a_place(&self, english: &Words) -> bool {
        let in_series =
            english.names.series.iter().filter(|all| all.len() > 2).flatten().any(|one| self.words.contains(one));
        let has_ordinal = self.numbers.iter().any(|stated| stated.is_ordinal);
        in_series || has_ordinal || self.names_an_end(english) || english.rules.arithmetic.occur_in(&self.words)
    }

    /// Where the "If …" that opens a question ends.
    pub fn supposition_end(&self) -> usize {
        let then = self.words.iter().position(|word| word == "then");
        then.or(self.after_pause.iter().rposition(|&pause| pause)).unwrap_or(self.words.len())
    }

    /// The negations among these words, other than in a bound such as "no more than" or a name such as "No. 9".
    pub fn negations(&self, places: Range<usize>, english: &Words) -> impl Iterator<Item = usize> {
        let (start, words) = (places.start, &self.words[places]);
        let bounds = || english.rules.lower_bounds.find_in(words).chain(english.rules.upper_bounds.find_in(words));
        let is_a_name = move |at: usize| match words[at].len() {
            1 => at == 0 || !words[at - 1].ends_with('n'),
            _ => start + at > 0 && !self.after_pause[start + at] && self.written[start + at] == "No",
        };
        let found = english.rules.negations.find_in(words).map(|found| found.start);
        found.filter(move |&at| !is_a_name(at) && bounds().all(|bound| bound.start != at)).map(move |at| start + at)
    }

    pub fn negates(&self, places: Range<usize>, english: &Words) -> bool {
        self.negations(places, english).next().is_some()
    }
}
