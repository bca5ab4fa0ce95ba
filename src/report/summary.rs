//! The figures of one run. `report --json` prints these types, so fields are only ever added.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::statistics::{Rate, Tally};
use super::trust::{Level, TrustTally};
use crate::diagnostic::Severity;
use crate::eval::{Dataset, Method, Outcome, Record, Run, Spend, official_score};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    /// The folder.
    pub run: String,
    pub dataset: String,
    pub method: String,
    pub model: String,
    pub samples: u32,
    /// More than `items` while the run is unfinished.
    pub planned: usize,
    /// Items with a record, failed ones included.
    pub items: usize,
    /// By the published key.
    pub correct: usize,
    pub accuracy: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub clusters: usize,
    /// Every outcome, also those that did not occur.
    pub outcomes: BTreeMap<Outcome, usize>,
    /// Accuracy over the items whose requests all succeeded.
    pub without_failed: Rate,
    /// Accuracy by the corrected key, when errata touch the run.
    pub corrected: Option<Rate>,
    /// Mean token F1, for text answers.
    pub f1: Option<f64>,
    /// By the publisher's own scoring, which is stricter than ours.
    pub official: Option<Official>,
    /// The share of items that ended `proved`.
    pub proved: Rate,
    /// The share of `proved` answers that match the published key.
    pub proof_precision: Rate,
    pub corrected_proof_precision: Option<Rate>,
    pub assumed: Rate,
    pub assumed_precision: Rate,
    pub unverified_accuracy: Rate,
    /// Proved, assumed and unverified.
    pub by_trust: [Level; 3],
    pub by_rounds: Vec<Slice>,
    pub by_hops: Vec<Slice>,
    pub by_type: Vec<Slice>,
    /// Accuracy over the items that met an error or a warning with this code, in any round.
    pub by_code: Vec<Slice>,
    pub codes_by_round: Vec<CodeCount>,
    /// Totals. `seconds` adds up the items' times, which overlap.
    pub spend: Spend,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Official {
    pub exact_match: Rate,
    pub f1: f64,
    /// Whether the run lacks aliases that the publisher's scorer accepts, so that its figures may be higher.
    pub lacks_aliases: bool,
}

/// Accuracy over the items that have something in common.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Slice {
    pub label: String,
    #[serde(flatten)]
    pub accuracy: Rate,
}

/// How many errors and warnings with one code the graphs of one round drew.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CodeCount {
    pub code: String,
    /// From 1.
    pub round: usize,
    pub count: usize,
}

impl Summary {
    pub fn of(run: &Run) -> anyhow::Result<Self> {
        let mut tallies = Tallies { dataset: Dataset::named(&run.manifest.settings.dataset), ..Tallies::default() };
        for record in run.records() {
            tallies.add(&record?);
        }
        Ok(tallies.finish(run))
    }

    pub fn has_checker(&self) -> bool {
        Method::named(&self.method).and_then(Method::baseline).is_none()
    }

    /// The headline figure as a [`Rate`].
    pub fn rate(&self) -> Rate {
        Rate {
            count: self.correct,
            of: self.items,
            rate: self.accuracy,
            interval: self.interval,
            clusters: self.clusters,
        }
    }
}

/// Numbers the clusters: one for each group, and one for each item outside any.
#[derive(Default)]
pub(super) struct Clusters {
    groups: HashMap<String, usize>,
    items: usize,
}

impl Clusters {
    pub fn next(&mut self, group: Option<&str>) -> usize {
        self.items += 1;
        group.map_or(self.items, |group| *self.groups.entry(group.to_owned()).or_insert(self.items))
    }
}

#[derive(Default)]
struct Tallies {
    dataset: Option<Dataset>,
    clusters: Clusters,
    outcomes: BTreeMap<Outcome, usize>,
    all: Tally,
    without_failed: Tally,
    has_errata: bool,
    corrected: Tally,
    f1_sum: f64,
    f1_items: usize,
    official_match: Tally,
    official_f1_sum: f64,
    trust: TrustTally,
    by_rounds: BTreeMap<usize, Tally>,
    by_hops: BTreeMap<u32, Tally>,
    by_type: BTreeMap<String, Tally>,
    by_code: BTreeMap<String, Tally>,
    codes_by_round: BTreeMap<(String, usize), usize>,
    spend: Spend,
}

impl Tallies {
    fn add(&mut self, record: &Record) {
        let cluster = self.clusters.next(record.item.group.as_deref());
        let right = record.outcome == Outcome::Correct;
        *self.outcomes.entry(record.outcome).or_default() += 1;
        self.spend.add(&record.spend);
        self.all.add(cluster, right);
        if record.outcome != Outcome::Failed {
            self.without_failed.add(cluster, right);
        }
        self.has_errata |= record.item.erratum.is_some();
        if let Some(right) = record.corrected {
            self.corrected.add(cluster, right);
        }
        if let Some(f1) = record.f1 {
            self.f1_sum += f1;
            self.f1_items += 1;
        }
        if let Some((is_match, f1)) = self.dataset.and_then(|dataset| official_score(dataset, record)) {
            self.official_match.add(cluster, is_match);
            self.official_f1_sum += f1;
        }
        if let Some(hops) = record.item.hops {
            self.by_hops.entry(hops).or_default().add(cluster, right);
        }
        if let Some(kind) = &record.item.kind {
            self.by_type.entry(kind.clone()).or_default().add(cluster, right);
        }
        self.trust.add(record, cluster);
        self.add_rounds(record, cluster, right);
    }

    fn add_rounds(&mut self, record: &Record, cluster: usize, right: bool) {
        let rounds = record.rounds();
        if !rounds.is_empty() {
            self.by_rounds.entry(rounds.len()).or_default().add(cluster, right);
        }
        let mut codes = BTreeSet::new();
        for (round, number) in rounds.iter().zip(1..) {
            let diagnostics = round.verdict.iter().flat_map(|verdict| &verdict.diagnostics);
            for diagnostic in diagnostics.filter(|diagnostic| diagnostic.severity != Severity::Note) {
                *self.codes_by_round.entry((diagnostic.code.clone(), number)).or_default() += 1;
                codes.insert(&diagnostic.code);
            }
        }
        for code in codes {
            self.by_code.entry(code.clone()).or_default().add(cluster, right);
        }
    }

    fn finish(mut self, run: &Run) -> Summary {
        for &outcome in <Outcome as clap::ValueEnum>::value_variants() {
            self.outcomes.entry(outcome).or_default();
        }
        let settings = &run.manifest.settings;
        let all = self.all.rate();
        let exact_match = self.official_match.rate();
        let official = (exact_match.of > 0).then(|| Official {
            exact_match,
            f1: self.official_f1_sum / exact_match.of as f64,
            lacks_aliases: self.dataset == Some(Dataset::TwoWiki) && !settings.hashes.contains_key("aliases"),
        });
        let by_trust = self.trust.levels(self.has_errata);
        let [proved, assumed, unverified] = by_trust.each_ref().map(|level| level.alone);
        Summary {
            run: run.folder.display().to_string(),
            dataset: run.manifest.data_name().to_owned(),
            method: settings.method.clone(),
            model: settings.model.clone(),
            samples: settings.samples,
            planned: run.manifest.planned,
            items: all.of,
            correct: all.count,
            accuracy: all.rate,
            interval: all.interval,
            clusters: all.clusters,
            outcomes: self.outcomes,
            without_failed: self.without_failed.rate(),
            corrected: self.has_errata.then(|| self.corrected.rate()),
            f1: (self.f1_items > 0).then(|| self.f1_sum / self.f1_items as f64),
            official,
            proved: proved.coverage,
            proof_precision: proved.precision,
            corrected_proof_precision: proved.corrected_precision,
            assumed: assumed.coverage,
            assumed_precision: assumed.precision,
            unverified_accuracy: unverified.precision,
            by_trust,
            by_rounds: slices(self.by_rounds),
            by_hops: slices(self.by_hops),
            by_type: slices(self.by_type),
            by_code: slices(self.by_code),
            codes_by_round: (self.codes_by_round.into_iter())
                .map(|((code, round), count)| CodeCount { code, round, count })
                .collect(),
            spend: self.spend,
        }
    }
}

fn slices<K: ToString>(tallies: BTreeMap<K, Tally>) -> Vec<Slice> {
    tallies.into_iter().map(|(label, tally)| Slice { label: label.to_string(), accuracy: tally.rate() }).collect()
}

/// A method's name in a table, where it must differ from the same method with self-consistency.
pub(super) fn method_label(method: &str, samples: u32) -> String {
    if samples > 1 { format!("{method}@{samples}") } else { method.to_owned() }
}
