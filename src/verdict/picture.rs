//! A graph as nodes and edges, ready to lay out.

use serde::{Deserialize, Serialize};

/// Rises when pictures change so much that a stored one should be drawn again.
const EDITION: u32 = 1;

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
    #[serde(default)]
    edition: u32,
}

impl Picture {
    pub(crate) fn new(nodes: Vec<PictureNode>, edges: Vec<PictureEdge>) -> Self {
        Self { nodes, edges, partial: false, edition: EDITION }
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.edition < EDITION
    }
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
    /// A number or a date.
    Value,
    /// A statement that is no edge; the label quotes it.
    Rule,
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
    /// For a rule, its form, such as "not both". For a group, those of it who have nodes of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// Whether it is a rule that the question supposes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supposed: bool,
    /// Whether it is a rule that the conflict needs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
}

impl PictureNode {
    pub(crate) fn new(id: String, label: String, kind: NodeKind) -> Self {
        let (types, lines) = (Vec::new(), Vec::new());
        Self { id, label, kind, types, row: None, lines, caption: None, supposed: false, conflict: false }
    }

    /// What a drawing writes beside its label.
    pub(crate) fn detail(&self) -> String {
        marked(self.caption.as_deref().unwrap_or(&self.types.join(", ")), self.supposed, self.conflict)
    }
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
    /// Whether it states nothing, and only joins a rule to a thing that the rule names.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mention: bool,
    /// Whether the question supposes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub supposed: bool,
    /// Whether the conflict needs it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
}

impl PictureEdge {
    pub(crate) fn new(from: String, relation: String, to: String) -> Self {
        Self { from, relation, to, derived: false, lines: Vec::new(), mention: false, supposed: false, conflict: false }
    }

    pub(crate) fn marked_relation(&self) -> String {
        marked(&self.relation, self.supposed, self.conflict)
    }
}

/// The marks are in the text, so that they last without colour.
fn marked(text: &str, supposed: bool, conflict: bool) -> String {
    format!("{}{}{text}", if conflict { "✕ " } else { "" }, if supposed { "suppose: " } else { "" })
}
