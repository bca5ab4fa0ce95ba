//! One set of premises, encoded once and asked many questions.

mod breaches;
mod certain;
mod premises;

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

pub(crate) use self::breaches::Breach;
pub(crate) use self::premises::Premises;
use self::premises::survey;
pub(super) use self::premises::{Recipe, STAND_INS};
use super::backend::Backend;
use super::circuit::{Assignment, Circuit, Lit};
use super::counting::{Totals, totals};
use super::edges::Edges;
use super::quantified::Prover;
use super::units::Population;
use super::world::{Evaluator, World};
use super::{Environment, Gap, Grounder};
use crate::closure::EdgeId;
use crate::diagnostic::Code;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Set, Term};
use crate::limits::{Budget, Halt};
use crate::values::{Edge, Value};

/// How many worlds are kept to settle later goals without the solver.
const WORLDS_KEPT: usize = 64;
/// How many unnamed things an open world is first tried with.
pub(super) const FIRST_SPARES: usize = 1;

/// A world, and a term's value in it.
type Sample = (Rc<World>, Option<Value>);

struct Witness {
    assignment: Assignment,
    /// How many laws it is known to obey.
    laws_checked: usize,
    /// Its world once replayed, with how many laws there were then. New laws come with new pools.
    world: Option<(usize, Rc<World>)>,
}

/// What a session turns to when its own small worlds have none for a goal.
#[derive(Default)]
pub(super) struct Beyond<'g> {
    pub prover: Option<Prover<'g>>,
    /// The same premises, by their number of spare things.
    pub larger: FxHashMap<usize, Session<'g>>,
    /// Only a quick proof is wanted, and no world.
    pub is_hasty: bool,
}

pub(crate) struct Session<'g> {
    pub(super) grounder: Grounder<'g>,
    pub(super) backend: Backend,
    pub(super) premises: Vec<(usize, &'g Formula)>,
    pub(super) obeys_packs: bool,
    /// In an open world the circuit has only small worlds, so that it rules a goal out proves nothing.
    pub(super) beyond: Option<Beyond<'g>>,
    witnesses: Vec<Witness>,
    /// Where quantifiers range over unnamed individuals.
    pub(super) recipe: Option<Recipe>,
    /// The literals of lines that are asked again and again, by their formulas' addresses in the graph.
    asked_often: FxHashMap<*const Formula, Lit>,
    pub breaches: Vec<Breach>,
    /// Formulas that every world found must satisfy too, for now.
    pub suppositions: Vec<Rc<Formula>>,
}

impl<'g> Session<'g> {
    pub fn new(graph: &'g Graph, premises: &Premises, budget: &'g Budget) -> Result<Self, Halt> {
        let beyond = graph.is_open_world().then(Beyond::default);
        Ok(Self { beyond, ..Self::attempt(Circuit::new(), graph, premises, budget, FIRST_SPARES, 0)? })
    }

    /// Adds a world to a circuit. An open world gets at most `spares` unnamed things.
    /// Each attempt takes more members of units one by one.
    pub(super) fn attempt(
        mut circuit: Circuit,
        graph: &'g Graph,
        premises: &Premises,
        budget: &'g Budget,
        spares: usize,
        attempt: usize,
    ) -> Result<Self, Halt> {
        let claims = graph.claims.iter().filter(|claim| premises.has(claim.line));
        let laws = graph.laws.iter().map(|law| (0, law));
        let claims: Vec<_> = claims.map(|claim| (claim.line, &claim.formula)).chain(laws).collect();
        let in_force = |line: usize| premises.has(line);
        let population = match &graph.schema.units {
            Some(units) => Some(Population::new(
                (graph, units),
                survey(graph, premises, &claims, STAND_INS[attempt]),
                premises.bindings,
                &in_force,
                &mut circuit,
                budget,
            )?),
            None => None,
        };
        let mut grounder = Grounder {
            graph,
            budget,
            circuit,
            edges: Edges::default(),
            population,
            things: Vec::new(),
            ruled: Default::default(),
            environment: Environment::default(),
            reservations: Default::default(),
            gaps: Vec::new(),
            followed: IndexSet::new(),
        };
        if graph.is_open_world() {
            grounder.add_things(spares);
        }
        grounder.build_edges(&in_force)?;
        let mut mismatches = Vec::new();
        for &(line, formula) in &claims {
            let size = grounder.circuit.size;
            let law = grounder.formula(formula);
            // A line that meets a limit by itself is the costly one, however little it had done.
            let is_at_limit = matches!(law, Err(Halt::Limit(Code::LimitRange, _)));
            budget.charge(line, if is_at_limit { usize::MAX } else { grounder.circuit.size - size });
            match law.map_err(|halt| halt.on_line(line)) {
                Err(Halt::Mismatch(faults)) => mismatches.extend(faults),
                law => grounder.circuit.require(law?),
            }
        }
        if !mismatches.is_empty() {
            return Err(Halt::Mismatch(mismatches));
        }
        // With every choice left at its default, some graphs need no solver at all.
        let default = Witness { assignment: Assignment::default(), laws_checked: 0, world: None };
        let mut session = Self {
            grounder,
            backend: Backend::default(),
            premises: claims,
            obeys_packs: premises.obeys_packs,
            beyond: None,
            witnesses: vec![default],
            recipe: None,
            asked_often: FxHashMap::default(),
            breaches: Vec::new(),
            suppositions: Vec::new(),
        };
        session.find_breaches()?;
        let lasting = session.grounder.reservations.provisos.len();
        session.recipe = (graph.crowds > 0).then(|| Recipe::new(premises, attempt, lasting));
        session.grounder.gaps.clear();
        session.grounder.followed.clear();
        Ok(session)
    }

    pub fn graph(&self) -> &'g Graph {
        self.grounder.graph
    }

    pub fn is_in_force(&self, line: usize) -> bool {
        self.premises.binary_search_by_key(&line, |&(line, _)| line).is_ok()
    }

    /// The totals by which these premises cannot all hold, if adding up shows that.
    pub fn totals(&mut self, premises: &[&Formula]) -> Result<Option<Totals>, Halt> {
        let goals = premises.iter().map(|premise| self.grounder.formula(premise)).collect::<Result<Vec<_>, _>>()?;
        Ok(totals(&self.grounder.circuit, &goals, self.grounder.budget.time_left()? / 4))
    }

    /// Announces a goal that will be asked soon.
    pub fn expect(&mut self, goal: &Formula) -> Result<(), Halt> {
        let goal = self.grounder.formula(goal)?;
        self.backend.expect(goal);
        Ok(())
    }

    /// Announces a line that will be among the goals many times.
    pub fn expect_often(&mut self, line: &'g Formula) -> Result<(), Halt> {
        let goal = self.grounder.formula(line)?;
        self.asked_often.insert(line, goal);
        self.backend.expect(goal);
        Ok(())
    }

    pub(super) fn literal(&mut self, goal: &Formula) -> Result<Lit, Halt> {
        match self.asked_often.get(&std::ptr::from_ref(goal)) {
            Some(&known) => Ok(known),
            None => self.grounder.formula(goal),
        }
    }

    /// The index of a witness to these goals: a known one if any will do, else a new one from the solver.
    pub(super) fn witness(&mut self, goals: &[Lit]) -> Result<Option<usize>, Halt> {
        let Grounder { circuit, budget, .. } = &self.grounder;
        if goals.contains(&Lit::FALSE) || circuit.laws.contains(&Lit::FALSE) {
            return Ok(None);
        }
        self.witnesses.retain_mut(|witness| {
            let unchecked = &circuit.laws[std::mem::replace(&mut witness.laws_checked, circuit.laws.len())..];
            witness.assignment.extend(circuit, |_| Ok(0)).is_ok()
                && unchecked.iter().all(|&law| witness.assignment.holds(law))
        });
        if let Some(known) =
            self.witnesses.iter().position(|witness| goals.iter().all(|&goal| witness.assignment.holds(goal)))
        {
            return Ok(Some(known));
        }
        let goals: Vec<Lit> = goals.iter().copied().filter(|&goal| goal != Lit::TRUE).collect();
        let Some(assignment) = self.backend.solve(&goals, circuit, budget)? else { return Ok(None) };
        self.witnesses.truncate(WORLDS_KEPT - 1);
        self.witnesses.push(Witness { assignment, laws_checked: circuit.laws.len(), world: None });
        Ok(Some(self.witnesses.len() - 1))
    }

    pub(super) fn assignment(&self, witness: usize) -> &Assignment {
        &self.witnesses[witness].assignment
    }

    /// Reads a world off an assignment, and checks it against the premises with the plain evaluator.
    pub(super) fn replay(&mut self, assignment: &Assignment) -> Result<World, Halt> {
        let world = World::read(&self.grounder, assignment)?;
        let (premises, obeys_packs) = (self.premises.clone(), self.obeys_packs);
        let mut evaluator = self.evaluator(&world);
        if let Some(law) = evaluator.broken_law()?.filter(|_| obeys_packs) {
            return Err(Halt::Internal(format!("the solver's world breaks {law}")));
        }
        for (line, formula) in premises {
            if !evaluator.holds(formula)? {
                return Err(Halt::Internal(format!("the solver's world breaks line {line}")));
            }
        }
        Ok(world)
    }

    /// A world in which the premises and these goals all hold.
    pub fn find(&mut self, goals: &[&Formula]) -> Result<Option<Rc<World>>, Halt> {
        let suppositions = self.suppositions.clone();
        let goals: Vec<&Formula> = goals.iter().copied().chain(suppositions.iter().map(Rc::as_ref)).collect();
        let Some(index) = self.true_witness(&goals)? else { return self.find_beyond(&goals) };
        let laws = self.grounder.circuit.laws.len();
        let world = match &self.witnesses[index].world {
            Some((then, world)) if *then == laws => Rc::clone(world),
            _ => Rc::new(self.replay(&self.witnesses[index].assignment.clone())?),
        };
        self.witnesses[index].world = Some((laws, Rc::clone(&world)));
        for goal in goals {
            if !self.evaluator(&world).holds(goal)? {
                return Err(Halt::Internal("the solver's world does not do what it was found for".into()));
            }
        }
        Ok(Some(world))
    }

    /// A goal and the suppositions, as one formula.
    pub fn with_suppositions(&self, goal: Formula) -> Formula {
        Formula::And(self.suppositions.iter().map(|supposed| (**supposed).clone()).chain([goal]).collect())
    }

    pub fn could(&mut self, goals: &[&Formula]) -> Result<bool, Halt> {
        Ok(self.find(goals)?.is_some())
    }

    pub fn must(&mut self, formula: &Formula) -> Result<bool, Halt> {
        Ok(!self.could(&[&formula.clone().negated()])?)
    }

    /// A world in which the goals hold, with a term's value there.
    pub fn sample(&mut self, term: &Term, goals: &[&Formula]) -> Result<Option<Sample>, Halt> {
        self.prepare(term)?;
        // As part of a goal, the term brings its provisos along.
        let either_way = self
            .recipe
            .is_some()
            .then(|| Formula::Or(vec![Formula::Present(term.clone()), Formula::Present(term.clone()).negated()]));
        let goals: Vec<&Formula> = goals.iter().copied().chain(&either_way).collect();
        let Some(world) = self.find(&goals)? else { return Ok(None) };
        let value = self.evaluator(&world).value(term)?;
        Ok(Some((world, value)))
    }

    /// Gives the worlds found from now on the pools that this term counts.
    pub fn prepare(&mut self, term: &Term) -> Result<(), Halt> {
        self.grounder.term(term).map(drop)
    }

    /// A count has a meaningful value only in worlds found since it was prepared.
    pub fn evaluator<'a>(&'a mut self, world: &'a World) -> Evaluator<'a> {
        Evaluator {
            graph: self.grounder.graph,
            budget: self.grounder.budget,
            world,
            environment: &mut self.grounder.environment,
        }
    }

    /// The values that may be in a set, each with whether it plainly always is.
    pub fn candidates(&mut self, set: &Set) -> Result<Vec<(Value, bool)>, Halt> {
        let graph = self.graph();
        if graph.is_open_world() && !matches!(set, Set::Values(_)) {
            // A larger world may have a member that no small one has, or lack one that they all have.
            let found = self.grounder.set(set)?.into_iter().map(|(value, _)| value);
            let values: IndexSet<Value> = graph.named_values().chain(found).collect();
            return Ok(values
                .into_iter()
                .filter(|&value| !graph.is_unnamed(value))
                .map(|value| (value, false))
                .collect());
        }
        Ok(self.grounder.set(set)?.into_iter().map(|(value, is_member)| (value, is_member == Lit::TRUE)).collect())
    }

    /// In documents, the stated edges behind those that questions have followed.
    pub fn facts_followed(&self) -> impl Iterator<Item = Edge> {
        let possible = &self.grounder.edges.possible;
        let mut pending: Vec<EdgeId> = self.grounder.followed.iter().rev().copied().collect();
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(possible.derivation(id).into_iter().flat_map(|(_, premises)| premises));
            Some(possible.edge(id))
        })
    }

    /// What the documents leave out, of all that has been asked.
    pub fn gaps(&self) -> &[Gap] {
        &self.grounder.gaps
    }
}
