//! What a run was: everything needed to repeat it, and to refuse a resume that would mix settings.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::MANIFEST_FILE;

/// The version of the run folder's format.
pub(super) const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u64,
    /// When the run began, in RFC 3339.
    pub started: String,
    /// Of triplecheck and Z3.
    pub versions: BTreeMap<String, String>,
    /// How many items this folder holds once it is complete.
    pub planned: usize,
    pub settings: Settings,
}

/// Everything that can change a result. A run resumes only with the same settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub dataset: String,
    pub method: String,
    /// `PROVIDER/NAME`.
    pub model: String,
    pub seed: u64,
    /// Votes for each item.
    pub samples: u32,
    /// `i/n`, for one part of a sharded run.
    pub shard: Option<String>,
    /// Which items of the data set were chosen.
    pub selection: Value,
    pub method_parameters: Value,
    pub model_parameters: Value,
    /// SHA-256 of the data, the prompts and the packs.
    pub hashes: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(MANIFEST_FILE);
        let bytes = std::fs::read(&path)
            .with_context(|| format!("{} is not a run folder: cannot read its {MANIFEST_FILE}", folder.display()))?;
        let damaged = || format!("{} is damaged", path.display());
        let text = crate::text::decode(&bytes).map_err(anyhow::Error::msg).with_context(damaged)?;
        let value: Value = serde_json::from_str(&text).with_context(damaged)?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format > FORMAT) {
            bail!(
                "{} is in run format {format}, and this triplecheck reads up to format {FORMAT}; upgrade triplecheck",
                folder.display()
            );
        }
        serde_json::from_value(value).with_context(damaged)
    }
}
