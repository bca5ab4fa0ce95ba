//! Checks a graph against the text that it was written from, with no model.
//!
//! Each line is set beside the sentence that it cites, to see what it adds and what it leaves out. A false alarm costs a
//! model call, so a finding is a warning only if it is likely to be a fault and could change the answer. Else it is a note.

mod asked;
mod counts;
mod coverage;
mod direction;
mod edges;
mod finding;
mod line;
mod names;
mod negation;
mod numbers;
mod pairing;
mod question;
mod source;
mod spelling;
mod standing;
mod vocabulary;

use std::ops::Range;
use std::time::Instant;

use crate::english::{Words, lower_words, singulars};
use finding::{Finding, Weight};
use pairing::Pairing;
use source::Source;
use vocabulary::Vocabulary;

use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::limits::Budget;
use crate::problem::{Problem, Sentence, option_label};
use crate::syntax;
use crate::verdict::absence::rests_on_absence;
use crate::verdict::{Doubt, Verdict};

/// The checks compare lines with each other and with every word, so their cost is bounded by bounding these.
const MOST_STATEMENTS: usize = 500;
const MOST_GRAPH_BYTES: usize = 20_000;
const MOST_SOURCES: usize = 200;
const MOST_SENTENCE_WORDS: usize = 250;
const MOST_TEXT_BYTES: usize = 20_000;
const MOST_DOCUMENT_BYTES: usize = 200_000;

impl Checker {
    /// Checks a graph against its problem. The answer is `proved` only if the lines that it needs come from the text.
    pub fn check_against(&self, graph: &str, problem: &Problem, detail: Detail) -> Verdict {
        check_in_words(self, graph, problem, &Words::built_in(), detail)
    }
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
    let started = Instant::now();
    let mut comparison = compare(graph, &sentences, &problem.options, english, checker);
    let mut limits = checker.limits().clone();
    // The comparison's time comes out of the check's, in whole seconds, so that a limit's message stays the usual one.
    limits.time_ms = limits.time_ms.saturating_sub(1000 * started.elapsed().as_secs()).max(1);
    let checker = checker.clone().with_limits(limits);
    // The status depends on every warning, so it takes the full check at any level of detail.
    let mut verdict = checker.check_then(graph, detail.max(Detail::Explained), |verdict, trials| {
        verdict.diagnostics.extend(asked::reversed_question(trials.graph, &sentences));
        let mut findings = std::mem::take(&mut comparison.findings);
        findings.extend(comparison.against_defaults(verdict));
        let may_change = rests_on_absence(trials.graph, verdict);
        verdict.diagnostics.extend(findings.iter().map(|finding| finding.judged(may_change)));
        standing::weigh(verdict, trials, &sentences);
        for found in &mut verdict.diagnostics {
            let is_likely = findings.iter().any(|own| own.weight == Weight::Likely && own.diagnostic == *found)
                || found.is(Code::EquivalentOptions)
                || found.is(Code::NotOverList);
            if is_likely && !verdict.doubts.contains(&Doubt::of_warning(found)) {
                found.severity = Severity::Note;
            }
        }
    });
    verdict.diagnostics.extend(comparison.findings.iter().map(|finding| finding.judged(true)));
    verdict.diagnostics.sort_by_key(|finding| finding.severity);
    if detail == Detail::Brief {
        (verdict.reasons, verdict.options, verdict.worlds) = Default::default();
    }
    verdict
}

/// The warnings from comparing a graph with a problem's text.
pub(crate) fn check_text(graph: &str, text: &str, checker: &Checker) -> Vec<Diagnostic> {
    let (problem, english) = (Problem::from_text(text), Words::built_in());
    let comparison = compare(graph, &problem.sentences(&english), &problem.options, &english, checker);
    comparison.findings.iter().map(|finding| finding.judged(false)).collect()
}

#[derive(Default)]
struct Comparison {
    findings: Vec<Finding>,
    /// The packs' nouns that a sentence has and its lines do not, each with the sentence's label.
    unused: Vec<(String, String)>,
}

impl Comparison {
    /// A default is worth a round only where the text says more of its matter than the graph does.
    fn against_defaults(&self, verdict: &Verdict) -> Option<Finding> {
        verdict.pack_defaults().find_map(|default| {
            let words = lower_words(&default.text);
            let is_its_matter = |noun: &String| words.iter().any(|word| singulars(word).contains(noun));
            let (label, noun) = self.unused.iter().find(|(_, noun)| is_its_matter(noun))?;
            let message =
                format!("{label} says \"{noun}\", its lines do not, and the answer assumes that {}", default.text);
            Some(Weight::Certain.finding(Code::NameNotInGraph, message, default.lines.clone()))
        })
    }
}

/// The warnings from comparing a graph with a problem's sentences and options.
fn compare(graph: &str, sentences: &[Sentence], options: &[String], english: &Words, checker: &Checker) -> Comparison {
    let budget = Budget::start(checker.limits());
    budget.halve();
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
        return Comparison::default();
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
        findings.extend(pairing.compare_names());
        findings.extend(pairing.compare_numbers());
        findings.extend(pairing.translated().flat_map(|source| pairing.mismatched_counts(source)));
        for line in pairing.compared() {
            if budget.time_left().is_err() {
                return not_compared(checker.limits().time_ms as usize / 2, "ms");
            }
            findings.extend(pairing.reversed_rule(line).or_else(|| pairing.dropped_condition(line)));
            findings.extend(pairing.mismatched_type(line));
        }
        findings.extend(pairing.compare_edges(checker));
        findings.extend(pairing.missing_supposition());
    }
    findings.extend(pairing.mismatched_ask());
    findings.extend(pairing.mismatched_options());
    let unused = pairing.unused_words().into_iter().map(|(at, noun)| (sources[at].label.clone(), noun.to_owned()));
    Comparison { findings, unused: unused.collect() }
}

fn not_compared(limit: usize, unit: &str) -> Comparison {
    let message = format!("the graph was not compared with the text, since that is limited to {limit} {unit}");
    Comparison { findings: vec![Weight::Certain.finding(Code::NotCompared, message, [])], ..Comparison::default() }
}

/// The sentence that asks, and the suppositions just before it. It is empty, at the end, if nothing is asked.
fn question_range(sentences: &[Sentence], sources: &[Source<'_>], english: &Words) -> Range<usize> {
    let marked = sentences.iter().rposition(|sentence| sentence.in_question && sentence.text.contains('?'));
    let Some(last) = sentences.len().checked_sub(1) else { return 0..0 };
    let asks_anyway = sources.len() > sentences.len() || sources[last].opens_with(&english.question.openers);
    let Some(asking) = marked.or(asks_anyway.then_some(last)) else { return sentences.len()..sentences.len() };
    let (suppositions, conditions) = (&english.question.suppositions, &english.rules.conditions);
    let supposes = |&index: &usize| sources[index].opens_with(suppositions) && !sources[index].opens_with(conditions);
    asking - (0..asking).rev().take_while(supposes).count()..asking + 1
}
