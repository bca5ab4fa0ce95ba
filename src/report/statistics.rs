//! Intervals and tests. `docs/evaluation.md` gives the formulas.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// A proportion with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Rate {
    pub count: usize,
    pub of: usize,
    /// None when `of` is 0, and so is the interval.
    pub rate: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// How many independent groups the items fall into.
    pub clusters: usize,
}

/// Successes and trials for each cluster.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    clusters: BTreeMap<usize, (u32, u32)>,
}

impl Tally {
    pub fn add(&mut self, cluster: usize, success: bool) {
        let (successes, trials) = self.clusters.entry(cluster).or_default();
        *successes += u32::from(success);
        *trials += 1;
    }

    pub fn rate(&self) -> Rate {
        let count = self.clusters.values().map(|&(successes, _)| successes as usize).sum();
        let of = self.clusters.values().map(|&(_, trials)| trials as usize).sum();
        let rate = (of > 0).then(|| count as f64 / of as f64);
        Rate { count, of, rate, interval: rate.map(|rate| self.interval(rate, of)), clusters: self.clusters.len() }
    }

    /// Wilson's interval. For clustered items it is taken at the effective sample size, with Student's quantile.
    fn interval(&self, rate: f64, items: usize) -> [f64; 2] {
        let clusters = self.clusters.len();
        if clusters == items {
            return wilson(rate, items as f64, Z);
        }
        let Some(student) = student(clusters) else { return [0.0, 1.0] };
        let sums = self.clusters.values().map(|&(successes, trials)| (f64::from(successes), f64::from(trials)));
        let spread = rate * (1.0 - rate);
        // All right or all wrong says nothing of the correlation, so each cluster counts once.
        let effective =
            if spread == 0.0 { clusters as f64 } else { (spread / clustered_variance(sums, rate)).min(items as f64) };
        wilson(rate, effective, student.inverse_cdf(0.975))
    }
}

fn wilson(rate: f64, size: f64, quantile: f64) -> [f64; 2] {
    let pull = quantile * quantile / size;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    [if rate == 0.0 { 0.0 } else { centre - reach }, if rate == 1.0 { 1.0 } else { centre + reach }]
}

/// The cluster-robust (CR1) variance of a mean, from each cluster's sum and size.
fn clustered_variance(sums: impl Iterator<Item = (f64, f64)>, mean: f64) -> f64 {
    let (mut clusters, mut items, mut squares) = (0.0, 0.0, 0.0);
    for (sum, size) in sums {
        clusters += 1.0;
        items += size;
        squares += (sum - mean * size).powi(2);
    }
    clusters / (clusters - 1.0) * squares / (items * items)
}

/// None for fewer than two clusters.
fn student(clusters: usize) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, clusters as f64 - 1.0).ok()
}
