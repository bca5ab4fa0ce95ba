//! The page of one or more runs: each run's figures, a row for each item, and the items themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::assemble;
use super::item::Store;
use crate::diagnostic::Severity;
use crate::eval::{Outcome, Record, Run};
use crate::report::Summary;
use crate::view::illustrator::{Illustrator, Plate};
use crate::view::listing::{Filter, Row};

/// How many records are held in memory, and illustrated on all cores, at once.
const BATCH: usize = 128;

/// What a page knows of one run.
#[derive(Default)]
struct Listing {
    rows: Vec<Value>,
    /// The outcomes of the items that the filter leaves out, by [`identity`].
    left_out: BTreeMap<String, Outcome>,
    severities: BTreeMap<String, BTreeSet<Severity>>,
}

/// A page for runs, and the number of items in it. The figures cover whole runs, whatever the filter leaves out.
pub(crate) fn runs_page(illustrator: &Illustrator, runs: &[Run], filter: &Filter) -> anyhow::Result<(String, usize)> {
    let mut store = Store::default();
    let listings =
        runs.iter().map(|run| list(illustrator, run, filter, &mut store)).collect::<anyhow::Result<Vec<_>>>()?;
    let shown: BTreeSet<&str> =
        listings.iter().flat_map(|run| &run.rows).filter_map(|row| row["identity"].as_str()).collect();
    let names = run_names(runs);
    let mut listed = Vec::new();
    for ((run, name), Listing { rows, left_out, severities }) in runs.iter().zip(&names).zip(&listings) {
        let twins: BTreeMap<_, _> = left_out.iter().filter(|(identity, _)| shown.contains(identity.as_str())).collect();
        let summary = Summary { run: name.clone(), ..Summary::of(run)? };
        listed
            .push(json!({"name": name, "summary": summary, "rows": rows, "leftOut": twins, "severities": severities}));
    }
    Ok((assemble(&names.join(", "), json!({"runs": listed}), &store), store.items.len()))
}

fn list(illustrator: &Illustrator, run: &Run, filter: &Filter, store: &mut Store) -> anyhow::Result<Listing> {
    let (mut listing, mut batch) = (Listing::default(), Vec::new());
    for record in run.records() {
        let record = record?;
        let findings = record.rounds().iter().flat_map(|round| &round.verdict).flat_map(|verdict| &verdict.diagnostics);
        for found in findings.filter(|found| found.severity != Severity::Note) {
            listing.severities.entry(found.code.clone()).or_default().insert(found.severity);
        }
        if filter.passes(&Row::of(&record)) {
            batch.push(record);
        } else {
            listing.left_out.insert(identity(&record), record.outcome);
        }
        if batch.len() == BATCH {
            listing.rows.extend(add_items(illustrator, &std::mem::take(&mut batch), store));
        }
    }
    listing.rows.extend(add_items(illustrator, &batch, store));
    Ok(listing)
}

/// The same in two runs only for the same problem. An id alone is not: unrelated files both count from 1.
fn identity(record: &Record) -> String {
    let mut hasher = DefaultHasher::new();
    (&record.item.id, json!(record.item.problem).to_string()).hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// Stores these items, and returns their rows.
fn add_items(illustrator: &Illustrator, records: &[Record], store: &mut Store) -> Vec<Value> {
    let mut rows = Vec::new();
    for (record, plates) in records.iter().zip(illustrate(illustrator, records)) {
        let row = Row::of(record);
        let mut fields = json!(row);
        fields["statuses"] = json!(row.statuses());
        fields["passage"] = json!(record.item.problem.passage);
        fields["erratum"] = json!(record.item.erratum);
        fields["identity"] = json!(identity(record));
        fields["at"] = json!(store.add_record(record, plates));
        rows.push(fields);
    }
    rows
}

/// The plates of each round of each sample of each record.
fn illustrate(illustrator: &Illustrator, records: &[Record]) -> Vec<Vec<Vec<Plate>>> {
    let of_record = |record: &Record| -> Vec<Vec<Plate>> {
        record.solution.iter().chain(&record.other_samples).map(|sample| illustrator.plates(&sample.rounds)).collect()
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let shares = records.chunks(records.len().div_ceil(cores).max(1));
        let threads: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(of_record).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// The shortest ends of the folders' paths that tell the runs apart. A mailed page should not hold more of them.
fn run_names(runs: &[Run]) -> Vec<String> {
    let paths: Vec<Vec<String>> = runs
        .iter()
        .map(|run| run.folder.canonicalize().unwrap_or_else(|_| run.folder.clone()))
        .map(|path| path.iter().map(|part| part.to_string_lossy().into_owned()).collect())
        .collect();
    let name = |path: &Vec<String>| {
        let is_unique = |start: &usize| paths.iter().all(|other| other == path || !other.ends_with(&path[*start..]));
        path[(0..path.len()).rev().find(is_unique).unwrap_or(0)..].join("/")
    };
    paths.iter().map(name).collect()
}
