//! Chooses who searches a circuit.
//!
//! Most Boolean circuits are solved in less time than Z3 takes to read them, so a small SAT solver tries first.
//! Z3 takes over, for the rest of the session, once integers turn up or the search proves hard.

use super::circuit::{Assignment, Circuit, Gate, Lit};
use super::sat::{Outcome, Sat};
use super::smt::Smt;
use crate::limits::{Budget, Halt};

#[derive(Default)]
pub(super) struct Backend {
    sat: Option<Sat>,
    smt: Option<Smt>,
    gates_seen: usize,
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
        let mut unsent = &self.clauses[std::mem::replace(&mut self.clauses_sent, self.clauses.len())..];
        if self.smt.is_none() && !new_gates.iter().any(|gate| matches!(gate, Gate::AtMostZero(_))) {
            let sat = self.sat.get_or_insert_with(Sat::new);
            unsent.iter().for_each(|clause| sat.require_any(clause.iter().copied(), circuit));
            match sat.solve(goals, circuit, budget)? {
                Outcome::Found(assignment) => return Ok(Some(assignment)),
                Outcome::Impossible => return Ok(None),
                Outcome::TooHard => {}
            }
        }
        if self.smt.is_none() {
            (self.sat, unsent) = (None, &self.clauses);
        }
        let smt = self.smt.get_or_insert_default();
        unsent.iter().for_each(|clause| smt.require_any(clause, circuit));
        self.expected.drain(..).for_each(|goal| _ = smt.switch(goal, circuit));
        smt.solve(goals, circuit, budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limits;
    use crate::solver::circuit::Linear;

    fn patient() -> Limits {
        Limits { time_ms: 600_000, ..Limits::default() }
    }

    #[test]
    fn z3_takes_over_the_clauses_when_integers_turn_up() {
        let (limits, mut circuit, mut backend) = (patient(), Circuit::new(), Backend::default());
        let budget = Budget::start(&limits);
        let [guard, first, second] = [(); 3].map(|()| circuit.flag());
        circuit.require_any([!first, second]);
        backend.require_any(guard, vec![first]);
        assert!(backend.solve(&[guard, !second], &circuit, &budget).unwrap().is_none());
        assert!(backend.smt.is_none());

        let number = Linear::int(circuit.unknown());
        let is_seven = circuit.equal(&number, &Linear::constant(7)).unwrap();
        assert!(backend.solve(&[guard, !second, is_seven], &circuit, &budget).unwrap().is_none());
        assert_eq!(backend.solve(&[!second, is_seven], &circuit, &budget).unwrap().unwrap().sum(&number), 7);
    }

    #[test]
    fn z3_takes_over_a_hard_search() {
        let (limits, mut circuit, mut backend) = (patient(), Circuit::new(), Backend::default());
        let pigeons = [(); 10].map(|()| [(); 9].map(|()| circuit.flag()));
        pigeons.iter().for_each(|&holes| circuit.require_any(holes));
        for hole in 0..9 {
            let is_unshared = circuit.at_most_one(&pigeons.map(|holes| holes[hole]));
            circuit.require(is_unshared);
        }
        assert!(backend.solve(&[], &circuit, &Budget::start(&limits)).unwrap().is_none());
        assert!(backend.smt.is_some());
    }
}
