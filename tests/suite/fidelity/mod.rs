//! A graph against its text: what a proof stands on, and the warnings.

mod asked;
mod standing;
mod warnings;

use serde_json::{Value, json};

use crate::support::run_with_input;

/// The verdict on each graph, as a translation of its text.
fn verdicts<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Value> {
    let lines: Vec<String> =
        cases.into_iter().map(|(text, graph)| json!({"problem": text, "graph": graph}).to_string()).collect();
    run_with_input(["check", "--batch", "-", "--jobs", "1"], lines.join("\n")).exits(0).json_lines()
}

fn listed<'a>(verdict: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    verdict[field].as_array().into_iter().flatten()
}
