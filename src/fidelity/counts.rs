//! Checks on a pack's nouns: "3 sisters" against `(Kit, has, 3 sisters)`, and whose they are.

use std::ops::Range;

use super::finding::{Finding, Weight};
use super::line::Line;
use super::pairing::Pairing;
use crate::diagnostic::Code;
use crate::english::Stated;
use crate::syntax::ast::{Comparison, Expr, ExprKind};
use crate::syntax::office::{number_of, typing};

/// How many words may stand between a number and its noun, as in "3 younger half sisters".
const MOST_ADJECTIVES: usize = 2;

/// An exact count that a line states.
struct Count<'a> {
    line: usize,
    owner: &'a Expr,
    amount: i64,
    nouns: Vec<&'a str>,
}

/// A count that a sentence states.
pub(super) struct Said<'a> {
    amount: i64,
    noun: &'a str,
    words: Range<usize>,
    /// As in "two other sisters", where the whole is larger.
    is_additional: bool,
}

impl<'a> Pairing<'a> {
    pub fn mismatched_counts(&self, index: usize) -> Vec<Finding> {
        let (source, mut findings) = (&self.sources[index], Vec::new());
        let lines = || self.citing(index).filter(|line| line.claim().is_some());
        let mut counts: Vec<Count<'_>> = lines().flat_map(|line| self.counts_stated(line)).collect();
        let has_counts = !counts.is_empty();
        for said in self.counts_said(index).iter().filter(|said| !said.is_additional && lines().next().is_some()) {
            let (label, quoted) = (&source.label, source.quote(said.words.clone()));
            let fits = |count: &Count<'_>| count.amount == said.amount && count.nouns.contains(&said.noun);
            if let Some(at) = counts.iter().position(|count| fits(count) && self.may_own(count.owner, index, said)) {
                counts.remove(at);
            } else if let Some(at) = counts.iter().position(fits) {
                let message = format!("in {label}, \"{quoted}\" belongs to someone else: \"{}\"", source.text);
                findings.push(Weight::Likely.finding(Code::WrongOwner, message, [counts.remove(at).line]));
            } else {
                // "Two sons, Al and Bo" may be written as edges, and a count as a formula.
                let has_noun = |term: &&str| self.vocabulary.relation(term) == Some(said.noun);
                let rewordings: Vec<_> = lines()
                    .filter(|line| line.mentions.terms.iter().any(has_noun) && self.counts_stated(line).is_empty())
                    .collect();
                let is_reworded = !rewordings.is_empty();
                let has_amount = rewordings.iter().any(|line| line.mentions.values().any(|value| value == said.amount));
                let message = format!("{label} says \"{quoted}\", but none of its lines has that count");
                let weight = match counts.iter().any(|count| count.nouns.contains(&said.noun)) {
                    false if has_amount => continue,
                    false if is_reworded || (!has_counts && self.mentioned[index].len() > 1) => Weight::Faint,
                    _ => Weight::Likely,
                };
                findings.push(weight.finding(Code::CountMismatch, message, lines().map(|line| line.number)));
            }
        }
        findings
    }

    fn counts_stated(&self, line: &Line<'a>) -> Vec<Count<'a>> {
        let count = |part: &'a Expr| {
            let ExprKind::Triple(owner, _, object) = &part.kind else { return None };
            let ExprKind::Quantity { bound: Comparison::Equal, amount, nouns } = &object.kind else { return None };
            let nouns = nouns.iter().flatten().filter_map(|noun| self.vocabulary.relation(&noun.text)).collect();
            Some(Count { line: line.number, owner, amount: number_of(amount)?, nouns })
        };
        line.claim().map(Expr::conjuncts).unwrap_or_default().into_iter().filter_map(count).collect()
    }

    /// Each noun with a number or a negation just before it. "Two of her sons" and "not his son" count nothing.
    pub fn counts_said(&self, index: usize) -> Vec<Said<'a>> {
        let (source, english) = (&self.sources[index], self.english);
        let (mut said, mut earliest) = (Vec::new(), 0);
        for noun in self.vocabulary.find_in(source).into_iter().filter(|noun| noun.is_relation) {
            let at = noun.words.start;
            let reach = at.saturating_sub(MOST_ADJECTIVES + 1).max(earliest).max(source.clause_start(at, english));
            earliest = noun.words.end;
            // An opening "One brother" may be one of several.
            let counts = |stated: &&Stated| !stated.is_ordinal && (stated.value, stated.words.start) != (1, 0);
            let number = source.numbers.iter().filter(counts).rfind(|stated| (reach..at).contains(&stated.words.start));
            let none =
                || source.negations(0..at, english).filter(|&place| place >= reach).last().map(|place| (0, place));
            let Some((amount, start)) = number.map(|stated| (stated.value, stated.words.start)).or_else(none) else {
                continue;
            };
            let is_determiner =
                |word: &String| english.names.fillers.contains(word) || english.names.pronouns.contains(word);
            let around = &source.words[start.saturating_sub(1)..source.words.len().min(noun.words.end + 1)];
            let is_additional = english.rules.additions.occur_in(around);
            if (is_additional && amount > 0) || !is_additional && !source.words[start + 1..at].iter().any(is_determiner)
            {
                said.push(Said { amount, noun: noun.concept, words: start..noun.words.end, is_additional });
            }
        }
        said
    }

    /// Whether a term may be the subject of the "has" that leads up to a count. It may, where the words leave a doubt.
    fn may_own(&self, owner: &Expr, index: usize, said: &Said<'_>) -> bool {
        let (source, names) = (&self.sources[index], &self.english.names);
        let is_having = |at: &usize| names.having.contains(&source.words[*at]);
        let is_other = |at: usize| self.is_thing_at((index, at)) || names.pronouns.contains(&source.words[at]);
        let Some(verb) = (0..said.words.start).rfind(is_having) else { return true };
        let Some(head) = (0..verb).rfind(|at| !is_having(at)) else { return true };
        let end = if names.relative.contains(&source.words[head]) { head } else { head + 1 };
        let role = self.vocabulary.find_in(source).into_iter().find(|noun| noun.is_relation && noun.words.end == end);
        let is_joined =
            head > 0 && ["of", "and"].contains(&source.words[head - 1].as_str()) && self.mentioned[index].len() > 1;
        match (&owner.kind, role) {
            _ if (verb..said.words.start).any(is_other) => true,
            (ExprKind::Path(_, step), Some(role)) => self.vocabulary.relation(&step.text) == Some(role.concept),
            (ExprKind::Name(name), Some(role)) => {
                !self.named.contains(name.as_str()) || self.holds_role(name, role.concept)
            }
            _ if !self.is_thing_at((index, head)) || (is_joined && source.words[head - 1] == "of") => true,
            (ExprKind::Name(name), None) => {
                self.spellings.is_at(name, (index, head))
                    || (is_joined && head > 1 && self.spellings.is_at(name, (index, head - 2)))
            }
            (kind, None) => !matches!(kind, ExprKind::Path(..)),
            _ => true,
        }
    }

    /// Whether an edge makes this thing someone's `role`.
    pub fn holds_role(&self, thing: &str, role: &str) -> bool {
        self.lines.iter().filter_map(Line::claim).flat_map(Expr::conjuncts).any(|part| {
            matches!(&part.kind, ExprKind::Triple(_, relation, object)
                if object.as_name() == Some(thing) && self.vocabulary.relation(&relation.text) == Some(role))
        })
    }

    /// `(Kit, is_a, male)` where the sentence calls Kit "she".
    pub fn mismatched_type(&self, line: &Line<'a>) -> Option<Finding> {
        let (&[index], (subject, kind)) = (line.cites.as_slice(), typing(line.claim()?)?) else { return None };
        let (thing, source, types) = (subject.as_name()?, &self.sources[index], &self.vocabulary.type_words);
        let is_alone =
            self.named.contains(thing) && self.mentioned[..=index].iter().flatten().all(|&other| other == thing);
        let found = types.values().find_map(|words| words.find_in(&source.words).next())?;
        let message = format!("this line makes {thing} {kind}, but {} says \"{}\"", source.label, source.quote(found));
        (is_alone && !types.get(kind)?.occur_in(&source.words)).then(|| line.suspect(Code::TypeAgainstText, message))
    }
}
