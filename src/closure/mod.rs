//! The rule engine: closes a set of edges under the packs' rules, and keeps each derived edge's derivation.
//!
//! Strata run in order, so a relation is complete before a rule negates it. Within one, evaluation is semi-naive: each
//! round joins only the matches that use an edge from the round before. Knows nothing of Z3.

mod join;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::join::Join;
pub(crate) use self::join::Match;
use crate::diagnostic::Code;
use crate::graph::Graph;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Atom, Stratum, Test};
use crate::values::{Edge, RelationId, Step, Value};

/// Edges are numbered as they are added, so "those new in the last round" is a range.
pub(crate) type EdgeId = usize;

/// Why an edge is there. Its premises start where those of the edge before it end. A given edge has none.
#[derive(Clone, Copy, Debug)]
struct Support {
    rule: usize,
    premises_end: usize,
}

#[derive(Clone, Debug, Default)]
struct Table {
    all: Vec<EdgeId>,
    /// By subject and by object. Most relations are never followed, so each is built when it is first needed.
    indexes: [OnceCell<FxHashMap<Value, Vec<EdgeId>>>; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Closure {
    edges: IndexSet<Edge, FxBuildHasher>,
    supports: Vec<Support>,
    premises: Vec<EdgeId>,
    tables: Vec<Table>,
    derived: usize,
}

impl Closure {
    /// Adds a given edge, unless it is there already.
    pub fn insert(&mut self, edge: Edge) -> EdgeId {
        self.add(edge, 0, &[])
    }

    fn add(&mut self, edge: Edge, rule: usize, premises: &[EdgeId]) -> EdgeId {
        let (id, is_new) = self.edges.insert_full(edge);
        if is_new {
            if self.tables.len() <= edge.relation {
                self.tables.resize_with(edge.relation + 1, Table::default);
            }
            let table = &mut self.tables[edge.relation];
            table.all.push(id);
            for (index, end) in table.indexes.iter_mut().zip([edge.subject, edge.object]) {
                index.get_mut().into_iter().for_each(|index| index.entry(end).or_default().push(id));
            }
            self.premises.extend_from_slice(premises);
            self.supports.push(Support { rule, premises_end: self.premises.len() });
        }
        id
    }

    /// Takes out the edges from this one on. Their relations can no longer be followed.
    pub fn take_from(&mut self, first: EdgeId) -> impl Iterator<Item = Edge> {
        self.supports.truncate(first);
        self.premises.truncate(self.supports.last().map_or(0, |support| support.premises_end));
        self.edges.drain(first..).inspect(|edge| self.tables[edge.relation] = Table::default())
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn find(&self, edge: Edge) -> Option<EdgeId> {
        self.edges.get_index_of(&edge)
    }

    pub fn contains(&self, edge: Edge) -> bool {
        self.edges.contains(&edge)
    }

    pub fn edge(&self, id: EdgeId) -> Edge {
        self.edges[id]
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.edges.iter().copied()
    }

    pub fn of_relation(&self, relation: RelationId) -> &[EdgeId] {
        self.tables.get(relation).map_or(&[], |table| &table.all)
    }

    fn leaving(&self, from: Value, step: Step) -> &[EdgeId] {
        let Some(table) = self.tables.get(step.relation) else { return &[] };
        let index = table.indexes[usize::from(step.backwards)].get_or_init(|| {
            let mut index = FxHashMap::<Value, Vec<EdgeId>>::default();
            for &id in &table.all {
                index.entry(step.orient(self.edges[id].subject, self.edges[id].object).0).or_default().push(id);
            }
            index
        });
        index.get(&from).map_or(&[], Vec::as_slice)
    }

    /// Where a step leads from a value, and by which edge.
    pub fn follow(&self, from: Value, step: Step) -> impl Iterator<Item = (Value, EdgeId)> {
        self.leaving(from, step)
            .iter()
            .map(move |&id| (step.orient(self.edges[id].subject, self.edges[id].object).1, id))
    }

    /// The rule that first derived an edge, and the edges that it matched.
    pub fn derivation(&self, id: EdgeId) -> Option<(usize, &[EdgeId])> {
        let Support { rule, premises_end } = self.supports[id];
        let start = id.checked_sub(1).map_or(0, |before| self.supports[before].premises_end);
        (start < premises_end).then(|| (rule, &self.premises[start..premises_end]))
    }

    /// Calls `found` for every way of matching these atoms that passes the tests.
    pub fn matches(
        &self,
        (atoms, tests, variables): (&[Atom], &[Test], usize),
        graph: &Graph,
        budget: &Budget,
        found: &mut dyn FnMut(&Match) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        Join::new(self, atoms, tests, variables, vec![0..self.len(); atoms.len()], 0).run(graph, budget, found)
    }

    /// Runs a stratum's rules until they add nothing. Negated edges are looked up in `absent_from`, or else here.
    pub fn saturate(
        &mut self,
        stratum: &Stratum,
        absent_from: Option<&Closure>,
        graph: &Graph,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let mut recent = 0..self.len();
        while !recent.is_empty() {
            for &index in &stratum.rules {
                // In the first round every edge is recent, so one join finds every match.
                let pivots = if recent.start == 0 { 1 } else { graph.schema.rules[index].present.len() };
                for pivot in 0..pivots {
                    self.apply(index, pivot, &recent, absent_from, graph, budget)?;
                }
            }
            recent = if stratum.recursive { recent.end..self.len() } else { 0..0 };
        }
        Ok(())
    }

    /// Adds the heads of a rule's matches in which the atom `pivot` is the first to match a recent edge.
    fn apply(
        &mut self,
        index: usize,
        pivot: usize,
        recent: &Range<EdgeId>,
        absent_from: Option<&Closure>,
        graph: &Graph,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let rule = &graph.schema.rules[index];
        let window = |atom: usize| match atom.cmp(&pivot) {
            Ordering::Less => 0..recent.start,
            Ordering::Equal => recent.clone(),
            Ordering::Greater => 0..recent.end,
        };
        let windows = (0..rule.present.len()).map(window).collect();
        let mut heads = IndexSet::<Edge, FxBuildHasher>::default();
        let mut premises = Vec::new();
        let limit = budget.limits.derived_edges;
        let join = Join::new(self, &rule.present, &rule.tests, rule.variables.len(), windows, pivot);
        join.run(graph, budget, &mut |found| {
            let head = found.edge(&rule.head);
            let is_blocked = rule.absent.iter().any(|atom| absent_from.unwrap_or(self).contains(found.edge(atom)));
            if !is_blocked && !self.contains(head) && heads.insert(head) {
                premises.extend_from_slice(&found.edges);
            }
            if self.derived + heads.len() > limit {
                let at = &rule.origin;
                let message = format!(
                    "rules derived more edges than the limit `derived_edges`, {limit}; the last came from {}:{}",
                    at.file, at.line
                );
                return Err(Halt::Limit(Code::LimitDerived, message));
            }
            Ok(())
        })?;
        self.derived += heads.len();
        for (head, premises) in heads.into_iter().zip(premises.chunks(rule.present.len())) {
            self.add(head, index, premises);
        }
        Ok(())
    }
}
