//! Edges that run the other way than their sentence, or have another of its relations. A pack's readings say which way.

use std::collections::BTreeMap;
use std::ops::Range;

use super::finding::Finding;
use super::line::Line;
use super::pairing::Pairing;
use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Status};
use crate::syntax::ast::StatementKind;
use crate::syntax::office::{IS_A, Office};
use crate::syntax::quote;

/// How many relations may be tried for symmetry. Together they take at most a fifth of a check's time.
const MOST_PROBES: u64 = 4;

/// A subject, a relation and an object.
type Edge<'a> = [&'a str; 3];

impl<'a> Pairing<'a> {
    pub fn compare_edges(&self, checker: &Checker) -> Vec<Finding> {
        let (mut findings, mut symmetric) = (Vec::new(), BTreeMap::new());
        for line in self.compared() {
            let &[index] = line.cites.as_slice() else { continue };
            let source = &self.sources[index];
            for edge @ [subject, relation, object] in self.edges(line) {
                let turned = [object, relation, subject];
                // "Not before" may rightly be written the other way round, or with another relation.
                let is_denied = self.vocabulary.cue(relation).is_some() && source.is_negated;
                if is_denied || self.reads(index, edge) {
                    continue;
                }
                if let Some(words) = self.rival_relation(index, edge) {
                    let message =
                        format!("this line has `{relation}`, but {} says \"{}\"", source.label, source.quote(words));
                    findings.push(line.suspect(Code::RelationNotInSentence, message));
                } else if self.reads(index, turned)
                    && self.citing(index).all(|other| !self.edges(other).contains(&turned))
                {
                    let may_probe = (symmetric.len() as u64) < MOST_PROBES;
                    if !*symmetric.entry(relation).or_insert_with(|| !may_probe || self.may_be_symmetric(edge, checker))
                    {
                        let said = self.vocabulary.read(relation, subject, object);
                        let message =
                            format!("this line says that {said}, but {} has it the other way round", source.label);
                        findings.push(line.suspect(Code::ReversedRule, message).with_fix(written(turned)));
                    }
                }
            }
        }
        findings
    }

    /// A line's edges between things that the text names.
    fn edges(&self, line: &Line<'a>) -> Vec<Edge<'a>> {
        let is_named = |&[subject, relation, object]: &Edge<'a>| {
            relation != IS_A && self.named.contains(subject) && self.named.contains(object)
        };
        line.mentions.edges.iter().copied().filter(is_named).collect()
    }

    /// Whether the edge, with only the declarations, might give its own reverse.
    fn may_be_symmetric(&self, edge @ [subject, relation, object]: Edge<'a>, checker: &Checker) -> bool {
        let is_kept = |line: &&Line<'_>| {
            matches!(line.office, Office::Declares | Office::Classifies)
                || matches!(line.statement.kind, StatementKind::Use(_))
        };
        let kept: String = self.lines.iter().filter(is_kept).map(|line| format!("{}\n", line.statement.kind)).collect();
        let graph = format!("{kept}{}\nask must({})", written(edge), written([object, relation, subject]));
        let mut limits = checker.limits().clone();
        limits.time_ms /= 5 * MOST_PROBES;
        let verdict = checker.clone().with_limits(limits).check_in(&graph, Detail::Brief);
        verdict.answer.as_deref() != Some("no") && verdict.status != Status::Conflict
    }

    /// Whether a sentence puts the relation between these two, in this order.
    fn reads(&self, index: usize, [subject, relation, object]: Edge<'_>) -> bool {
        let source = &self.sources[index];
        let is_at = |name, at| self.spellings.is_at(name, (index, at));
        let mut places = 1..source.words.len();
        match (self.vocabulary.relation(relation), self.vocabulary.cue(relation)) {
            (Some(concept), _) => {
                let mut nouns = self.vocabulary.find_in(source).into_iter();
                nouns.any(|noun| noun.concept == concept && self.reads_as(index, subject, object, noun.words))
            }
            (_, Some(cue)) => {
                let ends = if cue.opens_with_subject { [subject, object] } else { [object, subject] };
                places.any(|at| source.stems[at] == cue.stem && self.stands_between(index, at, ends))
            }
            // The graph's own relation has a direction only as a verb, right between its ends: "the cat sees the dog".
            _ => places.any(|at| {
                let skips = source
                    .words
                    .get(at + 1)
                    .is_some_and(|next| next == "the" || self.english.names.articles.contains(next));
                source.words[at] == relation
                    && is_at(subject, at - 1)
                    && is_at(object, at + 1 + usize::from(skips))
                    && !source.after_pause[at + 1]
            }),
        }
    }

    /// Whether these are the nearest things on either side of a word.
    fn stands_between(&self, index: usize, at: usize, [first, second]: [&str; 2]) -> bool {
        let is_thing = |&place: &usize| self.is_thing_at((index, place));
        let (left, right) = ((0..at).rfind(is_thing), (at + 1..self.sources[index].words.len()).find(is_thing));
        left.is_some_and(|place| self.spellings.is_at(first, (index, place)))
            && right.is_some_and(|place| self.spellings.is_at(second, (index, place)))
    }

    /// The words of another of the pack's relations, which no line has, standing where the edge's own should.
    fn rival_relation(&self, index: usize, [subject, relation, object]: Edge<'_>) -> Option<Range<usize>> {
        let (source, vocabulary) = (&self.sources[index], self.vocabulary);
        let terms = || self.citing(index).flat_map(|line| &line.mentions.terms);
        if let Some(own) = vocabulary.cue(relation) {
            let cues: Vec<usize> = (0..source.words.len())
                .filter(|&at| vocabulary.cues().any(|cue| cue.stem == source.stems[at]))
                .collect();
            let &[at] = cues.as_slice() else { return None };
            let is_unused = terms().filter_map(|term| vocabulary.cue(term)).all(|cue| cue.stem != source.stems[at]);
            return (is_unused && own.opens_with_subject && self.stands_between(index, at, [subject, object]))
                .then_some(at..at + 1);
        }
        let (own, nouns) = (vocabulary.relation(relation)?, vocabulary.find_in(source));
        let is_owned = |words: &Range<usize>| {
            let before = words.start.checked_sub(1).map_or("", |at| &source.words[at]);
            before == "s" || self.english.names.pronouns.contains(before) || source.is_word(words.end, "of")
        };
        let is_unused = |concept| terms().all(|term| vocabulary.relation(term) != Some(concept));
        let rivals =
            nouns.iter().filter(|noun| noun.is_relation && is_unused(noun.concept)).map(|noun| noun.words.clone());
        let rival = rivals.filter(is_owned).find(|words| self.reads_as(index, subject, object, words.clone()));
        rival.filter(|_| nouns.iter().all(|noun| noun.concept != own))
    }

    /// Whether the words round a noun make it `owner`'s, or make `value` the one meant by it.
    fn reads_as(&self, index: usize, owner: &str, value: &str, Range { start, end }: Range<usize>) -> bool {
        let (source, is_at) = (&self.sources[index], |name, at| self.spellings.is_at(name, (index, at)));
        (2..=start.min(3)).any(|back| source.is_word(start - back + 1, "s") && is_at(owner, start - back))
            || (source.is_word(end, "of") && is_at(owner, end + 1))
            || (is_at(value, end) && !source.is_word(end + 1, "s"))
    }
}

fn written(edge: Edge<'_>) -> String {
    format!("({})", edge.map(|name| quote(name).to_string()).join(", "))
}
