//! All of a passage's questions in one call, and then only those that failed.
//!
//! The reply has the passage's lines once, and each question's own under a heading. A question's graph is the former
//! and its own lines, never another question's. A line among the passage's that may be a supposition is an error.

use indexmap::IndexMap;
use minijinja::context;

use super::attempt::Attempt;
use super::parts::Parts;
use super::passage::{decide_again, flag_doubtful_proofs, objection};
use super::sharing::{is_whole, may_hold_for_all};
use super::whole::{Briefing, add_lines};
use super::{Caller, Draft, SolveError, Task};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::model::{Message, ModelError, Reply, Request, Role};
use crate::problem::Sentence;
use crate::syntax::Document;
use crate::syntax::ast::StatementKind;
use crate::verdict::Verdict;

/// More questions than this could outrun a model's limit on one reply.
pub(super) const MOST_QUESTIONS: usize = 10;

struct Sheet<'a> {
    attempts: Vec<Attempt<'a>>,
    passage: Document,
    /// Each question's own lines, once it has any.
    lines: Vec<Option<Document>>,
    /// Versions of the passage that broke too many proofs.
    refused: Vec<Document>,
    briefing: Briefing<'a>,
    caller: Caller<'a>,
}

/// The questions to put, by their place, each with its feedback if it has had a round.
type Asked = IndexMap<usize, Option<String>>;

/// Gives none if the questions do not fit the model's context together.
pub(super) async fn attempt_together<'a>(
    tasks: &[Task<'a>],
    sample: u32,
) -> Result<Option<Vec<Attempt<'a>>>, SolveError> {
    let mut sheet = Sheet {
        attempts: tasks.iter().map(|&task| Attempt::untranslated(task, sample, true)).collect(),
        passage: Document::default(),
        lines: vec![None; tasks.len()],
        refused: Vec::new(),
        briefing: Briefing::new(tasks[0]),
        caller: Caller::new(tasks[0].model),
    };
    sheet.caller.sample = sample;
    // Every call uses up a round of at least one question, so this ends.
    loop {
        let asked = sheet.unsettled()?;
        if asked.is_empty() {
            break;
        }
        match sheet.ask(&asked).await {
            Ok(reply) => sheet.take(&asked, &reply).await?,
            Err(SolveError::Model(ModelError::Overflow(_))) if sheet.is_blank() => return Ok(None),
            Err(SolveError::Model(ModelError::Overflow(_))) => break,
            Err(error) => return Err(error),
        }
    }
    flag_doubtful_proofs(&mut sheet.attempts);
    Ok(Some(sheet.attempts))
}

impl Sheet<'_> {
    fn is_blank(&self) -> bool {
        self.attempts.iter().all(|attempt| attempt.caller.calls.is_empty())
    }

    fn unsettled(&mut self) -> Result<Asked, SolveError> {
        let mut asked = Asked::new();
        for (index, attempt) in self.attempts.iter_mut().enumerate() {
            let feedback = attempt.feedback()?;
            if feedback.is_some() || attempt.rounds.is_empty() && attempt.unfit.is_none() {
                asked.insert(index, feedback);
            }
        }
        Ok(asked)
    }

    /// Makes one call, and gives each question its share of it.
    async fn ask(&mut self, asked: &Asked) -> Result<Reply, SolveError> {
        let request = Request { messages: self.conversation(asked)?, ..Request::default() };
        let last_graph = (!self.is_blank()).then(|| self.passage.source());
        let reply = self.briefing.ask(&mut self.caller, request, last_graph).await?;
        for call in self.caller.calls.drain(..) {
            for (place, (&index, feedback)) in asked.iter().enumerate() {
                let Attempt { caller, rounds, .. } = &mut self.attempts[index];
                caller.round = rounds.len() + 1;
                caller.calls.push(super::Call { round: caller.round, ..call.share(place, asked.len()) });
                if let Some(last) = rounds.last_mut() {
                    last.feedback.clone_from(feedback);
                }
            }
        }
        Ok(reply)
    }

    fn conversation(&self, asked: &Asked) -> Result<Vec<Message>, SolveError> {
        let part = |index: usize, in_question: bool| -> Vec<&Sentence> {
            self.attempts[index].task.sentences.iter().filter(|sentence| sentence.in_question == in_question).collect()
        };
        let question = |&index: &usize| {
            let options = &self.attempts[index].task.problem.options;
            context! { number => index + 1, sentences => part(index, true), options }
        };
        let prompts = self.attempts[0].task.prompts;
        let questions: Vec<_> = asked.keys().map(question).collect();
        let task = prompts.render("solve/together.j2", context! { passage => part(0, false), questions })?;
        let mut messages = vec![Message::new(Role::User, task)];
        if self.is_blank() {
            return Ok(messages);
        }

        let mut written = self.passage.to_string();
        // A fault in the passage's lines gets the same feedback from every question, and is told once.
        let mut by_feedback: IndexMap<&Option<String>, Vec<usize>> = IndexMap::new();
        for (&index, feedback) in asked {
            if let Some(lines) = &self.lines[index] {
                written += &format!("\n# question {}\n{lines}", index + 1);
            }
            by_feedback.entry(feedback).or_default().push(index + 1);
        }
        let faults: Vec<_> = by_feedback.iter().map(|(feedback, numbers)| context! { numbers, feedback }).collect();
        messages.push(Message::new(Role::Assistant, format!("```\n{}\n```", written.trim())));
        messages.push(Message::new(Role::User, prompts.render("solve/together-feedback.j2", context! { faults })?));
        Ok(messages)
    }

    async fn take(&mut self, asked: &Asked, reply: &Reply) -> Result<(), SolveError> {
        let Parts { passage, mut questions, unfit } = Parts::of(reply);
        let is_complete = asked.keys().all(|index| questions.contains_key(&(index + 1)));
        let has_any = asked.keys().any(|index| matches!(questions.get(&(index + 1)), Some(Draft::Graph(_))));
        let mut to_check = Vec::new();
        for &index in asked.keys() {
            let draft = match (questions.remove(&(index + 1)), &unfit) {
                (Some(Draft::Graph(lines)), _) => {
                    let lines = Document::parse(&lines);
                    // Where a heading is missing, two questions' lines may have run together.
                    if is_complete || ask_count(&lines) < 2 {
                        self.lines[index] = Some(lines);
                        to_check.push(index);
                        continue;
                    }
                    Draft::Missing
                }
                (Some(draft), _) => draft,
                (None, Some(reason)) => Draft::Unfit(reason.clone()),
                // A reply that did not get as far as this question costs it no round.
                (None, None) if reply.cut_off && has_any => continue,
                (None, None) if reply.cut_off => Draft::CutOff(String::new()),
                (None, None) if self.lines[index].is_some() => {
                    to_check.push(index);
                    continue;
                }
                (None, None) => Draft::Missing,
            };
            self.attempts[index].accept(draft).await?;
        }
        let revised = self.revised_passage(passage).await;
        self.decide(&to_check, revised).await
    }

    async fn revised_passage(&self, written: Document) -> Document {
        if written.is_empty() {
            self.passage.clone()
        } else if self.passage.is_empty() || is_whole(&written, &self.passage, true) {
            written
        } else {
            add_lines(self.attempts[0].task, &self.passage, &written).await
        }
    }

    /// Checks the questions that were just written, and the others too if the passage has changed.
    async fn decide(&mut self, written: &[usize], passage: Document) -> Result<(), SolveError> {
        let is_live = |index: &usize| self.attempts[*index].unfit.is_none();
        let all: Vec<usize> = (0..self.attempts.len()).filter(is_live).collect();
        let mut decided = self.check(if passage == self.passage { written } else { &all }, &passage).await;
        let outcomes = decided.iter().map(|(index, _, verdict)| (&self.attempts[*index], verdict));
        let mut objection = objection(outcomes, 0).filter(|_| passage != self.passage);
        if objection.is_none() {
            self.passage = passage;
        } else {
            decided = self.check(written, &self.passage).await;
            objection.take_if(|_| self.refused.contains(&passage));
            self.refused.push(passage);
        }

        for (index, graph, verdict) in decided {
            let attempt = &mut self.attempts[index];
            if !written.contains(&index) {
                decide_again(attempt, graph, verdict);
                continue;
            }
            attempt.accept_checked(graph, verdict).await?;
            if let Some(objection) = objection.as_ref().filter(|_| attempt.proof().is_none()) {
                let message = format!("{} So the change was undone.", objection.message);
                attempt.object(Diagnostic::new(Code::BreaksOtherQuestions, message));
            }
        }
        Ok(())
    }

    async fn check(&self, questions: &[usize], passage: &Document) -> Vec<(usize, String, Verdict)> {
        let sentences: Vec<Sentence> = self.attempts.iter().flat_map(|each| each.task.sentences).cloned().collect();
        let strays = passage.filter(|entry| !may_hold_for_all(entry, passage, &sentences));
        let mut decided = Vec::new();
        for &index in questions {
            let Some(lines) = &self.lines[index] else { continue };
            let graph = if is_whole(lines, passage, false) { lines.clone() } else { passage.merge(lines) };
            let stray_lines: Vec<usize> =
                graph.entries().iter().filter(|entry| strays.contains(entry)).map(|entry| entry.line).collect();
            let verdict = match stray_lines.is_empty() {
                true => self.attempts[index].check(graph.source()).await,
                false => not_of_passage(stray_lines),
            };
            decided.push((index, graph.to_string(), verdict));
        }
        decided
    }
}

fn ask_count(lines: &Document) -> usize {
    lines.entries().iter().filter(|entry| matches!(entry.statement, Some(StatementKind::Ask(_)))).count()
}

fn not_of_passage(lines: Vec<usize>) -> Verdict {
    let message = "These lines stand before every question, but are not known to be the passage's.";
    let fix = "write the passage's lines again, each with its sentence's label, and put the rest under `# question N`";
    Verdict::new(Status::Invalid, vec![Diagnostic::new(Code::NotOfPassage, message).on_lines(lines).with_fix(fix)])
}
