//! The loop's entry point.

use std::sync::Arc;

use super::attempt::Attempt;
use super::conclusion::conclude;
use super::event::{Event, Observer};
use super::passage::attempt_together;
use super::whole::WholeGraphs;
use super::{Mode, Prompts, Settings, Solution, SolveError, Task, guided, pack_choice};
use crate::Checker;
use crate::model::Model;
use crate::problem::{Problem, Sentence};
use crate::worker::CheckRunner;

/// Has a model write a problem as a graph, and revise it until the checker proves an answer. Cheap to clone.
#[derive(Clone)]
pub struct Solver {
    model: Arc<dyn Model>,
    runner: CheckRunner,
    prompts: Prompts,
    settings: Settings,
    observer: Arc<Observer>,
}

impl Solver {
    /// A solver with the built-in packs and prompts, and the default settings.
    pub fn new(model: Arc<dyn Model>) -> Self {
        Self {
            model,
            runner: CheckRunner::in_process(Checker::new()),
            prompts: Prompts::default(),
            settings: Settings::default(),
            observer: Arc::new(|_| {}),
        }
    }

    /// Uses this checker, with its packs and limits.
    pub fn with_checker(self, checker: Checker) -> Self {
        self.with_runner(CheckRunner::in_process(checker))
    }

    pub(crate) fn with_runner(self, runner: CheckRunner) -> Self {
        Self { runner, ..self }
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
        let mut solutions = self.solve_together(std::slice::from_ref(problem)).await?;
        Ok(solutions.remove(0))
    }

    /// Solves several questions, giving a solution for each, in order. Neighbours with the same passage share its graph.
    pub async fn solve_passage(&self, problems: &[Problem]) -> Result<Vec<Solution>, SolveError> {
        let shares = self.settings.share_passage && !self.is_guided().await;
        // The graph of a question over documents holds only what that question needs.
        let same_passage = |first: &Problem, second: &Problem| {
            first.passage == second.passage
                && !first.passage.is_empty()
                && first.documents.is_empty()
                && second.documents.is_empty()
        };
        let mut solutions = Vec::new();
        let mut rest = problems;
        while let [first, others @ ..] = rest {
            let together = 1 + others.iter().take_while(|other| shares && same_passage(first, other)).count();
            solutions.extend(self.solve_together(&rest[..together]).await?);
            rest = &rest[together..];
        }
        Ok(solutions)
    }

    async fn solve_together(&self, problems: &[Problem]) -> Result<Vec<Solution>, SolveError> {
        let Self { prompts, runner, settings, .. } = self;
        let sentences: Vec<Vec<Sentence>> = problems.iter().map(|problem| problem.sentences(prompts.words())).collect();
        let packs = pack_choice::choose(runner.checker(), &settings.packs, &problems[0])?;
        let tasks: Vec<Task<'_>> = problems
            .iter()
            .zip(&sentences)
            .map(|(problem, sentences)| Task {
                problem,
                sentences,
                packs: &packs,
                prompts,
                runner,
                settings,
                model: self.model.as_ref(),
                observer: self.observer.as_ref(),
            })
            .collect();

        let is_guided = self.is_guided().await;
        let mut attempts_by_task: Vec<Vec<Attempt<'_>>> = tasks.iter().map(|_| Vec::new()).collect();
        for sample in 0..settings.samples.max(1) as u32 {
            let attempts = match tasks.as_slice() {
                &[task] => vec![attempt_alone(task, is_guided, sample).await?],
                tasks => attempt_together(tasks, sample).await?,
            };
            attempts_by_task.iter_mut().zip(attempts).for_each(|(all, attempt)| all.push(attempt));
        }

        let mut solutions = Vec::new();
        for attempts in attempts_by_task {
            solutions.push(conclude(self.model.as_ref(), attempts, is_guided).await?);
        }
        Ok(solutions)
    }

    async fn is_guided(&self) -> bool {
        match self.settings.mode {
            Mode::Auto => self.model.is_small().await,
            Mode::Whole => false,
            Mode::Guided | Mode::Random => true,
        }
    }
}

async fn attempt_alone(task: Task<'_>, is_guided: bool, sample: u32) -> Result<Attempt<'_>, SolveError> {
    let translator =
        if is_guided { guided::translator(task)? } else { Some(Box::new(WholeGraphs::new(task, None)) as _) };
    let mut attempt = Attempt::start(task, translator, sample);
    attempt.run().await?;
    Ok(attempt)
}
