//! What a pack's test expects of its verdict.

use crate::packs::Pack;
use crate::packs::format::TestCase;
use crate::values::literal::spelt;
use crate::{Severity, Verdict};

/// A test's graph may leave out `use`. It goes last, so that the lines keep their numbers.
pub(super) fn with_use(graph: &str, pack: &Pack) -> String {
    format!("{graph}\nuse {}\n", pack.name)
}

pub(super) fn mismatch(case: &TestCase, verdict: &Verdict) -> Option<String> {
    let answer = verdict.answer.as_deref().unwrap_or("none");
    let error_lines: Vec<&Vec<usize>> =
        verdict.diagnostics.iter().filter(|own| own.severity == Severity::Error).map(|own| &own.lines).collect();
    if verdict.status != case.status {
        return Some(format!("expected {}, got {}", case.status, verdict.status));
    }
    let wrong_answer = case
        .answer
        .as_ref()
        .filter(|wanted| wanted.to_lowercase() != answer.to_lowercase())
        .filter(|wanted| spelt(wanted).zip(spelt(answer)).is_none_or(|(wanted, got)| wanted.value != got.value))
        .map(|wanted| format!("expected the answer {wanted}, got {answer}"));
    let missing_code = case
        .codes
        .iter()
        .find(|code| verdict.diagnostics.iter().all(|own| own.code != **code))
        .map(|code| format!("no diagnostic has the code {code}"));
    let wrong_lines = case
        .lines
        .as_ref()
        .filter(|lines| !error_lines.contains(lines))
        .map(|lines| format!("expected an error on lines {lines:?}, got {error_lines:?}"));
    wrong_answer.or(missing_code).or(wrong_lines)
}
