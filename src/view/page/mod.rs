//! The self-contained HTML page. Rust prepares the data and the drawings; the scripts beside this file present them.

mod item;

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

use super::escape::{markup, script_json};
use super::listing::{Filter, Row};
use super::{PROOF_CAVEAT, drawing, problem};
use crate::eval::Run;
use crate::problem::{Problem, Sentence};
use crate::reasoning::{Round, Solution};
use crate::report::Summary;
use crate::text::visible;
use crate::verdict::Verdict;
use item::Store;

/// In an order in which each needs only those before it, since they are joined into one module.
const SCRIPTS: [&str; 10] = [
    include_str!("scripts/dom.js"),
    include_str!("scripts/data.js"),
    include_str!("scripts/plots.js"),
    include_str!("scripts/list.js"),
    include_str!("scripts/overview.js"),
    include_str!("scripts/panels.js"),
    include_str!("scripts/findings.js"),
    include_str!("scripts/calls.js"),
    include_str!("scripts/item.js"),
    include_str!("scripts/main.js"),
];
const STYLES: [&str; 4] = [
    drawing::STYLE,
    include_str!("styles/base.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/item.css"),
];

/// A page for one graph. `name` is its file; `sentences` may be empty.
pub(crate) fn graph_page(name: &str, graph: &str, verdict: &Verdict, sentences: &[Sentence]) -> String {
    let mut store = Store::default();
    let round = Round { graph: graph.to_owned(), verdict: Some(verdict.clone()), feedback: None };
    let parts = problem::parts(&Problem::default(), sentences);
    let sample = json!({"parts": parts, "answer": verdict.answer, "status": verdict.status, "rounds": store.rounds(&[round], &parts), "calls": []});
    store.add(json!({"id": name, "samples": [sample]}));
    assemble(name, Vec::new(), &store)
}

/// A page for one solved problem.
pub(crate) fn solution_page(problem: &Problem, solution: &Solution) -> String {
    let mut store = Store::default();
    let sample = store.sample(problem, solution);
    store.add(json!({"id": "Solution", "samples": [sample]}));
    assemble("Solution", Vec::new(), &store)
}

/// A page for runs, and the number of items in it. The figures cover whole runs, whatever the filter leaves out.
pub(crate) fn runs_page(runs: &[Run], filter: &Filter) -> anyhow::Result<(String, usize)> {
    let mut store = Store::default();
    let names = run_names(runs);
    let mut listed = Vec::new();
    for (run, name) in runs.iter().zip(&names) {
        let mut rows = Vec::new();
        for record in run.records() {
            let record = record?;
            let row = Row::of(&record);
            if filter.passes(&row) {
                let mut fields = json!(row);
                fields["statuses"] = json!(row.statuses());
                fields["passage"] = json!(record.item.problem.passage);
                fields["at"] = json!(store.add_record(&record));
                rows.push(fields);
            }
        }
        let summary = Summary { run: name.clone(), ..Summary::of(run)? };
        listed.push(json!({"name": name, "summary": summary, "rows": rows}));
    }
    Ok((assemble(&names.join(", "), listed, &store), store.items.len()))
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

/// Writes a page, with an error that names the file.
pub(crate) fn write_page(path: &Path, page: &str) -> anyhow::Result<()> {
    std::fs::write(path, page).with_context(|| format!("cannot write {}", path.display()))
}

fn assemble(title: &str, runs: Vec<Value>, store: &Store) -> String {
    let script = SCRIPTS.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("import "));
    format!(
        include_str!("page.html"),
        title = markup(title),
        style = STYLES.concat(),
        index = embed(json!({"runs": runs, "caveat": PROOF_CAVEAT})),
        items = store.items.join("\n"),
        texts = store.texts.iter().map(|text| embed(json!(text))).collect::<Vec<_>>().join("\n"),
        script = script.collect::<Vec<_>>().join("\n"),
    )
}

/// One line of JSON for a data block, with the control characters of every string made visible.
fn embed(mut value: Value) -> String {
    fn reveal(value: &mut Value) {
        match value {
            Value::String(text) => *text = visible(text).into_owned(),
            Value::Array(members) => members.iter_mut().for_each(reveal),
            Value::Object(fields) => fields.values_mut().for_each(reveal),
            _ => {}
        }
    }
    reveal(&mut value);
    script_json(&value)
}
