//! The run folder: `manifest.json`, and `items.jsonl` with one finished item a line. See `docs/run-format.md`.

mod manifest;
mod reader;
mod record;
mod writer;

pub(crate) use manifest::{Manifest, Settings};
pub(crate) use reader::Run;
pub(crate) use record::{Outcome, Prices, Record, Spend};
pub(crate) use writer::Writer;
pub(super) use writer::replace_file;

const MANIFEST_FILE: &str = "manifest.json";
const ITEMS_FILE: &str = "items.jsonl";
const LOCK_FILE: &str = "lock";
