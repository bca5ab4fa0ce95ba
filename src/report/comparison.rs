//! Pairs runs on the items that they share.

use std::collections::HashMap;

use anyhow::ensure;
use serde::Serialize;

use super::statistics::{PairedTally, Rate, Tally, holm};
use super::summary::Clusters;
use crate::eval::{Outcome, Record, Run, Spend, sha256};

/// Each later run against the first. `compare --json` prints this, so fields are only ever added.
#[derive(Debug, Serialize)]
pub(crate) struct Comparison {
    /// `published` or `corrected`.
    pub key: &'static str,
    /// Items that every run has finished. All figures are over these.
    pub items: usize,
    pub runs: Vec<Side>,
    pub differences: Vec<Difference>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Side {
    pub run: String,
    pub method: String,
    pub model: String,
    pub accuracy: Rate,
    pub spend: Spend,
    /// Its items that failed in some run, that another run lacks, or that the errata leave out.
    pub left_out: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Difference {
    pub run: String,
    /// Its accuracy minus the first run's.
    pub difference: f64,
    pub interval: [f64; 2],
    pub p_value: f64,
    /// Corrected for the number of differences.
    pub p_holm: f64,
    /// The items that only this run has right.
    pub gained: Vec<String>,
    /// The items that only the first run has right.
    pub lost: Vec<String>,
}

struct Mark {
    position: usize,
    id: String,
    group: Option<String>,
    right: bool,
    spend: Spend,
}

/// A run's finished items. An id alone would pair different files that both number their rows.
fn marks(run: &Run, corrected: bool) -> anyhow::Result<HashMap<String, Mark>> {
    let mut marks = HashMap::new();
    for record in run.records() {
        let Record { position, outcome, corrected: by_errata, item, spend, .. } = record?;
        let right = if corrected { by_errata } else { Some(outcome == Outcome::Correct) };
        if let Some(right) = right.filter(|_| outcome != Outcome::Failed) {
            let identity = sha256([&item.id, "\0", &item.problem.question, "\0", &item.key.answer]);
            marks.insert(identity, Mark { position, id: item.id, group: item.group, right, spend });
        }
    }
    Ok(marks)
}

impl Comparison {
    pub fn of(runs: &[Run], corrected: bool) -> anyhow::Result<Self> {
        let marks = runs.iter().map(|run| marks(run, corrected)).collect::<anyhow::Result<Vec<_>>>()?;
        let in_every_run = |identity| marks.iter().map(|marks| marks.get(identity)).collect::<Option<Vec<&Mark>>>();
        let mut rows: Vec<Vec<&Mark>> = marks.iter().take(1).flat_map(HashMap::keys).filter_map(in_every_run).collect();
        ensure!(!rows.is_empty(), "the runs have no finished item in common");
        rows.sort_by_key(|row| row[0].position);
        let mut numbering = Clusters::default();
        let rows: Vec<(usize, Vec<&Mark>)> =
            rows.into_iter().map(|row| (numbering.next(row[0].group.as_deref()), row)).collect();

        let sides = runs.iter().enumerate().map(|(column, run)| side(run, column, &rows)).collect();
        let mut differences: Vec<Difference> =
            runs.iter().enumerate().skip(1).map(|(column, run)| difference(run, column, &rows)).collect();
        let adjusted = holm(&differences.iter().map(|difference| difference.p_value).collect::<Vec<_>>());
        differences.iter_mut().zip(adjusted).for_each(|(difference, p_holm)| difference.p_holm = p_holm);
        Ok(Self { key: if corrected { "corrected" } else { "published" }, items: rows.len(), runs: sides, differences })
    }
}

fn side(run: &Run, column: usize, rows: &[(usize, Vec<&Mark>)]) -> Side {
    let (mut tally, mut spend) = (Tally::default(), Spend::default());
    for (cluster, row) in rows {
        tally.add(*cluster, row[column].right);
        spend.add(&row[column].spend);
    }
    let settings = &run.manifest.settings;
    Side {
        run: run.folder.display().to_string(),
        method: super::summary::method_label(&settings.method, settings.samples),
        model: settings.model.clone(),
        accuracy: tally.rate(),
        spend,
        left_out: run.len() - rows.len(),
    }
}

fn difference(run: &Run, column: usize, rows: &[(usize, Vec<&Mark>)]) -> Difference {
    let mut tally = PairedTally::default();
    rows.iter().for_each(|(cluster, row)| tally.add(*cluster, row[0].right, row[column].right));
    let only = |winner: usize, loser: usize| {
        rows.iter()
            .filter(|(_, row)| row[winner].right && !row[loser].right)
            .map(|(_, row)| row[0].id.clone())
            .collect()
    };
    let p_value = tally.p_value();
    Difference {
        run: run.folder.display().to_string(),
        difference: tally.difference(),
        interval: tally.interval(),
        p_value,
        p_holm: p_value,
        gained: only(column, 0),
        lost: only(0, column),
    }
}
