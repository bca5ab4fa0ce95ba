//! The data of each item in a page.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::embed;
use crate::diagnostic::Diagnostic;
use crate::eval::Record;
use crate::problem::Problem;
use crate::reasoning::{Call, Round, Solution};
use crate::verdict::board::Board;
use crate::verdict::{Verdict, World};
use crate::view::board::{changed_cells, filled_cells};
use crate::view::caption;
use crate::view::changes::{self, Fate};
use crate::view::grid::grids;
use crate::view::illustrator::Plate;
use crate::view::problem::{self, Part};

/// Items, one line of JSON each, which the page parses only when they are opened.
#[derive(Default)]
pub(super) struct Store {
    pub items: Vec<String>,
    /// Drawings, and the paragraphs of prompts and replies. Most recur, so items refer to them by number.
    pub texts: IndexSet<String>,
}

impl Store {
    /// Returns the item's number.
    pub fn add(&mut self, item: Value) -> usize {
        self.items.push(embed(item));
        self.items.len() - 1
    }

    pub fn add_record(&mut self, record: &Record, plates: Vec<Vec<Plate>>) -> usize {
        let item = &record.item;
        let solutions = record.solution.iter().chain(&record.other_samples);
        let mut samples: Vec<Value> =
            solutions.zip(plates).map(|(solution, plates)| self.sample(&item.problem, solution, plates)).collect();
        if samples.is_empty() {
            samples.push(json!({"parts": problem::parts(&item.problem, &[]), "rounds": [], "calls": []}));
        }
        self.add(json!({
            "id": item.id, "outcome": record.outcome, "answer": record.answer, "key": item.key, "erratum": item.erratum,
            "error": record.error, "spend": record.spend, "samples": samples,
        }))
    }

    pub fn sample(&mut self, problem: &Problem, solution: &Solution, plates: Vec<Plate>) -> Value {
        let parts = problem::parts(problem, &solution.sentences);
        json!({
            "parts": parts,
            "finalRound": solution.final_round,
            "answer": solution.answer,
            "status": solution.status,
            "votes": solution.votes,
            "rounds": self.rounds(&solution.rounds, &parts, plates),
            "calls": solution.calls.iter().map(|call| self.call(call)).collect::<Vec<_>>(),
        })
    }

    pub fn rounds(&mut self, rounds: &[Round], parts: &[Part], plates: Vec<Plate>) -> Vec<Value> {
        let mut shown = Vec::new();
        let mut last_board: Option<(usize, &Board)> = None;
        for (index, (round, plate)) in rounds.iter().zip(&plates).enumerate() {
            let mut fields = self.round(rounds[..index].last(), round, parts, plate);
            if let Ok(Some(board)) = &plate.board
                && let Some((earlier, before)) = last_board.replace((index, board))
            {
                fields["changed"] = json!({"since": earlier + 1, "cells": changed_cells(before, board)});
            }
            shown.push(fields);
        }
        shown
    }

    fn round(&mut self, before: Option<&Round>, round: &Round, parts: &[Part], plate: &Plate) -> Value {
        let board = plate.board.as_ref().ok().and_then(Option::as_ref);
        let lines = changes::lines(before.map(|before| before.graph.as_str()), &round.graph);
        let findings = changes::findings(before, round);
        let present = findings.present.iter().map(|&(fate, found)| finding(fate, found, &round.graph));
        let gone = findings.gone.iter().map(|&(fate, found)| finding(fate, found, before.map_or("", |old| &old.graph)));
        json!({
            "lines": lines.iter().map(|line| json!([line.edit, line.number, line.text])).collect::<Vec<_>>(),
            "citations": problem::citations(parts, &round.graph),
            "findings": present.collect::<Vec<_>>(),
            "gone": gone.collect::<Vec<_>>(),
            "verdict": round.verdict.as_ref().map(|verdict| explanation(verdict, board)),
            "feedback": round.feedback.as_deref().map(|feedback| self.paragraphs(feedback)),
            "drawing": plate.drawing.svg.clone().map(|svg| self.texts.insert_full(svg).0),
            "drawingNote": plate.drawing.note,
            "board": board,
            "whyNoBoard": plate.board.as_ref().err(),
        })
    }

    pub fn call(&mut self, call: &Call) -> Value {
        let messages =
            call.request.messages.iter().map(|message| json!([message.role, self.paragraphs(&message.content)]));
        let mut turns: Vec<Value> = messages.collect();
        turns
            .extend(call.request.schema.as_ref().map(|schema| json!(["schema", self.paragraphs(&schema.to_string())])));
        turns.extend(call.reply.thinking.as_ref().map(|thinking| json!(["thinking", self.paragraphs(thinking)])));
        json!({
            "round": call.round, "purpose": call.purpose, "turns": turns, "reply": self.paragraphs(&call.reply.text),
            "cutOff": call.reply.cut_off, "usage": call.reply.usage,
        })
    }

    fn paragraphs(&mut self, text: &str) -> Vec<usize> {
        let number = |paragraph: &str| {
            self.texts.get_index_of(paragraph).unwrap_or_else(|| self.texts.insert_full(paragraph.to_owned()).0)
        };
        text.split_inclusive("\n\n").map(number).collect()
    }
}

fn finding(fate: Fate, found: &Diagnostic, graph: &str) -> Value {
    // Byte offsets mean nothing to a script, so it gets the text up to the fault, and the fault.
    let mark = found.span.and_then(|span| {
        let before = graph.get(..span.start)?.rsplit(['\n', '\r']).next()?;
        Some(json!({"line": span.line, "before": before, "text": graph.get(span.start..span.end)?}))
    });
    json!({
        "fate": fate, "code": found.code, "severity": found.severity, "message": found.message, "lines": found.lines,
        "fix": found.fix, "mark": mark,
    })
}

/// The verdict's own fields, but for those that the round has in another form.
fn explanation(verdict: &Verdict, board: Option<&Board>) -> Value {
    let world = |world: &World| {
        let cells = board.and_then(|board| filled_cells(board, world));
        json!({"title": world.title, "grids": grids(world), "cells": cells})
    };
    let mut fields = json!(verdict);
    fields["worlds"] = verdict.worlds.iter().map(world).collect();
    fields["caption"] = caption(verdict.status).into();
    fields["diagnostics"].take();
    fields["picture"].take();
    fields
}
