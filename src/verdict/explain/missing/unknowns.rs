//! Lists what a graph leaves to the solver, each as one term.

use crate::graph::ir::{Formula, Term};
use crate::graph::{Domain, Graph};
use crate::packs::schema::{Knowledge, Meaning};
use crate::syntax::quote;
use crate::text::join_words;
use crate::values::{Edge, RelationId, Step, Value};
use crate::verdict::MissingFact;
use crate::verdict::explain::fields::{denial, noun};

pub struct Unknown {
    pub term: Term,
    pub subject: Value,
    pub relation: RelationId,
    /// If the term only numbers some alternatives, from 0, these are they.
    pub alternatives: Vec<Said>,
    pub fact: MissingFact,
}

/// A formula in plain words and in the graph language.
#[derive(Clone)]
pub struct Said {
    pub text: String,
    pub written: String,
}

/// A value as a graph would write it.
pub fn written(graph: &Graph, value: Value) -> String {
    if value.thing().is_some() { quote(&graph.name(value)) } else { graph.name(value) }
}

pub fn unknowns(graph: &Graph) -> impl Iterator<Item = Unknown> {
    let is_part = |id: RelationId| graph.schema.partitions.iter().any(|partition| partition.parts.contains(&id));
    let chosen = (0..graph.relations.len()).filter(move |&id| !graph.rulings.contains_key(&id) && !is_part(id));
    let parts = graph.schema.partitions.iter().flat_map(move |partition| {
        let members = (*graph.candidates(Some(partition.whole))).clone();
        members.into_iter().map(move |member| of_partition(graph, member, &partition.parts))
    });
    chosen.flat_map(move |id| of_relation(graph, id)).chain(parts)
}

fn of_relation(graph: &Graph, id: RelationId) -> impl Iterator<Item = Unknown> {
    let (relation, spec) = (&graph.relations[id], graph.spec(id));
    let mut subjects: indexmap::IndexSet<Value> = relation.rows.keys().copied().collect();
    if matches!(spec.meaning, Meaning::Attribute { .. } | Meaning::Listed(Knowledge::Open)) {
        subjects.extend(graph.candidates(spec.domain).iter());
    }
    subjects.into_iter().flat_map(move |subject| {
        let objects = match relation.rows.get(&subject).map(|row| &row.domain) {
            _ if relation.single_valued => return vec![of_path(graph, subject, id)],
            Some(Domain::Values(values)) => values.clone(),
            Some(_) => return vec![of_path(graph, subject, id)],
            None if spec.is_type() => std::rc::Rc::new([Value::MEMBER].into()),
            None => graph.candidates(spec.range),
        };
        objects.iter().map(|&object| of_edge(graph, Edge::new(subject, id, object))).collect()
    })
}

fn fact(graph: &Graph, subject: Value, relation: RelationId, name: String) -> MissingFact {
    let spec = graph.spec(relation);
    let relation = if spec.is_type() { "is_a".to_owned() } else { spec.name.clone() };
    MissingFact { subject: graph.name(subject), relation, name }
}

pub fn of_path(graph: &Graph, subject: Value, relation: RelationId) -> Unknown {
    let term = Term::Path(Term::Constant(subject).into(), Step::forwards(relation));
    let fact = fact(graph, subject, relation, noun(graph, subject, relation));
    Unknown { term, subject, relation, alternatives: Vec::new(), fact }
}

fn said(graph: &Graph, Edge { subject, relation, object }: Edge) -> Said {
    let (spec, owner) = (graph.spec(relation), written(graph, subject));
    let written = match spec.is_type() {
        true => format!("({owner}, is_a, {})", quote(&spec.name)),
        false => format!("({owner}, {}, {})", quote(&spec.name), written(graph, object)),
    };
    Said { text: spec.read(&graph.name(subject), &graph.name(object)), written }
}

fn of_edge(graph: &Graph, edge: Edge) -> Unknown {
    let Edge { subject, relation, object } = edge;
    let term = Term::indicator(Formula::Edge(Term::Constant(subject), relation, Term::Constant(object)));
    let holds = said(graph, edge);
    let fails = Said { text: denial(&holds.text), written: format!("not {}", holds.written) };
    let fact = fact(graph, subject, relation, format!("whether {}", holds.text));
    Unknown { term, subject, relation, alternatives: vec![fails, holds], fact }
}

fn of_partition(graph: &Graph, subject: Value, parts: &[RelationId]) -> Unknown {
    let term = parts.iter().enumerate().rfold(Term::Missing, |rest, (index, &part)| {
        Term::If(Formula::is_a(Term::Constant(subject), part).into(), Term::number(index as i64).into(), rest.into())
    });
    let alternatives = parts.iter().map(|&part| said(graph, Edge::new(subject, part, Value::MEMBER))).collect();
    let names: Vec<String> = parts.iter().map(|&part| graph.spec(part).name.replace('_', " ")).collect();
    let name = format!("whether {} is {}", graph.name(subject), join_words(&names, "or"));
    Unknown { term, subject, relation: parts[0], alternatives, fact: fact(graph, subject, parts[0], name) }
}
