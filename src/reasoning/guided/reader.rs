//! The state of one pass over a problem: what it has said so far, and what it knows of each name.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{Choice, Chooser, Query, Step, Topic};
use super::passage::Passage;
use super::question::Question;
use super::triples::{Referent, expr, is_a, triple};
use crate::syntax::ast::{Expr, ExprKind};

/// The type of things that must be declared, where the pack gives none.
const ANY_TYPE: &str = "thing";
/// The doubt that someone with relations of their own is no person at all.
const DOUBT_IN_NO_PERSON: f64 = 5.0;

/// What a sentence adds to the graph.
#[derive(PartialEq)]
pub(super) enum Line {
    Claim(Expr),
    /// A type that only a name suggests.
    Guess(Expr),
    /// The words of a clause that is left out.
    Unread(String),
}

/// For an owner and a relation: the last token that added to it, and the size of each part.
type Parts = IndexMap<(Referent, usize), (usize, IndexMap<usize, i64>)>;

pub(super) struct Reader<'a> {
    pub passage: &'a Passage<'a>,
    pub question: &'a Question,
    pub chooser: Chooser<'a>,
    /// Whom each mention speaks of, once that was needed.
    pub referents: FxHashMap<usize, Option<Referent>>,
    pub owners: FxHashMap<usize, Vec<Referent>>,
    pub used_numbers: FxHashSet<usize>,
    pub parts: Parts,
    /// The names whose type can change the answer.
    pub decisive_names: IndexSet<String>,
    /// Of the types that pronouns show, the one that the text gives each name.
    pub stated: FxHashMap<String, String>,
    /// The one that the model takes each other name to suggest, if any.
    pub guessed: IndexMap<String, Option<String>>,
    pub used_names: FxHashSet<String>,
    /// Each with its sentence.
    pub lines: Vec<(usize, Line)>,
}

impl<'a> Reader<'a> {
    pub fn new(passage: &'a Passage<'a>, question: &'a Question, chooser: Chooser<'a>) -> Self {
        Self {
            passage,
            question,
            chooser,
            referents: FxHashMap::default(),
            owners: FxHashMap::default(),
            used_numbers: FxHashSet::default(),
            parts: Parts::default(),
            decisive_names: IndexSet::new(),
            stated: FxHashMap::default(),
            guessed: IndexMap::new(),
            used_names: FxHashSet::default(),
            lines: Vec::new(),
        }
    }

    pub fn add(&mut self, at: usize, line: Line) {
        let entry = (self.passage.text.tokens[at].sentence, line);
        if !self.lines.contains(&entry) {
            self.lines.push(entry);
        }
    }

    /// Adds a claim to the graph, unless its sentence only supposes it.
    pub fn say(&mut self, at: usize, claim: Expr) {
        if self.is_stated(at) {
            self.add(at, Line::Claim(claim));
        }
    }

    pub fn is_stated(&self, at: usize) -> bool {
        let Passage { text, lexicon, .. } = self.passage;
        let sentence = text.sentence_of(at);
        let asks = text.tokens[sentence.clone()].last().is_some_and(|last| last.text == "?");
        let supposes = asks || text.has_word(sentence.clone(), &lexicon.conditionals);
        !supposes || sentence.contains(&self.question.clause.start) || self.passage.is_taken_for_granted(at)
    }

    /// Shows in the graph that the clause of this token was left out.
    pub fn leave_unread(&mut self, at: usize) {
        let text = &self.passage.text;
        self.add(at, Line::Unread(text.quote(text.clause_of(at))));
    }

    pub fn term(&mut self, referent: &Referent) -> Expr {
        self.used_names.insert(referent.root.clone());
        referent.term(&self.passage.vocabulary)
    }

    /// One end of an edge, declared where the pack needs that.
    pub fn end(&mut self, at: usize, referent: &Referent, kind: Option<&str>) -> Expr {
        if self.passage.vocabulary.needs_declarations() && referent.path.is_empty() {
            self.say_type(at, referent, kind.unwrap_or(ANY_TYPE));
        }
        self.term(referent)
    }

    /// An edge as a triple. An end that is missing is asked for.
    pub fn edge(&mut self, at: usize, ends: [Option<&Referent>; 2], relation: usize) -> Expr {
        let vocabulary = &self.passage.vocabulary;
        let [subject, object] = [0, 1].map(|side| match ends[side] {
            Some(referent) => self.end(at, referent, vocabulary.ends(relation)[side]),
            None => expr(ExprKind::Hole),
        });
        triple(subject, &vocabulary.relations[relation].name, object)
    }

    pub fn say_type(&mut self, at: usize, referent: &Referent, kind: &str) {
        let vocabulary = &self.passage.vocabulary;
        let is_implied = referent.path.last().is_some_and(|&step| vocabulary.ends(step)[1] == Some(kind));
        let claim = is_a(self.term(referent), kind);
        if !is_implied && !self.lines.iter().any(|(_, line)| matches!(line, Line::Claim(said) if *said == claim)) {
            self.say(at, claim);
        }
        if self.is_stated(at) {
            self.note_type(referent, Some(kind));
        }
    }

    pub fn note_type(&mut self, referent: &Referent, kind: Option<&str>) {
        if let Some(kind) =
            kind.filter(|kind| referent.path.is_empty() && self.passage.vocabulary.shows_in_pronouns(kind))
        {
            self.stated.entry(referent.root.clone()).or_insert_with(|| kind.to_owned());
        }
    }

    /// Whether nothing known so far keeps the referent from having this type.
    pub fn may_be(&self, referent: &Referent, kind: Option<&str>, trust_guesses: bool) -> bool {
        let vocabulary = &self.passage.vocabulary;
        let Some(kind) = kind.filter(|kind| vocabulary.shows_in_pronouns(kind)) else { return true };
        if let Some(&step) = referent.path.last() {
            return vocabulary.ends(step)[1].is_none_or(|range| range == kind || !vocabulary.shows_in_pronouns(range));
        }
        match (self.stated.get(&referent.root), self.guessed.get(&referent.root)) {
            (Some(stated), _) => stated == kind,
            (None, Some(guess)) if trust_guesses => guess.as_deref() == Some(kind),
            _ => true,
        }
    }

    /// The same, once the model has said what the name suggests.
    pub fn fits(&mut self, referent: &Referent, kind: Option<&str>) -> Step<bool> {
        if referent.path.is_empty() && kind.is_some_and(|kind| self.passage.vocabulary.shows_in_pronouns(kind)) {
            self.guess_type(&referent.root)?;
        }
        Ok(self.may_be(referent, kind, true))
    }

    pub fn guess_type(&mut self, name: &str) -> Step<()> {
        let Passage { lexicon, vocabulary, mentions, .. } = self.passage;
        let is_pronoun = lexicon.pronouns.values().any(|class| class.name.as_deref() == Some(name));
        let kinds: Vec<&str> = vocabulary.pronoun_types.iter().flatten().map(String::as_str).collect();
        let mut namings = mentions.iter().filter(|mention| mention.name() == Some(name));
        let Some(first) = namings.clone().next() else { return Ok(()) };
        if is_pronoun || kinds.is_empty() || self.stated.contains_key(name) || self.guessed.contains_key(name) {
            return Ok(());
        }
        let is_person = self.decisive_names.contains(name)
            || namings.any(|mention| mention.inside.is_some() || self.question.clause.contains(&mention.head.start));
        let mut choices: Vec<_> = kinds.iter().map(|&kind| Choice::new(kind, Some(kind.to_owned()))).collect();
        choices.push(Choice::new(&lexicon.answers.neither, None).doubted(if is_person {
            DOUBT_IN_NO_PERSON
        } else {
            0.0
        }));
        let query = Query::new(Topic::Type, String::new(), &[&[name], &kinds[..]].concat());
        let guess = self.chooser.decide(first.head.start, query, choices)?.flatten();
        self.guessed.insert(name.to_owned(), guess);
        Ok(())
    }
}
