//! Reads formulas for the individuals that they speak of, what they settle, and whom they might link.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Set, Tally, Term};
use crate::packs::schema::{Chain, Meaning};
use crate::values::RelationId;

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

/// Individuals are nodes. Each thing of the graph is the node with its index; unnamed ones follow.
pub(crate) struct Survey<'g> {
    graph: &'g Graph,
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
    /// Things that name a unit, each with a role in it.
    pub unit_names: Vec<(usize, usize)>,
}

/// The most individuals that a relation passes through.
pub(super) fn intermediates(chains: &[Chain]) -> usize {
    chains.iter().map(|chain| chain.len() - 1).max().unwrap_or(0)
}

impl<'g> Survey<'g> {
    pub fn new(graph: &'g Graph, bindings: &'g Bindings) -> Self {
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
            unit_names,
        }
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
                _ => self.mention(Part::Formula(part)),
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
    fn nodes_of(&mut self, term: &Term) -> Option<Vec<usize>> {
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
        let roots = self.nodes_of(root).unwrap_or_else(|| (0..self.graph.things.len()).collect());
        Some(roots.into_iter().map(|root| self.path(root, steps, false)).collect())
    }

    fn tie(&mut self, terms: &[&Term], between: usize) {
        let nodes: Vec<Option<Vec<usize>>> = terms.iter().map(|term| self.nodes_of(term)).collect();
        match nodes.into_iter().collect::<Option<Vec<_>>>() {
            Some(nodes) => self.ties.push((nodes.concat(), between)),
            None => self.tie_everyone(between),
        }
    }

    pub fn tie_everyone(&mut self, between: usize) {
        self.universal_tie = self.universal_tie.max(Some(between));
    }

    fn name_units(&mut self, term: &Term, role: usize) {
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

    /// Reads anything that may be true in some worlds and false in others.
    pub fn mention(&mut self, part: Part) {
        let graph = self.graph;
        let is_individual = |term: &Term| matches!(term, Term::Individual(..));
        match part {
            Part::Formula(Formula::Edge(subject, relation, object)) => match &graph.spec(*relation).meaning {
                Meaning::Trait => return drop(self.nodes_of(subject)),
                Meaning::Chains(chains) => return self.tie(&[subject, object], intermediates(chains)),
                Meaning::Seat(role) => {
                    self.name_units(object, *role);
                    return self.tie(&[subject, object], 0);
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
            // Here it matters which named thing, if any, the individual is.
            Part::Term(term @ Term::Individual(..)) => {
                self.nodes_of(term);
                return self.tie_everyone(0);
            }
            Part::Set(Set::Neighbours(_, step)) if graph.spec(step.relation).counts_unnamed() => {
                self.tie_everyone(intermediates(graph.spec(step.relation).chains()));
            }
            _ => {}
        }
        part.scoped_children().into_iter().for_each(|(_, child)| self.mention(child));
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
                self.tie_everyone(between);
            }
            match subjects.as_slice() {
                [only] => _ = self.nodes_of(only),
                several => {
                    self.tie(several, if between == 0 && spec.chains().is_empty() { 0 } else { 2 * between + 1 })
                }
            }
        }
    }
}
