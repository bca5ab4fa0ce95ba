//! Each baseline as a sequence of prompts.

use minijinja::{Value, context};

use super::replies::{approves, listed_questions, written_graph};
use crate::model::{Model, Reply};
use crate::problem::Problem;
use crate::reasoning::asks_for_count;
use crate::reasoning::{AnswerStatus, Caller, Prompts, Round, Solution, SolveError, final_answer, without_thinking};

const MOST_SUBQUESTIONS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Baseline {
    Vanilla,
    ChainOfThought,
    LeastToMost,
    Structure,
    /// Reasoning with Graphs (Han et al., 2025): the model checks its own graph.
    ReasoningWithGraphs,
}

/// What the baselines need besides a problem.
pub(crate) struct Baselines<'a> {
    pub model: &'a dyn Model,
    pub prompts: &'a Prompts,
    /// The most times that the model checks its graph.
    pub rounds: usize,
    /// The relations that its graph may use; any, if empty.
    pub relations: &'a [String],
}

impl Baselines<'_> {
    /// One attempt. Attempts with different values of `sample` are independent.
    pub async fn solve(&self, baseline: Baseline, problem: &Problem, sample: u32) -> Result<Solution, SolveError> {
        let mut attempt = Attempt { setup: self, problem, caller: Caller::new(self.model), rounds: Vec::new() };
        attempt.caller.sample = sample;
        let (template, values) = match baseline {
            Baseline::Vanilla => ("vanilla", context! {}),
            Baseline::ChainOfThought => ("cot", context! {}),
            Baseline::LeastToMost => ("least-to-most-answer", attempt.solve_subquestions().await?),
            Baseline::Structure => ("structure-answer", attempt.plan_route().await?),
            Baseline::ReasoningWithGraphs => ("rwg-answer", attempt.refine_graph().await?),
        };
        attempt.caller.round = 0;
        attempt.ask("answer", template, values).await?;
        let mut solution = Solution {
            final_round: Some(attempt.rounds.len()).filter(|&round| round > 0),
            sentences: problem.sentences(self.prompts.words()),
            rounds: attempt.rounds,
            calls: attempt.caller.calls,
            ..Solution::new(None, AnswerStatus::Unreadable)
        };
        read_answer(&mut solution, problem, self.prompts);
        Ok(solution)
    }
}

/// Sets a baseline's answer and status from its last reply.
pub(crate) fn read_answer(solution: &mut Solution, problem: &Problem, prompts: &Prompts) {
    let Some(call) = solution.calls.last() else { return };
    (solution.answer, solution.status) = match final_answer(&call.reply, problem, prompts.words()) {
        Ok(answer) => (Some(answer), AnswerStatus::Unverified),
        Err(status) => (None, status),
    };
}

struct Attempt<'a> {
    setup: &'a Baselines<'a>,
    problem: &'a Problem,
    caller: Caller<'a>,
    rounds: Vec<Round>,
}

impl Attempt<'_> {
    /// Returns the reply without its thinking.
    async fn ask(&mut self, purpose: &str, template: &str, values: Value) -> Result<String, SolveError> {
        let counts = asks_for_count(self.problem, self.setup.prompts.words());
        let values = context! { problem => self.problem, counts, relations => self.setup.relations, ..values };
        let prompt = self.setup.prompts.render(&format!("baselines/{template}.j2"), values)?;
        let Reply { text, .. } = self.caller.ask_text(purpose, prompt).await?;
        Ok(without_thinking(&text).trim().to_owned())
    }

    async fn solve_subquestions(&mut self) -> Result<Value, SolveError> {
        let list = self.ask("split", "least-to-most-split", context! { most => MOST_SUBQUESTIONS }).await?;
        let mut solved = Vec::new();
        for question in listed_questions(&list).into_iter().take(MOST_SUBQUESTIONS) {
            let answer = self.ask("subquestion", "least-to-most-step", context! { solved, question }).await?;
            solved.push(context! { question, answer });
        }
        Ok(context! { solved })
    }

    async fn first_graph(&mut self, template: &str) -> Result<String, SolveError> {
        self.caller.round = 1;
        let reply = self.ask("graph", template, context! {}).await?;
        Ok(written_graph(&reply).unwrap_or(reply))
    }

    async fn plan_route(&mut self) -> Result<Value, SolveError> {
        let graph = self.first_graph("structure-extract").await?;
        let plan = self.ask("plan", "structure-plan", context! { graph }).await?;
        self.rounds.push(Round { graph: graph.clone(), verdict: None, feedback: None });
        Ok(context! { graph, plan })
    }

    async fn refine_graph(&mut self) -> Result<Value, SolveError> {
        let mut graph = self.first_graph("rwg-build").await?;
        for round in 1..=self.setup.rounds {
            self.caller.round = round;
            let review = self.ask("verify", "rwg-verify", context! { graph }).await?;
            // With the graph unchanged, another round would only repeat this request.
            let Some(revised) = written_graph(&review).filter(|revised| *revised != graph && !approves(&review)) else {
                break;
            };
            self.rounds.push(Round { graph, verdict: None, feedback: Some(review) });
            graph = revised;
        }
        self.rounds.push(Round { graph: graph.clone(), verdict: None, feedback: None });
        Ok(context! { graph })
    }
}
