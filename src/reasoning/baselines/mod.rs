//! Methods that do without the checker. All are zero-shot.

#[cfg(feature = "cli")]
mod methods;
#[cfg(feature = "cli")]
mod replies;

#[cfg(feature = "cli")]
pub(crate) use methods::{Baseline, Baselines, read_answer};

pub(super) const TEMPLATES: &[(&str, &str)] = super::templates![
    "baselines/answer-line.j2",
    "baselines/cot.j2",
    "baselines/least-to-most-answer.j2",
    "baselines/least-to-most-split.j2",
    "baselines/least-to-most-step.j2",
    "baselines/rwg-answer.j2",
    "baselines/rwg-build.j2",
    "baselines/rwg-verify.j2",
    "baselines/structure-answer.j2",
    "baselines/structure-extract.j2",
    "baselines/structure-plan.j2",
    "baselines/vanilla.j2",
];
