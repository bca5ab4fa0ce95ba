//! Numbers that a line and its sentence do not share.

use indexmap::IndexSet;

use super::line::{Line, is_denial, number_of};
use super::pairing::Pairing;
use super::source::{Source, Stated};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Arithmetic, Comparison, Expr, ExprKind, Function};
use crate::text::join_words;

impl Pairing<'_> {
    pub fn stray_numbers(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for line in self.lines.iter().filter(|line| !line.cites.is_empty()) {
            let context = self.context(line);
            let strays = line
                .mentions
                .numbers
                .iter()
                .filter(|&&number| !context.iter().any(|&source| self.may_have(line, source, number)));
            let strays: Vec<String> = strays.collect::<IndexSet<_>>().into_iter().map(i64::to_string).collect();
            if !strays.is_empty() {
                let message = format!("{} does not have the number {}", self.cited(line), join_words(&strays, "or"));
                let fix = "state only what the sentence says, and leave conclusions to the checker";
                findings
                    .push(Diagnostic::new(Code::NumberNotInSentence, message).on_lines([line.number]).with_fix(fix));
            }
        }
        findings
    }

    fn may_have(&self, line: &Line<'_>, index: usize, number: i64) -> bool {
        let (source, english) = (&self.sources[index], self.english);
        let is_implied =
            english.implied_numbers.get(&number.to_string()).is_some_and(|words| words.occur_in(&source.words));
        let is_negated = source.negates(0..source.words.len(), english);
        let is_in_a_name =
            source.words.iter().any(|word| word.trim_start_matches(char::is_alphabetic).parse() == Ok(number));
        let counts = line.has(|kind| {
            matches!(
                kind,
                ExprKind::Quantity { .. }
                    | ExprKind::Call(Function::Count, _)
                    | ExprKind::Quantified(Function::Count, ..)
            )
        });
        // What an option's list leaves out has none, and "has 1 place" only says that there is a place.
        let is_tacit = match number {
            0 => is_negated || index >= self.sentence_count,
            1 => counts && (is_implied || self.vocabulary.is_empty()),
            _ => false,
        };
        let is_a_total = counts && source.numbers.iter().any(|stated| self.may_add_up_to(stated, index, number));
        let is_one_more = counts && number == 1 && is_negated && english.rules.additions.occur_in(&source.words);
        if source.states(number) || is_in_a_name || is_tacit || is_a_total || is_one_more || (is_implied && number != 1)
        {
            return true;
        }
        let is_anywhere = || self.sources.iter().any(|other| other.states(number)) || self.is_a_size(number);
        if line.declares {
            let spans_a_size = line.mentions.ranges.contains(&(0, number)) && self.is_a_size(number.saturating_add(1));
            return number <= 1
                || spans_a_size
                || is_anywhere()
                || !line.mentions.ranges.is_empty() && self.sources.iter().all(|other| other.numbers.is_empty());
        }
        let is_in_a_range = || {
            self.lines
                .iter()
                .filter(|other| other.declares)
                .flat_map(|other| &other.mentions.ranges)
                .any(|&(low, high)| (low..=high).contains(&number))
        };
        let is_worked_out = english.rules.arithmetic.occur_in(&source.words) || self.names_a_series_member(source);
        let wraps = line.has(|kind| matches!(kind, ExprKind::Arithmetic(Arithmetic::Modulo, ..)));
        let lists_values = line.has(|kind| matches!(kind, ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Or(_)));
        let is_relative =
            is_negated || english.rules.lesser.occur_in(&source.words) || english.rules.greater.occur_in(&source.words);
        // The options of "in order from first to last" give places by position alone.
        let is_a_place = index >= self.sentence_count
            && usize::try_from(number).is_ok_and(|place| place <= source.words.len())
            && source.numbers.is_empty();
        let is_near = source.numbers.iter().any(|stated| self.may_shift(line, source, stated, number));
        wraps
            || is_a_place
            || ((is_worked_out || (is_relative && lists_values)) && (is_in_a_range() || is_anywhere()))
            || self.is_a_binders_range(line, number)
            || (!line.is_plain() && (number <= 1 || is_near || (source.numbers.is_empty() && counts && number == 2)))
    }

    /// "Kit and two others" may be written as 3, and Kit's "two other sisters", besides one who is named, too.
    pub fn may_add_up_to(&self, stated: &Stated, index: usize, total: i64) -> bool {
        let named = || (0..self.sources[index].words.len()).filter(|&at| self.is_thing_at((index, at))).count() as i64;
        stated.is_additional && [1, named()].contains(&total.saturating_sub(stated.value))
    }

    fn names_a_series_member(&self, source: &Source<'_>) -> bool {
        let series = self.english.names.series.iter().filter(|series| series.len() > 2);
        series
            .flatten()
            .any(|member| source.words.iter().enumerate().any(|(at, word)| word == member && source.is_capitalised(at)))
    }

    /// The ends of `all(d in 1..5: …)` restate a declaration.
    fn is_a_binders_range(&self, line: &Line<'_>, number: i64) -> bool {
        let bounds =
            |set: &Expr| matches!(&set.kind, ExprKind::Range(..)) && line.mentions_in(set).numbers.contains(&number);
        line.has(
            |kind| matches!(kind, ExprKind::Quantified(_, binders, _) if binders.iter().any(|(_, set)| bounds(set))),
        )
    }

    /// Whether the graph declares just this many things or values at once.
    fn is_a_size(&self, number: i64) -> bool {
        self.lines.iter().filter(|line| line.declares).any(|line| {
            let mentions = &line.mentions;
            [mentions.things.len(), mentions.numbers.len()].contains(&(number as usize)) && mentions.ranges.is_empty()
        })
    }

    pub fn missing_numbers(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        // A story told in a pack's nouns is full of ages and dates; the numbers that matter there are counts.
        if !self.vocabulary.is_empty() && self.lines.iter().all(|line| line.mentions.numbers.is_empty()) {
            return findings;
        }
        for index in self.substantive().filter(|&index| self.is_translated(index)) {
            if self.question.contains(&index) && self.is_about_a_rule() {
                continue;
            }
            let (source, lines) = (&self.sources[index], self.translating(index));
            let mut reported = IndexSet::new();
            let missing = source.numbers.iter().filter(|stated| {
                !reported.contains(&stated.value)
                    && !self.accounts_for(&lines, index, stated)
                    && reported.insert(stated.value)
            });
            let missing: IndexSet<String> =
                missing.map(|stated| format!("\"{}\"", source.quote(stated.words.clone()))).collect();
            if !missing.is_empty() {
                let missing = join_words(&Vec::from_iter(missing), "and");
                let message = format!("{} has {missing}, but its lines do not: \"{}\"", source.label, source.text);
                findings.push(Diagnostic::new(Code::NumberNotInGraph, message).on_lines(self.labelled_lines(index)));
            }
        }
        findings
    }

    fn accounts_for(&self, lines: &[&Line<'_>], index: usize, stated: &Stated) -> bool {
        let (source, value) = (&self.sources[index], stated.value);
        let has = |line: &&Line<'_>| {
            let mut names = line.mentions.things.iter().chain(&line.mentions.terms).map(|name| self.spelling(name));
            line.mentions.numbers.iter().any(|&number| {
                number == value
                    || self.may_shift(line, source, stated, number)
                    || self.may_add_up_to(stated, index, number)
            }) || names.any(|name| name.numbers.contains(&value) || name.is_at((index, stated.words.start)))
        };
        let is_in_range =
            |line: &Line<'_>| line.mentions.ranges.iter().any(|&(low, high)| (low..=high).contains(&value));
        if lines.iter().any(has) {
            return true;
        }
        let is_all_setup = lines.iter().any(|line| line.declares);
        let is_declared = || self.lines.iter().filter(|line| line.declares).any(|line| has(&line) || is_in_range(line));
        let things_here = (0..source.words.len()).filter(|&at| self.is_thing_at((index, at))).count();
        // "One" and "two" are as often pronouns ("no two", "the one who") as quantities.
        let rules = &self.english.rules;
        let is_measured = [&rules.exactly, &rules.lower_bounds, &rules.upper_bounds]
            .iter()
            .any(|cues| cues.find_in(&source.words).any(|cue| cue.end == stated.words.start));
        let is_counted = lines.iter().all(|line| !line.declares)
            && lines.iter().any(|line| line.claim().is_some() && line.has(fixes_a_count))
            && (is_measured || !self.is_a_size(value) && value > 2);
        let is_vague = !is_counted
            && !stated.in_digits
            && !stated.is_ordinal
            && (value == 1
                || (value == 2 && self.vocabulary.is_empty())
                || self.is_a_size(value)
                || value as usize == things_here);
        let is_a_complement =
            source.negates(0..source.words.len(), self.english) && !lines.iter().any(|line| line.has(is_denial));
        let names_a_place =
            stated.is_ordinal && !stated.in_digits && lines.iter().all(|line| line.mentions.numbers.is_empty());
        let is_framing = (self.question.contains(&index) || index >= self.sentence_count)
            && !stated.in_digits
            && lines.iter().all(|line| line.claim().is_none());
        lines.iter().any(|line| {
            is_in_range(line) || line.has(|kind| matches!(kind, ExprKind::Arithmetic(Arithmetic::Modulo, ..)))
        }) || is_vague
            || is_a_complement
            || names_a_place
            || is_framing
            || (is_all_setup && is_declared())
    }

    /// "More than 2" may be written `>= 3`, "at least 2" as `> 1`, and "two between them" as a difference of 3.
    fn may_shift(&self, line: &Line<'_>, source: &Source<'_>, stated: &Stated, number: i64) -> bool {
        let (rules, at) = (&self.english.rules, stated.words.start);
        let before = &source.words[at.saturating_sub(3)..at];
        let is_strict = || {
            [&rules.than, &rules.lesser, &rules.greater].iter().any(|cues| cues.occur_in(before))
                && !rules.negations.occur_in(before)
        };
        let shifts = |kind: &ExprKind| match kind {
            ExprKind::Compare(comparison, ..) | ExprKind::Quantity { bound: comparison, .. } => match comparison {
                Comparison::Less | Comparison::Greater => !is_strict(),
                Comparison::AtMost | Comparison::AtLeast => is_strict(),
                Comparison::Equal | Comparison::NotEqual => false,
            },
            ExprKind::Arithmetic(..) => true,
            _ => false,
        };
        stated.value.abs_diff(number) == 1 && line.has(shifts)
    }
}

/// Whether this compares a count with a number.
fn fixes_a_count(kind: &ExprKind) -> bool {
    match kind {
        ExprKind::Quantity { amount, .. } => number_of(amount).is_some(),
        ExprKind::Compare(_, count, amount) => {
            number_of(amount).is_some()
                && matches!(count.kind, ExprKind::Call(Function::Count, _) | ExprKind::Quantified(Function::Count, ..))
        }
        _ => false,
    }
}
