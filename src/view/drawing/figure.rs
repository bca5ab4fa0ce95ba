//! What there is to draw for one round.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::diagnostic::{Severity, Status};
use crate::reasoning::Round;
use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode, Verdict};

/// A picture, and the lines of its graph that cannot all hold.
#[derive(Default)]
pub(in crate::view) struct Figure {
    pub picture: Picture,
    conflict: BTreeSet<usize>,
}

impl Figure {
    pub fn of(verdict: &Verdict) -> Self {
        let errors = verdict.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let lines = errors.filter(|_| verdict.status == Status::Conflict).flat_map(|found| &found.lines);
        Self { picture: verdict.picture.clone().unwrap_or_default(), conflict: lines.copied().collect() }
    }

    pub fn of_round(round: &Round) -> Self {
        round.verdict.as_ref().map_or_else(|| Self { picture: sketch(&round.graph), ..Self::default() }, Self::of)
    }

    /// A stated edge takes part if any of its lines does; a derived one only if it rests on such lines alone.
    pub fn in_conflict(&self, edge: &PictureEdge) -> bool {
        let cited = edge.lines.iter().filter(|line| self.conflict.contains(line)).count();
        cited > 0 && (!edge.derived || cited == edge.lines.len())
    }
}

/// The free-form triples of a method that has no checker. Commas after the second belong to the object.
fn sketch(graph: &str) -> Picture {
    let mut nodes: IndexMap<&str, Vec<usize>> = IndexMap::new();
    let mut edges = Vec::new();
    for (number, line) in (1..).zip(graph.lines()) {
        let inside = line.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(inside, _)| inside);
        let parts: Vec<&str> = inside.splitn(3, ',').map(|part| part.trim().trim_matches('"')).collect();
        if let [from, relation, to] = parts[..] {
            for name in [from, to] {
                nodes.entry(name).or_default().push(number);
            }
            let [from, relation, to] = [from, relation, to].map(str::to_owned);
            edges.push(PictureEdge { from, relation, to, derived: false, lines: vec![number] });
        }
    }
    let node = |(name, lines): (&str, _)| PictureNode {
        id: name.to_owned(),
        label: name.to_owned(),
        kind: NodeKind::Named,
        types: Vec::new(),
        row: None,
        lines,
    };
    Picture { nodes: nodes.into_iter().map(node).collect(), edges, partial: false }
}

#[cfg(test)]
mod tests {
    #[test]
    fn free_form_triples_are_sketched_and_other_lines_are_not() {
        let picture =
            super::sketch("Graph (final):\n1. (Ida (poet), born on, \"May 2, 1901\").\n(Ida (poet), aunt of, Jo)");
        let labels: Vec<_> = picture.nodes.iter().map(|node| node.label.as_str()).collect();
        assert_eq!(labels, ["Ida (poet)", "May 2, 1901", "Jo"]);
        assert_eq!(picture.nodes[0].lines, [2, 3]);
    }
}
