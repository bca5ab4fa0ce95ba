//! Tries each thing that triplecheck needs, by using it.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;

use crate::cli::checker_args::CheckerArgs;
use crate::cli::model_args::{ModelArgs, config_path};
use crate::model::{Client, Message, Model, Request, Role, Settings};
use crate::text::join_words;
use crate::worker::CheckRunner;
use crate::{Checker, Detail};

/// A graph whose answer takes the solver to find.
const PROBE: &str = "([A, B], is_a, thing)\n(each thing, slot, one of 1..2)\nA.slot < B.slot\nask B.slot\n";
const PROBE_ANSWER: &str = "2";

pub(super) async fn examine(checker: &CheckerArgs, model: &ModelArgs) -> anyhow::Result<ExitCode> {
    let mut healthy = true;
    let mut report = |part: &str, finding: anyhow::Result<String>| {
        healthy &= finding.is_ok();
        let (state, text) = finding.map_or_else(|error| ("missing", format!("{error:#}")), |text| ("ok", text));
        writeln!(std::io::stdout(), "{state:<8} {part:<9} {text}")
    };

    report("checker", try_checker().await)?;
    report("packs", try_packs(checker))?;
    match model.settings() {
        Ok(settings) => {
            let file = config_path().map(|path| path.display().to_string());
            report("settings", Ok(file.unwrap_or_else(|| "no configuration file".to_owned())))?;
            report("model", try_model(settings).await)?;
        }
        Err(error) => report("model", Err(error))?,
    }
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn try_checker() -> anyhow::Result<String> {
    let verdict = CheckRunner::isolated(Checker::new()).check(PROBE, Detail::Brief).await;
    let z3 = crate::checker::z3_version();
    let why = verdict.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
    ensure!(
        verdict.answer.as_deref() == Some(PROBE_ANSWER),
        "a test graph came out {} on Z3 {z3}: {why}",
        verdict.status
    );
    Ok(format!("triplecheck {} on Z3 {z3} proved a test graph", env!("CARGO_PKG_VERSION")))
}

fn try_packs(args: &CheckerArgs) -> anyhow::Result<String> {
    let checker = args.build(None)?.checker;
    let names: Vec<&str> = checker.packs().names().collect();
    names.iter().try_for_each(|name| crate::graph::validate_pack(checker.packs(), name))?;
    Ok(join_words(&names, "and"))
}

/// Only a real request shows a wrong key, a spent quota or a model too large to load.
async fn try_model(mut settings: Settings) -> anyhow::Result<String> {
    (settings.cache, settings.offline, settings.retries) = (None, false, 0);
    let client = Client::connect(settings).await?;
    let messages = vec![Message::new(Role::User, "Say OK.")];
    client.complete(&Request { messages, max_tokens: Some(64), ..Request::default() }).await?;
    let description = client.description();
    let guided = if client.is_small().await { "; it is small, so solve will guide it" } else { "" };
    Ok(format!("{} answers at {}{guided}", description.model(), description.base_url))
}
