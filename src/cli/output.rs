//! Writes the files that commands make.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

/// Writes a file whole or not at all, so that a full disk leaves the old one as it was.
pub(super) fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    replace(path, contents.as_ref()).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> std::io::Result<()> {
    let old = path.metadata().ok();
    // A device or a pipe has nothing to lose, and must not be replaced.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::write(path, contents);
    }
    let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
    if let Some(old) = old {
        // Renaming would get past a file's own protection.
        std::fs::File::options().append(true).open(&path)?;
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
