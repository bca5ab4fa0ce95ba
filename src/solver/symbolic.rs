//! The values of terms across all worlds at once, with their arithmetic and comparisons.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Grounder;
use super::circuit::{Gate, Linear, Lit};
use crate::graph::calculate;
use crate::limits::Halt;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::values::Value;

/// Up to this many combinations, arithmetic is done case by case, which keeps the problem Boolean.
pub(super) const MOST_COMBINATIONS: usize = 4_096;

/// Up to this many cases exclude each other, and are compared, pair by pair.
pub(super) const FEW_CASES: usize = 4;

/// Values, each with the condition under which it is taken, or is a member.
pub(super) type Cases = Vec<(Value, Lit)>;

#[derive(Clone, Debug)]
pub(super) enum Symbolic {
    /// At most one case holds; with none, the value is missing.
    Cases(Cases),
    /// A number, which is missing unless the literal holds.
    Sum(Lit, Linear),
}

impl Symbolic {
    pub fn constant(value: Value) -> Self {
        Self::Cases(vec![(value, Lit::TRUE)])
    }

    pub fn sum(present: Lit, sum: Linear) -> Self {
        match sum.as_constant() {
            _ if present == Lit::FALSE => Self::Cases(Vec::new()),
            Some(number) => Self::Cases(vec![(Value::Number(number), present)]),
            None => Self::Sum(present, sum),
        }
    }
}

impl Grounder<'_> {
    /// Joins cases that have the same value.
    pub(super) fn merged(&mut self, cases: Cases) -> Cases {
        let mut conditions = IndexMap::<Value, Vec<Lit>, FxBuildHasher>::default();
        for (value, condition) in cases.into_iter().filter(|&(_, condition)| condition != Lit::FALSE) {
            conditions.entry(value).or_default().push(condition);
        }
        conditions.into_iter().map(|(value, conditions)| (value, self.circuit.or(conditions))).collect()
    }

    pub(super) fn present(&mut self, value: &Symbolic) -> Lit {
        match value {
            Symbolic::Cases(cases) => self.circuit.or(cases.iter().map(|&(_, condition)| condition)),
            Symbolic::Sum(present, _) => *present,
        }
    }

    fn numbers(&self, cases: &Cases) -> Vec<(i64, Lit)> {
        cases.iter().filter_map(|&(value, condition)| Some((self.graph.number(value)?, condition))).collect()
    }

    pub(super) fn as_sum(&mut self, value: &Symbolic) -> Result<(Lit, Linear), Halt> {
        let numbers = match value {
            Symbolic::Sum(present, sum) => return Ok((*present, sum.clone())),
            Symbolic::Cases(cases) => self.numbers(cases),
        };
        let least = numbers.iter().map(|&(number, _)| number).min().unwrap_or(0);
        let mut sum = Linear::constant(least);
        for &(number, condition) in &numbers {
            sum.add_flag(number.checked_sub(least).ok_or(Halt::Overflow)?, condition)?;
        }
        Ok((self.circuit.or(numbers.iter().map(|&(_, condition)| condition)), sum))
    }

    /// The value case by case, unless it has too many.
    pub(super) fn as_cases(&mut self, value: &Symbolic) -> Result<Option<Cases>, Halt> {
        let sum = match value {
            Symbolic::Cases(cases) => return Ok(Some(cases.clone())),
            Symbolic::Sum(_, sum) if !sum.ints.is_empty() => return Ok(None),
            Symbolic::Sum(_, sum) => sum,
        };
        let mut totals = BTreeSet::from([sum.constant]);
        for &(weight, _) in &sum.flags {
            totals.extend(
                totals
                    .iter()
                    .map(|total| total.checked_add(weight).ok_or(Halt::Overflow))
                    .collect::<Result<Vec<_>, _>>()?,
            );
            if totals.len() * totals.len() > MOST_COMBINATIONS {
                return Ok(None);
            }
        }
        let totals = totals.into_iter().map(Value::Number);
        totals.map(|total| Ok((total, self.is(value, total)?))).collect::<Result<_, _>>().map(Some)
    }

    /// Whether the value is this very one.
    pub(super) fn is(&mut self, value: &Symbolic, wanted: Value) -> Result<Lit, Halt> {
        Ok(match (value, wanted) {
            (Symbolic::Cases(cases), _) => {
                cases.iter().find(|(value, _)| *value == wanted).map_or(Lit::FALSE, |&(_, condition)| condition)
            }
            (Symbolic::Sum(..), Value::Thing(_)) => Lit::FALSE,
            (Symbolic::Sum(present, sum), Value::Number(number)) => {
                let equal = self.circuit.equal(sum, &Linear::constant(number))?;
                self.circuit.and([*present, equal])
            }
        })
    }

    /// Whether two values are the same one. Unlike under `=`, no thing is the same as a number.
    pub(super) fn identical(&mut self, left: &Symbolic, right: &Symbolic) -> Result<Lit, Halt> {
        let mut ways = Vec::new();
        match (left, right) {
            (Symbolic::Cases(left), Symbolic::Cases(right)) => {
                let conditions: FxHashMap<Value, Lit> = right.iter().copied().collect();
                for (value, condition) in left {
                    ways.extend(conditions.get(value).map(|&other| self.circuit.and([*condition, other])));
                }
            }
            (Symbolic::Cases(cases), sum) | (sum, Symbolic::Cases(cases)) => {
                for &(value, condition) in cases {
                    let is = self.is(sum, value)?;
                    ways.push(self.circuit.and([condition, is]));
                }
            }
            _ => return self.compare(Comparison::Equal, left, right),
        }
        Ok(self.circuit.or(ways))
    }

    /// The value of whichever branch holds. At most one does.
    pub(super) fn select(&mut self, mut branches: Vec<(Lit, Symbolic)>) -> Result<Symbolic, Halt> {
        branches.retain(|(condition, value)| {
            *condition != Lit::FALSE && !matches!(value, Symbolic::Cases(cases) if cases.is_empty())
        });
        if let [(Lit::TRUE, _)] = branches.as_slice() {
            return Ok(branches.remove(0).1);
        }
        if let [(condition, Symbolic::Sum(present, sum))] = branches.as_slice() {
            return Ok(Symbolic::sum(self.circuit.and([*condition, *present]), sum.clone()));
        }
        let mut all = Vec::new();
        for (condition, value) in &branches {
            let Some(cases) = self.as_cases(value)? else { return self.select_sums(&branches) };
            all.extend(cases.into_iter().map(|(value, inner)| (value, self.circuit.and([*condition, inner]))));
            self.spend(0)?;
        }
        Ok(Symbolic::Cases(self.merged(all)))
    }

    fn select_sums(&mut self, branches: &[(Lit, Symbolic)]) -> Result<Symbolic, Halt> {
        let (mut ways, mut total) = (Vec::new(), Linear::default());
        for (condition, value) in branches {
            let (present, sum) = self.as_sum(value)?;
            ways.push(self.circuit.and([*condition, present]));
            total = total.plus(1, &self.circuit.gated(*condition, &sum)?)?;
        }
        Ok(Symbolic::sum(self.circuit.or(ways), total))
    }

    /// Applies a function to each case. Where it gives nothing, the value is missing.
    pub(super) fn map_cases(
        &mut self,
        cases: &Cases,
        map: impl Fn(Value) -> Result<Option<i64>, Halt>,
    ) -> Result<Symbolic, Halt> {
        let mut mapped = Vec::new();
        for &(value, condition) in cases {
            mapped.extend(map(value)?.map(|number| (Value::Number(number), condition)));
        }
        Ok(Symbolic::Cases(self.merged(mapped)))
    }

    pub(super) fn abs(&mut self, value: &Symbolic) -> Result<Symbolic, Halt> {
        let graph = self.graph;
        if let Some(cases) = self.as_cases(value)? {
            return self.map_cases(&cases, |value| {
                graph.number(value).map(|number| number.checked_abs().ok_or(Halt::Overflow)).transpose()
            });
        }
        let (present, sum) = self.as_sum(value)?;
        let is_negative = self.circuit.at_most(&sum, &Linear::constant(0))?;
        let negative_part = self.circuit.gated(is_negative, &sum)?;
        Ok(Symbolic::sum(present, sum.plus(-2, &negative_part)?))
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: &Symbolic,
        right: &Symbolic,
    ) -> Result<Symbolic, Halt> {
        let is_single = |value: &Symbolic| matches!(value, Symbolic::Cases(cases) if cases.len() <= 1);
        let is_linear = matches!(operator, Arithmetic::Add | Arithmetic::Subtract)
            || (operator == Arithmetic::Multiply && (is_single(left) || is_single(right)));
        let are_cases = matches!((left, right), (Symbolic::Cases(_), Symbolic::Cases(_)));
        if (are_cases || !is_linear)
            && let Some((left, right)) = self.as_cases(left)?.zip(self.as_cases(right)?)
            && (left.len() * right.len() <= MOST_COMBINATIONS || left.len().min(right.len()) == 1)
        {
            let (left, right, mut results) = (self.numbers(&left), self.numbers(&right), Vec::new());
            for (&(left, first), &(right, second)) in
                left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
            {
                results.extend(
                    calculate(operator, left, right)?
                        .map(|result| (Value::Number(result), self.circuit.and([first, second]))),
                );
            }
            return Ok(Symbolic::Cases(self.merged(results)));
        }
        let ((left_present, left), (right_present, right)) = (self.as_sum(left)?, self.as_sum(right)?);
        let mut present = self.circuit.and([left_present, right_present]);
        let result = match (operator, left.as_constant(), right.as_constant()) {
            (Arithmetic::Add, ..) => left.plus(1, &right)?,
            (Arithmetic::Subtract, ..) => left.plus(-1, &right)?,
            (Arithmetic::Multiply, Some(factor), _) => Linear::default().plus(factor, &right)?,
            (Arithmetic::Multiply, _, Some(factor)) => Linear::default().plus(factor, &left)?,
            _ => {
                let operands = (self.circuit.int(&left), self.circuit.int(&right));
                let gate = if operator == Arithmetic::Modulo { Gate::Modulo } else { Gate::Product };
                if operator == Arithmetic::Modulo {
                    let by_zero = self.circuit.equal(&right, &Linear::constant(0))?;
                    present = self.circuit.and([present, !by_zero]);
                }
                Linear::int(self.circuit.int_gate(gate(operands.0, operands.1)))
            }
        };
        Ok(Symbolic::sum(present, result))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: &Symbolic, right: &Symbolic) -> Result<Lit, Halt> {
        let has_only_numbers = |cases: &Cases| cases.iter().all(|&(value, _)| self.graph.number(value).is_some());
        match (left, right) {
            (Symbolic::Cases(left), Symbolic::Cases(right)) => return self.compare_cases(comparison, left, right),
            // A thing with no place differs from every number, though it takes no part in arithmetic.
            (Symbolic::Cases(cases), _) | (_, Symbolic::Cases(cases))
                if comparison == Comparison::NotEqual && !has_only_numbers(cases) =>
            {
                return self.differ(left, right);
            }
            _ => {}
        }
        let ((left_present, left), (right_present, right)) = (self.as_sum(left)?, self.as_sum(right)?);
        let holds = match comparison {
            Comparison::Equal => self.circuit.equal(&left, &right)?,
            Comparison::NotEqual => !self.circuit.equal(&left, &right)?,
            Comparison::AtMost => self.circuit.at_most(&left, &right)?,
            Comparison::Greater => !self.circuit.at_most(&left, &right)?,
            Comparison::AtLeast => self.circuit.at_most(&right, &left)?,
            Comparison::Less => !self.circuit.at_most(&right, &left)?,
        };
        Ok(self.circuit.and([left_present, right_present, holds]))
    }

    fn differ(&mut self, left: &Symbolic, right: &Symbolic) -> Result<Lit, Halt> {
        let parts = [self.present(left), self.present(right), !self.compare(Comparison::Equal, left, right)?];
        Ok(self.circuit.and(parts))
    }

    fn compare_cases(&mut self, comparison: Comparison, left: &Cases, right: &Cases) -> Result<Lit, Halt> {
        let are_things = |wanted: bool| left.iter().chain(right).all(|(value, _)| value.thing().is_some() == wanted);
        if left.len().min(right.len()) <= 1
            || self.graph.reads_documents()
            || (comparison.is_equality() && !are_things(true) && !are_things(false))
        {
            return self.compare_each_pair(comparison, left, right);
        }
        let (left_value, right_value) = (Symbolic::Cases(left.clone()), Symbolic::Cases(right.clone()));
        Ok(match comparison {
            Comparison::Equal if left.len().min(right.len()) > FEW_CASES => self.same_by_table(left, right),
            Comparison::Equal => self.identical(&left_value, &right_value)?,
            Comparison::NotEqual => {
                let same = self.identical(&left_value, &right_value)?;
                let parts = [self.present(&left_value), self.present(&right_value), !same];
                self.circuit.and(parts)
            }
            Comparison::Less | Comparison::AtMost => self.ascends(left, right, comparison == Comparison::Less),
            Comparison::Greater | Comparison::AtLeast => self.ascends(right, left, comparison == Comparison::Greater),
        })
    }

    fn compare_each_pair(&mut self, comparison: Comparison, left: &Cases, right: &Cases) -> Result<Lit, Halt> {
        self.spend(left.len() * right.len())?;
        let mut ways = Vec::new();
        for (&(left, first), &(right, second)) in
            left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
        {
            match self.graph.compare(comparison, left, right) {
                Some(true) => ways.push(self.circuit.and([first, second])),
                Some(false) => {}
                None => self.note_gap(super::Gap::Incomparable(left, right)),
            }
        }
        Ok(self.circuit.or(ways))
    }

    /// Allows at most one case. Where they have an order, it uses the ladder that comparisons use, so that
    /// a bound on the value rules out the cases beyond it.
    pub(super) fn require_exclusive(&mut self, cases: &Cases) {
        let (numbers, rungs) = (self.falling(cases), self.ladder(cases));
        if numbers.len() < cases.len() || cases.len() <= FEW_CASES {
            let single = self.circuit.at_most_one(&cases.iter().map(|&(_, holds)| holds).collect::<Vec<_>>());
            return self.circuit.require(single);
        }
        self.circuit.exclusive.push(cases.iter().map(|&(_, holds)| holds).collect());
        for (&(_, is_higher), &(_, holds)) in rungs.iter().zip(&numbers[1..]) {
            self.circuit.require_any([!is_higher, !holds]);
        }
    }

    fn falling(&self, cases: &Cases) -> Vec<(i64, Lit)> {
        let mut numbers = self.numbers(cases);
        numbers.sort_unstable_by_key(|&(number, condition)| (std::cmp::Reverse(number), condition));
        numbers
    }

    /// For each number in falling order, whether the value is at least that.
    fn ladder(&mut self, cases: &Cases) -> Vec<(i64, Lit)> {
        let mut rungs = self.falling(cases);
        let mut at_least = Lit::FALSE;
        for (_, condition) in &mut rungs {
            at_least = self.circuit.or([at_least, *condition]);
            *condition = at_least;
        }
        rungs
    }

    /// "Whatever `low` reaches, `high` passes": bounds then propagate along a chain of comparisons.
    fn ascends(&mut self, low: &Cases, high: &Cases, strictly: bool) -> Lit {
        let (low, high) = (self.ladder(low), self.ladder(high));
        let mut parts = vec![low.last().map_or(Lit::FALSE, |&(_, present)| present)];
        for &(number, reaches) in &low {
            let above = high.partition_point(|&(other, _)| other > number || (other == number && !strictly));
            let passes = above.checked_sub(1).map_or(Lit::FALSE, |rung| high[rung].1);
            parts.push(self.circuit.or([!reaches, passes]));
        }
        self.circuit.and(parts)
    }
}
