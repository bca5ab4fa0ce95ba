//! Replies on disk: one file each, named by the hash of everything that shaped it.

use std::io::Write;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::ModelError;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    #[serde(default)]
    value: serde_json::Value,
}

/// Entries are renamed into place, so several processes may share a cache.
pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn path(&self, key: &impl Serialize) -> PathBuf {
        let hash = hex::encode(Sha256::digest(serde_json::to_vec(key).expect("cache keys are plain data")));
        self.folder.join(&hash[..2]).join(format!("{}.json", &hash[2..]))
    }

    /// A damaged entry counts as missing, and the next reply replaces it.
    pub fn get<T: DeserializeOwned>(&self, key: &impl Serialize) -> Result<Option<T>, ModelError> {
        let path = self.path(key);
        let entry = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        match entry {
            Some(Entry { version: VERSION, value }) => Ok(serde_json::from_value(value).ok()),
            Some(Entry { version, .. }) if version > VERSION => Err(ModelError::Fatal(format!(
                "{} is in cache format {version}, and this triplecheck reads {VERSION}; upgrade, or use another --cache",
                path.display()
            ))),
            _ => Ok(None),
        }
    }

    pub fn put(&self, key: &impl Serialize, value: &impl Serialize) -> Result<(), String> {
        let path = self.path(key);
        let write = || {
            let folder = path.parent().unwrap_or(&self.folder);
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&serde_json::to_vec(&Entry { version: VERSION, value: serde_json::to_value(value)? })?)?;
            file.persist(&path)?;
            std::io::Result::Ok(())
        };
        write().map_err(|error| format!("cannot write to the reply cache {}: {}", self.folder.display(), error.kind()))
    }
}
