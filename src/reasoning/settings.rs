//! The loop's settings.

use serde::{Deserialize, Serialize};

/// How a [`Solver`](super::Solver) works. Start from the default and change fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The most graphs that the model may write in one attempt at a question.
    pub rounds: usize,
    /// With no proof, abstain rather than let the model answer.
    pub strict: bool,
    /// The packs to offer. If empty, the problem's words choose them.
    pub packs: Vec<String>,
    /// How the graph is written.
    pub mode: Mode,
    /// What the model hears of the checker's findings.
    pub feedback: Feedback,
    /// The model answers from the checked graph even when there is a proof.
    pub model_answers: bool,
    /// Read each rule back to the model before a proof is accepted.
    pub review: bool,
    /// How many independent graphs vote.
    pub samples: usize,
    /// Questions on one passage share its graph, and so test each other.
    pub share_passage: bool,
    /// Those questions are all put in one call, and only the failures go back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub together: bool,
    /// The seed for [`Mode::Random`].
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rounds: 5,
            strict: false,
            packs: Vec::new(),
            mode: Mode::Auto,
            feedback: Feedback::Full,
            model_answers: false,
            review: false,
            samples: 1,
            share_passage: true,
            together: false,
            seed: 0,
        }
    }
}

/// How the model writes the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Guided where a small model meets a problem that guided mode can read, and otherwise whole.
    #[default]
    Auto,
    /// Each reply is a whole graph.
    Whole,
    /// One sentence at a time, choosing among readings.
    Guided,
    /// A control for experiments: guided, but chance makes the choices and no model is called.
    Random,
}

/// What the model hears when its graph does not hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Feedback {
    /// The findings.
    #[default]
    Full,
    /// Only that the graph is wrong.
    Bare,
    /// Nothing: the first graph is the last.
    None,
    /// Nothing of the checker's: it checks each graph itself, until it approves one.
    #[serde(rename = "self")]
    #[cfg_attr(feature = "cli", value(name = "self"))]
    SelfCheck,
}
