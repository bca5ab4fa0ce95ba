//! Translation in one step: each reply is a whole graph.

use minijinja::context;

use super::extract::graph_in;
use super::passage::{Parts, complete};
use super::{Caller, Draft, Round, SolveError, Task, Translator, guides};
use crate::model::{Message, ModelError, Request, Role};

pub(super) struct WholeGraphs<'a> {
    task: Task<'a>,
    /// The statements of the passage, when an earlier question has had them written.
    passage: Option<String>,
    /// Examples are given up if the prompt does not fit the model's context.
    with_examples: bool,
}

impl<'a> WholeGraphs<'a> {
    pub fn new(task: Task<'a>, passage: Option<String>) -> Self {
        Self { task, passage, with_examples: true }
    }

    /// Only the latest graph is sent back, so the prompt keeps its prefix and does not grow with the rounds.
    fn request(&self, last: Option<&Round>) -> Result<Request, SolveError> {
        let Task { problem, sentences, packs, prompts, runner, .. } = self.task;
        let offer = guides::offer(runner.checker(), packs, last.map(|last| last.graph.as_str()), prompts.words());
        let system = prompts.render(
            "solve/system.j2",
            context! { with_examples => self.with_examples, ..minijinja::Value::from_serialize(offer) },
        )?;
        let passage = self.passage.as_ref().filter(|_| last.is_none());
        let task = prompts.render("solve/translate.j2", context! { sentences, options => problem.options, passage })?;
        let mut messages = vec![Message::new(Role::System, system), Message::new(Role::User, task)];
        if let Some(last) = last {
            messages.push(Message::new(Role::Assistant, format!("```\n{}\n```", last.graph)));
            messages.push(Message::new(Role::User, last.feedback.clone().unwrap_or_default()));
        }
        Ok(Request { messages, ..Request::default() })
    }

    async fn write(&mut self, caller: &mut Caller<'_>, last: Option<&Round>) -> Result<Draft, SolveError> {
        let purpose = if last.is_some() { "revise" } else { "translate" };
        let reply = match caller.ask(purpose, self.request(last)?).await {
            Err(ModelError::Overflow(_)) if self.with_examples => {
                self.with_examples = false;
                caller.ask(purpose, self.request(last)?).await?
            }
            outcome => outcome?,
        };
        Ok(match (graph_in(&reply), &self.passage) {
            (Draft::Graph(lines), Some(shared)) => {
                let latest = last
                    .map(|last| Parts::of(&last.graph, self.task.sentences).passage)
                    .filter(|passage| !passage.is_empty());
                Draft::Graph(complete(latest.as_ref().unwrap_or(shared), &lines, self.task.sentences))
            }
            (draft, _) => draft,
        })
    }
}

#[async_trait::async_trait]
impl Translator for WholeGraphs<'_> {
    async fn first(&mut self, caller: &mut Caller<'_>) -> Result<Draft, SolveError> {
        self.write(caller, None).await
    }

    async fn revise(&mut self, caller: &mut Caller<'_>, last: &Round) -> Result<Option<Draft>, SolveError> {
        self.write(caller, Some(last)).await.map(Some)
    }
}
