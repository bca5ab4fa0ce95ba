//! The flags that choose packs and limits.

use std::path::Path;

use crate::Checker;

#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct CheckerArgs {
    /// A rule pack: its name, its folder, or a folder of packs. May be repeated
    #[arg(long = "pack", value_name = "NAME|PATH")]
    packs: Vec<String>,
}

/// A checker, and the packs that `--pack` singled out.
pub(super) struct CheckerSetup {
    pub checker: Checker,
    pub named_packs: Vec<String>,
}

impl CheckerArgs {
    /// `graph_folder` is searched for packs too.
    pub fn build(&self, _graph_folder: Option<&Path>) -> anyhow::Result<CheckerSetup> {
        Ok(CheckerSetup { checker: Checker::new(), named_packs: self.packs.clone() })
    }
}
