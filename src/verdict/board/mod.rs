//! A puzzle as people draw it: things against values, with each cell forced, possible or ruled out.
//!
//! A cell's state is what `must` and `could` say of its edge. Under a conflict there is no world, so lines are set aside,
//! the latest first, until there is one; the board then shows what those lines run into. The work is done in order of
//! importance, and whatever the time limit cuts off stays undecided.

mod causes;
mod outline;
mod types;

use self::causes::Causes;
use self::outline::{Square, outline};
pub(crate) use self::types::{Board, CellState, Spot, Table};
use super::encoded::{EncodedGraph, with_encoded};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::graph::compile;
use crate::graph::ir::{Fold, Term};
use crate::limits::{Budget, Halt, Limits};
use crate::packs::Catalog;
use crate::solver::{Bound, Session, minimal_subset};
use crate::syntax::ast::Comparison;

/// The board of a graph, none if it has no finite choice, or why the graph cannot be read.
pub(crate) fn board(
    source: &str,
    packs: &Catalog,
    limits: &Limits,
    with_causes: bool,
) -> Result<Option<Board>, String> {
    let compiled = compile(source, packs, limits);
    if let Some(error) = compiled.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        return Err(error.message.clone());
    }
    let (mut board, squares) = outline(&compiled.graph);
    if board.tables.is_empty() {
        return Ok(None);
    }
    let budget = Budget::start(limits);
    match with_encoded(&compiled.graph, &[], &budget, |encoded| fill(encoded, &mut board, &squares, with_causes)) {
        Ok(false) => return Ok(None),
        Ok(true) => {}
        Err(halted) => board.cut_short = halted.diagnostics.first().map(why_halted),
    }
    Ok(Some(board))
}

fn why_halted(halt: &Diagnostic) -> String {
    if halt.is(Code::LimitTime) { "the time for this board ran out".to_owned() } else { halt.message.clone() }
}

/// Returns false if no lines can be set aside to leave a world.
fn fill(mut encoded: EncodedGraph, board: &mut Board, squares: &[Square], with_causes: bool) -> Result<bool, Halt> {
    encoded.budget.time_left()?;
    let mut lines = encoded.premises.lines.clone();
    while !encoded.session.could(&[])? {
        let Some(culprit) = latest_in_conflict(&mut encoded, &lines)? else { return Ok(false) };
        lines.retain(|&line| line != culprit);
        board.set_aside.push(culprit);
        encoded.session = Session::new(encoded.graph, &encoded.premises.only(&lines), encoded.budget)?;
    }
    for square in squares {
        board.cell_mut(square.spot).state = if !encoded.session.could(&[&square.formula])? {
            CellState::RuledOut
        } else if encoded.session.must(&square.formula)? {
            CellState::Forced
        } else {
            CellState::Possible
        };
    }
    if with_causes || !board.set_aside.is_empty() {
        let mut causes = Causes::new(&encoded, &lines, squares)?;
        causes.explain_clashes(board)?;
        if with_causes {
            causes.explain_cells(board)?;
        }
    }
    add_totals(&mut encoded.session, board, squares).map(|()| true)
}

/// The last line of a minimal conflict. A rule goes before a declaration, which shapes the board itself.
fn latest_in_conflict(encoded: &mut EncodedGraph, lines: &[usize]) -> Result<Option<usize>, Halt> {
    let graph = encoded.graph;
    let minimiser = encoded.minimiser()?;
    let conflict = minimal_subset(lines, &mut |lines| minimiser.can_hold(lines, &[]))?;
    Ok(conflict.into_iter().max_by_key(|&line| (graph.claim(line).is_some_and(|claim| !claim.declares), line)))
}

fn add_totals(session: &mut Session, board: &mut Board, squares: &[Square]) -> Result<(), Halt> {
    for (index, table) in board.tables.iter_mut().enumerate() {
        let own = || squares.iter().filter(|square| square.spot[0] == index);
        for (column, total) in table.totals.iter_mut().enumerate() {
            *total = how_many(session, own().filter(|square| square.spot[2] == column))?;
        }
        if !table.single_valued {
            for (number, row) in table.rows.iter_mut().enumerate() {
                row.total = how_many(session, own().filter(|square| square.spot[1] == number))?;
            }
        }
    }
    Ok(())
}

/// The fewest and the most of these squares that a world fills.
fn how_many<'a>(session: &mut Session, squares: impl Iterator<Item = &'a Square>) -> Result<Option<(i64, i64)>, Halt> {
    let parts = squares.map(|square| (Vec::new(), Term::indicator(square.formula.clone())));
    let count = Term::Fold(Fold::Sum, parts.collect());
    Ok(match (session.bound(Comparison::Less, &count)?, session.bound(Comparison::Greater, &count)?) {
        (Bound::Reached(least), Bound::Reached(most)) => least.number().zip(most.number()),
        _ => None,
    })
}
