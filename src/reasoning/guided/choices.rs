//! The choices that a translation rests on.
//!
//! Translating is a pure function of the model's answers. When it needs one that it lacks, it stops with that
//! [`Query`], and runs again once the answer is in. The search runs it again too, with some choices overruled.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

/// A value, or the query that must be answered first.
pub(super) type Step<T> = Result<T, Query>;

/// For each query, the doubt in each of its options: minus the logarithm of its probability.
pub(super) type Answers = FxHashMap<Query, Vec<f64>>;

/// The option to take at some decisions, whatever the model prefers.
pub(super) type Overrides = BTreeMap<Key, String>;

/// What a decision is about. `query.j2` words each; `Reach`, `Article` and `Total` are only ever the search's to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Topic {
    /// Which of the pronouns' types a name suggests.
    Type,
    Pronoun,
    /// Who holds a role.
    Holder,
    /// Whose role it is.
    Owner,
    Number,
    /// What the question counts.
    Counted,
    /// Who fills a blank in a relation's reading.
    Blank,
    /// Which of two people the question asks about.
    Described,
    /// Whether to look beyond a clause for the holder of a role.
    Reach,
    /// Whether "a coach" means exactly one.
    Article,
    /// Whether the parts or members that the text gives are all that there are.
    Total,
}

/// A decision, by the token that it is about.
pub(super) type Key = (usize, Topic);

/// One small question for the model.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Query {
    pub kind: Topic,
    /// As little of the problem as will do, so that the request is short and often a repeat.
    pub text: String,
    pub about: Vec<String>,
    pub options: Vec<String>,
}

impl Query {
    pub fn new(kind: Topic, text: String, about: &[&str]) -> Self {
        Self { kind, text, about: about.iter().map(|&word| word.to_owned()).collect(), options: Vec::new() }
    }
}

/// One option of a decision.
pub(super) struct Choice<T> {
    value: T,
    label: String,
    doubt: f64,
    offered: bool,
}

impl<T> Choice<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        Self { value, label: label.into(), doubt: 0.0, offered: true }
    }

    /// Adds to the model's doubt, where English word order speaks against the option.
    pub fn doubted(self, doubt: f64) -> Self {
        Self { doubt, ..self }
    }

    /// Keeps the option from the model. Only the search takes it.
    pub fn in_reserve(self, doubt: f64) -> Self {
        Self { doubt, offered: false, ..self }
    }
}

/// A choice that was made, with its runners-up.
#[derive(Clone, Debug)]
pub(super) struct Decision {
    pub key: Key,
    pub query: Query,
    /// Each option, and how much more it is doubted than the likeliest.
    pub options: Vec<(String, f64)>,
    pub taken: usize,
}

/// Makes decisions, and keeps their record.
pub(super) struct Chooser<'a> {
    answers: &'a Answers,
    overrides: &'a Overrides,
    pub decisions: Vec<Decision>,
}

impl<'a> Chooser<'a> {
    pub fn new(answers: &'a Answers, overrides: &'a Overrides) -> Self {
        Self { answers, overrides, decisions: Vec::new() }
    }

    /// The likeliest choice, or `None` if none is offered. A single offer needs no model.
    pub fn decide<T>(&mut self, token: usize, mut query: Query, all: Vec<Choice<T>>) -> Step<Option<T>> {
        let mut choices: Vec<Choice<T>> = Vec::new();
        let (offered, reserves): (Vec<_>, Vec<_>) = all.into_iter().partition(|choice| choice.offered);
        for choice in offered.into_iter().chain(reserves) {
            if choices.iter().all(|earlier| earlier.label != choice.label) {
                choices.push(choice);
            }
        }
        query.options = choices.iter().filter(|choice| choice.offered).map(|choice| choice.label.clone()).collect();
        let model_doubts = match query.options.len() {
            0 => return Ok(None),
            1 => &[0.0][..],
            _ => self.answers.get(&query).ok_or_else(|| query.clone())?,
        };
        let mut doubts: Vec<f64> =
            choices.iter().zip(model_doubts).map(|(choice, doubt)| choice.doubt + doubt).collect();
        let least = doubts.iter().copied().fold(f64::INFINITY, f64::min);
        doubts.iter_mut().for_each(|doubt| *doubt -= least);
        doubts.extend(choices.iter().skip(doubts.len()).map(|choice| choice.doubt));

        let key = (token, query.kind);
        let overruled =
            self.overrides.get(&key).and_then(|label| choices.iter().position(|choice| choice.label == *label));
        let taken = overruled.or_else(|| doubts.iter().position(|&doubt| doubt == 0.0)).unwrap_or(0);
        let options = choices.iter().map(|choice| choice.label.clone()).zip(doubts).collect();
        self.decisions.push(Decision { key, query, options, taken });
        Ok(Some(choices.swap_remove(taken).value))
    }
}
