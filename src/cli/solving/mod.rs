//! The `solve` command.

mod loop_args;

use std::process::ExitCode;

pub(super) use loop_args::LoopArgs;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {}
}
