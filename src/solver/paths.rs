//! Decides whom a path through a many-valued relation stands for: the named one who fits in every world, if any.

use super::session::{Premises, Session};
use super::units::{Bindings, PathKey};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Set, Term};
use crate::graph::written::Referent;
use crate::limits::{Budget, Halt};
use crate::values::{Step, Value};

/// A path that several named things fit.
pub(crate) struct AmbiguousPath {
    pub path: Referent,
    pub named: Vec<Value>,
}

fn has_many_valued_path(graph: &Graph, topics: &[&Formula]) -> bool {
    let asked = graph.question.iter().flat_map(|question| question.parts()).map(|(_, part)| part);
    let stated = graph.claims.iter().map(|claim| &claim.formula).chain(topics.iter().copied()).map(Part::Formula);
    let mut found = false;
    for part in stated.chain(asked).filter(|_| graph.schema.units.is_some()) {
        part.walk(&mut |part| found |= matches!(part, Part::Term(Term::Individual(_, steps)) if steps.iter().any(|&step| !graph.spec(step).single_valued)));
    }
    found
}

/// Binds shorter paths first. If the graph has no world whoever they stand for, the rest stay unbound.
pub(crate) fn bind_paths(
    graph: &Graph,
    topics: &[&Formula],
    budget: &Budget,
) -> Result<Result<Bindings, AmbiguousPath>, Halt> {
    let mut bindings = Bindings::default();
    let depth = |(_, steps): &PathKey| steps.iter().filter(|&&step| !graph.spec(step).single_valued).count();
    let mut has_unbound = has_many_valued_path(graph, topics);
    while has_unbound {
        let mut session =
            Session::new(graph, &Premises { topics: topics.to_vec(), ..Premises::all(graph, &bindings) }, budget)?;
        let population = session.grounder.population.iter();
        let mut unbound: Vec<_> = population.flat_map(|population| population.many_valued_paths()).collect();
        unbound.retain(|path| !bindings.contains_key(path));
        let shortest = unbound.iter().map(depth).min();
        has_unbound = unbound.iter().any(|path| Some(depth(path)) != shortest);
        let mut decided = Vec::new();
        for (root, steps) in unbound.into_iter().filter(|path| Some(depth(path)) == shortest) {
            let (last, before) = (steps[steps.len() - 1], &steps[..steps.len() - 1]);
            let start = Term::Constant(Value::Thing(root));
            let base = if before.is_empty() { start } else { Term::Individual(start.into(), before.to_vec()) };
            let mut named = Vec::new();
            for (candidate, _) in session.candidates(&Set::Neighbours(base.clone().into(), Step::forwards(last)))? {
                if !session.could(&[])? {
                    return Ok(Ok(bindings));
                }
                named.extend(
                    session.must(&Formula::Edge(base.clone(), last, Term::Constant(candidate)))?.then_some(candidate),
                );
            }
            if named.len() > 1 {
                return Ok(Err(AmbiguousPath {
                    path: Referent { root: Value::Thing(root), steps: steps.into_iter().map(Step::forwards).collect() },
                    named,
                }));
            }
            decided.push(((root, steps), named.first().and_then(|named| named.thing())));
        }
        bindings.extend(decided);
    }
    Ok(Ok(bindings))
}
