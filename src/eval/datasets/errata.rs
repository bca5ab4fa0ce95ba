//! Known faults in published keys.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use super::Dataset;
use crate::eval::{Erratum, Item};

#[derive(Default)]
pub(crate) struct Errata {
    /// With the published key that the erratum is about, where it says so.
    by_id: HashMap<String, (Erratum, Option<String>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    erratum: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    ids: Vec<String>,
    fault: String,
    answer: Option<String>,
    published: Option<String>,
}

impl Errata {
    /// The built-in errata, and then those of `extra`.
    pub fn load(dataset: Dataset, extra: Option<&Path>) -> anyhow::Result<Self> {
        let mut errata = Self::default();
        errata.add(match dataset {
            Dataset::Aiw | Dataset::AiwPlus => include_str!("../../../data/errata/aiw.toml"),
            Dataset::ArLsat => include_str!("../../../data/errata/ar-lsat.toml"),
            Dataset::Clutrr => include_str!("../../../data/errata/clutrr.toml"),
            _ => "",
        })?;
        if let Some(path) = extra {
            let added = super::read(path).and_then(|(text, _)| errata.add(&text));
            added.with_context(|| format!("cannot read the errata in {}", path.display()))?;
        }
        Ok(errata)
    }

    fn add(&mut self, text: &str) -> anyhow::Result<()> {
        for Entry { ids, fault, answer, published } in toml::from_str::<File>(text)?.erratum {
            let entry = (Erratum { fault, answer }, published);
            self.by_id.extend(ids.into_iter().map(|id| (id, entry.clone())));
        }
        Ok(())
    }

    pub fn mark(&self, item: &mut Item) {
        if let Some((erratum, published)) = self.by_id.get(&item.id)
            && published.as_ref().is_none_or(|published| *published == item.key.answer)
        {
            item.erratum = Some(erratum.clone());
        }
    }
}
