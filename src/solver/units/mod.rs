//! Individuals who sit in units, named or not. Nothing here knows what a pack's units stand for.
//!
//! `survey` finds the individuals that formulas speak of, `seating` settles what the premises make certain,
//! `candidates` finds who may still be whom, `identity` and `forest` leave that to the solver, and `pools` counts.
//! `guests` and `crowds` serve quantifiers, and `optional` lays out the nodes that only some worlds have.
//! `census` is one concrete outcome.

mod candidates;
mod census;
mod crowds;
mod forest;
mod guests;
mod identity;
mod optional;
mod pools;
mod seating;
mod survey;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub(crate) use self::census::Census;
pub(super) use self::crowds::Gathering;
use self::identity::Identity;
use self::pools::{Pool, Site};
use self::seating::Seating;
pub(super) use self::survey::Survey;
pub(crate) use self::survey::{Bindings, PathKey};
use self::survey::{Cast, PathEnd};
use super::circuit::{Circuit, Linear, Lit};
use super::symbolic::Cases;
use crate::diagnostic::Code;
use crate::graph::Graph;
use crate::graph::ir::Noun;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Chain, Hop, Meaning, Units};
use crate::values::{Edge, RelationId, Step, Value};

/// Individuals or units, each with the condition under which it is meant.
type Reached = Vec<(usize, Lit)>;
/// The same, in order, kept for reuse.
type Ends = Rc<[(usize, Lit)]>;

/// One individual, all the members of a pool, or everyone of a class who is no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Party {
    One(usize),
    Pool(usize),
    Class(usize),
}

impl Party {
    /// Its index as a thing. Pools and classes take turns after the nodes.
    fn number(self, nodes: usize) -> usize {
        match self {
            Self::One(node) => node,
            Self::Pool(pool) => nodes + 2 * pool,
            Self::Class(class) => nodes + 2 * class + 1,
        }
    }

    fn numbered(number: usize, nodes: usize) -> Self {
        match number.checked_sub(nodes) {
            None => Self::One(number),
            Some(past) if past % 2 == 0 => Self::Pool(past / 2),
            Some(past) => Self::Class(past / 2),
        }
    }
}

pub(super) struct Population<'g> {
    graph: &'g Graph,
    budget: &'g Budget<'g>,
    member_type: RelationId,
    seating: Seating<'g>,
    /// Whether each of the seating's options is taken.
    options: Vec<Lit>,
    cast: Cast,
    people: Identity,
    units: Identity,
    traits: FxHashMap<(usize, RelationId), Lit>,
    paths: IndexMap<PathKey, PathEnd>,
    reached: FxHashMap<(usize, Step), Ends>,
    /// Each combination of traits, with whether anyone who is no node has it.
    classes: Vec<(Vec<RelationId>, Lit)>,
    pools: Vec<Pool>,
    sites: IndexMap<Site, Vec<usize>>,
}

/// A chain walked from its end: the traits of the one who starts, and the hops.
fn reversed(chain: &Chain) -> (Vec<RelationId>, Chain) {
    let traits_at = |index: usize| index.checked_sub(1).map_or(Vec::new(), |before| chain[before].traits.clone());
    let hops = chain.iter().enumerate().rev().map(|(index, hop)| Hop {
        from: hop.to,
        to: hop.from,
        traits: traits_at(index),
        edges: hop.edges,
    });
    (traits_at(chain.len()), hops.collect())
}

/// The walks of a step, each with the traits that its start must have.
fn walks(graph: &Graph, step: Step) -> impl Iterator<Item = (Vec<RelationId>, Chain)> {
    let chains = graph.spec(step.relation).chains().iter();
    chains.map(move |chain| if step.backwards { reversed(chain) } else { (Vec::new(), chain.clone()) })
}

impl<'g> Population<'g> {
    pub fn new(
        (graph, units): (&'g Graph, &'g Units),
        mut survey: Survey,
        bindings: &Bindings,
        in_force: &dyn Fn(usize) -> bool,
        circuit: &mut Circuit,
        budget: &'g Budget,
    ) -> Result<Self, Halt> {
        let seating = Seating::new(graph, &units.roles, &mut survey, bindings, in_force, budget)?;
        circuit.require(Lit::of(!seating.is_impossible));
        let options: Vec<Lit> = seating.options.iter().map(|_| circuit.flag()).collect();
        let optional = seating.persons().filter_map(|person| Some((person, options[seating.people[person].option?])));
        let mut shadows = FxHashMap::default();
        for fork in &seating.forks {
            for way in fork.ways.iter().filter(|way| way.has_own_unit) {
                let entered = seating.units_of(fork.end, way.role);
                shadows.extend(entered.map(|unit| (way.unit, (unit, options[way.option]))));
            }
        }
        let mut population = Self {
            graph,
            budget,
            member_type: units.members,
            people: Identity::of_people(&seating.alike_people, optional.collect(), circuit),
            units: Identity::of_units(&seating.alike_units, &shadows, circuit, budget)?,
            seating,
            options,
            cast: survey.cast,
            traits: FxHashMap::default(),
            paths: survey.paths,
            reached: FxHashMap::default(),
            classes: Vec::new(),
            pools: Vec::new(),
            sites: IndexMap::new(),
        };
        population.choose_traits(circuit);
        population.require_options(circuit);
        population.require_congruence(circuit);
        population.require_transitivity(circuit)?;
        population.require_places(circuit)?;
        population.require_forest(circuit)?;
        population.require_paths(circuit)?;
        Ok(population)
    }

    fn choose_traits(&mut self, circuit: &mut Circuit) {
        let graph = self.graph;
        let partitions: Vec<_> = graph
            .schema
            .partitions
            .iter()
            .filter(|partition| matches!(graph.spec(partition.parts[0]).meaning, Meaning::Trait))
            .collect();
        let own_types: Vec<RelationId> = graph.traits().filter(|&id| graph.spec(id).pack.is_none()).collect();
        for person in self.seating.persons() {
            let known = &self.seating.people[person].traits;
            for parts in partitions.iter().map(|partition| &partition.parts) {
                let mut flags: Vec<Lit> = parts.iter().map(|part| Lit::of(known.contains(part))).collect();
                if !flags.contains(&Lit::TRUE) {
                    flags = parts[1..].iter().map(|_| circuit.flag()).collect();
                    flags.insert(0, !circuit.or(flags.clone()));
                }
                let single = circuit.at_most_one(&flags);
                circuit.require(single);
                self.traits.extend(parts.iter().zip(flags).map(|(&part, flag)| ((person, part), flag)));
            }
            self.traits.extend(
                own_types.iter().map(|id| ((person, *id), if known.contains(id) { Lit::TRUE } else { circuit.flag() })),
            );
        }
    }

    /// A path's node is related to its base: always if the path is certain, and otherwise whenever anyone is.
    fn require_paths(&mut self, circuit: &mut Circuit) -> Result<(), Halt> {
        for index in 0..self.paths.len() {
            let (relation, PathEnd { base, is_certain, .. }) = self.path_at(index);
            let (base, is_certain) = (*base, *is_certain);
            let mut options = [self.path_step(circuit, index)?, Lit::FALSE];
            if !is_certain && options[0] != Lit::TRUE {
                let count = self.tally(
                    circuit,
                    &[vec![(base, Lit::TRUE)]],
                    &[Noun { step: Step::forwards(relation), types: Vec::new() }],
                )?;
                options[1] = circuit.at_most(&count, &Linear::constant(0))?;
            }
            circuit.require_any(options);
        }
        Ok(())
    }

    fn path_at(&self, index: usize) -> (RelationId, &PathEnd) {
        let ((_, steps), end) = self.paths.get_index(index).unwrap_or_else(|| unreachable!("paths are only added"));
        (steps[steps.len() - 1], end)
    }

    fn path_step(&mut self, circuit: &mut Circuit, index: usize) -> Result<Lit, Halt> {
        let (relation, &PathEnd { base, node, .. }) = self.path_at(index);
        self.edge(circuit, base, relation, Value::Thing(node))
    }

    /// Who a path may end at.
    pub fn path_end(&mut self, circuit: &mut Circuit, root: usize, steps: &[RelationId]) -> Result<Cases, Halt> {
        let (mut links, mut node) = (Vec::new(), root);
        for length in 1..=steps.len() {
            let unsupported = || {
                Halt::Limit(
                    Code::LimitSize,
                    "a path starts at a variable that stands for someone unnamed; write the whole path from a name"
                        .into(),
                )
            };
            let index = self.paths.get_index_of(&(root, steps[..length].to_vec())).ok_or_else(unsupported)?;
            node = self.paths[index].node;
            links.push(if self.paths[index].is_certain { Lit::TRUE } else { self.path_step(circuit, index)? });
        }
        let exists = circuit.and(links);
        let starts = self.starts(circuit, node, &[]).into_iter();
        Ok(starts.map(|(person, is_it)| (Value::Thing(person), circuit.and([exists, is_it]))).collect())
    }

    /// The paths through a many-valued last step.
    pub fn many_valued_paths(&self) -> Vec<PathKey> {
        self.paths.keys().filter(|(_, steps)| !self.graph.spec(steps[steps.len() - 1]).single_valued).cloned().collect()
    }

    /// The node that a name or a path certainly is.
    pub fn person(&self, root: usize, steps: &[RelationId]) -> Option<usize> {
        let node = if steps.is_empty() { root } else { self.paths.get(&(root, steps.to_vec()))?.node };
        self.seating.person_of.get(node).copied()
    }

    fn is_present(&self, node: usize) -> Lit {
        self.seating.people[self.seating.person_of[node]].option.map_or(Lit::TRUE, |option| self.options[option])
    }

    fn has_trait(&self, person: usize, id: RelationId) -> Lit {
        self.traits.get(&(person, id)).copied().unwrap_or(Lit::FALSE)
    }

    fn fits(&self, person: usize, place: RelationId) -> Lit {
        if place == self.member_type { Lit::TRUE } else { self.has_trait(person, place) }
    }

    fn unit_named(&self, name: usize, role: usize) -> Option<usize> {
        self.seating.named_units.get(&(name, self.seating.roles[role].kind)).copied()
    }

    /// The individuals that may stand for a node, if they have these traits.
    fn starts(&self, circuit: &mut Circuit, node: usize, traits: &[RelationId]) -> Reached {
        let standing = self.people.standing_for(self.seating.person_of[node], circuit);
        standing
            .into_iter()
            .map(|(person, is_it)| {
                (person, circuit.and(traits.iter().map(|&id| self.has_trait(person, id)).chain([is_it])))
            })
            .collect()
    }

    /// The units in which a node has a role, each under the one that stands for it.
    fn units_from(&self, circuit: &mut Circuit, node: usize, role: usize) -> Reached {
        let has_one_seat = self.seating.roles[role].forest;
        let people = if has_one_seat {
            vec![(self.seating.person_of[node], Lit::TRUE)]
        } else {
            self.starts(circuit, node, &[])
        };
        let mut reached = Vec::new();
        for (person, is_it) in people {
            for unit in self.seating.units_of(person, role) {
                reached.extend(
                    self.units
                        .standing_for(unit, circuit)
                        .into_iter()
                        .map(|(unit, same)| (unit, circuit.and([is_it, same]))),
                );
            }
        }
        merged(circuit, reached)
    }

    /// The individuals who may have a role in a unit, each once.
    fn members(&self, circuit: &mut Circuit, unit: usize, role: usize) -> Reached {
        let mut members = Vec::new();
        for (other, same) in self.units.class(unit) {
            let seated = self.seating.units[other].members.iter().filter(|&&(_, held)| held == role);
            members.extend(seated.map(|&(person, _)| (person, circuit.and([same, self.people.is_first(person)]))));
        }
        merged(circuit, members)
    }

    fn hop(&self, circuit: &mut Circuit, from: &Reached, hop: &Hop) -> Result<Reached, Halt> {
        let mut reached = Vec::new();
        for &(person, arrives) in from {
            for unit in self.seating.units_of(person, hop.from) {
                for (other, sits) in
                    self.members(circuit, unit, hop.to).into_iter().filter(|&(other, _)| other != person)
                {
                    reached.push((
                        other,
                        circuit.and(hop.traits.iter().map(|&id| self.has_trait(other, id)).chain([arrives, sits])),
                    ));
                }
            }
            self.budget.limits.check_size(circuit.size)?;
            self.budget.tick()?;
        }
        Ok(merged(circuit, reached))
    }

    /// The nodes that a step may lead to, in order.
    fn reach(&mut self, circuit: &mut Circuit, from: usize, step: Step) -> Result<Ends, Halt> {
        if let Some(known) = self.reached.get(&(from, step)) {
            return Ok(Rc::clone(known));
        }
        let mut ends = Vec::new();
        match self.graph.spec(step.relation).meaning {
            Meaning::Seat(role) if step.backwards => {
                ends.extend(self.unit_named(from, role).into_iter().flat_map(|unit| self.members(circuit, unit, role)))
            }
            Meaning::Seat(role) => ends.extend(
                self.units_from(circuit, from, role)
                    .into_iter()
                    .filter_map(|(unit, sits)| Some((self.seating.units[unit].name?, sits))),
            ),
            _ => {
                for (traits, hops) in walks(self.graph, step) {
                    let start = self.starts(circuit, from, &traits);
                    ends.extend(hops.iter().try_fold(start, |reached, hop| self.hop(circuit, &reached, hop))?);
                }
            }
        }
        let ends = Rc::from(merged(circuit, ends));
        self.reached.insert((from, step), Rc::clone(&ends));
        Ok(ends)
    }

    pub fn edge(
        &mut self,
        circuit: &mut Circuit,
        subject: usize,
        relation: RelationId,
        object: Value,
    ) -> Result<Lit, Halt> {
        let nodes = self.seating.people.len();
        if matches!(self.graph.spec(relation).meaning, Meaning::Trait) {
            return Ok(match Party::numbered(subject, nodes) {
                Party::One(node) => self.has_trait(self.seating.person_of[node], relation),
                Party::Pool(pool) => Lit::of(self.class_fits(self.pools[pool].class, relation)),
                Party::Class(class) => Lit::of(self.class_fits(class, relation)),
            });
        }
        let Some(object) = object.thing() else { return Ok(Lit::FALSE) };
        let step = Step::forwards(relation);
        match [subject, object].map(|end| Party::numbered(end, nodes)) {
            [Party::One(_), Party::One(_)] => {}
            [Party::One(from), Party::Pool(pool)] => return self.reaches_pool(circuit, from, step, pool),
            [Party::Pool(pool), Party::One(from)] => return self.reaches_pool(circuit, from, step.reversed(), pool),
            _ => return Err(Halt::Internal("an edge is asked of individuals who are no nodes".into())),
        }
        let ends = self.reach(circuit, subject, Step::forwards(relation))?;
        let ways = self.people.class(self.seating.person_of[object]).filter_map(|(person, same)| {
            Some(circuit.and([same, ends[ends.binary_search_by_key(&person, |end| end.0).ok()?].1]))
        });
        let ways: Vec<Lit> = ways.collect();
        Ok(circuit.or(ways))
    }

    pub fn named_neighbours(&mut self, circuit: &mut Circuit, from: usize, step: Step) -> Result<Cases, Halt> {
        if matches!(self.graph.spec(step.relation).meaning, Meaning::Trait) {
            return Ok(vec![(Value::MEMBER, self.has_trait(self.seating.person_of[from], step.relation))]);
        }
        let mut ends: Cases = self
            .reach(circuit, from, step)?
            .iter()
            .filter(|(end, _)| self.seating.is_named(*end))
            .map(|&(end, holds)| (Value::Thing(end), holds))
            .collect();
        ends.sort_unstable();
        Ok(ends)
    }

    /// The hops and traits that hold in every world, from which the rule engine closes the relations over units.
    pub fn certain_edges(&self) -> Vec<Edge> {
        let chains = self.graph.relations.iter().flat_map(|relation| relation.spec.chains());
        let hops: indexmap::IndexSet<_> = chains.flatten().map(|hop| (hop.from, hop.to, hop.edges)).collect();
        let mut edges = Vec::new();
        let is_certain = |person: usize| self.is_present(person) == Lit::TRUE;
        for person in self.seating.persons().filter(|&person| is_certain(person)) {
            edges.extend(
                self.seating.people[person].traits.iter().map(|&id| Edge::new(Value::Thing(person), id, Value::MEMBER)),
            );
            for &(from, to, relation) in &hops {
                let members = self.seating.units_of(person, from).flat_map(|unit| &self.seating.units[unit].members);
                let others = members.filter(|&&(other, role)| {
                    role == to
                        && is_certain(other)
                        && (from != to || self.people.same(person, other) == Lit::FALSE)
                        && other != person
                });
                edges.extend(others.map(|&(other, _)| Edge::new(Value::Thing(person), relation, Value::Thing(other))));
            }
        }
        edges
    }
}

fn merged(circuit: &mut Circuit, mut reached: Reached) -> Reached {
    reached.retain(|&(_, condition)| condition != Lit::FALSE);
    reached.sort_unstable();
    reached
        .chunk_by(|left, right| left.0 == right.0)
        .map(|run| (run[0].0, circuit.or(run.iter().map(|&(_, condition)| condition))))
        .collect()
}
