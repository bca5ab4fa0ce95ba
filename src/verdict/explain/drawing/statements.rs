//! Draws what lines say: as edges where an edge says it all, and otherwise as rule nodes.

use indexmap::IndexSet;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

use super::pieces::Piece;
use super::sketch::{MOST_NODES, Origin, Sketch};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query};
use crate::graph::written::{Referent, Usage};
use crate::syntax::ast::{Comparison, Expr, ExprKind, Function};
use crate::values::{RelationId, Step, Value};
use crate::verdict::NodeKind;

/// A rule that names more things than this is joined to none of them. Its text has the names.
const MOST_MENTIONS: usize = 8;

/// A value that is to be chosen, such as `Ada.position`, is no node of its own.
fn is_drawn(graph: &Graph, referent: &Referent) -> bool {
    graph.reads_documents() || referent.steps.iter().all(|step| graph.spec(step.relation).counts_unnamed())
}

/// Adds the steps of every path. A step clashes if a piece that clashes goes along it.
pub fn add_paths(sketch: &mut Sketch, pieces: &[Piece], conflict: &[usize]) {
    let (graph, links) = (sketch.graph, &sketch.graph.written.links);
    let mut walked = FxHashSet::default();
    for (piece, formula) in
        pieces.iter().filter(|piece| piece.clashes).filter_map(|piece| Some((piece, piece.formula?)))
    {
        Part::Formula(formula).walk(&mut |part| {
            let Part::Term(term) = part else { return };
            let Some(Referent { root, steps }) = Referent::of(term) else { return };
            walked.extend((1..=steps.len()).map(|end| (piece.line, Referent { root, steps: steps[..end].to_vec() })));
        });
    }
    let options: FxHashSet<usize> =
        graph.question.iter().flat_map(|question| &question.options).map(|option| option.line).collect();
    for link in links.edge_references().filter(|link| link.weight().usage == Usage::Step) {
        let (line, ends) = (link.weight().line, [&links[link.source()], &links[link.target()]]);
        let end = std::cmp::max_by_key(ends[0], ends[1], |end| end.steps.len());
        // A line of the question says only that the individuals on its paths exist.
        let is_asked = graph.claim(line).is_none();
        let clashes = if is_asked { conflict.contains(&line) } else { walked.contains(&(line, end.clone())) };
        let origin = Origin { clashes, ..Origin::line(line) };
        if is_drawn(graph, end) && (clashes || !options.contains(&line)) && !sketch.leaves_out(origin) {
            add_firm_edge(sketch, ends, link.weight().relation, origin);
        }
    }
}

fn add_firm_edge(sketch: &mut Sketch, ends: [&Referent; 2], relation: RelationId, origin: Origin) {
    let graph = sketch.graph;
    let [from, to] = add_edge(sketch, ends, &graph.spec(relation).name, origin);
    sketch.firm.push((from, Step::forwards(relation), to));
}

fn add_edge(sketch: &mut Sketch, ends: [&Referent; 2], label: &str, origin: Origin) -> [String; 2] {
    let ends = ends.map(|end| sketch.node(end, origin));
    sketch.edge(&ends[0], label, &ends[1], origin);
    ends
}

pub fn add(sketch: &mut Sketch, piece: &Piece) {
    let (graph, origin) = (sketch.graph, piece.origin());
    // Types are written in the boxes, where they can be neither marked nor supposed.
    if sketch.leaves_out(origin) || (gives_types(graph, piece.expr) && !piece.clashes && !piece.supposed) {
        return;
    }
    let (links, is_denied) = (&graph.written.links, piece.core().1);
    let edges = piece.links.iter().filter_map(|&link| {
        let (from, to) = links.edge_endpoints(link)?;
        Some(([&links[from], &links[to]], links[link].relation))
    });
    let edges: Vec<([&Referent; 2], RelationId)> = edges.collect();
    let are_drawn = !edges.is_empty() && edges.iter().flat_map(|(ends, _)| ends).all(|end| is_drawn(graph, end));
    if are_drawn && !is_denied {
        edges.into_iter().for_each(|(ends, relation)| add_firm_edge(sketch, ends, relation, origin));
    } else if are_drawn && let [(ends, relation)] = edges[..] {
        add_edge(sketch, ends, &format!("not {}", graph.spec(relation).name), origin);
    } else if let Some(([from, to], label)) = comparison_edge(graph, piece) {
        add_edge(sketch, [&from, &to], &label, origin);
    } else {
        add_rule(sketch, piece);
    }
}

fn gives_types(graph: &Graph, expr: &Expr) -> bool {
    let ExprKind::Triple(_, relation, types) = &expr.kind else { return false };
    let is_type = |expr: &Expr| expr.as_name().is_some_and(|name| graph.type_names.get(name).is_some());
    let is_list = matches!(&types.kind, ExprKind::List(types) if types.iter().all(is_type));
    matches!(relation.text.as_str(), "is_a" | "is") && (is_type(types) || is_list)
}

/// The value, or the path, that an expression names. `variables` hide things of the same name.
fn referent(graph: &Graph, expr: &Expr, variables: &[&str]) -> Option<Referent> {
    match &expr.kind {
        ExprKind::Name(name) if variables.contains(&name.as_str()) => None,
        ExprKind::Name(name) => graph.thing_names.get(name).map(Referent::named),
        ExprKind::Path(base, relation) => {
            let mut path = referent(graph, base, variables)?;
            path.steps.push(graph.relation_names.step(&relation.text)?);
            Some(path)
        }
        _ => expr.value().map(Referent::named),
    }
}

/// `A.r = B.r`, or `A.r < 3`, as an edge from A.
fn comparison_edge(graph: &Graph, piece: &Piece) -> Option<([Referent; 2], String)> {
    let ExprKind::Compare(comparison, left, right) = &piece.expr.kind else { return None };
    let (mut from, mut to) = (referent(graph, left, &[])?, referent(graph, right, &[])?);
    if is_drawn(graph, &from) {
        return None;
    }
    let step = from.steps.pop_if(|last| !last.backwards)?;
    let is_between_things = to.steps.pop_if(|last| *last == step).is_some();
    if !is_drawn(graph, &from) || !is_drawn(graph, &to) {
        return None;
    }
    let name = graph.step_name(step);
    let label = match (comparison, is_between_things) {
        (Comparison::Equal, true) => format!("same {name}"),
        (Comparison::NotEqual, true) => format!("different {name}"),
        (_, true) => format!("{name} {comparison} {name} of"),
        (Comparison::Equal, false) => name,
        (_, false) => format!("{name} {comparison}"),
    };
    Some(([from, to], label))
}

fn connective(expr: &Expr) -> &'static str {
    match &expr.kind {
        ExprKind::If(..) => "if … then",
        ExprKind::Iff(..) => "both or neither",
        ExprKind::Xor(..) => "one or the other",
        ExprKind::Or(_) => "at least one",
        ExprKind::Not(inner) => match &inner.kind {
            ExprKind::And(parts) if parts.len() == 2 => "not both",
            ExprKind::And(_) => "not all",
            ExprKind::Or(_) => "none of these",
            _ => "not",
        },
        ExprKind::Quantified(Function::All, ..) => "for all",
        ExprKind::Quantified(Function::Some, ..) => "for some",
        ExprKind::Quantified(Function::None, ..) => "for none",
        ExprKind::Triple(_, _, object) if matches!(object.kind, ExprKind::Choice(..)) => "choice",
        _ => "rule",
    }
}

/// Adds the things that an expression names, or reaches by a path that is drawn.
fn find_mentions<'e>(graph: &Graph, expr: &'e Expr, variables: &mut Vec<&'e str>, found: &mut IndexSet<Referent>) {
    if let Some(referent) = referent(graph, expr, variables).filter(|referent| is_drawn(graph, referent)) {
        found.extend(referent.root.thing().map(|_| referent));
        return;
    }
    let outer = variables.len();
    let inside = match &expr.kind {
        ExprKind::Quantified(_, binders, body) => {
            variables.extend(binders.iter().map(|(variable, _)| variable.text.as_str()));
            vec![&**body]
        }
        // The values on offer would make a bundle of lines that says nothing.
        ExprKind::Choice(..) | ExprKind::Each(_) => Vec::new(),
        _ => expr.children(),
    };
    inside.into_iter().for_each(|child| find_mentions(graph, child, variables, found));
    variables.truncate(outer);
}

fn add_rule_node(sketch: &mut Sketch, text: String, caption: &str, origin: Origin) -> String {
    let id = format!("{}:{text}", if origin.supposed { "supposition" } else { "rule" });
    if let Some(node) = sketch.plain_node(&id, text, NodeKind::Rule, origin) {
        node.caption = Some(caption.to_owned());
        node.supposed = origin.supposed;
        node.conflict |= origin.clashes;
    }
    id
}

fn add_rule(sketch: &mut Sketch, piece: &Piece) {
    let rule = add_rule_node(sketch, piece.expr.to_string(), connective(piece.expr), piece.origin());
    let sides = match &piece.expr.kind {
        ExprKind::If(..) => ["if", "then", "else"].into_iter().zip(piece.expr.children()).collect(),
        _ => vec![("about", piece.expr)],
    };
    let origin = Origin::line(piece.line);
    for (role, side) in sides {
        let mut things = IndexSet::new();
        find_mentions(sketch.graph, side, &mut Vec::new(), &mut things);
        if things.len() > MOST_MENTIONS {
            continue;
        }
        for thing in &things {
            let thing = sketch.node(thing, origin);
            let (from, to) = if role == "if" { (&thing, &rule) } else { (&rule, &thing) };
            if let Some(edge) = sketch.edge(from, role, to, origin) {
                edge.mention = true;
            }
        }
    }
}

/// Adds the triples that the `ask` line asks about.
pub fn add_question(sketch: &mut Sketch) {
    let (graph, links) = (sketch.graph, &sketch.graph.written.links);
    let Some(question) = &graph.question else { return };
    let origin = Origin::line(question.line);
    for link in links.edge_references().filter(|link| link.weight().line == question.line) {
        let ends = [&links[link.source()], &links[link.target()]];
        if link.weight().usage != Usage::Step && ends.iter().all(|end| is_drawn(graph, end)) {
            add_edge(sketch, ends, &format!("{}?", graph.spec(link.weight().relation).name), origin);
        }
    }
    if let Query::Relation { subject, object, .. } = &question.query
        && let Some((from, to)) = Referent::of(subject).zip(Referent::of(object))
        && from != to
    {
        add_edge(sketch, [&from, &to], "?", origin);
    }
}

/// Writes types in the boxes. A thing that is only a value on offer gets no box for that.
pub fn add_types(sketch: &mut Sketch) {
    let graph = sketch.graph;
    let is_obvious = |of_type: RelationId| graph.schema.units.as_ref().is_some_and(|units| units.members == of_type);
    let declared = graph.facts.iter().filter(|fact| !is_obvious(fact.edge.relation));
    let declared = declared.map(|fact| (Referent::named(fact.edge.subject), fact.edge.relation, fact.line));
    let parts =
        graph.claims.iter().flat_map(|claim| claim.formula.conjuncts().into_iter().map(|part| (claim.line, part)));
    let claimed = parts.filter_map(|(line, part)| match part {
        Formula::Edge(member, of_type, _) => Some((Referent::of(member)?, *of_type, line)),
        _ => None,
    });
    let is_on_offer = |value: Value| {
        let mut rows = graph.relations.iter().flat_map(|relation| relation.rows.values().next());
        rows.any(|row| row.domain.contains(value))
    };
    let memberships = declared.chain(claimed).filter(|(_, of_type, _)| graph.spec(*of_type).is_type());
    for (member, of_type, line) in memberships.take(8 * MOST_NODES) {
        if !is_drawn(graph, &member) || (is_on_offer(member.root) && !sketch.nodes.contains_key(&sketch.id_of(&member)))
        {
            continue;
        }
        let (id, name) = (sketch.node(&member, Origin::line(line)), &graph.spec(of_type).name);
        if let Some(node) = sketch.nodes.get_mut(&id).filter(|node| !node.types.contains(name)) {
            node.types.push(name.clone());
        }
    }
}

/// Gives a rule node to each line of the conflict that nothing marked stands for yet.
pub fn add_unmarked(sketch: &mut Sketch, conflict: &[usize]) {
    let nodes = sketch.nodes.values().filter(|node| node.conflict).flat_map(|node| &node.lines);
    let edges = sketch.edges.values().filter(|edge| edge.conflict).flat_map(|edge| &edge.lines);
    let marked: FxHashSet<usize> = nodes.chain(edges).copied().collect();
    for &line in conflict.iter().filter(|line| !marked.contains(line)) {
        let statements: Vec<String> =
            sketch.graph.statements_on(line).iter().map(|said| said.kind.to_string()).collect();
        add_rule_node(sketch, statements.join("; "), "rule", Origin { clashes: true, ..Origin::line(line) });
    }
}
