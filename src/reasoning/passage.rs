//! Questions on one passage share its graph, so each of them tests it.

use std::collections::VecDeque;

use super::attempt::{Attempt, add_findings, answer_of};
use super::sharing::{Division, claim_count, with_definitions};
use super::whole::WholeGraphs;
use super::{SolveError, Task};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::syntax::Document;
use crate::verdict::Verdict;

/// The attempts at a passage's questions, and the version of its graph that they share.
struct Passage<'a> {
    attempts: Vec<Attempt<'a>>,
    shared: Option<Division>,
    /// Versions that were replaced or refused. None comes back, so the revisions end.
    retired: Vec<Document>,
}

/// Attempts each question in turn. Whenever one has the passage revised, the others are decided again.
pub(super) async fn attempt_in_turn<'a>(tasks: &[Task<'a>], sample: u32) -> Result<Vec<Attempt<'a>>, SolveError> {
    let mut passage = Passage { attempts: Vec::new(), shared: None, retired: Vec::new() };
    for &task in tasks {
        let translator = Box::new(WholeGraphs::new(task, passage.shared.clone()));
        let mut attempt = Attempt::start(task, Some(translator), sample);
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
    flag_doubtful_proofs(&mut passage.attempts);
    Ok(passage.attempts)
}

impl Passage<'_> {
    /// Offers one question's version of the passage to the others. Returns the questions that need the model again.
    async fn share_from(&mut self, source: usize) -> Vec<usize> {
        let attempt = &self.attempts[source];
        let (Some(graph), Some(verdict)) = (attempt.graph(), attempt.verdict()) else { return Vec::new() };
        let offer = Division::of(&Document::parse(graph), attempt.task.sentences);
        let shared = self.shared.as_ref().map(|shared| &shared.passage);
        let is_usable = attempt.proof().is_some() || (shared.is_none() && verdict.status == Status::Open);
        if !is_usable || offer.passage.is_empty() || self.retired.contains(&offer.passage) {
            return Vec::new();
        }
        // A version that may lack some of the passage's lines must not take them from the other questions.
        let may_take_lines =
            !offer.doubtful.is_empty() && shared.is_none_or(|shared| claim_count(&offer.passage) < claim_count(shared));
        if may_take_lines || shared == Some(&offer.passage) {
            if shared.is_none() || offer.doubtful.is_empty() {
                self.shared = Some(offer);
            }
            return Vec::new();
        }

        let mut decided = Vec::new();
        for (index, other) in self.attempts.iter().enumerate().filter(|&(index, _)| index != source) {
            let Some(earlier) = other.graph().map(Document::parse) else { continue };
            let question = Division::of(&earlier, other.task.sentences).question;
            let graph = with_definitions(offer.passage.merge(&question), &earlier).to_string();
            let verdict = other.check(&graph).await;
            decided.push((index, graph, verdict));
        }

        let outcomes = decided.iter().map(|(index, _, verdict)| (&self.attempts[*index], verdict));
        if let Some(objection) = objection(outcomes, 1) {
            self.retired.push(offer.passage);
            self.attempts[source].warn(objection);
            return vec![source];
        }

        self.retired.extend(self.shared.replace(offer).map(|replaced| replaced.passage));
        let changed = decided.iter().map(|&(index, ..)| index).collect();
        for (index, graph, verdict) in decided {
            decide_again(&mut self.attempts[index], graph, verdict);
        }
        changed
    }
}

/// A revision that breaks more proofs than it gains has more likely bent a rule than repaired it.
/// `outcomes` has questions with their verdicts under it, and `gained` counts any further proofs.
pub(super) fn objection<'r, 'a: 'r>(
    outcomes: impl IntoIterator<Item = (&'r Attempt<'a>, &'r Verdict)>,
    mut gained: usize,
) -> Option<Diagnostic> {
    let mut broken = 0;
    for (attempt, verdict) in outcomes {
        match attempt.proof() {
            Some(_) => broken += usize::from(fails(verdict)),
            None => gained += usize::from(verdict.answer.is_some()),
        }
    }
    let message = format!(
        "With the passage's lines changed like this, {broken} other questions that had one answer no longer do."
    );
    let fix = "keep the change only if the text demands it; otherwise undo it and look at this question's lines";
    (broken > gained.max(1)).then(|| Diagnostic::new(Code::BreaksOtherQuestions, message).with_fix(fix))
}

pub(super) fn decide_again(attempt: &mut Attempt<'_>, graph: String, mut verdict: Verdict) {
    let outcome = match attempt.proof() {
        Some(old)
            if verdict.status != Status::Invalid
                && answer_of(&attempt.task, &graph, &verdict).as_ref() != Some(&old) =>
        {
            format!(" The earlier answer, {old}, is withdrawn.")
        }
        _ => String::new(),
    };
    let message =
        format!("The passage's lines were revised for another question, so this one was decided again.{outcome}");
    add_findings(&mut verdict, [Diagnostic::new(Code::PassageRevised, message)]);
    attempt.decide_again(graph, verdict);
}

pub(super) fn flag_doubtful_proofs(attempts: &mut [Attempt<'_>]) {
    let failed = attempts.iter().filter(|attempt| attempt.verdict().is_some_and(fails)).count();
    for attempt in attempts.iter_mut().filter(|attempt| failed > 0 && attempt.proof().is_some()) {
        let message = format!("{failed} of the passage's other questions got no proof, so its lines may be at fault.");
        attempt.warn(Diagnostic::new(Code::PassageSuspect, message));
    }
}

/// Whether a verdict counts against the passage. A syntax error or a limit says nothing about it.
fn fails(verdict: &Verdict) -> bool {
    matches!(verdict.status, Status::Open | Status::Conflict)
}
