//! The other end of the Python package: one call a line of JSON, and one `result` or `error` for each.
//!
//! The two are built together, so this is no public format. A call that needs the caller's model sends a `request`
//! line, and reads the reply from the next line of input.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use clap::Parser;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Detail;
use crate::cli::checker_args::CheckerSetup;
use crate::cli::model_args::ModelArgs;
use crate::cli::solving::LoopArgs;
use crate::english::Words;
use crate::model::{Model, ModelError, Reply, Request};
use crate::problem::Problem;
use crate::reasoning::{Case, Prompts, Settings, Solution, Solver, graph_in, guide, verify_written};
use crate::worker::CheckRunner;
use crate::{eval, view};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Check { graph: String, problem: Option<Value>, brief: bool },
    Explain { graph: String, triple: String },
    Diff { first: String, second: String },
    Guide { pack: Option<String> },
    GraphIn { reply: String },
    Solve { problem: Value, start: Option<String>, model: ModelChoice },
    Verify { question: String, answer: String, graph: Option<String>, model: ModelChoice },
    Score { problem: Value, solution: Solution, expected: Value },
    GraphPage { graph: String, problem: Option<Value> },
    SolutionPage { problem: Value, solution: Solution },
}

#[derive(Deserialize)]
struct ModelChoice {
    is_yours: bool,
    flags: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    reasoning: LoopArgs,
    #[command(flatten)]
    model: ModelArgs,
}

struct Client {
    runner: CheckRunner,
    packs: Vec<String>,
}

pub(super) async fn serve(setup: CheckerSetup) -> anyhow::Result<()> {
    let client = Client { runner: CheckRunner::isolated(setup.checker), packs: setup.named_packs };
    while let Some(line) = receive()? {
        send(&match client.answer(&line).await {
            Ok(result) => json!({ "result": result }),
            Err(error) => json!({ "error": format!("{error:#}") }),
        })?;
    }
    Ok(())
}

fn receive() -> std::io::Result<Option<String>> {
    std::io::stdin().lines().next().transpose()
}

fn send(message: &Value) -> std::io::Result<()> {
    std::io::stdout().write_all(format!("{message}\n").as_bytes())
}

fn read_problem(problem: Value) -> anyhow::Result<Problem> {
    Problem::from_value(problem).context("cannot read the problem")
}

impl Client {
    async fn answer(&self, call: &str) -> anyhow::Result<Value> {
        let runner = &self.runner;
        Ok(match serde_json::from_str(call)? {
            Call::Check { graph, problem, brief } => {
                let detail = if brief { Detail::Brief } else { Detail::Explained };
                json!(runner.check_against_blocking(&graph, problem.map(read_problem).transpose()?.as_ref(), detail))
            }
            Call::Explain { graph, triple } => json!(runner.explain_blocking(&graph, &triple)),
            Call::Diff { first, second } => json!(runner.diff_blocking(&first, &second)),
            Call::Guide { pack } => json!(guide(runner.checker(), pack.as_deref())?),
            Call::GraphIn { reply } => json!(graph_in(&reply)),
            Call::Solve { problem, start, model } => {
                let (problem, solver) = (read_problem(problem)?, self.solver(&model).await?);
                json!(match start {
                    Some(graph) => solver.solve_from(&problem, &graph).await?,
                    None => solver.solve(&problem).await?,
                })
            }
            Call::Verify { question, answer, graph: Some(graph), .. } => {
                let prompts = Prompts::default();
                json!(verify_written(&Case::new(runner, &prompts, &self.packs, &question, &answer)?, &graph).await?)
            }
            Call::Verify { question, answer, graph: None, model } => {
                json!(self.solver(&model).await?.verify(&question, &answer).await?)
            }
            Call::Score { problem, solution, expected } => {
                let problem = read_problem(problem)?;
                let key = eval::key_of(expected, &problem.options)?;
                json!(eval::is_right(&solution, &eval::Item::new("", problem, key), &Words::built_in()))
            }
            Call::GraphPage { graph, problem } => {
                let problem = problem.map(read_problem).transpose()?;
                let verdict = runner.check_against_blocking(&graph, problem.as_ref(), Detail::Drawn);
                let illustrator = view::Illustrator::new(runner.clone());
                json!(view::graph_page(&illustrator, "Graph", &graph, &verdict, problem.as_ref()))
            }
            Call::SolutionPage { problem, solution } => {
                json!(view::solution_page(&view::Illustrator::new(runner.clone()), &read_problem(problem)?, &solution))
            }
        })
    }

    async fn solver(&self, choice: &ModelChoice) -> anyhow::Result<Solver> {
        let refusal = |error: clap::Error| anyhow!(error.to_string().lines().next().unwrap_or_default().to_owned());
        let Flags { reasoning, model } = Flags::try_parse_from(&choice.flags).map_err(refusal)?;
        let settings = Settings { seed: model.seed().into(), ..reasoning.settings(self.packs.clone())? };
        let model = if choice.is_yours { Arc::new(CallersModel) } else { model.build().await?.model };
        let solver = Solver::new(model).with_runner(self.runner.clone());
        Ok(solver.with_prompts(reasoning.prompts()?).with_settings(settings))
    }
}

struct CallersModel;

#[async_trait::async_trait]
impl Model for CallersModel {
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let exchange = || -> anyhow::Result<Reply> {
            send(&json!({ "request": request }))?;
            Ok(serde_json::from_str(&receive()?.context("the caller has gone")?)?)
        };
        exchange().map_err(|error| ModelError::Fatal(format!("cannot read the model's reply: {error:#}")))
    }
}
