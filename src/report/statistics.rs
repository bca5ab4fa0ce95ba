//! Intervals and tests. `docs/evaluation.md` gives the formulas.

use std::collections::BTreeMap;

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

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

/// The difference in accuracy between two runs on the same items.
#[derive(Clone, Debug, Default)]
pub(super) struct PairedTally {
    /// For each cluster, the second run's lead in items, and the number of items.
    clusters: BTreeMap<usize, (i32, u32)>,
    gained: usize,
    lost: usize,
    items: usize,
}

impl PairedTally {
    pub fn add(&mut self, cluster: usize, first: bool, second: bool) {
        let (lead, size) = self.clusters.entry(cluster).or_default();
        *lead += i32::from(second) - i32::from(first);
        *size += 1;
        self.gained += usize::from(second && !first);
        self.lost += usize::from(first && !second);
        self.items += 1;
    }

    pub fn difference(&self) -> f64 {
        (self.gained as f64 - self.lost as f64) / self.items as f64
    }

    /// Bonett and Price's adjusted Wald interval. For clustered items it takes Student's quantile, and the
    /// cluster-robust variance if that is larger.
    pub fn interval(&self) -> [f64; 2] {
        let size = self.items as f64 + 2.0;
        let (gain, loss) = ((self.gained as f64 + 1.0) / size, (self.lost as f64 + 1.0) / size);
        let centre = gain - loss;
        let variance = (gain + loss - centre * centre) / size;
        let reach = match student(self.clusters.len()) {
            _ if self.clusters.len() == self.items => Z * variance.sqrt(),
            None => return [-1.0, 1.0],
            Some(student) => {
                let sums = self.clusters.values().map(|&(lead, size)| (f64::from(lead), f64::from(size)));
                student.inverse_cdf(0.975) * variance.max(clustered_variance(sums, self.difference())).sqrt()
            }
        };
        [(centre - reach).max(-1.0), (centre + reach).min(1.0)]
    }

    /// The two-sided permutation test that swaps the runs cluster by cluster. Without clusters it is McNemar's
    /// exact test.
    pub fn p_value(&self) -> f64 {
        const MOST_EXACT_STEPS: usize = 50_000_000;
        let leads = self.clusters.values().map(|&(lead, _)| lead.unsigned_abs() as usize);
        let leads: Vec<usize> = leads.filter(|&lead| lead > 0).collect();
        let total: usize = leads.iter().sum();
        // How much of the total the trailing run has.
        let smaller_side = (total - self.gained.abs_diff(self.lost)) / 2;
        let tail = if total == leads.len() {
            Binomial::new(0.5, total as u64).map_or(1.0, |flips| flips.cdf(smaller_side as u64))
        } else if leads.len().saturating_mul(smaller_side) <= MOST_EXACT_STEPS {
            let mut chances = vec![0.0; smaller_side + 1];
            chances[0] = 1.0;
            for lead in leads {
                for sum in (0..=smaller_side).rev() {
                    chances[sum] = (chances[sum] + sum.checked_sub(lead).map_or(0.0, |rest| chances[rest])) / 2.0;
                }
            }
            chances.iter().sum()
        } else {
            let deviation = leads.iter().map(|&lead| (lead as f64).powi(2)).sum::<f64>().sqrt();
            Normal::standard().cdf(-(self.gained.abs_diff(self.lost) as f64) / deviation)
        };
        (2.0 * tail).min(1.0)
    }
}

/// Holm's correction for making several tests.
pub(super) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut floor = 0.0_f64;
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        adjusted[index] = floor;
    }
    adjusted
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
