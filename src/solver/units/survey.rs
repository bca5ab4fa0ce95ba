//! Reads formulas for the individuals that they speak of, what they settle, and whom they might link.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Set, Slot, Tally, Term};
use crate::packs::schema::{Chain, Meaning};
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Step};

/// The most nodes that quantifiers may add. Paths from a variable can double them with each quantifier.
const MOST_ADDED_NODES: usize = 2_000;

/// A named thing, and the relations followed from it.
pub(crate) type PathKey = (usize, Vec<RelationId>);

/// Whom each path through a many-valued relation stands for: a named thing, or else someone unnamed.
/// A path that is not listed may stand for anyone who fits.
pub(crate) type Bindings = FxHashMap<PathKey, Option<usize>>;

pub(super) struct PathEnd {
    pub node: usize,
    pub base: usize,
    /// The graph implies that it has a value.
    pub is_certain: bool,
}

/// A node that only some worlds have.
pub(super) struct Guest {
    pub node: usize,
    /// The node that it is reached from, and how. With no hops, that node names its unit.
    pub walk: Option<(usize, Chain)>,
    /// It is there only if these nodes are.
    pub needs: Vec<usize>,
    /// It is none of the earlier nodes.
    pub is_new: bool,
}

/// What quantifiers over unnamed individuals were given. They go by the ids of their crowds.
#[derive(Default)]
pub(super) struct Cast {
    /// How many stand-ins each host has for a step.
    pub stand_ins: usize,
    pub hosts: IndexSet<(usize, Step)>,
    pub served: FxHashSet<usize>,
    pub witnessed: FxHashSet<usize>,
    /// Where paths start at the variable, how many nodes they were laid out from.
    pub path_roots: FxHashMap<usize, usize>,
}

/// A variable that may stand for someone unnamed.
pub(super) struct Ranged {
    pub crowd: usize,
    /// It is reached from one of these nodes, in at most `distance` hops of the forest; with none, it may be anyone.
    pub near: Option<Vec<usize>>,
    pub distance: usize,
    /// Some hop on the way is outside the forest, so it may be in any tree.
    pub leaves_tree: bool,
    /// How many nodes there were before its scope.
    pub earlier: usize,
}

/// Individuals are nodes. Each thing of the graph is the node with its index; unnamed ones follow.
pub(crate) struct Survey<'g> {
    pub(super) graph: &'g Graph,
    bindings: &'g Bindings,
    pub nodes: usize,
    pub(super) paths: IndexMap<PathKey, PathEnd>,
    /// Edges and traits that hold in every world.
    pub edges: Vec<(usize, RelationId, usize)>,
    pub traits: Vec<(usize, RelationId)>,
    /// Nodes that some formula may tie together, each with how many individuals could lie between two of them.
    pub ties: Vec<(Vec<usize>, usize)>,
    /// The same, for a formula that may tie any two nodes.
    pub universal_tie: Option<usize>,
    /// Nodes that some formula may bring together outside the forest, or just speaks of there.
    pub loose_ties: Vec<Vec<usize>>,
    /// Things that name a unit, each with a role in it.
    pub unit_names: Vec<(usize, usize)>,
    pub(super) guests: Vec<Guest>,
    pub(super) cast: Cast,
    pub(super) ranged: FxHashMap<Slot, Ranged>,
}

/// The most individuals that a relation passes through.
pub(super) fn intermediates(chains: &[Chain]) -> usize {
    chains.iter().map(|chain| chain.len() - 1).max().unwrap_or(0)
}

pub(super) fn is_in_forest(graph: &Graph, relation: RelationId) -> bool {
    let first_hop = graph.spec(relation).chains().first().map(|chain| &chain[0]);
    graph.schema.units.as_ref().zip(first_hop).is_some_and(|(units, hop)| units.roles[hop.from].forest)
}

/// Whether some name is stated to have one role in several units.
fn has_several_seats(graph: &Graph) -> bool {
    let mut seats = FxHashMap::default();
    let mut stated = graph.facts.iter().map(|fact| fact.edge);
    stated.any(|edge| match graph.spec(edge.relation).meaning {
        Meaning::Seat(role) => *seats.entry((edge.subject, role)).or_insert(edge.object) != edge.object,
        _ => false,
    })
}

fn is_shared_attribute(graph: &Graph, step: Step) -> bool {
    let relation = &graph.relations[step.relation];
    let is_for_all = relation.spec.domain.is_none() && relation.rows.is_empty();
    matches!(relation.spec.meaning, Meaning::Attribute { .. }) && is_for_all && !relation.distinct && !step.backwards
}

impl<'g> Survey<'g> {
    pub fn new(graph: &'g Graph, bindings: &'g Bindings, stand_ins: usize) -> Self {
        let (edges, traits, ties, unit_names) = Default::default();
        Self {
            graph,
            bindings,
            nodes: graph.things.len(),
            paths: IndexMap::new(),
            edges,
            traits,
            ties,
            universal_tie: None,
            loose_ties: Vec::new(),
            unit_names,
            guests: Vec::new(),
            cast: Cast { stand_ins, ..Cast::default() },
            ranged: FxHashMap::default(),
        }
    }

    pub(super) fn is_overgrown(&self) -> bool {
        self.graph.crowds > 0 && self.nodes > self.graph.things.len() + MOST_ADDED_NODES
    }

    pub(super) fn range_of(&self, term: &Term) -> Option<&Ranged> {
        if let Term::Variable(slot) = term { self.ranged.get(slot) } else { None }
    }

    /// How many hops may lie between a term and the nodes that are given for it.
    pub(super) fn distance(&self, term: &Term) -> usize {
        self.range_of(term).map_or(0, |ranged| ranged.distance)
    }

    /// Reads a formula that holds in every world.
    pub fn premise(&mut self, formula: &Formula) {
        for part in formula.conjuncts() {
            let sides = match part {
                Formula::Edge(left, _, right) | Formula::Compare(_, left, right) => vec![left, right],
                Formula::Present(term) | Formula::In { member: term, .. } => vec![term],
                _ => Vec::new(),
            };
            let subjects = sides.iter().flat_map(|side| {
                if let Term::Tally(tally) = side { &tally.subjects[..] } else { std::slice::from_ref(*side) }
            });
            subjects.for_each(|subject| _ = self.fixed_node(subject));
            match part {
                Formula::Edge(subject, relation, object) => {
                    match (&self.graph.spec(*relation).meaning, self.fixed_node(subject), self.fixed_node(object)) {
                        (Meaning::Trait, Some(subject), _) => self.traits.push((subject, *relation)),
                        (Meaning::Chains(_), Some(subject), Some(object)) => {
                            self.edges.push((subject, *relation, object))
                        }
                        _ => self.mention(Part::Formula(part)),
                    }
                }
                _ => self.goal(part, true),
            }
        }
    }

    /// The one node that a term stands for, which a premise shows to exist.
    fn fixed_node(&mut self, term: &Term) -> Option<usize> {
        match term {
            Term::Constant(value) => value.thing(),
            Term::Individual(root, steps) => Some(self.path(root.constant()?.thing()?, steps, true)),
            _ => None,
        }
    }

    fn path(&mut self, root: usize, steps: &[RelationId], is_certain: bool) -> usize {
        let Some((&last, before)) = steps.split_last() else { return root };
        let is_certain = is_certain || !self.graph.spec(last).single_valued;
        let base = self.path(root, before, is_certain);
        let key = (root, steps.to_vec());
        let bound = self.bindings.get(&key).copied().flatten();
        let end = self.paths.entry(key).or_insert_with(|| {
            self.nodes += usize::from(bound.is_none());
            PathEnd { node: bound.unwrap_or(self.nodes - 1), base, is_certain }
        });
        end.is_certain |= is_certain;
        end.node
    }

    /// The nodes that a term may stand for; none if it may be anyone.
    pub(super) fn nodes_of(&mut self, term: &Term) -> Option<Vec<usize>> {
        if let Some(ranged) = self.range_of(term) {
            return ranged.near.clone();
        }
        let Term::Individual(root, steps) = term else {
            let is_plain = matches!(term, Term::Constant(_) | Term::Variable(_));
            if !is_plain {
                self.mention(Part::Term(term));
            }
            return self
                .graph
                .possible_values(term)
                .map(|values| values.iter().filter_map(|value| value.thing()).collect());
        };
        let roots: Vec<usize> = match self.range_of(root) {
            Some(_) if self.is_overgrown() => Vec::new(),
            Some(&Ranged { crowd, earlier, .. }) => {
                (0..*self.cast.path_roots.entry(crowd).or_insert(earlier)).collect()
            }
            None => self.nodes_of(root).unwrap_or_else(|| (0..self.graph.things.len()).collect()),
        };
        Some(roots.into_iter().map(|root| self.path(root, steps, false)).collect())
    }

    /// The nodes of all these terms; none if one may be anyone.
    fn nodes_of_all(&mut self, terms: &[&Term]) -> Option<Vec<usize>> {
        let nodes: Vec<Option<Vec<usize>>> = terms.iter().map(|term| self.nodes_of(term)).collect();
        nodes.into_iter().collect::<Option<Vec<_>>>().map(|nodes| nodes.concat())
    }

    fn tie(&mut self, terms: &[&Term], between: usize) {
        let between = between + terms.iter().map(|term| self.distance(term)).sum::<usize>();
        let leaves_tree = terms.iter().any(|term| self.range_of(term).is_some_and(|ranged| ranged.leaves_tree));
        match self.nodes_of_all(terms).filter(|_| !leaves_tree) {
            Some(nodes) => self.ties.push((nodes, between)),
            None => self.tie_everyone(between),
        }
    }

    /// Notes that a relation is asked of these terms, which may bring them together.
    pub(super) fn tie_by(&mut self, relation: RelationId, terms: &[&Term], between: usize) {
        if is_in_forest(self.graph, relation) {
            return if let [only] = terms { drop(self.nodes_of(only)) } else { self.tie(terms, between) };
        }
        // Outside the forest, a relative may have to be someone from another tree.
        let distance = terms.iter().map(|term| self.distance(term)).max().unwrap_or(0);
        let may_be_anyone = distance > 0 && (terms.len() > 1 || has_several_seats(self.graph));
        match self.nodes_of_all(terms).filter(|_| !may_be_anyone) {
            Some(nodes) => self.loose_ties.push(nodes),
            None if terms.len() == 1 && !may_be_anyone => {
                self.loose_ties.extend((0..self.nodes).map(|node| vec![node]))
            }
            None => self.tie_everyone(distance),
        }
    }

    pub fn tie_everyone(&mut self, between: usize) {
        self.universal_tie = self.universal_tie.max(Some(between));
    }

    pub(super) fn name_units(&mut self, term: &Term, role: usize) {
        let names = self.graph.possible_values(term).unwrap_or_default();
        self.unit_names.extend(names.iter().filter_map(|name| Some((name.thing()?, role))));
    }

    /// Reads part of a question that is only tested against all worlds. Keeping strangers apart cannot make it pass.
    pub fn target(&mut self, part: Part) {
        match part {
            Part::Term(term) => _ = self.nodes_of(term),
            Part::Set(Set::Neighbours(from, _)) => _ = self.nodes_of(from),
            _ => self.mention(part),
        }
    }

    /// Reads a formula that is only asked to have this truth value. Nobody has to meet for an edge or an identity to fail.
    pub fn goal(&mut self, formula: &Formula, truth: bool) {
        let is_fixed = |set: &Set| matches!(set, Set::Values(_) | Set::Crowd(_));
        match formula {
            Formula::Not(inner) => self.goal(inner, !truth),
            Formula::And(parts) | Formula::Or(parts) => parts.iter().for_each(|part| self.goal(part, truth)),
            Formula::If(condition, then, otherwise) if matches!(**otherwise, Formula::Constant(true)) => {
                self.goal(condition, !truth);
                self.goal(then, truth);
            }
            Formula::All(binders, body) if binders.iter().all(|binder| is_fixed(&binder.set)) => {
                for binder in binders {
                    self.mention(Part::Set(&binder.set));
                    self.enter(binder);
                }
                self.goal(body, truth);
            }
            Formula::Edge(left, relation, right) if !truth && !self.graph.spec(*relation).chains().is_empty() => {
                [left, right].into_iter().for_each(|side| _ = self.nodes_of(side))
            }
            Formula::Compare(comparison, left, right)
                if comparison.is_equality() && (*comparison == Comparison::Equal) != truth =>
            {
                [left, right].into_iter().for_each(|side| _ = self.nodes_of(side))
            }
            _ => self.mention(Part::Formula(formula)),
        }
    }

    /// Reads anything that may be true in some worlds and false in others.
    pub fn mention(&mut self, part: Part) {
        let graph = self.graph;
        let is_individual = |term: &Term| matches!(term, Term::Individual(..)) || self.range_of(term).is_some();
        match part {
            Part::Formula(Formula::Edge(subject, relation, object)) => match &graph.spec(*relation).meaning {
                Meaning::Trait => return drop(self.nodes_of(subject)),
                Meaning::Chains(chains) => return self.tie_by(*relation, &[subject, object], intermediates(chains)),
                Meaning::Seat(role) => {
                    self.name_units(object, *role);
                    return self.tie_by(*relation, &[subject, object], 0);
                }
                _ => {}
            },
            Part::Formula(Formula::Compare(comparison, left, right))
                if comparison.is_equality() && (is_individual(left) || is_individual(right)) =>
            {
                return self.tie(&[left, right], 0);
            }
            Part::Formula(Formula::Present(term)) => return drop(self.nodes_of(term)),
            Part::Term(Term::Tally(tally)) => return self.tally(tally),
            // Someone unnamed may have any value that a name has.
            Part::Term(Term::Path(from, step)) if is_individual(from) && is_shared_attribute(graph, *step) => {
                return drop(self.nodes_of(from));
            }
            // Here it matters which named thing, if any, the individual is.
            Part::Term(term) if is_individual(term) => {
                self.nodes_of(term);
                return self.tie_everyone(self.distance(term).saturating_sub(1));
            }
            Part::Set(Set::Crowd(crowd)) => return self.invite(crowd),
            Part::Set(Set::Neighbours(from, step)) if graph.spec(step.relation).counts_unnamed() => {
                self.tie_everyone(self.distance(from) + intermediates(graph.spec(step.relation).chains()));
            }
            _ => {}
        }
        for (binders, child) in part.scoped_children() {
            binders.iter().for_each(|binder| self.enter(binder));
            self.mention(child);
        }
    }

    fn tally(&mut self, tally: &Tally) {
        let subjects: Vec<&Term> = tally.subjects.iter().collect();
        for noun in &tally.nouns {
            let spec = self.graph.spec(noun.step.relation);
            let between = intermediates(spec.chains());
            if let (Meaning::Seat(role), true) = (&spec.meaning, noun.step.backwards) {
                subjects.iter().for_each(|subject| self.name_units(subject, *role));
            }
            // Only named things are of a fixed type, so the count may need any of them.
            if noun.types.iter().any(|&id| self.graph.relations[id].is_fixed_type()) {
                self.tie_everyone(between + subjects.iter().map(|subject| self.distance(subject)).max().unwrap_or(0));
            }
            self.tie_by(noun.step.relation, &subjects, 2 * between + 1);
        }
    }
}
