//! Every method behind one interface: problems in, solutions out.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::eval::baselines::{Baseline, Baselines};
use crate::model::Model;
use crate::problem::Problem;
use crate::reasoning::{Feedback, Mode, Prompts, Settings, Solution, SolveError, Solver};
use crate::worker::CheckRunner;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Method {
    /// The model writes a graph, and revises it until the checker proves an answer
    Triplecheck,
    /// Ablation: the first graph is the last
    NoFeedback,
    /// Ablation: the model hears only that its graph is wrong
    BareFeedback,
    /// Ablation: the model checks its graph itself, and hears nothing from the checker
    SelfFeedback,
    /// Ablation: the model answers from the checked graph
    ModelAnswers,
    /// Control: guided mode, with chance in the model's place
    RandomChoice,
    /// The answer alone
    Vanilla,
    /// Chain of thought
    Cot,
    /// Split the question, and answer the parts in turn
    LeastToMost,
    /// Extract a graph, plan a route through it, answer
    Structure,
    /// Reasoning with Graphs: the model checks its own graph
    Rwg,
    /// The same, with a list of the allowed relations
    RwgRelation,
}

impl Method {
    pub fn named(name: &str) -> Option<Self> {
        clap::ValueEnum::from_str(name, true).ok()
    }

    pub fn name(self) -> String {
        super::value_name(&self)
    }

    pub fn baseline(self) -> Option<Baseline> {
        match self {
            Self::Vanilla => Some(Baseline::Vanilla),
            Self::Cot => Some(Baseline::ChainOfThought),
            Self::LeastToMost => Some(Baseline::LeastToMost),
            Self::Structure => Some(Baseline::Structure),
            Self::Rwg | Self::RwgRelation => Some(Baseline::ReasoningWithGraphs),
            Self::Triplecheck
            | Self::NoFeedback
            | Self::BareFeedback
            | Self::SelfFeedback
            | Self::ModelAnswers
            | Self::RandomChoice => None,
        }
    }

    /// Applies an ablation to the loop's settings, and names the method that the settings then amount to.
    pub fn configure(self, settings: &mut Settings) -> Self {
        match self {
            Self::Triplecheck => {}
            Self::NoFeedback => settings.feedback = Feedback::None,
            Self::BareFeedback => settings.feedback = Feedback::Bare,
            Self::SelfFeedback => settings.feedback = Feedback::SelfCheck,
            Self::ModelAnswers => settings.model_answers = true,
            Self::RandomChoice => settings.mode = Mode::Random,
            _ => {
                *settings = Settings { rounds: settings.rounds, samples: settings.samples, ..Settings::default() };
                settings.share_passage = false;
                return self;
            }
        }
        // The control has no model whose answer it could fall back on.
        settings.strict |= settings.mode == Mode::Random;
        match settings {
            Settings { mode: Mode::Random, .. } => Self::RandomChoice,
            Settings { feedback: Feedback::None, .. } => Self::NoFeedback,
            Settings { feedback: Feedback::Bare, .. } => Self::BareFeedback,
            Settings { feedback: Feedback::SelfCheck, .. } => Self::SelfFeedback,
            Settings { model_answers: true, .. } => Self::ModelAnswers,
            _ => Self::Triplecheck,
        }
    }
}

/// A manifest's `method_parameters`: enough to replay the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Parameters {
    #[serde(flatten)]
    pub settings: Settings,
    /// For `rwg-relation`.
    pub relations: Vec<String>,
    /// What the model said of itself, which decides the requests that it gets.
    pub small_model: bool,
    pub accepts_grammar: bool,
}

/// A method with all that it needs but a model.
pub(crate) struct Procedure {
    pub method: Method,
    pub parameters: Parameters,
    pub prompts: Prompts,
    pub runner: CheckRunner,
}

impl Procedure {
    /// The samples for each problem. Several problems at once are questions on one passage.
    pub(super) async fn solve(
        &self,
        model: Arc<dyn Model>,
        problems: &[Problem],
    ) -> Result<Vec<Vec<Solution>>, SolveError> {
        let Parameters { settings, relations, .. } = &self.parameters;
        if let Some(baseline) = self.method.baseline() {
            let setup =
                &Baselines { model: model.as_ref(), prompts: &self.prompts, rounds: settings.rounds, relations };
            let samples =
                |problem| try_join_all((0..).take(settings.samples).map(move |n| setup.solve(baseline, problem, n)));
            return try_join_all(problems.iter().map(samples)).await;
        }
        let solver = Solver::new(model).with_runner(self.runner.clone());
        let solver = solver.with_prompts(self.prompts.clone()).with_settings(settings.clone());
        let solutions = match problems {
            [only] => vec![solver.solve(only).await?],
            several => solver.solve_passage(several).await?,
        };
        Ok(solutions.into_iter().map(|solution| vec![solution]).collect())
    }

    /// The hashes of the prompts and packs that this method reads.
    pub fn hashes(&self) -> Vec<(String, String)> {
        let is_baseline = self.method.baseline().is_some();
        let is_read = |name: &str| !name.contains('/') || name.starts_with("baselines/") == is_baseline;
        let prompts = self.prompts.files().filter(|(name, _)| is_read(name));
        let mut hashes =
            vec![("prompts".to_owned(), super::sha256(prompts.flat_map(|(name, text)| [name, "\0", text, "\0"])))];
        if !is_baseline {
            let checker = self.runner.checker();
            let packs = checker.packs().names().filter_map(|name| checker.packs().get(name).ok());
            let packs = packs.map(|pack| serde_json::json!(pack.source.files).to_string());
            hashes.push(("packs".to_owned(), super::sha256(packs)));
            hashes.push(("limits".to_owned(), super::sha256([serde_json::json!(checker.limits()).to_string()])));
        }
        hashes
    }
}
