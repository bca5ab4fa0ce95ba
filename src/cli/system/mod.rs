//! Commands for installing and embedding.

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check graphs for the parent process
    #[command(hide = true)]
    Worker,
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Worker => match crate::worker::serve()? {},
    }
}
