//! Has a model write the facts and the claims. It hears of faults in its translation, and never of an outcome.

use minijinja::context;

use super::case::Case;
use super::claims::Saying;
use super::judge::{self, Facts};
use super::result::{ClaimOutcome, Verification};
use crate::model::{Message, Model, Request, Role};
use crate::problem::Sentence;
use crate::reasoning::extract::graph_in;
use crate::reasoning::{Caller, Draft, SolveError};
use crate::syntax::ast::ExprKind;
use crate::syntax::{Document, Entry};

pub(in crate::reasoning) async fn translate_and_verify(
    case: &Case<'_>,
    model: &dyn Model,
    rounds: usize,
) -> Result<Verification, SolveError> {
    let mut caller = Caller::new(model);
    let facts = write_facts(case, &mut caller, rounds).await?;
    let verification = match facts.obstacle() {
        Some(_) => judge::verify(case, &facts, &Document::default()).await,
        None => write_claims(case, &facts, &mut caller, rounds).await?,
    };
    Ok(Verification { calls: caller.calls, ..verification })
}

async fn write_facts(case: &Case<'_>, caller: &mut Caller<'_>, rounds: usize) -> Result<Facts, SolveError> {
    let task = case.prompts.render("verify/facts.j2", context! { question => case.question })?;
    let mut talk = Talk { case, purpose: "facts", task, told: Vec::new(), rounds };
    let mut written = talk.ask(caller, Vec::new()).await?.unwrap_or_default();
    loop {
        let facts = Facts::check(case, &written).await;
        match talk.revise(caller, &written, faults_of_facts(case, &written, &facts)).await? {
            Some(revised) => written = revised,
            None => return Ok(facts),
        }
    }
}

fn faults_of_facts(case: &Case<'_>, written: &Document, facts: &Facts) -> Vec<String> {
    let quoted =
        |lines: &[usize]| facts.graph.on_lines(lines).map(|entry| format!("\n    {}", entry.text)).collect::<String>();
    let found = facts.verdict.diagnostics.iter().map(|finding| finding.summary() + &quoted(&finding.lines));
    let is_uncited = |entry: &&Entry| case.question.iter().all(|said| !entry.has_label(&said.label));
    let uncited = facts.graph.entries().iter().skip(1).filter(is_uncited);
    let has_no_line = |said: &&Sentence| written.entries().iter().all(|entry| !entry.has_label(&said.label));
    let foreign = facts.graph.entries().iter().filter_map(|entry| {
        let fault = match case.outcome_in(entry) {
            Some(value) => format!("`{value}` is the policy's to decide, whatever the writer believes; leave it out"),
            None => format!("the policy has no word `{}`", foreign_word(case, entry)?),
        };
        Some(fault + &quoted(&[entry.line]))
    });
    found
        .chain(foreign)
        .chain(uncited.map(|entry| format!("this cites no sentence of the question{}", quoted(&[entry.line]))))
        .chain(
            case.question.iter().filter(has_no_line).map(|said| format!("{}: no line cites this sentence", said.label)),
        )
        .collect()
}

/// A fact may declare a relation or a type of its own, on which no rule would then bear.
fn foreign_word<'e>(case: &Case<'_>, fact: &'e Entry) -> Option<&'e str> {
    fact.statement.as_ref()?.expr()?.conjuncts().into_iter().find_map(|conjunct| {
        let ExprKind::Triple(_, relation, object) = &conjunct.kind else { return None };
        match relation.text.as_str() {
            "is_a" => object.as_name().filter(|name| case.schema.type_names.get(name).is_none()),
            "is" | "has" => None,
            name => case.schema.relation_names.step(name).is_none().then_some(name),
        }
    })
}

async fn write_claims(
    case: &Case<'_>,
    facts: &Facts,
    caller: &mut Caller<'_>,
    rounds: usize,
) -> Result<Verification, SolveError> {
    let values = context! { question => case.question, facts => facts.graph.source(), answer => case.answer };
    let task = case.prompts.render("verify/claims.j2", values)?;
    let mut talk = Talk { case, purpose: "claims", task, told: Vec::new(), rounds };
    let without_facts = |reply: Document| reply.filter(|entry| !facts.graph.contains(entry));
    let mut written = without_facts(talk.ask(caller, Vec::new()).await?.unwrap_or_default());
    loop {
        let verification = judge::verify(case, facts, &written).await;
        match talk.revise(caller, &written, faults_of_claims(&verification, &written)).await? {
            Some(revised) => written = losing_no_claim(case, &written, &without_facts(revised)),
            None => return Ok(verification),
        }
    }
}

/// What the model itself marked as untranslatable is no fault, since asking again invites a looser reading.
fn faults_of_claims(verification: &Verification, written: &Document) -> Vec<String> {
    let is_owned_up = |reason: &str| {
        written.entries().iter().any(|entry| matches!(Saying::of(entry), Saying::Untranslatable(own) if own == reason))
    };
    let mut faults = Vec::new();
    for claim in verification.claims.iter().filter(|claim| claim.outcome == ClaimOutcome::NotTranslated) {
        if let Some(reason) = claim.reason.as_deref().filter(|reason| !is_owned_up(reason)) {
            let quoted = claim.text.as_ref().map(|text| format!("\n    {text}")).unwrap_or_default();
            faults.push(format!("{}: {reason}{quoted}", claim.sentences.join(", ")));
        }
    }
    faults
}

/// A sentence keeps its earlier lines if the revision has fewer: a claim that is hard to write must not just vanish.
fn losing_no_claim(case: &Case<'_>, earlier: &Document, revised: &Document) -> Document {
    let claim_count = |lines: &Document, said: &Sentence| {
        let claims =
            lines.entries().iter().filter(|entry| !matches!(Saying::of(entry), Saying::Aside | Saying::Nothing));
        claims.filter(|entry| entry.has_label(&said.label)).count()
    };
    let is_absent = |said: &Sentence| revised.entries().iter().all(|entry| !entry.has_label(&said.label));
    let is_reduced = |said: &&Sentence| is_absent(said) || claim_count(revised, said) < claim_count(earlier, said);
    let reduced: Vec<&Sentence> = case.answer.iter().filter(is_reduced).collect();
    let is_of_reduced = |entry: &Entry| reduced.iter().any(|said| entry.has_label(&said.label));
    revised.filter(|entry| !is_of_reduced(entry)).merge(&earlier.filter(is_of_reduced))
}

/// One request for lines, and its revisions.
struct Talk<'a> {
    case: &'a Case<'a>,
    purpose: &'static str,
    task: String,
    /// The faults of each round so far.
    told: Vec<Vec<String>>,
    rounds: usize,
}

impl Talk<'_> {
    /// A reply that was cut off gives no lines, since any of them may be incomplete.
    async fn ask(&self, caller: &mut Caller<'_>, later: Vec<Message>) -> Result<Option<Document>, SolveError> {
        let opening = vec![Message::new(Role::System, self.case.guide()?), Message::new(Role::User, &self.task)];
        caller.round = self.told.len() + 1;
        let request = Request { messages: [opening, later].concat(), ..Request::default() };
        match graph_in(&caller.ask(self.purpose, request).await?) {
            Draft::Graph(lines) => Ok(Some(Document::parse(&lines))),
            _ => Ok(None),
        }
    }

    /// Gives none if there is nothing new to tell, no round is left, or the model lets its lines stand.
    async fn revise(
        &mut self,
        caller: &mut Caller<'_>,
        written: &Document,
        faults: Vec<String>,
    ) -> Result<Option<Document>, SolveError> {
        if faults.is_empty() || self.told.contains(&faults) || self.told.len() + 1 >= self.rounds {
            return Ok(None);
        }
        let feedback = self.case.prompts.render("verify/feedback.j2", context! { faults })?;
        self.told.push(faults);
        let later =
            vec![Message::new(Role::Assistant, format!("```\n{written}\n```")), Message::new(Role::User, feedback)];
        self.ask(caller, later).await
    }
}
