//! A board's tables, rows and columns, which the declarations alone give.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::types::{Board, Cell, Row, Spot, Table};
use crate::graph::ir::{Formula, Query, Term};
use crate::graph::{Domain, Graph, Relation};
use crate::syntax::ast::{Choice, ExprKind, Statement};
use crate::values::{Edge, RelationId, Step, Value};

const MOST_ROWS: usize = 60;
const MOST_COLUMNS: usize = 30;
const MOST_CELLS: usize = 2_000;

/// A cell, and what it says.
pub(super) struct Square {
    pub spot: Spot,
    pub formula: Formula,
    /// The line that declares its row.
    pub declared: usize,
}

/// A board with every cell undecided.
pub(super) fn outline(graph: &Graph) -> (Board, Vec<Square>) {
    let (mut board, mut squares) = (Board::default(), Vec::new());
    let stated = stated_edges(graph);
    for (id, relation) in graph
        .relations
        .iter()
        .enumerate()
        .filter(|(id, relation)| !relation.rows.is_empty() && !graph.schema.fields.contains_key(id))
    {
        let columns = match columns(graph, id) {
            Some(columns) if squares.len() + columns.len() * relation.rows.len() <= MOST_CELLS => columns,
            _ => {
                board.too_large.push(relation.spec.name.clone());
                continue;
            }
        };
        let mut rows = Vec::new();
        for (&subject, row) in &relation.rows {
            let mut cells = Vec::new();
            for &value in &columns {
                let spot = [board.tables.len(), rows.len(), cells.len()];
                squares.push(Square { spot, formula: formula(subject, id, value), declared: row.line });
                let stated = value.is_some_and(|value| stated.contains(&Edge::new(subject, id, value)));
                cells.push(Cell { stated, ..Cell::default() });
            }
            rows.push(Row { thing: graph.name(subject), group: narrowest_type(graph, subject), cells, total: None });
        }
        board.tables.push(Table {
            relation: relation.spec.name.clone(),
            single_valued: relation.single_valued,
            totals: vec![None; if relation.distinct || rows.len() < 2 { 0 } else { columns.len() }],
            columns: columns.iter().map(|value| value.map(|value| graph.name(value))).collect(),
            rows,
        });
    }
    (board, squares)
}

fn formula(subject: Value, relation: RelationId, value: Option<Value>) -> Formula {
    match value {
        Some(value) => Formula::Edge(Term::Constant(subject), relation, Term::Constant(value)),
        None => Formula::has_value(&Term::Path(Term::Constant(subject).into(), Step::forwards(relation)), None),
    }
}

/// The facts that hold in every witness world. Those of a line that the question replaces need not.
fn stated_edges(graph: &Graph) -> FxHashSet<Edge> {
    let replaced: &[usize] = match graph.question.as_ref().map(|question| &question.query) {
        Some(Query::Replaces(lines)) => lines,
        _ => &[],
    };
    graph.facts.iter().filter(|fact| !replaced.contains(&fact.line)).map(|fact| fact.edge).collect()
}

/// None if the table would be too large.
fn columns(graph: &Graph, id: RelationId) -> Option<Vec<Option<Value>>> {
    let relation = &graph.relations[id];
    let mut values = IndexSet::new();
    for row in relation.rows.values() {
        let Domain::Values(own) = &row.domain else { return None };
        values.extend(own.iter().take(MOST_COLUMNS + 1).copied());
        if values.len() > MOST_COLUMNS || relation.rows.len() > MOST_ROWS {
            return None;
        }
    }
    values.sort_by_key(|&value| graph.number(value));
    let nothing = may_have_none(graph, id).then_some(None);
    Some(values.into_iter().map(Some).chain(nothing).collect())
}

fn may_have_none(graph: &Graph, id: RelationId) -> bool {
    let relation = &graph.relations[id];
    let declarations = relation.rows.values().flat_map(|row| graph.statements_on(row.line));
    relation.single_valued
        && declarations.filter_map(Statement::expr).flat_map(|expr| expr.conjuncts()).any(|part| {
            matches!(&part.kind, ExprKind::Triple(_, name, values)
                if matches!(values.kind, ExprKind::Choice(Choice::AtMostOne, _))
                    && graph.relation_names.step(&name.text).is_some_and(|step| step.relation == id))
        })
}

fn narrowest_type(graph: &Graph, thing: Value) -> Option<String> {
    let is_its_type = |relation: &&Relation| relation.is_fixed_type() && relation.members.contains(&thing);
    let narrowest = graph.relations.iter().filter(is_its_type).min_by_key(|relation| relation.members.len());
    narrowest.map(|relation| relation.spec.name.clone())
}
