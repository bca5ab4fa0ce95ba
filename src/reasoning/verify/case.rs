//! A question and its answer, as numbered sentences.

use std::sync::Arc;

use minijinja::context;

use crate::packs::schema::Schema;
use crate::problem::{Problem, Sentence};
use crate::reasoning::{Prompts, SolveError, pack_choice};
use crate::syntax::Entry;
use crate::syntax::ast::ExprKind;
use crate::worker::CheckRunner;

/// Each claim costs a check of its own.
const MOST_SENTENCES: usize = 200;
const MOST_BYTES: usize = 20_000;

pub(crate) struct Case<'a> {
    pub(super) runner: &'a CheckRunner,
    pub(super) prompts: &'a Prompts,
    pub(super) packs: Vec<String>,
    pub(super) schema: Arc<Schema>,
    /// The question as a text that facts are compared with.
    pub(super) problem: Problem,
    pub(super) question: Vec<Sentence>,
    pub(super) answer: Vec<Sentence>,
}

impl<'a> Case<'a> {
    pub fn new(
        runner: &'a CheckRunner,
        prompts: &'a Prompts,
        packs: &[String],
        question: &str,
        answer: &str,
    ) -> Result<Self, SolveError> {
        if packs.is_empty() {
            return Err(SolveError::Setup("name the pack that holds the policy".to_owned()));
        }
        let schema = runner.checker().packs().schema(packs).map_err(|error| SolveError::Setup(error.to_string()))?;
        let problem = Problem { passage: question.to_owned(), ..Problem::default() };
        let question = numbered("question", question, 's', prompts)?;
        let answer = numbered("answer", answer, 'a', prompts)?;
        Ok(Self { runner, prompts, packs: packs.to_vec(), schema, problem, question, answer })
    }

    /// How to write facts and claims in the pack's words.
    pub(super) fn guide(&self) -> Result<String, SolveError> {
        let offer = pack_choice::offer(self.runner.checker(), &self.packs, None, self.prompts.words());
        self.prompts.render("verify/system.j2", offer)
    }

    /// All that someone needs who writes the whole graph at once.
    pub fn instructions(&self) -> Result<String, SolveError> {
        let task =
            self.prompts.render("verify/whole.j2", context! { question => self.question, answer => self.answer });
        Ok(format!("{}\n\n{}", self.guide()?, task?))
    }

    /// A value that a fact speaks of, though the policy's clauses work it out. Such a fact would prove itself.
    pub(super) fn outcome_in<'e>(&self, fact: &'e Entry) -> Option<&'e str> {
        let mut found = None;
        fact.statement.as_ref()?.expr()?.walk(&mut |part| {
            let (ExprKind::Triple(_, relation, _) | ExprKind::Path(_, relation)) = &part.kind else { return };
            let field =
                self.schema.relation_names.step(&relation.text).and_then(|step| self.schema.fields.get(&step.relation));
            if field.is_some_and(|field| field.is_computed) {
                found = Some(relation.text.as_str());
            }
        });
        found
    }

    pub(super) fn clause_numbers(&self) -> Vec<&str> {
        let clauses = self.schema.packs.iter().flat_map(|pack| &pack.file.clauses);
        clauses.map(|clause| clause.id.get_ref().as_str()).collect()
    }

    /// Even a label past the answer's last sentence makes a line a claim, so that it is never taken for a fact.
    pub(super) fn is_of_answer(&self, entry: &Entry) -> bool {
        let is_number = |rest: &str| rest.parse::<usize>().is_ok();
        entry.labels.iter().any(|label| label.strip_prefix(['a', 'A']).is_some_and(is_number))
    }
}

fn numbered(name: &str, text: &str, letter: char, prompts: &Prompts) -> Result<Vec<Sentence>, SolveError> {
    let refuse = |fault: String| Err(SolveError::Setup(format!("the {name} {fault}")));
    if text.len() > MOST_BYTES {
        return refuse(format!("is over the limit of {MOST_BYTES} bytes"));
    }
    let sentences = Problem { passage: text.to_owned(), ..Problem::default() }.sentences(prompts.words());
    let label = |(number, Sentence { text, .. }): (usize, Sentence)| Sentence {
        label: format!("{letter}{number}"),
        text,
        in_question: letter == 's',
    };
    match sentences.len() {
        0 => refuse("is empty".to_owned()),
        1..=MOST_SENTENCES => Ok((1..).zip(sentences).map(label).collect()),
        _ => refuse(format!("is over the limit of {MOST_SENTENCES} sentences")),
    }
}
