//! The flags that choose packs and limits.

use std::path::Path;

use anyhow::{Context, bail};

use super::model_args::user_file;
use crate::graph::validate_pack;
use crate::packs::Catalog;
use crate::{Checker, Limits, Packs};

const HEADING: &str = "Packs and limits";

#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct CheckerArgs {
    /// A rule pack: its name, its folder, or a folder of packs. May be repeated
    #[arg(long = "pack", value_name = "NAME|PATH", help_heading = HEADING)]
    packs: Vec<String>,
    /// Time for one check [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = HEADING)]
    time_limit: Option<f64>,
    /// Memory for one check, from 64 [default: 2048]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u64).range(64..), help_heading = HEADING)]
    memory_limit: Option<u64>,
    /// Another limit: input_bytes, nesting, range_size, grounded_size, derived_edges or worlds_counted
    #[arg(long = "set-limit", value_name = "NAME=NUMBER", help_heading = HEADING)]
    limits: Vec<String>,
}

/// A checker, and the packs that `--pack` singled out.
pub(super) struct CheckerSetup {
    pub checker: Checker,
    pub named_packs: Vec<String>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds)).ok_or("give from 0.001 to 1000000 seconds")
}

impl CheckerArgs {
    /// Later places win: the built-in packs, the user's folder, `graph_folder`, then `--pack`.
    pub fn build(&self, graph_folder: Option<&Path>) -> anyhow::Result<CheckerSetup> {
        let mut packs = Catalog::default();
        let beside = graph_folder.map(|folder| if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        let beside = beside.into_iter().flat_map(|folder| [folder.join("packs"), folder.to_owned()]);
        for folder in user_file("XDG_CONFIG_HOME", ".config", "packs").into_iter().chain(beside) {
            packs.search(&folder).into_iter().for_each(|fault| eprintln!("warning: {fault}"));
        }
        let mut named_packs = Vec::new();
        for pack in &self.packs {
            let is_path =
                Path::new(pack).join("pack.toml").exists() || (Path::new(pack).exists() && !packs.contains(pack));
            match is_path {
                true => named_packs.extend(
                    Some(packs.add_path(Path::new(pack))?).filter(|names| names.len() == 1).into_iter().flatten(),
                ),
                false => named_packs.push(pack.clone()),
            }
        }
        named_packs.iter().try_for_each(|name| validate_pack(&packs, name))?;
        Ok(CheckerSetup { checker: Checker::new().with_packs(Packs(packs)).with_limits(self.limits()?), named_packs })
    }

    fn limits(&self) -> anyhow::Result<Limits> {
        let mut fields = serde_json::Map::new();
        for setting in &self.limits {
            let Some((name, number)) = setting.split_once('=') else {
                bail!("write `--set-limit {setting}` as NAME=NUMBER")
            };
            let number: u64 = number
                .trim()
                .replace('_', "")
                .parse()
                .with_context(|| format!("the limit {name} needs a whole number"))?;
            fields.insert(name.trim().replace('-', "_"), number.into());
        }
        let mut limits: Limits = serde_json::from_value(fields.into()).context("--set-limit")?;
        limits.time_ms = self.time_limit.map_or(limits.time_ms, |seconds| (seconds * 1000.0) as u64);
        limits.memory_mb = self.memory_limit.unwrap_or(limits.memory_mb);
        Ok(limits)
    }
}
