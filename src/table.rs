//! Reads CSV as spreadsheets save it: with any common separator, and with titles or blank rows above the header.

use anyhow::{Context, bail, ensure};
use serde_json::Value;

/// One row's non-empty cells, by column name.
pub(crate) type Fields = serde_json::Map<String, Value>;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// A last row of our own. A cell whose quote never closes swallows it, which the `csv` crate would not report.
const END: &str = "\0";
const MOST_LINES_ABOVE_HEADER: usize = 20;

/// A column's or a field's name without the differences that people's spelling makes.
pub(crate) fn field_name(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// Visits the rows below the first line that `is_header` accepts. `needed` names its columns for the error.
pub(crate) fn for_each_row(
    text: &str,
    needed: &str,
    is_header: impl Fn(&[String]) -> bool,
    mut visit: impl FnMut(Fields) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let Some(header) = find_header(text, &is_header) else {
        let first_line = crate::text::shortened(text.trim_start().lines().next().unwrap_or_default(), 100);
        bail!("found no header with the columns {needed}; the file begins {first_line:?}");
    };
    header.check_names()?;
    for_each_record(&text[header.end..], header.separator, header.line + 1, |_, row| {
        if row.iter().map(|cell| field_name(cell)).eq(header.names.iter().cloned()) {
            return Ok(());
        }
        fields(&header.names, &row).and_then(&mut visit)
    })
}

/// Visits each row that is not blank, with the line on which it starts.
pub(crate) fn for_each_record(
    text: &str,
    separator: u8,
    first_line: usize,
    mut visit: impl FnMut(usize, Vec<String>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let body = format!("{text}\n{END}");
    let (mut line, mut counted) = (first_line, 0);
    for row in reader(&body, separator).records() {
        let row = row?;
        let start = row.position().map_or(counted, |position| position.byte() as usize);
        let start = body.len() - body[start..].trim_start_matches('\n').len();
        line += body[counted..start].matches('\n').count();
        counted = start;
        let row = cells(&row, separator).with_context(|| format!("line {line}"))?;
        if !row.iter().all(|cell| cell.is_empty() || cell == END) {
            visit(line, row).with_context(|| format!("line {line}"))?;
        }
    }
    Ok(())
}

/// For a file with no header: the separator under which the most of its first lines fit, if any does.
pub(crate) fn separator_for(text: &str, fits: impl Fn(&[String]) -> bool) -> Option<u8> {
    let fitting = |separator: u8| {
        let lines = text.lines().filter(|line| !line.trim().is_empty()).take(MOST_LINES_ABOVE_HEADER);
        let rows =
            lines.filter_map(|line| cells(&reader(line, separator).into_records().next()?.ok()?, separator).ok());
        (rows.filter(|row| fits(row)).count(), separator)
    };
    let (count, separator) = SEPARATORS.into_iter().rev().map(fitting).max_by_key(|&(count, _)| count)?;
    (count > 0).then_some(separator)
}

fn fields(names: &[String], row: &[String]) -> anyhow::Result<Fields> {
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    ensure!(
        row.iter().skip(named).all(String::is_empty),
        "it has more cells than the header has names; put a cell that holds the separator in double quotes"
    );
    let cells = names.iter().zip(row).filter(|(name, cell)| !name.is_empty() && !cell.is_empty());
    Ok(cells.map(|(name, cell)| (name.clone(), Value::from(cell.as_str()))).collect())
}

pub(crate) struct Header {
    pub names: Vec<String>,
    pub separator: u8,
    pub line: usize,
    /// The offset of the text below it.
    pub end: usize,
}

impl Header {
    pub fn check_names(&self) -> anyhow::Result<()> {
        for (index, name) in self.names.iter().enumerate() {
            let is_repeated = !name.is_empty() && self.names[..index].contains(name);
            ensure!(!is_repeated, "line {}: two columns are named `{name}`", self.line);
        }
        Ok(())
    }
}

pub(crate) fn find_header(text: &str, is_header: &impl Fn(&[String]) -> bool) -> Option<Header> {
    let mut end = 0;
    for (content, line) in text.split_inclusive('\n').zip(1..=MOST_LINES_ABOVE_HEADER) {
        end += content.len();
        for separator in SEPARATORS {
            let Some(Ok(row)) = reader(content, separator).into_records().next() else { continue };
            let names: Vec<String> = row.iter().map(field_name).collect();
            if is_header(&names) {
                return Some(Header { names, separator, line, end });
            }
        }
    }
    None
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A row's cells, trimmed. The `csv` crate divides `a, "b, c"` in three, so a quote after a space is joined up again.
fn cells(row: &csv::StringRecord, separator: u8) -> anyhow::Result<Vec<String>> {
    const UNCLOSED: &str = "a quotation mark opens a cell and never closes";
    let mut cells = Vec::new();
    let mut parts = row.iter();
    while let Some(part) = parts.next() {
        ensure!(part == END || !part.ends_with(END), UNCLOSED);
        let mut cell = part.to_owned();
        if part.starts_with(' ') && part.trim_start().starts_with('"') {
            let mut quotes = part.matches('"').count();
            while quotes % 2 == 1 {
                let part = parts.next().context(UNCLOSED)?;
                quotes += part.matches('"').count();
                cell.extend([char::from(separator)].into_iter().chain(part.chars()));
            }
            let quoted = reader(cell.trim(), separator).into_records().next().context(UNCLOSED)??;
            cell = quoted.as_slice().to_owned();
        }
        cells.push(cell.trim().to_owned());
    }
    Ok(cells)
}
