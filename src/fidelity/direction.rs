//! Rules that have the right names and numbers, but run the wrong way.

use std::ops::Range;

use super::line::{Line, contains, is_denial, number_of};
use super::pairing::Pairing;
use super::spelling::name_parts;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Arithmetic, Comparison, Expr, ExprKind, Function};

/// A part of a formula, and the words that it translates.
type Clause<'a> = (&'a Expr, Range<usize>);

impl<'a> Pairing<'a> {
    /// The lines that translate exactly one sentence, with its index.
    fn rules(&self) -> impl Iterator<Item = (&Line<'a>, &'a Expr, usize)> {
        self.lines.iter().filter(|line| !line.declares && !line.is_loose).filter_map(|line| {
            match line.cites.as_slice() {
                &[index] => Some((line, line.claim()?, index)),
                _ => None,
            }
        })
    }

    pub fn reversed_rules(&self) -> Vec<Diagnostic> {
        let warn = |(line, claim, index): (&Line<'a>, &'a Expr, usize)| {
            let (code, problem) = self
                .reversed_order(line, claim, index)
                .or_else(|| self.reversed_bound(claim, index))
                .or_else(|| self.reversed_condition(line, claim, index))
                .map(|problem| (Code::ReversedRule, problem))
                .or_else(|| {
                    let problem = self
                        .mismatched_negation(line, claim, index)
                        .or_else(|| self.undenied_part(line, claim, index))?;
                    Some((Code::NegationMismatch, problem))
                })?;
            let message = format!("{problem} {}: \"{}\"", self.sources[index].label, self.sources[index].text);
            Some(Diagnostic::new(code, message).on_lines([line.number]))
        };
        self.rules().filter_map(warn).collect()
    }

    fn reversed_order(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        let lesser = rules.lesser.find_in(&source.words).map(|cue| (cue, true));
        let mut cues: Vec<(Range<usize>, bool)> =
            lesser.chain(rules.greater.find_in(&source.words).map(|cue| (cue, false))).collect();
        for than in rules
            .than
            .find_in(&source.words)
            .filter(|than| source.numbers.iter().all(|stated| stated.words.start != than.end))
        {
            let clause = &source.words[source.clause_start(than.start, self.english)..than.start];
            let (is_fewer, is_more) = (rules.fewer.occur_in(clause), rules.more.occur_in(clause));
            cues.extend((is_fewer != is_more).then_some((than, is_fewer)));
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
            !agrees && (says(low, high, false, is_denied) || says(high, low, true, is_denied))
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
        let number = if let &[only] = mentions.numbers.as_slice() { Some(only) } else { None };
        if things.is_empty() {
            let stated = &self.sources[index].numbers;
            return number.filter(|_| !matches!(term.kind, ExprKind::Arithmetic(..))).map(|number| {
                stated.iter().any(|stated| stated.value == number && words.contains(&stated.words.start))
            });
        }
        Some(things.iter().any(|thing| self.is_within(thing, index, words.clone())))
    }

    /// Each pair that a formula puts in order, the lesser first, and whether that is denied.
    fn gather_orders(&self, expr: &'a Expr, is_denied: bool, orders: &mut Vec<(&'a Expr, &'a Expr, bool)>) {
        let rules = &self.english.rules;
        let is_offset = |term: &Expr, sign| matches!(&term.kind, ExprKind::Arithmetic(operator, _, step) if *operator == sign && number_of(step).is_some());
        match &expr.kind {
            ExprKind::Not(inner) => self.gather_orders(inner, !is_denied, orders),
            ExprKind::Compare(Comparison::Less | Comparison::AtMost, low, high)
            | ExprKind::Compare(Comparison::Greater | Comparison::AtLeast, high, low) => {
                let is_distance = [low, high].iter().any(|side| {
                    contains(side, |kind| {
                        matches!(
                            kind,
                            ExprKind::Call(..)
                                | ExprKind::Quantified(..)
                                | ExprKind::Arithmetic(Arithmetic::Subtract, ..)
                        )
                    })
                });
                let is_count = |side: &Expr| matches!(side.kind, ExprKind::Quantified(Function::Count, ..));
                if is_distance && !(is_count(low) && is_count(high)) {
                    [low, high].into_iter().for_each(|side| self.gather_orders(side, false, orders));
                } else {
                    orders.push((low, high, is_denied));
                }
            }
            ExprKind::Compare(Comparison::Equal, left, right)
                if is_offset(left, Arithmetic::Add) || is_offset(right, Arithmetic::Subtract) =>
            {
                orders.push((left, right, is_denied))
            }
            ExprKind::Compare(Comparison::Equal, left, right)
                if is_offset(right, Arithmetic::Add) || is_offset(left, Arithmetic::Subtract) =>
            {
                orders.push((right, left, is_denied))
            }
            ExprKind::Triple(subject, relation, object) if self.vocabulary.defines(&relation.text) => {
                let parts = name_parts(&relation.text);
                if parts.iter().any(|part| rules.lesser.contains(part)) {
                    orders.push((subject, object, is_denied));
                } else if parts.iter().any(|part| rules.greater.contains(part)) {
                    orders.push((object, subject, is_denied));
                }
            }
            _ => expr.children().into_iter().for_each(|child| self.gather_orders(child, is_denied, orders)),
        }
    }

    fn reversed_bound(&self, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        if contains(claim, |kind| matches!(kind, ExprKind::Not(_)))
            || source.negates(0..source.words.len(), self.english)
        {
            return None;
        }
        // Whether the sentence bounds a number from below, or from above. "No more than" beats the "more than" in it.
        let says = |number: i64, from_below: bool| {
            source.numbers.iter().filter(|stated| stated.value == number).any(|stated| {
                let start = |phrases: &crate::english::Phrases| {
                    phrases.find_in(&source.words).find(|cue| cue.end == stated.words.start).map(|cue| cue.start)
                };
                let (own, other) = if from_below {
                    (&rules.lower_bounds, &rules.upper_bounds)
                } else {
                    (&rules.upper_bounds, &rules.lower_bounds)
                };
                start(own).is_some_and(|own| start(other).is_none_or(|other| own < other))
            })
        };
        let mut bounds = Vec::new();
        claim.walk(&mut |part| match &part.kind {
            ExprKind::Compare(comparison, _, amount) | ExprKind::Quantity { bound: comparison, amount, .. }
                if !comparison.is_equality() =>
            {
                bounds.extend(
                    number_of(amount)
                        .map(|number| (number, matches!(comparison, Comparison::Greater | Comparison::AtLeast))),
                );
            }
            _ => {}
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

    /// A line's `if` and `then`, each with the clause that its names come from; and whether they changed places.
    fn matched_clauses(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<([Clause<'a>; 2], bool)> {
        let mut claim = claim;
        while let ExprKind::Quantified(Function::All, _, body) = &claim.kind {
            claim = body;
        }
        let ExprKind::If(condition, consequence, _) = &claim.kind else { return None };
        let [first, second] = self.clauses(index)?;
        let affinity = |part: &'a Expr, words: &Range<usize>| {
            let mentions = line.mentions_in(part);
            let parts = mentions.things.iter().chain(&mentions.terms).flat_map(|name| &self.spelling(name).parts);
            let names = parts.filter(|places| words.clone().any(|at| places.contains(&(index, at)))).count();
            let named_numbers = mentions.things.iter().flat_map(|name| &self.spelling(name).numbers);
            let is_stated = |number: &&i64| {
                self.sources[index]
                    .numbers
                    .iter()
                    .any(|stated| stated.value == **number && words.contains(&stated.words.start))
            };
            names + mentions.numbers.iter().chain(named_numbers).filter(is_stated).count()
        };
        let straight = affinity(condition, &first) + affinity(consequence, &second);
        let crossed = affinity(condition, &second) + affinity(consequence, &first);
        match straight.cmp(&crossed) {
            std::cmp::Ordering::Greater => Some(([(condition, first), (consequence, second)], false)),
            std::cmp::Ordering::Less => Some(([(condition, second), (consequence, first)], true)),
            std::cmp::Ordering::Equal => None,
        }
    }

    fn reversed_condition(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (clauses, is_crossed) = self.matched_clauses(line, claim, index)?;
        // The contrapositive also changes places, but it negates both parts.
        let keeps_sign = |(part, words): &(&Expr, Range<usize>)| {
            contains(part, is_denial) == self.sources[index].negates(words.clone(), self.english)
        };
        let [condition, consequence] = clauses.each_ref().map(|(part, _)| line.mentions_in(part).things);
        let is_distinct = condition.iter().any(|thing| !consequence.contains(thing))
            || consequence.iter().any(|thing| !condition.contains(thing));
        (is_crossed && is_distinct && clauses.iter().all(keeps_sign))
            .then_some("this line's `if` and `then` seem to have changed places from")
    }

    /// "Neither Kit nor Lou is first", with only one of the two denied.
    fn undenied_part(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let source = &self.sources[index];
        let is_denied_at = |at: usize| {
            let end = (at + 1..source.words.len()).find(|&next| source.starts_clause(next, self.english));
            source.negates(source.clause_start(at, self.english)..end.unwrap_or(source.words.len()), self.english)
        };
        let parts =
            || self.citing(index).filter(|other| !other.is_loose).filter_map(Line::claim).flat_map(Expr::conjuncts);
        let is_twin = |part: &Expr, other: &Expr| match (&part.kind, &other.kind) {
            (ExprKind::Triple(_, relation, _), ExprKind::Not(denied)) => {
                matches!(&denied.kind, ExprKind::Triple(_, same, _) if same == relation)
            }
            (ExprKind::In(..), ExprKind::Not(denied)) => matches!(denied.kind, ExprKind::In(..)),
            _ => false,
        };
        let is_undenied = |part: &'a Expr| {
            let is_only_denied = |thing: &&str| {
                let mut places =
                    (0..source.words.len()).filter(|&at| self.spelling(thing).is_at((index, at))).peekable();
                places.peek().is_some() && places.all(is_denied_at)
            };
            parts().any(|other| is_twin(part, other)) && line.mentions_in(part).things.iter().any(is_only_denied)
        };
        claim.conjuncts().into_iter().any(is_undenied).then_some("part of this line seems to lack a negation of")
    }

    fn mismatched_negation(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let source = &self.sources[index];
        let parts: Vec<(Vec<&Expr>, Range<usize>)> = match self.matched_clauses(line, claim, index) {
            Some((clauses, false)) => clauses.map(|(part, words)| (vec![part], words)).into(),
            Some((_, true)) => return None,
            None => {
                let supposition = (0..source.words.len())
                    .rfind(|&at| source.after_pause[at])
                    .filter(|_| self.question.contains(&index));
                let siblings = self.citing(index).filter(|other| !other.is_loose).filter_map(Line::claim);
                vec![(siblings.collect(), 0..supposition.unwrap_or(source.words.len()))]
            }
        };
        parts.into_iter().find_map(|(formulas, words)| {
            let has =
                |is_wanted: &dyn Fn(&ExprKind) -> bool| formulas.iter().any(|formula| contains(formula, is_wanted));
            if source.negates(words.clone(), self.english) {
                // Other forms can exclude something without a `not`, and so can naming the value that is left.
                let is_positive = !has(&|kind| match kind {
                    // `c != Kit` only keeps a variable apart from a thing.
                    ExprKind::Compare(Comparison::NotEqual, left, right) => {
                        left.as_name().is_none() || right.as_name().is_none()
                    }
                    ExprKind::Compare(comparison, ..) | ExprKind::Quantity { bound: comparison, .. } => {
                        *comparison != Comparison::Equal
                    }
                    ExprKind::Xor(..)
                    | ExprKind::Iff(..)
                    | ExprKind::Choice(..)
                    | ExprKind::Call(Function::Count, _)
                    | ExprKind::Quantified(Function::Count | Function::All, ..) => true,
                    ExprKind::Triple(_, relation, _) => {
                        relation.text == "is"
                            || name_parts(&relation.text).iter().any(|part| {
                                self.english.rules.lesser.contains(part) || self.english.rules.greater.contains(part)
                            })
                    }
                    other => is_denial(other),
                });
                let mentions = &line.mentions;
                let is_literal =
                    mentions.things.iter().all(|thing| self.is_in(thing, index) || self.is_sole_subject(thing))
                        && mentions.numbers.iter().all(|&number| source.states(number) || number == 1);
                (is_positive
                    && is_literal
                    && !self.english.question.except.occur_in(&source.words)
                    && !has(&|kind| matches!(kind, ExprKind::Quantity { .. }) && !self.vocabulary.is_empty()))
                .then_some("this line seems to lack a negation of")
            } else {
                let excludes = self.english.rules.exclusions.occur_in(&source.words[words]);
                let is_rewritten = |formula: &&Expr| {
                    contains(formula, |kind| matches!(kind, ExprKind::Quantified(..) | ExprKind::Or(_)))
                        && !matches!(formula.kind, ExprKind::Not(_))
                };
                let own = if formulas.len() == 1 { formulas[0] } else { claim };
                let is_literal =
                    line.mentions.things.iter().all(|thing| self.is_in(thing, index) || self.is_sole_subject(thing));
                let denies = contains(own, |kind| {
                    matches!(kind, ExprKind::Not(_) | ExprKind::Compare(Comparison::NotEqual, ..))
                });
                (denies && is_literal && !excludes && !is_rewritten(&own))
                    .then_some("this line has a negation that is not in")
            }
        })
    }
}
