//! The commands that make new results from stored runs: `rescore`, `replay` and `merge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::eval::{PriceArgs, conclude};
use super::note;
use super::reports::{FormatArgs, open_all};
use crate::cli::checker_args::CheckerArgs;
use crate::eval::{self, Budget, Manifest, Method, Parameters, Procedure, Progress, Run, Runner, Writer};
use crate::reasoning::Prompts;
use crate::worker::CheckRunner;

#[derive(clap::Args)]
pub(in crate::cli) struct RescoreArgs {
    /// The run folder, which is updated in place
    #[arg(value_name = "RUN")]
    run: PathBuf,
    /// Further faults in the keys, as TOML
    #[arg(long, value_name = "FILE")]
    errata: Option<PathBuf>,
    /// A folder whose files replace built-in word lists
    #[arg(long, value_name = "FOLDER")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    prices: PriceArgs,
}

fn load_prompts(folder: Option<&PathBuf>) -> anyhow::Result<Prompts> {
    Ok(folder.map(Prompts::from_folder).transpose()?.unwrap_or_default())
}

pub(super) fn rescore(args: &RescoreArgs) -> anyhow::Result<()> {
    let prompts = load_prompts(args.prompts.as_ref())?;
    let (run, changed) = eval::rescore(&args.run, args.errata.as_deref(), args.prices.prices(), &prompts)?;
    note(format!("The outcome changed for {changed} of {} items.", run.len()));
    args.format.print_summary(&run)
}

#[derive(clap::Args)]
pub(in crate::cli) struct ReplayArgs {
    /// The run whose replies stand in for the model
    #[arg(value_name = "RUN")]
    run: PathBuf,
    /// The folder for the new run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    rerun: RerunArgs,
}

/// What a run needs besides its folder to be run again.
#[derive(clap::Args)]
pub(super) struct RerunArgs {
    /// The folder of prompts that the run used, if any
    #[arg(long, value_name = "FOLDER")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    checker: CheckerArgs,
}

impl RerunArgs {
    pub fn procedure(&self, run: &Run) -> anyhow::Result<Procedure> {
        let settings = &run.manifest.settings;
        let method =
            Method::named(&settings.method).with_context(|| format!("unknown method {:?}", settings.method))?;
        let parameters: Parameters = serde_json::from_value(settings.method_parameters.clone())
            .context("the run's method_parameters are damaged")?;
        let prompts = load_prompts(self.prompts.as_ref())?;
        Ok(Procedure { method, parameters, prompts, runner: CheckRunner::isolated(self.checker.build(None)?.checker) })
    }
}

pub(super) async fn replay(args: ReplayArgs) -> anyhow::Result<ExitCode> {
    let source = Run::open(&args.run)?;
    let mut settings = source.manifest.settings.clone();
    let procedure = args.rerun.procedure(&source)?;
    for (name, hash) in procedure.hashes() {
        if settings.hashes.insert(name.clone(), hash.clone()) != Some(hash) {
            note(format!(
                "note: the {name} differ from the run's; an item fails if it needs a reply that the run lacks"
            ));
        }
    }
    settings.replay_of = Some(source.manifest.started.clone());

    let mut manifest = Manifest::new(settings, source.manifest.planned, None);
    manifest.data_label.clone_from(&source.manifest.data_label);
    let mut writer = Writer::open(&args.out, &manifest)?;
    let batches = eval::replay_batches(&source, &procedure.parameters, &writer)?;
    let pending = source.len().saturating_sub(writer.run.finished().count());
    let concurrency = std::thread::available_parallelism().map_or(1, usize::from);
    let runner = Runner { procedure: &procedure, concurrency, budget: Budget::default(), progress: Progress::new() };
    let ending = runner.run(&mut writer, batches, pending).await?;
    conclude(&writer.close()?, ending, &args.format)
}

#[derive(clap::Args)]
pub(in crate::cli) struct MergeArgs {
    /// The folders of all the shards
    #[arg(value_name = "RUN", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole run
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn merge(args: &MergeArgs) -> anyhow::Result<()> {
    args.format.print_summary(&eval::merge(&open_all(&args.shards)?, &args.out)?)
}
