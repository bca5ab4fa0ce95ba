//! The commands for a paper's results: `grid` makes the runs, and `table` averages them over seeds.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::eval::{EvalArgs, INTERRUPTED, UNFINISHED, sit};
use super::note;
use super::reports::FormatArgs;
use crate::eval::{Ending, Method, Run};
use crate::report::{Average, average_table};
use crate::text::counted;

const HEADING: &str = "Grid";

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.required(true).help("The folder that gets a run folder for each combination")))]
pub(in crate::cli) struct GridArgs {
    #[command(flatten)]
    eval: EvalArgs,
    /// The methods [default: --method]
    #[arg(long, value_name = "METHOD", value_delimiter = ',', ignore_case = true, conflicts_with = "method", help_heading = HEADING)]
    methods: Vec<Method>,
    /// The models, each PROVIDER/NAME or PROVIDER/NAME@URL [default: --model]
    #[arg(long, value_name = "MODEL", value_delimiter = ',', help_heading = HEADING)]
    models: Vec<String>,
    /// The seeds [default: --seed]
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "seed", help_heading = HEADING)]
    seeds: Vec<u32>,
}

/// The values of a list flag, or none once, for the flag that gives a single one.
fn each<T>(values: &[T]) -> Vec<Option<&T>> {
    if values.is_empty() { vec![None] } else { values.iter().map(Some).collect() }
}

impl GridArgs {
    /// The flags of each run, model by model, so that a local server loads each model once.
    fn cells(&self) -> anyhow::Result<Vec<Vec<EvalArgs>>> {
        let EvalArgs { model: flags, prices, .. } = &self.eval;
        let provider = |model: &String| flags.in_grid(Some(model), None).provider();
        ensure!(
            !flags.names_server() || self.models.windows(2).all(|pair| provider(&pair[0]) == provider(&pair[1])),
            "--base-url and --header would go to several providers; write each model as PROVIDER/NAME@URL"
        );
        ensure!(
            prices.prices().is_none() || self.models.len() < 2,
            "one price cannot serve several models; run a grid for each into the same folder"
        );
        let has_relations = self.methods.contains(&Method::RwgRelation);
        let of_model = |model: Option<&String>| {
            let mut cells = Vec::new();
            for seed in each(&self.seeds) {
                for method in each(&self.methods) {
                    let mut cell = self.eval.clone();
                    cell.out = None;
                    cell.method = method.copied().unwrap_or(cell.method);
                    cell.model = flags.in_grid(model.map(String::as_str), seed.copied());
                    cell.relations.retain(|_| !has_relations || cell.method == Method::RwgRelation);
                    // A misspelt model is reported before any run is paid for.
                    if cell.method != Method::RandomChoice {
                        cell.model.settings()?;
                    }
                    cells.push(cell);
                }
            }
            Ok(cells)
        };
        each(&self.models).into_iter().map(of_model).collect()
    }
}

pub(super) async fn grid(args: GridArgs) -> anyhow::Result<ExitCode> {
    let folder = args.eval.out.as_deref().context("name a folder with --out")?;
    let models = args.cells()?;
    let chosen = args.eval.data.load().await?;
    let total: usize = models.iter().map(Vec::len).sum();
    let (mut runs, mut faults) = (Vec::<Run>::new(), Vec::new());
    for cells in &models {
        for cell in cells {
            // What stops one of a model's runs would stop the others, but not another model's.
            let (run, ending) = match sit(cell, &chosen, folder).await {
                Ok((_, Ending::Interrupted)) => {
                    note("Interrupted; the same command resumes.");
                    return Ok(ExitCode::from(INTERRUPTED));
                }
                Ok(sitting) => sitting,
                Err(error) => {
                    faults.push(format!("{error:#}"));
                    break;
                }
            };
            let (settings, finished) = (&run.manifest.settings, run.finished().count());
            let name = format!("{}, {}, seed {}", settings.method, settings.model, settings.seed);
            note(format!(
                "{name}: {finished} of {} items are finished in {}",
                run.manifest.planned,
                run.folder.display()
            ));
            runs.retain(|earlier| earlier.folder != run.folder);
            runs.push(run);
            if let Ending::Fatal(cause) = ending {
                faults.push(cause);
                break;
            }
        }
    }
    // Shards are joined by `merge` first.
    if args.eval.shard.is_none() {
        print(&Average::of(&runs, false)?, &args.eval.format)?;
    }
    if !faults.is_empty() {
        bail!(
            "{}\nThe same command resumes the grid's {}.",
            crate::text::visible(&faults.join("\n")),
            counted(total, "run")
        );
    }
    let is_finished = runs.iter().all(|run| run.finished().count() == run.manifest.planned);
    Ok(if is_finished { ExitCode::SUCCESS } else { ExitCode::from(UNFINISHED) })
}

#[derive(clap::Args)]
pub(in crate::cli) struct TableArgs {
    /// Run folders, or folders of them. Runs that differ only in their seed share a row
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// Also draw the table, as SVG
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,
    /// Score by the corrected key
    #[arg(long)]
    corrected: bool,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn table(args: &TableArgs) -> anyhow::Result<()> {
    let averages = Average::of(&Run::open_within(&args.folders)?, args.corrected)?;
    if let Some(path) = &args.figure {
        ensure!(
            path.extension().is_some_and(|end| end.eq_ignore_ascii_case("svg")),
            "the figure is SVG, so end its name in .svg"
        );
        crate::cli::output::write_file(path, crate::view::accuracy_chart(&averages))?;
    }
    print(&averages, &args.format)
}

fn print(averages: &[Average], format: &FormatArgs) -> anyhow::Result<()> {
    format.print(&averages, |_| vec![average_table(averages)])
}
