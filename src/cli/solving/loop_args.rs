//! The flags that set up the loop, for `solve` and `eval`.

use std::path::PathBuf;

use anyhow::ensure;

use crate::reasoning::{Feedback, Mode, Prompts, Settings};

#[derive(clap::Args, Clone, Debug)]
pub(in crate::cli) struct LoopArgs {
    /// The most graphs that the model may write for a question
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=100))]
    rounds: u16,
    /// With no proof, abstain instead of taking the model's own answer
    #[arg(long)]
    strict: bool,
    /// How the model writes the graph
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// What the model hears when its graph does not hold
    #[arg(long, value_enum, default_value_t)]
    feedback: Feedback,
    /// Let the model answer from the checked graph, even when there is a proof
    #[arg(long)]
    model_answers: bool,
    /// Read each rule back to the model in English before accepting a proof
    #[arg(long)]
    review: bool,
    /// Let this many independent attempts vote
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    samples: u16,
    /// Translate a passage anew for each of its questions, instead of sharing one graph
    #[arg(long)]
    each_alone: bool,
    /// Put all of a passage's questions in one call, and send back only those that fail
    #[arg(long, conflicts_with = "each_alone")]
    together: bool,
    /// A folder whose files replace built-in prompts and word lists; `triplecheck prompts` writes them out
    #[arg(long, value_name = "FOLDER")]
    prompts: Option<PathBuf>,
}

impl LoopArgs {
    pub fn settings(&self, packs: Vec<String>) -> anyhow::Result<Settings> {
        ensure!(
            !self.together || !matches!(self.mode, Mode::Guided | Mode::Random),
            "--together needs whole graphs; leave out --mode"
        );
        ensure!(
            !self.together || self.feedback != Feedback::SelfCheck,
            "--together sends back what the checker faults, which --feedback self must not tell"
        );
        Ok(Settings {
            rounds: self.rounds.into(),
            strict: self.strict,
            packs,
            mode: self.mode,
            feedback: self.feedback,
            model_answers: self.model_answers,
            review: self.review,
            samples: self.samples.into(),
            share_passage: !self.each_alone,
            together: self.together,
            ..Settings::default()
        })
    }

    /// The first flag given that only the loop heeds.
    pub fn first_loop_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--strict", self.strict),
            ("--mode", self.mode != Mode::default()),
            ("--feedback", self.feedback != Feedback::default()),
            ("--model-answers", self.model_answers),
            ("--review", self.review),
            ("--together", self.together),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn prompts(&self) -> anyhow::Result<Prompts> {
        Ok(self.prompts.as_ref().map(Prompts::from_folder).transpose()?.unwrap_or_default())
    }
}
