//! How sure a comparison is of a fault, and from that, whether it is worth a round.

use crate::diagnostic::{Code, Diagnostic, Severity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Weight {
    /// Always a warning: the graph lacks a part of the problem.
    Certain,
    /// A line is probably wrong. It is a note if the answer does not depend on it.
    Likely,
    /// The graph may lack something. It is a note if no further line could change the answer.
    Gap,
    /// Always a note: faithful graphs get it more often than wrong ones.
    Faint,
}

pub(super) struct Finding {
    pub diagnostic: Diagnostic,
    pub weight: Weight,
}

impl Weight {
    pub fn finding(self, code: Code, message: impl Into<String>, lines: impl IntoIterator<Item = usize>) -> Finding {
        Finding { diagnostic: Diagnostic::new(code, message).on_lines(lines), weight: self }
    }
}

impl Finding {
    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.with_fix(fix), ..self }
    }

    /// As a warning or a note, given whether the answer could change with one more line.
    pub fn judged(&self, may_change: bool) -> Diagnostic {
        let is_note = self.weight == Weight::Faint || (self.weight == Weight::Gap && !may_change);
        let severity = if is_note { Severity::Note } else { self.diagnostic.severity };
        Diagnostic { severity, ..self.diagnostic.clone() }
    }
}
