//! Runs that differ only in their seed, averaged. `table --json` prints these types, so fields are only ever added.

use anyhow::{bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::summary::method_label;
use super::{Cell, Rate, Summary, Table};
use crate::eval::{Manifest, Run};

#[derive(Debug, Serialize)]
pub(crate) struct Average {
    pub dataset: String,
    pub method: String,
    pub model: String,
    /// How its settings differ from those of the first row with the same three names.
    pub differences: Vec<String>,
    pub runs: Vec<Seeded>,
    /// The mean over the seeds, as are the other rates.
    pub accuracy: Option<f64>,
    /// The sample standard deviation of the accuracy.
    pub deviation: Option<f64>,
    pub proved: Option<f64>,
    pub proof_precision: Option<f64>,
    pub tokens_per_item: Option<f64>,
    /// Items that failed or have not been run, over all seeds. The failed ones count as wrong.
    pub unfinished: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Seeded {
    pub run: String,
    pub seed: u64,
    pub accuracy: Rate,
}

impl Average {
    pub fn of(runs: &[Run], corrected: bool) -> anyhow::Result<Vec<Self>> {
        let mut groups: Vec<(Manifest, Vec<&Run>)> = Vec::new();
        for run in runs {
            ensure!(
                run.manifest.settings.shard.is_none(),
                "{} is a shard; join the shards with `merge`",
                run.folder.display()
            );
            let manifest = unseeded(&run.manifest);
            let Some((_, group)) = groups.iter_mut().find(|(other, _)| other.changes(&manifest).is_empty()) else {
                groups.push((manifest, vec![run]));
                continue;
            };
            if let Some(twin) = group.iter().find(|other| other.manifest.settings.seed == run.manifest.settings.seed) {
                bail!(
                    "{} and {} have the same settings and seed; leave one out",
                    twin.folder.display(),
                    run.folder.display()
                );
            }
            group.push(run);
        }
        groups.sort_by_key(|(manifest, _)| names(manifest));
        let average = |(manifest, group): &(Manifest, Vec<&Run>)| {
            let first = groups.iter().find(|(other, _)| names(other) == names(manifest));
            Self::of_group(group, first.map(|(first, _)| first.changes(manifest)).unwrap_or_default(), corrected)
        };
        groups.iter().map(average).collect()
    }

    fn of_group(group: &[&Run], differences: Vec<String>, corrected: bool) -> anyhow::Result<Self> {
        let summaries = group.iter().map(|run| Summary::of(run)).collect::<anyhow::Result<Vec<_>>>()?;
        let seeded = |(run, summary): (&&Run, &Summary)| Seeded {
            run: summary.run.clone(),
            seed: run.manifest.settings.seed,
            accuracy: summary.corrected.filter(|_| corrected).unwrap_or(summary.rate()),
        };
        let mut runs: Vec<Seeded> = group.iter().zip(&summaries).map(seeded).collect();
        runs.sort_by_key(|run| run.seed);
        let accuracies: Vec<f64> = runs.iter().filter_map(|run| run.accuracy.rate).collect();
        let accuracy = mean(&accuracies);
        let deviation = accuracy.filter(|_| accuracies.len() > 1).map(|mean| {
            let squares: f64 = accuracies.iter().map(|rate| (rate - mean).powi(2)).sum();
            (squares / (accuracies.len() - 1) as f64).sqrt()
        });
        let mean_of =
            |figure: &dyn Fn(&Summary) -> Option<f64>| mean(&summaries.iter().filter_map(figure).collect::<Vec<_>>());
        let (dataset, model, method) = names(&group[0].manifest);
        Ok(Self {
            dataset,
            method,
            model,
            differences,
            runs,
            accuracy,
            deviation,
            proved: mean_of(&|run| run.proved.rate.filter(|_| run.has_checker())),
            proof_precision: mean_of(&|run| {
                run.corrected_proof_precision.filter(|_| corrected).unwrap_or(run.proof_precision).rate
            }),
            tokens_per_item: mean_of(&|run| (run.items > 0).then(|| run.spend.tokens() as f64 / run.items as f64)),
            unfinished: group.iter().map(|run| run.manifest.planned.saturating_sub(run.finished().count())).sum(),
        })
    }
}

fn names(manifest: &Manifest) -> (String, String, String) {
    let settings = &manifest.settings;
    (manifest.data_name().to_owned(), settings.model.clone(), method_label(&settings.method, settings.samples))
}

/// Prices go too, as they change no result.
fn unseeded(manifest: &Manifest) -> Manifest {
    let mut manifest = manifest.clone();
    let settings = &mut manifest.settings;
    (settings.seed, settings.prices) = (0, None);
    settings.replay_of = settings.replay_of.as_ref().map(|_| "another run".to_owned());
    if let Value::Object(parameters) = &mut settings.method_parameters {
        parameters.remove("seed");
    }
    manifest
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(crate) fn average_table(averages: &[Average]) -> Table {
    let mut header =
        vec!["data set", "model", "method", "seeds", "accuracy", "SD", "proved", "precision", "tokens per item"];
    let is_unfinished = averages.iter().any(|average| average.unfinished > 0);
    let has_differences = averages.iter().any(|average| !average.differences.is_empty());
    header.extend(is_unfinished.then_some("unfinished items"));
    header.extend(has_differences.then_some("other settings"));
    let row = |average: &Average| {
        let mut cells: Vec<Cell> = [&average.dataset, &average.model, &average.method].map(Cell::text).into();
        cells.push(Cell::Count(average.runs.len() as u64));
        cells.extend([average.accuracy, average.deviation, average.proved, average.proof_precision].map(Cell::Percent));
        cells.push(Cell::Number(average.tokens_per_item, 0));
        cells.extend(is_unfinished.then_some(Cell::Count(average.unfinished as u64)));
        cells.extend(has_differences.then(|| Cell::text(average.differences.join("; "))));
        cells
    };
    Table::new("Means over seeds", &header, averages.iter().map(row))
}
