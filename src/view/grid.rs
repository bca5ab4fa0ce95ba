//! Arranges a world's edges as a table.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::verdict::World;

/// A table with a header row. Each row's first cell names it.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// One row a subject and one column a relation. Relations with no subject in common get tables of their own, which
/// keeps a table from being mostly blank.
pub(super) fn grids(world: &World) -> Vec<Grid> {
    let mut relations: IndexMap<&str, IndexMap<&str, Vec<&str>>> = IndexMap::new();
    for [subject, relation, object] in &world.edges {
        relations.entry(relation).or_default().entry(subject).or_default().push(object);
    }

    let mut tables: Vec<(IndexSet<&str>, Vec<&str>)> = Vec::new();
    for (&relation, values) in &relations {
        let shared = tables.iter().position(|(subjects, _)| values.keys().any(|subject| subjects.contains(subject)));
        let index = shared.unwrap_or_else(|| {
            tables.push(Default::default());
            tables.len() - 1
        });
        tables[index].0.extend(values.keys());
        tables[index].1.push(relation);
    }

    let cell =
        |subject: &str, relation: &str| relations[relation].get(subject).map_or("–".into(), |all| all.join(", "));
    tables
        .into_iter()
        .map(|(subjects, columns)| Grid {
            header: [""].iter().chain(&columns).map(|&name| name.to_owned()).collect(),
            rows: subjects
                .iter()
                .map(|&subject| {
                    let cells = columns.iter().map(|relation| cell(subject, relation));
                    [subject.to_owned()].into_iter().chain(cells).collect()
                })
                .collect(),
        })
        .collect()
}

impl Grid {
    /// The same table with rows and columns exchanged.
    pub fn transposed(&self) -> Self {
        let column =
            |index: usize| [&self.header].into_iter().chain(&self.rows).map(|row| row[index].clone()).collect();
        Self { header: column(0), rows: (1..self.header.len()).map(column).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relations_over_other_subjects_get_their_own_table() {
        let edges = [["Ann", "desk", "1"], ["Bo", "desk", "2"], ["Ann", "tool", "saw"], ["Ann", "tool", "awl"]];
        let edges = edges.into_iter().chain([["shop", "boss", "Bo"]]).map(|edge| edge.map(String::from)).collect();
        let tables = grids(&World { title: String::new(), edges });
        assert_eq!(tables[0].header, ["", "desk", "tool"]);
        assert_eq!(tables[0].rows, [["Ann", "1", "saw, awl"], ["Bo", "2", "–"]]);
        assert_eq!(tables[1].rows, [["shop", "Bo"]]);
        assert_eq!(tables[0].transposed().rows[0], ["desk", "1", "2"]);
    }
}
