//! The `export` command.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use serde_json::json;

use super::note;
use super::upkeep::RerunArgs;
use crate::eval::{Run, sha256};
use crate::model::Role;
use crate::text::counted;

#[derive(clap::Args)]
pub(in crate::cli) struct ExportArgs {
    /// Run folders, or folders of them
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Leave out the system message, which is the guide to the language
    #[arg(long)]
    no_guide: bool,
    #[command(flatten)]
    rerun: RerunArgs,
}

pub(super) async fn export(args: ExportArgs) -> anyhow::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let (mut written, mut items, mut lapsed) = (HashSet::new(), 0, 0);
    for run in Run::open_within(&args.runs)? {
        let procedure = args.rerun.procedure(&run)?;
        items += run.len();
        for record in run.records() {
            let record = record?;
            let Some(mut messages) = procedure.conversation(&record).await? else {
                lapsed += usize::from(record.proof().is_some());
                continue;
            };
            messages.retain(|message| !args.no_guide || message.role != Role::System);
            let line = json!({"messages": messages}).to_string();
            if written.insert(sha256([&line])) {
                writeln!(out, "{line}")?;
            }
        }
    }
    out.flush()?;
    note(format!("Exported {} from {}.", counted(written.len(), "distinct pair"), counted(items, "item")));
    if lapsed > 0 {
        note(format!(
            "Left out {} that did not hold when checked again; pass any --pack that the run had.",
            counted(lapsed, "proof")
        ));
    }
    Ok(())
}
