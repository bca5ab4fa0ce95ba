//! Divides a problem's text into its parts, and numbers its sentences.

use std::sync::LazyLock;

use regex::Regex;

use super::listing::{Listing, find_options};
use super::{Problem, Sentence};
use crate::english::{self, Words};
use crate::text::pattern;

static TERMINAL_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m|\x00"));

impl Problem {
    /// Reads a problem as a person would type it: some sentences, a question, and perhaps options marked `A.` or `(A)`.
    /// What follows the options is added to the question.
    pub fn from_text(text: &str) -> Self {
        let text = TERMINAL_CODE.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
        let Listing { before, options, after } =
            find_options(&text).unwrap_or(Listing { before: &text, options: Vec::new(), after: "" });
        let words = Words::built_in();
        let sentences = english::sentences(before, &words);
        let first_of_question = sentences
            .iter()
            .rposition(|sentence| english::is_question(sentence))
            .unwrap_or(sentences.len().saturating_sub(1));
        let (passage, question) = sentences.split_at(first_of_question);
        let tidy = |part: &[&str]| part.iter().map(|sentence| one_line(sentence)).collect::<Vec<_>>().join("\n");
        let question = tidy(&[question, &english::sentences(after, &words)].concat());
        Self {
            passage: tidy(passage),
            documents: Vec::new(),
            question,
            options: options.into_iter().map(one_line).collect(),
        }
    }

    /// The documents, a paragraph each, then the sentences of the passage and of the question.
    pub(crate) fn sentences(&self, words: &Words) -> Vec<Sentence> {
        let documents = self.documents.iter().map(|document| match document.title.trim() {
            "" => (one_line(&document.text), false),
            title => (one_line(&format!("{title}: {}", document.text)), false),
        });
        let part = |text, in_question| {
            english::sentences(text, words).into_iter().map(move |text| (one_line(text), in_question))
        };
        documents
            .chain(part(&self.passage, false))
            .chain(part(&self.question, true))
            .enumerate()
            .map(|(index, (text, in_question))| Sentence { label: format!("s{}", index + 1), text, in_question })
            .collect()
    }
}

fn one_line(text: &str) -> String {
    TERMINAL_CODE.replace_all(text, "").split_whitespace().collect::<Vec<_>>().join(" ")
}
