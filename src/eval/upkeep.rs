//! Changes to finished runs: joining shards, and scoring again.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::scoring::score;
use super::{Dataset, Errata, Manifest, Method, Outcome, Prices, Run, Shard, Writer};
use crate::eval::baselines::read_answer;
use crate::reasoning::Prompts;

/// Joins all the shards of a run. The result resumes like a run that was never divided.
pub(crate) fn merge(shards: &[Run], folder: &Path) -> anyhow::Result<Run> {
    let first = shards.first().context("there is no shard to merge")?;
    let undivided = |run: &Run| {
        let mut manifest = run.manifest.clone();
        let shard = manifest.settings.shard.take().and_then(|shard| shard.parse::<Shard>().ok());
        shard
            .map(|shard| (manifest, shard))
            .with_context(|| format!("{} is not a shard of a run", run.folder.display()))
    };
    let (whole, Shard { count, .. }) = undivided(first)?;
    let mut numbers = BTreeSet::new();
    for run in shards {
        let (manifest, shard) = undivided(run)?;
        let (name, changes) = (run.folder.display(), whole.changes(&manifest));
        ensure!(
            changes.is_empty(),
            "{name} has other settings than {}: {}",
            first.folder.display(),
            changes.join("; ")
        );
        ensure!(shard.count == count, "{name} is one of {} shards, and the first is one of {count}", shard.count);
        ensure!(numbers.insert(shard.number), "shard {shard} is given twice");
    }
    if let Some(missing) = (1..=count).find(|number| !numbers.contains(number)) {
        bail!("shard {missing}/{count} is missing");
    }

    let planned = shards.iter().map(|run| run.manifest.planned).fold(0, usize::saturating_add);
    let mut writer = Writer::open(folder, &Manifest { planned, ..whole })?;
    for record in shards.iter().flat_map(Run::records) {
        let record = record?;
        let is_news = writer.run.outcome_at(record.position).is_none() || record.outcome != Outcome::Failed;
        if is_news && !writer.is_finished(record.position) {
            writer.append(&record)?;
        }
    }
    writer.close()
}

/// Reads the baselines' answers from their replies again, and scores every item by today's rules and errata.
/// Also returns how many outcomes changed.
pub(crate) fn rescore(
    folder: &Path,
    errata: Option<&Path>,
    prices: Option<Prices>,
    prompts: &Prompts,
) -> anyhow::Result<(Run, usize)> {
    let mut writer = Writer::existing(folder)?;
    let settings = &mut writer.run.manifest.settings;
    settings.prices = prices.or(settings.prices);
    let prices = settings.prices;
    let errata = Errata::load(Dataset::named(&settings.dataset).unwrap_or(Dataset::Custom), errata)?;
    let is_baseline = Method::named(&settings.method).and_then(Method::baseline).is_some();
    let mut changed = 0;
    let run = writer.rewrite(|record| {
        for sample in record.solution.iter_mut().chain(&mut record.other_samples).filter(|_| is_baseline) {
            read_answer(sample, &record.item.problem, prompts);
        }
        errata.mark(&mut record.item);
        record.spend = record.spend.priced(prices);
        let before = record.outcome;
        score(record, prompts.words());
        changed += usize::from(record.outcome != before);
    })?;
    Ok((run, changed))
}
