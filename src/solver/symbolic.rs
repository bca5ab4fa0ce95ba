//! The values of terms across all worlds at once, and their comparisons.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Grounder;
use super::circuit::{Linear, Lit};
use super::scaled::{Scaled, common_multiple};
use crate::graph::amounts::cannot_compare;
use crate::limits::Halt;
use crate::syntax::ast::Comparison;
use crate::values::{Dimension, Ratio, Scale, Value};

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
    /// An amount, which is missing unless the literal holds.
    Sum(Lit, Scaled),
}

impl Symbolic {
    pub const MISSING: Self = Self::Cases(Vec::new());

    pub fn constant(value: Value) -> Self {
        Self::Cases(vec![(value, Lit::TRUE)])
    }

    pub fn sum(present: Lit, sum: Linear) -> Self {
        match sum.as_constant() {
            _ if present == Lit::FALSE => Self::Cases(Vec::new()),
            Some(number) => Self::Cases(vec![(Value::Number(number), present)]),
            None => Self::Sum(present, Scaled::new(Scale::WHOLE, sum)),
        }
    }

    pub fn scaled(present: Lit, sum: Scaled) -> Result<Self, Halt> {
        Ok(match sum.scale().zip(sum.ticks.as_constant()) {
            _ if present == Lit::FALSE => Self::MISSING,
            Some((scale, ticks)) => Self::Cases(vec![(scale.value(ticks)?, present)]),
            None => Self::Sum(present, sum),
        })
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

    /// The coarsest scale that all these values lie on.
    pub(super) fn scale_of(&self, cases: &Cases) -> Result<Scale, Halt> {
        if cases.iter().all(|&(value, _)| self.graph.number(value).is_some()) {
            return Ok(Scale::WHOLE);
        }
        let first = cases[0].0;
        let mut scale = Scale { dimension: self.graph.sized(first)?.dimension, per: 1 };
        for &(value, _) in cases {
            let amount = self.graph.sized(value)?;
            if amount.dimension != scale.dimension {
                return Err(self.graph.incomparable(first, value));
            }
            scale.per = common_multiple(scale.per, *amount.size.denom() as i64)?;
        }
        Ok(scale)
    }

    /// None if it is missing in every world.
    pub(super) fn as_sum(&mut self, value: &Symbolic) -> Result<Option<(Lit, Scaled)>, Halt> {
        let cases = match value {
            Symbolic::Sum(present, sum) => return Ok(Some((*present, sum.clone()))),
            Symbolic::Cases(cases) => cases,
        };
        let scale = self.scale_of(cases)?;
        let ticks =
            cases.iter().map(|&(value, condition)| Some((scale.ticks(self.graph.counts_as(value)?)?, condition)));
        let ticks: Vec<(i64, Lit)> = ticks.collect::<Option<_>>().ok_or(Halt::Overflow)?;
        let Some(least) = ticks.iter().map(|&(number, _)| number).min() else { return Ok(None) };
        let mut sum = Linear::constant(least);
        for &(number, condition) in &ticks {
            sum.add_flag(number.checked_sub(least).ok_or(Halt::Overflow)?, condition)?;
        }
        Ok(Some((self.present(value), Scaled::new(scale, sum))))
    }

    /// The value case by case, unless it has too many.
    pub(super) fn as_cases(&mut self, value: &Symbolic) -> Result<Option<Cases>, Halt> {
        let (sum, scale) = match value {
            Symbolic::Cases(cases) => return Ok(Some(cases.clone())),
            Symbolic::Sum(_, sum) => (&sum.ticks, sum.scale()),
        };
        let Some(scale) = scale.filter(|_| sum.ints.is_empty()) else { return Ok(None) };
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
        let case = |total| scale.value(total).and_then(|total| Ok((total, self.is(value, total)?)));
        totals.into_iter().map(case).collect::<Result<_, _>>().map(Some)
    }

    /// Whether the value is this very one.
    pub(super) fn is(&mut self, value: &Symbolic, wanted: Value) -> Result<Lit, Halt> {
        let (present, sum) = match value {
            Symbolic::Cases(cases) => {
                return Ok(cases
                    .iter()
                    .find(|(value, _)| *value == wanted)
                    .map_or(Lit::FALSE, |&(_, condition)| condition));
            }
            Symbolic::Sum(present, sum) => (*present, sum),
        };
        let Some(amount) = wanted.amount().filter(|amount| amount.dimension == sum.dimension) else {
            return Ok(Lit::FALSE);
        };
        let (left, right) = self.circuit.aligned(sum.clone(), Scaled::constant(amount)?)?;
        let equal = self.circuit.equal(&left.ticks, &right)?;
        Ok(self.circuit.and([present, equal]))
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
            (Symbolic::Sum(_, one), Symbolic::Sum(_, other)) if one.dimension != other.dimension => {}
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
            return Symbolic::scaled(self.circuit.and([*condition, *present]), sum.clone());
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
        let (mut ways, mut total) = (Vec::new(), None::<Scaled>);
        for (condition, value) in branches {
            let Some((present, sum)) = self.as_sum(value)? else { continue };
            ways.push(self.circuit.and([*condition, present]));
            let sum = Scaled { ticks: self.circuit.gated(*condition, &sum.ticks)?, ..sum };
            total = Some(match total {
                Some(total) if total.dimension != sum.dimension => {
                    return Err(cannot_compare(total.dimension.noun(), sum.dimension.noun()));
                }
                Some(total) => self.circuit.added(total, 1, sum)?,
                None => sum,
            });
        }
        total.map_or(Ok(Symbolic::MISSING), |total| Symbolic::scaled(self.circuit.or(ways), total))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: &Symbolic, right: &Symbolic) -> Result<Lit, Halt> {
        match (left, right) {
            (Symbolic::Cases(left), Symbolic::Cases(right)) => return self.compare_cases(comparison, left, right),
            (Symbolic::Cases(cases), sum @ Symbolic::Sum(_, Scaled { dimension, .. }))
            | (sum @ Symbolic::Sum(_, Scaled { dimension, .. }), Symbolic::Cases(cases))
                if comparison.is_equality() =>
            {
                let amounts = self.without_mere_names(cases, *dimension)?;
                if amounts.len() < cases.len() {
                    let equal = self.compare(Comparison::Equal, sum, &Symbolic::Cases(amounts))?;
                    let parts = [self.present(left), self.present(right), !equal];
                    return Ok(if comparison == Comparison::Equal { equal } else { self.circuit.and(parts) });
                }
            }
            _ => {}
        }
        let (left, right) =
            self.narrowed(left, right, |left, right| self.graph.compare(comparison, left, right).is_some());
        let Some(((left_present, left), (right_present, right))) = self.as_sum(&left)?.zip(self.as_sum(&right)?) else {
            return Ok(Lit::FALSE);
        };
        if left.dimension != right.dimension {
            return Err(cannot_compare(left.dimension.noun(), right.dimension.noun()));
        }
        let (Scaled { ticks: left, .. }, right) = self.circuit.aligned(left, right)?;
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

    /// In an open world a term may be anything, and only the cases that go with the other side have a result.
    pub(super) fn narrowed<'s>(
        &self,
        left: &'s Symbolic,
        right: &'s Symbolic,
        go_together: impl Fn(Value, Value) -> bool,
    ) -> (Cow<'s, Symbolic>, Cow<'s, Symbolic>) {
        let samples = |side: &Symbolic| match side {
            Symbolic::Cases(cases) => cases.iter().map(|&(value, _)| value).collect(),
            Symbolic::Sum(_, sum) => Vec::from_iter(sum.dimension.of(Ratio::ONE).value()),
        };
        let kept = |side: &'s Symbolic, other: &Symbolic, fits: &dyn Fn(Value, Value) -> bool| match side {
            Symbolic::Cases(cases) if self.graph.is_open_world() => {
                let others = samples(other);
                let has_partner = |&(value, _): &(Value, Lit)| others.iter().any(|&other| fits(value, other));
                Cow::Owned(Symbolic::Cases(cases.iter().copied().filter(has_partner).collect()))
            }
            _ => Cow::Borrowed(side),
        };
        (kept(left, right, &go_together), kept(right, left, &|right, left| go_together(left, right)))
    }

    /// Leaves out the names that differ from every amount of this dimension.
    fn without_mere_names(&self, cases: &Cases, dimension: Dimension) -> Result<Cases, Halt> {
        let any = dimension.of(Ratio::ZERO).value()?;
        let is_amount = |value: Value| {
            self.graph.amount(value).is_some_and(|amount| amount.dimension == dimension)
                || (self.graph.reads_documents() && self.graph.is_measured(value))
                || self.graph.compare(Comparison::Equal, value, any).is_none()
        };
        Ok(cases.iter().copied().filter(|&(value, _)| is_amount(value)).collect())
    }

    /// Both sides with each value as its rank among them all, if they are amounts of one dimension.
    fn ranked(&mut self, sides: [&Cases; 2]) -> Option<[Cases; 2]> {
        let graph = self.graph;
        let dimension = graph.amount(sides[0][0].0)?.dimension;
        let size = |value: Value| {
            graph.amount(value).filter(|amount| amount.dimension == dimension && graph.is_measured(value))
        };
        let mut sizes: Vec<Ratio> =
            sides.into_iter().flatten().map(|&(value, _)| Some(size(value)?.size)).collect::<Option<_>>()?;
        sizes.sort_unstable();
        let rank = |value: Value| {
            Value::Number(sizes.partition_point(|&other| Some(other) < size(value).map(|own| own.size)) as i64)
        };
        Some(sides.map(|cases| self.merged(cases.iter().map(|&(value, condition)| (rank(value), condition)).collect())))
    }

    fn compare_cases(&mut self, comparison: Comparison, left: &Cases, right: &Cases) -> Result<Lit, Halt> {
        let graph = self.graph;
        if left.len().min(right.len()) <= 1 || graph.reads_documents() {
            return self.compare_each_pair(comparison, left, right);
        }
        let values = || left.iter().chain(right).map(|&(value, _)| value);
        let are_plain = match comparison.is_equality() {
            true => values().all(|value| value.number().is_some()) || values().all(|value| !graph.is_measured(value)),
            false => values().all(|value| graph.number(value).is_some()),
        };
        if !are_plain {
            return match self.ranked([left, right]) {
                Some([left, right]) => self.compare_cases(comparison, &left, &right),
                None => self.compare_each_pair(comparison, left, right),
            };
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
            match self.graph.test(comparison, left, right)? {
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
