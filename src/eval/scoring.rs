//! Compares an answer with a key.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Item, Key, Outcome, Record, Scoring};
use crate::english::Words;
use crate::problem::option_label;
use crate::reasoning::{AnswerStatus, Solution, number_in};

/// Takes the vote among a record's samples, and fills in its answer and scores.
pub(crate) fn score(record: &mut Record, words: &Words) {
    vote(record, words);
    let item = &record.item;
    let answer = record.solution.as_ref().and_then(|solution| read(solution, item, words));
    let is_right = |key: &Key| answer.as_ref().is_some_and(|answer| matches(answer, key, words));
    record.outcome = match (record.status(), &answer) {
        (None, _) => Outcome::Failed,
        (_, Some(_)) if is_right(&item.key) => Outcome::Correct,
        (_, Some(_)) => Outcome::Wrong,
        (Some(AnswerStatus::Abstained), None) => Outcome::Abstained,
        (Some(AnswerStatus::CutOff), None) => Outcome::CutOff,
        (_, None) => Outcome::Unreadable,
    };
    record.corrected = match &item.erratum {
        None => Some(record.outcome == Outcome::Correct),
        Some(erratum) => erratum.answer.as_ref().map(|corrected| is_right(&Key::new(item.key.scoring, corrected))),
    };
    record.f1 = (item.key.scoring == Scoring::Text).then(|| match (&answer, record.outcome) {
        (_, Outcome::Correct) => 1.0,
        (Some(answer), _) => accepted(&item.key).map(|key| token_f1(answer, key)).fold(0.0, f64::max),
        (None, _) => 0.0,
    });
    record.answer = answer;
}

pub(crate) fn is_right(solution: &Solution, item: &Item, words: &Words) -> bool {
    read(solution, item, words).is_some_and(|answer| matches(&answer, &item.key, words))
}

/// Makes the solution the earliest sample with the commonest answer. A sample without an answer has no vote.
fn vote(record: &mut Record, words: &Words) {
    if record.other_samples.is_empty() {
        return;
    }
    let mut samples: Vec<Solution> = record.solution.take().into_iter().chain(record.other_samples.drain(..)).collect();
    samples.sort_by_key(|sample| sample.calls.first().map(|call| call.request.sample));
    let scoring = record.item.key.scoring;
    let ballot = |sample| read(sample, &record.item, words).map(|answer| comparable(&answer, scoring));
    let ballots: Vec<Option<String>> = samples.iter().map(ballot).collect();
    let support = |index: &usize| ballots.iter().filter(|other| other.is_some() && **other == ballots[*index]).count();
    let winner = (0..samples.len()).rev().max_by_key(support).unwrap_or(0);
    record.solution = Some(samples.remove(winner));
    record.other_samples = samples;
}

/// The solution's answer in the form that the key has. None if it gives no single one of that kind.
fn read(solution: &Solution, item: &Item, words: &Words) -> Option<String> {
    let answer = solution.answer.as_deref()?.trim();
    match item.key.scoring {
        Scoring::Option => read_option(answer, &item.problem.options),
        Scoring::Number => parse_number(answer)
            .or_else(|| parse_number(&number_in(answer, &item.problem, words)?))
            .map(|number| number.to_string()),
        Scoring::Relation => RELATIONS.read(answer),
        // A graph may spell a name of several words with underscores.
        Scoring::Text if solution.status != AnswerStatus::Unverified => Some(answer.replace('_', " ")),
        Scoring::Text => Some(answer.to_owned()),
    }
}

pub(super) fn accepted(key: &Key) -> impl Iterator<Item = &String> {
    std::iter::once(&key.answer).chain(&key.aliases)
}

fn matches(answer: &str, key: &Key, words: &Words) -> bool {
    // The answer to "how many" arrives in digits, whichever way the model wrote it.
    let spells_it = |accepted: &str| {
        let spelled = crate::english::lower_words(accepted);
        let number = words.number_at(&spelled).filter(|&(_, length)| length == spelled.len());
        key.scoring == Scoring::Text && number.is_some_and(|(number, _)| number.to_string() == answer)
    };
    // A graph's names have no hyphens, so "upper-left" is proved as `upper_left`. A list may be set tight.
    let is_same = |accepted: &str| {
        let spaced = |text: &str| comparable(&text.replace(['-', ','], " "), Scoring::Text);
        comparable(accepted, key.scoring) == comparable(answer, key.scoring)
            || key.scoring == Scoring::Text && spaced(accepted) == spaced(answer)
    };
    accepted(key).any(|accepted| is_same(accepted) || spells_it(accepted))
}

fn comparable(answer: &str, scoring: Scoring) -> String {
    match scoring {
        Scoring::Option => Some(answer.to_uppercase()),
        Scoring::Number => parse_number(answer).map(|number| number.to_string()),
        Scoring::Relation => RELATIONS.read(answer),
        Scoring::Text => {
            // The letter of "(A)" is no article.
            let bare = answer.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
            [tokens(answer).join(" "), bare].into_iter().find(|text| !text.is_empty())
        }
    }
    .unwrap_or_else(|| answer.to_lowercase())
}

fn read_option(answer: &str, options: &[String]) -> Option<String> {
    let by_label = (0..options.len()).map(option_label).find(|label| label.eq_ignore_ascii_case(answer));
    let text = comparable(&answer.replace('_', " "), Scoring::Text);
    by_label.or_else(|| options.iter().position(|option| comparable(option, Scoring::Text) == text).map(option_label))
}

/// A number in plain digits.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    // Adding zero turns -0 into 0.
    text.trim().replace('−', "-").parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

/// The normalisation of SQuAD and HotpotQA: lower case, no ASCII punctuation, no articles.
pub(super) fn tokens(text: &str) -> Vec<String> {
    static ARTICLE: LazyLock<regex::Regex> = LazyLock::new(|| crate::text::pattern(r"\b(?:a|an|the)\b"));
    let plain = text.to_lowercase().replace(|letter: char| letter.is_ascii_punctuation(), "");
    ARTICLE.replace_all(&plain, " ").split_whitespace().map(str::to_owned).collect()
}

/// Yes and no get no partial credit.
pub(super) fn token_f1(answer: &str, key: &str) -> f64 {
    let (answer, key) = (tokens(answer), tokens(key));
    let is_closed = |tokens: &[String]| matches!(tokens, [only] if matches!(only.as_str(), "yes" | "no" | "noanswer"));
    if answer != key && (is_closed(&answer) || is_closed(&key)) { 0.0 } else { overlap(&answer, key) }
}

pub(super) fn overlap(answer: &[String], mut key: Vec<String>) -> f64 {
    let lengths = answer.len() + key.len();
    let mut take = |token: &String| key.iter().position(|other| other == token).map(|at| key.swap_remove(at)).is_some();
    let shared = answer.iter().filter(|token| take(token)).count();
    if shared == 0 { 0.0 } else { 2.0 * shared as f64 / lengths as f64 }
}

static RELATIONS: LazyLock<Relations> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/relations.toml")).expect("the built-in relations are valid")
});

#[derive(Deserialize)]
struct Relations {
    names: Vec<String>,
    prefixes: Vec<String>,
    suffixes: Vec<String>,
    synonyms: HashMap<String, String>,
}

impl Relations {
    /// The one relation that a phrase names, or the whole phrase if it names none that is listed.
    fn read(&self, phrase: &str) -> Option<String> {
        let phrase = phrase.to_lowercase();
        let words = phrase.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<&str> = words.map(|word| self.synonyms.get(word).map_or(word, String::as_str)).collect();
        let is_in = |list: &[String], word: &str| list.iter().any(|listed| listed == word);
        let full_name = |at: usize| {
            let before = words[..at].iter().rev().take_while(|word| is_in(&self.prefixes, word)).count();
            let suffixes = self.suffixes.iter().map(|suffix| suffix.split(' ').collect::<Vec<_>>());
            let after = suffixes.filter(|suffix| words[at + 1..].starts_with(suffix)).map(|suffix| suffix.len()).max();
            let name = &words[at - before..=at + after.unwrap_or(0)];
            if is_in(&self.names, &name.concat()) { name.concat() } else { name.join("-") }
        };
        let mut named: Vec<String> =
            (0..words.len()).filter(|&at| is_in(&self.names, words[at])).map(full_name).collect();
        named.dedup();
        match named.len() {
            0 => Some(words.join("-")).filter(|phrase| !phrase.is_empty()),
            1 => named.pop(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relation_is_read_whole() {
        for (phrase, expected) in [
            ("Ivo is Una's Grandson.", Some("grandson")),
            ("mother_in_law", Some("mother-in-law")),
            ("her grand-daughter", Some("granddaughter")),
            ("great grandfather", Some("great-grandfather")),
            ("dad", Some("father")),
            ("line manager", Some("line-manager")),
            ("uncle or father", None),
        ] {
            assert_eq!(RELATIONS.read(phrase).as_deref(), expected, "{phrase}");
        }
    }

    #[test]
    fn f1_counts_shared_tokens_once() {
        assert_eq!(token_f1("The red, red barn", "a red barn door"), 2.0 / 3.0);
        assert_eq!(token_f1("no way", "no"), 0.0);
        assert_eq!(token_f1("the", "a"), 0.0);
    }
}
