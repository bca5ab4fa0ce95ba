//! Hands a Boolean circuit to the SAT solver batsat, as clauses.

use std::time::Instant;

use batsat::{Callbacks, ClauseKind, Lit as Signal, Solver, SolverInterface, SolverOpts, lbool};

use super::circuit::{Assignment, Circuit, Gate, Lit};
use crate::limits::{Budget, Halt};

/// How often hints that fail are dropped for another try, and how long each try goes on.
const MOST_REPAIRS: usize = 40;
const DEAD_ENDS_A_REPAIR: usize = 300;

pub(super) enum Outcome {
    Found(Assignment),
    Impossible,
    TooHard,
}

/// Ends a search that is too hard or out of time.
#[derive(Default)]
struct SearchLimit {
    dead_ends: usize,
    most_dead_ends: usize,
    deadline: Option<Instant>,
    is_late: bool,
}

impl Callbacks for SearchLimit {
    fn on_new_clause(&mut self, _: &[Signal], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.dead_ends += 1;
            self.is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        }
    }

    fn stop(&self) -> bool {
        self.is_late || self.dead_ends > self.most_dead_ends
    }
}

pub(super) struct Sat {
    solver: Solver<SearchLimit>,
    /// The solver's literal for each gate that it has met.
    signals: Vec<Option<Signal>>,
    truth: Signal,
    laws_sent: usize,
    clause: Vec<Signal>,
}

impl Sat {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), SearchLimit::default());
        let truth = Signal::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, signals: vec![Some(truth)], truth, laws_sent: 0, clause: Vec::new() }
    }

    fn known(&self, literal: Lit) -> Option<Signal> {
        let signal = (*self.signals.get(literal.gate())?)?;
        Some(if literal.is_negated() { !signal } else { signal })
    }

    fn add(&mut self, signals: impl IntoIterator<Item = Signal>) {
        self.clause.clear();
        self.clause.extend(signals);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    /// Translates a literal and all that it depends on, without recursion, since circuits can be deep.
    fn signal(&mut self, literal: Lit, circuit: &Circuit) -> Signal {
        let mut pending = Vec::new();
        loop {
            if let Some(signal) = self.known(literal) {
                return signal;
            }
            self.signals.resize(circuit.gates.len(), None);
            let gate = pending.pop().unwrap_or(literal.gate());
            let inputs: &[Lit] = match &circuit.gates[gate] {
                _ if self.signals[gate].is_some() => continue,
                Gate::And(inputs) => inputs,
                _ => &[],
            };
            match inputs.iter().map(|&input| self.known(input)).collect::<Option<Vec<_>>>() {
                Some(inputs) => self.signals[gate] = Some(self.define(&inputs)),
                None => pending.extend([gate].into_iter().chain(inputs.iter().rev().map(|input| input.gate()))),
            }
        }
    }

    /// A variable for the conjunction of the inputs. With none, it is free.
    fn define(&mut self, inputs: &[Signal]) -> Signal {
        if inputs.contains(&!self.truth) {
            return !self.truth;
        }
        let output = Signal::new(self.solver.new_var_default(), true);
        if !inputs.is_empty() {
            inputs.iter().for_each(|&input| self.add([!output, input]));
            self.add(inputs.iter().map(|&input| !input).chain([output]));
        }
        output
    }

    pub fn require_any(&mut self, options: impl Iterator<Item = Lit>, circuit: &Circuit) {
        let options: Vec<Signal> = options.map(|option| self.signal(option, circuit)).collect();
        self.add(options);
    }

    /// A gate that the laws fix becomes a constant instead of a variable, so all are fixed before any is translated.
    fn send_laws(&mut self, circuit: &Circuit, budget: &Budget) -> Result<(), Halt> {
        self.signals.resize(circuit.gates.len(), None);
        let mut pending = circuit.laws[std::mem::replace(&mut self.laws_sent, circuit.laws.len())..].to_vec();
        let mut denied: Vec<&[Lit]> = Vec::new();
        while let Some(law) = pending.pop() {
            if let Some(signal) = self.known(law) {
                self.add([signal]);
                continue;
            }
            self.signals[law.gate()] = Some(if law.is_negated() { !self.truth } else { self.truth });
            match &circuit.gates[law.gate()] {
                Gate::And(inputs) if law.is_negated() => denied.push(inputs),
                Gate::And(inputs) => pending.extend(inputs),
                _ => {}
            }
        }
        // A limit may not strike halfway, or a later search would miss the remaining laws.
        denied.iter().rev().for_each(|inputs| self.require_any(inputs.iter().map(|&input| !input), circuit));
        budget.tick()
    }

    /// Searches where the hints hold too, and lets go of those that turn out to be in the way.
    pub fn solve_near(
        &mut self,
        goals: &[Lit],
        mut hints: Vec<Lit>,
        circuit: &Circuit,
        budget: &Budget,
    ) -> Result<Outcome, Halt> {
        for _ in 0..MOST_REPAIRS {
            if hints.is_empty() {
                break;
            }
            match self.solve(&[goals, &hints].concat(), circuit, budget, DEAD_ENDS_A_REPAIR)? {
                Outcome::Impossible => {}
                outcome => return Ok(outcome),
            }
            let (at_fault, before) = (self.solver.unsat_core(), hints.len());
            hints.retain(|&hint| {
                self.known(hint).is_some_and(|hint| at_fault.iter().all(|other| other.var() != hint.var()))
            });
            if hints.len() == before {
                break;
            }
        }
        Ok(Outcome::TooHard)
    }

    pub fn solve(
        &mut self,
        goals: &[Lit],
        circuit: &Circuit,
        budget: &Budget,
        most_dead_ends: usize,
    ) -> Result<Outcome, Halt> {
        self.send_laws(circuit, budget)?;
        let goals: Vec<Signal> = goals.iter().map(|&goal| self.signal(goal, circuit)).collect();
        *self.solver.cb_mut() = SearchLimit {
            deadline: Instant::now().checked_add(budget.time_left()?),
            most_dead_ends,
            ..SearchLimit::default()
        };
        let result = self.solver.solve_limited(&goals);
        if result == lbool::FALSE {
            return Ok(Outcome::Impossible);
        }
        if result != lbool::TRUE {
            return if self.solver.cb().is_late { Err(budget.out_of_time()) } else { Ok(Outcome::TooHard) };
        }
        let mut assignment = Assignment::default();
        assignment.extend(circuit, |gate| {
            Ok(self.signals[gate].is_some_and(|signal| self.solver.value_lit(signal) == lbool::TRUE).into())
        })?;
        Ok(Outcome::Found(assignment))
    }
}
