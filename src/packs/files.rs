//! Finds and reads packs on disk. The rest of the checker touches no file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::pack::{FILES, Origin, PACK_FILE, PackError, PackSource};

const FILE_BYTES: u64 = 1 << 20;

fn fault(path: &Path, message: impl Into<String>) -> PackError {
    Origin::whole(path.display().to_string()).error(message)
}

/// The pack at `path`, or else the packs in its subfolders.
pub(super) fn pack_folders(path: &Path) -> Vec<PathBuf> {
    if path.ends_with(PACK_FILE) && path.is_file() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        return vec![folder.unwrap_or(Path::new(".")).to_owned()];
    }
    if path.join(PACK_FILE).is_file() {
        return vec![path.to_owned()];
    }
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|folder| folder.join(PACK_FILE).is_file()).collect();
    folders.sort();
    folders
}

pub(super) fn read(folder: &Path) -> Result<PackSource, PackError> {
    let mut files = BTreeMap::new();
    for name in FILES {
        let path = folder.join(name);
        let Ok(metadata) = path.metadata() else { continue };
        if metadata.len() > FILE_BYTES {
            return Err(fault(&path, format!("a pack's file may have {FILE_BYTES} bytes at most")));
        }
        let bytes = std::fs::read(&path).map_err(|error| fault(&path, error.to_string()))?;
        let text = crate::text::decode(&bytes).map_err(|problem| fault(&path, problem))?;
        files.insert(name.to_owned(), text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(PackSource { folder: folder.display().to_string(), files })
}

pub(super) fn none_found(path: &Path) -> PackError {
    fault(path, format!("there is no {PACK_FILE} here, nor in a folder within"))
        .with_fix("`triplecheck pack new DIR` makes a pack")
}
