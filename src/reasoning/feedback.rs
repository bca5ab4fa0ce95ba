//! Turns a verdict into a short list for a model: worst first, one entry for each cause.

use std::collections::BTreeSet;

use minijinja::context;
use serde::Serialize;

use super::{Feedback, SolveError, Task};
use crate::diagnostic::{Code, Diagnostic, Severity, Status};
use crate::syntax::{self, Document, Entry};
use crate::verdict::Verdict;

const MOST_FINDINGS: usize = 8;
const MOST_QUOTED_LINES: usize = 12;
const LONGEST_TEXT: usize = 400;

#[derive(Serialize)]
struct Finding {
    message: String,
    fix: Option<String>,
    lines: Vec<QuotedLine>,
    more_lines: usize,
}

#[derive(Serialize)]
struct QuotedLine {
    number: usize,
    text: String,
}

/// The warnings and defaults that a model has been shown, whatever lines they have moved to since.
#[derive(Clone, Default)]
pub(super) struct Seen {
    warnings: BTreeSet<Identity>,
    defaults: bool,
}

impl Seen {
    /// Whether the model has yet to hear of something in this verdict.
    pub fn has_news(&self, graph: &str, verdict: &Verdict) -> bool {
        let graph = &Document::parse(graph);
        // The comparison warns where the text could bear on a default. Without it, only the model can tell.
        let is_uncompared = verdict.diagnostics.iter().any(|finding| finding.is(Code::NotCompared));
        (is_uncompared && verdict.pack_defaults().next().is_some() && !self.defaults)
            || verdict.diagnostics.iter().any(|finding| self.is_new(graph, finding))
    }

    /// Takes over what was seen while solving another question of the passage.
    pub fn inherit_warnings(&mut self, other: &Self) {
        self.warnings.extend(other.warnings.iter().cloned());
    }

    fn is_new(&self, graph: &Document, finding: &Diagnostic) -> bool {
        finding.severity == Severity::Warning && !self.warnings.contains(&Identity::of(graph, finding))
    }

    /// Words the feedback on a graph, and notes what it shows. It goes `together` with other questions' feedback, or alone.
    pub fn tell(
        &mut self,
        task: &Task<'_>,
        graph: &str,
        verdict: &Verdict,
        together: bool,
    ) -> Result<String, SolveError> {
        let lines: Vec<&str> = syntax::lines(graph).map(|(_, line)| line).collect();
        let graph = &Document::parse(graph);
        let holds = verdict.status.holds();
        let mut worth_telling: Vec<&Diagnostic> = verdict
            .diagnostics
            .iter()
            .filter(|finding| if holds { self.is_new(graph, finding) } else { finding.severity != Severity::Note })
            .collect();
        worth_telling.sort_by_key(|finding| finding.severity);
        let causes = by_cause(&worth_telling);
        let shown =
            if task.settings.feedback == Feedback::Bare { causes.len() } else { causes.len().min(MOST_FINDINGS) };

        let warnings = causes[..shown].iter().flatten().filter(|finding| finding.severity == Severity::Warning);
        self.warnings.extend(warnings.map(|finding| Identity::of(graph, finding)));
        self.defaults |= verdict.pack_defaults().next().is_some();
        if task.settings.feedback == Feedback::Bare {
            return task.prompts.render("solve/feedback-bare.j2", context! { together });
        }

        let findings: Vec<Finding> = causes[..shown].iter().map(|cause| finding(cause, &lines)).collect();
        let options = verdict.options.iter().filter(|_| verdict.status == Status::Open);
        task.prompts.render(
            "solve/feedback.j2",
            context! {
                status => verdict.status,
                findings,
                more_findings => causes.len() - shown,
                defaults => verdict.pack_defaults().map(|default| clip(&default.text)).collect::<Vec<_>>(),
                together,
                options => options.map(|option| context! { label => option.label, reason => clip(&option.reason) }).collect::<Vec<_>>(),
            },
        )
    }
}

/// What makes two findings the same one, whatever lines they stand on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    code: String,
    statements: Vec<String>,
    subject: String,
}

impl Identity {
    fn of(graph: &Document, finding: &Diagnostic) -> Self {
        let subject = match finding.span {
            Some(span) => graph.source().get(span.start..span.end).unwrap_or_default().split_whitespace().collect(),
            // These are about a whole statement, and their messages give its line's number.
            None if finding.is(Code::AlwaysTrue) || finding.is(Code::SaysNothing) => String::new(),
            None => finding.message.clone(),
        };
        let statements = graph.on_lines(&finding.lines).filter_map(Entry::canonical).collect();
        Self { code: finding.code.clone(), statements, subject }
    }
}

/// One slip, such as an undeclared name, is reported on every line that it spoils.
fn by_cause<'a>(findings: &[&'a Diagnostic]) -> Vec<Vec<&'a Diagnostic>> {
    let mut causes: indexmap::IndexMap<(&str, &str), Vec<&Diagnostic>> = indexmap::IndexMap::new();
    for &finding in findings {
        causes.entry((&finding.code, &finding.message)).or_default().push(finding);
    }
    causes.into_values().collect()
}

fn finding(cause: &[&Diagnostic], lines: &[&str]) -> Finding {
    let numbers: BTreeSet<usize> = cause.iter().flat_map(|finding| finding.lines.iter().copied()).collect();
    let quote = |&number: &usize| Some(QuotedLine { number, text: clip(lines.get(number.checked_sub(1)?)?.trim()) });
    Finding {
        message: clip(cause[0].headline()),
        fix: cause[0].fix.as_deref().map(clip),
        lines: numbers.iter().take(MOST_QUOTED_LINES).filter_map(quote).collect(),
        more_lines: numbers.len().saturating_sub(MOST_QUOTED_LINES),
    }
}

fn clip(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
