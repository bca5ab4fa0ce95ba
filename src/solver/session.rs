//! One set of premises, encoded once and asked many questions.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::backend::Backend;
use super::circuit::{Assignment, Circuit, Lit};
use super::counting::{Totals, totals};
use super::edges::{Edges, is_over_units, unit_premises};
use super::quantified::Prover;
use super::units::{Bindings, Population, Survey};
use super::world::{Evaluator, World};
use super::{Environment, Gap, Grounder};
use crate::closure::{Closure, EdgeId};
use crate::diagnostic::{Code, Severity};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query, Set, Term};
use crate::graph::written::Referent;
use crate::limits::{Budget, Halt};
use crate::packs::schema::Violation;
use crate::values::{Edge, Value};

/// How many worlds are kept to settle later goals without the solver.
const WORLDS_KEPT: usize = 64;
/// How many unnamed things an open world is first tried with.
pub(super) const FIRST_SPARES: usize = 1;

/// What a session takes for granted, and what else it must be ready to speak of.
#[derive(Clone)]
pub(crate) struct Premises<'a> {
    /// The lines in force, in order. A line of the question only says that the individuals on its paths exist.
    pub lines: Vec<usize>,
    pub bindings: &'a Bindings,
    /// Formulas that will be asked about, besides the question's.
    pub topics: Vec<&'a Formula>,
    /// Formulas that will only be asked to hold, and never to fail.
    pub goals: Vec<&'a Formula>,
    /// Whether the packs' violations are ruled out.
    pub obeys_packs: bool,
}

impl<'a> Premises<'a> {
    /// Every line of a graph.
    pub fn all(graph: &Graph, bindings: &'a Bindings) -> Self {
        let asked = graph.question.iter().flat_map(|question| question.parts()).map(|(line, _)| line);
        let mut lines: Vec<usize> = graph.claims.iter().map(|claim| claim.line).chain(asked).collect();
        lines.sort_unstable();
        lines.dedup();
        Self { lines, bindings, topics: Vec::new(), goals: Vec::new(), obeys_packs: true }
    }

    pub fn only(&self, lines: &[usize]) -> Self {
        Self { lines: lines.to_vec(), topics: self.topics.clone(), goals: self.goals.clone(), ..*self }
    }

    pub fn about(mut self, topic: &'a Formula) -> Self {
        self.topics.push(topic);
        self
    }

    fn has(&self, line: usize) -> bool {
        self.lines.binary_search(&line).is_ok()
    }
}

/// How many members of each set are taken one by one, in each attempt.
pub(super) const STAND_INS: [usize; 5] = [1, 3, 6, 12, 24];

/// What it takes to start a session again.
pub(super) struct Recipe {
    pub lines: Vec<usize>,
    pub bindings: Bindings,
    pub topics: Vec<Formula>,
    pub obeys_packs: bool,
    pub attempt: usize,
    /// How many provisos the premises themselves have.
    pub lasting: usize,
}

impl Recipe {
    pub fn new(premises: &Premises, attempt: usize, lasting: usize) -> Self {
        let (lines, bindings) = (premises.lines.clone(), premises.bindings.clone());
        let topics = premises.topics.iter().chain(&premises.goals).map(|&topic| topic.clone()).collect();
        Self { lines, bindings, topics, obeys_packs: premises.obeys_packs, attempt, lasting }
    }
}

/// One way of matching a violation's triples.
pub(crate) struct Breach {
    /// An index into the schema's violations.
    pub violation: usize,
    pub values: Vec<Value>,
    pub edges: Vec<Edge>,
    holds: Lit,
}

impl Breach {
    pub fn formula(&self, graph: &Graph) -> Formula {
        let edges = self
            .edges
            .iter()
            .map(|edge| Formula::Edge(Term::Constant(edge.subject), edge.relation, Term::Constant(edge.object)));
        Formula::And(edges.chain([graph.violations[self.violation].clone().with_values(&self.values)]).collect())
    }
}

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

    fn find_breaches(&mut self) -> Result<(), Halt> {
        let Grounder { graph, budget, .. } = self.grounder;
        for (index, violation) in graph.schema.violations.iter().enumerate() {
            let mut matches: Vec<(Vec<Value>, Vec<EdgeId>)> = Vec::new();
            let possible = &self.grounder.edges.possible;
            let stated = unchosen_edges(graph, violation, possible);
            let searched = stated.as_ref().unwrap_or(possible);
            searched.matches(
                (&violation.pattern.atoms, &[], violation.pattern.variables.len()),
                graph,
                budget,
                &mut |found| {
                    let edges = found.edges.iter().filter_map(|&id| possible.find(searched.edge(id)));
                    matches.push((found.values.clone(), edges.collect()));
                    budget.limits.check_size(4 * matches.len())
                },
            )?;
            for (values, premises) in matches {
                self.grounder.environment.set_all(&values);
                let condition = self.grounder.formula(&graph.violations[index])?;
                let Grounder { circuit, edges, .. } = &mut self.grounder;
                let holds = circuit.and(premises.iter().map(|&id| edges.conditions[id]).chain([condition]));
                if self.obeys_packs && violation.severity == Severity::Error {
                    circuit.require(!holds);
                }
                if holds != Lit::FALSE {
                    self.breaches.push(Breach {
                        violation: index,
                        values,
                        edges: premises.iter().map(|&id| edges.possible.edge(id)).collect(),
                        holds,
                    });
                }
            }
        }
        Ok(())
    }

    /// Whether some world avoids all of these breaches.
    pub fn can_avoid(&mut self, breaches: &[usize]) -> Result<bool, Halt> {
        let graph = self.graph();
        if !graph.is_open_world() {
            return self.circuit_can_avoid(breaches);
        }
        let avoided: Vec<Formula> =
            breaches.iter().map(|&breach| self.breaches[breach].formula(graph).negated()).collect();
        self.might(&avoided.iter().collect::<Vec<_>>())
    }

    /// The same, among the worlds that the circuit has. In an open world, that serves only to give an example.
    pub fn circuit_can_avoid(&mut self, breaches: &[usize]) -> Result<bool, Halt> {
        let goals: Vec<Lit> = breaches.iter().map(|&breach| !self.breaches[breach].holds).collect();
        Ok(self.witness(&goals)?.is_some())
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

    /// The value that a name, or a path through units, certainly is.
    pub fn identify(&self, referent: &Referent) -> Option<Value> {
        if referent.steps.is_empty() {
            return Some(referent.root);
        }
        let steps: Vec<_> = referent.steps.iter().map(|step| step.relation).collect();
        self.grounder.population.as_ref()?.person(referent.root.thing()?, &steps).map(Value::Thing)
    }

    /// The hops and traits that the lines settle by themselves.
    pub fn certain_hops(&self) -> Vec<Edge> {
        self.grounder.population.as_ref().map(Population::certain_edges).unwrap_or_default()
    }

    /// What the rule engine finds certain, short of the relations over units.
    fn stored_closure(&self) -> Closure {
        let edges = &self.grounder.edges;
        match &edges.certain {
            Some(certain) => certain.clone(),
            None if edges.conditions.iter().all(|&condition| condition == Lit::TRUE) => edges.possible.clone(),
            None => edges.firmly_given(),
        }
    }

    /// The edges that the rule engine alone shows to hold in every world, with their derivations.
    pub fn closure(&self) -> Result<Closure, Halt> {
        let (Grounder { graph, budget, .. }, mut closure) = (&self.grounder, self.stored_closure());
        self.certain_hops().into_iter().for_each(|edge| _ = closure.insert(edge));
        for stratum in graph.schema.strata.iter().filter(|stratum| is_over_units(graph, stratum)) {
            closure.saturate(stratum, None, graph, budget)?;
        }
        Ok(closure)
    }

    /// The same edges, one by one. No relation over units rests on another, so none is kept once it has been visited.
    pub fn visit_closure(self, visit: &mut dyn FnMut(Edge)) -> Result<(), Halt> {
        let Grounder { graph, budget, .. } = self.grounder;
        let (mut closure, hops) = (self.stored_closure(), self.certain_hops());
        drop(self);
        hops.into_iter().for_each(|edge| _ = closure.insert(edge));
        let kept = closure.len();
        closure.edges().for_each(&mut *visit);
        for stratum in graph.schema.strata.iter().filter(|stratum| is_over_units(graph, stratum)) {
            closure.saturate(stratum, None, graph, budget)?;
            closure.take_from(kept).for_each(&mut *visit);
        }
        Ok(())
    }
}

/// The edges that could break a relation's being single-valued, where a choice has taken care of the others.
fn unchosen_edges(graph: &Graph, violation: &Violation, possible: &Closure) -> Option<Closure> {
    let id = violation.pattern.atoms.first().filter(|_| violation.code == Code::SingleValued.as_str())?.relation;
    let relation = &graph.relations[id];
    if relation.rows.is_empty() || relation.spec.has_rules || !relation.spec.single_valued {
        return None;
    }
    let mut unchosen = Closure::default();
    for edge in possible.of_relation(id).iter().map(|&edge| possible.edge(edge)) {
        if !relation.rows.contains_key(&edge.subject) {
            unchosen.insert(edge);
        }
    }
    Some(unchosen)
}

fn survey<'a>(graph: &'a Graph, premises: &Premises<'a>, claims: &[(usize, &Formula)], stand_ins: usize) -> Survey<'a> {
    let mut survey = Survey::new(graph, premises.bindings, stand_ins);
    if graph.crowds > 0 {
        let asked = graph.question.iter().flat_map(|question| question.parts()).filter(|&(line, _)| premises.has(line));
        let formulas =
            claims.iter().map(|&(_, formula)| formula).chain(premises.topics.iter().chain(&premises.goals).copied());
        survey.foresee(&formulas.map(Part::Formula).chain(asked.map(|(_, part)| part)).collect::<Vec<_>>());
    }
    claims.iter().for_each(|(_, formula)| survey.premise(formula));
    if let Some(question) = &graph.question {
        let has_target = matches!(question.query, Query::Value(_) | Query::Fillers { .. } | Query::Relation { .. });
        for (line, part) in question.parts().into_iter().filter(|&(line, _)| premises.has(line)) {
            if has_target && line == question.line { survey.target(part) } else { survey.mention(part) }
        }
    }
    premises.topics.iter().copied().chain(&graph.violations).for_each(|topic| survey.mention(Part::Formula(topic)));
    premises.goals.iter().for_each(|goal| survey.goal(goal, true));
    for relation in unit_premises(graph).into_iter().filter(|&relation| graph.spec(relation).counts_unnamed()) {
        survey.tie_everyone(graph.spec(relation).chains().iter().map(|chain| chain.len() - 1).max().unwrap_or(0));
    }
    survey
}
