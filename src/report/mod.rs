//! Figures and tables from run folders.

mod audit;
mod average;
mod comparison;
mod statistics;
mod summary;
mod table;
mod tables;
mod trust;

pub(crate) use audit::Dispute;
pub(crate) use average::{Average, average_table};
pub(crate) use comparison::Comparison;
pub(crate) use statistics::Rate;
pub(crate) use summary::{Slice, Summary};
pub(crate) use table::{Cell, Format, Table};
pub(crate) use tables::{comparison_tables, item_table, overview_table, summary_tables};
