//! What `verify` returns. Users store and parse this JSON, so fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::problem::Sentence;
use crate::reasoning::Call;
use crate::verdict::{Citation, Ground, MissingFact, TurningPoint};

/// An answer, checked against a policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verification {
    /// The outcome for the whole answer.
    pub status: VerificationStatus,
    /// The answer's claims. Each of its sentences has one at least, or is in `passed_over`.
    pub claims: Vec<Claim>,
    /// The facts that were taken from the question.
    pub facts: Vec<Ground>,
    /// Errors and warnings about the facts, such as the lines that cannot all hold.
    pub diagnostics: Vec<Diagnostic>,
    /// The question's sentences that gave no fact, and the answer's that were found to claim nothing.
    pub passed_over: Vec<Sentence>,
    /// The question's sentences, `s1` and on, and then the answer's, `a1` and on.
    pub sentences: Vec<Sentence>,
    /// The facts and then the claims. Line numbers count its lines.
    pub graph: String,
    /// Every request and reply, in order.
    #[serde(default)]
    pub calls: Vec<Call>,
}

/// The outcome for a whole answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VerificationStatus {
    /// It makes a claim, and every claim follows beyond doubt.
    Approved,
    /// A claim is contradicted.
    Rejected,
    /// Nothing is contradicted, but not all is shown to follow.
    Unsettled,
    /// The question's facts cannot all hold.
    Conflict,
}

/// One thing that an answer says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// The labels of its sentences.
    pub sentences: Vec<String>,
    /// The claim in the graph language; none if it has no line.
    pub text: Option<String>,
    /// How it fared.
    pub outcome: ClaimOutcome,
    /// What it depends on, or why it was not translated or decided.
    pub reason: Option<String>,
    /// What the policy gives instead, if it is contradicted.
    pub right_value: Option<RightValue>,
    /// If it depends, a smallest set of facts that would settle it.
    pub missing_facts: Vec<MissingFact>,
    /// Conditions on those facts under which it holds (`yes`) or fails (`no`).
    pub turning_points: Vec<TurningPoint>,
    /// The clauses of the policy that decide it.
    pub clauses: Vec<Citation>,
    /// The lines of the facts that decide it.
    pub lines: Vec<usize>,
    /// Why one of those facts may not be the question's. An answer with a doubt is not approved.
    pub doubts: Vec<String>,
    /// The pack's defaults that decide it.
    pub defaults: Vec<String>,
}

/// How one claim fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClaimOutcome {
    /// It holds in every case that the facts allow.
    Follows,
    /// It holds in none.
    Contradicted,
    /// It turns on facts that were not given.
    Depends,
    /// It was not put into the pack's words.
    NotTranslated,
    /// The facts are at fault, or the checker reached a limit.
    Undecided,
}

/// The value that a contradicted claim got wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RightValue {
    /// What has the value, in the graph language.
    pub term: String,
    /// The value.
    pub value: String,
}

impl Claim {
    pub(super) fn new(sentences: &[String], text: Option<String>, outcome: ClaimOutcome) -> Self {
        let (reason, right_value, missing_facts, turning_points, clauses, lines, doubts, defaults) = Default::default();
        let sentences = sentences.to_vec();
        Self {
            sentences,
            text,
            outcome,
            reason,
            right_value,
            missing_facts,
            turning_points,
            clauses,
            lines,
            doubts,
            defaults,
        }
    }

    pub(super) fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }
}

impl VerificationStatus {
    pub(super) fn of(claims: &[Claim]) -> Self {
        let follows = |claim: &Claim| claim.outcome == ClaimOutcome::Follows && claim.doubts.is_empty();
        if claims.iter().any(|claim| claim.outcome == ClaimOutcome::Contradicted) {
            Self::Rejected
        } else if !claims.is_empty() && claims.iter().all(follows) {
            Self::Approved
        } else {
            Self::Unsettled
        }
    }
}
