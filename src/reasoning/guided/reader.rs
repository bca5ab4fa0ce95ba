//! One pass over a problem: makes each choice in turn, and writes the graph.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{Answers, Choice, Chooser, Decision, Overrides, Query, Step, Topic};
use super::mentions::Kind;
use super::passage::Passage;
use super::question::Question;
use super::tallies::Parts;
use super::tokens::Tag;
use super::vocabulary::Vocabulary;
use crate::syntax::quote;

/// Opens a comment on a clause that the graph leaves out.
pub(super) const NOT_READ: &str = "# Not read, ";
/// The type of things that must be declared, where the pack gives none.
const ANY_TYPE: &str = "thing";
/// The doubt that someone with relations of their own is no person at all.
const DOUBT_IN_NO_PERSON: f64 = 5.0;

/// Someone by name, or by the path that leads to them from a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Referent {
    pub root: String,
    pub path: Vec<usize>,
}

impl Referent {
    pub fn named(name: &str) -> Self {
        Self { root: name.to_owned(), path: Vec::new() }
    }

    pub fn then(&self, relation: usize) -> Self {
        Self { root: self.root.clone(), path: [&self.path[..], &[relation]].concat() }
    }

    /// As a graph writes it.
    pub fn term(&self, vocabulary: &Vocabulary) -> String {
        self.path
            .iter()
            .fold(quote(&self.root), |term, &step| format!("{term}.{}", quote(&vocabulary.relations[step].name)))
    }

    pub fn english(&self, vocabulary: &Vocabulary) -> String {
        self.path.iter().fold(self.root.clone(), |phrase, &step| format!("{phrase}'s {}", vocabulary.word(step)))
    }

    /// The one word that a model would answer with.
    pub fn label(&self, vocabulary: &Vocabulary) -> String {
        self.path.last().map_or_else(|| self.root.clone(), |&step| vocabulary.word(step))
    }
}

/// A graph, and the choices that led to it.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub graph: String,
    /// The sentence that each line of the graph came from.
    pub sources: Vec<Option<usize>>,
    pub decisions: Vec<Decision>,
}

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
    pub central: IndexSet<String>,
    /// Of the types that pronouns show, the one that the text gives each name.
    stated: FxHashMap<String, String>,
    /// The one that the model takes each other name to suggest, if any.
    guessed: IndexMap<String, Option<String>>,
    used_names: FxHashSet<String>,
    /// Statements and comments, each with its sentence.
    lines: IndexMap<String, usize>,
}

pub(super) fn read(
    passage: &Passage<'_>,
    question: &Question,
    answers: &Answers,
    overrides: &Overrides,
) -> Step<Reading> {
    let mut reader = Reader {
        passage,
        question,
        chooser: Chooser::new(answers, overrides),
        referents: FxHashMap::default(),
        owners: FxHashMap::default(),
        used_numbers: FxHashSet::default(),
        parts: Parts::default(),
        central: IndexSet::new(),
        stated: FxHashMap::default(),
        guessed: IndexMap::new(),
        used_names: FxHashSet::default(),
        lines: IndexMap::new(),
    };
    reader.note_stated_types();
    reader.read_statements()?;
    reader.add_up_parts()?;
    let ask = reader.read_question()?;
    reader.add_guessed_types()?;
    Ok(reader.finish(ask))
}

impl Reader<'_> {
    /// Adds a statement to the graph, unless its sentence only supposes it.
    pub fn say(&mut self, at: usize, statement: String) {
        if self.is_stated(at) {
            let sentence = self.passage.text.tokens[at].sentence;
            self.lines.entry(format!("{}: {statement}", self.passage.sentences[sentence].label)).or_insert(sentence);
        }
    }

    pub fn is_stated(&self, at: usize) -> bool {
        let Passage { text, english, .. } = self.passage;
        let sentence = text.sentence_of(at);
        let asks = text.tokens[sentence.clone()].last().is_some_and(|last| last.text == "?");
        let supposes = asks || text.has_word(sentence.clone(), &english.conditionals);
        !supposes || sentence.contains(&self.question.clause.start) || self.passage.is_taken_for_granted(at)
    }

    /// Shows in the graph that the clause of this token was left out.
    pub fn leave_unread(&mut self, at: usize) {
        let text = &self.passage.text;
        let sentence = text.tokens[at].sentence;
        let label = &self.passage.sentences[sentence].label;
        self.lines.entry(format!("{NOT_READ}in {label}: {}", text.quote(text.clause_of(at)))).or_insert(sentence);
    }

    pub fn term(&mut self, referent: &Referent) -> String {
        self.used_names.insert(referent.root.clone());
        referent.term(&self.passage.vocabulary)
    }

    /// An edge as a triple. Its ends are declared where the pack needs that.
    pub fn edge(&mut self, at: usize, ends: [Option<&Referent>; 2], relation: usize) -> String {
        let vocabulary = &self.passage.vocabulary;
        let mut terms = ["?".to_owned(), "?".to_owned()];
        for ((end, kind), term) in ends.into_iter().zip(vocabulary.ends(relation)).zip(&mut terms) {
            let Some(end) = end else { continue };
            *term = self.term(end);
            if vocabulary.needs_declarations() && end.path.is_empty() {
                self.say_type(at, end, kind.unwrap_or(ANY_TYPE));
            }
        }
        format!("({}, {}, {})", terms[0], quote(&vocabulary.relations[relation].name), terms[1])
    }

    pub fn say_type(&mut self, at: usize, referent: &Referent, kind: &str) {
        let vocabulary = &self.passage.vocabulary;
        let is_implied = referent.path.last().is_some_and(|&step| vocabulary.ends(step)[1] == Some(kind));
        let statement = format!("({}, is_a, {})", self.term(referent), quote(kind));
        if !is_implied && !self.lines.keys().any(|line| line.ends_with(&format!(": {statement}"))) {
            self.say(at, statement);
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

    /// "Her son Kim" settles Kim's type for the sentences before it too.
    fn note_stated_types(&mut self) {
        let passage = self.passage;
        for (name, kind) in &passage.text.nameless {
            if let Some(first) = passage.mentions.iter().find(|mention| mention.name() == Some(name)) {
                self.say_type(first.head.start, &Referent::named(name), kind);
            }
        }
        for (index, mention) in passage.mentions.iter().enumerate().filter(|(index, _)| passage.pair(*index).is_none())
        {
            let holder = passage.stated_holder(index).and_then(|holder| passage.mentions[holder].name());
            let at = mention.head.start;
            let is_plain = self.is_stated(at)
                && !self.question.clause.contains(&at)
                && !passage.is_negated(at)
                && !passage.is_hedged(at);
            if let (Some(name), Some([relation]), true) =
                (holder, mention.role().map(|role| &role.relations[..]), is_plain)
            {
                self.note_type(&Referent::named(name), passage.vocabulary.ends(*relation)[1]);
            }
        }
    }

    /// Whether nothing known so far keeps the referent from having this type.
    pub fn may_be(&self, referent: &Referent, kind: Option<&str>, trust_guesses: bool) -> bool {
        let vocabulary = &self.passage.vocabulary;
        let Some(kind) = kind.filter(|kind| vocabulary.shows_in_pronouns(kind)) else { return true };
        if let Some(&step) = referent.path.last() {
            return vocabulary.ends(step)[1].is_none_or(|own| own == kind || !vocabulary.shows_in_pronouns(own));
        }
        match (self.stated.get(&referent.root), self.guessed.get(&referent.root)) {
            (Some(own), _) => own == kind,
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

    fn guess_type(&mut self, name: &str) -> Step<()> {
        let Passage { english, vocabulary, mentions, .. } = self.passage;
        let is_pronoun = english.pronouns.values().any(|class| class.name.as_deref() == Some(name));
        let kinds: Vec<&str> = vocabulary.pronoun_types.iter().flatten().map(String::as_str).collect();
        let mut own_mentions = mentions.iter().filter(|mention| mention.name() == Some(name));
        let Some(first) = own_mentions.clone().next() else { return Ok(()) };
        let is_makeshift = self.passage.text.makeshift_names.iter().any(|own| own == name);
        if is_pronoun
            || is_makeshift
            || kinds.is_empty()
            || self.stated.contains_key(name)
            || self.guessed.contains_key(name)
        {
            return Ok(());
        }
        let is_person = self.central.contains(name)
            || own_mentions
                .any(|mention| mention.inside.is_some() || self.question.clause.contains(&mention.head.start));
        let mut choices: Vec<_> = kinds.iter().map(|&kind| Choice::new(kind, Some(kind.to_owned()))).collect();
        choices.push(Choice::new(&english.answers.neither, None).doubted(if is_person {
            DOUBT_IN_NO_PERSON
        } else {
            0.0
        }));
        let query = Query::new(Topic::Type, String::new(), &[&[name], &kinds[..]].concat());
        let guess = self.chooser.decide(first.head.start, query, choices)?.flatten();
        self.guessed.insert(name.to_owned(), guess);
        Ok(())
    }

    fn add_guessed_types(&mut self) -> Step<()> {
        let passage = self.passage;
        // A pronoun that can only mean the one name says more than the name does.
        for (index, mention) in passage.mentions.iter().enumerate() {
            if matches!(mention.kind, Kind::Pronoun(_)) && self.has_one_antecedent(index) {
                self.referent(index)?;
            }
        }
        for name in self.central.clone() {
            self.guess_type(&name)?;
        }
        for (name, guess) in self.guessed.clone() {
            let first = passage.mentions.iter().find(|mention| mention.name() == Some(&name));
            if let (Some(kind), Some(first), true) =
                (guess, first, self.used_names.contains(&name) && !self.stated.contains_key(&name))
            {
                self.say(first.head.start, format!("({}, is_a, {})  # going by the name", quote(&name), quote(&kind)));
            }
        }
        Ok(())
    }

    /// Marks the numbers that no line has. Under a question that counts, any silent sentence may matter too.
    fn note_unread(&mut self) {
        let passage = self.passage;
        let Passage { text, mentions, .. } = passage;
        let asked_in = text.tokens[self.question.clause.start].sentence;
        let is_unused = |at: usize| match text.tokens[at].tag {
            Tag::Number { value, .. } if !self.used_numbers.contains(&at) => {
                mentions.iter().any(|mention| mention.role().is_some_and(|role| role.number == Some(at)))
                    || value > 1 && self.question.counts() && text.tokens[at].sentence < asked_in
            }
            _ => false,
        };
        for number in (0..text.tokens.len()).filter(|&at| is_unused(at)).collect::<Vec<_>>() {
            self.leave_unread(number);
        }
        for (index, sentence) in text.sentences[..asked_in].iter().enumerate().filter(|_| self.question.counts()) {
            let gives_type = text.tokens[sentence.clone()].iter().any(|token| matches!(token.tag, Tag::Known(_)))
                && sentence.clone().any(|at| passage.is_in(at, &passage.english.copulas));
            let says_something =
                |(line, &own): (&String, &usize)| own == index && (gives_type || !line.contains(", is_a, "));
            if !sentence.is_empty() && !self.lines.iter().any(says_something) {
                let label = &passage.sentences[index].label;
                self.lines.insert(format!("{NOT_READ}in {label}: {}", text.quote(sentence.clone())), index);
            }
        }
    }

    fn finish(mut self, ask: Option<String>) -> Reading {
        let text = &self.passage.text;
        self.note_unread();
        self.lines.sort_by(|_, first, _, second| first.cmp(second));
        let uses = self.passage.packs.iter().map(|pack| (format!("use {pack}"), None));
        let statements = self.lines.into_iter().map(|(line, sentence)| (line, Some(sentence)));
        let asked_in = Some(text.tokens[self.question.clause.start].sentence);
        let ask = ask.map(|line| (line, asked_in));
        let (lines, sources): (Vec<String>, _) = uses.chain(statements).chain(ask).unzip();
        Reading { graph: lines.join("\n") + "\n", sources, decisions: self.chooser.decisions }
    }
}
