//! The laws that a pack states by a key. As rules they would report one fault many times, and take quadratic time.

use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::facts::Facts;
use super::report::Violation;
use crate::closure::EdgeId;
use crate::diagnostic::{Code, Diagnostic};
use crate::text::join_words;
use crate::values::{Edge, RelationId, Step, Value};

pub(super) fn report(facts: &Facts, found: &mut Vec<Violation>) {
    let schema = &facts.graph.schema;
    for (relation, spec) in schema.relations.iter().enumerate() {
        if spec.single_valued {
            report_rivals(facts, relation, found);
        }
        if spec.acyclic {
            report_loops(facts, relation, found);
        }
        if spec.checks_ends {
            report_wrong_ends(facts, relation, found);
        }
    }
    for types in schema.disjoint.iter().chain(schema.partitions.iter().map(|partition| &partition.parts)) {
        report_overlaps(facts, types, found);
    }
}

/// The edges of these relations by subject, where a subject has several.
fn crowded(facts: &Facts, relations: &[RelationId]) -> impl Iterator<Item = (Value, Vec<EdgeId>)> + use<> {
    let edges = &facts.world.edges;
    let mut by_subject = IndexMap::<Value, Vec<EdgeId>, FxBuildHasher>::default();
    for &id in relations.iter().flat_map(|&relation| edges.of_relation(relation)) {
        by_subject.entry(edges.edge(id).subject).or_default().push(id);
    }
    by_subject.into_iter().filter(|(_, ids)| ids.len() > 1)
}

fn report_rivals(facts: &Facts, relation: RelationId, found: &mut Vec<Violation>) {
    let graph = &facts.graph;
    for (subject, ids) in crowded(facts, &[relation]) {
        let values: Vec<Value> = ids.iter().map(|&id| facts.world.edges.edge(id).object).collect();
        if !graph.reads_documents() || graph.agreed_value(&values).is_none() {
            let (owner, name, values) =
                (graph.name(subject), &graph.spec(relation).name, graph.list_names(values, "and"));
            let message = format!("{owner} can have only one {name}, but has {values}");
            found.push(facts.violation(Diagnostic::new(Code::SingleValued, message), ids));
        }
    }
}

fn report_overlaps(facts: &Facts, types: &[RelationId], found: &mut Vec<Violation>) {
    let graph = &facts.graph;
    for (member, ids) in crowded(facts, types) {
        let names: Vec<&String> = ids.iter().map(|&id| &graph.spec(facts.world.edges.edge(id).relation).name).collect();
        let message = format!("{} has the types {}, which are disjoint", graph.name(member), join_words(&names, "and"));
        found.push(facts.violation(Diagnostic::new(Code::Disjoint, message), ids));
    }
}

/// One violation for each set of things that all lead to each other.
fn report_loops(facts: &Facts, relation: RelationId, found: &mut Vec<Violation>) {
    let (graph, edges) = (&facts.graph, &facts.world.edges);
    let mut things = IndexSet::<Value, FxBuildHasher>::default();
    let mut node = |thing: Value| things.insert_full(thing).0 as u32;
    let links =
        edges.of_relation(relation).iter().map(|&id| (node(edges.edge(id).subject), node(edges.edge(id).object)));
    for component in kosaraju_scc(&DiGraph::<(), ()>::from_edges(links)) {
        let mut members: IndexSet<Value, FxBuildHasher> = component.iter().map(|node| things[node.index()]).collect();
        members.sort_unstable();
        let leaving = members.iter().flat_map(|&from| edges.follow(from, Step::forwards(relation)));
        let within: Vec<EdgeId> = leaving.filter(|(to, _)| members.contains(to)).map(|(_, id)| id).collect();
        if !within.is_empty() {
            let message =
                format!("{} runs in a loop through {}", graph.spec(relation).name, graph.list_names(members, "and"));
            found.push(facts.violation(Diagnostic::new(Code::Acyclic, message), within));
        }
    }
}

fn report_wrong_ends(facts: &Facts, relation: RelationId, found: &mut Vec<Violation>) {
    let (graph, edges) = (&facts.graph, &facts.world.edges);
    let spec = graph.spec(relation);
    let has = |member: Value, of_type: RelationId| edges.contains(Edge::new(member, of_type, Value::MEMBER));
    let mut reported = FxHashSet::default();
    for &id in edges.of_relation(relation) {
        let Edge { subject, object, .. } = edges.edge(id);
        for (code, end, wanted) in [(Code::Domain, subject, spec.domain), (Code::Range, object, spec.range)] {
            let Some(wanted) = wanted.filter(|&wanted| !has(end, wanted)) else { continue };
            // Stated edges come first, and what rules make of a wrong one is the same fault.
            if !reported.insert((end, wanted)) && edges.derivation(id).is_some() {
                continue;
            }
            let types = graph.schema.types().filter(|&(of_type, _)| has(end, of_type));
            let types: Vec<&String> = types.map(|(_, spec)| &spec.name).collect();
            let instead = match types.is_empty() {
                true => "it has no type".to_owned(),
                false => format!("it is of type {}", join_words(&types, "and")),
            };
            let (said, wanted) = (spec.read(&graph.name(subject), &graph.name(object)), &graph.spec(wanted).name);
            let message = format!("{said}, so {} must be of type {wanted}, but {instead}", graph.name(end));
            found.push(facts.violation(Diagnostic::new(code, message), [id]));
        }
    }
}
