//! What `solve` shows: the rounds as they happen, and the answer with its reasons.

use std::io::Write;

use anstyle::Style;

use crate::diagnostic::Severity;
use crate::problem::{Problem, option_label};
use crate::reasoning::{AnswerStatus, Event, Solution};
use crate::text::join_words;
use crate::text::visible;
use crate::verdict::{Reason, Verdict};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub(super) fn show_progress(event: Event<'_>) {
    let mut lines = Vec::new();
    match event {
        Event::Started { translates: false, .. } => lines.push(
            "Guided mode cannot put this question into a graph. --mode whole has the model write one itself."
                .to_owned(),
        ),
        Event::Started { sentences, packs, sample: 1, .. } => {
            lines.extend(
                sentences.iter().map(|sentence| format!("{DIM}{}:{DIM:#} {}", sentence.label, visible(&sentence.text))),
            );
            let offer = if packs.is_empty() { String::new() } else { format!(" with {}", join_words(packs, "and")) };
            lines.push(format!("Translating{}…", visible(&offer)));
        }
        Event::Started { sample, .. } => lines.push(format!("Sample {sample}…")),
        Event::Checked { number, round } => {
            let Some(verdict) = &round.verdict else { return };
            let answer = verdict.answer.as_ref().map(|answer| format!(", {}", visible(answer))).unwrap_or_default();
            lines.push(format!("{BOLD}Round {number}: {}{answer}{BOLD:#}", verdict.status));
            lines.extend(
                round
                    .graph
                    .lines()
                    .zip(1..)
                    .map(|(line, number)| format!("{DIM}{number:>4}{DIM:#}  {}", visible(line))),
            );
            lines.extend(findings(verdict, Severity::Note));
        }
    }
    // Progress that cannot be shown is no reason to lose the answer.
    let _ = writeln!(anstream::stderr(), "{}\n", lines.join("\n"));
}

pub(super) fn answer_text(problem: &Problem, solution: &Solution) -> String {
    let mut lines = vec![match &solution.answer {
        Some(answer) => {
            let option = problem.options.iter().enumerate().find(|&(index, _)| option_label(index) == *answer);
            let text = option.map(|(_, text)| format!(" ({text})")).unwrap_or_default();
            format!("{BOLD}Answer: {}{BOLD:#}{}", visible(answer), visible(&text))
        }
        None => format!("{BOLD}No answer{BOLD:#}"),
    }];
    lines.push(format!("Status: {}", standing(solution.status)));

    if let Some(reason) = &solution.unfit {
        lines.push(format!("The model found the problem unfit for a graph: {}", visible(reason)));
    }
    if !solution.votes.is_empty() {
        let proving = solution.votes.iter().filter(|vote| vote.answer.is_some());
        let agreeing = proving.clone().filter(|vote| vote.answer == solution.answer).count();
        let refuted = proving.clone().filter(|vote| vote.refuted).count();
        let (samples, proofs) = (solution.votes.len(), proving.count());
        lines.push(format!(
            "Votes: {proofs} of {samples} graphs have a proof; for this answer {agreeing}, refuted {refuted}."
        ));
    }
    let round = solution.final_round.and_then(|number| solution.rounds.get(number - 1));
    if let Some((graph, verdict)) = round.and_then(|round| Some((&round.graph, round.verdict.as_ref()?))) {
        let mut section = |title: &str, body: Vec<String>| {
            if !body.is_empty() {
                lines.push(format!("\n{BOLD}{title}{BOLD:#}"));
                lines.extend(body);
            }
        };
        let numbered =
            graph.lines().zip(1..).map(|(line, number)| format!("{DIM}{number:>4}{DIM:#}  {}", visible(line)));
        section(&format!("Graph ({})", verdict.status), numbered.collect());
        section("Reasons", verdict.reasons.iter().map(reason).collect());
        section("Stands on", crate::view::ground_lines(verdict));
        section("Defaults", verdict.pack_defaults().map(reason).collect());
        let doubts = verdict.doubts.iter().map(|doubt| Reason { text: doubt.text.clone(), lines: doubt.lines.clone() });
        section("Doubts", doubts.map(|doubt| reason(&doubt)).collect());
        section("Findings", findings(verdict, Severity::Warning).collect());
    }
    lines.join("\n") + "\n"
}

fn standing(status: AnswerStatus) -> &'static str {
    match status {
        AnswerStatus::Proved => {
            "proved. It follows from the graph; whether the graph says what the text says is not proved."
        }
        AnswerStatus::Assumed => {
            "assumed. It follows from the graph only with the defaults or doubts listed, which the text may not bear out."
        }
        AnswerStatus::Unverified => "unverified. This is the model's own answer, and no proof stands behind it.",
        AnswerStatus::Abstained => "abstained. There is no proof, and the model was not asked to guess.",
        AnswerStatus::Unreadable => "unreadable. The model's last reply held no answer.",
        AnswerStatus::CutOff => "cut off. The model's last reply hit its length limit; try a larger --max-tokens.",
    }
}

fn reason(reason: &Reason) -> String {
    let quotes_its_line = matches!(reason.lines[..], [line] if reason.text.starts_with(&format!("line {line}")));
    format!("  - {}{}", visible(&reason.text), line_list(if quotes_its_line { &[] } else { &reason.lines }))
}

fn findings(verdict: &Verdict, mildest: Severity) -> impl Iterator<Item = String> {
    let worth_showing = verdict.diagnostics.iter().filter(move |finding| finding.severity <= mildest);
    worth_showing.map(|finding| {
        format!("  - {}: {}{}", visible(&finding.code), visible(&finding.message), line_list(&finding.lines))
    })
}

fn line_list(lines: &[usize]) -> String {
    let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
    match numbers.len() {
        0 => String::new(),
        1 => format!(" {DIM}[line {}]{DIM:#}", numbers[0]),
        _ => format!(" {DIM}[lines {}]{DIM:#}", numbers.join(", ")),
    }
}
