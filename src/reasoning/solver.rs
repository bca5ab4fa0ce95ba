//! The loop's entry point.

use std::sync::Arc;

use super::attempt::Attempt;
use super::conclusion::conclude;
use super::event::{Event, Observer};
use super::passage::attempt_in_turn;
use super::together::{self, attempt_together};
use super::verify::{Case, Verification, translate_and_verify};
use super::whole::WholeGraphs;
use super::{Feedback, Mode, Prompts, Settings, Solution, SolveError, Task, guided, pack_choice};
use crate::Checker;
use crate::diagnostic::Code;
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
        Ok(self.solve_all(std::slice::from_ref(problem), None).await?.remove(0))
    }

    /// Solves one problem from this graph on. The model is called only if there is something to tell it.
    pub async fn solve_from(&self, problem: &Problem, graph: &str) -> Result<Solution, SolveError> {
        if self.is_always_guided() {
            return Err(SolveError::Setup("guided mode cannot go on from a given graph; use whole graphs".to_owned()));
        }
        Ok(self.solve_all(std::slice::from_ref(problem), Some(graph)).await?.remove(0))
    }

    /// Solves several questions, giving a solution for each, in order. Neighbours with the same passage share its graph.
    pub async fn solve_passage(&self, problems: &[Problem]) -> Result<Vec<Solution>, SolveError> {
        // What one question tells of another is the checker's verdict, which a self-check must not get.
        let shares =
            self.settings.share_passage && self.settings.feedback != Feedback::SelfCheck && !self.is_always_guided();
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
            let count = 1 + others.iter().take_while(|other| shares && same_passage(first, other)).count();
            solutions.extend(self.solve_all(&rest[..count], None).await?);
            rest = &rest[count..];
        }
        Ok(solutions)
    }

    /// Checks each claim of an answer against the policy in [`Settings::packs`], given the facts in its question.
    pub async fn verify(&self, question: &str, answer: &str) -> Result<Verification, SolveError> {
        let case = Case::new(&self.runner, &self.prompts, &self.settings.packs, question, answer)?;
        translate_and_verify(&case, self.model.as_ref(), self.settings.rounds).await
    }

    async fn solve_all(&self, problems: &[Problem], start: Option<&str>) -> Result<Vec<Solution>, SolveError> {
        let is_small = self.model.is_small().await;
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
                is_small,
                observer: self.observer.as_ref(),
            })
            .collect();

        let is_guided = self.is_always_guided() || settings.mode == Mode::Auto && is_small;
        let mut attempts_by_task: Vec<Vec<Attempt<'_>>> = tasks.iter().map(|_| Vec::new()).collect();
        for sample in 0..settings.samples.max(1) as u32 {
            let attempts = match start {
                Some(graph) => vec![attempt_alone(tasks[0], Some(graph), sample).await?],
                None if is_guided => attempt_guided(&tasks, sample).await?,
                None => attempt_whole(&tasks, sample).await?,
            };
            attempts_by_task.iter_mut().zip(attempts).for_each(|(all, attempt)| all.push(attempt));
        }

        let mut solutions = Vec::new();
        for attempts in attempts_by_task {
            solutions.push(conclude(self.model.as_ref(), attempts, is_guided).await?);
        }
        Ok(solutions)
    }

    fn is_always_guided(&self) -> bool {
        matches!(self.settings.mode, Mode::Guided | Mode::Random)
    }
}

/// Under `auto`, what guided mode cannot read goes to whole graphs.
async fn attempt_guided<'a>(tasks: &[Task<'a>], sample: u32) -> Result<Vec<Attempt<'a>>, SolveError> {
    let (mut attempts, mut unread) = (Vec::new(), Vec::new());
    for &task in tasks {
        let (translator, falls_back) = (guided::translator(task)?, task.settings.mode == Mode::Auto);
        if translator.is_none() && falls_back {
            unread.push(task);
            attempts.push(None);
            continue;
        }
        let mut attempt = Attempt::start(task, translator, sample);
        attempt.run().await?;
        let is_read =
            attempt.verdict().is_some_and(|verdict| verdict.diagnostics.iter().all(|found| !found.is(Code::NotRead)));
        if falls_back && !is_read && attempt.proof().is_none() {
            attempt.hand_over(Box::new(WholeGraphs::new(task, None))).await?;
        }
        attempts.push(Some(attempt));
    }
    let mut whole = attempt_whole(&unread, sample).await?.into_iter();
    Ok(attempts.into_iter().filter_map(|attempt| attempt.or_else(|| whole.next())).collect())
}

async fn attempt_whole<'a>(tasks: &[Task<'a>], sample: u32) -> Result<Vec<Attempt<'a>>, SolveError> {
    match tasks {
        [] => Ok(Vec::new()),
        &[task] => Ok(vec![attempt_alone(task, None, sample).await?]),
        [first, ..] if !first.settings.together => attempt_in_turn(tasks, sample).await,
        _ => {
            let mut attempts = Vec::new();
            for some in tasks.chunks(tasks.len().div_ceil(tasks.len().div_ceil(together::MOST_QUESTIONS))) {
                attempts.extend(match attempt_together(some, sample).await? {
                    Some(together) => together,
                    None => attempt_in_turn(some, sample).await?,
                });
            }
            Ok(attempts)
        }
    }
}

async fn attempt_alone<'a>(task: Task<'a>, start: Option<&str>, sample: u32) -> Result<Attempt<'a>, SolveError> {
    let mut attempt = Attempt::start(task, Some(Box::new(WholeGraphs::new(task, None))), sample);
    if let Some(graph) = start {
        attempt.begin_with(graph).await?;
    }
    attempt.run().await?;
    Ok(attempt)
}
