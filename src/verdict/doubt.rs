//! What an answer stands on, and what of that is in doubt.

use serde::{Deserialize, Serialize};

use super::{Reason, Verdict};
use crate::diagnostic::{Code, Diagnostic, Severity, Status};

/// A line that an answer needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ground {
    /// The 1-based line.
    pub line: usize,
    /// What it states, without its labels.
    pub text: String,
    /// The labels of the sentences that it cites.
    pub sentences: Vec<String>,
    /// Those sentences, if the graph was checked against a text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quotes: Vec<String>,
}

/// Something that an answer needs, and that may not come from the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Doubt {
    /// `background`, `uncited`, `warning`, `not-read`, `no-rule` or `not-compared`.
    pub kind: String,
    /// The doubt in plain words.
    pub text: String,
    /// The lines that it is about.
    pub lines: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum DoubtKind {
    Background,
    Uncited,
    Warning,
    NotRead,
    NoRule,
    NotCompared,
}

impl Doubt {
    pub(crate) fn new(kind: DoubtKind, text: impl Into<String>, lines: Vec<usize>) -> Self {
        let kind = match kind {
            DoubtKind::Background => "background",
            DoubtKind::Uncited => "uncited",
            DoubtKind::Warning => "warning",
            DoubtKind::NotRead => "not-read",
            DoubtKind::NoRule => "no-rule",
            DoubtKind::NotCompared => "not-compared",
        };
        Self { kind: kind.to_owned(), text: text.into(), lines }
    }

    pub(crate) fn of_warning(warning: &Diagnostic) -> Self {
        let kind = if warning.is(Code::NotRead) { DoubtKind::NotRead } else { DoubtKind::Warning };
        Self::new(kind, warning.headline(), warning.lines.clone())
    }
}

impl Verdict {
    /// The defaults that come from packs, without the doubts.
    pub(crate) fn pack_defaults(&self) -> impl Iterator<Item = &Reason> {
        self.defaults.iter().filter(|default| self.doubts.iter().all(|doubt| doubt.text != default.text))
    }

    pub(crate) fn add_doubt(&mut self, doubt: Doubt) {
        if self.answer.is_some() && !self.doubts.contains(&doubt) {
            self.status = Status::Assumed;
            self.defaults.push(Reason { text: doubt.text.clone(), lines: doubt.lines.clone() });
            self.doubts.push(doubt);
        }
    }

    /// Adds a finding that was made after the check. It is a doubt if it warns of a line that the answer needs, or of
    /// a clause that was never read, which could say anything.
    pub(crate) fn heed(&mut self, finding: Diagnostic) {
        let is_needed = self.grounds.iter().any(|ground| finding.lines.contains(&ground.line));
        if finding.is(Code::NotRead) || (finding.severity == Severity::Warning && is_needed) {
            self.add_doubt(Doubt::of_warning(&finding));
        }
        self.diagnostics.push(finding);
        self.diagnostics.sort_by_key(|finding| finding.severity);
    }
}
