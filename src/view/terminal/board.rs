//! A board as text.

use super::{DIM, columns, heading, paint};
use crate::text::join_words;
use crate::verdict::board::{Board, CellState, Spot};
use crate::view::board::changed_cells;
use crate::view::escape::one_line;

const TOTALS: &str = "how many";
const STATES: [(CellState, &str, &str); 4] = [
    (CellState::Forced, "●", "forced"),
    (CellState::Possible, "○", "possible"),
    (CellState::RuledOut, "·", "ruled out"),
    (CellState::Undecided, "?", "not decided"),
];

/// The tables under a heading, with a key. Cells that differ from the board `before` are starred.
pub(crate) fn board_text(board: &Board, before: Option<&Board>) -> String {
    let changed: Vec<Spot> = before.iter().flat_map(|old| changed_cells(old, board)).map(|(spot, _)| spot).collect();
    let failing: Vec<Spot> = board.clashes.iter().flat_map(|clash| clash.fails_at.clone()).collect();
    let tables: Vec<String> =
        (0..board.tables.len()).map(|index| table_text(board, index, &changed, &failing)).collect();

    let cells = || board.tables.iter().flat_map(|table| &table.rows).flat_map(|row| &row.cells);
    let shown = STATES.iter().filter(|(state, ..)| cells().any(|cell| cell.state == *state));
    let mut key: Vec<String> = shown.map(|(_, mark, meaning)| format!("{mark} {meaning}")).collect();
    key.extend((!changed.is_empty()).then(|| "* changed".to_owned()));
    key.extend((!failing.is_empty()).then(|| "✕ clashes".to_owned()));
    let mut notes = vec![key.join("   ")];
    if !board.set_aside.is_empty() {
        let lines: Vec<String> = board.set_aside.iter().map(|line| format!("line {line}")).collect();
        notes.push(format!("The lines cannot all hold, so this board leaves out {}.", join_words(&lines, "and")));
    }
    if !board.too_large.is_empty() {
        notes.push(format!("Too large for a table: {}.", join_words(&board.too_large, "and")));
    }
    notes.extend(board.cut_short.iter().map(|why| format!("Not finished: {why}.")));
    let notes: String = notes.iter().map(|note| format!("  {}\n", paint(DIM, one_line(note)))).collect();
    heading("Board") + &tables.join("\n") + &notes
}

fn table_text(board: &Board, index: usize, changed: &[Spot], failing: &[Spot]) -> String {
    let table = &board.tables[index];
    let values = table.columns.iter().map(|value| value.clone().unwrap_or("(none)".to_owned()));
    let row_totals = (!table.single_valued).then(|| TOTALS.to_owned());
    let mut lines: Vec<Vec<String>> =
        vec![[table.relation.clone()].into_iter().chain(values).chain(row_totals).collect()];
    for (number, row) in table.rows.iter().enumerate() {
        let mut line = vec![row.thing.clone()];
        for (column, cell) in row.cells.iter().enumerate() {
            let spot = [index, number, column];
            let mark = STATES.iter().find(|(state, ..)| *state == cell.state).map_or("", |(_, mark, _)| mark);
            let (star, cross) = (changed.contains(&spot).then_some("*"), failing.contains(&spot).then_some("✕"));
            line.push([Some(mark), star, cross].into_iter().flatten().collect());
        }
        line.extend((!table.single_valued).then(|| total(&row.total)));
        lines.push(line);
    }
    if !table.totals.is_empty() {
        lines.push([TOTALS.to_owned()].into_iter().chain(table.totals.iter().map(total)).collect());
    }
    columns(&lines).iter().map(|line| format!("  {line}\n")).collect()
}

fn total(total: &Option<(i64, i64)>) -> String {
    match total {
        Some((least, most)) if least == most => least.to_string(),
        Some((least, most)) => format!("{least}–{most}"),
        None => "?".to_owned(),
    }
}
