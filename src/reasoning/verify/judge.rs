//! Decides each claim from the facts and the pack. No model has a say here.

use super::case::Case;
use super::claims::{Part, Saying};
use super::numerals;
use super::result::{Claim, ClaimOutcome, RightValue, Verification, VerificationStatus};
use crate::checker::Detail;
use crate::diagnostic::{Code, Diagnostic, Severity, Status};
use crate::problem::Sentence;
use crate::syntax::ast::StatementKind;
use crate::syntax::{self, Document, Entry, Role};
use crate::verdict::{Doubt, Ground, Verdict};

const MOST_CLAIMS: usize = 200;

/// The question's facts, and what the checker makes of them alone.
pub(super) struct Facts {
    /// The `use` line, and then the facts.
    pub graph: Document,
    pub verdict: Verdict,
}

impl Facts {
    pub async fn check(case: &Case<'_>, written: &Document) -> Self {
        let is_fact = |entry: &Entry| {
            let asks = matches!(entry.statement, Some(StatementKind::Ask(_))) || matches!(entry.role, Role::Option(_));
            !asks && matches!(Saying::of(entry), Saying::Formula(_) | Saying::Other)
        };
        let graph = Document::parse(format!("use {}\n{}", case.packs.join(", "), written.filter(is_fact)).trim_end());
        let mut verdict = check(case, graph.source()).await;
        // The other warnings miss an `ask`, or a line for some sentence, and facts need have neither.
        verdict.diagnostics.retain(|finding| match finding.severity {
            Severity::Warning => !finding.lines.is_empty(),
            severity => severity == Severity::Error,
        });
        Self { graph, verdict }
    }

    fn line_count(&self) -> usize {
        syntax::lines(self.graph.source()).count()
    }

    /// Why no claim can be decided, if that is so.
    pub fn obstacle(&self) -> Option<&'static str> {
        match self.verdict.status {
            Status::Conflict => Some("the question's facts cannot all hold"),
            Status::Invalid => Some("the question's facts could not be read"),
            Status::Unknown => Some("the checker reached a limit on the question's facts"),
            _ => None,
        }
    }

    fn listed(&self, question: &[Sentence]) -> Vec<Ground> {
        let ground = |entry: &Entry| Ground {
            line: entry.line,
            text: text_of(entry),
            sentences: entry.labels.clone(),
            quotes: question.iter().filter(|said| entry.has_label(&said.label)).map(|said| said.text.clone()).collect(),
        };
        self.graph.entries().iter().skip(1).map(ground).collect()
    }
}

async fn check(case: &Case<'_>, graph: &str) -> Verdict {
    case.runner.check_in_words(graph, &case.problem, case.prompts.words_file(), Detail::Explained).await
}

pub(super) async fn verify(case: &Case<'_>, facts: &Facts, written: &Document) -> Verification {
    let claims = match facts.obstacle() {
        Some(obstacle) => {
            let undecided =
                |said: &Sentence| Claim::new(std::slice::from_ref(&said.label), None, ClaimOutcome::Undecided);
            case.answer.iter().map(|said| undecided(said).because(obstacle)).collect()
        }
        None => decide_all(case, facts, written).await,
    };
    let is_passed_over = |said: &&Sentence| match said.in_question {
        true => facts.graph.entries().iter().all(|entry| !entry.has_label(&said.label)),
        false => claims.iter().all(|claim| !claim.sentences.contains(&said.label)),
    };
    let sentences = [&case.question[..], &case.answer].concat();
    let is_conflict = facts.verdict.status == Status::Conflict;
    Verification {
        status: if is_conflict { VerificationStatus::Conflict } else { VerificationStatus::of(&claims) },
        passed_over: sentences.iter().filter(is_passed_over).cloned().collect(),
        claims,
        facts: facts.listed(&case.question),
        diagnostics: facts.verdict.diagnostics.clone(),
        sentences,
        graph: format!("{}\n{written}", facts.graph).trim_end().to_owned(),
        calls: Vec::new(),
    }
}

async fn decide_all(case: &Case<'_>, facts: &Facts, written: &Document) -> Vec<Claim> {
    let mut claims = Vec::new();
    for entry in written.entries() {
        let cited = case.answer.iter().filter(|said| entry.has_label(&said.label));
        let labels: Vec<String> = cited.map(|said| said.label.clone()).collect();
        let refused = Claim::new(&labels, Some(text_of(entry)), ClaimOutcome::NotTranslated);
        match Saying::of(entry) {
            Saying::Aside | Saying::Nothing => {}
            Saying::Untranslatable(reason) => claims.push(Claim { text: None, ..refused }.because(reason)),
            _ if labels.is_empty() => claims.push(refused.because("it cites no sentence of the answer")),
            Saying::Other => claims.push(refused.because(why_no_formula(entry))),
            Saying::Formula(formula) => {
                for part in Part::all_of(formula) {
                    let claim = Claim::new(&labels, Some(part.text()), ClaimOutcome::Undecided);
                    claims.push(match claims.len() < MOST_CLAIMS {
                        true => decide(case, facts, &part, claim).await,
                        false => claim.because(format!("an answer may make {MOST_CLAIMS} claims at most")),
                    });
                }
            }
        }
    }
    for said in &case.answer {
        let gap = gap_in(case, said, written, &claims);
        claims.extend(
            gap.map(|gap| {
                Claim::new(std::slice::from_ref(&said.label), None, ClaimOutcome::NotTranslated).because(gap)
            }),
        );
    }
    claims.sort_by_key(|claim| case.answer.iter().position(|said| claim.sentences.contains(&said.label)));
    claims
}

/// What a sentence has that its lines do not account for.
fn gap_in(case: &Case<'_>, said: &Sentence, written: &Document, claims: &[Claim]) -> Option<String> {
    let lines = written.filter(|entry| entry.has_label(&said.label) && !matches!(Saying::of(entry), Saying::Aside));
    if lines.is_empty() {
        return Some("no line cites this sentence".to_owned());
    }
    let own: Vec<&Claim> = claims.iter().filter(|claim| claim.sentences.contains(&said.label)).collect();
    if own.iter().any(|claim| claim.outcome == ClaimOutcome::NotTranslated) {
        return None;
    }
    let statements: Vec<String> = own.iter().filter_map(|claim| claim.text.clone()).collect();
    let left_out = numerals::left_out(&said.text, &statements, &case.clause_numbers());
    (!left_out.is_empty()).then(|| format!("none of its claims has {}", crate::text::join_words(&left_out, "or")))
}

async fn decide(case: &Case<'_>, facts: &Facts, part: &Part<'_>, mut claim: Claim) -> Claim {
    let refused =
        |claim: Claim, reason: String| Claim { outcome: ClaimOutcome::NotTranslated, ..claim }.because(reason);
    if part.is_rule_over_named_things() {
        return refused(claim, format!("`all` covers only the things that are named; {ANOTHER_CASE}"));
    }
    let supposed = [&[facts.graph.to_string()], &part.conditions[..]].concat().join("\n");
    let verdict = check(case, &format!("{supposed}\nask {}", part.formula)).await;
    let on_absence = verdict.diagnostics.iter().find(|finding| finding.is(Code::RestsOnAbsence));
    match (verdict.status, verdict.answer.as_deref(), on_absence) {
        (Status::Invalid, ..) => return refused(claim, errors(&verdict.diagnostics)),
        (Status::Conflict, ..) => {
            return refused(claim, format!("its condition cannot hold with the question's facts; {ANOTHER_CASE}"));
        }
        (Status::Open, ..) if part.is_denied => {
            return depending(claim, check(case, &format!("{supposed}\nask {}", part.conclusion())).await);
        }
        (Status::Open, ..) => return depending(claim, verdict),
        (_, _, Some(warning)) => return Claim { outcome: ClaimOutcome::Depends, ..claim }.because(warning.headline()),
        (_, Some(answer @ ("yes" | "no")), _) => {
            let holds = (answer == "yes") != part.is_denied;
            claim.outcome = if holds { ClaimOutcome::Follows } else { ClaimOutcome::Contradicted };
        }
        (_, Some(_), _) => return refused(claim, "this is a value, and a claim must be true or false".to_owned()),
        _ => return claim.because(errors(&verdict.diagnostics)),
    }

    add_grounds(&mut claim, verdict, case, facts);
    if let Some((term, ask)) = part.subject().filter(|_| claim.outcome == ClaimOutcome::Contradicted) {
        let found = check(case, &format!("{supposed}\nask {ask}")).await;
        if let Some(value) = found.answer.clone() {
            claim.right_value = Some(RightValue { term, value });
            add_grounds(&mut claim, found, case, facts);
        }
    }
    claim
}

/// Adds what a verdict stands on. Its `ask` and the claim's conditions are no part of the question, so doubts about
/// those are left out.
fn add_grounds(claim: &mut Claim, verdict: Verdict, case: &Case<'_>, facts: &Facts) {
    let is_fact = |line: &usize| *line <= facts.line_count();
    let is_compared = verdict.diagnostics.iter().all(|finding| !finding.is(Code::NotCompared));
    let is_about_facts = |doubt: &&Doubt| doubt.lines.iter().any(is_fact) || doubt.lines.is_empty() && !is_compared;
    add_new(&mut claim.lines, verdict.grounds.iter().map(|ground| ground.line).filter(is_fact));
    claim.lines.sort_unstable();
    add_new(&mut claim.doubts, verdict.doubts.iter().filter(is_about_facts).map(|doubt| doubt.text.clone()));
    for fact in facts.graph.on_lines(&claim.lines) {
        let doubt = |value| format!("line {} states `{value}`, which is the policy's to decide", fact.line);
        add_new(&mut claim.doubts, case.outcome_in(fact).map(doubt));
    }
    add_new(&mut claim.defaults, verdict.pack_defaults().map(|default| default.text.clone()));
    add_new(&mut claim.clauses, verdict.clauses);
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

const ANOTHER_CASE: &str = "for another case, bring in a new name: `if (other, is_a, TYPE) and … then …`";

fn depending(claim: Claim, verdict: Verdict) -> Claim {
    let causes = [Code::MissingFact, Code::UndecidedCase, Code::ClashingClauses];
    let notes = verdict.diagnostics.iter().filter(|finding| causes.iter().any(|&cause| finding.is(cause)));
    let notes: Vec<&str> = notes.map(|note| note.message.as_str()).collect();
    let reason = if notes.is_empty() { errors(&verdict.diagnostics) } else { notes.join("; ") };
    let Verdict { missing_facts, turning_points, clauses, .. } = verdict;
    Claim { outcome: ClaimOutcome::Depends, missing_facts, turning_points, clauses, ..claim }.because(reason)
}

fn why_no_formula(entry: &Entry) -> String {
    match entry.statement {
        Some(_) => "a claim is a formula, with no word such as `assume` or `define` before it".to_owned(),
        None => errors(&syntax::parse(&entry.text).diagnostics),
    }
}

fn errors(findings: &[Diagnostic]) -> String {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    errors.map(Diagnostic::summary).collect::<Vec<_>>().join("; ")
}

fn text_of(entry: &Entry) -> String {
    entry.statement.as_ref().map_or_else(|| entry.text.trim().to_owned(), ToString::to_string)
}
