//! What guided mode takes from packs: the words that name their relations and types, and their `guided.toml`.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::lexicon::{ANY_NUMBER, Lexicon, WordSet, parse_versioned};
use crate::english::lower_words;
use crate::packs::schema::{Kind, RelationSpec, Schema};
use crate::values::names::plural;

/// A `guided.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Hints {
    /// Questions and their answers, shown before every query.
    pub examples: Vec<(String, String)>,
    paraphrases: IndexMap<String, String>,
    had: IndexMap<String, String>,
    parts: Vec<Vec<String>>,
}

/// What a word or phrase of the text names.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    /// A relation, as the noun for its object: "coach".
    Noun {
        relation: usize,
        plural: bool,
    },
    /// A relation, as the words between its two ends: "reports to". The object comes first if it is `reversed`.
    Phrase {
        relation: usize,
        reversed: bool,
    },
    Type {
        name: String,
    },
}

pub(super) struct Vocabulary {
    schema: Arc<Schema>,
    /// The packs' relations, and their named inverses.
    pub relations: Vec<RelationSpec>,
    nouns: FxHashMap<String, Entry>,
    /// By their stems.
    phrases: FxHashMap<String, Entry>,
    /// The type that each class of pronouns implies.
    pub pronoun_types: Vec<Option<String>>,
    pub paraphrases: IndexMap<String, String>,
    /// The noun that a word stands for where someone has it.
    pub had: IndexMap<String, String>,
    /// Adjectives that divide a count into parts which do not overlap. Those in one list mean the same.
    pub parts: Vec<Vec<String>>,
    pub examples: Vec<(String, String)>,
}

fn spoken(name: &str) -> String {
    lower_words(name).join(" ")
}

/// A phrase by its words' stems, so that "manages" meets "managed". "Manager" stays, for it names the other end.
fn uninflected(phrase: &str) -> String {
    let mut words = Vec::new();
    for word in phrase.split(' ') {
        let stem = crate::english::stem(word);
        let is_inflection = matches!(word.strip_prefix(stem.as_str()), None | Some("e" | "s" | "es" | "ed" | "ing"));
        words.push(if is_inflection { stem } else { word.to_owned() });
    }
    words.join(" ")
}

impl Vocabulary {
    pub fn new(schema: Arc<Schema>, lexicon: &Lexicon) -> Result<Self, String> {
        let type_with = |forms: &WordSet| {
            let found = schema.types().find(|(_, spec)| spec.words.iter().any(|word| forms.contains(word)));
            found.map(|(_, spec)| spec.name.clone())
        };
        let mut vocabulary = Self {
            schema: Arc::clone(&schema),
            relations: Vec::new(),
            nouns: FxHashMap::default(),
            phrases: FxHashMap::default(),
            pronoun_types: lexicon.pronouns.values().map(|class| type_with(&class.subject)).collect(),
            paraphrases: IndexMap::new(),
            had: IndexMap::new(),
            parts: Vec::new(),
            examples: Vec::new(),
        };
        for (_, spec) in schema.types() {
            let words = [&spec.name].into_iter().chain(&spec.synonyms).chain(&spec.words);
            for word in words.filter(|word| lexicon.pronoun_class(word).is_none()) {
                let entry = Entry::Type { name: spec.name.clone() };
                vocabulary.nouns.extend([(spoken(&plural(word)), entry.clone()), (spoken(word), entry)]);
            }
        }
        for (_, spec) in schema.vocabulary() {
            vocabulary.add(spec.clone(), lexicon);
            if let Some(inverse) = &spec.inverse {
                let (domain, range, meaning) = (spec.range, spec.domain, spec.meaning.clone());
                vocabulary.add(
                    RelationSpec { domain, range, meaning, ..RelationSpec::named(inverse, Kind::Relation) },
                    lexicon,
                );
            }
        }
        for pack in &schema.packs {
            let hints: Option<Hints> = pack
                .guided()
                .map(parse_versioned)
                .transpose()
                .map_err(|problem| format!("cannot use {}/guided.toml: {problem}", pack.source.folder))?;
            let Hints { examples, paraphrases, had, parts } = hints.unwrap_or_default();
            vocabulary.had.extend(had.into_iter().map(|(word, noun)| (spoken(&word), noun)));
            vocabulary.parts.extend(parts.iter().map(|part| part.iter().map(|word| spoken(word)).collect()));
            vocabulary.examples.extend(examples);
            let with_slots = |phrase: &str| {
                phrase
                    .split(ANY_NUMBER)
                    .map(spoken)
                    .collect::<Vec<_>>()
                    .join(&format!(" {ANY_NUMBER} "))
                    .trim()
                    .to_owned()
            };
            vocabulary.paraphrases.extend(paraphrases.into_iter().map(|(phrase, plain)| (with_slots(&phrase), plain)));
        }
        Ok(vocabulary)
    }

    /// The relation's English reading shows whether its name is a noun, and gives a phrase if it is not.
    fn add(&mut self, spec: RelationSpec, lexicon: &Lexicon) {
        const SUBJECT: &str = "0";
        const OBJECT: &str = "1";
        let relation = self.relations.len();
        let reading = lower_words(&spec.read(SUBJECT, OBJECT));
        let name = lower_words(&spec.name);
        let place = reading
            .windows(name.len().max(1))
            .position(|words| uninflected(&words.join(" ")) == uninflected(&name.join(" ")));
        let determines =
            |word: &String| word == "s" || lexicon.articles.contains(word) || lexicon.definites.contains(word);
        let read_as_noun = place.is_some_and(|place| place > 0 && determines(&reading[place - 1]));

        let slot = |mark: &str| reading.iter().position(|word| word == mark);
        if let (false, Some(subject), Some(object)) = (read_as_noun, slot(SUBJECT), slot(OBJECT)) {
            let between = &reading[subject.min(object) + 1..subject.max(object)];
            let phrase: Vec<&str> =
                between.iter().map(String::as_str).skip_while(|word| lexicon.is_verb(word) || *word == "s").collect();
            self.phrases.insert(uninflected(&phrase.join(" ")), Entry::Phrase { relation, reversed: object < subject });
        }
        let plurals = [spec.plural.clone()].into_iter().chain(spec.synonyms.iter().map(|synonym| plural(synonym)));
        for (one, many) in [&spec.name].into_iter().chain(&spec.synonyms).zip(plurals) {
            if read_as_noun || place.is_none() {
                self.nouns.insert(spoken(&many), Entry::Noun { relation, plural: true });
                self.nouns.insert(spoken(one), Entry::Noun { relation, plural: false });
            } else {
                self.phrases.entry(uninflected(&spoken(one))).or_insert(Entry::Phrase { relation, reversed: false });
            }
        }
        self.relations.push(spec);
    }

    pub fn entry(&self, phrase: &str) -> Option<Entry> {
        self.nouns.get(phrase).or_else(|| self.phrases.get(&uninflected(phrase))).cloned()
    }

    /// A relation's name as it is said.
    pub fn word(&self, relation: usize) -> String {
        spoken(&self.relations[relation].name)
    }

    /// The types of a relation's subjects and objects.
    pub fn ends(&self, relation: usize) -> [Option<&str>; 2] {
        let spec = &self.relations[relation];
        [spec.domain, spec.range].map(|end| Some(self.schema.relations[end?].name.as_str()))
    }

    /// Whether two can be this to each other, as brothers can and uncles cannot.
    pub fn may_be_mutual(&self, relation: usize) -> bool {
        let chains = self.relations[relation].chains();
        chains.iter().all(|hops| hops.iter().zip(hops.iter().rev()).all(|(there, back)| there.from == back.to))
    }

    /// Whether pronouns tell this type from others.
    pub fn shows_in_pronouns(&self, kind: &str) -> bool {
        self.pronoun_types.iter().flatten().any(|shown| shown == kind)
    }

    /// Whether a graph must declare a name before it uses it.
    pub fn needs_declarations(&self) -> bool {
        !self.schema.packs.iter().any(|pack| pack.file.open_names)
    }
}
