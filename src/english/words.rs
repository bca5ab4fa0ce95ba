//! The word lists of `words.toml`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::bounds::{AMBIGUOUS, BOUNDS, Bound};
use super::numbers::{self, Number, NumberWord, number_word};
use super::tokens::Phrases;

const FORMAT: u32 = 1;

/// The word lists that a user may replace. Those that may be left out add to what this module knows.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Words {
    format: u32,
    #[serde(default)]
    numbers: FxHashMap<String, i64>,
    #[serde(default)]
    scales: FxHashMap<String, i64>,
    #[serde(default)]
    ordinals: FxHashMap<String, i64>,
    pub implied_numbers: BTreeMap<String, Phrases>,
    pub splitting: Splitting,
    pub names: Names,
    pub rules: Rules,
    pub question: Question,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Splitting {
    pub abbreviations: Vec<String>,
    pub announcements: Vec<String>,
    pub counting: Phrases,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Names {
    pub pronouns: Phrases,
    pub fillers: Phrases,
    pub articles: Phrases,
    pub series: Vec<Vec<String>>,
    pub having: Phrases,
    pub relative: Phrases,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rules {
    pub cues: Phrases,
    pub negations: Phrases,
    pub exclusions: Phrases,
    #[serde(default)]
    pub clause_breaks: Phrases,
    pub conditions: Phrases,
    pub consequences: Phrases,
    pub both_ways: Phrases,
    pub lesser: Phrases,
    pub greater: Phrases,
    pub fewer: Phrases,
    pub more: Phrases,
    pub than: Phrases,
    #[serde(default)]
    pub exactly: Phrases,
    #[serde(default)]
    pub lower_bounds: Phrases,
    #[serde(default)]
    pub upper_bounds: Phrases,
    pub additions: Phrases,
    pub arithmetic: Phrases,
    #[serde(default)]
    pub ends: Phrases,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub openers: Phrases,
    pub suppositions: Phrases,
    pub must: Phrases,
    pub could: Phrases,
    pub cannot: Phrases,
    pub falsity: Phrases,
    pub except: Phrases,
    pub determines: Phrases,
    pub replaces: Phrases,
    pub least: Phrases,
    pub greatest: Phrases,
}

impl Words {
    pub const BUILT_IN_TEXT: &str = include_str!("../../prompts/words.toml");

    pub fn built_in() -> Arc<Self> {
        static WORDS: LazyLock<Arc<Words>> =
            LazyLock::new(|| Arc::new(Words::parse(Words::BUILT_IN_TEXT).expect("the built-in word lists are valid")));
        Arc::clone(&WORDS)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut words: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        if words.format > FORMAT {
            return Err(format!("it has format {}, and this version reads {FORMAT}", words.format));
        }
        for (phrase, bound) in BOUNDS.into_iter().filter(|(phrase, _)| !AMBIGUOUS.contains(phrase)) {
            match bound {
                Bound::Exactly => words.rules.exactly.add(phrase),
                Bound::AtLeast | Bound::MoreThan => words.rules.lower_bounds.add(phrase),
                Bound::AtMost | Bound::LessThan => words.rules.upper_bounds.add(phrase),
            }
        }
        Ok(words)
    }

    /// The cardinal or ordinal that these lower-case words begin with.
    pub fn any_number_at(&self, words: &[String]) -> Option<Number> {
        let lists = [(&self.numbers, false, false), (&self.scales, true, false), (&self.ordinals, false, true)];
        numbers::read(words, |word| {
            let listed = lists.iter().find_map(|&(list, is_scale, is_ordinal)| {
                Some(NumberWord { value: *list.get(word)?, is_scale, is_ordinal })
            });
            listed.or_else(|| number_word(word))
        })
    }

    /// The cardinal that these lower-case words begin with, and how many words it takes.
    pub fn number_at(&self, words: &[String]) -> Option<(i64, usize)> {
        let number = self.any_number_at(words)?;
        (!number.is_ordinal).then_some((number.value, number.length))
    }
}
