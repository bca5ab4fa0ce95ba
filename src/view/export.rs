//! A verdict's picture in formats that other programs read.

use std::collections::BTreeMap;

use serde_json::json;

use super::drawing::{self, Figure};
use super::escape::one_line;
use crate::verdict::{NodeKind, Verdict};

const JSON_VERSION: u32 = 1;

/// The nodes and edges as JSON. Each edge also says whether it is part of the conflict.
pub(crate) fn json(verdict: &Verdict) -> String {
    let figure = Figure::of(verdict);
    let picture = &figure.picture;
    let edges: Vec<_> = picture
        .edges
        .iter()
        .map(|edge| {
            let mut fields = json!(edge);
            fields["conflict"] = figure.in_conflict(edge).into();
            fields
        })
        .collect();
    let (status, nodes, partial) = (verdict.status, &picture.nodes, picture.partial);
    format!(
        "{:#}\n",
        json!({"version": JSON_VERSION, "status": status, "nodes": nodes, "edges": edges, "partial": partial})
    )
}

/// A drawing that needs no other file.
pub(crate) fn svg(verdict: &Verdict) -> String {
    drawing::standalone(&Figure::of(verdict))
}

/// Input for Graphviz.
pub(crate) fn dot(verdict: &Verdict) -> String {
    let figure = Figure::of(verdict);
    let picture = &figure.picture;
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
            NodeKind::Value => "shape=note",
        };
        let types = if node.types.is_empty() { String::new() } else { format!("\\n{}", label(&node.types.join(", "))) };
        lines.push(format!(r#"n{number} [label="{}{types}", {look}]"#, label(&node.label)));
        numbers.insert(&node.id, number);
        if let Some(row) = node.row {
            rows.entry(row).or_default().push(format!("n{number}"));
        }
    }
    lines.extend(rows.values().map(|row| format!("{{ rank=same; {} }}", row.join("; "))));
    for edge in &picture.edges {
        let (Some(&from), Some(&to)) = (numbers.get(&edge.from), numbers.get(&edge.to)) else { continue };
        let (mark, alarm) = if figure.in_conflict(edge) { ("✕ ", ", color=red, penwidth=3") } else { ("", "") };
        let dashes = if edge.derived { ", style=dashed" } else { "" };
        // Graphviz puts an edge's tail above its head, so an edge that points up is written backwards.
        let points_up = picture.nodes[from].row.zip(picture.nodes[to].row).is_some_and(|(from, to)| from > to);
        let (tail, head, back) = if points_up { (to, from, ", dir=back") } else { (from, to, "") };
        lines.push(format!(r#"n{tail} -> n{head} [label="{mark}{}"{dashes}{alarm}{back}]"#, label(&edge.relation)));
    }
    format!("digraph {{\n{}}}\n", lines.iter().map(|line| format!("  {line};\n")).collect::<String>())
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
