//! `pack draft`: a model writes a policy as a pack with tests, and the checker's findings go back until they pass.

mod coverage;
mod review;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use minijinja::context;
use serde::Serialize;

use self::review::{Commission, FILES, Files, Review};
use super::pack_folder;
use crate::cli::checker_args::CheckerArgs;
use crate::cli::input::{display_name, read_text};
use crate::cli::model_args::ModelArgs;
use crate::cli::output::write_file;
use crate::model::{Message, Request, Role};
use crate::problem::Problem;
use crate::reasoning::{Call, Caller, Prompts, closed_fences};
use crate::text::{counted, visible};
use crate::view;

/// A pack is longer than its policy, and must fit in one reply.
const MOST_POLICY_BYTES: usize = 50_000;
const MOST_ERRORS_TOLD: usize = 12;

#[derive(clap::Args)]
pub(in crate::cli) struct DraftArgs {
    /// The policy as plain text, or - for standard input
    policy: PathBuf,
    /// The pack's folder, which gives it its name [default: the policy's name, in this folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The most drafts that the model may write
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Print the result and every request as JSON
    #[arg(long)]
    json: bool,
    /// A folder whose files replace built-in prompts and word lists
    #[arg(long, value_name = "FOLDER")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    checker: CheckerArgs,
    #[command(flatten, next_help_heading = "The model")]
    model: ModelArgs,
}

#[derive(Serialize)]
struct Outcome {
    name: String,
    folder: PathBuf,
    #[serde(flatten)]
    review: Review,
    calls: Vec<Call>,
}

pub(super) async fn run(args: &DraftArgs) -> anyhow::Result<bool> {
    let (source, text) = (display_name(&args.policy), read_text(&args.policy, MOST_POLICY_BYTES)?);
    ensure!(
        text.len() <= MOST_POLICY_BYTES,
        "{source} is over the limit of {MOST_POLICY_BYTES} bytes; draft it in parts"
    );
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let prompts = args.prompts.as_ref().map_or_else(|| Ok(Prompts::default()), Prompts::from_folder)?;
    let policy = Problem { passage: text.clone(), ..Problem::default() }.sentences(prompts.words());
    ensure!(!policy.is_empty(), "{source} is empty");
    let stem = args.policy.file_stem().filter(|&stem| stem != "-").map(PathBuf::from);
    let folder = args.out.clone().or(stem).context("name the pack's folder with --out")?;
    let checker = args.checker.build(None)?.checker;
    let model = args.model.build().await?.model;
    let name = pack_folder::make(&folder)?;

    let commission = Commission { name: &name, policy: &policy, checker: &checker, english: prompts.words() };
    let opening = [
        Message::new(Role::System, prompts.render("draft/system.j2", context! {})?),
        Message::new(Role::User, prompts.render("draft/task.j2", context! { name, policy => text.trim() })?),
    ];
    let mut caller = Caller::new(model.as_ref());
    let review = draft(&commission, &opening, &prompts, &mut caller, args.rounds.into(), &folder).await?;
    let passes = review.errors.is_empty();
    let outcome = Outcome { name, folder, review, calls: caller.calls };
    if args.json {
        super::print_json(&outcome)?;
    } else {
        view::print(&visible(&summary(&outcome)))?;
    }
    Ok(passes)
}

/// The best draft so far is always on disk, so a call that fails loses nothing.
async fn draft(
    commission: &Commission<'_>,
    opening: &[Message],
    prompts: &Prompts,
    caller: &mut Caller<'_>,
    rounds: usize,
    folder: &Path,
) -> anyhow::Result<Review> {
    let (mut files, mut later, mut told) = (Files::new(), Vec::new(), Vec::<String>::new());
    let mut best: Option<Review> = None;
    for round in 1..=rounds {
        caller.round = round;
        let reply = caller.ask("draft", Request { messages: [opening, &later].concat(), ..Request::default() }).await?;
        let earlier = files.clone();
        files.extend(closed_fences(&reply).iter().flat_map(|block| files_in(block)));
        if reply.cut_off {
            eprintln!("warning: the reply hit its length limit; try a larger --max-tokens");
        }
        if files == earlier && round > 1 {
            break;
        }
        let review = Review::of(&files, commission).await;
        let (errors, warnings) = (counted(review.errors.len(), "error"), counted(review.warnings.len(), "warning"));
        eprintln!("Draft {round}: {} of {} tests pass; {errors}, {warnings}", review.tests_passed, review.tests);
        if best.as_ref().is_none_or(|best| review.rank() <= best.rank()) {
            files.iter().try_for_each(|(file, text)| write_file(&folder.join(file), text))?;
            best = Some(review.clone());
        }

        let unquoted = review.unquoted.iter().map(|sentence| format!("no clause quotes \"{}\"", sentence.text));
        let warnings: Vec<String> =
            review.warnings.iter().cloned().chain(unquoted).filter(|new| !told.contains(new)).collect();
        if review.errors.is_empty() && warnings.is_empty() {
            break;
        }
        let (errors, more) = review.errors.split_at(review.errors.len().min(MOST_ERRORS_TOLD));
        let feedback = prompts.render("draft/feedback.j2", context! { errors, more_errors => more.len(), warnings })?;
        let written: String = files.iter().map(|(file, text)| format!("{file}\n```toml\n{text}```\n")).collect();
        let written = if files.is_empty() { "(no files)".to_owned() } else { written };
        later = vec![Message::new(Role::Assistant, written), Message::new(Role::User, feedback)];
        told.extend(warnings);
    }
    best.context("--rounds must be at least 1")
}

/// The tests begin at their first table, whether or not they have a fence to themselves.
fn files_in(block: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = block.lines().collect();
    let first_test = lines.iter().position(|line| line.trim_start().starts_with("[[test]]"));
    let (pack, tests) = lines.split_at(first_test.unwrap_or(lines.len()));
    let is_pack =
        pack.iter().any(|line| line.split('=').next().is_some_and(|key| ["format", "name"].contains(&key.trim())));
    let file = |name: &str, lines: &[&str]| (name.to_owned(), lines.join("\n").trim().to_owned() + "\n");
    let parts = [is_pack.then(|| file(FILES[0], pack)), first_test.map(|_| file(FILES[1], tests))];
    parts.into_iter().flatten().collect()
}

fn summary(Outcome { name, folder, review, .. }: &Outcome) -> String {
    let mut text = match review.loads {
        true => format!(
            "Wrote the pack `{name}` to {}: {} of {} tests pass.\n",
            folder.display(),
            review.tests_passed,
            review.tests
        ),
        false => format!("The model wrote no pack that loads. What it did write is in {}.\n", folder.display()),
    };
    let uncovered: Vec<String> =
        review.uncovered.iter().filter(|_| review.loads).map(|said| said.text.clone()).collect();
    for (title, entries) in [("Errors", &review.errors), ("Warnings", &review.warnings), ("No rule covers", &uncovered)]
    {
        if !entries.is_empty() {
            text += &format!("\n{title}\n");
            text.extend(entries.iter().map(|entry| format!("  - {entry}\n")));
        }
    }
    if review.loads {
        text += "\nOne model wrote both the rules and the tests, so read each rule beside its text before you rely on it.\n";
    }
    text
}
