//! Commands that run and report evaluations.

mod data;
mod eval;
mod export;
mod grid;
mod reports;
mod upkeep;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run a method on a data set. The same command again resumes
    Eval(Box<eval::EvalArgs>),
    /// Run each of several methods with each model and seed. The same command again resumes
    Grid(Box<grid::GridArgs>),
    /// Print runs' accuracy averaged over seeds, and draw it
    Table(grid::TableArgs),
    /// Print a run's accuracy, with intervals and breakdowns
    Report(reports::ReportArgs),
    /// Pair runs on the same items, and test their differences
    Compare(reports::CompareArgs),
    /// List the items where a proof contradicts the key
    Audit(reports::AuditArgs),
    /// Score a run's stored replies again, without a model
    Rescore(upkeep::RescoreArgs),
    /// Run a method again on a run's stored replies, without a model
    Replay(Box<upkeep::ReplayArgs>),
    /// Print a run's proved and right graphs with their problems, as chat JSON Lines for fine-tuning
    Export(Box<export::ExportArgs>),
    /// Join the shards of a run
    Merge(upkeep::MergeArgs),
    /// List, download, print and generate data sets
    #[command(subcommand)]
    Data(Box<data::Command>),
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Eval(args) => return super::block_on(eval::run(*args)),
        Command::Replay(args) => return super::block_on(upkeep::replay(*args)),
        Command::Grid(args) => return super::block_on(grid::grid(*args)),
        Command::Table(args) => grid::table(&args),
        Command::Export(args) => super::block_on(export::export(*args)),
        Command::Report(args) => reports::report(&args),
        Command::Compare(args) => reports::compare(&args),
        Command::Audit(args) => reports::audit(&args),
        Command::Rescore(args) => upkeep::rescore(&args),
        Command::Merge(args) => upkeep::merge(&args),
        Command::Data(command) => data::run(*command),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Prints to standard error, which may be closed.
fn note(text: impl AsRef<str>) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "{}", crate::text::visible(text.as_ref()));
}
