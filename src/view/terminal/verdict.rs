//! A verdict for people.

use anstyle::Style;

use super::snippet::Source;
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, columns, heading, paint};
use crate::diagnostic::Status;
use crate::text::{counted, shortened};
use crate::verdict::{OptionOutcome, Reason, Verdict, World};
use crate::view::escape::one_line;
use crate::view::grid::{Grid, grids};
use crate::view::{caption, shown_diagnostics};

/// A table is laid on its side, which takes fewer lines, if it then fits this many columns.
const TABLE_WIDTH: usize = 96;
const MOST_GROUNDS: usize = 60;
const LONGEST_QUOTE: usize = 200;

/// The findings under their source lines, the explanation, and last the status. `name` is the graph's file.
pub(crate) fn verdict_text(name: &str, graph: &str, verdict: &Verdict) -> String {
    let source = Source::new(name, graph);
    let mut text: String = shown_diagnostics(verdict).map(|found| format!("\n{}", source.render(found))).collect();
    text += &explanation(verdict);
    text += &format!("\n{}\n", status_line(verdict));
    if verdict.answer.is_some() {
        text += &format!("{}\n", paint(DIM, caption(verdict.status)));
    }
    text.trim_start_matches('\n').to_owned()
}

/// A world's edges as plain, indented tables, without its title.
pub(crate) fn world_table(world: &World) -> String {
    let lay_out = |grid: &Grid| columns([&grid.header].into_iter().chain(&grid.rows));
    let tables: Vec<String> = grids(world)
        .iter()
        .map(|grid| {
            let (upright, sideways) = (lay_out(grid), lay_out(&grid.transposed()));
            let fits = sideways.iter().all(|line| line.chars().count() <= TABLE_WIDTH);
            let lines = if fits && sideways.len() < upright.len() { sideways } else { upright };
            lines.iter().map(|line| format!("  {line}\n")).collect()
        })
        .collect();
    if tables.is_empty() { "  (nothing beyond the stated facts)\n".to_owned() } else { tables.join("\n") }
}

pub(super) fn status_line(verdict: &Verdict) -> String {
    let (style, meaning) = match verdict.status {
        Status::Proved => (GOOD, ""),
        Status::Assumed if verdict.doubts.is_empty() => (DOUBTFUL, ", if the defaults hold"),
        Status::Assumed => (DOUBTFUL, ", but it does not stand on the text alone"),
        Status::Consistent => (GOOD, caption(verdict.status)),
        Status::Open | Status::Conflict | Status::Invalid => (BAD, caption(verdict.status)),
        Status::Unknown => (DOUBTFUL, caption(verdict.status)),
    };
    let answer = verdict.answer.as_deref().map(|answer| paint(BOLD, one_line(answer))).unwrap_or_default();
    format!("{}: {answer}{meaning}", paint(style.bold(), verdict.status))
}

/// Options, reasons, defaults and worlds, each under a heading.
pub(super) fn explanation(verdict: &Verdict) -> String {
    let section = |title: &str, body: String| if body.is_empty() { body } else { heading(title) + &body };
    let steps = |reasons: &[Reason]| {
        reasons
            .iter()
            .map(|step| format!("  {}{}\n", one_line(&step.text), cite(uncited(&step.text, &step.lines), None)))
            .collect()
    };
    let mut text = section("Options", verdict.options.iter().map(option_line).collect());
    text += &section("Reasons", steps(&verdict.reasons));
    text += &section("Stands on", ground_lines(verdict).iter().map(|line| format!("{line}\n")).collect());
    text += &section("Defaults", steps(&verdict.pack_defaults().cloned().collect::<Vec<_>>()));
    let doubts = verdict.doubts.iter().map(|doubt| Reason { text: doubt.text.clone(), lines: doubt.lines.clone() });
    text += &section("Doubts", steps(&doubts.collect::<Vec<_>>()));
    for (index, world) in verdict.worlds.iter().enumerate() {
        text += &section(&format!("World {}: {}", index + 1, world.title), world_table(world));
    }
    text
}

/// The lines that the answer needs, each run of them under the sentences that it cites.
pub(crate) fn ground_lines(verdict: &Verdict) -> Vec<String> {
    let (shown, others) = verdict.grounds.split_at(verdict.grounds.len().min(MOST_GROUNDS));
    let mut lines = Vec::new();
    for run in shown.chunk_by(|ground, next| ground.sentences == next.sentences) {
        let (labels, numbers) = (run[0].sentences.join(", "), run.iter().map(|ground| ground.line).collect::<Vec<_>>());
        let source = match (labels.is_empty(), run[0].quotes.is_empty()) {
            (true, _) => "no sentence".to_owned(),
            (false, true) => labels,
            (false, false) => format!("{labels}: {}", shortened(&run[0].quotes.join(" "), LONGEST_QUOTE)),
        };
        lines.push(format!("  {}{}", one_line(&source), cite(&numbers, None)));
    }
    lines.extend(
        (!others.is_empty()).then(|| format!("  and {}, which --json lists", counted(others.len(), "more line"))),
    );
    lines
}

fn option_line(option: &OptionOutcome) -> String {
    let (mark, style) = if option.answers { ("✓", GOOD.bold()) } else { ("✗", Style::new()) };
    let label = paint(style, format!("{mark} {}", one_line(&option.label)));
    format!("  {label}  {}{}\n", one_line(&option.reason), cite(uncited(&option.reason, &option.lines), option.world))
}

/// Nothing, if the text names lines itself.
fn uncited<'a>(text: &str, lines: &'a [usize]) -> &'a [usize] {
    if text.split(|letter: char| !letter.is_alphabetic()).any(|word| matches!(word, "line" | "lines")) {
        &[]
    } else {
        lines
    }
}

fn cite(lines: &[usize], world: Option<usize>) -> String {
    let numbers = lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let lines = (!lines.is_empty()).then(|| format!("{} {numbers}", if lines.len() == 1 { "line" } else { "lines" }));
    let world = world.map(|index| format!("world {}", index.saturating_add(1)));
    let parts: Vec<String> = lines.into_iter().chain(world).collect();
    if parts.is_empty() { String::new() } else { paint(DIM, format!(" ({})", parts.join("; "))) }
}
