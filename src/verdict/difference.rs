//! Compares two graphs: the same worlds, or one world that separates them.

use indexmap::IndexSet;

use super::encoded::{accept, with_encoded};
use super::explain::worlds::{Scope, describe_world};
use super::{Difference, Verdict, World};
use crate::graph::ir::{Formula, Part};
use crate::graph::{Graph, Seeds, compile, compile_seeded};
use crate::limits::{Budget, Limits};
use crate::packs::Catalog;
use crate::packs::schema::{Kind, Meaning};
use crate::text::join_words;
use crate::values::names::fold;

pub(crate) fn diff(first: &str, second: &str, packs: &Catalog, limits: &Limits) -> Difference {
    compare([first, second], packs, limits).unwrap_or_else(|reason| Difference::Undecided { reason })
}

fn reason(which: &str, verdict: &Verdict) -> String {
    let first = verdict.diagnostics.first();
    let place =
        first.and_then(|diagnostic| diagnostic.lines.first()).map_or(String::new(), |line| format!("line {line}: "));
    format!("the {which} graph is {}: {place}{}", verdict.status, first.map_or("", |diagnostic| &diagnostic.message))
}

/// The relations and types of a graph's own that stay in its formulas. Definitions and fixed types are expanded away.
fn declared_relations(graph: &Graph) -> IndexSet<(String, Kind)> {
    let declared =
        graph.relations.iter().filter(|relation| relation.spec.pack.is_none() && !relation.spec.is_fallback());
    let kept =
        declared.filter(|relation| !relation.is_fixed_type() && !matches!(relation.spec.meaning, Meaning::Defined(_)));
    kept.filter(|relation| graph.schema.relation_names.get(&relation.spec.name).is_none() || relation.spec.is_type())
        .map(|relation| (fold(&relation.spec.name), relation.spec.kind))
        .collect()
}

fn compare(sources: [&str; 2], packs: &Catalog, limits: &Limits) -> Result<Difference, String> {
    const ORDINALS: [&str; 2] = ["first", "second"];
    let budget = Budget::start(limits);
    let alone = sources.map(|source| compile(source, packs, limits));
    let mut seeds = Seeds::default();
    for (compiled, which) in alone.iter().zip(ORDINALS) {
        let graph = accept(compiled).map_err(|verdict| reason(which, &verdict))?;
        seeds.packs.extend(graph.schema.packs.iter().map(|pack| pack.name.clone()));
        seeds.things.extend(graph.things.iter().map(|thing| thing.name.clone()));
    }

    // Compiled again from the same seeds, the two graphs number their names alike.
    let shared_packs = sources.map(|source| compile_seeded(source, packs, limits, &seeds));
    let [in_first, in_second] = shared_packs.each_ref().map(|compiled| declared_relations(&compiled.graph));
    let unshared: Vec<&str> = in_first.symmetric_difference(&in_second).map(|(name, _)| name.as_str()).collect();
    if !unshared.is_empty() {
        return Err(format!(
            "the graphs speak of different things: only one of them has {}",
            join_words(&unshared, "and")
        ));
    }
    seeds.relations = in_first.into_iter().collect();
    let first = compile_seeded(sources[0], packs, limits, &seeds);
    let second = compile_seeded(sources[1], packs, limits, &Seeds { slots: first.graph.slots.len(), ..seeds });
    let graphs = [
        accept(&first).map_err(|verdict| reason("first", &verdict))?,
        accept(&second).map_err(|verdict| reason("second", &verdict))?,
    ];

    for (index, which) in ORDINALS.into_iter().enumerate() {
        let title = format!("A world that only the {which} graph allows");
        let found = separating_world(graphs[index], graphs[1 - index], &title, &budget);
        if let Some((world, broken_lines)) = found.map_err(|verdict| reason(which, &verdict))? {
            return Ok(Difference::Different { allowed_by_first: index == 0, world, broken_lines });
        }
    }
    declared_differently(graphs).map_or(Ok(Difference::Equivalent), Err)
}

type Separation = Option<(World, Vec<usize>)>;

/// A world of `graph` that breaks lines of `other`, and those lines.
fn separating_world(graph: &Graph, other: &Graph, title: &str, budget: &Budget) -> Result<Separation, Box<Verdict>> {
    let topics: Vec<&Formula> = other.claims.iter().map(|claim| &claim.formula).collect();
    with_encoded(graph, &topics, budget, |mut encoded| {
        let broken = Formula::Or(topics.iter().map(|&topic| topic.clone().negated()).collect());
        let Some(world) = encoded.session.find(&[&broken])? else { return Ok(None) };
        let mut claims = Vec::new();
        for claim in &other.claims {
            claims.extend((!encoded.session.evaluator(&world).holds(&claim.formula)?).then_some(claim));
        }
        let parts: Vec<Part> = claims.iter().take(1).map(|claim| Part::Formula(&claim.formula)).collect();
        let shown = describe_world(&mut encoded.session, &world, title, &parts, Scope::Whole)?;
        Ok(Some((shown, claims.iter().map(|claim| claim.line).collect())))
    })
}

/// A difference in the declarations that no line of either graph would show.
fn declared_differently([first, second]: [&Graph; 2]) -> Option<String> {
    first.relations.iter().zip(&second.relations).enumerate().find_map(|(id, (left, right))| {
        let covers_alike =
            left.rows.len() == right.rows.len() && left.rows.keys().all(|subject| right.rows.contains_key(subject));
        let values = first
            .possible_ends(crate::values::Step::forwards(id))
            .filter(|_| !left.rows.is_empty())
            .unwrap_or_default();
        let orders_alike = values.iter().all(|&value| first.counts_as(value) == second.counts_as(value));
        (!covers_alike || !orders_alike).then(|| {
            format!("the graphs declare `{}` for different subjects, or its values in different orders", left.spec.name)
        })
    })
}
