//! What a run was: everything needed to repeat it, and to refuse a resume that would mix settings.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::MANIFEST_FILE;
use super::Prices;

/// The version of the run folder's format.
const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u64,
    /// When the run began, in RFC 3339.
    pub started: String,
    /// Of triplecheck and Z3.
    pub versions: BTreeMap<String, String>,
    /// How many items this folder holds once it is complete.
    pub planned: usize,
    /// The model server's address when the run began. It may change, as it does between a cluster's jobs.
    #[serde(default)]
    pub server: Option<String>,
    /// What reports call the data, if the data set's name does not tell. The file may be renamed between sittings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_label: Option<String>,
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
    pub prices: Option<Prices>,
    /// For a replay, when the run whose replies it uses began.
    pub replay_of: Option<String>,
    /// SHA-256 of the data, the prompts and the packs.
    pub hashes: BTreeMap<String, String>,
}

impl Manifest {
    pub fn new(settings: Settings, planned: usize, server: Option<String>) -> Self {
        let versions = [("triplecheck", env!("CARGO_PKG_VERSION")), ("z3", z3::full_version())];
        Self {
            format: FORMAT,
            started: format!("{:.0}", jiff::Timestamp::now()),
            versions: versions.map(|(name, version)| (name.to_owned(), version.to_owned())).into(),
            planned,
            server,
            data_label: None,
            settings,
        }
    }

    pub fn data_name(&self) -> &str {
        self.data_label.as_ref().unwrap_or(&self.settings.dataset)
    }

    /// How `other` differs in anything that can change a result.
    pub fn changes(&self, other: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        describe_changes("", &json!(self.settings), &json!(other.settings), &mut changes);
        describe_changes("versions", &json!(self.versions), &json!(other.versions), &mut changes);
        changes
    }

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

fn describe_changes(name: &str, before: &Value, after: &Value, changes: &mut Vec<String>) {
    // A server may fail to report these, which is no sign of another model.
    let is_reported = matches!(name, "model_parameters.digest" | "model_parameters.parameters");
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|&key| !old.contains_key(key))) {
                describe_changes(format!("{name}.{key}").trim_start_matches('.'), &before[key], &after[key], changes);
            }
        }
        _ if before == after || (is_reported && (before.is_null() || after.is_null())) => {}
        _ if name.starts_with("hashes.") => changes.push(format!("the {} changed", &name["hashes.".len()..])),
        _ => changes.push(format!("{name} was {before} and is now {after}")),
    }
}
