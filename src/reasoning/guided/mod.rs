//! Translation in small, constrained steps, for weak models.
//!
//! The pack's vocabulary and English word order give the options (`text`, `mentions`, `passage`). A model chooses
//! among them, a word or two at a time (`interview`), as a `reading` writes the graph. If that graph gives no answer,
//! `search` has the checker try the runners-up.
//!
//! This is no parser of English, and takes no more wordings: a clause that is not in one of its few plain forms is left
//! out and reported, since a guess at its meaning would end in a wrong proof.

mod asked;
mod choices;
mod counts;
mod interview;
mod lexicon;
mod mentions;
mod passage;
mod question;
mod reader;
mod reading;
mod referents;
mod rewording;
mod search;
mod statements;
mod text;
mod tokens;
mod triples;
mod vocabulary;

use std::sync::Arc;

use self::choices::{Answers, Overrides};
use self::interview::Interviewer;
use self::lexicon::{Lexicon, parse_versioned};
use self::passage::Passage;
use self::question::Question;
use self::reading::{NOT_READ, Reading};
use self::search::{Outcome, Search};
use self::vocabulary::{Hints, Vocabulary};
use super::{Caller, Draft, Round, SolveError, Task, Translator};
use crate::diagnostic::{Code, Diagnostic, Status};

/// Longer problems would keep a small model busy for too long.
const MOST_CHARACTERS: usize = 4000;
const MOST_MENTIONS: usize = 120;

/// A translator for this problem, unless its question is beyond guided mode or no pack has words for it.
pub(crate) fn translator<'a>(task: Task<'a>) -> Result<Option<Box<dyn Translator + 'a>>, SolveError> {
    let length: usize = task.sentences.iter().map(|sentence| sentence.text.chars().count()).sum();
    if length > MOST_CHARACTERS || !task.problem.documents.is_empty() {
        return Ok(None);
    }
    let lexicon: Arc<Lexicon> = Arc::new(data_file(task, "guided/english.toml", Lexicon::parse)?);
    let is_users_choice = !task.settings.packs.is_empty();
    let mut best: Option<Passage<'a>> = None;
    for packs in task.packs.chunks(if is_users_choice { task.packs.len().max(1) } else { 1 }) {
        let schema =
            task.runner.checker().packs().schema(packs).map_err(|error| SolveError::Setup(error.to_string()))?;
        let vocabulary = Vocabulary::new(schema, &lexicon).map_err(SolveError::Setup)?;
        let passage =
            Passage::new(task.sentences, task.prompts.words(), Arc::clone(&lexicon), packs.to_vec(), vocabulary);
        if passage.fit() > best.as_ref().map_or(0, Passage::fit) {
            best = Some(passage);
        }
    }
    let Some(passage) = best.filter(|passage| passage.mentions.len() <= MOST_MENTIONS) else { return Ok(None) };
    let Some(question) = Question::find(&passage) else { return Ok(None) };
    let general: Hints = data_file(task, "guided/examples.toml", parse_versioned)?;
    let interviewer =
        Interviewer::new(task, general.examples.into_iter().chain(passage.vocabulary.examples.iter().cloned()))?;
    let search = Search { task, passage, question, interviewer, answers: Answers::default() };
    Ok(Some(Box::new(GuidedTranslator { search, first: None, changes: None })))
}

fn data_file<T>(task: Task<'_>, name: &str, parse: fn(&str) -> Result<T, String>) -> Result<T, SolveError> {
    let text = task.prompts.files().find(|(file, _)| *file == name).map_or("", |(_, text)| text);
    parse(text).map_err(|problem| SolveError::Setup(format!("cannot use {name}: {problem}")))
}

/// Hands the loop the likeliest reading, and then the one that the search finds.
struct GuidedTranslator<'a> {
    search: Search<'a>,
    /// The likeliest reading, until the search has started from it.
    first: Option<Reading>,
    /// What the search chose differently.
    changes: Option<String>,
}

#[async_trait::async_trait]
impl Translator for GuidedTranslator<'_> {
    async fn first(&mut self, caller: &mut Caller<'_>) -> Result<Draft, SolveError> {
        let mut unlimited = usize::MAX;
        let Outcome::Read(reading) = self.search.read(&Overrides::new(), &mut unlimited, caller).await? else {
            return Ok(Draft::Missing);
        };
        Ok(Draft::Graph(self.first.insert(reading).graph.to_string()))
    }

    async fn revise(&mut self, caller: &mut Caller<'_>, last: &Round) -> Result<Option<Draft>, SolveError> {
        let unanswered =
            last.verdict.as_ref().filter(|verdict| verdict.answer.is_none() && verdict.status != Status::Unknown);
        let (Some(first), Some(verdict)) = (self.first.take(), unanswered) else { return Ok(None) };
        let Some(reading) = self.search.run(&first, verdict, caller).await? else { return Ok(None) };
        self.changes = Some(self.search.describe_changes(&reading)?);
        Ok(Some(Draft::Graph(reading.graph.to_string())))
    }

    fn findings(&self, graph: &str) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (line, comment) in crate::syntax::parse(graph).comments {
            if let Some(clause) = comment.strip_prefix(NOT_READ) {
                let message = format!("the graph leaves out this, {clause}");
                findings.push(Diagnostic::new(Code::NotRead, message).on_lines([line]));
            }
        }
        findings
    }

    fn last_feedback(&mut self) -> Option<String> {
        self.changes.take()
    }
}
