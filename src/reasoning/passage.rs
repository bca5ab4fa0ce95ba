//! Questions on one passage share its graph, so each of them tests it.

use std::collections::VecDeque;

use super::attempt::{Attempt, add_findings, answer_of};
use super::extract::{essence, is_question_line, split_label};
use super::whole::WholeGraphs;
use super::{SolveError, Solver, Task};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::problem::Sentence;
use crate::verdict::Verdict;

/// A graph's lines, divided between the passage and the question.
pub(super) struct Parts {
    pub passage: String,
    pub question: String,
}

impl Parts {
    pub fn of(graph: &str, sentences: &[Sentence]) -> Self {
        let cites_question =
            |label: &str| sentences.iter().any(|sentence| sentence.in_question && sentence.label == label);
        let (mut passage, mut question) = (Vec::new(), Vec::new());
        for line in graph.lines() {
            let label = split_label(line).0;
            // An unlabelled line among the question's lines, such as a `define`, is the question's own.
            let is_own = is_question_line(line) || label.map_or(!question.is_empty(), cites_question);
            if is_own { &mut question } else { &mut passage }.push(line);
        }
        Self { passage: passage.join("\n"), question: question.join("\n") }
    }
}

/// A whole graph from a reply that may hold only a question's lines, or may have rewritten the passage too.
pub(super) fn complete(passage: &str, reply: &str, sentences: &[Sentence]) -> String {
    let (old, new) = (essence(passage), Parts::of(reply, sentences).passage);
    let is_use = |line: &&str| line.trim_start().starts_with("use ");
    let statements = essence(&new.lines().filter(|line| !is_use(line)).collect::<Vec<_>>().join("\n"));
    if statements.len() * 2 > old.len() && new.lines().any(|line| !line.trim_start().starts_with("define")) {
        return reply.to_owned();
    }
    // Otherwise each sentence that the reply cites with new lines takes those in place of its old ones.
    let is_old = |line: &str| essence(line).iter().any(|line| old.contains(line));
    let revised: Vec<&str> = new.lines().filter(|line| !is_old(line)).filter_map(|line| split_label(line).0).collect();
    let is_revised = |line: &str| split_label(line).0.is_some_and(|label| revised.contains(&label));
    let kept = passage.lines().filter(|line| !is_revised(line));
    kept.chain(reply.lines().filter(|line| is_revised(line) || !is_old(line))).collect::<Vec<_>>().join("\n")
}

/// The attempts at a passage's questions, and the version of its graph that they share.
struct Passage<'a> {
    attempts: Vec<Attempt<'a>>,
    shared: Option<String>,
    /// Versions that were replaced or refused. None comes back, so the revisions end.
    retired: Vec<Vec<String>>,
}

/// Attempts each question in turn. Whenever one has the passage revised, the others are decided again.
pub(super) async fn attempt_together<'a>(
    solver: &'a Solver,
    tasks: &[Task<'a>],
    sample: u32,
) -> Result<Vec<Attempt<'a>>, SolveError> {
    let mut passage = Passage { attempts: Vec::new(), shared: None, retired: Vec::new() };
    for &task in tasks {
        let translator = Box::new(WholeGraphs::new(task, passage.shared.clone()));
        let mut attempt = solver.start(task, Some(translator), sample);
        if let Some(earlier) = passage.attempts.last() {
            attempt.follow(earlier);
        }
        passage.attempts.push(attempt);
        let mut waiting = VecDeque::from([passage.attempts.len() - 1]);
        while let Some(index) = waiting.pop_front() {
            passage.attempts[index].run().await?;
            waiting.extend(passage.share_from(index).await);
        }
    }
    passage.flag_doubtful_proofs();
    Ok(passage.attempts)
}

impl Passage<'_> {
    /// Offers one question's version of the passage to the others. Returns the questions that need the model again.
    async fn share_from(&mut self, source: usize) -> Vec<usize> {
        let attempt = &self.attempts[source];
        let (Some(graph), Some(verdict)) = (attempt.graph(), attempt.verdict()) else { return Vec::new() };
        let offer = Parts::of(graph, attempt.task.sentences).passage;
        let version = essence(&offer);
        let is_known =
            self.shared.as_deref().map(essence).as_ref() == Some(&version) || self.retired.contains(&version);
        let is_usable = attempt.proof().is_some() || (self.shared.is_none() && verdict.status == Status::Open);
        if is_known || !is_usable || version.is_empty() {
            return Vec::new();
        }

        let mut decided = Vec::new();
        for (index, other) in self.attempts.iter().enumerate().filter(|&(index, _)| index != source) {
            let Some(parts) = other.graph().map(|graph| Parts::of(graph, other.task.sentences)) else { continue };
            let graph = format!("{offer}\n{}", parts.question);
            let verdict = other.check(&graph).await;
            decided.push((index, graph, verdict));
        }

        // A change that mends one question and breaks several has more likely bent a rule than repaired it.
        let breaks =
            |(index, _, verdict): &&(usize, String, Verdict)| self.attempts[*index].proof().is_some() && fails(verdict);
        let mends = |(index, _, verdict): &&(usize, String, Verdict)| {
            self.attempts[*index].proof().is_none() && verdict.answer.is_some()
        };
        let broken = decided.iter().filter(breaks).count();
        if broken > 1 + decided.iter().filter(mends).count() {
            self.retired.push(version);
            let message = format!(
                "With the passage's lines changed like this, {broken} other questions that had one answer no longer do."
            );
            let fix =
                "keep the change only if the text demands it; otherwise undo it and look at this question's lines";
            self.attempts[source].warn(Diagnostic::new(Code::BreaksOtherQuestions, message).with_fix(fix));
            return vec![source];
        }

        self.retired.extend(self.shared.replace(offer).as_deref().map(essence));
        decided.into_iter().map(|(index, graph, verdict)| self.decide_again(index, graph, verdict)).collect()
    }

    fn decide_again(&mut self, index: usize, graph: String, mut verdict: Verdict) -> usize {
        let attempt = &mut self.attempts[index];
        let outcome = match attempt.proof() {
            Some(old)
                if verdict.status != Status::Invalid && answer_of(&attempt.task, &verdict).as_ref() != Some(&old) =>
            {
                format!(" The earlier answer, {old}, is withdrawn.")
            }
            _ => String::new(),
        };
        let message =
            format!("The passage's lines were revised for another question, so this one was decided again.{outcome}");
        add_findings(&mut verdict, [Diagnostic::new(Code::PassageRevised, message)]);
        attempt.decide_again(graph, verdict);
        index
    }

    fn flag_doubtful_proofs(&mut self) {
        let failed = self.attempts.iter().filter(|attempt| attempt.verdict().is_some_and(fails)).count();
        for attempt in self.attempts.iter_mut().filter(|attempt| failed > 0 && attempt.proof().is_some()) {
            let message =
                format!("{failed} of the passage's other questions got no proof, so its lines may be at fault.");
            attempt.warn(Diagnostic::new(Code::PassageSuspect, message));
        }
    }
}

/// Whether a verdict counts against the passage. A syntax error or a limit says nothing about it.
fn fails(verdict: &Verdict) -> bool {
    matches!(verdict.status, Status::Open | Status::Conflict)
}
