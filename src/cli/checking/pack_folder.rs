//! The folder of a new pack.

use std::path::Path;

use anyhow::{Context, bail};

use crate::packs::Catalog;
use crate::syntax;
use crate::values::names::fold;

/// Makes the folder, unless it holds a pack's file already, and gives the name that its pack should have.
pub(super) fn make(folder: &Path) -> anyhow::Result<String> {
    if let Some(taken) =
        ["pack.toml", "prompt.toml", "tests.toml"].iter().map(|file| folder.join(file)).find(|path| path.exists())
    {
        bail!("{} exists already; choose another folder", taken.display());
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let last = fold(&folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy());
    let mut name: String = last.chars().filter(|character| character.is_alphanumeric() || *character == '_').collect();
    if syntax::quote(&name) != name || Catalog::default().contains(&name) {
        name.insert_str(0, "my_");
    }
    Ok(name)
}
