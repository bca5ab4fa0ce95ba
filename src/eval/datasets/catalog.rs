//! Where the public data sets are, and their download.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

use super::{Dataset, MOST_BYTES};
use crate::eval::sha256;

const FORMAT: i64 = 1;

#[derive(Deserialize)]
pub(crate) struct Catalog {
    mirror: String,
    #[serde(default)]
    relations: Vec<String>,
    pub sets: IndexMap<String, Set>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Set {
    pub credit: String,
    pub licence: String,
    source: String,
    pub splits: IndexMap<String, Split>,
    relations: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Split {
    path: String,
    sha256: String,
}

impl Catalog {
    /// The relations that `rwg-relation` allows by default.
    pub fn relations(&self, dataset: Dataset) -> Vec<String> {
        let own = self.sets.get(&dataset.name()).map(|set| &set.relations).filter(|own| !own.is_empty());
        own.unwrap_or(&self.relations).clone()
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let table: toml::Table = toml::from_str(text)?;
        let format = table.get("format").and_then(toml::Value::as_integer).unwrap_or(FORMAT);
        ensure!(format <= FORMAT, "it is in format {format}, and this triplecheck reads up to format {FORMAT}");
        Ok(table.try_into()?)
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Downloads")]
pub(crate) struct Downloads {
    /// Where downloaded data sets are kept [default: triplecheck/data in your cache folder]
    #[arg(long, value_name = "DIR", env = "TRIPLECHECK_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// Download from URL/OWNER/REPOSITORY/COMMIT/PATH instead of from GitHub
    #[arg(long, value_name = "URL", env = "TRIPLECHECK_DATA_MIRROR")]
    mirror: Option<String>,
    /// Replaces the built-in list of sources and hashes
    #[arg(long, value_name = "FILE", env = "TRIPLECHECK_CATALOG")]
    catalog: Option<PathBuf>,
}

impl Downloads {
    pub fn catalog(&self) -> anyhow::Result<Catalog> {
        let Some(path) = &self.catalog else { return Catalog::parse(include_str!("../../../data/datasets.toml")) };
        let catalog = super::read(path).and_then(|(text, _)| Catalog::parse(&text));
        catalog.with_context(|| format!("cannot read the catalog {}", path.display()))
    }

    /// The path of a split, which is downloaded unless the cache holds it with the right hash.
    pub async fn fetch(&self, dataset: Dataset, split: Option<&str>) -> anyhow::Result<PathBuf> {
        let (catalog, name) = (self.catalog()?, dataset.name());
        let Some(set) = catalog.sets.get(&name).filter(|set| !set.splits.is_empty()) else {
            bail!("{name} cannot be downloaded; get its file and pass it with --data FILE");
        };
        let file = split.map_or(set.splits.values().next(), |split| set.splits.get(split)).with_context(|| {
            let splits: Vec<&String> = set.splits.keys().collect();
            format!("{name} has no such split; choose {}", crate::text::join_words(&splits, "or"))
        })?;
        let expected = file.sha256.to_lowercase();
        ensure!(
            hex::decode(&expected).is_ok_and(|hash| hash.len() == 32),
            "the catalog's sha256 for {name} is not one"
        );

        let folder = self.folder()?.join(&expected[..16]);
        let path = folder.join(Path::new(&file.path).file_name().context("the catalog names no file")?);
        if std::fs::read(&path).is_ok_and(|bytes| sha256([bytes]) == expected) {
            return Ok(path);
        }
        let mirror = self.mirror.as_deref().unwrap_or(&catalog.mirror).trim_end_matches('/');
        let url = format!("{mirror}/{}/{}", set.source, file.path);
        let _ = writeln!(std::io::stderr(), "Downloading {name} ({}; licence: {})", set.credit, set.licence);
        let bytes = download(&url)
            .await
            .with_context(|| format!("cannot download {name}; --data FILE reads a copy instead"))?;
        let found = sha256([&bytes]);
        ensure!(
            found == expected,
            "the download of {name} has SHA-256 {found} instead of {expected}, so it was not kept"
        );
        std::fs::create_dir_all(&folder)
            .and_then(|()| crate::eval::store::replace_file(&path, |file| file.write_all(&bytes)))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        let default = || Some(dirs::cache_dir()?.join("triplecheck").join("data"));
        self.data_dir.clone().or_else(default).context("found no cache folder; name one with --data-dir")
    }
}

async fn download(url: &str) -> anyhow::Result<Vec<u8>> {
    let patience = Duration::from_secs(30);
    let client = reqwest::Client::builder().connect_timeout(patience).read_timeout(patience).build()?;
    let mut response = client.get(url).send().await?.error_for_status()?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        ensure!(bytes.len() as u64 <= MOST_BYTES, "it is larger than the limit of 1 GiB");
    }
    Ok(bytes)
}
