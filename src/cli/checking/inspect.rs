//! The commands that look into graphs: `explain`, `diff`, `derive` and `fmt`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::{GraphFile, print_json, print_plain, read_whole};
use crate::cli::checker_args::CheckerArgs;
use crate::cli::input::{display_name, read_text};
use crate::cli::output::write_file;
use crate::text::visible;
use crate::verdict::{Derivation, Difference, Explanation};
use crate::view::{self};
use crate::worker::CheckRunner;
use crate::{Limits, Status, Verdict, syntax};

#[derive(clap::Args)]
pub(in crate::cli) struct ExplainArgs {
    /// The graph, or - for standard input
    file: PathBuf,
    /// A triple such as "(Ann, manager, Bo)", or any formula
    triple: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    checker: CheckerArgs,
}

#[derive(clap::Args)]
pub(in crate::cli) struct DiffArgs {
    /// A graph
    first: PathBuf,
    /// Another graph about the same things
    second: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    checker: CheckerArgs,
}

#[derive(clap::Args)]
pub(in crate::cli) struct DeriveArgs {
    /// The graph, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    checker: CheckerArgs,
}

#[derive(clap::Args)]
pub(in crate::cli) struct FmtArgs {
    /// The graph, or - for standard input
    file: PathBuf,
    /// Replace the file in place of printing
    #[arg(long, conflicts_with = "check")]
    write: bool,
    /// Print nothing, and exit with 1 if the file is not in the canonical form
    #[arg(long)]
    check: bool,
}

pub(super) fn explain(args: &ExplainArgs) -> anyhow::Result<bool> {
    let GraphFile { name, text, checker } = GraphFile::open(&args.file, &args.checker)?;
    let explanation = CheckRunner::single(checker).explain_blocking(&text, &args.triple);
    match &explanation {
        _ if args.json => print_json(&explanation)?,
        Explanation::Holds { tree } => {
            let mut text = String::new();
            write_tree(tree, "", "", &mut text)?;
            view::print(&text)?;
        }
        Explanation::Fails { world, possible } => {
            let extent = if *possible { "holds in only some worlds" } else { "holds in no world" };
            view::print(&format!(
                "{} {extent}. Here is one where it fails:\n{}",
                visible(&args.triple),
                view::world_table(world)
            ))?;
        }
        Explanation::Undecided { verdict } => view::print(&view::verdict_text(&name, &text, verdict))?,
    }
    Ok(matches!(explanation, Explanation::Holds { .. }))
}

fn write_tree(step: &Derivation, branch: &str, indent: &str, text: &mut String) -> std::fmt::Result {
    match step.line {
        Some(line) => writeln!(text, "{branch}line {line}: {}", visible(&step.claim))?,
        None => writeln!(text, "{branch}{}  ({})", visible(&step.claim), visible(&step.because))?,
    }
    step.premises.iter().enumerate().try_for_each(|(index, premise)| {
        let (fork, trunk) = if index + 1 == step.premises.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        write_tree(premise, &format!("{indent}{fork}"), &format!("{indent}{trunk}"), text)
    })
}

pub(super) fn diff(args: &DiffArgs) -> anyhow::Result<bool> {
    let first = GraphFile::open(&args.first, &args.checker)?;
    let second = read_text(&args.second, first.checker.limits().input_bytes)?;
    let difference = CheckRunner::single(first.checker).diff_blocking(&first.text, &second);
    let graphs = [(first.name, first.text), (display_name(&args.second), second)];
    match &difference {
        _ if args.json => print_json(&difference)?,
        Difference::Equivalent => view::print("equivalent: the two graphs allow the same worlds\n")?,
        Difference::Undecided { reason } => view::print(&format!("undecided: {}\n", visible(reason)))?,
        Difference::Different { allowed_by_first, world, broken_lines } => {
            let ((allowing, _), (refusing, source)) =
                (&graphs[usize::from(!allowed_by_first)], &graphs[usize::from(*allowed_by_first)]);
            let mut text =
                format!("different: this world fits {}, but breaks {}\n", visible(allowing), visible(refusing));
            for (number, (_, line)) in
                (1..).zip(syntax::lines(source)).filter(|(number, _)| broken_lines.contains(number))
            {
                writeln!(text, "  line {number}: {}", visible(line.trim()))?;
            }
            view::print(&(text + &view::world_table(world)))?;
        }
    }
    Ok(difference == Difference::Equivalent)
}

pub(super) fn derive(args: &DeriveArgs) -> anyhow::Result<bool> {
    let GraphFile { name, text, checker } = GraphFile::open(&args.file, &args.checker)?;
    match CheckRunner::single(checker).derived_edges_blocking(&text) {
        Ok(pieces) => pieces.iter().try_for_each(|piece| print_plain(&visible(piece))).map(|()| true),
        Err(verdict) => Ok(refuse(&name, &text, &verdict)),
    }
}

fn refuse(name: &str, graph: &str, verdict: &Verdict) -> bool {
    anstream::eprint!("{}", view::verdict_text(name, graph, verdict));
    false
}

pub(super) fn fmt(args: &FmtArgs) -> anyhow::Result<bool> {
    let (name, text) = (display_name(&args.file), read_whole(&args.file, Limits::default().input_bytes)?);
    let parsed = syntax::parse(&text);
    if parsed.has_errors() {
        return Ok(refuse(&name, &text, &Verdict::new(Status::Invalid, parsed.diagnostics)));
    }
    let canonical = parsed.canonical(&text);
    if args.write {
        ensure!(args.file != Path::new("-"), "--write needs a file, not standard input");
        write_file(&args.file, &canonical)?;
    } else if !args.check {
        print_plain(&canonical)?;
    }
    Ok(!args.check || canonical == text)
}
