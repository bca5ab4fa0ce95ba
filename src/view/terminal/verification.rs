//! An answer's sentences, each with how its claims fared.

use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, heading, paint, quoted};
use crate::reasoning::{Claim, ClaimOutcome, Verification, VerificationStatus};
use crate::view::escape::one_line;
use crate::view::verification_caption;

pub(crate) fn verification_text(verification: &Verification) -> String {
    let Verification { status, claims, facts, diagnostics, passed_over, sentences, .. } = verification;
    let (style, word) = match status {
        VerificationStatus::Approved => (GOOD, "Approved"),
        VerificationStatus::Rejected => (BAD, "Rejected"),
        VerificationStatus::Unsettled => (DOUBTFUL, "Unsettled"),
        VerificationStatus::Conflict => (BAD, "Conflict"),
    };
    let mut text = format!("{}: {}\n", paint(style.bold(), word), verification_caption(verification));

    text += &heading("The answer");
    text.extend(claims.iter().filter(|claim| claim.sentences.is_empty()).map(claim_text));
    for said in sentences.iter().filter(|said| !said.in_question) {
        text += &format!("{} {}\n", paint(BOLD, format!("{}:", said.label)), one_line(&said.text));
        text.extend(claims.iter().filter(|claim| claim.sentences.contains(&said.label)).map(claim_text));
        if passed_over.contains(said) {
            text += &format!("  {}\n", paint(DIM, "no claim"));
        }
    }

    text += &heading("The facts");
    for fact in facts {
        let label = if fact.sentences.is_empty() { String::new() } else { format!("{}: ", fact.sentences.join(", ")) };
        text += &format!("{}  {}\n", paint(DIM, format!("{:>4}", fact.line)), one_line(&(label + &fact.text)));
    }
    for said in passed_over.iter().filter(|said| said.in_question) {
        text += &format!("      {}\n", paint(DIM, format!("none from {}: {}", said.label, one_line(&said.text))));
    }
    for finding in diagnostics {
        text += &quoted("  ", &format!("{}: {}{}", finding.code, finding.message, on_lines(&finding.lines)));
    }
    text
}

fn claim_text(claim: &Claim) -> String {
    let (style, word) = match claim.outcome {
        ClaimOutcome::Follows => (if claim.doubts.is_empty() { GOOD } else { DOUBTFUL }, "follows"),
        ClaimOutcome::Contradicted => (BAD, "contradicted"),
        ClaimOutcome::Depends => (DOUBTFUL, "depends"),
        ClaimOutcome::NotTranslated => (DOUBTFUL, "not translated"),
        ClaimOutcome::Undecided => (DOUBTFUL, "undecided"),
    };
    let said = claim.text.as_ref().map(|text| format!("  {}", one_line(text))).unwrap_or_default();
    let details = (claim.reason.iter().cloned())
        .chain(claim.right_value.iter().map(|right| format!("{} is {}", right.term, right.value)))
        .chain(
            claim
                .clauses
                .iter()
                .filter(|cited| cited.certain)
                .map(|cited| format!("{}\n  \"{}\"", cited.explanation, cited.text)),
        )
        .chain(claim.defaults.iter().map(|default| format!("by default: {default}")))
        .chain(claim.doubts.iter().map(|doubt| format!("in doubt: {doubt}")));
    let details: String = details.map(|detail| quoted("    ", &detail)).collect();
    format!("  {}{said}{}\n{details}", paint(style, word), paint(DIM, on_lines(&claim.lines)))
}

fn on_lines(lines: &[usize]) -> String {
    let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
    match numbers.len() {
        0 => String::new(),
        1 => format!(" [line {}]", numbers[0]),
        _ => format!(" [lines {}]", numbers.join(", ")),
    }
}
