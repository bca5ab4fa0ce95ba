//! A graph as nodes and edges, ready to lay out.

use serde::{Deserialize, Serialize};

/// The things that a graph mentions and the edges between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    /// The nodes.
    pub nodes: Vec<PictureNode>,
    /// The edges.
    pub edges: Vec<PictureEdge>,
    /// Whether it reached its limit of 400 nodes or 1,600 edges, so that the graph may have more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
}

/// What a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NodeKind {
    /// A thing with a name.
    Named,
    /// One individual known only by a path, such as `Ann.mother`.
    Unnamed,
    /// Several unnamed individuals; the label gives their number.
    Group,
    /// A number, a date or a set of possible values.
    Value,
}

/// A node of a [`Picture`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PictureNode {
    /// The same for the same thing in every revision of a graph.
    pub id: String,
    /// The text to show.
    pub label: String,
    /// What it stands for.
    pub kind: NodeKind,
    /// Its types.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
    /// Its row from the top, where a pack's relations give levels such as generations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<i64>,
    /// The lines that mention it.
    pub lines: Vec<usize>,
}

/// An edge of a [`Picture`]: "`from`'s `relation` is `to`".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PictureEdge {
    /// The subject's id.
    pub from: String,
    /// The text on the edge.
    pub relation: String,
    /// The object's id.
    pub to: String,
    /// Whether rules derived it, or else a line states it.
    pub derived: bool,
    /// The lines that state it or that it is derived from.
    pub lines: Vec<usize>,
}
