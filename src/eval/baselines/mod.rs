//! Methods that do without the checker. All are zero-shot.

mod methods;
mod replies;

pub(crate) use methods::{Baseline, Baselines, read_answer};
