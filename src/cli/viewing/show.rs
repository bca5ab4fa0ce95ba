//! The `show` command.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;

use super::filter_args::FilterArgs;
use crate::cli::checker_args::CheckerArgs;
use crate::eval::Run;
use crate::text::nearest;
use crate::text::visible;
use crate::view::{self, Filter, Illustrator, ItemParts, Row};
use crate::worker::CheckRunner;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A folder that `eval` wrote
    run: PathBuf,
    /// An item's id. Without it, the items are listed
    #[arg(conflicts_with = "filter")]
    item: Option<String>,
    #[command(flatten)]
    filter: FilterArgs,
    /// Only this round, with its whole graph
    #[arg(long, value_name = "N", requires = "item", conflicts_with = "json")]
    round: Option<usize>,
    /// This sample, for a run with several; 1 is the one whose answer was scored
    #[arg(long, value_name = "N", requires = "item", conflicts_with = "json")]
    sample: Option<usize>,
    /// Also print every prompt and reply
    #[arg(long, requires = "item", conflicts_with = "json")]
    prompts: bool,
    /// Print the item's record as JSON, or the list as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    checker: CheckerArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let run = Run::open(&args.run)?;
    let Some(id) = &args.item else { return list(&run, &args.filter.into(), args.json) };
    let Some(record) = run.find(id)? else {
        let hint = match nearest(id, run.ids()) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "leave the item out to list them".to_owned(),
        };
        bail!("{} has no item {id:?}; {hint}", args.run.display());
    };
    if args.json {
        writeln!(std::io::stdout(), "{}", serde_json::to_string(&record)?)?;
    } else {
        let parts = ItemParts { round: args.round, sample: args.sample, prompts: args.prompts };
        let illustrator = Illustrator::new(CheckRunner::isolated(args.checker.build(None)?.checker));
        view::print(&view::item_text(&illustrator, &record, &parts)?)?;
    }
    Ok(())
}

fn list(run: &Run, filter: &Filter, json: bool) -> anyhow::Result<()> {
    let (mut rows, mut codes) = (Vec::new(), BTreeSet::new());
    for record in run.records() {
        let row = Row::of(&record?);
        codes.extend(row.codes.iter().cloned());
        rows.extend(filter.passes(&row).then_some(row));
    }
    if json {
        let mut stdout = std::io::stdout().lock();
        for row in &rows {
            writeln!(stdout, "{}", serde_json::to_string(row)?)?;
        }
    } else if !rows.is_empty() {
        view::print(&view::list_text(&rows))?;
    }
    let mut stderr = std::io::stderr();
    writeln!(stderr, "{} of {} items", rows.len(), run.len())?;
    if rows.is_empty() && !filter.codes.is_empty() && !codes.is_empty() {
        writeln!(stderr, "codes in this run: {}", visible(&Vec::from_iter(codes).join(", ")))?;
    }
    Ok(())
}
