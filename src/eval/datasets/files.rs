//! A data file's bytes as text, and that text as JSON records. Parquet becomes JSON Lines.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use parquet::basic::Compression;
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde::de::DeserializeOwned;

use crate::eval::sha256;
use crate::table::Fields;
use crate::text::{first_few, join_words, shortened};

/// Larger than the largest training split of the public sets.
pub(super) const MOST_BYTES: u64 = 1 << 30;
const TOO_LARGE: &str = "it is larger than the limit of 1 GiB";

/// A file's text and SHA-256.
pub(super) fn read(path: &Path) -> anyhow::Result<(String, String)> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MOST_BYTES, TOO_LARGE);
    ensure!(file.by_ref().take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MOST_BYTES, TOO_LARGE);
    let text = match bytes.as_slice() {
        [b'P', b'A', b'R', b'1', ..] => without_panic(|| parquet_lines(file))?,
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
            bail!("it is a spreadsheet, an archive or Arrow; save it as CSV, JSON Lines or Parquet")
        }
        _ => crate::text::decode(&bytes).map_err(anyhow::Error::msg)?,
    };
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
    Ok((text, sha256([bytes])))
}

fn parquet_lines(file: File) -> anyhow::Result<String> {
    let reader = SerializedFileReader::new(file)?;
    let mut columns = reader.metadata().row_groups().iter().flat_map(|group| group.columns());
    ensure!(
        columns.all(|column| matches!(column.compression(), Compression::UNCOMPRESSED | Compression::SNAPPY)),
        "its compression is not supported; save it with compression=\"snappy\", as Hugging Face does"
    );
    let mut text = String::new();
    for row in reader.get_row_iter(None)? {
        text += &format!("{}\n", row?.to_json_value());
        ensure!(text.len() as u64 <= MOST_BYTES, "its rows are larger than the limit of 1 GiB");
    }
    Ok(text)
}

/// The `parquet` crate panics on some damaged files, and on types that it cannot turn into rows.
fn without_panic(read: impl FnOnce() -> anyhow::Result<String> + std::panic::UnwindSafe) -> anyhow::Result<String> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let outcome = std::panic::catch_unwind(read);
    std::panic::set_hook(hook);
    outcome.ok().context("it is damaged, or has a column of an unusual type")?
}

pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

pub(super) fn first_record(text: &str) -> Option<Fields> {
    let text = text.trim_start();
    serde_json::Deserializer::from_str(text.strip_prefix('[').unwrap_or(text)).into_iter().next()?.ok()
}

/// The names of some fields, for a message.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names = first_few(names.into_iter().map(|name| format!("`{}`", shortened(name, 40))), 30);
    if names.is_empty() { "none".to_owned() } else { join_words(&names, "and") }
}

/// Visits the members of a JSON array, or a sequence of JSON values such as JSON Lines.
pub(super) fn for_each_json<T: DeserializeOwned>(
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

pub(super) fn json_records<T: DeserializeOwned>(text: &str) -> anyhow::Result<Vec<T>> {
    let mut records = Vec::new();
    for_each_json(text, |record| {
        records.push(record);
        Ok(())
    })?;
    Ok(records)
}
