//! One question of a data set, with its key.

use serde::{Deserialize, Serialize};

use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    pub id: String,
    pub problem: Problem,
    pub key: Key,
    /// Items with the same group, such as the questions of one passage, are not independent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hops: Option<u32>,
    /// The question's type, in the data set's own terms.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub erratum: Option<Erratum>,
}

impl Item {
    pub fn new(id: impl Into<String>, problem: Problem, key: Key) -> Self {
        Self { id: id.into(), problem, key, group: None, hops: None, kind: None, erratum: None }
    }
}

/// The published answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Key {
    pub scoring: Scoring,
    pub answer: String,
    /// Other answers that count as right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
}

impl Key {
    pub fn new(scoring: Scoring, answer: impl Into<String>) -> Self {
        Self { scoring, answer: answer.into(), aliases: Vec::new() }
    }
}

/// How an answer is compared with the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scoring {
    /// An option's letter
    Option,
    /// A number, in digits or words
    Number,
    /// A relation's name
    Relation,
    /// Exact match and token F1 after normalising
    Text,
}

/// A known fault in a published key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Erratum {
    pub fault: String,
    /// The right answer. An item without one is left out of the corrected score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}
