//! Several graphs vote. Where two disagree, the model judges a world that only one of them allows.

use std::cmp::Reverse;

use indexmap::IndexMap;
use minijinja::context;

use super::attempt::Attempt;
use super::{Caller, SolveError, Task, Vote, final_answer};
use crate::english::lower_words;
use crate::model::ModelError;
use crate::problem::Problem;
use crate::syntax::Document;
use crate::verdict::Difference;

pub(super) struct Election {
    pub votes: Vec<Vote>,
    /// The attempt whose proof won. There is none if no graph has a proof, if the vote is tied, or if as
    /// many attempts found the problem unfit.
    pub winner: Option<usize>,
}

pub(super) async fn elect(
    task: &Task<'_>,
    attempts: &[Attempt<'_>],
    caller: &mut Caller<'_>,
) -> Result<Election, SolveError> {
    let mut votes: Vec<Vote> = attempts
        .iter()
        .map(|attempt| Vote {
            graph: attempt.graph().unwrap_or_default().to_owned(),
            answer: attempt.proof(),
            refuted: false,
        })
        .collect();
    // Each judgement refutes at least one graph, so this ends.
    while let [first, second, ..] = by_answer(&votes).as_slice() {
        let Some(loser) = judge_between(task, caller, &votes, [first[0], second[0]]).await? else { break };
        let lost = votes[loser].clone();
        for vote in votes.iter_mut().filter(|vote| vote.answer == lost.answer && !vote.refuted) {
            vote.refuted = Document::parse(&vote.graph) == Document::parse(&lost.graph)
                || task.runner.diff(&vote.graph, &lost.graph).await == Difference::Equivalent;
        }
    }
    let refusals = attempts.iter().filter(|attempt| attempt.unfit.is_some()).count();
    let winner = match by_answer(&votes).as_slice() {
        [first, ..] if first.len() <= refusals => None,
        [first, second, ..] if first.len() == second.len() => None,
        groups => groups.first().map(|group| group[0]),
    };
    Ok(Election { votes, winner })
}

/// The standing votes grouped by answer, the largest group first.
fn by_answer(votes: &[Vote]) -> Vec<Vec<usize>> {
    let mut by_answer: IndexMap<String, Vec<usize>> = IndexMap::new();
    for (index, vote) in votes.iter().enumerate().filter(|(_, vote)| !vote.refuted) {
        if let Some(answer) = &vote.answer {
            by_answer.entry(answer.to_lowercase()).or_default().push(index);
        }
    }
    let mut groups: Vec<Vec<usize>> = by_answer.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

/// Which of two graphs is wrong about a world that separates them, if there is one and the model can tell.
async fn judge_between(
    task: &Task<'_>,
    caller: &mut Caller<'_>,
    votes: &[Vote],
    [first, second]: [usize; 2],
) -> Result<Option<usize>, SolveError> {
    let difference = task.runner.diff(&votes[first].graph, &votes[second].graph).await;
    let Difference::Different { allowed_by_first, world, broken_lines } = difference else { return Ok(None) };
    let (allowing, forbidding) = if allowed_by_first { (first, second) } else { (second, first) };
    let graph = Document::parse(&votes[forbidding].graph);
    let disputed: Vec<&String> = graph.on_lines(&broken_lines).flat_map(|entry| &entry.labels).collect();

    let prompt =
        task.prompts.render("solve/judge-world.j2", context! { sentences => task.sentences, world, disputed })?;
    let reply = match caller.ask_text("judge world", prompt).await {
        Err(ModelError::Overflow(_)) => return Ok(None),
        outcome => outcome?,
    };
    let answer = final_answer(&reply, &Problem::default(), task.prompts.words()).unwrap_or_default();
    Ok(match lower_words(&answer).first().map(String::as_str) {
        Some("yes") => Some(forbidding),
        Some("no") => Some(allowing),
        _ => None,
    })
}
