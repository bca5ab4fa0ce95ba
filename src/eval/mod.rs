//! Data sets, scoring and run folders.

mod baselines;
mod datasets;
mod export;
mod generate;
mod item;
mod meter;
mod method;
mod official;
mod progress;
mod replay;
mod runner;
mod scoring;
mod store;
mod upkeep;

use sha2::{Digest, Sha256};

pub(crate) use datasets::{Aliases, Dataset, Downloads, Errata, Mapping, Reading, Row, Selection, key_of};
pub(crate) use generate::{Puzzle, generate};
pub(crate) use item::{Erratum, Item, Key, Scoring};
pub(crate) use meter::Budget;
pub(crate) use method::{Method, Parameters, Procedure};
pub(crate) use official::official_score;
pub(crate) use progress::Progress;
pub(crate) use replay::{Recording, replay_batches};
pub(crate) use runner::{Batch, Ending, Runner, Shard, passages};
pub(crate) use scoring::is_right;
pub(crate) use store::{Manifest, Outcome, Prices, Record, Run, Settings, Spend, Writer};
pub(crate) use upkeep::{merge, rescore};

/// The hash of the parts' bytes, one after another, in hexadecimal.
pub(crate) fn sha256(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex::encode(parts.into_iter().fold(Sha256::new(), Digest::chain_update).finalize())
}

/// A value's name on the command line.
fn value_name(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
