//! From the attempts at a question to its answer.

use minijinja::context;
use serde_json::json;

use super::answer::asks_for_count;
use super::attempt::Attempt;
use super::vote::{Election, elect};
use super::{AnswerStatus, Call, Caller, Feedback, Mode, Solution, SolveError, Task, final_answer};
use crate::diagnostic::Status;
use crate::model::{Message, Model, Request, Role};
use crate::problem::option_label;

/// Enough for a label, a number or a name.
const BRIEF_ANSWER_TOKENS: u32 = 48;

/// `attempts` has one attempt for each sample.
pub(super) async fn conclude(
    model: &dyn Model,
    mut attempts: Vec<Attempt<'_>>,
    answers_briefly: bool,
) -> Result<Solution, SolveError> {
    let task = attempts[0].task;
    let mut caller = Caller::new(model);
    let Election { votes, winner } = elect(&task, &attempts, &mut caller).await?;
    let chosen = winner.or_else(|| attempts.iter().position(|attempt| attempt.unfit.is_some())).unwrap_or(0);
    let attempt = &attempts[chosen];
    let proof = winner.and_then(|_| attempt.proof());

    let may_guess = !task.settings.strict && task.settings.mode != Mode::Random;
    let (answer, status) = match proof {
        Some(answer) if !task.settings.model_answers || task.settings.mode == Mode::Random => {
            let is_assumed = attempt.verdict().is_some_and(|verdict| verdict.status == Status::Assumed);
            (Some(answer), if is_assumed { AnswerStatus::Assumed } else { AnswerStatus::Proved })
        }
        None if !may_guess => (None, AnswerStatus::Abstained),
        _ => match ask_model(&task, attempt, &mut caller, answers_briefly).await? {
            Ok(answer) => (Some(answer), AnswerStatus::Unverified),
            Err(status) => (None, status),
        },
    };

    let final_round = attempt.standing().map(|index| index + 1);
    let unfit = attempt.unfit.clone();
    let rounds = std::mem::take(&mut attempts[chosen].rounds);
    let calls_of = |(index, attempt): (usize, Attempt<'_>)| {
        attempt
            .caller
            .calls
            .into_iter()
            .map(move |call| Call { round: if index == chosen { call.round } else { 0 }, ..call })
    };
    let calls = attempts.into_iter().enumerate().flat_map(calls_of).chain(caller.calls).collect();
    let votes = if votes.len() > 1 { votes } else { Vec::new() };
    Ok(Solution { answer, status, sentences: task.sentences.to_vec(), rounds, calls, final_round, votes, unfit })
}

/// The model's own answer, from the text and its best graph.
async fn ask_model(
    task: &Task<'_>,
    attempt: &Attempt<'_>,
    caller: &mut Caller<'_>,
    answers_briefly: bool,
) -> Result<Result<String, AnswerStatus>, SolveError> {
    let Task { problem, prompts, .. } = *task;
    let counts = asks_for_count(problem, prompts.words());
    let holds = attempt.proof().is_some() && task.settings.feedback != Feedback::SelfCheck;
    let values = context! { problem, counts, graph => attempt.graph(), holds };
    let reply = if answers_briefly {
        // A small model reads slowly and rambles, so it is held to the bare answer.
        let labels: Vec<String> = (0..problem.options.len()).map(option_label).collect();
        let answer = match labels.is_empty() {
            true if counts => json!({ "type": "number" }),
            true => json!({ "type": "string" }),
            false => json!({ "type": "string", "enum": labels }),
        };
        let schema = json!({ "type": "object", "properties": { "answer": answer }, "required": ["answer"], "additionalProperties": false });
        let messages = vec![Message::new(Role::User, prompts.render("solve/answer-briefly.j2", values)?)];
        let request =
            Request { messages, schema: Some(schema), max_tokens: Some(BRIEF_ANSWER_TOKENS), ..Request::default() };
        caller.ask("answer", request).await?
    } else {
        caller.ask_text("answer", prompts.render("solve/answer.j2", values)?).await?
    };
    Ok(final_answer(&reply, problem, prompts.words()))
}
