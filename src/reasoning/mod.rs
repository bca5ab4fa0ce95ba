//! The generate-check-revise loop, and the methods that it is compared with.

pub(crate) mod baselines;
pub(crate) mod guided;
mod record;

pub use record::{AnswerStatus, Call, Document, Problem, Round, Sentence, Solution};
