//! The `validate` command.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::print_json;
use crate::cli::checker_args::{CheckerArgs, CheckerSetup};
use crate::cli::input::{display_name, read_text};
use crate::cli::output::write_file;
use crate::{TripleFormat, view};

const MOST_BYTES: usize = 1 << 30;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The triples, or - for standard input
    file: PathBuf,
    /// How they are written [default: by the file's extension, or else by how it begins]
    #[arg(long)]
    format: Option<TripleFormat>,
    /// Print the violations as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the violations to this file, as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    checker: CheckerArgs,
}

pub(super) fn run(args: &Args) -> anyhow::Result<bool> {
    let CheckerSetup { checker, named_packs } = args.checker.build(args.file.parent())?;
    ensure!(
        !named_packs.is_empty(),
        "name the pack that has the rules: --pack NAME, or --pack FOLDER for one pack's folder"
    );
    let name = display_name(&args.file);
    let is_too_long = args.file.metadata().is_ok_and(|file| file.len() > MOST_BYTES as u64);
    let text = if is_too_long { String::new() } else { read_text(&args.file, MOST_BYTES)? };
    ensure!(!is_too_long && text.len() <= MOST_BYTES, "{name} is larger than the limit of 1 GiB");
    let format = args.format.unwrap_or_else(|| TripleFormat::of(&args.file, &text));
    let packs: Vec<&str> = named_packs.iter().map(String::as_str).collect();
    let validation = checker.validate(&text, format, &packs).with_context(|| format!("cannot validate {name}"))?;
    if let Some(path) = &args.html {
        write_file(path, view::validation_page(&name, &validation))?;
    }
    match args.json {
        true => print_json(&validation)?,
        false => view::print(&view::validation_text(&validation))?,
    }
    Ok(validation.is_valid())
}
