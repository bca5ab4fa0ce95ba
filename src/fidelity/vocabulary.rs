//! The words of the packs that a graph uses.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use super::spelling::name_parts;
use crate::Checker;
use crate::english::{Phrases, Words, lower_words};
use crate::packs::schema::{Chain, RelationSpec};
use crate::syntax::ast::{Statement, StatementKind};

/// The most words that a pack's noun is looked for in, as in "great great grand father".
const LONGEST_NOUN: usize = 4;

/// A pack's noun in a sentence.
pub(super) struct Found<'a> {
    pub words: Range<usize>,
    pub concept: &'a str,
}

/// A relation that English uses as a noun, as in "x's aunt", or a type.
struct Concept {
    name: String,
    is_type: bool,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    /// Each spelling, in lower case with its words run together.
    concepts: FxHashMap<String, Concept>,
    /// The spellings of every relation, noun or not.
    defined: FxHashSet<String>,
    symmetric: FxHashSet<String>,
    /// For a type, the words of prose that suggest it.
    pub type_words: BTreeMap<String, Phrases>,
    /// Names are free text out of documents.
    pub is_free_text: bool,
}

impl Vocabulary {
    pub fn of(statements: &[Statement], checker: &Checker, english: &Words) -> Self {
        let uses = statements
            .iter()
            .filter_map(|statement| if let StatementKind::Use(packs) = &statement.kind { Some(packs) } else { None });
        let names: Vec<&str> = uses.flatten().map(|pack| pack.text.as_str()).collect();
        let Ok(schema) = checker.packs().schema(&names) else { return Self::default() };

        let mut vocabulary = Self { is_free_text: schema.documents.is_some(), ..Self::default() };
        for (_, spec) in schema.vocabulary().chain(schema.types()) {
            let prose = spec.words.iter().filter(|word| !english.names.pronouns.contains(word));
            let plurals = spec.synonyms.iter().chain(prose.clone()).map(|word| crate::values::names::plural(word));
            let spellings =
                [&spec.name, &spec.plural].into_iter().chain(&spec.synonyms).chain(prose).cloned().chain(plurals);
            let is_noun = spec.is_type() || (spec.reading.contains("{x}'s") && !spec.is_numeric());
            for spelling in spellings.map(|spelling| key(&spelling)) {
                if is_noun {
                    vocabulary
                        .concepts
                        .insert(spelling.clone(), Concept { name: spec.name.clone(), is_type: spec.is_type() });
                }
                vocabulary.defined.insert(spelling);
            }
            if is_symmetric(spec) {
                vocabulary.symmetric.insert(spec.name.clone());
            }
            if !spec.words.is_empty() {
                let words: Vec<String> = spec.words.iter().chain([&spec.name]).cloned().collect();
                vocabulary.type_words.insert(spec.name.clone(), words.into());
            }
        }
        vocabulary
    }

    pub fn is_empty(&self) -> bool {
        self.concepts.is_empty()
    }

    pub fn defines(&self, relation: &str) -> bool {
        self.defined.contains(&key(relation))
    }

    pub fn is_symmetric(&self, relation: &str) -> bool {
        self.symmetric.contains(relation)
    }

    /// The relation or type that a word is a spelling of.
    pub fn concept(&self, word: &str) -> Option<&str> {
        self.concepts.get(&key(word)).map(|concept| concept.name.as_str())
    }

    pub fn relation(&self, word: &str) -> Option<&str> {
        self.concepts.get(&key(word)).filter(|concept| !concept.is_type).map(|concept| concept.name.as_str())
    }

    /// Whether a name describes its bearer in the packs' words, as `Aunt2` does.
    pub fn is_role(&self, name: &str) -> bool {
        self.defines(name) || name_parts(name).iter().any(|part| self.defines(part))
    }

    pub fn has(&self, source: &Source<'_>, noun: &str) -> bool {
        self.find_in(source).iter().any(|found| Some(found.concept) == self.concept(noun))
    }

    /// The nouns of a sentence from left to right, each as long as it can be.
    pub fn find_in(&self, source: &Source<'_>) -> Vec<Found<'_>> {
        let mut found = Vec::new();
        let mut start = 0;
        while start < source.words.len() && !self.is_empty() {
            let ending_at = |end: usize| {
                Some(Found { words: start..end, concept: &self.concepts.get(&source.words[start..end].concat())?.name })
            };
            let noun = (start + 1..=source.words.len().min(start + LONGEST_NOUN)).rev().find_map(ending_at);
            start = noun.as_ref().map_or(start + 1, |noun| noun.words.end);
            found.extend(noun);
        }
        found
    }
}

fn key(spelling: &str) -> String {
    lower_words(spelling).concat()
}

fn is_symmetric(spec: &RelationSpec) -> bool {
    let is_its_own_reverse = |chain: &Chain| {
        chain.iter().zip(chain.iter().rev()).all(|(hop, mirror)| hop.from == mirror.to && hop.traits.is_empty())
    };
    !spec.chains().is_empty() && spec.chains().iter().all(is_its_own_reverse)
}
