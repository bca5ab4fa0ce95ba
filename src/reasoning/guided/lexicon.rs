//! The word lists of `prompts/guided/english.toml`.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::english::{Break, clause_break};

const FORMAT: i64 = 1;
/// In a paraphrase, this stands for a number of one word.
pub(super) const ANY_NUMBER: &str = "#";
/// Keys that an earlier `english.toml` has, and that nothing reads.
const RETIRED: [&str; 3] = ["wholes", "amounts", "stemming"];

pub(super) type WordSet = FxHashSet<String>;

/// The classes of words by which guided mode finds who is said to be what. The file explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lexicon {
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
    connectives: WordSet,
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
    /// An earlier file's wordings of bounds, each with what it adds to its number. They become paraphrases.
    #[serde(default)]
    bounds: IndexMap<String, (String, i64)>,
    pub pronouns: IndexMap<String, PronounClass>,
    pub answers: FixedAnswers,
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
    /// Only an earlier file has it.
    #[serde(default, rename = "narrator")]
    _narrator: bool,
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

impl Lexicon {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut table = versioned_table(text)?;
        table.retain(|key, _| !RETIRED.contains(&key));
        let mut lexicon: Self = from_table(table)?;
        for (phrase, (bound, added)) in std::mem::take(&mut lexicon.bounds) {
            let bound = match (bound.as_str(), added) {
                (_, 0) => &bound,
                ("at least", 1) => "more than",
                ("at most", -1) => "fewer than",
                _ => {
                    return Err(format!(
                        "the bound `{phrase}` may add 1 to `at least` or -1 to `at most`, not {added}"
                    ));
                }
            };
            lexicon.paraphrases.insert(format!("{phrase} {ANY_NUMBER}"), format!("{bound} {ANY_NUMBER}"));
        }
        Ok(lexicon)
    }

    /// Whether a clause always starts at this word or mark.
    pub fn is_connective(&self, word: &str) -> bool {
        clause_break(word) == Some(Break::Firm) || self.connectives.contains(word)
    }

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
            &self.prepositions,
            &self.conditionals,
            &self.zeros,
            &self.adding,
        ];
        self.is_verb(word) || self.is_connective(word) || lists.iter().any(|list| list.contains(word))
    }

    /// The place in `pronouns` of the class that this word is a form of.
    pub fn pronoun_class(&self, word: &str) -> Option<usize> {
        self.pronouns.values().position(|class| {
            [&class.subject, &class.object, &class.possessive].iter().any(|forms| forms.contains(word))
        })
    }
}

/// Reads one of guided mode's TOML files.
pub(super) fn parse_versioned<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    from_table(versioned_table(text)?)
}

/// A file's keys, less the `format` that says which version wrote it.
fn versioned_table(text: &str) -> Result<toml::Table, String> {
    let mut table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
    match table.remove("format").and_then(|format| format.as_integer()) {
        Some(format) if format > FORMAT => Err(format!("it has format {format}, and this version reads {FORMAT}")),
        Some(_) => Ok(table),
        None => Err(format!("it needs the line `format = {FORMAT}`")),
    }
}

fn from_table<T: DeserializeOwned>(table: toml::Table) -> Result<T, String> {
    table.try_into().map_err(|error: toml::de::Error| error.to_string().trim_end().replace('\n', " "))
}
