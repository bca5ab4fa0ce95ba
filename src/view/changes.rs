//! What changed from one round to the next: lines of the graph, and findings.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use super::{graph_lines, shown_diagnostics};
use crate::diagnostic::{Diagnostic, Severity, Status};
use crate::reasoning::Round;
use crate::syntax::{Document, Entry};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Edit {
    Kept,
    Added,
    Removed,
}

/// A line of a graph, with its 1-based number in the round that holds it.
#[derive(Debug, PartialEq)]
pub(super) struct Line<'a> {
    pub edit: Edit,
    pub number: usize,
    pub text: &'a str,
}

/// A graph's lines, with those that it dropped from the one before.
pub(super) fn lines<'a>(before: Option<&'a str>, graph: &'a str) -> Vec<Line<'a>> {
    let old: Vec<&str> = graph_lines(before.unwrap_or(graph)).collect();
    let new: Vec<&str> = graph_lines(graph).collect();
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
    diff.iter_all_changes()
        .filter_map(|change| {
            let (edit, index, side) = match change.tag() {
                ChangeTag::Equal => (Edit::Kept, change.new_index()?, &new),
                ChangeTag::Insert => (Edit::Added, change.new_index()?, &new),
                ChangeTag::Delete => (Edit::Removed, change.old_index()?, &old),
            };
            Some(Line { edit, number: index + 1, text: side[index] })
        })
        .collect()
}

/// How a finding relates to the round before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Fate {
    New,
    Stayed,
    Fixed,
    /// It is gone, but the check stopped too early to tell whether it was fixed.
    Unchecked,
}

impl Fate {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Stayed => "stayed",
            Self::Fixed => "fixed",
            Self::Unchecked => "unchecked",
        }
    }
}

/// A round's findings, and the errors and warnings of the round before that are gone.
pub(super) struct Findings<'a> {
    pub present: Vec<(Fate, &'a Diagnostic)>,
    pub gone: Vec<(Fate, &'a Diagnostic)>,
}

pub(super) fn findings<'a>(before: Option<&'a Round>, round: &'a Round) -> Findings<'a> {
    let mut earlier = before.map(traces).unwrap_or_default();
    let current = traces(round);
    let mut present: Vec<_> = current.iter().map(|trace| (Fate::New, trace.diagnostic)).collect();
    // Exact pairs go first, so that a loose pair cannot take their partner.
    for matches in [Trace::equals, Trace::resembles] {
        for (trace, (fate, _)) in current.iter().zip(&mut present).filter(|(_, (fate, _))| *fate == Fate::New) {
            if let Some(index) = earlier.iter().position(|old| matches(old, trace)) {
                earlier.remove(index);
                *fate = Fate::Stayed;
            }
        }
    }

    let status = |round: &Round| round.verdict.as_ref().map(|verdict| verdict.status);
    let stopped_sooner = matches!(status(round), None | Some(Status::Invalid | Status::Unknown))
        && before.and_then(status) != Some(Status::Invalid);
    let fate = if stopped_sooner { Fate::Unchecked } else { Fate::Fixed };
    let gone = earlier.iter().map(|trace| (fate, trace.diagnostic)).filter(|(_, old)| old.severity != Severity::Note);
    Findings { present, gone: gone.collect() }
}

/// A finding with the text that it points at, since line numbers shift between rounds.
struct Trace<'a> {
    diagnostic: &'a Diagnostic,
    lines: Vec<String>,
    culprit: Option<&'a str>,
}

fn traces(round: &Round) -> Vec<Trace<'_>> {
    let graph = Document::parse(&round.graph);
    let diagnostics = round.verdict.iter().flat_map(shown_diagnostics);
    diagnostics
        .map(|diagnostic| Trace {
            diagnostic,
            lines: graph.on_lines(&diagnostic.lines).filter_map(Entry::canonical).collect(),
            culprit: diagnostic.span.and_then(|span| round.graph.get(span.start..span.end)),
        })
        .collect()
}

impl Trace<'_> {
    fn equals(&self, other: &Self) -> bool {
        self.diagnostic.code == other.diagnostic.code
            && self.diagnostic.message == other.diagnostic.message
            && self.lines == other.lines
    }

    fn resembles(&self, other: &Self) -> bool {
        let same_place = match (self.culprit, other.culprit) {
            (Some(one), Some(another)) => one == another,
            _ => self.lines.iter().any(|line| other.lines.contains(line)),
        };
        self.diagnostic.code == other.diagnostic.code && same_place
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::Verdict;

    fn round(graph: &str, status: Status, found: &[(&str, usize)]) -> Round {
        let found = found.iter().map(|&(code, line)| {
            Diagnostic::of_pack(crate::Severity::Error, code, format!("see {line}")).on_lines([line])
        });
        let verdict = Verdict::new(status, found.collect());
        serde_json::from_value(serde_json::json!({"graph": graph, "verdict": verdict})).unwrap()
    }

    fn fates(findings: &[(Fate, &Diagnostic)]) -> Vec<Fate> {
        findings.iter().map(|&(fate, _)| fate).collect()
    }

    #[test]
    fn a_finding_follows_its_line_when_lines_shift() {
        let first = round("a\nb", Status::Invalid, &[("syntax", 1), ("syntax", 2)]);
        let second = round("c\nd\nb", Status::Invalid, &[("syntax", 2), ("syntax", 3)]);
        let found = findings(Some(&first), &second);
        assert_eq!(fates(&found.present), [Fate::New, Fate::Stayed]);
        assert_eq!(fates(&found.gone), [Fate::Fixed]);
        assert_eq!(found.gone[0].1.lines, [1]);
    }

    #[test]
    fn a_conflict_is_not_fixed_by_a_graph_that_does_not_parse() {
        let first = round("a", Status::Conflict, &[("conflict", 1)]);
        let second = round("a\n(", Status::Invalid, &[("syntax", 2)]);
        assert_eq!(fates(&findings(Some(&first), &second).gone), [Fate::Unchecked]);
    }

    #[test]
    fn removed_lines_keep_their_old_numbers() {
        let shown: Vec<_> = lines(Some("a\nb\r\nc"), "b\nc\nd\n").iter().map(|line| (line.edit, line.number)).collect();
        assert_eq!(shown, [(Edit::Removed, 1), (Edit::Kept, 1), (Edit::Kept, 2), (Edit::Added, 3)]);
    }
}
