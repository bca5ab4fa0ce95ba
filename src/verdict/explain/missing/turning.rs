//! Finds where an answer turns: conditions on the missing facts, each of which is enough for one answer.
//!
//! A condition starts as the facts' values in one world. Facts that it can do without are dropped, and the rest are
//! widened until a world with another answer comes into reach.

use std::rc::Rc;

use super::unknowns::{Said, Unknown, written};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Set, Term};
use crate::limits::Halt;
use crate::solver::{Bound, Session};
use crate::syntax::ast::Comparison;
use crate::syntax::quote;
use crate::text::join_words;
use crate::values::Value;
use crate::verdict::explain::fields::{amount, sentence};

const MOST_CONDITIONS: usize = 6;
/// An answer that follows a number step by step has no turning points. This many of its steps end the search.
const MOST_STEPS: usize = 2;

/// One answer, with what is enough for it.
pub struct Turn {
    pub answer: Option<Value>,
    pub parts: Vec<Said>,
}

struct Limit {
    formula: Formula,
    said: Said,
    /// It holds a number to one value.
    is_step: bool,
}

pub struct Search<'a, 'g> {
    pub graph: &'g Graph,
    pub session: &'a mut Session<'g>,
    pub asked: &'a Term,
}

impl Search<'_, '_> {
    /// Conditions for the worlds that are `wanted`, and whether they cover them all.
    pub fn turns(&mut self, unknowns: &[&Unknown], wanted: Formula) -> Result<(Vec<Turn>, bool), Halt> {
        let (mut turns, mut uncovered, mut steps) = (Vec::new(), vec![wanted], 0);
        for unknown in unknowns {
            self.session.prepare(&unknown.term)?;
        }
        while let Some((world, answer)) = self.session.sample(self.asked, &[&Formula::And(uncovered.clone())])? {
            if turns.len() == MOST_CONDITIONS || steps == MOST_STEPS {
                return Ok((turns, false));
            }
            let mut point = Vec::new();
            for &unknown in unknowns {
                point.push((unknown, self.session.evaluator(&world).value(&unknown.term)?));
            }
            let other_answer = Formula::has_value(self.asked, answer).negated();
            let limits = self.widened(point, &other_answer)?;
            uncovered.push(Formula::And(limits.iter().map(|limit| limit.formula.clone()).collect()).negated());
            if limits.iter().any(|limit| limit.is_step) && self.has_many_answers()? {
                steps += 1;
                continue;
            }
            turns.push(Turn { answer, parts: limits.into_iter().map(|limit| limit.said).collect() });
        }
        Ok((turns, steps == 0))
    }

    fn has_many_answers(&mut self) -> Result<bool, Halt> {
        let mut unseen = Vec::new();
        while unseen.len() <= MOST_CONDITIONS {
            let Some((_, answer)) = self.session.sample(self.asked, &[&Formula::And(unseen.clone())])? else {
                return Ok(false);
            };
            unseen.push(Formula::has_value(self.asked, answer).negated());
        }
        Ok(true)
    }

    fn widened(&mut self, point: Vec<(&Unknown, Option<Value>)>, other_answer: &Formula) -> Result<Vec<Limit>, Halt> {
        let fixed = |(unknown, value): &(&Unknown, Option<Value>)| Formula::has_value(&unknown.term, *value);
        // Numbers go first, since a condition without them is the simpler one.
        let mut order: Vec<usize> = (0..point.len()).collect();
        order.sort_by_key(|&index| !is_ordered(point[index].0, point[index].1));
        let mut formulas: Vec<Formula> = point.iter().map(fixed).collect();
        let mut kept = Vec::new();
        for index in order {
            let own = std::mem::replace(&mut formulas[index], Formula::Constant(true));
            if self.session.could(&[&Formula::And(formulas.clone()), other_answer])? {
                formulas[index] = own;
                kept.push(index);
            }
        }
        let mut limits = Vec::new();
        for &index in kept.iter().rev() {
            formulas[index] = Formula::Constant(true);
            let ((unknown, value), others) = (point[index], Formula::And(formulas.clone()));
            let limit = match value.filter(|_| is_ordered(unknown, value)) {
                Some(value) => self.interval(unknown, value, Formula::And(vec![others, other_answer.clone()]))?,
                None => self.choices(unknown, &others, other_answer)?,
            };
            formulas[index] = limit.formula.clone();
            limits.push((index, limit));
        }
        limits.sort_by_key(|&(index, _)| index);
        Ok(limits.into_iter().map(|(_, limit)| limit).collect())
    }

    fn bound_where(&mut self, direction: Comparison, term: &Term, goals: Vec<Formula>) -> Result<Option<Value>, Halt> {
        self.session.suppositions.push(Rc::new(Formula::And(goals)));
        let bound = self.session.bound(direction, term);
        self.session.suppositions.pop();
        Ok(if let Bound::Reached(value) = bound? { Some(value) } else { None })
    }

    /// The widest stretch around a value in which no world is a `spoiler`.
    fn interval(&mut self, unknown: &Unknown, value: Value, spoiler: Formula) -> Result<Limit, Halt> {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
        let (graph, term) = (self.graph, &unknown.term);
        let is = |comparison, value| Formula::Compare(comparison, term.clone(), Term::Constant(value));
        let mut ends = Vec::new();
        for (outwards, inwards, inclusive) in [(Less, Greater, AtLeast), (Greater, Less, AtMost)] {
            let Some(outside) = self.bound_where(inwards, term, vec![spoiler.clone(), is(outwards, value)])? else {
                continue;
            };
            let between = vec![is(inwards, outside), is(inwards, value).negated()];
            let inside = self.bound_where(outwards, term, between)?.unwrap_or(value);
            // "Over 70" and "at least 1250" are how a rule would say it.
            let digits = |value| graph.name(value).replace('.', "").trim_end_matches('0').len();
            ends.push(if digits(outside) < digits(inside) { (inwards, outside) } else { (inclusive, inside) });
        }
        let formula = Formula::And(ends.iter().map(|&(comparison, end)| is(comparison, end)).collect());
        let is_step = !self.session.could(&[&formula, &is(Equal, value).negated()])?;
        if is_step || ends.is_empty() {
            let said = self.said(unknown, &[Some(value)]);
            return Ok(Limit { formula: is(Equal, value), said, is_step });
        }
        let sign = |comparison| match comparison {
            AtLeast => ("≥", ">="),
            AtMost => ("≤", "<="),
            Greater => (">", ">"),
            _ => ("<", "<"),
        };
        let path = format!("{}.{}", written(graph, unknown.subject), quote(&graph.spec(unknown.relation).name));
        let (texts, parts): (Vec<String>, Vec<String>) = ends
            .iter()
            .map(|&(comparison, end)| {
                let (shown, typed) = sign(comparison);
                (
                    format!("{shown} {}", amount(graph, unknown.relation, end)),
                    format!("{path} {typed} {}", graph.name(end)),
                )
            })
            .unzip();
        let said =
            Said { text: format!("{} {}", unknown.fact.name, texts.join(" and ")), written: parts.join(" and ") };
        Ok(Limit { formula, said, is_step })
    }

    /// Every value that is possible beside the `others`, and leaves no other answer.
    fn choices(&mut self, unknown: &Unknown, others: &Formula, other_answer: &Formula) -> Result<Limit, Halt> {
        let listed = match self.session.candidates(&Set::Single(unknown.term.clone().into())) {
            // A wide number comes here only where it is missing.
            Err(Halt::Limit(crate::diagnostic::Code::LimitRange, _)) => Vec::new(),
            listed => listed?,
        };
        let (mut values, mut ways) = (Vec::new(), Vec::new());
        for value in listed.into_iter().map(|(value, _)| Some(value)).chain([None]) {
            let is = Formula::has_value(&unknown.term, value);
            if self.session.could(&[others, &is])? && !self.session.could(&[others, &is, other_answer])? {
                values.push(value);
                ways.push(is);
            }
        }
        Ok(Limit { formula: Formula::Or(ways), said: self.said(unknown, &values), is_step: false })
    }

    fn said(&self, unknown: &Unknown, values: &[Option<Value>]) -> Said {
        let (graph, Unknown { subject, relation, .. }) = (self.graph, unknown);
        let (owner, name) = (written(graph, *subject), quote(&graph.spec(*relation).name));
        let one = |value: &Option<Value>| {
            let alternative = value.and_then(Value::number).and_then(|index| unknown.alternatives.get(index as usize));
            alternative.cloned().unwrap_or_else(|| match *value {
                Some(value) => Said {
                    text: sentence(graph, *subject, *relation, value),
                    written: format!("({owner}, {name}, {})", written(graph, value)),
                },
                None => Said {
                    text: format!("{} has no {}", graph.name(*subject), graph.spec(*relation).name.replace('_', " ")),
                    written: format!("not {owner}.{name} = {owner}.{name}"),
                },
            })
        };
        let (texts, parts): (Vec<String>, Vec<String>) =
            values.iter().map(one).map(|said| (said.text, said.written)).unzip();
        let names: Option<Vec<String>> = values.iter().map(|value| Some(amount(graph, *relation, (*value)?))).collect();
        match names.filter(|_| unknown.alternatives.is_empty()) {
            _ if values.len() == 1 => one(&values[0]),
            Some(names) => Said {
                text: format!("{} is {}", unknown.fact.name, join_words(&names, "or")),
                written: format!("({})", parts.join(" or ")),
            },
            None => {
                Said { text: format!("either {}", texts.join(" or ")), written: format!("({})", parts.join(" or ")) }
            }
        }
    }
}

fn is_ordered(unknown: &Unknown, value: Option<Value>) -> bool {
    unknown.alternatives.is_empty() && value.is_some_and(|value| value.thing().is_none())
}
