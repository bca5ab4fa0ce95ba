//! Asks Z3 whether formulas can hold in a world of any size.
//!
//! Things become an uninterpreted sort, types and relations predicates, and quantifiers stay quantifiers. Only Z3's
//! "impossible" is ever believed, so the translation has one duty: every real world must satisfy it. What it cannot
//! say exactly therefore becomes a predicate about which nothing is known, which may lose a proof and never makes one.

mod formulas;
mod packs;
mod sets;
mod terms;
mod vocabulary;

use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic, Real};
use z3::{Params, SatResult, Solver};

use self::vocabulary::Vocabulary;
use super::Environment;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Slot};
use crate::limits::{Budget, Halt};
use crate::values::Value;

/// What Z3 makes of some goals.
pub(super) enum Finding {
    Impossible,
    /// With how many things Z3's own model has.
    Plausible(usize),
    Undecided,
}

/// How long Z3 may search, in its own count of steps, which is the same on every machine.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    Quick = 1_000_000,
    Thorough = 12_000_000,
}

/// One thing that a term may be.
#[derive(Clone)]
enum Operand {
    Known(Value),
    Thing(Dynamic),
    Number(Real),
    /// How many values of the variable satisfy the formula. There may be no end of them.
    Count(Dynamic, Bool),
}

/// At most one case holds; with none, the value is missing.
type Cases = Vec<(Bool, Operand)>;

/// Translates one formula. Where a method gives `None`, it cannot be exact.
struct Translator<'a> {
    graph: &'a Graph,
    vocabulary: &'a mut Vocabulary,
    /// Holds the variables whose values are known, and the modals.
    environment: &'a mut Environment,
    variables: FxHashMap<Slot, Operand>,
    /// Z3's variables that are bound around the part in hand.
    scope: Vec<Dynamic>,
    /// What the functions made up on the way are known to satisfy.
    definitions: Vec<Bool>,
    steps_left: usize,
}

fn for_all(variables: &[Dynamic], body: &Bool) -> Bool {
    if variables.is_empty() {
        return body.clone();
    }
    let variables: Vec<&dyn Ast> = variables.iter().map(|variable| variable as &dyn Ast).collect();
    z3::ast::forall_const(&variables, &[], body)
}

fn for_some(variables: &[Dynamic], body: &Bool) -> Bool {
    for_all(variables, &body.not()).not()
}

fn all(parts: &[Bool]) -> Bool {
    if parts.is_empty() { Bool::from_bool(true) } else { Bool::and(parts) }
}

fn any(parts: &[Bool]) -> Bool {
    if parts.is_empty() { Bool::from_bool(false) } else { Bool::or(parts) }
}

fn both(first: &Bool, second: &Bool) -> Bool {
    all(&[first.clone(), second.clone()])
}

/// The premises of a session, in Z3's hands.
pub(super) struct Prover<'g> {
    graph: &'g Graph,
    budget: &'g Budget<'g>,
    vocabulary: Vocabulary,
    solver: Solver,
}

impl<'g> Prover<'g> {
    pub fn new(
        graph: &'g Graph,
        budget: &'g Budget<'g>,
        premises: &[&Formula],
        obeys_packs: bool,
        environment: &mut Environment,
    ) -> Self {
        let mut prover = Self { graph, budget, vocabulary: Vocabulary::new(graph, obeys_packs), solver: Solver::new() };
        prover.vocabulary.axioms(graph).iter().for_each(|axiom| prover.solver.assert(axiom));
        let of_packs = packs::laws(graph, obeys_packs);
        premises.iter().copied().chain(&of_packs).for_each(|premise| prover.assert(premise, environment));
        prover
    }

    fn assert(&mut self, formula: &Formula, environment: &mut Environment) {
        let mut translator = Translator {
            graph: self.graph,
            vocabulary: &mut self.vocabulary,
            environment,
            variables: FxHashMap::default(),
            scope: Vec::new(),
            definitions: Vec::new(),
            steps_left: self.budget.limits.grounded_size / 16,
        };
        self.solver.assert(translator.formula(formula));
        translator.definitions.iter().for_each(|definition| self.solver.assert(definition));
    }

    fn with_goals<T>(&mut self, goals: &[&Formula], environment: &mut Environment, work: fn(&Solver) -> T) -> T {
        self.solver.push();
        goals.iter().for_each(|goal| self.assert(goal, environment));
        let outcome = work(&self.solver);
        self.solver.pop(1);
        outcome
    }

    pub fn judge(
        &mut self,
        goals: &[&Formula],
        effort: Effort,
        environment: &mut Environment,
    ) -> Result<Finding, Halt> {
        let mut params = Params::new();
        params.set_bool("ctrl_c", false);
        params.set_u32("rlimit", effort as u32);
        // Half of the time is kept for looking at small worlds.
        params.set_u32("timeout", (self.budget.time_left()? / 2).as_millis().clamp(1, i32::MAX as u128) as u32);
        self.solver.set_params(&params);
        Ok(self.with_goals(goals, environment, |solver| match solver.check() {
            SatResult::Unsat => Finding::Impossible,
            SatResult::Unknown => Finding::Undecided,
            SatResult::Sat => {
                let size = solver.get_model().map(|model| model.sort_universes().map(|(_, things)| things.len()).sum());
                Finding::Plausible(size.unwrap_or(0))
            }
        }))
    }

    /// The premises and the goals as one SMT-LIB problem.
    pub fn smt2(&mut self, goals: &[&Formula], environment: &mut Environment) -> String {
        self.with_goals(goals, environment, Solver::to_smt2)
    }
}
