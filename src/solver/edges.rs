//! The edges that may hold, each with its condition: facts, choices, integers, and what rules make of them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Grounder;
use super::circuit::{Int, Linear, Lit};
use super::symbolic::Symbolic;
use super::units::Population;
use crate::closure::{Closure, EdgeId, Match};
use crate::graph::ir::Formula;
use crate::graph::{Domain, Graph};
use crate::limits::Halt;
use crate::packs::schema::{Argument, Calculation, Knowledge, Meaning, Stratum, Test};
use crate::values::{Edge, RelationId, Scale, Step, Value};

/// A subject's value of a relation, where the solver chooses an integer.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub present: Lit,
    pub value: Int,
    pub scale: Scale,
}

#[derive(Default)]
pub(super) struct Edges {
    /// Every edge that holds in some world, and perhaps more.
    pub possible: Closure,
    /// For each possible edge, when it holds.
    pub conditions: Vec<Lit>,
    /// The edges that hold in every world, where those are fewer and rules need them apart.
    pub certain: Option<Closure>,
    /// The edges from which a world's others are derived.
    pub given: Vec<(Edge, Lit)>,
    pub numbers: IndexMap<(RelationId, Value), Number, FxBuildHasher>,
    /// The attributes that all of a class may share, where they are no nodes.
    shared_numbers: FxHashMap<(RelationId, usize), Number>,
}

impl Edges {
    /// The given edges that hold in every world.
    pub fn firmly_given(&self) -> Closure {
        let mut closure = Closure::default();
        for &(edge, _) in self.given.iter().filter(|(_, condition)| *condition == Lit::TRUE) {
            closure.insert(edge);
        }
        closure
    }

    pub fn condition(&self, edge: Edge) -> Lit {
        self.possible.find(edge).map_or(Lit::FALSE, |id| self.conditions[id])
    }
}

/// The strata that a pack's own rules make. The others close relations over units, which the solver reads directly.
pub(super) fn rule_strata(graph: &Graph) -> impl Iterator<Item = &Stratum> {
    graph.schema.strata.iter().filter(|stratum| !is_over_units(graph, stratum))
}

pub(super) fn is_over_units(graph: &Graph, stratum: &Stratum) -> bool {
    graph.spec(graph.schema.rules[stratum.rules[0]].head.relation).counts_unnamed()
}

/// The relations over units that a pack's rules or violations read.
pub(super) fn unit_premises(graph: &Graph) -> Vec<RelationId> {
    let in_rules =
        rule_strata(graph).flat_map(|stratum| &stratum.rules).flat_map(|&rule| &graph.schema.rules[rule].present);
    let atoms = in_rules.chain(graph.schema.violations.iter().flat_map(|violation| &violation.pattern.atoms));
    let mut relations: Vec<RelationId> =
        atoms.map(|atom| atom.relation).filter(|&id| !graph.spec(id).is_listed()).collect();
    relations.sort_unstable();
    relations.dedup();
    relations
}

/// Whether unnamed individuals have an attribute too.
fn is_for_anyone(graph: &Graph, attribute: RelationId) -> bool {
    let is_members = |of_type| graph.schema.units.as_ref().is_some_and(|units| units.members == of_type);
    graph
        .spec(attribute)
        .domain
        .is_none_or(|of_type| is_members(of_type) || graph.spec(of_type).domain.is_some_and(is_members))
}

/// The facts of a policy that lines state outright. As constants, they let a whole case be worked out with no solver.
fn given_facts(graph: &Graph, in_force: &dyn Fn(usize) -> bool) -> FxHashMap<(RelationId, Value), Value> {
    let claims = graph.claims.iter().filter(|claim| !graph.schema.fields.is_empty() && in_force(claim.line));
    let given = |part: &Formula| match part {
        Formula::Edge(subject, relation, object) if graph.schema.fields.contains_key(relation) => {
            Some(((*relation, subject.constant()?), object.constant()?))
        }
        _ => None,
    };
    claims.flat_map(|claim| claim.formula.conjuncts()).filter_map(given).collect()
}

impl Grounder<'_> {
    /// Gives a typical member the attributes of its class. Returns how many numbers there were before.
    pub(super) fn lend_attributes(&mut self, member: Value, class: usize) -> Result<usize, Halt> {
        let (graph, before) = (self.graph, self.edges.numbers.len());
        for id in (0..graph.relations.len()).filter(|&id| is_for_anyone(graph, id)) {
            let Meaning::Attribute { min, max, .. } = graph.spec(id).meaning else { continue };
            match self.edges.shared_numbers.get(&(id, class)) {
                Some(&number) => _ = self.edges.numbers.insert((id, member), number),
                None => self.add_number(id, member, Lit::TRUE, graph.spec(id).amounts.scale(), (min, max))?,
            }
            self.edges.shared_numbers.insert((id, class), self.edges.numbers[&(id, member)]);
        }
        Ok(before)
    }

    /// A fact on a line that is not in force may or may not hold, so setting lines aside never loses a world.
    pub(super) fn build_edges(&mut self, in_force: &dyn Fn(usize) -> bool) -> Result<(), Halt> {
        let graph = self.graph;
        let is_listed = |relation: RelationId| graph.spec(relation).is_listed();
        let (firm, doubtful): (Vec<&crate::graph::Fact>, Vec<_>) = graph
            .facts
            .iter()
            .filter(|fact| is_listed(fact.edge.relation))
            .partition(|fact| fact.declares || in_force(fact.line));
        firm.into_iter().for_each(|fact| _ = self.add_edge(fact.edge, Some(Lit::TRUE)));
        doubtful.into_iter().for_each(|fact| _ = self.add_edge(fact.edge, None));
        match graph.is_open_world() {
            true => self.add_open_edges()?,
            false => {
                let given = given_facts(graph, in_force);
                (0..graph.relations.len()).try_for_each(|relation| self.add_choices(relation, &given))?
            }
        }
        for relation in unit_premises(graph) {
            for subject in graph.all_things() {
                for (object, condition) in self.unit_neighbours(subject, Step::forwards(relation))? {
                    self.add_edge(Edge::new(subject, relation, object), Some(condition));
                }
            }
        }
        let edges = &mut self.edges;
        if rule_strata(graph).next().is_some() && edges.conditions.iter().any(|&condition| condition != Lit::TRUE) {
            edges.certain = Some(edges.firmly_given());
        }
        rule_strata(graph).try_for_each(|stratum| self.close(stratum))?;
        self.require_partitions();
        if graph.is_open_world() {
            self.add_derived_numbers();
        }
        Ok(())
    }

    /// Adds an edge unless it is there. With no condition, the solver chooses.
    pub(super) fn add_edge(&mut self, edge: Edge, condition: Option<Lit>) -> Lit {
        let id = self.edges.possible.insert(edge);
        if id == self.edges.conditions.len() {
            let condition = condition.unwrap_or_else(|| self.circuit.flag());
            self.edges.conditions.push(condition);
            self.edges.given.push((edge, condition));
        }
        self.edges.conditions[id]
    }

    pub(super) fn add_number(
        &mut self,
        relation: RelationId,
        subject: Value,
        present: Lit,
        scale: Scale,
        (low, high): (Option<i64>, Option<i64>),
    ) -> Result<(), Halt> {
        let value = self.circuit.unknown();
        self.circuit.bounds.extend(low.zip(high).map(|bounds| (value, bounds)));
        let sum = Linear::int(value);
        let above = low.map(|low| (Linear::constant(low), sum.clone()));
        let below = high.map(|high| (sum.clone(), Linear::constant(high)));
        for (left, right) in above.into_iter().chain(below) {
            let within = self.circuit.at_most(&left, &right)?;
            self.circuit.require(within);
        }
        self.edges.numbers.insert((relation, subject), Number { present, value, scale });
        Ok(())
    }

    fn add_choices(&mut self, id: RelationId, given: &FxHashMap<(RelationId, Value), Value>) -> Result<(), Halt> {
        let graph = self.graph;
        let relation = &graph.relations[id];
        // A policy's facts and values are always there, and no rule reads them.
        let is_field = graph.schema.fields.contains_key(&id);
        for (&subject, row) in &relation.rows {
            if let Some(&value) = given.get(&(id, subject)).filter(|&&value| row.domain.contains(value)) {
                self.add_edge(Edge::new(subject, id, value), Some(Lit::TRUE));
                continue;
            }
            match &row.domain {
                Domain::Values(values) => {
                    self.budget.charge(row.line, values.len().saturating_mul(relation.rows.len()));
                    self.spend(values.len())?;
                    let cases: Vec<(Value, Lit)> = values
                        .iter()
                        .map(|&value| (value, self.add_edge(Edge::new(subject, id, value), None)))
                        .collect();
                    if relation.single_valued {
                        self.require_exclusive(&cases);
                    }
                    if is_field {
                        let has_one = self.circuit.or(cases.iter().map(|&(_, holds)| holds));
                        self.circuit.require(has_one);
                    }
                }
                Domain::Steps(steps) => {
                    let present = if is_field { Lit::TRUE } else { self.circuit.flag() };
                    self.add_number(id, subject, present, steps.scale, (Some(steps.low), Some(steps.high)))?;
                    if let (Some(_), Some(thing), false) = (relation.spec.pack, subject.thing(), is_field) {
                        self.edges.possible.insert(Edge::new(
                            subject,
                            id,
                            Value::Chosen { relation: id as u32, subject: thing },
                        ));
                        self.edges.conditions.push(present);
                    }
                }
            }
        }
        let spec = &relation.spec;
        let subjects = || {
            graph
                .candidates(spec.domain)
                .iter()
                .copied()
                .filter(|subject| !relation.rows.contains_key(subject))
                .collect::<Vec<_>>()
        };
        match spec.meaning {
            Meaning::Attribute { min, max, .. } => {
                subjects().into_iter().try_for_each(|subject| {
                    self.add_number(id, subject, Lit::TRUE, spec.amounts.scale(), (min, max))
                })?;
                let population = self.population.as_ref().filter(|_| is_for_anyone(graph, id));
                for (node, stands) in population.map(Population::unnamed_nodes).unwrap_or_default() {
                    self.add_number(id, Value::Thing(node), stands, spec.amounts.scale(), (min, max))?;
                }
            }
            Meaning::Listed(Knowledge::Open) => {
                let objects = if spec.is_type() {
                    vec![Value::MEMBER]
                } else {
                    graph.candidates(spec.range).iter().copied().collect()
                };
                for subject in subjects() {
                    self.spend(objects.len())?;
                    objects.iter().for_each(|&object| _ = self.add_edge(Edge::new(subject, id, object), None));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The rule engine finds what is certain and what is possible. Only the edges between the two reach Z3.
    fn close(&mut self, stratum: &Stratum) -> Result<(), Halt> {
        let (graph, budget) = (self.graph, self.budget);
        let Edges { possible, certain, conditions, .. } = &mut self.edges;
        let given = conditions.len();
        possible.saturate(stratum, certain.as_ref(), graph, budget)?;
        conditions.resize(possible.len(), Lit::TRUE);
        let Some(certain) = certain else { return Ok(()) };
        certain.saturate(stratum, Some(possible), graph, budget)?;

        let rules = || stratum.rules.iter().map(|&rule| &graph.schema.rules[rule]);
        let heads: indexmap::IndexSet<RelationId> = rules().map(|rule| rule.head.relation).collect();
        // Each uncertain edge, with the ways in which it can come to hold.
        let mut ways = IndexMap::<EdgeId, Vec<Lit>, FxBuildHasher>::default();
        let mut ranks = FxHashMap::default();
        for &id in heads.iter().flat_map(|&head| possible.of_relation(head)) {
            let edge = possible.edge(id);
            if certain.contains(edge) {
                conditions[id] = Lit::TRUE;
                continue;
            }
            ways.insert(id, if id < given { vec![conditions[id]] } else { Vec::new() });
            conditions[id] = self.circuit.flag();
            if stratum.recursive && !(graph.spec(edge.relation).is_open() && id < given) {
                ranks.insert(id, Linear::int(self.circuit.unknown()));
            }
        }
        for rule in rules() {
            let mut matches = Vec::new();
            let possible = &self.edges.possible;
            possible.matches((&rule.present, &rule.tests, rule.variables.len()), graph, budget, &mut |found| {
                let head = possible.find(found.edge(&rule.head)).filter(|head| ways.contains_key(head));
                matches.extend(head.map(|head| (head, found.clone())));
                budget.limits.check_size(matches.len())
            })?;
            for (head, found) in matches {
                let passes = self.passes(&rule.tests, &found)?;
                let (circuit, edges) = (&mut self.circuit, &self.edges);
                let absent = rule.absent.iter().map(|atom| !edges.condition(found.edge(atom)));
                let present = found.edges.iter().map(|&premise| edges.conditions[premise]);
                let body = circuit.and(present.chain(absent).chain([passes]));
                circuit.require_any([!body, edges.conditions[head]]);
                // Edges must not hold each other up in a circle, so premises rank below their head.
                let mut founded = vec![body];
                for (premise, rank) in found.edges.iter().filter_map(|premise| ranks.get(premise).zip(ranks.get(&head)))
                {
                    founded.push(!circuit.at_most(rank, premise)?);
                }
                ways[&head].push(circuit.and(founded));
                self.spend(0)?;
            }
        }
        for (id, ways) in ways {
            let (edge, holds) = (self.edges.possible.edge(id), self.edges.conditions[id]);
            if id < given {
                self.circuit.require_any([!ways[0], holds]);
            }
            // An edge of an open relation may simply be given, so it needs no other support.
            if graph.spec(edge.relation).is_open() && id < given {
                self.circuit.require_any([!holds, ways[0]]);
            } else {
                let supported = self.circuit.or(ways);
                self.circuit.require_any([!holds, supported]);
            }
        }
        Ok(())
    }

    /// When a match passes its rule's tests. The rule engine has settled all but those on amounts that the solver chooses.
    fn passes(&mut self, tests: &[Test], found: &Match) -> Result<Lit, Halt> {
        if !found.values.iter().any(|value| matches!(value, Value::Chosen { .. })) {
            return Ok(Lit::TRUE);
        }
        let mut values = found.values.iter().map(|&value| self.resolved(value)).collect::<Result<Vec<_>, _>>()?;
        let mut parts = Vec::new();
        for test in tests {
            match test {
                Test::Assign(variable, calculation) => {
                    values[*variable] = self.calculated(calculation, &values)?;
                    parts.push(self.present(&values[*variable]));
                }
                Test::Compare(comparison, left, right) => {
                    let (left, right) = (self.calculated(left, &values)?, self.calculated(right, &values)?);
                    parts.push(self.compare(*comparison, &left, &right)?);
                }
            }
        }
        Ok(self.circuit.and(parts))
    }

    fn calculated(&mut self, calculation: &Calculation, values: &[Symbolic]) -> Result<Symbolic, Halt> {
        match calculation {
            Calculation::Argument(Argument::Variable(variable)) => Ok(values[*variable].clone()),
            Calculation::Argument(Argument::Constant(value)) => Ok(Symbolic::constant(*value)),
            Calculation::Unary(unary, inner) => {
                let inner = self.calculated(inner, values)?;
                self.apply(*unary, &inner)
            }
            Calculation::Operation(operator, left, right) => {
                let (left, right) = (self.calculated(left, values)?, self.calculated(right, values)?);
                self.arithmetic(*operator, &left, &right)
            }
        }
    }

    /// A value, or the amount that it stands for.
    pub(super) fn resolved(&mut self, value: Value) -> Result<Symbolic, Halt> {
        let Value::Chosen { relation, subject } = value else { return Ok(Symbolic::constant(value)) };
        self.path(&Symbolic::constant(Value::Thing(subject)), Step::forwards(relation as usize))
    }

    fn require_partitions(&mut self) {
        let graph = self.graph;
        for partition in graph.schema.partitions.iter().filter(|partition| graph.spec(partition.parts[0]).is_listed()) {
            for member in graph.all_things() {
                let has = |of_type: RelationId| self.edges.condition(Edge::new(member, of_type, Value::MEMBER));
                let (whole, parts): (Lit, Vec<Lit>) =
                    (has(partition.whole), partition.parts.iter().map(|&part| has(part)).collect());
                let (one, any) = (self.circuit.exactly_one(&parts), self.circuit.or(parts));
                let law = self.circuit.choose(whole, one, !any);
                self.circuit.require(law);
            }
        }
    }
}
