//! One item of a run, and the list of them.

use anstyle::Style;
use anyhow::{Context, ensure};

use super::board::board_text;
use super::rounds::round_text;
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, columns, heading, paint, quoted};
use crate::diagnostic::Status;
use crate::eval::{Outcome, Record};
use crate::problem::{Problem, Sentence};
use crate::reasoning::{AnswerStatus, Call, Solution, Vote};
use crate::text::counted;
use crate::view::escape::one_line;
use crate::view::listing::{Row, status_name};
use crate::view::{Illustrator, caption, problem};

/// The longest answer or key that the list shows whole.
const ANSWER_WIDTH: usize = 24;

/// Which parts of an item to show.
#[derive(Debug, Default)]
pub(crate) struct ItemParts {
    /// Only this 1-based round, with its whole graph.
    pub round: Option<usize>,
    /// This 1-based sample instead of the one that won the vote, which is the first.
    pub sample: Option<usize>,
    pub prompts: bool,
}

pub(crate) fn list_text(rows: &[Row]) -> String {
    let header = ["ITEM", "OUTCOME", "STATUS", "ANSWER", "KEY", "ROUNDS", "CODES"].map(String::from).to_vec();
    let cells = |row: &Row| {
        vec![
            row.id.clone(),
            row.outcome.as_str().to_owned(),
            row.statuses().join("/"),
            shorten(row.answer.as_deref().unwrap_or("–")),
            shorten(&row.key),
            row.rounds.to_string(),
            row.codes.iter().map(String::as_str).collect::<Vec<_>>().join(", "),
        ]
    };
    let table: Vec<_> = [header].into_iter().chain(rows.iter().map(cells)).collect();
    let style = |row: &Row| if row.outcome == Outcome::Correct { Style::new() } else { outcome_style(row.outcome) };
    let styles = [BOLD].into_iter().chain(rows.iter().map(style));
    columns(&table).iter().zip(styles).map(|(line, style)| paint(style, line) + "\n").collect()
}

fn shorten(text: &str) -> String {
    if text.chars().count() <= ANSWER_WIDTH {
        text.to_owned()
    } else {
        text.chars().take(ANSWER_WIDTH - 1).chain(['…']).collect()
    }
}

fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Correct => GOOD,
        Outcome::Wrong => BAD,
        _ => DOUBTFUL,
    }
}

/// The problem, each round, and the result. Fails if the item lacks a part that was asked for.
pub(crate) fn item_text(illustrator: &Illustrator, record: &Record, parts: &ItemParts) -> anyhow::Result<String> {
    let samples: Vec<&Solution> = record.solution.iter().chain(&record.other_samples).collect();
    let solution = match parts.sample {
        None => samples.first(),
        Some(number) => Some(
            (number.checked_sub(1).and_then(|index| samples.get(index)))
                .with_context(|| format!("there is no sample {number}; this item has {}", samples.len()))?,
        ),
    };
    let rounds = solution.map_or(&[][..], |solution| &solution.rounds);
    if let Some(number) = parts.round {
        ensure!((1..=rounds.len()).contains(&number), "there is no round {number}; this item has {}", rounds.len());
    }

    let mut text = paint(BOLD, format!("Item {}", one_line(&record.item.id))) + "\n";
    text += &problem_text(&record.item.problem, solution.map_or(&[], |solution| &solution.sentences));
    let wanted = |number: usize| parts.round.is_none_or(|only| only == number);
    let mut last_board = None;
    for (index, round) in rounds.iter().enumerate().take(parts.round.unwrap_or(usize::MAX)) {
        let board = match illustrator.board_of(round, false) {
            Ok(Some(board)) => {
                let shown = board_text(&board, last_board.as_ref());
                last_board = Some(board);
                shown
            }
            Ok(None) => String::new(),
            Err(why) => format!("\n{}\n", paint(DIM, one_line(&format!("No board: {why}.")))),
        };
        if wanted(index + 1) {
            text += &round_text(rounds, index, parts.round.is_some(), &board);
        }
    }
    let calls = solution.map_or(&[][..], |solution| &solution.calls);
    // Where the answer is the model's own, its last reply is the only account of it.
    let is_checked = solution.is_some_and(|solution| rests_on_proof(solution));
    let first_shown = if parts.prompts { 0 } else { calls.len().saturating_sub(usize::from(!is_checked)) };
    for call in calls[first_shown..].iter().filter(|call| wanted(call.round)) {
        text += &call_text(call, parts.prompts);
    }
    Ok(text + &result_text(record, &samples))
}

fn rests_on_proof(solution: &Solution) -> bool {
    matches!(solution.status, AnswerStatus::Proved | AnswerStatus::Assumed)
}

fn problem_text(problem: &Problem, sentences: &[Sentence]) -> String {
    let parts = problem::parts(problem, sentences);
    let width = parts.iter().map(|part| part.label.chars().count()).max().unwrap_or(0);
    let line = |part: &problem::Part| {
        format!("  {}  {}\n", paint(DIM, format!("{:>width$}", one_line(&part.label))), one_line(&part.text))
    };
    heading("Problem") + &parts.iter().map(line).collect::<String>()
}

fn call_text(call: &Call, with_prompt: bool) -> String {
    let round = if call.round == 0 { String::new() } else { format!(", round {}", call.round) };
    let mut text = heading(&format!("Call: {}{round}", call.purpose));
    let mut block = |title: &str, body: &str| text += &format!("  {}\n{}", paint(DIM, title), quoted("  │ ", body));
    for message in call.request.messages.iter().filter(|_| with_prompt) {
        block(&format!("{:?}", message.role).to_lowercase(), &message.content);
    }
    if let Some(thinking) = call.reply.thinking.as_ref().filter(|_| with_prompt) {
        block("thinking", thinking);
    }
    block(if call.reply.cut_off { "reply, cut off" } else { "reply" }, &call.reply.text);
    text
}

fn vote_text(vote: &Vote) -> String {
    one_line(vote.answer.as_deref().unwrap_or("none")) + if vote.refuted { " (refuted)" } else { "" }
}

fn result_text(record: &Record, samples: &[&Solution]) -> String {
    let Record { item, spend, .. } = record;
    let describe = |answer: Option<&str>, solution: Option<&&Solution>| {
        let status = solution.map(|solution| format!(" ({})", status_name(solution.status))).unwrap_or_default();
        one_line(answer.unwrap_or("none")) + &status
    };
    let mut facts = vec![
        ("outcome", paint(outcome_style(record.outcome).bold(), record.outcome.as_str())),
        ("answer", describe(record.answer.as_deref(), samples.first())),
        (
            "key",
            one_line(&[&item.key.answer].into_iter().chain(&item.key.aliases).cloned().collect::<Vec<_>>().join(" | ")),
        ),
    ];
    let final_round = record.solution.as_ref().and_then(|solution| solution.final_round);
    facts.extend(final_round.map(|number| ("from", format!("round {number}"))));
    if samples.len() > 1 {
        let votes: Vec<_> = samples.iter().map(|sample| describe(sample.answer.as_deref(), Some(sample))).collect();
        facts.push(("samples", votes.join(", ")));
    }
    let votes: Vec<_> = record.solution.iter().flat_map(|solution| &solution.votes).map(vote_text).collect();
    facts.extend((!votes.is_empty()).then(|| ("votes", votes.join(", "))));
    if let Some(erratum) = &item.erratum {
        let corrected = erratum.answer.as_ref().map(|answer| format!(" (corrected key: {answer})")).unwrap_or_default();
        facts.push(("erratum", one_line(&format!("{}{corrected}", erratum.fault))));
    }
    facts.extend(record.error.as_deref().map(|error| ("error", one_line(error))));
    facts.push((
        "spent",
        format!("{}, {} tokens, {:.1} s", counted(spend.calls as usize, "call"), spend.tokens(), spend.seconds),
    ));

    let mut text =
        heading("Result") + &facts.iter().map(|(name, value)| format!("  {name:8} {value}\n")).collect::<String>();
    if let Some(solution) = record.solution.as_ref().filter(|solution| rests_on_proof(solution)) {
        let status = if solution.status == AnswerStatus::Proved { Status::Proved } else { Status::Assumed };
        text += &format!("  {}\n", paint(DIM, caption(status)));
    }
    text
}
