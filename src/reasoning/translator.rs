//! The seam between the loop and the ways of writing a graph.

use super::event::Observer;
use super::{Caller, Prompts, Round, Settings, SolveError};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::problem::{Problem, Sentence};
use crate::worker::CheckRunner;

/// One problem, with all that is needed to translate it.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub problem: &'a Problem,
    pub sentences: &'a [Sentence],
    /// The names of the packs chosen for it, the best fit first.
    pub packs: &'a [String],
    pub prompts: &'a Prompts,
    pub runner: &'a CheckRunner,
    pub settings: &'a Settings,
    pub model: &'a dyn Model,
    pub is_small: bool,
    pub(super) observer: &'a Observer,
}

/// What came of asking for a graph.
pub(crate) enum Draft {
    Graph(String),
    /// The reply was cut off, so this text is not checked.
    CutOff(String),
    /// The reply held no graph.
    Missing,
    /// The model finds that no graph can decide the problem, for this reason.
    Unfit(String),
}

/// Writes graphs. The loop checks them, words the feedback, decides when to stop, and answers.
#[async_trait::async_trait]
pub(crate) trait Translator: Send {
    async fn first(&mut self, caller: &mut Caller<'_>) -> Result<Draft, SolveError>;

    /// `last` has its verdict and its feedback. `None` means that there is nothing more to try.
    async fn revise(&mut self, caller: &mut Caller<'_>, last: &Round) -> Result<Option<Draft>, SolveError>;

    /// What the translator itself knows to be amiss with a graph that it wrote.
    fn findings(&self, _graph: &str) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// What the model was really told in the last revision, where that was not the loop's own feedback.
    fn last_feedback(&mut self) -> Option<String> {
        None
    }
}
