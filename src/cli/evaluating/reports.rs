//! The commands that read runs: `report`, `compare` and `audit`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;
use serde::Serialize;
use serde_json::json;

use super::note;
use crate::eval::Run;
use crate::report::{
    Comparison, Dispute, Format, Summary, Table, comparison_tables, item_table, overview_table, summary_tables,
};

#[derive(clap::Args, Clone)]
pub(super) struct FormatArgs {
    /// How to print the tables
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

impl FormatArgs {
    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    pub fn print(&self, value: &impl Serialize, tables: impl FnOnce(Format) -> Vec<Table>) -> anyhow::Result<()> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        match self.format() {
            Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(value)?)?,
            format => Table::write_all(&tables(format), format, &mut out)?,
        }
        Ok(out.flush()?)
    }

    pub fn print_summary(&self, run: &Run) -> anyhow::Result<()> {
        let summary = Summary::of(run)?;
        self.print(&summary, |format| summary_tables(&summary, format))
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct ReportArgs {
    /// A run folder. Several give one row each
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// One row for each item, with its calls, tokens, cost and time
    #[arg(long)]
    items: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn open_all(folders: &[PathBuf]) -> anyhow::Result<Vec<Run>> {
    folders.iter().map(|folder| Run::open(folder)).collect()
}

pub(super) fn report(args: &ReportArgs) -> anyhow::Result<()> {
    ensure!(!args.items || args.runs.len() == 1, "--items takes one run");
    match open_all(&args.runs)?.as_slice() {
        [run] if args.items => report_items(run, args.format.format()),
        [run] => args.format.print_summary(run),
        runs => {
            let summaries = runs.iter().map(Summary::of).collect::<anyhow::Result<Vec<_>>>()?;
            args.format.print(&summaries, |_| vec![overview_table(&summaries)])
        }
    }
}

fn report_items(run: &Run, format: Format) -> anyhow::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    if format == Format::Json {
        for record in run.records() {
            let record = record?;
            let line = json!({
                "id": record.item.id, "outcome": record.outcome, "status": record.status(), "answer": record.answer,
                "key": record.item.key.answer, "corrected": record.corrected, "f1": record.f1,
                "rounds": record.rounds().len(), "error": record.error, "spend": record.spend,
            });
            writeln!(out, "{line}")?;
        }
    } else {
        Table::write_all(&[item_table(run.records())?], format, &mut out)?;
    }
    Ok(out.flush()?)
}

#[derive(clap::Args)]
pub(in crate::cli) struct CompareArgs {
    /// Run folders. Each later one is compared with the first
    #[arg(value_name = "RUN", required = true, num_args = 2..)]
    runs: Vec<PathBuf>,
    /// Score by the corrected key
    #[arg(long)]
    corrected: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn compare(args: &CompareArgs) -> anyhow::Result<()> {
    let runs = open_all(&args.runs)?;
    let comparison = Comparison::of(&runs, args.corrected)?;
    if runs
        .windows(2)
        .any(|pair| pair[0].manifest.settings.hashes.get("data") != pair[1].manifest.settings.hashes.get("data"))
    {
        note("note: the runs read different files; items are paired by id, question and key");
    }
    args.format.print(&comparison, |format| comparison_tables(&comparison, format))
}

#[derive(clap::Args)]
pub(in crate::cli) struct AuditArgs {
    /// A run folder
    #[arg(value_name = "RUN")]
    run: PathBuf,
    /// Print one JSON object a line, each with its whole graph
    #[arg(long)]
    json: bool,
}

pub(super) fn audit(args: &AuditArgs) -> anyhow::Result<()> {
    let run = Run::open(&args.run)?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut found = 0;
    for record in run.records() {
        let Some(dispute) = Dispute::of(record?) else { continue };
        found += 1;
        if args.json { writeln!(out, "{}", serde_json::to_string(&dispute)?) } else { dispute.write(&mut out) }?;
    }
    out.flush()?;
    let caution = if found > 0 { " A proof holds for the graph, so check each graph against its text." } else { "" };
    note(format!("A proof contradicts the key in {found} of {} items.{caution}", run.len()));
    Ok(())
}
