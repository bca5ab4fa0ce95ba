//! The `view` command.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

use super::filter_args::FilterArgs;
use crate::cli::checker_args::CheckerArgs;
use crate::cli::output::write_file;
use crate::eval::Run;
use crate::view::{self, Illustrator};
use crate::worker::CheckRunner;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Folders that `eval` wrote. Several are shown side by side
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// Write the page to this file, or `-` for standard output, instead of opening it in a browser
    #[arg(long, short, value_name = "FILE.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterArgs,
    /// Time for all the boards together. Past it, their cells are shown as not decided
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    board_time: u64,
    #[command(flatten)]
    checker: CheckerArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let runs = args.runs.iter().map(|folder| Run::open(folder)).collect::<anyhow::Result<Vec<_>>>()?;
    let runner = CheckRunner::isolated(args.checker.build(None)?.checker);
    let illustrator = Illustrator::new(runner).within(Duration::from_secs(args.board_time));
    let (page, items) = view::runs_page(&illustrator, &runs, &args.filter.into())?;
    let mut stderr = std::io::stderr();
    if illustrator.is_out_of_time() {
        writeln!(stderr, "warning: the time for boards ran out; raise --board-time, or filter the items")?;
    }
    let path = match &args.out {
        Some(path) if path == Path::new("-") => return Ok(std::io::stdout().write_all(page.as_bytes())?),
        Some(path) => path.clone(),
        None => lasting_temporary_file().context("cannot make a temporary file; name one with --out")?,
    };
    write_file(&path, &page)?;

    let noun = if items == 1 { "item" } else { "items" };
    writeln!(stderr, "wrote {} ({items} {noun}, {:.1} MB)", path.display(), page.len() as f64 / 1e6)?;
    if args.out.is_none() && open::that(&path).is_err() {
        writeln!(stderr, "no browser could be started; open that file yourself")?;
    }
    Ok(())
}

/// The browser reads the file after this process has ended.
fn lasting_temporary_file() -> anyhow::Result<PathBuf> {
    Ok(tempfile::Builder::new().prefix("triplecheck-").suffix(".html").tempfile()?.into_temp_path().keep()?)
}
