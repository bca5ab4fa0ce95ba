//! A file's violations for people: one line each, then their totals.

use indexmap::IndexMap;

use super::{BAD, DIM, DOUBTFUL, GOOD, paint};
use crate::diagnostic::Severity;
use crate::text::counted;
use crate::validate::{Validation, Violation};
use crate::view::escape::one_line;

pub(crate) fn validation_text(validation: &Validation) -> String {
    let mut text: String = validation.violations.iter().map(violation_line).collect();
    let mut by_code = IndexMap::<&str, usize>::new();
    for violation in &validation.violations {
        *by_code.entry(&violation.code).or_default() += 1;
    }
    if !by_code.is_empty() {
        by_code.sort_by(|_, one, _, other| other.cmp(one));
        let totals: Vec<String> = by_code.iter().map(|(code, count)| format!("{code} ({count})")).collect();
        text += &format!("\nfound: {}\n", totals.join(", "));
    }
    if !validation.unchecked.is_empty() {
        let names = validation.unchecked.iter().map(|entry| format!("{} ({})", one_line(&entry.name), entry.triples));
        text += &format!("not in the pack, so not checked: {}\n", names.collect::<Vec<_>>().join(", "));
    }
    let status = if validation.is_valid() { paint(GOOD.bold(), "valid") } else { paint(BAD.bold(), "not valid") };
    let (errors, warnings) = (counted(validation.errors, "error"), counted(validation.warnings, "warning"));
    text + &format!("{status}: {errors} and {warnings} in {}\n", counted(validation.triples, "triple"))
}

fn violation_line(violation: &Violation) -> String {
    let (style, severity) = match violation.severity {
        Severity::Error => (BAD, "error"),
        Severity::Warning => (DOUBTFUL, "warning"),
        Severity::Note => (DIM, "note"),
    };
    let numbers = violation.lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let place = match violation.lines.len() {
        0 => String::new(),
        1 => format!("line {numbers}: "),
        _ => format!("lines {numbers}: "),
    };
    let fix = violation.fix.as_ref().map(|fix| paint(DIM, format!(" (fix: {})", one_line(fix)))).unwrap_or_default();
    format!(
        "{place}{}: {}{fix}\n",
        paint(style, format!("{severity}[{}]", violation.code)),
        one_line(&violation.message)
    )
}
