//! Terminal and HTML views of graphs, rounds and runs.

mod changes;
mod drawing;
mod escape;
pub(crate) mod export;
mod grid;
mod listing;
mod page;
mod problem;
mod terminal;

use crate::diagnostic::{Code, Diagnostic};
use crate::verdict::Verdict;
pub(crate) use listing::{Filter, Row};
pub(crate) use page::{graph_page, runs_page, solution_page, write_page};
pub(crate) use terminal::{
    ItemParts, ground_lines, item_text, list_text, print, validation_text, verdict_text, world_table,
};

/// Stands beside every proof, in every view.
const PROOF_CAVEAT: &str = "The answer follows from the graph. That the graph matches the text is not proved.";

/// Every view lists defaults on their own, so the notes that repeat them are left out.
fn shown_diagnostics(verdict: &Verdict) -> impl Iterator<Item = &Diagnostic> {
    verdict.diagnostics.iter().filter(|found| !found.is(Code::DefaultUsed))
}

/// A graph's lines as the checker numbers them.
fn graph_lines(graph: &str) -> impl Iterator<Item = &str> {
    crate::syntax::lines(graph).filter(|&(offset, _)| offset < graph.len()).map(|(_, line)| line)
}
