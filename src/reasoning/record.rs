//! The record of solving a problem. Run folders store these types, so fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::model::{Reply, Request};
use crate::problem::Sentence;
use crate::verdict::Verdict;

/// What an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AnswerStatus {
    /// The checker proved it from the graph.
    Proved,
    /// The checker proved it from the graph and a pack's defaults.
    Assumed,
    /// It is the model's own answer.
    Unverified,
    /// There was no proof, and guessing was not allowed.
    Abstained,
    /// The model's reply held no answer.
    Unreadable,
    /// The model's reply was cut off.
    CutOff,
}

/// One graph, what the checker found, and what the model was told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// The graph's text.
    pub graph: String,
    /// The checker's verdict; none for a method that has no checker.
    pub verdict: Option<Verdict>,
    /// What went back to the model; none in the last round.
    pub feedback: Option<String>,
}

/// One request to the model, and its reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// The 1-based round that it served, or 0 if it belongs to none.
    pub round: usize,
    /// What it was for, in a word or two.
    pub purpose: String,
    /// The request.
    pub request: Request,
    /// The reply.
    pub reply: Reply,
    /// If it served several questions, how many. Each has a record of it, with its own share of the reply's tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_by: Option<usize>,
    /// Whether an earlier question has a record of it too. Leave these out to count calls.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
}

impl Call {
    pub(crate) fn new(round: usize, purpose: &str, request: Request, reply: Reply) -> Self {
        Self { round, purpose: purpose.to_owned(), request, reply, shared_by: None, is_copy: false }
    }

    /// The record for one of `count` questions. The shares add up to the whole.
    pub(super) fn share(&self, place: usize, count: usize) -> Self {
        let part = |total: u64| total / count as u64 + u64::from((place as u64) < total % count as u64);
        let mut share = Self { shared_by: (count > 1).then_some(count), is_copy: place > 0, ..self.clone() };
        share.reply.usage = self.reply.usage.map(part);
        share
    }
}

/// The answer to a problem, with everything that led to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Solution {
    /// An option's label, or a value.
    pub answer: Option<String>,
    /// What the answer rests on.
    pub status: AnswerStatus,
    /// The problem as the model saw it.
    #[serde(default)]
    pub sentences: Vec<Sentence>,
    /// The graphs, in order.
    #[serde(default)]
    pub rounds: Vec<Round>,
    /// Every request and reply, in order.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// The 1-based round whose graph gave the answer, or that the model answered from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub final_round: Option<usize>,
    /// How each graph voted, when there were several samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    /// The model's reason, if it found that no graph can decide the problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unfit: Option<String>,
}

impl Solution {
    /// An answer with no record yet.
    pub(crate) fn new(answer: Option<String>, status: AnswerStatus) -> Self {
        let (sentences, rounds, calls, votes) = Default::default();
        Self { answer, status, sentences, rounds, calls, final_round: None, votes, unfit: None }
    }
}

/// One sample's part in a vote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vote {
    /// Its final graph.
    pub graph: String,
    /// The answer that the graph proves, if any.
    pub answer: Option<String>,
    /// Whether it lost its vote when the model judged a world on which two graphs differ.
    pub refuted: bool,
}
