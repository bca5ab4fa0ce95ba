//! Views for a terminal. Each returns styled text, and [`print`] removes the styles where they are unwanted.

mod board;
mod item;
mod rounds;
mod snippet;
mod validation;
mod verdict;
mod verification;

use std::io::Write;

use anstyle::{AnsiColor, Style};
use comfy_table::{Table, presets};

use super::escape::one_line;
use crate::text::visible;
pub(crate) use board::board_text;
pub(crate) use item::{ItemParts, item_text, list_text};
pub(crate) use validation::validation_text;
pub(crate) use verdict::{ground_lines, verdict_text, world_table};
pub(crate) use verification::verification_text;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// Writes to standard output, in colour only where the terminal and `NO_COLOR` allow it.
pub(crate) fn print(text: &str) -> std::io::Result<()> {
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

fn heading(title: &str) -> String {
    format!("\n{}\n", paint(BOLD, one_line(title)))
}

/// Foreign text, made visible, with a margin before each line.
fn quoted(margin: &str, text: &str) -> String {
    visible(text).lines().map(|line| format!("{margin}{line}").trim_end().to_owned() + "\n").collect()
}

/// Aligned columns with no rules, one string a row.
fn columns<'a>(rows: impl IntoIterator<Item = &'a Vec<String>>) -> Vec<String> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|cell| one_line(cell)).collect::<Vec<_>>()));
    table.column_iter_mut().for_each(|column| {
        column.set_padding((0, 2));
    });
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}
