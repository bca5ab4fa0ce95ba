//! The command line. Not part of the library's API.

mod checker_args;
mod checking;
mod evaluating;
mod input;
mod model_args;
mod output;
mod solving;
mod system;
mod viewing;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Makes a language model's reasoning checkable.
#[derive(Parser)]
#[command(name = "triplecheck", version = version())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Solving(solving::Command),
    #[command(flatten)]
    Checking(checking::Command),
    #[command(flatten)]
    Evaluating(evaluating::Command),
    #[command(flatten)]
    Viewing(viewing::Command),
    #[command(flatten)]
    System(system::Command),
}

fn version() -> String {
    format!("{} (Z3 {})", env!("CARGO_PKG_VERSION"), crate::checker::z3_version())
}

/// The exit code for a wrong call or an unreadable file.
const WRONG_CALL: u8 = 2;

/// Runs the command line.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Solving(command) => solving::run(command),
        Command::Checking(command) => checking::run(command),
        Command::Evaluating(command) => evaluating::run(command),
        Command::Viewing(command) => viewing::run(command),
        Command::System(command) => system::run(command),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::from(WRONG_CALL)
    })
}

/// A reader such as `head` that stops early is no fault of ours.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Runs async work to its end. Only commands that need a runtime pay for starting one.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}
