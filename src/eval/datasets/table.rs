//! Reads CSV as spreadsheets save it: with any common separator, and with titles or blank rows above the header.

use anyhow::{Context, bail, ensure};
use serde_json::Value;

/// One row's non-empty cells, by column name.
pub(super) type Fields = serde_json::Map<String, Value>;

const SEPARATORS: [u8; 4] = *b",;\t|";
const MOST_LINES_ABOVE_HEADER: usize = 20;

/// A column's or a field's name without the differences that people's spelling makes.
pub(super) fn field_name(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// Visits the rows below the first line that `is_header` accepts. `needed` names its columns for the error.
pub(super) fn for_each_row(
    text: &str,
    needed: &str,
    is_header: impl Fn(&[String]) -> bool,
    mut visit: impl FnMut(Fields) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let Some(Header { names, separator, line, end }) = find_header(text, &is_header) else {
        let first_line: String = text.trim_start().lines().next().unwrap_or_default().chars().take(100).collect();
        bail!("found no header with the columns {needed}; the file begins {first_line:?}");
    };
    if let Some(index) =
        (0..names.len()).find(|&index| !names[index].is_empty() && names[..index].contains(&names[index]))
    {
        bail!("line {line}: two columns are named `{}`", names[index]);
    }
    let body = without_padding_before_quotes(&text[end..], separator)
        .map_err(|opened| anyhow::anyhow!("line {}: a quotation mark opens a cell and never closes", line + opened))?;
    let (mut line, mut counted) = (line + 1, 0);
    for row in reader(&body, separator).records() {
        let row = row?;
        let start = row.position().map_or(counted, |position| position.byte() as usize);
        let start = body.len() - body[start..].trim_start_matches('\n').len();
        line += body[counted..start].matches('\n').count();
        counted = start;
        if row.iter().all(str::is_empty) || row.iter().map(field_name).eq(names.iter().cloned()) {
            continue;
        }
        fields(&names, &row).and_then(&mut visit).with_context(|| format!("line {line}"))?;
    }
    Ok(())
}

fn fields(names: &[String], row: &csv::StringRecord) -> anyhow::Result<Fields> {
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    ensure!(
        row.iter().skip(named).all(str::is_empty),
        "it has more cells than the header has names; put a cell that holds the separator in double quotes"
    );
    let cells = names.iter().zip(row).filter(|(name, cell)| !name.is_empty() && !cell.is_empty());
    Ok(cells.map(|(name, cell)| (name.clone(), Value::from(cell))).collect())
}

struct Header {
    names: Vec<String>,
    separator: u8,
    line: usize,
    end: usize,
}

fn find_header(text: &str, is_header: &impl Fn(&[String]) -> bool) -> Option<Header> {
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
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes())
}

/// The `csv` crate takes the quotes of `a, "b, c"` as text, and lets an unclosed quote swallow the rest of the file.
/// The error is the line of such a quote.
fn without_padding_before_quotes(text: &str, separator: u8) -> Result<String, usize> {
    let mut tidy = String::with_capacity(text.len());
    let (mut line, mut opened, mut at_cell_start) = (1, None, true);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        line += usize::from(letter == '\n');
        match letter {
            ' ' if at_cell_start => continue,
            '"' if at_cell_start => opened = Some(line),
            '"' if opened.is_some() => match letters.next_if_eq(&'"') {
                Some(escaped) => tidy.push(escaped),
                None => opened = None,
            },
            _ => {}
        }
        at_cell_start = opened.is_none() && (letter == '\n' || letter == char::from(separator));
        tidy.push(letter);
    }
    opened.map_or(Ok(tidy), Err)
}
