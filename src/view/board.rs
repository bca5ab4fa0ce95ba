//! Sets a board beside the one before it, and a world on a board.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::verdict::board::{Board, CellState, Spot, Table};
use crate::verdict::{MOST_EDGES_SHOWN, World};

/// A cell's relation, thing and value, which mean the same in every round.
type Name<'a> = (&'a str, &'a str, Option<&'a str>);

fn named_cells(board: &Board) -> Vec<(Name<'_>, Spot)> {
    let mut cells = Vec::new();
    for (index, Table { relation, rows, columns, .. }) in board.tables.iter().enumerate() {
        for (number, row) in rows.iter().enumerate() {
            let name = |value| (relation.as_str(), row.thing.as_str(), Option::as_deref(value));
            cells.extend(columns.iter().enumerate().map(|(column, value)| (name(value), [index, number, column])));
        }
    }
    cells
}

/// The cells that were decided otherwise before, each with its old state.
pub(super) fn changed_cells(before: &Board, board: &Board) -> Vec<(Spot, CellState)> {
    let old: FxHashMap<Name, Spot> = named_cells(before).into_iter().collect();
    let change = |(name, spot): (Name, Spot)| {
        let states = [before.cell(*old.get(&name)?).state, board.cell(spot).state];
        (states[0] != states[1] && !states.contains(&CellState::Undecided)).then_some((spot, states[0]))
    };
    named_cells(board).into_iter().filter_map(change).collect()
}

/// The cells that a world fills, unless it is too large to be listed whole.
pub(super) fn filled_cells(board: &Board, world: &World) -> Option<Vec<Spot>> {
    if world.edges.len() >= MOST_EDGES_SHOWN {
        return None;
    }
    let edges: FxHashSet<Name> = world
        .edges
        .iter()
        .map(|[thing, relation, value]| (relation.as_str(), thing.as_str(), Some(value.as_str())))
        .collect();
    let mut filled: Vec<Spot> = Vec::new();
    for (name, spot) in named_cells(board) {
        // The column for having no value is the last of its row.
        let has_nothing = name.2.is_none() && filled.last().is_none_or(|last| last[..2] != spot[..2]);
        if has_nothing || board.cell(spot).stated || edges.contains(&name) {
            filled.push(spot);
        }
    }
    Some(filled)
}
