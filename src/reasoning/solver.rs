//! The loop's entry point.

use std::sync::Arc;

use super::{AnswerStatus, Caller, Problem, Prompts, Round, Sentence, Settings, Solution, final_answer};
use crate::Checker;
use crate::model::{Model, ModelError};
use crate::worker::Judge;

/// Why a problem got no [`Solution`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The model gave no reply.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A prompt, a pack or a setting cannot be used.
    #[error("{0}")]
    Setup(String),
}

/// Something that has just happened in the loop.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The model starts on a problem.
    #[non_exhaustive]
    Started {
        /// The problem's sentences.
        sentences: &'a [Sentence],
        /// The packs on offer.
        packs: &'a [String],
    },
    /// A graph was checked.
    #[non_exhaustive]
    Checked {
        /// The round's number, from 1.
        number: usize,
        /// The round.
        round: &'a Round,
    },
}

type Observer = dyn Fn(Event<'_>) + Send + Sync;

/// Has a model write a problem as a graph, and revise it until the checker proves an answer. Cheap to clone.
#[derive(Clone)]
pub struct Solver {
    pub(super) model: Arc<dyn Model>,
    pub(super) judge: Judge,
    pub(super) prompts: Prompts,
    pub(super) settings: Settings,
    pub(super) observer: Arc<Observer>,
}

impl Solver {
    /// A solver with the built-in packs and prompts, and the default settings.
    pub fn new(model: Arc<dyn Model>) -> Self {
        Self {
            model,
            judge: Judge::in_process(Checker::new()),
            prompts: Prompts::default(),
            settings: Settings::default(),
            observer: Arc::new(|_| {}),
        }
    }

    /// Uses this checker, with its packs and limits.
    pub fn with_checker(self, checker: Checker) -> Self {
        self.with_judge(Judge::in_process(checker))
    }

    pub(crate) fn with_judge(self, judge: Judge) -> Self {
        Self { judge, ..self }
    }

    /// Uses these prompts.
    pub fn with_prompts(self, prompts: Prompts) -> Self {
        Self { prompts, ..self }
    }

    /// Uses these settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Tells `observer` of each step as it happens.
    pub fn with_observer(self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self }
    }

    /// Solves one problem.
    pub async fn solve(&self, problem: &Problem) -> Result<Solution, SolveError> {
        let mut caller = Caller::new(self.model.as_ref());
        let prompt = self.prompts.render("problem.j2", minijinja::context! { problem })?;
        let answer = final_answer(&caller.ask_text("answer", prompt).await?, problem, self.prompts.words());
        let status = answer.as_ref().err().copied().unwrap_or(AnswerStatus::Unverified);
        let sentences = problem.sentences(self.prompts.words());
        Ok(Solution { sentences, calls: caller.calls, ..Solution::new(answer.ok(), status) })
    }

    /// Solves questions on one passage, giving a solution for each, in order.
    pub async fn solve_passage(&self, problems: &[Problem]) -> Result<Vec<Solution>, SolveError> {
        let mut solutions = Vec::new();
        for problem in problems {
            solutions.push(self.solve(problem).await?);
        }
        Ok(solutions)
    }
}
