//! The run folder: `manifest.json`, and `items.jsonl` with one finished item a line. See `docs/run-format.md`.

mod manifest;
mod reader;
mod record;

pub(crate) use manifest::{Manifest, Settings};
pub(crate) use reader::Run;
pub(crate) use record::{Outcome, Record, Spend};

const MANIFEST_FILE: &str = "manifest.json";
const ITEMS_FILE: &str = "items.jsonl";
