//! The `data` commands, and the flags that name a data set.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::ValueEnum;

use super::note;
use crate::cli::block_on;
use crate::eval::{
    Aliases, Dataset, Downloads, Errata, Item, Mapping, Puzzle, Reading, Row, Scoring, Selection, generate,
};
use crate::report::{Cell, Format, Table};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// List the data sets, with their authors and licences
    List(Downloads),
    /// Download a data set from its pinned commit, check its SHA-256, and print where it is kept
    Fetch {
        #[arg(value_name = "NAME", ignore_case = true)]
        dataset: Dataset,
        /// dev, test or train, where the set has several [default: the first that `data list` shows]
        #[arg(long)]
        split: Option<String>,
        #[command(flatten)]
        downloads: Downloads,
    },
    /// Print the items that `eval` would run, as JSON Lines
    Show(Box<DataArgs>),
    /// Make fresh problems with known answers, as JSON Lines for `eval`
    Generate {
        #[arg(value_name = "KIND", ignore_case = true)]
        puzzle: Puzzle,
        /// How many problems
        #[arg(long, short = 'n', default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
        count: u64,
        /// The same seed gives the same problems
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Write to this new file instead of standard output
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
}

#[derive(clap::Args, Clone)]
pub(in crate::cli) struct DataArgs {
    /// A name from `data list`, such as ar-lsat, or a JSON, JSON Lines, CSV or Parquet file of your own
    #[arg(value_name = "DATASET")]
    dataset: String,
    /// The data set's file, in its publisher's format or Hugging Face's [default: download it]
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The split to download: dev, test or train [default: the first that `data list` shows]
    #[arg(long, conflicts_with = "data")]
    split: Option<String>,
    /// How to score a file of your own [default: by each item's options and answer]
    #[arg(long)]
    pub(super) scoring: Option<Scoring>,
    /// Read a column of your file under one of our names, such as question=query. May be repeated
    #[arg(long = "field", value_name = "NAME=COLUMN")]
    pub(super) fields: Vec<Mapping>,
    /// 2wiki's id_aliases.json, whose names for an answer count as right
    #[arg(long, value_name = "FILE")]
    aliases: Option<PathBuf>,
    #[command(flatten)]
    pub(super) selection: Selection,
    #[command(flatten)]
    pub(super) downloads: Downloads,
}

pub(super) struct Chosen {
    pub dataset: Dataset,
    pub items: Vec<Item>,
    /// Of the data, and of any aliases.
    pub hashes: Vec<(String, String)>,
    /// What reports call it, if the data set's name does not tell.
    pub label: Option<String>,
}

impl DataArgs {
    pub(super) async fn load(&self) -> anyhow::Result<Chosen> {
        let (dataset, path) = match (Dataset::named(&self.dataset), &self.data) {
            (Some(dataset), Some(path)) => (dataset, path.clone()),
            (Some(dataset), None) => (dataset, self.downloads.fetch(dataset, self.split.as_deref()).await?),
            (None, None) if Path::new(&self.dataset).exists() => (Dataset::Custom, PathBuf::from(&self.dataset)),
            (None, _) => {
                let names: Vec<String> = Dataset::value_variants().iter().map(|dataset| dataset.name()).collect();
                let what = if self.data.is_some() { "not a data set" } else { "neither a data set nor a file" };
                bail!("{:?} is {what}; the data sets are {}", self.dataset, crate::text::join_words(&names, "and"))
            }
        };
        ensure!(self.aliases.is_none() || dataset == Dataset::TwoWiki, "--aliases applies only to 2wiki");
        let (aliases, aliases_hash) = self.aliases.as_deref().map(Aliases::load).transpose()?.unzip();
        if aliases.is_none() && dataset == Dataset::TwoWiki {
            note(format!(
                "note: the official scorer of 2wiki also accepts the names in {}; pass it with --aliases",
                Aliases::FILE
            ));
        }
        let reading = Reading { scoring: self.scoring, fields: &self.fields, aliases: aliases.unwrap_or_default() };
        let (items, data_hash) = dataset.load(&path, &reading, &Errata::load(dataset, None)?)?;
        let hashes = [("data", Some(data_hash)), ("aliases", aliases_hash)];
        let hashes = hashes.into_iter().filter_map(|(name, hash)| Some((name.to_owned(), hash?))).collect();
        Ok(Chosen { dataset, items: self.selection.apply(dataset, items)?, hashes, label: label(dataset, &path) })
    }
}

fn label(dataset: Dataset, path: &Path) -> Option<String> {
    let file = path.file_name()?.to_string_lossy();
    // BBEH calls each task's file the same, and Hugging Face each split's.
    let is_generic = file == "task.json" || file.contains("00000-of-") || file == "0000.parquet";
    let folder = path.parent().and_then(Path::file_name).filter(|_| is_generic);
    let file = folder.map_or_else(|| file.to_string(), |folder| format!("{}/{file}", folder.to_string_lossy()));
    if dataset.has_tasks() {
        Some(format!("{} {file}", dataset.name()))
    } else {
        (dataset == Dataset::Custom).then_some(file)
    }
}

pub(super) fn run(command: Command) -> anyhow::Result<()> {
    let mut stdout = BufWriter::new(std::io::stdout().lock());
    match command {
        Command::List(downloads) => {
            let rows = downloads.catalog()?.sets.into_iter().map(|(name, set)| {
                let splits: Vec<String> = set.splits.into_keys().collect();
                let splits = if splits.is_empty() { "none; use --data FILE".to_owned() } else { splits.join(", ") };
                [name, set.credit, set.licence, splits].map(Cell::Text).into()
            });
            let table = Table::new("Data sets", &["name", "by", "licence", "splits to download"], rows);
            Table::write_all(&[table], Format::Text, &mut stdout)?;
        }
        Command::Fetch { dataset, split, downloads } => {
            writeln!(stdout, "{}", block_on(downloads.fetch(dataset, split.as_deref()))?.display())?;
        }
        Command::Show(args) => block_on(args.load())?.items.iter().try_for_each(|item| write_row(&mut stdout, item))?,
        Command::Generate { puzzle, count, seed, out: None } => {
            generate(puzzle, count, seed, |item| write_row(&mut stdout, item))?
        }
        Command::Generate { puzzle, count, seed, out: Some(path) } => {
            let mut text = Vec::new();
            generate(puzzle, count, seed, |item| write_row(&mut text, item))?;
            match std::fs::read(&path) {
                Ok(present) if present == text => {}
                Ok(present) if !present.is_empty() => bail!("{} holds something else; remove it first", path.display()),
                _ => crate::cli::output::write_file(&path, text)?,
            }
            note(format!("Wrote {count} problems. Run them with: triplecheck eval {}", path.display()));
        }
    }
    Ok(stdout.flush()?)
}

fn write_row(out: &mut impl Write, item: &Item) -> anyhow::Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string(&Row::from(item))?)?)
}
