//! The word lists of `words.toml`.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

const FORMAT: u32 = 1;

/// Everything that the loop knows about English.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Words {
    format: u32,
    pub numbers: FxHashMap<String, i64>,
    pub scales: FxHashMap<String, i64>,
    pub splitting: Splitting,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Splitting {
    pub abbreviations: Vec<String>,
    pub announcements: Vec<String>,
    pub counting: Vec<String>,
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
