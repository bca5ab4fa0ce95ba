//! Adds counts up, which a search over Booleans cannot do: that 16 people do not fit in 5 rooms of 3 takes it hours.
//!
//! A linear program over the circuit's [`Inequalities`] finds a multiplier for each row such that their sum cannot hold.
//! It works in floating point, so it only proposes: the sum is formed again in integers, and any multipliers are sound.

use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::circuit::{Circuit, Gate, Lit};
use super::inequalities::{Inequalities, Kind, Origin, Row};

/// Multipliers are rounded to fractions of this, which every number up to 16 divides.
const DENOMINATOR: f64 = 720_720.0 * 1024.0;
const TOLERANCE: f64 = 1e-6;

pub(super) enum Count {
    Impossible,
    /// Flags that hold in a solution of the inequalities, and so perhaps in a world.
    Suggests(Vec<Lit>),
}

/// Rows of one goal that all ask for, or all allow, some amount.
#[derive(Debug)]
pub(crate) struct Share {
    pub origin: Origin,
    /// What each row adds to the total.
    pub amounts: Vec<i64>,
    /// Each row says only that one of its flags holds.
    pub is_choice: bool,
}

/// More is needed than is allowed.
#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub needed: Vec<Share>,
    pub allowed: Vec<Share>,
    /// The amounts are sums of weights, not numbers of things.
    pub is_weighted: bool,
}

struct Solution {
    values: Vec<f64>,
    multipliers: Vec<i128>,
}

pub(super) fn count(circuit: &Circuit, goals: &[Lit], time: Duration) -> Count {
    let inequalities = Inequalities::of(circuit, goals);
    let Some(solution) = inequalities.solve(time) else { return Count::Suggests(Vec::new()) };
    if inequalities.are_refuted_by(&solution.multipliers) {
        return Count::Impossible;
    }
    let chosen = inequalities.variables.iter().zip(solution.values).filter(|&(_, value)| value > 1.0 - TOLERANCE);
    Count::Suggests(chosen.map(|(&flag, _)| flag).filter(|flag| circuit.gates[flag.gate()] == Gate::Flag).collect())
}

/// The totals that rule the goals out, if they are as plain as a demand against a capacity.
pub(super) fn totals(circuit: &Circuit, goals: &[Lit], time: Duration) -> Option<Totals> {
    let mut inequalities = Inequalities::of(circuit, goals);
    inequalities.rows.retain(|row| matches!(row.kind, Kind::Count | Kind::Clause));
    let multipliers = inequalities.solve(time)?.multipliers;
    let used = || inequalities.rows.iter().zip(&multipliers).filter(|&(_, &multiplier)| multiplier > 0);
    let is_capacity = |row: &Row| row.terms.iter().all(|&(_, weight)| weight < 0);
    let unit = *used().find(|(row, _)| is_capacity(row))?.1;
    if !inequalities.are_refuted_by(&multipliers) || inequalities.combined(&multipliers).iter().any(|&sum| sum > 0) {
        return None;
    }
    let mut totals = Totals::default();
    for (row, &multiplier) in used() {
        let (shares, amount) = if is_capacity(row) && multiplier == unit {
            (&mut totals.allowed, -row.least)
        } else if row.terms.iter().all(|&(_, weight)| weight > 0) && multiplier % unit == 0 {
            (&mut totals.needed, i64::try_from(multiplier / unit).ok()?.checked_mul(row.least)?)
        } else {
            return None;
        };
        totals.is_weighted |= multiplier != unit || row.terms.iter().any(|&(_, weight)| weight.abs() != 1);
        match shares.iter_mut().find(|share| share.origin == row.origin) {
            Some(share) => share.amounts.push(amount),
            None => {
                shares.push(Share { origin: row.origin, amounts: vec![amount], is_choice: row.kind == Kind::Clause })
            }
        }
    }
    Some(totals)
}

impl Inequalities {
    /// Minimises by how much the rows are missed. A clause costs more than a count, so totals are in the counts' units.
    fn solve(&self, time: Duration) -> Option<Solution> {
        let heaviest = self.rows.iter().flat_map(|row| &row.terms).map(|&(_, weight)| weight.abs()).max()?;
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        problem.set_time_limit(time);
        let variables: Vec<_> = self.variables.iter().map(|_| problem.add_var(0.0, (0.0, 1.0))).collect();
        for row in &self.rows {
            let cost = if matches!(row.kind, Kind::Clause | Kind::Link) { 2.0 * heaviest as f64 } else { 1.0 };
            let missed = problem.add_var(cost, (0.0, f64::INFINITY));
            let terms = row.terms.iter().map(|&(variable, weight)| (variables[variable], weight as f64));
            problem.add_constraint(terms.chain([(missed, 1.0)]), ComparisonOp::Ge, row.least as f64);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let multiplier = |dual: &f64| (dual.clamp(0.0, 4.0 * heaviest as f64) * DENOMINATOR).round() as i128;
        Some(Solution {
            values: variables.iter().map(|&variable| solution.var_value(variable)).collect(),
            multipliers: solution.duals()?.iter().map(multiplier).collect(),
        })
    }

    /// Each variable's weight in the sum of the rows.
    fn combined(&self, multipliers: &[i128]) -> Vec<i128> {
        let mut weights = vec![0; self.variables.len()];
        for (row, multiplier) in self.rows.iter().zip(multipliers) {
            row.terms.iter().for_each(|&(variable, weight)| weights[variable] += multiplier * i128::from(weight));
        }
        weights
    }

    /// Whether the sum of the rows falls short even with every variable at its best.
    fn are_refuted_by(&self, multipliers: &[i128]) -> bool {
        let least = self.rows.iter().zip(multipliers).map(|(row, multiplier)| multiplier * i128::from(row.least));
        self.combined(multipliers).iter().map(|&weight| weight.max(0)).sum::<i128>() < least.sum()
    }
}
