//! The `check` command.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{GraphFile, print_json, print_plain, read_whole};
use crate::Detail;
use crate::cli::checker_args::CheckerArgs;
use crate::cli::input::{display_name, problem_in};
use crate::cli::output::write_file;
use crate::view::{self, Illustrator, export};
use crate::worker::{CheckRunner, run_batch};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The graph, or - for standard input
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    file: Option<PathBuf>,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
    /// Also check the graph against the problem in this file, as text or as JSON, whose sentences are s1, s2, …
    #[arg(long, value_name = "TEXTFILE", conflicts_with = "batch")]
    problem: Option<PathBuf>,
    /// Also write the verdict as one self-contained page
    #[arg(long, value_name = "FILE.html", conflicts_with = "batch")]
    html: Option<PathBuf>,
    /// Print the graph, or the solver's problem, in place of the verdict
    #[arg(long, value_name = "FORMAT", conflicts_with_all = ["batch", "json"])]
    emit: Option<Format>,
    /// Check JSON Lines with `id` and `graph`, or - for standard input; prints one verdict a line, in order
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// How many graphs of a batch to check at once [default: the number of cores]
    #[arg(long, value_name = "N", requires = "batch")]
    jobs: Option<NonZeroUsize>,
    /// Give a batch's verdicts their reasons, worlds and every warning, which takes longer
    #[arg(long, requires = "batch")]
    explain: bool,
    /// Leave out reasons, worlds, the board and the warnings that need the solver
    #[arg(long, conflicts_with_all = ["explain", "html", "emit"])]
    brief: bool,
    #[command(flatten)]
    checker: CheckerArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// For Graphviz
    Dot,
    /// A drawing
    Svg,
    /// Nodes, edges and the board
    Json,
    /// SMT-LIB, which `z3` runs as it is
    Smt2,
}

pub(super) fn run(args: &Args) -> anyhow::Result<bool> {
    if let Some(batch) = &args.batch {
        return check_batch(batch, args).map(|()| true);
    }
    let GraphFile { name, text, checker } =
        GraphFile::open(args.file.as_deref().unwrap_or(Path::new("-")), &args.checker)?;
    let read_problem = |path| problem_in(&display_name(path), &read_whole(path, checker.limits().input_bytes)?);
    let problem = args.problem.as_deref().map(read_problem).transpose()?;
    let runner = CheckRunner::single(checker);
    let is_drawn = args.html.is_some() || args.emit.is_some_and(|format| format != Format::Smt2);
    let detail = if is_drawn {
        Detail::Drawn
    } else if args.brief || args.emit.is_some() {
        Detail::Brief
    } else {
        Detail::Explained
    };
    let verdict = runner.check_against_blocking(&text, problem.as_ref(), detail);
    let illustrator = Illustrator::new(runner.clone());
    let board = |with_causes| illustrator.board(&text, &verdict, with_causes).ok().flatten();
    if let Some(path) = &args.html {
        write_file(path, view::graph_page(&illustrator, &name, &text, &verdict, problem.as_ref()))?;
    }
    match args.emit {
        None if args.json => print_json(&verdict)?,
        None => {
            let board = if args.brief { None } else { board(false) };
            let board = board.map(|board| view::board_text(&board, None) + "\n").unwrap_or_default();
            view::print(&(board.trim_start().to_owned() + &view::verdict_text(&name, &text, &verdict)))?;
        }
        Some(Format::Dot) => print_plain(&export::dot(&verdict))?,
        Some(Format::Svg) => print_plain(&export::svg(&verdict))?,
        Some(Format::Json) => print_plain(&export::json(&verdict, board(true).as_ref()))?,
        Some(Format::Smt2) => match runner.smt2_blocking(&text) {
            Ok(problem) => print_plain(&problem)?,
            Err(refusal) => {
                anstream::eprint!("{}", view::verdict_text(&name, &text, &refusal));
                return Ok(false);
            }
        },
    }
    Ok(verdict.status.holds())
}

fn check_batch(path: &Path, args: &Args) -> anyhow::Result<()> {
    let checker = args.checker.build(path.parent())?.checker;
    let input: Box<dyn std::io::Read + Send> = match path == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
    };
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
    let detail = if args.explain { Detail::Explained } else { Detail::Brief };
    let totals = run_batch(&checker, input, std::io::stdout().lock(), jobs, detail)?;
    if totals.bad_lines > 0 {
        eprintln!(
            "checked {} graphs; {} lines held none, and have an error of their own",
            totals.graphs, totals.bad_lines
        );
    }
    Ok(())
}
