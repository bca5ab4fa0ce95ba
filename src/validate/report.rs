//! What a validation gives. These types are JSON that users store and parse, so fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Severity};
use crate::packs::PackError;

/// The result of checking a file of triples against a pack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Validation {
    /// How many triples were read.
    pub triples: usize,
    /// How many violations are errors.
    pub errors: usize,
    /// How many are warnings.
    pub warnings: usize,
    /// Every violation once, in the order of their lines.
    pub violations: Vec<Violation>,
    /// The relations and types that the file has and the pack does not.
    pub unchecked: Vec<Unchecked>,
}

impl Validation {
    pub(super) fn new(triples: usize, mut violations: Vec<Violation>, unchecked: Vec<Unchecked>) -> Self {
        violations.sort_by(|one, other| one.order().cmp(&other.order()));
        violations.dedup();
        let count = |severity| violations.iter().filter(|violation| violation.severity == severity).count();
        Self { triples, errors: count(Severity::Error), warnings: count(Severity::Warning), violations, unchecked }
    }

    /// Whether no violation is an error.
    pub fn is_valid(&self) -> bool {
        self.errors == 0
    }
}

/// One broken rule, or one triple that cannot be used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// A stable name: the pack's own, or one such as `single-valued`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// The fault in plain words.
    pub message: String,
    /// The 1-based lines of the file that it rests on.
    pub lines: Vec<usize>,
    /// The triples on those lines, as subject, relation and object.
    pub triples: Vec<[String; 3]>,
    /// What to write instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Violation {
    fn order(&self) -> impl Ord + '_ {
        (self.lines.is_empty(), &self.lines, &self.code, &self.message, &self.triples)
    }
}

impl From<Diagnostic> for Violation {
    fn from(Diagnostic { code, severity, message, lines, fix, .. }: Diagnostic) -> Self {
        Self { code, severity, message, lines, triples: Vec::new(), fix }
    }
}

/// A relation or a type to which no rule can apply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// Its name in the file; for a type, `is_a NAME`.
    pub name: String,
    /// How many triples have it.
    pub triples: usize,
}

/// Why no triple was checked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ValidationError {
    /// A pack is missing or faulty.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// No pack was named, or one needs a solver.
    #[error("{0}")]
    Unsuitable(String),
    /// The text is not in the format.
    #[error("{0}")]
    Unreadable(String),
}
