//! Draws counts of individuals who may have no name: `(Ann, has, 2 sisters)`.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::pieces::Piece;
use super::sketch::{Origin, Sketch};
use crate::graph::Graph;
use crate::graph::written::{Usage, WrittenCount};
use crate::syntax::ast::{Comparison, ExprKind};
use crate::text::join_words;
use crate::verdict::NodeKind;
use crate::verdict::decide::answer::implies;

/// A group's caption names at most this many of those who have boxes of their own.
const MOST_NAMED: usize = 3;

fn is_of_unnamed(graph: &Graph, count: &WrittenCount) -> bool {
    count.nouns.iter().all(|noun| graph.spec(noun.step.relation).counts_unnamed())
}

fn counts_of<'g>(graph: &'g Graph, piece: &Piece) -> impl Iterator<Item = &'g WrittenCount> {
    let (counts, line, span) = (&graph.written.counts, piece.line, piece.expr.span);
    let on_line = counts[counts.partition_point(|count| count.line < line && count.usage != Usage::Asked)..].iter();
    on_line.take_while(move |count| count.line == line).filter(move |count| count.span == span)
}

/// Whether groups can say all that this piece does.
pub fn fit(graph: &Graph, piece: &Piece) -> bool {
    let ExprKind::Triple(_, _, object) = &piece.expr.kind else { return false };
    matches!(object.kind, ExprKind::Quantity { .. })
        && counts_of(graph, piece).next().is_some()
        && counts_of(graph, piece).all(|count| count.amount.is_some() && is_of_unnamed(graph, count))
}

/// Adds these pieces' counts, and the one that is asked for. The edges to individuals must be there already.
pub fn add(sketch: &mut Sketch, pieces: &[&Piece]) {
    let graph = sketch.graph;
    let mut firm: FxHashMap<String, Vec<_>> = FxHashMap::default();
    for (from, step, to) in &sketch.firm {
        firm.entry(from.clone()).or_default().push((*step, to.clone()));
    }
    let stated = pieces.iter().flat_map(|piece| counts_of(graph, piece).map(|count| (count, piece.origin())));
    let question = graph.question.as_ref().map(|question| question.line);
    let asked = graph.written.counts.iter().filter(|count| Some(count.line) == question && count.amount.is_none());
    let asked = asked.filter(|count| is_of_unnamed(graph, count)).map(|count| (count, Origin::line(count.line)));
    for (count, origin) in stated.chain(asked) {
        if sketch.leaves_out(origin) {
            continue;
        }
        let owner = sketch.node(&graph.written.links[count.subject], origin);
        let is_counted = |step| {
            count
                .nouns
                .iter()
                .any(|noun| noun.types.is_empty() && (step == noun.step || implies(graph, step, noun.step)))
        };
        let members = firm.get(&owner).into_iter().flatten().filter(|(step, _)| is_counted(*step));
        let members: IndexSet<&str> = members.map(|(_, member)| member.as_str()).collect();
        match members.first() {
            Some(member) if members.len() == 1 && (count.bound, count.amount) == (Comparison::Equal, Some(1)) => {
                add_only_one(sketch, count, &owner, member, origin);
            }
            _ => add_group(sketch, count, owner, &members, origin),
        }
    }
}

/// The one who is counted has a box already, so the count goes on the edge.
fn add_only_one(sketch: &mut Sketch, count: &WrittenCount, owner: &str, member: &str, origin: Origin) {
    let noun = sketch.graph.noun_phrase(&count.nouns, true);
    let plain = if origin.supposed { None } else { sketch.take_edge(owner, &noun, member) };
    if let Some(node) = sketch.nodes.get_mut(member) {
        node.lines.push(count.line);
    }
    if let Some(edge) = sketch.edge(owner, &format!("only {noun}"), member, origin)
        && let Some(plain) = plain
    {
        edge.lines.extend(plain.lines);
        edge.conflict |= plain.conflict;
    }
}

fn add_group(sketch: &mut Sketch, count: &WrittenCount, owner: String, members: &IndexSet<&str>, origin: Origin) {
    let graph = sketch.graph;
    let amount = count.amount.map_or("?".to_owned(), |amount| format!("{}{amount}", count.bound.as_bound()));
    let label = format!("{amount} {}", graph.noun_phrase(&count.nouns, count.amount == Some(1)));
    let asked = if count.amount.is_none() { "?" } else { "" };
    let mut id = format!("group:{owner}:{}{asked}", graph.noun_phrase(&count.nouns, false));
    while sketch.nodes.get(&id).is_some_and(|other| other.label != label) {
        id.push('+');
    }
    let names: Vec<&str> = members.iter().filter_map(|&id| sketch.nodes.get(id)).map(|node| &*node.label).collect();
    let caption = match names.len() {
        0 => None,
        _ if count.amount == Some(0) => None,
        1..=MOST_NAMED => Some(format!("counting {}", join_words(&names, "and"))),
        many => Some(format!("counting {many} who are drawn")),
    };
    if let Some(group) = sketch.plain_node(&id, label, NodeKind::Group, origin) {
        group.caption = caption;
    }
    sketch.edge(&owner, "has", &id, origin);
    sketch.firm.push((owner, count.nouns[0].step, id));
}
