//! One line of `items.jsonl`.

use serde::{Deserialize, Serialize};

use crate::eval::Item;
use crate::reasoning::{AnswerStatus, Call, Round, Solution};

/// For a million tokens, in any one currency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prices {
    pub input: f64,
    pub output: f64,
    /// For input that was read from the provider's prompt cache, and written to it. Otherwise `input` applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
}

/// An item, and all that happened to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Its place among the chosen items, from 0 and over all shards.
    pub position: usize,
    /// By the published key.
    pub outcome: Outcome,
    /// The answer as it was scored.
    pub answer: Option<String>,
    /// Token F1, for text answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub f1: Option<f64>,
    /// Whether the answer is right by the corrected key; none if the errata leave the item out.
    pub corrected: Option<bool>,
    /// Why the item failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub spend: Spend,
    pub item: Item,
    /// With several samples, the first of those that won the vote. None if the item failed.
    pub solution: Option<Solution>,
    /// The remaining samples.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_samples: Vec<Solution>,
    /// For a failed item, the requests that were answered before the failure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls_before_failure: Vec<Call>,
}

impl Record {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        let samples = self.solution.iter().chain(&self.other_samples);
        samples.flat_map(|sample| &sample.calls).chain(&self.calls_before_failure)
    }

    pub fn status(&self) -> Option<AnswerStatus> {
        self.solution.as_ref().map(|solution| solution.status)
    }

    pub fn rounds(&self) -> &[Round] {
        self.solution.as_ref().map_or(&[], |solution| &solution.rounds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// The answer matches the key
    Correct,
    /// It does not
    Wrong,
    /// There was no proof, and guessing was not allowed
    Abstained,
    /// The reply held no answer
    Unreadable,
    /// The reply was cut off
    #[value(alias = "cut_off")]
    CutOff,
    /// A request failed, so there is no answer to judge
    Failed,
}

impl Outcome {
    /// The outcome as it is written in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Abstained => "abstained",
            Self::Unreadable => "unreadable",
            Self::CutOff => "cut_off",
            Self::Failed => "failed",
        }
    }
}

/// What an item, or a run, took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Spend {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Parts of `input_tokens`.
    pub cached_input_tokens: u64,
    pub cache_write_tokens: u64,
    /// None unless prices were given.
    pub cost: Option<f64>,
    pub seconds: f64,
}

impl Spend {
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_input_tokens = self.cached_input_tokens.saturating_add(other.cached_input_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.cost = other.cost.map(|cost| cost + self.cost.unwrap_or(0.0)).or(self.cost);
        self.seconds += other.seconds;
    }
}
