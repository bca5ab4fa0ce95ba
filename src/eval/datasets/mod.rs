//! Reads each data set in its publisher's format.

mod aiw;
mod catalog;
mod clutrr;
mod custom;
mod errata;
mod files;
mod layouts;
mod logic;
mod mapping;
mod multihop;
mod selection;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;

use self::files::{MOST_BYTES, first_record, for_each_json, json_records, listed, read};
use super::{Item, Scoring};
pub(crate) use aiw::Variant;
pub(crate) use catalog::Downloads;
pub(crate) use custom::Row;
pub(crate) use custom::key_of;
pub(crate) use errata::Errata;
pub(crate) use mapping::Mapping;
pub(crate) use multihop::Aliases;
pub(crate) use selection::Selection;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Dataset {
    Aiw,
    #[value(name = "aiw+", alias = "aiw-plus")]
    AiwPlus,
    #[value(alias = "arlsat")]
    ArLsat,
    Logiqa,
    Clutrr,
    #[value(alias = "hotpot")]
    Hotpotqa,
    Musique,
    #[value(name = "2wiki", aliases = ["2wikimultihopqa", "2wikimultihop"])]
    TwoWiki,
    Folio,
    Proofwriter,
    #[value(alias = "big-bench-hard")]
    Bbh,
    Bbeh,
    Agieval,
    #[value(aliases = ["jsonl", "csv"])]
    Custom,
}

impl Dataset {
    pub fn named(name: &str) -> Option<Self> {
        Self::from_str(&name.replace('_', "-"), true).ok()
    }

    pub fn name(self) -> String {
        super::value_name(&self)
    }

    /// Whether its groups are different questions on one passage, rather than repeats of one problem.
    pub fn has_passages(self) -> bool {
        matches!(self, Self::ArLsat | Self::Logiqa | Self::Folio | Self::Proofwriter | Self::Custom) || self.has_tasks()
    }

    /// The type of item that the set's name stands for, where its file holds others too.
    pub fn default_type(self) -> Option<&'static str> {
        match self {
            Self::Aiw => Some("siblings"),
            Self::AiwPlus => Some("aiw+"),
            _ => None,
        }
    }

    /// Whether each of its tasks is a file of its own, so that only the file tells what was run.
    pub fn has_tasks(self) -> bool {
        matches!(self, Self::Bbh | Self::Bbeh | Self::Agieval)
    }

    /// Every usable item of a file, and the file's SHA-256.
    pub fn load(self, path: &Path, reading: &Reading, errata: &Errata) -> anyhow::Result<(Vec<Item>, String)> {
        let (text, hash) = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut items = self.parse(&text, reading).with_context(|| {
            let path = path.display();
            if self == Self::Custom {
                return format!("cannot read {path}");
            }
            let fields = first_record(&text).map(|record| format!(", whose fields are {},", listed(record.keys())));
            format!(
                "cannot read {path}{} in the format of {} (for a file of your own, give its path in place of the data set's name)",
                fields.unwrap_or_default(),
                self.name()
            )
        })?;
        items.iter_mut().for_each(|item| errata.mark(item));
        Ok((items, hash))
    }

    fn parse(self, text: &str, reading: &Reading) -> anyhow::Result<Vec<Item>> {
        let first = first_record(text).unwrap_or_default();
        // What `data generate` and `data show` write may stand in for a publisher's file, as may a row for each question.
        let has_rows = match self {
            _ if first.contains_key("scoring") => true,
            Self::ArLsat => !first.contains_key("questions"),
            Self::Logiqa => !first.is_empty(),
            Self::Aiw | Self::AiwPlus | Self::Clutrr | Self::Hotpotqa | Self::Musique | Self::TwoWiki => false,
            Self::Folio | Self::Proofwriter | Self::Bbh | Self::Bbeh | Self::Agieval | Self::Custom => true,
        };
        ensure!(
            has_rows || reading.scoring.is_none() && reading.fields.is_empty(),
            "--scoring and --field apply only to a file of your own"
        );
        let items = match self {
            Self::Aiw | Self::AiwPlus if !has_rows => aiw::parse(text),
            Self::ArLsat if !has_rows => logic::parse_ar_lsat(text),
            Self::Logiqa if !has_rows => logic::parse_logiqa(text),
            Self::Clutrr if !has_rows => clutrr::parse(text),
            Self::Hotpotqa | Self::TwoWiki if !has_rows => multihop::parse_wiki(text, &reading.aliases),
            Self::Musique if !has_rows => multihop::parse_musique(text),
            _ => custom::parse(text, reading),
        }?;
        if items.is_empty() {
            bail!("it holds no items");
        }
        let mut ids = HashSet::new();
        if let Some(repeat) = items.iter().find(|item| !ids.insert(item.id.as_str())) {
            bail!("two items have the id {:?}", repeat.id);
        }
        Ok(items)
    }
}

/// What the user says about a file.
pub(crate) struct Reading<'a> {
    pub scoring: Option<Scoring>,
    pub fields: &'a [Mapping],
    pub aliases: Aliases,
}

/// A JSON string, number or Boolean as text. A whole number loses its `.0`.
fn scalar(value: &serde_json::Value) -> Option<String> {
    match value {
        serde_json::Value::String(text) => Some(text.trim().to_owned()),
        serde_json::Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        serde_json::Value::Number(_) | serde_json::Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Puts items that have the same text, and no group yet, into one group named after the first of them.
fn group_by_text(items: &mut [Item], text: impl Fn(&Item) -> Option<String>) {
    let mut firsts = std::collections::HashMap::new();
    for index in 0..items.len() {
        let Some(text) = text(&items[index]).filter(|_| items[index].group.is_none()) else { continue };
        let first = *firsts.entry(text).or_insert(index);
        if first != index {
            items[first].group = Some(items[first].id.clone());
            items[index].group = Some(items[first].id.clone());
        }
    }
}

fn group_by_passage(items: &mut [Item]) {
    group_by_text(items, |item| Some(item.problem.passage.clone()).filter(|passage| !passage.is_empty()));
}
