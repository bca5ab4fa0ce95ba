//! A problem in words: its sentences and options. Run folders store these types, so fields are only ever added.

mod listing;
mod options;
mod reader;
pub(crate) mod sentences;

use serde::{Deserialize, Serialize};

pub(crate) use self::listing::{option_label, without_labels};

/// A problem in words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Problem {
    /// The text before the question.
    pub passage: String,
    /// Titled paragraphs, for questions over documents.
    pub documents: Vec<Document>,
    /// The question.
    pub question: String,
    /// The options' texts, which are labelled A, B, C and so on.
    pub options: Vec<String>,
}

/// One paragraph of a question over documents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// Its title.
    pub title: String,
    /// Its text.
    pub text: String,
}

/// A sentence or paragraph of a problem, with the label that statements cite it by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sentence {
    /// `s1`, `s2` and so on.
    pub label: String,
    /// Its text.
    pub text: String,
    /// Whether it is part of the question.
    #[serde(default)]
    pub in_question: bool,
}
