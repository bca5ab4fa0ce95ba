//! A picture under way: its nodes and edges, kept within the limits, and the rows that they stand in.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::graph::written::Referent;
use crate::values::names::fold;
use crate::values::{Step, Value};
use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode};

pub const MOST_NODES: usize = 400;
const MOST_EDGES: usize = 4 * MOST_NODES;

/// Where a node or an edge comes from. What clashes is drawn even past the limits.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub line: Option<usize>,
    pub supposed: bool,
    pub clashes: bool,
}

impl Origin {
    pub fn line(line: usize) -> Self {
        Self { line: Some(line), ..Self::default() }
    }
}

pub struct Sketch<'a> {
    pub graph: &'a Graph,
    /// Gives the name or the shorter path that a path certainly stands for.
    resolve: &'a dyn Fn(&Referent) -> Option<Referent>,
    pub nodes: IndexMap<String, PictureNode>,
    /// Keyed by both ends, the label, and whether it is supposed.
    pub edges: IndexMap<(String, String, String, bool), PictureEdge>,
    /// The steps from node to node that hold in every world.
    pub firm: Vec<(String, Step, String)>,
    partial: bool,
}

impl<'a> Sketch<'a> {
    pub fn new(graph: &'a Graph, resolve: &'a dyn Fn(&Referent) -> Option<Referent>) -> Self {
        Self { graph, resolve, nodes: IndexMap::new(), edges: IndexMap::new(), firm: Vec::new(), partial: false }
    }

    /// Whether the work of drawing something can be saved, since it would be left out.
    pub fn leaves_out(&self, origin: Origin) -> bool {
        self.partial && !origin.clashes
    }

    /// The node with this id, unless there is no room for it.
    pub fn plain_node(&mut self, id: &str, label: String, kind: NodeKind, origin: Origin) -> Option<&mut PictureNode> {
        if self.nodes.len() >= MOST_NODES && !origin.clashes && !self.nodes.contains_key(id) {
            self.partial = true;
            return None;
        }
        let node = self.nodes.entry(id.to_owned()).or_insert_with(|| PictureNode::new(id.to_owned(), label, kind));
        node.lines.extend(origin.line);
        Some(node)
    }

    pub fn id_of(&self, referent: &Referent) -> String {
        format!("thing:{}", fold(&self.graph.referent_name(referent)))
    }

    /// Adds the node of a name or a path, and returns its id.
    pub fn node(&mut self, referent: &Referent, origin: Origin) -> String {
        let resolved = (self.resolve)(referent).or_else(|| self.stated_end(referent));
        let referent = resolved.as_ref().unwrap_or(referent);
        let kind = match referent.root {
            _ if !referent.steps.is_empty() => NodeKind::Unnamed,
            Value::Thing(_) if self.graph.year(referent.root).is_none() => NodeKind::Named,
            _ => NodeKind::Value,
        };
        // A hop that no document gives is a gap, and the edge to it already says which.
        let is_gap = kind == NodeKind::Unnamed && self.graph.reads_documents();
        let label = if is_gap { "?".to_owned() } else { self.graph.referent_name(referent) };
        let id = self.id_of(referent);
        self.plain_node(&id, label, kind, origin);
        id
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

    /// The edge with this label, unless there is no room for it or its ends.
    pub fn edge(&mut self, from: &str, relation: &str, to: &str, origin: Origin) -> Option<&mut PictureEdge> {
        let key = (from.to_owned(), relation.replace('_', " "), to.to_owned(), origin.supposed);
        let has_room = self.edges.len() < MOST_EDGES || origin.clashes || self.edges.contains_key(&key);
        if !(has_room && self.nodes.contains_key(from) && self.nodes.contains_key(to)) {
            self.partial = true;
            return None;
        }
        let new = PictureEdge::new(key.0.clone(), key.1.clone(), key.2.clone());
        let edge = self.edges.entry(key).or_insert(PictureEdge { supposed: origin.supposed, ..new });
        edge.lines.extend(origin.line);
        edge.conflict |= origin.clashes;
        Some(edge)
    }

    /// An edge that is stated already stays as it is.
    pub fn derived_edge(&mut self, from: &str, relation: &str, to: &str, lines: &[usize]) {
        if let Some(edge) = self.edge(from, relation, to, Origin::default())
            && edge.lines.is_empty()
        {
            edge.derived = true;
            edge.lines.extend(lines);
        }
    }

    pub fn take_edge(&mut self, from: &str, relation: &str, to: &str) -> Option<PictureEdge> {
        self.edges.shift_remove(&(from.to_owned(), relation.replace('_', " "), to.to_owned(), false))
    }

    pub fn are_joined(&self, one: &str, other: &str) -> bool {
        self.edges.keys().any(|(from, _, to, _)| (from == one && to == other) || (from == other && to == one))
    }

    /// Puts the answer in place of the `?` of the count that was asked for.
    pub fn fill_count(&mut self, answer: &str) {
        let is_asked = |node: &&mut PictureNode| node.kind == NodeKind::Group && node.label.starts_with('?');
        let Some(group) = self.nodes.values_mut().find(is_asked) else { return };
        group.label = group.label.replacen('?', answer, 1);
        self.edges.values_mut().filter(|edge| edge.to == group.id).for_each(|edge| edge.derived = true);
    }

    /// How many rows a step goes down, if all its walks agree.
    fn drop_of(&self, step: Step) -> Option<i64> {
        let roles = &self.graph.schema.units.as_ref()?.roles;
        let chains = self.graph.spec(step.relation).chains().iter();
        let mut drops =
            chains.map(|chain| chain.iter().map(|hop| roles[hop.to].row - roles[hop.from].row).sum::<i64>());
        let drop = drops.next()?;
        drops.all(|other| other == drop).then_some(if step.backwards { -drop } else { drop })
    }

    /// Spreads rows along the edges that fix them, one connected part at a time.
    fn rows(&self) -> FxHashMap<String, i64> {
        if self.graph.schema.units.iter().flat_map(|units| &units.roles).all(|role| role.row == 0) {
            return FxHashMap::default();
        }
        let drops: Vec<_> =
            self.firm.iter().filter_map(|(from, step, to)| Some((from, to, self.drop_of(*step)?))).collect();
        let mut rows = FxHashMap::default();
        for start in self.nodes.values().filter(|node| node.kind != NodeKind::Rule) {
            let mut pending = vec![(&start.id, 0)];
            while let Some((id, row)) = pending.pop() {
                if rows.contains_key(id) {
                    continue;
                }
                rows.insert(id, row);
                for &(from, to, drop) in &drops {
                    pending.extend((from == id).then_some((to, row + drop)));
                    pending.extend((to == id).then_some((from, row - drop)));
                }
            }
        }
        let top = rows.values().copied().min().unwrap_or(0);
        rows.into_iter().map(|(id, row)| (id.clone(), row - top)).collect()
    }

    pub fn finish(self) -> Picture {
        let tidy = |lines: &mut Vec<usize>| {
            lines.sort_unstable();
            lines.dedup();
        };
        let rows = self.rows();
        let mut picture = Picture::new(self.nodes.into_values().collect(), self.edges.into_values().collect());
        picture.partial = self.partial;
        for node in &mut picture.nodes {
            node.row = rows.get(&node.id).copied();
            tidy(&mut node.lines);
        }
        picture.edges.iter_mut().for_each(|edge| tidy(&mut edge.lines));
        picture
    }
}
