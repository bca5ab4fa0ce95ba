//! The generate-check-revise loop.

mod answer;
mod attempt;
mod caller;
mod conclusion;
mod error;
mod event;
mod extract;
mod feedback;
pub(crate) mod guided;
mod pack_choice;
mod parts;
mod passage;
mod prompts;
mod record;
mod review;
mod settings;
mod sharing;
mod solver;
mod together;
mod translator;
mod verify;
mod vote;
mod whole;

#[cfg(feature = "cli")]
pub(crate) use answer::number_in;
pub(crate) use answer::{asks_for_count, final_answer, without_thinking};
pub(crate) use caller::Caller;
pub use error::SolveError;
pub use event::Event;
pub(crate) use extract::closed_fences;
pub use pack_choice::guide;
pub use prompts::Prompts;
pub use record::{AnswerStatus, Call, Round, Solution, Vote};
pub use settings::{Feedback, Mode, Settings};
pub use solver::Solver;
pub(crate) use translator::{Draft, Task, Translator};
pub(crate) use verify::{Case, verify_written};
pub use verify::{Claim, ClaimOutcome, RightValue, Verification, VerificationStatus, verify_graph};

pub use crate::problem::{Document, Problem, Sentence};

/// The final graph of a model's raw reply, without its thinking, drafts and prose.
pub fn graph_in(reply: &str) -> Option<String> {
    match extract::graph_in(&crate::model::Reply::new(reply)) {
        Draft::Graph(graph) => Some(graph),
        _ => None,
    }
}

/// Runs every reader of a model's reply on this text, for fuzzing.
#[doc(hidden)]
pub fn read_reply(text: &str) {
    let (reply, problem) = (crate::model::Reply::new(text), Problem::from_text(text));
    let words = crate::english::Words::built_in();
    let with_options = Problem { options: vec![String::new(); 5], ..Problem::default() };
    let _ = [&problem, &with_options].map(|problem| final_answer(&reply, problem, &words));
    parts::Parts::of(&reply);
    if let Draft::Graph(graph) = extract::graph_in(&reply) {
        crate::fidelity::check_text(&graph, text, &crate::Checker::new());
    }
}
