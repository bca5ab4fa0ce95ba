//! Shows a solver's world as triples.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::wording::Wording;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Set, Term};
use crate::limits::Halt;
use crate::packs::schema::{Kind, RelationSpec};
use crate::solver::{self, Session};
use crate::text::join_words;
use crate::values::{Edge, RelationId, Step, Value};
use crate::verdict::World;

pub(crate) const MOST_EDGES_SHOWN: usize = 300;
/// Above this many individuals, a world does not list their relations pair by pair.
const MOST_INDIVIDUALS_SHOWN: usize = 16;

/// How much of a world is shown: all of it, or only what the topics mention.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Whole,
    Topics,
}

/// Where the graph makes up its own types, those that it never mentions are beside the point.
fn traits_shown(graph: &Graph) -> Vec<RelationId> {
    if !graph.schema.open_types {
        return graph.traits().collect();
    }
    let mut mentioned = FxHashSet::default();
    let claims = graph.claims.iter().map(|claim| Part::Formula(&claim.formula));
    for part in claims.chain(graph.question.iter().flat_map(|question| question.parts()).map(|(_, part)| part)) {
        part.walk(&mut |part| match part {
            Part::Formula(Formula::Edge(_, relation, _)) => _ = mentioned.insert(*relation),
            Part::Term(Term::Tally(tally)) => mentioned.extend(tally.nouns.iter().flat_map(|noun| noun.types.clone())),
            _ => {}
        });
    }
    graph.traits().filter(|of_type| mentioned.contains(of_type)).collect()
}

/// A world's edges that no line states outright, with the counts in `topics`.
pub fn describe_world(
    session: &mut Session,
    world: &solver::World,
    title: &str,
    topics: &[Part],
    scope: Scope,
) -> Result<World, Halt> {
    let (graph, wording, narrowly) = (session.graph(), Wording::new(session), scope == Scope::Topics);
    let (mut relations, mut things, mut tallies, mut quantifies) = (Vec::new(), Vec::new(), Vec::new(), false);
    for topic in topics {
        topic.walk(&mut |part| match part {
            Part::Formula(Formula::Edge(_, relation, _)) => relations.push(*relation),
            Part::Formula(Formula::Distinct(relation)) => (_, quantifies) = (relations.push(*relation), true),
            Part::Term(Term::Path(_, step)) | Part::Set(Set::Neighbours(_, step)) => relations.push(step.relation),
            Part::Term(Term::Constant(value)) => things.push(*value),
            Part::Term(Term::Variable(_)) => quantifies = true,
            Part::Term(term @ Term::Tally(tally)) => tallies.push((term, tally)),
            _ => {}
        });
    }
    let is_relevant = |edge: &Edge| {
        !narrowly
            || (relations.contains(&edge.relation)
                && (quantifies
                    || things.contains(&edge.subject)
                    || (things.contains(&edge.object) && edge.object.thing().is_some())))
    };
    let stated: FxHashSet<Edge> = graph
        .facts
        .iter()
        .filter(|fact| fact.declares || (!narrowly && session.is_in_force(fact.line)))
        .map(|fact| fact.edge)
        .collect();
    let is_chosen = |edge: &Edge| {
        !graph.spec(edge.relation).hidden && !stated.contains(edge) && graph.spec(edge.relation).is_stored()
    };
    let has_wording = |edge: &Edge| graph.is_open_world() || wording.referent(edge.subject).is_some();
    let mut edges: Vec<Edge> = world.edges.edges().filter(is_chosen).filter(has_wording).collect();
    for edge in edges.iter_mut().filter(|edge| graph.is_computed(edge.relation)) {
        let value = Term::Path(Term::Constant(edge.subject).into(), Step::forwards(edge.relation));
        edge.object = session.evaluator(world).value(&value)?.unwrap_or(edge.object);
    }

    let named = graph.schema.units.iter().flat_map(|units| &*graph.relations[units.members].members).copied();
    let everyone: Vec<Value> = named.chain(wording.unnamed.keys().copied()).collect();
    let individuals = &everyone[..everyone.len().min(MOST_INDIVIDUALS_SHOWN)];
    let is_one_hop = |&(_, spec): &(usize, &RelationSpec)| matches!(spec.chains(), [chain] if chain.len() == 1 && chain[0].traits.is_empty());
    let mut hops: Vec<usize> = graph.schema.vocabulary().filter(is_one_hop).map(|(id, _)| id).collect();
    hops.dedup_by_key(|relation| graph.spec(*relation).chains()[0][0].edges);
    if narrowly {
        hops = Vec::from_iter(IndexSet::<usize>::from_iter(relations.iter().copied()));
        hops.retain(|&relation| graph.spec(relation).counts_unnamed());
    }
    let traits = traits_shown(graph);
    let evaluator = session.evaluator(world);
    for (index, &subject) in individuals.iter().enumerate() {
        let traits = traits.iter().map(|&of_type| Edge::new(subject, of_type, Value::MEMBER));
        let others = if narrowly { individuals } else { &individuals[index + 1..] };
        let links =
            others.iter().flat_map(|&object| hops.iter().map(move |&relation| Edge::new(subject, relation, object)));
        edges.extend(traits.chain(links).filter(|edge| evaluator.has_edge(edge.subject, edge.relation, edge.object)));
    }

    let triple = |edge: &Edge| match graph.spec(edge.relation) {
        spec if spec.is_type() => [wording.name(edge.subject), "is_a".to_owned(), spec.name.clone()],
        spec => [wording.name(edge.subject), spec.name.clone(), wording.name(edge.object)],
    };
    edges.retain(is_relevant);
    let mut title = title.to_owned();
    for (count, most, what) in
        [(everyone.len(), MOST_INDIVIDUALS_SHOWN, "individuals"), (edges.len(), MOST_EDGES_SHOWN, "edges")]
    {
        if count > most {
            title += &format!(" (the first {most} of {count} {what})");
        }
    }
    let mut shown: Vec<[String; 3]> = edges.iter().take(MOST_EDGES_SHOWN).map(triple).collect();
    for (id, relation) in graph.relations.iter().enumerate().filter(|(_, own)| own.spec.kind == Kind::Proposition) {
        let holds = !world.edges.of_relation(id).is_empty();
        shown.extend(
            (!narrowly || relations.contains(&id))
                .then(|| [relation.spec.name.clone(), "is".to_owned(), holds.to_string()]),
        );
    }
    // That a thing is there may matter, though no edge touches it.
    for name in world.things.iter().filter(|&&thing| graph.is_unnamed(thing)).map(|&thing| graph.name(thing)) {
        if !shown.iter().flatten().any(|end| *end == name) {
            shown.push([name, "is_a".to_owned(), "thing".to_owned()]);
        }
    }
    for (term, tally) in tallies {
        let subjects: Option<Vec<String>> = tally.subjects.iter().map(|subject| wording.term(subject)).collect();
        let Some(subjects) = subjects else { continue };
        if let Some(count) = session.evaluator(world).value(term)?.and_then(Value::number) {
            let verb = if subjects.len() == 1 { "has" } else { "share" };
            shown.push([
                join_words(&subjects, "and"),
                verb.to_owned(),
                format!("{count} {}", graph.noun_phrase(&tally.nouns, count == 1)),
            ]);
        }
    }
    Ok(World { title, edges: shown })
}
