//! Divides a problem's text into its parts, and numbers its sentences.

use std::sync::LazyLock;

use regex::Regex;

use super::{Problem, Sentence};
use crate::english::{self, Words};
use crate::text::pattern;

static TERMINAL_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m|\x00"));
static OPTION_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?:[-*•][ \t]+)?(?i:option[ \t]+)?\(?([A-Za-z])[.):][ \t]+|[ \t]\(?([A-Za-z])\)[ \t]*")
});

/// The label of the option at this 0-based place: A to Z, then AA and so on.
pub(crate) fn option_label(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", option_label(index / 26 - 1)) }
}

impl Problem {
    /// Reads a problem as a person would type it: some sentences, a question, and perhaps options marked `A.` or `(A)`.
    pub fn from_text(text: &str) -> Self {
        let text = TERMINAL_CODE.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
        let (body, options) = take_options(&text);
        let sentences = english::sentences(body, &Words::built_in());
        let first_of_question = sentences
            .iter()
            .rposition(|sentence| english::is_question(sentence))
            .unwrap_or(sentences.len().saturating_sub(1));
        let (passage, question) = sentences.split_at(first_of_question);
        let tidy = |part: &[&str]| part.iter().map(|sentence| one_line(sentence)).collect::<Vec<_>>().join("\n");
        Self { passage: tidy(passage), documents: Vec::new(), question: tidy(question), options }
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

/// Options are the last run of marks that goes A, B, …. A question after them makes them a list in the passage.
fn take_options(text: &str) -> (&str, Vec<String>) {
    let mut run: Vec<std::ops::Range<usize>> = Vec::new();
    for mark in OPTION_MARK.captures_iter(text) {
        let (Some(whole), Some(letter)) = (mark.get(0), mark.get(1).or(mark.get(2))) else { continue };
        if letter.as_str().eq_ignore_ascii_case(&option_label(run.len())) {
            run.push(whole.range());
        } else if letter.as_str().eq_ignore_ascii_case("a") {
            run = vec![whole.range()];
        }
    }
    let [first, .., last] = run.as_slice() else { return (text, Vec::new()) };
    if text[last.end..].contains('?') && !text[..first.start].contains('?') {
        return (text, Vec::new());
    }
    let ends = run.iter().skip(1).map(|mark| mark.start).chain([text.len()]);
    (&text[..first.start], run.iter().zip(ends).map(|(mark, end)| one_line(&text[mark.end..end])).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_question_and_the_options() {
        for options in
            ["(A) Kit (B) Lou", "\r\nA. Kit\r\nB. Lou\r\n", "\n\na) Kit\nb) Lou", "\n- Option A: Kit\n- Option B: Lou"]
        {
            let problem = Problem::from_text(&format!("Kit beat Lou. Who won? {options}"));
            assert_eq!((problem.passage.as_str(), problem.question.as_str()), ("Kit beat Lou.", "Who won?"));
            assert_eq!(problem.options, ["Kit", "Lou"]);
        }
    }

    #[test]
    fn a_lettered_list_before_the_question_is_not_its_options() {
        assert!(Problem::from_text("We know (a) Kit beat Lou and (b) Lou beat Mo. Who won?").options.is_empty());
    }
}
