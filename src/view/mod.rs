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

pub(crate) use escape::visible;
pub(crate) use listing::{Filter, Row};
pub(crate) use page::{graph_page, runs_page, solution_page, write_page};
pub(crate) use terminal::{ItemParts, item_text, list_text, print, rounds_text, verdict_text, world_table};

/// Stands beside every proof, in every view.
const PROOF_CAVEAT: &str = "The answer follows from the graph. That the graph matches the text is not proved.";
