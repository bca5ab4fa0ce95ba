//! Hands a circuit to Z3. This is the only file that calls it.

use std::cell::RefCell;
use std::sync::Once;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use z3::ast::{Bool, Int as Integer};
use z3::{Context, Params, SatResult, Solver};

use super::circuit::{Assignment, Circuit, Gate, Lit};
use super::sat::Outcome;
use crate::diagnostic::Code;
use crate::limits::{Budget, Halt, memory_was_refused};

/// Z3 flattens nested conjunctions, which makes a long ladder quadratic. Above this size each gate gets a variable.
const LARGE_CIRCUIT: usize = 3_000;

/// Gates have the even symbols, and the switches of goals the odd ones.
fn gate_symbol(gate: usize) -> u32 {
    2 * gate as u32
}

pub(crate) fn z3_version() -> String {
    z3::full_version().trim_start_matches("Z3 ").to_owned()
}

thread_local! {
    /// A general solver takes longer to set up than most checks take, so idle ones are kept.
    static IDLE: RefCell<Vec<Solver>> = const { RefCell::new(Vec::new()) };
}

/// Z3 would take over Ctrl-C during each search, through a global that crashes a program with several threads.
pub(super) fn without_signals(solver: Solver) -> Solver {
    let mut parameters = Params::new();
    parameters.set_bool("ctrl_c", false);
    solver.set_params(&parameters);
    solver
}

/// The time-out is set on the context: setting it on a general solver takes longer than most checks do.
fn limit_time(left: Duration) {
    static TUNING: Once = Once::new();
    // Compacting a model only matters for functions, and costs as much as finding it.
    TUNING.call_once(|| z3::set_global_param("model.compact", "false"));
    let milliseconds = left.as_millis().clamp(1, i32::MAX as u128);
    Context::thread_local().update_param_value("timeout", &milliseconds.to_string());
}

#[derive(Clone)]
enum Node {
    Bool(Bool),
    Int(Integer),
}

/// Z3's terms for a circuit's gates, made as they are needed.
#[derive(Default)]
struct Terms {
    nodes: Vec<Option<Node>>,
    has_integers: bool,
    /// Everything asserted, kept in case integers turn up and the solver has to be changed.
    assertions: Vec<Bool>,
}

impl Terms {
    fn literal(&self, literal: Lit) -> Bool {
        match &self.nodes[literal.gate()] {
            Some(Node::Bool(term)) if literal.is_negated() => term.not(),
            Some(Node::Bool(term)) => term.clone(),
            _ => unreachable!("a literal's gate is Boolean, and translated before it is used"),
        }
    }

    fn integer(&self, gate: usize) -> Integer {
        match &self.nodes[gate] {
            Some(Node::Int(term)) => term.clone(),
            _ => unreachable!("an integer's gate is translated before it is used"),
        }
    }

    /// Translates a literal and all that it depends on, without recursion, since circuits can be deep.
    fn translate(&mut self, literal: Lit, circuit: &Circuit) -> Bool {
        self.nodes.resize(circuit.gates.len(), None);
        let mut pending = vec![(literal.gate(), false)];
        while let Some((index, has_inputs)) = pending.pop() {
            if self.nodes[index].is_some() {
                continue;
            }
            if has_inputs {
                let node = match &circuit.gates[index] {
                    Gate::And(inputs) if circuit.gates.len() > LARGE_CIRCUIT || circuit.kept_whole.contains(&index) => {
                        Node::Bool(self.define(index, inputs))
                    }
                    gate => self.node(index, gate),
                };
                self.has_integers |= matches!(node, Node::Int(_));
                self.nodes[index] = Some(node);
            } else {
                pending.push((index, true));
                pending.extend(circuit.gates[index].inputs().into_iter().map(|input| (input, false)));
            }
        }
        self.literal(literal)
    }

    /// A variable for a conjunction, tied to it by clauses.
    fn define(&mut self, index: usize, inputs: &[Lit]) -> Bool {
        let output = Bool::new_const(gate_symbol(index));
        for &input in inputs {
            self.assertions.push(Bool::or(&[output.not(), self.literal(input)]));
        }
        let mut ways: Vec<Bool> = inputs.iter().map(|&input| self.literal(!input)).collect();
        ways.push(output.clone());
        self.assertions.push(Bool::or(&ways));
        output
    }

    fn node(&self, index: usize, gate: &Gate) -> Node {
        match gate {
            Gate::True => Node::Bool(Bool::from_bool(true)),
            Gate::Flag => Node::Bool(Bool::new_const(gate_symbol(index))),
            Gate::And(inputs) => {
                Node::Bool(Bool::and(&inputs.iter().map(|&input| self.literal(input)).collect::<Vec<_>>()))
            }
            Gate::AtMostZero(input) => Node::Bool(self.integer(input.0).le(Integer::from_i64(0))),
            Gate::Unknown => Node::Int(Integer::new_const(gate_symbol(index))),
            Gate::Sum(constant, terms) => {
                let scaled = |&(weight, input): &(i64, super::circuit::Int)| match weight {
                    1 => self.integer(input.0),
                    _ => Integer::mul(&[Integer::from_i64(weight), self.integer(input.0)]),
                };
                let mut terms: Vec<Integer> = terms.iter().map(scaled).collect();
                terms.extend((*constant != 0 || terms.is_empty()).then(|| Integer::from_i64(*constant)));
                Node::Int(if terms.len() == 1 { terms.remove(0) } else { Integer::add(&terms) })
            }
            Gate::Gated(condition, input) => {
                Node::Int(self.literal(*condition).ite(&self.integer(input.0), &Integer::from_i64(0)))
            }
            Gate::Product(left, right) => Node::Int(Integer::mul(&[self.integer(left.0), self.integer(right.0)])),
            Gate::Quotient(left, right) => Node::Int(self.integer(left.0).div(self.integer(right.0))),
            Gate::Modulo(left, right) => Node::Int(self.integer(left.0).modulo(self.integer(right.0))),
        }
    }

    /// Clauses that say `unless` or the literal: one for each part of a conjunction.
    fn clauses(&mut self, unless: Option<&Bool>, literal: Lit, circuit: &Circuit) {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![literal];
        while let Some(literal) = pending.pop() {
            let options = match &circuit.gates[literal.gate()] {
                _ if !seen.insert(literal) => continue,
                _ if circuit.kept_whole.contains(&literal.gate()) => vec![literal],
                Gate::And(inputs) if literal.is_negated() => inputs.iter().map(|&input| !input).collect(),
                Gate::And(inputs) => {
                    pending.extend(inputs.iter().rev());
                    continue;
                }
                _ => vec![literal],
            };
            let mut options: Vec<Bool> =
                options.into_iter().map(|option| self.translate(option, circuit)).chain(unless.cloned()).collect();
            self.assertions.push(if options.len() == 1 { options.remove(0) } else { Bool::or(&options) });
        }
    }
}

#[derive(Default)]
pub(super) struct Smt {
    terms: Terms,
    asserted: usize,
    laws_sent: usize,
    /// For each goal, a variable that implies it.
    switches: FxHashMap<Lit, Bool>,
    solver: Option<Solver>,
    is_general: bool,
}

impl Drop for Smt {
    fn drop(&mut self) {
        if let Some(solver) = self.solver.take().filter(|_| self.is_general && !std::thread::panicking()) {
            solver.pop(1);
            IDLE.with_borrow_mut(|idle| idle.push(solver));
        }
    }
}

impl Smt {
    /// Translates a goal ahead of its turn. Z3 takes many new clauses at once faster than a few at a time.
    pub fn switch(&mut self, goal: Lit, circuit: &Circuit) -> Bool {
        if let Some(switch) = self.switches.get(&goal) {
            return switch.clone();
        }
        let switch = Bool::new_const(2 * goal.code() + 1);
        self.terms.clauses(Some(&switch.not()), goal, circuit);
        self.switches.insert(goal, switch.clone());
        switch
    }

    pub fn require_any(&mut self, options: &[Lit], circuit: &Circuit) {
        let options: Vec<Bool> = options.iter().map(|&option| self.terms.translate(option, circuit)).collect();
        self.terms.assertions.push(Bool::or(&options));
    }

    fn send_laws(&mut self, circuit: &Circuit, budget: &Budget) -> Result<(), Halt> {
        for &law in &circuit.laws[self.laws_sent..] {
            self.terms.clauses(None, law, circuit);
            self.laws_sent += 1;
            budget.tick()?;
        }
        Ok(())
    }

    fn solver(&mut self) -> &Solver {
        if self.terms.has_integers && !self.is_general {
            let solver = IDLE.with_borrow_mut(Vec::pop).unwrap_or_else(|| without_signals(Solver::new()));
            solver.push();
            (self.solver, self.is_general, self.asserted) = (Some(solver), true, 0);
        }
        let solver =
            self.solver.get_or_insert_with(|| without_signals(Solver::new_for_logic("QF_FD").unwrap_or_default()));
        self.terms.assertions[self.asserted..].iter().for_each(|assertion| solver.assert(assertion));
        self.asserted = self.terms.assertions.len();
        solver
    }

    /// Finds values that satisfy the circuit's laws and the goals. A search that takes longer than `time` is too hard.
    pub fn solve(
        &mut self,
        goals: &[Lit],
        circuit: &Circuit,
        budget: &Budget,
        time: Duration,
    ) -> Result<Outcome, Halt> {
        self.send_laws(circuit, budget)?;
        let switches: Vec<Bool> = goals.iter().map(|&goal| self.switch(goal, circuit)).collect();
        limit_time(budget.time_left()?.min(time));
        let solver = self.solver();
        let started = Instant::now();
        let model = match solver.check_assumptions(&switches) {
            SatResult::Unsat => return Ok(Outcome::Impossible),
            SatResult::Sat => solver.get_model().ok_or_else(|| gave_up("it found a world but no model", budget))?,
            SatResult::Unknown => {
                let reason = solver.get_reason_unknown().unwrap_or_default();
                // Stopped while it takes in assertions, Z3 loses some of them.
                (self.solver, self.is_general, self.asserted) = (None, false, 0);
                budget.time_left()?;
                return match gave_up(&reason, budget) {
                    // Stopped amid arithmetic, Z3 blames the arithmetic.
                    Halt::Limit(Code::LimitSolver, _) if started.elapsed() >= time => Ok(Outcome::TooHard),
                    Halt::Limit(Code::LimitTime, _) => Ok(Outcome::TooHard),
                    halt => Err(halt),
                };
            }
        };
        let mut assignment = Assignment::default();
        assignment.extend(circuit, |gate| match self.terms.nodes.get(gate) {
            Some(Some(Node::Bool(flag))) => {
                Ok(model.eval(flag, false).and_then(|value| value.as_bool()).unwrap_or(false).into())
            }
            Some(Some(Node::Int(unknown))) => {
                model.eval(unknown, true).and_then(|value| value.as_i64()).ok_or(Halt::Overflow)
            }
            _ => Ok(0),
        })?;
        Ok(Outcome::Found(assignment))
    }
}

fn gave_up(reason: &str, budget: &Budget) -> Halt {
    match reason {
        _ if reason.contains("memory") => budget.limits.out_of_memory(),
        _ if reason.contains("timeout") || reason.contains("canceled") => budget.out_of_time(),
        _ if memory_was_refused() => budget.limits.out_of_memory(),
        _ => Halt::Limit(Code::LimitSolver, format!("Z3 gave up: {reason}")),
    }
}

#[test]
fn giving_up_is_told_from_running_out_of_time() {
    let code = |reason| gave_up(reason, &Budget::start(&Default::default())).diagnostic().code;
    assert_eq!(
        ["(incomplete (theory arithmetic))", "timeout", "out of memory"].map(code),
        ["limit-solver", "limit-time", "limit-memory"]
    );
}
