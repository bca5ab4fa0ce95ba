//! Data sets, scoring and run folders.

mod item;
mod store;

pub(crate) use item::{Erratum, Item, Key, Scoring};
pub(crate) use store::{Manifest, Outcome, Record, Run, Settings, Spend};
