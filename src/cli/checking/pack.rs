//! The `pack` commands.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::pack_tests::{mismatch, with_use};
use super::{draft, pack_folder, print_json};
use crate::cli::checker_args::CheckerArgs;
use crate::cli::output::write_file;
use crate::text::{counted, visible};
use crate::values::names::fold;
use crate::view::{self};
use crate::worker::CheckRunner;
use crate::{Checker, Detail, Status};

const STARTER: [(&str, &str); 3] = [
    ("pack.toml", include_str!("starter/pack.toml")),
    ("prompt.toml", include_str!("starter/prompt.toml")),
    ("tests.toml", include_str!("starter/tests.toml")),
];

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Write a small working pack, named after its folder
    New { folder: PathBuf },
    /// Have a model write a policy as a pack with tests, and revise it until they pass
    Draft(Box<draft::DraftArgs>),
    /// Check a pack, run its tests and its prompt's examples, and look for gaps and clashes in its clauses
    Test {
        #[command(flatten)]
        chosen: Chosen,
        /// Fail on a warning too
        #[arg(long)]
        strict: bool,
    },
    /// List the packs that `use` can find
    List {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        checker: CheckerArgs,
    },
    /// Show a pack's types, relations and rules
    Show(Chosen),
}

#[derive(clap::Args)]
pub(in crate::cli) struct Chosen {
    /// The pack's folder, or its name
    #[arg(value_name = "DIR|NAME")]
    which: String,
    #[command(flatten)]
    checker: CheckerArgs,
}

impl Chosen {
    /// The packs beside the chosen one are found too, since it may build on them.
    fn load(&self) -> anyhow::Result<(Checker, Vec<String>)> {
        let path = Path::new(&self.which);
        let beside = if path.exists() { path.join("..") } else { PathBuf::from(".") };
        let checker = self.checker.build(Some(&beside))?.checker;
        let mut packs = checker.packs().clone();
        let is_path = path.join("pack.toml").exists() || (path.exists() && !packs.contains(&self.which));
        ensure!(
            is_path || packs.contains(&self.which),
            "there is no pack or folder `{}`: {}",
            self.which,
            packs.suggestion(&self.which)
        );
        let names = if is_path { packs.add_path(path)? } else { vec![fold(&self.which)] };
        Ok((checker.with_packs(crate::Packs(packs)), names))
    }
}

pub(super) fn run(command: &Command) -> anyhow::Result<bool> {
    match command {
        Command::New { folder } => new(folder).map(|()| true),
        Command::Draft(args) => crate::cli::block_on(draft::run(args)),
        Command::Test { chosen, strict } => test(chosen, *strict),
        Command::List { json, checker } => list(&checker.build(Some(Path::new(".")))?.checker, *json).map(|()| true),
        Command::Show(chosen) => {
            let (checker, names) = chosen.load()?;
            for name in names {
                crate::graph::validate_pack(checker.packs(), &name)?;
                view::print(&visible(&crate::packs::outline(&*checker.packs().schema(&[name])?)))?;
            }
            Ok(true)
        }
    }
}

fn new(folder: &Path) -> anyhow::Result<()> {
    let name = pack_folder::make(folder)?;
    for (file, text) in STARTER {
        write_file(&folder.join(file), text.replace("PACK_NAME", &name))?;
    }
    let shown = visible(&folder.display().to_string()).into_owned();
    Ok(view::print(&format!(
        "Wrote the pack `{name}`. Edit {shown}/pack.toml, then run: triplecheck pack test {shown}\n"
    ))?)
}

fn list(checker: &Checker, as_json: bool) -> anyhow::Result<()> {
    let packs = checker.packs();
    let describe = |name| match packs.get(name) {
        Ok(pack) => (
            if packs.is_built_in(name) { "built in".to_owned() } else { pack.source.folder.clone() },
            pack.file.about.clone(),
        ),
        Err(fault) => ("faulty".to_owned(), fault.to_string()),
    };
    let rows = packs.names().map(|name| (name, describe(name)));
    if as_json {
        return print_json(
            &rows
                .map(|(name, (source, about))| serde_json::json!({"name": name, "source": source, "about": about}))
                .collect::<Vec<_>>(),
        );
    }
    let width = packs.names().map(str::len).max().unwrap_or(0);
    let text: String = rows.map(|(name, (source, about))| format!("{name:width$}  {about} ({source})\n")).collect();
    Ok(view::print(&visible(&text))?)
}

fn test(chosen: &Chosen, is_strict: bool) -> anyhow::Result<bool> {
    let (checker, names) = chosen.load()?;
    let runner = CheckRunner::isolated(checker.clone());
    let (mut passed, mut failed, mut warnings) = (0, 0, 0);
    let mut text = String::new();
    for name in &names {
        let loaded = crate::graph::validate_pack(checker.packs(), name)
            .and_then(|()| checker.packs().get(name))
            .and_then(|pack| Ok((pack.tests()?, pack)));
        let (tests, pack) = match loaded {
            Ok(loaded) => loaded,
            Err(fault) => {
                writeln!(text, "error: {}", visible(&fault.to_string()))?;
                failed += 1;
                continue;
            }
        };
        let cases = tests.cases.iter().map(|case| (case.name.clone(), &case.graph, Some(case)));
        let examples = (1..)
            .zip(&pack.prompt.examples)
            .map(|(number, example)| (format!("example {number} of the prompt"), &example.graph, None));
        for (title, graph, case) in cases.chain(examples) {
            let graph = with_use(graph, &pack);
            let verdict = runner.check_blocking(&graph, Detail::Explained);
            let fault = case.map_or_else(
                || (!verdict.status.holds()).then(|| format!("it is {}", verdict.status)),
                |case| mismatch(case, &verdict),
            );
            match &fault {
                None => writeln!(text, "ok    {name}: {}", visible(&title))?,
                Some(fault) => write!(
                    text,
                    "FAIL  {name}: {}: {}\n{}",
                    visible(&title),
                    visible(fault),
                    view::verdict_text(&title, &graph, &verdict)
                )?,
            }
            *if fault.is_none() { &mut passed } else { &mut failed } += 1;
        }
        for finding in runner.audit_blocking(name) {
            // A limit is no fault of the pack's, but what it hides is not known to be sound.
            let is_error = finding.status().is_some_and(|status| status != Status::Unknown);
            let (label, tally) = if is_error { ("error", &mut failed) } else { ("warning", &mut warnings) };
            let unfinished = if finding.status() == Some(Status::Unknown) {
                "the search for gaps and clashes stopped: "
            } else {
                ""
            };
            writeln!(text, "{label}[{}]: {unfinished}{}", finding.code, visible(&finding.message))?;
            finding.fix.iter().try_for_each(|fix| writeln!(text, "  fix: {}", visible(fix)))?;
            *tally += 1;
        }
    }
    let warned = if warnings == 0 { String::new() } else { format!(", {}", counted(warnings, "warning")) };
    view::print(&format!("{text}{passed} passed, {failed} failed{warned}\n"))?;
    Ok(failed == 0 && !(is_strict && warnings > 0))
}
