//! The words of the packs that a graph uses.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::source::Source;
use crate::Checker;
use crate::english::{Phrases, Words, lower_words, name_parts, stem};
use crate::packs::schema::RelationSpec;
use crate::syntax::ast::{Statement, StatementKind};

/// The most words that a pack's noun is looked for in, as in "great great grand father".
const LONGEST_NOUN: usize = 4;

/// A pack's noun in a sentence.
pub(super) struct Found<'a> {
    pub words: Range<usize>,
    pub concept: &'a str,
    pub is_relation: bool,
}

/// A relation or a type of a pack.
#[derive(Clone)]
struct Entry {
    name: String,
    reading: String,
    is_type: bool,
    /// English uses it as a noun, as in "x's aunt".
    is_noun: bool,
    cue: Option<Cue>,
}

/// The "left" of "{x} is one step left of {y}".
#[derive(Clone)]
pub(super) struct Cue {
    pub stem: String,
    pub opens_with_subject: bool,
}

impl Cue {
    fn of(spec: &RelationSpec, english: &Words) -> Option<Self> {
        let (x, y) = (spec.reading.find("{x}")?, spec.reading.find("{y}")?);
        let between = lower_words(&spec.reading[x.min(y) + 3..x.max(y)]);
        let words = || between.iter().filter(|word| !english.names.fillers.contains(word));
        let word = words().rfind(|word| spec.name.contains(word.as_str())).or(words().next_back())?;
        Some(Self { stem: stem(word), opens_with_subject: x < y })
    }
}

#[derive(Default)]
pub(super) struct Vocabulary {
    /// Each spelling, in lower case with its words run together.
    entries: FxHashMap<String, Entry>,
    /// For a type, the words of prose that suggest it.
    pub type_words: BTreeMap<String, Phrases>,
    /// The packs count people by nouns, as in "two aunts", so a text for them is a story.
    pub has_nouns: bool,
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
            let (is_type, is_owned) = (spec.is_type(), spec.reading.contains("{x}'s"));
            let (is_noun, cue) =
                (is_type || (is_owned && !spec.is_numeric()), Cue::of(spec, english).filter(|_| !is_owned));
            let entry = Entry { name: spec.name.clone(), reading: spec.reading.clone(), is_type, is_noun, cue };
            vocabulary.entries.extend(spellings.map(|spelling| (key(&spelling), entry.clone())));
            vocabulary.has_nouns |= spec.counts_unnamed();
            if !spec.words.is_empty() {
                let words: Vec<String> = spec.words.iter().chain([&spec.name]).cloned().collect();
                vocabulary.type_words.insert(spec.name.clone(), words.into());
            }
        }
        vocabulary
    }

    pub fn defines(&self, relation: &str) -> bool {
        self.entries.contains_key(&key(relation))
    }

    pub fn cue(&self, relation: &str) -> Option<&Cue> {
        self.entries.get(&key(relation))?.cue.as_ref()
    }

    pub fn cues(&self) -> impl Iterator<Item = &Cue> {
        self.entries.values().filter_map(|entry| entry.cue.as_ref())
    }

    pub fn read(&self, relation: &str, subject: &str, object: &str) -> String {
        let read = |entry: &Entry| entry.reading.replace("{x}", subject).replace("{y}", object);
        self.entries.get(&key(relation)).map_or_else(|| format!("{subject} {relation} {object}"), read)
    }

    /// The relation that a noun is a spelling of.
    pub fn relation(&self, word: &str) -> Option<&str> {
        self.entries.get(&key(word)).filter(|entry| entry.is_noun && !entry.is_type).map(|entry| entry.name.as_str())
    }

    /// Whether a name describes its bearer in the packs' words, as `Aunt2` and `Booking` do.
    pub fn is_role(&self, name: &str) -> bool {
        self.entries.get(&key(name)).is_some_and(|entry| entry.is_type)
            || self.has_nouns && name_parts(name).into_iter().any(|part| self.relation(part).is_some())
    }

    /// The nouns of a sentence from left to right, each as long as it can be.
    pub fn find_in(&self, source: &Source<'_>) -> Vec<Found<'_>> {
        let mut found = Vec::new();
        let mut start = 0;
        while start < source.words.len() && !self.entries.is_empty() {
            let ending_at = |end: usize| {
                let concept = self.entries.get(&source.words[start..end].concat()).filter(|entry| entry.is_noun)?;
                Some(Found { words: start..end, concept: &concept.name, is_relation: !concept.is_type })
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
