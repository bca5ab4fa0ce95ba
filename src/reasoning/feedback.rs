//! Turns a verdict into a short list for a model: worst first, one entry for each cause.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use minijinja::context;
use regex::Regex;
use serde::Serialize;

use super::extract::essence;
use super::{Feedback, SolveError, Task};
use crate::diagnostic::{Diagnostic, Severity, Status};
use crate::text::pattern;
use crate::verdict::Verdict;

const MOST_FINDINGS: usize = 8;
const MOST_QUOTED_LINES: usize = 12;
const LONGEST_TEXT: usize = 400;

static LINE_NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\blines? \d+(?:(?:,| and| to) \d+)*"));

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
    warnings: BTreeSet<String>,
    defaults: bool,
}

impl Seen {
    /// Whether the model has yet to hear of something in this verdict.
    pub fn has_news(&self, graph: &str, verdict: &Verdict) -> bool {
        (verdict.status == Status::Assumed && !self.defaults)
            || verdict.diagnostics.iter().any(|finding| self.is_new(graph, finding))
    }

    /// Takes over what was seen while solving another question of the passage.
    pub fn inherit_warnings(&mut self, other: &Self) {
        self.warnings.extend(other.warnings.iter().cloned());
    }

    fn is_new(&self, graph: &str, finding: &Diagnostic) -> bool {
        finding.severity == Severity::Warning && !self.warnings.contains(&identity(graph, finding))
    }

    /// Words the feedback on a graph, and notes what it shows.
    pub fn tell(&mut self, task: &Task<'_>, graph: &str, verdict: &Verdict) -> Result<String, SolveError> {
        let holds = verdict.status.holds();
        let mut worth_telling: Vec<&Diagnostic> = verdict
            .diagnostics
            .iter()
            .filter(|finding| {
                if holds {
                    self.is_new(graph, finding)
                } else {
                    finding.severity != Severity::Note || verdict.status != Status::Invalid
                }
            })
            .collect();
        worth_telling.sort_by_key(|finding| finding.severity);
        let causes = by_cause(&worth_telling);
        let shown =
            if task.settings.feedback == Feedback::Bare { causes.len() } else { causes.len().min(MOST_FINDINGS) };

        let warnings = causes[..shown].iter().flatten().filter(|finding| finding.severity == Severity::Warning);
        self.warnings.extend(warnings.map(|finding| identity(graph, finding)));
        self.defaults |= verdict.status == Status::Assumed;
        if task.settings.feedback == Feedback::Bare {
            return task.prompts.render("solve/feedback-bare.j2", context! {});
        }

        let lines: Vec<&str> = graph.lines().collect();
        let findings: Vec<Finding> = causes[..shown].iter().map(|cause| finding(cause, &lines)).collect();
        let options = verdict.options.iter().filter(|_| verdict.status == Status::Open);
        task.prompts.render(
            "solve/feedback.j2",
            context! {
                status => verdict.status,
                findings,
                more_findings => causes.len() - shown,
                defaults => verdict.defaults.iter().map(|default| clip(&default.text)).collect::<Vec<_>>(),
                options => options.map(|option| context! { label => option.label, reason => clip(&option.reason) }).collect::<Vec<_>>(),
            },
        )
    }
}

fn identity(graph: &str, finding: &Diagnostic) -> String {
    let lines = graph.lines().enumerate().filter(|(index, _)| finding.lines.contains(&(index + 1)));
    let quoted: String = lines.flat_map(|(_, line)| essence(line)).collect();
    format!("{} {} {quoted}", finding.code, LINE_NUMBERS.replace_all(&finding.message, ""))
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
    // A conflict's message quotes its lines, which are listed here anyway.
    let message: Vec<&str> = cause[0].message.lines().filter(|line| !line.starts_with("  line ")).collect();
    Finding {
        message: clip(&message.join("\n")),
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
