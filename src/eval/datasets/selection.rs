//! Chooses the items of a run.

use std::collections::{BTreeSet, HashSet};

use anyhow::{bail, ensure};
use serde::Serialize;

use super::{Dataset, Variant};
use crate::eval::{Item, sha256};

/// The filters apply in the order of these fields.
#[derive(clap::Args, Clone, Debug, Serialize)]
#[command(next_help_heading = "Choosing items")]
pub(crate) struct Selection {
    /// Only items of these types, such as hard-bridge for hotpotqa or friends for aiw; `all` for every type
    #[arg(long = "type", visible_alias = "family", value_name = "TYPE", value_delimiter = ',')]
    #[serde(rename = "type")]
    types: Vec<String>,
    /// Only items of this many hops: 4, or a range such as 4-9
    #[arg(long, value_name = "N|N-M", value_parser = parse_hops)]
    hops: Option<(u32, u32)>,
    /// Only the items with these ids
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    ids: Vec<String>,
    /// Leave out items that repeat an earlier problem
    #[arg(long)]
    distinct: bool,
    /// A seeded sample of N items. A smaller sample is the start of a larger one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    random: Option<u64>,
    /// The seed of --random
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    data_seed: u64,
    /// Only the first N items
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Reword aiw+ as the Reasoning-with-Graphs paper does
    #[arg(long)]
    variant: Option<Variant>,
}

fn parse_hops(text: &str) -> Result<(u32, u32), String> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    match (least.trim().parse(), most.trim().parse()) {
        (Ok(least), Ok(most)) if least <= most => Ok((least, most)),
        _ => Err("expected a number such as 4, or a range such as 4-9".to_owned()),
    }
}

impl Selection {
    pub fn apply(&self, dataset: Dataset, mut items: Vec<Item>) -> anyhow::Result<Vec<Item>> {
        self.keep_types(dataset, &mut items)?;
        if let Some((least, most)) = self.hops {
            let present: BTreeSet<u32> = items.iter().filter_map(|item| item.hops).collect();
            items.retain(|item| item.hops.is_some_and(|hops| (least..=most).contains(&hops)));
            ensure!(!items.is_empty(), "no item has that many hops; the items have {}", listed(present));
        }
        if !self.ids.is_empty() {
            if let Some(missing) = self.ids.iter().find(|&id| !items.iter().any(|item| item.id == *id)) {
                bail!("no chosen item has the id {missing:?}");
            }
            items.retain(|item| self.ids.contains(&item.id));
        }
        if self.distinct {
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(sha256([format!("{:?}", item.problem)])));
        }
        // Ordering by a hash, unlike shuffling, gives the same sample in every version and under any other filter.
        if self.random.is_some() {
            items.sort_by_cached_key(|item| sha256([format!("{}:{}", self.data_seed, item.id)]));
        }
        if let Some(most) = self.random.into_iter().chain(self.limit).min() {
            items.truncate(most.try_into().unwrap_or(usize::MAX));
        }
        if let Some(variant) = self.variant {
            ensure!(dataset == Dataset::AiwPlus, "--variant applies only to aiw+");
            items.iter_mut().try_for_each(|item| variant.apply(item))?;
        }
        Ok(items)
    }

    fn keep_types(&self, dataset: Dataset, items: &mut Vec<Item>) -> anyhow::Result<()> {
        let mut wanted: Vec<&str> = self.types.iter().map(|name| name.trim()).collect();
        if wanted.is_empty() && self.ids.is_empty() {
            wanted.extend(dataset.default_type());
        }
        if wanted.is_empty() || wanted.contains(&"all") {
            return Ok(());
        }
        let present: BTreeSet<&str> = items.iter().filter_map(|item| item.kind.as_deref()).collect();
        if let Some(missing) = wanted.iter().find(|name| !present.iter().any(|kind| kind.eq_ignore_ascii_case(name))) {
            bail!("no item has the type {missing:?}; the items have {}", listed(present));
        }
        items.retain(|item| {
            item.kind.as_ref().is_some_and(|kind| wanted.iter().any(|name| name.eq_ignore_ascii_case(kind)))
        });
        Ok(())
    }
}

fn listed<T: std::fmt::Debug>(values: BTreeSet<T>) -> String {
    let values = crate::text::first_few(values.iter().map(|value| format!("{value:?}")), 40);
    if values.is_empty() { "none".to_owned() } else { values.join(", ") }
}
