//! Makes the boards and drawings of rounds. It works when a view is made, so runs of any age get them.

use std::time::{Duration, Instant};

use super::drawing::{self, Drawing, free_form_picture};
use crate::diagnostic::{Severity, Status};
use crate::reasoning::Round;
use crate::verdict::board::Board;
use crate::verdict::{Detail, Picture, Verdict};
use crate::worker::CheckRunner;

/// A board gets this part of a check's time. With no causes to find, it gets half as much.
const SHARE_OF_A_CHECK: u64 = 4;

pub(crate) struct Illustrator {
    runner: CheckRunner,
    /// After this, boards stay undecided and old pictures stay as they are.
    deadline: Option<Instant>,
}

/// What illustrates one round.
pub(super) struct Plate {
    pub drawing: Drawing,
    /// An error says why the round has none.
    pub board: Result<Option<Board>, String>,
}

impl Illustrator {
    pub fn new(runner: CheckRunner) -> Self {
        Self { runner, deadline: None }
    }

    /// Limits the time for all rounds together.
    pub fn within(self, time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time), ..self }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn board(&self, graph: &str, verdict: &Verdict, with_causes: bool) -> Result<Option<Board>, String> {
        if verdict.status == Status::Invalid {
            return Ok(None);
        }
        let share = if with_causes { SHARE_OF_A_CHECK } else { 2 * SHARE_OF_A_CHECK };
        let time_ms = if self.is_out_of_time() { 0 } else { self.runner.checker().limits().time_ms / share };
        let board = self.runner.board_blocking(graph, time_ms, with_causes)?;
        let is_settled = |board: &&Board| board.cut_short.is_none() && verdict.status != Status::Unknown;
        match board.as_ref().filter(is_settled) {
            Some(board) if board.set_aside.is_empty() == (verdict.status == Status::Conflict) => {
                Err(format!("this version and these packs do not find the graph {}, as the run did", verdict.status))
            }
            _ => Ok(board),
        }
    }

    pub(super) fn board_of(&self, round: &Round, with_causes: bool) -> Result<Option<Board>, String> {
        round.verdict.as_ref().map_or(Ok(None), |verdict| self.board(&round.graph, verdict, with_causes))
    }

    pub(super) fn plates(&self, rounds: &[Round]) -> Vec<Plate> {
        let pictures: Vec<Picture> = rounds.iter().map(|round| self.picture(round)).collect();
        let plate = |(drawing, round)| Plate { drawing, board: self.board_of(round, true) };
        drawing::draw(&pictures).into_iter().zip(rounds).map(plate).collect()
    }

    /// The stored picture, or a new one in place of an older version's, if the check still comes out the same.
    fn picture(&self, round: &Round) -> Picture {
        let Some(verdict) = &round.verdict else { return free_form_picture(&round.graph) };
        let mut stored = verdict.picture.clone().unwrap_or_default();
        if !stored.is_outdated() {
            return stored;
        }
        let is_conflict = verdict.status == Status::Conflict;
        if !self.is_out_of_time() {
            let again = self.runner.check_blocking(&round.graph, Detail::Drawn);
            let agrees = again.status == verdict.status || (again.status.holds() && again.answer == verdict.answer);
            if let Some(picture) = again.picture.filter(|_| agrees) {
                return picture;
            }
        }
        let errors = verdict.diagnostics.iter().filter(|found| is_conflict && found.severity == Severity::Error);
        let conflict: Vec<usize> = errors.flat_map(|found| found.lines.clone()).collect();
        for edge in &mut stored.edges {
            edge.conflict = edge.lines.iter().any(|line| conflict.contains(line));
        }
        stored
    }
}
