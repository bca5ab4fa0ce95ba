//! A verdict's picture in formats that other programs read.

use std::collections::BTreeMap;

use serde_json::json;

use super::drawing;
use super::escape::one_line;
use crate::verdict::board::Board;
use crate::verdict::{NodeKind, Verdict};

const JSON_VERSION: u32 = 1;

/// The nodes, the edges and the board as JSON. Every node and edge says whether it is part of the conflict.
pub(crate) fn json(verdict: &Verdict, board: Option<&Board>) -> String {
    let picture = verdict.picture.clone().unwrap_or_default();
    let with_conflict = |mut fields: serde_json::Value| {
        fields["conflict"] = (fields["conflict"] == true).into();
        fields
    };
    let nodes: Vec<_> = picture.nodes.iter().map(|node| with_conflict(json!(node))).collect();
    let edges: Vec<_> = picture.edges.iter().map(|edge| with_conflict(json!(edge))).collect();
    let fields = json!({
        "version": JSON_VERSION, "status": verdict.status, "nodes": nodes, "edges": edges, "partial": picture.partial,
        "board": board,
    });
    format!("{fields:#}\n")
}

/// A drawing that needs no other file.
pub(crate) fn svg(verdict: &Verdict) -> String {
    drawing::standalone(&verdict.picture.clone().unwrap_or_default())
}

/// Input for Graphviz.
pub(crate) fn dot(verdict: &Verdict) -> String {
    let picture = verdict.picture.clone().unwrap_or_default();
    let mut lines =
        vec![r#"node [fontname="Helvetica", shape=box]"#.to_owned(), r#"edge [fontname="Helvetica"]"#.into()];
    lines.extend(picture.partial.then(|| r#"label="The graph is too large to draw whole.""#.to_owned()));
    // Nodes go by number, so that no name can be read as syntax.
    let mut numbers = BTreeMap::new();
    let mut rows: BTreeMap<i64, Vec<String>> = BTreeMap::new();
    for (number, node) in picture.nodes.iter().enumerate() {
        let look = match node.kind {
            NodeKind::Named => "style=rounded",
            NodeKind::Unnamed => r#"style="rounded,dotted""#,
            NodeKind::Group => "style=rounded, peripheries=2",
            NodeKind::Value => "shape=box",
            NodeKind::Rule => "shape=note",
        };
        let detail = node.detail();
        let detail = if detail.is_empty() { detail } else { format!("\\n{}", label(&detail)) };
        lines.push(format!(r#"n{number} [label="{}{detail}", {look}{}]"#, label(&node.label), alarm(node.conflict)));
        numbers.insert(&node.id, number);
        if let Some(row) = node.row {
            rows.entry(row).or_default().push(format!("n{number}"));
        }
    }
    lines.extend(rows.values().map(|row| format!("{{ rank=same; {} }}", row.join("; "))));
    for edge in &picture.edges {
        let (Some(&from), Some(&to)) = (numbers.get(&edge.from), numbers.get(&edge.to)) else { continue };
        let style = match (edge.derived, edge.mention) {
            (true, _) => ", style=dashed",
            (_, true) => ", style=dotted",
            _ => "",
        };
        // Graphviz puts an edge's tail above its head, so an edge that points up is written backwards.
        let points_up = picture.nodes[from].row.zip(picture.nodes[to].row).is_some_and(|(from, to)| from > to);
        let (tail, head, back) = if points_up { (to, from, ", dir=back") } else { (from, to, "") };
        let (text, alarm) = (label(&edge.marked_relation()), alarm(edge.conflict));
        lines.push(format!(r#"n{tail} -> n{head} [label="{text}"{style}{alarm}{back}]"#));
    }
    format!("digraph {{\n{}}}\n", lines.iter().map(|line| format!("  {line};\n")).collect::<String>())
}

fn alarm(conflict: bool) -> &'static str {
    if conflict { ", color=red, penwidth=3" } else { "" }
}

/// Graphviz expands backslash escapes and HTML entities in a quoted label.
fn label(text: &str) -> String {
    one_line(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_cannot_end_its_quotes() {
        assert_eq!(super::label("a\\\"];\n\\N&lt;"), r#"a\\\"];␊\\N&amp;lt;"#);
    }
}
