//! Commands for installing and embedding.

mod client;
mod doctor;
mod mcp;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

use super::checker_args::CheckerArgs;
use super::model_args::ModelArgs;
use super::{Cli, block_on};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Offer the checker to an agent, as an MCP server on standard input and output
    Mcp(CheckerArgs),
    /// Try the checker, the packs and the model, and say what is missing
    Doctor {
        #[command(flatten)]
        checker: CheckerArgs,
        #[command(flatten)]
        model: Box<ModelArgs>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Answer the calls of the Python package
    #[command(hide = true)]
    Client(CheckerArgs),
    /// Check graphs for the parent process
    #[command(hide = true)]
    Worker,
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Mcp(args) => block_on(mcp::serve(args.build(None)?.checker))?,
        Command::Doctor { checker, model } => return block_on(doctor::examine(&checker, &model)),
        Command::Completions { shell } => {
            // The generator panics if a write fails, as it would into a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            std::io::stdout().write_all(&script)?;
        }
        Command::Client(args) => block_on(client::serve(args.build(None)?))?,
        Command::Worker => crate::worker::serve(std::io::stdin().lock(), std::io::stdout()),
    }
    Ok(ExitCode::SUCCESS)
}
