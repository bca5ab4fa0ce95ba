//! Commands that judge graphs and packs.

mod check;
mod draft;
mod inspect;
mod pack;
mod pack_folder;
mod pack_tests;
mod validate;

use std::path::Path;
use std::process::ExitCode;

use anyhow::bail;

use super::checker_args::CheckerArgs;
use super::input::{display_name, read_text};
use crate::Checker;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check a graph, and answer its question
    Check(check::Args),
    /// List every way in which a file of triples breaks a pack's rules
    Validate(validate::Args),
    /// Show why a triple holds in a graph, or a world where it fails
    Explain(inspect::ExplainArgs),
    /// Say whether two graphs allow the same worlds, or show one that separates them
    Diff(inspect::DiffArgs),
    /// List the edges that a graph's facts and its packs' rules make certain
    Derive(inspect::DeriveArgs),
    /// Print a graph in the canonical form
    Fmt(inspect::FmtArgs),
    /// Make, test and read rule packs
    #[command(subcommand)]
    Pack(pack::Command),
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    let succeeded = match command {
        Command::Check(args) => check::run(&args)?,
        Command::Validate(args) => validate::run(&args)?,
        Command::Explain(args) => inspect::explain(&args)?,
        Command::Diff(args) => inspect::diff(&args)?,
        Command::Derive(args) => inspect::derive(&args)?,
        Command::Fmt(args) => inspect::fmt(&args)?,
        Command::Pack(command) => pack::run(&command)?,
    };
    Ok(ExitCode::from(u8::from(!succeeded)))
}

/// A graph's file, with a checker that knows the packs beside it.
struct GraphFile {
    name: String,
    text: String,
    checker: Checker,
}

impl GraphFile {
    fn open(path: &Path, args: &CheckerArgs) -> anyhow::Result<Self> {
        let checker = args.build(path.parent())?.checker;
        Ok(Self { name: display_name(path), text: read_text(path, checker.limits().input_bytes)?, checker })
    }
}

/// Reads a file that no checker will refuse for its length.
fn read_whole(path: &Path, byte_limit: usize) -> anyhow::Result<String> {
    let text = read_text(path, byte_limit)?;
    if text.len() > byte_limit {
        bail!("{} is longer than the limit `input_bytes`, {byte_limit}", display_name(path));
    }
    Ok(text)
}

fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print_plain(&(serde_json::to_string(value)? + "\n"))
}

/// Prints text that is meant for a file or a program, exactly as it is.
fn print_plain(text: &str) -> anyhow::Result<()> {
    Ok(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())?)
}
