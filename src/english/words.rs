//! The word lists of `words.toml`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::tokens::Phrases;

const FORMAT: u32 = 1;

/// Everything that the loop knows about English.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Words {
    format: u32,
    pub numbers: FxHashMap<String, i64>,
    pub scales: FxHashMap<String, i64>,
    pub ordinals: FxHashMap<String, i64>,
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
    pub clause_breaks: Phrases,
    pub conditions: Phrases,
    pub consequences: Phrases,
    pub both_ways: Phrases,
    pub lesser: Phrases,
    pub greater: Phrases,
    pub fewer: Phrases,
    pub more: Phrases,
    pub than: Phrases,
    pub exactly: Phrases,
    pub lower_bounds: Phrases,
    pub upper_bounds: Phrases,
    pub additions: Phrases,
    pub arithmetic: Phrases,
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
        let words: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        if words.format > FORMAT {
            return Err(format!("it has format {}, and this version reads {FORMAT}", words.format));
        }
        Ok(words)
    }
}
