//! Terminal and HTML views of graphs, rounds and runs.

mod board;
mod changes;
mod chart;
mod drawing;
mod escape;
pub(crate) mod export;
mod grid;
mod illustrator;
mod listing;
mod page;
mod problem;
mod terminal;

use crate::diagnostic::{Code, Diagnostic, Status};
use crate::reasoning::{Verification, VerificationStatus};
use crate::verdict::Verdict;
pub(crate) use chart::accuracy_chart;
pub(crate) use illustrator::Illustrator;
pub(crate) use listing::{Filter, Row};
pub(crate) use page::{graph_page, runs_page, solution_page, validation_page, verification_page};
pub(crate) use terminal::{
    ItemParts, board_text, ground_lines, item_text, list_text, print, validation_text, verdict_text, verification_text,
    world_table,
};

/// What a status means. For an answer, it stands beside it in every view.
fn caption(status: Status) -> &'static str {
    match status {
        Status::Proved => "The answer follows from the graph. That the graph matches the text is not proved.",
        Status::Assumed => "The answer is not proved. It holds only if each of its defaults and doubts is granted.",
        Status::Consistent => "the statements can all hold, and nothing is asked",
        Status::Open => "the graph does not settle the question",
        Status::Conflict => "the statements cannot all hold",
        Status::Invalid => "the graph has lines that cannot be read",
        Status::Unknown => "the check did not finish",
    }
}

fn verification_caption(verification: &Verification) -> &'static str {
    match verification.status {
        VerificationStatus::Approved => "every claim follows from the policy and the facts below.",
        VerificationStatus::Rejected => "the policy contradicts a claim.",
        VerificationStatus::Unsettled if verification.claims.is_empty() => "the answer makes no claim.",
        VerificationStatus::Unsettled => "not every claim could be shown to follow.",
        VerificationStatus::Conflict => "the question's facts cannot all hold.",
    }
}

/// Every view lists defaults on their own, so the notes that repeat them are left out.
fn shown_diagnostics(verdict: &Verdict) -> impl Iterator<Item = &Diagnostic> {
    verdict.diagnostics.iter().filter(|found| !found.is(Code::DefaultUsed))
}

/// A graph's lines as the checker numbers them.
fn graph_lines(graph: &str) -> impl Iterator<Item = &str> {
    crate::syntax::lines(graph).filter(|&(offset, _)| offset < graph.len()).map(|(_, line)| line)
}
