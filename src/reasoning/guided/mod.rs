//! Translation in small, constrained steps, for weak models.
//!
//! The pack's vocabulary and English word order give the options (`tokens`, `mentions`, `passage`). A model chooses
//! among them, a word or two at a time (`asking`), as the `reader` writes the graph. If that graph gives no answer,
//! `search` has the checker try the runners-up.

mod asking;
mod choices;
mod english;
mod mentions;
mod passage;
mod question;
mod reader;
mod referents;
mod rewording;
mod search;
mod statements;
mod tallies;
mod tokens;
mod vocabulary;

use std::sync::Arc;

use serde::de::DeserializeOwned;

use self::asking::Asker;
use self::choices::{Answers, Overrides};
use self::english::{English, parse_versioned};
use self::passage::Passage;
use self::question::Question;
use self::reader::{NOT_READ, Reading};
use self::vocabulary::{Hints, Vocabulary};
use super::{Caller, Draft, Round, SolveError, Task, Translator};
use crate::diagnostic::{Code, Diagnostic, Status};

pub(super) const TEMPLATES: &[(&str, &str)] =
    super::templates!["guided/system.j2", "guided/query.j2", "guided/examples.toml", "guided/english.toml"];

/// Longer problems would keep a small model busy for too long.
const MOST_CHARACTERS: usize = 4000;
const MOST_MENTIONS: usize = 120;

/// A translator for this problem, unless its question is beyond guided mode or no pack has words for it.
pub(crate) fn translator<'a>(task: Task<'a>) -> Result<Option<Box<dyn Translator + 'a>>, SolveError> {
    let length: usize = task.sentences.iter().map(|sentence| sentence.text.chars().count()).sum();
    if length > MOST_CHARACTERS || !task.problem.documents.is_empty() {
        return Ok(None);
    }
    let english: Arc<English> = Arc::new(data_file(task, "guided/english.toml")?);
    let is_users_choice = !task.settings.packs.is_empty();
    let mut best: Option<Passage<'a>> = None;
    for packs in task.packs.chunks(if is_users_choice { task.packs.len().max(1) } else { 1 }) {
        let schema =
            task.runner.checker().packs().schema(packs).map_err(|error| SolveError::Setup(error.to_string()))?;
        let vocabulary = Vocabulary::new(schema, &english).map_err(SolveError::Setup)?;
        let passage =
            Passage::new(task.sentences, task.prompts.words(), Arc::clone(&english), packs.to_vec(), vocabulary);
        if passage.fit() > best.as_ref().map_or(0, Passage::fit) {
            best = Some(passage);
        }
    }
    let Some(passage) = best.filter(|passage| passage.mentions.len() <= MOST_MENTIONS) else { return Ok(None) };
    let Some(question) = Question::find(&passage) else { return Ok(None) };
    let general: Hints = data_file(task, "guided/examples.toml")?;
    let asker = Asker::new(task, general.examples.into_iter().chain(passage.vocabulary.examples.iter().cloned()))?;
    Ok(Some(Box::new(Guide {
        task,
        passage,
        question,
        asker,
        answers: Answers::default(),
        first: None,
        changes: None,
    })))
}

fn data_file<T: DeserializeOwned>(task: Task<'_>, name: &str) -> Result<T, SolveError> {
    let text = task.prompts.files().find(|(file, _)| *file == name).map_or("", |(_, text)| text);
    parse_versioned(text).map_err(|problem| SolveError::Setup(format!("cannot use {name}: {problem}")))
}

struct Guide<'a> {
    task: Task<'a>,
    passage: Passage<'a>,
    question: Question,
    asker: Asker<'a>,
    answers: Answers,
    /// The likeliest reading, until the search has started from it.
    first: Option<Reading>,
    /// What the search chose differently.
    changes: Option<String>,
}

enum Outcome {
    Read(Reading),
    /// It needs more answers than may be asked for.
    TooCostly,
    /// A reply named none of its options.
    Unanswered,
}

impl Guide<'_> {
    async fn read(
        &mut self,
        overrides: &Overrides,
        queries_left: &mut usize,
        caller: &mut Caller<'_>,
    ) -> Result<Outcome, SolveError> {
        loop {
            let query = match reader::read(&self.passage, &self.question, &self.answers, overrides) {
                Ok(reading) => return Ok(Outcome::Read(reading)),
                Err(_) if *queries_left == 0 => return Ok(Outcome::TooCostly),
                Err(query) => query,
            };
            *queries_left -= 1;
            let Some(doubts) = self.asker.ask(&query, caller).await? else { return Ok(Outcome::Unanswered) };
            self.answers.insert(query, doubts);
        }
    }

    fn describe_changes(&self, reading: &Reading) -> Result<String, SolveError> {
        let mut lines = vec!["The likeliest other reading that gives an answer:".to_owned()];
        for decision in &reading.decisions {
            let (taken, doubt) = &decision.options[decision.taken];
            let Some((likeliest, _)) = decision.options.iter().find(|(_, other)| other < doubt && *other == 0.0) else {
                continue;
            };
            let label = &self.task.sentences[self.passage.text.tokens[decision.key.0].sentence].label;
            let wording = self.asker.wording(&decision.query)?;
            let question = wording.lines().last().unwrap_or_default();
            lines.push(format!("- {label}: {question} {taken} (instead of {likeliest})."));
        }
        Ok(lines.join("\n"))
    }
}

#[async_trait::async_trait]
impl Translator for Guide<'_> {
    async fn first(&mut self, caller: &mut Caller<'_>) -> Result<Draft, SolveError> {
        let mut unlimited = usize::MAX;
        let Outcome::Read(reading) = self.read(&Overrides::new(), &mut unlimited, caller).await? else {
            return Ok(Draft::Missing);
        };
        Ok(Draft::Graph(self.first.insert(reading).graph.clone()))
    }

    async fn revise(&mut self, caller: &mut Caller<'_>, last: &Round) -> Result<Option<Draft>, SolveError> {
        let unanswered =
            last.verdict.as_ref().filter(|verdict| verdict.answer.is_none() && verdict.status != Status::Unknown);
        let (Some(first), Some(verdict)) = (self.first.take(), unanswered) else { return Ok(None) };
        let Some(reading) = self.search(&first, verdict, caller).await? else { return Ok(None) };
        self.changes = Some(self.describe_changes(&reading)?);
        Ok(Some(Draft::Graph(reading.graph)))
    }

    fn findings(&self, graph: &str) -> Vec<Diagnostic> {
        let unread = graph.lines().zip(1..).filter_map(|(line, number)| Some((line.strip_prefix(NOT_READ)?, number)));
        let warn = |(rest, line)| {
            Diagnostic::new(Code::NotRead, format!("the graph leaves out this, {rest}")).on_lines([line])
        };
        unread.map(warn).collect()
    }

    fn last_feedback(&mut self) -> Option<String> {
        self.changes.take()
    }
}
