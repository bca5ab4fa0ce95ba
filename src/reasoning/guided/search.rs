//! Looks among the runners-up for the likeliest reading that the checker proves an answer from.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::choices::{Answers, Decision, Overrides, Topic};
use super::interview::Interviewer;
use super::passage::Passage;
use super::question::Question;
use super::reading::{self, Reading};
use crate::checker::Detail;
use crate::diagnostic::{Severity, Status};
use crate::reasoning::{Caller, Feedback, SolveError, Task};
use crate::verdict::Verdict;

/// The most doubt that a reading may carry beyond the likeliest one: it is about 400 times less likely.
const MOST_DOUBT: f64 = 6.0;
/// The most for a decision that nothing speaks against. Any problem has a proof once those may be changed at will.
const CLOSE_CALL: f64 = 1.0;
const MOST_READINGS: usize = 2000;
const MOST_CHECKS: usize = 150;
const MOST_NEW_QUERIES: usize = 6;

/// A reading that has not been tried.
struct Lead {
    doubt: f64,
    overrides: Overrides,
}

fn doubt(reading: &Reading) -> f64 {
    reading.decisions.iter().map(|decision| decision.options[decision.taken].1).sum()
}

/// The readings of one problem, and the model's answers that they rest on.
pub(super) struct Search<'a> {
    pub task: Task<'a>,
    pub passage: Passage<'a>,
    pub question: Question,
    pub interviewer: Interviewer<'a>,
    pub answers: Answers,
}

pub(super) enum Outcome {
    Read(Reading),
    /// It needs more answers than may be asked for.
    TooCostly,
    /// A reply named none of its options.
    Unanswered,
}

impl Search<'_> {
    pub async fn read(
        &mut self,
        overrides: &Overrides,
        queries_left: &mut usize,
        caller: &mut Caller<'_>,
    ) -> Result<Outcome, SolveError> {
        loop {
            let query = match reading::read(&self.passage, &self.question, &self.answers, overrides) {
                Ok(reading) => return Ok(Outcome::Read(reading)),
                Err(_) if *queries_left == 0 => return Ok(Outcome::TooCostly),
                Err(query) => query,
            };
            *queries_left -= 1;
            let Some(doubts) = self.interviewer.ask(&query, caller).await? else { return Ok(Outcome::Unanswered) };
            self.answers.insert(query, doubts);
        }
    }

    pub fn describe_changes(&self, reading: &Reading) -> Result<String, SolveError> {
        let mut lines = vec!["The likeliest other reading that gives an answer:".to_owned()];
        for decision in &reading.decisions {
            let (taken, doubt) = &decision.options[decision.taken];
            let Some((likeliest, _)) = decision.options.iter().find(|(_, other)| other < doubt && *other == 0.0) else {
                continue;
            };
            let label = &self.task.sentences[self.passage.text.tokens[decision.key.0].sentence].label;
            let wording = self.interviewer.wording(&decision.query)?;
            let question = wording.lines().last().unwrap_or_default();
            lines.push(format!("- {label}: {question} {taken} (instead of {likeliest})."));
        }
        Ok(lines.join("\n"))
    }

    /// Tries readings in order of doubt. A conflict casts doubt on the sentences that clash, and on guesses from names.
    pub async fn run(
        &mut self,
        start: &Reading,
        verdict: &Verdict,
        caller: &mut Caller<'_>,
    ) -> Result<Option<Reading>, SolveError> {
        let mut leads = self.leads(start, &Overrides::new(), verdict);
        let mut tried = BTreeSet::new();
        let mut checked = FxHashSet::from_iter([start.graph.to_string()]);
        let mut queries_left = MOST_NEW_QUERIES;
        while tried.len() < MOST_READINGS && checked.len() <= MOST_CHECKS {
            let likeliest =
                (0..leads.len()).min_by(|&first, &second| leads[first].doubt.total_cmp(&leads[second].doubt));
            let Some(Lead { overrides, .. }) = likeliest.map(|index| leads.swap_remove(index)) else { break };
            if !tried.insert(overrides.clone()) {
                continue;
            }
            let Outcome::Read(reading) = self.read(&overrides, &mut queries_left, caller).await? else { continue };
            if doubt(&reading) > MOST_DOUBT {
                continue;
            }
            let graph = reading.graph.to_string();
            if !checked.insert(graph.clone()) {
                // The same graph by another way, which may have opened new decisions.
                leads.extend(self.alternatives(&reading, &overrides, |_| false));
                continue;
            }
            let verdict = self.task.runner.check(&graph, Detail::Brief).await;
            match verdict.status {
                Status::Proved | Status::Assumed => return Ok(Some(reading)),
                // Each further check could take the whole time limit too.
                Status::Unknown => break,
                _ => leads.extend(self.leads(&reading, &overrides, &verdict)),
            }
        }
        Ok(None)
    }

    fn leads(&self, reading: &Reading, overrides: &Overrides, verdict: &Verdict) -> Vec<Lead> {
        let errors = verdict.diagnostics.iter().filter(|finding| finding.severity == Severity::Error);
        let lines = errors.flat_map(|finding| &finding.lines);
        let clashing: BTreeSet<usize> = lines.filter_map(|line| *reading.sources.get(line.checked_sub(1)?)?).collect();
        let is_located = self.task.settings.feedback == Feedback::Full && !clashing.is_empty();
        self.alternatives(reading, overrides, |decision| {
            let sentence = self.passage.text.tokens[decision.key.0].sentence;
            let is_involved = decision.key.1 == Topic::Type || !is_located || clashing.contains(&sentence);
            verdict.status == Status::Conflict && is_involved
        })
    }

    /// Every change of one more decision. Only a decision that `clashes` or left a gap is in real doubt: an open
    /// question is no evidence against the others.
    fn alternatives(&self, reading: &Reading, overrides: &Overrides, clashes: impl Fn(&Decision) -> bool) -> Vec<Lead> {
        let so_far = doubt(reading);
        let mut leads = Vec::new();
        for decision in reading.decisions.iter().filter(|decision| !overrides.contains_key(&decision.key)) {
            let topic = decision.key.1;
            let answers = &self.passage.lexicon.answers;
            let left_gap = [&answers.unnamed, &answers.neither].contains(&&decision.options[decision.taken].0);
            let is_given = topic == Topic::Number || self.question.decides(decision.key);
            let is_suspect = !is_given && (left_gap || clashes(decision));
            for (index, (label, doubt)) in decision.options.iter().enumerate() {
                if index != decision.taken && so_far + doubt <= MOST_DOUBT && (is_suspect || *doubt <= CLOSE_CALL) {
                    let mut overrides = overrides.clone();
                    overrides.insert(decision.key, label.clone());
                    leads.push(Lead { doubt: so_far + doubt, overrides });
                }
            }
        }
        leads
    }
}
