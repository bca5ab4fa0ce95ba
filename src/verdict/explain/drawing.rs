//! Makes the picture of a graph: what its lines say, and the derived edges that its answer rests on.

use indexmap::IndexMap;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::wording::Wording;
use crate::closure::Closure;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query, Term};
use crate::graph::written::{Referent, Usage};
use crate::limits::Halt;
use crate::syntax::ast::{Expr, ExprKind, Statement};
use crate::values::names::fold;
use crate::values::{RelationId, Step, Value};
use crate::verdict::decide::answer::Decision;
use crate::verdict::encoded::EncodedGraph;
use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode, Verdict};

const MOST_NODES: usize = 400;
const MOST_EDGES: usize = 4 * MOST_NODES;
const MOST_DERIVED: usize = 24;

/// A picture under way.
struct Sketch<'a> {
    graph: &'a Graph,
    /// Gives the name or the shorter path that a path certainly stands for.
    resolve: &'a dyn Fn(&Referent) -> Option<Referent>,
    nodes: IndexMap<String, PictureNode>,
    edges: IndexMap<(String, String, String), PictureEdge>,
    /// Pairs of nodes, with how many rows the second lies below the first.
    drops: Vec<(String, String, i64)>,
}

/// The picture of a graph that the solver has not seen.
pub fn of_lines(graph: &Graph) -> Picture {
    Sketch::of_lines(graph, &|_| None).finish()
}

/// Gives the verdict its picture.
pub(super) fn draw(
    encoded: &EncodedGraph,
    wording: &Wording,
    decision: Option<&Decision>,
    verdict: &mut Verdict,
) -> Result<(), Halt> {
    let graph = encoded.graph;
    let resolve = |path: &Referent| wording.referent(encoded.session.identify(path)?);
    let mut sketch = Sketch::of_lines(graph, &resolve);
    let closure = if graph.schema.rules.is_empty() || graph.things.len() > MOST_NODES {
        Closure::default()
    } else {
        encoded.session.closure()?
    };
    let answer =
        decision.and_then(|decision| encoded.edge_of(&decision.settled.as_ref()?.claim(&decision.question.query)));
    let is_by_a_rule = |id: &usize| {
        closure.derivation(*id).is_some()
            && !graph.spec(closure.edge(*id).relation).counts_unnamed()
            && !graph.reads_documents()
    };
    let premises =
        answer.and_then(|edge| closure.derivation(closure.find(edge)?)).into_iter().flat_map(|(_, premises)| premises);
    let by_rules = (0..closure.len()).filter(is_by_a_rule).map(|id| closure.edge(id));
    let derived = answer
        .into_iter()
        .chain(premises.map(|&id| closure.edge(id)))
        .chain(by_rules.filter(|edge| !graph.spec(edge.relation).hidden));
    let lines: Vec<usize> = verdict.reasons.iter().flat_map(|reason| reason.lines.clone()).collect();
    for edge in derived.filter(|edge| !graph.spec(edge.relation).is_type()).take(MOST_DERIVED) {
        let Some((from, to)) = wording.referent(edge.subject).zip(wording.referent(edge.object)) else { continue };
        let (from, to) = (sketch.node(&from, &[]), sketch.node(&to, &[]));
        let is_answer = Some(edge) == answer;
        if is_answer {
            sketch.edges.shift_remove(&(from.clone(), "?".to_owned(), to.clone()));
        }
        if is_answer || !sketch.edges.keys().any(|(a, _, b)| (a, b) == (&from, &to) || (a, b) == (&to, &from)) {
            sketch.edge(&from, &graph.spec(edge.relation).name, &to, if is_answer { &lines } else { &[] }, true);
        }
    }
    if let Some(answer) = verdict.answer.as_deref().filter(|_| verdict.options.is_empty()) {
        sketch.fill_count(answer);
    }
    verdict.picture = Some(sketch.finish());
    Ok(())
}

impl<'a> Sketch<'a> {
    fn of_lines(graph: &'a Graph, resolve: &'a dyn Fn(&Referent) -> Option<Referent>) -> Self {
        let mut sketch = Self { graph, resolve, nodes: IndexMap::new(), edges: IndexMap::new(), drops: Vec::new() };
        sketch.add_links();
        sketch.add_counts();
        sketch.add_choices();
        sketch.add_rules();
        sketch.add_types();
        sketch
    }

    fn plain_node(&mut self, id: String, label: String, kind: NodeKind, lines: &[usize]) -> String {
        if self.nodes.len() < MOST_NODES || self.nodes.contains_key(&id) {
            let node = self.nodes.entry(id.clone()).or_insert(PictureNode {
                id: id.clone(),
                label,
                kind,
                types: Vec::new(),
                row: None,
                lines: Vec::new(),
            });
            node.lines.extend(lines);
        }
        id
    }

    fn node(&mut self, referent: &Referent, lines: &[usize]) -> String {
        let resolved = (self.resolve)(referent).or_else(|| self.stated_end(referent));
        let referent = resolved.as_ref().unwrap_or(referent);
        let label = self.graph.referent_name(referent);
        let kind = match (referent.steps.is_empty(), referent.root) {
            (false, _) => NodeKind::Unnamed,
            (true, value) if self.graph.year(value).is_some() => NodeKind::Value,
            (true, Value::Thing(_)) => NodeKind::Named,
            (true, _) => NodeKind::Value,
        };
        let id = format!("thing:{}", fold(&label));
        // A hop that no document gives is a gap, and the edge to it already says which.
        let is_gap = kind == NodeKind::Unnamed && self.graph.reads_documents();
        self.plain_node(id, if is_gap { "?".to_owned() } else { label }, kind, lines)
    }

    /// Follows a path as far as stated facts lead it to one value.
    fn stated_end(&self, referent: &Referent) -> Option<Referent> {
        let (&step, rest) = referent.steps.split_first()?;
        let facts = self.graph.facts.iter().filter(|fact| fact.edge.relation == step.relation);
        let ends = facts.map(|fact| step.orient(fact.edge.subject, fact.edge.object));
        let ends: Vec<Value> = ends.filter(|&(from, _)| from == referent.root).map(|(_, to)| to).collect();
        let shorter = Referent { root: self.graph.agreed_value(&ends)?, steps: rest.to_vec() };
        self.stated_end(&shorter).or(Some(shorter))
    }

    fn edge(&mut self, from: &str, relation: &str, to: &str, lines: &[usize], derived: bool) {
        if self.nodes.contains_key(from) && self.nodes.contains_key(to) && self.edges.len() < MOST_EDGES {
            let (from, relation, to) = (from.to_owned(), relation.replace('_', " "), to.to_owned());
            let key = (from.clone(), relation.clone(), to.clone());
            let edge = PictureEdge { from, relation, to, derived, lines: Vec::new() };
            self.edges.entry(key).or_insert(edge).lines.extend(lines);
        }
    }

    /// How many rows a step goes down, if all its walks agree.
    fn drop_of(&self, step: Step) -> Option<i64> {
        let roles =
            &self.graph.schema.units.as_ref().filter(|units| units.roles.iter().any(|role| role.row != 0))?.roles;
        let chains = self.graph.spec(step.relation).chains().iter();
        let mut drops =
            chains.map(|chain| chain.iter().map(|hop| roles[hop.to].row - roles[hop.from].row).sum::<i64>());
        drops
            .next()
            .filter(|first| drops.all(|other| other == *first))
            .map(|drop| if step.backwards { -drop } else { drop })
    }

    /// A value that is to be chosen, such as `Ada.position`, is no node of its own.
    fn is_drawn(&self, referent: &Referent) -> bool {
        self.graph.reads_documents()
            || referent.steps.iter().all(|step| self.graph.spec(step.relation).counts_unnamed())
    }

    fn is_option(&self, line: usize) -> bool {
        self.graph.question.iter().flat_map(|question| &question.options).any(|option| option.line == line)
    }

    /// Whether a line is nothing but triples under `not`, each with one subject and one object.
    fn only_denies(&self, line: usize) -> bool {
        let is_plain = |part: &Expr| {
            let ExprKind::Not(inner) = &part.kind else { return false };
            let is_single = |end: &&Expr| {
                matches!(end.kind, ExprKind::Name(_) | ExprKind::Number(_) | ExprKind::Literal(_) | ExprKind::Path(..))
            };
            matches!(inner.kind, ExprKind::Triple(..)) && inner.children().iter().all(is_single)
        };
        self.graph.statements_on(line).iter().filter_map(Statement::expr).flat_map(Expr::conjuncts).all(is_plain)
    }

    /// Puts the answer in place of the `?` of the count that was asked for.
    fn fill_count(&mut self, answer: &str) {
        let is_asked = |node: &&mut PictureNode| node.kind == NodeKind::Group && node.label.starts_with('?');
        let Some(group) = self.nodes.values_mut().find(is_asked) else { return };
        group.label = group.label.replacen('?', answer, 1);
        self.edges.values_mut().filter(|edge| edge.to == group.id).for_each(|edge| edge.derived = true);
    }

    fn add_links(&mut self) {
        let (graph, links) = (self.graph, &self.graph.written.links);
        for edge in links.edge_references().take(8 * MOST_NODES) {
            let (link, from, to) = (edge.weight(), &links[edge.source()], &links[edge.target()]);
            if !self.is_drawn(from) || !self.is_drawn(to) || self.is_option(link.line) {
                continue;
            }
            let (from, to, name) =
                (self.node(from, &[link.line]), self.node(to, &[link.line]), &graph.spec(link.relation).name);
            let is_firm = matches!(link.usage, Usage::Stated | Usage::Step);
            let label = match link.usage {
                _ if is_firm => name.clone(),
                Usage::Condition if self.only_denies(link.line) => format!("not {name}"),
                _ => format!("{name}?"),
            };
            self.edge(&from, &label, &to, &[link.line], false);
            self.drops
                .extend(self.drop_of(Step::forwards(link.relation)).filter(|_| is_firm).map(|drop| (from, to, drop)));
        }
        if let Some(question) = &graph.question
            && let Query::Relation { subject, object, .. } = &question.query
            && let Some((from, to)) = Referent::of(subject).zip(Referent::of(object)).filter(|(from, to)| from != to)
        {
            let (from, to) = (self.node(&from, &[question.line]), self.node(&to, &[question.line]));
            self.edge(&from, "?", &to, &[question.line], false);
        }
    }

    fn add_counts(&mut self) {
        let graph = self.graph;
        for count in graph.written.counts.iter().filter(|count| count.usage != Usage::Condition).take(MOST_NODES) {
            if !count.nouns.iter().all(|noun| graph.spec(noun.step.relation).counts_unnamed())
                || self.is_option(count.line)
            {
                continue;
            }
            let owner = self.node(&graph.written.links[count.subject], &[count.line]);
            let amount = count.amount.map_or("?".to_owned(), |amount| format!("{}{amount}", count.bound.as_bound()));
            let label = format!("{amount} {}", graph.noun_phrase(&count.nouns, count.amount == Some(1)));
            let mut id = format!(
                "group:{owner}:{}{}",
                graph.noun_phrase(&count.nouns, false),
                if count.amount.is_none() { "?" } else { "" }
            );
            while self.nodes.get(&id).is_some_and(|other| other.label != label) {
                id.push('+');
            }
            let group = self.plain_node(id, label, NodeKind::Group, &[count.line]);
            self.edge(&owner, "has", &group, &[count.line], false);
            self.drops.extend(self.drop_of(count.nouns[0].step).map(|drop| (owner, group, drop)));
        }
    }

    fn add_choices(&mut self) {
        let graph = self.graph;
        for relation in &graph.relations {
            for (&subject, row) in relation.rows.iter().take(MOST_NODES) {
                let (name, values) =
                    (&relation.spec.name, crate::text::shortened(&graph.describe_domain(&row.domain), 48));
                let from = self.node(&Referent::named(subject), &[row.line]);
                let to = self.plain_node(format!("values:{name}:{values}"), values, NodeKind::Value, &[row.line]);
                self.edge(&from, name, &to, &[row.line], false);
            }
        }
    }

    /// Joins the things that a rule mentions, where its triples have not drawn an edge.
    fn add_rules(&mut self) {
        let graph = self.graph;
        for claim in graph.claims.iter().filter(|claim| !claim.declares).take(MOST_NODES) {
            let mut things = indexmap::IndexSet::new();
            Part::Formula(&claim.formula).walk(&mut |part| {
                if let Part::Term(Term::Constant(thing @ Value::Thing(_))) = part {
                    things.insert(*thing);
                }
            });
            let nodes: Vec<String> =
                things.into_iter().take(6).map(|thing| self.node(&Referent::named(thing), &[claim.line])).collect();
            if graph.schema.units.is_some() || self.edges.values().any(|edge| edge.lines.contains(&claim.line)) {
                continue;
            }
            let text = match &claim.formula {
                Formula::Compare(comparison, Term::Path(_, left), Term::Path(_, right)) if left == right => {
                    format!("{} {comparison}", graph.step_name(*left))
                }
                _ => graph
                    .statements_on(claim.line)
                    .first()
                    .and_then(|statement| statement.labels.first())
                    .map_or("rule".to_owned(), |label| format!("rule {label}")),
            };
            nodes.iter().skip(1).for_each(|other| self.edge(&nodes[0], &text, other, &[claim.line], false));
        }
    }

    fn add_types(&mut self) {
        let graph = self.graph;
        let is_obvious =
            |of_type: RelationId| graph.schema.units.as_ref().is_some_and(|units| units.members == of_type);
        let declared = graph
            .facts
            .iter()
            .filter(|fact| graph.spec(fact.edge.relation).is_type() && !is_obvious(fact.edge.relation));
        let mut memberships: Vec<(Referent, RelationId, usize)> =
            declared.map(|fact| (Referent::named(fact.edge.subject), fact.edge.relation, fact.line)).collect();
        for claim in &graph.claims {
            for part in claim.formula.conjuncts() {
                if let Formula::Edge(member, of_type, _) = part {
                    memberships.extend(
                        Referent::of(member)
                            .filter(|_| graph.spec(*of_type).is_type())
                            .map(|member| (member, *of_type, claim.line)),
                    );
                }
            }
        }
        let is_a_value = |value: Value| {
            let mut rows = graph.relations.iter().flat_map(|relation| relation.rows.values().next());
            rows.any(|row| row.domain.contains(value))
        };
        for (member, of_type, line) in memberships.into_iter().take(8 * MOST_NODES) {
            if is_a_value(member.root)
                && !self.nodes.contains_key(&format!("thing:{}", fold(&graph.referent_name(&member))))
            {
                continue;
            }
            let (id, name) = (self.node(&member, &[line]), &graph.spec(of_type).name);
            if let Some(node) = self.nodes.get_mut(&id).filter(|node| !node.types.contains(name)) {
                node.types.push(name.clone());
            }
        }
    }

    /// Spreads rows along the edges that fix them, one connected part at a time.
    fn rows(&self) -> FxHashMap<&str, i64> {
        let mut rows = FxHashMap::default();
        let has_rows = self.graph.schema.units.iter().flat_map(|units| &units.roles).any(|role| role.row != 0);
        for start in self.nodes.keys().filter(|_| has_rows) {
            let mut pending = vec![(start.as_str(), 0)];
            while let Some((id, row)) = pending.pop() {
                if rows.contains_key(id) {
                    continue;
                }
                rows.insert(id, row);
                for (from, to, drop) in &self.drops {
                    pending.extend((from == id).then(|| (to.as_str(), row + drop)));
                    pending.extend((to == id).then(|| (from.as_str(), row - drop)));
                }
            }
        }
        let top = rows.values().copied().min().unwrap_or(0);
        rows.into_iter().map(|(id, row)| (id, row - top)).collect()
    }

    fn finish(self) -> Picture {
        let tidy =
            |lines: &[usize]| lines.iter().copied().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        let rows = self.rows();
        let node = |node: &PictureNode| PictureNode {
            row: rows.get(node.id.as_str()).copied(),
            lines: tidy(&node.lines),
            ..node.clone()
        };
        Picture {
            nodes: self.nodes.values().map(node).collect(),
            edges: self.edges.values().map(|edge| PictureEdge { lines: tidy(&edge.lines), ..edge.clone() }).collect(),
            partial: self.nodes.len() >= MOST_NODES || self.edges.len() >= MOST_EDGES,
        }
    }
}
