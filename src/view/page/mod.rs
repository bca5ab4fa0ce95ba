//! The self-contained HTML page. Rust prepares the data and the drawings; the scripts beside this file present them.

mod item;
mod runs;
mod validation;

use serde_json::{Value, json};

use super::escape::{markup, script_json};
use super::illustrator::Illustrator;
use super::{drawing, problem, verification_caption};
use crate::problem::Problem;
use crate::reasoning::{Round, Solution, Verification};
use crate::text::visible;
use crate::verdict::Verdict;
use item::Store;
pub(crate) use runs::runs_page;
pub(crate) use validation::validation_page;

/// In an order in which each needs only those before it, since they are joined into one module.
const SCRIPTS: &[&str] = &[
    include_str!("scripts/dom.js"),
    include_str!("scripts/data.js"),
    include_str!("scripts/plots.js"),
    include_str!("scripts/list.js"),
    include_str!("scripts/overview.js"),
    include_str!("scripts/pointing.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/board.js"),
    include_str!("scripts/drawing.js"),
    include_str!("scripts/policy.js"),
    include_str!("scripts/findings.js"),
    include_str!("scripts/panels.js"),
    include_str!("scripts/calls.js"),
    include_str!("scripts/item.js"),
    include_str!("scripts/validation.js"),
    include_str!("scripts/verification.js"),
    include_str!("scripts/main.js"),
];
const STYLES: &[&str] = &[
    drawing::STYLE,
    include_str!("styles/base.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/item.css"),
    include_str!("styles/board.css"),
];

/// A page for one graph. `name` is its file; `problem` is the text that it was checked against.
pub(crate) fn graph_page(
    illustrator: &Illustrator,
    name: &str,
    graph: &str,
    verdict: &Verdict,
    problem: Option<&Problem>,
) -> String {
    let mut store = Store::default();
    let rounds = [Round { graph: graph.to_owned(), verdict: Some(verdict.clone()), feedback: None }];
    let parts = problem.map(|problem| problem::parts(problem, &[])).unwrap_or_default();
    let rounds = store.rounds(&rounds, &parts, illustrator.plates(&rounds));
    store.add(json!({"id": name, "samples": [{"parts": parts, "rounds": rounds, "calls": []}]}));
    assemble(name, json!({}), &store)
}

/// A page for one solved problem.
pub(crate) fn solution_page(illustrator: &Illustrator, problem: &Problem, solution: &Solution) -> String {
    let mut store = Store::default();
    let sample = store.sample(problem, solution, illustrator.plates(&solution.rounds));
    store.add(json!({"id": "Solution", "samples": [sample]}));
    assemble("Solution", json!({}), &store)
}

/// A page for an answer that was checked against a policy.
pub(crate) fn verification_page(verification: &Verification) -> String {
    let mut store = Store::default();
    let mut fields = json!(verification);
    fields["caption"] = verification_caption(verification).into();
    fields["calls"] = verification.calls.iter().map(|call| store.call(call)).collect();
    assemble("Verification", json!({"verification": fields}), &store)
}

/// `index` is what the page shows before it has read the items.
fn assemble(title: &str, index: Value, store: &Store) -> String {
    let script = SCRIPTS.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("import "));
    format!(
        include_str!("page.html"),
        title = markup(title),
        style = STYLES.concat(),
        index = embed(index),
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
