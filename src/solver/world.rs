//! One concrete world, and a plain evaluator of formulas in it. Every world that the solver finds is replayed here.

use std::cell::RefCell;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::circuit::Assignment;
use super::edges::{rule_strata, unit_premises};
use super::units::Census;
use super::{Environment, Grounder};
use crate::closure::Closure;
use crate::diagnostic::Severity;
use crate::graph::Graph;
use crate::graph::ir::{Binder, Fold, Formula, Set, Term};
use crate::limits::{Budget, Halt};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::values::{Edge, RelationId, Step, Value};

pub(crate) struct World {
    /// The edges of every relation that is not over units.
    pub edges: Closure,
    pub census: Option<Census>,
    /// All the things of an open world.
    pub things: Vec<Value>,
    /// What a policy's clauses have been found to give.
    pub(super) ruled: RefCell<FxHashMap<(RelationId, Value), Option<Value>>>,
}

impl World {
    /// Takes the solver's free choices alone. What rules derive is worked out again by the rule engine.
    pub(super) fn read(grounder: &Grounder, assignment: &Assignment) -> Result<Self, Halt> {
        let graph = grounder.graph;
        let census = grounder.population.as_ref().map(|population| population.census(assignment));
        let mut edges = Closure::default();
        for &(edge, condition) in &grounder.edges.given {
            if assignment.holds(condition) && graph.spec(edge.relation).is_listed() {
                edges.insert(edge);
            }
        }
        for (&(relation, subject), number) in
            grounder.edges.numbers.iter().filter(|(_, number)| assignment.holds(number.present))
        {
            edges.insert(Edge::new(subject, relation, number.scale.value(assignment.int(number.value))?));
        }
        if let Some(census) = &census {
            for (relation, subject) in unit_premises(graph)
                .into_iter()
                .flat_map(|relation| graph.all_things().map(move |subject| (relation, subject)))
            {
                let objects = census.named_neighbours(graph, subject, Step::forwards(relation));
                objects.into_iter().for_each(|object| _ = edges.insert(Edge::new(subject, relation, object)));
            }
        }
        rule_strata(graph).try_for_each(|stratum| edges.saturate(stratum, None, graph, grounder.budget))?;
        let things = grounder.things.iter().filter(|&&(_, is_there)| assignment.holds(is_there));
        Ok(Self { edges, census, things: things.map(|&(thing, _)| thing).collect(), ruled: RefCell::default() })
    }
}

pub(crate) struct Evaluator<'a> {
    pub(super) graph: &'a Graph,
    pub(super) budget: &'a Budget<'a>,
    pub(super) world: &'a World,
    pub(super) environment: &'a mut Environment,
}

impl Evaluator<'_> {
    /// Which law of the declarations or the packs this world breaks, if any.
    pub(super) fn broken_law(&mut self) -> Result<Option<String>, Halt> {
        let (graph, edges) = (self.graph, &self.world.edges);
        for (id, relation) in graph.relations.iter().enumerate().filter(|(_, relation)| !relation.spec.has_rules) {
            for (&subject, row) in &relation.rows {
                let values: Vec<Value> = edges.follow(subject, Step::forwards(id)).map(|(value, _)| value).collect();
                if (relation.single_valued && values.len() > 1)
                    || values.iter().any(|&value| !row.domain.contains(value))
                {
                    return Ok(Some(format!("the declaration of {}", relation.spec.name)));
                }
            }
        }
        for partition in &graph.schema.partitions {
            for member in graph.candidates(Some(partition.whole)).iter() {
                let has = |of_type: RelationId| self.has_edge(*member, of_type, Value::MEMBER);
                if has(partition.whole)
                    && member.thing().is_some()
                    && partition.parts.iter().filter(|&&part| has(part)).count() != 1
                {
                    return Ok(Some(format!("the partition of {}", graph.spec(partition.whole).name)));
                }
            }
        }
        let violations = graph.schema.violations.iter().zip(&graph.violations);
        for (violation, condition) in violations.filter(|(violation, _)| violation.severity == Severity::Error) {
            let mut is_broken = false;
            edges.matches(
                (&violation.pattern.atoms, &[], violation.pattern.variables.len()),
                graph,
                self.budget,
                &mut |found| {
                    self.environment.set_all(&found.values);
                    self.holds(condition).map(|holds| is_broken |= holds)
                },
            )?;
            if is_broken {
                return Ok(Some(format!("the rule {}", violation.code)));
            }
        }
        Ok(self.world.census.as_ref().and_then(|census| census.broken_law(graph)).map(str::to_owned))
    }

    pub fn has_edge(&self, subject: Value, relation: RelationId, object: Value) -> bool {
        self.environment.note(|trail| trail.edges.push(Edge::new(subject, relation, object)));
        match (&self.graph.spec(relation).meaning, &self.world.census) {
            (Meaning::Chains(_) | Meaning::Seat(_) | Meaning::Trait, Some(census)) => {
                census.has_edge(self.graph, subject, relation, object)
            }
            _ => self.world.edges.contains(Edge::new(subject, relation, object)),
        }
    }

    fn neighbours(&self, from: Value, step: Step) -> Vec<Value> {
        self.environment.note(|trail| trail.steps.push((from, step)));
        match &self.world.census {
            Some(census) if self.graph.spec(step.relation).counts_unnamed() => {
                census.named_neighbours(self.graph, from, step)
            }
            _ => self.world.edges.follow(from, step).map(|(to, _)| to).collect(),
        }
    }

    /// Visits each binding until `visit` says to stop, and says whether it never did.
    fn all_bindings(
        &mut self,
        binders: &[Binder],
        visit: &mut dyn FnMut(&mut Self) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        let Some((binder, rest)) = binders.split_first() else { return visit(self) };
        for value in self.members(&binder.set)? {
            self.environment.set(binder.slot, value);
            if !self.all_bindings(rest, visit)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn any_is(&mut self, parts: &[Formula], truth: bool) -> Result<bool, Halt> {
        for part in parts {
            if self.holds(part)? == truth {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compares(&self, comparison: Comparison, left: Option<Value>, right: Option<Value>) -> bool {
        left.zip(right).and_then(|(left, right)| self.graph.compare(comparison, left, right)) == Some(true)
    }

    pub fn holds(&mut self, formula: &Formula) -> Result<bool, Halt> {
        self.budget.tick()?;
        let classes = || self.world.census.iter().flat_map(Census::classes);
        Ok(match formula {
            Formula::Constant(truth) => *truth,
            Formula::Not(inner) => !self.holds(inner)?,
            Formula::And(parts) => !self.any_is(parts, false)?,
            Formula::Or(parts) => self.any_is(parts, true)?,
            Formula::Iff(left, right) => self.holds(left)? == self.holds(right)?,
            Formula::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                self.holds(branch)?
            }
            Formula::All(binders, body) => self.all_bindings(binders, &mut |evaluator| evaluator.holds(body))?,
            Formula::Edge(subject, relation, object) => {
                let ends = self.value(subject)?.zip(self.value(object)?);
                ends.is_some_and(|(subject, object)| self.has_edge(subject, *relation, object))
            }
            Formula::Compare(comparison, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.compares(*comparison, left, right)
            }
            Formula::Present(term) => self.value(term)?.is_some(),
            Formula::In { member, set, by_place } => match self.value(member)? {
                Some(member) => self.contains(set, member, *by_place)?,
                None => false,
            },
            Formula::SameMembers(left, right) => self.members(left)? == self.members(right)?,
            Formula::Distinct(relation) => {
                let edges = &self.world.edges;
                let objects: IndexSet<Value> =
                    edges.of_relation(*relation).iter().map(|&id| edges.edge(id).object).collect();
                objects.len() == edges.of_relation(*relation).len()
            }
            Formula::Exclusive(traits) => {
                classes().all(|class| traits.iter().filter(|of_type| class.contains(of_type)).count() <= 1)
            }
            Formula::Exhaustive(traits) => classes().all(|class| traits.iter().any(|of_type| class.contains(of_type))),
            Formula::Modal(modal) => self.environment.modal(modal)? == Some(Value::Number(1)),
        })
    }

    /// A value, or the amount that it stands for.
    fn resolved(&self, value: Value) -> Option<Value> {
        let Value::Chosen { relation, subject } = value else { return Some(value) };
        self.neighbours(Value::Thing(subject), Step::forwards(relation as usize)).pop()
    }

    /// None is a missing value.
    pub fn value(&mut self, term: &Term) -> Result<Option<Value>, Halt> {
        let (graph, census) = (self.graph, self.world.census.as_ref());
        let number = match term {
            Term::Constant(value) => return Ok(self.resolved(*value)),
            Term::Missing => None,
            Term::Variable(slot) => return Ok(self.resolved(self.environment.get(*slot))),
            Term::Path(subject, step) => {
                let Some(subject) = self.value(subject)? else { return Ok(None) };
                if let Some(ruled) = self.ruled(subject, step.relation)? {
                    return Ok(Some(ruled));
                }
                let values = self.neighbours(subject, *step);
                return Ok(graph.agreed_value(&values).or_else(|| self.environment.pick(&values)));
            }
            Term::Individual(root, steps) => {
                return self
                    .value(root)?
                    .zip(census)
                    .map_or(Ok(None), |(root, census)| census.path_end(graph, root, steps));
            }
            Term::Arithmetic(operator, left, right) => {
                let sides = self.value(left)?.zip(self.value(right)?);
                return sides.map_or(Ok(None), |(left, right)| graph.calculate(*operator, left, right));
            }
            Term::Unary(unary, inner) => {
                return self.value(inner)?.map_or(Ok(None), |inner| graph.apply(*unary, inner));
            }
            Term::If(condition, then, otherwise) => {
                let branch = if self.holds(condition)? { then } else { otherwise };
                return self.value(branch);
            }
            Term::Fold(fold, parts) => {
                let mut items = Vec::new();
                for (binders, body) in parts {
                    self.all_bindings(binders, &mut |evaluator| {
                        evaluator.value(body).map(|item| items.push(item)).map(|()| true)
                    })?;
                }
                return self.folded(*fold, &items);
            }
            Term::Extreme(beats, binder, body) => {
                let mut scores = Vec::new();
                self.all_bindings(std::slice::from_ref(binder), &mut |evaluator| {
                    let score = evaluator.value(body)?;
                    scores.push((evaluator.environment.get(binder.slot), score));
                    Ok(true)
                })?;
                let wins = |&&(member, score): &&(Value, Option<Value>)| {
                    score.is_some()
                        && scores.iter().all(|&(other, rival)| other == member || self.compares(*beats, score, rival))
                };
                return Ok(scores.iter().find(wins).map(|&(member, _)| member));
            }
            Term::Size(set) => {
                let heads = |member: &Value| census.map_or(1, |census| census.heads(*member));
                Some(self.members(set)?.iter().map(heads).try_fold(0, i64::checked_add).ok_or(Halt::Overflow)?)
            }
            Term::Tally(tally) => {
                let subjects = tally
                    .subjects
                    .iter()
                    .map(|subject| Ok(self.value(subject)?.and_then(Value::thing)))
                    .collect::<Result<Option<Vec<_>>, Halt>>()?;
                subjects
                    .zip(census)
                    .map(|(subjects, census)| census.tally(graph, &subjects, &tally.nouns))
                    .transpose()?
            }
            Term::Modal(modal) => return self.environment.modal(modal),
        };
        Ok(number.map(Value::Number))
    }

    /// What a policy's clauses make of a subject's value, if they decide it.
    fn ruled(&mut self, subject: Value, relation: RelationId) -> Result<Option<Value>, Halt> {
        let Some(ruling) = self.graph.ruling(subject, relation) else { return Ok(None) };
        if let Some(&value) = self.world.ruled.borrow().get(&(relation, subject)) {
            return Ok(value);
        }
        self.environment.set(ruling.slot, subject);
        let value = self.value(&ruling.value)?;
        self.world.ruled.borrow_mut().insert((relation, subject), value);
        Ok(value)
    }

    fn folded(&self, fold: Fold, items: &[Option<Value>]) -> Result<Option<Value>, Halt> {
        if fold == Fold::Sum {
            return items.iter().try_fold(Some(Value::Number(0)), |total, &item| {
                total.zip(item).map_or(Ok(None), |(total, item)| self.graph.calculate(Arithmetic::Add, total, item))
            });
        }
        let beats = if fold == Fold::Min { Comparison::Less } else { Comparison::Greater };
        let best =
            items.iter().copied().reduce(|best, item| if self.compares(beats, item, best) { item } else { best });
        Ok(best.flatten().filter(|_| items.iter().all(|&item| self.compares(Comparison::AtMost, item, item))))
    }

    pub fn members(&mut self, set: &Set) -> Result<IndexSet<Value>, Halt> {
        Ok(match set {
            Set::Values(values) => (**values).clone(),
            Set::Single(term) => self.value(term)?.into_iter().collect(),
            Set::Union(sets) => {
                sets.iter().map(|set| self.members(set)).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
            }
            Set::Range(low, high, per) => match self.value(low)?.zip(self.value(high)?) {
                Some((low, high)) => {
                    self.graph.steps(low, high, *per)?.values(self.budget.limits)?.into_iter().collect()
                }
                None => IndexSet::new(),
            },
            Set::Filter(binder, test) => {
                let mut members = IndexSet::new();
                self.all_bindings(std::slice::from_ref(binder), &mut |evaluator| {
                    let value = evaluator.environment.get(binder.slot);
                    members.extend(evaluator.holds(test)?.then_some(value));
                    Ok(true)
                })?;
                members
            }
            Set::Things { named_only: true } => self.graph.named_values().collect(),
            Set::Things { named_only: false } => self.world.things.iter().copied().collect(),
            Set::Crowd(crowd) => {
                let mut starts = Vec::new();
                for (from, step) in &crowd.among {
                    starts.extend(self.value(from)?.and_then(Value::thing).map(|from| (from, *step)));
                }
                self.world.census.iter().flat_map(|census| census.members(self.graph, crowd, &starts)).collect()
            }
            Set::Neighbours(from, step) => {
                self.value(from)?.into_iter().flat_map(|from| self.neighbours(from, *step)).collect()
            }
        })
    }

    fn contains(&mut self, set: &Set, member: Value, by_place: bool) -> Result<bool, Halt> {
        let graph = self.graph;
        let holds_it = |members: &IndexSet<Value>| {
            members.contains(&member)
                || (by_place
                    && members.iter().any(|&other| graph.compare(Comparison::Equal, member, other) == Some(true)))
        };
        Ok(match set {
            Set::Values(values) => holds_it(values),
            Set::Range(low, high, per) => {
                let (low, high) = (self.value(low)?, self.value(high)?);
                let member =
                    (graph.is_on_steps(member, *per) && (by_place || graph.is_measured(member))).then_some(member);
                self.compares(Comparison::AtMost, low, member) && self.compares(Comparison::AtMost, member, high)
            }
            Set::Union(sets) => sets
                .iter()
                .try_fold(false, |found, set| Ok::<_, Halt>(found || self.contains(set, member, by_place)?))?,
            _ => holds_it(&self.members(set)?),
        })
    }
}
