//! The picture of triples that a method wrote in its own way, and that no checker read.

use indexmap::IndexMap;

use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode};

/// Commas after the second belong to the object.
pub(in crate::view) fn free_form_picture(graph: &str) -> Picture {
    let mut nodes: IndexMap<&str, Vec<usize>> = IndexMap::new();
    let mut edges = Vec::new();
    for (number, line) in (1..).zip(graph.lines()) {
        let inside = line.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(inside, _)| inside);
        let parts: Vec<&str> = inside.splitn(3, ',').map(|part| part.trim().trim_matches('"')).collect();
        if let [from, relation, to] = parts[..] {
            for name in [from, to] {
                nodes.entry(name).or_default().push(number);
            }
            edges
                .push(PictureEdge { lines: vec![number], ..PictureEdge::new(from.into(), relation.into(), to.into()) });
        }
    }
    let node =
        |(name, lines): (&str, _)| PictureNode { lines, ..PictureNode::new(name.into(), name.into(), NodeKind::Named) };
    Picture::new(nodes.into_iter().map(node).collect(), edges)
}

#[cfg(test)]
mod tests {
    #[test]
    fn free_form_triples_are_sketched_and_other_lines_are_not() {
        let picture = super::free_form_picture(
            "Graph (final):\n1. (Ida (poet), born on, \"May 2, 1901\").\n(Ida (poet), aunt of, Jo)",
        );
        let labels: Vec<_> = picture.nodes.iter().map(|node| node.label.as_str()).collect();
        assert_eq!(labels, ["Ida (poet)", "May 2, 1901", "Jo"]);
        assert_eq!(picture.nodes[0].lines, [2, 3]);
    }
}
