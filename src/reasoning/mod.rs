//! The generate-check-revise loop, and the methods that it is compared with.

mod answer;
pub(crate) mod baselines;
mod caller;
pub(crate) mod guided;
mod prompts;
mod record;
mod sentences;
mod settings;
mod solver;
mod translator;

pub(crate) use answer::{final_answer, without_thinking};
pub(crate) use caller::Caller;
pub use prompts::Prompts;
pub(crate) use prompts::templates;
pub use record::{AnswerStatus, Call, Document, Problem, Round, Sentence, Solution, Vote};
pub(crate) use sentences::option_label;
pub use settings::{Feedback, Mode, Settings};
pub use solver::{Event, SolveError, Solver};
pub(crate) use translator::{Draft, Task, Translator};
