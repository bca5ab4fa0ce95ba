//! Rationals, dates and times as integers of the circuit: each is a number of ticks, over how many ticks make 1.

use num_integer::Integer;

use super::circuit::{Circuit, Gate, Linear, Lit};
use crate::limits::Halt;
use crate::syntax::ast::Rounding;
use crate::values::{Amount, Dimension, Ratio, Scale};

#[derive(Clone, Debug)]
pub(super) struct Scaled {
    pub dimension: Dimension,
    pub ticks: Linear,
    /// Positive in every world. It is a constant, unless something was divided by an unknown.
    pub per: Linear,
}

impl Scaled {
    pub fn new(scale: Scale, ticks: Linear) -> Self {
        Self { dimension: scale.dimension, ticks, per: Linear::constant(scale.per) }
    }

    pub fn constant(Amount { dimension, size }: Amount) -> Result<Self, Halt> {
        let constant = |part: &i128| i64::try_from(*part).map(Linear::constant).map_err(|_| Halt::Overflow);
        Ok(Self { dimension, ticks: constant(size.numer())?, per: constant(size.denom())? })
    }

    pub fn scale(&self) -> Option<Scale> {
        Some(Scale { dimension: self.dimension, per: self.per.as_constant()? })
    }

    /// With any factor that the ticks always share with `per` divided out.
    pub fn reduced(mut self) -> Self {
        let Some(per) = self.per.as_constant().filter(|&per| per > 1) else { return self };
        let Linear { constant, flags, ints } = &mut self.ticks;
        let weights = flags.iter_mut().map(|(weight, _)| weight).chain(ints.iter_mut().map(|(weight, _)| weight));
        let weights: Vec<&mut i64> = weights.chain([constant]).collect();
        let factor = weights.iter().fold(per, |factor, weight| factor.gcd(&(**weight % factor)));
        weights.into_iter().for_each(|weight| *weight /= factor);
        Self { per: Linear::constant(per / factor), ..self }
    }
}

pub(super) fn common_multiple(one: i64, other: i64) -> Result<i64, Halt> {
    (one / one.gcd(&other)).checked_mul(other).ok_or(Halt::Overflow)
}

fn times(factor: i64, sum: &Linear) -> Result<Linear, Halt> {
    Linear::default().plus(factor, sum)
}

pub(super) fn offset(sum: &Linear, constant: i64) -> Result<Linear, Halt> {
    Linear::constant(constant).plus(1, sum)
}

impl Circuit {
    pub fn product(&mut self, left: &Linear, right: &Linear) -> Result<Linear, Halt> {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => times(factor, right),
            (_, Some(factor)) => times(factor, left),
            _ => Ok(self.binary(Gate::Product, left, right)),
        }
    }

    pub fn binary(
        &mut self,
        gate: fn(super::circuit::Int, super::circuit::Int) -> Gate,
        left: &Linear,
        right: &Linear,
    ) -> Linear {
        let (left, right) = (self.int(left), self.int(right));
        Linear::int(self.int_gate(gate(left, right)))
    }

    /// The sum, with its sign turned where the condition holds.
    fn negated_if(&mut self, condition: Lit, sum: &Linear) -> Result<Linear, Halt> {
        sum.clone().plus(-2, &self.gated(condition, sum)?)
    }

    pub fn magnitude(&mut self, sum: &Linear) -> Result<Linear, Halt> {
        let is_negative = self.at_most(sum, &Linear::constant(0))?;
        self.negated_if(is_negative, sum)
    }

    /// What each side's ticks must be multiplied by, to bring both to one scale.
    fn factors(left: &Scaled, right: &Scaled) -> Result<(Linear, Linear), Halt> {
        let Some((one, other)) = left.per.as_constant().zip(right.per.as_constant()) else {
            return Ok((right.per.clone(), left.per.clone()));
        };
        let common = common_multiple(one, other)?;
        Ok((Linear::constant(common / one), Linear::constant(common / other)))
    }

    /// The left side on a scale that suits both, and the right side's ticks on it.
    pub fn aligned(&mut self, left: Scaled, right: Scaled) -> Result<(Scaled, Linear), Halt> {
        if left.per == right.per {
            return Ok((left, right.ticks));
        }
        let (one, other) = Self::factors(&left, &right)?;
        let (ticks, per) = (self.product(&left.ticks, &one)?, self.product(&left.per, &one)?);
        Ok((Scaled { ticks, per, ..left }, self.product(&right.ticks, &other)?))
    }

    /// `left + sign * right`.
    pub fn added(&mut self, left: Scaled, sign: i64, right: Scaled) -> Result<Scaled, Halt> {
        let (left, right) = self.aligned(left, right)?;
        Ok(Scaled { ticks: left.ticks.plus(sign, &right)?, ..left })
    }

    pub fn multiplied(&mut self, left: &Scaled, right: &Scaled) -> Result<Scaled, Halt> {
        let (ticks, per) = (self.product(&left.ticks, &right.ticks)?, self.product(&left.per, &right.per)?);
        Ok(Scaled { dimension: left.dimension, ticks, per }.reduced())
    }

    /// One over a number, with whether that number is 0.
    pub fn reciprocal(&mut self, number: &Scaled) -> Result<(Scaled, Lit), Halt> {
        let zero = Linear::constant(0);
        let (is_negative, is_zero) = (self.at_most(&number.ticks, &zero)?, self.equal(&number.ticks, &zero)?);
        let mut per = self.negated_if(is_negative, &number.ticks)?;
        per.add_flag(1, is_zero)?;
        Ok((Scaled { dimension: number.dimension, ticks: self.negated_if(is_negative, &number.per)?, per }, is_zero))
    }

    /// To a whole number of steps, of which so many make 1.
    pub fn rounded(&mut self, number: &Scaled, rounding: Rounding, steps: Ratio) -> Result<Scaled, Halt> {
        let constant = |size: Ratio| Scaled::constant(Dimension::Number.of(size));
        let Scaled { ticks, per, .. } = self.multiplied(number, &constant(steps)?)?;
        if per.as_constant() == Some(1) {
            return Ok(number.clone());
        }
        let (above, below) = match rounding {
            Rounding::Down => (ticks, per),
            Rounding::Up => (offset(&ticks, -1)?.plus(1, &per)?, per),
            Rounding::Nearest => {
                let mut above = per.clone().plus(2, &ticks)?;
                above.add_flag(-1, self.at_most(&ticks, &Linear::constant(-1))?)?;
                (above, times(2, &per)?)
            }
        };
        let whole = Scaled::new(Scale::WHOLE, self.binary(Gate::Quotient, &above, &below));
        self.multiplied(&whole, &constant(steps.recip())?)
    }
}
