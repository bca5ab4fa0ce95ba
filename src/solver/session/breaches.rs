//! The ways in which a session's worlds could break the packs' violations.

use super::Session;
use crate::closure::{Closure, EdgeId};
use crate::diagnostic::{Code, Severity};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Term};
use crate::limits::Halt;
use crate::packs::schema::Violation;
use crate::solver::Grounder;
use crate::solver::circuit::Lit;
use crate::values::{Edge, Value};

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

impl Session<'_> {
    pub(super) fn find_breaches(&mut self) -> Result<(), Halt> {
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
