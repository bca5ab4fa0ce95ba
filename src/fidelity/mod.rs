//! Checks a graph against the text that it was written from, with no model.
//!
//! Every check is a heuristic on words, so every finding is a warning. Each prefers silence to a false alarm, which
//! costs a model call.

mod asked;
mod counts;
mod direction;
mod line;
mod names;
mod numbers;
mod pairing;
mod question;
mod source;
mod spelling;
mod standing;
mod stating;
mod vocabulary;

use std::ops::Range;

use crate::english::{Phrases, Words};
use pairing::Pairing;
use source::Source;
use vocabulary::Vocabulary;

use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Diagnostic};
use crate::problem::{Problem, Sentence, option_label};
use crate::syntax;
use crate::verdict::Verdict;

/// The checks compare lines with each other and with every word, so their cost is bounded by bounding these.
const MOST_STATEMENTS: usize = 500;
const MOST_GRAPH_BYTES: usize = 20_000;
const MOST_SOURCES: usize = 200;
const MOST_SENTENCE_WORDS: usize = 250;
const MOST_TEXT_BYTES: usize = 20_000;
const MOST_DOCUMENT_BYTES: usize = 200_000;

/// Checks a graph against its problem. The answer is `proved` only if the lines that it needs come from the text.
pub(crate) fn check_against(checker: &Checker, graph: &str, problem: &Problem, detail: Detail) -> Verdict {
    check_in_words(checker, graph, problem, &Words::built_in(), detail)
}

/// The same, with other word lists.
pub(crate) fn check_in_words(
    checker: &Checker,
    graph: &str,
    problem: &Problem,
    english: &Words,
    detail: Detail,
) -> Verdict {
    let sentences = problem.sentences(english);
    let mut findings = compare(graph, &sentences, &problem.options, english, checker);
    // The status depends on every warning, so it takes the full check at any level of detail.
    let mut verdict = checker.check_then(graph, detail.max(Detail::Explained), |verdict, trials| {
        verdict.diagnostics.append(&mut findings);
        verdict.diagnostics.extend(asked::reversed_question(trials.graph, &sentences));
        standing::weigh(verdict, trials, &sentences);
    });
    verdict.diagnostics.append(&mut findings);
    verdict.diagnostics.sort_by_key(|finding| finding.severity);
    if detail == Detail::Brief {
        (verdict.reasons, verdict.options, verdict.worlds) = Default::default();
    }
    verdict
}

/// The warnings from comparing a graph with a problem's text.
pub(crate) fn check_text(graph: &str, text: &str, checker: &Checker) -> Vec<Diagnostic> {
    let (problem, english) = (Problem::from_text(text), Words::built_in());
    compare(graph, &problem.sentences(&english), &problem.options, &english, checker)
}

/// The warnings from comparing a graph with a problem's sentences and options.
fn compare(
    graph: &str,
    sentences: &[Sentence],
    options: &[String],
    english: &Words,
    checker: &Checker,
) -> Vec<Diagnostic> {
    let texts = sentences.iter().map(|sentence| &sentence.text).chain(options);
    let text_bytes: usize = texts.clone().map(String::len).sum();
    let sizes = [
        (graph.len(), MOST_GRAPH_BYTES, "bytes of graph"),
        (texts.clone().count(), MOST_SOURCES, "sentences and options"),
        (text_bytes, MOST_DOCUMENT_BYTES, "bytes of documents"),
    ];
    if let Some(&(_, limit, unit)) = sizes.iter().find(|(size, limit, _)| size > limit) {
        return not_compared(limit, unit);
    }
    let parsed = syntax::parse_within(graph, checker.limits().nesting);
    if parsed.statements.len() > MOST_STATEMENTS {
        return not_compared(MOST_STATEMENTS, "statements");
    }
    // A line that does not parse would pass for a missing one.
    if parsed.has_errors() {
        return Vec::new();
    }

    let option_labels = (0..options.len()).map(|index| format!("option {}", option_label(index)));
    let labels = sentences.iter().map(|sentence| sentence.label.clone()).chain(option_labels);
    let sources: Vec<Source<'_>> = labels.zip(texts).map(|(label, text)| Source::new(label, text, english)).collect();
    let vocabulary = Vocabulary::of(&parsed.statements, checker, english);
    if !vocabulary.is_free_text && text_bytes > MOST_TEXT_BYTES {
        return not_compared(MOST_TEXT_BYTES, "bytes of text");
    }
    if !vocabulary.is_free_text && sources.iter().any(|source| source.words.len() > MOST_SENTENCE_WORDS) {
        return not_compared(MOST_SENTENCE_WORDS, "words in a sentence");
    }
    let question = question_range(sentences, &sources, english);
    let pairing = Pairing::new(&parsed.statements, &sources, sentences.len(), question, &vocabulary, english);

    let mut findings = pairing.unknown_labels();
    if vocabulary.is_free_text {
        // Documents say far more than a question needs, so only what the graph claims is checked.
        findings.extend(pairing.unsupported_values());
    } else {
        findings.extend(pairing.uncited_sentences());
        findings.extend(pairing.invented_names());
        findings.extend(pairing.stray_names());
        findings.extend(pairing.repeated_names());
        findings.extend(pairing.stray_numbers());
        findings.extend(pairing.mismatched_counts());
        findings.extend(pairing.missing_names());
        findings.extend(pairing.missing_numbers());
        findings.extend(pairing.reversed_rules());
        findings.extend(pairing.reversed_edges());
        findings.extend(pairing.stray_relations());
        findings.extend(pairing.mismatched_types());
        findings.extend(pairing.missing_supposition());
    }
    findings.extend(pairing.mismatched_ask());
    findings.extend(pairing.mismatched_options());
    findings
}

fn not_compared(limit: usize, unit: &str) -> Vec<Diagnostic> {
    let message = format!("the graph was not compared with the text, since that is limited to {limit} {unit}");
    vec![Diagnostic::new(Code::NotCompared, message)]
}

/// The sentence that asks, and the suppositions just before it. It is empty, at the end, if nothing is asked.
fn question_range(sentences: &[Sentence], sources: &[Source<'_>], english: &Words) -> Range<usize> {
    let marked = sentences.iter().rposition(|sentence| sentence.in_question && sentence.text.contains('?'));
    let Some(last) = sentences.len().checked_sub(1) else { return 0..0 };
    let words = &sources[last].words;
    let is_completed_by_options = sources.len() > sentences.len();
    let asks_anyway =
        is_completed_by_options || english.question.openers.find_in(words).next().is_some_and(|cue| cue.start == 0);
    let Some(asking) = marked.or(asks_anyway.then_some(last)) else { return sentences.len()..sentences.len() };
    let supposes = |index: &usize| {
        let words = &sources[*index].words;
        let opens_with = |phrases: &Phrases| phrases.find_in(words).next().is_some_and(|cue| cue.start == 0);
        opens_with(&english.question.suppositions) && !opens_with(&english.rules.conditions)
    };
    asking - (0..asking).rev().take_while(supposes).count()..asking + 1
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Cases {
        problem: Vec<Case>,
    }

    #[derive(Deserialize)]
    struct Case {
        text: String,
        graph: String,
        faults: Vec<[String; 3]>,
        rewordings: Vec<[String; 2]>,
    }

    #[test]
    fn faults_get_their_warnings_and_faithful_graphs_get_none() {
        let checker = Checker::new();
        let mut failures = Vec::new();
        for case in toml::from_str::<Cases>(include_str!("cases.toml")).unwrap().problem {
            let faults = case.faults.iter().map(|[old, new, code]| (old.as_str(), new.as_str(), Some(code)));
            let rewordings = case.rewordings.iter().map(|[old, new]| (old.as_str(), new.as_str(), None));
            for (old, new, code) in faults.chain(rewordings).chain([("", "", None)]) {
                let graph = case.graph.replace(old, new);
                assert!(case.graph.contains(old) && !syntax::parse(&graph).has_errors(), "{graph}");
                let found = check_text(&graph, &case.text, &checker);
                if !code.map_or(found.is_empty(), |code| found.iter().any(|finding| finding.code == *code)) {
                    let messages: Vec<&str> = found.iter().map(|finding| finding.message.as_str()).collect();
                    failures.push(format!("`{old}` to `{new}`: wanted {code:?}, found {messages:?}"));
                }
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    #[test]
    fn input_past_the_limits_is_noted_and_not_compared() {
        let found = check_text(&"s1: (a, r, b)\n".repeat(MOST_STATEMENTS + 1), "Who?", &Checker::new());
        assert_eq!(found.iter().map(|finding| finding.code.as_str()).collect::<Vec<_>>(), ["not-compared"]);
    }
}
