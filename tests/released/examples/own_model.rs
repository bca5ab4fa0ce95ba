//! Runs the loop with a model of your own. This needs only the `reasoning` feature.

use std::sync::Arc;

use triplecheck::model::{Model, ModelError, Reply, Request};
use triplecheck::reasoning::{AnswerStatus, Problem, SolveError, Solver};

const PROBLEM: &str = "Omar speaks before Ines. Ines speaks before Pia. Who speaks before Ines?";

/// Stands in for a real model: it always writes the same graph.
struct Canned;

#[async_trait::async_trait]
impl Model for Canned {
    async fn complete(&self, _request: &Request) -> Result<Reply, ModelError> {
        let graph = "use ordering\ns1: (Omar, before, Ines)\ns2: (Ines, before, Pia)\ns3: ask (?, before, Ines)";
        Ok(Reply::new(format!("```\n{graph}\n```")))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), SolveError> {
    let solution = Solver::new(Arc::new(Canned)).solve(&Problem::from_text(PROBLEM)).await?;
    println!("{:?} after {} round(s)", solution.answer, solution.rounds.len());
    assert_eq!(solution.status, AnswerStatus::Proved);
    assert_eq!(solution.answer.as_deref(), Some("Omar"));
    Ok(())
}
