//! Commands that show runs.

mod filter_args;
mod show;
mod view;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List a run's items, or print one item's rounds
    Show(show::Args),
    /// Make one self-contained HTML page of one or more runs
    View(view::Args),
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Show(args) => show::run(args)?,
        Command::View(args) => view::run(args)?,
    }
    Ok(ExitCode::SUCCESS)
}
