//! Reads each data set in its publisher's format.

mod aiw;
mod catalog;
mod clutrr;
mod custom;
mod errata;
mod logic;
mod multihop;
mod selection;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail};
use clap::ValueEnum;
use serde::de::DeserializeOwned;

use super::{Item, Scoring};
pub(crate) use aiw::Variant;
pub(crate) use catalog::Downloads;
pub(crate) use custom::Row;
pub(crate) use errata::Errata;
pub(crate) use selection::Selection;

/// Larger than the largest training split of the sets below.
const MOST_BYTES: u64 = 1 << 30;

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
        matches!(self, Self::ArLsat | Self::Logiqa | Self::Custom)
    }

    /// The type of item that the set's name stands for, where its file holds others too.
    pub fn default_type(self) -> Option<&'static str> {
        match self {
            Self::Aiw => Some("siblings"),
            Self::AiwPlus => Some("aiw+"),
            _ => None,
        }
    }

    /// Every usable item of a file, and the file's SHA-256. `scoring` applies to a user's own file.
    pub fn load(self, path: &Path, scoring: Option<Scoring>, errata: &Errata) -> anyhow::Result<(Vec<Item>, String)> {
        let (text, hash) = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut items = self.parse(&text, scoring).with_context(|| match self {
            Self::Custom => format!("cannot read {}", path.display()),
            _ => format!(
                "cannot read {} in the format of {} (for a file of your own, give its path in place of the data set's name)",
                path.display(),
                self.name()
            ),
        })?;
        items.iter_mut().for_each(|item| errata.mark(item));
        Ok((items, hash))
    }

    fn parse(self, text: &str, scoring: Option<Scoring>) -> anyhow::Result<Vec<Item>> {
        let items = match self {
            _ if custom::is_written_by_us(text) => custom::parse(text, scoring),
            Self::Aiw | Self::AiwPlus => aiw::parse(text),
            Self::ArLsat => logic::parse_ar_lsat(text),
            Self::Logiqa => logic::parse_logiqa(text),
            Self::Clutrr => clutrr::parse(text),
            Self::Hotpotqa | Self::TwoWiki => multihop::parse_wiki(text),
            Self::Musique => multihop::parse_musique(text),
            Self::Custom => custom::parse(text, scoring),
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

fn read(path: &Path) -> anyhow::Result<(String, String)> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path)?;
    if file.metadata()?.len() > MOST_BYTES
        || std::io::Read::read_to_end(&mut std::io::Read::take(file, MOST_BYTES + 1), &mut bytes)? as u64 > MOST_BYTES
    {
        bail!("it is larger than the limit of 1 GiB");
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PAR1") || bytes.starts_with(&[0x1f, 0x8b]) {
        bail!("it is a spreadsheet, an archive or Parquet; save it as CSV or JSON Lines");
    }
    let mut text = crate::text::decode(&bytes).map_err(anyhow::Error::msg)?;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok((text, super::sha256([bytes])))
}

/// Visits the members of a JSON array, or a sequence of JSON values such as JSON Lines.
fn for_each_json<T: DeserializeOwned>(
    text: &str,
    mut visit: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut visit_at = |record, place: String| visit(record).context(place);
    if text.trim_start().starts_with('[') {
        let records: Vec<T> = serde_json::from_str(text)?;
        return records
            .into_iter()
            .zip(1..)
            .try_for_each(|(record, number)| visit_at(record, format!("record {number}")));
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let (mut line, mut counted) = (1, 0);
    while let Some(record) = stream.next() {
        let record = record?;
        line += text[counted..stream.byte_offset()].matches('\n').count();
        counted = stream.byte_offset();
        visit_at(record, format!("line {line}"))?;
    }
    Ok(())
}

fn json_records<T: DeserializeOwned>(text: &str) -> anyhow::Result<Vec<T>> {
    let mut records = Vec::new();
    for_each_json(text, |record| {
        records.push(record);
        Ok(())
    })?;
    Ok(records)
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
