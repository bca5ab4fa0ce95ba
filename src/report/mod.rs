//! Figures and tables from run folders.

mod statistics;
mod summary;

pub(crate) use statistics::Rate;
pub(crate) use summary::{CodeCount, Slice, Summary};
