//! The `verify` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;

use crate::cli::checker_args::CheckerArgs;
use crate::cli::input::read_text;
use crate::cli::model_args::ModelArgs;
use crate::cli::output::write_file;
use crate::reasoning::{Case, Prompts, Settings, Solver, VerificationStatus, verify_written};
use crate::view;
use crate::worker::CheckRunner;

const MOST_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub(in crate::cli) struct VerifyArgs {
    /// The question with its facts, a file that holds it, or - for standard input
    #[arg(long, value_name = "TEXT|FILE", allow_hyphen_values = true)]
    question: String,
    /// The answer to check, a file that holds it, or - for standard input
    #[arg(long, value_name = "TEXT|FILE", allow_hyphen_values = true)]
    answer: String,
    /// Take the facts (s1: …) and the claims (a1: …) from this file, and call no model
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Print the result and every request as JSON
    #[arg(long)]
    json: bool,
    /// Also write the result to this file, as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The most replies for the facts, and again for the claims
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// A folder whose files replace built-in prompts and word lists
    #[arg(long, value_name = "FOLDER")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    checker: CheckerArgs,
    #[command(flatten, next_help_heading = "The model")]
    model: ModelArgs,
}

pub(super) async fn run(args: VerifyArgs) -> anyhow::Result<ExitCode> {
    let from_input = [Some(Path::new(&args.question)), Some(Path::new(&args.answer)), args.graph.as_deref()];
    let from_input = from_input.iter().filter(|&&path| path == Some(Path::new("-")));
    ensure!(from_input.count() < 2, "only one of --question, --answer and --graph can be standard input");
    let (question, answer) = (text_or_file(&args.question)?, text_or_file(&args.answer)?);
    let setup = args.checker.build(Some(Path::new(".")))?;
    ensure!(!setup.named_packs.is_empty(), "name the policy with --pack: its name, or its own folder");
    let prompts = args.prompts.as_ref().map_or_else(|| Ok(Prompts::default()), Prompts::from_folder)?;
    let runner = CheckRunner::isolated(setup.checker);
    let case = Case::new(&runner, &prompts, &setup.named_packs, &question, &answer)?;

    let verification = match &args.graph {
        Some(path) => verify_written(&case, &read_text(path, runner.checker().limits().input_bytes)?).await?,
        None => {
            let settings = Settings { rounds: args.rounds.into(), packs: setup.named_packs, ..Settings::default() };
            let solver = Solver::new(args.model.build().await?.model).with_runner(runner.clone());
            solver.with_prompts(prompts.clone()).with_settings(settings).verify(&question, &answer).await?
        }
    };
    // The result is printed even if the page cannot be written, and the reverse.
    let printed = view::print(&match args.json {
        true => format!("{}\n", serde_json::to_string(&verification)?),
        false => view::verification_text(&verification),
    });
    if let Some(path) = &args.html {
        write_file(path, view::verification_page(&verification))?;
    }
    printed?;
    Ok(if verification.status == VerificationStatus::Approved { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// One word such as "Yes." is an answer, but one with an extension is a file, so a mistyped name is an error.
fn text_or_file(argument: &str) -> anyhow::Result<String> {
    let path = Path::new(argument);
    let is_file = argument == "-"
        || path.is_file()
        || !argument.contains(char::is_whitespace) && path.extension().is_some_and(|end| end == "txt" || end == "md");
    if is_file { read_text(path, MOST_BYTES) } else { Ok(argument.to_owned()) }
}
