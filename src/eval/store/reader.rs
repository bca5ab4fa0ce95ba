//! Reads a run folder one record at a time, also while another process writes it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;

use super::{ITEMS_FILE, MANIFEST_FILE, Manifest, Outcome, Record, Spend};

/// An open run folder. It keeps only an index in memory.
pub(crate) struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// By position. A later line replaces an earlier one, which is how a failed item is retried.
    pub(super) index: BTreeMap<usize, Entry>,
    /// Where the last whole line ends. Anything after it is a write that was interrupted.
    pub(super) whole_bytes: u64,
    /// What every line took, replaced ones included.
    pub spent: Spend,
}

pub(super) struct Entry {
    pub id: String,
    pub outcome: Outcome,
    pub offset: u64,
    pub length: usize,
}

#[derive(Deserialize)]
struct Heading {
    position: usize,
    outcome: Outcome,
    spend: Spend,
    item: ItemId,
}

#[derive(Deserialize)]
struct ItemId {
    id: String,
}

impl Run {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let manifest = Manifest::read(folder)?;
        let mut run = Self {
            folder: folder.to_owned(),
            manifest,
            index: BTreeMap::new(),
            whole_bytes: 0,
            spent: Spend::default(),
        };
        let path = folder.join(ITEMS_FILE);
        match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error.into()),
            Ok(file) => run.build_index(file),
        }
        .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(run)
    }

    /// The runs that these folders are, or else hold, in the order in which each folder's began.
    pub fn open_within(folders: &[PathBuf]) -> anyhow::Result<Vec<Self>> {
        let mut runs = Vec::new();
        for folder in folders {
            let inside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let inside = inside.filter(|path| path.join(MANIFEST_FILE).exists()).map(|path| Self::open(&path));
            let mut inside = inside.collect::<anyhow::Result<Vec<_>>>()?;
            inside.sort_by_cached_key(|run| (run.manifest.started.clone(), run.folder.clone()));
            if inside.is_empty() || folder.join(MANIFEST_FILE).exists() {
                inside = vec![Self::open(folder)?];
            }
            runs.extend(inside);
        }
        Ok(runs)
    }

    fn build_index(&mut self, file: File) -> anyhow::Result<()> {
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut line = Vec::new();
        for number in 1_u64.. {
            line.clear();
            let length = reader.read_until(b'\n', &mut line)?;
            if line.last() != Some(&b'\n') {
                break;
            }
            if !line.trim_ascii().is_empty() {
                let Heading { position, outcome, spend, item } = serde_json::from_slice(&line).with_context(|| {
                    format!("line {number} is damaged; delete that line, and resuming the run redoes its item")
                })?;
                self.spent.add(&spend);
                self.index.insert(position, Entry { id: item.id, outcome, offset: self.whole_bytes, length });
            }
            self.whole_bytes += length as u64;
        }
        Ok(())
    }

    /// How many items have a record.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// The items' ids, in the data set's order.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.index.values().map(|entry| entry.id.as_str())
    }

    /// The records, in the data set's order.
    pub fn records(&self) -> impl Iterator<Item = anyhow::Result<Record>> {
        let mut file = None;
        self.index.values().map(move |entry| self.read(&mut file, entry))
    }

    pub fn find(&self, id: &str) -> anyhow::Result<Option<Record>> {
        self.index.values().find(|entry| entry.id == id).map(|entry| self.read(&mut None, entry)).transpose()
    }

    pub fn record_at(&self, position: usize) -> anyhow::Result<Option<Record>> {
        self.index.get(&position).map(|entry| self.read(&mut None, entry)).transpose()
    }

    pub fn outcome_at(&self, position: usize) -> Option<Outcome> {
        self.index.get(&position).map(|entry| entry.outcome)
    }

    /// The outcomes of the items that did not fail.
    pub fn finished(&self) -> impl Iterator<Item = Outcome> {
        self.index.values().map(|entry| entry.outcome).filter(|&outcome| outcome != Outcome::Failed)
    }

    fn read(&self, file: &mut Option<File>, entry: &Entry) -> anyhow::Result<Record> {
        let path = self.folder.join(ITEMS_FILE);
        let mut attempt = || -> anyhow::Result<Record> {
            let file = match file {
                Some(file) => file,
                None => file.insert(File::open(&path)?),
            };
            let mut line = vec![0; entry.length];
            file.seek(SeekFrom::Start(entry.offset))?;
            file.read_exact(&mut line)?;
            Ok(serde_json::from_slice(&line)?)
        };
        attempt().with_context(|| format!("cannot read item {:?} of {}", entry.id, path.display()))
    }
}
