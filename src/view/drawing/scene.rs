//! Merges the rounds' pictures into one set of slots, and records which round fills which.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::label::{Label, Size};
use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode};

/// Past these a drawing cannot be read, and the layout is slow.
const MOST_NODES: usize = 60;
const MOST_EDGES: usize = 120;

/// Every node and edge that some round shows.
#[derive(Default)]
pub(super) struct Scene<'a> {
    pub nodes: IndexMap<&'a str, NodeSlot>,
    /// Keyed by the slots of both ends, and a count that tells parallel edges apart. The value is the label's room.
    pub edges: IndexMap<(usize, usize, usize), Size>,
    pub views: Vec<View<'a>>,
}

#[derive(Default)]
pub(super) struct NodeSlot {
    pub size: Size,
    pub row: Option<i64>,
}

/// What one round shows.
#[derive(Default)]
pub(super) struct View<'a> {
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    hidden_nodes: usize,
    hidden_edges: usize,
    partial: bool,
}

pub(super) struct Node<'a> {
    pub slot: usize,
    pub source: &'a PictureNode,
    pub name: Label,
    /// Its types or its caption, in small type.
    pub detail: Label,
}

pub(super) struct Edge<'a> {
    pub slot: usize,
    pub source: &'a PictureEdge,
    pub label: Label,
}

impl View<'_> {
    pub fn note(&self) -> Option<String> {
        let Self { hidden_nodes, hidden_edges, partial, .. } = self;
        let more = if *partial { "more than " } else { "" };
        (hidden_nodes + hidden_edges > 0).then(|| {
            format!("Too large to draw in full. Nodes left out: {more}{hidden_nodes}. Edges: {more}{hidden_edges}.")
        })
    }
}

impl<'a> Scene<'a> {
    pub fn new(pictures: &'a [Picture]) -> Self {
        let mut scene = Self::default();
        scene.views = pictures.iter().map(|picture| scene.add(picture)).collect();
        scene
    }

    fn add(&mut self, picture: &'a Picture) -> View<'a> {
        let (nodes, edges) = select(picture);
        let mut view = View {
            hidden_nodes: picture.nodes.len() - nodes.len(),
            hidden_edges: picture.edges.len() - edges.len(),
            nodes: nodes.into_iter().map(|node| self.add_node(node)).collect(),
            edges: Vec::new(),
            partial: picture.partial,
        };
        let mut parallels: FxHashMap<(usize, usize), usize> = FxHashMap::default();
        for source in edges {
            let slot_of = |id: &str| self.nodes.get_index_of(id);
            let Some((from, to)) = slot_of(&source.from).zip(slot_of(&source.to)) else { continue };
            let parallel = *parallels.entry((from, to)).and_modify(|count| *count += 1).or_default();
            let is_bare = source.mention && source.relation == "about";
            let label = Label::new(&if is_bare { String::new() } else { source.marked_relation() }, 12.0);
            let entry = self.edges.entry((from, to, parallel));
            let slot = entry.index();
            let room = entry.or_default();
            *room =
                room.covering(if is_bare { Size::default().padded(1.0, 1.0) } else { label.size().padded(4.0, 2.0) });
            view.edges.push(Edge { slot, source, label });
        }
        view
    }

    fn add_node(&mut self, source: &'a PictureNode) -> Node<'a> {
        let name = Label::new(&source.label, if source.kind == NodeKind::Rule { 12.0 } else { 14.0 });
        let detail = Label::new(&source.detail(), 11.0);
        let text = Size {
            width: name.size().width.max(detail.size().width).max(20.0),
            height: name.size().height + detail.size().height,
        };
        let entry = self.nodes.entry(&source.id);
        let slot = entry.index();
        let room = entry.or_default();
        room.size = room.size.covering(text.padded(if source.kind == NodeKind::Value { 7.0 } else { 10.0 }, 6.0));
        // The latest round that gives a row is the likeliest to be right.
        room.row = source.row.or(room.row);
        Node { slot, source, name, detail }
    }
}

/// As much of a picture as fits the limits: first the conflict, then what is stated, then what is derived.
fn select(picture: &Picture) -> (Vec<&PictureNode>, Vec<&PictureEdge>) {
    let known: FxHashMap<&str, usize> =
        picture.nodes.iter().enumerate().map(|(index, node)| (node.id.as_str(), index)).collect();
    let mut ranked: Vec<_> = picture.edges.iter().enumerate().collect();
    ranked.sort_by_key(|(_, edge)| (!edge.conflict, edge.derived, edge.mention));

    let clashing = (0..picture.nodes.len()).filter(|&index| picture.nodes[index].conflict);
    let mut nodes: BTreeSet<usize> = clashing.take(MOST_NODES).collect();
    let mut edges = BTreeMap::new();
    for (index, edge) in ranked {
        let Some((&from, &to)) = known.get(edge.from.as_str()).zip(known.get(edge.to.as_str())) else { continue };
        let newcomers = [from, to].iter().filter(|end| !nodes.contains(*end)).count();
        if edges.len() < MOST_EDGES && nodes.len() + newcomers <= MOST_NODES {
            nodes.extend([from, to]);
            edges.insert(index, edge);
        }
    }
    for index in 0..picture.nodes.len() {
        if nodes.len() < MOST_NODES {
            nodes.insert(index);
        }
    }
    (nodes.into_iter().map(|index| &picture.nodes[index]).collect(), edges.into_values().collect())
}
