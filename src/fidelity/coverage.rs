//! Sentences that no line translates.

use rustc_hash::FxHashSet;

use super::finding::{Finding, Weight};
use super::line::Line;
use super::pairing::Pairing;
use crate::diagnostic::Code;
use crate::syntax::office::Office;

impl<'a> Pairing<'a> {
    pub fn unknown_labels(&self) -> Vec<Finding> {
        let is_unknown = |label: &&String| {
            let number = label.strip_prefix(['s', 'S']).and_then(|digits| digits.parse::<usize>().ok());
            number.is_some_and(|number| number == 0 || number > self.sentence_count)
        };
        let warn = |line: &Line<'_>| {
            let label = line.statement.labels.iter().find(is_unknown)?;
            let message = format!("there is no sentence {label}; the last is s{}", self.sentence_count);
            Some(line.suspect(Code::NoSuchSentence, message))
        };
        self.lines.iter().filter(|line| line.statement.is_premise()).filter_map(warn).collect()
    }

    pub fn uncited_sentences(&self) -> Vec<Finding> {
        let warn = |index: usize| {
            let (label, text) = (&self.sources[index].label, self.sources[index].text);
            let message = format!("no line cites {label}: \"{text}\"");
            let fix = format!("if it bears on the question, translate it in a line that starts `{label}:`");
            Some(self.substance(index)?.finding(Code::UncitedSentence, message, []).with_fix(fix))
        };
        (0..self.question.start).filter(|&index| !self.is_translated(index)).filter_map(warn).collect()
    }

    /// Whether a line cites it, or one with no label may have come from it. Declaring a thing says nothing about it.
    fn is_translated(&self, source: usize) -> bool {
        let may_be_from_it = |line: &Line<'_>| {
            let refers = line.office == Office::States && self.sources[source].has_pronoun;
            let is_there = |thing: &&str| refers || self.is_in(thing, source) || self.is_understood(thing);
            line.mentions.names().any(|name| self.spellings.shares_a_word(name, source))
                && line.mentions.things.iter().filter(|thing| self.named.contains(*thing)).all(is_there)
        };
        let is_declared = |thing: &&str| self.citing(source).any(|line| line.mentions.things.contains(thing));
        let is_setup = || {
            self.is_before_the_rules(source)
                || self.introduces(source)
                || self.mentioned[source].iter().all(is_declared)
        };
        self.citing(source).any(|line| !line.declares() || line.defines().is_some() || is_setup())
            || self.lines.iter().any(|line| line.is_loose && may_be_from_it(line))
    }

    /// Whether a sentence is the first to list a whole group.
    pub fn introduces(&self, source: usize) -> bool {
        let is_new = |thing: &&&str| self.mentioned.iter().position(|things| things.contains(thing)) == Some(source);
        self.groups.iter().rev().skip(1).any(|group| {
            let mut named = group.iter().filter(|thing| self.named.contains(*thing));
            named.clone().count() > 1 && named.all(|thing| is_new(&thing))
        })
    }

    fn is_before_the_rules(&self, source: usize) -> bool {
        (0..=source).all(|earlier| self.citing(earlier).all(|line| line.office != Office::States))
    }

    /// How surely a sentence states something in the graph's own terms.
    fn substance(&self, index: usize) -> Option<Weight> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        // A name whose words all belong to a longer one does not count.
        let (mut things, mut seen) = (self.mentioned[index].clone(), FxHashSet::default());
        things.sort_by_key(|thing| std::cmp::Reverse(self.spellings.parts(thing).len()));
        things.retain(|thing| self.spellings.parts(thing).iter().filter(|&&part| seen.insert(part)).count() > 0);
        if source.text.ends_with(':') || source.text.contains('?') {
            return None;
        }
        if self.vocabulary.has_nouns {
            let nouns = self.vocabulary.find_in(source);
            let joins_them = |line: &Line<'_>| things.iter().all(|thing| line.mentions.things.contains(thing));
            let is_repeated =
                things.len() == 2 && self.compared().filter(|line| line.claim().is_some()).any(joins_them);
            let is_owned = |at: usize| things.len() > 1 || (at > 0 && source.is_word(at - 1, "s"));
            let relates = !things.is_empty() && nouns.iter().any(|noun| noun.is_relation && is_owned(noun.words.start));
            return match (relates && !is_repeated) || !self.counts_said(index).is_empty() {
                true => Some(Weight::Certain),
                false => (!nouns.is_empty() && things.len() == 1).then_some(Weight::Gap),
            };
        }
        let constrains =
            source.is_negated || rules.lesser.occur_in(&source.words) || rules.greater.occur_in(&source.words);
        let is_definite = constrains || !source.numbers.is_empty() || rules.cues.occur_in(&source.words);
        let mut terms = self.lines.iter().flat_map(|line| &line.mentions.terms);
        let has_term = terms.any(|term| term.len() > 2 && self.spellings.is_surely_in(term, index));
        // What declarations say is spread over the opening sentences in no fixed way.
        let may_cover = |line: &Line<'_>| line.declares() && line.cites.last().is_none_or(|&cited| cited + 1 >= index);
        let may_be_declared = self.is_before_the_rules(index) && self.lines.iter().any(may_cover);
        let has_digits = source.numbers.iter().any(|stated| stated.in_digits);
        let is_roll = self.introduces(index) && !constrains && !rules.conditions.occur_in(&source.words);
        match things.len() {
            2.. if is_roll => Some(if things.len() > 2 { Weight::Faint } else { Weight::Gap }),
            2.. => Some(Weight::Certain),
            1 if (has_term || is_definite) && !may_be_declared => Some(Weight::Certain),
            1 => Some(Weight::Gap),
            _ => (!may_be_declared && is_definite && (has_term || has_digits)).then_some(Weight::Gap),
        }
    }

    /// The pack's words in each sentence that none of its lines has: what the text could say against a default.
    pub fn unused_words(&self) -> Vec<(usize, &'a str)> {
        let in_sentence = |index: usize| {
            let lines = self.citing(index).chain(self.lines.iter().filter(|line| line.is_loose));
            let names = lines.flat_map(|line| line.mentions.names());
            let used: FxHashSet<&str> = names.filter_map(|name| self.vocabulary.relation(name)).collect();
            let nouns = self.vocabulary.find_in(&self.sources[index]).into_iter();
            nouns
                .filter(move |noun| noun.is_relation && !used.contains(noun.concept))
                .map(move |noun| (index, noun.concept))
        };
        (0..self.question.start).flat_map(in_sentence).collect()
    }
}
