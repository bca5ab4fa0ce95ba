//! Checks an answer against a policy, claim by claim.
//!
//! A model writes down the question's facts without seeing the answer, and then the answer's claims without hearing how
//! any of them fared. So nothing that the answer takes for granted becomes a fact, and no claim is bent to pass.

mod case;
mod claims;
mod judge;
mod numerals;
mod result;
mod translate;

pub(crate) use self::case::Case;
pub use self::result::{Claim, ClaimOutcome, RightValue, Verification, VerificationStatus};
use super::{Prompts, SolveError};
use crate::Checker;
use crate::worker::CheckRunner;
pub(super) use translate::translate_and_verify;

/// Verifies an answer with no model, from a graph that has the question's facts, labelled `s1`, `s2` and so on, and the
/// answer's claims, labelled `a1`, `a2` and so on.
pub fn verify_graph(
    checker: &Checker,
    pack: &str,
    question: &str,
    answer: &str,
    graph: &str,
) -> Result<Verification, SolveError> {
    let (runner, prompts) = (CheckRunner::in_process(checker.clone()), Prompts::default());
    let case = Case::new(&runner, &prompts, &[pack.to_owned()], question, answer)?;
    futures::executor::block_on(verify_written(&case, graph))
}

pub(crate) async fn verify_written(case: &Case<'_>, graph: &str) -> Result<Verification, SolveError> {
    let limit = case.runner.checker().limits().input_bytes;
    if graph.len() > limit {
        return Err(SolveError::Setup(format!("the graph is longer than the limit `input_bytes`, {limit}")));
    }
    let graph = crate::syntax::Document::parse(graph);
    let facts = judge::Facts::check(case, &graph.filter(|entry| !case.is_of_answer(entry))).await;
    Ok(judge::verify(case, &facts, &graph.filter(|entry| case.is_of_answer(entry))).await)
}
