//! The `eval` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{bail, ensure};
use serde_json::{Value, json};

use super::data::{Chosen, DataArgs};
use super::note;
use super::reports::FormatArgs;
use crate::cli::checker_args::CheckerArgs;
use crate::cli::model_args::{ModelArgs, ModelSetup};
use crate::cli::solving::LoopArgs;
use crate::eval::{
    Batch, Budget, Ending, Manifest, Method, Outcome, Parameters, Prices, Procedure, Progress, Recording, Run, Runner,
    Settings, Shard, Writer, passages, sha256,
};
use crate::model::Model;
use crate::reasoning::Mode;
use crate::worker::CheckRunner;

pub(super) const UNFINISHED: u8 = 1;
pub(super) const INTERRUPTED: u8 = 130;

#[derive(clap::Args, Clone)]
pub(in crate::cli) struct EvalArgs {
    /// How to solve each item
    #[arg(long, value_enum, default_value = "triplecheck", ignore_case = true)]
    pub(super) method: Method,
    /// The run folder [default: one under runs/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
    /// Run only part I of N, counted from 1; `merge` joins the parts
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,
    /// Run only the items that failed, and none that has not been tried
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    pub(super) format: FormatArgs,
    #[command(flatten)]
    pub(super) data: DataArgs,
    /// The relations that rwg-relation allows [default: the data set's]
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Method")]
    pub(super) relations: Vec<String>,
    #[command(flatten, next_help_heading = "Method")]
    solving: LoopArgs,
    #[command(flatten, next_help_heading = "Checker")]
    checker: CheckerArgs,
    #[command(flatten)]
    pub(super) model: ModelArgs,
    #[command(flatten)]
    pub(super) prices: PriceArgs,
    /// Start no further item once the run has used this many tokens
    #[arg(long, value_name = "N", help_heading = "Cost")]
    max_total_tokens: Option<u64>,
    /// Start no further item once the run has cost this much
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "input_price", help_heading = "Cost")]
    max_cost: Option<f64>,
}

#[derive(clap::Args, Clone)]
pub(super) struct PriceArgs {
    /// The price of a million input tokens
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "output_price", help_heading = "Cost")]
    input_price: Option<f64>,
    /// The price of a million output tokens
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "input_price", help_heading = "Cost")]
    output_price: Option<f64>,
    /// The price of a million input tokens read from the provider's prompt cache [default: --input-price]
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "input_price", help_heading = "Cost")]
    cached_input_price: Option<f64>,
    /// The price of a million input tokens written to that cache [default: --input-price]
    #[arg(long, value_name = "AMOUNT", value_parser = amount, requires = "input_price", help_heading = "Cost")]
    cache_write_price: Option<f64>,
}

impl PriceArgs {
    pub fn prices(&self) -> Option<Prices> {
        let (cached_input, cache_write) = (self.cached_input_price, self.cache_write_price);
        Some(Prices { input: self.input_price?, output: self.output_price?, cached_input, cache_write })
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok().filter(|amount| (0.0..1e12).contains(amount));
    amount.ok_or("expected an amount of 0 or more, such as 2.50")
}

pub(super) async fn run(args: EvalArgs) -> anyhow::Result<ExitCode> {
    let (run, ending) = sit(&args, &args.data.load().await?, Path::new("runs")).await?;
    conclude(&run, ending, &args.format)
}

/// Begins or resumes a run, in `--out` or else in a folder under `parent`.
pub(super) async fn sit(args: &EvalArgs, chosen: &Chosen, parent: &Path) -> anyhow::Result<(Run, Ending)> {
    let mut procedure = args.procedure(chosen)?;
    let progress = Progress::new();
    let setup = match procedure.method {
        Method::RandomChoice => None,
        _ => Some(args.model.build_with(progress.notifier()).await?),
    };
    let model: Arc<dyn Model> =
        setup.as_ref().map_or_else(|| Arc::new(Recording::default()) as _, |setup| setup.model.clone());
    let parameters = &mut procedure.parameters;
    parameters.settings.seed = setup.as_ref().map_or(args.model.seed(), |setup| setup.description.seed).into();
    if procedure.method.baseline().is_none() {
        (parameters.small_model, parameters.accepts_grammar) = (model.is_small().await, model.accepts_grammar());
        // Guided mode shares nothing, and its items are slow, so each is recorded as soon as it ends.
        let mode = parameters.settings.mode;
        parameters.settings.share_passage &= mode == Mode::Whole || (mode == Mode::Auto && !parameters.small_model);
    }

    let mut batches = args.batches(chosen, procedure.parameters.settings.share_passage);
    let server = setup.as_ref().map(|setup| setup.description.base_url.clone());
    let mut manifest =
        Manifest::new(args.settings(chosen, &procedure, setup.as_ref()), batches.iter().map(Vec::len).sum(), server);
    manifest.data_label.clone_from(&chosen.label);
    let folder = args.out.clone().unwrap_or_else(|| parent.join(folder_name(&manifest.settings)));
    let mut writer = Writer::open(&folder, &manifest)?;
    if let (Some(before), Some(now)) = (&writer.run.manifest.server, &manifest.server)
        && before != now
    {
        note(format!("note: the run began at {before} and goes on at {now}, which must serve the same model"));
    }

    let has_failed =
        |batch: &[usize]| batch.iter().any(|&position| writer.run.outcome_at(position) == Some(Outcome::Failed));
    let unfinished = |batch: &[usize]| batch.iter().filter(|&&position| !writer.is_finished(position)).count();
    batches.retain(|batch| unfinished(batch) > 0 && (!args.retry_failed || has_failed(batch)));
    // Items that fail every time must not hold up the rest.
    batches.sort_by_key(|batch| has_failed(batch));
    let pending = batches.iter().map(|batch| unfinished(batch)).sum();
    let batches = batches.into_iter().map(|positions| {
        let items = positions.into_iter().map(|position| (position, chosen.items[position].clone())).collect();
        Ok(Batch { items, model: model.clone() })
    });

    let budget = Budget { tokens: args.max_total_tokens, cost: args.max_cost };
    let runner =
        Runner { procedure: &procedure, concurrency: setup.map_or(1, |setup| setup.concurrency), budget, progress };
    let ending = runner.run(&mut writer, batches, pending).await?;
    Ok((writer.close()?, ending))
}

impl EvalArgs {
    fn procedure(&self, chosen: &Chosen) -> anyhow::Result<Procedure> {
        let checker = self.checker.build(None)?;
        let mut settings = self.solving.settings(checker.named_packs)?;
        settings.share_passage &= chosen.dataset.has_passages();
        let method = self.method.configure(&mut settings);
        if let Some(flag) = self.solving.first_loop_flag().filter(|_| method.baseline().is_some()) {
            note(format!("note: {flag} has no effect on the baseline {}", method.name()));
        }
        ensure!(self.relations.is_empty() || method == Method::RwgRelation, "--relations applies only to rwg-relation");
        let relations = match method {
            Method::RwgRelation if self.relations.is_empty() => {
                self.data.downloads.catalog()?.relations(chosen.dataset)
            }
            _ => self.relations.iter().map(|name| name.trim().to_owned()).collect(),
        };
        let parameters = Parameters { settings, relations, ..Parameters::default() };
        Ok(Procedure {
            method,
            parameters,
            prompts: self.solving.prompts()?,
            runner: CheckRunner::isolated(checker.checker),
        })
    }

    /// The positions of this shard's items. A passage stays in one shard, so that every method divides alike.
    fn batches(&self, chosen: &Chosen, share_passage: bool) -> Vec<Vec<usize>> {
        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let passages =
            passages(&chosen.items, chosen.dataset.has_passages()).into_iter().skip(number - 1).step_by(count);
        if share_passage { passages.collect() } else { passages.flatten().map(|position| vec![position]).collect() }
    }

    fn settings(&self, chosen: &Chosen, procedure: &Procedure, setup: Option<&ModelSetup>) -> Settings {
        let mut model_parameters = setup.map_or(Value::Null, |setup| json!(setup.description));
        if let Some(fields) = model_parameters.as_object_mut() {
            fields.retain(|name, _| !matches!(name.as_str(), "provider" | "name" | "base_url" | "seed"));
        }
        let mut selection = json!(self.data.selection);
        selection["scoring"] = json!(self.data.scoring);
        if !self.data.fields.is_empty() {
            selection["fields"] = json!(self.data.fields);
        }
        let loop_settings = &procedure.parameters.settings;
        Settings {
            dataset: chosen.dataset.name(),
            method: procedure.method.name(),
            model: setup.map_or_else(|| "none".to_owned(), |setup| setup.description.model()),
            seed: loop_settings.seed,
            samples: loop_settings.samples.try_into().unwrap_or(u32::MAX),
            shard: self.shard.map(|shard| shard.to_string()),
            selection,
            method_parameters: json!(procedure.parameters),
            model_parameters,
            prices: self.prices.prices(),
            replay_of: None,
            hashes: procedure.hashes().into_iter().chain(chosen.hashes.clone()).collect(),
        }
    }
}

fn folder_name(settings: &Settings) -> String {
    // Prices change no result, so they must not start the run again in another folder.
    let hash = sha256([json!(Settings { prices: None, ..settings.clone() }).to_string()]);
    format!("{}-{}-{}", settings.dataset, settings.method, &hash[..8])
}

/// Prints the report, and says what is left to do.
pub(super) fn conclude(run: &Run, ending: Ending, format: &FormatArgs) -> anyhow::Result<ExitCode> {
    let (finished, planned) = (run.finished().count(), run.manifest.planned);
    let state = format!("{finished} of {planned} items are finished in {}", run.folder.display());
    let advice = match ending {
        Ending::Fatal(cause) => bail!("{}\n{state}; the same command resumes.", crate::text::visible(&cause)),
        Ending::Interrupted => {
            note(format!("Interrupted. {state}; the same command resumes."));
            return Ok(ExitCode::from(INTERRUPTED));
        }
        Ending::Limit(flag) => format!("; the limit of {flag} is reached, and the run resumes with a higher one"),
        Ending::Done if finished < run.len() => {
            format!("; {} failed, and the same command tries them again", run.len() - finished)
        }
        Ending::Done => String::new(),
    };
    format.print_summary(run)?;
    note(format!("\n{state}{advice}."));
    Ok(if advice.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(UNFINISHED) })
}
