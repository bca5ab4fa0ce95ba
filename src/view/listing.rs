//! An item of a run in one row, and the filter that chooses rows.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::diagnostic::Status;
use crate::eval::{Outcome, Record};
use crate::reasoning::AnswerStatus;

/// `show --json` prints this, so fields are only ever added.
#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub id: String,
    pub outcome: Outcome,
    pub status: Option<AnswerStatus>,
    /// The status of the round that the answer rests on, or else of the last round.
    pub verdict: Option<Status>,
    pub answer: Option<String>,
    pub key: String,
    pub rounds: usize,
    pub hops: Option<u32>,
    pub tokens: u64,
    /// The diagnostic codes of every round.
    pub codes: BTreeSet<String>,
    pub question: String,
}

impl Row {
    pub fn of(record: &Record) -> Self {
        let verdicts = || record.rounds().iter().filter_map(|round| round.verdict.as_ref());
        let number = record.solution.as_ref().and_then(|solution| solution.final_round);
        let deciding = number.and_then(|number| record.rounds().get(number.checked_sub(1)?)).or(record.rounds().last());
        Self {
            id: record.item.id.clone(),
            outcome: record.outcome,
            status: record.status(),
            verdict: deciding.and_then(|round| round.verdict.as_ref()).map(|verdict| verdict.status),
            answer: record.answer.clone(),
            key: record.item.key.answer.clone(),
            rounds: record.rounds().len(),
            hops: record.item.hops,
            tokens: record.spend.tokens(),
            codes: verdicts().flat_map(|verdict| &verdict.diagnostics).map(|found| found.code.clone()).collect(),
            question: record.item.problem.question.clone(),
        }
    }

    /// The answer's status, then its round's if that differs: `unverified` and `conflict`, say.
    pub fn statuses(&self) -> Vec<String> {
        let mut names: Vec<String> = self.status.map(status_name).into_iter().collect();
        names.extend(self.verdict.map(|status| status.to_string()));
        names.dedup();
        names
    }
}

pub(super) fn status_name(status: AnswerStatus) -> String {
    serde_json::json!(status).as_str().unwrap_or_default().to_owned()
}

/// An item passes if it matches one value of each list that is not empty.
#[derive(Debug, Default)]
pub(crate) struct Filter {
    pub outcomes: Vec<Outcome>,
    pub statuses: Vec<String>,
    pub codes: Vec<String>,
}

impl Filter {
    pub fn passes(&self, row: &Row) -> bool {
        (self.outcomes.is_empty() || self.outcomes.contains(&row.outcome))
            && (self.statuses.is_empty() || row.statuses().iter().any(|status| self.statuses.contains(status)))
            && (self.codes.is_empty()
                || row.codes.iter().any(|code| self.codes.iter().any(|wanted| wanted.eq_ignore_ascii_case(code))))
    }
}
