//! One table, in any of several formats. Text from users and models stays text in each.

use std::io::{self, Write};

use comfy_table::CellAlignment;

use crate::text::visible;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
    Csv,
    Json,
}

#[derive(Clone, Debug)]
pub(crate) enum Cell {
    Text(String),
    Count(u64),
    /// With so many decimals.
    Number(Option<f64>, usize),
    Percent(Option<f64>),
    /// A difference of two rates.
    Points(Option<f64>),
    Probability(Option<f64>),
    /// In CSV it takes two columns.
    Interval(Option<[f64; 2]>),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) => visible(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned(),
            Self::Count(count) => count.to_string(),
            Self::Number(Some(number), decimals) => format!("{number:.decimals$}"),
            Self::Percent(Some(rate)) => format!("{:.1}%", 100.0 * rate),
            Self::Points(Some(difference)) => format!("{:+.1}", 100.0 * difference),
            Self::Probability(Some(p)) if p < 0.001 => "<0.001".to_owned(),
            Self::Probability(Some(p)) => format!("{p:.3}"),
            Self::Interval(Some([low, high])) => format!("[{:.1}, {:.1}]", 100.0 * low, 100.0 * high),
            _ => "-".to_owned(),
        }
    }

    /// Unrounded, with rates as fractions.
    fn csv_fields(&self) -> Vec<String> {
        let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
        match *self {
            Self::Text(ref text) => {
                // A spreadsheet would run such a cell as a formula.
                let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
                vec![format!("{}{}", if is_formula { "'" } else { "" }, visible(text))]
            }
            Self::Count(count) => vec![count.to_string()],
            Self::Number(value, _) | Self::Percent(value) | Self::Points(value) | Self::Probability(value) => {
                vec![number(value)]
            }
            Self::Interval(ends) => [0, 1].map(|end| number(ends.map(|ends| ends[end]))).into(),
        }
    }
}

pub(crate) struct Table {
    pub title: String,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(title: impl Into<String>, header: &[&'static str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { title: title.into(), header: header.to_vec(), rows: rows.into_iter().collect() }
    }

    /// Writes the tables that have rows. JSON has its own types, so a table asked for in it comes as text.
    pub fn write_all(tables: &[Self], format: Format, out: &mut impl Write) -> io::Result<()> {
        for (index, table) in tables.iter().filter(|table| !table.rows.is_empty()).enumerate() {
            let body = match format {
                Format::Text | Format::Json => table.text(),
                Format::Markdown => table.markdown(),
                Format::Latex => table.latex(),
                Format::Csv => table.csv()?,
            };
            writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, body.trim_end())?;
        }
        Ok(())
    }

    fn is_numeric(&self, column: usize) -> bool {
        !matches!(self.rows.first().map(|row| &row[column]), Some(Cell::Text(_)))
    }

    fn shown_title(&self) -> String {
        Cell::text(&self.title).shown()
    }

    /// The header, then each row.
    fn lines(&self, escape: fn(&str) -> String, separator: &str) -> Vec<String> {
        let header = self.header.iter().map(|name| escape(name)).collect::<Vec<_>>();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.shown())).collect());
        std::iter::once(header).chain(rows).map(|cells: Vec<String>| cells.join(separator)).collect()
    }

    fn text(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING).set_header(&self.header);
        table.add_rows(self.rows.iter().map(|row| row.iter().map(Cell::shown)));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((2, 0));
            column.set_cell_alignment(if self.is_numeric(index) { CellAlignment::Right } else { CellAlignment::Left });
        }
        format!("{}\n{}", self.shown_title(), table.trim_fmt())
    }

    fn markdown(&self) -> String {
        let mut lines = self.lines(escape_markdown, " | ");
        let rule = (0..self.header.len()).map(|column| if self.is_numeric(column) { "--:" } else { "---" });
        lines.insert(1, rule.collect::<Vec<_>>().join(" | "));
        format!("**{}**\n\n| {} |", escape_markdown(&self.shown_title()), lines.join(" |\n| "))
    }

    /// Needs the package `booktabs`.
    fn latex(&self) -> String {
        let columns: String =
            (0..self.header.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        let lines = self.lines(escape_latex, " & ");
        format!(
            "% {}\n\\begin{{tabular}}{{{columns}}}\n\\toprule\n{} \\\\\n\\midrule\n{} \\\\\n\\bottomrule\n\\end{{tabular}}",
            self.shown_title(),
            lines[0],
            lines[1..].join(" \\\\\n")
        )
    }

    fn csv(&self) -> io::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.header.iter().zip(&self.rows[0]).flat_map(|(name, cell)| match cell {
            Cell::Interval(_) => ["low", "high"].map(|end| name.replace("95% interval", end).replace(' ', "_")).into(),
            _ => vec![name.replace(' ', "_")],
        }))?;
        for row in &self.rows {
            writer.write_record(row.iter().flat_map(Cell::csv_fields))?;
        }
        writer.flush()?;
        Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
    }
}

fn escape_markdown(text: &str) -> String {
    // Brackets make a link only with a target after them, so an interval's may stay as they are.
    let escape = |letter: char| "\\`*_|<>&~$".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escape).collect::<String>().replace("](", "]\\(").replace("][", "]\\[")
}

fn escape_latex(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' | '>' | '|' => format!("${letter}$"),
        // After `\\` these would be read as its argument.
        '[' | '*' => format!("{{{letter}}}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}
