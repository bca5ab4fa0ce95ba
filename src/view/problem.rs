//! A problem as the labelled parts that a view lists.

use serde::Serialize;

use crate::english::Words;
use crate::problem::{Problem, Sentence, option_label};
use crate::syntax::{self, Document, Entry};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    Passage,
    Question,
    Option,
}

#[derive(Debug, Serialize)]
pub(super) struct Part {
    pub role: Role,
    pub label: String,
    pub text: String,
}

/// The sentences, then the options. `sentences` are those that the model saw; a method may have numbered none.
pub(super) fn parts(problem: &Problem, sentences: &[Sentence]) -> Vec<Part> {
    let sentences = if sentences.is_empty() { problem.sentences(&Words::built_in()) } else { sentences.to_vec() };
    let sentences = sentences.into_iter().map(|Sentence { label, text, in_question }| Part {
        role: if in_question { Role::Question } else { Role::Passage },
        label,
        text,
    });
    let option =
        |(index, text): (usize, &String)| Part { role: Role::Option, label: option_label(index), text: text.clone() };
    sentences.chain(problem.options.iter().enumerate().map(option)).collect()
}

/// For each part, the lines of the graph that stand for it.
pub(super) fn citations(parts: &[Part], graph: &str) -> Vec<Vec<usize>> {
    let graph = Document::parse(graph);
    let cites = |part: &Part, entry: &Entry| match part.role {
        Role::Passage => entry.has_label(&part.label),
        Role::Question => entry.has_label(&part.label) || entry.role == syntax::Role::Question,
        Role::Option => matches!(&entry.role, syntax::Role::Option(label) if label.eq_ignore_ascii_case(&part.label)),
    };
    let lines = |part: &Part| {
        let mut lines: Vec<usize> =
            graph.entries().iter().filter(|entry| cites(part, entry)).map(|entry| entry.line).collect();
        lines.dedup();
        lines
    };
    parts.iter().map(lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_cite_by_label_and_keyword_even_if_they_do_not_parse() {
        let problem = Problem::from_text("Ann is first. Bo is not. Who wins?\nA. Ann\nB. Bo");
        let graph = "- S1: (Ann,\n# s2: nothing\ns10: x\ns1: y\nassume z\nask which\noption B: w\n(task, a, b)";
        assert_eq!(citations(&parts(&problem, &[]), graph), [vec![1, 4], vec![], vec![5, 6], vec![], vec![7]]);
    }
}
