//! Rules that have the right names and numbers, but run the wrong way.

use std::ops::Range;

use super::finding::Finding;
use super::line::Line;
use super::pairing::Pairing;
use crate::diagnostic::Code;
use crate::english::{Phrases, lower_words};
use crate::syntax::ast::{Arithmetic, Comparison, Expr, ExprKind, Function};
use crate::syntax::office::{contains, is_denial, number_of};

impl<'a> Pairing<'a> {
    pub fn reversed_rule(&self, line: &Line<'a>) -> Option<Finding> {
        let (&[index], Some(claim)) = (line.cites.as_slice(), line.statement.expr()) else { return None };
        if line.claim().is_none() && !self.is_worded_option(line) {
            return None;
        }
        let crossing = self.crossed_clauses(line, claim, index);
        let (code, problem) =
            match self.reversed_order(line, claim, index).or_else(|| self.reversed_bound(claim, index)) {
                Some(problem) => (Code::ReversedRule, problem),
                None if crossing == Some(true) => {
                    (Code::ReversedRule, "this line's `if` and `then` seem to have changed places from")
                }
                None if crossing.is_some() => return None,
                None => (Code::NegationMismatch, self.mismatched_negation(line, claim, index)?),
            };
        let message = format!("{problem} {}: \"{}\"", self.sources[index].label, self.sources[index].text);
        Some(line.suspect(code, message))
    }

    fn reversed_order(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        let lesser = rules.lesser.find_in(&source.words).map(|cue| (cue, true));
        let mut cues: Vec<(Range<usize>, bool)> =
            lesser.chain(rules.greater.find_in(&source.words).map(|cue| (cue, false))).collect();
        let compares_things = |than: &Range<usize>| source.numbers.iter().all(|stated| stated.words.start != than.end);
        for than in rules.than.find_in(&source.words).filter(compares_things) {
            let clause = &source.words[source.clause_start(than.start, self.english)..than.start];
            let (is_fewer, is_more) = (rules.fewer.occur_in(clause), rules.more.occur_in(clause));
            // Whether "more expensive" is a higher position is the graph's own choice.
            let is_measured = contains(claim, |kind| matches!(kind, ExprKind::Quantified(Function::Count, ..)))
                || line.mentions.terms.iter().any(|term| self.spellings.shares_a_word(term, index));
            cues.extend((is_fewer != is_more && is_measured).then_some((than, is_fewer)));
        }
        cues.sort_by_key(|(cue, _)| cue.start);

        // Whether some cue has `first` on its left and `second` on its right, and says that `first` is the lesser or not.
        let says = |first: &'a Expr, second: &'a Expr, is_lesser: bool, is_denied: bool| {
            cues.iter().enumerate().any(|(place, (cue, cue_is_lesser))| {
                let next_cue = cues.get(place + 1).map_or(source.words.len(), |(next, _)| next.start.max(cue.end));
                let is_break = |&at: &usize| source.starts_clause(at, self.english) && source.words[at] != "and";
                let right = cue.end..(cue.end..next_cue).find(is_break).unwrap_or(next_cue);
                let is_negated = source.negates(source.clause_start(cue.start, self.english)..cue.start, self.english);
                let has = |term: &'a Expr, words: Range<usize>| self.is_side_within(line, term, index, words);
                let is_placed = match (has(first, 0..cue.start), has(second, right.clone())) {
                    (Some(left), Some(right)) => left && right,
                    (None, Some(right)) => right,
                    (Some(left), None) => left && !right.into_iter().any(|at| self.is_thing_at((index, at))),
                    (None, None) => false,
                };
                is_placed && (*cue_is_lesser != is_negated) == (is_lesser != is_denied)
            })
        };
        let mut orders = Vec::new();
        self.gather_orders(claim, false, &mut orders);
        let is_reversed = |&(low, high, is_denied): &(&'a Expr, &'a Expr, bool)| {
            let agrees = says(low, high, true, is_denied) || says(high, low, false, is_denied);
            // A line that has the pair both ways round takes no side.
            let is_mirror = |other: &(&Expr, &Expr, bool)| (other.0, other.1, other.2) == (high, low, is_denied);
            !agrees
                && !orders.iter().any(is_mirror)
                && (says(low, high, false, is_denied) || says(high, low, true, is_denied))
        };
        // Within a larger denial, or in a contrapositive, the words' own negations cannot be matched with the line's.
        let is_tangled = contains(claim, |kind| {
            matches!(kind, ExprKind::Not(inner) if !matches!(inner.kind, ExprKind::Triple(..) | ExprKind::Compare(..)))
                || matches!(kind, ExprKind::Quantified(Function::None, ..))
        });
        (!is_tangled && !rules.both_ways.occur_in(&source.words) && orders.iter().any(is_reversed))
            .then_some("this line's order seems the reverse of")
    }

    /// Whether a term's things, or else its number, stand among these words. `None` if it has neither.
    fn is_side_within(&self, line: &Line<'a>, term: &'a Expr, index: usize, words: Range<usize>) -> Option<bool> {
        let mentions = line.mentions_in(term);
        let things: Vec<&str> = mentions.things.into_iter().filter(|thing| self.is_in(thing, index)).collect();
        let number = if let &[(only, _)] = mentions.numbers.as_slice() { Some(only) } else { None };
        if things.is_empty() {
            let stated = &self.sources[index].numbers;
            return number.filter(|_| !matches!(term.kind, ExprKind::Arithmetic(..))).map(|number| {
                stated.iter().any(|stated| stated.value == number && words.contains(&stated.words.start))
            });
        }
        Some(things.iter().any(|thing| self.places(thing, index).any(|at| words.contains(&at))))
    }

    /// Each pair that a formula puts in order, the lesser first, and whether that is denied.
    fn gather_orders(&self, expr: &'a Expr, is_denied: bool, orders: &mut Vec<(&'a Expr, &'a Expr, bool)>) {
        use {
            Arithmetic::{Add, Subtract},
            Comparison::*,
            ExprKind::{Call, Compare, Not, Quantified, Triple},
        };
        let rules = &self.english.rules;
        let steps = |term: &Expr, sign| matches!(&term.kind, ExprKind::Arithmetic(by, _, step) if *by == sign && number_of(step).is_some());
        let is_distance =
            |kind: &ExprKind| matches!(kind, Call(..) | Quantified(..) | ExprKind::Arithmetic(Subtract, ..));
        let is_count = |side: &Expr| matches!(side.kind, Quantified(Function::Count, ..));
        let is_order = |low, high| !contains(expr, is_distance) || (is_count(low) && is_count(high));
        let is_named =
            |relation: &str, cues: &Phrases| self.vocabulary.defines(relation) && cues.occur_in(&lower_words(relation));
        let (low, high) = match &expr.kind {
            Not(inner) => return self.gather_orders(inner, !is_denied, orders),
            Compare(Less | AtMost, low, high) | Compare(Greater | AtLeast, high, low) if is_order(low, high) => {
                (low, high)
            }
            Compare(Equal, low, high) | Compare(Equal, high, low) if steps(low, Add) || steps(high, Subtract) => {
                (low, high)
            }
            Triple(low, relation, high) if is_named(&relation.text, &rules.lesser) => (low, high),
            Triple(high, relation, low) if is_named(&relation.text, &rules.greater) => (low, high),
            _ => return expr.children().into_iter().for_each(|child| self.gather_orders(child, is_denied, orders)),
        };
        orders.push((low, high, is_denied));
    }

    fn reversed_bound(&self, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        if source.is_negated || contains(claim, |kind| matches!(kind, ExprKind::Not(_))) {
            return None;
        }
        // Whether the sentence bounds a number from below, or from above. "No more than" beats the "more than" in it.
        let says = |number: i64, from_below: bool| {
            source.numbers.iter().filter(|stated| stated.value == number).any(|stated| {
                let [lower, upper] = [&rules.lower_bounds, &rules.upper_bounds].map(|cues| {
                    cues.find_in(&source.words).find(|cue| cue.end == stated.words.start).map_or(0, |cue| cue.len())
                });
                lower != upper && (lower > upper) == from_below
            })
        };
        let mut bounds = Vec::new();
        claim.walk(&mut |part| {
            if let ExprKind::Compare(bound, _, amount) | ExprKind::Quantity { bound, amount, .. } = &part.kind
                && let Some(number) = number_of(amount).filter(|_| !bound.is_equality())
            {
                bounds.push((number, bound.accepts(std::cmp::Ordering::Greater)));
            }
        });
        let is_reversed = |&(number, from_below): &(i64, bool)| {
            says(number, !from_below) && !says(number, from_below) && !bounds.contains(&(number, !from_below))
        };
        bounds.iter().any(is_reversed).then_some("this line's bound seems the reverse of")
    }

    /// The words of a sentence's condition and of its consequence.
    fn clauses(&self, index: usize) -> Option<[Range<usize>; 2]> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        let (words, end) = (&source.words, source.words.len());
        let mut conditions = rules.conditions.find_in(words);
        let (cue, None) = (conditions.next()?, conditions.next()) else { return None };
        if rules.both_ways.occur_in(words) || self.question.contains(&index) {
            return None;
        }
        if let Some(only) = rules.consequences.find_in(words).next() {
            return (only.start > 0).then_some([0..only.start, only.end..end]);
        }
        let then = (cue.end..end).find(|&at| words[at] == "then");
        let mut pauses = (cue.end + 1..end).filter(|&at| source.after_pause[at]);
        let sole_pause = pauses.next().filter(|_| pauses.next().is_none());
        match then.or(sole_pause.filter(|_| cue.start == 0)) {
            Some(turn) => Some([cue.end..turn, turn..(turn..end).find(|&at| words[at] == "otherwise").unwrap_or(end)]),
            None => (cue.start > 0 && !source.after_pause[cue.end.min(end - 1)..].contains(&true))
                .then_some([cue.end..end, 0..cue.start]),
        }
    }

    /// Nothing, unless a line's `if` and `then` have changed places. Then whether they kept their signs, as a
    /// contrapositive does not.
    fn crossed_clauses(&self, line: &Line<'a>, mut claim: &'a Expr, index: usize) -> Option<bool> {
        while let ExprKind::Quantified(Function::All, _, body) = &claim.kind {
            claim = body;
        }
        let ExprKind::If(condition, consequence, _) = &claim.kind else { return None };
        let [first, second] = self.clauses(index)?;
        let affinity = |part: &'a Expr, words: &Range<usize>| {
            let mentions = line.mentions_in(part);
            let names = mentions.names().filter(|name| self.places(name, index).any(|at| words.contains(&at)));
            let stated = || self.sources[index].numbers.iter().filter(|stated| words.contains(&stated.words.start));
            names.count() + mentions.values().filter(|&number| stated().any(|stated| stated.may_be(number))).count()
        };
        let straight = affinity(condition, &first) + affinity(consequence, &second);
        let crossed = affinity(condition, &second) + affinity(consequence, &first);
        let keeps_sign = |part, words| contains(part, is_denial) == self.sources[index].negates(words, self.english);
        let things = |part| std::collections::BTreeSet::from_iter(line.mentions_in(part).things);
        (crossed > straight).then(|| {
            things(condition) != things(consequence) && keeps_sign(condition, second) && keeps_sign(consequence, first)
        })
    }
}
