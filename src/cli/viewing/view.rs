//! The `view` command.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::filter_args::FilterArgs;
use crate::eval::Run;
use crate::view;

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
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let runs = args.runs.iter().map(|folder| Run::open(folder)).collect::<anyhow::Result<Vec<_>>>()?;
    let (page, items) = view::runs_page(&runs, &args.filter.into())?;
    let path = match &args.out {
        Some(path) if path == Path::new("-") => return Ok(std::io::stdout().write_all(page.as_bytes())?),
        Some(path) => path.clone(),
        None => lasting_temporary_file().context("cannot make a temporary file; name one with --out")?,
    };
    view::write_page(&path, &page)?;

    let mut stderr = std::io::stderr();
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
