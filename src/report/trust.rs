//! Coverage and precision at each level of trust, which show where to draw the line.

use serde::Serialize;

use super::statistics::{Rate, Tally};
use crate::eval::{Outcome, Record};
use crate::reasoning::AnswerStatus;

/// From the most trusted down.
const LEVELS: [AnswerStatus; 3] = [AnswerStatus::Proved, AnswerStatus::Assumed, AnswerStatus::Unverified];

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Level {
    pub status: AnswerStatus,
    #[serde(flatten)]
    pub alone: Answers,
    /// With the levels above it.
    pub or_better: Answers,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Answers {
    /// The share of all items that have such an answer.
    pub coverage: Rate,
    /// The share of those answers that match the published key.
    pub precision: Rate,
    /// By the corrected key, when errata touch the run.
    pub corrected_precision: Option<Rate>,
}

#[derive(Default)]
struct AnswerTally {
    coverage: Tally,
    precision: Tally,
    corrected_precision: Tally,
}

impl AnswerTally {
    fn add(&mut self, record: &Record, cluster: usize, is_accepted: bool) {
        self.coverage.add(cluster, is_accepted);
        if is_accepted {
            self.precision.add(cluster, record.outcome == Outcome::Correct);
            if let Some(right) = record.corrected {
                self.corrected_precision.add(cluster, right);
            }
        }
    }

    fn answers(&self, has_errata: bool) -> Answers {
        let corrected_precision = has_errata.then(|| self.corrected_precision.rate());
        Answers { coverage: self.coverage.rate(), precision: self.precision.rate(), corrected_precision }
    }
}

#[derive(Default)]
pub(super) struct TrustTally {
    alone: [AnswerTally; LEVELS.len()],
    or_better: [AnswerTally; LEVELS.len()],
}

impl TrustTally {
    pub fn add(&mut self, record: &Record, cluster: usize) {
        let rank = LEVELS.iter().position(|&level| record.status() == Some(level));
        for level in 0..LEVELS.len() {
            self.alone[level].add(record, cluster, rank == Some(level));
            self.or_better[level].add(record, cluster, rank.is_some_and(|rank| rank <= level));
        }
    }

    pub fn levels(&self, has_errata: bool) -> [Level; LEVELS.len()] {
        std::array::from_fn(|level| Level {
            status: LEVELS[level],
            alone: self.alone[level].answers(has_errata),
            or_better: self.or_better[level].answers(has_errata),
        })
    }
}
