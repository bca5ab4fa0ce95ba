//! The `solve`, `verify`, `sentences` and `prompts` commands.

mod loop_args;
mod problems;
mod report;
mod verify;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};

pub(super) use loop_args::LoopArgs;
use problems::ProblemArgs;

use super::checker_args::CheckerArgs;
use super::input::{display_name, read_text};
use super::model_args::ModelArgs;
use crate::Checker;
use crate::eval::Recording;
use crate::problem::Problem;
use crate::reasoning::{AnswerStatus, Mode, Prompts, Settings, Solver};
use crate::view;
use crate::worker::CheckRunner;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Have a model write a problem as a graph, and revise it until the checker proves an answer
    ///
    /// Exits with 0 if the answer is proved or assumed, 1 if it is not, and 2 if the call is wrong or the model fails.
    Solve(Box<SolveArgs>),
    /// Check each claim of an answer against a policy, given the facts in its question
    ///
    /// Exits with 0 if the answer is approved, 1 if it is not, and 2 if the call is wrong or the model fails.
    Verify(Box<verify::VerifyArgs>),
    /// Show a problem's sentences with the labels that a graph cites them by
    Sentences(ProblemArgs),
    /// Write the built-in prompts and word lists to a folder, to edit and pass back with --prompts
    Prompts {
        /// The folder, which must not hold any of them yet
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
pub(super) struct SolveArgs {
    #[command(flatten)]
    problem: ProblemArgs,
    /// Begin with the graph in this file, instead of one that the model writes
    #[arg(long, value_name = "GRAPH")]
    start: Option<PathBuf>,
    /// Print the answer, every round and every request as JSON: one line for each question
    #[arg(long)]
    json: bool,
    /// Also write the rounds as a page that needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Do not show the rounds as they happen
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    checker: CheckerArgs,
    #[command(flatten, next_help_heading = "The loop")]
    reasoning: LoopArgs,
    #[command(flatten, next_help_heading = "The model")]
    model: ModelArgs,
}

pub(super) fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Solve(args) => super::block_on(solve(*args)),
        Command::Verify(args) => super::block_on(verify::run(*args)),
        Command::Sentences(args) => show_sentences(&args),
        Command::Prompts { folder } => write_prompts(&folder),
    }
}

async fn solve(args: SolveArgs) -> anyhow::Result<ExitCode> {
    let problems = args.problem.read()?;
    if let Some(page) = &args.html {
        if problems.len() > 1 {
            bail!("--html shows one question; ask one, or use `eval` and `view` for several");
        }
        // Found out now, before the model's time is spent.
        if page.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            bail!("cannot write {}: its folder does not exist", page.display());
        }
    }
    let setup = args.checker.build(Some(&args.problem.folder()))?;
    let start = args.start.as_deref().map(|path| read_start(path, &problems, &setup.checker)).transpose()?;
    let prompts = args.reasoning.prompts()?;
    let settings = Settings { seed: args.model.seed().into(), ..args.reasoning.settings(setup.named_packs)? };
    let model = match settings.mode {
        Mode::Random => Arc::new(Recording::default()),
        _ => args.model.build().await?.model,
    };
    let illustrator = view::Illustrator::new(CheckRunner::isolated(setup.checker.clone()));
    let mut solver = Solver::new(model)
        .with_runner(CheckRunner::isolated(setup.checker))
        .with_prompts(prompts)
        .with_settings(settings);
    if !args.quiet {
        solver = solver.with_observer(report::show_progress);
    }

    let solutions = match &start {
        Some(graph) => vec![solver.solve_from(&problems[0], graph).await?],
        None => solver.solve_passage(&problems).await?,
    };
    let mut output = String::new();
    for (problem, solution) in problems.iter().zip(&solutions) {
        if args.json {
            output += &format!("{}\n", serde_json::to_string(solution)?);
        } else if problems.len() > 1 {
            output +=
                &format!("{}\n{}\n", crate::text::visible(&problem.question), report::answer_text(problem, solution));
        } else {
            output += &report::answer_text(problem, solution);
        }
    }
    // The answer is printed even if the page cannot be written, and the reverse.
    let printed = view::print(&output);
    if let Some(page) = &args.html {
        super::output::write_file(page, view::solution_page(&illustrator, &problems[0], &solutions[0]))?;
    }
    printed?;
    let all_checked =
        solutions.iter().all(|solution| matches!(solution.status, AnswerStatus::Proved | AnswerStatus::Assumed));
    Ok(if all_checked { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_start(path: &Path, problems: &[Problem], checker: &Checker) -> anyhow::Result<String> {
    ensure!(problems.len() == 1, "--start is the graph of one question; ask one");
    let (name, limit) = (display_name(path), checker.limits().input_bytes);
    let graph = read_text(path, limit)?;
    ensure!(graph.len() <= limit, "{name} is longer than the limit `input_bytes`, {limit}");
    ensure!(!graph.trim().is_empty(), "{name} is empty");
    Ok(graph.replace("\r\n", "\n").trim_end().to_owned())
}

fn show_sentences(args: &ProblemArgs) -> anyhow::Result<ExitCode> {
    let prompts = Prompts::default();
    for problem in args.read()? {
        let values =
            minijinja::context! { sentences => problem.sentences(prompts.words()), options => problem.options };
        writeln!(std::io::stdout(), "{}", crate::text::visible(&prompts.render("solve/numbered.j2", values)?))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_prompts(folder: &Path) -> anyhow::Result<ExitCode> {
    let prompts = Prompts::default();
    if let Some(taken) = prompts.files().map(|(name, _)| folder.join(name)).find(|path| path.exists()) {
        bail!("{} exists already; name a new folder", taken.display());
    }
    for (name, text) in prompts.files() {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| std::fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    writeln!(
        std::io::stdout(),
        "Wrote {} files. Use them with --prompts {}",
        prompts.files().count(),
        folder.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
