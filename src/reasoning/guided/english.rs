//! The word lists of `prompts/guided/english.toml`.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const FORMAT: u32 = 1;
const SHORTEST_STEM: usize = 3;

pub(super) type WordSet = FxHashSet<String>;

/// Everything that guided mode knows about English. The file explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct English {
    pub articles: WordSet,
    pub definites: WordSet,
    pub copulas: WordSet,
    pub having: WordSet,
    pub auxiliaries: WordSet,
    pub negations: WordSet,
    pub fillers: WordSet,
    pub conjunctions: WordSet,
    pub alternatives: WordSet,
    pub relatives: WordSet,
    pub question_words: WordSet,
    pub connectives: WordSet,
    pub prepositions: WordSet,
    pub belonging: WordSet,
    pub towards: WordSet,
    pub passive: WordSet,
    pub naming: WordSet,
    pub distributives: WordSet,
    pub relating: WordSet,
    pub conditionals: WordSet,
    pub comparing: WordSet,
    pub adding: WordSet,
    pub hedges: WordSet,
    pub modifiers: WordSet,
    pub units: WordSet,
    pub zeros: WordSet,
    pub openers: WordSet,
    pub singles: WordSet,
    pub wholes: WordSet,
    pub amounts: IndexMap<String, String>,
    pub bounds: IndexMap<String, (String, i64)>,
    pub pronouns: IndexMap<String, PronounClass>,
    pub answers: FixedAnswers,
    stemming: Stemming,
    pub paraphrases: IndexMap<String, String>,
}

/// The forms of one pronoun.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PronounClass {
    pub subject: WordSet,
    pub object: WordSet,
    pub possessive: WordSet,
    #[serde(default)]
    pub plural: bool,
    pub name: Option<String>,
    #[serde(default, rename = "narrator")]
    pub is_narrator: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FixedAnswers {
    pub unnamed: String,
    pub unsaid: String,
    pub neither: String,
    pub someone: String,
    pub who: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stemming {
    endings: Vec<String>,
}

impl English {
    pub fn is_verb(&self, word: &str) -> bool {
        [&self.copulas, &self.having, &self.auxiliaries].iter().any(|list| list.contains(word))
    }

    /// Whether this word only holds a sentence together.
    pub fn is_function_word(&self, word: &str) -> bool {
        let lists = [
            &self.articles,
            &self.definites,
            &self.negations,
            &self.fillers,
            &self.conjunctions,
            &self.question_words,
            &self.connectives,
            &self.prepositions,
            &self.conditionals,
            &self.zeros,
            &self.adding,
        ];
        self.is_verb(word) || lists.iter().any(|list| list.contains(word))
    }

    /// A phrase without its words' endings, so that "manages" meets "managed".
    pub fn stem(&self, phrase: &str) -> String {
        let stems = phrase.split(' ').map(|word| {
            let stripped = self.stemming.endings.iter().filter_map(|ending| word.strip_suffix(ending.as_str()));
            stripped.into_iter().find(|stem| stem.len() >= SHORTEST_STEM).unwrap_or(word)
        });
        stems.collect::<Vec<_>>().join(" ")
    }

    /// The class of this word, if it is a pronoun for whoever tells the story.
    pub fn narrator(&self, word: &str) -> Option<&PronounClass> {
        Some(&self.pronouns[self.pronoun_class(word)?]).filter(|class| class.is_narrator)
    }

    /// The place in `pronouns` of the class that this word is a form of.
    pub fn pronoun_class(&self, word: &str) -> Option<usize> {
        self.pronouns.values().position(|class| {
            [&class.subject, &class.object, &class.possessive].iter().any(|forms| forms.contains(word))
        })
    }
}

/// Reads one of guided mode's TOML files, whose `format` says which version wrote it.
pub(super) fn parse_versioned<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
    match table.remove("format").and_then(|format| format.as_integer()) {
        Some(format) if format > i64::from(FORMAT) => {
            Err(format!("it has format {format}, and this version reads {FORMAT}"))
        }
        Some(_) => table.try_into().map_err(|error: toml::de::Error| error.to_string().trim_end().replace('\n', " ")),
        None => Err(format!("it needs the line `format = {FORMAT}`")),
    }
}
