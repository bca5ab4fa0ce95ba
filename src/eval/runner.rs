//! Works through a run's items, a few at a time, and records each as it ends.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use indexmap::IndexMap;

use super::meter::{Meter, locked};
use super::scoring::score;
use super::{Budget, Item, Outcome, Prices, Procedure, Progress, Record, Spend, Writer, sha256};
use crate::model::{Model, ModelError};
use crate::problem::Problem;
use crate::reasoning::SolveError;

/// So many failures in a row mean that something is wrong with every request.
const MOST_FAILURES_IN_A_ROW: usize = 20;
/// A batch is recorded only when it ends, so a passage with very many questions is divided.
const MOST_QUESTIONS_TOGETHER: usize = 32;

/// Items that are solved together, each with its position.
pub(crate) struct Batch {
    pub items: Vec<(usize, Item)>,
    pub model: Arc<dyn Model>,
}

/// Why a sitting ended.
pub(crate) enum Ending {
    /// Every item was tried.
    Done,
    /// The limit of this flag was reached.
    Limit(&'static str),
    Interrupted,
    /// No later request could succeed.
    Fatal(String),
}

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shard {
    pub number: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let parts = parts.filter(|&(number, count)| (1..=count).contains(&number));
        parts.map(|(number, count)| Self { number, count }).ok_or("expected i/n with i from 1 to n, such as 2/8")
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

/// Collects the positions of the questions on each passage.
#[derive(Default)]
pub(super) struct Passages(IndexMap<Result<String, usize>, Vec<usize>>);

impl Passages {
    /// An item stays alone unless `shared`.
    pub fn add(&mut self, position: usize, item: &Item, shared: bool) {
        let Problem { passage, documents, .. } = &item.problem;
        let group = item.group.as_ref().filter(|_| shared && !passage.is_empty() && documents.is_empty());
        let key = group.map(|group| sha256([group, "\0", passage])).ok_or(position);
        self.0.entry(key).or_default().push(position);
    }

    pub fn finish(self) -> Vec<Vec<usize>> {
        self.0.values().flat_map(|positions| positions.chunks(MOST_QUESTIONS_TOGETHER).map(<[usize]>::to_vec)).collect()
    }
}

/// The positions of the questions on each passage, in order of first appearance.
pub(crate) fn passages(items: &[Item], shared: bool) -> Vec<Vec<usize>> {
    let mut passages = Passages::default();
    items.iter().enumerate().for_each(|(position, item)| passages.add(position, item, shared));
    passages.finish()
}

pub(crate) struct Runner<'a> {
    pub procedure: &'a Procedure,
    pub concurrency: usize,
    pub budget: Budget,
    pub progress: Progress,
}

impl Runner<'_> {
    /// Solves each batch whole, so that a resumed run repeats its requests, and records its unfinished items.
    /// `pending` says how many of those there are.
    pub async fn run(
        mut self,
        writer: &mut Writer,
        mut batches: impl Iterator<Item = anyhow::Result<Batch>>,
        pending: usize,
    ) -> anyhow::Result<Ending> {
        let prices = writer.run.manifest.settings.prices;
        let total = Arc::new(Mutex::new(writer.run.spent));
        let spent = || locked(&total).priced(prices);
        let mut interrupt = std::pin::pin!(interrupt());
        let mut in_flight = FuturesUnordered::new();
        let (mut ending, mut failures_in_a_row) = (Ending::Done, 0);
        self.progress.begin(&writer.run, pending);
        loop {
            while matches!(ending, Ending::Done) && in_flight.len() < self.concurrency {
                let Some(batch) = batches.next() else { break };
                match self.budget.exhausted(&spent()) {
                    Some(flag) => ending = Ending::Limit(flag),
                    None => in_flight.push(solve(self.procedure, batch?, total.clone(), prices)),
                }
            }
            // Batches that need no network would otherwise never let a signal through.
            tokio::task::yield_now().await;
            let solved = tokio::select! {
                biased;
                () = &mut interrupt => return Ok(Ending::Interrupted),
                solved = in_flight.next() => solved,
            };
            let Solved { records, is_server_fault } = match solved {
                None => return Ok(ending),
                Some(Ok(solved)) => solved,
                Some(Err(cause)) => {
                    ending = Ending::Fatal(cause);
                    continue;
                }
            };
            let first_try = records.first().filter(|record| writer.run.outcome_at(record.position).is_none());
            failures_in_a_row = if is_server_fault && first_try.is_some() { failures_in_a_row + 1 } else { 0 };
            if let Some(Record { error: Some(cause), item, .. }) = records.first() {
                self.progress.notifier()(&format!("item {} failed: {cause}", item.id));
                if failures_in_a_row >= MOST_FAILURES_IN_A_ROW {
                    ending =
                        Ending::Fatal(format!("{MOST_FAILURES_IN_A_ROW} items in a row failed; the last: {cause}"));
                }
            }
            for record in &records {
                if !writer.is_finished(record.position) {
                    writer.append(record)?;
                    self.progress.advance(record.outcome, &spent());
                }
            }
        }
    }
}

/// Ctrl-C, or the signal with which a scheduler ends a job.
async fn interrupt() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        tokio::select! {
            _ = terminate.recv() => {}
            Ok(()) = tokio::signal::ctrl_c() => {}
        }
        return;
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

struct Solved {
    records: Vec<Record>,
    is_server_fault: bool,
}

/// The error is a reason to stop the run; the items are then left without a record.
async fn solve(
    procedure: &Procedure,
    batch: Batch,
    total: Arc<Mutex<Spend>>,
    prices: Option<Prices>,
) -> Result<Solved, String> {
    let began = Instant::now();
    let meter = Arc::new(Meter { model: batch.model, total, calls: Mutex::default() });
    let problems: Vec<Problem> = batch.items.iter().map(|(_, item)| item.problem.clone()).collect();
    let (solutions, failure) = match procedure.solve(meter.clone(), &problems).await {
        Ok(solutions) => (solutions, None),
        Err(SolveError::Model(failure @ (ModelError::Failed(_) | ModelError::Overflow(_)))) => {
            (Vec::new(), Some(failure))
        }
        Err(fatal) => return Err(fatal.to_string()),
    };
    let milliseconds = began.elapsed().as_millis() as f64 / problems.len() as f64;
    let mut unfinished_calls = failure.is_some().then(|| std::mem::take(&mut *locked(&meter.calls)));
    let mut solutions = solutions.into_iter();
    let record = |(position, item)| {
        let mut samples = solutions.next().unwrap_or_default().into_iter();
        let mut record = Record {
            position,
            item,
            error: failure.as_ref().map(ToString::to_string),
            solution: samples.next(),
            other_samples: samples.collect(),
            calls_before_failure: unfinished_calls.take().unwrap_or_default(),
            outcome: Outcome::Failed,
            answer: None,
            f1: None,
            corrected: None,
            spend: Spend::default(),
        };
        let spend = Spend::of(record.calls().map(|call| &call.reply), prices);
        let calls = record.calls().filter(|call| !call.is_copy).count() as u64;
        record.spend = Spend { calls, seconds: milliseconds.round() / 1000.0, ..spend };
        score(&mut record, procedure.prompts.words());
        record
    };
    let records = batch.items.into_iter().map(record).collect();
    Ok(Solved { records, is_server_fault: matches!(failure, Some(ModelError::Failed(_))) })
}
