//! Arithmetic on the values of terms: case by case where they have few, and else on the circuit's integers.

use super::circuit::{Gate, Linear, Lit};
use super::scaled::Scaled;
use super::symbolic::{MOST_COMBINATIONS, Symbolic};
use super::{Gap, Grounder};
use crate::graph::amounts::{cannot_apply, cannot_calculate, result_of, steps_in_one};
use crate::limits::Halt;
use crate::syntax::ast::{Arithmetic, Unary};
use crate::values::calendar::Length;
use crate::values::{Dimension, Scale, Value};

const MOST_FACTORS: usize = 401;
/// The quotients share one scale, which has every divisor as a factor.
const MOST_DIVISORS: usize = 4;

impl Grounder<'_> {
    pub(super) fn apply(&mut self, unary: Unary, value: &Symbolic) -> Result<Symbolic, Halt> {
        if let Some(cases) = self.as_cases(value)? {
            let mut results = Vec::new();
            for (value, condition) in cases {
                match self.graph.apply(unary, value)? {
                    Some(result) => results.push((result, condition)),
                    None => self.note_gap(Gap::Incalculable(vec![value])),
                }
            }
            return Ok(Symbolic::Cases(self.merged(results)));
        }
        let Some((present, sum)) = self.as_sum(value)? else { return Ok(Symbolic::MISSING) };
        let result = match (unary, sum.dimension) {
            (Unary::Abs, Dimension::Number) => Scaled { ticks: self.circuit.magnitude(&sum.ticks)?, ..sum },
            (Unary::Round(rounding, places), Dimension::Number) => {
                self.circuit.rounded(&sum, rounding, steps_in_one(places))?
            }
            (Unary::Year, Dimension::Date) => Scaled::new(Scale::WHOLE, self.circuit.year(&sum.ticks)?),
            (Unary::Year, _) if sum.scale() == Some(Scale::WHOLE) => sum,
            (_, dimension) => return Err(cannot_apply(unary, dimension.noun())),
        };
        Symbolic::scaled(present, result)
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
            let mut results = Vec::new();
            for (&(left, first), &(right, second)) in
                left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
            {
                match self.graph.calculate(operator, left, right)? {
                    Some(result) => results.push((result, self.circuit.and([first, second]))),
                    None => self.note_gap(Gap::Incalculable(vec![left, right])),
                }
            }
            return Ok(Symbolic::Cases(self.merged(results)));
        }
        if let Some(result) = self.by_factors(operator, left, right)? {
            return Ok(result);
        }
        let (left, right) = self.narrowed(left, right, |left, right| self.has_result(operator, left, right));
        let Some(((left_present, left), (right_present, right))) = self.as_sum(&left)?.zip(self.as_sum(&right)?) else {
            return Ok(Symbolic::MISSING);
        };
        let (left_noun, right_noun) = (left.dimension.noun(), right.dimension.noun());
        let result = self.on_sums(operator, left, right)?;
        let (result, is_undefined) = result.ok_or_else(|| cannot_calculate(operator, left_noun, right_noun))?;
        Symbolic::scaled(self.circuit.and([left_present, right_present, !is_undefined]), result)
    }

    fn has_result(&self, operator: Arithmetic, left: Value, right: Value) -> bool {
        !matches!(self.graph.calculate(operator, left, right), Ok(None))
    }

    /// A product or a quotient, once for each value of a factor that has few. That keeps it linear, which Z3 can decide.
    fn by_factors(
        &mut self,
        operator: Arithmetic,
        left: &Symbolic,
        right: &Symbolic,
    ) -> Result<Option<Symbolic>, Halt> {
        let (sum, factors) = match (operator, left, right) {
            (Arithmetic::Multiply | Arithmetic::Divide, sum @ Symbolic::Sum(..), Symbolic::Cases(factors))
            | (Arithmetic::Multiply, Symbolic::Cases(factors), sum @ Symbolic::Sum(..)) => (sum, factors),
            _ => return Ok(None),
        };
        let most = if operator == Arithmetic::Multiply { MOST_FACTORS } else { MOST_DIVISORS };
        if !(2..=most).contains(&factors.len()) {
            return Ok(None);
        }
        let mut branches = Vec::new();
        for &(factor, condition) in factors {
            branches.push((condition, self.arithmetic(operator, sum, &Symbolic::constant(factor))?));
        }
        self.select(branches).map(Some)
    }

    /// The result, with whether it divides by zero. None if the operator does not take these two.
    fn on_sums(&mut self, operator: Arithmetic, left: Scaled, right: Scaled) -> Result<Option<(Scaled, Lit)>, Halt> {
        let circuit = &mut self.circuit;
        let result = match (operator, result_of(operator, left.dimension, right.dimension)) {
            (Arithmetic::Later(period) | Arithmetic::Earlier(period), _) => {
                let Some(length) = period.added_to(left.dimension) else { return Ok(None) };
                let (Length::Ticks(factor) | Length::Months(factor)) = length;
                let factor = if operator == Arithmetic::Later(period) { factor } else { -factor };
                let count = circuit.multiplied(&right, &Scaled::new(Scale::WHOLE, Linear::constant(factor)))?;
                let ticks = match length {
                    _ if count.scale() != Some(Scale::WHOLE) => return Ok(None),
                    Length::Ticks(_) => left.ticks.plus(1, &count.ticks)?,
                    Length::Months(_) => circuit.months_later(&left.ticks, &count.ticks)?,
                };
                Scaled { ticks, ..left }
            }
            (_, None) => return Ok(None),
            (Arithmetic::Add, _) => circuit.added(left, 1, right)?,
            (Arithmetic::Subtract, Some(dimension)) => Scaled { dimension, ..circuit.added(left, -1, right)? },
            (Arithmetic::Multiply, _) => circuit.multiplied(&left, &right)?,
            (Arithmetic::Divide, _) => {
                let (reciprocal, is_zero) = circuit.reciprocal(&right)?;
                return Ok(Some((circuit.multiplied(&left, &reciprocal)?, is_zero)));
            }
            (Arithmetic::Modulo, _) => {
                let (left, right) = circuit.aligned(left, right)?;
                let ticks = circuit.binary(Gate::Modulo, &left.ticks, &right);
                return Ok(Some((Scaled { ticks, ..left }, circuit.equal(&right, &Linear::constant(0))?)));
            }
        };
        Ok(Some((result, Lit::FALSE)))
    }

    /// The sum of the items that apply. It is missing if one of those is.
    pub(super) fn total(&mut self, items: &[(Lit, Symbolic)]) -> Result<Symbolic, Halt> {
        let is_certain = |(applies, value): &(Lit, Symbolic)| {
            *applies == Lit::TRUE && matches!(value, Symbolic::Cases(cases) if cases.len() <= 1)
        };
        // Quantities keep their units only case by case.
        let zero = Symbolic::constant(Value::Number(0));
        if self.graph.reads_documents() && items.iter().all(is_certain) {
            return items.iter().try_fold(zero, |total, (_, item)| self.arithmetic(Arithmetic::Add, &total, item));
        }
        let (mut complete, mut total) = (Vec::new(), Scaled::new(Scale::WHOLE, Linear::default()));
        for (applies, value) in items {
            let (_, value) = self.narrowed(&zero, value, |zero, item| self.has_result(Arithmetic::Add, zero, item));
            let Some((present, sum)) = self.as_sum(&value)? else {
                complete.push(!*applies);
                continue;
            };
            if sum.dimension != Dimension::Number {
                return Err(cannot_calculate(Arithmetic::Add, Dimension::Number.noun(), sum.dimension.noun()));
            }
            complete.push(self.circuit.or([!*applies, present]));
            let ticks = self.circuit.gated(*applies, &sum.ticks)?;
            total = self.circuit.added(total, 1, Scaled { ticks, ..sum })?;
        }
        Symbolic::scaled(self.circuit.and(complete), total)
    }

    /// Whether a number is a whole number of steps, of which `per` make 1.
    pub(super) fn is_on_steps(&mut self, sum: &Scaled, per: i64) -> Result<Lit, Halt> {
        let steps = self.circuit.multiplied(sum, &Scaled::new(Scale::WHOLE, Linear::constant(per)))?;
        if steps.per.as_constant() == Some(1) {
            return Ok(Lit::TRUE);
        }
        let rest = self.circuit.binary(Gate::Modulo, &steps.ticks, &steps.per);
        self.circuit.equal(&rest, &Linear::constant(0))
    }
}
