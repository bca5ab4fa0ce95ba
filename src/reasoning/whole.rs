//! Translation in one step: each reply is a whole graph.

use std::sync::LazyLock;

use minijinja::context;
use regex::Regex;

use super::extract::graph_in;
use super::sharing::{Division, is_whole, may_correct, with_definitions};
use super::{Caller, Draft, Feedback, Round, SolveError, Task, Translator, pack_choice, without_thinking};
use crate::checker::Detail;
use crate::diagnostic::Severity;
use crate::model::{Message, ModelError, Reply, Request, Role};
use crate::syntax::{Document, Entry};
use crate::text::pattern;

/// With the blank line, this cannot be an opening fence that follows some prose.
const CLOSING_FENCE: &str = "\n```\n\n";

static APPROVAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)verdict\W*approved\W*$"));

/// Puts the guide before a conversation about graphs.
pub(super) struct Briefing<'a> {
    task: Task<'a>,
    /// Examples are given up if the prompt does not fit the model's context.
    with_examples: bool,
}

impl<'a> Briefing<'a> {
    pub fn new(task: Task<'a>) -> Self {
        Self { task, with_examples: true }
    }

    pub async fn ask(
        &mut self,
        caller: &mut Caller<'_>,
        request: Request,
        last_graph: Option<&str>,
    ) -> Result<Reply, SolveError> {
        let purpose = if last_graph.is_some() { "revise" } else { "translate" };
        match caller.ask(purpose, self.briefed(request.clone(), last_graph)?).await {
            Err(ModelError::Overflow(_)) if self.with_examples => {
                self.with_examples = false;
                Ok(caller.ask(purpose, self.briefed(request, last_graph)?).await?)
            }
            outcome => Ok(outcome?),
        }
    }

    fn briefed(&self, mut request: Request, last_graph: Option<&str>) -> Result<Request, SolveError> {
        let Task { problem, packs, prompts, runner, is_small, .. } = self.task;
        let offer = pack_choice::offer(runner.checker(), packs, last_graph, prompts.words());
        let values = context! {
            is_small,
            has_options => !problem.options.is_empty(),
            with_examples => self.with_examples,
            ..minijinja::Value::from_serialize(offer)
        };
        request.messages.insert(0, Message::new(Role::System, prompts.render("solve/system.j2", values)?));
        Ok(request)
    }
}

pub(super) struct WholeGraphs<'a> {
    task: Task<'a>,
    /// The graph of an earlier question on the same passage.
    shared: Option<Division>,
    /// Whether the latest reply was a whole graph, and not only lines to add.
    wrote_whole: bool,
    briefing: Briefing<'a>,
}

impl<'a> WholeGraphs<'a> {
    pub fn new(task: Task<'a>, shared: Option<Division>) -> Self {
        Self { task, shared, wrote_whole: false, briefing: Briefing::new(task) }
    }

    /// Only the latest graph is sent back, so the prompt keeps its prefix and does not grow with the rounds.
    async fn ask(&mut self, caller: &mut Caller<'_>, last: Option<&Round>) -> Result<Reply, SolveError> {
        let Task { problem, sentences, prompts, settings, is_small, .. } = self.task;
        let passage = self.passage_to_show(last).map(Document::source);
        let task = prompts.render("solve/translate.j2", context! { sentences, options => problem.options, passage })?;
        let mut messages = vec![Message::new(Role::User, task)];
        if let Some(last) = last {
            messages.push(Message::new(Role::Assistant, format!("```\n{}\n```", last.graph)));
            messages.push(Message::new(Role::User, last.feedback.clone().unwrap_or_default()));
        }
        let mut request = Request { messages, ..Request::default() };
        // A small model may ramble on after its graph. A self-check ends in a verdict, which must not be lost.
        if is_small && (last.is_none() || settings.feedback != Feedback::SelfCheck) {
            request.stop = vec![CLOSING_FENCE.to_owned()];
        }
        self.briefing.ask(caller, request, last.map(|last| last.graph.as_str())).await
    }

    async fn read(&mut self, reply: &Reply, last: Option<&Round>) -> Draft {
        match (graph_in(reply), self.shared.clone()) {
            (Draft::Graph(lines), Some(shared)) => {
                Draft::Graph(self.complete(Document::parse(&lines), shared.passage, last).await.to_string())
            }
            (draft, _) => draft,
        }
    }

    /// A passage that may lack some of its lines is not shown, so that the model writes it anew.
    fn passage_to_show(&self, last: Option<&Round>) -> Option<&Document> {
        let shared = self.shared.as_ref()?;
        (last.is_none() && shared.doubtful.is_empty()).then_some(&shared.passage)
    }

    /// A whole graph from a reply that may hold only a question's lines, or may have rewritten the passage too.
    async fn complete(&mut self, reply: Document, shared: Document, last: Option<&Round>) -> Document {
        let earlier = Document::parse(last.map_or("", |last| &last.graph));
        let latest = Division::of(&earlier, self.task.sentences);
        let passage = if latest.passage.is_empty() {
            shared
        } else if self.wrote_whole {
            latest.passage.merge(&latest.doubtful)
        } else {
            latest.passage
        };
        self.wrote_whole = is_whole(&reply, &passage, self.passage_to_show(last).is_none());
        let graph = if self.wrote_whole { reply } else { add_lines(self.task, &passage, &reply).await };
        with_definitions(with_definitions(graph, &earlier), &passage)
    }
}

/// A line of the passage gives way only to one that cites its sentence, and only if it is at fault by itself or the
/// two cannot both hold.
pub(super) async fn add_lines(task: Task<'_>, passage: &Document, reply: &Document) -> Document {
    let added = reply.filter(|entry| !passage.contains(entry));
    let is_in_doubt = |old: &Entry| {
        added.entries().iter().any(|new| may_correct(new, old)) && passage.contains(old) && !reply.contains(old)
    };
    let mut graph = passage.merge(reply);
    while graph.entries().iter().any(is_in_doubt) {
        let verdict = task.runner.check(graph.source(), Detail::Brief).await;
        let mut corrected = Vec::new();
        for error in verdict.diagnostics.iter().filter(|finding| finding.severity == Severity::Error) {
            match graph.on_lines(&error.lines).collect::<Vec<_>>()[..] {
                [old] if is_in_doubt(old) => corrected.push(old.line),
                [old, new] if is_in_doubt(old) && added.contains(new) && may_correct(new, old) => {
                    corrected.push(old.line)
                }
                _ => {}
            }
        }
        if corrected.is_empty() {
            break;
        }
        graph = graph.filter(|entry| !corrected.contains(&entry.line));
    }
    graph
}

#[async_trait::async_trait]
impl Translator for WholeGraphs<'_> {
    async fn first(&mut self, caller: &mut Caller<'_>) -> Result<Draft, SolveError> {
        let reply = self.ask(caller, None).await?;
        Ok(self.read(&reply, None).await)
    }

    async fn revise(&mut self, caller: &mut Caller<'_>, last: &Round) -> Result<Option<Draft>, SolveError> {
        let reply = self.ask(caller, Some(last)).await?;
        if self.task.settings.feedback == Feedback::SelfCheck && APPROVAL.is_match(&without_thinking(&reply.text)) {
            return Ok(None);
        }
        Ok(Some(self.read(&reply, Some(last)).await))
    }
}
