//! One attempt at one question: generate, check, feed back, revise.

use minijinja::context;

use super::feedback::Seen;
use super::review::Reviewer;
use super::{Caller, Draft, Event, Feedback, Round, SolveError, Task, Translator};
use crate::checker::Detail;
use crate::diagnostic::{Code, Diagnostic, Severity, Status};
use crate::model::ModelError;
use crate::problem::option_label;
use crate::syntax::{Document, Role};
use crate::verdict::Verdict;

/// The rounds spent on a question so far. It can be resumed when another question casts doubt on its graph.
pub(super) struct Attempt<'a> {
    pub task: Task<'a>,
    pub caller: Caller<'a>,
    pub rounds: Vec<Round>,
    /// The model's reason, once it has said that no graph can decide the question. That withdraws its graphs.
    pub unfit: Option<String>,
    /// None if there is no way to write a graph, or if the question is written together with others.
    translator: Option<Box<dyn Translator + 'a>>,
    /// Rounds that the model wrote; the others decide the question again on a revised passage.
    written: usize,
    seen: Seen,
    reviewer: Reviewer,
    /// The model repeated itself, or has nothing more to offer.
    is_stuck: bool,
}

impl<'a> Attempt<'a> {
    pub fn start(task: Task<'a>, translator: Option<Box<dyn Translator + 'a>>, sample: u32) -> Self {
        let mut attempt = Self::untranslated(task, sample, translator.is_some());
        attempt.translator = translator;
        attempt
    }

    /// An attempt that asks for no graph itself. `translates` says whether it will be given one.
    pub fn untranslated(task: Task<'a>, sample: u32, translates: bool) -> Self {
        let Task { sentences, packs, .. } = task;
        (task.observer)(Event::Started { sentences, packs, sample: sample as usize + 1, translates });
        let mut caller = Caller::new(task.model);
        caller.sample = sample;
        let (rounds, seen, reviewer) = Default::default();
        Self { task, caller, rounds, unfit: None, translator: None, written: 0, seen, reviewer, is_stuck: false }
    }

    /// Takes a graph that the model did not write as the first round.
    pub async fn begin_with(&mut self, graph: &str) -> Result<(), SolveError> {
        self.caller.round = 1;
        self.accept(Draft::Graph(graph.to_owned())).await?;
        self.written = 0;
        Ok(())
    }

    /// Has another translator begin anew, with rounds of its own.
    pub async fn hand_over(&mut self, mut translator: Box<dyn Translator + 'a>) -> Result<(), SolveError> {
        (self.written, self.caller.round) = (0, self.rounds.len() + 1);
        let draft = translator.first(&mut self.caller).await?;
        self.translator = Some(translator);
        self.accept(draft).await?;
        self.run().await
    }

    /// Spares the model the warnings and reviews of a passage that it has been through already.
    pub fn follow(&mut self, earlier: &Self) {
        self.seen.inherit_warnings(&earlier.seen);
        self.reviewer = earlier.reviewer.clone();
    }

    /// Goes on until there is a proof with nothing new to tell, or no point in asking again.
    pub async fn run(&mut self) -> Result<(), SolveError> {
        while let Some(draft) = self.next_draft().await? {
            self.accept(draft).await?;
        }
        Ok(())
    }

    /// Checks what the model wrote, and records the round.
    pub async fn accept(&mut self, draft: Draft) -> Result<(), SolveError> {
        let (graph, verdict) = match draft {
            Draft::Graph(graph) => {
                let mut verdict = self.check(&graph).await;
                add_findings(&mut verdict, self.translator.iter().flat_map(|translator| translator.findings(&graph)));
                (graph, verdict)
            }
            Draft::CutOff(text) => {
                (text, unusable(Code::CutOff, "The reply hit its length limit, so it was not checked."))
            }
            Draft::Missing => (String::new(), unusable(Code::NoGraph, "The reply held no graph.")),
            Draft::Unfit(reason) => {
                self.unfit = Some(reason);
                let rounds = self.rounds.len();
                self.caller.calls.iter_mut().filter(|call| call.round > rounds).for_each(|call| call.round = 0);
                return Ok(());
            }
        };
        self.accept_checked(graph, verdict).await
    }

    pub async fn accept_checked(&mut self, graph: String, mut verdict: Verdict) -> Result<(), SolveError> {
        self.written += 1;
        let document = Document::parse(&graph);
        let earlier = self.rounds.iter().rfind(|round| Document::parse(&round.graph) == document);
        let was_checked = |verdict: &Verdict| verdict.diagnostics.iter().all(|finding| !finding.is(Code::CutOff));
        let earlier = earlier.and_then(|round| round.verdict.as_ref());
        let repeats = earlier.is_some_and(|old| was_checked(old) == was_checked(&verdict));
        // Repeating a graph does not answer what the passage's other questions hold against it.
        let objections =
            earlier.iter().flat_map(|old| &old.diagnostics).filter(|finding| finding.is(Code::BreaksOtherQuestions));
        add_findings(&mut verdict, objections.cloned());
        let lets_proof_stand =
            verdict.diagnostics.iter().any(|finding| finding.is(Code::NoGraph)) && self.proof().is_some();
        self.is_stuck = repeats || lets_proof_stand;
        if self.task.settings.review && answer_of(&self.task, &graph, &verdict).is_some() {
            let doubts = self.reviewer.review(&self.task, &mut self.caller, &graph).await?;
            add_findings(&mut verdict, doubts);
        }
        self.record(graph, verdict);
        Ok(())
    }

    /// What to tell the model of its last round, unless that is settled or there is no point in asking again.
    pub fn feedback(&mut self) -> Result<Option<String>, SolveError> {
        let Self { task, seen, .. } = self;
        let Some(Round { graph, verdict: Some(verdict), .. }) = self.rounds.last() else { return Ok(None) };
        if self.is_stuck || self.unfit.is_some() || self.written >= task.settings.rounds {
            return Ok(None);
        }
        match task.settings.feedback {
            Feedback::None => Ok(None),
            // Even whether it is asked again must not depend on the verdict.
            Feedback::SelfCheck => task.prompts.render("solve/feedback-self.j2", context! {}).map(Some),
            _ if answer_of(task, graph, verdict).is_some() && !seen.has_news(graph, verdict) => Ok(None),
            _ => seen.tell(task, graph, verdict, self.translator.is_none()).map(Some),
        }
    }

    async fn next_draft(&mut self) -> Result<Option<Draft>, SolveError> {
        let feedback = self.feedback()?;
        let Self { caller, rounds, translator: Some(translator), unfit: None, .. } = self else { return Ok(None) };
        caller.round = rounds.len() + 1;
        let Some(last) = rounds.last_mut() else { return translator.first(caller).await.map(Some) };
        if feedback.is_none() {
            return Ok(None);
        }

        last.feedback = feedback;
        let calls_before = caller.calls.len();
        let draft = match translator.revise(caller, last).await {
            Err(SolveError::Model(ModelError::Overflow(_))) => None,
            outcome => outcome?,
        };
        let has_approved = self.task.settings.feedback == Feedback::SelfCheck && caller.calls.len() > calls_before;
        last.feedback = translator.last_feedback().or(last.feedback.take()).filter(|_| draft.is_some() || has_approved);
        self.is_stuck = draft.is_none();
        Ok(draft)
    }

    /// The verdict on a graph as a translation of the problem.
    pub async fn check(&self, graph: &str) -> Verdict {
        let Task { problem, prompts, runner, .. } = self.task;
        runner.check_in_words(graph, problem, prompts.words_file(), Detail::Drawn).await
    }

    fn record(&mut self, graph: String, verdict: Verdict) {
        let round = Round { graph, verdict: Some(verdict), feedback: None };
        (self.task.observer)(Event::Checked { number: self.rounds.len() + 1, round: &round });
        self.rounds.push(round);
    }

    /// Adds a round that the model did not write, and lets it respond.
    pub fn decide_again(&mut self, graph: String, verdict: Verdict) {
        self.record(graph, verdict);
        self.is_stuck = false;
    }

    /// Adds a finding to the round that stands.
    pub fn warn(&mut self, finding: Diagnostic) {
        if let Some(verdict) = self.standing().and_then(|index| self.rounds[index].verdict.as_mut()) {
            add_findings(verdict, [finding]);
        }
    }

    /// Adds a finding that the model may answer, though it has repeated itself.
    pub fn object(&mut self, finding: Diagnostic) {
        self.warn(finding);
        self.is_stuck = false;
    }

    /// The index of the model's last word: its latest graph that could be judged, or else the least broken one.
    /// So a proof is withdrawn by a revision that is open or in conflict, but not by a syntax error.
    pub fn standing(&self) -> Option<usize> {
        let faults = |round: &Round| match &round.verdict {
            Some(verdict) if verdict.status == Status::Unknown => 1,
            Some(verdict) if verdict.status == Status::Invalid => {
                let errors = verdict.diagnostics.iter().filter(|finding| finding.severity == Severity::Error);
                errors.map(|error| if error.lines.is_empty() { 1000 } else { 2 }).sum()
            }
            _ => 0_usize,
        };
        (0..self.rounds.len())
            .rev()
            .filter(|&index| self.unfit.is_none() && !self.rounds[index].graph.is_empty())
            .min_by_key(|&index| faults(&self.rounds[index]))
    }

    pub fn graph(&self) -> Option<&str> {
        Some(&self.rounds[self.standing()?].graph)
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.rounds[self.standing()?].verdict.as_ref()
    }

    /// The answer that the standing graph proves.
    pub fn proof(&self) -> Option<String> {
        answer_of(&self.task, self.graph()?, self.verdict()?)
    }
}

/// A verdict's answer in the problem's terms. A graph that leaves the options out may still prove one's value.
pub(super) fn answer_of(task: &Task<'_>, graph: &str, verdict: &Verdict) -> Option<String> {
    let (answer, problem) = (verdict.answer.as_ref()?, task.problem);
    if problem.options.is_empty() {
        return Some(answer.clone());
    }
    if Document::parse(graph).entries().iter().any(|entry| matches!(entry.role, Role::Option(_))) {
        return (0..problem.options.len()).map(option_label).find(|label| label.eq_ignore_ascii_case(answer));
    }
    problem.option_with_value(answer, task.prompts.words())
}

pub(super) fn add_findings(verdict: &mut Verdict, findings: impl IntoIterator<Item = Diagnostic>) {
    findings.into_iter().for_each(|finding| verdict.heed(finding));
}

fn unusable(code: Code, message: &str) -> Verdict {
    Verdict::new(Status::Invalid, vec![Diagnostic::new(code, message)])
}
