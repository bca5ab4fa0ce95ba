//! Chooses who searches a circuit.
//!
//! Most Boolean circuits are solved in less time than Z3 takes to read them, so a small SAT solver tries first. A search
//! that drags is often one that cannot add, so the counts are then added up. That refutes the goals, or suggests where
//! a world lies. Z3 takes over, for the rest of the session, once integers turn up or the search proves hard after all.

use std::time::Duration;

use super::circuit::{Assignment, Circuit, Gate, Lit};
use super::counting::{Count, count};
use super::sat::{Outcome, Sat};
use super::smt::Smt;
use crate::limits::{Budget, Halt};

/// Adding up costs about as much as this many dead ends, and one more for so many gates.
const FIRST_DEAD_ENDS: usize = 60;
const GATES_A_DEAD_END: usize = 25;
/// After this many dead ends in one search, Z3's stronger methods are worth their start-up cost.
const MOST_DEAD_ENDS: usize = 50_000;
/// How long Z3 searches before the counts are added up.
const FIRST_Z3_TIME: Duration = Duration::from_millis(50);
/// Z3 gets through counts of so few flags by search, and is not stopped for adding up.
const FEW_COUNTED_FLAGS: usize = 60;

fn counted_flags(circuit: &Circuit) -> usize {
    circuit.thresholds.values().map(|count| count.flags.len()).chain(circuit.exclusive.iter().map(Vec::len)).sum()
}

#[derive(Default)]
pub(super) struct Backend {
    sat: Option<Sat>,
    smt: Option<Smt>,
    gates_seen: usize,
    has_integers: bool,
    /// Goals that will be asked soon.
    expected: Vec<Lit>,
    /// Clauses besides the circuit's laws, and how many of them the current solver has.
    clauses: Vec<Vec<Lit>>,
    clauses_sent: usize,
}

impl Backend {
    pub fn expect(&mut self, goal: Lit) {
        if goal.gate() > 0 {
            self.expected.push(goal);
        }
    }

    /// Requires one of these literals, for as long as `guard` is among the goals.
    pub fn require_any(&mut self, guard: Lit, mut options: Vec<Lit>) {
        options.push(!guard);
        self.clauses.push(options);
    }

    /// Finds values that satisfy the circuit's laws and the goals.
    pub fn solve(&mut self, goals: &[Lit], circuit: &Circuit, budget: &Budget) -> Result<Option<Assignment>, Halt> {
        let new_gates = &circuit.gates[std::mem::replace(&mut self.gates_seen, circuit.gates.len())..];
        self.has_integers |= new_gates.iter().any(|gate| matches!(gate, Gate::AtMostZero(_)));
        let by_sat = self.smt.is_none() && !self.has_integers;
        let first = if by_sat {
            self.by_sat(goals, circuit, budget)?
        } else if counted_flags(circuit) <= FEW_COUNTED_FLAGS {
            Outcome::TooHard
        } else {
            self.by_z3_or_counting(goals, circuit, budget)?
        };
        let outcome = match first {
            Outcome::TooHard => self.smt(circuit).solve(goals, circuit, budget, Duration::MAX)?,
            outcome => outcome,
        };
        match outcome {
            Outcome::Found(assignment) => Ok(Some(assignment)),
            Outcome::Impossible => Ok(None),
            Outcome::TooHard => Err(budget.out_of_time()),
        }
    }

    fn by_sat(&mut self, goals: &[Lit], circuit: &Circuit, budget: &Budget) -> Result<Outcome, Halt> {
        let sat = self.sat.get_or_insert_with(Sat::new);
        let unsent = &self.clauses[std::mem::replace(&mut self.clauses_sent, self.clauses.len())..];
        unsent.iter().for_each(|clause| sat.require_any(clause.iter().copied(), circuit));
        let first = sat.solve(goals, circuit, budget, FIRST_DEAD_ENDS + circuit.gates.len() / GATES_A_DEAD_END)?;
        let Outcome::TooHard = first else { return Ok(first) };
        let Count::Suggests(hints) = count(circuit, goals, budget.time_left()? / 4) else {
            return Ok(Outcome::Impossible);
        };
        match sat.solve_near(goals, hints, circuit, budget)? {
            Outcome::TooHard => sat.solve(goals, circuit, budget, MOST_DEAD_ENDS),
            outcome => Ok(outcome),
        }
    }

    fn by_z3_or_counting(&mut self, goals: &[Lit], circuit: &Circuit, budget: &Budget) -> Result<Outcome, Halt> {
        let first = self.smt(circuit).solve(goals, circuit, budget, FIRST_Z3_TIME)?;
        let Outcome::TooHard = first else { return Ok(first) };
        Ok(match count(circuit, goals, budget.time_left()? / 4) {
            Count::Impossible => Outcome::Impossible,
            Count::Suggests(_) => Outcome::TooHard,
        })
    }

    fn smt(&mut self, circuit: &Circuit) -> &mut Smt {
        if self.smt.is_none() {
            (self.sat, self.clauses_sent) = (None, 0);
        }
        let smt = self.smt.get_or_insert_default();
        let unsent = &self.clauses[std::mem::replace(&mut self.clauses_sent, self.clauses.len())..];
        unsent.iter().for_each(|clause| smt.require_any(clause, circuit));
        self.expected.drain(..).for_each(|goal| _ = smt.switch(goal, circuit));
        smt
    }
}

#[cfg(test)]
mod tests;
