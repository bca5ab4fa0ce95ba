//! The rounds of one solution.

use anstyle::Style;

use super::snippet::Source;
use super::verdict::{explanation, status_line};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, heading, paint, quoted};
use crate::reasoning::Round;
use crate::text::visible;
use crate::view::changes::{self, Edit, Fate};
use crate::view::escape::one_line;

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;

/// One round: its graph as a diff against the last, its board, its findings and their fates, and the feedback sent.
/// With `whole_graph`, no unchanged line is left out.
pub(super) fn round_text(rounds: &[Round], index: usize, whole_graph: bool, board: &str) -> String {
    let (before, round) = (rounds[..index].last(), &rounds[index]);
    let title = paint(BOLD, format!("── Round {} of {} ──", index + 1, rounds.len()));
    let status = round.verdict.as_ref().map_or_else(|| "not checked".to_owned(), status_line);
    let mut text = format!("\n{title} {status}\n\n{}{board}", graph_diff(before, round, whole_graph));

    let source = Source::new(&format!("round {}", index + 1), &round.graph);
    let findings = changes::findings(before, round);
    for (fate, found) in findings.gone {
        let message = quoted("  ", &found.message);
        text += &format!("\n{} {}: {}\n", tag(fate), one_line(&found.code), message.trim());
    }
    for (fate, found) in findings.present {
        text += &format!("\n{}\n{}", tag(fate), source.render(found));
    }
    if let Some(feedback) = &round.feedback {
        text += &(heading("Feedback sent") + &quoted("  │ ", feedback));
    } else if let Some(verdict) = &round.verdict {
        text += &explanation(verdict);
    }
    text
}

fn tag(fate: Fate) -> String {
    let style = match fate {
        Fate::New => BAD,
        Fate::Stayed | Fate::Unchecked => DOUBTFUL,
        Fate::Fixed => GOOD,
    };
    paint(style.bold(), format!("[{}]", fate.as_str()))
}

fn graph_diff(before: Option<&Round>, round: &Round, whole_graph: bool) -> String {
    let lines = changes::lines(before.map(|round| round.graph.as_str()), &round.graph);
    let changed = |lines: &[changes::Line]| lines.iter().any(|line| line.edit != Edit::Kept);
    let show_all = whole_graph || before.is_none();
    if !show_all && !changed(&lines) {
        return paint(DIM, "  The graph is unchanged.") + "\n";
    }
    let mut text = String::new();
    let mut in_gap = false;
    for (index, line) in lines.iter().enumerate() {
        let wanted = show_all || changed(&lines[index.saturating_sub(CONTEXT)..lines.len().min(index + CONTEXT + 1)]);
        if wanted {
            let (number, sign, style) = match line.edit {
                Edit::Kept => (line.number.to_string(), ' ', Style::new()),
                Edit::Added => (line.number.to_string(), '+', GOOD),
                Edit::Removed => (String::new(), '-', BAD),
            };
            let body = paint(style, format!("{sign} {}", visible(line.text)));
            text += &format!("{} {body}\n", paint(DIM, format!("{number:>4}")));
        } else if !in_gap {
            text += &(paint(DIM, "   ⋮") + "\n");
        }
        in_gap = !wanted;
    }
    text
}
